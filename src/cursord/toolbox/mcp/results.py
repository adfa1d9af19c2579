"""From a server's results, with any part missing or of the wrong type, to the control API's messages.

Nothing is judged here. The daemon repairs or leaves out tools and attachments, as it does for every client.
"""

import base64
import json
from typing import Any

from cursord.api.attachments import decoded, usable
from cursord.api.json_text import lenient_loads
from cursord.api.messages import Image, Resource, Tool, ToolResult

Json = dict[str, Any]

_ABOUT_THE_RESULT = ("content", "structuredContent", "isError", "_meta", "resultType")


def entries(value: object) -> list[Any]:
    """A list without its nulls. One item may have been sent in place of a list."""
    return [entry for entry in (value if isinstance(value, list) else [value]) if entry is not None]


def tool(server: str, entry: object) -> Tool:
    fields = _fields(entry)
    schema = fields.get("inputSchema") or fields.get("input_schema") or fields.get("parameters")
    return {
        "server": server,
        "name": _text(fields.get("name")),
        "description": _text(fields.get("description") or fields.get("title")),
        "inputSchema": schema or {},
        "readOnly": _fields(fields.get("annotations")).get("readOnlyHint") is True,
    }


def resource(server: str, entry: object) -> Resource:
    fields = _fields(entry)
    return {
        "server": server,
        "uri": _text(fields.get("uri")),
        "name": _text(fields.get("name")),
        "description": _text(fields.get("description")),
        "mimeType": _text(fields.get("mimeType")),
    }


def tool_result(answer: Json) -> ToolResult:
    parts = [_part(entry) for entry in entries(answer.get("content"))]
    texts = [part for part in parts if isinstance(part, str)]
    data = answer.get("structuredContent")
    if data is None and not parts:  # Some servers put their data where the content should be.
        data = {key: value for key, value in answer.items() if key not in _ABOUT_THE_RESULT} or None
    if data is not None and not _repeats(data, texts):
        texts.append(_text(data))
    return {
        "text": "\n".join(texts),
        "images": [part for part in parts if not isinstance(part, str)],
        "isError": answer.get("isError") in (True, "true"),
    }


def resource_result(answer: Json) -> ToolResult:
    """Cursor takes a resource as one text or as one blob."""
    contents = [_fields(entry) for entry in entries(answer.get("contents"))]
    texts = [_text(entry["text"]) for entry in contents if entry.get("text") is not None]
    blobs = [_attachment(entry, entry["blob"]) for entry in contents if entry.get("blob")]
    kind = _text(contents[0].get("mimeType")) if contents else ""
    as_text = usable("\n".join(texts), blobs, room=0)
    if len(blobs) == 1 and not texts and as_text.left_out and (data := decoded(blobs[0]["data"])):
        return {"text": "", "download": {"contentType": kind, "data": base64.b64encode(data).decode()}}
    return {"text": as_text.text, "download": {"contentType": kind}}


def _part(entry: object) -> str | Image:
    match entry:
        case {"type": "image" | "audio", "data": data}:
            return _attachment(entry, data)
        case {"type": "image", "source": {"data": data} as source}:  # As in Anthropic's API.
            return _attachment(source, data)
        case {"type": "resource", "resource": {"text": str(text)} as embedded}:
            return f"[Resource {_text(embedded.get('uri'))}]\n{text}"
        case {"type": "resource", "resource": {"blob": data} as embedded}:
            return _attachment(embedded, data)
        case {"type": "text", "text": text}:
            return _text(text)
    return _text(entry)  # A link, or something that we do not know, reads well enough as JSON.


def _attachment(entry: object, data: object) -> Image:
    fields = _fields(entry)
    return {"mimeType": _text(fields.get("mimeType")), "name": _text(fields.get("uri")), "data": _text(data)}


def _repeats(data: object, texts: list[str]) -> bool:
    """Whether the texts say all that the data does. The SDKs wrap a value that is not an object in one."""
    shown = [_parsed(text) for text in texts]
    forms = [shown, texts, *shown, *texts]
    return any(data in (form, {"result": form}, {"content": form}) for form in forms)


def _parsed(text: str) -> object:
    try:
        return lenient_loads(text.encode())
    except (ValueError, RecursionError):
        return text


def _fields(value: object) -> Json:
    return value if isinstance(value, dict) else {}


def _text(value: object) -> str:
    if value is None:
        return ""
    return value if isinstance(value, str) else json.dumps(value, ensure_ascii=False)
