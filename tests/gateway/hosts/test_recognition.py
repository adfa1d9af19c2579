import pytest

from cursord.gateway.host import ClientHints
from cursord.gateway.hosts import recognise
from tests.gateway.hosts.requests import CATALOGUES, GPT, OPENCODE, host, perform, tool

PLAN = "<system-reminder>\nPlan mode is active. You should create your plan at /p/1.md using write.\n</system-reminder>"


@pytest.mark.parametrize("name", CATALOGUES)
def test_a_host_is_known_by_its_request(name):
    agent = host(name)
    assert (agent.name, agent.is_coding_agent, agent.cwd, agent.mode) == (name.rstrip("2"), True, "/w", "agent")
    assert {"read", "write", "edit", "delete", "grep", "glob", "ls"} <= set(agent.capabilities)
    assert ("shell" in agent.capabilities, agent.replacements.get("shell")) == (
        (True, None) if name in ("pi", "omp", "opencode2") else (False, "bash")
    )
    assert [each["name"] for each in agent.tools] == list(CATALOGUES[name])
    assert agent.comments_keep_alive == (name != "omp")


def test_an_unknown_client_gets_no_native_tool_however_familiar_its_own_look():
    tools = [tool(*each) for each in OPENCODE.items()]
    client = recognise(ClientHints({"user-agent": "mimo/1", "x-cwd": "/w"}, "", [], tools, True))
    assert (client.capabilities, client.tools, client.cwd, client.is_coding_agent) == ((), tools, "/w", False)


@pytest.mark.parametrize(
    ("name", "user_agent"),
    [
        ("opencode2", "opencode/latest/3.0.0/cli"),
        ("opencode", "opencode/local"),
        ("mimo", "mimocode/0.2.0"),
        ("pi", "pi/2.0.0"),
    ],
)
def test_a_version_that_is_not_known_keeps_its_own_tools(name, user_agent):
    agent = host(name, user_agent=user_agent)
    assert agent.capabilities == []
    assert agent.hides_native_tools
    assert agent.cwd == "/w"


def test_native_tools_can_be_withheld():
    agent = host("opencode", native_tools=False)
    assert (agent.capabilities, agent.guidance, agent.cwd) == ([], "", "/w")


@pytest.mark.parametrize(
    ("name", "changed", "lost"),
    [
        ("pi", {"grep": None, "find": None, "ls": None}, {"grep", "glob", "ls"}),
        ("omp", {"edit": "i! input!"}, {"edit"}),
        ("opencode", {"read": "path! offset limit"}, {"read", "write", "edit", "ls"}),
        ("opencode", {"bash": "command! timeout workdir sandbox!"}, {"delete", "approval"}),
        ("opencode", {"edit": None, "write": None}, {"write", "edit", "delete"}),
        ("opencode", GPT, set()),
        ("opencode", GPT | {"grep": None}, {"grep", "edit"}),
    ],
)
def test_capabilities_follow_the_schemas(name, changed, lost):
    assert set(host(name).capabilities) - set(host(name, **changed).capabilities) == lost


def test_a_tool_that_was_withdrawn_in_mid_turn_is_refused():
    reply, _ = perform(host("pi", bash=None), "shell", {"command": "ls"})
    assert reply["cause"] == "REFUSED"


@pytest.mark.parametrize("schema", [{}, {"properties": [], "required": 3}, {"properties": None, "required": [{}]}])
def test_a_malformed_schema_offers_nothing(schema):
    agent = recognise(ClientHints({"user-agent": "pi/1"}, "", [], [{"name": "read", "inputSchema": schema}], True))
    assert agent.capabilities == []


@pytest.mark.parametrize(
    ("name", "reminder"),
    [("opencode", PLAN), ("kilo", "\n\n<system-reminder>\n# Native Plan Mode\n</system-reminder>")],
)
def test_plan_mode_is_taken_from_the_latest_message_and_is_not_part_of_it(name, reminder):
    agent = host(name, reminder)
    assert (agent.mode, agent.lasting_text(["go", reminder])) == ("plan", "go")


def test_talk_of_plan_mode_is_not_plan_mode():
    assert host("opencode", "Plan mode is active, it said").mode == "agent"


def test_the_model_is_pointed_to_what_only_the_host_can_do():
    assert "background_process" in host("kilo").guidance
    assert "To start a subagent, call its task tool" in host("omp").guidance
    assert "delegate" not in host("omp").capabilities


def test_a_plan_goes_to_the_hosts_file_and_then_to_its_dialogue():
    planner, plan = host("opencode", PLAN, plan_exit=""), {"markdown": "# Plan"}
    reply, calls = perform(planner, "plan", plan, "Wrote file successfully.", "User approved switching to build agent.")
    assert reply == {"approved": True}
    assert [call[:2] for call in calls] == [("write", {"filePath": "/p/1.md", "content": "# Plan"}), ("plan_exit", {})]
    reply, _ = perform(planner, "plan", plan, "Wrote file successfully.", "The user dismissed this question")
    assert not reply["approved"] and "Ask the user what to change" in reply["text"]


def test_the_approval_of_a_plan_comes_from_a_host_that_has_left_plan_mode():
    assert perform(host("opencode"), "plan", {"markdown": "# Plan"}) == ({"approved": True}, [])


def test_modes_are_switched_only_by_the_hosts_tools():
    agent = host("opencode", plan_enter="")
    reply, [call] = perform(agent, "mode_switch", {"mode": "plan"}, "User confirmed to switch to plan mode.")
    assert reply == {"approved": True}
    assert call.name == "plan_enter"
    assert "Only the user" in perform(agent, "mode_switch", {"mode": "ask"})[0]["text"]
