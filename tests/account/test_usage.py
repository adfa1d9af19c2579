"""Context, billing, the ledger, and the plan's warnings."""

import time

import pytest

from cursord.sim.steps import Mcp, Say, Usage
from tests.account.steps import DAY, HOUR, completes, turn

EVENTS, PERIOD = "/GetFilteredUsageEvents", "/GetCurrentPeriodUsage"
BILLED = {"input_tokens": 100_000, "cache_read_tokens": 95_000, "output_tokens": 1000}
TOOL = {"name": "look", "inputSchema": {"type": "object"}}


def use(sim, **percentages):
    sim.dashboard.replies["GetCurrentPeriodUsage"]["planUsage"] |= percentages


async def total(daemon):
    (today,) = (await daemon.call("GetUsage", local=True))["byHost"]
    return today


async def unsettled(daemon):
    return (await daemon.call("GetStatus"))["sessions"].get("unsettledRuns", 0)


async def abandon_a_run(daemon, sim):
    sim.script([Say("Looking."), Mcp("look")])
    client = await daemon.connect()
    await client.start("hi", tools=[TOOL])
    await client.event("toolCall")
    await client.call("CancelTurn", session="s")
    await daemon.settle()


async def test_f28_the_context_figure_follows_the_checkpoint(start, sim):
    sim.script([Usage(150_000, {"output_tokens": 12}), "Done."])
    daemon = await start(sim.token)
    ended = await completes(daemon)
    assert ended["context"]["usedTokens"] == 150_000
    assert not ended["context"].get("stale")
    assert ended["usage"] == {"outputTokens": 12}  # What Cursor did not send stays unknown.
    assert await total(daemon) == {"runs": 1, "outputTokens": 12, "unknownRuns": 1}


async def test_f28_a_figure_from_before_the_latest_messages_is_marked_stale(start, sim):
    sim.script([Usage(150_000), "Done."])
    daemon = await start(sim.token)
    await completes(daemon)
    sim.inject("content_refused", after="text_delta")
    context = (await turn(daemon))["context"]
    assert (context["usedTokens"], context["stale"]) == (150_000, True)


async def test_f29_billed_totals_are_counted_once_and_apart_from_the_context(start, sim):
    billed = {"input_tokens": 4_100_000, "cache_read_tokens": 4_000_000, "output_tokens": 900}
    sim.script(
        [
            Usage(150_000, billed),
            *(Mcp("look", {"at": f"place {n}"}) for n in range(3)),
            Usage(150_000, billed),
            "Done.",
        ]
    )
    daemon = await start(sim.token)
    client = await daemon.connect()
    await client.start("hi", tools=[TOOL])
    for _ in range(3):
        await client.call("SubmitToolResult", session="s", callId=(await client.event("toolCall"))["toolCall"]["id"])
    ended = (await client.event("turnEnded"))["turnEnded"]
    assert (ended["context"]["usedTokens"], ended["usage"]["cacheReadTokens"]) == (150_000, 4_000_000)
    counted = await total(daemon)
    assert (counted["runs"], counted["inputTokens"], counted["cacheReadTokens"]) == (1, 100_000, 4_000_000)


async def test_f30_cached_input_is_not_counted_as_fresh_and_costs_are_estimated(start, sim):
    sim.script([Usage(counters=BILLED), "Done."])
    daemon = await start(sim.token, models={"prices": {"composer-2.5": {"input": 1, "output": 0}}})
    ended = await completes(daemon, model="opus", host="editor", session="a")
    assert ended["usage"] == {"inputTokens": 5000, "cacheReadTokens": 95_000, "outputTokens": 1000}
    for name in ("auto", "composer-2.5", "gpt-5.5@high@fast"):
        await completes(daemon, model=name, host="script", session="b")
    await daemon.settle()
    asked = len(sim.requests)

    report = await daemon.call("GetUsage", local=True)
    costs = {entry["key"]: entry.get("estimatedDollars") for entry in report["byModel"]}
    assert costs == {"claude-opus-5": 0.0975, "composer-2.5": 0.1, "auto": None, "gpt-5.5@fast": None}
    assert [(entry["key"], entry["runs"]) for entry in report["byHost"]] == [("script", 3), ("editor", 1)]
    assert [(entry["key"], entry["unpricedRuns"]) for entry in report["byDay"]] == [(time.strftime("%F"), 2)]
    assert [entry["key"] for entry in (await daemon.call("GetUsage", local=True, session="a"))["bySession"]] == ["a"]
    assert len(sim.requests) == asked


