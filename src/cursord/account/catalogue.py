"""An account's models, boiled down from the replies of Cursor's discovery calls. No I/O."""

import html
import re
from collections.abc import Collection, Iterable, Mapping
from typing import Any

import msgspec
from msgspec.structs import replace

from cursord.account import prices

AUTO = "default"  # Cursor's name for what its apps call Auto.
CLI_DEFAULT = "cli-default"  # Our alias for the model that Cursor's own CLI starts with.
EFFORT_PARAMETERS = ("effort", "reasoning", "reasoning_effort", "thinking_effort")
EFFORT_SPELLINGS = {"none": "off", "extra-high": "xhigh"}
SEES_IMAGES_ANYWAY = ("grok-4", "composer")  # Cursor says that these take no images, yet they describe photographs.


class Variant(msgspec.Struct, frozen=True):
    """One combination of a model's parameters that Cursor offers, such as high effort with a long context."""

    parameters: dict[str, str] = {}
    slug: str = ""
    needs_max: bool = False
    is_default: bool = False
    is_max_default: bool = False

    @property
    def level(self) -> str:
        """The value of the effort parameter, whatever the model calls that."""
        value = next((self.parameters[name] for name in EFFORT_PARAMETERS if name in self.parameters), "")
        return EFFORT_SPELLINGS.get(value, value)

    @property
    def effort(self) -> str:
        """The level; off without thinking; on for a model that thinks but has no levels."""
        thinking = self.parameters.get("thinking")
        return "off" if thinking == "false" else self.level or ("on" if thinking else "")

    @property
    def fast(self) -> bool:
        return self.parameters.get("fast") == "true"

    @property
    def context(self) -> str:
        return self.parameters.get("context", "").lower()


class Model(msgspec.Struct, frozen=True):
    """One of the account's models, with every variant that it may run as."""

    name: str
    display_name: str
    variants: tuple[Variant, ...]
    aliases: tuple[str, ...] = ()
    old_slugs: tuple[str, ...] = ()
    images: bool = False
    thinking: bool = False
    has_max: bool = True
    limit: int = 0
    max_limit: int = 0
    images_guessed: bool = False

    @property
    def is_slug(self) -> bool:
        """Whether the name is itself a slug, and so already says which effort and speed are meant."""
        return all(variant.slug == self.name for variant in self.variants)

    def window(self, variant: Variant, max_mode: bool) -> int | None:
        """The context window in tokens, if known.

        The name is no guide: a model with "1M" in it has 272k outside Max Mode.
        """
        published = prices.published(self.name)
        in_max_mode = max_mode and (self.max_limit or (published and published.max_window))
        return tokens_in(variant.context) or in_max_mode or self.limit or (published.window if published else None)


class ModelCatalogue(msgspec.Struct, frozen=True):
    """The account's models as last fetched. It is cached on the disk as JSON."""

    models: tuple[Model, ...]
    fetched_at: float


def is_auto(name: str) -> bool:
    return name.lower() in ("auto", AUTO)


def public_name(name: str) -> str:
    return "auto" if name == AUTO else name


def tokens_in(size: str) -> int | None:
    match = re.fullmatch(r"(\d{1,9}(?:\.\d{1,9})?)([km])", size)
    return round(float(match[1]) * {"k": 1000, "m": 1_000_000}[match[2]]) if match else None


def read_models(available: Mapping[str, Any], usable: Mapping[str, Any], default: Mapping[str, Any]) -> list[Model]:
    """Join the three replies. Pass an empty one for either of the last two that failed."""
    slugs = {entry.get(key) for entry in usable.get("models", ()) for key in ("modelId", "displayModelId")} - {None}
    default_id = default.get("model", {}).get("modelId")
    models = []
    for entry in available.get("models", ()):
        left_out = any(map(entry.get, ("isHidden", "isChatOnly", "onlySupportsCmdK")))
        if entry.get("name") and not left_out and entry.get("supportsAgent") is not False:
            variants = _variants(entry)
            # A model that the usable list does not mention at all still runs.
            if variants := [variant for variant in variants if variant.slug in slugs] or variants:
                models.append(_model(entry, variants, default_id))
    return models


