"""Bringing a session up to a request, and finding the event after which the answer begins.

Nothing here is remembered between requests: it is all read from the request and the journal.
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
from cursord.gateway.prompt import Prompt
from cursord.service import Service

RETRY_SECONDS = 300  # Longer than any host goes on retrying.
FIRST_LOOK = 8  # Events. The calls that a host answers are nearly always among the last few.
COMPARED = 60_000  # Characters of a result. The journal keeps at least as many of one that it shortens.


@dataclass(frozen=True)
class Position:
    session: Session  # As it was before the request.
    turn_id: str
    after: int
    calls: Sequence[Call] = ()  # Further steps of calls under way. They are the whole answer.


async def resume(service: Service, name: str, prompt: Prompt, *, repeated: bool) -> Position:
    """`repeated` says that this very request has been made before, and its answer may not have arrived."""
    prompt = replace(prompt, message=service.redactor.redact(prompt.message))  # As the journal would have it.
    session = await _describe(service, name)
    running = "seq" in session and "status" not in session
    unfinished = session.get("status") != "COMPLETED"
    tail = await _tail(service, session, prompt.batch) if prompt.batch or repeated or unfinished else []
    if tail and "turnStarted" not in tail[0]:
        if position := await _after_results(service, session, prompt, tail):
            return position
    elif tail and _began_with(tail[0], prompt) and (repeated or await _seems_unheard(service, session, tail)):
        replay = Position(session, tail[-1]["turnId"], tail[0]["seq"])
        if not unfinished:
            return replay
        return await _carry_on(service, {"turn": prompt.turn(name, as_history=True)}, replay)
    if running and session.get("host") == prompt.host.name:  # Its host has moved on without it.
        await service.cancel_turn({"session": name})
    if _differs_unseen(session, prompt, tail):
        return _from_start(session, await service.continue_turn({"turn": prompt.turn(name), "rewound": True}))
    if prompt.message:
        return _from_start(session, await service.start_turn(prompt.turn(name)))
    if prompt.batch and tail and session.get("host") != prompt.host.name:  # A rebuild would forget those turns.
        raise CursordError(Code.ABORTED, "This chat went on in another client meanwhile. Send a message to rejoin it.")
    return _from_start(session, await service.continue_turn(_continuation(name, prompt)))


def _differs_unseen(session: Session, prompt: Prompt, tail: Sequence[Event]) -> bool:
    """Whether the host's version of its unfinished turn must win, although the daemon would find the two alike.

    Either the journal has text from beyond a stop sequence, or the host has results under ids of its own making.
    """
    if not tail or session.get("status") == "COMPLETED" or session.get("host") != prompt.host.name:
        return False
    started = tail[0].get("turnStarted", {})
    return started.get("trims", False) or bool(started and prompt.batch and any("toolCall" in each for each in tail))


async def _after_results(service: Service, session: Session, prompt: Prompt, tail: list[Event]) -> Position | None:
    """None if the turn that made the calls is over, and the request is for a new one."""
    name, request = session["session"], _continuation(session["session"], prompt)
    answered = bool(request["results"])
    after = next((event for event in tail if answered and "batchClosed" in event), tail[0])["seq"]
    later = {call_ids.of_event(event) for event in tail if event["seq"] > after}
    news = bool(prompt.message) and not any(_says(event["steered"], prompt) for event in tail if "steered" in event)
    results = _results(tail)
    if _has_edited(service, prompt, results) or (news and not later.isdisjoint(results)):
        return _from_start(session, await service.continue_turn({"turn": request["turn"], "rewound": True}))
    position = Position(session, tail[-1]["turnId"], after)
    if session.get("status") == "COMPLETED":
        return position if not news and await _ended_lately(service, name) else None
    if not (answered or prompt.message or "status" in session):
        return position
    under_way = [call for call in session.get("openCalls", []) if call["id"] not in later]
    further = await _add_replies(service, request, prompt, under_way)
    return await _carry_on(service, request, replace(position, calls=further))


def _continuation(name: str, prompt: Prompt) -> ContinueTurnRequest:
    """Naming each answered call lets the daemon tell whether its record has their results or needs the host's."""
    turn = prompt.turn(name)
    if prompt.message:
        turn["requestId"] = prompt.fingerprint
    return {"turn": turn, "results": [{"callId": call} for call in prompt.batch if call_ids.awaits_result(call)]}


