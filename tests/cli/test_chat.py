"""`cursord chat`, through pipes and at a terminal."""

import stat

import pytest

from cursord.api.exits import Exit
from cursord.sim import Edit, Mcp, Pause
from tests.support.projects import write


def test_through_pipes_each_line_is_a_message_or_a_command(stage):
    model = next(model["name"] for model in stage.client.list_models()["models"] if model.get("fast"))
    lines = [
        "one",
        "/model",
        f"/model {model}",
        "/fast",
        "/mode ask",
        "/etc/hosts",
        "/compact",
        "/usage",
        "/quit",
        "two",
    ]
    done = stage.run("chat", "-s", "s", input="\n".join(lines))
    assert done.returncode == 0, done.stderr
    assert done.stdout == "The simulated model heard: one\nThe simulated model heard: /etc/hosts\n"
    assert "summarised" in done.stderr and "Through this machine" in done.stderr and "\x1b" not in done.stderr
    session = stage.client.get_session({"session": "s"})
    assert (session["model"], session["modelOptions"]["fast"], session["mode"]) == (model, True, "ask")


def test_at_a_terminal_the_user_steers_approves_cancels_and_leaves(stage, home):
    (stage.workspace / "a").write_text("old\n")
    stage.sim.script([Edit("a", "old", "new"), "It is **changed**."], ["Thinking\n\n", Pause(3600)])
    terminal = stage.at_terminal("chat", "-s", "s")
    terminal.expect("context unknown")
    terminal.type("change\\\rit\r")
    terminal.expect("\x1b[32m  +new")
    terminal.expect("[y/a/N]")
    terminal.type("y\r")
    terminal.expect("It is \x1b[1mchanged")
    terminal.expect("% of ")
    assert stage.sim.runs[-1].text == "change\nit"
    assert (stage.workspace / "a").read_text() == "new\n"

    terminal.type("more\r")
    terminal.expect("Thinking")
    terminal.type("and faster\r")
    stage.until(lambda: "and faster" in str(stage.sim.runs[-1].steers))
    terminal.type("\x03")
    terminal.expect("The turn was cancelled.")
    terminal.type("\x04")
    assert terminal.finish() == 0
    history = home / "chat-history"
    assert "+more" in history.read_text() and stat.S_IMODE(history.stat().st_mode) == 0o600


def test_a_resumed_session_opens_with_its_last_exchanges(stage):
    def look():
        return "a long result"

    stage.sim.script([Mcp("look"), "Answer to **{request}**"])
    for text in ("first", "second", "third", "fourth"):
        stage.client.ask(text, session="s", tools=[look]).wait()
    terminal = stage.at_terminal("chat", "-s", "s")
    for shown in ("`cursord sessions show s`", "> second", "• look", "Answer to \x1b[1msecond", "\x1b[1mfourth"):
        terminal.expect(shown)
    terminal.expect("% of ")
    terminal.type("/quit\r")
    assert terminal.finish() == 0
    assert b"first" not in terminal.seen and b"a long result" not in terminal.seen


@pytest.mark.parametrize(
    ("lines", "problem"),
    [
        ("/model opsu", "nearest are: opus"),
        ("/model opus@fast", "does not come as @fast"),
        ("/model opus\n/fast", "claude-opus-5 has no fast tier"),
        ("/compact", "nothing to compact yet"),
    ],
)
def test_a_command_that_cannot_work_is_refused_at_once(stage, lines, problem):
    done = stage.run("chat", input=lines)
    assert done.returncode == Exit.USAGE and problem in done.stderr


def test_piped_text_runs_no_command_and_attaches_no_file(stage):
    (stage.workspace / "a").write_text("content")
    done = stage.run("chat", "first", input="!touch made\n/clear\nsee @a\n")
    assert done.returncode == 0, done.stderr
    assert [run.text for run in stage.sim.runs] == ["first", "!touch made", "see @a"]
    assert not (stage.workspace / "made").exists()
    assert len(stage.client.list_sessions()["sessions"]) == 2


@pytest.mark.slow
@pytest.mark.parametrize("term", ["xterm", "dumb"])
def test_a_prompt_that_was_not_typed_attaches_no_file_from_outside(stage, tmp_path_factory, term):
    (stage.workspace / "a").write_text("badger")
    letter = tmp_path_factory.mktemp("outside") / "letter"
    letter.write_text("aardvark")
    stage.sim.script(["First."])
    terminal = stage.at_terminal("chat", f"See @a and @{letter}", TERM=term)
    terminal.expect("First.")
    assert "badger" in stage.sim.runs[0].prompt.text
    assert "aardvark" not in stage.sim.runs[0].prompt.text


@pytest.mark.slow
@pytest.mark.parametrize("command", ["run", "chat"])
def test_a_session_begun_by_a_command_is_titled_with_what_was_typed(stage, command):
    write(stage.workspace, {".cursor/commands/review.md": "Look hard at $ARGUMENTS."})
    done = stage.run(command, "-s", "s", "/review a.py", input="")
    assert "Look hard at a.py." in done.stdout
    assert stage.client.get_session({"session": "s"})["title"] == "/review a.py"
