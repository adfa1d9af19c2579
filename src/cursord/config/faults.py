"""Saying which key of a config file is wrong, and what it takes."""

import difflib
import json
import re
from collections.abc import Iterator
from typing import Any

import msgspec
from msgspec import inspect as types


def describe(error: msgspec.ValidationError, table: dict[str, Any], kind: type[msgspec.Struct]) -> str:
    root = types.type_info(kind)
    if fault := next(_faults(table, root, "", root), None):
        return fault
    # A rule that types cannot express: its section words the complaint.
    complaint, _, where = str(error).partition(" - at `$.")
    section = re.split(r"\W", where)[0]
    if "[...]" in where:  # msgspec does not say which of the named tables it means.
        section += "." + next(name for name, item in table[section].items() if _refuses(kind, {section: {name: item}}))
    return f"under [{section}], {complaint}"


def _refuses(kind: type[msgspec.Struct], table: dict[str, Any]) -> bool:
    try:
        msgspec.convert(table, kind)
    except msgspec.ValidationError:
        return True
    return False


def _faults(value: Any, wanted: types.Type, key: str, root: types.Type) -> Iterator[str]:
    option = next((option for option in _options(wanted) if _fits(value, option)), None)
    match option:
        case None:
            yield f"`{key}` cannot be {_shown(value, key)}. Set it to {' or '.join(map(_wording, _options(wanted)))}."
        case types.StructType():
            fields = {field.encode_name: field for field in option.fields}
            for name, item in value.items():
                if name in fields:
                    yield from _faults(item, fields[name].type, _join(key, name), root)
                elif name[:1].isdigit() and isinstance(item, dict):
                    whole = json.dumps(f"{key.rpartition('.')[2]}.{name}")
                    yield f"`{_join(key, name)}` is not a setting. Put a name that has a dot in quotes: {whole}."
                else:
                    yield f"`{_join(key, name)}` is not a setting. {_suggestion(name, list(fields), root)}"
            for name, field in fields.items():
                if field.required and name not in value:
                    yield f"`{_join(key, name)}` is missing. Set it to {_wording(field.type)}."
        case types.DictType():
            for name, item in value.items():
                yield from _faults(item, option.value_type, _join(key, name), root)
        case types.CollectionType():
            for index, item in enumerate(value):
                yield from _faults(item, option.item_type, f"{key}[{index}]", root)


def _shown(value: Any, key: str) -> str:
    if isinstance(value, dict):
        return "a table"
    if re.search(r"\b(key|proxy|env|headers|url|args)\b", key):  # These may hold a secret.
        return "what it is now"
    return json.dumps(value, default=str, ensure_ascii=False)[:80]


def _options(wanted: types.Type) -> list[types.Type]:
    options = wanted.types if isinstance(wanted, types.UnionType) else (wanted,)
    return [option for option in options if not isinstance(option, types.NoneType)]  # TOML has no null.


def _fits(value: Any, wanted: types.Type) -> bool:
    match wanted:
        case types.StructType() | types.DictType():
            return isinstance(value, dict)
        case types.CollectionType():
            return isinstance(value, list)
        case types.LiteralType():
            return value in wanted.values
        case types.BoolType():
            return isinstance(value, bool)
        case types.StrType():
            return (
                isinstance(value, str)
                and len(value) >= (wanted.min_length or 0)
                and re.search(wanted.pattern or "", value) is not None
            )
        case types.IntType() | types.FloatType():
            return (
                type(value) in ((int,) if isinstance(wanted, types.IntType) else (int, float))
                and (wanted.gt is None or value > wanted.gt)
                and (wanted.ge is None or value >= wanted.ge)
                and (wanted.le is None or value <= wanted.le)
            )
    return True


def _wording(wanted: types.Type) -> str:
    match wanted:
        case types.StructType() | types.DictType():
            return "a table of keys, under a [heading]"
        case types.CollectionType():
            return "a list in square brackets"
        case types.LiteralType():
            return "one of " + ", ".join(map(json.dumps, wanted.values))
        case types.BoolType():
            return "true or false, without quotes"
        case types.IntType() | types.FloatType():
            bounds = (("above", wanted.gt), ("from", wanted.ge), ("up to", wanted.le))
            words = [f"{word} {bound:g}" for word, bound in bounds if bound is not None]
            return " ".join(["a whole number" if isinstance(wanted, types.IntType) else "a number", *words])
        case types.StrType() if wanted.pattern:
            return f"text that matches {wanted.pattern}"
    return "some text in quotes"


def _suggestion(name: str, neighbours: list[str], root: types.Type) -> str:
    assert isinstance(root, types.StructType)
    homes = {
        field.encode_name: section.encode_name
        for section in root.fields
        for option in _options(section.type)
        if isinstance(option, types.StructType)
        for field in option.fields
    }
    if name in homes:
        return f"Move it under [{homes[name]}]."
    if close := difflib.get_close_matches(name.lower(), neighbours, n=1):
        return f"Did you mean `{close[0]}`?"
    if close := difflib.get_close_matches(name.lower(), homes, n=1, cutoff=0.75):
        return f"Did you mean `{close[0]}`, under [{homes[close[0]]}]?"
    return f"Remove it, or use one of: {', '.join(neighbours)}."


def _join(table: str, name: str) -> str:
    name = name if re.fullmatch(r"[\w-]+", name) else json.dumps(name)
    return f"{table}.{name}" if table else name
