"""TOML, edited in place."""

import tomllib
from collections.abc import Callable
from contextlib import suppress
from typing import Any

import tomlkit
from tomlkit.exceptions import TOMLKitError

from cursord.cli.setup.document import Keys, value_at


class TomlDocument:
    """Like a `Document`, but the library keeps the comments and layout. Raises ValueError in the same cases."""

    def __init__(self, text: str) -> None:
        try:
            self._data = tomllib.loads(text)
        except tomllib.TOMLDecodeError as error:
            raise ValueError(f"it is not valid TOML: {error}") from None
        self.text = text

    def get(self, *keys: str) -> Any:
        return value_at(self._data, keys)

    def set(self, keys: Keys, value: object) -> None:
        *parents, key = keys
        holder = self.get(*parents)
        if holder is None:
            self.set(tuple(parents), {key: value})
        elif not isinstance(holder, dict):
            raise ValueError(f"{'.'.join(parents)} should hold named settings")
        elif holder.get(key) != value:
            holder[key] = value
            # Among dotted keys, tomlkit puts a new table's header where it captures the lines below.
            self._adopt(keys, [lambda table, form=form: table.update({key: form}) for form in (value, _inline(value))])

    def remove(self, keys: Keys) -> None:
        *parents, key = keys
        if isinstance(holder := self.get(*parents), dict) and key in holder:
            del holder[key]
            self._adopt(keys, [lambda table: table.pop(key)])

    def _adopt(self, keys: Keys, edits: list[Callable[..., object]]) -> None:
        """Take the first edit of the key's table whose text reads back as intended."""
        for edit in edits:
            with suppress(TOMLKitError, ValueError):
                root = tomlkit.parse(self.text)
                edit(value_at(root, keys[:-1]))
                if tomllib.loads(root.as_string()) == self._data:
                    self.text = root.as_string()
                    return
        raise ValueError(f"{'.'.join(keys)} cannot be changed by itself, as the file is laid out")


def _inline(value: object) -> object:
    if not isinstance(value, dict):
        return value
    table = tomlkit.inline_table()
    table.update({key: _inline(each) for key, each in value.items()})
    return table
