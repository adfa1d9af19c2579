"""Noticing that another version has been installed over the one that is running."""

import runpy
from collections.abc import Callable

import trio

import cursord
from cursord.api import system

CHECK_SECONDS = 30
WATCH_SECONDS = 3600  # The kernel reports no change that another machine makes to a network file system.


async def wait_for_upgrade(is_idle: Callable[[], bool]) -> str:
    """Returns the new version, once its installer has finished and the daemon is idle."""
    seen = cursord.__version__
    while True:
        await trio.sleep(CHECK_SECONDS)
        installed = await _changed_version()
        # A version that is seen twice has been installed completely.
        if installed == seen and installed not in ("", cursord.__version__) and is_idle():
            return installed
        seen = installed


async def _changed_version() -> str:
    """The version on the disk. While that is ours, this waits for a change, if the system can report one."""
    # Watch before reading, so that no change can fall between the two.
    if not (changes := system.local.watch_file(cursord.__file__)):
        return await _installed_version()
    with changes:
        if await _installed_version() == cursord.__version__:
            with trio.move_on_after(WATCH_SECONDS):
                await trio.lowlevel.wait_readable(changes)
    return await _installed_version()


async def _installed_version() -> str:
    """It is empty while the package is being replaced."""
    try:
        return str((await trio.to_thread.run_sync(runpy.run_path, cursord.__file__))["__version__"])
    except (OSError, ImportError, SyntaxError, KeyError):
        return ""
