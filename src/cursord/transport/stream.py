"""One open Run, whichever HTTP version carries it."""

from collections.abc import Callable
from typing import NamedTuple, Protocol

from cursord.api.errors import UpstreamError


class Arrival(NamedTuple):
    """What one read brought. No messages and not closed means that part of a frame came."""

    messages: list[bytes]
    closed: bool = False
    error: UpstreamError | None = None  # None for a clean end.


class RunStream(Protocol):
    """Sends and receives a Run's messages. A failure arrives as an `Arrival` with an error, and is never raised."""

    on_drain: Callable[[], None] | None
    """Called whenever the backlog empties."""

    @property
    def backlog(self) -> int:
        """Bytes that wait for flow-control window."""

    def send(self, message: bytes) -> None:
        """Frame and queue a message. Never blocks or raises; a failure shows in `receive`."""

    async def receive(self) -> Arrival:
        """Return what has arrived, unframed and inflated; a flood comes in parts.

        Loses nothing when cancelled.
        """

    def close(self) -> None:
        """Send what the window allows, then abandon the stream. Safe to repeat."""
