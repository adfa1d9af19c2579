"""One turn's record: what it was asked, what it has done, and how it ended."""

from __future__ import annotations

import time
import uuid
from collections.abc import Iterator
from typing import TYPE_CHECKING, Any

import msgspec
import trio

from cursord.api.errors import Code, CursordError
from cursord.api.messages import Event, InteractionAnswer, Message, ToolResult, TurnEnded, TurnRef
from cursord.journal.rows import EventRow, TurnRow, turn_id
from cursord.sessions import results, transcript
from cursord.sessions.calls import Call, CallBook
from cursord.sessions.entry import Entry
from cursord.sessions.state import Leftover, Steer, TurnState, digest
from cursord.wire.asking import STALE

if TYPE_CHECKING:
    from cursord.sessions.driving.driver import Driver
    from cursord.sessions.session import Session

Reply = ToolResult | InteractionAnswer

NEWS = ("text", "toolResult", "answer")  # What a later turn must remember.
OUTPUT = (*NEWS, "thinking", "activity", "toolCall", "interaction")
UNANSWERED_KEPT = 3
COMPLETED: TurnEnded = {"status": "COMPLETED"}
CANCELLED: TurnEnded = {"status": "CANCELLED"}
UNKNOWN_OUTCOME = "The turn ended before this call was answered, so its outcome is unknown: it may or may not have run."


class Turn:
    def __init__(self, session: Session, row: TurnRow, state: TurnState, message: Message, book: CallBook) -> None:
        self.session = session
        self.row = row
        self.state = state
        self.message = message
        self.book = book
        self.ending: TurnEnded | None = msgspec.json.decode(row.ending) if row.ending else None
        self.over = trio.Event()
        self.driver: Driver | None = None
        self.news_seq = 0
        self.has_output = False
        self.steps = 0  # Its subagents' too.
        if self.ending:
            self.over.set()

    @property
    def ref(self) -> TurnRef:
        return turn_ref(self.session.name, self.row)

    @property
    def weight(self) -> int:
        messages = [
            self.message,
            *(each.message for each in self.state.lead),
            *(each.message for each in self.state.steers),
        ]
        images = sum(len(image["data"]) for message in messages for image in message.get("images", []))
        return images + sum(len(message.get("text", "")) for message in messages)

    @property
    def has_checkpoint(self) -> bool:
        return self.session.checkpoint is not None and self.session.checkpoint.turn == self.state.origin

    def gap(self) -> str:
        """Why the next turn cannot simply continue from the session's checkpoint, if it cannot."""
        checkpoint = self.session.checkpoint
        if checkpoint is None or not self.has_checkpoint:
            return "the last turn has no checkpoint" if self.news_seq else self.state.gap
        if checkpoint.seq < self.news_seq:
            return "the last turn went on after its last complete checkpoint"
        if checkpoint.has_open_calls or not (self.state.answered or self.book.all_held):
            return "the last checkpoint has calls still open"
        return ""

    def leftovers(self) -> list[Leftover]:
        """The user's messages that the checkpoint lacks, which go with the next turn."""
        state = self.state
        left = [] if self.has_checkpoint and not state.compacts else [*state.lead]
        if not (self.has_checkpoint or state.compacts or transcript.is_poisonous(self.ending or {})):
            left.append(Leftover(self.message, background=True))
        if self.news_seq and (cut_off := transcript.CUT_OFF.get((self.ending or {}).get("status", ""))):
            left.append(Leftover({"role": "user", "text": cut_off}))
        left += [Leftover(steer.message) for steer in state.steers if not steer.held]
        too_old = [leftover for leftover in left if leftover.background][:-UNANSWERED_KEPT]
        return [leftover for leftover in left if leftover not in too_old]

    def close_batch(self, entry: Entry) -> None:
        if self.session.setup.batches:
            context = self.session.context
            self.tell(entry, {"batchClosed": {"context": context} if context else {}})

    def tell(self, entry: Entry, event: Event) -> int:
        seq = entry.tell(self.row.number, event)
        self.note(kind := entry.events[-1].kind, seq)
        if kind in OUTPUT and self.row.first_token_at is None:
            self.save(entry, first_token_at=time.time())
        if "modeChanged" in event:
            self.save(entry, mode=event["modeChanged"]["mode"])
        return seq

    def note(self, kind: str, seq: int) -> None:
        self.has_output |= kind in OUTPUT
        if kind in NEWS:
            self.news_seq = seq

    def save(self, entry: Entry, **columns: Any) -> None:
        before, self.row = self.row, self.row._replace(**columns)
        entry.put_turn(self.row._replace(state=msgspec.json.encode(self.state)))
        entry.on_failure.append(lambda: setattr(self, "row", before))

    def add_steer(self, entry: Entry, message: Message, request_id: str = "") -> None:
        steer = Steer(str(uuid.uuid4()), message, request_id)
        self.state.steers.append(steer)
        self.save(entry)
        entry.on_failure.append(lambda: self.state.steers.remove(steer))
        entry.on_commit.append(self.nudge)

    def record(self, entry: Entry, call: Call, reply: Any) -> None:
        """Journal the result of an open call, or the answer to an interaction, and pass it to the Run."""
        if call.is_poll:
            entry.on_commit.append(lambda: self._pass_on(call, results.bounded(reply, call.state)[0]))
            return
        reply_digest = digest(_content(reply))
        reply = {"callId": call.id, **_content(reply)}
        if call.is_interaction:
            seq = self.tell(entry, {"answer": reply})
            if call.state.background and not (self.driver and self.driver.course.awaits(call)):
                self._answer_by_steering(entry, call, reply)
        else:
            reply, notices = results.bounded(reply, call.state)
            shown = reply
            if call.state.extent == "whole" and not reply.get("isError"):  # Up to 50 MB that no watcher wants.
                shown = reply.copy()
                entry.whole_reads[call.id] = shown.pop("text", "")
            seq = self.tell(entry, {"toolResult": shown})
            for notice in notices:
                self.tell(entry, {"notice": notice})
            if call.state.builtin and call.state.name == "shell" and call.body:
                self.session.put_shell(entry, self.session.shell.after(self.session.setup, call.body, call.seq, reply))
        entry.put_call(call.to_row(result_seq=seq, result_digest=reply_digest))
        entry.durable = True

        def recorded() -> None:
            call.state.result_seq, call.state.result_digest, call.body = seq, reply_digest, None
            self._pass_on(call, reply)

        entry.on_commit.append(recorded)

    def _pass_on(self, call: Call, reply: Any) -> None:
        del self.book.open[call.id]
        if self.driver:
            self.driver.deliver(call, reply)

    def _answer_by_steering(self, entry: Entry, question: Call, answer: InteractionAnswer) -> None:
        """The Run that asked is gone, and Cursor, which was not waiting, will not ask again."""
        question.state.held_by = "transcript"
        if answer.get("choices"):
            asked = msgspec.json.encode((question.body or {}).get("arguments")).decode()
            self.add_steer(entry, {"role": "user", "text": f"You asked {asked}. {transcript.describe_answer(answer)}"})

    async def recorded_reply(self, call: Call) -> Any:
        reply = await self.session.journal.event_body(self.session.id, call.state.result_seq)
        if call.state.extent == "whole" and not reply.get("isError"):
            if (text := await self.session.journal.blobs.whole_read(call.id)) is None:  # Its file was set aside.
                return {"isError": True, "text": STALE}
            reply["text"] = text
        if call.state.extent == "whole":
            reply["stale"] = self.book.superseded(call)
        return reply

    def nudge(self) -> None:
        if self.driver:
            self.driver.course.nudge()

    async def end(self, ending: TurnEnded) -> None:
        if self.state.answered and self.book.calls:
            await self.session.journal.blobs.drop_whole_reads(self.session.id)
        async with self.session.writing() as entry:
            if self.ending:
                return
            for call in self.book.open.values():
                call.state.unanswered = True
                unknown = {} if call.is_interaction else {"isError": True, "cause": "UNKNOWN"}
                self.record(
                    entry,
                    call,
                    {"text": "The turn ended first." if call.is_interaction else UNKNOWN_OUTCOME, **unknown},
                )
            ending = ending.copy()
            if self.state.usage:
                ending["usage"] = self.state.usage
            if context := self.session.context:
                ending["context"] = context
            self.tell(entry, {"turnEnded": ending})
            self.save(entry, ended_at=time.time(), ending=msgspec.json.encode(ending))
            entry.durable = True
            entry.on_commit += [lambda: setattr(self, "ending", ending), self.over.set]

    def abandon(self, error: CursordError) -> None:
        """Tell those who wait that the turn has failed, when not even that can be journalled."""
        ending = failed(error)
        for watcher in self.session.watchers:
            watcher.push_aside({"session": self.session.name, "turnId": turn_id(self.row.number), "turnEnded": ending})
        self.over.set()
        self.over = trio.Event()


