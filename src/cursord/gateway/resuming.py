"""Bringing a session up to a request, and finding the place in its events where the answer begins.

The request is compared with the tail of the session's events, and is one of three things:

- Results, which go up on the turn that made the calls. The answer begins after that batch of calls.
- A retry, whose answer never arrived. The answer is read again from the journal, and the turn goes on from there.
  A call that changes something is never handed out twice: `steps.claim` sees to that.
- Something new: a message, a rewind or an edit. It starts a turn, and the service decides whether the history is still
  the session's own.
"""

import time
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any

import trio

from cursord.api.attachments import usable
from cursord.api.errors import Code, CursordError
from cursord.api.messages import Call, ContinueTurnRequest, Event, Session, TurnRef
from cursord.gateway import call_ids, steps
from cursord.gateway.host import Reply
from cursord.gateway.prompt import REMINDER, Prompt
from cursord.gateway.recent import RETRY_SECONDS
from cursord.service import Service

FIRST_PAGE_EVENTS = 8  # The calls that a host answers are nearly always among the last few events.
COMPARED_CHARACTERS = 60_000  # The journal keeps at least as many of a result that it shortens.


@dataclass(frozen=True)
class ResumePoint:
    """Where in a session's events an answer begins."""

    session: Session  # As it was before the request.
    turn_id: str
    after: int
    calls: Sequence[Call] = ()  # The next steps of calls that are under way. If there are any, they are the answer.


async def resume(service: Service, name: str, prompt: Prompt, *, repeated: bool) -> ResumePoint:
    """Brings the session up to the request. `repeated` says that the request is known to be a retry."""
    prompt = replace(prompt, message=service.redactor.redact(prompt.message))  # As the journal would have it.
    session = await describe(service, name)
    completed = session.get("status") == "COMPLETED"
    tail = await tail_of(service, session, prompt.batch) if prompt.batch or repeated or not completed else []
    if tail and "turnStarted" not in tail[0]:
        if start := await _resume_with_results(service, session, prompt, tail):
            return start
    elif tail and _began_with(tail[0], prompt) and (repeated or await _looks_like_retry(service, session, tail)):
        replay = ResumePoint(session, tail[-1]["turnId"], tail[0]["seq"])
        if completed:
            return replay
        return await _continue_turn(service, {"turn": prompt.turn(name, as_history=True)}, replay)
    return await _start_turn(service, session, prompt, tail)


async def _start_turn(service: Service, session: Session, prompt: Prompt, tail: Sequence[Event]) -> ResumePoint:
    name = session["session"]
    is_running = "seq" in session and "status" not in session
    same_host = session.get("host") == prompt.host.name
    if is_running and same_host:  # The host has moved on without that turn.
        await service.cancel_turn({"session": name})
    if same_host and _host_version_wins(session, prompt, tail):
        return _from_start(session, await service.continue_turn({"turn": prompt.turn(name), "rewound": True}))
    if prompt.message:
        return _from_start(session, await service.start_turn(prompt.turn(name)))
    if prompt.batch and tail and not same_host:  # A rebuild would forget the other client's turns.
        raise CursordError(Code.ABORTED, "This chat went on in another client meanwhile. Send a message to rejoin it.")
    return _from_start(session, await service.continue_turn(_continuation(name, prompt)))


async def _resume_with_results(
    service: Service, session: Session, prompt: Prompt, tail: list[Event]
) -> ResumePoint | None:
    """None if the turn that made the calls is over, and the request is for a new one."""
    request = _continuation(session["session"], prompt)
    has_results = bool(request["results"])
    after = next((event for event in tail if has_results and "batchClosed" in event), tail[0])["seq"]
    later_calls = {call_ids.of_event(event) for event in tail if event["seq"] > after}
    already_steered = any(_is_message(event["steered"], prompt) for event in tail if "steered" in event)
    has_new_message = bool(prompt.message) and not already_steered
    recorded = recorded_results(tail)
    drops_later_steps = has_new_message and not later_calls.isdisjoint(recorded)
    if drops_later_steps or _changes_a_result(service, prompt, recorded):
        return _from_start(session, await service.continue_turn({"turn": request["turn"], "rewound": True}))
    start = ResumePoint(session, tail[-1]["turnId"], after)
    if session.get("status") == "COMPLETED":
        return start if not has_new_message and await _ended_lately(service, session) else None
    if not (has_results or prompt.message or "status" in session):
        return start
    under_way = [call for call in session.get("openCalls", []) if call["id"] not in later_calls]
    next_steps = await _add_replies(service, request, prompt, under_way)
    return await _continue_turn(service, request, replace(start, calls=next_steps))


def _continuation(name: str, prompt: Prompt) -> ContinueTurnRequest:
    """Naming each answered call lets the service tell whether its record has their results or needs the host's."""
    turn = prompt.turn(name)
    if prompt.message:
        turn["requestId"] = prompt.retry_key
    return {"turn": turn, "results": [{"callId": call} for call in prompt.batch if call_ids.awaits_result(call)]}


