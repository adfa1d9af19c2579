"""How often a turn waits for the disk."""

import pytest
import trio

from cursord.api.errors import Code, CursordError
from cursord.journal import Journal
from cursord.sim import Mcp
from tests.support.rpc import RpcError
from tests.support.turns import TOOLS, bodies


class SlowDisk:
    """Holds every synced commit until `ready` is set, and counts them."""

    def __init__(self, monkeypatch):
        self.ready = trio.Event()
        self.syncs = 0
        self.failing_sync = None
        commit = Journal.commit

        async def slowly(journal, changes):
            if changes.durable:
                self.syncs += 1
                if self.syncs == self.failing_sync:
                    raise CursordError(Code.STORAGE, "The disk is full.")
                await self.ready.wait()
            await commit(journal, changes)

        monkeypatch.setattr(Journal, "commit", slowly)


@pytest.fixture
async def calls(sim, daemon, client):
    """The ids of ten parallel calls. An eleventh keeps the turn from ending."""
    sim.script([[Mcp("work", {"job": str(number)}) for number in range(11)], "Done."])
    await client.start("Go.", tools=TOOLS)
    ids = [(await client.event("toolCall"))["toolCall"]["id"] for _ in range(11)]
    await daemon.settle()
    return ids[:10]


@pytest.fixture
def disk(calls, monkeypatch):
    return SlowDisk(monkeypatch)


async def send_result(client, call_id, text="ok"):
    return await client.send("SubmitToolResult", session="s", callId=call_id, text=text)


async def outcome(client, request):
    try:
        return await client.result(request)
    except RpcError as error:
        return error.code


async def test_results_that_come_during_a_sync_share_the_next_and_keep_their_order(daemon, client, calls, disk):
    requests = [await send_result(client, call) for call in calls]
    look = await client.send("GetSession", session="s")
    await daemon.settle()
    disk.ready.set()
    assert [await client.result(each) for each in requests] == [{}] * len(calls)
    assert len((await client.result(look))["openCalls"]) == 1
    assert disk.syncs <= 2
    assert [(await client.event("toolResult"))["toolResult"]["callId"] for _ in calls] == calls


@pytest.mark.parametrize(("claims", "read_only", "syncs"), [(True, False, 0), (True, True, 1), (False, False, 1)])
async def test_a_call_is_synced_at_once_unless_a_claim_will_follow(sim, client, monkeypatch, claims, read_only, syncs):
    disk = SlowDisk(monkeypatch)
    disk.ready.set()
    sim.script([Mcp("work", {}), "Done."])
    await client.call("Attach", session="s", runTools=True, owner="host", claimsSteps=claims)
    await client.call("StartTurn", session="s", text="Go.", tools=[{**TOOLS[0], "readOnly": read_only}])
    call = (await client.event("toolCall"))["toolCall"]
    assert disk.syncs == syncs
    assert await client.call("ClaimSteps", session="s", owner="host", steps={call["id"]: 0}) == {}
    assert disk.syncs == syncs + 1


@pytest.mark.parametrize("owner", ["host", ""])
async def test_a_call_is_synced_before_it_goes_to_a_client_that_will_not_claim_it(sim, daemon, monkeypatch, owner):
    disk = SlowDisk(monkeypatch)
    disk.ready.set()
    sim.script([Mcp("work", {}), "Done."])
    first = await daemon.connect()
    await first.call("Attach", session="s", runTools=True, owner=owner, claimsSteps=True)
    await first.call("StartTurn", session="s", text="Go.", tools=[{**TOOLS[0], "readOnly": False}])
    await first.event("toolCall")
    second = await daemon.connect()
    await second.call("Attach", session="s", runTools=True, owner=owner)
    assert (await second.event("toolCall"))["toolCall"]["execute"]
    assert disk.syncs


async def test_a_refused_result_costs_those_beside_it_nothing(daemon, client, calls, disk):
    first, second, third, *_ = calls
    sent = [(first, "a"), (second, "b"), ("unknown", "c"), (second, "other"), (second, "b"), (third, "d")]
    requests = [await send_result(client, *each) for each in sent]
    await daemon.settle()
    disk.ready.set()
    assert [await outcome(client, each) for each in requests] == [{}, {}, "NOT_FOUND", "RESULT_CONFLICT", {}, {}]
    assert [(await client.event("toolResult"))["toolResult"]["text"] for _ in range(3)] == ["a", "b", "d"]


async def test_a_result_whose_shared_commit_failed_is_acknowledged_only_if_it_is_on_record(daemon, client, calls, disk):
    disk.failing_sync = 2
    requests = {calls[0]: await send_result(client, calls[0])}
    await daemon.settle()
    requests |= {call: await send_result(client, call) for call in calls[1:]}
    await daemon.settle()
    disk.ready.set()
    outcomes = {call: await outcome(client, request) for call, request in requests.items()}
    recorded = {result["callId"] for result in bodies(await client.until(), "toolResult") if result["text"] == "ok"}
    assert outcomes[calls[1]] == "STORAGE"
    assert {call for call in calls if outcomes[call] == {}} <= recorded
