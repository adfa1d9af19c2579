"""Sending the answer to a matched request: keeping the host waiting, and what it means if the host hangs up."""

from collections.abc import Sequence

import trio

from cursord.api.errors import CursordError
from cursord.gateway.errors import OutageError
from cursord.gateway.matching import Match, Matcher
from cursord.gateway.recent import superseded
from cursord.gateway.relay import Relay
from cursord.gateway.request import Delta, Finish
from cursord.gateway.writer import ResponseWriter

KEEP_ALIVE_SECONDS = 15  # Also how long the status line waits, so that an early failure is an HTTP error.


async def respond(matcher: Matcher, match: Match, relay: Relay, writer: ResponseWriter) -> None:
    """Returns when the answer or its error has gone out, or the host has hung up. Raises ABORTED if superseded."""
    outcome = None
    with match.scope:
        async with trio.open_nursery() as nursery:
            nursery.start_soon(_cancel_on_hangup, writer, match.scope)
            outcome = await _relay(relay, writer, as_reasoning=not match.prompt.host.comments_keep_alive)
            await _send_outcome(matcher, match, writer, outcome)
            nursery.cancel_scope.cancel()
    if outcome is not None:
        return
    if match.is_superseded:
        raise superseded()
    matcher.expect_retry(match)
    if relay.owns_tools and not match.start.calls:  # A Run that is parked spends nothing, and a retry needs it.
        await matcher.cancel_turn(match)


async def _send_outcome(matcher: Matcher, match: Match, writer: ResponseWriter, outcome: Finish | CursordError) -> None:
    matcher.expect_retry(match, ended_in_outage=isinstance(outcome, OutageError))
    if isinstance(outcome, Finish):
        await writer.finish(outcome)
        if not match.scope.cancel_called:
            matcher.delivered(match, has_calls=bool(outcome.calls))
        return
    await writer.fail(outcome)
    if not (match.scope.cancel_called or outcome.retryable or isinstance(outcome, OutageError)):
        matcher.delivered(match, has_calls=False)


async def _cancel_on_hangup(writer: ResponseWriter, scope: trio.CancelScope) -> None:
    await writer.exchange.wait_for_hangup()
    scope.cancel()


async def _relay(relay: Relay, writer: ResponseWriter, *, as_reasoning: bool) -> Finish | CursordError:
    """Runs the relay, and fills its silences so that the host does not time out."""
    writing = trio.Lock()
    wrote_at = trio.current_time()

    async def write(deltas: Sequence[Delta]) -> None:
        nonlocal wrote_at
        async with writing:
            await writer.write(deltas)
        wrote_at = trio.current_time()

    async def keep_alive() -> None:
        nonlocal wrote_at
        while True:
            silent_since = wrote_at
            await trio.sleep_until(silent_since + KEEP_ALIVE_SECONDS)
            if wrote_at == silent_since:
                async with writing:
                    await writer.keep_alive(as_reasoning=as_reasoning)
                wrote_at = trio.current_time()

    async with trio.open_nursery() as nursery:
        nursery.start_soon(keep_alive)
        outcome: Finish | CursordError
        try:
            outcome = await relay.run(write)
        except CursordError as error:
            outcome = error
        async with writing:
            nursery.cancel_scope.cancel()
    return outcome
