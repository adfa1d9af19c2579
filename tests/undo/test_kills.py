"""A seeded property of undo and redo: whatever is killed, and whenever, no byte is lost.

Two sessions and a user change the files of one work tree. Each line that anybody writes is unique. Turns, undos and
redos run in child processes, which may be killed at any call that reaches the disk.
`python -m tests.undo.test_kills FOLDER FIRST LAST` plays the histories of those seeds.
"""

import fcntl
import itertools
import os
import random
import re
import signal
import subprocess
import sys
import traceback
from pathlib import Path

import pytest

from cursord.api.errors import CursordError
from cursord.toolbox.disk import DRAFT
from cursord.toolbox.undo.history import History
from tests.support.terminal import PATIENCE
from tests.support.undoing import Workspace, copies, settle

MOVES = 12
NAMES = ("a", "b", "crlf", "binary", "d/c", "d/e/f", "n/new")
CALLS = ("fsync", "rename", "replace", "link", "unlink", "rmdir", "mkdir", "chmod", "fchmod", "symlink", "utime")
REFUSED = 3


def in_child(work, kill_at=None):
    """The exit status of `work`, which is killed just before or just after one of its calls."""
    if pid := os.fork():
        return os.waitstatus_to_exitcode(os.waitpid(pid, 0)[1])
    chances = itertools.count()

    def chance():
        if next(chances) == kill_at:
            os.kill(os.getpid(), signal.SIGKILL)

    def mortal(call):
        def wrapped(*arguments, **options):
            chance()
            result = call(*arguments, **options)
            chance()
            return result

        return wrapped

    for name in CALLS:
        setattr(os, name, mortal(getattr(os, name)))
    try:
        work()
    except CursordError:
        os._exit(REFUSED)
    except BaseException:
        traceback.print_exc()
        os._exit(1)
    os._exit(0)


def await_witnesses():
    """What is changed in the very tick of a kill cannot be told from the killed command's work."""
    witnesses = list(Path(os.environ["CURSORD_HOME"]).glob("undo/*/snapshot-*/witness"))
    for witness in witnesses:
        with witness.open("rb") as file:
            fcntl.flock(file, fcntl.LOCK_EX)
        settle()
    return witnesses


