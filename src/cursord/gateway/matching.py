"""Matching a stateless request to its session, and to the place in that session where its answer begins.

Theory of operation. A host sends its whole history with every request, while a session holds a live Run that must be
sent only what is new. `Matcher.match` joins the two by answering two questions.

Which session? The first of these that applies: the one whose last request this repeats; the one that made the calls
which it answers; the one named after the host's chat id; an idle one whose history it continues; one that has
the same history and is already at work on the same message; a new one.

Where in it? That is for `resuming`, which also starts or continues the turn.

The journal answers nearly everything, so a restart loses little. What it cannot answer is in `recent`.

An opening request with no chat id cannot be told from another chat that opens alike. Once its calls have gone out, the
same request again therefore gets a new session. The first session's Run is closed if no result comes for it soon, and
a result that comes later rebuilds the conversation.
"""

import contextlib
import secrets
import time
import weakref
from collections.abc import AsyncIterator
from dataclasses import dataclass

import trio

from cursord.api.errors import CursordError
from cursord.api.messages import FindSessionRequest
from cursord.gateway import call_ids
from cursord.gateway.prompt import Prompt
from cursord.gateway.recent import RETRY_SECONDS, RecentRequests, RequestSlot
from cursord.gateway.resuming import ResumePoint, describe, recorded_results, resume, tail_of
from cursord.service import Service

ORPHAN_SECONDS = 5  # How long a Run whose request has come again is given to show that it has a host.
LAST_BYTES_SECONDS = 2  # How long a request waits for a session whose answer is still going out.
RECENT_SESSIONS = 200  # How many are searched for answers that a restart cut off.


@dataclass(frozen=True)
class Match:
    """A request that has its session. `scope` is cancelled when a newer request takes the session."""

    prompt: Prompt  # Without its history, which may be large and is no longer needed.
    arrived: float
    start: ResumePoint
    slot: RequestSlot
    scope: trio.CancelScope
    response_ended: trio.Event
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
                start = await resume(self._service, name, prompt, repeated=earlier is not None)
        slot.is_answering = True
        slot.response_ended = trio.Event()
        return Match(
            prompt=prompt.without_history(),
            arrived=arrived,
            start=start,
            slot=slot,
            scope=scope,
            response_ended=slot.response_ended,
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
            open_calls = (await describe(self._service, caller)).get("openCalls", [])
            if any(call["id"] in prompt.batch for call in open_calls):
                return caller
        return prompt.chat

    async def _find_by_history(self, prompt: Prompt) -> str:
        """The idle session whose history the request continues."""
        name = await self._search(prompt, {"history": prompt.history})
        if not (name and await self._has_responded(name)):
            return ""
        # Two chats can say the same and differ in what their tools returned, which only the call ids tell.
        last_call = next(filter(call_ids.awaits_result, reversed(list(prompt.results))), "")
        caller = await self._session_of_call(call_ids.without_step(last_call))
        if caller in ("", name):
            return name
        messages = (await self._service.get_session({"session": name, "transcript": True})).get("messages", [])
        if any(message.get("callId", "").startswith(last_call) for message in messages):
            return name  # It was forked from the session that made the call.
        return caller if "status" in await describe(self._service, caller) else ""

    async def _has_responded(self, name: str) -> bool:
        """Taking the session sooner would cut off its answer, which may be for another chat that says the same."""
        slot = self._slots.get(name)
        if slot is None or slot.response_ended is None or slot.response_ended.is_set():
            return True
        with trio.move_on_after(LAST_BYTES_SECONDS):
            await slot.response_ended.wait()
        return slot.response_ended.is_set()

    async def _find_unanswered(self, prompt: Prompt) -> str:
        """The session that is at work on this very message, for a host that has had nothing of the answer."""
        assert prompt.message is not None
        name = await self._search(prompt, {"history": [*prompt.history, prompt.message], "running": True})
        if not name or (name in self._slots and self._slots[name].is_answering):
            return ""
        session = await describe(self._service, name)
        # In a first turn the history is the caller's invention, such as examples, and many chats may share it.
        if session.get("turns", 0) < 2 or recorded_results(await tail_of(self._service, session, ())):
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
        calls = (await describe(self._service, caller)).get("openCalls", [])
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
                session = await describe(self._service, name)
                if slot.holder is last_holder and session.get("openCalls") and not session.get("hasOwner"):
                    await self._service.cancel_turn({"session": name})


def _new_name(prompt: Prompt) -> str:
    """The name holds the retry key, so that a retry finds the session after a restart."""
    return f"{prompt.chat}-{prompt.retry_key}-{secrets.token_hex(4)}"
