"""What a person is told when a turn has to try again."""

from __future__ import annotations

import time

TYPE_CHECKING = False  # Importing typing would add to every client's start-up.
if TYPE_CHECKING:
    from cursord.api.messages import Retrying

_PATHS = {"repeat": "Asking again", "resume": "Resuming", "rebuild": "Rebuilding the conversation"}


def describe(retry: Retrying) -> str:
    """In an outage it says what the turn waits for, since when and until when."""
    cause = retry.get("cause", {}).get("message", "")
    if "until" in retry:
        awaited = "the network" if retry.get("cause", {}).get("code") == "OFFLINE" else "Cursor"
        since = _clock(retry["since"])
        until = _clock(retry["until"])
        return f"Waiting for {awaited} since {since}, until {until} at the latest: {cause}"
    seconds = retry.get("delaySeconds", 0)
    delay = f" in {seconds:.0f} s" if seconds >= 1 else ""
    return f"{_PATHS.get(retry.get('path', ''), 'Retrying')}{delay}: {cause}"


def _clock(moment: float) -> str:
    local = time.localtime(moment)
    is_today = local.tm_yday == time.localtime().tm_yday
    return time.strftime("%H:%M:%S" if is_today else "%A %H:%M", local)
