import json

import pytest
from google.protobuf.json_format import MessageToDict

from cursord.api.errors import Code, CursordError
from cursord.channels.agent.execs.mcp import arguments_of
from cursord.channels.tools.catalogue import Catalogue, catalogue_of
from cursord.generated import agent as pb


def names(catalogue):
    return [definition.name for definition in catalogue.definitions]


def test_colliding_names_get_aliases_that_map_back():
    catalogue = Catalogue([{"name": name} for name in ("webfetch", "host_webfetch", "read_mcp_resource", "a.b")])
    assert names(catalogue) == ["host-a_b", "host-host_webfetch", "host-host_read_mcp_resource", "host-host_webfetch_2"]
    assert [catalogue.find("host", d.tool_name).name for d in catalogue.definitions] == [
        "a.b",
        "host_webfetch",
        "read_mcp_resource",
        "webfetch",
    ]


def test_each_server_keeps_its_own_tools():
    catalogue = Catalogue([{"name": "search", "server": server} for server in ("docs", "cursor")])
    assert names(catalogue) == ["cursor_2-search", "docs-search"]
    assert catalogue.find("docs", "search").name == catalogue.find("", "mcp_docs_search").name == "mcp__docs__search"
    assert catalogue.find("", "search") is None


def test_arguments_get_their_types_back():
    schema = {"properties": {"filter": {"type": "object"}, "note": {"type": "string"}}}
    (tool,) = Catalogue([{"name": "t", "inputSchema": schema}]).tools
    call = pb.McpArgs()
    call.args["filter"].string_value = call.args["note"].string_value = '{"a": 1}'
    call.args["zip"].string_value = "0150"
    call.args["sizes"].list_value.extend([3.0, 2.5, None])
    arguments = tool.repaired(arguments_of(call))
    assert arguments == {"filter": {"a": 1}, "note": '{"a": 1}', "zip": "0150", "sizes": [3, 2.5, None]}
    assert isinstance(arguments["sizes"][0], int)


def test_f38_long_descriptions_are_cut_to_fit_and_the_user_is_told():
    catalogue = Catalogue([{"name": f"tool{number}", "description": "words " * 200} for number in range(300)])
    assert len(catalogue.definitions) == 300
    assert sum(definition.ByteSize() for definition in catalogue.definitions) <= 128_000
    assert [notice["code"] for notice in catalogue.notices] == ["TOOLS_SHORTENED"]


@pytest.mark.parametrize(
    ("tools", "limit"),
    [
        ([{"name": f"tool{number}"} for number in range(331)], "330"),
        ([{"name": name, "inputSchema": {"enum": ["x" * 50_000]}} for name in "abc"], "128 KB"),
    ],
)
def test_f38_what_cannot_fit_is_refused_by_its_limit(tools, limit):
    with pytest.raises(CursordError, match=limit) as refusal:
        Catalogue(tools)
    assert refusal.value.code is Code.LIMIT_EXCEEDED


WEB = {name: {"anyOf": [{"$ref": f"#/{following}"}] * 1000} for name, following in ("ab", "bc")}


@pytest.mark.parametrize(
    ("tool", "why"),
    [
        ({"name": " "}, "no name"),
        ({"name": "good", "description": "Another."}, "same name"),
        ({"name": "bad", "inputSchema": {"enum": ["x" * 200_000]}}, "128 KB"),
        ({"name": "bad", "inputSchema": {"enum": ["x" * 3_000_000]}}, "128 KB"),
        ({"name": "bad", "inputSchema": {"maximum": 10**400}}, "number"),
        ({"name": "bad", "inputSchema": json.loads('{"items":' * 40 + "{}" + "}" * 40)}, "nested"),
        ({"name": "bad", "inputSchema": {**WEB, **WEB["a"], "c": WEB["a"]}}, "alternatives"),
    ],
)
def test_an_unusable_tool_is_left_out_and_both_user_and_model_are_told(tool, why):
    good = {"name": "good", "inputSchema": {"anyOf": [{"required": ["a"]}, {"required": ["b"]}]}}
    catalogue = catalogue_of([good, tool])
    assert names(catalogue) == ["host-good"]
    assert [why in notice["text"] for notice in catalogue.notices] == [True]
    assert why in catalogue.guidance()


def test_an_endless_description_is_cut():
    (definition,) = catalogue_of([{"name": "wordy", "description": "x" * 3_000_000}]).definitions
    assert len(definition.description) == 2000


@pytest.mark.parametrize(
    ("given", "mended"),
    [
        ({"type": "string", "properties": [], "required": None}, {}),
        ({"type": ["object", "null"], "description": 5}, {}),
        ({"properties": {"a": "str", "b": None}}, {"properties": {"a": {"type": "string"}, "b": {}}}),
        (
            {"properties": {"a": {"type": "INT", "required": True}, "type": {"type": "any", "default": None}}},
            {"properties": {"a": {"type": "integer"}, "type": {"default": None}}, "required": ["a"]},
        ),
        ({"$ref": "#/x", "x": {"required": ["a"]}}, {"required": ["a"], "x": {"required": ["a"]}}),
    ],
)
def test_a_flawed_schema_is_mended(given, mended):
    (definition,) = Catalogue([{"name": "t", "inputSchema": given}]).definitions
    assert MessageToDict(definition.input_schema) == {"type": "object", **mended}


def test_a_call_never_reaches_the_tool_of_another_server():
    catalogue = Catalogue([{"name": "delete", "server": "notes"}, {"name": "search", "server": "docs"}])
    assert catalogue.find("docs", "delete") is None
    assert catalogue.find("absent", "delete") is None
    assert catalogue.find("", "delete").name == "mcp__notes__delete"


def test_a_descriptor_has_its_tools_schemas_and_its_servers_instructions():
    add = {"name": "add", "server": "notes", "description": "Adds.", "inputSchema": {"type": "object"}}
    catalogue = Catalogue([add | {"serverInstructions": "x" * 9000}, {"name": "a", "server": "quiet"}, {"name": "own"}])
    host, notes, quiet = catalogue.descriptors()
    assert host.server_use_instructions.endswith(": own.")
    assert notes.server_use_instructions == "x" * 8000
    assert not quiet.HasField("server_use_instructions")
    assert notes.tools[0].description == "Adds."
    assert notes.tools[0].input_schema.struct_value["type"] == "object"
