"""Watching the work tree while a client's commands run, and recording what changes meanwhile.

The snapshot is kept on disk while a command runs. If the client is killed, the next reader of the session's changesets
finds it unlocked, and records what the command had changed by then.
"""

import contextlib
import fcntl
import os
import re
import shutil
import tempfile
import threading
import time
from collections.abc import Callable
from pathlib import Path

import msgspec

from cursord.toolbox.undo import changesets
from cursord.toolbox.undo.budget import Budget
from cursord.toolbox.undo.changesets import Changeset, ChangesetWriter, Gap
from cursord.toolbox.undo.snapshot import LOST, NO_ROOM, Snapshot, SnapshotState
from cursord.toolbox.undo.versions import Change, Version, status_of

PREFIX = "snapshot-"
MANIFEST = "manifest"
PULSE_SECONDS = 0.1
AFTER_KILL = "it changed after the command's client was killed"


class WatchedCommand(msgspec.Struct, frozen=True):
    session: str
    turn: str
    line: str


class Manifest(msgspec.Struct):
    state: SnapshotState
    commands: list[WatchedCommand]  # Those that run, in the order in which they started.


class WorkTreeWatch:
    """A snapshot in a session's folder, and the changesets that come of it. Raises OSError."""

    def __init__(
        self, folder: Path, lock: int, state: SnapshotState, why_withheld: Callable[[str], str], budget: Budget
    ) -> None:
        self.folder = folder
        self._lock = lock
        self._budget = budget
        self._pulse = threading.Event()
        self._snapshot = Snapshot(folder, state, why_withheld, budget.limit)

    @classmethod
    def start(
        cls, session: str, state: SnapshotState, why_withheld: Callable[[str], str], budget: Budget
    ) -> "WorkTreeWatch":
        folder = Path(tempfile.mkdtemp(prefix=PREFIX, dir=changesets.make_folder(session)))
        lock = os.open(folder, os.O_RDONLY)
        try:
            fcntl.flock(lock, fcntl.LOCK_EX)
            watch = cls(folder, lock, state, why_withheld, budget)
            watch._snapshot.take()
        except BaseException:
            _discard(folder, lock)
            raise
        return watch

    def close(self) -> None:
        self._pulse.set()
        _discard(self.folder, self._lock)

    def note_running(self, commands: list[WatchedCommand]) -> None:
        """Leave what a recovery needs. The manifest's time says when this process was last alive."""
        self._pulse.set()
        manifest = self.folder / MANIFEST
        if not commands:
            manifest.unlink(missing_ok=True)
            return
        draft = manifest.with_suffix(".draft")
        draft.write_bytes(changesets.encode(Manifest(self._snapshot.state, commands)))
        draft.replace(manifest)
        self._pulse = threading.Event()
        threading.Thread(target=_keep_touching, args=[manifest, self._pulse], daemon=True).start()

    def skip(self) -> None:
        """Pass over what has changed while no command ran."""
        self._snapshot.catch_up()

    def record(self, commands: list[WatchedCommand], stored: set[str], alive_until: int = 0) -> None:
        """Save what has changed since the last look, as a changeset of the last command's turn."""
        changeset = Changeset(
            "command", commands[-1].turn, commands[-1].session, self._snapshot.state.taken_at, alive_until
        )
        found, changeset.gaps = self._snapshot.advance()
        words = {word for command in commands for word in re.split(r"""[\s/'"<>|;&()=]+""", command.line)}
        changes = []
        for change in found:
            named = os.path.basename(change.path) in words
            if alive_until and not named and (status := status_of(change.path)) and status.st_ctime_ns > alive_until:
                changeset.gaps += [] if change.is_of_folder else [Gap(change.path, AFTER_KILL)]
            else:
                changes.append(msgspec.structs.replace(change, named=named))
        if changes or changeset.gaps:
            with ChangesetWriter(changeset, stored) as writer:
                self._copy(changes, writer)
                writer.save(changesets.DONE)

    def _copy(self, changes: list[Change], writer: ChangesetWriter) -> None:
        changeset = writer.changeset
        wanted = {digest for change in changes for digest in change.digests}
        digests = {"": ""}  # From git's id to ours.
        unfit = set()
        for digest, data in self._snapshot.read(wanted):
            if self._budget.reserve(writer.cost(data), changeset.session, changeset.turn, writer.size):
                digests[digest] = writer.add(data)
            else:
                unfit.add(digest)

        def ours(version: Version | None) -> Version | None:
            return version and Version(version.kind, version.mode, digests[version.digest])

        for change in changes:
            if lacking := change.digests - digests.keys():
                changeset.gaps.append(Gap(change.path, NO_ROOM if lacking & unfit else LOST))
            else:
                changeset.changes.append(Change(change.path, ours(change.before), ours(change.after), change.named))


def recover(session: str, why_withheld: Callable[[str], Callable[[str], str]], budget: Budget) -> None:
    """Finish the watches of the session's killed clients. `why_withheld` gives the test for a work tree's root."""
    for folder in changesets.session_folder(session).glob(f"{PREFIX}*"):
        with contextlib.suppress(FileNotFoundError, BlockingIOError), contextlib.ExitStack() as stack:
            lock = os.open(folder, os.O_RDONLY)
            stack.callback(os.close, lock)
            fcntl.flock(lock, fcntl.LOCK_EX | fcntl.LOCK_NB)
            if (file := folder / MANIFEST).exists():
                manifest = changesets.decode(file.read_bytes(), Manifest)
                commands = [msgspec.structs.replace(command, session=session) for command in manifest.commands]
                try:
                    watch = WorkTreeWatch(folder, lock, manifest.state, why_withheld(manifest.state.root), budget)
                    watch.record(commands, set(), file.stat().st_mtime_ns)
                except OSError as error:
                    changesets.save_gap(session, commands[-1].turn, unwatched(error))
            if file.exists() or time.time() - folder.stat().st_mtime > 1:  # Its maker may be about to lock it.
                shutil.rmtree(folder)


def unwatched(error: OSError) -> Gap:
    return Gap("what commands changed", str(error.strerror or error), blind=True)


def _keep_touching(manifest: Path, stop: threading.Event) -> None:
    with contextlib.suppress(FileNotFoundError):
        while not stop.wait(PULSE_SECONDS):
            os.utime(manifest)


def _discard(folder: Path, lock: int) -> None:
    (folder / MANIFEST).unlink(missing_ok=True)
    shutil.rmtree(folder, ignore_errors=True)
    os.close(lock)
