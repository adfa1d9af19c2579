"""The account's models as a host's picker lists them."""

from collections.abc import Iterator
from dataclasses import dataclass, replace

from cursord.api.messages import Model, ModelList, Variant
from cursord.api.models import EFFORTS, GUESSED_WINDOW

OUTPUT_TOKENS = 32_000  # Cursor publishes no limit. Hosts keep this much of the window free when they compact.


@dataclass(frozen=True)
class PickerModel:
    """One line of a host's model picker."""

    id: str
    name: str
    window: int
    efforts: tuple[str, ...]
    images: bool

    @property
    def output(self) -> int:
        return min(OUTPUT_TOKENS, self.window // 4)

    @property
    def inputs(self) -> list[str]:
        return ["text", "image"] if self.images else ["text"]


def entries(listing: ModelList) -> list[PickerModel]:
    """Hosts can choose an effort but nothing else, so each longer window and the fast tier get an entry."""
    return [entry for model in listing.get("models", ()) for entry in _entries(model)]


def entry_for(model_id: str, listing: ModelList) -> PickerModel:
    """The entry for any id of the one model in `listing`. An id that pickers lack takes the nearest one's window."""
    suffixes = set(model_id.lower().split("@")[1:]) | {"max"}
    offered = entries(listing) or [PickerModel(model_id, model_id, GUESSED_WINDOW, (), images=False)]
    within = [each for each in offered if set(each.id.split("@")[1:]) <= suffixes]
    nearest = max(within or offered[:1], key=lambda each: (each.id == model_id, each.id.count("@")))
    # With no efforts, the host sends none that would override the id's own.
    return nearest if nearest.id == model_id else replace(nearest, id=model_id, name=model_id, efforts=())


def openai_effort(level: str) -> str:
    """One of EFFORTS, as OpenAI's dialects spell it."""
    return "none" if level == "off" else level


def _entries(model: Model) -> Iterator[PickerModel]:
    usual = _usual(model)
    variants = model.get("variants", [])
    yield _entry(model, usual, [])
    longer = {
        each["contextWindow"]: each
        for each in sorted(variants, key=_needs_max, reverse=True)  # Without Max Mode, where there is a choice.
        if each["contextWindow"] > usual["contextWindow"] and not _is_fast(each)
    }
    for _, variant in sorted(longer.items()):
        context = variant.get("options", {}).get("context")
        if context or _needs_max(variant):
            yield _entry(model, variant, [context] if context else [])
    if fast := [each for each in variants if _is_fast(each)]:
        yield _entry(model, min(fast, key=lambda each: (_needs_max(each), each["contextWindow"])), ["fast"])


def _entry(model: Model, variant: Variant, suffixes: list[str]) -> PickerModel:
    max_mode = _needs_max(variant)
    alike = [each for each in model.get("variants", ()) if _tier(each) == _tier(variant)]
    efforts = {each.get("options", {}).get("effort", "").partition("-")[0] for each in alike}
    efforts |= {"high"} if "on" in efforts else set()  # The daemon takes any level for "on".
    notes = ", ".join(suffixes + ["Max Mode"] * max_mode)
    return PickerModel(
        id="@".join([model["name"], *suffixes] + ["max"] * max_mode),
        name=model.get("displayName", model["name"]) + (f" ({notes})" if notes else ""),
        window=variant["contextWindow"],
        efforts=tuple(level for level in EFFORTS if level in efforts),
        images=model.get("images", False),
    )


def _usual(model: Model) -> Variant:
    bare: Variant = {"contextWindow": model["contextWindow"]}
    return next((each for each in model.get("variants", ()) if each.get("isDefault")), bare)


def _tier(variant: Variant) -> tuple[int, bool, bool]:
    return variant["contextWindow"], _is_fast(variant), _needs_max(variant)


def _is_fast(variant: Variant) -> bool:
    return variant.get("options", {}).get("fast", False)


def _needs_max(variant: Variant) -> bool:
    return variant.get("options", {}).get("max", False)
