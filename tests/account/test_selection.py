"""From a name to a requested model, on the catalogue of the protocol's worked example and some awkward additions."""

import msgspec
import pytest

from cursord.account import Selection
from cursord.account.catalogue import ModelCatalogue, read_models
from cursord.account.listing import model_list
from cursord.account.options import checked, split
from cursord.account.prices import price_of
from cursord.account.selection import select, select_auto, select_unchecked
from cursord.api.errors import CursordError
from cursord.config.account import ModelsConfig, PriceConfig


def variant(parameters="", slug="", **flags):
    pairs = [pair.split("=") for pair in parameters.split()]
    return {"parameterValues": [{"id": key, "value": value} for key, value in pairs], "legacySlug": slug, **flags}


DEFAULT = {"isDefaultNonMaxConfig": True}
AVAILABLE = [
    {"name": "default", "clientDisplayName": "Auto", "variants": [variant(slug="default", **DEFAULT)]},
    {
        "name": "composer-2.5",
        "clientDisplayName": "Composer\u200b 2.5 <span>&amp; co</span>",
        "supportsImages": False,
        "contextTokenLimit": 200000,
        "variants": [variant("fast=true", "composer-2.5-fast", **DEFAULT), variant("fast=false", "composer-2.5")],
    },
    {
        "name": "claude-opus-5",
        "idAliases": ["opus"],
        "variants": [
            variant("thinking=false context=300k effort=low", "claude-opus-5-low"),
            variant("thinking=true context=300k effort=high", "claude-opus-5-thinking-high", **DEFAULT),
            variant(
                "thinking=true context=1m effort=high",
                "claude-opus-5-thinking-high",
                isMaxMode=True,
                isDefaultMaxConfig=True,
            ),
        ],
    },
    {
        "name": "gpt-5.5",
        "parameterDefinitions": [
            {
                "id": "reasoning",
                "parameterType": {"enumParameter": {"values": [{"value": "max", "blockedByAdminAllowlist": True}]}},
            }
        ],
        "variants": [
            variant("context=272k reasoning=none fast=false", "gpt-5.5-none"),
            variant("context=272k reasoning=low fast=false", "gpt-5.5-low"),
            variant("context=272k reasoning=high fast=true", "gpt-5.5-high-fast", **DEFAULT),
            variant("context=272k reasoning=high fast=false", "gpt-5.5-high"),
            variant("context=272k reasoning=extra-high fast=false", "gpt-5.5-extra-high"),
            variant("context=272k reasoning=max fast=false", "gpt-5.5-max"),
            variant("context=1m reasoning=high fast=false", "gpt-5.5-high"),
        ],
    },
    {
        "name": "claude-sonnet-5",
        "variants": [
            variant(f"thinking={thinking} effort={effort}", f"sonnet-{thinking}-{effort}")
            for thinking in ("true", "false")
            for effort in ("low", "max")
        ],
    },
    {
        "name": "thinker",
        "variants": [variant("thinking=false", "thinker-plain"), variant("thinking=true", "thinker-deep")],
    },
    {
        "name": "wide-1m",
        "clientDisplayName": "Wide 1M",
        "contextTokenLimit": 272000,
        "contextTokenLimitForMaxMode": 1000000,
    },
    {"name": "plain", "contextTokenLimit": "256000", "supportsMaxMode": False},
    {"name": "grok-4.6"},
    {"name": "mystery-500k"},
    {"name": "heavy", "supportsNonMaxMode": False},
    {"name": "secret", "isHidden": True},
    {"name": "chatty", "isChatOnly": True},
    {"name": "inline", "onlySupportsCmdK": True},
    {"name": "no-agent", "supportsAgent": False},
]
USABLE = {
    "models": [{"modelId": slug} for slug in ("composer-2.5", "composer-2.5-fast", "claude-opus-5-thinking-high")]
}
MODELS = read_models({"models": AVAILABLE}, USABLE, {"model": {"modelId": "composer-2.5"}})


def pick(model_id, remembered=None, allow_max=False, **options):
    return select(MODELS, *split(model_id), checked(options), remembered or {}, allow_max=allow_max)


def wire(chosen):
    return chosen.model_id, " ".join(map("=".join, chosen.parameters)), chosen.max_mode


