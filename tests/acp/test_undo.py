"""/diff, /undo and /redo in an editor."""

from pathlib import Path

import pytest

from cursord.sim import Edit, Shell, Write
from tests.acp.editor import Editor, Refused
from tests.support.undoing import Workspace

LINES = "".join(f"line {number}\n" for number in range(1, 11))


class Normalising(Editor):
    """Like Zed, it hides a file's line endings, puts them back and saves. It also formats."""

    async def _answer(self, method, params):
        if method == "fs/read_text_file":
            return {"content": Path(params["path"]).read_text()}
        if method == "fs/write_text_file":
            Path(params["path"]).write_text(params["content"].replace("NEW", "new"), newline="\r\n")
            return {}
        return await super()._answer(method, params)


async def test_an_edit_in_a_buffer_is_undone_there_and_unsaved_typing_stays(sim, editor, work):
    (work / "f").write_text(LINES)
    buffer = str(work / "f")
    editor.buffers[buffer] = f"before\n{LINES}"
    editor.picks = ["allow_always"]
    sim.script([Edit("f", "line 5", "ours"), Write("new", "x\n"), "Done."])
    await editor.prompt()
    assert "Changed 2 files: f, new" in editor.text("agent_thought")
    editor.buffers[buffer] += "after\n"
    await editor.prompt("/diff")
    assert "```diff\ndiff --git a/f b/f\n" in editor.text()
    assert "-line 5\n+ours\n" in editor.text()
    await editor.prompt("/undo")
    assert editor.buffers == {buffer: f"before\n{LINES}after\n", str(work / "new"): ""}
    await editor.prompt("/redo")
    assert editor.buffers[buffer] == f"before\n{LINES}after\n".replace("line 5", "ours")


async def test_what_an_editor_really_saved_is_undone_to_the_byte_and_commands_are_confirmed(
    sim, daemon, start_editor, work
):
    files = Workspace(work)
    files.commit({"f": LINES.replace("\n", "\r\n"), "gone": "x\n"})
    before = files.tree()
    editor = await start_editor(kind=Normalising)
    await editor.open()
    editor.picks = ["allow_once", "allow_once", "reject_once", "allow_once"]
    sim.script([Edit("f", "line 5", "NEW"), Shell("rm gone"), "Done."])
    await editor.prompt()
    with pytest.raises(Refused, match="not confirmed"):
        await editor.prompt("/undo")
    assert "  create  gone\n" in editor.text()
    await editor.prompt("/undo t1")
    assert files.tree() == before
