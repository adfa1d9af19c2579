"""Who waits for memory, and who does not."""

import contextlib

import pytest
import trio

from cursord.api import system
from cursord.api.errors import CursordError
from cursord.control.methods import MAX_REQUEST_BYTES as LARGEST
from cursord.service import memory
from cursord.service.memory import FREE_BYTES, WAIT_SECONDS, MemoryBudget
from cursord.sessions.retention import sweeper
from tests.daemon.grpc_client import GrpcClient
from tests.gateway.client import Endpoint, http_client, http_env
from tests.support.daemon import settle


async def test_the_largest_requests_take_turns_and_ordinary_ones_pass_them(autojump_clock):
    budget = MemoryBudget()
    admitted = {}

    async def request(name, size):
        for part in range(1, 9):
            await budget.reserve_arriving(name, size * part // 8)
            await trio.lowlevel.checkpoint()
        await budget.reserve_decoded(name, size)
        admitted[name] = trio.current_time()
        await trio.sleep(10)
        budget.release(name)

    async with trio.open_nursery() as nursery:
        for name in "abcdef":
            nursery.start_soon(request, name, LARGEST)
        await trio.sleep(1)
        nursery.start_soon(request, "ordinary", 2 << 20)
    assert admitted.pop("ordinary") == 1
    assert sorted(admitted.values()) == [0, 10, 20, 30, 40, 50]


async def test_a_client_that_stalls_halfway_does_not_hold_up_the_largest_request(autojump_clock):
    budget = MemoryBudget()
    await budget.reserve_arriving("stalled", LARGEST - 1)
    await budget.reserve_arriving("other", LARGEST)
    await budget.reserve_decoded("other", LARGEST)
    assert trio.current_time() == 0


async def test_with_no_room_a_large_request_is_refused_and_a_small_one_is_not(autojump_clock):
    budget = MemoryBudget()
    await budget.reserve_arriving("stalled", LARGEST)
    await budget.reserve_arriving("stalled too", LARGEST)
    await budget.reserve_arriving("small", FREE_BYTES)
    await budget.reserve_decoded("small", FREE_BYTES)
    with pytest.raises(CursordError, match="Other large requests") as refusal:
        await budget.reserve_arriving("large", LARGEST)
    assert refusal.value.retryable
    assert trio.current_time() == WAIT_SECONDS


async def test_clients_of_every_protocol_share_the_budget_and_leave_nothing_in_it(
    clock, monkeypatch, sim, start_daemon
):
    text = "x" * (FREE_BYTES * 3 // 2)
    monkeypatch.setattr(memory, "ARRIVING_BYTES", 0)
    monkeypatch.setattr(memory, "DECODED_BYTES", 100 * len(text))  # Room for one such request at a time.
    daemon = await start_daemon(http_env(sim))
    client = await daemon.connect()
    stalled = await trio.open_unix_socket(daemon.socket)
    await stalled.send_all(text.encode())
    await daemon.settle()

    async def refused_over_http():
        answer = await endpoint.chat(system=text).say("Go.")
        assert (answer.status, answer.error["code"]) == (503, "limit_exceeded")

    async def refused_on_the_socket():
        await client.send("FindSession", system=text)
        assert (await client.read())["error"]["data"]["retryable"]

    async with http_client() as http:
        endpoint = await Endpoint(daemon, http).locate()
        with trio.fail_after(2 * WAIT_SECONDS):
            async with trio.open_nursery() as nursery:
                nursery.start_soon(refused_over_http)
                nursery.start_soon(refused_on_the_socket)
                await daemon.advance(WAIT_SECONDS + 1)
        await stalled.aclose()
        with contextlib.closing(GrpcClient(daemon.socket)) as grpc:
            for _ in range(2):
                assert (await endpoint.chat(system=text).say("Go.")).finish == "stop"
                assert await client.call("FindSession", system=text) == {}
                assert await grpc.call("FindSession", system=text) == {}


@pytest.fixture
def trims(monkeypatch):
    calls = []
    monkeypatch.setattr(system.local, "return_free_memory", lambda: calls.append(None))
    return calls


@pytest.mark.parametrize(("size", "expected"), [(LARGEST, 1), (2 << 20, 0)])
async def test_only_the_memory_of_a_huge_request_is_given_back_at_once(clock, nursery, trims, size, expected):
    budget = MemoryBudget()
    nursery.start_soon(budget.run)
    await settle()
    await budget.reserve_arriving("request", size)
    await budget.reserve_decoded("request", size)
    await settle()
    budget.release("request")
    await settle()
    assert len(trims) == expected


async def test_memory_is_given_back_after_a_sweep(start_daemon, clock, trims):
    daemon = await start_daemon()
    await daemon.advance(sweeper.PAUSE_SECONDS + 1)
    assert trims
