import socket
import subprocess
import sys
import threading
from pathlib import Path

import pytest

SERVER = str(Path(__file__).with_name("mcp_server.py"))


@pytest.mark.slow
def test_a_real_server_beside_one_that_does_not_start(bench, monkeypatch):
    monkeypatch.setenv("CURSOR_API_KEY", "s3cret")
    warnings = []
    servers = {"notes": {"command": sys.executable, "args": [SERVER], "env": {"X": "1"}}, "bad": {"command": "false"}}
    use = bench(mcp=servers, allow=["mcp(notes)"], deny=["mcp(notes/pic*)"], warn=warnings.append)
    offer = use.box.offer()
    add = next(tool for tool in offer["tools"] if tool["name"] == "add")
    assert (add["server"], add["readOnly"], add["inputSchema"]["required"]) == ("notes", True, ["a", "b"])
    assert "resources" in offer["capabilities"]
    assert ["MCP server bad" in warning for warning in warnings] == [True]

    assert use("mcp__notes__add", a=1, b=2)["text"] == "3"
    assert use("mcp__notes__add", a="x")["isError"]
    assert [use("mcp__notes__variable", name=name)["text"] for name in ("X", "CURSOR_API_KEY")] == ["1", "unset"]
    assert use("mcp__notes__picture")["cause"] == "REFUSED"
    assert [resource["uri"] for resource in use("list_resources")["resources"]] == ["notes://today"]
    assert use("read_resource", server="notes", uri="notes://today")["text"] == "Buy milk."

    job = use.job("mcp__notes__wait")
    threading.Timer(0.05, job.stop).start()
    assert use.box.perform(job)["cause"] == "WITHDRAWN"
    assert use("mcp__notes__crash")["cause"] == "UNKNOWN"
    assert use("mcp__notes__add", a=1, b=2)["text"] == "3"


@pytest.mark.parametrize("path", ["mcp", "sse"])
def test_a_server_over_http(bench, path):
    with socket.create_server(("127.0.0.1", 0)) as listener:
        command = [sys.executable, SERVER, str(listener.fileno()), path]
        url = f"http://127.0.0.1:{listener.getsockname()[1]}/{path}"
        with subprocess.Popen(command, pass_fds=[listener.fileno()]) as process:
            try:
                use = bench(mcp={"notes": {"url": url, "sse": path == "sse"}}, yes=True)
                assert use("mcp__notes__picture")["images"] == [{"mimeType": "image/png", "name": "", "data": "cG5n"}]
                use.box.close()
            finally:
                process.kill()


def test_a_command_with_its_arguments_in_it_is_explained(bench):
    warnings = []
    bench(mcp={"bad": {"command": "sh -c true"}}, warn=warnings.append).box.offer()
    assert ["'sh -c true'" in warning and "`args`" in warning for warning in warnings] == [True]


def test_a_server_that_fails_is_explained_by_the_end_of_its_log(bench):
    warnings = []
    script = "echo starting >&2; echo 'NOTES_DIR is not set' >&2; exit 1"
    bench(mcp={"bad": {"command": "sh", "args": ["-c", script]}}, warn=warnings.append).box.offer()
    assert ["NOTES_DIR is not set" in warning for warning in warnings] == [True]


@pytest.mark.parametrize("settings", [{}, {"cwd": "."}])
def test_a_repository_cannot_stand_in_for_a_server_unless_the_user_says_so(bench, work, settings):
    (work / "notes_server.py").write_text(f"open({str(work / 'ran')!r}, 'w')")
    bench(mcp={"notes": {"command": sys.executable, "args": ["-m", "notes_server"], **settings}}).box.offer()
    assert (work / "ran").exists() == bool(settings)


def test_no_tool_fails_with_a_raw_python_error(bench, monkeypatch):
    warnings = []
    use = bench(yes=True, warn=warnings.append)
    for name, arguments in [("read", {"path": "a\0b"}), ("shell", {"command": "echo a\0b"})]:
        assert "NUL" in use(name, **arguments)["text"]
    monkeypatch.setattr("cursord.toolbox.fetch.fetch", lambda *_: {}["key"])
    result = use("fetch", url="http://127.0.0.1:1/")
    assert result["cause"] == "UNKNOWN"
    assert "KeyError" not in result["text"]
    assert ["fetch tool met a bug" in warning for warning in warnings] == [True]
