"""The pictures of `cursord run --image`."""

import base64
import binascii
import os

from cursord.api.attachments import MAX_IMAGE_BYTES, image_type
from cursord.api.errors import Code, CursordError
from cursord.api.messages import Image
from cursord.cli.options import workspace
from cursord.toolbox.protections import Protections


def load_images(sources: list[str]) -> list[Image]:
    """Each source is a file's name or a base64 data URL."""
    images: list[Image] = []
    room = MAX_IMAGE_BYTES  # The daemon checks this too, but here a huge file need never be read.
    for source in sources:
        name = source.partition(",")[0] if source.startswith("data:") else source
        try:
            data = _read(source, room + 1)
        except (OSError, binascii.Error) as error:
            problem = getattr(error, "strerror", None) or error
            raise CursordError(Code.INVALID_ARGUMENT, f"Cannot read the image {name}: {problem}.") from error
        if not (mime_type := image_type(data)):
            raise CursordError(Code.INVALID_ARGUMENT, f"{name} is not a PNG, JPEG, GIF or WebP image. Convert it.")
        room -= len(data)
        if room < 0:
            raise CursordError(Code.LIMIT_EXCEEDED, "The images come to more than 20 MiB. Send fewer or smaller ones.")
        images.append({"mimeType": mime_type, "data": base64.b64encode(data).decode()})
    return images


def _read(source: str, limit: int) -> bytes:
    if source.startswith("data:"):
        return base64.b64decode(source.partition(",")[2].encode(errors="replace"), validate=True)
    folder = workspace()
    if why := Protections(folder).why_withheld(os.path.join(folder, source)):
        raise CursordError(Code.INVALID_ARGUMENT, f"{source} may not be sent: {why}.")
    with open(source, "rb") as file:
        return file.read(limit)
