"""The tools that one request offers, and calling them."""

import re
from collections.abc import Sequence
from typing import Any, Literal, TypeVar

from cursord.api.messages import Tool
from cursord.gateway.host import HostCall, HostCalls, HostResult

T = TypeVar("T")
Cause = Literal["OTHER", "REFUSED", "NOT_FOUND", "UNKNOWN", "INVALID_FILE"]

CAPTIONS = ("i", "description")  # Arguments that only label a call on the screen, and that some schemas require.
# What hosts put in the place of a result. Chat Completions has no flag for an error.
PLACEHOLDER_RESULTS: dict[Cause, re.Pattern[str]] = {
    "REFUSED": re.compile(r"The user (rejected permission|has specified a rule|dismissed this question)"),
    "UNKNOWN": re.compile(
        r"(\[Tool execution was interrupted\]|Tool execution aborted|No result provided|(Command|Operation) aborted"
        r"|\[Old tool result content cleared\]|\[Superseded by a newer read of this file\])\Z"
    ),
    "OTHER": re.compile(
        r"Tool \S+ not found\Z|Validation failed for tool |The arguments provided to the tool are invalid"
        r"|Model tried to call unavailable tool|The \S+ tool was called with invalid arguments"
    ),
}


class Declined(Exception):
    """Ends a call with a reason for the model."""

    def __init__(self, reason: str, cause: Cause = "OTHER") -> None:
        super().__init__(reason)
        self.cause: Cause = cause


def unrecognised(result: HostResult) -> Declined:
    """For a result that is not in a known form, which is most often an error in the host's own words."""
    return Declined(
        f"The host's answer is not in a form known to mean success. If it is no error, use the host's own tool "
        f"for this instead. It said: {result.text[:2000]}"
    )


class HostTools:
    """The host's tools. `query` and `change` call one, and raise Declined if the host did not carry it out."""

    def __init__(self, tools: Sequence[Tool]) -> None:
        self._tools = {tool.get("name", ""): tool for tool in tools}

    def has(self, name: str, *arguments: str) -> bool:
        """Whether the tool takes these arguments, and can do without any others."""
        return (
            name in self._tools
            and all(self.takes(name, argument) for argument in arguments)
            and all(argument in (*arguments, *CAPTIONS) for argument in self._schema(name, "required", list))
        )

    def takes(self, name: str, argument: str) -> bool:
        return argument in self._schema(name, "properties", dict)

    def among(self, *names: str) -> list[str]:
        return [name for name in names if name in self._tools]

    def description(self, name: str) -> str:
        return self._tools.get(name, {}).get("description", "")

    def make_call(self, name: str, arguments: dict[str, Any], *, changes: bool = True) -> HostCall:
        captions = {each: name for each in CAPTIONS if each in self._schema(name, "required", list)}
        return HostCall(name, captions | {key: value for key, value in arguments.items() if value is not None}, changes)

    def change(self, name: str, **arguments: Any) -> HostCalls[HostResult]:
        return self.checked((yield self.make_call(name, arguments)))

    def query(self, name: str, **arguments: Any) -> HostCalls[HostResult]:
        return self.checked((yield self.make_call(name, arguments, changes=False)))

    def checked(self, result: HostResult) -> HostResult:
        for cause, pattern in PLACEHOLDER_RESULTS.items():
            if pattern.match(result.text):
                raise Declined(result.text, cause)
        return result

    def _schema(self, name: str, key: str, kind: type[T]) -> T:
        value = self._tools.get(name, {}).get("inputSchema", {}).get(key)
        return value if isinstance(value, kind) else kind()
