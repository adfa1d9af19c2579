"""Discovery, what a Run is asked for, and the corrections made when Cursor objects."""

import pytest

from cursord.sim.catalogue import model, variant
from tests.account.steps import HOUR, account_status, completes, refused, turn

AVAILABLE = "/AvailableModels"
NEW = model("nova-1", "Nova", variant("nova-1"))


def asked(run):
    requested = run.request.requested_model
    return requested.model_id, {each.id: each.value for each in requested.parameters}, requested.max_mode


async def names(daemon, **params):
    return [entry["name"] for entry in (await daemon.call("ListModels", **params))["models"]]


async def test_auto_waits_for_neither_catalogue_nor_dashboard(start, sim):
    for path in (AVAILABLE, "/GetCurrentPeriodUsage"):
        sim.hold(path)
    daemon = await start(sim.token)
    await completes(daemon)
    await completes(daemon)
    assert asked(sim.runs[0]) == ("default", {}, False)
    assert not sim.requests_to(AVAILABLE)


async def test_f35_a_session_remembers_its_choice_for_each_model(start, sim):
    daemon = await start(sim.token)
    await completes(daemon, model="gpt-5.5", modelOptions={"effort": "high"})
    await completes(daemon, model="composer-2.5")
    await daemon.restart()
    await completes(daemon, model="gpt-5.5")
    await completes(daemon)
    await completes(daemon, model="gpt-5.5", session="another")
    high = ("gpt-5.5", {"context": "272k", "reasoning": "high", "fast": "false"}, False)
    assert [asked(run) for run in sim.runs[:4]] == [high, ("composer-2.5", {"fast": "false"}, False), high, high]
    assert asked(sim.runs[4])[1]["reasoning"] == "medium"


async def test_a_mistake_is_refused_before_anything_is_spent(start, sim):
    daemon = await start(sim.token)
    assert "nearest are: composer-2.5" in (await refused(turn(daemon, model="compsoer-2.5"))).message
    assert "@high@272k@fast" in (await refused(turn(daemon, model="gpt-5.5@1m@fast"))).message
    assert not sim.runs


async def test_f36_the_reported_window_is_that_of_the_variant_that_ran(start, sim):
    daemon = await start(sim.token)
    for name, window in (("gpt-5.5", 272_000), ("gpt-5.5@1m", 1_000_000), ("grok-4.6", 256_000)):
        assert (await completes(daemon, model=name))["context"]["maxTokens"] == window
    listed = {entry["name"]: entry for entry in (await daemon.call("ListModels"))["models"]}
    assert (listed["gpt-5.5"]["displayName"], listed["gpt-5.5"]["contextWindow"]) == ("GPT-5.5 1M", 272_000)


async def test_f37_the_saved_list_is_served_at_once_and_refreshed_behind(start, sim):
    daemon = await start(sim.token)
    saved = await names(daemon)
    await daemon.restart()
    held = sim.hold(AVAILABLE)
    sim.catalogue.models.append(NEW)
    assert await names(daemon) == saved
    await completes(daemon, model="opus")
    held.release()
    await daemon.settle()
    assert await names(daemon) == [*saved, "nova-1"]


@pytest.mark.parametrize(("status", "body"), [(503, b""), (200, {}), (200, {"models": [7]}), (200, b"<html>")])
async def test_f37_a_failed_refresh_never_empties_the_list(start, sim, wall, status, body):
    daemon = await start(sim.token)
    saved = await names(daemon)
    sim.override(AVAILABLE, status, body)
    wall(2 * HOUR)
    assert await names(daemon) == saved
    assert (await refused(names(daemon, refresh=True))).code != "INTERNAL"
    await daemon.restart()
    assert await names(daemon) == saved


async def test_a_model_newer_than_the_saved_list_can_be_chosen(start, sim, wall):
    daemon = await start(sim.token)
    await names(daemon)
    sim.catalogue.models.append(NEW)
    wall(60)
    await completes(daemon, model="nova-1")


async def test_with_discovery_down_there_is_no_invented_list_but_a_plain_name_runs(start, sim):
    sim.override(AVAILABLE, 503)
    daemon = await start(sim.token)
    assert (await refused(names(daemon))).code == "UPSTREAM_FAULT"
    assert "MODEL_UNCHECKED" in (await completes(daemon, model="composer-2.5"))["notices"]
    assert asked(sim.runs[0]) == ("composer-2.5", {"fast": "false"}, False)
    assert "model list" in (await refused(turn(daemon, model="gpt-5.5@low"))).message


