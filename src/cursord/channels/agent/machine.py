"""The state machine of an agent Run. It does no I/O: feed it messages and the time, and collect signals and bytes.

Cursor interleaves text, display updates, requests, blobs and checkpoints in any order, so nearly all that the machine
does happens in one phase, OPEN. Two timers watch it: one for silence, and one for a stream that brings only heartbeats.
After the turn's end or a cancel, the machine lingers for the last blobs and checkpoint.
"""

import enum
import hashlib
import math
import uuid
from collections.abc import Iterable, Sequence

from google.protobuf.message import Message

from cursord.api.errors import Code, CursordError
from cursord.channels import checkpoints, events
from cursord.channels.agent import display, messages, signals
from cursord.channels.agent.decoding import decode_merged
from cursord.channels.agent.execs import table
from cursord.channels.agent.open_requests import OpenRequests
from cursord.channels.agent.receipts import Receipts
from cursord.channels.agent.server_requests import Exec, Query, ServerRequest
from cursord.channels.buffer import EventBuffer
from cursord.channels.events import CONNECTION_FAULTS, Output, RunEvent
from cursord.channels.steps import StepCounter
from cursord.channels.tools.context import ToolContext, in_project_folder
from cursord.channels.tools.requests import Refused, Reply
from cursord.config.turns import TurnsConfig
from cursord.generated import agent as pb
from cursord.wire.errors import blob_missing, ended_early
from cursord.wire.unknown import unknown_number


class Phase(enum.Enum):
    OPEN = enum.auto()
    ENDED = enum.auto()  # The turn is over, but its last blobs and checkpoint may follow.
    CANCELLING = enum.auto()  # Likewise.
    COMPLETED = enum.auto()
    CANCELLED = enum.auto()
    BROKEN = enum.auto()
    PARK_TIMED_OUT = enum.auto()


# Cursor's messages can come at any time, so a move that is not listed is no error, and leaves the phase as it is.
# Only `turn_ended` leads to COMPLETED.
TRANSITIONS = {
    (Phase.OPEN, "turn_ended"): Phase.ENDED,
    (Phase.OPEN, "cancel"): Phase.CANCELLING,
    (Phase.OPEN, "close"): Phase.BROKEN,
    (Phase.OPEN, "park_limit"): Phase.PARK_TIMED_OUT,
    (Phase.ENDED, "close"): Phase.COMPLETED,
    (Phase.CANCELLING, "close"): Phase.CANCELLED,
}
CLOSED = tuple(phase for phase in Phase if (phase, "close") not in TRANSITIONS)
LINGER_SECONDS = {Phase.ENDED: 6.0, Phase.CANCELLING: 2.0}  # Counted from the latest blob request.
LONGEST_LINGER_SECONDS = 60.0  # The next turn waits meanwhile.
EXEC_HEARTBEAT_SECONDS = 3.0
HEARTBEAT = messages.encode(pb.AgentClientMessage(client_heartbeat={}))
EMPTY_BLOB_ID = hashlib.sha256(b"").digest()


