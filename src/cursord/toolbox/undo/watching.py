"""Watching the work tree while a client's commands run, and recording what changes meanwhile.

The snapshot is kept on disk while a command runs. If the client is killed, the next reader of the session's changesets
finds it unlocked, and records what the command had changed by then.
"""

import contextlib
import fcntl
import os
import re
import shutil
import subprocess
import tempfile
from collections.abc import Callable
from pathlib import Path
from typing import NamedTuple

import msgspec

from cursord.api import paths
from cursord.toolbox.globs import is_within
from cursord.toolbox.protections import Protections
from cursord.toolbox.undo import changesets
from cursord.toolbox.undo.budget import Budget
from cursord.toolbox.undo.changesets import Changeset, ChangesetWriter, Gap
from cursord.toolbox.undo.comparing import Comparison
from cursord.toolbox.undo.snapshot import LOST, NO_ROOM, Snapshot, SnapshotState
from cursord.toolbox.undo.versions import Change, Version, status_of

PREFIX = "snapshot-"
MANIFEST = "manifest"
WITNESS = "witness"
SNAPSHOT_SHARE = 0.25  # Of the budget.
AFTER_KILL = "it changed after the command's client was killed"


class WatchedCommand(msgspec.Struct, frozen=True):
    session: str
    turn: str
    line: str


class Manifest(msgspec.Struct):
    state: SnapshotState
    commands: list[WatchedCommand]  # Those that run, in the order in which they started.


class KillTime(NamedTuple):
    """When a client was killed. If its witness went with it, as in a power cut, this is only its last sign of life."""

    at: int
    is_exact: bool

    def came_before(self, path: str, *, named: bool) -> bool:
        """Whether the file has changed since, and so not through the command, which may have `named` it."""
        status = status_of(path)
        return bool(status and status.st_ctime_ns > self.at and (self.is_exact or not named))


class Withholding:
    """Says why a file that a command may change must not be copied, or nothing if it may be."""

    def __init__(self, protections: Callable[[], Protections]) -> None:
        self._protections = protections
        self._own = [os.path.realpath(path) for path in (paths.state_dir(), paths.config_file())]

    def __call__(self, path: str) -> str:
        protections = self._protections()
        if protections.on_file("write", [path]):
            return "a rule keeps it from the model"
        is_own = any(is_within(path, own) for own in self._own)
        return "it may hold secrets" if is_own or protections.is_private(path, protections.folders[-1]) else ""


