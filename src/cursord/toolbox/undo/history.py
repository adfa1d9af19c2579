"""Reading a session's steps: which of them stand, and which of their changes are its own."""

import contextlib
import os
from collections.abc import Iterable
from typing import NamedTuple

from cursord.toolbox.globs import is_within
from cursord.toolbox.undo import steps
from cursord.toolbox.undo.budget import EVICTED
from cursord.toolbox.undo.steps import Contents, Gap, Step
from cursord.toolbox.undo.versions import Change, by_path, read_version

SLACK = 2_000_000_000  # A folder's time may lag the clock by this many nanoseconds.
LONGEST_CHANGE = 120_000_000_000  # From saving a step to making its change. An editor may ask the user in between.


class Effect(NamedTuple):
    """What some steps did."""

    chains: dict[str, list[Change]]  # By path.
    unsure: dict[
        str, str
    ]  # The paths that changed during a command, each with any other session whose command ran too.
    gaps: list[Gap]

    @property
    def files(self) -> list[str]:
        return [path for path, chain in self.chains.items() if not all(change.is_of_folder for change in chain)]

    def without(self, kept: list[str]) -> "Effect":
        chains = {path: chain for path, chain in self.chains.items() if not any(is_within(path, top) for top in kept)}
        return self._replace(chains=chains)


class History:
    """One session's steps, the oldest first, or those of one of its turns. Raises OSError."""

    def __init__(self, session: str, turn: str = "") -> None:
        self.session = session
        self._folder = steps.session_folder(session)
        files = [file for file in steps.step_files(self._folder) if turn in ("", steps.turn_of(file))]
        found = list(steps.read_steps(files))
        evicted = {step.turn for step in found if EVICTED in step.gaps}
        self.steps = [step for step in found if step.turn not in evicted or EVICTED in step.gaps]
        self.contents = Contents()
        self.contents.include(self.steps)
        taken_back = {each for step in self.steps for each in step.reverses}
        self._standing = [step for step in self.steps if step.id not in taken_back]

    def digests(self, turn: str) -> set[str]:
        return {digest for step in self.steps if step.turn == turn for digest in step.places}

    def as_made(self, turn: str) -> list[Step]:
        """The turn's own steps, undone or not."""
        return [step for step in self.steps if step.turn == turn and step.kind in ("tool", "command")]

    def in_force(self, turn: str = "") -> list[Step]:
        """The steps whose changes have not been undone."""
        return [step for step in self._standing if step.kind != "undo" and turn in ("", step.turn)]

    def undos(self, turn: str = "") -> list[Step]:
        """Those that have not been redone."""
        return [step for step in self._standing if step.kind == "undo" and turn in ("", step.turn)]

    def interrupted(self, kind: steps.Kind, turn: str = "") -> Step | None:
        unfinished = (step for step in reversed(self._standing) if step.kind == kind and not step.is_done)
        return next((step for step in unfinished if turn in ("", step.turn)), None)

    def effect(self, chosen: list[Step]) -> Effect:
        commands = [step for step in chosen if step.kind == "command" and step.changes]
        others = self._steps_since(min(step.began for step in commands)) if commands else []
        changes: list[Change] = []
        unsure: dict[str, str] = {}
        gaps = [gap for step in chosen for gap in step.gaps]
        for step in chosen:
            if step.kind == "command":
                rivals = Rivals(step, others)
                own = [part for change in step.changes for part in rivals.own_parts(change)]
                unsure |= {change.path: rivals.also_seen_by(change) for change in own}
                gaps += rivals.left_out
                changes += own
            elif step.is_done or step.kind != "tool" or self._took_place(step):
                changes += step.changes
        if commands:  # A part of a command's change can come after a file tool's change that was recorded later.
            changes = _in_sequence(changes)
        return Effect(by_path(changes), unsure, list(dict.fromkeys(gaps)))

    def _took_place(self, step: Step) -> bool:
        """Whether a tool made its change, although it was killed before it could say so."""
        if not step.changes:
            return False
        change = step.changes[-1]
        later = (each for other in self.steps if other.ended > step.ended for each in other.changes)
        if following := next((each for each in later if each.path == change.path), None):
            return following.before != change.before
        return read_version(change.path)[0] != change.before

    def _steps_since(self, moment: int) -> list[Step]:
        """Those of every session."""
        found: list[Step] = []
        for folder in steps.root_folder().iterdir():
            with contextlib.suppress(FileNotFoundError):
                if folder.stat().st_mtime_ns >= moment - SLACK:
                    files = steps.step_files(folder)
                    found += steps.read_steps(file for file in files if steps.ended_of(file) >= moment - LONGEST_CHANGE)
        self.contents.include(found)
        return sorted(found, key=lambda step: step.ended)


class Rivals:
    """The other steps that were taken while a command ran. Its snapshot saw their changes too."""

    def __init__(self, command: Step, others: Iterable[Step]) -> None:
        self.left_out: list[Gap] = []
        self._command = command
        self._made: dict[str, list[tuple[Step, Change]]] = {}
        self._seen: dict[str, list[tuple[Step, Change]]] = {}
        for step in others:
            if step.id != command.id and step.began <= command.ended and step.done_at >= command.began:
                for change in step.changes:
                    (self._seen if step.kind == "command" else self._made).setdefault(change.path, []).append(
                        (step, change)
                    )

    def own_parts(self, change: Change) -> list[Change]:
        """What is left of the change without the parts that others are known to have made."""
        known = self._made.get(change.path, [])
        if not change.named:
            known = known + [(step, each) for step, each in self._seen.get(change.path, []) if each.named]
        parts = []
        reached = change.before
        for step, theirs in sorted(known, key=lambda pair: pair[0].ended):
            if theirs.after == reached or theirs.before == change.after:  # It came just before, or just after.
                continue
            parts.append(Change(change.path, reached, theirs.before))
            reached = theirs.after
            if self._is_foreign(step) and not change.is_of_folder:
                self.left_out.append(Gap(change.path, f"the session {step.session} made a change to it, which stays"))
        parts.append(Change(change.path, reached, change.after))
        return [part for part in parts if part.before != part.after]

    def also_seen_by(self, change: Change) -> str:
        return next((step.session for step, _ in self._seen.get(change.path, []) if self._is_foreign(step)), "")

    def _is_foreign(self, step: Step) -> bool:
        return os.path.dirname(step.file) != os.path.dirname(self._command.file)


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
