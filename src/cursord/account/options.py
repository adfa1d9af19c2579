"""Model options, and their spelling as suffixes of a model id: `claude-opus-5@high@1m`."""

from cursord.account.catalogue import EFFORT_SPELLINGS, tokens_in
from cursord.api.errors import Code, CursordError
from cursord.api.messages import ModelOptions
from cursord.api.models import EFFORTS

LONGEST_ID = 200
# "on" is for a model with no levels. "off-high" is for one whose effort still varies when it does not think.
EFFORT_WORDS = (*EFFORTS, "on", *(f"off-{level}" for level in EFFORTS[1:]))
SWITCHES: dict[str, ModelOptions] = {
    "fast": {"fast": True},
    "no-fast": {"fast": False},
    "max": {"max": True},
    "no-max": {"max": False},
}


def split(model_id: str) -> tuple[str, ModelOptions]:
    if len(model_id) > LONGEST_ID or not model_id.isprintable():
        raise CursordError(Code.INVALID_ARGUMENT, f"A model id is at most {LONGEST_ID} printable characters.")
    name, *suffixes = (part.strip() for part in model_id.split("@"))
    options: ModelOptions = {}
    for suffix in map(str.lower, suffixes):
        effort = suffix.removeprefix("effort=")
        if suffix in SWITCHES:
            options |= SWITCHES[suffix]
        elif tokens_in(suffix):
            options["context"] = suffix
        elif (effort := EFFORT_SPELLINGS.get(effort, effort)) in EFFORT_WORDS:
            options["effort"] = effort
        else:
            raise CursordError(
                Code.INVALID_ARGUMENT,
                f"@{suffix} is not a model suffix. Use an effort such as @high, a context such as @1m, "
                "@fast, @no-fast, @max or @no-max.",
            )
    return name, options


def suffixes(options: ModelOptions) -> str:
    effort = options.get("effort")
    words = ["effort=max" if effort == "max" else effort, options.get("context")]
    words += [word for word, switch in SWITCHES.items() if switch.items() <= options.items()]
    return "".join(f"@{word}" for word in words if word)


def checked(options: ModelOptions) -> ModelOptions:
    """A caller's options in their usual spelling, without the empty ones."""
    result = options.copy()
    if effort := result.pop("effort", "").lower():
        result["effort"] = EFFORT_SPELLINGS.get(effort, effort)
        if result["effort"] not in EFFORT_WORDS:
            message = f"{effort[:40]!r} is not an effort level. Use one of: {', '.join(EFFORTS)}."
            raise CursordError(Code.INVALID_ARGUMENT, message)
    if context := result.pop("context", "").lower():
        result["context"] = context
        if not tokens_in(context):
            message = f"{context[:40]!r} is not a context size. Write one such as 300k or 1m."
            raise CursordError(Code.INVALID_ARGUMENT, message)
    return result
