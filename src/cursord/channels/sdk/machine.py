"""The state machine of an SDK Run. It does no I/O: feed it the child's events and the time, and collect what comes.

The SDK cannot resume a turn, so only a finished turn leaves a checkpoint. A Run that breaks after the model has acted
is followed by a new agent, which is given the transcript. The same goes for news that the SDK cannot take in mid-turn:
the Run closes with no error, and the next one starts with it.
"""

import enum
import math
import uuid
from typing import Any

import msgspec

from cursord.api.errors import Code, CursordError, UpstreamError
from cursord.api.messages import Message, Usage
from cursord.api.tool_facts import WORKSPACE_TOOLS
from cursord.channels import coverage, events
from cursord.channels.buffer import EventBuffer
from cursord.channels.events import CONNECTION_FAULTS, Output, RunEvent
from cursord.channels.pending import Pending, PendingRequests
from cursord.channels.sdk import pages, prompt
from cursord.channels.sdk.agent_store import Stored
from cursord.channels.sdk.errors import Failure, classify
from cursord.channels.setup import Setup
from cursord.channels.steps import StepCounter
from cursord.channels.tools import functions
from cursord.channels.tools.context import ToolContext
from cursord.channels.tools.requests import Declined
from cursord.config.turns import TurnsConfig
from cursord.wire.errors import ended_early, interrupted

LINGER_SECONDS = 6.0  # After the turn's end, counted from the latest event.
NEVER_SENT = (Code.OFFLINE, Code.NETWORK_REFUSED, Code.BAD_CONFIG)


class Phase(enum.Enum):
    OPEN = enum.auto()
    ENDED = enum.auto()  # The turn is over, but the SDK has yet to store its last state.
    CLOSED = enum.auto()


class ToolCall(msgspec.Struct, rename="camel"):
    name: str
    args: dict[str, Any] = {}
    tool_call_id: str = ""


class Result(msgspec.Struct):
    status: str
    result: str = ""
    error: Failure | None = None


