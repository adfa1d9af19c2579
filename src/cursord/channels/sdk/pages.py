"""Long tool results, in pages.

Past 40 KB, Cursor puts a result in a file for the model to read with a built-in tool, and here the model has none.
"""

import zlib

from cursord.api.messages import Message
from cursord.channels.tools.functions import Arguments, Definition

PAGE_BYTES = 34_000
TAIL_BYTES = 4_000  # The end of a command's output says how it went, so the first page shows that too.
TOOL = Definition(
    "read_result_page",
    "Get a further page of a tool result that was too long to show at once.",
    {
        "type": "object",
        "properties": {"result": {"type": "integer"}, "page": {"type": "integer"}},
        "required": ["result", "page"],
    },
)


class Pages:
    """The long results of one Run."""

    def __init__(self) -> None:
        self._pages: dict[tuple[int, int], str] = {}

    def first(self, text: str) -> str:
        """What the model is shown of a result at once."""
        data = text.encode()
        if len(data) <= PAGE_BYTES + TAIL_BYTES:
            return text
        # The model still sees the notes of earlier Runs. With a count, their numbers would name this Run's results.
        result = zlib.crc32(data)
        tail = data[-TAIL_BYTES:].decode(errors="ignore")
        head, *middle = _split(text.removesuffix(tail).encode())
        self._pages |= {(result, number): page for number, page in enumerate(middle, 2)}
        gap = f"pages 2 to {len(middle) + 1}" if len(middle) > 1 else "page 2"
        return f"{head}\n[Not shown here: {gap} of result {result}. Use {TOOL.name} in this turn.]\n{tail}"

    def read(self, arguments: Arguments) -> Message:
        match arguments:
            case {"result": int(result), "page": int(page)} if (result, page) in self._pages:
                return {"text": self._pages[result, page]}
        return {"text": "There is no such page, or it is no longer kept. Ask the tool for less.", "isError": True}


def _split(data: bytes) -> list[str]:
    pages = []
    start = 0
    while start < len(data):
        pages.append(data[start : start + PAGE_BYTES].decode(errors="ignore"))
        start += len(pages[-1].encode())
    return pages
