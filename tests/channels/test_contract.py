"""What `channels/base.py` promises, held to by every channel and by a small one in memory."""

import uuid
from collections import Counter

import pytest
import trio

from cursord.api.errors import Code, CursordError
from cursord.channels import events
from cursord.channels.base import Action, Features, RunRequest, Transcript
from cursord.channels.setup import Conversation, Setup
from cursord.channels.tools.requests import ToolRequest
from cursord.daemon import wiring
from cursord.sim import Fault, Mcp, Pause, Say
from tests.support.turns import TOOLS, completed, executed, work

A = {"job": "a"}
B = {"job": "b"}


class MemoryChannel:
    """Plays the simulator's kind of script with no network. It keeps no history, so each Run begins the script anew."""

    features = Features(resumes=False, compacts=False, native_tools=False)

    def __init__(self, account):
        self.account = account
        self.unknown_fields = Counter()
        self.script = []

    def check(self, request):
        pass

    async def open(self, request, store):
        return MemoryRun(list(self.script))


class MemoryRun:
    def __init__(self, script):
        self._script = script
        self._results = {}
        self._awaited = set()
        self._step = 0
        self._cancelled = False
        self._commands = trio.lowlevel.ParkingLot()

    async def receive(self):
        await trio.lowlevel.checkpoint()
        while not (played := self._play()):
            await self._commands.park()
        return played

    def send(self, command):
        match command:
            case events.ToolReply(ticket, reply):
                self._awaited.discard(ticket)
                self._results[ticket] = reply["text"]
            case events.Cancel():
                self._cancelled = True
        self._commands.unpark_all()

    async def aclose(self):
        pass

    def _play(self):
        if self._cancelled:
            return [events.Closed()]
        if self._awaited:
            return []
        if not self._script:
            return [events.TurnFinished({}), events.Closed(reached_model=True, unsafe_to_repeat=True)]
        match self._script.pop(0):
            case Say(text=text):
                return [events.Output({"text": {"text": text}})]
            case [*calls]:
                return [events.StepStarted(), *self._request(calls), events.BatchClosed()]
            case Fault() as fault if fault.times:
                fault.times -= 1
                error = CursordError(Code.INTERRUPTED, "It broke.", retryable=True)
                return [events.Closed(error, reached_model=True, unsafe_to_repeat=True)]
            case Pause():
                self._awaited.add(None)
        return self._play()

    def _request(self, calls):
        self._step += 1
        for call in calls:
            ticket = len(self._results) + len(self._awaited)
            self._awaited.add(ticket)
            request = ToolRequest(call.tool, call.args, builtin=False, changes=True)
            yield events.CallRequested(ticket, request, str(uuid.uuid4()), self._step)


class MemoryStore(dict):
    async def with_blobs(self, added, look):
        self.update(added)
        return look(self)


class Subject:
    """One channel of a running daemon, with a way to say what its model will do."""

    def __init__(self, name, channel, sim):
        self.name = name
        self.channel = channel
        self._sim = sim

    def script(self, *steps):
        if isinstance(self.channel, MemoryChannel):
            self.channel.script = steps
        else:
            self._sim.script(list(steps))

    async def open(self):
        message = {"role": "user", "text": "Go."}

        async def load_transcript():
            return Transcript([], message, [])

        conversation = str(uuid.uuid4())
        request = RunRequest(
            action=Action.ASK,
            run_id=str(uuid.uuid4()),
            is_retry=False,
            selection=await self.channel.account.select("", {}, {}),
            setup=Setup(tools=TOOLS),
            mode="agent",
            conversation=Conversation(conversation, conversation, "", "", ("", "")),
            message=message,
            checkpoint=b"",
            load_transcript=load_transcript,
        )
        return await self.channel.open(request, MemoryStore())


@pytest.fixture
def channels(sim, monkeypatch):
    """The daemon's own, once it has started."""
    sim.switches.inference_enabled = True
    built = {}
    build = wiring.build_channels

    def with_memory(*arguments):
        built.update(build(*arguments))
        built["memory"] = MemoryChannel(built["agent"].account)
        return built

    monkeypatch.setattr(wiring, "build_channels", with_memory)
    return built


