"""The parts of the registry that the layers below it are given."""

from collections.abc import Iterable
from contextlib import AbstractAsyncContextManager
from typing import Protocol

from cursord.sessions.session import Session
from cursord.sessions.turn import Turn


class Directory(Protocol):
    """Finds the sessions that are in memory."""

    def use(self, name: str) -> AbstractAsyncContextManager[Session]:
        """The session of this name, which need not exist yet. It stays in memory for the length of the block."""

    def users_of(self, session: Session) -> int:
        """How many such blocks and runners have it now."""

    def running(self) -> Iterable[Session]:
        """The sessions that have a runner."""


class Runners(Protocol):
    """Starts and stops turns' runners."""

    def wake(self, session: Session, predecessor: Turn | None = None) -> None:
        """Somebody is waiting for the session's turn: see that it has a runner."""

    async def wake_family(self, session: Session) -> None:
        """Wake a session, and the parents that wait for it if it is a subagent's."""

    async def cancel(self, session: Session) -> None:
        """End the session's turn, if it is unfinished."""

    async def drain(self, session: Session) -> None:
        """Wait until no Run can write to the session any more. Its turn must be over."""

    def check_capacity(self, session: Session) -> None:
        """Raises LIMIT_EXCEEDED if other sessions' turns leave no room for one of this session's."""
