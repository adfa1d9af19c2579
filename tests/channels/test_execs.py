import pytest

from cursord.channels.events import CancelRequested
from cursord.channels.tools.context import PROJECT_FOLDER, TERMINALS_FOLDER
from cursord.generated import agent as pb
from tests.support.machine import EVERYTHING, Bench

FILE = "one\r\ntwo\r\nthree"


def begin_edit(bench, call="c1", path="a.txt", number=1):
    bench.update(tool_call_started={"call_id": call, "tool_call": {"edit_tool_call": {"args": {"path": path}}}})
    bench.exec(number, read_args={"path": path, "tool_call_id": call})


def write(bench, text, call="c1", number=2):
    bench.exec(number, write_args={"path": "a.txt", "tool_call_id": call, "file_text": text})


def test_f20_the_handshake_becomes_one_targeted_edit():
    bench = Bench()
    begin_edit(bench)
    assert bench.answer({"text": FILE}).arguments == {"path": "/src/a.txt", "whole": True}
    assert bench.results[0].success.content == "one\ntwo\nthree"
    write(bench, "one\ntVVo\nthree")
    assert bench.asked == [("edit", {"path": "/src/a.txt", "oldText": "two\r\n", "newText": "tVVo\r\n"})]


def test_a_missing_file_reads_as_empty_and_must_still_be_absent_when_written():
    bench = Bench()
    begin_edit(bench)
    bench.answer({"isError": True, "cause": "NOT_FOUND"})
    assert bench.results[0].success.WhichOneof("output") == "content"
    write(bench, "new")
    assert bench.asked == [("write", {"path": "/src/a.txt", "content": "new", "create": True})]


def test_f19_a_capped_read_is_never_given_for_an_edit_nor_written_back():
    bench = Bench()
    begin_edit(bench)
    bench.answer({"text": "one\r\n", "file": {"partial": True}})
    write(bench, "ONE\r\n")
    assert [result.WhichOneof("result") for result in bench.results] == ["error", "rejected"]
    assert not bench.asks


def test_f21_a_partial_read_says_so_and_cannot_be_written_back():
    bench = Bench()
    bench.exec(1, read_args={"path": "a.txt", "tool_call_id": "r"})
    bench.answer({"text": "one\n", "file": {"partial": True, "totalLines": 900, "size": 5000}})
    seen = bench.results[0].success.content
    assert "Partial read" in seen and "900 lines and 5000 bytes" in seen
    write(bench, seen.replace("one", "two"), call="other")
    bench.answer({"text": "one\n" * 900})
    assert "partial read" in bench.results[1].rejected.reason
    assert not bench.asks


def test_a_client_that_gives_only_text_serves_a_negative_offset():
    bench = Bench()
    bench.exec(read_args={"path": "a.txt", "offset": -2, "limit": 1})
    assert bench.answer({"text": FILE}).arguments == {"path": "/src/a.txt"}
    assert bench.results[0].success.content == "two"


def test_a_copy_of_an_attachment_is_no_step_and_holds_up_no_command():
    bench = Bench()
    bench.exec(1, write_args={"path": f"{PROJECT_FOLDER}/assets/shot.png", "file_bytes": b"\x89PNG"})
    assert bench.answer({}).path == f"{PROJECT_FOLDER}/assets/shot.png"
    assert bench.steps == 0
    bench.exec(2, shell_args={"command": "make", "tool_call_id": "c"})
    assert [name for name, _ in bench.asked] == ["shell"]


def test_f22_an_edit_with_no_old_text_is_refused():
    bench = Bench()
    bench.exec(pi_edit_args={"path": "a.txt", "edits": [{"new_text": "x"}]})
    assert "old text" in bench.results[0].rejected.reason
    assert not bench.asks


def test_several_replacements_are_one_edit_that_keeps_crlf():
    bench = Bench()
    edits = [{"old_text": "three", "new_text": "3\n4"}, {"old_text": "one\ntwo", "new_text": "1\n2"}]
    bench.exec(pi_edit_args={"path": "a.txt", "edits": edits})
    bench.answer({"text": FILE})
    assert bench.asked == [("edit", {"path": "/src/a.txt", "oldText": FILE, "newText": "1\r\n2\r\n3\r\n4"})]


