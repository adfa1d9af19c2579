"""Retention, done off the path of any turn: expiry, pruning, the disk budget and the search index."""

import functools
import math
import time

import structlog
import trio

from cursord.api import system
from cursord.journal import Journal, reports
from cursord.journal.blobs import StoredConversation
from cursord.journal.reachability import unreachable_blobs
from cursord.journal.search import SearchIndex
from cursord.sessions.interfaces import Directory
from cursord.sessions.retention.archive import Archive

log = structlog.get_logger()

PAUSE_SECONDS = 30  # One sweep serves all the turns that end in this time.
THROW_AWAY_SECONDS = 600  # A host may ask for the same answer again for five minutes.
# Pruning reads a whole conversation, so it waits until that has doubled: the cost per turn stays constant.
PRUNE_GROWTH = 2
PRUNE_FLOOR = 1 << 20


class Sweeper:
    """Sweeps a while after turns end, and when a session is due to expire. A sweep that fails is logged and left."""

    def __init__(self, journal: Journal, directory: Directory, archive: Archive, index: SearchIndex) -> None:
        self._journal = journal
        self._directory = directory
        self._archive = archive
        self._index = index
        self._wanted = trio.Event()

    def notify(self) -> None:
        self._wanted.set()

    async def run(self) -> None:
        while True:
            await trio.sleep(PAUSE_SECONDS)
            self._wanted = trio.Event()
            next_expiry = math.inf
            try:
                next_expiry = await self.sweep()
                await self._index.catch_up(self._has_running_turns)  # The end of each brings another sweep.
            except Exception as error:  # No turn depends on a sweep, so none may be lost to one.
                log.warning("sweep failed", exc_info=error)
            if not self._has_running_turns():  # This holds up every allocation while it works.
                await trio.to_thread.run_sync(system.local.return_free_memory)
            with trio.move_on_after(next_expiry):
                await self._wanted.wait()

    async def sweep(self) -> float:
        """Return the seconds until a session next expires."""
        await self._journal.finish_erasing()
        next_expiry, erased = await self._expire()
        # In this order, a conversation that is listed is either being run or has its checkpoint committed.
        stored = await self._journal.blobs.conversations()
        running = {each.record.conversation.id for each in self._directory.running() if each.record.conversation}
        names = await self._journal.db.read(reports.current_conversations)
        for conversation in stored:
            if conversation.uuid in running:
                continue
            if conversation.uuid not in names:
                await self._journal.blobs.drop(conversation.uuid)
                erased = True
            elif conversation.bytes > min(conversation.pruned_bytes * PRUNE_GROWTH + PRUNE_FLOOR, self._size_limit):
                await self._prune(conversation, names[conversation.uuid])
        if await self._keep_to_budget(names) or erased:
            await self._index.erase_deleted()
            await self._journal.vacuum()
        return next_expiry

    def _has_running_turns(self) -> bool:
        return any(self._directory.running())

    @property
    def _size_limit(self) -> int:
        return self._journal.config.conversation_mib << 20

    async def _expire(self) -> tuple[float, bool]:
        soonest = math.inf
        erased = False
        for retention, lifetime in (
            ("THROW_AWAY", THROW_AWAY_SECONDS),
            ("EXPIRE", self._journal.config.expire_days * 86_400),
        ):
            for name, used_at in await self._journal.db.read(functools.partial(reports.last_uses, retention=retention)):
                if (left := used_at + lifetime - time.time()) > 0:
                    soonest = min(soonest, left)
                    continue
                async with self._directory.use(name) as session, session.changing:
                    row = session.record.row
                    if self._directory.users_of(session) == 1 and row and row.used_at == used_at:
                        await self._archive.erase(session)
                        erased = True
        return soonest, erased

    async def _prune(self, conversation: StoredConversation, name: str) -> None:
        async with self._directory.use(name) as session:
            turn = session.turn
            raw = session.record.checkpoint_raw

            def undisturbed() -> bool:
                idle = turn is not None and session.turn is turn and not turn.has_runner
                return idle and session.record.checkpoint_raw is raw

            current = session.record.conversation
            if raw and current and current.id == conversation.uuid and undisturbed():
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
                    excess -= conversation.bytes
                    evicted = True
        return evicted

    async def _evict(self, conversation: str, name: str, reason: str) -> bool:
        async with self._directory.use(name) as session, session.changing:
            current = session.record.conversation
            if not session.turn or session.turn.has_runner or not current or current.id != conversation:
                return False
            async with session.transaction() as transaction:
                transaction.drop_checkpoint()
                transaction.decide("evict", reason)
        await self._journal.blobs.drop(conversation)
        return True
