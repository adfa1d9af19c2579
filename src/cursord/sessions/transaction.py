"""A transaction: one commit to a session's journal, and all that follows from it.

Theory of operation. A session has one transaction at a time. It starts from the session's records, which are values,
and each change replaces the transaction's own copy and queues a write. Nothing outside can see any of that. Only when
the commit has succeeded does the session take the new records, send the events to its watchers, and post to the turn's
mailbox. So no client gets a call, and the model no result, that a crash could lose, and a failed commit leaves nothing
to undo.
"""

import dataclasses
import time
import uuid
from typing import Any, cast

import msgspec
from msgspec.structs import replace

from cursord.api.messages import Event, InteractionAnswer, Message, Notice, ToolResult, TurnEnded
from cursord.channels import instructions
from cursord.channels.setup import Conversation, Setup
from cursord.channels.tools import results
from cursord.journal.changes import Changes
from cursord.journal.rows import CheckpointRow, EventRow, SessionRow
from cursord.sessions import mailbox, told
from cursord.sessions.calls import Call, CallLog
from cursord.sessions.notes import Note
from cursord.sessions.records import SessionRecord, TurnRecord
from cursord.sessions.state import Checkpoint, SteeringMessage, digest
from cursord.sessions.turn import Turn

ClientReply = ToolResult | InteractionAnswer

UNKNOWN_OUTCOME: ToolResult = {
    "text": "The turn ended before this call was answered, so its outcome is unknown: it may or may not have run.",
    "isError": True,
    "cause": "UNKNOWN",
}
NOT_RUN: ToolResult = {
    "text": "This call was not run: it was stopped while it waited for a client, or for the user's approval.",
    "isError": True,
    "cause": "WITHDRAWN",
}
NO_ANSWER: InteractionAnswer = {"text": "The turn ended first."}


