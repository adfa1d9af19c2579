"""The parts of a message, in the shapes of every dialect: a host sends back whatever its last provider gave it.

Nothing here fails. A part that is not text becomes an attachment, and the daemon decides what it can use.
"""

import base64
import re
from typing import Any
from urllib.parse import unquote, unquote_to_bytes

from cursord.api.json_text import lenient_loads
from cursord.api.messages import Call, Image
from cursord.api.structure import MAX_VALUES, excess
from cursord.gateway import call_ids
from cursord.gateway.bodies import as_text
from cursord.gateway.request import HostMessage

DATA_URL = re.compile(r"\s*data:([^;,]*)([^,]*),", re.IGNORECASE)
TEXT_KINDS = ("text", "input_text", "output_text", "refusal")
HEADINGS = ("title", "source", "context")  # What a search result or a document says of itself.
MEDIA_KINDS = re.compile("image|audio|video|file|document")


class PartReader:
    """Reads the messages of one request into `messages`."""

    def __init__(self) -> None:
        self.messages: list[HostMessage] = []
        self._values_left = 2 * MAX_VALUES  # Arguments are JSON inside strings, which the body's own limit misses.

    def fill(self, message: HostMessage, content: Any) -> HostMessage:
        """A result that is given as a part goes straight to `messages`, and so comes before the message."""
        for part in content if isinstance(content, list) else [content]:
            match part:
                case None | "":
                    pass
                case str():
                    message.parts.append(part)
                case {"type": kind} if kind in TEXT_KINDS:
                    message.parts += filter(None, [as_text(part.get("text") or part.get("refusal"))])
                case {"text": str(text)} if len(part) == 1:
                    message.parts.append(text)
                case {"type": "tool_use"} if message.role == "assistant":
                    message.calls.append(self.call(part.get("id"), part.get("name"), part.get("input")))
                case {"type": "tool_result"} if message.role == "user":
                    result = self.result(part.get("tool_use_id"), part.get("content"))
                    result.is_error = part.get("is_error") is True
                    self.messages.append(result)
                case {"type": "search_result", "content": inner} | {"type": "document", "source": {"content": inner}}:
                    message.parts += (part[key] for key in HEADINGS if part.get(key) and isinstance(part[key], str))
                    self.fill(message, inner)
                case {"type": "tool_addition", "tool": tool}:
                    message.parts.append(f"This tool can now be called: {as_text(tool)}")
                case {"type": "tool_removal", "tool": tool}:
                    message.parts.append(f"This tool can no longer be called: {as_text(tool)}")
                case {"type": "compaction", "content": str(summary)}:
                    message.parts.append(summary)
                case {"type": str(kind)} if message.role != "tool" or MEDIA_KINDS.search(kind):
                    message.parts += filter(None, [as_text(part.get("context"))])
                    message.images.append(_attachment(part))
                case _:
                    message.parts.append(as_text(part))
        return message

    def result(self, call_id: Any, content: Any) -> HostMessage:
        return self.fill(HostMessage("tool", call_id=call_ids.restored(as_text(call_id))), content)

    def call(self, call_id: Any, name: Any, arguments: Any) -> Call:
        for _ in ("encoded", "encoded twice"):
            if isinstance(arguments, str):
                arguments = self._parsed(arguments)
        if not isinstance(arguments, dict):
            arguments = {"unparsed": arguments} if arguments else {}
        return {"id": call_ids.restored(as_text(call_id)), "name": as_text(name) or "unknown", "arguments": arguments}

    def _parsed(self, text: str) -> Any:
        self._values_left -= text.count(",") + text.count("[") + text.count("{")
        data = text.encode()
        try:
            return text if self._values_left < 0 or excess(data) else lenient_loads(data)
        except ValueError:
            return text


def _attachment(part: dict[str, Any]) -> Image:
    kind = part["type"]
    source = part.get(kind) or part.get("source") or part.get("image_url") or part.get("file_url") or part
    match source if MEDIA_KINDS.search(kind) else None:
        case {"type": "text", "data": str(text)}:
            attachment = _embedded("text/plain", text.encode())
        case str(place) | {"url": str(place)} | {"file_data": str(place)} | {"data": str(place)}:
            attachment = _attachment_at(place)
        case _:
            attachment = {}
    details = source if isinstance(source, dict) else {}
    if name := details.get("filename") or details.get("file_id") or part.get("title"):
        attachment["name"] = as_text(name)
    attachment["mimeType"] = attachment.get("mimeType") or as_text(details.get("media_type")) or kind
    return attachment


def _attachment_at(place: str) -> Image:
    """`place` is a `data:` URL, an address or bare base64."""
    if not (head := DATA_URL.match(place, endpos=500)):
        return {"name": place[:500]} if re.search("[:.]", place[:500]) else {"data": place}
    kind = head[1].strip()
    payload = place[head.end() :]
    if "base64" in head[2].lower():
        return {"mimeType": kind, "data": unquote(payload)}
    return _embedded(kind, unquote_to_bytes(payload))


def _embedded(kind: str, data: bytes) -> Image:
    return {"mimeType": kind, "data": base64.b64encode(data).decode()}
