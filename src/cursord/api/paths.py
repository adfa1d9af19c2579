"""Where cursord keeps things.

The two folders are those that platformdirs names, and a test holds them to that. Importing it, or even pathlib,
would take a large part of a client's start-up.
"""

from __future__ import annotations

import os
import sys

from cursord.api import system
from cursord.api.errors import Code, CursordError

TYPE_CHECKING = False  # Importing typing would add to every client's start-up.
if TYPE_CHECKING:
    from collections.abc import Mapping


def config_file(environ: Mapping[str, str] = os.environ) -> str:
    return os.path.join(_folder(environ, "XDG_CONFIG_HOME", system.local.config_home), "config.toml")


def state_dir(environ: Mapping[str, str] = os.environ) -> str:
    return _folder(environ, "XDG_STATE_HOME", system.local.state_home)


def cache_dir(environ: Mapping[str, str] = os.environ) -> str:
    return os.path.join(state_dir(environ), "cache")


def sdk_dir(environ: Mapping[str, str] = os.environ) -> str:
    return os.path.join(state_dir(environ), "sdk")


def mcp_dir(environ: Mapping[str, str] = os.environ) -> str:
    return os.path.join(state_dir(environ), "mcp")


def log_file(environ: Mapping[str, str] = os.environ) -> str:
    return os.path.join(state_dir(environ), "cursord.log")


def http_key_file(environ: Mapping[str, str] = os.environ) -> str:
    return os.path.join(state_dir(environ), "http.key")


def inbox_key_file(environ: Mapping[str, str] = os.environ) -> str:
    return os.path.join(state_dir(environ), "inbox.key")


def lock_file(environ: Mapping[str, str] = os.environ) -> str:
    return os.path.join(state_dir(environ), "daemon.lock")


def pid_file(environ: Mapping[str, str] = os.environ) -> str:
    return os.path.join(state_dir(environ), "daemon.pid")


def start_error_file(environ: Mapping[str, str] = os.environ) -> str:
    return os.path.join(state_dir(environ), "start-error.json")


def service_link(environ: Mapping[str, str] = os.environ) -> str:
    """A link to the unit or agent that runs this home's daemon. It leads nowhere unless one is installed."""
    return os.path.join(state_dir(environ), "service")


def worktrees_dir(repository: str) -> str:
    """Beside the repository, where its tools find no second copy of every file, and `git clean` does not reach."""
    return f"{repository}.worktrees"


def socket_path(environ: Mapping[str, str] = os.environ) -> str:
    """Beside the state, not in the runtime folder, which cron jobs and some ssh logins are not told of."""
    path = _absolute(environ.get("CURSORD_SOCKET") or os.path.join(state_dir(environ), "cursord.sock"))
    longest = system.local.longest_socket_path
    if len(os.fsencode(path)) > longest:
        raise CursordError(
            Code.BAD_CONFIG,
            f"The path {path} is too long for a socket (over {longest} bytes). "
            "Set CURSORD_SOCKET to a shorter one, in a folder of your own.",
        )
    return path


def chosen_places() -> dict[str, str]:
    """The variables that make a process started elsewhere use the same places as this one."""
    ours = {name: _absolute(os.environ[name]) for name in ("CURSORD_HOME", "CURSORD_SOCKET") if os.environ.get(name)}
    return ours | {name: os.environ[name] for name in ("XDG_CONFIG_HOME", "XDG_STATE_HOME") if os.environ.get(name)}


def own_command(*arguments: str) -> list[str]:
    """Runs this installation from any folder and PATH. -P keeps a project's own modules from being imported."""
    return [sys.executable, "-P", "-m", "cursord", *arguments]


def _absolute(path: str) -> str:
    return os.path.abspath(os.path.expanduser(path))


def _folder(environ: Mapping[str, str], variable: str, default: str) -> str:
    if home := environ.get("CURSORD_HOME"):
        return _absolute(home)
    base = environ.get(variable, "")
    if not os.path.isabs(base):
        user = environ.get("HOME") or os.path.expanduser("~")
        base = os.path.join(user, default)
    return os.path.join(base, "cursord")
