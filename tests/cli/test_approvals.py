"""What counts as the user's answer at a real terminal, and what they are shown before they give it."""

import time

import pytest
import trio

from cursord.api.exits import Exit
from cursord.cli.confirming import confirm
from cursord.cli.screen import PAUSE_SECONDS
from cursord.sim import Delete, Edit, Exec, Fault, Plan, Shell
from cursord.toolbox.requests import PermissionDecision

QUESTION = "[y/a/N]"


def begin(stage, command, **environ):
    """A terminal whose turn has started, under `run` or `chat`."""
    if command == "run":
        return stage.at_terminal("run", "go", "-s", "s", **environ)
    terminal = stage.at_terminal("chat", "-s", "s", **environ)
    terminal.expect(">")
    terminal.type("go\r")
    return terminal


def hold_back(stage, steps):
    """The model thinks until the function that this returns is called."""
    released = trio.Event()

    async def model(prompt):
        if prompt.results:
            return "Done."
        await released.wait()
        return steps

    def release():
        async def set_event():
            released.set()

        stage.sim.call(set_event)

    stage.sim.model = model
    return release


@pytest.mark.parametrize("command", ["run", "chat"])
@pytest.mark.slow
def test_typing_that_runs_across_a_question_does_not_answer_it(stage, command):
    release = hold_back(stage, Shell("touch made"))
    terminal = begin(stage, command)
    stage.until(lambda: stage.sim.runs)
    terminal.type("yes" if command == "chat" else "I said ")
    terminal.expect("yes" if command == "chat" else "said")
    release()
    terminal.expect(QUESTION)
    terminal.type("\r" if command == "chat" else "yes\r")
    time.sleep(2 * PAUSE_SECONDS)  # The user stops to read.
    assert not (stage.workspace / "made").exists()
    terminal.type("n not now\r")
    terminal.expect("1 tool call was refused")
    assert not (stage.workspace / "made").exists()
    assert "not now" in stage.sim.runs[0].results[0].text


@pytest.mark.slow
def test_the_draft_is_set_aside_and_comes_back(stage):
    release = hold_back(stage, Shell("touch made"))
    terminal = begin(stage, "chat")
    stage.until(lambda: stage.sim.runs)
    terminal.type("now the ")
    terminal.expect("the")
    release()
    terminal.expect("Your draft comes back")
    terminal.type("\ry\r")
    terminal.expect("% of ")
    assert (stage.workspace / "made").exists()
    terminal.type("tests\r")
    terminal.expect("Run a command")
    assert stage.sim.runs[1].text == "now the tests"


@pytest.mark.parametrize(("command", "term"), [("run", "xterm"), ("chat", "xterm"), ("chat", "dumb")])
@pytest.mark.slow
def test_an_unclear_answer_is_asked_about_and_a_delete_is_asked_for_by_itself(stage, command, term):
    (stage.workspace / "a").write_text("old\n")
    stage.sim.script([Edit("a", "old", "new"), Delete("a"), "Done."])
    terminal = begin(stage, command, TERM=term)
    for shown, answer in [("+new", "ok"), ("not a clear answer", "a"), ("y: once. a: deleting", "n")]:
        terminal.expect(shown)
        terminal.expect(QUESTION)
        terminal.type(answer + "\r")
    terminal.expect("1 tool call was refused")
    assert (stage.workspace / "a").read_text() == "new\n"
    assert term != "dumb" or b"\x1b" not in terminal.seen


@pytest.mark.parametrize("command", ["run", "chat"])
@pytest.mark.slow
def test_a_doubled_answer_settles_only_the_question_that_was_shown(stage, command):
    stage.sim.script([[Shell("touch one"), Shell("touch two")], "Done."])
    terminal = begin(stage, command)
    terminal.expect(QUESTION)
    first = "one" if b"  touch one" in terminal.seen else "two"
    terminal.type("n\x7fy\ry\r")
    terminal.expect("Run a command")
    terminal.expect(QUESTION)
    time.sleep(2 * PAUSE_SECONDS)  # The user stops to read.
    terminal.type("n\r")
    terminal.expect("1 tool call was refused")
    assert [path.name for path in stage.workspace.iterdir()] == [first]


class Answering:
    def __init__(self, answers):
        self.answers, self.said = list(answers), []

    def ask(self, *_):
        return self.answers.pop(0)

    def say(self, lines):
        self.said += lines


