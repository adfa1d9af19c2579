"""The header of a rule, skill or subagent file.

It is YAML, but for what Cursor and people also write: `globs: *.ts`, a colon in a description. So an entry that
YAML refuses is taken as the text that it shows.
"""

from __future__ import annotations

import re

_FENCED = r"(?ms)\s*---+[^\S\n]*\n(.*?)^(?:---+|\.\.\.)[^\S\n]*$"
_ENTRY = r"""(?s)["']?([\w-]+)["']?[ \t]*:(.*)"""
# YAML accepts these, but cuts the description `Our #1 rule` at the `#`, and takes the globs `!a` and `{a,b}` for a tag
# and a table. A description that starts on the next line becomes a table if it has a colon.
_MISREAD = r"""(?m)^[\w-]+: +(?:[^"'|> ].* #\d|!|\{[^:\n]*$)|^description: *\n +[^"' ].*: """
# Most headers need no YAML, whose import would be a large part of the start-up.
_PLAIN = r"(?:[\w-]+:(?: +[\w*][^\n#[\]{}]*| *)(?:\n|\Z))*"
_QUOTES = "\"'\u2018\u2019\u201c\u201d"
_FLAGS = dict.fromkeys(("true", "yes", "on", "1"), True) | dict.fromkeys(("false", "no", "off", "0", ""), False)


class FrontMatter:
    """The fields at the top of a file, and its `body`. What cannot be read goes into `faults`, and raises nothing.

    A key is found in any case, with or without `-` and `_`.
    """

    def __init__(self, text: str) -> None:
        self.faults: list[str] = []
        """What could not be read. Asking for a flag may add to it."""
        self.fields: dict[str, object] = {}
        fenced = re.match(_FENCED, text)
        self.source = fenced[1] if fenced else ""
        self.body = text[fenced.end() if fenced else 0 :].strip()
        if self.source.strip():
            self._parse(self.source.replace("\xa0", " ").expandtabs(2))
        elif not fenced and re.search(r"(?m)^---+\s*\n[\w-]+:", text[:500]):
            self.faults.append("its header must be at the very top, between two lines of ---")

    def text(self, key: str) -> str:
        value = self.fields.get(key)
        return " ".join((value if isinstance(value, str) else ", ".join(self.items(key))).split())

    def flag(self, key: str, *, if_unclear: bool) -> bool:
        value = self.fields.get(key, "")
        if not isinstance(value, str) or (flag := _FLAGS.get(value.strip(f" ,;{_QUOTES}").lower())) is None:
            self.faults.append(f"`{key}` is neither true nor false")
            return if_unclear
        return flag

    def items(self, key: str) -> list[str]:
        """The items of a list, or of `a, b`. A comma between braces belongs to a glob."""
        value = self.fields.get(key)
        texts = [item for item in (value if isinstance(value, list) else [value]) if isinstance(item, str)]
        texts = [re.sub(r"(?s)^\[(.*)\]$", r"\1", text) for text in texts]
        pieces = (piece for text in texts for piece in re.findall(r"(?:\{[^{}\n]*\}|[^,\n])+", text))
        items = (piece.strip().removeprefix("- ").strip(f" {_QUOTES}") for piece in pieces)
        return [item for item in items if item not in ("", "null", "~")]

    def table(self, key: str) -> dict[str, object]:
        value = self.fields.get(key)
        return value if isinstance(value, dict) else {}

    def _parse(self, source: str) -> None:
        keys = re.findall(r"(?m)^[\w-]+(?=:)", source)
        has_repeats = len(set(keys)) < len(keys)  # YAML would let the second replace the first.
        fields = None if has_repeats else _yaml(source)
        if isinstance(fields, dict):
            for key, value in fields.items():
                self._add(key, value)
            return
        indent = " " * (len(source) - len(source.lstrip(" ")))
        for entry in re.split(r"\n(?=[^\s#-])", re.sub(rf"(?m)^{indent}(?:#.*)?", "", source)):
            if found := re.fullmatch(_ENTRY, entry.strip()):
                self._add(found[1], self._value(found[1], found[2]))
            elif entry.strip():
                self.faults.append(f"the line {entry.strip()[:40]!r} of its header is not `name: value`")

    def _value(self, key: str, written: str) -> object:
        fields = _yaml(f"{key}: {written}")
        if isinstance(fields, dict):
            return fields[key]
        text = re.sub(r"(?m)\s#(?!\d).*", "", written).strip()
        is_open = text.startswith(tuple(_QUOTES)) and not any(quote in text[1:] for quote in _QUOTES)
        if is_open or text.count("[") != text.count("]") or text.count("{") != text.count("}"):
            self.faults.append(f"`{key}` has a quote or bracket that is not closed")
        return text[1:-1] if re.fullmatch(r"(?s)\"[^\"]*\"|'.*'", text) else text

    def _add(self, key: str, value: object) -> None:
        name = re.sub(r"[-_ ]", "", key.lower())
        if self.fields.setdefault(name, value) is not value:
            self.faults.append(f"its header has `{key}` twice")


def _yaml(source: str) -> object:
    """None if it is plain text, or YAML refuses or misreads it. Scalars stay text, so that `1.10` is kept."""
    if re.fullmatch(_PLAIN, source) or re.search(_MISREAD, source):
        return None
    import yaml

    try:
        return yaml.load(source, yaml.BaseLoader)
    except (yaml.YAMLError, RecursionError):
        return None
