"""The real tools and the real undo in one process. Only the daemon is a stand-in, since undo asks little of it."""

import os
import stat
import subprocess
import time
from pathlib import Path

from cursord.client import Job
from cursord.toolbox import Toolbox
from cursord.toolbox.undo import snapshot
from cursord.toolbox.undo.commands import UndoCommands

AUTHOR = "-c user.name=Test -c user.email=test@example.com"


class Sessions:
    """What the daemon knows of the sessions that `Workspace.turn` has run."""

    def __init__(self, cwd):
        self.cwd = str(cwd)
        self.turns = {}
        self.notes = []

    def get_session(self, request):
        return {"session": request["session"], "cwd": self.cwd, "host": "cli", "status": "COMPLETED"}

    def list_sessions(self, request):
        return {"sessions": [self.get_session({"session": name}) for name in reversed(self.turns)]}

    def get_journal(self, request):
        count = self.turns[request["session"]]
        return {"turns": [{"turnId": f"t{number}", "host": "cli"} for number in range(1, count + 1)]}

    def add_note(self, request):
        self.notes.append(request["text"])


class Turn:
    """One turn's tools, as with --yes. Leaving the block ends the turn and its client."""

    def __init__(self, cwd, session, turn_id, **options):
        self.box = Toolbox(str(cwd), yes=True, **options)
        self._session = session
        self._turn_id = turn_id

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self.line = self.box.end_turn(self._session, self._turn_id)
        self.box.close()

    def call(self, name, /, **arguments):
        call = {"id": "c", "name": name, "arguments": arguments, "builtin": not name.startswith("mcp__")}
        return self.box.perform(Job(self._session, call, turn_id=self._turn_id))

    def __call__(self, name, /, **arguments):
        result = self.call(name, **arguments)
        assert not result.get("isError"), result
        return result

    def shell(self, command):
        result = self("shell", command=command)
        assert result["shell"]["exitCode"] == 0, result


class Workspace:
    def __init__(self, path):
        self.path = path
        self.sessions = Sessions(path)
        self.said = []
        self.asked = []

    def __truediv__(self, name):
        return self.path / name

    def put(self, files):
        for name, data in files.items():
            (self / name).parent.mkdir(parents=True, exist_ok=True)
            (self / name).write_bytes(data.encode() if isinstance(data, str) else data)

    def sh(self, command):
        command = command.replace("git commit", f"git {AUTHOR} commit")
        return subprocess.run(command, shell=True, cwd=self.path, check=True, capture_output=True).stdout

    def commit(self, files):
        self.put(files)
        self.sh("git init -q -b main && git add -A && git commit -qm start --allow-empty")

    def turn(self, session="s", **options):
        self.sessions.turns[session] = self.sessions.turns.pop(session, 0) + 1
        return Turn(self.path, session, f"t{self.sessions.turns[session]}", **options)

    def run(self, *commands, session="s"):
        with self.turn(session) as turn:
            for command in commands:
                turn.shell(command.replace("git commit", f"git {AUTHOR} commit"))

    @property
    def commands(self):
        self.said.clear()
        return UndoCommands(self.sessions, str(self.path), self.said.append)

    def diff(self, session="s", turn=""):
        return b"".join(self.commands.diff(session, turn))

    def undo(self, session="s", turn="", *, yes=True, keep=()):
        self.commands.undo(session, turn, lambda lines: self.asked.extend(lines) or yes, keep)

    def redo(self, session="s"):
        self.commands.redo(session)

    def tree(self):
        return tree(self.path)


def tree(top):
    """Everything in a folder but git's own: a file's mode and bytes, a link's target, or a folder's mode."""
    found = {}
    for folder, folders, files in os.walk(top):
        folders[:] = [name for name in folders if name != ".git"]
        for path in (Path(folder, name) for name in [*folders, *files] if name != ".git"):
            name = str(path.relative_to(top))
            if path.is_symlink():
                found[name] = os.readlink(path)
            else:
                mode = stat.S_IMODE(path.stat().st_mode)
                found[name] = mode if path.is_dir() else (mode, path.read_bytes())
    return found


def settle():
    """Let the files grow older than a tick of the clock, so that a snapshot can go by their times."""
    time.sleep(2 * snapshot.FINE_TICK / 1e9)


def copies(home):
    """All the bytes that undo keeps."""
    return b"".join(path.read_bytes() for path in (home / "undo").rglob("*") if path.is_file())
