"""Refusing a bad request at once, before anything is journalled."""

import posixpath
from collections.abc import Collection, Iterable

from cursord.api.errors import Code, CursordError
from cursord.api.messages import Image, Message, StartTurnRequest
from cursord.wire.offer import CAPABILITIES
from cursord.wire.requests import MODES

MAX_NAME = 200
MAX_TEXT = 8 << 20  # Characters: twice what the largest window holds.
MAX_HISTORY = 50_000  # Messages. The largest window is full long before.
MAX_IMAGE_BYTES = 20 << 20
IMAGE_TYPES = ("image/png", "image/jpeg", "image/gif", "image/webp")


def invalid(message: str) -> CursordError:
    return CursordError(Code.INVALID_ARGUMENT, message)


def check_name(name: str) -> str:
    if not (0 < len(name) <= MAX_NAME and name.isprintable()):
        raise invalid(f"`session` must be a name of 1 to {MAX_NAME} printable characters.")
    return name


def check_message(text: str, images: list[Image]) -> None:
    if not images and (not text or text.isspace()):
        raise invalid("`text` is empty. Give the model something to answer.")
    if len(text) > MAX_TEXT:
        raise CursordError(
            Code.LIMIT_EXCEEDED, "The text is over 8 million characters. Send less, or name a file to read."
        )
    check_images(images)
    if sum(map(image_bytes, images)) > MAX_IMAGE_BYTES:
        raise CursordError(Code.LIMIT_EXCEEDED, "The images come to more than 20 MiB. Send fewer or smaller ones.")


def check_images(images: Iterable[Image]) -> None:
    for image in images:
        _one_of("An image's `mimeType`", image.get("mimeType", ""), IMAGE_TYPES)
        if not image.get("data"):
            raise invalid("An image has no `data`.")


def check_request(request: StartTurnRequest) -> None:
    _one_of("`mode`", request.get("mode") or "agent", MODES)
    _one_of("`channel`", request.get("channel") or "agent", ("agent", "inference"))
    for capability in request.get("capabilities", []):
        _one_of("A capability", capability, CAPABILITIES)
    if request.get("cwd") and not posixpath.isabs(request["cwd"]):
        raise invalid(f"`cwd` must be an absolute path, not {request['cwd']!r}.")
    timeout = request.get("timeoutSeconds", 0)
    if isinstance(timeout, str) or timeout < 0:  # The JSON form of NaN and the infinities is a string.
        raise invalid("`timeoutSeconds` must be a number of seconds, zero or more.")
    if len(request.get("system", "")) > MAX_TEXT:
        raise CursordError(Code.LIMIT_EXCEEDED, "The system prompt is over 8 million characters. Shorten it.")
    check_history(request.get("history", []))


def check_history(history: list[Message]) -> None:
    if len(history) > MAX_HISTORY:
        raise CursordError(Code.LIMIT_EXCEEDED, f"The history has over {MAX_HISTORY:,} messages. Compact it.")
    for message in history:
        _one_of("A message's `role`", message.get("role", ""), ("user", "assistant", "tool"))
        check_images(message.get("images", []))


def image_bytes(image: Image) -> int:
    data = image["data"]
    return len(data) * 3 // 4 - data[-2:].count("=")


def _one_of(what: str, value: str, allowed: Collection[str]) -> None:
    if value not in allowed:
        raise invalid(f"{what} cannot be {value[:100]!r}. Use one of: {', '.join(sorted(allowed))}.")
