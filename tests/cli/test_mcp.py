"""MCP servers from Cursor's files, and `cursord mcp`, as processes."""

import contextlib
import json
import os
import re
import shlex
import socket
import subprocess
import sys
import urllib.request
from pathlib import Path

import pytest

from cursord.sim import Mcp, Shell, Write
from tests.support.daemon import CURSORD
from tests.support.projects import servers_file, write
from tests.support.terminal import PATIENCE

SERVERS = Path(__file__).parents[1] / "toolbox"
QUICK = [sys.executable, "-S", str(SERVERS / "sloppy_server.py"), "{}"]


def after(script):
    """A server that starts once a script has run."""
    return {"command": "sh", "args": ["-c", f"{script}; exec {shlex.join(QUICK)}"], "cwd": "${workspaceFolder}"}


def states(stage):
    return {row["name"]: row["state"] for row in json.loads(stage.run("mcp", "--json").stdout)}


def trust(stage, answer="y\r"):
    terminal = stage.at_terminal("mcp", "trust")
    terminal.expect("touch started")
    terminal.expect("[y/N]")
    terminal.type(answer)
    return terminal.finish()


@pytest.fixture
def started(stage):
    """The file that the project's server makes."""
    write(stage.workspace, servers_file(theirs=after("touch started")))
    return stage.workspace / "started"


@pytest.mark.slow
def test_a_projects_server_starts_only_while_its_file_is_as_the_user_trusted_it(stage, started):
    done = stage.run("run", "--yes", "Hello.")
    assert "is not trusted, so theirs did not start" in done.stderr
    assert stage.run("mcp", "trust", input="y\n").returncode == 2
    assert trust(stage, "n\r") == 1
    assert states(stage) == {"theirs": "not trusted"}
    assert not started.exists()

    assert trust(stage) == 0
    stage.run("run", "Hello.")
    assert "variable" in [tool.name for tool in stage.sim.runs[-1].prompt.tools]
    started.unlink()

    write(stage.workspace, servers_file(theirs=after("touch started; true")))
    assert "is not trusted" in stage.run("run", "--yes", "Hello.").stderr
    assert not stage.sim.runs[-1].prompt.tools
    stage.run("mcp", "distrust")
    assert "trust" not in stage.run("run", "Hello.").stderr
    assert not started.exists()


def test_the_models_commands_and_files_grant_no_trust(stage, started, home):
    write(home, {"config.toml": f'[permissions]\nallow = ["write({home.parent})", "shell"]'})
    calls = [
        Shell(f"echo y | {shlex.join(CURSORD)} mcp trust"),
        Write(str(home / "mcp/trust/a"), "{}"),
        Write(str(Path.home() / ".cursor/mcp.json"), "{}"),
        Shell("cp .cursor/mcp.json ~/.cursor/mcp.json"),
    ]
    stage.sim.script([*calls, "Done."])
    done = stage.run("run", "--yes", "Go.")
    assert "4 tool calls were refused" in done.stderr

    terminal = stage.at_terminal("mcp", "trust", CURSORD_IN_TOOL="1")  # As in an editor's terminal.
    terminal.expect("not a command that the model runs")
    assert terminal.finish() != 0


@pytest.mark.slow
def test_known_tools_are_offered_while_their_server_starts_and_a_call_waits_for_it(stage, monkeypatch):
    gate = stage.workspace / "gate"
    slow = after("[ ! -p gate ] || cat gate >&2") | {"env": {"WORD": "${env:MY_WORD}"}}
    write(Path.home(), servers_file(slow=slow))
    monkeypatch.setenv("MY_WORD", "hello")
    assert states(stage) == {"slow": "ready"}

    os.mkfifo(gate)
    stage.sim.script(["First token.\n", Mcp("variable", {"name": "WORD"}, "slow"), "Got {result}"])
    process = stage.spawn("run", "--yes", "Go.")
    assert process.stdout.readline() == "First token.\n"
    gate.write_text("")  # Only now can the server start.
    assert "Got hello" in process.communicate(timeout=PATIENCE)[0]


