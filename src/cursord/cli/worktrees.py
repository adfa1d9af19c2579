"""A git worktree and branch for one session: making them, and removing them when that loses nothing."""

import itertools
import os
import re
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from cursord.api.errors import Code, CursordError
from cursord.api.paths import worktrees_dir
from cursord.client import Client
from cursord.toolbox import git

BRANCH_PREFIX = "cursord/"
MARK = "cursord-branch"  # In git's folder for the worktree. It shows that we made it, and names the branch.
NAME_LENGTH = 50
# A git hook exports these, and they would point every command at its repository.
_LOCATING = ("GIT_DIR", "GIT_WORK_TREE", "GIT_INDEX_FILE", "GIT_COMMON_DIR", "GIT_PREFIX")


class Worktree(NamedTuple):
    """One that cursord made. Methods raise CursordError if git fails."""

    path: Path
    branch: str

    def holds(self, folder: str) -> bool:
        return Path(folder).is_relative_to(self.path)

    def session_in_it(self, client: Client) -> str:
        """The name of a session that works in it. Empty if none does."""
        sessions = client.list_sessions().get("sessions", [])
        return next((each["session"] for each in sessions if self.holds(each.get("cwd", ""))), "")

    def what_would_be_lost(self) -> str:
        """Empty if all that the worktree and its branch hold is elsewhere in the repository too."""
        entries = [entry for entry in _git(self.path, "ls-files", "-v", "-z").split("\0") if entry]
        tracked = {entry[len("H ") :] for entry in entries}
        # The disk is asked, since git keeps quiet about ignored files and about what is in a submodule's folder.
        for folder, subfolders, files in os.walk(self.path, onerror=_raise):
            links = [name for name in subfolders if os.path.islink(os.path.join(folder, name))]
            for name in (*files, *links):
                if (file := os.path.relpath(os.path.join(folder, name), self.path)) not in tracked and file != ".git":
                    return f"{file} is not in git"
        for entry in entries:
            if not entry.startswith("H ") and os.path.lexists(self.path / entry[len("H ") :]):
                return f"git does not watch {entry[len('H ') :]} for changes"
        if _git(self.path, "status", "--porcelain"):
            return "it has changes that are not committed"
        elsewhere = (f"--exclude={self.branch}", "--branches", "--tags", "--remotes")
        tips = ("HEAD", f"refs/heads/{self.branch}")
        if _git(self.path, "rev-list", "-1", "--ignore-missing", *tips, "--not", *elsewhere, "--"):
            return "it has commits that are on no other branch"
        return ""

    def remove(self) -> str:
        """Remove it with its branch, unless something would be lost. Returns a sentence that says which."""
        try:
            if not (reason := self.what_would_be_lost()):
                repository = _common_folder(self.path)
                _git(repository, "worktree", "remove", str(self.path))
        except (CursordError, OSError) as error:
            reason = str(error).rstrip(".")
        if reason:
            return self.kept(reason)
        with suppress(CursordError):  # The user has renamed the branch, or has it checked out.
            _git(repository, "branch", "--delete", "--force", self.branch)
        with suppress(OSError):  # It holds other worktrees.
            self.path.parent.rmdir()
        return f"Removed the worktree {self.path}, which held nothing new."

    def kept(self, reason: str) -> str:
        return f"Kept the worktree {self.path} and the branch {self.branch}, because {reason}."


def create(folder: str, session: str) -> tuple[Worktree, Path]:
    """Branch off the commit that `folder` is at. Returns the worktree, and the folder in it that matches."""
    try:
        root = Path(_git(Path(folder), "rev-parse", "--show-toplevel").removesuffix("\n"))
        _git(root, "rev-parse", "--verify", "HEAD")
    except CursordError as error:
        message = f"--worktree needs a git repository that has a commit, and {error.message}"
        raise CursordError(Code.INVALID_ARGUMENT, message) from None
    parent = root.parent if find(str(root)) else Path(worktrees_dir(str(root)))
    branches = _git(root, "for-each-ref", "--format=%(refname:lstrip=2)", "refs/heads").lower().split("\n")
    stem = re.sub(r"\W+", "-", session)[:NAME_LENGTH].strip("-") or "session"
    names = itertools.chain([stem], (f"{stem}-{number}" for number in itertools.count(2)))
    candidates = (Worktree(parent / name, BRANCH_PREFIX + name) for name in names)
    worktree = next(each for each in candidates if each.branch.lower() not in branches and not each.path.exists())
    parent.mkdir(exist_ok=True)  # If this fails, git would already have made the branch.
    _git(root, "worktree", "add", "--quiet", "-b", worktree.branch, str(worktree.path), "HEAD")
    _mark_of(worktree.path).write_bytes(os.fsencode(worktree.branch))
    inside = worktree.path / Path(folder).relative_to(root)
    inside.mkdir(parents=True, exist_ok=True)
    return worktree, inside


def find(folder: str) -> Worktree | None:
    """The worktree that `folder` is in, if cursord made it."""
    root = Path(git.folders_down_to(folder)[0])
    if (root / ".git").is_file():
        with suppress(CursordError, OSError):
            return Worktree(root, os.fsdecode(_mark_of(root).read_bytes()))
    return None


def _mark_of(root: Path) -> Path:
    return Path(_git(root, "rev-parse", "--absolute-git-dir").removesuffix("\n"), MARK)


def _common_folder(root: Path) -> Path:
    return (root / _git(root, "rev-parse", "--git-common-dir").removesuffix("\n")).resolve()


def _git(folder: Path, *arguments: str) -> str:
    """Unlike the toolbox's git, this obeys the repository's config: a checkout needs its filters, as for LFS."""
    environment = {name: value for name, value in os.environ.items() if name not in _LOCATING}
    try:
        done = git.run(["git", "-C", str(folder), *arguments], environment)
    except git.GitFailed as error:
        raise CursordError(Code.INVALID_ARGUMENT, f"{error}.") from None
    if done.returncode:
        raise CursordError(Code.INVALID_ARGUMENT, f"git says: {done.stderr.decode(errors='replace').strip()}")
    return os.fsdecode(done.stdout)


def _raise(error: OSError) -> None:
    raise error