def refusal(*args, **options):
    with pytest.raises(CursordError) as caught:
        pick(*args, **options)
    return f"{caught.value.code}: {caught.value}"


def listed(**config):
    models = model_list(ModelCatalogue(tuple(MODELS), 1), ModelsConfig(**config), with_hidden=False)["models"]
    return {model["name"]: model for model in models}


@pytest.mark.parametrize(
    ("asked", "sent"),
    [
        ("composer-2.5", ("composer-2.5", "fast=false", False)),
        ("composer-2.5-fast", ("composer-2.5", "fast=true", False)),
        ("claude-opus-5-thinking-high", ("claude-opus-5", "thinking=true context=300k effort=high", False)),
        ("claude-opus-5@1m", ("claude-opus-5", "thinking=true context=1m effort=high", True)),
        ("claude-opus-5-1m", ("claude-opus-5", "thinking=true context=1m effort=high", True)),
        ("OPUS@max", ("claude-opus-5", "thinking=true context=1m effort=high", True)),
        ("opus@max@300k", ("claude-opus-5", "thinking=true context=300k effort=high", True)),
        ("cli-default", ("composer-2.5", "fast=false", False)),
        ("gpt-5.5@xhigh", ("gpt-5.5", "context=272k reasoning=extra-high fast=false", False)),
        ("gpt-5.5@off", ("gpt-5.5", "context=272k reasoning=none fast=false", False)),
        ("claude-sonnet-5@effort=max", ("claude-sonnet-5", "thinking=true effort=max", False)),
        ("claude-sonnet-5@off", ("claude-sonnet-5", "thinking=false effort=low", False)),
        ("sonnet-false-max", ("claude-sonnet-5", "thinking=false effort=max", False)),
        ("thinker@low", ("thinker", "thinking=true", False)),
        ("wide-1m", ("wide-1m", "", False)),
        ("wide-1m@1m", ("wide-1m", "", True)),
        ("plain@256k", ("plain", "", False)),
    ],
)
def test_names_slugs_aliases_and_suffixes(asked, sent):
    assert wire(pick(asked)) == sent


def test_auto_is_default_with_no_parameters():
    assert wire(select_auto({})) == ("default", "", False)
    assert "do not apply" in select_auto({"effort": "high"}).notices[0]["text"]


def test_f35_high_effort_is_a_parameter_and_fast_is_explicitly_off():
    chosen = pick("gpt-5.5", effort="high")
    assert wire(chosen) == ("gpt-5.5", "context=272k reasoning=high fast=false", False)
    assert not chosen.notices


def test_f35_a_changed_effort_or_an_implied_max_mode_is_told():
    tie = pick("gpt-5.5", effort="medium")
    assert "reasoning=high" in wire(tie)[1]
    assert tie.notices[0]["text"] == "gpt-5.5 has no effort medium, so it runs at high."
    assert "no effort levels" in pick("composer-2.5", effort="low").notices[0]["text"]
    assert pick("opus", context="1M").notices[0]["code"] == "MAX_MODE"


def test_a_missing_combination_is_refused_with_those_that_exist():
    message = refusal("gpt-5.5", fast=True, context="1m")
    assert "does not come as @1m@fast" in message
    assert "@high@272k@fast" in message
    assert "@high@1m" in message
    assert "without options" in refusal("plain", fast=True)
    assert "does not come as @max" in refusal("plain", max=True)
    assert "does not come as" in refusal("opus@1m@no-max")


def test_a_model_that_only_runs_in_max_mode_needs_leave():
    assert "--max" in refusal("heavy")
    assert "allow_max_mode" in refusal("heavy")
    assert pick("heavy", max=True).max_mode
    assert pick("heavy", allow_max=True).notices[0]["code"] == "MAX_MODE"
    assert not pick("opus", allow_max=True).max_mode


def test_bad_requests_say_what_would_work():
    assert "UNKNOWN_MODEL" in refusal("claude-opsu-5")
    assert "nearest are: claude-opus-5" in refusal("claude-opsu-5")
    assert "nearest are: grok-4.6" in refusal("grok")
    assert "@turbo is not a model suffix" in refusal("opus@turbo")
    assert "minimal, low" in refusal("opus", effort="lots")
    assert "300k or 1m" in refusal("opus", context="big")
    assert "at most 200" in refusal("x" * 100_000)


