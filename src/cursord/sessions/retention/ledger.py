"""Finding the tokens of Runs that closed without `turn_ended`, among the dashboard's events. No turn waits for this."""

import time
from collections import defaultdict
from collections.abc import Iterable, Sequence
from functools import partial

import structlog
import trio

from cursord.account.dashboard import BilledEvent
from cursord.api.errors import CursordError, UpstreamError
from cursord.channels.account import ChannelAccount
from cursord.journal import Journal, usage
from cursord.journal.usage import BilledRun

log = structlog.get_logger()

FIRST_LOOK_SECONDS = 1.5  # An event shows about 2.5 s after its Run closes. Each miss doubles the pause.
LONGEST_PAUSE_SECONDS = 60
BARRED_SECONDS = 600  # Some accounts may not read events at all.
OFFLINE_GRACE_SECONDS = 86_400  # A Run broken by a lost network is only given up on after a look that succeeded.
QUERY_MARGIN_SECONDS = 60
CLOCK_SKEW_SECONDS = 1


class Ledger:
    """Looks at the dashboard, at growing intervals, for as long as the journal has Runs of unknown usage."""

    def __init__(self, journal: Journal, account: ChannelAccount) -> None:
        self._db = journal.db
        self._account = account
        self._wanted = trio.Event()
        self._barred_until: dict[str, float] = {}

    def notify(self) -> None:
        """Call once the journal holds a Run to settle."""
        self._wanted.set()

    async def unsettled(self) -> int:
        return await self._db.read(usage.count_unsettled)

    async def run(self) -> None:
        pause = FIRST_LOOK_SECONDS if await self._is_pending() else None
        while True:
            with trio.move_on_after(float("inf") if pause is None else pause):
                await self._wanted.wait()
            if self._wanted.is_set():
                pause = FIRST_LOOK_SECONDS
                await trio.sleep(pause)
                self._wanted = trio.Event()
            try:
                await self.look()
            except Exception as error:  # No turn depends on this, so none may be lost to it.
                log.warning("usage could not be reconciled", exc_info=error)
            pause = min((pause or 0) * 2, LONGEST_PAUSE_SECONDS) if await self._is_pending() else None

    async def look(self) -> None:
        """Settle what the dashboard now shows, and give up on the Runs whose time is over."""
        runs = await self._db.read(usage.runs_to_settle)
        found: dict[int, BilledEvent] = {}
        cutoff = time.time()
        try:
            found = await self._find(runs)
        except CursordError as error:
            log.info("usage events could not be read", code=error.code.value)
            if error.retryable:
                cutoff -= OFFLINE_GRACE_SECONDS
        except (AttributeError, TypeError, ValueError):
            log.warning("usage events came in an unknown shape")
        lost = [run.id for run in runs if run.settle_until and run.settle_until < cutoff and run.id not in found]
        if found or lost:
            settled = [(run, event.at, event.tokens) for run, event in found.items()]
            await self._db.write(partial(usage.settle, found=settled, lost=lost))

    async def _find(self, runs: Sequence[BilledRun]) -> dict[int, BilledEvent]:
        if not runs:
            return {}
        account = await self._account.identity()
        runs = [run for run in runs if run.account == account]
        starts = [run.started_at for run in runs if run.settle_until]
        if not starts or time.time() < self._barred_until.get(account, 0):
            return {}
        since = min(starts) - QUERY_MARGIN_SECONDS
        until = time.time() + QUERY_MARGIN_SECONDS
        try:
            return match_events(runs, await self._account.billed_events(account, since, until))
        except UpstreamError as error:
            if error.status and 400 <= error.status < 500 and error.status != 429:
                self._barred_until[account] = time.time() + BARRED_SECONDS
            raise

    async def _is_pending(self) -> bool:
        try:
            return await self.unsettled() > 0
        except CursordError:
            return False  # The next notification tries the journal again.


def match_events(runs: Sequence[BilledRun], events: Iterable[BilledEvent]) -> dict[int, BilledEvent]:
    """Give each unsettled Run the oldest event since its start that is not already counted for another."""
    unmatched: dict[str, dict[float, BilledEvent]] = defaultdict(dict)
    for event in sorted(events):
        unmatched[event.conversation][event.at] = event

    def take(run: BilledRun, tokens: tuple[int, ...] | None = None) -> BilledEvent | None:
        for event in unmatched[run.conversation].values():
            if event.at >= run.started_at - CLOCK_SKEW_SECONDS and tokens in (None, event.tokens):
                return unmatched[run.conversation].pop(event.at)
        return None

    for run in runs:
        if run.billed_at:
            unmatched[run.conversation].pop(run.billed_at, None)
    for run in runs:
        if not run.billed_at and not run.settle_until:
            take(run, run.tokens)  # `turn_ended` counted it, and its event bears the same figures.
    return {run.id: match for run in runs if run.settle_until and (match := take(run))}
