"""Mending JSON Schemas, and rewriting them without anyOf, oneOf and allOf. Either can get a whole Run refused."""

import json
from typing import Any

Schema = dict[str, Any]

_SCHEMA_VALUES = ("items", "prefixItems", "additionalProperties", "contains", "not", "if", "then", "else")
_SCHEMA_MAPS = ("properties", "patternProperties", "$defs", "definitions", "dependentSchemas")
_KEYWORDS = {
    "string": "minLength maxLength pattern",
    "number": "minimum maximum exclusiveMinimum exclusiveMaximum multipleOf",
    "array": "items prefixItems contains minItems maxItems uniqueItems",
    "object": "properties patternProperties additionalProperties required minProperties maxProperties",
}
_JSON_TYPES = {str: "string", bool: "boolean", int: "integer", float: "number", list: "array", dict: "object"}
_COMBINATIONS = ("allOf", "anyOf", "oneOf")
_TYPE_NAMES = {
    **{name: name for name in (*_JSON_TYPES.values(), "null")},
    **{kind.__name__: name for kind, name in _JSON_TYPES.items()},  # Hand-written schemas use Python's names.
}
_KEYWORD_TYPES: dict[str, Any] = {
    "required": list,
    "enum": list,
    "description": str,
    "title": str,
    **dict.fromkeys(_SCHEMA_MAPS, dict),
}


class TooManyAlternatives(Exception):
    pass


class Effort:
    """References multiply, and each alternative is compared with its peers: a few kilobytes could take minutes."""

    def __init__(self) -> None:
        self._left = 200_000_000  # Room for 4 MB of alternatives, which is 30 times what Cursor takes.
        self._reserve = 0

    def begin_schema(self) -> None:
        """A schema may use half of what is left, so that it cannot cost the others theirs."""
        self._reserve = self._left // 2

    def spend(self, member: Schema, peers: int) -> None:
        cost = len(repr(member)) * (50 + peers)  # Flattening it costs about as much as 50 comparisons.
        if self._left - cost < self._reserve:
            raise TooManyAlternatives
        self._left -= cost


def mend(schema: Schema) -> Schema:
    """A tool's schema as that of an object, without the keywords whose values are not of their type."""
    reference = schema.get("$ref")
    if isinstance(reference, str) and (target := _look_up(schema, reference)):  # Providers look for `properties`.
        schema = {**target, **{key: value for key, value in schema.items() if key != "$ref"}}
    return {**_mend(schema), "type": "object"}


def _mend(schema: Any) -> Any:
    if isinstance(schema, bool):
        return schema
    if not isinstance(schema, dict):
        return _mend({"type": schema})  # A bare "string" in place of a schema, or nothing of use.
    mended: Schema = {}
    for key, value in schema.items():
        if (value is None and key not in ("const", "default")) or not isinstance(
            value, _KEYWORD_TYPES.get(key, object)
        ):
            continue
        if key == "type":
            names = [_TYPE_NAMES.get(str(name).lower()) for name in (value if isinstance(value, list) else [value])]
            if names and all(names):
                mended[key] = names if isinstance(value, list) else names[0]
        elif key in _SCHEMA_MAPS:
            mended[key] = {name: _mend(member) for name, member in value.items()}
        elif key in _SCHEMA_VALUES or key in _COMBINATIONS:
            mended[key] = [*map(_mend, value)] if isinstance(value, list) and value else _mend(value)
        else:
            mended[key] = value
    # Draft 3 marks a required property in the property itself.
    if marked := [name for name, member in _properties(schema).items() if member.get("required") is True]:
        mended["required"] = _unique([*_required(schema), *marked])
    return mended


def simplify(schema: Schema, effort: Effort | None = None) -> Schema:
    """Return a schema that accepts all that `schema` does, and as little more as it can.

    One exception helps the model: a property that some alternatives declare is taken to mean that in the others.
    """
    effort = effort or Effort()
    effort.begin_schema()
    return {**_flatten(schema, schema, (), effort), "type": "object"}


def _flatten(schema: Any, root: Schema, inlined: tuple[str, ...], effort: Effort) -> Any:
    if isinstance(schema, list):
        return [_flatten(item, root, inlined, effort) for item in schema]
    if not isinstance(schema, dict):
        return schema
    flat: Schema = {}
    for key, value in schema.items():
        if key in _SCHEMA_MAPS and isinstance(value, dict):
            flat[key] = {name: _flatten(member, root, inlined, effort) for name, member in value.items()}
        elif key not in _COMBINATIONS:
            flat[key] = _flatten(value, root, inlined, effort) if key in _SCHEMA_VALUES else value
    for part in _members(schema.get("allOf"), root, inlined, effort):
        flat = _both(flat, part)
    for key in ("anyOf", "oneOf"):
        if alternatives := _members(schema.get(key), root, inlined, effort):
            flat = _both(flat, _either(alternatives))
    return flat


