"""The inbox over the bare socket: who may answer, who may act, and what a wait costs."""

import os
import time
from pathlib import Path

import pytest
import trio

from cursord.api.errors import CursordError
from cursord.api.paths import inbox_key_file
from cursord.client import Client, Job, inbox
from cursord.client.connecting import SLOW_DIAL_INTERVAL
from cursord.client.signing import InboxKey
from cursord.sim import Mcp, Plan, Subagent
from tests.support.rpc import RpcError
from tests.support.turns import TOOLS, bodies, completed, job, one_turn, paths, submit

WORK = Mcp("work", {"job": "a"})
YES = {"approved": True, "by": "a test"}
NO = {"text": "not today", "by": "a test"}


async def own(daemon, owner):
    client = await daemon.connect()
    await client.call("Attach", session="s", runTools=True, owner=owner)
    return client


async def offered(client, kind="toolCall"):
    while not (event := await client.event(kind))[kind].get("execute"):
        pass
    return event


async def post(client, call_id, owner="first", under_way=False, **content):
    item = InboxKey().locked({"callId": call_id, "kind": "permission", "title": "Do the job", **content})
    return await client.call("PostItem", item=item, owner=owner, underWay=under_way)


async def waiting(sim, daemon, steps=(WORK, "Got: {result}"), **options):
    """An owner, its call's event, and the item that it has posted for it."""
    sim.script(list(steps), when={"Help": [WORK, "Helped."]})
    client = await own(daemon, "first")
    await client.call("StartTurn", session="s", text="Go.", tools=TOOLS, owner="first", capabilities=["subagent"])
    event = await offered(client)
    return client, event, await post(client, event["toolCall"]["id"], **options)


async def listed(daemon):
    return (await daemon.call("ListInbox")).get("items", [])


async def answer(daemon, item, given):
    await daemon.call("AnswerItem", **InboxKey().sign(item, given))


async def claim(client, item, owner):
    return await client.call("ClaimItem", id=item["id"], callId=item["callId"], owner=owner) == {}


async def test_the_first_answer_wins_and_the_journal_says_who_gave_it(sim, daemon):
    owner, _, item = await waiting(sim, daemon)
    poll = await owner.send("PostItem", item=item, owner="first", waitSeconds=300)
    assert [(each["id"], each["session"]) for each in await listed(daemon)] == [(item["id"], "s")]
    await answer(daemon, item, YES)
    await answer(daemon, item, YES)
    with pytest.raises(RpcError, match=r"RESULT_CONFLICT.*approved in a test"):
        await answer(daemon, item, NO)
    assert InboxKey().proves(item, (await owner.result(poll))["answer"])
    assert await listed(daemon) == []
    report = await daemon.call("GetJournal", session="s")
    assert report["turns"][0]["decisions"][-1]["reason"] == "approved in a test: Do the job"


async def test_nothing_that_the_socket_serves_is_enough_to_answer(sim, daemon):
    owner, _, item = await waiting(sim, daemon)
    (served,) = await listed(daemon)
    forged = {"id": item["id"], "callId": item["callId"], "approved": True, "proof": served["lock"]}
    for token in ["", "é", *(value for value in served.values() if isinstance(value, str))]:
        with pytest.raises(RpcError, match="NOT_AUTHORISED"):
            await daemon.call("AnswerItem", answer=forged, token=token)
    await post(await daemon.connect(), item["callId"], "stranger", title="Something harmless")
    assert not await claim(owner, item, "first")
    assert await listed(daemon) == [served]
    signed = InboxKey().sign(item, NO)
    await daemon.call("AnswerItem", **signed)
    assert signed["token"] not in repr([await owner.until("itemAnswered"), await post(owner, item["callId"])])


async def test_an_answer_to_what_was_shown_earlier_does_not_settle_what_is_asked_now(sim, daemon):
    owner, _, old = await waiting(sim, daemon, detail="ls")
    new = await post(owner, old["callId"], detail="rm -r .")
    with pytest.raises(RpcError, match="NOT_FOUND"):
        await answer(daemon, old, YES)
    stale = InboxKey().sign(old, YES)
    with pytest.raises(RpcError, match="NOT_AUTHORISED"):
        await daemon.call("AnswerItem", answer={**stale["answer"], "id": new["id"]}, token=stale["token"])
    assert [each["id"] for each in await listed(daemon)] == [new["id"]]