async def test_hidden_models_are_left_out_but_still_run(start, sim):
    daemon = await start(sim.token, models={"hidden_models": ["gpt-*"], "default": "gpt-5.5@low"})
    assert set(await names(daemon, hidden=True)) - set(await names(daemon)) == {"gpt-5.5"}
    assert (await account_status(daemon))["hiddenModels"] == ["gpt-5.5"]
    await completes(daemon)
    assert asked(sim.runs[0])[1]["reasoning"] == "low"


async def test_the_other_id_form_is_tried_once_and_remembered(start, sim):
    sim.switches.model_id_form = "slug"
    daemon = await start(sim.token)
    await completes(daemon, model="gpt-5.5@low")
    await completes(daemon, model="opus")
    assert [asked(run)[0] for run in sim.runs] == ["gpt-5.5", "gpt-5.5-low", "claude-opus-5-thinking-high"]
    assert asked(sim.runs[0])[1:] == asked(sim.runs[1])[1:]


@pytest.mark.parametrize(("ours", "theirs", "sent"), [("name", "slug", "gpt-5.5"), ("slug", "name", "gpt-5.5-low")])
async def test_a_forced_id_form_is_the_only_one_sent(start, sim, ours, theirs, sent):
    sim.switches.model_id_form = theirs
    daemon = await start(sim.token, models={"id_form": ours})
    assert (await turn(daemon, model="gpt-5.5@low"))["error"]["code"] == "UNKNOWN_MODEL"
    assert [asked(run)[0] for run in sim.runs] == [sent]


async def test_max_mode_is_switched_on_only_with_leave(start, sim):
    daemon = await start(sim.token)
    error = (await turn(daemon, model="kimi-k3"))["error"]
    assert error["code"] == "MAX_MODE_REQUIRED"
    assert "--max" in error["message"]
    assert "allow_max_mode" in error["message"]
    await completes(daemon, model="kimi-k3@max")

    await daemon.restart(models={"allow_max_mode": True})
    for session in ("a", "b"):
        assert "MAX_MODE" in (await completes(daemon, model="kimi-k3", session=session))["notices"]
    assert (await turn(daemon, model="kimi-k3@no-max"))["status"] == "FAILED"
    assert [asked(run)[2] for run in sim.runs] == [False, True, False, True, True, False]


@pytest.mark.parametrize("use", [completes, names])
async def test_an_outdated_client_version_is_looked_up_again(start, sim, use):
    daemon = await start(sim.token)
    await completes(daemon)
    await daemon.settle()
    sim.outdated_versions.add(sim.runs[0].headers["x-cursor-client-version"])
    sim.installer_build = "2027.01.01-abc1234"
    await use(daemon)
    assert (await daemon.call("GetStatus"))["network"]["clientVersion"] == "cli-2027.01.01-abc1234"


@pytest.mark.parametrize("refusal", ["error", "close"])
async def test_a_move_to_another_region_is_followed(start, sim, refusal):
    daemon = await start(sim.token)
    await completes(daemon)
    sim.switches.region_bound = refusal
    await completes(daemon)
    assert sim.runs[-1].connection.regional


@pytest.mark.parametrize(
    ("slug", "parameters"),
    [
        ("claude-opus-5-thinking-high", {"thinking": "true", "context": "300k", "effort": "high"}),
        ("gpt-5.5-high-fast", {"context": "272k", "reasoning": "high", "fast": "true"}),
    ],
)
async def test_a_model_that_only_the_usable_list_has_runs_by_its_slug(start, sim, slug, parameters):
    sim.catalogue.only_usable = {"claude-opus-5", "gpt-5.5"}
    daemon = await start(sim.token)
    listed = await names(daemon)
    assert slug in listed
    assert "claude-opus-5-low" not in listed, "the account may not use that one"
    await completes(daemon, model=slug)
    await completes(daemon)
    assert [asked(run) for run in sim.runs] == [(slug, parameters, False)] * 2


async def test_either_list_failing_keeps_the_models_that_the_other_gives(start, sim):
    daemon = await start(sim.token)
    saved = await names(daemon)
    sim.catalogue.models.append(NEW)
    sim.catalogue.only_usable = {"nova-1"}
    sim.override(AVAILABLE, 503, times=2)
    await refused(names(daemon, refresh=True))
    assert await names(daemon) == [*saved, "nova-1"]
    sim.override("/GetUsableModels", 503)
    assert await names(daemon, refresh=True) == [*saved, "nova-1"]


async def test_a_model_that_cursor_hides_is_not_brought_back_by_the_usable_list(start, sim):
    sim.catalogue.models.append(NEW | {"isHidden": True})
    assert "nova-1" not in await names(await start(sim.token))
