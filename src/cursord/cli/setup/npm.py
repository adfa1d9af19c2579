"""Finding a Node that can run Cursor's SDK, and installing the SDK with that Node's npm."""

import json
import os
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path
from typing import NamedTuple

from cursord.api import paths, sdk
from cursord.api.errors import Code, CursordError
from cursord.cli.terminal import tell
from cursord.config.sdk import installed_version

MANIFEST = {"name": "cursord-sdk", "private": True}  # Its name marks the folder as ours to replace or erase.
DRAFT_PREFIX = ".sdk-"
# Bun can stand in for `node`, but it ignores the flags that fence the SDK in.
DESCRIBE = "process.versions.bun ? '' : process.versions.node + ' ' + process.execPath"
PROBE_SECONDS = 20
NEEDED = f"Cursor's SDK needs Node {sdk.OLDEST_NODE[0]}.{sdk.OLDEST_NODE[1]} or later"


class Node(NamedTuple):
    path: Path
    version: str

    @property
    def is_suitable(self) -> bool:
        return tuple(map(int, self.version.split(".")[:2])) >= sdk.OLDEST_NODE


def probe(program: str) -> Node | None:
    """None if it does not run. The path is one that works with no environment, which a version manager's shim needs."""
    try:
        done = subprocess.run(
            [program, "-p", DESCRIBE], stdin=subprocess.DEVNULL, capture_output=True, timeout=PROBE_SECONDS, check=True
        )
    except (OSError, subprocess.SubprocessError):
        return None
    version, _, real = os.fsdecode(done.stdout).strip().partition(" ")
    if not (real and all(part.isdecimal() for part in version.split(".")[:2])):
        return None
    named = Path(program).parent.resolve() / Path(program).name  # A link such as Homebrew's outlives an upgrade.
    return Node(named if named.resolve() == Path(real).resolve() else Path(real), version)


def find_node(configured: str) -> Node:
    """The config's, or else the first on PATH that is new enough."""
    places = [os.path.expanduser(configured), *(os.path.join(folder, "node") for folder in os.get_exec_path())]
    too_old = ""
    for node in filter(None, map(probe, filter(None, map(shutil.which, dict.fromkeys(places))))):
        if node.is_suitable:
            return node
        too_old = too_old or f"{node.path} is {node.version}"
    raise CursordError(
        Code.BAD_CONFIG,
        f"{NEEDED}, and {too_old or 'there is none on PATH'}. Get it from nodejs.org, or with `brew install node` or "
        "`nvm install --lts`, then run `cursord setup sdk`.",
    )


def own_folder() -> Path | None:
    """The installation that `install` made, if there is one. CURSORD_HOME may hold another folder of that name."""
    folder = Path(paths.sdk_dir())
    try:
        return folder if json.loads((folder / "package.json").read_bytes())["name"] == MANIFEST["name"] else None
    except (OSError, ValueError, LookupError, TypeError):
        return None


def install(node: Node) -> Path:
    """Put the pinned SDK in the state folder. It takes the place of an earlier one only once it is whole."""
    folder = Path(paths.sdk_dir())
    if installed_version(folder) == sdk.VERSION:
        return folder
    if folder.exists() and not own_folder():
        raise CursordError(Code.ALREADY_EXISTS, f"{folder} is not cursord's. Move it, and try again.")
    folder.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(dir=folder.parent, prefix=DRAFT_PREFIX) as scratch:
        draft = Path(scratch, "new")
        draft.mkdir()
        (draft / "package.json").write_text(json.dumps(MANIFEST))
        _run_npm(node, draft)
        if folder.exists():
            folder.rename(Path(scratch, "old"))
        draft.rename(folder)
    return folder


def _run_npm(node: Node, folder: Path) -> None:
    path = os.pathsep.join([str(node.path.parent), *os.get_exec_path()])
    if not (npm := shutil.which("npm") or shutil.which("npm", path=path)):
        raise CursordError(Code.BAD_CONFIG, f"{node.path} came without npm. Install npm, and try again.")
    package = f"{sdk.PACKAGE}@{sdk.VERSION}"
    tell(f"Installing {package} with npm, for Node {node.version}.")
    environ = {name: value for name, value in os.environ.items() if not name.startswith("CURSOR")} | {"PATH": path}
    options = ["--prefix", str(folder), "--save-exact", "--ignore-scripts", "--no-audit", "--no-fund"]
    # Standard input may hold an API key, and standard output is for the login's address.
    done = subprocess.run(
        [npm, "install", *options, package], cwd=folder, env=environ, stdin=subprocess.DEVNULL, stdout=sys.stderr
    )
    if done.returncode or installed_version(folder) != sdk.VERSION:
        message = f"npm did not install {package}, so nothing was changed. Correct what it reports, and try again."
        raise CursordError(Code.BAD_CONFIG, message)
