"""The catalogue as the control API shows it. No I/O."""

from fnmatch import fnmatchcase
from typing import cast

from cursord.account import prices
from cursord.account.catalogue import Model, ModelCatalogue, Variant, public_name, tokens_in
from cursord.account.options import suffixes
from cursord.account.selection import choose, options_of
from cursord.api import messages
from cursord.api.models import EFFORTS, GUESSED_WINDOW
from cursord.config.account import ModelsConfig


def model_list(catalogue: ModelCatalogue, config: ModelsConfig, *, with_hidden: bool) -> messages.ModelList:
    return {
        "models": [_entry(model, config) for model in catalogue.models if with_hidden or not is_hidden(model, config)],
        "defaultModel": config.default,
        "fetchedAt": catalogue.fetched_at,
        "pricesAsOf": prices.AS_OF,
    }


def is_hidden(model: Model, config: ModelsConfig) -> bool:
    return any(fnmatchcase(public_name(model.name).lower(), pattern.lower()) for pattern in config.hidden_models)


def _entry(model: Model, config: ModelsConfig) -> messages.Model:
    default = choose(model, {}) or model.variants[0]
    window = model.window(default, default.needs_max)
    efforts = {variant.effort for variant in model.variants} - {""}
    aliases = {model.name, *model.aliases} - {public_name(model.name)}
    variants = {entry["id"]: entry for each in model.variants for entry in [_variant(model, each, each is default)]}
    entry: messages.Model = {
        "name": public_name(model.name),
        "displayName": model.display_name,
        "aliases": sorted(aliases),
        "efforts": [effort for effort in EFFORTS if effort in efforts] + sorted(efforts.difference(EFFORTS)),
        "fast": any(variant.fast for variant in model.variants),
        "contexts": sorted({each.context for each in model.variants} - {""}, key=lambda size: tokens_in(size) or 0),
        "images": model.images,
        "imagesGuessed": model.images_guessed,
        "thinking": model.thinking,
        "contextWindow": window or GUESSED_WINDOW,
        "contextWindowGuessed": window is None,
        "hidden": is_hidden(model, config),
        "variants": list(variants.values()),
    }
    if price := prices.price_of(model.name, config.prices):
        entry["price"] = {"input": price.input, "output": price.output}
        if price.cache_read is not None:
            entry["price"]["cacheRead"] = price.cache_read
        if price.cache_write is not None:
            entry["price"]["cacheWrite"] = price.cache_write
    return cast(messages.Model, {key: value for key, value in entry.items() if value})


def _variant(model: Model, variant: Variant, is_default: bool) -> messages.Variant:
    options = options_of(model, variant)
    if variant.needs_max:
        options["max"] = True
    if not options and len(model.variants) > 1:  # A bare name would mean whatever the session last chose.
        options["fast"] = False
    entry: messages.Variant = {
        "id": public_name(model.name) + suffixes(options),
        "options": options,
        "contextWindow": model.window(variant, variant.needs_max) or GUESSED_WINDOW,
    }
    if is_default:
        entry["isDefault"] = True
    return entry
