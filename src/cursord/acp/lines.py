"""JSON-RPC messages, one a line, on the editor's pipes."""

import asyncio
import contextlib
import json
import re

from cursord.acp.editor import Json
from cursord.api.json_text import lenient_loads

MAX_LINE_BYTES = 64 << 20  # As the daemon's.
_PARSE_ERROR = -32700
_INVALID_REQUEST = -32600
_END_BYTES = 256  # A request's id and method stand before or after its params, so this near to one of its ends.
_ID = re.compile(rb'[{,]\s*"id"\s*:\s*(0|[1-9]\d*|"[^"\\]*")')


class LineTransport:
    """Reads and writes the editor's messages, and answers a line that it cannot read with an error.

    The library's own transport silently drops a line that is not UTF-8, which Neovim sends for such a buffer.
    """

    def __init__(self, reader: asyncio.StreamReader, writer: asyncio.StreamWriter) -> None:
        self._reader = reader
        self._writer = writer

    async def send(self, message: Json) -> None:
        self._writer.write(json.dumps(message, separators=(",", ":")).encode() + b"\n")  # All ASCII, so no U+2028.
        await self._writer.drain()

    async def receive(self) -> Json | None:
        """The next message, or None at the end. A line that holds none is answered with an error."""
        while True:
            try:
                line = await self._reader.readuntil()
            except asyncio.IncompleteReadError as end:
                line = end.partial
            except asyncio.LimitOverrunError:
                problem = f"The message is over {MAX_LINE_BYTES >> 20} MiB. Send fewer or smaller attachments."
                await self._refuse(await self._skip_request(), _INVALID_REQUEST, problem)
                continue
            if not line:
                return None
            with contextlib.suppress(ValueError, RecursionError):
                message = lenient_loads(line)
                if isinstance(message, dict):
                    return message
            if not line.isspace():
                await self._refuse(None, _PARSE_ERROR, "Each line must be one JSON object.")

    async def _skip_request(self) -> object:
        """Read past a line that is too long. Returns its id if it is a request, as the editor waits for an answer."""
        head = await self._reader.read(_END_BYTES)
        tail = b""
        while not (tail.endswith(b"\n") or self._reader.at_eof()):
            try:
                piece = await self._reader.readuntil()
            except asyncio.IncompleteReadError as end:
                piece = end.partial
            except asyncio.LimitOverrunError as overrun:
                piece = await self._reader.read(overrun.consumed)
            tail = (tail + piece[-_END_BYTES:])[-_END_BYTES:]
        found = _ID.search(head + tail)
        return lenient_loads(found[1]) if found and b'"method"' in head + tail else None

    async def _refuse(self, id: object, code: int, problem: str) -> None:
        await self.send({"jsonrpc": "2.0", "id": id, "error": {"code": code, "message": problem}})

    async def close(self) -> None:
        """The streams belong to whoever opened them."""