async def _add_replies(service: Service, request: ContinueTurnRequest, prompt: Prompt, calls: list[Call]) -> list[Call]:
    """Put the replies to the calls that the host has finished into the request, and return the others' next steps."""
    outcomes = await trio.to_thread.run_sync(
        lambda: {call["id"]: steps.advance(prompt.host, call, prompt.results) for call in calls}
    )
    wanted = {call_id: outcome for call_id, outcome in outcomes.items() if isinstance(outcome, steps.Step)}
    sent = await steps.claim(service, request["turn"]["session"], wanted)
    results: list[Any] = [result for result in request["results"] if result["callId"] not in outcomes]
    answers: list[Any] = []
    further: list[Call] = []
    for call in calls:
        outcome = steps.unknown(call) if call["id"] in sent else outcomes[call["id"]]
        if isinstance(outcome, steps.Step):
            further.append(outcome.call)
        else:
            (answers if steps.is_interaction(call) else results).append(outcome)
    request["results"], request["answers"] = results, answers
    return further


async def _carry_on(service: Service, request: ContinueTurnRequest, position: Position) -> Position:
    """The position holds if the turn goes on or is retried, and not if the daemon starts afresh from the history."""
    ref = await service.continue_turn(request)
    if ref["turnId"] == position.turn_id:
        return position
    first, *_ = await _events(service, ref["session"], ref["seq"] - 1, ref["seq"])
    if "turnStarted" in first and not _opens_turn(first):
        return Position(position.session, ref["turnId"], position.after)
    return _from_start(position.session, ref)


def _from_start(session: Session, ref: TurnRef) -> Position:
    return Position(session, ref["turnId"], ref["seq"] - 1)


async def _describe(service: Service, name: str) -> Session:
    try:
        return await service.get_session({"session": name})
    except CursordError as error:
        if error.code is not Code.NOT_FOUND:
            raise
        return {"session": name}


async def _tail(service: Service, session: Session, batch: Sequence[str]) -> list[Event]:
    """The events from the last of these calls on, or from the start of the latest turn if it made none of them."""
    wanted = set(batch) - {""}
    events: list[Event] = []
    end = session.get("seq", 0)
    while end:
        start = max(end - max(len(events), FIRST_LOOK), 0)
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


async def _seems_unheard(service: Service, session: Session, tail: Sequence[Event]) -> bool:
    """Whether a turn's message again is a retry, and no rewind, when a restart may have wiped the memory of it."""
    if _results(tail) or session.get("status") == "COMPLETED":
        return False
    made_calls = any("batchClosed" in event for event in tail)
    return "status" not in session or (made_calls and await _ended_lately(service, session["session"]))


async def _ended_lately(service: Service, name: str) -> bool:
    turn = (await service.get_journal({"session": name}))["turns"][-1]
    return time.time() - turn["startedAt"] - turn.get("seconds", 0) < RETRY_SECONDS


def _opens_turn(event: Event) -> bool:
    """A turn that retries the one before, or corrects its answer, counts as part of it."""
    started = event.get("turnStarted", {})
    return not (started.keys() <= {"host", "continues", "trims"} or started.get("corrects"))


def _began_with(event: Event, prompt: Prompt) -> bool:
    started = event["turnStarted"]
    return _says(started, prompt) if prompt.message else started.get("continues", False)


def _says(said: Any, prompt: Prompt) -> bool:
    if prompt.message is None:
        return False
    content = usable(prompt.message.get("text", ""), prompt.message.get("images", []))
    return bool(said.get("text", "") == content.text and said.get("images", []) == content.images)


def _results(events: Sequence[Event]) -> dict[str, str]:
    """What the host has answered, by call. An error may be the daemon's own."""
    results = (event["toolResult"] for event in events if "toolResult" in event)
    return {result["callId"]: result.get("text", "") for result in results if not result.get("isError")}


def _has_edited(service: Service, prompt: Prompt, recorded: Mapping[str, str]) -> bool:
    """Whether one of the host's own tools is now said to have returned something else."""
    return any(
        recorded[call][:COMPARED] != service.redactor.redact(usable(*prompt.results[call]).text)[:COMPARED]
        for call in prompt.batch
        if call in recorded and call in prompt.results
    )
