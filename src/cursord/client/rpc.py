"""JSON-RPC 2.0, one message a line, without I/O."""

from __future__ import annotations

import json
import os

from cursord.api.errors import Code, CursordError
from cursord.client.errors import RequestError, typed, unavailable

TYPE_CHECKING = False  # Importing typing would add to every client's start-up.
if TYPE_CHECKING:
    from typing import Any

MAX_LINE = 64 << 20  # The daemon's limit.
READ_SIZE = 1 << 18  # About what a Unix socket buffers.


def request(number: int, method: str, params: object) -> bytes:
    message = {"jsonrpc": "2.0", "id": number, "method": method, "params": params}
    try:
        text = json.dumps(message, ensure_ascii=False, allow_nan=False, separators=(",", ":"), default=plain)
    except (TypeError, ValueError, RecursionError) as error:
        raise RequestError(Code.INVALID_ARGUMENT, f"The {method} request cannot be JSON: {error}.") from error
    line = text.encode(errors="replace")  # A lone surrogate, as from a file name that is not UTF-8, has no encoding.
    if len(line) >= MAX_LINE:
        raise RequestError(Code.LIMIT_EXCEEDED, f"The {method} request is over {MAX_LINE >> 20} MiB. Send less.")
    return line + b"\n"


def plain(value: object) -> str:
    """The JSON string for a value that a request may hold in place of one."""
    if isinstance(value, str):
        return value
    if isinstance(value, bytes):
        from base64 import b64encode

        return b64encode(value).decode()
    if isinstance(value, os.PathLike):
        return os.fsdecode(value)
    raise TypeError(f"it holds a value of type {type(value).__name__}")


def failure(reply: dict[str, Any]) -> CursordError | None:
    return typed(reply["error"]["data"]) if "error" in reply else None


def result(reply: dict[str, Any]) -> Any:
    if error := failure(reply):
        raise error
    return reply["result"]


class Decoder:
    """Splits the daemon's byte stream into messages. Raises DaemonUnavailable if a line is not JSON."""

    def __init__(self) -> None:
        self._pending = bytearray()

    def feed(self, data: bytes) -> list[dict[str, Any]]:
        """The messages that `data` completes."""
        self._pending += data
        if b"\n" not in data:
            return []
        *lines, self._pending = self._pending.split(b"\n")
        try:
            return [json.loads(line) for line in lines]
        except ValueError:
            raise unavailable("What answers on the daemon's socket is not cursord. Check CURSORD_SOCKET.") from None