def _members(members: Any, root: Schema, inlined: tuple[str, ...], effort: Effort) -> list[Schema]:
    """The flattened members of a combination. A reference has to be opened before it can be merged."""
    flat = []
    for member in members if isinstance(members, list) else ():
        member = member if isinstance(member, dict) else {}
        reference = str(member.get("$ref", ""))
        seen = inlined
        # Two levels are enough to learn a member's shape, and keep a web of references from multiplying.
        if reference.startswith("#/") and reference not in inlined and len(inlined) < 2:
            member = {**_look_up(root, reference), **{key: value for key, value in member.items() if key != "$ref"}}
            seen = (*inlined, reference)
        effort.spend(member, len(members))
        flat.append(_flatten(member, root, seen, effort))
    return flat


def _look_up(root: Schema, reference: str) -> Schema:
    target: Any = root
    for name in reference.split("/")[1:]:
        target = target.get(name) if isinstance(target, dict) else None
    return target if isinstance(target, dict) else {}


def _both(first: Schema, second: Schema) -> Schema:
    merged = {**second, **first}
    if "properties" in first and "properties" in second:
        ours = _properties(first)
        theirs = _properties(second)
        merged["properties"] = {name: _both(ours.get(name, {}), theirs.get(name, {})) for name in {**ours, **theirs}}
    if required := _unique([*_required(first), *_required(second)]):
        merged["required"] = required
    if "description" in first and "description" in second:
        merged["description"] = " ".join(_unique([str(first["description"]), str(second["description"])]))
    return merged


def _either(alternatives: list[Schema]) -> Schema:
    merged: Schema = {}
    types = [_types(alternative) for alternative in alternatives]
    if all(types):
        names = _unique([name for names in types for name in names])
        merged["type"] = names if len(names) > 1 else names[0]
    values = [_values(alternative) for alternative in alternatives]
    if all(values):
        merged["enum"] = _unique([value for choices in values for value in choices])
    for key in _unique([key for alternative in alternatives for key in alternative]):
        # A keyword only constrains its own type, so it holds if every alternative of that type agrees on it.
        kinds = {kind for alternative in alternatives if key in alternative for kind in _kinds(alternative)}
        kinds = {kind for kind, keywords in _KEYWORDS.items() if key in keywords.split()} or kinds
        peers = [other for other in alternatives if kinds & _kinds(other)]
        agreed = peers and all(key in peer and peer[key] == peers[0][key] for peer in peers)
        if agreed and key not in ("type", "enum", "const", "$ref"):
            merged[key] = peers[0][key]
    objects = [other for other in alternatives if "object" in _types(other) or not _types(other)]
    if len(objects) > 1:
        merged |= _either_object(objects)
    if hints := _hints(alternatives, objects, listed=all(values)):
        merged["description"] = " ".join(hints)
    return merged


def _either_object(objects: list[Schema]) -> Schema:
    merged: Schema = {}
    shapes = [_properties(shape) for shape in objects]
    if names := _unique([name for shape in shapes for name in shape]):
        merged["properties"] = {name: _either([shape[name] for shape in shapes if name in shape]) for name in names}
    if required := [name for name in _required(objects[0]) if all(name in _required(shape) for shape in objects)]:
        merged["required"] = required
    return merged


def _hints(alternatives: list[Schema], objects: list[Schema], *, listed: bool) -> list[str]:
    """Words for what the merged schema can no longer say."""
    hints = _unique([str(other["description"]) for other in alternatives if "description" in other])
    groups = _unique([", ".join(_required(shape)) for shape in objects])
    if len(groups) > 1 and all(groups):
        hints.append(f"Give one of these sets of fields: {' | '.join(groups)}.")
    if not listed and (named := [value for other in alternatives for value in _values(other) if value is not None]):
        hints.append(f"Named values: {json.dumps(named)}.")
    return hints


def _types(schema: Schema) -> list[str]:
    declared = schema.get("type") or [_JSON_TYPES.get(type(value), "null") for value in _values(schema)]
    return [str(name) for name in declared] if isinstance(declared, list) else [str(declared)]


def _kinds(schema: Schema) -> set[str]:
    """What it may accept, as keywords see it: to them an integer is a number."""
    return {"number" if name == "integer" else name for name in _types(schema) or [*_JSON_TYPES.values(), "null"]}


def _values(schema: Schema) -> list[Any]:
    if "const" in schema:
        return [schema["const"]]
    return [None] if schema.get("type") == "null" else _list(schema.get("enum"))


def _properties(schema: Schema) -> dict[str, Schema]:
    members = schema.get("properties")
    if not isinstance(members, dict):
        return {}
    return {name: member if isinstance(member, dict) else {} for name, member in members.items()}


def _required(schema: Schema) -> list[str]:
    return [str(name) for name in _list(schema.get("required"))]


def _list(value: Any) -> list[Any]:
    return value if isinstance(value, list) else []


def _unique(items: list[Any]) -> list[Any]:
    return list({repr(item): item for item in items}.values())
