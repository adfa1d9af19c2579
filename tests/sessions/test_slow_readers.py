"""A reader that is far behind when its session is renamed or deleted."""

import pytest

from tests.support.rpc import RpcError
from tests.support.turns import completed

PIECES = [f"{number:04}" * 50_000 for number in range(20)]


@pytest.fixture
async def reader(sim, client, daemon):
    sim.script(PIECES)
    await client.turn("Go.")
    reader = await daemon.connect()
    await reader.call("Attach", session="s")
    await daemon.settle()
    return reader


async def test_after_a_rename_it_gets_the_rest_and_then_the_next_session_of_that_name(sim, client, reader):
    await client.call("RenameSession", session="s", name="other")
    sim.script("New.")
    await client.turn("Again.")
    assert completed(await reader.until()) == "".join(PIECES)
    assert completed(await reader.until()) == "New."


async def test_after_a_delete_it_gets_a_typed_error(client, reader):
    await client.call("DeleteSession", session="s")
    with pytest.raises(RpcError, match="deleted before") as raised:
        await reader.result(0)
    assert raised.value.code == "NOT_FOUND"
