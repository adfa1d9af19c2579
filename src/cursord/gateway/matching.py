"""Matching a stateless request to its session, and to the place in that session where its answer begins.

Theory of operation. A host sends its whole history with every request, while a session holds a live Run that must be
sent only what is new. `Matcher.match` joins the two by answering two questions.

Which session? The first of these that applies: the one whose last request this repeats; the one that made the calls
which it answers; the one named after the host's chat id; an idle one whose history it continues; one that has
the same history and is already at work on the same message; a new one.

Where in it? The request is compared with the tail of the session's events, and is one of three things:

- Results, which go up on the turn that made the calls. The answer begins after that batch of calls.
- A retry, whose answer never arrived. The answer is read again from the journal, and the turn goes on from there.
  A call that changes something is never handed out twice: `steps.claim` sees to that.
- Something new: a message, a rewind or an edit. It starts a turn, and the service decides whether the history is still
  the session's own.

The journal answers nearly everything, so a restart loses little. What it cannot answer is in `recent`.

An opening request with no chat id cannot be told from another chat that opens alike. Once its calls have gone out, the
same request again therefore gets a new session. The first session's Run is closed if no result comes for it soon, and
a result that comes later rebuilds the conversation.
"""

import contextlib
import secrets
import time
import weakref
from collections.abc import AsyncIterator, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any

import trio

from cursord.api.attachments import usable
from cursord.api.errors import Code, CursordError
from cursord.api.messages import Call, ContinueTurnRequest, Event, FindSessionRequest, Session, TurnRef
from cursord.gateway import call_ids, steps
from cursord.gateway.host import Reply
from cursord.gateway.prompt import REMINDER, Prompt
from cursord.gateway.recent import RETRY_SECONDS, RecentRequests, RequestSlot
from cursord.service import Service

ORPHAN_SECONDS = 5  # How long a Run whose request has come again is given to show that it has a host.
RECENT_SESSIONS = 200  # How many are searched for answers that a restart cut off.
FIRST_PAGE_EVENTS = 8  # The calls that a host answers are nearly always among the last few events.
COMPARED_CHARACTERS = 60_000  # The journal keeps at least as many of a result that it shortens.


@dataclass(frozen=True)
class ResumePoint:
    """Where in a session's events an answer begins."""

    session: Session  # As it was before the request.
    turn_id: str
    after: int
    calls: Sequence[Call] = ()  # The next steps of calls that are under way. If there are any, they are the answer.


@dataclass(frozen=True)
class Match:
    """A request that has its session. `scope` is cancelled when a newer request takes the session."""

    prompt: Prompt  # Without its history, which may be large and is no longer needed.
    arrived: float
    start: ResumePoint
    slot: RequestSlot
    scope: trio.CancelScope
    has_ids: bool  # With a chat id or call ids in it, the same request again can only come from the same chat.
    follows_outage: bool  # It repeats a request that has already waited for Cursor in vain.

    @property
    def session(self) -> str:
        return self.start.session["session"]

    @property
    def is_superseded(self) -> bool:
        return self.slot.holder is not self.scope


