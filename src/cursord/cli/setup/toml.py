"""TOML, edited in place."""

from typing import Any

import tomlkit
from tomlkit.exceptions import TOMLKitError

from cursord.cli.setup.document import Keys


class TomlDocument:
    """A `Document` for TOML, whose library keeps comments and layout by itself. Raises ValueError as that does."""

    def __init__(self, text: str) -> None:
        try:
            self._root = tomlkit.parse(text)
        except TOMLKitError as error:
            raise ValueError(f"it is not valid TOML ({error})") from None

    @property
    def text(self) -> str:
        return self._root.as_string()

    def get(self, *keys: str) -> Any:
        value: Any = self._root
        for key in keys:
            value = value.get(key) if isinstance(value, dict) else None
        return value

    def set(self, keys: Keys, value: object) -> None:
        *parents, key = keys
        holder = self.get(*parents)
        if holder is None:
            self.set(tuple(parents), {key: value})
        elif not isinstance(holder, dict):
            raise ValueError(f"{'.'.join(parents)} should hold named settings")
        elif holder.get(key) != value:
            holder[key] = value

    def remove(self, keys: Keys) -> None:
        *parents, key = keys
        if isinstance(holder := self.get(*parents), dict):
            holder.pop(key, None)
