"""`cursord uninstall`."""

import contextlib
import os
import shutil
import sys
from pathlib import Path

from cursord.api import paths, sdk, undo_folders
from cursord.api.arguments import Parser
from cursord.api.credentials import LOGIN_FILE
from cursord.api.errors import Code, CursordError
from cursord.api.exits import Exit
from cursord.cli.launch import saved_model
from cursord.cli.lifecycle import stop_daemon
from cursord.cli.login import mention_sdk_key
from cursord.cli.service import file_errors_explained, remove_service, service_is_for_this_home
from cursord.cli.settings_files import backups_in
from cursord.cli.setup import npm
from cursord.cli.setup.command import remove_everywhere
from cursord.cli.setup.hosts import HOSTS
from cursord.cli.terminal import agrees, tell

# Erased by name, never as a whole folder: CURSORD_HOME may hold other things.
STATE = (
    undo_folders.FOLDER,
    *("journal.db*", "journal.v*.backup*", "journal.damaged-*", "journal.suspect", "journal.reserve"),
    "search.db*",
    *("inbox.key", ".inbox.key.*"),
    *("mcp/trust", "mcp/tools"),
    *("blobs.db*", "blobs.v*.backup*", "blobs.damaged-*", "blobs.suspect"),
    *(
        "chat-history",
        "plans",
        "acp",
        "captures",
        "cache",
        "setup.json",
        saved_model.FOLDER,
        sdk.HOME,
        f"{npm.DRAFT_PREFIX}????????",
    ),
    *("cursord.log*", "daemon.lock", "daemon.pid", "start.lock", "launch.lock", "start-error.json", "cursord.sock"),
)


def uninstall(argv: list[str]) -> int:
    description = "Stop the daemon, and remove the service, host entries and credentials."
    parser = Parser("cursord uninstall", description=description)
    parser.add_argument("--purge", action="store_true", help="also erase sessions, settings, backups and logs")
    parser.add_argument("-y", "--yes", action="store_true", help="ask nothing, as when there is no terminal")
    arguments = parser.parse_args(argv)
    state = Path(paths.state_dir())
    with file_errors_explained():
        if arguments.purge and not arguments.yes and sys.stdin.isatty() and (doomed := _data()):
            tell(f"This erases every session and setting, for good:{_listed(doomed)}")
            if not agrees("Go on?", default=False):
                raise CursordError(Code.ABORTED, "Nothing was removed.")
        if service_is_for_this_home():
            remove_service()
        stop_daemon()
        remove_everywhere()
        saved_model.take_back_all()
        drafts = state.glob(f".{LOGIN_FILE}.*")  # A crash can leave one.
        mention_sdk_key()
        _erase([state / LOGIN_FILE, *drafts, Path(paths.http_key_file()), Path(paths.service_link())])
        _erase([Path(paths.mcp_dir(), "tokens")])
        if arguments.purge:
            _erase(_data())
            for folder in (Path(paths.mcp_dir()), state, Path(paths.config_file()).parent):
                with contextlib.suppress(OSError):  # It holds something that is not ours, or has gone already.
                    folder.rmdir()
        elif kept := _data():
            tell(f"Kept, until `cursord uninstall --purge`:{_listed(kept)}")
    tell("To remove the program itself: `pipx uninstall cursord`, or the same with `uv tool` or `pip`.")
    return Exit.OK


def _data() -> list[Path]:
    """All that only --purge erases. A backup of any settings may hold the keys of servers or of other providers."""
    config = Path(paths.config_file())
    state = [path for pattern in STATE for path in sorted(Path(paths.state_dir()).glob(pattern))]
    folders = dict.fromkeys([config.parent, *(host.folder() for host in HOSTS.values())])
    backups = [path for folder in folders for path in backups_in(folder)]
    installed = [folder] if (folder := npm.own_folder()) else []
    return list(filter(os.path.lexists, [config, *state, *installed, *backups]))


def _listed(targets: list[Path]) -> str:
    return "".join(f"\n  {path}" for path in targets)


def _erase(targets: list[Path]) -> None:
    for path in filter(os.path.lexists, targets):
        if path.is_dir() and not path.is_symlink():
            shutil.rmtree(path)
        else:
            path.unlink()
        tell(f"Removed {path}")
