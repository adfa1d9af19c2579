"""Forking, renaming and erasing sessions. The caller holds `changing` on each."""

from __future__ import annotations

import functools
import time
from typing import TYPE_CHECKING

import msgspec
import trio

from cursord.api.errors import Code, CursordError
from cursord.journal import reports
from cursord.journal.rows import turn_id
from cursord.sessions.session import Session
from cursord.sessions.upkeep.copies import erase_copies

if TYPE_CHECKING:
    from cursord.sessions.registry import Sessions


async def fork(source: Session, target: Session, last_turn: str) -> None:
    """The copy has the transcript and no checkpoint, so its first turn starts a conversation of its own."""
    row, _ = source.existing()
    _require_unused(target)
    ended = [turn for turn in await source.journal.turns(source.id) if turn.ending]
    if last_turn:
        ended = [turn for turn in ended if last_turn in (turn_id(turn.number), str(turn.number))]
    if not ended:
        raise CursordError(
            Code.NOT_FOUND, f"{source.name!r} has no such finished turn. `cursord journal SESSION` lists them."
        )
    now = time.time()
    with trio.CancelScope(shield=True):
        async with target.writing() as entry:
            entry.put_session(
                row._replace(
                    id=target.id, name=target.name, parent=None, retention="KEEP", trail="", created_at=now, used_at=now
                )
            )
            entry.put_document("setup", source.setup)
            entry.put_document("shell", msgspec.structs.replace(source.shell, seq=0))
            entry.copy_turns(source.id, ended[-1].number)
        await target.load(again=True)


async def rename(sessions: Sessions, source: Session, target: Session) -> None:
    _, turn = source.existing()
    _require_unused(target)
    if not turn.ending:
        raise CursordError(
            Code.SESSION_BUSY, f"{source.name!r} has an unfinished turn. Wait for it, or cancel it first."
        )
    await sessions.quiet(source)
    with trio.CancelScope(shield=True):
        async with source.writing() as entry:
            entry.rename(target.name)
        await source.load(again=True)
        await target.load(again=True)


async def erase(sessions: Sessions, session: Session) -> None:
    session.existing()
    await sessions.cancel(session)
    await sessions.quiet(session)
    for name in await session.journal.db.read(functools.partial(reports.children_of, session=session.id)):
        async with sessions.use(name) as child, child.changing:
            await erase(sessions, child)
    await erase_copies(session)
    with trio.CancelScope(shield=True):
        try:
            await session.journal.erase(session.id)
        finally:
            await session.load(again=True)


def _require_unused(session: Session) -> None:
    if session.row:
        raise CursordError(Code.ALREADY_EXISTS, f"There is a session {session.name!r} already. Choose another name.")
