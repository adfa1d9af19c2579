"""Retention, done off the path of any turn: expiry, pruning and the disk budget."""

from __future__ import annotations

import functools
import math
import time
from typing import TYPE_CHECKING

import structlog
import trio

from cursord.api.errors import CursordError
from cursord.journal import reports
from cursord.journal.blobs import StoredConversation
from cursord.sessions.bell import Bell
from cursord.sessions.upkeep import archive
from cursord.wire.checkpoints import unreachable_blobs

if TYPE_CHECKING:
    from cursord.sessions.registry import Sessions

log = structlog.get_logger()

PAUSE_SECONDS = 30  # One sweep serves all the turns that end in this time.
THROW_AWAY_SECONDS = 600  # A host may ask for the same answer again for five minutes.
# Pruning reads a whole conversation, so it waits until that has doubled: the cost per turn stays constant.
PRUNE_GROWTH, PRUNE_FLOOR = 2, 1 << 20


class Janitor:
    def __init__(self, sessions: Sessions) -> None:
        self._sessions, self._journal = sessions, sessions.journal
        self._bell = Bell()

    def nudge(self) -> None:
        self._bell.ring()

    async def run(self) -> None:
        while True:
            await trio.sleep(PAUSE_SECONDS)
            self._bell.silence()
            next_expiry = math.inf
            try:
                next_expiry = await self.sweep()
            except CursordError as error:
                log.warning("sweep failed", code=error.code.value)
            with trio.move_on_after(next_expiry):
                await self._bell.wait()

    async def sweep(self) -> float:
        """Return the seconds until a session next expires."""
        await self._journal.finish_erasing()
        next_expiry, erased = await self._expire()
        # In this order, a conversation that is listed is either being driven or has its checkpoint committed.
        stored = await self._journal.blobs.conversations()
        driven = {session.conversation.id for session in self._sessions.drivers.values() if session.conversation}
        names = await self._journal.db.read(reports.current_conversations)
        for conversation in stored:
            if conversation.uuid in driven:
                continue
            if conversation.uuid not in names:
                await self._journal.blobs.drop(conversation.uuid)
                erased = True
            elif conversation.bytes > min(conversation.pruned_bytes * PRUNE_GROWTH + PRUNE_FLOOR, self._size_limit):
                await self._prune(conversation, names[conversation.uuid])
        if await self._keep_to_budget(names) or erased:
            await self._journal.shed()
        return next_expiry

    @property
    def _size_limit(self) -> int:
        return self._journal.config.conversation_mib << 20

    async def _expire(self) -> tuple[float, bool]:
        soonest, erased = math.inf, False
        for retention, lifetime in (
            ("THROW_AWAY", THROW_AWAY_SECONDS),
            ("EXPIRE", self._journal.config.expire_days * 86_400),
        ):
            for name, used_at in await self._journal.db.read(functools.partial(reports.last_uses, retention=retention)):
                if (left := used_at + lifetime - time.time()) > 0:
                    soonest = min(soonest, left)
                    continue
                async with self._sessions.use(name) as session, session.changing:
                    if session.pins == 1 and session.row and session.row.used_at == used_at:
                        await archive.erase(self._sessions, session)
                        erased = True
        return soonest, erased

    async def _prune(self, conversation: StoredConversation, name: str) -> None:
        async with self._sessions.use(name) as session:
            turn, raw = session.turn, session.checkpoint_raw

            def undisturbed() -> bool:
                return (
                    session.turn is turn and turn is not None and turn.driver is None and session.checkpoint_raw is raw
                )

            if raw and session.conversation and session.conversation.id == conversation.uuid and undisturbed():
                unreachable = await self._journal.blobs.inspect(
                    conversation.uuid, functools.partial(unreachable_blobs, raw)
                )
                await self._journal.blobs.prune(conversation.uuid, unreachable, undisturbed)

    async def _keep_to_budget(self, names: dict[str, str]) -> bool:
        stored = await self._journal.blobs.conversations()
        excess = sum(conversation.bytes for conversation in stored) - (self._journal.config.budget_mib << 20)
        evicted = False
        for conversation in stored:
            oversized = conversation.pruned_bytes > self._size_limit
            if conversation.uuid in names and (oversized or excess > 0):
                reason = "the conversation has grown too large" if oversized else "the disk budget is spent"
                if await self._evict(conversation.uuid, names[conversation.uuid], reason):
                    excess, evicted = excess - conversation.bytes, True
        return evicted

    async def _evict(self, conversation: str, name: str, reason: str) -> bool:
        async with self._sessions.use(name) as session, session.changing:
            turn = session.turn
            if not turn or turn.driver or not session.conversation or session.conversation.id != conversation:
                return False
            async with session.writing() as entry:
                session.forget_checkpoint(entry)
                entry.add_decision(turn.row.number, "evict", reason)
        await self._journal.blobs.drop(conversation)
        return True
