"""Reading a session's changesets: which of them stand, and which of their changes are its own."""

import contextlib
import os
from collections.abc import Iterable
from typing import NamedTuple

from cursord.toolbox.globs import is_within
from cursord.toolbox.undo import changesets
from cursord.toolbox.undo.budget import EVICTED
from cursord.toolbox.undo.changesets import Changeset, Contents, Gap
from cursord.toolbox.undo.versions import Change, by_path, read_version

SLACK = 2_000_000_000  # A folder's time may lag the clock by this many nanoseconds.
LONGEST_CHANGE = 120_000_000_000  # From saving a changeset to making its change. An editor may ask the user in between.


class Effect(NamedTuple):
    """What some changesets did."""

    chains: dict[str, list[Change]]  # By path.
    # The paths that changed during a command, each with any other session whose command ran too.
    unsure: dict[str, str]
    gaps: list[Gap]

    @property
    def files(self) -> list[str]:
        return [path for path, chain in self.chains.items() if not all(change.is_of_folder for change in chain)]

    def without(self, kept: list[str]) -> "Effect":
        chains = {path: chain for path, chain in self.chains.items() if not any(is_within(path, top) for top in kept)}
        return self._replace(chains=chains)


class History:
    """One session's changesets, the oldest first, or those of one of its turns. Raises OSError."""

    def __init__(self, session: str, turn: str = "") -> None:
        folder = changesets.session_folder(session)
        files = [file for file in changesets.files_in(folder) if turn in ("", changesets.turn_of(file))]
        found = list(changesets.read_all(files))
        evicted = {changeset.turn for changeset in found if EVICTED in changeset.gaps}
        self.changesets = [
            changeset for changeset in found if changeset.turn not in evicted or EVICTED in changeset.gaps
        ]
        self.contents = Contents(folder)
        self.contents.include(self.changesets)
        taken_back = {each for changeset in self.changesets for each in changeset.reverses}
        self._not_taken_back = [changeset for changeset in self.changesets if changeset.id not in taken_back]

    def digests(self, turn: str) -> set[str]:
        return {digest for changeset in self.changesets if changeset.turn == turn for digest in changeset.places}

    def as_made(self, turn: str) -> list[Changeset]:
        """The turn's own changesets, undone or not."""
        return [
            changeset
            for changeset in self.changesets
            if changeset.turn == turn and changeset.kind in ("tool", "command")
        ]

    def in_force(self, turn: str = "") -> list[Changeset]:
        """The changesets whose changes have not been undone."""
        return [
            changeset for changeset in self._not_taken_back if changeset.kind != "undo" and turn in ("", changeset.turn)
        ]

    def uncovered_files(self) -> list[str]:
        """Those that were seen to change, but of which there is no copy to go back to."""
        gaps = (gap for changeset in self.in_force() for gap in changeset.gaps)
        return list(dict.fromkeys(gap.what for gap in gaps if gap.is_of_file))

    def undos(self, turn: str = "") -> list[Changeset]:
        """Those that have not been redone."""
        return [
            changeset for changeset in self._not_taken_back if changeset.kind == "undo" and turn in ("", changeset.turn)
        ]

    def interrupted(self, kind: changesets.Kind, turn: str = "") -> Changeset | None:
        unfinished = (
            changeset
            for changeset in reversed(self._not_taken_back)
            if changeset.kind == kind and not changeset.is_done
        )
        return next((changeset for changeset in unfinished if turn in ("", changeset.turn)), None)

    def effect(self, chosen: list[Changeset]) -> Effect:
        commands = [changeset for changeset in chosen if changeset.kind == "command" and changeset.changes]
        others = self._changesets_since(min(changeset.began for changeset in commands)) if commands else []
        changes: list[Change] = []
        unsure: dict[str, str] = {}
        gaps = [gap for changeset in chosen for gap in changeset.gaps]
        for changeset in chosen:
            if changeset.kind == "command":
                concurrent = ConcurrentChanges(changeset, others)
                own = [part for change in changeset.changes for part in concurrent.own_parts(change)]
                unsure |= {change.path: concurrent.also_seen_by(change) for change in own}
                gaps += concurrent.left_out
                changes += own
            elif changeset.is_done or changeset.kind != "tool" or self._took_place(changeset):
                changes += changeset.changes
        if commands:  # A part of a command's change can come after a file tool's change that was recorded later.
            changes = _in_sequence(changes)
        return Effect(by_path(changes), unsure, list(dict.fromkeys(gaps)))

    def _took_place(self, changeset: Changeset) -> bool:
        """Whether a tool made its change, although it was killed before it could say so."""
        if not changeset.changes:
            return False
        change = changeset.changes[-1]
        later = (each for other in self.changesets if other.ended > changeset.ended for each in other.changes)
        if following := next((each for each in later if each.path == change.path), None):
            return following.before != change.before
        return read_version(change.path)[0] != change.before

    def _changesets_since(self, moment: int) -> list[Changeset]:
        """Those of every session."""
        found: list[Changeset] = []
        for folder in changesets.root_folder().iterdir():
            with contextlib.suppress(FileNotFoundError):
                if folder.stat().st_mtime_ns >= moment - SLACK:
                    files = changesets.files_in(folder)
                    found += changesets.read_all(
                        file for file in files if changesets.ended_of(file) >= moment - LONGEST_CHANGE
                    )
        self.contents.include(found)
        return sorted(found, key=lambda changeset: changeset.ended)


