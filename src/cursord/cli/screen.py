"""What tools and dialogues need of a terminal client."""

from __future__ import annotations

from abc import ABC, abstractmethod

TYPE_CHECKING = False  # Importing typing would add to every client's start-up.
if TYPE_CHECKING:
    from collections.abc import Iterable

    from cursord.api.messages import Event
    from cursord.cli.describing import Line
    from cursord.client import Job


class Screen(ABC):
    """Any thread may call any method."""

    interactive: bool
    """Whether there is somebody to ask."""

    @abstractmethod
    def show(self, event: Event) -> None: ...

    @abstractmethod
    def say(self, lines: Iterable[Line]) -> None: ...

    @abstractmethod
    def output(self, text: str) -> None:
        """Show what a running command prints."""

    @abstractmethod
    def ask(self, lines: Iterable[Line], question: str, job: Job | None = None) -> str | None:
        """Show the lines and wait for an answer. None if there will be none, as when the job is stopped."""


def is_yes(answer: str | None) -> bool:
    return (answer or "").lower() in ("y", "yes")


def reason(answer: str | None) -> str:
    """What the user wrote in place of a bare no."""
    return "" if answer is None or answer.lower() in ("n", "no") else answer