def failed(error: CursordError) -> TurnEnded:
    return {"status": "FAILED", "error": error.to_json()}


def turn_ref(session: str, row: TurnRow) -> TurnRef:
    return {"session": session, "turnId": turn_id(row.number), "seq": row.seq}


def check_repeat(call: Call, reply: Reply) -> None:
    """The same reply again is harmless."""
    if digest(_content(reply)) != call.state.result_digest:
        raise CursordError(Code.RESULT_CONFLICT, f"Call {call.id} already has a different result, which stands.")


def _content(reply: Reply) -> dict[str, Any]:
    return {key: value for key, value in reply.items() if key not in ("session", "callId")}


async def load_turn(session: Session, row: TurnRow) -> Turn:
    journal, state = session.journal, msgspec.json.decode(row.state, type=TurnState)
    message = transcript.user_message(await journal.event_body(session.id, state.origin_seq))
    book = CallBook(map(Call.from_row, await journal.calls(session.id, state.origin)))
    for call in book.calls.values():
        if not call.state.result_seq:
            call.body, book.open[call.id] = await journal.event_body(session.id, call.seq), call
    turn = Turn(session, row._replace(state=b""), state, message, book)
    turn.steps = len({call.state.step for call in book.calls.values() if call.turn == row.number})

    def take_note(events: Iterator[EventRow]) -> None:
        for event in events:
            turn.note(event.kind, event.seq)

    await journal.fold_events(session.id, state.origin_seq, OUTPUT, take_note)
    return turn
