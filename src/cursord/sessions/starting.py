"""The ways a turn begins: with a message, as a retry, as a compaction, or from a host's results and history."""

from __future__ import annotations

import functools
import time
from typing import TYPE_CHECKING, Any

import msgspec

from cursord.account import Selection
from cursord.api.errors import Code, CursordError
from cursord.api.messages import (
    ContinueTurnRequest,
    Message,
    RetryTurnRequest,
    StartTurnRequest,
    TurnRef,
    TurnStarted,
)
from cursord.journal.rows import SessionRow, TurnRow
from cursord.sessions import opening, rewind, transcript, validation
from cursord.sessions.calls import CallBook
from cursord.sessions.entry import Entry
from cursord.sessions.session import Session
from cursord.sessions.state import Setup, TurnState
from cursord.sessions.turn import Turn, turn_ref, unanswered
from cursord.wire.host_tools import catalogue_of

if TYPE_CHECKING:
    from cursord.sessions.registry import Sessions

TITLE_LENGTH = 80
GO_ON = "Carry on from where the conversation above stops."


async def start(
    sessions: Sessions, session: Session, request: StartTurnRequest, selection: Selection | None = None
) -> TurnRef:
    validation.check_message(request.get("text", ""), request.get("images", []))
    async with session.changing:
        if earlier := await _admit(sessions, session, request):
            return earlier
        return await _begin(sessions, session, request, selection=selection)


async def compact(sessions: Sessions, session: Session) -> TurnRef:
    async with session.changing:
        session.existing()
        return await _begin(sessions, session, _as_before(session), compacts=True)


async def retry(sessions: Sessions, session: Session, asked: RetryTurnRequest) -> TurnRef:
    async with session.changing:
        _, last = session.existing()
        request: StartTurnRequest = {**_as_before(session), **asked}
        if earlier := await _admit(sessions, session, request):
            return earlier
        if last.state.answered or last.state.compacts:
            raise CursordError(
                Code.NO_TURN, f"The last turn of {session.name!r} left nothing to retry. Start a new one."
            )
        return await _begin(sessions, session, request, retries=last)


async def carry_on(sessions: Sessions, session: Session, asked: ContinueTurnRequest) -> TurnRef:
    request = asked.get("turn", {})
    message = transcript.user_message(request)
    if len(message) > 1:
        validation.check_message(request.get("text", ""), request.get("images", []))
    for result in asked.get("results", []):
        validation.check_images(result.get("images", []))
    async with session.changing:
        if earlier := await _admit(sessions, session, request):
            sessions.wake(session)
            return earlier
        turn, first_seq = session.turn, session.seq + 1
        matches = await _history_matches(session, request)
        if turn and not turn.ending:
            goes_on = matches and not turn.state.answered
            setup = _setup(sessions, session, request, turn.state.selection)
            async with session.writing() as entry:
                replies: dict[str, Any] = {reply.get("callId", ""): reply for reply in asked.get("results", [])}
                replies |= {answer.get("callId", ""): answer for answer in asked.get("answers", [])}
                for call in [call for call in turn.book.open.values() if call.id in replies]:
                    turn.record(entry, call, replies[call.id])
                if goes_on:
                    _update_running(session, turn, entry, request, setup)
                elif turn.driver:  # The results are for the record only; this Run must not act on them.
                    entry.on_commit.append(functools.partial(turn.driver.stop, None))
            if goes_on:
                sessions.wake(session)
                return {**turn.ref, "seq": first_seq}
            await sessions.cancel(session)
        elif turn and matches and not turn.state.answered and len(message) == 1 and _has_results(turn, asked):
            return await _begin(sessions, session, request, retries=turn)
        if len(message) > 1:
            return await _begin(sessions, session, request, replace=bool(request.get("history")) or not matches)
        return await _begin(sessions, session, {**request, "text": GO_ON}, replace=True, continues=True)


def _has_results(turn: Turn, asked: ContinueTurnRequest) -> bool:
    """Whether the journal already has these results, and not just "unknown" in their place."""
    calls = [turn.book.calls.get(result.get("callId", "")) for result in asked.get("results", [])]
    return all(call and not call.state.unanswered for call in calls)