class RunMachine:
    """One `run` call to the child. A failure closes the machine, and Closed carries it."""

    def __init__(self, model: str, context: ToolContext, config: TurnsConfig, now: float, *, compacts: bool) -> None:
        self.phase = Phase.OPEN
        self.error: CursordError | None = None
        self.got_response = False
        self._context = context
        self._config = config
        self._compacts = compacts
        self._id = str(uuid.uuid4())  # Another Run may use the same call id, and that is another call.
        self._offered = prompt.tools(context).keys()
        self._outgoing: list[tuple[str, object]] = []
        self._buffer: EventBuffer[RunEvent] = EventBuffer(model)
        self._pending: PendingRequests[Pending] = PendingRequests(self._buffer.add, self._on_result)
        self._steps = StepCounter(config.batch_quiet_seconds)
        self._pages = pages.Pages()
        self._said: list[str] = []
        self._answered: set[str] = set()  # The ids of the calls whose results the SDK has been given.
        self._steers: dict[str, str] = {}
        self._steered: set[str] = set()  # The ids of those that Cursor has taken.
        self._acted = False  # Something besides speech has happened that the same request would cause again.
        self._began_work = False  # The model has begun a call or a summary, which is billed even if it is cut off.
        self._state_is_current = False  # The SDK has stored the conversation since the model's last output.
        self._finished_cleanly = False
        self._advanced_at = now

    @property
    def deadline(self) -> float:
        """When `tick` is next due."""
        return min(self._stuck_at, self._steps.deadline if self.phase is Phase.OPEN else math.inf)

    @property
    def has_checkpoint(self) -> bool:
        """Whether the order of events says that the stored agent holds the whole turn."""
        return self._finished_cleanly and self._state_is_current

    @property
    def streamed(self) -> coverage.Streamed:
        steers = [self._steers[steer_id] for steer_id in self._steered]
        return coverage.Streamed("".join(self._said), self._answered, steers)

    def take_outgoing(self) -> list[tuple[str, object]]:
        outgoing = self._outgoing
        self._outgoing = []
        return outgoing

    def take_events(self, now: float) -> list[RunEvent]:
        taken = self._buffer.take()
        if self.phase is Phase.CLOSED:
            unsafe_to_repeat = self._acted or self._buffer.model_spoke
            return [*taken, events.Closed(self.error, self.got_response, self._reached_model, unsafe_to_repeat)]
        return [*taken, *self._steps.end_batch(taken, now)] if self.phase is Phase.OPEN else taken

    def report(self, event: RunEvent) -> None:
        self._buffer.add(event)

    def receive(self, event: str, data: Any, question: int, now: float) -> None:
        """Every event of the call counts as progress, those for the store too."""
        self._advanced_at = now
        self.got_response |= event in ("putBlob", "update", "tool", "result")
        match event:
            case "update" if self.phase is Phase.OPEN:
                self._on_update(data, now)
            case "tool" if self.phase is Phase.OPEN:
                self._on_call(msgspec.convert(data, ToolCall), question, now)
            case "steered":
                self._acted = True
                self._steered.add(data)
            case "result":
                self._on_end(msgspec.convert(data, Result))
            case "error":
                self.close(self._classify(msgspec.convert(data, Failure)))

    def state_stored(self) -> None:
        self._steps.checkpoint()
        self._state_is_current = True

    def keep_checkpoint(self, stored: Stored) -> None:
        self._buffer.add(events.CheckpointSeen(0))
        self._buffer.add(
            events.CheckpointStored(0, stored.raw, frozenset(self._answered | self._steered), stored.context)
        )

    def resolve(self, reply: events.ToolReply, now: float) -> None:
        if self.phase is Phase.OPEN:
            self._advanced_at = now
            self._pending.resolve(reply.ticket, reply.reply)

    def steer(self, steer: events.Steer) -> None:
        if self.phase is not Phase.OPEN or self._compacts:  # It then goes with the next message.
            return
        if steer.message.get("images"):  # The SDK steers with text alone.
            self._give_way()
        else:
            self._steers[steer.id] = steer.message.get("text", "")
            self._outgoing.append(("steer", {"id": steer.id, "text": self._steers[steer.id]}))

    def change_tools(self, setup: Setup) -> None:
        self._context.change_tools(setup)
        if self.phase is Phase.OPEN and prompt.tools(self._context).keys() - self._offered:
            self._give_way()

    def tick(self, now: float) -> None:
        if now < self._stuck_at:
            return
        if self._pending or self.phase is Phase.ENDED:
            self.close(None)
        else:
            message = f"Cursor made no progress for {self._config.progress_seconds:g} s. Try again."
            self.close(UpstreamError(Code.STALLED, message, retryable=True))

    def close(self, error: CursordError | None) -> None:
        """Only the first call counts. After the whole answer, a broken connection is no news."""
        if self.phase is Phase.OPEN or (self.phase is Phase.ENDED and error and error.code not in CONNECTION_FAULTS):
            self.error = error
        self._buffer.end_thinking()
        self.phase = Phase.CLOSED

    @property
    def _stuck_at(self) -> float:
        if self.phase is not Phase.OPEN:
            return self._advanced_at + LINGER_SECONDS
        return self._advanced_at + (self._config.park_seconds if self._pending else self._config.progress_seconds)

    @property
    def _reached_model(self) -> bool:
        return self._buffer.model_spoke or self._began_work

    def _classify(self, failure: Failure) -> CursordError:
        """A Run that the model has worked on did reach Cursor, whatever the text says, so its retries are counted."""
        error = classify(failure)
        if self._reached_model and error.code in NEVER_SENT:
            return interrupted("the connection was lost")
        return error

    def _give_way(self) -> None:
        """Have this Run replaced by one that starts from the transcript."""
        self._acted = True
        self.close(None)

    def _on_update(self, update: dict[str, Any], now: float) -> None:
        self._steps.news(now)
        match update:
            case {"type": "text-delta", "text": str(text)}:
                self._state_is_current = False
                self._steps.speech()
                self._said.append(text)
                self._buffer.say(text)
            case {"type": "thinking-delta", "text": str(text)}:
                self._steps.speech()
                self._buffer.think(text)
            case {"type": "thinking-completed"}:
                self._buffer.end_thinking()
            case {"type": "partial-tool-call" | "tool-call-started" | "summary-started"}:
                self._began_work = True
            case {"type": "tool-requests-listed", "callCount": int(count)}:
                self._steps.count(count)
            case {"type": "tool-call-completed", "callId": str(call_id), "toolCall": dict(call)}:
                self._count_call(call_id)
                self._withdraw(call_id)
                if self._is_not_on_offer(call):
                    self._buffer.add(events.CallRefused(by_model=True))
            case {"type": "summary", "summary": str(text)}:
                self._buffer.add(Output({"summary": {"text": text}}))
            case {"type": "turn-ended"}:
                self._end_turn(events.usage_of(update.get("usage") or {}))

    def _is_not_on_offer(self, call: dict[str, Any]) -> bool:
        """Such a call never leaves the SDK, but a model that keeps making it must be stopped."""
        match call:
            case {"type": "mcp", "args": {"toolName": str(name)}}:
                return name not in self._offered
        return call.get("type") in WORKSPACE_TOOLS

    def _withdraw(self, call_id: str) -> None:
        """The SDK does not say when Cursor aborts a call. It shows only in a call that ends without its result."""
        for pending in self._pending.withdraw(lambda each: each.call_id == f"{self._id}/{call_id}"):
            self._buffer.add(events.CallFinished(pending.call_id))

    def _count_call(self, call_id: str) -> None:
        self._acted = True
        self._began_work = True
        if self._steps.call(call_id, others_open=bool(self._pending)):
            self._buffer.add(events.StepStarted())

    def _on_call(self, call: ToolCall, question: int, now: float) -> None:
        call_id = call.tool_call_id or str(uuid.uuid4())
        self._state_is_current = False
        self._buffer.call_made()
        self._steps.news(now)
        self._count_call(call_id)
        if call.name == pages.TOOL.name:
            self._answer(question, self._pages.read(call.args))
        else:
            effects = functions.call(self._context, call.name, call.args)
            self._pending.start(Pending(effects, f"{self._id}/{call_id}", question, step=self._steps.step))

    def _on_result(self, pending: Pending, outcome: Message | Declined) -> None:
        self._buffer.add(events.CallFinished(pending.call_id))
        self._answered.add(pending.call_id)
        self._state_is_current = False
        result = functions.result_of(outcome)
        self._answer(pending.number, {**result, "text": self._pages.first(result.get("text", ""))})

    def _answer(self, question: int, result: Message) -> None:
        content = [{"type": "text", "text": result.get("text", "")}]
        for image in result.get("images", []):
            content.append({"type": "image", "data": image["data"], "mimeType": image["mimeType"]})
        value = {"content": content, "isError": result.get("isError", False)}
        self._outgoing.append(("answer", {"question": question, "value": value}))

    def _end_turn(self, usage: Usage) -> None:
        self._acted = True
        self._buffer.end_thinking()
        self._buffer.add(events.TurnFinished(usage, self._buffer.wrote_call))
        self.phase = Phase.ENDED

    def _on_end(self, result: Result) -> None:
        if self._compacts and self.phase is Phase.OPEN and result.status == "finished":  # It sends no updates.
            self._buffer.add(Output({"summary": {"text": result.result}}))
            self._end_turn({})
        self._finished_cleanly = self.phase is Phase.ENDED and result.status == "finished"
        self.close(self._classify(result.error) if result.error else ended_early())