@pytest.fixture
def daemon_config(channels):
    return {"turns": {"backoff_seconds": 0}}


@pytest.fixture(params=["agent", "inference", "memory"])
def subject(request, sim, daemon, channels):
    return Subject(request.param, channels[request.param], sim)


async def until(run, kind):
    """The events up to the end of the first list that has one of this kind."""
    received = []
    while not of(received, kind):
        batch = await run.receive()
        assert batch
        assert not of(batch[:-1], events.Closed)
        received += batch
    return received


def of(received, kind):
    return [event for event in received if isinstance(event, kind)]


def text(received):
    return "".join(each.event.get("text", {}).get("text", "") for each in of(received, events.Output))


async def test_an_answer_comes_in_order_and_then_the_run_closes(subject):
    subject.script(Say("One. "), Say("Two."))
    run = await subject.open()
    received = await until(run, events.Closed)
    await run.aclose()
    assert text(received) == "One. Two."
    assert len(of(received, events.TurnFinished)) == 1
    assert received[-1].error is None
    seen = [event.number for event in of(received, events.CheckpointSeen)]
    stored = [event.number for event in of(received, events.CheckpointStored)]
    assert set(stored) <= set(seen)
    assert bool(stored) == subject.channel.features.resumes


async def test_a_steps_calls_come_together_and_their_replies_carry_it_on(subject):
    subject.script([Mcp("work", A), Mcp("work", B)], Say("Done."))
    run = await subject.open()
    received = await until(run, events.BatchClosed)
    calls = [event for event in of(received, events.CallRequested) if isinstance(event.request, ToolRequest)]
    assert sorted(call.request.arguments["job"] for call in calls) == ["a", "b"]
    assert len({call.ticket for call in calls}) == len({call.call_id for call in calls}) == 2
    assert len({call.step for call in calls}) == len(of(received, events.StepStarted)) == 1
    assert all(call.request.changes for call in calls)
    for call in reversed(calls):
        run.send(events.ToolReply(call.ticket, {"text": ""}))
    assert text(await until(run, events.TurnFinished)) == "Done."
    await run.aclose()


async def test_a_cancelled_receive_loses_nothing(subject):
    words = [f"{number} " for number in range(20)]
    subject.script(*map(Say, words))
    run = await subject.open()
    received = []
    patience = 0
    while not of(received, events.Closed):
        with trio.move_on_after(patience % 5 / 2000):
            received += await run.receive()
        patience += 1
    await run.aclose()
    assert text(received) == "".join(words)


async def test_a_break_is_reported_and_not_raised(subject):
    subject.script(Say("Half"), Fault("clean_end"))
    run = await subject.open()
    received = await until(run, events.Closed)
    await run.aclose()
    closed = received[-1]
    assert closed.error.retryable
    assert closed.reached_model
    assert closed.unsafe_to_repeat
    assert not of(received, events.TurnFinished)


async def test_a_cancel_closes_the_run_with_no_error_and_later_commands_are_dropped(subject):
    subject.script(Say("Half"), Pause(3600))
    run = await subject.open()
    await until(run, events.Output)
    run.send(events.Cancel())
    received = await until(run, events.Closed)
    assert received[-1].error is None
    assert not of(received, events.TurnFinished)
    run.send(events.ToolReply(0, {"text": "late"}))
    run.send(events.Cancel())
    with trio.CancelScope() as scope:
        scope.cancel()
        await run.aclose()
        await run.aclose()
    assert not scope.cancelled_caught


async def test_sessions_carry_a_turn_over_a_break_and_run_its_tool_once(subject, daemon):
    subject.script([Mcp("work", A)], Fault("clean_end"), Say("Done."))
    received = await work(await daemon.connect(), channel=subject.name)
    assert completed(received) == "Done."
    assert executed(received) == [A]
