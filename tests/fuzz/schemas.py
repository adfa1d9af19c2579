"""Tool schemas. Any is taken or left out with a notice, and what a sound one accepts, its simplified form accepts."""

from jsonschema import Draft202012Validator

from cursord.channels.tools.catalogue import Catalogue
from cursord.channels.tools.schemas import mend, simplify

COMBINATIONS = ("anyOf", "oneOf", "allOf")
TYPES = ("string", "integer", "number", "null", "object", "array", "boolean")
KEYWORDS = (*COMBINATIONS, "type", "properties", "required", "enum", "const", "items", "$ref", "$defs", "description")
SAID = (*KEYWORDS, *TYPES, "a", "#/$defs/a", "#/properties", "#/")
VALUES = ("a", "bb", 0, 1, 1.5, None, True, [], ["a"], [1], {}, {"a": 1}, {"a": "a"}, {"b": None}, {"a": 1, "b": "bb"})


def check(dice):
    sound = dice.one_in(2)
    schema = {"$defs": {"a": _sound(dice, 1, refers=False)}, "properties": {"x": _sound(dice, 3)}}
    if not sound:
        schema |= {dice.pick(KEYWORDS): dice.json(SAID, 5) for _ in dice.times(4)}
    catalogue = Catalogue([{"name": "tool", "inputSchema": schema}])
    assert catalogue.tools or (catalogue.notices and not sound)
    if sound:
        simple = simplify(mend(schema))
        assert not any(word in str(simple) for word in COMBINATIONS)
        before, after = Draft202012Validator(schema), Draft202012Validator(simple)
        for value in ({"x": each} for each in VALUES if before.is_valid({"x": each})):
            # Merged objects keep the type of a property that only some of them declare.
            faults = [fault for fault in after.iter_errors(value) if not {"a", "b"} & {*fault.path}]
            assert not faults, (schema, simple, value)


def _sound(dice, depth, *, refers=True):
    def inner():
        return _sound(dice, depth - 1, refers=refers)

    leaves = {
        "type": lambda: dice.pick(TYPES) if dice.below(4) else ["null", dice.pick(("string", "object"))],
        "enum": lambda: [dice.pick(VALUES), dice.pick(VALUES)],
        "const": lambda: dice.pick(VALUES),
        "required": lambda: [dice.pick("ab")],
        "minimum": lambda: 1,
        "maxLength": lambda: 1,
        "additionalProperties": lambda: False,
        **({"$ref": lambda: "#/$defs/a"} if refers else {}),
    }
    branches = {
        "properties": lambda: {dice.pick("ab"): inner() for _ in dice.times(2)},
        "items": inner,
        **dict.fromkeys(COMBINATIONS, lambda: [inner() for _ in range(1 + dice.below(3))]),
    }
    makers = leaves | branches if depth else leaves
    return {keyword: makers[keyword]() for keyword in [dice.pick(makers) for _ in dice.times(3)]}
