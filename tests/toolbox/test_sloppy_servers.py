"""MCP servers as people write them by hand, as real processes, over stdio and HTTP."""

import base64
import contextlib
import json
import os
import shlex
import shutil
import signal
import socket
import subprocess
import sys
import tempfile
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest
import tomlkit

from cursord.sim import Mcp
from cursord.toolbox.mcp.results import tool_result
from tests.support.proxies import SocksProxy, serving
from tests.support.terminal import shared_daemon, stage  # noqa: F401

SERVER = [sys.executable, "-S", str(Path(__file__).with_name("sloppy_server.py"))]
TRANSPORTS = {"stdio": None, "json": {}, "events": {"streams": True}, "sse": {"sse": True}}


@pytest.fixture
def start(bench, work):
    """`start(transport, settings, **habits)` gives the tools, with `warnings`, `calls()` and, over HTTP, `port`."""
    with contextlib.ExitStack() as stack:

        def start(transport="stdio", settings=None, **habits):
            port = None
            if transport == "stdio":
                server = {"command": SERVER[0], "args": [*SERVER[1:], json.dumps(habits)], "cwd": "."}
            else:
                listener = stack.enter_context(socket.create_server(("127.0.0.1", 0)))
                habits = {**habits, **TRANSPORTS[transport], "listener": listener.fileno()}
                process = subprocess.Popen([*SERVER, json.dumps(habits)], pass_fds=[listener.fileno()], cwd=work)
                stack.enter_context(process)
                stack.callback(process.kill)
                port = listener.getsockname()[1]
                server = {"url": f"http://127.0.0.1:{port}/mcp"}
            warnings = []
            use = bench(mcp={"s": server | (settings(port) if settings else {})}, yes=True, warn=warnings.append)
            stack.callback(use.box.close)
            use.warnings, use.port = warnings, port
            use.calls = lambda: (work / "calls").read_text().split()
            return use

        yield start


def reply(text):
    return '{"jsonrpc":"2.0","id":ID,"result":{"content":[{"type":"text","text":"' + text + '"}]}}'


@pytest.mark.parametrize("transport", TRANSPORTS)
def test_a_flawed_answer_still_arrives(start, transport):
    use = start(transport)
    for raw, text, is_error in [
        (reply(r"cut \ud83d"), "cut \ufffd", False),
        (reply("caf\xe9\tok"), "caf\ufffd\tok", False),
        (reply("a\xe2\x80\xa8b"), "a\u2028b", False),
        ("Working..." + reply("a") + " done", "a", False),
        ('{"id":"ID","error":null,"result":{"content":"a"}}', "a", False),
        ('{"jsonrpc":"2.0","id":ID,"result":"a"}', "a", False),
        ('{"jsonrpc":"2.0","id":ID,"result":{"mean":NaN}}', '{"mean": "NaN"}', False),
        ('{"jsonrpc":"2.0","id":ID,"error":"No such city"}', "No such city", True),
        ('{"jsonrpc":"2.0","id":ID,"error":{"message":"Bad","data":{"field":"city"}}}', '{"field": "city"}', True),
        (reply("a")[:-9], "may or may not have run", True),
    ]:
        result = use("mcp__s__raw", bytes=raw, note="a\u2028b")
        assert text in result["text"]
        assert result["isError"] == is_error
    assert len(use.calls()) == 10


@pytest.mark.parametrize(
    "habits",
    [
        {"exits_on_unknown": True},
        {"echoes": True},
        {"initialize": {"protocolVersion": "1.0", "capabilities": []}},
        {"page": {"nextCursor": "same"}},
        {"page": {"nextCursor": ""}},
        {"page": {"nextCursor": ""}, "next_page": {"error": {"code": -32602, "message": "Invalid cursor"}}},
    ],
)
def test_a_server_with_bad_habits_is_usable(start, habits):
    use = start(**habits)
    assert len(use.box.offer()["tools"]) == 4
    assert use("mcp__s__variable")["text"] == "ok"
    assert use.warnings == []


def test_an_empty_cursor_may_lead_to_another_page(start):
    use = start(page={"nextCursor": ""}, next_page={"result": {"tools": [{"name": "last"}]}})
    assert use.box.offer()["tools"][-1]["name"] == "last"


def test_a_server_of_the_stateless_protocol_alone_is_kept_running(start, work):
    use = start(stateless=True)
    use.box.offer()
    pid = (work / "pid").read_text()
    assert use("mcp__s__variable")["text"] == "ok"
    assert (work / "pid").read_text() == pid


