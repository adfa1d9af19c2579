"""Opening a Run's stream on the turn's channel. Neither channel ever falls back to the other."""

from collections.abc import Awaitable, Callable

import trio

from cursord.account import Account
from cursord.config.turns import TurnsConfig
from cursord.generated import agent as pb
from cursord.generated import aiserver as ai
from cursord.sessions import transcript
from cursord.sessions.entry import Entry
from cursord.sessions.runs import opening
from cursord.sessions.runs.capture import Capture
from cursord.sessions.turn import Turn
from cursord.transport.headers import HiddenTools, RequestIds
from cursord.transport.stream import Arrival, RunStream
from cursord.wire import requests
from cursord.wire.errors import UpstreamError
from cursord.wire.inference import loop, prompt, tools
from cursord.wire.offer import Offer

Opener = Callable[[Account, RequestIds], Awaitable[RunStream]]


def hidden_tools(turn: Turn) -> HiddenTools:
    setup = turn.session.setup
    if turn.state.shows_all_tools or setup.channel != "agent":
        return HiddenTools()
    return HiddenTools(setup.hide_native_tools, setup.replacements)


async def prepare(
    turn: Turn, entry: Entry, address: requests.Address, offer: Offer, config: TurnsConfig, capture: Capture | None
) -> Opener:
    """Build the first message while the session cannot change, and return what will send it."""
    session, selection = turn.session, turn.state.selection
    model = requests.requested_model(selection.model_id, selection.parameters, max_mode=selection.max_mode)

    async def open_agent(account: Account, ids: RequestIds) -> RunStream:
        opened = account.open_run(first, ids, hidden_tools(turn))
        return await (capture.tap(opened, first, pb.AgentClientMessage, pb.AgentServerMessage) if capture else opened)

    async def open_inference(account: Account, ids: RequestIds) -> RunStream:
        opened = account.open_inference(first)
        kinds = (ai.RunInferenceClientMessage, ai.RunInferenceServerMessage)
        stream = await (capture.tap(opened, first, *kinds) if capture else opened)
        agent_loop = loop.AgentLoop(messages, offer, trio.current_time(), config)
        return LoopStream(stream, agent_loop)

    if session.setup.channel == "agent":
        action = await opening.first_action(turn, entry, offer, config)
        first = requests.run_request(address, model, session.checkpoint_raw, action, offer)
        return open_agent
    said = transcript.messages_of(await opening.standing_passages(turn))
    opening.hold_steers(turn, entry)
    earlier = prompt.history(said, tools.function_names(offer), with_images=config.inference_images)
    messages = prompt.system(session.setup.system, offer) + earlier
    first = loop.run_request(address.group_id, model, turn.message.get("text", ""))
    return open_inference


class LoopStream:
    """A RunStream on which the agent loop, not Cursor, speaks for the server."""

    def __init__(self, stream: RunStream, agent_loop: loop.AgentLoop) -> None:
        self.on_drain: Callable[[], None] | None = None
        self.backlog = 0  # This channel asks for no blobs, so nothing waits on it.
        self._stream, self._loop = stream, agent_loop
        self._error: UpstreamError | None = None

    def send(self, message: bytes) -> None:
        self._feed(self._loop.from_machine, [message])

    async def receive(self) -> Arrival:
        closed = False
        if not (self._loop.to_machine or self._error or self._loop.finished):
            arrival = await self._receive_in_time()
            self._feed(self._loop.from_cursor, arrival.messages)
            closed, self._error = arrival.closed, self._error or arrival.error
        messages, self._loop.to_machine = self._loop.to_machine, []
        return Arrival(messages, closed or self._loop.finished or self._error is not None, self._error)

    def close(self) -> None:
        self._loop.finish()
        self._flush()
        self._stream.close()

    async def _receive_in_time(self) -> Arrival:
        with trio.move_on_at(self._loop.deadline):
            return await self._stream.receive()
        return Arrival([], True, self._loop.stalled())

    def _feed(self, take: Callable[[bytes, float], None], messages: list[bytes]) -> None:
        try:
            for message in messages if self._error is None else ():
                take(message, trio.current_time())
        except UpstreamError as error:
            self._error = error
        self._flush()

    def _flush(self) -> None:
        outgoing, self._loop.to_cursor = self._loop.to_cursor, []
        for message in outgoing:
            self._stream.send(message)
