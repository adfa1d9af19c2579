"""One request's life: which session it belongs to, and what becomes of its turn if the host hangs up."""

import secrets
import time
import weakref
from collections.abc import Sequence

import trio

from cursord.api.errors import Code, CursordError
from cursord.gateway import call_ids
from cursord.gateway.prompt import Prompt
from cursord.gateway.relay import Relay
from cursord.gateway.request import Ending, Outlet, Piece
from cursord.gateway.resuming import RETRY_SECONDS, resume
from cursord.gateway.retries import Retries
from cursord.service import Service

KEEP_ALIVE_SECONDS = 15  # Also how long the status line waits, so that an early failure is an HTTP error.
RECENT_SESSIONS = 200  # How many are looked at for turns that the last daemon left in mid-answer.


class Seat:
    """A session answers one request at a time, the newest."""

    def __init__(self) -> None:
        self.changing = trio.Lock()
        self.holder = trio.CancelScope()

    def take(self) -> trio.CancelScope:
        self.holder.cancel()
        self.holder = trio.CancelScope()
        return self.holder


class Bridge:
    def __init__(self, service: Service) -> None:
        self._service = service
        self._retries = Retries()
        self._seats: weakref.WeakValueDictionary[str, Seat] = weakref.WeakValueDictionary()

    async def recall(self) -> None:
        """Expect a retry of each opening request that a restart cut off. Such a session is named after its request."""
        for session in (await self._service.list_sessions({"limit": RECENT_SESSIONS})).get("sessions", []):
            name, age = session["session"], time.time() - session["usedAt"]
            if "status" not in session and age < RETRY_SECONDS and name.count("-") > 1:
                first, *later = (await self._service.get_journal({"session": name}))["turns"]
                if not (later or first.get("toolCalls")):
                    self._retries.expect(name.split("-")[-2], name)

    async def answer(self, prompt: Prompt, outlet: Outlet) -> None:
        repeats = self._retries.claim(prompt.fingerprint)
        name = repeats or await self._session_for(prompt)
        self._retries.forget(name)
        seat = self._seats.setdefault(name, Seat())
        scope = seat.take()
        async with seat.changing:
            relay = Relay(self._service, prompt, await resume(self._service, name, prompt, repeated=bool(repeats)))
        outcome = None
        with scope:
            async with trio.open_nursery() as nursery:
                nursery.start_soon(_cancel_on_hangup, outlet, scope)
                outcome = await _relay(relay, outlet, audibly=not prompt.host.hears_comments)
                self._retries.expect(prompt.fingerprint, name)
                await (outlet.end(outcome) if isinstance(outcome, Ending) else outlet.fail(outcome))
                if not (scope.cancel_called or _may_be_repeated(prompt, outcome)):
                    self._retries.forget(name)
                nursery.cancel_scope.cancel()
        if outcome is not None:
            return
        if seat.holder is not scope:
            raise CursordError(Code.ABORTED, "A newer request for the same chat has taken this one's place.")
        self._retries.expect(prompt.fingerprint, name)
        if relay.has_tools:
            async with seat.changing:
                await self._service.cancel_turn({"session": name})

    async def _session_for(self, prompt: Prompt) -> str:
        chat = "-".join(filter(None, (prompt.host.name, prompt.conversation)))
        if prompt.aside:
            return _fresh_name(chat, prompt)
        # A request with no tools may be about a chat and not part of it, whatever its id says.
        if prompt.conversation and prompt.has_tools:
            return await self._maker_of_calls(prompt, within=chat) or chat
        if (prompt.has_tools or not prompt.message) and (name := await self._maker_of_calls(prompt)):
            return name
        if prompt.history and prompt.message:
            found = await self._service.find_session({"history": prompt.history, "host": prompt.host.name})
            name = found.get("session", "")
            if name and name not in self._seats and (not prompt.conversation or name.startswith(f"{chat}-")):
                return name
        return _fresh_name(chat, prompt)

    async def _maker_of_calls(self, prompt: Prompt, within: str = "") -> str:
        """A chat that a host has forked has the other's call ids, so a call that is over yields to the chat's id."""
        if not (call_id := next(filter(call_ids.awaits_result, prompt.batch), "")):
            return ""
        name = (await self._service.find_session({"callId": call_id})).get("session", "")
        if name and within and name != within:
            open_calls = (await self._service.get_session({"session": name})).get("openCalls", [])
            return name if any(call["id"] in prompt.batch for call in open_calls) else ""
        return name


def _fresh_name(chat: str, prompt: Prompt) -> str:
    return f"{chat}-{prompt.fingerprint}-{secrets.token_hex(4)}"


def _may_be_repeated(prompt: Prompt, outcome: Ending | CursordError) -> bool:
    """Whether the same request again, after an answer that went out whole, would still be a retry.

    Calls can be lost on the host's side, and must not go twice. With nothing to tell it by, it is another chat.
    """
    if isinstance(outcome, CursordError):
        return outcome.retryable
    return bool(outcome.calls and (prompt.conversation or prompt.batch))


async def _cancel_on_hangup(outlet: Outlet, scope: trio.CancelScope) -> None:
    await outlet.wait_for_hangup()
    scope.cancel()


async def _relay(relay: Relay, outlet: Outlet, *, audibly: bool) -> Ending | CursordError:
    writing, wrote_at = trio.Lock(), trio.current_time()

    async def write(pieces: Sequence[Piece]) -> None:
        nonlocal wrote_at
        async with writing:
            await outlet.write(pieces)
        wrote_at = trio.current_time()

    async def keep_alive() -> None:
        nonlocal wrote_at
        while True:
            await trio.sleep_until((last := wrote_at) + KEEP_ALIVE_SECONDS)
            if wrote_at == last:
                async with writing:
                    await outlet.keep_alive(audibly=audibly)
                wrote_at = trio.current_time()

    async with trio.open_nursery() as nursery:
        nursery.start_soon(keep_alive)
        outcome: Ending | CursordError
        try:
            outcome = await relay.run(write)
        except CursordError as error:
            outcome = error
        async with writing:
            nursery.cancel_scope.cancel()
    return outcome
