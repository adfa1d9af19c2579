"""The command that tells the user that a turn needs them, or that a detached one has ended."""

import os
import subprocess
import threading
from collections.abc import Callable
from typing import Literal

from cursord.api.errors import CursordError
from cursord.api.text import exact
from cursord.config import load_config

TEXT_WIDTH = 500  # A variable's size is limited, and a notification shows less still.


def notify(
    event: Literal["waiting", "ended"],
    session: str,
    text: str,
    *,
    item: str = "",
    warn: Callable[[str], None] = lambda _: None,
) -> None:
    """Start `notify.command`, if the config has one. It may outlive this process.

    The texts reach it only as variables, so no shell ever parses them. `warn` hears, on another thread, if it fails.
    """
    try:
        command = load_config().notify.command
    except CursordError as error:  # The user may be editing it, and that must not cost a turn.
        warn(error.message)
        return
    if not command:
        return
    line = exact(" ".join(text.split())[:TEXT_WIDTH])
    variables = {"CURSORD_EVENT": event, "CURSORD_SESSION": session, "CURSORD_TEXT": line, "CURSORD_ITEM": item}
    try:
        process = subprocess.Popen(
            ["/bin/sh", "-c", command],
            cwd="/",  # In the workspace, a command such as `python -m notifier` could run the repository's files.
            env={**os.environb, **{name.encode(): text.encode(errors="replace") for name, text in variables.items()}},
            stdin=subprocess.DEVNULL,
            stdout=subprocess.DEVNULL,
            stderr=subprocess.DEVNULL,
            start_new_session=True,
        )
    except (OSError, ValueError) as error:
        warn(f"`notify.command` could not be started: {error}.")
        return

    def report_failure() -> None:
        if status := process.wait():
            warn(f"`notify.command` failed with status {status}. Try it in a shell.")

    threading.Thread(target=report_failure, name="notify", daemon=True).start()
