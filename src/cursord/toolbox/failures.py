"""How a tool says that it did not do its job."""

from __future__ import annotations

TYPE_CHECKING = False  # Importing typing would add to every client's start-up.
if TYPE_CHECKING:
    from cursord.api.messages import Cause


class ToolError(Exception):
    """A tool failed. The message is for the model: what went wrong, and what it can do instead."""

    def __init__(self, message: str, cause: Cause = "OTHER") -> None:
        super().__init__(message)
        self.cause = cause


class Withdrawn(ToolError):
    """Nobody wants the call's result any more, so the tool stopped."""

    def __init__(self) -> None:
        super().__init__("The call was withdrawn.", "WITHDRAWN")