@pytest.mark.parametrize(
    ("answers", "decision"),
    [
        (["Y"], PermissionDecision(True)),
        ([""], PermissionDecision(False)),
        ([None], PermissionDecision(False)),
        (["No, use make"], PermissionDecision(False, reason="use make")),
        (["not that file"], PermissionDecision(False, reason="not that file")),
        (["ok", "yes please", "go ahead", "looks good", "yy", "да", "a", "y"], PermissionDecision(True)),
        (["ok", "n"], PermissionDecision(False)),
        (["不要删除", "n"], PermissionDecision(False, reason="不要删除")),
    ],
)
def test_only_a_clear_answer_settles_a_question(answers, decision):
    screen = Answering(answers)
    assert confirm(screen, [], "Allow? ") == decision
    assert screen.answers == []


def test_nothing_in_an_approval_is_hidden_or_reordered(stage):
    command = "echo שלום 👩‍💻 \u202egnp.a \u200b\u2028" + "\n" * 300 + "ls"
    stage.sim.script([Plan("Step \u2067one\u2069"), Shell(command), "Done."])
    terminal = begin(stage, "run")
    terminal.expect("Step <U+2067>one<U+2069>")
    terminal.expect("change] ")
    terminal.type("y\r")
    terminal.expect("echo שלום 👩‍💻 <U+202E>gnp.a <U+200B>")
    terminal.expect("<300 line breaks>")
    terminal.expect(QUESTION)
    terminal.type("n\r")
    assert terminal.finish() == 0
    assert not set(terminal.seen.decode()) & set("\u202e\u200b\u2028\u2067")


@pytest.fixture
def elsewhere(stage, tmp_path_factory):
    """The folder of a session named s, whose turn failed."""
    folder = tmp_path_factory.mktemp("elsewhere")
    stage.sim.script([Fault("error", "allowance_spent"), "Done."], "Done.")
    assert stage.run("run", "go", "-s", "s", cwd=folder).returncode == Exit.QUOTA
    return str(folder)


@pytest.mark.parametrize(("command", "text"), [("run", "more"), ("chat", "more"), ("chat", "/retry")])
def test_a_session_of_another_folder_goes_on_only_if_that_is_asked_for(stage, elsewhere, command, text):
    refused = stage.run(command, "-s", "s", "--yes", input=text)
    assert refused.returncode == Exit.FAILED
    assert f"works in {elsewhere}" in refused.stderr and "--any-folder" in refused.stderr
    assert len(stage.sim.runs) == 1
    assert stage.client.get_session({"session": "s"})["cwd"] == elsewhere
    assert stage.run(command, "-s", "s", "--any-folder", input=text).stdout == "Done.\n"


@pytest.mark.parametrize("command", [["run", "more"], ["chat"]])
def test_at_a_terminal_the_user_is_asked_about_another_folder(stage, elsewhere, command):
    terminal = stage.at_terminal(*command, "-s", "s")
    terminal.expect("Go on? [y/N]")
    terminal.type("y\r")
    if command == ["chat"]:
        terminal.expect(" · agent")
        terminal.type("more\r")
    terminal.expect("% of ")
    assert stage.client.get_session({"session": "s"})["cwd"] == str(stage.workspace)


def test_a_folder_reached_through_a_link_is_the_same_folder(stage, tmp_path_factory):
    link = tmp_path_factory.mktemp("links") / "project"
    link.symlink_to(stage.workspace)
    stage.client.start({"session": "s", "text": "go", "cwd": str(link)}).wait()
    assert stage.run("run", "more", "-s", "s").returncode == 0


@pytest.mark.parametrize(("command", "remedy"), [("run", "--mode agent"), ("chat", "/mode agent")])
def test_what_the_sessions_mode_refuses_is_counted_and_explained(stage, command, remedy):
    (stage.workspace / "a").write_text("old\n")
    stage.sim.script("An answer.", [Edit("a", "old", "new"), Shell("touch made"), "Done."])
    stage.run("run", "a question", "-s", "s", "--mode", "ask")
    done = stage.run(command, "-s", "s", "--yes", input="now change it")
    last = done.stderr.splitlines()[-1]
    assert done.stdout == "Done.\n"
    assert last.startswith("2 tool calls were refused (edit a: not allowed in ask mode; shell: ") and remedy in last


@pytest.mark.parametrize(("mode", "is_counted"), [("ask", True), ("agent", False)])
def test_a_subagents_refusal_is_counted_if_the_sessions_mode_caused_it(stage, mode, is_counted):
    parent = [Exec("subagent_args", {"prompt": "look around", "readonly": True}), "Done."]
    stage.sim.script(when={"delegate": parent, "look around": [Shell("touch made"), "Made."]})
    done = stage.run("run", "delegate", "--mode", mode, "--yes")
    assert len(stage.sim.runs) == 2
    assert ("1 tool call was refused (shell: not allowed in ask mode)" in done.stderr) == is_counted
