import json

import jsonschema
import pytest
from hypothesis import given
from hypothesis import strategies as st

from cursord.channels.tools.schemas import simplify

STRING, NULL, INTEGER = {"type": "string"}, {"type": "null"}, {"type": "integer"}


def field(schema, **root):
    return simplify({"type": "object", "properties": {"x": schema}, **root})["properties"]["x"]


@pytest.mark.parametrize(
    ("schema", "expected"),
    [
        ({"anyOf": [{**STRING, "maxLength": 3}, NULL]}, {"type": ["string", "null"], "maxLength": 3}),
        ({"oneOf": [{"const": "a"}, {"const": "b"}]}, {"type": "string", "enum": ["a", "b"]}),
        ({"allOf": [INTEGER, {"minimum": 1}]}, {"type": "integer", "minimum": 1}),
        (
            {"type": "array", "items": {"anyOf": [STRING, INTEGER]}},
            {"type": "array", "items": {"type": ["string", "integer"]}},
        ),
    ],
)
def test_f38_combinations_become_plain_schemas(schema, expected):
    assert field(schema) == expected


def test_alternative_objects_are_merged_and_the_choice_is_put_in_words():
    by_id = {"type": "object", "properties": {"id": INTEGER}, "required": ["id"]}
    by_name = {"type": "object", "properties": {"name": STRING}, "required": ["name"]}
    merged = simplify({"oneOf": [by_id, by_name]})
    assert merged["properties"] == {"id": INTEGER, "name": STRING}
    assert "required" not in merged
    assert "id | name" in merged["description"]


def test_a_recursive_reference_is_opened_once():
    node = {"type": "object", "properties": {"next": {"anyOf": [{"$ref": "#/$defs/Node"}, NULL]}}}
    flat = field({"anyOf": [{"$ref": "#/$defs/Node"}, NULL]}, **{"$defs": {"Node": node}})
    assert flat["type"] == ["object", "null"]
    assert "anyOf" not in json.dumps(flat)


def test_an_argument_that_is_named_like_a_keyword_stays():
    assert simplify({"properties": {"anyOf": STRING}})["properties"] == {"anyOf": STRING}


leaves = st.sampled_from([STRING, NULL, INTEGER, {"const": "a"}, {"enum": [1, 2]}, {**INTEGER, "minimum": 2}])
schemas = st.recursive(
    leaves,
    lambda inner: st.one_of(
        st.builds(
            lambda key, members: {key: members},
            st.sampled_from(["anyOf", "oneOf"]),
            st.lists(inner, min_size=1, max_size=3),
        ),
        inner.map(lambda items: {"type": "array", "items": items}),
        inner.map(lambda member: {"type": "object", "properties": {"k": member}, "required": ["k"]}),
    ),
    max_leaves=6,
)
values = st.recursive(
    st.sampled_from(["a", "z", 1, 3, None]),
    lambda inner: st.lists(inner, max_size=2) | inner.map(lambda value: {"k": value}),
    max_leaves=3,
)


@given(schemas, values)
def test_whatever_was_valid_stays_valid(schema, value):
    flat = field(schema)
    assert "Of" not in json.dumps(flat)
    if jsonschema.Draft202012Validator(schema).is_valid(value):
        jsonschema.validate(value, flat)
