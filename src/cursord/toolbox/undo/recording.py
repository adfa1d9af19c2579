"""What the tools tell undo."""

import contextlib
import os
import threading
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from pathlib import Path

from cursord.client import Job
from cursord.toolbox.disk import Disk, change_lock
from cursord.toolbox.permissions import Permissions
from cursord.toolbox.undo import changesets, snapshot, watching, wording
from cursord.toolbox.undo.budget import Budget
from cursord.toolbox.undo.changesets import Changeset, ChangesetWriter, Gap
from cursord.toolbox.undo.versions import (
    Change,
    Version,
    default_mode,
    is_known,
    missing_folders,
    read_version,
    with_unsaved,
)
from cursord.toolbox.undo.watching import WatchedCommand, Withholding, WorkTreeWatch

NO_GIT = Gap("what commands changed", "the workspace is not in a git work tree", blind=True)
BEYOND_GIT = Gap("what commands did to ignored files, in submodules or outside the work tree")


@dataclass
class Running:
    """A command that may be changing files."""

    command: WatchedCommand
    in_foreground: bool = True
    goes_on: Callable[[], bool] = lambda: False  # In the background, or through a child that it has left.


class Recorder:
    """Leaves a changeset for all that one client's tools change. Any thread may call it.

    A changeset that cannot be saved does not hold up the tool: the user is warned that the change cannot be undone.
    """

    def __init__(self, permissions: Permissions, disk: Disk, budget: Budget, warn: Callable[[str], None]) -> None:
        self._permissions = permissions
        self._disk = disk
        self._budget = budget
        self._warn = warn
        self._stored: dict[tuple[str, str], set[str]] = {}
        self._noted: set[tuple[str, str, Gap]] = set()
        self._looking = threading.Lock()
        self._watch: WorkTreeWatch | None = None
        self._watched_turn = ("", "")
        self._failed_turn = ("", "")
        self._running: list[Running] = []

    # ---- File tools ----

    @contextlib.contextmanager
    def changing(self, job: Job, path: str, loaded: bytes | None, after: bytes | None) -> Iterator[None]:
        """Holds `change_lock` while the caller puts `after` in the place of what it has `loaded`. None deletes."""
        if job.turn_id and (job.root_session, job.turn_id) not in self._stored:
            with self._warning():  # A retry may be about to change what the killed command had changed.
                watching.recover(job.root_session, self._budget)
        folders = [
            Change(folder, None, Version("folder", default_mode(executable=True))) for folder in missing_folders(path)
        ]
        with change_lock(path):
            on_disk = read_version(path)
            before = on_disk if after is None or self._disk.is_exact else with_unsaved(on_disk, loaded)
            changeset = self._save_change(job, folders, path, before, after, changesets.BEGUN)
            try:
                yield
            except BaseException:
                if changeset and read_version(path) == on_disk:
                    Path(changeset.file).unlink(missing_ok=True)
                raise
            if not changeset:
                return
            with self._warning():
                changeset.mark_done()
                self._stored_by(changeset.session, changeset.turn).update(changeset.places)
                saved = after if self._disk.is_exact or after is None else read_version(path)[1]
                if changeset.changes and saved not in (after, on_disk[1]):
                    # The editor has changed the line endings, or formatted the file, which is a second change.
                    self._save_change(job, [], path, (changeset.changes[-1].after, after), saved, changesets.DONE)

    def _save_change(
        self,
        job: Job,
        folders: list[Change],
        path: str,
        before: tuple[Version | None, bytes | None],
        after: bytes | None,
        suffix: str,
    ) -> Changeset | None:
        old, old_bytes = before
        if not self._prepare(job):
            return None
        changeset = Changeset("tool", job.turn_id, job.root_session)
        with self._warning(), ChangesetWriter(changeset, self._stored_by(changeset.session, changeset.turn)) as writer:
            copies = [data for data in (old_bytes, after) if data is not None]
            if not is_known(old):
                changeset.gaps.append(Gap(path, snapshot.TOO_LARGE))
            elif not self._budget.reserve(sum(map(writer.cost, copies)), changeset.session, changeset.turn):
                changeset.gaps.append(Gap(path, snapshot.NO_ROOM))
            else:
                digests = list(map(writer.add, copies))
                new = None if after is None else Version("file", old.mode if old else default_mode(), digests[-1])
                changeset.changes = [*folders, Change(path, old, new)]
            return writer.save(suffix)
        return None

    def note_unseen(self, job: Job, tool: str) -> None:
        """Note a call of a tool that may change files without our seeing it."""
        if self._prepare(job):
            self._note_gap(job.root_session, job.turn_id, Gap(f"what {tool} changed", blind=True))

    # ---- Commands ----

    @contextlib.contextmanager
    def command(self, job: Job, line: str) -> Iterator[Running]:
        """What changes in the work tree counts as the command's: within the block, and for as long as it `goes_on`."""
        running = Running(WatchedCommand(job.root_session, job.turn_id, line))
        if self._prepare(job):
            self._begin(running)
        try:
            yield running
        finally:
            running.in_foreground = False
            self.look()

    def _begin(self, running: Running) -> None:
        command = running.command
        with self._looking, self._watching(command):
            if self._running:
                self._record()
            elif self._failed_turn == (command.session, command.turn):  # It could hold up every command as long.
                return
            elif self._watch and self._watched_turn == (command.session, command.turn):
                self._watch.skip()
            else:
                self._restart(command)
            self._note_gap(command.session, command.turn, BEYOND_GIT if self._watch else NO_GIT)
            if self._watch:
                self._running.append(running)
                self._watch.note_running([each.command for each in self._running])

    def look(self) -> None:
        """Record what the running commands have changed so far."""
        with self._looking:
            if self._running:
                with self._watching(self._running[-1].command):
                    self._record()

    def end_turn(self, session: str, turn: str) -> str:
        """Returns a line that names the files which the turn changed. Empty if it changed none."""
        self.look()
        with self._looking:
            if not self._running:  # The snapshot is kept only while a background command needs it.
                self._stop()
        self._stored.clear()  # The session may be deleted, and its name used again.
        self._noted.clear()
        with self._warning():
            return wording.changed_files(session, turn, self._permissions.cwd)
        return ""

    def close(self) -> None:
        self.look()
        with self._looking:
            self._stop()

    def _record(self) -> None:
        assert self._watch
        commands = [each.command for each in self._running]
        self._running = [each for each in self._running if each.in_foreground or each.goes_on()]
        self._watch.record(commands, self._stored_by(commands[-1].session, commands[-1].turn))
        self._watch.note_running([each.command for each in self._running])

    def _restart(self, command: WatchedCommand) -> None:
        self._stop()
        self._watched_turn = command.session, command.turn
        watching.recover(command.session, self._budget)
        if state := snapshot.state_for(os.path.realpath(self._permissions.cwd)):
            withholding = Withholding(lambda: self._permissions.protections)
            self._watch = WorkTreeWatch.start(command.session, state, withholding, self._budget)

    def _stop(self) -> None:
        if self._watch:
            self._watch.close()
        self._watch = None
        self._running = []

    @contextlib.contextmanager
    def _watching(self, command: WatchedCommand) -> Iterator[None]:
        try:
            yield
        except OSError as error:
            self._stop()
            self._failed_turn = command.session, command.turn
            if changesets.session_folder(command.session).exists():  # Nothing of a deleted session may come back.
                self._note_gap(command.session, command.turn, watching.unwatched(error))

    # ---- Both ----

    def _prepare(self, job: Job) -> bool:
        """Make the session's folder. False if the job is not to be recorded."""
        with self._warning():
            return bool(job.turn_id) and changesets.make_folder(job.root_session, job.known_since)
        return False

    def _note_gap(self, session: str, turn: str, gap: Gap) -> None:
        if (session, turn, gap) not in self._noted:
            self._noted.add((session, turn, gap))
            with self._warning():
                changesets.save_gap(session, turn, gap)

    def _stored_by(self, session: str, turn: str) -> set[str]:
        return self._stored.setdefault((session, turn), set())

    @contextlib.contextmanager
    def _warning(self) -> Iterator[None]:
        try:
            yield
        except OSError as error:
            self._warn(f"Undo cannot keep its copies in {changesets.root_folder()}: {error.strerror or error}.")
