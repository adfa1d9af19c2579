"""`cursord chat` as a person uses it, in tmux."""

import re

import pytest

from cursord.sim import Edit, Pause, Shell
from cursord.toolbox.process_groups import has_processes
from tests.support.daemon import CURSORD
from tests.support.interop import loopback_only
from tests.support.projects import write

ASKING = "Allow? [y/a/N]\n"
PNG = b"\x89PNG\r\n\x1a\n" + bytes(40)


@pytest.fixture
def chat(stage, tmux):
    def start(*arguments, **size):
        tmux.start([*CURSORD, "chat", *arguments], stage.workspace, **size)
        tmux.expect("cursord chat in")
        tmux.until(lambda history: history.rstrip().endswith((">", ASKING.strip())))
        return tmux

    return start


def idle_after(terminal, text):
    return terminal.until(lambda history: text in history and "working:" not in history and " · agent" in history)


@loopback_only
def test_esc_interrupts_and_keeps_the_draft_while_alt_enter_and_arrows_do_not(stage, chat):
    stage.sim.script(["Thinking\n", Pause(3600)], "Done.")
    terminal = chat("go", "on")
    terminal.expect("Thinking")
    terminal.type("one")
    terminal.press("M-Enter", "t", "o", "Left", "w")
    assert "cancelled" not in terminal.expect("two")
    terminal.press("Escape")
    idle_after(terminal, "The turn was cancelled.")
    terminal.press("Enter")
    idle_after(terminal, "Done.")
    assert stage.sim.runs[0].text == "go on"
    assert stage.sim.runs[1].text.endswith("one\ntwo")


@loopback_only
def test_at_completes_and_attaches_all_but_protected_files(stage, chat, tmp_path_factory):
    outside = tmp_path_factory.mktemp("outside") / "diary"
    outside.write_text("SECRET")
    files = {"src/my notes.md": "the notes", "notes.env": "SECRET", "hid/notes": "SECRET", ".cursorignore": "hid/"}
    write(stage.workspace, files)
    (stage.workspace / "shot.png").write_bytes(PNG)
    (stage.workspace / "link").symlink_to(outside)
    terminal = chat()
    terminal.type("see @note")
    menu = terminal.expect("src/my notes.md")
    assert "notes.env" not in menu and "hid/" not in menu
    terminal.press("Tab")
    terminal.expect('see @"src/my notes.md"')
    terminal.press("Enter")
    terminal.enter("and @shot.png, @notes.env @hid/notes @link @property now")
    shown = idle_after(terminal, "% of ")
    (run,) = stage.sim.runs
    assert "the notes" in run.text and "SECRET" not in run.text
    assert len(run.prompt.images) == 1
    assert re.findall(r"(\S+) is not attached", shown) == ["notes.env", "hid/notes", "link"]


@loopback_only
def test_the_model_learns_of_a_command_with_the_next_message_unless_it_prints_a_secret(stage, chat):
    write(stage.workspace, {".env": "KEY=hunter2\n"})
    terminal = chat()
    terminal.enter("!seq 1001 1040; exit 3")
    assert "\n1020\n" in idle_after(terminal, "Exit status 3.")
    terminal.enter("!cat .env")
    idle_after(terminal, "The model does not get this")
    terminal.enter("!echo sta''rted; sleep 3600")
    terminal.expect("started")
    terminal.press("Escape")
    idle_after(terminal, "It was stopped.")
    assert not stage.sim.runs
    terminal.enter("why?")
    idle_after(terminal, "% of ")
    terminal.enter("and now?")
    idle_after(terminal, "heard: and now?")
    first, second = (run.text for run in stage.sim.runs)
    assert "1040\n[Exit status 3.]" in first and "hunter2" not in first
    assert second == "and now?"


@loopback_only
def test_clear_starts_afresh_and_resume_finds_the_way_back(stage, chat):
    stage.sim.script("Noted.")
    for name in ("apples", "pears", "plums"):
        stage.client.start({"session": f"s-{name[:3]}", "text": f"about {name}", "cwd": str(stage.workspace)}).wait()
    terminal = chat("-s", "s-app", "--mode", "ask")
    terminal.enter("/clear")
    terminal.expect("/resume s-app goes back")
    terminal.enter("hello")
    terminal.until(lambda history: history.count("Noted.") == 2 and "working:" not in history)
    assert "apples" not in stage.sim.runs[-1].prompt.text
    assert " · ask · " in terminal.screen()

    terminal.enter("/resume")
    terminal.expect("3 of 3")
    terminal.press("Escape")
    terminal.until(lambda history: "3 of 3" not in history)
    terminal.enter("/resume")
    terminal.expect("3 of 3")
    terminal.type("S-P about")
    terminal.expect("2 of 3")
    terminal.press("Down", "Enter")
    idle_after(terminal, "> about pears")
    terminal.enter("more")
    terminal.expect("> more\nNoted.")
    assert stage.client.get_session({"session": "s-pea"})["turns"] == 2


