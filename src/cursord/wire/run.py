"""The Run state machine. Feed it messages and the time; collect signals and the bytes to send."""

import enum
import hashlib
import math
import uuid
from collections.abc import Iterable, Sequence
from typing import Any

from google.protobuf.message import DecodeError, Message

from cursord.api.errors import Code, CursordError
from cursord.api.messages import Image, Usage
from cursord.config.turns import TurnsConfig
from cursord.generated import agent as pb
from cursord.wire import checkpoints, display, requests, signals
from cursord.wire.asking import Refused, Tell
from cursord.wire.composer import ThinkingSplitter, has_written_call
from cursord.wire.desk import Desk
from cursord.wire.execs import table
from cursord.wire.jobs import Exec, Job, Query
from cursord.wire.offer import Offer, in_project_folder
from cursord.wire.steps import Receipts, StepCounter


class Phase(enum.Enum):
    OPEN = enum.auto()
    ENDED = enum.auto()  # The turn is over, but its last blobs and checkpoint may follow.
    CANCELLING = enum.auto()  # Likewise.
    COMPLETED = enum.auto()
    CANCELLED = enum.auto()
    BROKEN = enum.auto()
    SHELVED = enum.auto()  # Parked for too long.


# Anything that is not listed leaves the phase as it is. Only `turn_ended` leads to COMPLETED.
TRANSITIONS = {
    (Phase.OPEN, "turn_ended"): Phase.ENDED,
    (Phase.OPEN, "cancel"): Phase.CANCELLING,
    (Phase.OPEN, "close"): Phase.BROKEN,
    (Phase.OPEN, "park_limit"): Phase.SHELVED,
    (Phase.ENDED, "close"): Phase.COMPLETED,
    (Phase.CANCELLING, "close"): Phase.CANCELLED,
}
CLOSED = tuple(phase for phase in Phase if (phase, "close") not in TRANSITIONS)
LINGER_SECONDS = {Phase.ENDED: 6.0, Phase.CANCELLING: 2.0}  # Counted from the latest blob request.
LONGEST_LINGER_SECONDS = 60.0  # The next turn waits meanwhile.
EXEC_HEARTBEAT_SECONDS = 3.0
HEARTBEAT = requests.encode(pb.AgentClientMessage(client_heartbeat={}))
EMPTY_BLOB_ID = hashlib.sha256(b"").digest()
MAX_COUNT = 2**32 - 1