async def test_a_broken_run_is_settled_from_the_dashboard_across_a_restart(clock, start, sim):
    sim.dashboard.bills_runs = False
    daemon = await start(sim.token)
    await abandon_a_run(daemon, sim)
    await daemon.advance(5)
    assert (await total(daemon), await unsettled(daemon)) == ({"runs": 1, "unknownRuns": 1}, 1)

    await daemon.restart()
    ours = sim.runs[0].conversation_id
    sim.dashboard.add_event(ours, at=time.time() - 30, inputTokens=1)
    sim.dashboard.add_event(ours)
    sim.dashboard.add_event(ours, at=time.time() + 1, inputTokens=910, outputTokens=64, cacheReadTokens=11264)
    for _ in range(60):
        sim.dashboard.add_event("another", at=time.time() + 2, inputTokens=2)
    await daemon.advance(2)
    expected = {"runs": 1, "inputTokens": 910, "outputTokens": 64, "cacheReadTokens": 11264, "unpricedRuns": 1}
    assert (await total(daemon), await unsettled(daemon)) == (expected, 0)

    looks = len(sim.requests_to(EVENTS))
    await daemon.advance(130)
    assert len(sim.requests_to(EVENTS)) == looks


@pytest.mark.parametrize(("status", "looks", "left"), [(200, 3, 0), (403, 2, 0), (503, 3, 1)])
async def test_the_ledger_gives_up_unless_it_could_not_look(clock, start, sim, wall, status, looks, left):
    sim.override(EVENTS, status, {})
    daemon = await start(sim.token)
    await abandon_a_run(daemon, sim)
    await daemon.advance(5)
    wall(700)
    await daemon.advance(6)
    assert len(sim.requests_to(EVENTS)) == looks
    assert await unsettled(daemon) == left
    assert await total(daemon) == {"runs": 1, "unknownRuns": 1}


async def test_each_dashboard_call_may_fail_alone(start, sim):
    daemon = await start(sim.token)
    sim.dashboard.replies["get-sand-usage-status"] = {"includedLimitZero": False, "usagePercent": 12.5}
    whole = await daemon.call("GetUsage")
    assert whole["plan"] == "Pro"
    assert [window["percentUsed"] for window in whole["windows"]] == [42, 10, 12.3, 12.5, 35]
    assert not sim.requests_to("/usage-summary")
    for path in (PERIOD, "/GetHardLimit"):
        sim.override(path, 500, times=1)
        report = await daemon.call("GetUsage")
        assert (report["windows"], len(report["problems"])) == (whole["windows"], 1)
    assert len(sim.requests_to("/GetPlanInfo")) == 1


async def test_notices_come_at_80_and_100_percent_of_the_models_own_pool(start, sim, wall):
    daemon = await start(sim.token)

    async def notices_at(percent, model="opus"):
        use(sim, apiPercentUsed=percent)
        await daemon.call("GetUsage")
        return (await completes(daemon, model=model))["notices"]

    assert not await notices_at(79)
    assert not await notices_at(85, "composer-2.5")
    assert (await notices_at(85))["USAGE_HIGH"].startswith("85% of your Other Models allowance is used; it resets on ")
    assert not await notices_at(90)
    assert list(await notices_at(100)) == ["USAGE_SPENT", "ON_DEMAND"]
    wall(2 * HOUR)
    sim.dashboard.replies["GetHardLimit"] = {"noUsageBasedAllowed": True}
    assert list(await notices_at(100)) == ["USAGE_SPENT"]


async def test_the_figures_are_fetched_behind_a_turn_and_kept_until_their_period_ends(start, sim, wall):
    use(sim, autoPercentUsed=95)
    daemon = await start(sim.token)
    await completes(daemon)
    await daemon.settle()
    await daemon.restart()
    sim.hold(PERIOD)
    assert "USAGE_HIGH" in (await completes(daemon))["notices"]
    wall(21 * DAY)
    assert not (await completes(daemon))["notices"]


async def test_an_option_refuses_on_demand_turns_from_the_very_first(start, sim):
    use(sim, autoPercentUsed=100)
    daemon = await start(sim.token, account={"on_demand": "refuse"})
    assert (await turn(daemon))["error"]["code"] == "ON_DEMAND_REFUSED"
    assert not sim.runs
    await completes(daemon, model="opus")


async def test_that_option_says_when_it_has_no_figures_to_go_by(start, sim):
    sim.override(PERIOD, 500)
    assert "USAGE_UNKNOWN" in (await completes(await start(sim.token, account={"on_demand": "refuse"})))["notices"]


async def test_a_quota_error_names_the_reset_time(start, sim):
    sim.inject("allowance_spent")
    error = (await turn(await start(sim.token)))["error"]
    resets_at = int(sim.dashboard.replies["GetCurrentPeriodUsage"]["billingCycleEnd"]) / 1000
    assert error["code"] == "QUOTA_EXCEEDED"
    assert time.strftime("resets on %F at %H:%M", time.localtime(resets_at)) in error["message"]