class Matcher:
    """Gives each request its session, and is told what became of the answer, so that it can recognise a retry."""

    def __init__(self, service: Service, nursery: trio.Nursery) -> None:
        self._service = service
        self._nursery = nursery
        self._expected_retries = RecentRequests()
        self._possible_orphans = RecentRequests()
        self._slots: weakref.WeakValueDictionary[str, RequestSlot] = weakref.WeakValueDictionary()
        self._searches: weakref.WeakValueDictionary[str, trio.Lock] = weakref.WeakValueDictionary()

    async def recall_interrupted(self) -> None:
        """Expect retries of the opening requests that the last daemon was still answering."""
        with contextlib.suppress(CursordError):  # Their retries then start afresh.
            listed = await self._service.list_sessions({"limit": RECENT_SESSIONS})
            for session in listed.get("sessions", []):
                name = session["session"]
                if "status" not in session and time.time() - session["usedAt"] < RETRY_SECONDS and name.count("-") > 1:
                    first, *later = (await self._service.get_journal({"session": name}))["turns"]
                    if not (later or first.get("toolCalls")):
                        self._expected_retries.add(name, retry_key=name.split("-")[-2])

    async def match(self, prompt: Prompt, arrived: float) -> Match:
        """Starts or continues the request's turn. Raises what the service raises, or ABORTED if it comes too late."""
        prompt = await self._with_whole_ids(prompt)
        earlier = self._expected_retries.pop(prompt.retry_key)
        async with contextlib.nullcontext(earlier.session) if earlier else self._find(prompt) as found:
            name = found or _new_name(prompt)
            slot = self._slots.setdefault(name, RequestSlot())
            scope = slot.take(arrived)
            self._expected_retries.forget(name)
            self._possible_orphans.forget(name)
            self._watch_for_orphan(prompt)
            async with slot.changing:
                start = await _resume(self._service, name, prompt, repeated=earlier is not None)
        slot.is_answering = True
        return Match(
            prompt=prompt.without_history(),
            arrived=arrived,
            start=start,
            slot=slot,
            scope=scope,
            has_ids=bool(prompt.conversation or prompt.results),
            follows_outage=earlier is not None and earlier.ended_in_outage,
        )

    def expect_retry(self, match: Match, *, ended_in_outage: bool = False) -> None:
        """The answer is over, and until `delivered` is called the same request again is a retry."""
        if not match.is_superseded:
            match.slot.is_answering = False
            self._expected_retries.add(match.session, match.prompt.retry_key, ended_in_outage=ended_in_outage)

    def delivered(self, match: Match, *, has_calls: bool) -> None:
        """The answer has gone out whole. Calls can still be lost on the host's side, and must not go out twice."""
        if has_calls and match.has_ids and not match.prompt.is_side_request:
            return
        self._expected_retries.forget(match.session)
        if has_calls and match.prompt.is_side_request:  # The call is the answer, and no result will come.
            self._nursery.start_soon(self._close_orphan, match.session, match.slot, match.scope, 0)
        elif has_calls:
            self._possible_orphans.add(match.session, match.prompt.retry_key)

    async def cancel_turn(self, match: Match) -> None:
        """Does nothing if a newer request has taken the session."""
        async with match.slot.changing:
            if not match.is_superseded:
                await self._service.cancel_turn({"session": match.session})

    @contextlib.asynccontextmanager
    async def _find(self, prompt: Prompt) -> AsyncIterator[str]:
        """Yields a session's name, or nothing if the request needs a new one.

        Start the turn inside the block: until then, another chat with the same history would find the same session.
        """
        name = await self._find_by_ids(prompt)
        if name or prompt.is_side_request or not (prompt.history and prompt.message):
            yield name
            return
        opening_words = prompt.history[0].get("text", "").strip()
        async with self._searches.setdefault(opening_words, trio.Lock()):
            yield await self._find_by_history(prompt) or await self._find_unanswered(prompt)

    async def _find_by_ids(self, prompt: Prompt) -> str:
        if prompt.is_side_request or (prompt.message and not prompt.has_tools):
            return ""  # A request with no tools may be about a chat and no part of it, whatever ids it has.
        if prompt.host.is_subagent and prompt.conversation:
            return prompt.chat
        answered_call = next(filter(call_ids.awaits_result, prompt.batch), "")
        caller = await self._session_of_call(answered_call)
        if not (prompt.conversation and prompt.has_tools):
            return caller
        if caller and caller != prompt.chat:  # A fork has the other chat's call ids, but not one that is still open.
            open_calls = (await _describe(self._service, caller)).get("openCalls", [])
            if any(call["id"] in prompt.batch for call in open_calls):
                return caller
        return prompt.chat

    async def _find_by_history(self, prompt: Prompt) -> str:
        """The idle session whose history the request continues."""
        name = await self._search(prompt, {"history": prompt.history})
        if not name:
            return ""
        # Two chats can say the same and differ in what their tools returned, which only the call ids tell.
        last_call = next(filter(call_ids.awaits_result, reversed(list(prompt.results))), "")
        caller = await self._session_of_call(call_ids.without_step(last_call))
        if caller in ("", name):
            return name
        messages = (await self._service.get_session({"session": name, "transcript": True})).get("messages", [])
        if any(message.get("callId", "").startswith(last_call) for message in messages):
            return name  # It was forked from the session that made the call.
        return caller if "status" in await _describe(self._service, caller) else ""

    async def _find_unanswered(self, prompt: Prompt) -> str:
        """The session that is at work on this very message, for a host that has had nothing of the answer."""
        assert prompt.message is not None
        name = await self._search(prompt, {"history": [*prompt.history, prompt.message], "running": True})
        if not name or (name in self._slots and self._slots[name].is_answering):
            return ""
        session = await _describe(self._service, name)
        # In a first turn the history is the caller's invention, such as examples, and many chats may share it.
        if session.get("turns", 0) < 2 or _recorded_results(await _tail(self._service, session, ())):
            return ""
        return name

    async def _search(self, prompt: Prompt, request: FindSessionRequest) -> str:
        found = await self._service.find_session(
            {**request, "host": prompt.host.name, "system": prompt.settings["system"]}
        )
        name = found.get("session", "")
        return "" if prompt.conversation and not name.startswith(f"{prompt.chat}-") else name

    async def _session_of_call(self, call_id: str) -> str:
        return call_id and (await self._service.find_session({"callId": call_id})).get("session", "")

    async def _with_whole_ids(self, prompt: Prompt) -> Prompt:
        """Restores the ids of open calls that the host has cut short."""
        cut = list(filter(call_ids.CUT.fullmatch, prompt.batch))
        caller = await self._session_of_call(cut[0]) if cut else ""
        if not caller:
            return prompt
        calls = (await _describe(self._service, caller)).get("openCalls", [])
        # A built-in call takes several steps, and the step's number was in the part that is lost.
        ids = [call["id"] for call in calls if not call.get("builtin")]
        return prompt.with_ids({start: whole for start in cut for whole in ids if whole.startswith(start)})

    def _watch_for_orphan(self, prompt: Prompt) -> None:
        """Another session has answered this very request with calls, and its host may never have got them."""
        if orphan := self._possible_orphans.pop(prompt.retry_key):
            slot = self._slots.setdefault(orphan.session, RequestSlot())
            self._nursery.start_soon(self._close_orphan, orphan.session, slot, slot.holder, ORPHAN_SECONDS)

    async def _close_orphan(self, name: str, slot: RequestSlot, last_holder: trio.CancelScope, delay: float) -> None:
        await trio.sleep(delay)
        with contextlib.suppress(CursordError):  # The Run is then closed when it has been parked for too long.
            async with slot.changing:
                session = await _describe(self._service, name)
                if slot.holder is last_holder and session.get("openCalls") and not session.get("hasOwner"):
                    await self._service.cancel_turn({"session": name})


