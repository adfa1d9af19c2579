"""Waking a task that waits for "something changed"."""

import trio


class Bell:
    """A ring is remembered until someone has waited for it."""

    __slots__ = ("_rung",)

    def __init__(self) -> None:
        self._rung = trio.Event()

    @property
    def rung(self) -> bool:
        return self._rung.is_set()

    def ring(self) -> None:
        self._rung.set()

    def silence(self) -> None:
        if self.rung:
            self._rung = trio.Event()

    async def wait(self) -> None:
        await self._rung.wait()
        self.silence()
