"""A whole piece of work in `cursord run`, against the simulator with all the real service's habits."""

import shlex
import sys

from cursord.sim import Edit, Read, Shell, Wait

SERVER = """\
import http.server, sys
server = http.server.HTTPServer(("127.0.0.1", 0), http.server.SimpleHTTPRequestHandler)
open("port", "w").write(str(server.server_port))
print("Listening in", sys.prefix, flush=True)
server.serve_forever()
"""
TESTS = """\
import unittest, urllib.request, calc

class Test(unittest.TestCase):
    def test_add(self):
        self.assertEqual(calc.add(2, 3), 5)

    def test_server(self):
        self.assertEqual(urllib.request.urlopen(f"http://127.0.0.1:{open('port').read()}/port").status, 200)
"""


def test_a_session_of_ordinary_work(stage):
    app = stage.workspace / "app"
    app.mkdir()
    (app / "server.py").write_text(SERVER)
    (app / "test_calc.py").write_text(TESTS)
    (app / "calc.py").write_bytes(b"\xef\xbb\xbfdef add(a, b):\r\n    return a - b\r\n")
    stage.sim.script(
        [
            Shell("cd app"),
            Shell(f"{shlex.quote(sys.executable)} -m venv --without-pip env && . env/bin/activate"),
            Shell("sleep 0.5; python server.py", wait=0.01),
            Wait("Listening"),
            Read("app/calc.py"),
            Edit(
                "app/calc.py", "def add(a, b):\n    return a - b", "def add(a, b):\n    total = a + b\n    return total"
            ),
            Shell("python -B -m unittest"),
            "Fixed.",
        ],
        [Shell("pwd"), "{result}"],
    )
    stage.sim.inject("overloaded", after="checkpoint")

    done = stage.run("run", "-s", "work", "--yes", "Fix add.")
    assert done.returncode == 0, done.stderr
    assert done.stdout == "Fixed.\n"
    assert "High Load" in done.stderr
    prompt = stage.sim.runs[-1].prompt
    assert prompt.request == "Fix add."
    assert not [result for result in prompt.results if result.is_error]
    assert f"Listening in {app / 'env'}" in prompt.results[3].text
    assert "Ran 2 tests" in prompt.results[-1].text
    assert (app / "calc.py").read_bytes() == b"\xef\xbb\xbfdef add(a, b):\r\n    total = a + b\r\n    return total\r\n"

    again = stage.run("run", "-s", "work", "--yes", "Where are you?")
    assert str(app) in again.stdout
    turns = stage.client.get_journal({"session": "work"})["turns"]
    assert [[decision["path"] for decision in turn["decisions"]] for turn in turns] == [
        ["start", "repeat"],
        ["continue"],
    ]
