"""The shell in an editor, with its terminals and without."""

import pytest

from cursord.sim import Shell, Wait


@pytest.fixture(params=[{"terminal": True}, {}], ids=["terminals", "own"])
async def editor(request, daemon, start_editor):
    editor = await start_editor(request.param)
    await editor.open()
    editor.picks = ["allow_once"] * 9
    return editor


async def test_state_carries_into_the_next_turn_and_the_question_names_it(sim, editor, work):
    (work / "sub").mkdir()
    sim.script([Shell("cd sub; export A=/secret"), "Done."], [Shell('echo "$PWD $A"'), "{result}"])
    await editor.prompt()
    await editor.prompt()
    assert sim.runs[-1].prompt.results[-1].text == f"{work}/sub /secret\n"
    assert "gone" not in sim.runs[-1].prompt.request
    title = editor.requests("session/request_permission")[-1]["toolCall"]["title"]
    assert title.startswith("Run a command in sub, with A changed")


@pytest.mark.slow
async def test_a_background_command_is_waited_for_and_stopped_with_its_children(sim, editor):
    server = Shell("mkfifo alive; exec 9<>alive; sleep 0.5; echo ready; sleep 600 & sleep 600", wait=0.05)
    all_ended = Shell("cat 8<>alive <alive 8>&-", wait=20)
    sim.script([server, Wait("ready"), Shell("kill {pid}"), Wait(), all_ended, "Done."])
    await editor.prompt()
    _, ready, _, ended, last = (result.text for result in sim.runs[-1].prompt.results)
    assert "The pattern matched" in ready
    assert ended.endswith(("exit code 143.", "exit code unknown."))
    assert last == ""
    assert len([call for call in editor.calls() if call["kind"] == "read"]) == 0
