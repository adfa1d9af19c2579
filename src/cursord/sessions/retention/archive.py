"""Forking, renaming and erasing sessions."""

import functools
import time

import msgspec
import trio

from cursord.api.errors import Code, CursordError
from cursord.journal import reports
from cursord.journal.rows import turn_id
from cursord.sessions.interfaces import Directory, Runners
from cursord.sessions.notes import Note
from cursord.sessions.retention.copies import erase_copies, rename_copies
from cursord.sessions.session import Session


class Archive:
    """Changes what a name stands for in the journal. The caller holds `changing` on each session that it passes."""

    def __init__(self, directory: Directory, runners: Runners) -> None:
        self._directory = directory
        self._runners = runners

    async def fork(self, source: Session, target: Session, last_turn: str) -> None:
        """The copy has the transcript and no checkpoint, so its first turn starts a conversation of its own."""
        row, _ = source.existing()
        _require_unused(target)
        ended = [turn for turn in await source.journal.turns(row.id) if turn.ending]
        if last_turn:
            ended = [turn for turn in ended if last_turn in (turn_id(turn.number), str(turn.number))]
        if not ended:
            message = f"{source.name!r} has no such finished turn. `cursord journal SESSION` lists them."
            raise CursordError(Code.NOT_FOUND, message)
        now = time.time()
        copy = row._replace(
            id=target.record.id,
            name=target.name,
            parent=None,
            retention="KEEP",
            history_key="",
            created_at=now,
            used_at=now,
        )
        number = ended[-1].number
        with trio.CancelScope(shield=True):
            try:
                forking = source.journal.forking(row.id, copy.id, number, source.record.seq)
                async with forking, target.transaction() as transaction:
                    transaction.changes.put_session(copy)
                    transaction.changes.put_document("setup", source.record.setup)
                    transaction.changes.put_document("shell", msgspec.structs.replace(source.record.shell, seq=0))
                    transaction.changes.put_document("notes", [Note(note.text) for note in source.record.notes])
                    transaction.changes.copy_turns(row.id, number)
            finally:
                await target.load(again=True)  # After a failure this gives the name a new id, with no stray events.

    async def rename(self, source: Session, target: Session) -> None:
        _, turn = source.existing()
        _require_unused(target)
        if not turn.is_over:
            message = f"{source.name!r} has an unfinished turn. Wait for it, or cancel it first."
            raise CursordError(Code.SESSION_BUSY, message)
        await self._runners.drain(source)
        with trio.CancelScope(shield=True):
            async with source.transaction() as transaction:
                transaction.changes.rename(target.name)
                await rename_copies(source, target.name)
            await source.load(again=True)
            await target.load(again=True)

    async def erase(self, session: Session) -> None:
        """Its turn is cancelled first, and its subagents go with it."""
        row, _ = session.existing()
        await self._runners.cancel(session)
        await self._runners.drain(session)
        for name in await session.journal.db.read(functools.partial(reports.children_of, session=row.id)):
            async with self._directory.use(name) as child, child.changing:
                await self.erase(child)
        await erase_copies(session)
        with trio.CancelScope(shield=True):
            try:
                await session.journal.erase(row.id)
            finally:
                await session.load(again=True)


def _require_unused(session: Session) -> None:
    if session.record.row:
        raise CursordError(Code.ALREADY_EXISTS, f"There is a session {session.name!r} already. Choose another name.")