class RunMachine:
    """One stream of `AgentService/Run`. No method raises: a failure closes the machine, and is kept in `error`."""

    # Nearly always empty, so the parked Runs share these values.
    _generating: frozenset[str] = frozenset()  # The open calls that generate an image.
    _wait_ids: frozenset[str] = frozenset()

    def __init__(
        self, run_id: str, model: str, context: ToolContext, config: TurnsConfig, now: float, edit_ids: Iterable[str]
    ) -> None:
        self.context = context
        self.phase = Phase.OPEN
        self.error: CursordError | None = None
        self._run_id = run_id
        self._stream_id = str(uuid.uuid4())  # Retries share the run id, and each numbers its requests from 0.
        self._config = config
        self._got_response = False
        self._acted = False  # Something besides speech has happened that the same request would cause again.
        self._cursor_worked = False  # It ran a tool of its own, or wrote a summary.
        self._writing_call = False  # The model has begun a call that has not come as a request yet.
        self._outgoing: list[bytes] = []
        self._buffer: EventBuffer[signals.Signal] = EventBuffer(model)
        self._receipts = Receipts()
        self._requests = OpenRequests(self._send, self._buffer.add, self._receipts)
        self._steps = StepCounter(config.batch_quiet_seconds)
        # Display updates are what says which of the model's calls a request belongs to.
        self._display_ids: dict[str, str] = {}
        self._edits = set(edit_ids)  # The calls whose read is the first half of an edit.
        self._waits: dict[str, float] = {}  # When each of the model's waits on the server will be over.
        self._now = self._heard_at = self._advanced_at = self._beaten_at = now
        self._linger_until = self._linger_limit = math.inf

    @property
    def closed(self) -> bool:
        return self.phase in CLOSED

    @property
    def unsafe_to_repeat(self) -> bool:
        return self._acted or self._buffer.model_spoke

    @property
    def has_signals(self) -> bool:
        return bool(self._buffer)

    @property
    def deadline(self) -> float:
        """When `tick` is next due."""
        if self.phase is not Phase.OPEN:
            return min(self._next_beat, self._linger_until)
        return min(self._next_beat, self._silent_at, self._stuck_at, self._requests.deadline, self._steps.deadline)

    def take_outgoing(self) -> list[bytes]:
        outgoing = self._outgoing
        self._outgoing = []
        return outgoing

    def take_signals(self) -> list[signals.Signal]:
        return self._buffer.take()

    def closing_events(self, before: Sequence[RunEvent], now: float) -> list[RunEvent]:
        """What ends a list of events that began with `before`: the end of the Run, or of a batch of calls."""
        if self.closed:
            reached_model = self._buffer.model_spoke or self._writing_call or self._cursor_worked
            return [events.Closed(self.error, self._got_response, reached_model, self.unsafe_to_repeat)]
        return self._steps.end_batch(before, now) if self.phase is Phase.OPEN else []

    def report(self, event: RunEvent) -> None:
        self._buffer.add(event)

    def receive(self, bodies: Iterable[bytes], now: float) -> None:
        self._now = self._heard_at = now
        for message in decode_merged(bodies):
            if self.closed:
                return
            self._got_response = True
            if message is None:
                self.close(CursordError(Code.INTERRUPTED, "Cursor sent a corrupt message. Try again.", retryable=True))
            else:
                self._dispatch(message)

    def tick(self, now: float) -> None:
        self._now = now
        if now >= self._next_beat:
            self._beaten_at = now
            self._outgoing.append(HEARTBEAT)
            self._outgoing += [
                messages.encode(each.heartbeat()) for each in self._requests.pending if isinstance(each, Exec)
            ]
        if now >= self._linger_until:
            self.close(None)
        if self.phase is not Phase.OPEN:
            return
        self._requests.tick(now)
        if now >= self._silent_at:
            self._stall(f"Cursor sent nothing for {self._config.silence_seconds:g} s.")
        elif now >= self._stuck_at and self._requests.owes_reply:
            self._move("park_limit")
        elif now >= self._stuck_at:
            self._stall(f"Cursor sent only heartbeats for {self._config.progress_seconds:g} s.")

    def close(self, error: CursordError | None) -> None:
        """The stream has ended, or we give it up."""
        if self.phase is Phase.OPEN:
            self._buffer.end_thinking()
            error = error or ended_early()
        # After the whole answer, a broken connection is no news; only Cursor's own error is.
        if self.phase is Phase.OPEN or (self.phase is Phase.ENDED and error and error.code not in CONNECTION_FAULTS):
            self.error = error
        self._move("close")

    def resolve(self, ticket: int, reply: Reply, now: float) -> None:
        if self.phase is Phase.OPEN:
            self._now = self._advanced_at = now
            self._requests.resolve(ticket, reply, now)

    def send_blob(self, number: int, data: bytes | None, now: float) -> None:
        self._advanced_at = now
        reply = pb.AgentClientMessage(kv_client_message={"id": number})
        if data is not None:
            reply.kv_client_message.get_blob_result.blob_data = data
        else:  # An empty answer would pass for blank history.
            reply.kv_client_message.get_blob_result.error.message = "blob not found"
            self.close(blob_missing())
        self._send(reply)

    def acknowledge_blob(self, number: int, error: str = "") -> None:
        result = pb.SetBlobResult(error=pb.Error(message=error) if error else None)
        self._send(pb.AgentClientMessage(kv_client_message=pb.KvClientMessage(id=number, set_blob_result=result)))

    def steer(self, steer: events.Steer) -> None:
        if self.phase is Phase.OPEN:
            text = steer.message.get("text", "")
            images = steer.message.get("images", [])
            message = messages.user_message(text, images, self.context.mode, steer.id)
            action = messages.steer(message, self._run_id, self._config.steering)
            self._send(pb.AgentClientMessage(conversation_action=action))

    def cancel(self, now: float) -> None:
        if self.phase is Phase.OPEN:
            self._now = now
            self._send(pb.AgentClientMessage(conversation_action={"cancel_action": {}}))
            self._move("cancel")

    @property
    def _next_beat(self) -> float:
        usual = self._config.heartbeat_seconds
        return self._beaten_at + (min(usual, EXEC_HEARTBEAT_SECONDS) if self._requests.pending else usual)

    @property
    def _silent_at(self) -> float:
        return self._heard_at + self._config.silence_seconds

    @property
    def _stuck_at(self) -> float:
        if self._requests.owes_reply:
            return self._advanced_at + self._config.park_seconds
        return max([self._advanced_at, *self._waits.values()]) + self._config.progress_seconds

    def _move(self, cause: str) -> None:
        if (phase := TRANSITIONS.get((self.phase, cause))) is not None:
            self.phase = phase
            self._linger_limit = self._now + LONGEST_LINGER_SECONDS
            self._linger()

    def _linger(self) -> None:
        if self.phase in LINGER_SECONDS:
            self._linger_until = min(self._now + LINGER_SECONDS[self.phase], self._linger_limit)

    def _stall(self, cause: str) -> None:
        self.close(CursordError(Code.STALLED, f"{cause} Try again.", retryable=True))

    def _dispatch(self, message: pb.AgentServerMessage) -> None:
        match message.WhichOneof("message"):
            case "interaction_update":
                self._on_update(message.interaction_update)
                return
            case "exec_server_message":
                self._on_exec(message.exec_server_message)
            case "interaction_query":
                self._on_query(message.interaction_query)
            case "kv_server_message":
                self._on_kv(message.kv_server_message)
            case "conversation_checkpoint_update":
                self._on_checkpoint(message.conversation_checkpoint_update)
            case "exec_server_control_message" if message.exec_server_control_message.HasField("abort"):
                self._requests.abort(message.exec_server_control_message.abort.id)
            case _:
                self._note_unknown(message)
                return
        self._advanced_at = self._now

    def _on_update(self, update: pb.InteractionUpdate) -> None:
        kind = update.WhichOneof("message")
        if kind == "heartbeat" or self.phase is not Phase.OPEN:
            return
        match kind:
            case "text_delta" if update.text_delta.is_server_notice:
                self._buffer.add(Output({"notice": {"code": "FROM_CURSOR", "text": update.text_delta.text}}))
            case "text_delta":
                self._on_speech()
                self._buffer.say(update.text_delta.text)
            case "thinking_delta":
                self._on_speech()
                self._buffer.think(update.thinking_delta.text)
            case "thinking_completed":
                self._buffer.end_thinking()
            case "partial_tool_call" | "tool_call_started" | "tool_call_completed":
                self._on_display(kind, display.read_update(getattr(update, kind)))
            case "tool_call_delta":
                self._writing_call = True
                self._steps.news(self._now)
            case "tool_requests_listed":
                self._steps.count(update.tool_requests_listed.call_count)
            case "user_message_appended":
                self._on_steer_taken(update.user_message_appended.user_message.message_id)
            case "context_injection_state" if update.context_injection_state.state.HasField("delivered"):
                self._on_steer_taken(update.context_injection_state.injection_id)
            case "summary":
                self._cursor_worked = True
                self._buffer.add(Output({"summary": {"text": update.summary.summary}}))
            case "turn_ended":
                self._buffer.end_thinking()
                self._acted = True
                counts = {field.json_name: count for field, count in update.turn_ended.ListFields()}
                self._buffer.add(events.TurnFinished(events.usage_of(counts), self._buffer.wrote_call))
                self._move("turn_ended")
            case None:
                self._note_unknown(update)
                return
        self._advanced_at = self._now

    def _on_display(self, update: str, shown: display.Shown) -> None:
        self._steps.news(self._now)
        call_id = self._display_ids.setdefault(shown.ids[-1], shown.ids[0])
        if shown.kind == "edit":
            self._edits.update(shown.ids)
        if shown.kind == "await":
            self._wait_ids = self._wait_ids.union(shown.ids)
        if update == "partial_tool_call":
            self._writing_call = True
            del self._display_ids[shown.ids[-1]]  # Its arguments, and so its id, may be incomplete.
            return
        self._acted = True
        done = update == "tool_call_completed"
        if shown.kind == "generate_image":
            self._generating = self._generating.difference(shown.ids) if done else self._generating.union(shown.ids)
        self._buffer.end_thinking()
        for event in display.events(shown, done=done):
            self._cursor_worked |= event.get("activity", {}).get("hosted", False)
            self._buffer.add(Output(event))
        if not done:
            self._receipts.started(call_id)
            if shown.kind == "await":  # Cursor sends only heartbeats meanwhile. The length may come later, or never.
                self._waits[call_id] = self._now + (shown.call.args.block_until_ms / 1000 or self._config.park_seconds)
            return
        self._waits.pop(call_id, None)
        self._receipts.completed(call_id)
        self._requests.completed(call_id)
        if not shown.kind.startswith("pi_"):  # Those execs have no id to pair with, and were counted on arrival.
            self._count_call(call_id)

    def _on_exec(self, request: pb.ExecServerMessage) -> None:
        kind = request.WhichOneof("message")
        row = table.EXECS.get(kind or "", table.UNKNOWN)
        if kind == "read_args" and request.read_args.tool_call_id in self._edits:
            row = table.EDIT_READ
        if kind == "write_args":
            row = self._write_row(request.write_args)
        if kind is None:
            self._note_unknown(request)
        self._acted |= kind not in ("request_context_args", "mcp_state_exec_args")
        self._open(Exec(request, row, self.context, self._stream_id))

    def _write_row(self, args: pb.WriteArgs) -> table.Row:
        """Cursor also writes by itself: an image that it generated, or a copy of what the user attached."""
        if self._generating and args.file_bytes:
            return table.GENERATED_IMAGE
        if not args.tool_call_id and in_project_folder(args.path):
            return table.ATTACHMENT_COPY
        return table.EXECS["write_args"]

    def _on_query(self, request: pb.InteractionQuery) -> None:
        self._acted = True
        if kind := request.WhichOneof("query"):
            self._open(Query(request, kind, self.context, self._stream_id))
        elif self.phase is Phase.OPEN:  # Even an empty reply might read as approval.
            self._note_unknown(request)
            self.error = CursordError(
                Code.UNKNOWN_MESSAGE,
                f"Cursor asked something that this cursord does not know (InteractionQuery field "
                f"{unknown_number(request)}). Upgrade cursord, or report it with the file that "
                "`cursord retry SESSION --capture` saves.",
            )
            self.cancel(self._now)

    def _open(self, request: ServerRequest) -> None:
        if request.is_call and self.phase is not Phase.OPEN:
            for message in request.last_replies(Refused("The turn is over.")):
                self._send(message)
            return
        if request.is_call:
            self._writing_call = False
            self._buffer.call_made()
            self._steps.news(self._now)
            self._count_call(request.call_id)
            request.step = self._steps.step
            request.is_poll = request.call_id in self._wait_ids
        self._requests.open(request, self._now)

    def _count_call(self, call_id: str) -> None:
        if self._steps.call(call_id, others_open=self._requests.mid_step):
            self._buffer.add(events.StepStarted())

    def _on_checkpoint(self, raw: bytes) -> None:
        state = checkpoints.decode(raw)
        self._steps.checkpoint(has_open_calls=bool(state.pending_tool_calls))
        holds = self._receipts.held_by(state.pending_tool_calls)
        completed = self._receipts.take_completed()
        self._buffer.add(
            signals.Checkpointed(
                raw, state, holds, completed, self.phase is Phase.ENDED, self.phase is Phase.CANCELLING
            )
        )

    def _on_kv(self, request: pb.KvServerMessage) -> None:
        self._linger()
        if request.HasField("get_blob_args"):
            self._buffer.add(signals.BlobWanted(request.id, request.get_blob_args.blob_id))
        elif request.HasField("set_blob_args"):
            blob_id = request.set_blob_args.blob_id
            data = request.set_blob_args.blob_data
            self._buffer.add(signals.BlobGiven(request.id, blob_id, data if data or blob_id == EMPTY_BLOB_ID else None))
        else:
            self._note_unknown(request)

    def _on_steer_taken(self, message_id: str) -> None:
        self._acted = True
        self._receipts.sent(message_id)

    def _note_unknown(self, message: Message) -> None:
        if number := unknown_number(message):
            self._acted = True
            self._buffer.add(signals.UnknownField(f"{message.DESCRIPTOR.name}.{number}"))

    def _on_speech(self) -> None:
        self._steps.speech()
        self._steps.news(self._now)
        if self._receipts.has_unconfirmed and not self._requests.mid_step:
            self._receipts.model_went_on()

    def _send(self, message: pb.AgentClientMessage) -> None:
        self._outgoing.append(messages.encode(message))
