"""Recognising the pictures that a model can see."""

import re

_SIGNATURES = {
    "image/png": rb"\x89PNG\r\n\x1a\n",
    "image/jpeg": rb"\xff\xd8\xff",
    "image/gif": rb"GIF8[79]a",
    "image/webp": rb"(?s)RIFF....WEBP",
}


def image_type(data: bytes) -> str | None:
    """The media type, from the first twelve bytes."""
    return next((kind for kind, signature in _SIGNATURES.items() if re.match(signature, data)), None)
