"""The inference channel's I/O: the agent loop on a stream."""

from collections import Counter

import trio

from cursord.account import Account
from cursord.api.errors import Code, CursordError
from cursord.api.messages import Message, StartTurnRequest
from cursord.channels.base import ConversationStore, Features, RunRequest
from cursord.channels.events import Cancel, Command, RunEvent, Steer, ToolReply, ToolsChanged
from cursord.channels.inference import prompt
from cursord.channels.inference.loop import AgentLoop, run_request
from cursord.channels.tools import functions
from cursord.channels.tools.context import ToolContext
from cursord.config.turns import TurnsConfig
from cursord.generated import aiserver as ai
from cursord.transport.stream import RunStream
from cursord.wire.errors import ended_early


class InferenceChannel:
    """Opens Runs on `aiserver.v1.InferenceService`, which remembers nothing between them."""

    features = Features(resumes=False, compacts=False, native_tools=False)

    def __init__(self, account: Account, config: TurnsConfig) -> None:
        self.account = account
        self.unknown_fields: Counter[str] = Counter()  # It stays empty: here an unknown message fails the turn.
        self._config = config

    def check(self, request: StartTurnRequest) -> None:
        if request.get("images") and not self._config.inference_images:
            advice = "Use --channel agent, or set turns.inference_images."
            raise CursordError(Code.INVALID_ARGUMENT, f"Images are off on the inference channel. {advice}")

    async def open(self, request: RunRequest, store: ConversationStore) -> "InferenceRun":
        context = ToolContext.of(request.setup, request.mode)
        transcript = await request.load_transcript()
        asked: list[Message] = [transcript.request] if transcript.request else []
        said = [*transcript.earlier, *request.preface, *asked, *transcript.since]
        earlier = prompt.history(said, functions.function_names(context), with_images=self._config.inference_images)
        messages = prompt.system(request.setup.system, context) + earlier
        first = run_request(request.conversation.group_id, request.selection, request.message.get("text", ""))
        opened = self.account.open_inference(first)
        if request.capture:
            opened = request.capture.tap(opened, first, ai.RunInferenceClientMessage, ai.RunInferenceServerMessage)
        stream = await opened
        return InferenceRun(
            stream, AgentLoop(messages, request.selection.name, context, self._config, trio.current_time())
        )


class InferenceRun:
    """One stream to Cursor, which carries all the model calls of a turn."""

    def __init__(self, stream: RunStream, loop: AgentLoop) -> None:
        self._stream = stream
        self._loop = loop

    async def receive(self) -> list[RunEvent]:
        await trio.lowlevel.checkpoint_if_cancelled()
        while not (events := self._loop.take_events()):
            with trio.move_on_at(self._loop.deadline):
                arrival = await self._stream.receive()
                self._loop.receive(arrival.messages, trio.current_time())
                if arrival.closed:
                    self._loop.close(arrival.error or ended_early())
            self._loop.tick(trio.current_time())
            self._flush()
        return events

    def send(self, command: Command) -> None:
        match command:
            case ToolReply():
                self._loop.resolve(command, trio.current_time())
            case Steer(message=message):
                self._loop.steer(message)
            case ToolsChanged(setup):
                self._loop.context.change_tools(setup)
            case Cancel():
                self._loop.close(None)
        self._flush()

    async def aclose(self) -> None:
        self.send(Cancel())
        self._stream.close()

    def _flush(self) -> None:
        for message in self._loop.take_outgoing():
            self._stream.send(message)
