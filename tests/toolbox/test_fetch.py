import base64
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pytest

from cursord.toolbox.fetch import MAX_BYTES


class Site(BaseHTTPRequestHandler):
    def do_GET(self):
        self.server.visits.append(self.path)
        status, header, body = {
            "/text": (404, ("content-type", "text/plain; charset=latin-1"), b"caf\xe9"),
            "/binary": (200, ("content-type", "application/pdf"), b"%PDF\xff"),
            "/huge": (200, ("content-type", "text/plain"), b"x" * (MAX_BYTES + 1)),
            "/near": (302, ("location", "/text"), b""),
            "/far": (302, ("location", f"http://localhost:{self.server.server_port}/text"), b""),
            "/loop": (302, ("location", "/loop"), b""),
        }[self.path]
        self.send_response(status)
        self.send_header(*header)
        self.end_headers()
        self.wfile.write(body)


@pytest.fixture
def site():
    with ThreadingHTTPServer(("127.0.0.1", 0), Site) as server:
        server.visits, server.url = [], f"http://127.0.0.1:{server.server_port}"
        threading.Thread(target=server.serve_forever, args=(0.01,)).start()
        yield server
        server.shutdown()


def test_text_and_binary(use, site):
    result = use("fetch", url=f"{site.url}/near")
    assert (result["text"], result["download"]["status"]) == ("café", 404)
    assert base64.b64decode(use("fetch", url=f"{site.url}/binary")["download"]["data"]) == b"%PDF\xff"


def test_a_redirect_to_another_host_needs_its_own_leave(bench, site):
    assert bench(allow=["fetch(127.0.0.1)"])("fetch", url=f"{site.url}/far")["cause"] == "REFUSED"
    assert site.visits == ["/far"]


def test_limits(use, site, work):
    assert "5 MiB" in use("fetch", url=f"{site.url}/huge")["text"]
    assert "redirects" in use("fetch", url=f"{site.url}/loop")["text"]
    assert "Only http" in use("fetch", url=work.as_uri())["text"]