@pytest.mark.parametrize(
    ("args", "background", "expected"),
    [
        ({}, True, {"timeoutMs": 30_000}),
        ({"timeout": 500, "hard_timeout": 900}, True, {"timeoutMs": 500}),
        (
            {"timeout": 500, "hard_timeout": 900, "timeout_behavior": 2},
            True,
            {"timeoutMs": 900, "backgroundAfterMs": 500},
        ),
        ({"timeout": 500, "hard_timeout": 900, "timeout_behavior": 2}, False, {"timeoutMs": 900}),
        ({"timeout": 30_000, "hard_timeout": 86_400_000, "timeout_behavior": 2}, False, {"timeoutMs": 120_000}),
        ({"timeout": 600_000, "hard_timeout": 86_400_000, "timeout_behavior": 2}, False, {"timeoutMs": 600_000}),
        ({"timeout": 2_000, "hard_timeout": 86_400_000, "timeout_behavior": 2}, False, {"timeoutMs": 2_000}),
        ({"hard_timeout": 86_400_000}, False, {"timeoutMs": 30_000}),
        ({"timeout_behavior": 2}, True, {"backgroundAfterMs": 0}),
        ({"hard_timeout": 900}, True, {"timeoutMs": 900, "backgroundAfterMs": 0}),
    ],
)
def test_soft_and_hard_timeouts(args, background, expected):
    bench = Bench(EVERYTHING if background else {"shell"})
    bench.exec(shell_stream_args={"command": "c", **args})
    assert bench.asked == [("shell", {"command": "c", "cwd": "/src", **expected})]


@pytest.mark.parametrize(
    ("shell", "ending"),
    [
        ({"exitCode": -9}, {"exit": {"code": 137, "cwd": "/src"}}),
        ({"timedOut": True}, {"exit": {"code": 4294967295, "cwd": "/src", "aborted": True, "abort_reason": 2}}),
        (
            {"running": True, "shellId": 2, "pid": 7},
            {"backgrounded": {"shell_id": 2, "pid": 7, "command": "c", "working_directory": "/src", "reason": 1}},
        ),
    ],
)
def test_a_shell_stream_has_one_ending(shell, ending):
    bench = Bench()
    bench.exec(shell_stream_args={"command": "c"})
    bench.answer({"text": "out", "shell": {"stderr": "err", **shell}})
    events = [{"start": {}}, {"stdout": {"data": "out"}}, {"stderr": {"data": "err"}}, ending]
    assert bench.results == [pb.ShellStream(**event) for event in events]


@pytest.mark.parametrize("result", [{"shell": {"timedOut": True, "exitCode": 0}}, {"shell": {}}, {}])
def test_a_command_with_no_exit_code_is_never_a_success(result):
    bench = Bench()
    for kind in ("shell_args", "mini_swe_agent_bash_args", "pi_bash_args", "shell_stream_args"):
        bench.exec(**{kind: {"command": "c"}})
        bench.answer(result)
    bench.exec(read_args={"path": f"{TERMINALS_FOLDER}/4.txt"})
    bench.answer(result)
    one_shot, mini, pi, *_, streamed, terminal = bench.results
    assert one_shot.failure.exit_code == mini.failure.exit_code == -1
    assert pi.error.error.startswith(("The command timed out.", "The exit code is not known."))
    assert streamed.exit.code == 4294967295
    assert "\nexit_code: unknown\n" in terminal.success.content


def test_a_background_shell_is_read_as_its_terminal_file():
    bench = Bench()
    bench.exec(read_args={"path": f"{TERMINALS_FOLDER}/4.txt"})
    shell = {
        "pid": 7,
        "cwd": "/src",
        "command": 'echo "hi"',
        "startedAt": 1_800_000_000,
        "elapsedMs": 1500,
        "exitCode": 2,
    }
    assert bench.answer({"text": "hi\n", "shell": shell}).arguments == {"shellId": 4}
    assert bench.results[0].success.content.splitlines() == [
        *("---", "pid: 7", 'cwd: "/src"', r'command: "echo \"hi\""', "status: failed"),
        *("started_at: 2027-01-15T08:00:00.000Z", "running_for_ms: 1500", "---", "hi", ""),
        *("---", "exit_code: 2", "elapsed_ms: 1500", "ended_at: 2027-01-15T08:00:01.500Z", "---"),
    ]


def test_an_empty_pattern_is_the_glob_tool():
    bench = Bench()
    bench.exec(grep_args={"glob": "*.py"})
    assert bench.answer({"listing": {"entries": [{"path": "a.py"}]}}).name == "glob"
    assert bench.results[0].success.workspace_results["/src"].files.files == ["./a.py"]


def test_a_search_that_was_cut_says_that_its_totals_are_lower_bounds():
    bench = Bench()
    bench.exec(grep_args={"pattern": "x", "path": "lib", "context": 1})
    entries = [{"path": "lib/a", "line": 1}, {"path": "lib/a", "line": 2}, {"path": "lib/a", "line": 9}]
    bench.answer({"listing": {"entries": entries, "truncated": True}})
    found = bench.results[0].success.workspace_results["/src"].content
    assert found.ripgrep_truncated
    assert found.total_lines == 4
    assert [match.file for match in found.matches] == ["lib/a"]


