"""The work that chats ask for, and the marks that it leaves in a workspace. Clients import this, so it is light."""

import os
import re
from pathlib import Path

TALLY, NOTES, END = "tally", "notes", "END"
NAME = r"\[(c\d+(?:-\d+)+)\]"


class Job:
    """One call of the model: shell, tool, edit, read or question. A task, or subagent, has steps of parallel jobs."""

    def __init__(self, name, kind, steps=()):
        self.name, self.kind, self.steps = name, kind, steps

    @property
    def jobs(self):
        return [job for step in self.steps for job in step]

    def walk(self):
        for job in self.jobs:
            yield job
            yield from job.walk()

    @property
    def request(self):
        return f"Do task [{self.name}]."


def draw_task(random, name, kinds):
    """A step has at most one edit, because all the edits of a task are made at the same place in one file."""
    steps, count = [], 0
    for _ in range(random.randint(1, 3)):
        steps.append(step := [])
        for kind in random.choices(kinds, k=random.choice((1, 1, 2, 3))):
            if kind == "edit" and any(job.kind == "edit" for job in step):
                continue
            count += 1
            if kind == "subagent":
                inner = [each for each in kinds if each not in ("subagent", "question")]
                step.append(draw_task(random, f"{name}-{count}", inner))
            else:
                step.append(Job(f"{name}-{count}", kind))
    return Job(name, "subagent", steps)


def prepare(workspace, task):
    for job in (task, *task.walk()):
        if job.kind == "read":
            (workspace / job.name).write_text(f"[{job.name}]={os.urandom(4).hex()}\n")
        elif job.steps:
            (workspace / f"{job.name}.{NOTES}").write_text(f"{END}\n")


def command(name):
    """The fact is the shell's process id, so no two executions give the same one."""
    return f'echo "[{name}]=$$" >> {TALLY}; echo "[{name}]=$$"'


def note_fact(name):
    """What a client's own tool, or a person who is asked, does in place of that command."""
    fact = f"[{name}]={os.urandom(4).hex()}"
    with open(TALLY, "a") as tally:
        tally.write(f"{fact}\n")
    return fact


def executions(workspace, job):
    """The outcome of each time that the job was done, as the disk has it."""
    if job.kind == "edit":
        notes = workspace / f"{job.name.rpartition('-')[0]}.{NOTES}"
        return ["ok"] * notes.read_text().count(f"[{job.name}]")
    path = Path(workspace, job.name if job.kind == "read" else TALLY)
    return re.findall(rf"\[{job.name}\]=(\w+)", path.read_text()) if path.exists() else []


def job_of(arguments):
    """The job that a call's arguments stand for, in any client's words. The read that prepares an edit has none."""
    text = str(arguments)
    names = re.findall(NAME, text) or re.findall(r"\b(c\d+(?:-\d+)+)['\"]", text)
    return max(names, key=lambda name: [int(number) for number in name[1:].split("-")], default="")
