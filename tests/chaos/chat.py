"""One chat: its client processes, one after another, and the record of what they did."""

import contextlib
import json
import os
import subprocess
import sys
from pathlib import Path

import trio

from tests.chaos import work

ROOT = Path(__file__).parents[2]
EVERYTHING = ("shell", "shell", "tool", "edit", "edit", "read", "question", "subagent")
KINDS = {
    **dict.fromkeys(("bundled", "opencode", "eager"), EVERYTHING),
    **dict.fromkeys(("named", "anonymous"), ("tool",)),
    **dict.fromkeys(("claude", "codex"), ("shell", "tool")),
}
MAX_LOSSES = 6  # Of the daemon, with no progress between. The bundled client is meant to give up after seven.


class Turn:
    def __init__(self, task):
        self.task = task
        self.faults = 0
        self.lives = []
        """The events that each of its client processes saw."""
        self.ended = self.text = None
        self.error = ""
        self.ended_upstream = False
        self.client_kills = self.repeated_requests = 0
        self.begun = {}
        """When each job was first begun."""
        self.holding, self.stopped = set(), set()
        self.orphaned = []
        """Jobs that a client had begun, and whose result was not yet safe, each time that one was killed."""


class Chat:
    def __init__(self, name, client, tasks, folder):
        self.name, self.client, self.tasks = name, client, tasks
        self.workspace = folder / name
        self.turns = []
        self._trace = folder / f"{name}.trace"
        self._process = None
        self._killed = False
        self._losses = 0
        self._last_note = {}
        self._is_at_point = False

    @property
    def turn(self):
        return self.turns[-1]

    @property
    def is_playing(self):
        return bool(self.turns) and self.turn.ended is None and not self.turn.error

    @property
    def is_waiting(self):
        """Whether its client waits for the daemon or the harness, as far as can be told from outside."""
        if self._is_at_point or not self.is_playing:
            return True
        if self._last_note.get("point") == "before_tool":
            return (self.workspace / work.HELD).exists()
        if self.client == "bundled":
            return "event" in self._last_note
        return "waiting" in self._last_note or self._last_note.get("point") == "answer_begun"

    @property
    def killable(self):
        return self._process is not None and self._process.poll() is None and not self._killed

    @property
    def can_lose_daemon(self):
        return self._losses < MAX_LOSSES or not self.killable

    def lose_daemon(self):
        self._losses += 1
        self.note("the daemon is killed")

    def note(self, *words):
        trio.lowlevel.current_clock().note_activity()
        with self._trace.open("a") as trace:
            print(f"{trio.current_time():.3f}", *words, file=trace)

    def keep_prompts(self, texts):
        self._trace.with_suffix(".prompts").write_text(f"\n{'=' * 80}\n".join(texts).replace(work.PADDING, "."))

    def kill_client(self):
        self._killed = True
        self._process.kill()

    async def play(self, environ, at_point):
        """`await at_point(chat, note)` gives the line that lets the client go on. Stops at a turn that is lost."""
        self.workspace.mkdir()
        environ = {**environ, "PYTHONPATH": os.pathsep.join(filter(None, (os.environ.get("PYTHONPATH"), str(ROOT))))}
        for task in self.tasks:
            work.prepare(self.workspace, task)
            self.turns.append(turn := Turn(task))
            while self.is_playing:
                await self._live(environ, at_point)
            if turn.error or turn.ended["status"] != "COMPLETED":
                return

    async def _live(self, environ, at_point):
        turn, self._killed, self._losses = self.turn, False, 0
        if self.client == "bundled":
            arguments = ["tests.chaos.bundled", self.name, turn.task.request, "join" if any(turn.lives) else "start"]
        else:
            arguments = ["tests.chaos.host", self.client, self.name, turn.task.request]
        turn.lives.append([])
        self._last_note = {}
        self.note("client started:", *arguments)
        errors = self._trace.with_suffix(".stderr")
        with errors.open("wb") as stderr:
            pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "stderr": stderr}
            command = [sys.executable, "-m", *arguments]
            process = self._process = await trio.lowlevel.open_process(
                command, env=environ, cwd=self.workspace, **pipes
            )
        try:
            async with process.stdio:
                await self._listen(process, at_point)
                await process.wait()
        finally:
            process.kill()
            with trio.CancelScope(shield=True):
                await process.wait()
        if self._killed:
            turn.client_kills += 1
            turn.orphaned += turn.holding
            turn.holding = set()
        elif turn.ended is None:
            turn.error = f"its client gave up: {errors.read_text().strip().splitlines()[-1:]}"

    async def _listen(self, process, at_point):
        rest = b""
        async for data in process.stdout:
            *rows, rest = (rest + data).split(b"\n")
            for row in rows:
                self.note("client:", row.decode())
                self._take(note := json.loads(row))
                if "point" in note:
                    self._is_at_point = True
                    reply = await at_point(self, note)
                    self._is_at_point = False
                    if not self._killed:
                        with contextlib.suppress(trio.BrokenResourceError):  # Why it has gone is looked into later.
                            await process.stdin.send_all(f"{reply}\n".encode())

    def _take(self, note):
        turn, self._last_note = self.turn, note
        match note:
            case {"point": "before_tool", "job": job}:
                turn.begun.setdefault(job, trio.current_time())
                turn.holding.add(job)
            case {"point": "result_kept", "job": job}:
                turn.holding.discard(job)
            case {"event": event}:
                turn.lives[-1].append(event)
                if "toolCall" not in event and "interaction" not in event:  # Open calls come again at each attach.
                    self._losses = 0
            case {"stopped": job}:
                turn.stopped.add(job)
            case {"answer": _}:
                self._losses = 0
            case {"broken": _}:
                turn.repeated_requests += 1
            case {"ended": ended}:
                turn.ended, turn.text = ended, note.get("text")
