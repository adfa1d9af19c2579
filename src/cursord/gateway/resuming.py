"""Bringing a session up to a request, and finding the event after which the answer begins.

Nothing here is remembered between requests: it is all read from the request and the journal.
"""

import time
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import trio

from cursord.api.errors import Code, CursordError
from cursord.api.messages import Call, ContinueTurnRequest, Event, Session, TurnRef
from cursord.gateway import call_ids, steps
from cursord.gateway.prompt import Prompt
from cursord.service import Service

RETRY_SECONDS = 300  # Longer than any host goes on retrying.
FIRST_LOOK = 8  # Events. The calls that a host answers are nearly always among the last few.


@dataclass(frozen=True)
class Position:
    session: Session  # As it was before the request.
    turn_id: str
    after: int
    sent_up_to: int = 0  # An earlier response may have carried the batches that had closed by this event.
    calls: Sequence[Call] = ()  # Further steps of calls under way. They are the whole answer.


async def resume(service: Service, name: str, prompt: Prompt, *, repeated: bool) -> Position:
    """`repeated` says that this very request has been made before, and its answer may not have arrived."""
    session = await _describe(service, name)
    running = "seq" in session and "status" not in session
    tail = await _tail(service, session, prompt.batch) if prompt.batch or repeated or running else []
    if tail and "turnStarted" not in tail[0]:
        if position := await _after_results(service, session, prompt, tail, repeated=repeated):
            return position
    elif tail and _began_with(tail[0], prompt) and (repeated or (running and not _has_worked(tail))):
        replay = Position(session, tail[-1]["turnId"], tail[0]["seq"], session["seq"])
        if session.get("status") == "COMPLETED":
            return replay
        return await _carry_on(service, {"turn": prompt.turn(name, as_history=True)}, replay)
    if running and session.get("host") == prompt.host.name:  # Its host has moved on without it.
        await service.cancel_turn({"session": name})
    if prompt.message:
        return _from_start(session, await service.start_turn(prompt.turn(name)))
    if prompt.batch and tail and session.get("host") != prompt.host.name:  # A rebuild would forget those turns.
        raise CursordError(Code.ABORTED, "This chat went on in another client meanwhile. Send a message to rejoin it.")
    return _from_start(session, await service.continue_turn(_continuation(name, prompt)))


async def _after_results(
    service: Service, session: Session, prompt: Prompt, tail: list[Event], *, repeated: bool
) -> Position | None:
    """None if the turn that made the calls is over, and the request is for a new one."""
    name, open_calls = session["session"], session.get("openCalls", [])
    answered = set(filter(call_ids.awaits_result, prompt.batch))
    repeated = repeated or (bool(answered) and answered.isdisjoint(call["id"] for call in open_calls))
    after = next((event for event in tail if answered and "batchClosed" in event), tail[0])["seq"]
    position = Position(session, tail[-1]["turnId"], after, session["seq"] if repeated else 0)
    if session.get("status") == "COMPLETED":
        heard = not prompt.message or any(_says(event["steered"], prompt) for event in tail if "steered" in event)
        return position if heard and await _seconds_since_end(service, name) < RETRY_SECONDS else None
    if not (answered or prompt.message or "status" in session):
        return position
    unsent = {call_ids.of_event(event) for event in tail if event["seq"] > after}
    sent = [call for call in open_calls if call["id"] not in unsent]
    request = _continuation(name, prompt)
    further = await trio.to_thread.run_sync(_add_replies, request, prompt, sent, repeated)
    return await _carry_on(service, request, Position(session, position.turn_id, after, position.sent_up_to, further))


def _continuation(name: str, prompt: Prompt) -> ContinueTurnRequest:
    """Naming each answered call lets the daemon tell whether its record has their results or needs the host's."""
    turn = prompt.turn(name)
    if prompt.message:
        turn["requestId"] = prompt.fingerprint
    return {"turn": turn, "results": [{"callId": call} for call in prompt.batch if call_ids.awaits_result(call)]}


def _add_replies(request: ContinueTurnRequest, prompt: Prompt, sent: list[Call], repeated: bool) -> list[Call]:
    """Put the replies to the calls that the host has finished into the request, and return the others' next steps."""
    further: list[Call] = []
    still_open = {call["id"] for call in sent}
    results: list[Any] = [result for result in request["results"] if result["callId"] not in still_open]
    answers: list[Any] = []
    for call in sent:
        outcome = steps.advance(prompt.host, call, prompt.results)
        if isinstance(outcome, steps.Step):
            if not (outcome.changes and (repeated or call["id"] not in prompt.batch)):
                further.append(outcome.call)
                continue
            outcome = steps.unknown(call)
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


async def _seconds_since_end(service: Service, name: str) -> float:
    turn = (await service.get_journal({"session": name}))["turns"][-1]
    return time.time() - turn["startedAt"] - turn.get("seconds", 0)


def _opens_turn(event: Event) -> bool:
    """A turn that retries the one before has no message, and counts as part of it."""
    return "turnStarted" in event and not event["turnStarted"].keys() <= {"host", "continues"}


def _began_with(event: Event, prompt: Prompt) -> bool:
    started = event["turnStarted"]
    return _says(started, prompt) if prompt.message else started.get("continues", False)


def _says(said: Any, prompt: Prompt) -> bool:
    return prompt.message is not None and all(said.get(key) == prompt.message.get(key) for key in ("text", "images"))


def _has_worked(events: Sequence[Event]) -> bool:
    """Whether the host has answered a call. If so it got the first response, and asks again by way of a rewind."""
    return any("toolResult" in event and not event["toolResult"].get("isError") for event in events)
