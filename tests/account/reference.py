"""Writes the key tables of docs/reference/configuration.md: `python -m tests.account.reference`."""

import ast
import inspect
import itertools
import json
from pathlib import Path

import msgspec
from msgspec import inspect as types

from cursord.config import Config

PAGE = Path(__file__).parents[2] / "docs/reference/configuration.md"
MARK = "<!-- The rest is generated: python -m tests.account.reference -->\n"


def page():
    sections = "".join(
        table(heading, kind) for field in types.type_info(Config).fields for heading, kind in tables(field)
    )
    return PAGE.read_text().partition(MARK)[0] + MARK + sections


def tables(field, parent=""):
    """The headings at and under a field, with the struct that each holds."""
    heading, kind = parent + field.encode_name, field.type
    if isinstance(kind, types.UnionType):
        kind = kind.types[0]
    if isinstance(kind, types.DictType):
        heading, kind = f"{heading}.NAME", kind.value_type
    if isinstance(kind, types.StructType):
        yield heading, kind
        for inner in kind.fields:
            yield from tables(inner, f"{heading}.")


def table(heading, kind):
    statements = ast.parse(inspect.getsource(kind.cls)).body[0].body
    meanings = {
        key.target.id: " ".join(after.value.value.split())
        for key, after in itertools.pairwise(statements)
        if isinstance(key, ast.AnnAssign) and isinstance(after, ast.Expr)
    }
    rows = [
        f"| `{field.encode_name}` | {default(field)} | {meanings[field.name]}{choices(field)} |\n"
        for field in kind.fields
    ]
    return f"\n## [{heading}]\n\n| Key | Default | Meaning |\n|---|---|---|\n{''.join(rows)}"


def default(field):
    if field.required:
        return "required"
    value = field.default_factory() if field.default is msgspec.NODEFAULT else field.default
    return "none" if value is None else f"`{json.dumps(msgspec.to_builtins(value))}`"


def choices(field):
    if not isinstance(field.type, types.LiteralType):
        return ""
    return " One of " + ", ".join(f"`{json.dumps(value)}`" for value in field.type.values) + "."


if __name__ == "__main__":
    PAGE.write_text(page())
