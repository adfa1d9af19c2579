"""The user's own commands and rules, in an editor."""

from cursord.sim import Read
from tests.support.projects import write


async def test_commands_are_offered_and_filled_in_and_a_subfolders_rules_arrive(sim, daemon, start_editor, work):
    files = {
        ".cursor/commands/review.md": "---\nargument-hint: [file]\n---\nReview $1.",
        ".cursor/commands/usage.md": "Not the built-in one.",
        "api/AGENTS.md": "API-RULE",
        "api/a": "x",
    }
    write(work, files)
    sim.script([Read("api/a"), "Done."])
    editor = await start_editor()
    await editor.open()
    await editor.until("available_commands_update")
    *ours, review = editor.updates("available_commands_update")[0]["availableCommands"]
    assert review == {"name": "review", "description": "Review $1.", "input": {"hint": "[file]"}}
    assert [command["name"] for command in ours].count("usage") == 1

    await editor.prompt("/usage")
    await editor.prompt("/review api/a")
    (run,) = sim.runs
    assert run.text == "Review api/a."
    assert "API-RULE" in run.prompt.text
