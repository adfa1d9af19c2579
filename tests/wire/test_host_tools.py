import pytest

from cursord.api.errors import Code, CursordError
from cursord.generated import agent as pb
from cursord.wire.host_tools import Catalogue, arguments_of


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
    arguments = arguments_of(call, tool)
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
        ([{"name": "big", "inputSchema": {"enum": ["x" * 200_000]}}], "128 KB"),
    ],
)
def test_f38_what_cannot_fit_is_refused_by_its_limit(tools, limit):
    with pytest.raises(CursordError, match=limit) as refusal:
        Catalogue(tools)
    assert refusal.value.code is Code.LIMIT_EXCEEDED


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