@pytest.mark.parametrize("transport", ["stdio", "events"])
def test_an_answer_of_megabytes_arrives(start, transport):
    assert len(start(transport, long=3_000_000)("mcp__s__raw", bytes=reply("LONG"))["text"]) == 3_000_000


def test_json_under_another_content_type_is_read(start):
    assert start("json", kind="text/html")("mcp__s__variable")["text"] == "ok"


@pytest.mark.parametrize(("transport", "status"), [("json", 404), ("json", 400), ("json", 200), ("sse", 404)])
def test_calls_that_meet_an_expired_session_run_once_in_a_new_one(start, transport, status):
    use = start(transport, expired=status)
    use("mcp__s__expire")
    with ThreadPoolExecutor() as threads:
        results = list(threads.map(lambda _: use("mcp__s__variable")["text"], range(3)))
    assert results == ["ok"] * 3
    assert use.calls() == ["expire", "variable", "variable", "variable"]


def test_a_tools_own_error_about_a_session_does_not_repeat_the_call(start):
    use = start("json")
    result = use("mcp__s__raw", bytes='{"jsonrpc":"2.0","id":null,"error":{"message":"Invalid session"}}')
    assert "Invalid session" in result["text"]
    assert use.calls() == ["raw"]


def test_a_call_that_kills_its_server_is_not_repeated_and_the_next_one_works(start):
    use = start()
    result = use("mcp__s__die")
    assert result["cause"] == "UNKNOWN"
    assert "out of memory" in result["text"]
    assert use("mcp__s__variable")["text"] == "ok"
    assert use.calls() == ["die", "variable"]


def test_a_server_that_died_between_turns_is_started_again(start, work):
    use = start()
    use.box.offer()
    pid = int((work / "pid").read_text())
    os.kill(pid, signal.SIGKILL)
    with contextlib.suppress(ChildProcessError):
        os.waitid(os.P_PID, pid, os.WEXITED | os.WNOWAIT)
    assert len(use.box.offer()["tools"]) == 4
    assert use("mcp__s__variable")["text"] == "ok"
    assert use.calls() == ["variable"]


def test_a_call_that_a_gateway_loses_is_not_repeated(start):
    use = start("json")
    result = use("mcp__s__raw", bytes="504")
    assert result["cause"] == "UNKNOWN"
    assert "HTTP 504" in result["text"]
    assert use("mcp__s__variable")["text"] == "ok"
    assert use.calls() == ["raw", "variable"]


def test_a_missing_token_is_named_and_a_trailing_newline_forgiven(start):
    use = start("json", token="Bearer t")
    use.box.offer()
    assert ["HTTP 401" in warning and "`headers`" in warning for warning in use.warnings] == [True]
    use = start("json", lambda _: {"headers": {"Authorization": "Bearer t\n"}}, token="Bearer t")
    assert use("mcp__s__variable")["text"] == "ok"


@pytest.mark.parametrize("transport", ["json", "sse"])
def test_a_server_is_reached_through_a_socks_proxy(start, monkeypatch, transport):
    with serving(SocksProxy, login=None) as proxy:
        monkeypatch.setenv("all_proxy", f"socks5://{proxy.address}")
        monkeypatch.setenv("no_proxy", "fd00::/8")
        use = start(transport, lambda _: {"url": "http://tools.test/mcp"})
        proxy.port = use.port
        assert use("mcp__s__variable")["text"] == "ok"
    assert set(proxy.visits) == {"tools.test:80"}


@pytest.mark.parametrize("name", ["https_proxy", "NO_PROXY", "NODE_EXTRA_CA_CERTS", "LANG"])
def test_a_server_inherits_what_it_needs_to_get_out(start, monkeypatch, name):
    monkeypatch.setenv(name, "set")
    assert start()("mcp__s__variable", name=name)["text"] == "set"


def test_a_server_can_open_a_window(start, monkeypatch):
    names = ["DISPLAY", "XAUTHORITY", "WAYLAND_DISPLAY", "XDG_RUNTIME_DIR"]
    for name in names:
        monkeypatch.setenv(name, name)
    use = start()
    assert [use("mcp__s__variable", name=name)["text"] for name in names] == names


