"""From what the user asked for to one published variant of a model. No I/O."""

from collections.abc import Iterator, Mapping, Sequence

import msgspec

from cursord.account.catalogue import AUTO, Model, Variant, is_auto, public_name, tokens_in
from cursord.account.options import split, suffixes
from cursord.api.errors import Code, CursordError
from cursord.api.messages import ModelOptions, Notice
from cursord.api.models import EFFORTS, GUESSED_WINDOW

ALLOW_MAX_ALWAYS = "To allow it whenever a model needs it, set `allow_max_mode = true` under [models] in config.toml."


class Selection(msgspec.Struct, frozen=True):
    """What a Run asks for. It is stored in the journal, as JSON."""

    name: str
    model_id: str
    """The name or the slug, as it goes on the wire."""
    parameters: tuple[tuple[str, str], ...] = ()
    max_mode: bool = False
    window: int = GUESSED_WINDOW
    options: ModelOptions = {}
    """What the session remembers. With `name`, they select the same variant again."""
    slug: str = ""
    notices: tuple[Notice, ...] = ()
    """Where this is not quite what was asked for."""

    @property
    def label(self) -> str:
        return public_name(self.name)

    @property
    def fast(self) -> bool:
        return ("fast", "true") in self.parameters


def select_auto(asked: ModelOptions) -> Selection:
    ignored = any(map(asked.get, ("effort", "fast", "context")))
    notices = [_adjusted("Auto chooses its own effort, speed and context, so those options do not apply.")] * ignored
    max_mode = asked.get("max", False)
    return Selection(AUTO, AUTO, max_mode=max_mode, options={"max": True} if max_mode else {}, notices=tuple(notices))


def select_unchecked(name: str, wanted: ModelOptions) -> Selection | None:
    """Select without a catalogue. None if the options need one, since each model has its own parameters."""
    if wanted.get("effort") or wanted.get("context"):
        return None
    parameters: tuple[tuple[str, str], ...] = ()
    text = f"Cursor's model list could not be fetched, so {name} was not checked"
    if name.startswith("composer"):  # Left to itself it runs as the dearer, fast variant.
        if name.endswith("-fast"):
            name = name.removesuffix("-fast")
            wanted = {"fast": True, **wanted}
        parameters = (("fast", "true" if wanted.get("fast") else "false"),)
    elif "fast" in wanted:
        return None
    else:
        text += " and runs at Cursor's default effort and speed"
    notice: Notice = {"code": "MODEL_UNCHECKED", "text": f"{text}."}
    return Selection(name, name, parameters, wanted.get("max", False), options=wanted, notices=(notice,))


def select(
    models: Sequence[Model],
    name: str,
    suffixed: ModelOptions,
    options: ModelOptions,
    remembered: Mapping[str, ModelOptions],
    *,
    allow_max: bool,
) -> Selection:
    """A slug or a suffix is a whole choice. Only a bare name takes up what the session remembers."""
    model, named = _find(models, name)
    asked = named | suffixed | options
    wanted = asked if named or suffixed else remembered.get(model.name, {}) | asked
    notices = []
    if effort := wanted.pop("effort", ""):
        if nearest := _nearest_effort(model, effort):
            wanted["effort"] = nearest
        if not nearest:
            notices.append(_adjusted(f"{model.name} has no effort levels, so effort {effort} does not apply."))
        elif nearest not in (effort, "on") and effort != "on":
            notices.append(_adjusted(f"{model.name} has no effort {effort}, so it runs at {nearest}."))
    if name in model.old_slugs and not named and name != model.name:
        notices.append(_adjusted(f"{name} is no longer on offer, so {model.name} runs with its own defaults."))
    variant = choose(model, wanted)
    needs_max = bool(variant and variant.needs_max)
    if variant is None and "context" in wanted and "max" not in wanted:  # Max Mode alone widens some windows.
        variant = choose(model, wanted | {"max": True})
        needs_max = True
    if variant is None:
        has = " ".join(suffixes(options_of(model, each)) for each in model.variants).strip()
        raise CursordError(
            Code.INVALID_ARGUMENT,
            f"{model.name} does not come as {suffixes(wanted) or '@no-fast'}. "
            + (f"Choose one that it has: {has}" if has else "Ask for it without options."),
        )
    if needs_max and not wanted.get("max"):
        # Asking for a context that only Max Mode has is asking for Max Mode.
        usual = {model.window(each, False) for each in model.variants if not each.needs_max}
        if not (allow_max or ("context" in wanted and usual and tokens_in(wanted["context"]) not in usual)):
            message = f"{name} needs Max Mode, which costs more. Allow it with --max or @max. {ALLOW_MAX_ALWAYS}"
            raise CursordError(Code.MAX_MODE_REQUIRED, message)
        if asked or model.name not in remembered:
            notices.append(max_mode_notice(model.name + suffixes(wanted)))
    max_mode = needs_max or wanted.get("max", False)
    window = model.window(variant, max_mode) or GUESSED_WINDOW
    parameters = tuple(variant.parameters.items())
    return Selection(model.name, model.name, parameters, max_mode, window, wanted, variant.slug, tuple(notices))


