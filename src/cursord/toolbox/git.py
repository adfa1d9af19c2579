"""Running git, and getting a repository's state without letting the repository run anything.

`git status` obeys the repository's own config, which can name programs: a file monitor, filters, hooks, and a
transport for missing objects. Each is switched off here.
"""

from __future__ import annotations

import os
import re
import select
import time

from cursord.api.text import as_utf8

TYPE_CHECKING = False  # Importing typing would add to every client's start-up.
if TYPE_CHECKING:
    from collections.abc import Callable, Iterable, Mapping
    from subprocess import CompletedProcess

    from cursord.api.messages import GitState

GIT_SECONDS = 1  # Short, because the turn waits for it, and the model can always run git itself.
MAX_INDEX_BYTES = 1 << 20  # Some 10,000 files. Past that, a status takes longer than all the rest of start-up.
MAX_OUTPUT_BYTES = 1 << 20
MAX_STATUS_ENTRIES = 1000  # More than the daemon passes on.
_SIGKILL = 9  # The signal module is slow to import.
_HARMLESS = {"core.fsmonitor": "false", "core.hooksPath": os.devnull}
_STATUS = (
    "status",
    "--porcelain",
    "--branch",
    "-z",
    "--no-renames",
    "--ignore-submodules=all",
    "--untracked-files=normal",
)


class GitFailed(OSError):
    """Git is missing, too slow, or cannot read the repository."""


def folders_down_to(folder: str) -> list[str]:
    """From the root of the repository to `folder`. Outside a repository, `folder` alone."""
    folders = [folder]
    while not os.path.lexists(os.path.join(folders[0], ".git")):
        parent = os.path.dirname(folders[0])
        if parent == folders[0]:
            return [folder]
        folders.insert(0, parent)
    return folders


def work_tree_of(folder: str) -> str | None:
    """The root of the repository that holds the folder, if one does."""
    root = folders_down_to(folder)[0]
    return root if os.path.lexists(os.path.join(root, ".git")) else None


def git_state(root: str, shows: Callable[[str], bool]) -> GitState | None:
    """The status names only the full paths that `shows` accepts."""
    folder = os.path.join(root, ".git")
    if not os.path.lexists(folder):
        return None
    if pointer := _first_line(folder):  # A linked work tree, or a submodule.
        folder = os.path.join(root, pointer.removeprefix("gitdir: "))
    head = _first_line(os.path.join(folder, "HEAD"))
    state: GitState = {"root": as_utf8(root)}
    if head.startswith("ref: refs/heads/") and not head.endswith("/.invalid"):  # As it reads with a reftable.
        state["branch"] = head.removeprefix("ref: refs/heads/")
    if (listing := _quick_output(root, {}, "config", "--list", "--null")) is None:
        return state
    settings = parse_config(listing)
    state["remotes"] = {
        as_utf8(key[len("remote.") : -len(".url")]): as_utf8(re.sub(r"(?<=://)[^/]*@|\?.*", "", url))
        for key, url in settings.items()
        if key.startswith("remote.") and key.endswith(".url")
    }
    index = os.path.join(folder, "index")
    if not os.path.exists(index) or os.path.getsize(index) <= MAX_INDEX_BYTES:
        status = _quick_output(root, harmless(settings), f"--work-tree={root}", *_STATUS)
        if status is not None:
            heading, *entries = status.removesuffix("\0").split("\0")[: 1 + MAX_STATUS_ENTRIES]
            shown = (entry for entry in entries if shows(os.path.join(root, entry[len("XY ") :])))
            state["status"] = as_utf8("".join(entry.replace("\n", "\\n") + "\n" for entry in (heading, *shown)))
    return state


def global_ignore_file() -> str:
    configured = _quick_output("/", {}, "config", "--type=path", "core.excludesFile") or ""
    return configured.rstrip("\n") or user_file("ignore")


def user_file(name: str) -> str:
    return os.path.join(os.environ.get("XDG_CONFIG_HOME") or os.path.expanduser("~/.config"), "git", name)


def parse_config(listing: str) -> dict[str, str]:
    """Reads the output of `git config --list --null`."""
    return dict(entry.partition("\n")[::2] for entry in listing.split("\0"))


def harmless(configured: Iterable[str]) -> dict[str, str]:
    """The settings that switch off every program which a config with these keys can name."""
    return _HARMLESS | {key: "" for key in configured if key.startswith("filter.")}


def invocation(root: str, settings: dict[str, str], *arguments: str) -> tuple[list[str], dict[str, str]]:
    """The command line and the environment that run git in `root`, with `settings` over all others."""
    environment = {name: value for name, value in os.environ.items() if not name.startswith(("GIT_", "CURSOR"))}
    environment |= {"GIT_OPTIONAL_LOCKS": "0", "GIT_ALLOW_PROTOCOL": "", "GIT_CONFIG_COUNT": str(len(settings))}
    for number, (key, value) in enumerate(settings.items()):
        environment |= {f"GIT_CONFIG_KEY_{number}": key, f"GIT_CONFIG_VALUE_{number}": value}
    if settings:  # An option that came with GIT_CONFIG_COUNT, so that a git too old to heed that fails instead.
        arguments = ("--config-env=cursord.settings=GIT_CONFIG_COUNT", *arguments)
    return ["git", "-C", root, *arguments], environment


def run(
    command: list[str],
    environment: Mapping[str, str],
    *,
    given: bytes = b"",
    seconds: float | None = None,
    own_session: bool = False,
) -> CompletedProcess[bytes]:
    """Raises GitFailed if git is missing or too slow. Its exit status is for the caller to judge."""
    import subprocess

    try:
        return subprocess.run(
            command, env=environment, input=given, capture_output=True, timeout=seconds, start_new_session=own_session
        )
    except FileNotFoundError:
        raise GitFailed("git is not installed") from None
    except subprocess.TimeoutExpired:
        raise GitFailed(f"git took over {seconds} s") from None


def _first_line(path: str) -> str:
    if not os.path.isfile(path) or not os.access(path, os.R_OK):
        return ""
    with open(path, "rb") as file:
        return file.readline(4096).decode(errors="replace").strip()


def _quick_output(root: str, settings: dict[str, str], *arguments: str) -> str | None:
    """None if git is missing, fails or is slow. A turn waits for this, and `run` imports the slow subprocess."""
    command, environment = invocation(root, settings, *arguments)
    reader, writer = os.pipe()
    with open(reader, "rb", buffering=0) as pipe:
        silence = [(os.POSIX_SPAWN_OPEN, number, os.devnull, os.O_RDWR, 0) for number in (0, 2)]
        actions = [(os.POSIX_SPAWN_DUP2, writer, 1), *silence]
        try:
            pid = os.posix_spawnp("git", command, environment, file_actions=actions)
        except OSError:
            return None
        finally:
            os.close(writer)
        output = b""
        deadline = time.monotonic() + GIT_SECONDS
        while len(output) < MAX_OUTPUT_BYTES and select.select([pipe], [], [], max(deadline - time.monotonic(), 0))[0]:
            if not (chunk := pipe.read(1 << 16)):
                return os.fsdecode(output) if os.waitpid(pid, 0)[1] == 0 else None
            output += chunk
    os.kill(pid, _SIGKILL)
    os.waitpid(pid, 0)
    return None
