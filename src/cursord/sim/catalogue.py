"""The models on offer, and the check of a Run's choice against them."""

from typing import Any

from cursord.generated import agent as pb
from cursord.sim.refusals import REFUSALS, Refused

Json = dict[str, Any]


def variant(slug: str, *flags: str, **parameters: str) -> Json:
    """A catalogue variant. `flags` are keys to set true, such as `isMaxMode`."""
    values = [{"id": name, "value": value} for name, value in parameters.items()]
    return ({"parameterValues": values} if values else {}) | {"legacySlug": slug} | dict.fromkeys(flags, True)


def model(name: str, display_name: str, *variants: Json, **fields: Any) -> Json:
    """A catalogue model, whose parameter definitions follow from its variants."""
    axes: dict[str, dict[str, None]] = {}
    for entry in variants:
        for parameter, value in _parameters(entry).items():
            axes.setdefault(parameter, {})[value] = None
    definitions = [
        {"id": axis, "parameterType": {_axis_type(axis): {"values": [{"value": value} for value in values]}}}
        for axis, values in axes.items()
    ]
    described = {"name": name, "clientDisplayName": display_name, "supportsAgent": True, "variants": list(variants)}
    return described | ({"parameterDefinitions": definitions} if definitions else {}) | fields


def _axis_type(axis: str) -> str:
    return "booleanParameter" if axis in ("fast", "thinking") else "enumParameter"


def _parameters(entry: Json) -> dict[str, str]:
    return {value["id"]: value["value"] for value in entry.get("parameterValues", [])}


def _published(entry: Json) -> Json:
    name = entry.get("clientDisplayName", entry["name"])
    parameters = [
        {"id": axis["id"], "values": kind["values"]}
        for axis in entry.get("parameterDefinitions", [])
        for kind in axis["parameterType"].values()
    ]
    variants = [
        {
            "params": choice.get("parameterValues", []),
            "displayName": choice.get("displayName", name),
            "isDefault": choice.get("isDefaultNonMaxConfig", False),
            "isMaxMode": choice.get("isMaxMode", False),
        }
        for choice in entry.get("variants", [])
    ]
    return {
        "id": entry["name"],
        "displayName": name,
        "aliases": entry.get("idAliases", []),
        "parameters": parameters,
        "variants": variants,
    }


def _standard_models() -> list[Json]:
    default = "isDefaultNonMaxConfig"
    opus = "claude-opus-5-thinking-high"
    return [
        model("default", "Auto", variant("default", default)),
        model(
            "composer-2.5",
            "Composer 2.5",
            variant("composer-2.5-fast", default, fast="true") | {"displayName": "Composer 2.5 <span>Fast</span>"},
            variant("composer-2.5", fast="false"),
            supportsImages=False,
            contextTokenLimit=200_000,
        ),
        model(
            "claude-opus-5",
            "Opus 5",
            variant("claude-opus-5-low", thinking="false", context="300k", effort="low"),
            variant(opus, default, thinking="true", context="300k", effort="high"),
            variant(opus, "isMaxMode", "isDefaultMaxConfig", thinking="true", context="1m", effort="high"),
            supportsThinking=True,
            supportsImages=True,
            supportsMaxMode=True,
            supportsNonMaxMode=True,
            idAliases=["opus"],
        ),
        model(
            "gpt-5.5",
            "GPT-5.5 <b>1M</b>\u200b",
            variant("gpt-5.5-low", context="272k", reasoning="low", fast="false"),
            variant("gpt-5.5-medium", default, context="272k", reasoning="medium", fast="false"),
            variant("gpt-5.5-high", context="272k", reasoning="high", fast="false"),
            variant("gpt-5.5-high-fast", context="272k", reasoning="high", fast="true"),
            variant("gpt-5.5-high", "isMaxMode", "isDefaultMaxConfig", context="1m", reasoning="high", fast="false"),
            supportsImages=True,
        ),
        model(
            "grok-4.6",
            "Grok 4.6",
            variant("cursor-grok-4.6-high", default, reasoning_effort="high"),
            contextTokenLimit=256_000,
        ),
        model("claude-fable-5", "Fable 5", variant("claude-fable-5-high", default, effort="high"), supportsImages=True),
        model("kimi-k3", "Kimi K3", variant("kimi-k3", default)),
    ]


class ServedModels:
    """The models that the simulator lists. `check` raises Refused for a choice that Cursor would not run."""

    def __init__(self) -> None:
        self.models = _standard_models()
        self.default = "composer-2.5"
        self.unlisted = {"claude-opus-5-low", "cursor-grok-4.6-high"}
        """Slugs that GetUsableModels leaves out, though they run."""
        self.only_usable: set[str] = set()
        """Models that AvailableModels gives only when asked for every model, and that run only by their slugs."""
        self.needs_max_mode = {"kimi-k3"}
        """Models that need Max Mode without saying so."""

    def available(self, request: Json) -> Json:
        hidden = () if request.get("useModelParameters") else ("variants", "parameterDefinitions")
        models = [entry for entry in self.models if request.get("scope") == 3 or entry["name"] not in self.only_usable]
        return {"models": [{key: value for key, value in entry.items() if key not in hidden} for entry in models]}

    def usable(self, request: Json) -> Json:
        slugs = {v.get("legacySlug", m["name"]): m["name"] for m in self.models for v in m.get("variants", [{}])}
        listed = [slug for slug in slugs if slug not in self.unlisted]
        return {
            "models": [{"modelId": slug, "displayModelId": "auto" if slug == "default" else slug} for slug in listed]
        }

    def published(self) -> Json:
        """The list as the public API gives it."""
        return {"items": [_published(entry) for entry in self.models]}

    def default_for_cli(self, request: Json) -> Json:
        return {"model": {"modelId": self.default}}

    def check(self, requested: pb.RequestedModel, form: str) -> None:
        if form == "any":
            return
        given = {parameter.id: parameter.value for parameter in requested.parameters}
        found = [
            (entry, choice)
            for entry in self.models
            for choice in entry.get("variants", [{}])
            if requested.model_id == self._id_of(entry, choice, form)
        ]
        if not found:
            raise Refused(REFUSALS["unknown_model"])
        found = [(entry, choice) for entry, choice in found if given.items() <= _parameters(choice).items()]
        if not found:
            raise Refused(REFUSALS["unknown_model"], f"{requested.model_id} has no variant {given}")
        entry, choice = found[0]
        needs_max = choice.get("isMaxMode") or given.get("context") == "1m" or entry.get("supportsNonMaxMode") is False
        if (needs_max or entry["name"] in self.needs_max_mode) and not requested.max_mode:
            raise Refused(REFUSALS["max_mode_required"])

    def _id_of(self, entry: Json, choice: Json, form: str) -> str:
        by_name = form == "name" and entry["name"] not in self.only_usable
        return str(entry["name"] if by_name else choice.get("legacySlug", entry["name"]))

    def window(self, requested: pb.RequestedModel) -> int:
        for parameter in requested.parameters:
            if parameter.id == "context" and parameter.value[:-1].isdecimal():
                return int(parameter.value[:-1]) * (1_000_000 if parameter.value.endswith("m") else 1000)
        limits = (entry.get("contextTokenLimit") for entry in self.models if entry["name"] == requested.model_id)
        return next(limits, None) or 200_000
