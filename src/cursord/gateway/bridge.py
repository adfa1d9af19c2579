"""One request's life: taking its session, keeping the host waiting, and what it means if the host hangs up."""

import contextlib
import math
import weakref
from collections.abc import Sequence

import trio

from cursord.api.errors import Code, CursordError
from cursord.gateway.finding import Finder
from cursord.gateway.prompt import Prompt
from cursord.gateway.relay import Relay
from cursord.gateway.request import Ending, Outlet, Piece
from cursord.gateway.resuming import resume
from cursord.gateway.retries import Retries
from cursord.service import Service

KEEP_ALIVE_SECONDS = 15  # Also how long the status line waits, so that an early failure is an HTTP error.


class Seat:
    """A session answers one request at a time, the newest."""

    def __init__(self) -> None:
        self.changing = trio.Lock()
        self.holder = trio.CancelScope()
        self._arrived = -math.inf

    def take(self, arrived: float) -> trio.CancelScope:
        """A large request that the host has given up can take longer to read than its own retry."""
        if arrived < self._arrived:
            raise _superseded()
        self.holder.cancel()
        self.holder, self._arrived = trio.CancelScope(), arrived
        return self.holder


class Bridge:
    def __init__(self, service: Service) -> None:
        self._service = service
        self._finder, self._retries = Finder(service), Retries()
        self._seats: weakref.WeakValueDictionary[str, Seat] = weakref.WeakValueDictionary()

    async def recall(self) -> None:
        for fingerprint, name in await self._finder.cut_off():
            self._retries.expect(fingerprint, name)

    async def answer(self, prompt: Prompt, outlet: Outlet, arrived: float) -> None:
        await prompt.requirements.check()
        prompt = await self._finder.complete_ids(prompt)
        repeats = self._retries.claim(prompt.fingerprint)
        async with contextlib.nullcontext(repeats) if repeats else self._finder.session_for(prompt) as name:
            seat = self._seats.setdefault(name, Seat())
            scope = seat.take(arrived)
            self._retries.forget(name)
            async with seat.changing:
                position = await resume(self._service, name, prompt, repeated=bool(repeats))
        relay = Relay(self._service, prompt, position)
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
            raise _superseded()
        self._retries.expect(prompt.fingerprint, name)
        if relay.has_tools and not position.calls:  # A Run that is parked spends nothing, and a retry needs it.
            async with seat.changing:
                await self._service.cancel_turn({"session": name})


def _superseded() -> CursordError:
    return CursordError(Code.ABORTED, "A newer request for the same chat has taken this one's place.")


def _may_be_repeated(prompt: Prompt, outcome: Ending | CursordError) -> bool:
    """Whether the same request again, after an answer that went out whole, would still be a retry.

    Calls can be lost on the host's side, and must not go twice. With nothing to tell it by, it is another chat.
    """
    if isinstance(outcome, CursordError):
        return outcome.retryable
    return bool(outcome.calls and (prompt.conversation or prompt.results))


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