def _update_running(session: Session, turn: Turn, entry: Entry, request: StartTurnRequest, setup: Setup) -> None:
    setup = msgspec.structs.replace(setup, cwd=session.setup.cwd)
    if setup != session.setup:
        _put_setup(session, entry, setup)
        if notice := opening.changed_instructions(setup, turn.state.told):
            turn.state.told = opening.fingerprint(opening.instructions(setup))
            turn.add_steer(entry, {"role": "user", "text": notice})
        if turn.driver:
            entry.on_commit.append(turn.driver.refresh_offer)
    if len(message := transcript.user_message(request)) > 1:
        steer(turn, entry, message, request.get("requestId", ""))
        _put_row(session, entry, request, setup)


def has_steer(turn: Turn, request_id: str) -> bool:
    return bool(request_id) and any(steer.request_id == request_id for steer in turn.state.steers)


def steer(turn: Turn, entry: Entry, message: Message, request_id: str) -> None:
    if not has_steer(turn, request_id):
        turn.add_steer(entry, message, request_id)
        turn.tell(entry, {"steered": {key: value for key, value in message.items() if key != "role"}})  # type: ignore[typeddict-item]


async def _admit(sessions: Sessions, session: Session, request: StartTurnRequest) -> TurnRef | None:
    """Check a request, and return its turn if it has been made before."""
    validation.check_request(request)
    sessions.account.check_credential(request.get("credentialDigest", ""))
    if not (session.row and request.get("requestId")):
        return None
    row = await session.journal.turn_by_request(session.id, request["requestId"])
    return row and turn_ref(session.name, row)


async def _begin(
    sessions: Sessions,
    session: Session,
    request: StartTurnRequest,
    *,
    selection: Selection | None = None,
    retries: Turn | None = None,
    replace: bool = False,
    continues: bool = False,
    compacts: bool = False,
) -> TurnRef:
    last = session.turn
    model = request.get("model") or (last.state.selection.name if last else "")
    # A stateless host says all that it wants each time, and must not inherit a dearer option from before.
    remembered = {} if request.get("ownsHistory") and request.get("model") else session.setup.model_options
    selection = selection or await sessions.account.select(model, request.get("modelOptions", {}), remembered)
    setup = _setup(sessions, session, request, selection)
    notices = catalogue_of(setup.tools).notices if setup.tools != session.setup.tools else []
    await sessions.make_room(session)
    replace = replace or not (retries or await _history_matches(session, request))
    if replace:
        await sessions.quiet(session)
    async with session.writing() as entry:
        number, first_seq = last.row.number + 1 if last else 1, entry.seq + 1
        _put_row(session, entry, request, setup)
        if setup != session.setup or not last:
            _put_setup(session, entry, setup)
        if replace:
            entry.tell(number, {"historyReplaced": {"messages": request.get("history", [])}})
            session.forget_checkpoint(entry)
        started: TurnStarted = {} if retries else {key: request[key] for key in ("text", "images") if request.get(key)}  # type: ignore[assignment]
        flags: Any = {"host": request.get("host"), "continues": continues or bool(retries), "compacts": compacts}
        started |= {name: value for name, value in flags.items() if value}  # type: ignore[typeddict-item]
        seq = entry.tell(number, {"turnStarted": started})
        state = _state(sessions, request, TurnState(selection, number, seq, compacts=compacts), retries)
        if last and not retries:
            _inherit(state, last, request, replaced=replace)
        message = retries.message if retries else transcript.user_message(request)
        mode = request.get("mode") or (last.row.mode if last else "agent")
        row = TurnRow(
            number, first_seq, request.get("requestId", ""), _title(message), request.get("host", ""),
            selection.name, mode, time.time(), None, None, None, b"",
        )  # fmt: skip
        turn = Turn(session, row, state, message, retries.book if retries else CallBook())
        if retries:
            turn.news_seq, turn.has_output = retries.news_seq, retries.has_output
        turn.save(entry)
        for notice in notices:
            turn.tell(entry, {"notice": notice})
        entry.on_commit.append(lambda: setattr(session, "turn", turn))
    if owner := request.get("owner"):
        session.owners = [watcher for watcher in session.owners if watcher.owner_id == owner]
    sessions.wake(session, predecessor=last)
    return turn.ref


