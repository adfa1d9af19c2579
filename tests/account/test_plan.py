"""The dashboard's replies, read as windows; and its events, shared out among Runs."""

from datetime import UTC, datetime

import pytest

from cursord.account.dashboard import BilledEvent
from cursord.account.plan import OnDemand, period_from_summary, read_grok_bot, read_plan
from cursord.journal.usage import BilledRun
from cursord.sessions.retention.ledger import match_events

RESET = datetime(2026, 11, 1, tzinfo=UTC).timestamp()
INFO = {"planInfo": {"planName": "Pro", "includedAmountCents": 2000, "billingCycleEnd": "1793491200000"}}
PERIOD = {
    "billingCycleEnd": "1793491200000",
    "planUsage": {
        "totalSpend": 840,
        "limit": 2000,
        "autoPercentUsed": 42,
        "apiPercentUsed": "10",
        "totalPercentUsed": 35,
    },
    "spendLimitUsage": {"individualLimit": 1000, "individualUsed": 123, "limitType": "user"},
    "autoBucketModels": ["default", "composer-2.5", "cursor-vega-1-high"],
}
WINDOWS = [
    {"name": "Cursor Models", "percentUsed": 42, "resetsAt": RESET},
    {"name": "Other Models", "percentUsed": 10, "resetsAt": RESET},
    {"name": "On-demand", "percentUsed": 12.3, "spentDollars": 1.23, "limitDollars": 10, "resetsAt": RESET},
    {"name": "Total", "percentUsed": 35, "resetsAt": RESET},
]
GROK_BOT = {"includedLimitZero": False, "usagePercent": 12.5, "nextResetTimestampUtc": "2026-11-01T00:00:00.000Z"}


def test_the_worked_example():
    assert read_plan(INFO, PERIOD, {"hardLimit": 10}).windows() == WINDOWS


def test_the_websites_summary_gives_the_same_windows():
    usage = {"plan": PERIOD["planUsage"], "onDemand": {"enabled": True, "used": 123, "limit": 1000}}
    summary = {"billingCycleEnd": "2026-11-01T00:00:00.000Z", "individualUsage": usage}
    assert read_plan({}, period_from_summary(summary), None).windows() == WINDOWS


@pytest.mark.parametrize(
    ("limits", "hard_limit", "expected"),
    [
        ({"limitType": "team", "individualLimit": 500}, {"noUsageBasedAllowed": True}, OnDemand("fixed", 1, 5)),
        ({"limitType": "team", "individualLimit": 0}, {"hardLimit": 9}, OnDemand("disabled")),
        ({"limitType": "team", "pooledLimit": 900}, {}, OnDemand("disabled")),
        ({"limitType": "team", "pooledLimit": "900", "pooledUsed": "300"}, None, OnDemand("fixed", 3, 9)),
        ({"limitType": "team"}, {"hardLimit": 9}, OnDemand("unlimited", 1)),
        ({"limitType": "team"}, None, OnDemand("unknown")),
        ({"individualLimit": 500}, None, OnDemand("fixed", 1, 5)),
        ({}, None, OnDemand("unknown")),
        ({"individualLimit": 500}, {"noUsageBasedAllowed": True, "hardLimit": 9}, OnDemand("disabled")),
        ({}, {"hardLimit": 2147483647}, OnDemand("unlimited", 1)),
        ({"individualLimit": 500}, {"hardLimit": "9"}, OnDemand("fixed", 1, 9)),
        ({}, {}, OnDemand("disabled")),
    ],
)
def test_the_on_demand_table(limits, hard_limit, expected):
    assert read_plan({}, {"spendLimitUsage": {"individualUsed": 100, **limits}}, hard_limit).on_demand == expected


def test_absent_percentages_are_zero_and_an_enterprise_plan_has_no_windows():
    assert [window["percentUsed"] for window in read_plan(INFO, {"planUsage": {}}, {}).windows()] == [0, 0, 0]
    assert read_plan(INFO, {}, {"hardLimit": 10}).windows() == []


def test_a_merged_plan_has_one_pool_with_its_own_reset():
    plan = read_plan({"isMerged": True, "planInfo": {"includedUsageResetsAt": "5000"}}, PERIOD, {})
    assert plan.windows(read_grok_bot(GROK_BOT)) == [{"name": "Total", "percentUsed": 35, "resetsAt": 5}]
    assert plan.pool_of("composer-2.5") == "Total"


@pytest.mark.parametrize(("hard_limit", "order"), [(10, ["On-demand", "Grok Bot"]), (2**31, ["Grok Bot", "On-demand"])])
def test_where_the_grok_bot_window_goes(hard_limit, order):
    windows = read_plan(INFO, PERIOD, {"hardLimit": hard_limit}).windows(read_grok_bot(GROK_BOT))
    assert [window["name"] for window in windows[2:]] == [*order, "Total"]


def test_the_grok_bot_window_is_paid_a_trial_or_absent():
    assert read_grok_bot(GROK_BOT) == {"name": "Grok Bot", "percentUsed": 12.5, "resetsAt": RESET}
    assert read_grok_bot({"hasNonZeroIncludedLimit": True})
    trial = GROK_BOT | {"includedLimitZero": True}
    assert "resetsAt" not in read_grok_bot(trial | {"sandTrialExpiresAt": "2999-01-01T00:00:00Z"})
    assert read_grok_bot(trial | {"sandTrialExpiresAt": "2020-01-01T00:00:00Z"}) is None
    assert read_grok_bot({}) is None


def test_a_models_pool():
    plan = read_plan(INFO, PERIOD, {})
    ours = ["default", "composer-9-fast", "cursor-grok-4.6-low", "Vega-1-extra-high-fast@1m"]
    assert {plan.pool_of(model) for model in ours} == {"Cursor Models"}
    assert {plan.pool_of(model) for model in ("claude-opus-5", "grok-4", "vega-10")} == {"Other Models"}


def unsettled(number, started_at):
    return BilledRun(number, "account", "ours", started_at, None, 9999, (0, 0, 0, 0))


def event(at, fresh, conversation="ours"):
    return BilledEvent(conversation, at, (fresh, 1, 0, 0))


def test_each_run_takes_the_oldest_event_since_its_start_and_none_is_counted_twice():
    events = [event(130, 4), event(111, 3), event(111, 3), event(105, 9, "theirs"), event(99.5, 2), event(90, 1)]
    runs = [unsettled(1, 100), unsettled(2, 110), unsettled(3, 110), unsettled(4, 110)]
    assert match_events(runs, events) == {1: event(99.5, 2), 2: event(111, 3), 3: event(130, 4)}


def test_events_that_are_already_counted_are_left_alone():
    settled = BilledRun(1, "account", "ours", 100, 101, None, (5, 1, 0, 0))
    completed = BilledRun(3, "account", "ours", 102, None, None, (7, 1, 0, 0))
    assert match_events([settled, unsettled(2, 101), completed], [event(101, 5), event(103, 7)]) == {}