def test_a_bare_name_takes_up_what_the_session_chose_and_a_suffix_starts_afresh():
    remembered = {"gpt-5.5": pick("gpt-5.5@low").options, "composer-2.5": pick("composer-2.5-fast").options}
    assert "reasoning=low" in wire(pick("gpt-5.5", remembered))[1]
    assert pick("composer-2.5", remembered).fast
    assert not pick("composer-2.5", remembered, fast=False).fast
    assert "reasoning=high" in wire(pick("gpt-5.5@272k", remembered))[1]
    assert not pick("opus", {"claude-opus-5": pick("opus@1m").options}, context="300k").max_mode


@pytest.mark.parametrize("model", MODELS[1:], ids=lambda model: model.name)
def test_every_listed_variant_id_selects_that_variant_and_survives_the_journal(model):
    entries = listed()[model.name]["variants"]
    for entry, published in zip(entries, model.variants, strict=True):
        chosen = pick(entry["id"])
        assert dict(chosen.parameters) == published.parameters
        assert msgspec.json.decode(msgspec.json.encode(chosen), type=Selection) == chosen
        assert wire(pick(chosen.name, {chosen.name: chosen.options})) == wire(chosen)


def test_f36_the_window_is_that_of_the_variant_and_never_guessed_from_the_name():
    windows = {name: pick(name).window for name in ("wide-1m", "wide-1m@max", "plain", "opus", "opus@1m", "grok-4.6")}
    assert list(windows.values()) == [272_000, 1_000_000, 256_000, 300_000, 1_000_000, 256_000]
    guessed = {name: model["contextWindow"] for name, model in listed().items() if model.get("contextWindowGuessed")}
    assert guessed == {"auto": 200_000, "thinker": 200_000, "mystery-500k": 200_000, "heavy": 200_000}


def test_the_list_is_the_join_without_what_cannot_run():
    models = listed()
    assert not models.keys() & {"secret", "chatty", "inline", "no-agent"}
    assert models["claude-opus-5"]["efforts"] == ["high"]  # Its low variant is not in the usable list.
    assert models["gpt-5.5"]["efforts"] == ["off", "low", "high", "xhigh"]  # None is; the administrator blocks max.
    assert models["composer-2.5"]["displayName"] == "Composer 2.5 & co"
    assert models["composer-2.5"]["images"]


def test_the_config_hides_models_and_overrides_prices():
    assert listed()["claude-opus-5"]["price"] == {"input": 5, "output": 25, "cacheRead": 0.5, "cacheWrite": 6.25}
    models = listed(hidden_models=("GPT-*", "auto"), prices={"claude-opus-5": PriceConfig(1, 2)})
    assert not models.keys() & {"gpt-5.5", "auto"}
    assert models["claude-opus-5"]["price"] == {"input": 1, "output": 2}
    assert models["composer-2.5"]["price"] == {"input": 0.5, "output": 2.5, "cacheRead": 0.2}


@pytest.mark.parametrize(
    ("name", "fast", "rates"),
    [
        ("composer-2.5", True, (3, 15)),
        ("grok-4.6", False, (2, 6)),
        ("grok-4.6", True, (4, 12)),
        ("claude-opus-5.5", False, (4, 20)),
        ("gpt-5.5", True, None),
        ("default", False, None),
    ],
)
def test_a_price_is_the_published_one_or_unknown(name, fast, rates):
    price = price_of(name, {}, fast=fast)
    assert (price and (price.input, price.output)) == rates


def test_with_no_catalogue_nothing_dearer_runs_untold():
    assert wire(select_unchecked("composer-2.5", {})) == ("composer-2.5", "fast=false", False)
    assert wire(select_unchecked("composer-2.5-fast", {})) == ("composer-2.5", "fast=true", False)
    assert "default effort and speed" in select_unchecked("gpt-5.5", {}).notices[0]["text"]
    assert select_unchecked("gpt-5.5", {"effort": "low"}) is None
    assert select_unchecked("gpt-5.5", {"fast": False}) is None
