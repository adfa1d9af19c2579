"""A round: one simulator with its own habits, one daemon that is started again after each kill, and some chats."""

import contextlib
from collections import Counter

import trio
import trio.testing

from tests.chaos import checks, work
from tests.chaos.chat import KINDS, Chat
from tests.chaos.clock import QUIET_SECONDS, Clock
from tests.chaos.mischief import Mischief
from tests.chaos.model import Model
from tests.chaos.service import Service
from tests.chaos.supervisor import Supervisor
from tests.support.sdk_channel import sdk_config, sdk_env
from tests.support.sim import sim_env

SKIP_SECONDS = 3  # At a time. It is less than any time-out that a healthy exchange has to beat.
IDLE_SECONDS = 0.002  # Real ones in which the simulator has had nothing to do, before each skip.
NOT_IN_SDK = ("question", "subagent")
# The SDK runs a tool for a probe, and names its tools only when it is asked for the request context.
SDK_SWITCHES = {"approval_probes": False, "request_context": "once"}
SWITCHES = {
    "call_count": ("first", "last", "never"),
    "call_gap": (0, 2),  # A call is then answered, and its batch closed, while the model still writes the next.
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
    """The daemon's config and the switches. Any eight rounds in a row have every mix of the three that matter most."""
    switches = {name: random.choice(values) for name, values in SWITCHES.items()}
    switches["resumed_call_ids"] = ("new", "same")[(number + number // 2) % 2]
    switches["open_call_checkpoints"] = bool((number + number // 4) % 2)
    return {"network": {"transport": "http1"}} if number % 2 else {}, switches


class Round:
    """`play` has a trio run of its own, since each round has its own time."""

    def __init__(self, folder, random, saboteur, workload, *, config, switches, real_time=False, deduplicate=True):
        self.problems = []
        self.counts = Counter()
        self._folder, self._random, self._saboteur = folder, random, saboteur
        self._config, self._switches = config, switches
        self._real_time, self._deduplicate = real_time, deduplicate
        self._uses_sdk = workload.channel == "sdk"
        if self._uses_sdk:
            self._config = config | sdk_config()
            self._switches = switches | SDK_SWITCHES
        self._model = Model()
        self._chats = {}
        for number, client in enumerate(workload.clients, 1):
            kinds = [kind for kind in workload.kinds or KINDS[client] if not (self._uses_sdk and kind in NOT_IN_SDK)]
            tasks = [work.draw_task(random, f"c{number}-{turn + 1}", kinds) for turn in range(workload.turns)]
            work.draw_sizes(random, tasks, workload.largest)
            self._model.learn(tasks)
            self._chats[f"c{number}"] = Chat(f"c{number}", client, tasks, folder)

    def play(self):
        self._folder.mkdir()
        (self._folder / "habits").write_text(f"{self._config} {self._switches}\n")
        self._clock = Clock(self._folder / "skipped")
        trio.run(self._play, clock=self._clock)

    async def _play(self):
        service = Service(self._switches)
        async with trio.open_nursery() as nursery:
            await nursery.start(service.run)
            supervisor = self._supervisor = self._new_supervisor(service.sim)
            mischief = Mischief(nursery, self._random, self._saboteur, self._chats, self._model, service, supervisor)
            service.sim.model, service.sim.before_frame = self._model, mischief.before_frame
            nursery.start_soon(supervisor.run, self._random, mischief.at_start)
            await self._play_chats(mischief)
            service.sim.before_frame = None
            mischief.stop()
            await supervisor.wait_until_up()
            await self._judge(service.sim, mischief)
            nursery.cancel_scope.cancel()

    def _new_supervisor(self, sim):
        in_daemon = {} if self._real_time else {"CHAOS_CLOCK": str(self._clock.path)}
        in_daemon |= {"CHAOS_TRUST_CHILD": "1"} if self._uses_sdk and not self._real_time else {}
        in_daemon |= {} if self._deduplicate else {"CHAOS_FORGET_CALLS": "1"}
        return Supervisor(self._folder, sdk_env(sim) if self._uses_sdk else sim_env(sim), self._config, in_daemon)

    async def _play_chats(self, mischief):
        async def stop_if_hung():
            await self._clock.until_hung()
            chats.cancel_scope.cancel()

        async with trio.open_nursery() as timers:
            timers.start_soon(stop_if_hung)
            if not self._real_time:
                timers.start_soon(self._skip_waits)
            async with trio.open_nursery() as chats:
                for chat in self._chats.values():
                    chats.start_soon(chat.play, self._supervisor.client_environ, mischief.at_point)
            timers.cancel_scope.cancel()

    async def _skip_waits(self):
        """The daemon and the simulator both get to act between two skips, so neither misses a time-out by one."""
        while True:
            await trio.testing.wait_all_tasks_blocked(IDLE_SECONDS)
            if self._supervisor.child_is_busy():
                self._clock.note_activity()
            if self._clock.is_waiting and self._supervisor.is_up and all(c.is_waiting for c in self._chats.values()):
                self._clock.skip(SKIP_SECONDS)
                await self._supervisor.catch_up()
            else:
                await trio.sleep(QUIET_SECONDS)

    # The verdict

    async def _judge(self, sim, mischief):
        chats, daemon = self._chats.values(), self._supervisor.daemon
        for chat in chats:
            self.problems += checks.check_chat(chat, self._model.reports)
            chat.keep_prompts([run.prompts[-1].text for run in mischief.runs_of(chat) if run.prompts])
            self.counts[f"turns by {chat.client}"] += len(chat.turns)
            for job in (job for turn in chat.turns for job in turn.task.walk()):
                self.counts.update([f"{job.kind} calls", *job.size_classes])
        lives = [events for chat in chats for turn in chat.turns for events in turn.lives]
        for session in (await daemon.call("ListSessions", children=True)).get("sessions", []):
            name = session["session"]
            self.problems += checks.check_numbers(name, await self._replay(name, session["seq"]), lives)
            report = await daemon.call("GetJournal", session=name)
            decisions = [decision for turn in report.get("turns", []) for decision in turn.get("decisions", [])]
            self.counts.update(f"{decision['path']} decisions" for decision in decisions)
        self.problems += self._model.damage
        self.problems += [f"protocol violated: {violation}" for violation in sim.violations]
        self.problems += self._supervisor.complaints()
        self.counts += mischief.counts + Counter({"minutes skipped": round(self._clock.skipped / 60)})

    async def _replay(self, session, last):
        with contextlib.closing(await self._supervisor.daemon.connect()) as client:
            await client.call("Attach", session=session)
            events = []
            while not events or events[-1]["seq"] < last:
                events.append(work.abridged(await client.event()))
            return events