async def _add_replies(service: Service, request: ContinueTurnRequest, prompt: Prompt, calls: list[Call]) -> list[Call]:
    """Puts the replies to the calls that the host has finished into the request, and returns the others' next steps."""

    def advance() -> dict[str, steps.Step | Reply]:
        return {call["id"]: steps.advance(prompt.host, call, prompt.results) for call in calls}

    # The results of a built-in call's steps are parsed, and may be the pages of a large file.
    outcomes = await trio.to_thread.run_sync(advance) if any(call.get("builtin") for call in calls) else advance()
    wanted = {call_id: outcome for call_id, outcome in outcomes.items() if isinstance(outcome, steps.Step)}
    sent_before = await steps.claim(service, request["turn"]["session"], wanted)
    results: list[Any] = [result for result in request["results"] if result["callId"] not in outcomes]
    answers: list[Any] = []
    next_steps: list[Call] = []
    for call in calls:
        outcome = steps.unknown_outcome(call) if call["id"] in sent_before else outcomes[call["id"]]
        if isinstance(outcome, steps.Step):
            next_steps.append(outcome.call)
        else:
            (answers if steps.is_interaction(call) else results).append(outcome)
    request["results"] = results
    request["answers"] = answers
    return next_steps


async def _continue_turn(service: Service, request: ContinueTurnRequest, start: ResumePoint) -> ResumePoint:
    """`start` holds if the turn goes on or is retried, and not if the service begins afresh from the history."""
    ref = await service.continue_turn(request)
    if ref["turnId"] == start.turn_id:
        return start
    (first,) = await _events(service, ref["session"], ref["seq"] - 1, ref["seq"])
    if "turnStarted" in first and not _opens_turn(first):
        return ResumePoint(start.session, ref["turnId"], start.after)
    return _from_start(start.session, ref)


def _from_start(session: Session, ref: TurnRef) -> ResumePoint:
    return ResumePoint(session, ref["turnId"], ref["seq"] - 1)


# Comparing a request with the journal


async def _looks_like_retry(service: Service, session: Session, tail: Sequence[Event]) -> bool:
    """Whether the last turn's message again is a retry and no rewind, going by the journal alone."""
    if recorded_results(tail) or session.get("status") == "COMPLETED":
        return False
    made_calls = any("batchClosed" in event for event in tail)
    return "status" not in session or (made_calls and await _ended_lately(service, session))


def _host_version_wins(session: Session, prompt: Prompt, tail: Sequence[Event]) -> bool:
    """Whether the host's version of an unfinished turn must be used, although the service would find the two alike.

    Either the journal has text from beyond a stop sequence, or the host has results under ids of its own making.
    """
    if not tail or session.get("status") == "COMPLETED":
        return False
    started = tail[0].get("turnStarted", {})
    return started.get("trims", False) or bool(started and prompt.batch and any("toolCall" in each for each in tail))


def _changes_a_result(service: Service, prompt: Prompt, recorded: Mapping[str, str]) -> bool:
    """Whether one of the host's own tools is now said to have returned something else."""
    for call in prompt.batch:
        if call in recorded and call in prompt.results:
            result = prompt.results[call]
            text = service.redactor.redact(usable(result.text, result.images).text)
            if _compared(text) != _compared(recorded[call]):
                return True
    return False


def _compared(result: str) -> str:
    """Claude Code takes a reminder off a result again, when the user's next message follows that result."""
    return result[:COMPARED_CHARACTERS].partition(REMINDER)[0].rstrip("\n")


def _began_with(event: Event, prompt: Prompt) -> bool:
    started = event["turnStarted"]
    return _is_message(started, prompt) if prompt.message else started.get("continues", False)


def _is_message(recorded: Any, prompt: Prompt) -> bool:
    """Whether a turn's first message, or one that steered it, is the request's new message."""
    if prompt.message is None:
        return False
    content = usable(prompt.message.get("text", ""), prompt.message.get("images", []))
    return bool(recorded.get("text", "") == content.text and recorded.get("images", []) == content.images)


def _opens_turn(event: Event) -> bool:
    """A turn that retries the one before, or corrects its answer, counts as part of it."""
    started = event.get("turnStarted", {})
    return not (started.keys() <= {"host", "continues", "trims"} or started.get("corrects"))


def recorded_results(events: Sequence[Event]) -> dict[str, str]:
    """What the host has answered, by call. Errors are left out, as they may be the daemon's own."""
    results = (event["toolResult"] for event in events if "toolResult" in event)
    return {result["callId"]: result.get("text", "") for result in results if not result.get("isError")}


# Reading the journal


async def describe(service: Service, name: str) -> Session:
    """A session that does not exist has only its name."""
    try:
        return await service.get_session({"session": name})
    except CursordError as error:
        if error.code is not Code.NOT_FOUND:
            raise
        return {"session": name}


async def tail_of(service: Service, session: Session, batch: Sequence[str]) -> list[Event]:
    """The events from the last of these calls on, or from the start of the latest turn if it made none of them."""
    wanted = set(batch) - {""}
    events: list[Event] = []
    end = session.get("seq", 0)
    while end:
        start = max(end - max(len(events), FIRST_PAGE_EVENTS), 0)
        events[:0] = await _events(service, session["session"], start, end)
        for index in reversed(range(end - start)):
            if _opens_turn(events[index]) or call_ids.of_event(events[index]) in wanted:
                return events[index:]
        end = start
    return []


async def _events(service: Service, name: str, after: int, last: int) -> list[Event]:
    events: list[Event] = []
    async with service.attach({"session": name, "afterSeq": after}) as batches:
        while len(events) < last - after:
            events += await anext(batches)
    return events[: last - after]


async def _ended_lately(service: Service, session: Session) -> bool:
    turn = (await service.get_journal({"session": session["session"]}))["turns"][-1]
    return time.time() - turn["startedAt"] - turn.get("seconds", 0) < RETRY_SECONDS
