"""Attachments, reduced to what a model can take. Whatever is left out is named in the text, in its place."""

import binascii
import re
from collections.abc import Iterable, Mapping, Sequence
from typing import NamedTuple

from cursord.api.charsets import text_of
from cursord.api.messages import Image, Notice

MAX_IMAGE_BYTES = 20 << 20  # In one message.
NAMED = 3  # How many omissions a notice lists.
MAX_TEXT_BYTES = 1 << 20  # Of one attached text.
TEXT_TYPES = re.compile(
    r"text/.*|application/(x-|.*\+)?(json|jsonl|ndjson|xml|yaml|toml|javascript|typescript|sh|sql)\s*(;.*)?"
)
_SIGNATURES = {
    "image/png": rb"\x89PNG",
    "image/jpeg": rb"\xff\xd8\xff",
    "image/gif": rb"GIF8[79]a",
    "image/webp": rb"(?s)RIFF....WEBP",
}
_URL_SAFE = bytes.maketrans(b"-_", b"+/")
_REMARK = re.compile(r"^\[(Left out|Speaker): .*\]$", re.MULTILINE)


class Content(NamedTuple):
    """What the model gets of a message or a tool's result."""

    text: str
    images: list[Image]
    left_out: list[str]  # Each is a phrase that says what and why.


def image_type(data: bytes) -> str | None:
    """The media type, from the first twelve bytes."""
    return next((kind for kind, signature in _SIGNATURES.items() if re.match(signature, data)), None)


def is_text(attachment: Mapping[str, object]) -> bool:
    """Whether the attachment is declared as text, and has data."""
    kind = str(attachment.get("mimeType")).lower()
    return isinstance(attachment.get("data"), str) and TEXT_TYPES.fullmatch(kind) is not None


def image_bytes(image: Image) -> int:
    data = image.get("data", "")
    return len(data) * 3 // 4 - data[-2:].count("=")


def usable(text: str, attachments: Iterable[Image], room: int = MAX_IMAGE_BYTES) -> Content:
    """Keep the images that fit in `room` bytes, and put text files into the text. A second pass changes nothing."""
    texts = [text]
    images = list[Image]()
    left_out = []
    for attachment in attachments:
        data = decoded(attachment.get("data", ""))
        declared = attachment.get("mimeType", "").lower()
        label = _one_line(" ".join(filter(None, (attachment.get("name"), declared and f"({declared})"))))
        kind = image_type(data)
        if kind and len(data) <= room:
            room -= len(data)
            plain = binascii.b2a_base64(data, newline=False).decode()
            # An equal copy would double the memory that a history takes.
            images.append({"mimeType": kind, "data": attachment["data"] if plain == attachment["data"] else plain})
        elif is_text(attachment) and 0 < len(data) <= MAX_TEXT_BYTES and "\0" not in (body := text_of(data)):
            texts.append(f"Attachment {label}:\n{body}")
        else:
            left_out.append(f"{f'the attachment {label}' if label else 'an attachment'}, {_fault(attachment, data)}")
    texts += [f"[Left out: {each}]" for each in left_out]
    return Content("\n".join(filter(None, texts)), images, left_out)


def listed(omissions: Sequence[str]) -> str:
    distinct = list(dict.fromkeys(omissions))
    more = [f"and {len(distinct) - NAMED} more"] if len(distinct) > NAMED else []
    return "; ".join([*distinct[:NAMED], *more])


def left_out_notices(where: str, omissions: Sequence[str]) -> list[Notice]:
    return [{"code": "LEFT_OUT", "text": f"Left out of {where}: {listed(omissions)}."}] if omissions else []


def spoken_by(speaker: str, text: str) -> str:
    return f"[Speaker: {_one_line(speaker)}]\n{text}" if speaker and text.strip() else text


def without_remarks(text: str) -> str:
    """The text without the lines that this module adds."""
    return _REMARK.sub("", text) if "[Left out: " in text or "[Speaker: " in text else text  # The search is slow.


def decoded(data: str) -> bytes:
    """Base64 comes wrapped, unpadded, in either alphabet and as a data URL. What is none of these gives no bytes."""
    if data.startswith("data:"):
        data = data.partition(",")[2]
    try:
        return binascii.a2b_base64(data.encode(errors="ignore").translate(_URL_SAFE) + b"==")
    except binascii.Error:
        return b""


def _fault(attachment: Image, data: bytes) -> str:
    if image_type(data) or (len(data) > MAX_TEXT_BYTES and is_text(attachment)):
        return f"which at {len(data) / 2**20:.1f} MiB does not fit in the message"
    if not data and "://" in attachment.get("name", ""):
        return "as cursord fetches nothing and it was not embedded"
    return "which is not text or a PNG, JPEG, GIF or WebP image"


def _one_line(text: str) -> str:
    return " ".join("".join(char if char.isprintable() else " " for char in text[:200]).split())
