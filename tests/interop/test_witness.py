"""An independent client, pi-ai's Cursor provider, against the simulator."""

import json
import shutil
from pathlib import Path

import pytest
import trio

from cursord.sim import Mcp
from tests.support.interop import MODULES, loopback_only, program, program_env
from tests.support.sim import sim, take_violations  # noqa: F401

# Each switch that this client needs on the lenient side, with what the strict side says about it.
LENIENT = {
    "refuse_model_details": "model_details is set beside requested_model",
    "require_stream_close": "stream_close for request_context_args 0",
    "require_checkpoint_intact": "the checkpoint came back changed, or without its unknown fields",
}


async def witness(server, folder, *prompts):
    shutil.copy(Path(__file__).with_name("witness.mjs"), folder)
    (folder / "node_modules").symlink_to(MODULES)
    command = [program("bun"), "--no-install", "witness.mjs", server.url, server.token, *prompts]
    done = await trio.run_process(command, cwd=folder, env=program_env(folder), capture_stdout=True)
    return [json.loads(line) for line in done.stdout.splitlines()]


@loopback_only
async def test_a_text_turn_a_tool_round_and_a_later_turn(sim, tmp_path):  # noqa: F811
    sim.switches.set(**dict.fromkeys(LENIENT, False))
    sim.script("Bonjour.", [Mcp("add", {"a": 2, "b": 3}), "The sum is {result}."], "Au revoir.")

    turns = await witness(sim, tmp_path, "The code is 7.", "Add them.", "Goodbye.")

    assert turns == [{"text": "Bonjour."}, {"text": "The sum is 5."}, {"text": "Au revoir."}]
    assert [tool.name for tool in sim.runs[1].prompt.tools] == ["add"]
    assert "The code is 7." in sim.runs[2].prompt.text
    assert "The sum is 5." in sim.runs[2].prompt.text


@loopback_only
@pytest.mark.parametrize("strict", LENIENT)
async def test_each_lenient_switch_is_needed(sim, tmp_path, strict):  # noqa: F811
    sim.switches.set(**{name: name == strict for name in LENIENT})

    def parked_without_a_close():
        return any(LENIENT[strict] in run.owed and run.heartbeats for run in sim.runs)

    async with trio.open_nursery() as nursery:
        nursery.start_soon(witness, sim, tmp_path, "One.", "Two.")
        await sim.until(lambda: sim.violations or parked_without_a_close())
        nursery.cancel_scope.cancel()
    assert {*take_violations(sim), *sim.runs[0].owed} >= {LENIENT[strict]}
    assert not sim.runs[-1].turn_ended
