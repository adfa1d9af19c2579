"""One file between two sessions and a user, with real processes and real kills."""

import itertools
import os
import random
import signal
import subprocess
import sys

import pytest

from cursord.sim import Edit, Read, Write
from cursord.toolbox.disk import change_lock
from tests.support.terminal import PATIENCE

SESSIONS = ("left", "right")
STEPS = 8
# The kernel kills this client once it has written 4 KiB of any file.
DIES_WHILE_WRITING = """
import resource, signal
signal.signal(signal.SIGXFSZ, signal.SIG_DFL)
resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
resource.setrlimit(resource.RLIMIT_FSIZE, (4096, 4096))
"""
# This one leaves the other session ample time between checking a file and replacing it.
RENAMES_SLOWLY = """
import os, time
os.replace = lambda *paths, replace=os.replace: time.sleep(0.3) or replace(*paths)
"""


def spawn_run(stage, prelude, text):
    program = f"{prelude}\nimport runpy\nrunpy.run_module('cursord', run_name='__main__')"
    command = [sys.executable, "-B", "-c", program, "run", text, "--yes"]
    pipes = {"stdin": subprocess.DEVNULL, "stdout": subprocess.PIPE, "stderr": subprocess.PIPE}
    stage.processes.append(subprocess.Popen(command, cwd=stage.workspace, **pipes))
    return stage.processes[-1]


@pytest.mark.parametrize("step", [Write("new", "x" * 5000), Edit("old", "first", "last")], ids=["create", "edit"])
def test_a_client_that_is_killed_while_it_writes_leaves_no_part_of_a_file(stage, step):
    text = "first\n" + "line\n" * 9000
    (stage.workspace / "old").write_text(text)
    stage.sim.script([step, "Done."])
    assert spawn_run(stage, DIES_WHILE_WRITING, "Go.").wait(PATIENCE) == -signal.SIGXFSZ
    assert [path.name for path in stage.workspace.iterdir()] == ["old"]
    assert (stage.workspace / "old").read_text() == text


@pytest.mark.slow
def test_of_two_sessions_edits_at_once_each_applies_or_is_refused(stage):
    async def model(prompt):
        await stage.sim.until(lambda: len(stage.sim.runs) == len(SESSIONS))
        return "Done." if prompt.step else Edit("big", prompt.task, prompt.task.upper(), id=prompt.task)

    (stage.workspace / "big").write_text("left\n" + "a line of filler\n" * 100_000 + "right\n")
    stage.sim.model = model
    for process in [spawn_run(stage, RENAMES_SLOWLY, session) for session in SESSIONS]:
        assert process.wait(PATIENCE) == 0
    applied = {result.call_id.upper() for run in stage.sim.runs for result in run.results if not result.is_error}
    assert applied
    assert set(filter(str.isupper, (stage.workspace / "big").read_text().split())) == applied


class Author:
    """A session's model. It adds lines, by an edit or by writing the whole file as it remembers it."""

    def __init__(self, name, dice):
        self.name, self.dice = name, dice
        self.numbers = itertools.count()
        self.memory = ""
        self.calls = {}  # By id: the call, and the line that it adds.
        self.added = set()

    def learn(self, results):
        for result in results:
            call, line = self.calls.pop(result.call_id, (None, ""))
            if call is None or result.is_error:
                continue
            if isinstance(call, Read):
                self.memory = result.text
            else:
                self.memory = call.text if isinstance(call, Write) else self.memory.replace(call.old, call.new)
                self.added.add(line)

    def next_call(self):
        call_id = f"{self.name}-{next(self.numbers)}"
        line = f"<{call_id}>\n"
        place = self.dice.choice(self.memory.splitlines(keepends=True) or ["<start>\n"])
        edit = Edit("notes", place, place + line, id=call_id)
        write = Write("notes", (self.memory or place).replace(place, place + line), id=call_id)
        read = Read("notes", id=call_id)
        # A read that a kill left open may have been answered, which the daemon would tell a real model.
        unanswered = any(isinstance(call, Read) for call, _ in self.calls.values())
        call = read if unanswered else self.dice.choice([read, edit, write])
        self.calls.clear()
        self.calls[call_id] = call, line
        return call


@pytest.mark.parametrize("seed", range(int(os.environ.get("CURSORD_SEEDS", "1"))))  # Set it for a longer search.
def test_no_change_that_was_reported_as_made_is_ever_lost(stage, seed):
    dice = random.Random(seed)
    authors = {name: Author(name, random.Random(dice.random())) for name in SESSIONS}
    file = stage.workspace / "notes"
    file.write_bytes(b"<start>\r\n<middle>\r\n<end>\r\n")
    users_lines, clients, countdowns = set(), {}, {}

    def user_saves():
        line = f"<user-{len(users_lines)}>\n"
        with change_lock(str(file)):  # Stands for not saving in the very instant of a rename, which nothing can cover.
            lines = file.read_text().splitlines(keepends=True)
            lines.insert(dice.randint(0, len(lines)), line)
            draft = stage.workspace.parent / f"{stage.workspace.name}.saving"
            draft.write_text("".join(lines), newline="\r\n")
            draft.replace(file)
        users_lines.add(line)

    def model(prompt):
        name = prompt.task.split()[-1]
        authors[name].learn(result for run in stage.sim.runs for result in run.results)
        if dice.random() < 0.25:
            user_saves()
        for victim in list(countdowns):  # The other session's client is anywhere in its work just now.
            countdowns[victim] -= 1
            if not countdowns[victim]:
                clients[victim].kill()
        return authors[name].next_call() if prompt.step < STEPS else "Done."

    stage.sim.model = model
    for round_number in range(3):
        countdowns.clear()
        if round_number < 2:
            countdowns[dice.choice(SESSIONS)] = dice.randint(2, STEPS)
        clients.update({name: stage.spawn("run", name, "-s", name, "--yes") for name in SESSIONS})
        for name, client in clients.items():
            client.communicate(timeout=PATIENCE)
            if client.returncode:
                stage.client.cancel_turn({"session": name})

    for author in authors.values():
        author.learn(result for run in stage.sim.runs for result in run.results)
    made = users_lines.union(*(author.added for author in authors.values()))
    kept = file.read_bytes().decode().replace("\r\n", "\n").splitlines(keepends=True)
    assert all(author.added for author in authors.values())
    assert made | {"<start>\n", "<middle>\n", "<end>\n"} <= set(kept)
    assert len(kept) == len(set(kept)) == file.read_bytes().count(b"\r\n")