def names_in(available: Mapping[str, Any]) -> set[str]:
    """Every name and slug in a reply of AvailableModels, those of the models that are left out included."""
    return {name for entry in available.get("models", ()) for name in (entry.get("name", ""), *_slugs(entry))}


def names_of(models: Iterable[Model]) -> set[str]:
    return {name for model in models for name in (model.name, *model.old_slugs, *(v.slug for v in model.variants))}


def only_usable(usable: Mapping[str, Any], known: Collection[str]) -> list[Mapping[str, Any]]:
    """The entries of the usable list that no known model accounts for. On some accounts, Claude is among them."""
    entries = {entry["modelId"]: entry for entry in usable.get("models", ()) if entry.get("modelId")}
    return [entry for slug, entry in entries.items() if slug not in known and entry.get("displayModelId") not in known]


def slug_model(usable_entry: Mapping[str, Any], everything: Mapping[str, Any]) -> Model:
    """A model that runs only under its usable slug. `everything` lists all of Cursor's models, and may be empty."""
    slug = usable_entry["modelId"]
    family: Mapping[str, Any] = next((entry for entry in everything.get("models", ()) if slug in _slugs(entry)), {})
    defined = {definition.get("id") for definition in family.get("parameterDefinitions", ())}
    variants = [
        replace(variant, parameters={name: value for name, value in variant.parameters.items() if name in defined})
        for variant in _variants(family)
        if variant.slug == slug
    ]
    described = {
        "supportsThinking": "thinkingDetails" in usable_entry,
        **family,
        "name": slug,
        "clientDisplayName": usable_entry.get("displayName", slug),
        "idAliases": (),
        "legacySlugs": (),
    }
    return _model(described, variants or [Variant(slug=slug)], None)


def _slugs(entry: Mapping[str, Any]) -> list[str]:
    return [*entry.get("legacySlugs", ()), *(variant.get("legacySlug", "") for variant in entry.get("variants", ()))]


def _model(entry: Mapping[str, Any], variants: list[Variant], default_id: str | None) -> Model:
    name = entry["name"]
    aliases = list(entry.get("idAliases", ()))
    if default_id in (name, *(variant.slug for variant in variants)):
        aliases.append(CLI_DEFAULT)
    return Model(
        name=name,
        display_name=without_markup(entry.get("clientDisplayName", name)),
        variants=tuple(variants),
        aliases=tuple(aliases),
        old_slugs=tuple(entry.get("legacySlugs", ())),
        images=bool(entry.get("supportsImages")) or name.startswith(SEES_IMAGES_ANYWAY),
        thinking=bool(entry.get("supportsThinking")),
        has_max=entry.get("supportsMaxMode") is not False,
        limit=int(entry.get("contextTokenLimit", 0)),
        max_limit=int(entry.get("contextTokenLimitForMaxMode", 0)),
    )


def _variants(entry: Mapping[str, Any]) -> list[Variant]:
    blocked = {
        (definition.get("id"), value.get("value"))
        for definition in entry.get("parameterDefinitions", ())
        for kind in ("booleanParameter", "enumParameter")
        for value in definition.get("parameterType", {}).get(kind, {}).get("values", ())
        if value.get("blockedByAdminAllowlist")
    }
    only_max = entry.get("supportsNonMaxMode") is False
    variants = []
    for variant in entry.get("variants") or [{}]:
        parameters = {value.get("id", ""): value.get("value", "") for value in variant.get("parameterValues", ())}
        if blocked.isdisjoint(parameters.items()):
            variants.append(
                Variant(
                    parameters,
                    slug=variant.get("legacySlug", ""),
                    needs_max=only_max or bool(variant.get("isMaxMode")) or parameters.get("context") == "1m",
                    is_default=bool(variant.get("isDefaultNonMaxConfig")),
                    is_max_default=bool(variant.get("isDefaultMaxConfig")),
                )
            )
    return variants


def without_markup(markup: str) -> str:
    return " ".join(html.unescape(re.sub(r"<[^<>]*>|\u200b", "", markup)).split())
