"""Has this version write its stored files into `released/VERSION`: `python -m tests.journal.record`.

The real commands run against the simulator, in namespaces of their own, so that the files name no folder of the
machine. It needs the peers of `.ci/install-peers`, for a session on the SDK channel.
"""

import contextlib
import json
import os
import shutil
import sqlite3
import subprocess
import sys
from pathlib import Path

import msgspec
import tomlkit

import cursord
from cursord.cli.lifecycle import stop_daemon
from cursord.config import Config
from cursord.sim import Edit, Mcp, Read, Shell, Write, simulator_thread
from tests.cli.test_inbox import killed_while_waiting
from tests.cli.test_mcp import oauth_server, sign_in
from tests.support.daemon import DaemonProcess
from tests.support.interop import LOOPBACK_ONLY
from tests.support.projects import servers_file, write
from tests.support.sdk_channel import sdk_config
from tests.support.terminal import Stage
from tests.support.turns import TOOLS

TOP = Path("/srv")
HOME = TOP / "state"
USER = TOP / "user"
WORKSPACE = TOP / "src/project"
KEPT = ("credentials.json", "http.key", "inbox.key", "setup.json", "chat-history", "undo", "mcp")


def succeed(stage, *arguments, **options):
    done = stage.run(*arguments, **options)
    assert done.returncode == 0, done.stderr


def sign_in_to_cursor(stage):
    key = stage.sim.auth.api_key(key="crsr_example")
    succeed(stage, "login", "--api-key", input=f"yes\n{key}\n")
    succeed(stage, "login", "--api-key", "--channel", "sdk", input=key)


def finish_a_turn(stage):
    stage.sim.script([Mcp("work", {"job": "a"}), "Got: {result}"])
    request = {"session": "done", "text": "Remember 7319.", "system": "Be brief.", "cwd": "/src", "tools": TOOLS}
    stage.client.start(request, lambda job: {"text": "did a"}).wait()


def finish_a_turn_on_the_sdk(stage):
    stage.sim.script("Noted.")
    stage.client.start({"session": "sdk", "text": "Remember 4406.", "cwd": "/src", "channel": "sdk"}).wait()


def change_files_and_undo_a_turn(stage):
    write(WORKSPACE, {"app.py": "one\ntwo\n"})
    stage.sim.script([Read("app.py"), Edit("app.py", "two", "2"), "Edited."], [Write("new.txt", "new\n"), "Written."])
    chat = stage.at_terminal("chat", "-s", "edited", "--yes")
    chat.expect(">")
    chat.type("Edit it.\r")
    chat.expect("Edited.")
    chat.type("/quit\r")
    chat.finish()
    succeed(stage, "run", "-s", "edited", "--yes", "Write one.")
    succeed(stage, "undo", "edited")


def leave_an_approval_waiting(stage):
    killed_while_waiting(stage, Shell("make deploy"))


def trust_and_sign_in_to_a_server(stage):
    with oauth_server() as url:
        write(WORKSPACE, servers_file(tracker={"url": url}))
        terminal = stage.at_terminal("mcp", "trust")
        terminal.expect("[y/N]")
        terminal.type("y\r")
        assert terminal.finish() == 0
        sign_in(stage)
        succeed(stage, "mcp")


def park_a_turn(stage):
    stage.sim.script([Mcp("work", {"job": "a"}), "Got: {result}"])
    stage.client.start_turn({"session": "parked", "text": "Go.", "cwd": "/src", "tools": TOOLS})
    with stage.client.watch("parked", 0) as events:
        next(event for event in events if "toolCall" in event)
    stage.client.steer({"session": "parked", "text": "and push"})


def save(release):
    """search.db is left out: it holds nothing that the journal lacks, and another format's is built anew."""
    release.mkdir()
    for name in ("journal", "blobs"):
        with contextlib.closing(sqlite3.connect(HOME / f"{name}.db")) as db:
            (version,) = db.execute("PRAGMA user_version").fetchone()
            lines = [*db.iterdump(), f"PRAGMA user_version = {version};\n"]
        (release / f"{name}.sql").write_text("\n".join(lines))
    for name in KEPT:
        copy = shutil.copytree if (HOME / name).is_dir() else shutil.copyfile
        copy(HOME / name, release / name)
    shutil.copyfile(WORKSPACE / ".cursor/mcp.json", release / "project-mcp.json")
    shutil.copyfile(USER / ".omp/agent/config.yml", release / "omp-config.yml")
    (release / "config.toml").write_text(tomlkit.dumps(every_setting()))


def every_setting():
    servers = {"notes": {"command": "notes-server", "disabled": True}}
    prices = {"composer-2.5": {"input": 0.5, "output": 2.5, "cache_read": 0.2, "cache_write": 0.5}}
    config = msgspec.convert({"http": {"port": 0}, "mcp": servers, "models": {"prices": prices}}, Config)
    return json.loads(msgspec.json.encode(config))


def record(release):
    config = {"sdk": sdk_config()["sdk"]}
    for folder in (USER, WORKSPACE):
        folder.mkdir(parents=True)
    with simulator_thread() as sim:
        os.environ.clear()
        os.environ.update(PATH=os.defpath, HOME=str(USER), CURSORD_HOME=str(HOME), CURSOR_API_BASE_URL=sim.url)
        with DaemonProcess(HOME, config=config | {"http": {}}) as daemon, Stage(sim, WORKSPACE) as stage:
            daemon.start_blocking()
            sign_in_to_cursor(stage)
            succeed(stage, "setup", "omp", "--yes")
            finish_a_turn(stage)
            finish_a_turn_on_the_sdk(stage)
            change_files_and_undo_a_turn(stage)
            leave_an_approval_waiting(stage)
            trust_and_sign_in_to_a_server(stage)
            park_a_turn(stage)
            stop_daemon()
    save(release)


if __name__ == "__main__":
    if sys.argv[1:] == ["inside"]:
        record(Path(__file__).parent / "released" / cursord.__version__)
    else:
        own_top = ["unshare", "--mount", "sh", "-ec", f'mount -t tmpfs tmpfs {TOP}; exec "$@"', "sh"]
        sys.exit(subprocess.call([*LOOPBACK_ONLY, *own_top, sys.executable, "-m", __spec__.name, "inside"]))
