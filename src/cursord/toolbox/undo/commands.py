"""Diff, undo and redo, as the terminal, the chat and an editor all offer them."""

import contextlib
import os
import shlex
from collections.abc import Callable, Iterable, Iterator

from cursord.api.errors import Code, CursordError
from cursord.api.messages import Session, TurnReport
from cursord.api.tool_facts import CHANGING
from cursord.client import Client
from cursord.config import load_config
from cursord.toolbox.disk import Changed, Disk
from cursord.toolbox.failures import ToolError
from cursord.toolbox.git import folders_down_to
from cursord.toolbox.locks import locked
from cursord.toolbox.undo import changesets, patches, watching, wording
from cursord.toolbox.undo.budget import EVICTED, Budget
from cursord.toolbox.undo.changesets import Changeset, ChangesetWriter, Gap
from cursord.toolbox.undo.history import Effect, History
from cursord.toolbox.undo.reverting import Reverter, RevertPlan
from cursord.toolbox.undo.versions import Change, by_path

RECORDING_HOSTS = ("cli", "acp")
ELSEWHERE = Gap(
    "what its tools changed", "this machine has no copies: they ran on another, in cursord 0.1.0, or before a fork"
)
Confirm = Callable[[list[str]], bool]


class UndoCommands:
    """The commands of a user in `cwd`. They block, and raise CursordError.

    `say` gets each line of their report. With no session named, they take the one that such a user would mean.
    """

    def __init__(self, client: Client, cwd: str, say: Callable[[str], None], disk: Disk | None = None) -> None:
        self._client = client
        self._cwd = cwd
        self._say = say
        self._disk = disk or Disk()
        self._budget = Budget(load_config().undo.budget_mib)

    def diff(self, name: str | None, turn: str = "", *, to_apply: bool = False) -> Iterator[bytes]:
        """A patch for each file. Its path is from the top of the repository, as git expects, or from the workspace."""
        with _explained():
            session = self._session(name, include_undone=bool(turn))
            history = self._history(session)
            reports = self._reports(session, turn)
            turn = reports[0]["turnId"] if turn else ""
            is_undone = bool(turn and history.undos(turn) and not history.in_force(turn))
            effect = history.effect(history.as_made(turn) if is_undone else history.in_force(turn))
            folder = _folder(session)
            yield from patches.patches(effect.chains, history.contents, folders_down_to(folder)[0], to_apply=to_apply)
        if is_undone:
            self._say(
                f"These changes have been undone. `cursord redo {shlex.quote(session['session'])}` makes them again."
            )
        if not effect.files:
            self._say(f"There are no changes to show for {wording.subject(session, turn)}.")
        gaps = [*effect.gaps, *_unrecorded(reports, history)]
        self._tell_gaps(gaps or self._recorded_elsewhere(session, history), folder)

    def undo(self, name: str | None, turn: str, confirm: Confirm, keep: Iterable[str] = ()) -> None:
        """`confirm` gets the lines that list what changed during commands, and says whether to go on.

        The files and folders that `keep` names stay as they are.
        """
        with _explained():
            session = self._session(name, include_undone=bool(turn))
            reports = self._reports(session, turn)
            turn = reports[0]["turnId"] if turn else ""
            with self._exclusive(session) as history:
                if changeset := history.interrupted("undo", turn):
                    self._finish(session, history, changeset)
                    return
                chosen, effect = self._to_undo(session, history, reports, turn)
                effect = effect.without([self._real(path) for path in keep])
                if unsure := [path for path in effect.files if path in effect.unsure]:
                    plan = self._plan(session, history, _reverse(effect.chains))
                    if not confirm(wording.doubts(unsure, effect, plan.changes, _folder(session))):
                        raise CursordError(Code.ABORTED, "That was not confirmed, so nothing was changed.")
                self._take_back(session, history, "undo", chosen, effect)

    def redo(self, name: str | None) -> None:
        with _explained():
            session = self._last_undone() if name is None else self._client.get_session({"session": name})
            with self._exclusive(session) as history:
                if changeset := history.interrupted("redo"):
                    self._finish(session, history, changeset)
                elif chosen := history.undos()[-1:]:
                    self._take_back(session, history, "redo", chosen, history.effect(chosen))
                else:
                    raise CursordError(Code.NOT_FOUND, f"There is nothing to redo in {wording.subject(session)}.")

    # ---- Choosing ----

    def _session(self, name: str | None, *, include_undone: bool) -> Session:
        """With no name, the latest one here that has changed files, or that may have done so unseen."""
        if name is not None:
            return self._client.get_session({"session": name})
        sessions = self._sessions_here()
        for session in sessions:
            history = self._history(session)
            effect = history.effect(history.in_force())
            if effect.chains or history.interrupted("undo") or (include_undone and history.undos()):
                return session
            if history.uncovered_files() or any(gap.blind or gap == EVICTED for gap in effect.gaps):
                return session
            if session.get("host") not in RECORDING_HOSTS and _unrecorded(self._reports(session), history):
                return session
        return sessions[0]

    def _last_undone(self) -> Session:
        def moment(session: Session) -> int:
            history = History(session["session"])
            unfinished = history.interrupted("redo")
            return max((changeset.ended for changeset in [*history.undos(), unfinished] if changeset), default=0)

        return max(self._sessions_here(), key=moment)

    def _sessions_here(self) -> list[Session]:
        """Those of this folder, or else of the nearest one above it in the repository. The latest first."""
        for folder in reversed(folders_down_to(self._cwd)):
            if sessions := self._client.list_sessions({"cwd": folder}).get("sessions", []):
                return sessions
        raise CursordError(Code.NOT_FOUND, "This folder has no session. Name one: `cursord sessions` lists them.")

    def _reports(self, session: Session, turn: str = "") -> list[TurnReport]:
        """Of every turn, or of the one that is named."""
        reports = self._client.get_journal({"session": session["session"]}).get("turns", [])
        if named := [report for report in reports if turn in ("", report["turnId"], report["turnId"][1:])]:
            return named
        advice = f"`cursord journal {shlex.quote(session['session'])}` lists them."
        raise CursordError(Code.NOT_FOUND, f"{session['session']!r} has no turn {turn!r}. {advice}")

    def _history(self, session: Session) -> History:
        watching.recover(session["session"], self._budget)
        return History(session["session"])

    def _to_undo(
        self, session: Session, history: History, reports: list[TurnReport], turn: str
    ) -> tuple[list[Changeset], Effect]:
        """The latest of these turns that has changes in force. Says what the later ones may have done unseen."""
        passed: list[Gap] = []
        for report in reversed(reports):
            chosen = history.in_force(report["turnId"])
            effect = history.effect(chosen)
            if effect.chains:
                self._tell_gaps(passed, _folder(session), "Not covered, in later turns")
                return chosen, effect
            passed += [*effect.gaps, *_unrecorded([report], history)]
            if EVICTED in effect.gaps:
                break
        self._tell_gaps(passed or self._recorded_elsewhere(session, history), _folder(session))
        reason = "It has been undone already." if turn and history.undos(turn) else "`cursord sessions` lists others."
        raise CursordError(Code.NOT_FOUND, f"There is nothing to undo in {wording.subject(session, turn)}. {reason}")

    def _recorded_elsewhere(self, session: Session, history: History) -> list[Gap]:
        """A gap if the session has changed something, although no changeset here tells of it."""
        if history.changesets:
            return []
        messages = self._client.get_session({"session": session["session"], "transcript": True}).get("messages", [])
        calls = (call for message in messages for call in message.get("toolCalls", []))
        changing = {call.get("id") for call in calls if call.get("name") in CHANGING}
        has_changed = any(message.get("callId", "") in changing and not message.get("isError") for message in messages)
        return [ELSEWHERE] if has_changed else []

    @contextlib.contextmanager
    def _exclusive(self, session: Session) -> Iterator[History]:
        """The session's history, while neither a turn nor another undo is adding to it."""
        name = session["session"]
        session = self._client.get_session({"session": name})
        if "status" not in session and session.get("hasOwner"):
            advice = f"Wait for it, or end it with `cursord cancel {shlex.quote(name)}`."
            raise CursordError(Code.SESSION_BUSY, f"Session {name!r} has a turn running. {advice}")
        with contextlib.ExitStack() as stack:
            with contextlib.suppress(FileNotFoundError):
                if not stack.enter_context(locked(changesets.session_folder(name), wait=False)):
                    message = f"Another undo or redo of {name!r} is under way. Finish that one first."
                    raise CursordError(Code.SESSION_BUSY, message)
            yield self._history(session)

    def _real(self, path: str) -> str:
        folder, name = os.path.split(os.path.abspath(os.path.join(self._cwd, path)))
        return os.path.join(os.path.realpath(folder), name)

    # ---- Acting ----

    def _plan(self, session: Session, history: History, chains: dict[str, list[Change]]) -> RevertPlan:
        plan = Reverter(self._disk, history.contents).plan(chains)
        for path, where in plan.overlaps.items():
            self._say(f"{wording.shown(path, _folder(session))} {where}.")
        if plan.overlaps:
            problem = f"Later changes are in the way in {wording.listed(list(plan.overlaps), _folder(session))}"
            advice = f"`cursord diff {shlex.quote(session['session'])}` shows the session's own."
            raise CursordError(Code.ABORTED, f"{problem}, so nothing was changed. {advice}")
        return plan

    def _take_back(
        self, session: Session, history: History, kind: changesets.Kind, chosen: list[Changeset], effect: Effect
    ) -> None:
        chains = _reverse(effect.chains)
        changes = self._plan(session, history, chains).changes
        # Files that an undo or a redo was cut off before need no change now, but count as taken back all the same.
        unreached = {change.path for each in chosen if each.reverses and not each.is_done for change in each.changes}
        unreached -= {change.path for change in changes}
        recorded = [*changes, *(change for path in sorted(unreached) for change in chains.get(path, []))]
        changeset = Changeset(kind, chosen[0].turn, session["session"], changes=recorded, gaps=effect.gaps)
        changeset.reverses = [each.id for each in chosen]
        with ChangesetWriter(changeset, history.digests(changeset.turn)) as writer:
            for change in recorded:
                for digest in change.digests:
                    writer.add(history.contents.read(digest))
            writer.save(changesets.BEGUN)
            self._budget.count(writer.size, changeset.session, changeset.turn)
        self._carry_out(session, history, changeset, changes)

    def _finish(self, session: Session, history: History, changeset: Changeset) -> None:
        self._say(f"Finishing the {changeset.kind} that was cut off.")
        self._carry_out(session, history, changeset, self._plan(session, history, by_path(changeset.changes)).changes)

    def _carry_out(self, session: Session, history: History, changeset: Changeset, changes: list[Change]) -> None:
        name = session["session"]
        folder = _folder(session)
        try:
            Reverter(self._disk, history.contents).carry_out(changes)
        except (OSError, ToolError) as error:
            cause = "A file was changed at that very moment." if isinstance(error, Changed) else _cause(error)
            advice = f"Nothing is lost: run it again to finish, or {wording.OPPOSITE[changeset.kind]} to go back."
            raise CursordError(Code.STORAGE, f"The {changeset.kind} stopped midway. {cause} {advice}") from None
        if changeset.changes:
            self._client.add_note({"session": name, "text": wording.note(changeset, folder)})
        changeset.mark_done()
        for line in wording.outcome(changeset, session, folder):
            self._say(line)
        self._tell_gaps(changeset.gaps if changeset.kind == "undo" else [], folder)

    def _tell_gaps(self, gaps: list[Gap], folder: str, heading: str = "Not covered") -> None:
        for line in wording.gaps(gaps, folder, heading):
            self._say(line)


def _folder(session: Session) -> str:
    return os.path.realpath(session.get("cwd", "/"))


def _reverse(chains: dict[str, list[Change]]) -> dict[str, list[Change]]:
    return {path: [change.reversed() for change in reversed(chain)] for path, chain in chains.items()}


def _unrecorded(reports: list[TurnReport], history: History) -> list[Gap]:
    """The turns whose tools some other program ran."""
    recorded = {changeset.turn for changeset in history.changesets}
    return [
        Gap(f"turn {report['turnId']}", f"its host, {report.get('host') or 'a program'}, ran the tools itself", True)
        for report in reports
        if report.get("toolCalls") and report.get("host") not in RECORDING_HOSTS and report["turnId"] not in recorded
    ]


def _cause(error: OSError | ToolError) -> str:
    if isinstance(error, OSError) and error.filename:
        return f"{error.filename}: {error.strerror}."
    return f"{str(error).rstrip('.')}."


@contextlib.contextmanager
def _explained() -> Iterator[None]:
    try:
        yield
    except BrokenPipeError:
        raise
    except (OSError, ToolError) as error:
        raise CursordError(Code.STORAGE, f"Nothing was changed. {_cause(error)}") from None
