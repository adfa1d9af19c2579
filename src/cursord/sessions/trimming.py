"""Leaving out old content that Cursor refuses for its size or form, so that it cannot fail a chat for good.

Cursor does not say which part it objects to. So the turn is rebuilt with less and less of its history, and only what
is sent shrinks: the journal keeps everything.
"""

import dataclasses
import enum
from collections.abc import Callable

import msgspec

from cursord.api.messages import Call, Message, Notice
from cursord.channels.history import shorten
from cursord.sessions.transcript import Exchange, messages_of

RESULT_CHARACTERS = 300
MESSAGE_CHARACTERS = 8000


class Trim(enum.IntEnum):
    """Each level includes those before it. The number is stored with the turn."""

    NOTHING = 0
    IMAGES = 1
    LONG_TEXTS = 2
    OLDER_TURNS = 3
    EARLIER_TURNS = 4


LEFT_OUT = {
    Trim.IMAGES: "earlier images",
    Trim.LONG_TEXTS: "earlier images, and the middle of long messages and tool results",
    Trim.OLDER_TURNS: "the older turns, and long texts and images in the newer ones",
    Trim.EARLIER_TURNS: "all earlier turns",
}


def notice(level: Trim) -> Notice:
    text = f"Cursor refused the conversation's size or form, so it goes again without {LEFT_OUT[level]}."
    return {"code": "HISTORY_SHORTENED", "text": text}


def trimmed(exchanges: list[Exchange], level: Trim, current_seq: int) -> list[Exchange]:
    """The current request is never touched. Its calls all stay, or the model would make them again."""
    current = next(
        (index for index, exchange in enumerate(exchanges) if exchange.seq == current_seq), len(exchanges) - 1
    )
    first = {Trim.OLDER_TURNS: current * 3 // 4, Trim.EARLIER_TURNS: current}.get(level, 0)
    kept = exchanges[first:]
    if level >= Trim.IMAGES:
        kept = [_changed(exchange, _without_images, current_seq) for exchange in kept]
    if level >= Trim.LONG_TEXTS:
        kept = [_changed(exchange, _shortened, current_seq) for exchange in kept]
    if first > 0:
        note = (
            f"({first} earlier exchanges were left out here, because the service refused the conversation with them.)"
        )
        kept.insert(0, Exchange({"role": "user", "text": note}))
    return kept


def after_refusal(
    exchanges: list[Exchange], level: Trim, current_seq: int, *, blames_image: bool, just_rebuilt: bool
) -> Trim | None:
    """The level to rebuild at, or None if the history cannot be what Cursor objects to."""
    lightest = _next_level(exchanges, Trim.NOTHING, current_seq)
    if lightest is Trim.IMAGES and level is Trim.NOTHING:
        return Trim.IMAGES
    if lightest is None or (blames_image and lightest is not Trim.IMAGES):
        return None
    if not just_rebuilt:  # A transcript is shorter and plainer than Cursor's own copy, so it may do as it is.
        return level
    return None if blames_image else _next_level(exchanges, level, current_seq)


def _next_level(exchanges: list[Exchange], level: Trim, current_seq: int) -> Trim | None:
    """The first level past `level` that leaves something more out."""
    before = messages_of(trimmed(exchanges, level, current_seq))
    deeper = (each for each in Trim if each > level)
    return next((each for each in deeper if messages_of(trimmed(exchanges, each, current_seq)) != before), None)


def _changed(exchange: Exchange, change: Callable[[Message], Message], current_seq: int) -> Exchange:
    asked = exchange.asked if exchange.seq == current_seq else change(exchange.asked)
    return dataclasses.replace(exchange, asked=asked, replies=[change(reply) for reply in exchange.replies])


def _without_images(message: Message) -> Message:
    if not message.get("images"):
        return message
    bare = message.copy()
    note = f"[{len(bare.pop('images'))} image(s) left out: the service refused the conversation with its images in it.]"
    bare["text"] = f"{message.get('text', '')}\n{note}".lstrip()
    return bare


def _shortened(message: Message) -> Message:
    short = message.copy()
    if "text" in message:
        short["text"] = shorten(message["text"], RESULT_CHARACTERS if message["role"] == "tool" else MESSAGE_CHARACTERS)
    if "toolCalls" in message:
        short["toolCalls"] = [_shortened_call(call) for call in message["toolCalls"]]
    return short


def _shortened_call(call: Call) -> Call:
    arguments = msgspec.json.encode(call.get("arguments", {})).decode()
    if len(arguments) <= 2 * RESULT_CHARACTERS:
        return call
    return {**call, "arguments": {"excerpt": shorten(arguments, 2 * RESULT_CHARACTERS)}}
