import base64
import gzip
import socket
import ssl
import zlib
from http.server import BaseHTTPRequestHandler

import brotli
import pytest
import trustme

from cursord.net.origin import Origin
from cursord.net.proxies import is_exempt
from cursord.toolbox.fetch import MAX_BYTES
from tests.support.proxies import HttpProxy, SocksProxy, serving


class Site(BaseHTTPRequestHandler):
    def do_GET(self):
        self.server.visits.append(self.path)
        status, headers, body = {
            "/text": (404, {"content-type": "text/plain; charset=latin-1"}, b"caf\xe9"),
            "/binary": (200, {"content-type": "application/pdf"}, b"%PDF\xff"),
            "/huge": (200, {"content-type": "text/plain"}, b"x" * (MAX_BYTES + 1)),
            "/near": (302, {"location": "/text"}, b""),
            "/far": (302, {"location": f"http://localhost:{self.server.server_address[1]}/text"}, b""),
            "/loop": (302, {"location": "/loop"}, b""),
            "/caf%C3%A9%20x": (200, {}, b"arrived"),
            "/consent": (200, {}, b"arrived")
            if self.headers["cookie"]
            else (302, {"location": "/consent", "set-cookie": "seen=1"}, b""),
            "/page": self.server.page,
        }[self.path]
        self.send_response(status)
        for header in headers.items():
            self.send_header(*header)
        self.end_headers()
        self.wfile.write(body)


@pytest.fixture(autouse=True)
def no_names(monkeypatch):
    """Closes the direct route to any other machine."""
    resolve = socket.getaddrinfo

    def loopback_only(host, *rest, **options):
        if host not in ("127.0.0.1", "localhost"):
            raise socket.gaierror(socket.EAI_NONAME, "Name or service not known")
        return resolve(host, *rest, **options)

    monkeypatch.setattr(socket, "getaddrinfo", loopback_only)


@pytest.fixture
def site():
    with serving(Site, page=None) as server:
        server.url = f"http://{server.address}"
        yield server


@pytest.fixture
def get(use, site):
    def get(body, headers, status=200):
        site.page = (status, headers, body)
        return use("fetch", url=f"{site.url}/page")

    return get


def test_text_and_binary(use, site):
    result = use("fetch", url=f"{site.url}/near")
    assert (result["text"], result["download"]["status"]) == ("café", 404)
    result = use("fetch", url=f"{site.url}/binary")
    assert base64.b64decode(result["download"]["data"]) == b"%PDF\xff"
    assert "5 bytes of application/pdf" in result["text"]


def test_a_redirect_to_another_host_needs_its_own_leave(bench, site):
    assert bench(allow=["fetch(127.0.0.1)"])("fetch", url=f"{site.url}/far")["cause"] == "REFUSED"
    assert site.visits == ["/far"]


def test_limits(use, site, work, get):
    assert "5 MiB" in use("fetch", url=f"{site.url}/huge")["text"]
    assert "5 MiB" in get(gzip.compress(bytes(2 * MAX_BYTES), 1), {"content-encoding": "gzip"})["text"]
    assert "redirects" in use("fetch", url=f"{site.url}/loop")["text"]
    assert "Only http" in use("fetch", url=work.as_uri())["text"]


@pytest.mark.parametrize(
    ("content_type", "text", "codec"),
    [
        ("text/html", '<meta charset="shift_jis">日本語①', "cp932"),
        ("text/html", '<meta http-equiv="Content-Type" content="text/html; charset=gb2312">喆', "gbk"),
        ("text/html; charset=iso-8859-1", "“café” €", "cp1252"),
        ("text/html; charset=utf-8", '<meta charset="koi8-r">é', "utf-8"),
        ("text/html; charset=iso-8859-1", "é", "utf-8-sig"),
        ("text/html; charset=base64", "café", "utf-8"),
        ("text/html", '<!-- <meta charset="koi8-r"> -->é', "utf-8"),
        ("application/rss+xml", '<?xml version="1.0" encoding="windows-1251"?><a>да</a>', "cp1251"),
        ("application/json", '{"é": "<meta charset=koi8-r>"}', "utf-8"),
        ("application/json", '{"é": 1}', "utf-16"),
        ("text/plain", "привет мир, как дела", "cp1251"),
        ("application/octet-stream", "#!/bin/sh\necho é", "utf-8"),
    ],
)
def test_a_page_is_decoded_as_a_browser_would(get, content_type, text, codec):
    assert get(text.encode(codec), {"content-type": content_type})["text"] == text