class Transaction:
    """Changes to a session and to one of its turns. `Session.transaction` makes one, commits it and applies it."""

    def __init__(self, session: SessionRecord, turn: Turn | None) -> None:
        self.session = session
        self.changes = Changes(session.id)
        """For rows that have no counterpart in memory."""
        self.events: list[EventRow] = []
        self.posts: list[mailbox.Mail] = []
        self.changed_calls: dict[str, Call] = {}
        self.begins_turn = False
        self._turn = turn.record if turn else None
        self._committed_calls = turn.calls if turn else CallLog()
        self._calls: CallLog | None = None
        self._turn_changed = False

    @property
    def turn(self) -> TurnRecord:
        assert self._turn is not None, "the session has no turn"
        return self._turn

    @property
    def calls(self) -> CallLog:
        """The call log, with this transaction's changes. Do not change it but through `put_call`."""
        return self._committed_calls if self._calls is None else self._calls

    def finish(self) -> Changes:
        """All the writes. The turn's row and each call's are written once, however often they changed."""
        if self._turn_changed:
            self.changes.put_turn(self.turn.row._replace(state=msgspec.json.encode(self.turn.state)))
        for call in self.changed_calls.values():
            if not call.is_poll:
                self.changes.put_call(call.to_row())
        return self.changes

    # The session

    def put_row(self, row: SessionRow) -> None:
        self.changes.put_session(row)
        self.session = replace(self.session, row=row)

    def put_setup(self, setup: Setup) -> None:
        size = self.changes.put_document("setup", setup)
        self.session = replace(self.session, setup=setup, setup_bytes=size)

    def put_notes(self, notes: list[Note]) -> None:
        self.changes.put_document("notes", notes)
        self.session = replace(self.session, notes=notes)

    def begin_conversation(self, conversation: Conversation) -> None:
        self.changes.put_document("conversation", conversation)
        self.session = replace(self.session, conversation=conversation)
        self.drop_checkpoint()

    def put_checkpoint(self, checkpoint: Checkpoint, raw: bytes) -> None:
        assert self.session.conversation is not None
        self.changes.put_checkpoint(CheckpointRow(self.session.conversation.id, msgspec.json.encode(checkpoint), raw))
        self.session = replace(self.session, checkpoint=checkpoint, checkpoint_raw=raw)

    def drop_checkpoint(self) -> None:
        self.changes.drop_checkpoint()
        self.session = replace(self.session, checkpoint=None, checkpoint_raw=b"")

    # The turn

    def begin_turn(self, record: TurnRecord, calls: CallLog) -> None:
        """From here on the transaction is about this new turn."""
        self._turn = record
        self._committed_calls = calls
        self._turn_changed = True
        self.begins_turn = True

    def update_state(self, **fields: Any) -> None:
        state = replace(self.turn.state, **fields)
        if state != self.turn.state:
            self._turn = replace(self.turn, state=state)
            self._turn_changed = True

    def emit(self, event: Event) -> int:
        """Add an event, given as its one `kind` member, and return its number."""
        ((kind, body),) = event.items()
        seq = self.session.seq + 1
        self.events.append(EventRow(seq, self.turn.row.number, kind, body))
        self.changes.add_event(self.events[-1])
        self.session = replace(self.session, seq=seq)
        noted = self.turn.after_event(kind, seq)
        if noted is not self._turn:
            self._turn = noted
            if noted.row.first_token_at is None:
                self._update_row(first_token_at=time.time())
        if "summary" in event:  # It may have dropped the rules, so they are told again when work reaches them.
            steers = [each for each in self.turn.state.steers if not (each.rule and each.held)]
            self.update_state(steers=steers, told_rules=[])
        if "modeChanged" in event:
            self._update_row(mode=event["modeChanged"]["mode"])
        return seq

    def emit_notices(self, notices: list[Notice]) -> None:
        """Tell the user something that does not end the turn."""
        for notice in notices:
            self.emit({"notice": notice})

    def decide(self, path: str, reason: str) -> None:
        self.changes.add_decision(self.turn.row.number, path, reason)

    def add_steer(self, message: Message, request_id: str = "") -> None:
        self.update_state(steers=[*self.turn.state.steers, SteeringMessage(str(uuid.uuid4()), message, request_id)])
        self.posts.append(mailbox.SteerAdded())

    def take_notes(self) -> list[Message]:
        """Those that the conversation lacks, which count as told from here on."""
        notes = self.session.notes
        origin = self.turn.state.origin
        due = [note for note in notes if not note.is_in(self.session.checkpoint)]
        if due:
            self.put_notes([Note(note.text, origin) if note in due else note for note in notes])
        return [{"role": "user", "text": instructions.note(note.text)} for note in due]

    def steer_notes(self) -> None:
        for note in self.take_notes():
            self.add_steer(note)

    def hold_steers(self, ids: frozenset[str]) -> None:
        """Note that the model has these steering messages, so that they are not sent again."""
        self.update_state(
            steers=[replace(each, held=True) if each.id in ids else each for each in self.turn.state.steers]
        )

    def restate_steers(self) -> None:
        """A conversation begins from the transcript, which has the user's steering messages and none of our rules."""
        steers = [replace(each, held=not each.rule) for each in self.turn.state.steers]
        self.update_state(steers=steers, told_rules=[])

    def close_batch(self) -> None:
        if self.session.setup.batches:
            context = self.turn.context(self.session)
            self.emit({"batchClosed": {"context": context} if context else {}})

    def end_turn(self, ending: TurnEnded) -> None:
        """Calls that are still open get a result that says so."""
        for call in list(self.calls.open.values()):
            self.give_up(call.with_state(unanswered=True), NO_ANSWER if call.is_interaction else UNKNOWN_OUTCOME)
        ending = ending.copy()
        if usage := self.turn.state.usage:
            ending["usage"] = usage
        if context := self.turn.context(self.session):
            ending["context"] = context
        self.emit({"turnEnded": ending})
        self._update_row(ended_at=time.time(), ending=msgspec.json.encode(ending))
        self._turn = replace(self.turn, ending=ending)
        self.changes.durable = True

    # Calls

    def put_call(self, call: Call) -> None:
        if self._calls is None:
            self._calls = self._committed_calls.draft()
        self._calls.put(call)
        self.changed_calls[call.id] = call

    def record_steps(self, root: Turn) -> None:
        """The steps of subagents and of Cursor's own tools leave no call here, so a restart would forget them."""
        if root.record.state.max_steps:
            self.update_state(steps=root.steps)

    def open_call(self, call: Call, *, will_be_claimed: bool = False) -> None:
        """Journal a new call, which the commit hands to the tools' owner.

        It is synced before it can run: now, or else with its claim, or with its passing to another owner.
        """
        assert call.body is not None
        self.put_call(call)
        if call.is_poll:
            return
        self.emit({"interaction": call.body} if call.is_interaction else {"toolCall": call.body})
        self.changes.durable |= not will_be_claimed
        if call.state.internal:
            self.posts.append(mailbox.SubagentRequested(call))

    def close_poll(self, poll: Call) -> None:
        self.put_call(dataclasses.replace(poll, body=None))

    def give_up(self, call: Call, reply: ClientReply) -> None:
        """Close a call that its owner has not answered. `reply` is for one that may have run."""
        self.record_reply(call, NOT_RUN if call.never_ran and not call.is_interaction else reply)

    def record_reply(self, call: Call, reply: ClientReply) -> None:
        """Journal the result of an open call, or the answer to an interaction."""
        given = cast(ClientReply, {"callId": call.id, **_content(reply)})
        if call.is_poll:
            self.close_poll(call)
            self.posts.append(
                mailbox.ResultRecorded(call, results.bounded(cast(ToolResult, given), call.state.name)[0])
            )
            return
        if call.state.item:
            self.changes.drop_item(call.id)
        seq = self.session.seq + 1
        if call.is_interaction:
            self.emit({"answer": cast(InteractionAnswer, given)})
        else:
            given = self._record_result(call, cast(ToolResult, given))
        call = call.with_state(result_seq=seq, result_digest=reply_digest(reply))
        self.put_call(dataclasses.replace(call, body=None))
        self.changes.durable = True
        self.posts.append(mailbox.ResultRecorded(call, given))

    def _record_result(self, call: Call, given: ToolResult) -> ToolResult:
        """Returns the result as the model is to get it."""
        result, notices = results.bounded(
            given, call.state.name, call.state.extent if call.is_builtin("read") else None
        )
        if steers := told.new_rules(result.pop("rules", []), self.turn.state):
            self.update_state(steers=[*self.turn.state.steers, *steers])
            self.posts.append(mailbox.SteerAdded())
        shown = result
        if call.is_edit_read and not result.get("isError"):  # Up to 50 MB that no watcher wants.
            shown = result.copy()
            self.changes.whole_reads[call.id] = shown.pop("text", "")
        self.emit({"toolResult": shown})
        self.emit_notices(notices)
        if call.is_builtin("shell") and call.body:
            shell = self.session.shell.after(self.session.setup, call.body, call.seq, result)
            if shell != self.session.shell:
                self.changes.put_document("shell", shell)
                self.session = replace(self.session, shell=shell)
        return result

    def _update_row(self, **columns: Any) -> None:
        self._turn = replace(self.turn, row=self.turn.row._replace(**columns))
        self._turn_changed = True


def reply_digest(reply: ClientReply) -> str:
    """By which the same reply is recognised when it is submitted again."""
    return digest(_content(reply))


def _content(reply: ClientReply) -> dict[str, object]:
    return {key: value for key, value in reply.items() if key not in ("session", "callId")}