class RunMachine:
    def __init__(
        self, run_id: str, offer: Offer, config: TurnsConfig, now: float, *, edits: Iterable[str], composer: bool
    ) -> None:
        self.phase = Phase.OPEN
        self.error: CursordError | None = None
        self.usage: Usage | None = None
        self.heard = False
        self.acted = False  # The model has said something, or called a tool.
        self.barrier = False  # Once set, sending the same request again could repeat something.
        self._run_id, self._offer, self._config = run_id, offer, config
        self._stream_id = str(uuid.uuid4())  # Retries share the run id, and each numbers its requests from 0.
        self._edits = set(edits)  # The calls whose read is the first half of an edit.
        self._generating: set[str] = set()  # The open calls that generate an image.
        self._wait_ids: set[str] = set()
        self._outgoing: list[bytes] = []
        self._signals: list[signals.Signal] = []
        self._speech: list[str] = []
        self._speech_kind = "text"
        self._answer: list[str] = []  # The text since the last call.
        self._splitter = ThinkingSplitter() if composer else None
        self._receipts = Receipts()
        self._desk = Desk(self._send, self._signal, self._receipts)
        self.steps = StepCounter(config.batch_quiet_seconds)
        self._display_ids: dict[str, str] = {}
        self._now = self._heard_at = self._advanced_at = self._beaten_at = now
        self._linger_until = self._linger_limit = math.inf
        self._waits: dict[str, float] = {}  # When each of the model's waits on the server will be over.

    @property
    def closed(self) -> bool:
        return self.phase in CLOSED

    @property
    def turned_away(self) -> bool:
        """Cursor refused the request before the model did anything, so nothing was billed."""
        refused = self.phase is Phase.BROKEN and self.error is not None and self.error.code not in _CONNECTION_FAULTS
        return refused and not self.barrier

    @property
    def ended_on_written_call(self) -> bool:
        return self._splitter is not None and has_written_call("".join(self._answer))

    @property
    def parked(self) -> bool:
        return self.phase is Phase.OPEN and self._desk.owes_reply

    @property
    def deadline(self) -> float:
        """When `tick` is next due."""
        if self.phase is not Phase.OPEN:
            return min(self._next_beat, self._linger_until)
        return min(self._next_beat, self._silent_at, self._stuck_at, self._desk.deadline, self.steps.deadline)

    def take_outgoing(self) -> list[bytes]:
        outgoing, self._outgoing = self._outgoing, []
        return outgoing

    def take_signals(self) -> list[signals.Signal]:
        self._flush_speech()
        taken, self._signals = self._signals, []
        return taken

    def receive(self, bodies: Iterable[bytes], now: float) -> None:
        self._now = self._heard_at = now
        for body in bodies:
            if self.closed:
                return
            self.heard = True
            try:
                message = pb.AgentServerMessage.FromString(body)
            except DecodeError:
                self.close(CursordError(Code.INTERRUPTED, "Cursor sent a corrupt message. Try again.", retryable=True))
            else:
                self._dispatch(message)

    def tick(self, now: float) -> None:
        self._now = now
        if now >= self._next_beat:
            self._beaten_at = now
            self._outgoing.append(HEARTBEAT)
            self._outgoing += [requests.encode(job.heartbeat()) for job in self._desk.jobs if isinstance(job, Exec)]
        if now >= self._linger_until:
            self.close(None)
        if self.phase is not Phase.OPEN:
            return
        self._desk.tick(now)
        if now >= self._silent_at:
            self._stall(f"Cursor sent nothing for {self._config.silence_seconds:g} s.")
        elif now >= self._stuck_at and self._desk.owes_reply:
            self._move("park_limit")
        elif now >= self._stuck_at:
            self._stall(f"Cursor sent only heartbeats for {self._config.progress_seconds:g} s.")

    def close(self, error: CursordError | None) -> None:
        """The stream has ended, or we give it up."""
        if self.phase is Phase.OPEN:
            self._end_thinking()
            error = error or CursordError(
                Code.INTERRUPTED, "Cursor closed the stream before the turn ended. Try again.", retryable=True
            )
        # After the whole answer, a broken connection is no news; only Cursor's own error is.
        if self.phase is Phase.OPEN or (self.phase is Phase.ENDED and error and error.code not in _CONNECTION_FAULTS):
            self.error = error
        self._move("close")

    def resolve(self, job: Job, value: Any, now: float) -> None:
        if self.phase is Phase.OPEN:
            self._now = self._advanced_at = now
            self._desk.advance(job, value, now)

    def send_blob(self, number: int, data: bytes | None, now: float) -> None:
        self._advanced_at = now
        reply = pb.AgentClientMessage(kv_client_message={"id": number})
        if data is not None:
            reply.kv_client_message.get_blob_result.blob_data = data
        else:  # An empty answer would pass for blank history.
            reply.kv_client_message.get_blob_result.error.message = "blob not found"
            text = "Cursor asked for a piece of history that is not stored. Try again."
            self.close(CursordError(Code.BLOB_MISSING, text, retryable=True))
        self._send(reply)

    def acknowledge_blob(self, number: int, error: str = "") -> None:
        result = pb.SetBlobResult(error=pb.Error(message=error) if error else None)
        self._send(pb.AgentClientMessage(kv_client_message=pb.KvClientMessage(id=number, set_blob_result=result)))

    def steer(self, message_id: str, text: str, images: Sequence[Image]) -> None:
        message = requests.user_message(text, images, self._offer.mode, message_id)
        self._send(
            pb.AgentClientMessage(conversation_action=requests.steer(message, self._run_id, self._config.steering))
        )

    def cancel(self, now: float) -> None:
        if self.phase is Phase.OPEN:
            self._now = now
            self._send(pb.AgentClientMessage(conversation_action={"cancel_action": {}}))
            self._move("cancel")

    @property
    def _next_beat(self) -> float:
        usual = self._config.heartbeat_seconds
        return self._beaten_at + (min(usual, EXEC_HEARTBEAT_SECONDS) if self._desk.jobs else usual)

    @property
    def _silent_at(self) -> float:
        return self._heard_at + self._config.silence_seconds

    @property
    def _stuck_at(self) -> float:
        if self._desk.owes_reply:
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
                raw = message.conversation_checkpoint_update
                state = checkpoints.decode(raw)
                self._signal(signals.Checkpointed(raw, state, self._receipts.held_by(state.pending_tool_calls)))
            case "exec_server_control_message" if message.exec_server_control_message.HasField("abort"):
                self._desk.abort(message.exec_server_control_message.abort.id)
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
                self._signal(Tell({"notice": {"code": "FROM_CURSOR", "text": update.text_delta.text}}))
            case "text_delta":
                self._say("text", update.text_delta.text)
            case "thinking_delta" if self._splitter:
                for channel, piece in self._splitter.feed(update.thinking_delta.text):
                    self._say(channel, piece)
            case "thinking_delta":
                self._say("thinking", update.thinking_delta.text)
            case "thinking_completed":
                self._end_thinking()
            case "partial_tool_call" | "tool_call_started" | "tool_call_completed":
                self._on_display(kind, display.read_update(getattr(update, kind)))
            case "tool_call_delta":
                self.steps.news(self._now)
            case "tool_requests_listed":
                self.steps.count(update.tool_requests_listed.call_count)
            case "user_message_appended":
                self._on_steer_taken(update.user_message_appended.user_message.message_id)
            case "context_injection_state" if update.context_injection_state.state.HasField("delivered"):
                self._on_steer_taken(update.context_injection_state.injection_id)
            case "summary":
                self._signal(Tell({"summary": {"text": update.summary.summary}}))
            case "turn_ended":
                self._end_thinking()
                self.usage = _usage(update.turn_ended)
                self._move("turn_ended")
            case None:
                self._note_unknown(update)
                return
        self._advanced_at = self._now

    def _on_display(self, update: str, shown: display.Shown) -> None:
        self.steps.news(self._now)
        call_id = self._display_ids.setdefault(shown.ids[-1], shown.ids[0])
        if shown.kind == "edit":
            self._edits.update(shown.ids)
        if shown.kind == "await":
            self._wait_ids.update(shown.ids)
        if update == "partial_tool_call":
            del self._display_ids[shown.ids[-1]]  # Its arguments, and so its id, may be incomplete.
            return
        self.barrier, done = True, update == "tool_call_completed"
        if shown.kind == "generate_image":
            self._generating = self._generating.difference(shown.ids) if done else self._generating.union(shown.ids)
        self._end_thinking()
        for event in display.events(shown, done=done):
            self._signal(Tell(event))
        if not done:
            self._receipts.started(call_id)
            if shown.kind == "await":  # Cursor sends only heartbeats meanwhile. The length may come later, or never.
                self._waits[call_id] = self._now + (shown.call.args.block_until_ms / 1000 or self._config.park_seconds)
            return
        self._waits.pop(call_id, None)
        self._receipts.completed(call_id)
        self._desk.completed(call_id)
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
        self.barrier |= kind not in ("request_context_args", "mcp_state_exec_args")
        self._open(Exec(request, row, self._offer, self._stream_id))

    def _write_row(self, args: pb.WriteArgs) -> table.Row:
        """Cursor also writes by itself: an image that it generated, or a copy of what the user attached."""
        if self._generating and args.file_bytes:
            return table.GENERATED_IMAGE
        if not args.tool_call_id and in_project_folder(args.path):
            return table.ATTACHMENT_COPY
        return table.EXECS["write_args"]

    def _on_query(self, request: pb.InteractionQuery) -> None:
        self.barrier = True
        if kind := request.WhichOneof("query"):
            self._open(Query(request, kind, self._offer, self._stream_id))
        elif self.phase is Phase.OPEN:  # Even an empty reply might read as approval.
            self._note_unknown(request)
            self.error = CursordError(
                Code.UNKNOWN_MESSAGE,
                f"Cursor asked something that this cursord does not know (InteractionQuery field "
                f"{display.unknown_number(request)}). Upgrade cursord, or report it with the file that "
                "`cursord retry SESSION --capture` saves.",
            )
            self.cancel(self._now)

    def _open(self, job: Job) -> None:
        if job.is_call and self.phase is not Phase.OPEN:
            for message in (job.decline(Refused("The turn is over.")), *job.closing()):
                self._send(message)
            return
        if job.is_call:
            self._end_thinking()
            self.steps.news(self._now)
            self._flush_speech()
            self._answer.clear()
            self._count_call(job.call_id)
            job.step = self.steps.step
            job.is_wait = job.call_id in self._wait_ids
        self._desk.open(job, self._now)

    def _count_call(self, call_id: str) -> None:
        self.acted = True
        if self.steps.call(call_id, others_open=self._desk.mid_step):
            self._signal(signals.Stepped())

    def _on_kv(self, request: pb.KvServerMessage) -> None:
        self._linger()
        if request.HasField("get_blob_args"):
            self._signal(signals.BlobWanted(request.id, request.get_blob_args.blob_id))
        elif request.HasField("set_blob_args"):
            blob_id, data = request.set_blob_args.blob_id, request.set_blob_args.blob_data
            self._signal(signals.BlobGiven(request.id, blob_id, data if data or blob_id == EMPTY_BLOB_ID else None))
        else:
            self._note_unknown(request)

    def _on_steer_taken(self, message_id: str) -> None:
        self.barrier = True
        self._receipts.sent(message_id)

    def _note_unknown(self, message: Message) -> None:
        if number := display.unknown_number(message):
            self.barrier = True
            self._signal(signals.UnknownField(f"{message.DESCRIPTOR.name}.{number}"))

    def _say(self, kind: str, text: str) -> None:
        if kind != self._speech_kind:
            self._flush_speech()
            self._speech_kind = kind
        if text and not self._speech:
            self.barrier = True
            self.steps.news(self._now)
            if not self._desk.mid_step:
                self._receipts.model_went_on()
        if text:
            self._speech.append(text)

    def _end_thinking(self) -> None:
        for channel, piece in self._splitter.finish() if self._splitter else ():
            self._say(channel, piece)

    def _flush_speech(self) -> None:
        if text := "".join(self._speech):
            self._speech.clear()
            if is_answer := self._speech_kind == "text":
                self.acted |= not text.isspace()
                self._answer.append(text)
            self._signals.append(Tell({"text": {"text": text}} if is_answer else {"thinking": {"text": text}}))

    def _signal(self, signal: signals.Signal) -> None:
        self._flush_speech()
        self._signals.append(signal)

    def _send(self, message: pb.AgentClientMessage) -> None:
        self._outgoing.append(requests.encode(message))


_CONNECTION_FAULTS = (Code.INTERRUPTED, Code.OFFLINE, Code.STALLED)


def _usage(ended: pb.TurnEndedUpdate) -> Usage:
    counts: Any = {field.json_name: value for field, value in ended.ListFields()}
    if "inputTokens" in counts:
        counts["inputTokens"] -= ended.cache_read_tokens + ended.cache_write_tokens
    usage: Usage = {}
    for name, count in counts.items():
        usage[name] = min(max(count, 0), MAX_COUNT)  # type: ignore[literal-required]
    return usage