def choose(model: Model, wanted: ModelOptions) -> Variant | None:
    """Of the variants that have all that is wanted, the one most like the model's default."""
    if wanted.get("max") and not model.has_max:
        return None
    defaults = [each for each in model.variants if wanted.get("max") and each.is_max_default]
    start = next(iter(defaults or [each for each in model.variants if each.is_default] or model.variants))

    def distance(variant: Variant) -> tuple[int, ...]:
        return (
            variant.needs_max and not wanted.get("max"),
            variant.context != start.context,
            variant.effort != start.effort,
            abs(_rank(variant.level) - _rank(start.level)),
            len(variant.parameters.items() - start.parameters.items()),
        )

    return min((each for each in model.variants if _offers(model, each, wanted)), key=distance, default=None)


def options_of(model: Model, variant: Variant) -> ModelOptions:
    """The options that tell a variant from the model's others."""
    options: ModelOptions = {}
    if variant.effort:
        unthinking_levels = {each.level for each in model.variants if each.effort == "off"}
        varies = variant.effort == "off" and len(unthinking_levels) > 1
        options["effort"] = f"off-{variant.level}" if varies else variant.effort
    if variant.context:
        options["context"] = variant.context
    if variant.fast:
        options["fast"] = True
    return options


def in_max_mode(chosen: Selection, *, allow_max: bool) -> Selection | None:
    """None if it is on already, or the user has not allowed it."""
    if chosen.max_mode or not chosen.options.get("max", allow_max):
        return None
    return msgspec.structs.replace(chosen, max_mode=True, notices=(*chosen.notices, max_mode_notice(chosen.name)))


def max_mode_notice(model: str) -> Notice:
    return {"code": "MAX_MODE", "text": f"{model} runs in Max Mode, which costs more."}


def _offers(model: Model, variant: Variant, wanted: ModelOptions) -> bool:
    context = wanted.get("context")
    named_fast = model.is_slug and all(each.fast for each in model.variants)
    return (
        variant.fast == wanted.get("fast", named_fast)
        and wanted.get("effort") in (None, variant.effort, variant.effort == "off" and f"off-{variant.level}")
        and (not context or tokens_in(context) == model.window(variant, variant.needs_max or wanted.get("max", False)))
        and not (variant.needs_max and wanted.get("max") is False)
    )


def _nearest_effort(model: Model, effort: str) -> str:
    """The model's closest effort level, the higher in a tie. Empty for a model that has no levels."""
    has = {variant.effort for variant in model.variants} - {""}
    if effort in has or (has and effort.startswith("off-")):
        return effort
    # Thinking stays on for any level but off, as long as the model can think at all.
    return min(has - {"off"} or has, key=lambda each: (abs(_rank(each) - _rank(effort)), -_rank(each)), default="")


def _rank(effort: str) -> int:
    return EFFORTS.index(effort if effort in EFFORTS else "medium")


def matching(models: Sequence[Model], model_id: str) -> tuple[Model, ...]:
    """The entry that an id names, if it has what the suffixes ask for. Auto is valid even where it has no entry."""
    name, suffixed = split(model_id)
    if is_auto(name):
        return tuple(model for model in models if model.name == AUTO)
    if suffixed:
        select(models, name, suffixed, {}, {}, allow_max=True)
    return (_find(models, name)[0],)


def _find(models: Sequence[Model], name: str) -> tuple[Model, ModelOptions]:
    """A slug is irregular, so it is looked up and never parsed."""
    known: dict[str, tuple[Model, Variant | None]] = {}
    for each, model, variant in _names(models):
        known.setdefault(each.lower(), (model, variant))
    stem, _, size = name.lower().rpartition("-")
    if name.lower() not in known and not (stem in known and tokens_in(size)):
        from difflib import get_close_matches  # Only a mistyped name pays for it.

        close = get_close_matches(name.lower(), known, n=3) or [each for each in known if name.lower() in each]
        hint = f"The nearest are: {', '.join(close[:3])}. " if close else ""
        raise CursordError(
            Code.UNKNOWN_MODEL, f"Your account has no model named {name!r}. {hint}`cursord models` lists them all."
        )
    model, variant = known.get(name.lower()) or known[stem]
    options = options_of(model, variant) if variant else {}
    if name.lower() not in known:
        options["context"] = size
    return model, options


def _names(models: Sequence[Model]) -> Iterator[tuple[str, Model, Variant | None]]:
    """Every name that can select a model, in order of precedence."""
    for model in models:
        yield model.name, model, None
    for model in models:
        for variant in sorted(model.variants, key=lambda each: each.needs_max):
            if variant.slug:
                yield variant.slug, model, variant
    for model in models:
        for alias in (*model.old_slugs, *model.aliases):
            yield alias, model, None


def _adjusted(text: str) -> Notice:
    return {"code": "MODEL_ADJUSTED", "text": text}