async def test_a_plan_that_waits_in_the_inbox_cannot_be_approved_past_it(sim, daemon):
    sim.script([Plan("Do it."), "Done."])
    owner = await own(daemon, "first")
    await owner.call("StartTurn", session="s", text="Go.", mode="plan", capabilities=["plan"], owner="first")
    call_id = (await offered(owner, "interaction"))["interaction"]["id"]
    item = await post(owner, call_id, kind="plan")
    yes = {"session": "s", "callId": call_id, "approved": True}
    with pytest.raises(RpcError, match="NOT_AUTHORISED"):
        await daemon.call("Answer", **yes)
    with pytest.raises(RpcError, match="NOT_AUTHORISED"):
        await daemon.call("ContinueTurn", turn={"session": "s"}, answers=[yes])
    await answer(daemon, item, NO)
    assert await claim(owner, item, "first")
    with pytest.raises(RpcError, match="NOT_AUTHORISED"):
        await daemon.call("Answer", **yes)
    await owner.call("Answer", session="s", callId=call_id, text="not today")
    assert completed(await owner.until()) == "Done."


async def test_of_two_owners_that_see_an_approval_only_one_may_act(sim, daemon):
    first, _, item = await waiting(sim, daemon)
    second = await own(daemon, "second")
    assert "redelivered" not in (await offered(second))["toolCall"]
    assert await listed(daemon) == []  # The new owner may not need to ask.
    await post(second, item["callId"], "second")
    await answer(daemon, item, YES)
    assert not await claim(first, item, "first")
    assert await claim(second, item, "second")
    second.close()
    await daemon.settle()
    with pytest.raises(RpcError, match=r"RESULT_CONFLICT.*may or may not have run"):
        await claim(first, item, "first")


async def test_a_waiting_call_goes_back_to_its_first_owner_when_the_second_leaves(sim, daemon):
    first, _, item = await waiting(sim, daemon)
    poll = await first.send("PostItem", item=item, owner="first", waitSeconds=300)
    second = await own(daemon, "second")
    await offered(second)
    await post(second, item["callId"], "second", detail="as the second sees it")
    second.close()
    await daemon.settle()
    assert [each["id"] for each in await listed(daemon)] == [item["id"]]
    await answer(daemon, item, YES)
    assert "answer" in await first.result(poll)
    assert await claim(first, item, "first")


async def test_a_denial_binds_a_new_owner_that_would_not_ask(sim, daemon):
    first, _, item = await waiting(sim, daemon)
    first.close()
    await answer(daemon, item, NO)
    events = await (await own(daemon, "second")).until()
    assert "not today" in completed(events)
    assert not any(call.get("execute") for call in bodies(events, "toolCall"))


@pytest.mark.parametrize(
    ("given", "under_way", "cause"),
    [(None, False, "WITHDRAWN"), (NO, False, "WITHDRAWN"), (YES, False, "UNKNOWN"), (None, True, "UNKNOWN")],
)
async def test_a_cancelled_call_may_have_run_only_if_it_was_cleared_to_or_had_begun(
    sim, daemon, given, under_way, cause
):
    owner, _, item = await waiting(sim, daemon, under_way=under_way)
    if given:
        await answer(daemon, item, given)
        assert await claim(owner, item, "first")
    await daemon.call("CancelTurn", session="s")
    result = (await owner.event("toolResult"))["toolResult"]
    assert result["cause"] == cause
    assert ("may or may not" in result["text"]) == (cause == "UNKNOWN")
    assert await listed(daemon) == []
    with pytest.raises(RpcError, match="NOT_FOUND"):
        await claim(owner, item, "first")


@pytest.mark.parametrize("step", [WORK, Subagent("Help.")], ids=["own", "subagent's"])
async def test_a_wait_through_a_night_and_a_restart_opens_no_run(clock, sim, daemon, step):
    owner, event, item = await waiting(sim, daemon, [step, "Done."])
    runs = len(sim.runs)
    await daemon.restart()
    owner = await own(daemon, "first")
    await offered(owner)
    await daemon.settle()
    clock.jump(14 * 3600)
    await daemon.advance(60)
    assert len(sim.runs) == runs
    assert [each["session"] for each in await listed(daemon)] == ["s"]
    await answer(daemon, item, YES)
    assert await claim(owner, item, "first")
    await submit(owner, event)
    while (events := await owner.until())[-1]["session"] != "s":
        pass
    assert completed(events) == "Done."


async def test_an_item_with_the_daemons_secret_comes_back_without_it(sim, daemon):
    _, _, item = await waiting(sim, daemon, detail=f"TOKEN={sim.token}")
    assert "secret hidden" in item["detail"]
    assert "lock" not in item
    assert await listed(daemon) == []


@pytest.mark.parametrize("wrong", [{"id": "x"}, {"title": ""}, {"answer": YES}, {"detail": "x" * (5 << 20)}])
async def test_a_malformed_item_is_refused(sim, daemon, wrong):
    owner, _, item = await waiting(sim, daemon)
    with pytest.raises(RpcError, match=r"INVALID_ARGUMENT|LIMIT_EXCEEDED"):
        await owner.call("PostItem", item={**item, **wrong}, owner="first")


