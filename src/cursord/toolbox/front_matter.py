"""The header of a rule, skill or subagent file.

It looks like YAML, but Cursor writes values such as `globs: *.ts` that no YAML parser accepts.
"""

from __future__ import annotations


def split_front_matter(text: str) -> tuple[dict[str, str], str]:
    """The top-level keys, each with its value on one line, and the body. A list's items are joined by commas."""
    lines = text.split("\n")
    fences = [number for number, line in enumerate(lines) if line.rstrip() == "---"][:2]
    if len(fences) < 2 or fences[0]:
        return {}, text
    fields: dict[str, list[str]] = {}
    parts: list[str] = []
    for line in lines[1 : fences[1]]:
        if line.lstrip().startswith("- "):
            parts.append(unquoted(line.lstrip()[2:]) + ",")
        elif line[:1].isspace():
            parts.append(line.strip())
        elif ":" in line and not line.startswith("#"):
            key, _, value = line.partition(":")
            parts = fields[key.strip()] = [] if value.strip().rstrip("+-") in (">", "|") else [value.strip()]
    values = {key: unquoted(" ".join(parts).rstrip(",")) for key, parts in fields.items()}
    return values, "\n".join(lines[fences[1] + 1 :]).strip()


def items(value: str) -> list[str]:
    """The items of `a, b` or `[a, b]`. A comma between braces belongs to a glob."""
    found = [""]
    for piece in (value[1:-1] if value.startswith("[") and value.endswith("]") else value).split(","):
        if found[-1].count("{") > found[-1].count("}"):
            found[-1] += f",{piece}"
        else:
            found.append(piece)
    return [item for item in (piece.strip(" \"'") for piece in found) if item]


def unquoted(value: str) -> str:
    value = value.strip()
    return value[1:-1] if len(value) > 1 and value[0] == value[-1] and value[0] in "\"'" else value
