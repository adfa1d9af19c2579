"""Refusing a bad request at once, before anything is journalled."""

import posixpath
from collections.abc import Collection

from cursord.api.errors import Code, CursordError
from cursord.api.messages import Message, StartTurnRequest
from cursord.api.tool_facts import CAPABILITIES
from cursord.channels.setup import MODES

MAX_NAME = 200
MAX_TEXT = 8 << 20  # Characters: twice what the largest window holds.
MAX_HISTORY = 50_000  # Messages. The largest window is full long before.


def invalid(message: str) -> CursordError:
    return CursordError(Code.INVALID_ARGUMENT, message)


def check_name(name: str) -> str:
    if not (0 < len(name) <= MAX_NAME and name.isprintable()):
        raise invalid(f"`session` must be a name of 1 to {MAX_NAME} printable characters.")
    return name


def check_text(text: str) -> None:
    if len(text) > MAX_TEXT:
        raise CursordError(
            Code.LIMIT_EXCEEDED, "The text is over 8 million characters. Send less, or name a file to read."
        )


def check_request(request: StartTurnRequest, channels: Collection[str]) -> None:
    _one_of("`mode`", request.get("mode") or "agent", MODES)
    _one_of("`channel`", request.get("channel") or "agent", channels)
    for capability in request.get("capabilities", []):
        _one_of("A capability", capability, CAPABILITIES)
    if request.get("cwd") and not posixpath.isabs(request["cwd"]):
        raise invalid(f"`cwd` must be an absolute path, not {request['cwd']!r}.")
    timeout = request.get("timeoutSeconds", 0)
    if isinstance(timeout, str) or timeout < 0:  # The JSON form of NaN and the infinities is a string.
        raise invalid("`timeoutSeconds` must be a number of seconds, zero or more.")
    if len(request.get("system", "")) > MAX_TEXT:
        raise CursordError(Code.LIMIT_EXCEEDED, "The system prompt is over 8 million characters. Shorten it.")


def check_history(history: list[Message]) -> None:
    if len(history) > MAX_HISTORY:
        raise CursordError(Code.LIMIT_EXCEEDED, f"The history has over {MAX_HISTORY:,} messages. Compact it.")


def _one_of(what: str, value: str, allowed: Collection[str]) -> None:
    if value not in allowed:
        raise invalid(f"{what} cannot be {value[:100]!r}. Use one of: {', '.join(sorted(allowed))}.")
