"""Cursor's native tools through the endpoint, against a stand-in for OpenCode's."""

import json

import pytest

from cursord.sim import Edit, Exec, Mcp, Question, Read, Shell, Todos, Write
from cursord.sim.refusals import Refusal
from tests.gateway.hosts.requests import AGENTS, CATALOGUES, OPENCODE, SYSTEM, numbered, tool
from tests.gateway.test_chats import conversations

LARGE = "".join(f"line {number:05} {'.' * 38}\n" for number in range(4000))
READ_CAP = 50 << 10
EXCLUDED = "x-cursor-agent-exclude-tools"


def bash(command):
    return Mcp("bash", {"command": command})


def functions(catalogue):
    tools = [tool(*each) for each in catalogue.items()]
    return [{"type": "function", "function": {**each, "parameters": each["inputSchema"]}} for each in tools]


class OpenCode:
    """One file, and tools that decorate and cap what they read."""

    def __init__(self, endpoint, text="", **more):
        headers = {"user-agent": AGENTS["opencode"]}
        self.chat = endpoint.chat("ses_1", system=SYSTEM["opencode"], headers=headers, tools=functions(OPENCODE | more))
        self.text, self.called = text, []

    def run(self, answer):
        functions = [call["function"] for call in answer.calls]
        self.called += [function["name"] for function in functions]
        self.chat.results(answer, *(getattr(self, each["name"])(json.loads(each["arguments"])) for each in functions))

    async def finish(self):
        while (answer := await self.chat.send()).calls:
            self.run(answer)
        return answer

    async def work(self, text="work"):
        self.chat.user(text)
        return await self.finish()

    def read(self, arguments):
        lines, first = self.text.splitlines(), arguments["offset"]
        shown = lines[first - 1 :][: min(arguments["limit"], READ_CAP // (len(lines[0]) + 1))]
        last = first + len(shown) - 1
        if last == len(lines):
            footer = f"End of file - total {last} lines"
        elif len(shown) == arguments["limit"]:
            footer = f"Showing lines {first}-{last} of {len(lines)}. Use offset={last + 1} to continue."
        else:
            footer = f"Output capped at 50 KB. Showing lines {first}-{last}. Use offset={last + 1} to continue."
        return numbered(shown, footer, first)

    def edit(self, arguments):
        assert self.text.count(arguments["oldString"]) == 1
        self.text = self.text.replace(arguments["oldString"], arguments["newString"])
        return "Edit applied successfully."

    def write(self, arguments):
        self.text = arguments["content"]
        return "Wrote file successfully."

    def grep(self, arguments):
        return "No files found"

    def bash(self, arguments):
        return f"ran {arguments['command']}"

    def todowrite(self, arguments):
        self.todos = [(todo["content"], todo["status"]) for todo in arguments["todos"]]
        return "[]"

    def question(self, arguments):
        return f'User has answered your questions: "{arguments["questions"][0]["question"]}"="Tea". You can continue.'


async def test_f19_an_edit_of_a_file_past_the_read_cap_changes_one_line(endpoint, sim):
    sim.script([Edit("f", "line 03990", "changed"), "Done."], "Again.")
    host = OpenCode(endpoint, LARGE)
    assert (await host.work()).text == "Done."
    assert host.text == LARGE.replace("line 03990", "changed")
    assert host.called == ["read"] * 4 + ["grep", "edit"]
    await host.work("more")
    assert await endpoint.paths() == ["start", "continue"]


async def test_the_pages_of_an_edit_do_not_push_the_host_into_compacting(endpoint, sim):
    sim.switches.set(open_call_checkpoints=False)
    sim.script([Edit("f", "line 03990", "changed"), "Done."])
    host = OpenCode(endpoint, LARGE)
    host.chat.user("work")
    while (answer := await host.chat.send()).calls:
        assert answer.usage["x_estimated"] and answer.usage["total_tokens"] < READ_CAP // 3
        host.run(answer)
    assert "edit" in host.called


async def test_a_negative_offset_reaches_the_host_as_a_line_number(endpoint, sim):
    sim.script([Read("a", -2, 2), "Done."])
    await OpenCode(endpoint, LARGE).work()
    assert sim.runs[-1].results[0].text.split("\n") == LARGE.splitlines()[-2:]


async def test_a_whole_file_write_through_a_host_keeps_the_users_line(endpoint, sim):
    sim.script([Read("a"), "Read."], [Write("a", "ONE\ntwo\n"), Edit("a", "one", "1"), "Done."])
    host = OpenCode(endpoint, "one\ntwo\n")
    await host.work()
    host.text += "mine\n"
    await host.work("again")
    assert host.text == "1\ntwo\nmine\n"


async def test_paging_goes_on_after_a_restart(endpoint, sim):
    sim.script([[Edit("f", "line 03990", "changed"), bash("make")], "Done."])
    host = OpenCode(endpoint, LARGE)
    host.run(await host.chat.say("work"))
    host.run(await host.chat.send())
    await endpoint.daemon.restart()
    await endpoint.locate()
    assert (await host.finish()).text == "Done."
    assert host.text == LARGE.replace("line 03990", "changed")
    assert (host.called.count("bash"), host.called.count("edit")) == (1, 1)


async def test_f20_no_decoration_reaches_cursor_or_the_disk(endpoint, sim):
    sim.script([Read("f"), Edit("f", "beta", "gamma"), "Done."])
    host = OpenCode(endpoint, "alpha\nbeta\n")
    await host.work()
    reads = [each.result.success.content for each in sim.runs[0].execs if each.kind == "read_args"]
    assert reads == ["alpha\nbeta\n"] * 2
    assert host.text == "alpha\ngamma\n"


async def test_f21_a_partial_read_says_so_and_is_never_written_back(endpoint, sim):
    def model(prompt):
        if not prompt.results:
            return [Read("f")]
        return [Write("f", prompt.results[0].text)] if len(prompt.results) == 1 else "Stopped."

    sim.model = model
    host = OpenCode(endpoint, LARGE)
    assert (await host.work()).text == "Stopped."
    read, write = sim.runs[0].results
    assert "Partial read" in read.text and "4000 lines" in read.text
    assert write.is_error and host.text == LARGE


@pytest.mark.parametrize("old", [{"oldText": ""}, {}], ids=["empty", "missing"])
async def test_f22_an_edit_without_old_text_is_refused(endpoint, sim, old):
    sim.script([Exec("pi_edit_args", {"path": "/w/f", "edits": [{**old, "newText": "one line"}]}), "Stopped."])
    host = OpenCode(endpoint, "alpha\nbeta\n")
    await host.work()
    (result,) = sim.runs[0].results
    assert result.is_error and "text" in result.text
    assert host.text == "alpha\nbeta\n"


async def test_a_lost_read_is_sent_again_and_a_lost_command_is_not(endpoint, sim):
    sim.script([[Read("f"), bash("deploy")], "Done."])
    host = OpenCode(endpoint, "alpha\n")
    assert len((await host.chat.user("work").send(keep=False)).calls) == 2
    assert (await host.finish()).text == "Done."
    assert host.called == ["read"] and "outcome is unknown" in sim.runs[0].prompt.text


@pytest.mark.parametrize("lost", [True, False], ids=["after it was sent", "before it was sent"])
@pytest.mark.slow
async def test_a_later_step_that_changes_is_sent_once_across_a_kill(open_endpoint, spawn_daemon, sim, lost):
    sim.script([Write("new", "text"), "Done."])
    endpoint = await open_endpoint(start=spawn_daemon)
    host = OpenCode(endpoint)
    host.read = lambda arguments: "File not found: /w/new"
    host.run(await host.chat.say("work"))
    host.run(await host.chat.send())
    if lost:
        (call,) = (await host.chat.send(keep=False)).calls
        assert call["function"]["name"] == "write" and call["id"].endswith("_1")
    endpoint.daemon.kill()
    await endpoint.daemon.start()
    await endpoint.locate()
    assert (await host.finish()).text == "Done."
    assert host.called.count("write") == (not lost)
    assert ("outcome is unknown" in sim.runs[-1].prompt.text) == lost


async def test_a_command_that_follows_todos_is_sent_once_across_a_restart(endpoint, sim):
    sim.script([Todos({"deploy": "pending"}), "Deploying. ", bash("deploy"), "Done."])
    host = OpenCode(endpoint)
    host.run(await host.chat.say("work"))
    assert (await host.chat.send(keep=False)).calls
    await endpoint.daemon.restart()
    await endpoint.locate()
    await host.finish()
    assert "bash" not in host.called and "outcome is unknown" in sim.runs[-1].prompt.text


@pytest.mark.parametrize("then", [[], [bash("make")]], ids=["last", "before a call"])
async def test_todos_are_shown_at_once_and_cost_no_run(endpoint, sim, then):
    sim.script(["Planning. ", Todos({"test": "in_progress"}), "Done.", *then], "Again.")
    host = OpenCode(endpoint)
    await host.work()
    assert host.todos == [("test", "in_progress")] and host.called == ["todowrite", *["bash"] * len(then)]
    said = [message["content"] for message in host.chat.messages if message["role"] == "assistant"]
    assert said[:2] == ["Planning. ", "Done."]
    await host.work("more")
    assert len(sim.runs) == 2 and conversations(sim) == 1


async def test_a_question_is_put_with_the_hosts_tool(endpoint, sim):
    sim.script([Question("Which?", ["Coffee", "Tea"]), "Done."])
    host = OpenCode(endpoint, question="questions!")
    assert (await host.work()).text == "Done."
    assert host.called == ["question"] and "o2" in str(sim.runs[0].queries[0].result)


async def test_an_unknown_client_gets_no_native_call(endpoint, sim):
    sim.script([[Shell("make"), Write("f", "x")], "Refused."])
    assert (await endpoint.chat().say("work")).text == "Refused."
    assert [result.is_error for result in sim.runs[0].results] == [True, True]


async def test_native_tools_can_be_withheld(open_endpoint, sim):
    sim.script([Shell("make"), "Refused."])
    host = OpenCode(await open_endpoint({"http": {"native_tools": False}}))
    assert (await host.work()).text == "Refused."
    assert host.called == [] and not sim.runs[0].prompt.native_tools


async def test_a_shell_that_hides_its_exit_code_is_left_to_the_hosts_own_tool(open_endpoint, spawn_daemon, sim):
    sim.script([Shell("make"), bash("make"), "Done."])
    host = OpenCode(await open_endpoint(start=spawn_daemon))
    await host.work()
    refused, ran = sim.runs[0].results
    assert refused.is_error and "Use the bash tool (namespace host) instead." in refused.text
    assert ran.text == "ran make" and host.called == ["bash"]
    assert sim.runs[0].headers[EXCLUDED] == "shell_tool_call,write_shell_stdin_tool_call"


@pytest.mark.parametrize(("refusals", "status"), [(1, 200), (2, 400)])
async def test_a_run_that_is_refused_is_tried_once_with_no_tool_hidden(endpoint, sim, refusals, status):
    sim.inject(Refusal("invalid_argument", message="Unknown tool in header"), times=refusals)
    assert (await OpenCode(endpoint).work()).status == status
    assert [EXCLUDED in run.headers for run in sim.runs] == [True, False]


@pytest.mark.parametrize(
    ("name", "said"), [("pi", "Command timed out after 30 seconds"), ("omp", "[Command timed out after 30 seconds]")]
)
async def test_a_command_that_never_ends_is_bounded_and_the_model_is_told(endpoint, sim, name, said):
    sim.script([Shell("npm run dev"), "Done."])
    chat = endpoint.chat("s", headers={"user-agent": AGENTS[name]}, tools=functions(CATALOGUES[name]))
    asked = await chat.say("serve")
    assert 0 < asked.arguments[0]["timeout"] <= 600
    await chat.results(asked, f"listening\n\n{said}" if name == "pi" else f"{said}\nlistening").send()
    (result,) = sim.runs[0].results
    assert result.is_error and "listening" in result.text and "time" in result.text
    assert "keeps no state" in sim.runs[0].prompt.text
