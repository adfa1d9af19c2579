"""One budget for the memory of large requests, shared by all clients and protocols.

A request passes two stages, each with a pool of its own. While it arrives it costs its own size, and its client can
stall for any time. Once whole, it is decoded, checked and stored, which costs many times its size but waits on no
client. So a stalled client cannot hold up the expensive stage. A request that does not fit waits, and is refused if
no room comes.
"""

from collections.abc import Callable

import trio

from cursord.api import system
from cursord.api.errors import Code, CursordError

FREE_BYTES = 256 << 10  # A request up to this size never waits, so a cancel or an ordinary result always gets through.
ARRIVING_BYTES = 128 << 20
ORDINARY_BYTES = 4 << 20  # Larger requests get half of that pool, so that a long chat need not queue behind them.
DECODED_BYTES = 1280 << 20  # Room for the largest request, and for ordinary ones beside it.
WAIT_SECONDS = 120  # Hosts give up on a silent request after 300 s.
TRIM_SECONDS = 2
TRIMS = 15  # The turn that a request starts goes on using its history for a while.


class MemoryBudget:
    """Counts what each request holds. A request is any hashable object, and must be released however it ends."""

    def __init__(self) -> None:
        self._arriving: dict[object, int] = {}
        self._decoded: dict[object, int] = {}
        # One request may arrive outside the pool. Otherwise several halves could fill it, and wait for one another.
        self._overdrawn: object = None
        self._freed = trio.Event()
        self._trims_left = 0
        self._pause = trio.CancelScope()

    async def reserve_arriving(self, request: object, size: int) -> None:
        """Waits until the request may hold `size` raw bytes in all. Raises LIMIT_EXCEEDED if no room comes."""
        limit = ARRIVING_BYTES if size <= ORDINARY_BYTES else ARRIVING_BYTES // 2

        def fits() -> bool:
            return sum(self._arriving.values()) - self._arriving.get(request, 0) + size <= limit

        if size <= FREE_BYTES or request is self._overdrawn:
            return
        await self._wait_until(lambda: fits() or self._overdrawn is None)
        if fits():
            self._arriving[request] = size
        else:
            self._leave_arriving(request)
            self._overdrawn = request

    async def reserve_decoded(self, request: object, size: int) -> None:
        """Waits until a whole request of `size` bytes may be decoded. Raises LIMIT_EXCEEDED if no room comes."""
        if size > FREE_BYTES:
            # At worst an emoji makes each text four bytes a character, in several copies. Tiny values cost far more,
            # but their number is limited.
            cost = 12 * size + min(64 * size, 200 << 20)
            await self._wait_until(lambda: sum(self._decoded.values()) + cost <= DECODED_BYTES)
            self._decoded[request] = cost
        self._leave_arriving(request)

    def release(self, request: object) -> None:
        """Safe to repeat."""
        self._leave_arriving(request)
        if cost := self._decoded.pop(request, 0):
            self._announce_room()
            if cost > DECODED_BYTES // 4:  # Its turn is about to read as much back from the journal.
                self._pause.cancel()

    async def run(self) -> None:
        """Gives back to the system what large requests have freed, which the C library would otherwise keep."""
        while True:
            await self._freed.wait()
            while self._trims_left:
                self._trims_left -= 1
                with trio.CancelScope() as self._pause:
                    await trio.sleep(TRIM_SECONDS)
                await trio.to_thread.run_sync(system.local.return_free_memory)

    def _leave_arriving(self, request: object) -> None:
        if request is self._overdrawn:
            self._overdrawn = None
            self._announce_room()
        elif self._arriving.pop(request, 0):
            self._announce_room()

    def _announce_room(self) -> None:
        self._trims_left = TRIMS
        self._freed.set()
        self._freed = trio.Event()

    async def _wait_until(self, has_room: Callable[[], bool]) -> None:
        deadline = trio.current_time() + WAIT_SECONDS
        while not has_room():
            if trio.current_time() >= deadline:
                message = "Other large requests are using all the memory that cursord allows them. Try again."
                raise CursordError(Code.LIMIT_EXCEEDED, message, retryable=True)
            with trio.move_on_at(deadline):
                await self._freed.wait()
