"""`cursord uninstall`."""

import argparse
import contextlib
import shutil
from pathlib import Path

from cursord.api import paths
from cursord.api.credentials import LOGIN_FILE
from cursord.api.exits import Exit
from cursord.cli.lifecycle import stop_daemon
from cursord.cli.service import file_errors_explained, remove_service, service_is_for_this_home
from cursord.cli.setup.command import remove_everywhere
from cursord.cli.terminal import tell

# Erased by name, never as a whole folder: CURSORD_HOME may hold other things.
STATE = (
    *("journal.*", "blobs.*", "chat-history", "plans", "acp", "captures", "setup.json"),
    *("cursord.log*", "daemon.lock", "daemon.pid", "start-error.json", "start.lock", "cursord.sock"),
)


def uninstall(argv: list[str]) -> int:
    description = "Stop the daemon, and remove the service, host entries and credentials."
    parser = argparse.ArgumentParser("cursord uninstall", description=description)
    parser.add_argument("--purge", action="store_true", help="also erase sessions, settings and logs")
    purge = parser.parse_args(argv).purge
    state, config = Path(paths.state_dir()), Path(paths.config_file())
    with file_errors_explained():
        if service_is_for_this_home():
            remove_service()
        stop_daemon()
        remove_everywhere()
        _erase([state / LOGIN_FILE, Path(paths.http_key_file())])
        rest = [config, Path(paths.cache_dir()), *(path for pattern in STATE for path in sorted(state.glob(pattern)))]
        if purge:
            _erase(rest)
            for folder in (state, config.parent):
                with contextlib.suppress(OSError):  # It holds something that is not ours, or has gone already.
                    folder.rmdir()
        elif kept := [path for path in rest if path.exists()]:
            tell("Kept, until `cursord uninstall --purge`:" + "".join(f"\n  {path}" for path in kept))
    tell("To remove the program itself: `pipx uninstall cursord`, or the same with `uv tool` or `pip`.")
    return Exit.OK


def _erase(targets: list[Path]) -> None:
    for path in filter(Path.exists, targets):
        if path.is_dir() and not path.is_symlink():
            shutil.rmtree(path)
        else:
            path.unlink()
        tell(f"Removed {path}")
