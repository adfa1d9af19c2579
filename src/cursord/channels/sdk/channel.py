"""The SDK channel's I/O: a Run machine between a call to the child and the conversation's store."""

import base64
from collections import Counter

import trio

from cursord.api.errors import Code, CursordError
from cursord.api.messages import StartTurnRequest
from cursord.channels.base import Action, ConversationStore, Features, RunRequest
from cursord.channels.events import Cancel, Command, RunEvent, Steer, ToolReply, ToolsChanged
from cursord.channels.first_message import first_message
from cursord.channels.sdk import pages, prompt
from cursord.channels.sdk.account import SdkAccount
from cursord.channels.sdk.agent_store import AgentStore
from cursord.channels.sdk.child import Call, Event
from cursord.channels.sdk.machine import NEVER_SENT, Phase, RunMachine
from cursord.channels.tools.context import ToolContext
from cursord.config.turns import TurnsConfig

NO_CAPTURE = "The sdk channel has nothing to capture: Cursor's SDK keeps its traffic to itself. Leave out --capture."


class SdkChannel:
    """Opens Runs through Cursor's SDK. Each is one message to an agent that is loaded from the journal for it."""

    features = Features(resumes=True, compacts=True, native_tools=False, function_guidance=True)

    def __init__(self, account: SdkAccount, config: TurnsConfig) -> None:
        self.account = account
        self.unknown_fields: Counter[str] = Counter()  # It stays empty: the SDK reads the wire.
        self._config = config

    def check(self, request: StartTurnRequest) -> None:
        if request.get("capture"):
            raise CursordError(Code.INVALID_ARGUMENT, NO_CAPTURE)

    async def open(self, request: RunRequest, store: ConversationStore) -> "SdkRun":
        compacts = request.action is Action.COMPACT
        context = ToolContext.of(request.setup, request.mode)
        context.max_read_bytes = pages.PAGE_BYTES
        first = None if compacts else await first_message(request)
        params = prompt.run_params(request, context, first, self.account.api_key())
        agent = AgentStore(store, request.checkpoint)
        machine = RunMachine(request.selection.name, context, self._config, trio.current_time(), compacts=compacts)
        for notice in first.notices if first else ():
            machine.report(notice)
        params |= {"agent": agent.agent, "blobIds": [blob_id.hex() for blob_id in agent.blob_ids]}
        run = SdkRun(self.account.child.start("run", params), machine, agent)
        try:
            await run.wait_for_response()
        except BaseException:
            await run.aclose()
            raise
        return run


class SdkRun:
    """One call to the child. It serves the SDK's store by itself, and passes the rest to the machine."""

    def __init__(self, call: Call, machine: RunMachine, agent: AgentStore) -> None:
        self._call = call
        self._machine = machine
        self._agent = agent

    async def wait_for_response(self) -> None:
        """Raises CursordError if Cursor cannot be reached."""
        machine = self._machine
        while not machine.got_response and machine.phase is Phase.OPEN:
            await self._advance()
        if machine.error and machine.error.code in NEVER_SENT:
            raise machine.error

    async def receive(self) -> list[RunEvent]:
        await trio.lowlevel.checkpoint_if_cancelled()
        while not (events := self._machine.take_events(trio.current_time())):
            await self._advance()
        return events

    def send(self, command: Command) -> None:
        match command:
            case ToolReply():
                self._machine.resolve(command, trio.current_time())
            case Steer():
                self._machine.steer(command)
            case ToolsChanged(setup):
                self._machine.change_tools(setup)
            case Cancel() if self._machine.phase is Phase.OPEN:
                self._machine.close(None)
        self._flush()

    async def aclose(self) -> None:
        self._call.close()

    async def _advance(self) -> None:
        machine = self._machine
        arrived: list[Event] = []
        try:
            with trio.move_on_at(machine.deadline):
                arrived = await self._call.receive()
            with trio.CancelScope(shield=True):
                for event in arrived:
                    if machine.phase is not Phase.CLOSED:
                        await self._serve_store(event)
                        machine.receive(event.event, event.data, event.question, trio.current_time())
                if machine.has_checkpoint and (stored := await self._agent.checkpoint(machine.streamed)):
                    machine.keep_checkpoint(stored)
        except CursordError as error:
            machine.close(error)
        machine.tick(trio.current_time())
        self._flush()

    async def _serve_store(self, event: Event) -> None:
        match event.event, event.data:
            case "agent", agent:
                if self._agent.put_agent(agent):
                    self._machine.state_stored()
            case "putBlob", {"blobId": blob_id, "data": data}:
                await self._agent.put_blob(bytes.fromhex(blob_id), base64.b64decode(data))
            case "getBlobs", {"blobId": blob_id}:
                blobs = await self._agent.get_blobs(bytes.fromhex(blob_id))
                self._call.answer(event.question, {each.hex(): data for each, data in blobs.items()})

    def _flush(self) -> None:
        for method, params in self._machine.take_outgoing():
            self._call.send(method, params)
        if self._machine.phase is Phase.CLOSED:
            self._call.close()
