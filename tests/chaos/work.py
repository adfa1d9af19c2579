"""The work that chats ask for, and the marks that it leaves in a workspace. Clients import this, so it is light."""

import base64
import hashlib
import os
import re
import time
from pathlib import Path

TALLY, NOTES, END = "tally", "notes", "END"
HELD = "../held"  # While this file exists, no command or tool of the round finishes.
MAX_TEXT, MAX_IMAGE = 512 << 10, 16 << 20  # What the model gets of one result, by docs/reference/limits.md.
MAX_CHAT = 30 << 20  # A host sends all its results with each request, and a request may have 64 MiB.
PADDING = "Nothing to see on this line, which is here to make the text long\n"
# By kind of job: the chance of each size of text, and of an image. The largest are at a limit, or past it.
TEXT_SIZES = {
    "tool": {30_000: 0.1, MAX_TEXT - 100: 0.06, 4 * MAX_TEXT: 0.03},
    "shell": {30_000: 0.1, 4 * MAX_TEXT: 0.05},
    "read": {200_000: 0.15},
    "edit": {900_000: 0.05},
    "subagent": {1 << 20: 0.05},
}
IMAGE_SIZES = {"tool": {100_000: 0.1, 7_000_000: 0.02, MAX_IMAGE: 0.015}}
LONGEST_KEPT = 5000  # Characters of a string in an event.
NAME = r"\[(c\d+(?:-\d+)+)\]"


class Job:
    """One call of the model: shell, tool, edit, read or question. A task, or subagent, has steps of parallel jobs."""

    def __init__(self, name, kind, steps=()):
        self.name, self.kind, self.steps = name, kind, steps
        self.text = self.image = 0
        """The bytes that pad its result, the file that it edits, or the model's thoughts on a task."""

    @property
    def size_classes(self):
        sizes = {"texts": self.text, "images": self.image}
        return [f"{what} of {size / 1000:,.0f} KB" for what, size in sizes.items() if size]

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


def draw_sizes(random, tasks, largest):
    room = MAX_CHAT

    def draw(chances):
        nonlocal room
        [size] = random.choices([0, *chances], [1 - sum(chances.values()), *chances.values()])
        size = size if size <= min(largest, room) else 0
        room -= size
        return size

    for job in (job for task in tasks for job in (task, *task.walk())):
        job.text = draw(TEXT_SIZES.get(job.kind, {}))
        job.image = draw(IMAGE_SIZES.get(job.kind, {}))


def padding(size):
    return PADDING * (size // len(PADDING))


def picture(name, size):
    """In base64. It is a PNG by its signature, which is all that the daemon looks at."""
    signature = b"\x89PNG\r\n\x1a\n"
    return base64.b64encode(signature + hashlib.shake_128(name.encode()).digest(size - len(signature))).decode()


def abridged(value):
    """With a digest in place of each long string, so that events can still be compared."""
    if isinstance(value, dict):
        return {key: abridged(each) for key, each in value.items()}
    if isinstance(value, list):
        return [abridged(each) for each in value]
    if isinstance(value, str) and len(value) > LONGEST_KEPT:
        return f"{value[:100]}({hashlib.sha256(value.encode()).hexdigest()}){value[-100:]}"
    return value


def prepare(workspace, task):
    for job in (task, *task.walk()):
        if job.kind == "read":
            (workspace / job.name).write_text(f"[{job.name}]={os.urandom(4).hex()}\n{padding(job.text)}")
        elif job.steps:
            size = max((each.text for each in job.jobs if each.kind == "edit"), default=0)
            (workspace / f"{job.name}.{NOTES}").write_text(f"{padding(size)}{END}\n")


def command(job):
    """The fact is the shell's process id, so no two executions give the same one."""
    fact = f'echo "[{job.name}]=$$"'
    noise = f"yes Noise. | head -c {job.text}; echo; " if job.text else ""
    return f"{fact} >> {TALLY}; while [ -e {HELD} ]; do sleep 0.2; done; {noise}{fact}"


def note_fact(name):
    """What a client's own tool, or a person who is asked, does in place of that command."""
    fact = f"[{name}]={os.urandom(4).hex()}"
    with open(TALLY, "a") as tally:
        tally.write(f"{fact}\n")
    while os.path.exists(HELD):
        time.sleep(0.2)
    return fact


def use_tool(name, arguments):
    """The text and the images that a client's own tool returns."""
    text = f"{padding(arguments['text'])}{note_fact(name)}"
    return text, [picture(name, arguments["image"])] if arguments["image"] else []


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
