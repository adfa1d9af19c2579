"""Files past the limits of docs/reference/limits.md."""

from cursord.channels.agent import project_folder
from cursord.channels.tools.files import MAX_EDIT
from cursord.sessions.running import store
from cursord.sim import Read, Write
from tests.support.machine import Bench
from tests.support.turns import completed


async def test_the_project_folder_refuses_a_large_file_and_lets_the_oldest_go(sim, daemon, monkeypatch):
    monkeypatch.setattr(project_folder, "FILE_BYTES", 100)
    monkeypatch.setattr(store, "FOLDER_BYTES", 250)
    sizes = {"a": 100, "b": 100, "c": 100, "d": 101}
    writes = [Write(f"{{project}}/{name}", "x" * size) for name, size in sizes.items()]
    sim.script([*writes, *(Read(f"{{project}}/{name}") for name in sizes), "Done."])
    completed(await (await daemon.connect()).turn("Go."))
    failed = [result.is_error for result in sim.runs[0].results]
    assert (failed[:4], failed[4:]) == ([False, False, False, True], [True, False, False, True])


def test_an_edit_too_large_for_one_message_never_reaches_the_client():
    bench, middle = Bench(), "x" * (MAX_EDIT // 2)
    bench.exec(pi_edit_args={"path": "a", "edits": [{"old_text": end, "new_text": "!"} for end in "<>"]})
    bench.answer({"text": f"<\n{middle}\n>"})
    assert not bench.asks and "one at a time" in str(bench.results[0])
