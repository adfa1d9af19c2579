"""Carrying out a round's faults: which are possible at each point, and what each does."""

import contextlib
from collections import Counter, defaultdict

import trio

from cursord.sim.http import HANGUPS
from tests.chaos import work
from tests.chaos.allowance import STALLS, Allowance, Attempt
from tests.chaos.model import task_named
from tests.chaos.saboteur import CHILD_KILLED, CLIENT_KILLED, DAEMON_KILLED, KILLS, OUTAGE, SLOW_READER, STREAM_FAULTS
from tests.chaos.service import OUTAGES

MAX_FAULTS = 8  # Aimed at one turn. It also suffers its neighbours' lost connections, daemons and outages.
LATEST_KILL = 0.03  # Seconds after its point, so that a kill also lands in the work that a frame sets off.
LONGEST_PAUSE = 60  # Seconds for which a slow reader reads nothing.
HOST_RETRY_SECONDS = 200  # A killed host waits for an outage to end, and must be back within five minutes.
AT_A_FRAME = (*STREAM_FAULTS, *KILLS, OUTAGE)
# Mostly kills and outages, since here they can cost a result, repeat a change or stop a command.
AROUND_A_TOOL = STREAM_FAULTS + KILLS * 5 + (OUTAGE,) * 4
WHILE_READING = ("answer_begun", "event")


async def _break(run, fault):
    if run.faults or run.ending:  # Its own next frame met the outage first.
        return
    with contextlib.suppress(*HANGUPS):
        if not (run.faults or run.ending):
            await run.fail(fault)


def _only_beats(run):
    return not run.ending and any(fault.kind == "heartbeats" for fault in run.faults)