def test_a_zip_file_with_xml_in_its_type_is_not_text(get):
    kind = "application/vnd.openxmlformats-officedocument.wordprocessingml.document"
    assert "not text" in get(b"PK\3\4\x14\0", {"content-type": kind})["text"]


@pytest.mark.parametrize(
    ("name", "compress"), [("GZIP", gzip.compress), ("deflate", zlib.compress), ("br", brotli.compress)]
)
def test_a_compressed_answer_is_inflated(get, name, compress):
    assert get(compress(b"hello"), {"content-encoding": name})["text"] == "hello"
    assert "not compressed as its header says" in get(b"\xffhello", {"content-encoding": name})["text"]


@pytest.mark.parametrize(
    ("location", "expected"),
    [
        ("/café x".encode().decode("latin-1"), "arrived"),
        ("x/../consent#part", "arrived"),
        ("file:///nothing", "Only http"),
        ("mailto:me", "could not be fetched"),
        ("http://[oops/", "could not be fetched"),
        ("http://xn--a.test/", "could not be fetched"),
        ("http://a..test/", "could not be fetched"),
        ("http://127.0.0.1:99999/", "Only http"),
    ],
)
def test_an_odd_redirect_is_followed_or_explained(get, location, expected):
    assert expected in get(b"", {"location": location}, 302)["text"]


@pytest.mark.parametrize(
    ("variable", "prefix", "handler"),
    [("http_proxy", "", HttpProxy), ("all_proxy", "socks5://", SocksProxy), ("ALL_PROXY", "socks://", SocksProxy)],
)
def test_a_proxy_carries_all_but_loopback(use, site, monkeypatch, variable, prefix, handler):
    monkeypatch.setenv("NO_PROXY", "fd00::/8,[::1],.inside.test")
    with serving(handler, port=site.server_address[1], login=None) as proxy:
        monkeypatch.setenv(variable, prefix + proxy.address)
        assert use("fetch", url="http://site.test/text")["text"] == "café"
        assert use("fetch", url=f"{site.url}/text")["text"] == "café"
        assert "not known" in use("fetch", url="http://a.inside.test/text")["text"]
        assert len(proxy.visits) == 1
    assert f"{proxy.address})" in use("fetch", url="http://site.test/text")["text"]


def test_a_faulty_proxy_variable_is_named(use, monkeypatch):
    monkeypatch.setenv("all_proxy", "socks4://127.0.0.1:1")
    assert "all_proxy is not" in use("fetch", url="http://site.test/")["text"]


@pytest.mark.parametrize(
    ("no_proxy", "url", "exempt"),
    [
        ("10.0.0.0/8", "10.1.2.3", True),
        ("10.0.0.0/8,fd00::/8", "11.1.2.3", False),
        ("fd00::/8", "[fd00::1]", True),
        ("[fd00::1]:443", "[fd00::1]", True),
        ("10.0.0.0/8;corp.test.", "wiki.corp.test", True),
    ],
)
def test_no_proxy_takes_ranges(no_proxy, url, exempt):
    assert is_exempt(Origin.parse(url), {"no_proxy": no_proxy}) is exempt


@pytest.mark.parametrize("source", ["ca_files", "SSL_CERT_FILE", "NODE_EXTRA_CA_CERTS", None])
def test_a_company_root_is_trusted_behind_the_configured_proxy(bench, tmp_path, monkeypatch, source):
    authority = trustme.CA()
    root = str(tmp_path / "root.pem")
    authority.cert_pem.write_to_path(root)
    tls = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    authority.issue_cert("site.test").configure_cert(tls)
    if source and source.isupper():
        monkeypatch.setenv(source, root)
    with serving(Site, tls, page=None) as site, serving(HttpProxy, port=site.server_address[1]) as proxy:
        network = {"proxy": proxy.address, "ca_files": [root] if source == "ca_files" else []}
        text = bench(yes=True, network=network)("fetch", url="https://site.test/text")["text"]
    assert ("café" if source else "ca_files") in text
