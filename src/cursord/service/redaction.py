"""Keeping the daemon's own secrets out of the journal and away from the model, as when a command prints them."""

import base64
from collections.abc import Callable, Iterable
from typing import Any, TypeVar

import msgspec

from cursord.api.attachments import decoded, is_text
from cursord.api.charsets import text_of
from cursord.api.credentials import placeholder

T = TypeVar("T")

SHORTEST_SECRET = 12  # Anything shorter could be an ordinary word.


class Redactor:
    """Replaces every secret that the daemon has held since it started, since an old token may still be valid."""

    def __init__(self, current_secrets: Callable[[], Iterable[str]]) -> None:
        self._current_secrets = current_secrets
        self._placeholders: dict[str, str] = {}

    def redact(self, request: T) -> T:
        """The request, with a placeholder wherever any of its texts has a secret."""
        for secret in self._current_secrets():
            if len(secret) >= SHORTEST_SECRET and secret not in self._placeholders:
                self._placeholders[secret] = placeholder(secret)
        redacted: T = self._copy(request)
        return redacted

    def _copy(self, value: Any, name: str = "") -> Any:
        if isinstance(value, str):
            for secret, replacement in self._placeholders.items():
                value = value.replace(secret, replacement)
        elif isinstance(value, dict) and name == "images" and is_text(value):  # A text file joins the message.
            text = text_of(decoded(value["data"]))
            redacted = self._copy(text)
            data = value["data"] if redacted == text else base64.b64encode(redacted.encode()).decode()
            return {**value, "name": self._copy(value.get("name", "")), "data": data}
        elif isinstance(value, dict):
            return {key: self._copy(member, key) for key, member in value.items()}
        elif isinstance(value, list) and not (name in ("history", "tools") and self._is_clean(value)):
            return [self._copy(item, name) for item in value]
        return value

    def _is_clean(self, items: list[Any]) -> bool:
        """A host sends these lists whole with every request, and searching their JSON is far quicker than a copy."""
        if any("images" in item for item in items if isinstance(item, dict)):  # Base64 would hide a secret.
            return False
        encoded = msgspec.json.encode(items)
        return not any(msgspec.json.encode(secret)[1:-1] in encoded for secret in self._placeholders)
