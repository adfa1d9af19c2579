"""JSON-RPC messages, one a line, on the editor's pipes."""

import asyncio
import json

from cursord.acp.editor import Json

MAX_LINE_BYTES = 64 << 20  # As the daemon's.
_PARSE_ERROR = -32700


class Lines:
    """The library's own transport drops a line that is not UTF-8, as Neovim sends for such a buffer, unanswered."""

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
                if not (line := await self._reader.readline()):
                    return None
                if line.isspace():
                    continue
                message = json.loads(line.decode("utf-8-sig", "replace"), strict=False)
            except (ValueError, RecursionError):
                message = None
            if isinstance(message, dict):
                return message
            problem = f"Each line must be one JSON object, of at most {MAX_LINE_BYTES >> 20} MiB."
            await self.send({"jsonrpc": "2.0", "id": None, "error": {"code": _PARSE_ERROR, "message": problem}})

    async def close(self) -> None:
        """The streams belong to whoever opened them."""