@contextlib.contextmanager
def oauth_server(*clients):
    with socket.create_server(("127.0.0.1", 0)) as listener:
        command = [sys.executable, SERVERS / "oauth_server.py", str(listener.fileno()), *clients]
        with subprocess.Popen(command, pass_fds=[listener.fileno()]) as process:
            try:
                yield f"http://127.0.0.1:{listener.getsockname()[1]}/mcp"
            finally:
                process.kill()


def sign_in(stage):
    process = stage.spawn("mcp", "login", "tracker", env={**os.environ, "SSH_CONNECTION": "no browser"})
    line = process.stderr.readline()
    assert "Sign in at" in line
    urllib.request.urlopen(re.search(r"http\S+", line)[0], timeout=PATIENCE).close()
    assert "Signed in to tracker" in process.communicate(timeout=PATIENCE)[1]


def call(stage, *tools):
    stage.sim.script([*(Mcp(tool, server="tracker") for tool in tools), "Done."])
    stage.run("run", "--yes", "Go.")
    return [result.text for result in stage.sim.runs[-1].prompt.results]


@pytest.mark.slow
def test_a_sign_in_is_kept_privately_and_renewed(stage, home):
    with oauth_server() as url:
        write(Path.home(), servers_file(tracker={"url": url}))
        sign_in(stage)
        first, second, _, refused = call(stage, "expire", "expire", "revoke", "expire")
    assert int(second.split()[0]) == int(first.split()[0]) + 1
    assert "cursord mcp login tracker" in refused
    kept = [home / "mcp", *(home / "mcp").rglob("*")]
    assert {path.stat().st_mode & 0o077 for path in kept} == {0}


@pytest.mark.slow
def test_a_server_says_when_it_needs_a_sign_in_and_a_later_process_renews_the_token(stage):
    with oauth_server() as url:
        write(Path.home(), servers_file(tracker={"url": url}))
        assert states(stage) == {"tracker": "needs sign-in"}
        assert "cursord mcp login tracker" in stage.run("run", "Hello.").stderr
        sign_in(stage)
        call(stage, "expire")
        assert states(stage) == {"tracker": "ready"}
        assert stage.run("mcp", "logout", "tracker").returncode == 0
        assert states(stage) == {"tracker": "needs sign-in"}


@pytest.mark.interop  # It needs a fixed port.
def test_a_client_that_was_registered_by_hand(stage, monkeypatch):
    monkeypatch.setenv("SECRET", "s3cret")
    with oauth_server("ours") as url:
        write(Path.home(), servers_file(tracker={"url": url}))
        assert "Register a client" in stage.run("mcp", "login", "tracker").stderr
        auth = {"CLIENT_ID": "ours", "CLIENT_SECRET": "${env:SECRET}", "scopes": ["read"]}
        write(Path.home(), servers_file(tracker={"url": url, "auth": auth}))
        sign_in(stage)
        assert "refreshes" in call(stage, "expire", "expire")[1]


@pytest.mark.slow
@pytest.mark.parametrize(("url", "why"), [("example", "not a valid http"), ("http://127.0.0.1:1", "refused")])
def test_a_sign_in_that_cannot_begin_says_why(stage, url, why):
    write(Path.home(), servers_file(tracker={"url": url}))
    assert why in stage.run("mcp", "login", "tracker").stderr


def test_a_fault_in_the_config_ends_a_run_that_has_a_new_server(stage, home):
    write(Path.home(), servers_file(notes={"command": QUICK[0], "args": QUICK[1:]}))
    write(home, {"config.toml": "[undo]\nbudget = 1\n"})
    done = stage.run("run", "Go.")
    assert done.returncode != 0
    assert "budget" in done.stderr


def test_a_program_that_does_not_close_its_toolbox_still_exits(tmp_path):
    write(Path.home(), servers_file(notes={"command": QUICK[0], "args": QUICK[1:]}))
    script = "from cursord.toolbox import Toolbox; box = Toolbox('.'); assert box.offer()['tools']"
    subprocess.run([sys.executable, "-c", script], cwd=tmp_path, check=True, timeout=PATIENCE)
