"""Where every client's messages are made usable. A note to the model takes the place of whatever is left out."""

from collections.abc import Sequence
from typing import NamedTuple, TypeVar

import trio

from cursord.api import attachments, histories
from cursord.api.errors import Code, CursordError
from cursord.api.messages import Message, Notice, StartTurnRequest, SteerRequest
from cursord.sessions.start import validation

Said = TypeVar("Said", StartTurnRequest, SteerRequest)

INLINE_MESSAGES = 500  # With no attachments, they are repaired in about the time that it takes to wake a thread.


class Omissions(NamedTuple):
    """What was left out of a request's new message, and of its history."""

    new: Sequence[str] = ()
    old: Sequence[str] = ()

    def notices(self, *, with_history: bool) -> list[Notice]:
        """A caller sends its history again and again, and is told of it only when the session takes it in."""
        old = attachments.left_out_notices("earlier messages", self.old) if with_history else []
        return [*attachments.left_out_notices("the message", self.new), *old]


async def message(request: Said, *, essential: bool = True) -> tuple[Said, Omissions]:
    """With `essential`, the request has no other purpose, and is refused if nothing of the message is usable."""
    text = request.get("text", "")
    attached = request.get("images", [])
    validation.check_text(text)
    content = await trio.to_thread.run_sync(attachments.usable, text, attached) if attached else None
    if essential and not (text.strip() or (content and len(content.left_out) < len(attached))):
        if content:
            problem = (
                f"The message has only {attachments.listed(content.left_out)}. Send text, or an image of up to 20 MiB."
            )
            too_large = any(attachments.image_bytes(each) > attachments.MAX_IMAGE_BYTES for each in attached)
            raise CursordError(Code.LIMIT_EXCEEDED if too_large else Code.INVALID_ARGUMENT, problem)
        raise validation.invalid("`text` is empty. Give the model something to answer.")
    if not content:
        return request, Omissions()
    request = request.copy()
    request["text"] = content.text
    request["images"] = content.images
    return request, Omissions(content.left_out)


async def turn(request: StartTurnRequest, *, essential: bool = True) -> tuple[StartTurnRequest, Omissions]:
    request, omissions = await message(request, essential=essential)
    messages, left_out = await history(request.get("history", []))
    return {**request, "history": messages}, omissions._replace(old=left_out)


async def history(messages: list[Message]) -> tuple[list[Message], list[str]]:
    """The history as it is compared and stored, and what was left out of it."""
    validation.check_history(messages)
    if len(messages) <= INLINE_MESSAGES and not any("images" in each for each in messages):
        return _history(messages)
    return await trio.to_thread.run_sync(_history, messages)


def _history(messages: list[Message]) -> tuple[list[Message], list[str]]:
    repaired = []
    left_out = []
    for given in messages:
        if "images" not in given and given.get("role") in ("user", "assistant", "tool"):
            repaired.append(given)
            continue
        content = attachments.usable(given.get("text", ""), given.get("images", []))
        role = histories.known_role(given.get("role", ""))
        each: Message = {**given, "role": role or "user"}
        each.pop("images", None)
        if content.text:
            each["text"] = content.text if role else attachments.spoken_by(given["role"], content.text)
        if content.images:
            each["images"] = content.images
        repaired.append(each)
        left_out += content.left_out
    return histories.paired(repaired), left_out
