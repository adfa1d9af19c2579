"""A round: one simulator with its own habits, one daemon that is started again after each kill, and some chats."""

import contextlib
import os
import re
from collections import Counter

import trio

from cursord.sim import open_simulator
from cursord.sim.http import HANGUPS
from tests.chaos import checks, work
from tests.chaos.chat import KINDS, MAX_FAULTS, ROOT, Chat
from tests.chaos.model import Model, task_named
from tests.chaos.saboteur import CLIENT_KILLED, DAEMON_KILLED, KILLS, STREAM_FAULTS
from tests.support.daemon import DaemonProcess
from tests.support.sim import sim_env

# Faults come far thicker than the default attempts allow for, and nobody wants to sit out real time-outs.
TURNS = {"retries": 30, "backoff_seconds": 0.02, "max_backoff_seconds": 0.2, "batch_quiet_seconds": 0.2}
TURNS |= {"silence_seconds": 1.5, "progress_seconds": 2}
NETWORK = {"headers_seconds": 2}
LATEST_KILL = 0.03  # Seconds after its point, so that a kill also lands in the work that a frame sets off.
AROUND_A_TOOL = STREAM_FAULTS + KILLS * 5  # Mostly kills, since here they can cost a result or repeat a change.
SWITCHES = {
    "call_count": ("first", "last", "never"),
    "last_checkpoint": ("before", "after", "never"),
    "request_context": ("once", "never", "every_call"),
    "blobs_after_checkpoint": (False, True),
    "opening_checkpoint": (False, True),
    "repeat_execs": (False, True),
    "approval_probes": (False, True),
    "newline_in_call_ids": (False, True),
    "merge_frames": (False, True),
}