class ConcurrentChanges:
    """The other changesets that were taken while a command ran. Its snapshot saw their changes too."""

    def __init__(self, command: Changeset, others: Iterable[Changeset]) -> None:
        self.left_out: list[Gap] = []
        self._command = command
        # By path: what a file tool or an undo is known to have made, and what was only seen during a command.
        self._made: dict[str, list[tuple[Changeset, Change]]] = {}
        self._seen: dict[str, list[tuple[Changeset, Change]]] = {}
        for changeset in others:
            if changeset.id != command.id and changeset.began <= command.ended and changeset.done_at >= command.began:
                index = self._seen if changeset.kind == "command" else self._made
                for change in changeset.changes:
                    index.setdefault(change.path, []).append((changeset, change))

    def own_parts(self, change: Change) -> list[Change]:
        """What is left of the change without the parts that others are known to have made."""
        known = self._made.get(change.path, [])
        if not change.named:
            known = known + [(changeset, each) for changeset, each in self._seen.get(change.path, []) if each.named]
        parts = []
        reached = change.before
        for changeset, theirs in sorted(known, key=lambda pair: pair[0].ended):
            if theirs.after == reached or theirs.before == change.after:  # It came just before, or just after.
                continue
            parts.append(Change(change.path, reached, theirs.before))
            reached = theirs.after
            if self._is_foreign(changeset) and not change.is_of_folder:
                self.left_out.append(
                    Gap(change.path, f"the session {changeset.session} made a change to it, which stays")
                )
        parts.append(Change(change.path, reached, change.after))
        return [part for part in parts if part.before != part.after]

    def also_seen_by(self, change: Change) -> str:
        return next(
            (changeset.session for changeset, _ in self._seen.get(change.path, []) if self._is_foreign(changeset)), ""
        )

    def _is_foreign(self, changeset: Changeset) -> bool:
        return os.path.dirname(changeset.file) != os.path.dirname(self._command.file)


def _in_sequence(changes: list[Change]) -> list[Change]:
    """Move each change ahead of one that starts from its result, unless it follows on where it is."""
    chains: dict[str, list[Change]] = {}
    for change in changes:
        chain = chains.setdefault(change.path, [])
        place = len(chain)
        if chain and chain[-1].after != change.before:
            loose = (
                index for index in range(len(chain)) if index == 0 or chain[index - 1].after != chain[index].before
            )
            place = next((index for index in loose if chain[index].before == change.after), place)
        chain.insert(place, change)
    return [change for chain in chains.values() for change in chain]