@loopback_only
@pytest.mark.parametrize("command", ["chat", "run"])
def test_one_key_answers_but_the_first_letter_of_a_sentence_does_not(stage, tmux, command):
    write(stage.workspace, {"long.txt": "old\n"})
    stage.sim.script([Edit("long.txt", "old", "new\n" * 60), Shell("touch made"), "Done."])
    tmux.start([*CURSORD, command, "go"], stage.workspace)
    tmux.expect(ASKING)
    assert "Edit long.txt" in tmux.screen()
    tmux.press("y")
    tmux.until(lambda history: "  touch made" in history and history.rstrip().endswith(ASKING.strip()))
    tmux.type("actually")
    tmux.press(*["BSpace"] * 7)
    tmux.until(lambda history: history.rstrip().endswith("N] a"))
    tmux.enter("sk me first")
    tmux.expect("1 tool call was refused")
    assert "new" in (stage.workspace / "long.txt").read_text()
    assert "ask me first" in stage.sim.runs[-1].prompt.results[-1].text
    assert not (stage.workspace / "made").exists()


@loopback_only
@pytest.mark.parametrize("command", ["chat", "run"])
def test_a_question_that_is_withdrawn_leaves_the_screen(stage, tmux, command):
    stage.sim.script([Shell("touch made")])
    tmux.start([*CURSORD, command, "go", "-s", "s"], stage.workspace)
    tmux.expect(ASKING)
    stage.client.cancel_turn({"session": "s"})
    tmux.until(lambda history: "cancelled" in history and "Allow?" not in history)


@loopback_only
def test_a_message_that_steers_takes_its_file_along_without_printing_it(stage, chat):
    write(stage.workspace, {"a.txt": "the content"})
    stage.sim.script(["Thinking\n", Pause(3600)])
    terminal = chat("go")
    terminal.expect("Thinking")
    terminal.enter("use @a.txt too")
    stage.until(lambda: "the content" in str(stage.sim.runs[0].steers))
    terminal.press("Escape")
    assert "the content" not in idle_after(terminal, "cancelled")


@loopback_only
def test_long_output_is_folded_and_can_be_opened(stage, chat):
    stage.sim.script([Shell("seq 1001 1500"), "Done."])
    terminal = chat("go", "--yes")
    shown = idle_after(terminal, "Done.")
    assert "\n1005\n[490 lines are folded. Ctrl-O or /output 1 opens it.]\n1496\n" in shown
    terminal.press("C-o")
    terminal.expect("".join(f"{number}\n" for number in range(1001, 1501)))


@loopback_only
def test_background_commands_are_listed_and_leaving_says_what_it_stops(stage, chat):
    stage.sim.script([Shell("sleep 3601", wait=0.1), "Done."])
    terminal = chat("go", "-s", "s", "--yes")
    idle_after(terminal, "`sleep 3601` runs in the background")
    terminal.enter("!sleep 3602 >/dev/null 2>&1 &")
    idle_after(terminal, "2>&1 &` runs")
    terminal.enter("/jobs")
    first, second = re.findall(r"(\d+)  sleep", terminal.expect("/stop PID"))
    terminal.enter(f"/stop {first}")
    idle_after(terminal, "Stopped `sleep 3601")
    assert not has_processes(int(first))
    terminal.press("C-d")
    shown = terminal.expect("exited with 0")
    assert "Stopping `sleep 3602" in shown
    assert "To come back: cursord chat -s s" in shown
    assert not has_processes(int(second))


@loopback_only
def test_text_wraps_at_words_at_any_width(stage, chat):
    words = ["__init__.py", *(f"word{number}" for number in range(60))]
    stage.sim.script(" ".join(words))
    terminal = chat("go", height=40)
    idle_after(terminal, "word59")
    for width in (80, 37, 120, 50, 100):
        terminal.resize(width, 40)

        def is_wrapped(_, width=width):
            screen = terminal.screen()
            rows = [row for row in screen.split("\n") if re.search(r"word\d", row)]
            is_full = all(width - len(" word00") < len(row) <= width for row in rows[:-1])
            return " ".join(rows).split() == words and is_full and screen.count(" · agent") == 1

        terminal.until(is_wrapped)


@loopback_only
def test_ctrl_c_at_a_question_of_run_leaves_the_terminal_as_it_was(stage, tmux):
    stage.sim.script([Shell("touch made")])
    tmux.start(
        ["sh", "-c", 'stty -g; trap : INT; "$@"; stty -g; echo over', "sh", *CURSORD, "run", "go"], stage.workspace
    )
    tmux.expect(ASKING)
    tmux.press("C-c")
    before, after = re.findall(r"(?m)^\w+:\w+:\w+:\w+:", tmux.expect("over"))
    assert before == after