def habits(random, number):
    """The transport and the switches. Any eight rounds in a row have every mix of the three that matter most."""
    switches = {name: random.choice(values) for name, values in SWITCHES.items()}
    switches["resumed_call_ids"] = ("new", "same")[(number + number // 2) % 2]
    switches["open_call_checkpoints"] = bool((number + number // 4) % 2)
    return ("http2", "http1")[number % 2], switches


async def _break(run, fault):
    with contextlib.suppress(*HANGUPS):
        await run.fail(fault)


class Round:
    def __init__(self, folder, random, saboteur, *, clients, turns, transport, switches, deduplicate=True):
        self.problems = []
        self.counts = Counter()
        self._folder, self._random, self._saboteur = folder, random, saboteur
        self._transport, self._switches, self._deduplicate = transport, switches, deduplicate
        self._model = Model()
        self._chats = {}
        for number, client in enumerate(clients, 1):
            tasks = [work.draw_task(random, f"c{number}-{turn + 1}", KINDS[client]) for turn in range(turns)]
            self._model.learn(tasks)
            self._chats[f"c{number}"] = Chat(f"c{number}", client, tasks, folder)
        self._runs = {}  # The task of each Run, and which daemon opened it.
        self._conversations = {}
        self._life = 0
        self._url = ""
        self._up, self._killed = trio.Event(), trio.Event()

    async def play(self):
        self._folder.mkdir()
        (self._folder / "habits").write_text(f"{self._transport} {self._switches}\n")
        async with open_simulator(heartbeat_interval=0.2, **self._switches) as sim:
            sim.model, sim.before_frame = self._model, self._before_frame
            with self._new_daemon(sim) as self._daemon:
                async with trio.open_nursery() as self._nursery:
                    self._nursery.start_soon(self._supervise)
                    async with trio.open_nursery() as chats:
                        for chat in self._chats.values():
                            chats.start_soon(chat.play, self._daemon.environ, self._at_point)
                    sim.before_frame = None
                    await trio.sleep(LATEST_KILL)
                    await self._wait_until_up()
                    await self._judge(sim)
                    self._nursery.cancel_scope.cancel()

    def _new_daemon(self, sim):
        kept = ("PATH", "LANG", "TMPDIR", "PYTHONPATH")
        environ = {name: None for name in os.environ if name not in kept} | sim_env(sim)
        environ |= {"HOME": str(self._folder), "CURSORD_HOME": str(self._folder / "home")}
        environ |= {"CURSORD_HTTP_PORT": "0", "CURSORD_HTTP_KEY": "key-for-chaos"}
        if not self._deduplicate:
            environ["PYTHONPATH"] = str(ROOT / "tests/chaos/without_deduplication")
        config = {"turns": TURNS, "network": {**NETWORK, "transport": self._transport}}
        return DaemonProcess(self._folder / "home", environ, config)

    async def _supervise(self):
        """Stands for systemd, so that the daemon is always this program's own child."""
        while True:
            await self._daemon.start()
            self._url = (await self._daemon.call("GetStatus"))["httpUrl"]
            self._up.set()
            await self._killed.wait()
            self._killed = trio.Event()

    async def _wait_until_up(self):
        while not self._up.is_set():
            await self._up.wait()

    # Faults

    async def _before_frame(self, run, frame):
        if run not in self._runs:
            action = run.request.action.user_message_action
            texts = [message.text for message in (*action.prepend_user_messages, action.user_message)]
            task = task_named(texts) or self._conversations[run.conversation_id]
            self._conversations[run.conversation_id], self._runs[run] = task, (task, self._life)
        task, _ = self._runs[run]
        chat = self._chats[task.partition("-")[0]]
        chat.note(f"run {list(self._runs).index(run)} of {task} ({run.action}):", frame.kind)
        fault = self._strike(chat, frame.kind, STREAM_FAULTS + KILLS) if self._is_sound(run) else None
        if fault in STREAM_FAULTS:
            return fault
        if frame.kind == "turn_ended" and task == chat.turn.task.name:
            chat.turn.ended_upstream = True
        if fault:
            self._kill(chat, fault, delay=self._random.choice((0, self._random.uniform(0, LATEST_KILL))))
        return None

    async def _at_point(self, chat, point):
        parked = [run for run in self._runs_of(chat) if run.owed and self._is_sound(run)]
        fault = self._strike(chat, point, AROUND_A_TOOL if parked and point.endswith("_tool") else KILLS)
        if fault in STREAM_FAULTS:
            self._nursery.start_soon(_break, parked[-1], fault)
        elif fault:
            self._kill(chat, fault)
        if point in ("before_request", "before_opening"):
            await self._wait_until_up()
        return self._url

    def _runs_of(self, chat):
        return [run for run, (task, _) in self._runs.items() if task.startswith(f"{chat.name}-")]

    def _is_sound(self, run):
        """A Run that is broken already cannot be broken again, so that must not count as a fault."""
        return self._runs[run][1] == self._life and run.connection.open and not (run.faults or run.ending)

    def _strike(self, chat, point, kinds):
        if not self._up.is_set() or chat.turn.faults >= MAX_FAULTS:
            return None
        possible = {
            CLIENT_KILLED: chat.killable,
            DAEMON_KILLED: all(each.can_lose_daemon for each in self._chats.values()),
        }
        fault = self._saboteur.strike(point, [kind for kind in kinds if possible.get(kind, True)])
        if fault:
            chat.turn.faults += 1
            chat.note(f"FAULT: {fault} at {point}")
        return fault

    def _kill(self, chat, fault, delay=0):
        if fault == CLIENT_KILLED:
            chat.kill_client()
            return
        self._up = trio.Event()
        if delay:
            self._nursery.start_soon(self._kill_daemon_after, delay)
        else:
            self._kill_daemon()

    async def _kill_daemon_after(self, delay):
        await trio.sleep(delay)
        self._kill_daemon()

    def _kill_daemon(self):
        if (status := self._daemon.process.poll()) is not None:
            self.problems.append(f"daemon failed: it exited by itself with status {status}")
        self._daemon.kill()
        self._life += 1
        self._killed.set()
        for chat in self._chats.values():
            chat.lose_daemon()

    # The verdict

    async def _judge(self, sim):
        chats = self._chats.values()
        for chat in chats:
            self.problems += checks.check_chat(chat, self._model.reports)
            chat.keep_prompts([run.prompts[-1].text for run in self._runs_of(chat) if run.prompts])
            self.counts[f"turns by {chat.client}"] += len(chat.turns)
            self.counts.update(f"{job.kind} calls" for turn in chat.turns for job in turn.task.walk())
        lives = [events for chat in chats for turn in chat.turns for events in turn.lives]
        for session in (await self._daemon.call("ListSessions", children=True)).get("sessions", []):
            name = session["session"]
            self.problems += checks.check_numbers(name, await self._replay(name, session["seq"]), lives)
            report = await self._daemon.call("GetJournal", session=name)
            decisions = [decision for turn in report.get("turns", []) for decision in turn.get("decisions", [])]
            self.counts.update(f"{decision['path']} decisions" for decision in decisions)
        self.problems += [f"protocol violated: {violation}" for violation in sim.violations]
        complaints = re.findall(r".*(?:level=error|Traceback).*", self._daemon.log.read_text())
        self.problems += [f"daemon failed: {complaint[:300]}" for complaint in complaints]

    async def _replay(self, session, last):
        with contextlib.closing(await self._daemon.connect()) as client:
            await client.call("Attach", session=session)
            events = []
            while not events or events[-1]["seq"] < last:
                events.append(await client.event())
            return events