class Game:
    def __init__(self, seed, path):
        self.dice = random.Random(seed)
        self.work = Workspace(path)
        self.numbers = itertools.count()
        self.work.put({name: self.text("start", name, 12) for name in NAMES[:-1]})
        if self.dice.random() < 0.8:
            self.work.sh("git init -q && git add a crlf binary d/c && git commit -qm start")
        self.work.sessions.turns = {"left": 1, "right": 1}

    def text(self, author, name, lines=1):
        end = {"crlf": "\r\n", "binary": "\0\n"}.get(name, "\n")
        return "".join(f"<{author}-{next(self.numbers)}>{end}" for _ in range(lines))

    def files(self):
        return {
            name: held
            for name, held in self.work.tree().items()
            if isinstance(held, tuple) and Path(name).name != DRAFT
        }

    def lines(self):
        return set(re.findall(rb"<[\w-]+>", b"".join(data for _, data in self.files().values())))

    def kill_at(self, chances):
        return self.dice.randrange(chances) if self.dice.random() < 0.6 else None

    def user(self):
        name = self.dice.choice(NAMES)
        lines = (self.work / name).read_bytes().splitlines(keepends=True) if (self.work / name).exists() else []
        lines.insert(self.dice.randint(0, len(lines)), self.text("user", name).encode())
        self.work.put({name: b"".join(lines)})

    def calls(self, session, has_git):
        for name in self.dice.sample(NAMES, self.dice.randint(1, 3)):
            new = self.text(session, name)
            old = re.findall(r"<[\w-]+>", (self.work / name).read_text()) if (self.work / name).exists() else []
            choices = [("write", {"path": name, "content": new}), ("delete", {"path": name})]
            choices += (
                [("edit", {"path": name, "oldText": self.dice.choice(old), "newText": new.strip()})] * 5 if old else []
            )
            if has_git:
                lines = f"echo '{new.strip().strip(chr(0))}' >> {name}", f"rm {name}", f"chmod +x {name}"
                choices += [("shell", {"command": line}) for line in lines]
            yield self.dice.choice(choices)

    def turn(self):
        session = self.dice.choice(["left", "right"])
        calls = list(self.calls(session, (self.work / ".git").exists()))
        turn = self.work.turn(session)

        def act():
            with turn:
                for name, arguments in calls:
                    turn.call(name, **arguments)

        before = self.files()
        assert in_child(act, self.kill_at(30 * len(calls))) in (0, -signal.SIGKILL)
        await_witnesses()
        after = self.files()
        if after != before:  # Killed or not, the turn can be taken back at once, and made again.
            self.work.undo(session)
            assert self.files() == before
            self.work.redo(session)
            assert self.files() == after

    def take_back(self):
        session = self.dice.choice(["left", "right"])
        turn = self.dice.choice(["", f"t{self.dice.randint(1, self.work.sessions.turns[session])}"])
        verb = self.dice.choice(["undo", "undo", "redo"])
        undo = lambda turn=turn: self.work.undo(session, turn)  # noqa: E731
        redo = lambda: self.work.redo(session)  # noqa: E731
        before = self.files()
        lines = self.lines()
        known = {each.id for each in History(session).changesets}
        status = in_child(undo if verb == "undo" else redo, self.kill_at(30))
        assert status in (0, REFUSED, -signal.SIGKILL)
        begun = [each for each in History(session).changesets if each.id not in known and each.kind == verb]
        if not begun:
            assert status and self.files() == before
            return
        back = redo if verb == "undo" else lambda: undo(begun[0].turn)
        forth = redo if verb == "redo" else lambda: undo(begun[0].turn)
        if not begun[0].is_done and self.dice.random() < 0.5:
            in_child(forth, self.kill_at(20))
            if History(session).interrupted(verb):
                forth()
        if verb == "undo":  # Only the session's own lines go, and they are kept.
            assert all(line.startswith(f"<{session}-".encode()) for line in lines - self.lines())
        kept = copies(Path(os.environ["CURSORD_HOME"]))
        assert all(line in kept for line in lines - self.lines())
        if verb == "undo" or begun[0].changes:
            back()
        assert self.files() == before
        if begun[0].changes and self.dice.random() < 0.7:
            forth()

    def play(self):
        for _ in range(MOVES):
            self.dice.choice([self.user, self.turn, self.turn, self.take_back, self.take_back])()


@pytest.mark.timeout(900)
@pytest.mark.parametrize("seeds", [("0", "0"), pytest.param(("1", "20"), marks=pytest.mark.slow)], ids="-".join)
def test_no_kill_loses_a_byte(tmp_path, request, seeds):
    """The histories are played in a fresh process, since one with threads must not fork."""
    program = [sys.executable, "-m", "tests.undo.test_kills", str(tmp_path.resolve()), *seeds]
    played = subprocess.run(program, cwd=request.config.rootpath, capture_output=True, text=True)
    assert played.returncode == 0, played.stdout + played.stderr


@pytest.mark.parametrize("witnessed", [True, pytest.param(False, marks=pytest.mark.slow)])
def test_what_a_command_did_before_its_client_was_killed_is_undone_and_later_work_stays(work, witnessed, request):
    work.commit({"tracked": "one\n", "mine": "one\n"})
    work.put({"loose": "only copy\n", "script": "rm loose; echo two >> tracked"})
    before = work.tree()
    command = "sh script mine" if witnessed else "rm loose; echo two >> tracked"
    program = (
        "import os, sys; from tests.support.undoing import Turn; "
        "Turn(sys.argv[1], 's', 't1').shell(f'{sys.argv[2]}; kill -9 {os.getpid()}')"
    )
    arguments = [sys.executable, "-c", program, work.path, command]
    assert subprocess.run(arguments, cwd=request.config.rootpath, timeout=PATIENCE).returncode == -signal.SIGKILL
    (witness,) = await_witnesses()
    if not witnessed:
        witness.write_bytes(b"")
    work.put({"mine": "later\n"})
    work.sessions.turns["s"] = 1
    work.undo()
    assert work.tree() == before | {"mine": (before["mine"][0], b"later\n")}
    assert "Not covered: mine (it changed after the command's client was killed)." in work.said


if __name__ == "__main__":
    for seed in range(int(sys.argv[2]), int(sys.argv[3]) + 1):
        print("seed", seed, flush=True)
        os.environ["CURSORD_HOME"] = f"{sys.argv[1]}/home-{seed}"
        Game(seed, Path(sys.argv[1], f"work-{seed}")).play()