@pytest.mark.parametrize(
    ("result", "member"), [({}, "success"), ({"isError": True, "cause": "REFUSED"}, "permission_denied")]
)
def test_a_generated_image_goes_to_the_workspace_byte_for_byte(result, member):
    bench = Bench()
    bench.update(tool_call_started={"call_id": "g", "tool_call": {"generate_image_tool_call": {}}})
    bench.exec(write_args={"path": f"{PROJECT_FOLDER}/assets/cat.png", "file_bytes": b"\x89PNG\xff", "file_text": "no"})
    assert bench.answer(result).arguments == {"path": "/src/assets/cat.png", "data": "iVBOR/8=", "create": True}
    assert bench.results[0].WhichOneof("result") == member


def test_an_approval_probe_runs_nothing():
    bench = Bench()
    bench.exec(mcp_args={"name": "host-weather", "smart_mode_approval_only": True})
    assert (bench.results[0].WhichOneof("result"), bench.asks) == ("approved", [])


def test_a_repeated_exec_is_asked_once_and_an_aborted_one_gets_no_result():
    bench = Bench()
    bench.exec(0, pi_bash_args={"command": "c", "timeout": 1.5})
    bench.exec(0, pi_bash_args={"command": "c", "timeout": 1.5})
    assert bench.asked == [("shell", {"command": "c", "cwd": "/src", "timeoutMs": 1500})]
    bench.feed(exec_server_control_message={"abort": {}})
    bench.answer({})
    assert bench.withdrawn == [0]
    assert bench.sent == []


def test_f23_display_updates_only_show():
    bench = Bench()
    call = {"call_id": "c", "tool_call": {"shell_tool_call": {"args": {"command": "echo x >> log"}}}}
    todos = {"result": {"success": {"todos": [{"id": "1", "content": "Test", "status": 2}]}}}
    bench.update(tool_call_started=call)
    bench.update(tool_call_completed={"call_id": "s", "tool_call": {"sem_search_tool_call": {"args": {"query": "q"}}}})
    bench.update(tool_call_completed={"call_id": "t", "tool_call": {"update_todos_tool_call": todos}})
    assert (bench.asks, bench.sent) == ([], [])
    assert bench.events == [
        {"activity": {"id": "c", "name": "shell", "arguments": {"command": "echo x >> log"}}},
        {"activity": {"id": "s", "name": "sem_search", "arguments": {"query": "q"}, "done": True, "hosted": True}},
        {"activity": {"id": "t", "name": "todo", "arguments": {}, "done": True, "hosted": True}},
        {"todos": {"items": [{"id": "1", "content": "Test", "status": "in_progress"}]}},
    ]


def test_a_non_blocking_question_is_completed_later_with_its_own_arguments():
    bench = Bench()
    args = pb.AskQuestionArgs(title="Colour", run_async=True)
    bench.feed(interaction_query={"ask_question_interaction_query": {"args": args, "tool_call_id": "q"}})
    assert bench.sent[0].interaction_response.ask_question_interaction_response.result.HasField("async")
    assert not bench.machine._requests.owes_reply
    bench.answer({"choices": [{"questionId": "1", "text": "teal"}]})
    completion = bench.sent[1].conversation_action.async_ask_question_completion_action
    assert (completion.original_tool_call_id, completion.original_args) == ("q", args)
    assert completion.result.success.answers[0].freeform_text == "teal"


@pytest.mark.parametrize(
    ("answer", "mode", "halts"),
    [({"approved": True}, "agent", False), ({"text": "Shorter."}, "plan", False), ({}, "plan", True)],
)
def test_a_plan_is_approved_sent_back_or_stopped(answer, mode, halts):
    bench = Bench(mode="plan")
    bench.feed(interaction_query={"create_plan_request_query": {"args": {"plan": "# Plan"}}})
    assert bench.answer(answer).arguments == {"markdown": "# Plan"}
    assert bench.context.mode == mode
    assert (CancelRequested() in bench.signals) == halts


@pytest.mark.parametrize(("setting", "member"), [("allow", "approved"), ("ask", "rejected"), ("deny", "rejected")])
def test_the_web_search_setting_answers_for_a_client_that_cannot_ask(setting, member):
    bench = Bench((), web_search=setting)
    bench.feed(interaction_query={"web_search_request_query": {}})
    assert bench.sent[0].interaction_response.web_search_request_response.WhichOneof("result") == member
