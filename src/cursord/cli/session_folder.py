"""Going into a session's worktree, for the commands that run its tools."""

from __future__ import annotations

import os
from contextlib import contextmanager, suppress

from cursord.api.errors import CursordError
from cursord.api.paths import worktrees_dir
from cursord.cli import options
from cursord.cli.terminal import one_line, tell
from cursord.toolbox.git import folders_down_to

TYPE_CHECKING = False  # Importing typing would add to every client's start-up.
if TYPE_CHECKING:
    from argparse import Namespace
    from collections.abc import Iterator

    from cursord.client import Client


@contextmanager
def session_folder(client: Client, args: Namespace) -> Iterator[None]:
    """Go from a repository to the worktree of the session that `args` name. With --worktree, it gets one if need be.

    A new worktree is removed again if no session works in it at the end of the block.
    """
    if not getattr(args, "worktree", False):
        if args.session and not args.any_folder:
            _enter_existing(client, args.session)
        yield
        return
    from cursord.cli import worktrees  # Too slow to import for the usual case.

    name = args.session = options.session_name(client, args)
    args.resume = False
    here = options.workspace(tools=True)
    before = options.find_session(client, name).get("cwd", "")
    if before and worktrees.find(before):
        _enter_existing(client, name)
        yield
        return
    worktree, folder = worktrees.create(here, name)
    args.any_folder |= before == here  # The user has asked for this move.
    tell(one_line(f"Working in {worktree.path}, on the branch {worktree.branch}."), "dim")
    os.chdir(folder)
    try:
        yield
    finally:
        with suppress(CursordError):  # With the daemon gone, there is no telling whether one does.
            if not worktree.session_in_it(client):
                tell(one_line(worktree.remove()), "dim")


def _enter_existing(client: Client, name: str) -> None:
    root = folders_down_to(options.workspace())[0]
    if os.path.isdir(worktrees_dir(root)):
        folder = options.find_session(client, name).get("cwd", "")
        if folder.startswith(worktrees_dir(root) + os.sep) and os.path.isdir(folder):
            os.chdir(folder)
