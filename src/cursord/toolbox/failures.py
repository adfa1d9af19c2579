"""How a tool says that it did not do its job."""

from cursord.api.messages import Cause


class ToolError(Exception):
    """The message is for the model: what went wrong, and what it can do instead."""

    def __init__(self, message: str, cause: Cause = "OTHER") -> None:
        super().__init__(message)
        self.cause = cause


class Withdrawn(ToolError):
    def __init__(self) -> None:
        super().__init__("The call was withdrawn.", "WITHDRAWN")
