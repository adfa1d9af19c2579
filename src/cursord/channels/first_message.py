"""What a Run asks first, on a channel where Cursor keeps the conversation."""

from collections.abc import Sequence
from typing import NamedTuple

import trio

from cursord.api.attachments import MAX_IMAGE_BYTES, image_bytes
from cursord.api.messages import Image, Message
from cursord.channels import history
from cursord.channels.base import RunRequest, Transcript
from cursord.channels.events import Output

MAX_IMAGES = 20  # Claude's limit for a request.
CARRY_ON = (
    "(You had already begun on this. The record above ends with that work, and with anything that I added since. "
    "Carry on from there, and do not redo what is done.)"
)
GIVEN_BELOW = "(My current request, which is given in full below.)"


class FirstMessage(NamedTuple):
    history: list[str]  # The transcript, in a few parts. Empty if a checkpoint holds it.
    text: str
    images: list[Image]
    notices: list[Output]  # For the user: what of the conversation did not fit.

    @property
    def text_with_history(self) -> str:
        return "\n\n".join(filter(None, [*self.history, self.text]))


async def first_message(request: RunRequest) -> FirstMessage:
    said = [*request.preface, request.message]
    texts = [message.get("text", "") for message in said]
    record: list[Message] = []
    parts: list[str] = []
    omissions: list[str] = []
    if not request.checkpoint:
        transcript = await request.load_transcript()
        record = _record(transcript, request.selection.window)
        texts.append(CARRY_ON if transcript.since else "")
    if record:
        parts, dropped = await trio.to_thread.run_sync(history.render, record, request.selection.window)
        if dropped:
            omissions.append(f"{dropped} early messages no longer fit the model's window, and were left out.")
    images = _newest_images([*record, *said])
    if lost := sum(len(message.get("images", [])) for message in (*record, *said)) - len(images):
        omissions.append(f"The oldest {lost} of this conversation's images no longer fit, and were left out.")
        texts.insert(0, f"({omissions[-1]})")
    notices = [Output({"notice": {"code": "HISTORY_SHORTENED", "text": text}}) for text in omissions]
    return FirstMessage(parts, "\n\n".join(filter(None, texts)), images, notices)


def _record(transcript: Transcript, window: int) -> list[Message]:
    """The transcript without the request, which goes in a message of its own so that no summary can swallow it."""
    marker: Message = {"role": "user", "text": GIVEN_BELOW}
    work = [marker, *transcript.since] if transcript.since else []
    whole = [*transcript.earlier, *work]
    if transcript.summarised is None or history.fits(whole, window):
        return whole
    return [*transcript.summarised, *work]


def _newest_images(said: Sequence[Message]) -> list[Image]:
    images: list[Image] = []
    room = MAX_IMAGE_BYTES
    for age, message in enumerate(reversed(said)):
        for image in reversed(message.get("images", [])):
            room -= image_bytes(image)
            if age and (room < 0 or len(images) >= MAX_IMAGES):
                return images
            images.insert(0, image)
    return images