def _state(sessions: Sessions, request: StartTurnRequest, state: TurnState, retries: Turn | None) -> TurnState:
    if retries:
        state = msgspec.structs.replace(retries.state, selection=state.selection, usage={})
    timeout = request.get("timeoutSeconds") or sessions.config.timeout_seconds
    state.deadline = time.time() + timeout if timeout else 0
    state.capture = request.get("capture", False)
    state.max_steps = request.get("maxSteps") or sessions.config.max_steps
    return state


def _inherit(state: TurnState, last: Turn, request: StartTurnRequest, *, replaced: bool) -> None:
    if replaced:
        state.gap = "the caller's history differs from the session's"
        return
    state.gap = last.gap()
    checkpoint = last.session.checkpoint
    state.told = checkpoint.told if checkpoint else state.told
    # Sending a failed message again does not mean it twice, and a caller with its own history may have dropped it.
    state.lead = [message for message in last.leftovers() if message != unanswered(transcript.user_message(request))]
    if _claims_history(request) and last.row.host == request.get("host", ""):
        kept = {message.get("text") for message in request.get("history", [])}
        state.lead = [message for message in state.lead if not message.get("isError") or message.get("text") in kept]


def _claims_history(request: StartTurnRequest) -> bool:
    return bool(request.get("history") or request.get("ownsHistory"))


async def _history_matches(session: Session, request: StartTurnRequest) -> bool:
    if not _claims_history(request):
        return True
    marks = await session.marks() if session.row else []
    return rewind.continues(marks, request.get("history", []), request.get("host", ""))


def _setup(sessions: Sessions, session: Session, request: StartTurnRequest, selection: Selection) -> Setup:
    before = session.setup
    cwd = request.get("cwd") or before.cwd
    channel = request.get("channel") or (before.channel if session.row else sessions.config.channel)
    if channel == "inference" and request.get("images") and not sessions.config.inference_images:
        raise validation.invalid(
            "Images are off on the inference channel. Use --channel agent, or set turns.inference_images."
        )
    catalogue_of(request.get("tools", []))  # Refuses tools that Cursor would.
    return Setup(
        cwd=cwd,
        system=request.get("system", before.system),
        tools=request.get("tools", []),
        capabilities=frozenset(request.get("capabilities", [])),
        project=request.get("project") or (before.project if cwd == before.cwd else {}),
        model_options={**before.model_options, selection.name: selection.options},
        batches=request.get("batches", False),
        hide_native_tools=request.get("hideNativeTools", False),
        channel=channel,
    )


def _as_before(session: Session) -> StartTurnRequest:
    setup, (row, _) = session.setup, session.existing()
    return {
        "tools": setup.tools,
        "capabilities": list(setup.capabilities),
        "hideNativeTools": setup.hide_native_tools,
        "host": row.host,
    }


def _put_setup(session: Session, entry: Entry, setup: Setup) -> None:
    size = entry.put_document("setup", setup)

    def stored() -> None:
        session.setup, session.document_bytes = setup, size

    entry.on_commit.append(stored)


def _put_row(session: Session, entry: Entry, request: StartTurnRequest, setup: Setup) -> None:
    now, message, retention = time.time(), transcript.user_message(request), request.get("retention", "KEEP")
    opener = next((earlier for earlier in request.get("history", []) if earlier.get("role") == "user"), message)
    parent = session.parent.id if session.parent else None
    row = session.row or SessionRow(session.id, session.name, parent, retention, _title(opener), "", "", "", now, now)
    row = row._replace(host=request.get("host", ""), cwd=setup.cwd, used_at=now)
    if retention == "KEEP":  # Once anything but an HTTP host has used it, it no longer expires.
        row = row._replace(retention=retention)
    if _claims_history(request):
        new = [message] if message.get("text") != GO_ON and len(message) > 1 else []
        row = row._replace(trail=rewind.trail([*request.get("history", []), *new]))
    entry.put_session(row)
    entry.on_commit.append(lambda: setattr(session, "row", row))


def _title(message: Message) -> str:
    return " ".join(message.get("text", "")[: 4 * TITLE_LENGTH].split())[:TITLE_LENGTH]