class Mischief:
    def __init__(self, nursery, random, saboteur, chats, model, service, supervisor):
        self.counts = Counter()
        self._nursery, self._random, self._saboteur = nursery, random, saboteur
        self._chats, self._model, self._service, self._supervisor = chats, model, service, supervisor
        self._clock = trio.lowlevel.current_clock()
        self._allowances = defaultdict(Allowance)  # By task.
        self._attempts = {}  # By Run, with its task.
        self._conversations = {}
        self._stopped = False
        # The SDK notices silence by real time, so here it is the daemon that gives up first.
        self._stalls = dict.fromkeys(STALLS, STALLS["heartbeats"]) if supervisor.uses_sdk else STALLS

    def stop(self):
        self._stopped = True

    def runs_of(self, chat):
        return [run for run, (task, _) in self._attempts.items() if task.startswith(f"{chat.name}-")]

    # Points

    async def before_frame(self, run, frame):
        if self._service.outage:
            return self._service.fault
        task, attempt = self._attempts.get(run) or self._meet(run)
        chat = self._chats[task.partition("-")[0]]
        chat.note(f"run {attempt.number} of {task} ({run.action}):", frame.kind)
        fault = self._strike(chat, frame.kind, AT_A_FRAME, run) if self._is_sound(run) else None
        if fault in STREAM_FAULTS:
            return fault
        if fault == OUTAGE:
            return self._service.fault
        self._allowances[task].note_frame(attempt, frame.kind)
        if frame.kind == "turn_ended" and task == chat.turn.task.name:
            chat.turn.ended_upstream = True
        if fault:
            self._kill(chat, fault, delay=self._random.choice((0, self._random.uniform(0, LATEST_KILL))))
        return None

    def _meet(self, run):
        action = run.request.action.user_message_action
        texts = [message.text for message in (*action.prepend_user_messages, action.user_message)]
        task = self._conversations[run.conversation_id] = task_named(texts) or self._conversations[run.conversation_id]
        attempt = Attempt(run, len(self._attempts), self._supervisor.life, trio.current_time())
        self._allowances[task].attempts.append(attempt)
        self._attempts[run] = task, attempt
        return task, attempt

    async def at_point(self, chat, note):
        """Returns the line that lets the client go on."""
        point = note["point"]
        if point == "answer_received":
            self._allowances[note["task"]].answer_came()
        if point == "result_kept" and any(_only_beats(run) for run in self.runs_of(chat)):
            self._clock.note_activity(STALLS["heartbeats"])  # A parked Run's time for progress starts with the result.
        runs = self.runs_of(chat) if point.endswith("_tool") else []
        parked = [run for run in runs if self._is_sound(run) and run.owed]
        kinds = AROUND_A_TOOL if parked else (*KILLS, SLOW_READER) if point in WHILE_READING else KILLS
        fault = self._strike(chat, point, kinds, *parked[-1:])
        if fault in STREAM_FAULTS:
            self._nursery.start_soon(_break, parked[-1], fault)
        elif fault == SLOW_READER:
            self._clock.note_activity(pause := self._random.uniform(0, LONGEST_PAUSE))
            await trio.sleep(pause)
        elif fault in (*KILLS, CHILD_KILLED):
            self._kill(chat, fault)
        if note.get("may_begin_turn"):
            await self._service.wait_until_back()
            self._allowances[note["task"]].ask()
        if point in ("before_request", "before_opening"):
            await self._supervisor.wait_until_up()
        return self._supervisor.url

    def at_start(self, point, kinds):
        fault = self._can_lose_daemon and self._saboteur.strike(point, kinds)
        if fault:
            self._lose_daemon()
        return fault

    # The choice

    def _strike(self, chat, point, kinds, run=None):
        """Carries out an outage itself, and leaves any other fault to the caller."""
        if self._stopped or not self._supervisor.is_up or chat.turn.faults >= MAX_FAULTS:
            return None
        if self._supervisor.child and point != "in_outage":
            kinds = (*kinds, *[CHILD_KILLED] * kinds.count(DAEMON_KILLED) * 2)
        running = self._running()
        possible = {kind: self._is_possible(kind, chat, run, running) for kind in set(kinds)}
        if not (fault := self._saboteur.strike(point, [kind for kind in kinds if possible[kind]])):
            return None
        chat.turn.faults += 1
        self.counts["faults"] += 1
        chat.note(f"FAULT: {fault} at {point}")
        self._clock.note_activity(self._stalls.get(fault, 0))
        for allowance in self._victims(fault, run, running):
            allowance.charge()
        if fault == OUTAGE:
            self._begin_outage(chat, running, holds_tools=point == "before_tool")
        return fault

    def _running(self):
        """The allowances of the tasks that may be under way, brought up to date."""
        running = []
        for turn in (chat.turn for chat in self._chats.values() if chat.is_playing):
            for task in (turn.task, *turn.task.walk()):
                if task.name in self._allowances and task.name not in self._model.results_seen:
                    running.append(allowance := self._allowances[task.name])
                    begun = [turn.begun.get(job.name, 0) for job in task.jobs if job.name in self._model.results_seen]
                    allowance.renew(max(begun, default=0))
        return running

    def _victims(self, fault, run, running):
        ends_shared_connection = fault in ("drop", "goaway") and run.transport == "Run"
        if fault in (OUTAGE, CHILD_KILLED) or ends_shared_connection:
            return running
        return [self._allowances[self._attempts[run][0]]] if fault in STREAM_FAULTS else []

    def _is_possible(self, fault, chat, run, running):
        if fault == CLIENT_KILLED:
            outage_left = self._service.back_at - trio.current_time()
            return chat.killable and (chat.client == "bundled" or outage_left < HOST_RETRY_SECONDS)
        if fault == DAEMON_KILLED:
            return self._can_lose_daemon
        if fault == OUTAGE and any(allowance.is_unanswered for allowance in running):
            return False
        return all(allowance.can_bear(self._stalls.get(fault, 0)) for allowance in self._victims(fault, run, running))

    @property
    def _can_lose_daemon(self):
        return all(chat.can_lose_daemon for chat in self._chats.values())

    def _is_sound(self, run):
        """A Run that is broken already cannot be broken again, so that must not count as a fault."""
        is_current = self._attempts[run][1].life == self._supervisor.life
        return is_current and run.connection.open and not (run.faults or run.ending or self._service.outage)

    # The faults

    def _begin_outage(self, chat, running, *, holds_tools):
        form, seconds = self._saboteur.draw_outage()
        seconds = min([seconds, *(allowance.seconds_left for allowance in running)])
        if fault := OUTAGES[form]:
            for each in filter(self._is_sound, self._attempts):
                self._nursery.start_soon(_break, each, fault)
        self._service.go_down(form, seconds)
        for each in self._chats.values():
            each.note(f"an outage of {seconds:.0f} s begins: {form}")
        self._clock.note_activity(seconds)
        self.counts[f"outages with {form}"] += 1
        self.counts["outages of five minutes"] += seconds >= 300
        self.counts["outages under a running tool"] += holds_tools
        self._nursery.start_soon(self._kill_during_outage, chat, seconds)
        if holds_tools:
            (held := chat.workspace / work.HELD).touch()
            self._nursery.start_soon(self._release_tools, held, self._saboteur.draw_hold(seconds))

    async def _kill_during_outage(self, chat, seconds):
        for _ in range(2):
            await trio.sleep(self._random.uniform(0, seconds / 2))
            if fault := self._strike(chat, "in_outage", KILLS):
                self._kill(chat, fault)

    async def _release_tools(self, held, seconds):
        await trio.sleep(seconds)
        held.unlink(missing_ok=True)
        self._clock.note_activity()

    def _kill(self, chat, fault, delay=0):
        if fault == CHILD_KILLED:
            self._supervisor.kill_child()
            return
        if fault == CLIENT_KILLED:
            chat.kill_client()
            if chat.client != "bundled":  # Its next request may begin a turn.
                self._allowances[chat.turn.task.name].ask()
            return
        self._supervisor.condemn()
        if delay:
            self._nursery.start_soon(self._kill_daemon_after, delay)
        else:
            self._kill_daemon()

    async def _kill_daemon_after(self, delay):
        await trio.sleep(delay)
        self._kill_daemon()

    def _kill_daemon(self):
        self._supervisor.kill()
        self._lose_daemon()

    def _lose_daemon(self):
        for chat in self._chats.values():
            chat.lose_daemon()
