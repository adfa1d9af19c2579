"""The ids under which a host sees calls. They say all that is needed to carry on, so a restart loses nothing."""

import re

from cursord.api.messages import Event

STEP = re.compile(r"(cr_[0-9a-f]{32})_(\d+)")
INTACT = re.compile(r"cr_[0-9a-f]{32}(?:_\d+)?")
TODOS = "cr_todos_"
# Hosts fit ids to other providers' rules: they drop or replace the underscores, add a prefix, or keep only the start.
ALTERED = re.compile(r"cr[\W_]?(?:([0-9a-f]{32})(?:[\W_]?(\d{1,4})\b)?|todos[\W_]?(\d+)|([0-9a-f]{6,31})\Z)")
CUT = re.compile(r"cr_[0-9a-f]{6,31}")


def of_step(call_id: str, step: int) -> str:
    """The id of one of the host's calls that together carry out a built-in call."""
    return f"{call_id}_{step}"


def of_event(event: Event) -> str:
    if "todos" in event:
        return f"{TODOS}{event['seq']}"
    return (event.get("toolCall") or event.get("interaction") or {}).get("id", "")


def restored(host_id: str) -> str:
    """The id as we wrote it, or as much of it as the host has kept. Another provider's id is left alone."""
    if INTACT.fullmatch(host_id) or not (found := ALTERED.search(host_id)):
        return host_id
    whole, step, todos, start = found.groups()
    return f"{TODOS}{todos}" if todos else "_".join(filter(None, ("cr", whole or start, step)))


def without_step(host_id: str) -> str:
    """The id of the daemon's call, of which the host's may be one step."""
    step = STEP.fullmatch(host_id)
    return step[1] if step else host_id


def is_later_step(host_id: str) -> bool:
    step = STEP.fullmatch(host_id)
    return step is not None and step[2] != "0"


def awaits_result(call_id: str) -> bool:
    """The call that shows a list of todos is the only one for whose result no Run waits."""
    return not call_id.startswith(TODOS)
