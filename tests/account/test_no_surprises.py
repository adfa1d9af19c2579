"""Nobody is billed for an account, a mode or an effort that they did not choose."""

from pathlib import Path

import pytest
import trio

from cursord.account.catalogue import read_models
from cursord.account.options import split
from cursord.account.selection import select
from cursord.api.errors import Code, CursordError
from tests.account.steps import completes, open_ide_login, turn, write_cli_login


def variant(slug, flag, **parameters):
    values = [{"id": name, "value": each} for name, each in parameters.items()]
    return {"legacySlug": slug, flag: True, "parameterValues": values}


def choose(model_id):
    variants = [
        variant("large-high", "isDefaultNonMaxConfig", context="272k", fast="false"),
        variant("large-high-fast", "isMaxMode", context="272k", fast="true"),
        variant("large-high", "isMaxMode", context="1m", fast="false"),
    ]
    models = read_models({"models": [{"name": "large", "legacySlugs": ["large-low"], "variants": variants}]}, {}, {})
    return select(models, *split(model_id), {}, {}, allow_max=False)


@pytest.mark.parametrize("model_id", ["large@fast", "large@fast@272k", "large-high-fast"])
def test_f35_an_ordinary_context_is_no_consent_to_max_mode(model_id):
    with pytest.raises(CursordError) as refusal:
        choose(model_id)
    assert refusal.value.code is Code.MAX_MODE_REQUIRED
    assert choose(f"{model_id}@max").max_mode


def test_f35_a_slug_whose_variant_is_gone_is_told():
    assert [notice["code"] for notice in choose("large-low").notices] == ["MODEL_ADJUSTED"]


def test_f36_a_variants_own_context_is_its_window():
    assert [choose(model_id).window for model_id in ("large", "large@1m")] == [272_000, 1_000_000]


async def test_f34_a_refused_borrowed_login_is_not_replaced_by_another_accounts(start, sim):
    write_cli_login(Path.home() / ".cursor", token := sim.auth.mint("home"))
    for folder in (".config/Cursor", "Library/Application Support/Cursor"):
        with open_ide_login(Path.home() / folder, sim.auth.mint("work")):
            pass
    daemon = await start()
    await daemon.call("Login", borrow=True, noticeAccepted=True)
    await completes(daemon)
    sim.auth.revoke(token)
    assert (await turn(daemon))["error"]["code"] == "NOT_SIGNED_IN"
    assert [run.account for run in sim.runs if run.account] == ["home"]


async def test_f32_a_late_refusal_of_an_old_token_does_not_count_against_the_new_one(start, sim):
    write_cli_login(Path.home() / ".cursor", sim.auth.mint())
    daemon = await start()
    await daemon.call("Login", borrow=True, noticeAccepted=True)
    rotated = trio.Event()

    @sim.raw
    async def refuses_late(run):
        await rotated.wait()
        await run.fail("not_signed_in")

    slow = await daemon.connect()
    await slow.start("Go.", "slow")
    await sim.until(lambda: sim.runs and sim.runs[0].received)
    write_cli_login(Path.home() / ".cursor", sim.auth.mint())
    await completes(daemon)
    rotated.set()
    assert (await slow.until())[-1]["turnEnded"]["status"] == "COMPLETED"