def _new_name(prompt: Prompt) -> str:
    """The name holds the retry key, so that a retry finds the session after a restart."""
    return f"{prompt.chat}-{prompt.retry_key}-{secrets.token_hex(4)}"


# Where in the session


async def _resume(service: Service, name: str, prompt: Prompt, *, repeated: bool) -> ResumePoint:
    """Brings the session up to the request. `repeated` says that the request is known to be a retry."""
    prompt = replace(prompt, message=service.redactor.redact(prompt.message))  # As the journal would have it.
    session = await _describe(service, name)
    completed = session.get("status") == "COMPLETED"
    tail = await _tail(service, session, prompt.batch) if prompt.batch or repeated or not completed else []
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
    recorded = _recorded_results(tail)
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
    if _recorded_results(tail) or session.get("status") == "COMPLETED":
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
            text = service.redactor.redact(usable(*prompt.results[call]).text)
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


def _recorded_results(events: Sequence[Event]) -> dict[str, str]:
    """What the host has answered, by call. Errors are left out, as they may be the daemon's own."""
    results = (event["toolResult"] for event in events if "toolResult" in event)
    return {result["callId"]: result.get("text", "") for result in results if not result.get("isError")}


# Reading the journal


async def _describe(service: Service, name: str) -> Session:
    """A session that does not exist has only its name."""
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