class WorkTreeWatch:
    """A snapshot in a session's folder, and the changesets that come of it. Raises OSError.

    `lock` is the descriptor by which this process holds the snapshot's folder.
    """

    def __init__(self, folder: Path, lock: int, state: SnapshotState, withholding: Withholding, budget: Budget) -> None:
        self._folder = folder
        self._lock = lock
        self._budget = budget
        self._counted = 0
        self._witness: subprocess.Popen[bytes] | None = None
        self._snapshot = Snapshot(folder, state, withholding, int(budget.limit * SNAPSHOT_SHARE))

    @classmethod
    def start(cls, session: str, state: SnapshotState, withholding: Withholding, budget: Budget) -> "WorkTreeWatch":
        folder = Path(tempfile.mkdtemp(prefix=PREFIX, dir=changesets.session_folder(session)))
        lock = os.open(folder, os.O_RDONLY)
        try:
            fcntl.flock(lock, fcntl.LOCK_EX)
            watch = cls(folder, lock, state, withholding, budget)
            watch._snapshot.take()
        except BaseException:
            _discard(folder, lock)
            raise
        return watch

    def close(self) -> None:
        if self._witness:
            self._witness.communicate()
        _discard(self._folder, self._lock)

    def note_running(self, commands: list[WatchedCommand]) -> None:
        """Leave what a recovery needs."""
        manifest = self._folder / MANIFEST
        if not commands:
            manifest.unlink(missing_ok=True)
            return
        self._budget.count(self._snapshot.copied - self._counted, commands[-1].session, commands[-1].turn)
        self._counted = self._snapshot.copied
        self._witness = self._witness or _start_witness(self._folder)
        draft = manifest.with_suffix(".draft")
        draft.write_bytes(changesets.encode(Manifest(self._snapshot.state, commands)))
        draft.replace(manifest)

    def skip(self) -> None:
        """Pass over what has changed while no command ran."""
        self._snapshot.catch_up()

    def record(self, commands: list[WatchedCommand], stored: set[str], kill: KillTime | None = None) -> None:
        """Save what has changed since the last look, as a changeset of the last command's turn."""
        changeset = Changeset("command", commands[-1].turn, commands[-1].session, self._snapshot.state.taken_at)
        comparison = Comparison(self._snapshot)
        changeset.gaps = comparison.gaps
        words = {word for command in commands for word in re.split(r"""[\s/'"<>|;&()=]+""", command.line)}
        changes = []
        for change in comparison.changes:
            named = os.path.basename(change.path) in words
            if kill and kill.came_before(change.path, named=named):
                changeset.gaps += [] if change.is_of_folder else [Gap(change.path, AFTER_KILL)]
            else:
                changes.append(msgspec.structs.replace(change, named=named))
        if changes or changeset.gaps:
            with ChangesetWriter(changeset, stored) as writer:
                self._copy(changes, writer)
                stored.update(writer.save(changesets.DONE).places)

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


def recover(session: str, budget: Budget) -> None:
    """Record what the commands of the session's killed clients had changed."""
    for folder in changesets.session_folder(session).glob(f"{PREFIX}*"):
        with contextlib.suppress(FileNotFoundError, BlockingIOError), contextlib.ExitStack() as stack:
            lock = os.open(folder, os.O_RDONLY)
            stack.callback(os.close, lock)
            fcntl.flock(lock, fcntl.LOCK_EX | fcntl.LOCK_NB)
            if (folder / MANIFEST).exists():
                with contextlib.suppress(ValueError):  # After a power cut it may be empty.
                    _finish(session, folder, lock, budget)
                shutil.rmtree(folder)
            elif any(folder.iterdir()):  # If it is empty, its maker may be about to lock it.
                shutil.rmtree(folder)


def _finish(session: str, folder: Path, lock: int, budget: Budget) -> None:
    file = folder / MANIFEST
    manifest = changesets.decode(file.read_bytes(), Manifest)
    commands = [msgspec.structs.replace(command, session=session) for command in manifest.commands]
    with open(folder / WITNESS, "rb") as witness:
        fcntl.flock(witness, fcntl.LOCK_EX)
        is_exact = bool(witness.read())
    kill = KillTime((folder / WITNESS if is_exact else file).stat().st_mtime_ns, is_exact)
    protections = Protections(manifest.state.cwd)
    try:
        watch = WorkTreeWatch(folder, lock, manifest.state, Withholding(lambda: protections), budget)
        watch.record(commands, set(), kill)
    except OSError as error:
        changesets.save_gap(session, commands[-1].turn, unwatched(error))


def unwatched(error: OSError) -> Gap:
    return Gap("what commands changed", str(error.strerror or error), blind=True)


def _start_witness(folder: Path) -> subprocess.Popen[bytes]:
    """A process that writes to its file the moment that this one dies. It holds the file's lock until it has."""
    with open(folder / WITNESS, "wb") as file:
        fcntl.flock(file, fcntl.LOCK_EX)
        command = ["/bin/sh", "-c", "read _; echo died"]
        return subprocess.Popen(command, stdin=subprocess.PIPE, stdout=file, stderr=file, start_new_session=True)


def _discard(folder: Path, lock: int) -> None:
    (folder / MANIFEST).unlink(missing_ok=True)
    shutil.rmtree(folder, ignore_errors=True)
    os.close(lock)