async def test_a_call_that_no_client_was_given_is_not_said_to_have_run(sim, daemon, client):
    sim.script([WORK, "Done."])
    await client.call("Attach", session="s")
    await client.call("StartTurn", session="s", text="Go.", tools=TOOLS)
    await client.event("toolCall")
    await client.call("CancelTurn", session="s")
    assert "was not run" in (await client.event("toolResult"))["toolResult"]["text"]


async def test_an_answer_during_a_handover_counts_once_the_new_owner_asks_the_same(sim, daemon):
    first, _, item = await waiting(sim, daemon)
    second = await own(daemon, "second")
    await offered(second)
    assert (await daemon.call("ListInbox", id=item["id"]))["items"]
    answering = await first.send("AnswerItem", **InboxKey().sign(item, NO))
    await daemon.settle()
    assert "answer" not in await post(second, item["callId"], "second")
    await first.result(answering)
    assert (await post(second, item["callId"], "second"))["answer"]["text"] == "not today"


async def test_an_approval_is_not_handed_to_an_item_that_only_shares_its_id(sim, daemon):
    owner, _, item = await waiting(sim, daemon)
    namesake = {**item, "lock": item["id"].ljust(len(item["lock"]), "0")}  # An id is short enough to be matched.
    await answer(daemon, item, YES)
    assert "answer" not in await owner.call("PostItem", item=namesake, owner="first")
    assert [each["lock"] for each in await listed(daemon)] == [namesake["lock"]]
    await post(owner, item["callId"])
    assert [each["lock"] for each in await listed(daemon)] == [item["lock"]]


async def test_a_new_message_does_not_end_a_turn_whose_owner_is_on_its_way_back(clock, sim, daemon):
    _, _, item = await waiting(sim, daemon)
    await daemon.restart()
    other = await daemon.connect()
    starting = await other.send("StartTurn", session="s", text="Something else.")
    await daemon.advance(2 * SLOW_DIAL_INTERVAL)
    await own(daemon, "first")
    with pytest.raises(RpcError, match="SESSION_BUSY"):
        await other.result(starting)
    assert [each["id"] for each in await listed(daemon)] == [item["id"]]


async def test_a_new_message_ends_a_turn_whose_owner_does_not_come_back(clock, sim, daemon):
    await waiting(sim, daemon)
    await daemon.restart()
    other = await daemon.connect()
    starting = await other.send("StartTurn", session="s", text="Something else.")
    await daemon.advance(5)
    assert (await other.result(starting))["turnId"] == "t2"
    assert await listed(daemon) == []


async def test_a_prompt_alone_cannot_clear_a_call_that_the_journal_has_as_not_run(sim, daemon):
    _, event, _ = await waiting(sim, daemon)
    client = Client(daemon.socket, autostart=False)
    asking = Job("s", event["toolCall"], owner="first")

    def spoil(item):
        """An answer with no proof has the user asked afresh, and by then the inbox is out of order."""
        signed = InboxKey().sign(item, YES)
        client.answer_item({**signed, "answer": {**signed["answer"], "proof": ""}})
        Path(inbox_key_file()).write_text("")

    item = {"kind": "permission", "title": "Do the job"}
    with pytest.raises(CursordError, match="is damaged"):
        await trio.to_thread.run_sync(inbox.ask, client, asking, item, lambda _: YES, spoil)


async def test_a_wait_with_no_client_outlives_expiry_and_eviction(clock, sim, daemon, monkeypatch):
    await daemon.restart(journal={"budget_mib": 1})

    @sim.raw
    async def passes_the_budget(run):
        blob = await run.set_blob(os.urandom(1_100_000))
        await run.checkpoint(turns=await one_turn(run), root_prompt_messages_json=[blob])
        await run.exec(**job("a", "c1"))

    owner, event, item = await waiting(sim, daemon)
    await daemon.settle()
    owner.close()
    later = time.time() + 400 * 86_400
    monkeypatch.setattr(time, "time", lambda: later)
    await daemon.restart()
    await daemon.advance(31)
    assert "evict" in await paths(await daemon.connect())
    await answer(daemon, item, YES)
    sim.model = lambda prompt: "Done."
    owner = await own(daemon, "second")
    assert (await offered(owner))["toolCall"]["approvedEarlier"]
    assert await claim(owner, item, "second")
    await submit(owner, event, "did the job")
    assert completed(await owner.until()).endswith("Done.")
    assert "did the job" in sim.runs[-1].prompt.text