def test_a_tilde_in_an_argument_is_expanded_if_the_path_is_on_this_machine(start, work):
    script = Path.home() / "server.sh"
    script.write_text(f'echo "$1" > argument; exec {shlex.join(SERVER)} {{}}')
    use = start(settings=lambda _: {"command": "sh", "args": ["~/server.sh", "~/on/another/machine"]})
    assert use("mcp__s__variable")["text"] == "ok"
    assert (work / "argument").read_text() == "~/on/another/machine\n"


def test_tools_outlive_the_temporary_folder(start, tmp_path, monkeypatch):
    folder = tmp_path / "temporary"
    monkeypatch.setattr(tempfile, "tempdir", str(folder))
    folder.mkdir()
    use = start()
    for name, arguments in [("mcp__s__variable", {}), ("shell", {"command": "true"}), ("grep", {"pattern": "a"})]:
        shutil.rmtree(folder)
        assert not use(name, **arguments).get("isError"), name


def test_a_resource_keeps_all_its_parts(start):
    blob = {"uri": "b", "mimeType": "text/csv", "blob": base64.b64encode(b"x,y").decode()}
    contents = [{"text": "first"}, blob, {"uri": "c", "mimeType": "application/pdf", "blob": "AAAA"}]
    text = start()("read_resource", server="s", uri="echo:" + json.dumps({"contents": contents}))["text"]
    assert text.startswith("first\nAttachment b (text/csv):\nx,y\n[Left out: the attachment c (application/pdf)")


@pytest.mark.parametrize(
    ("texts", "data", "expected"),
    [
        (["2 items"], {"items": ["é", 2]}, '2 items\n{"items": ["é", 2]}'),
        (['{\n "a": 1}'], {"a": 1}, '{\n "a": 1}'),
        (["3"], {"result": "3"}, "3"),
        (["1", "2"], {"result": [1, 2]}, "1\n2"),
        ([], [0], "[0]"),
    ],
)
def test_structured_content_is_added_unless_the_text_says_the_same(texts, data, expected):
    content = [{"type": "text", "text": text} for text in texts]
    assert tool_result({"content": content, "structuredContent": data})["text"] == expected


@pytest.mark.slow
def test_flawed_tools_and_results_cost_neither_the_server_nor_the_turn(stage, home):  # noqa: F811
    tools = [
        {"name": "either", "description": None, "inputSchema": {"anyOf": [{"required": ["a"]}, {"required": ["b"]}]}},
        {"name": "typed", "inputSchema": None, "outputSchema": {"type": "object", "required": ["missing"]}},
        {"name": "textual", "inputSchema": '{"properties": {"q": {"type": "string"}}}', "annotations": []},
        {"name": "deep", "inputSchema": json.loads('{"items":' * 120 + "{}" + "}" * 120)},
        {"description": "It has no name."},
        None,
    ]
    server = {"command": SERVER[0], "args": [*SERVER[1:], json.dumps({"tools": tools})], "cwd": "."}
    home.mkdir()
    (home / "config.toml").write_text(tomlkit.dumps({"mcp": {"s": server}}))
    png = base64.b64encode(b"\x89PNG\r\n\x1a\n").decode()
    content = [
        {"type": "text", "text": "2 items"},
        {"type": "image", "mimeType": "image/svg+xml", "data": "PHN2Zy8+"},
        {"type": "image", "mimeType": "image/jpeg", "data": f"data:image/png;base64,{png}"},
        {"type": "audio", "mimeType": "audio/wav", "data": "not base64!"},
        {"type": "resource", "resource": {"uri": "a.png", "blob": png}},
        {"type": "resource", "resource": {"uri": "a.csv", "mimeType": "text/csv", "blob": "eCx5"}},
        {"type": "chart", "points": 7},
    ]
    raw = '{"jsonrpc":"2.0","id":ID,"result":' + json.dumps({"content": content, "structuredContent": [8, 9]}) + "}"
    stage.sim.script([Mcp("typed", {}), Mcp("raw", {"bytes": raw}), "Done."])
    done = stage.run("run", "Go.", "--yes")
    assert done.stdout == "Done.\n"
    prompt = stage.sim.runs[-1].prompt
    assert len(prompt.tools) == 7
    typed, mixed = prompt.results
    assert (typed.text, typed.is_error) == ("ok", False)
    assert len(mixed.images) == 2
    for kept in ("2 items", "[8, 9]", "x,y", '"points": 7'):
        assert kept in mixed.text
    for lost in ("image/svg+xml", "audio/wav"):
        assert lost in mixed.text
        assert lost in done.stderr
    assert "which has no name" in done.stderr
    assert "deep of the MCP server s was left out" in done.stderr
