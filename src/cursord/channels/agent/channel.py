"""The agent channel's I/O: a Run machine between its stream and the conversation's store."""

import dataclasses
from collections import Counter

import trio

from cursord.account import Account
from cursord.api.errors import CursordError
from cursord.api.messages import ProjectContext, StartTurnRequest
from cursord.channels.agent import messages, project_folder
from cursord.channels.agent.checkpoint_store import BATCH_BYTES, CheckpointStore
from cursord.channels.agent.machine import RunMachine
from cursord.channels.agent.opening import opening
from cursord.channels.agent.signals import BlobGiven, BlobWanted, Checkpointed, UnknownField
from cursord.channels.base import ConversationStore, Features, RunRequest
from cursord.channels.events import (
    CallRequested,
    Cancel,
    Command,
    RunEvent,
    Steer,
    ToolReply,
    ToolsChanged,
)
from cursord.channels.tools.context import ToolContext, in_project_folder
from cursord.channels.tools.requests import ToolRequest
from cursord.config.turns import TurnsConfig
from cursord.generated import agent as pb
from cursord.transport.headers import HiddenTools, RequestIds
from cursord.transport.stream import RunStream

MAX_UNKNOWN_FIELDS = 200


class AgentChannel:
    """Opens Runs on `agent.v1.AgentService`."""

    features = Features(resumes=True, compacts=True, native_tools=True)

    def __init__(self, account: Account, config: TurnsConfig) -> None:
        self.account = account
        self.unknown_fields: Counter[str] = Counter()
        self._config = config

    def check(self, request: StartTurnRequest) -> None:
        """It serves every valid request."""

    async def open(self, request: RunRequest, store: ConversationStore) -> "AgentRun":
        setup = request.setup
        context = dataclasses.replace(
            ToolContext.of(setup, request.mode),
            web_search=self._config.web_search,
            rules=request.conversation.rules,
            project=_with_live_parts(request.conversation.project, setup.project),
        )
        action, notices = await opening(request, context, self._config)
        first = messages.run_request(request, action, context)
        hidden = HiddenTools(setup.hide_native_tools, setup.replacements) if request.hides_tools else HiddenTools()
        opened = self.account.open_run(first, RequestIds(request.run_id, used=request.is_retry), hidden)
        if request.capture:
            opened = request.capture.tap(opened, first, pb.AgentClientMessage, pb.AgentServerMessage)
        stream = await opened
        machine = RunMachine(
            request.run_id, request.selection.name, context, self._config, trio.current_time(), request.edit_ids
        )
        for notice in notices:
            machine.report(notice)
        checkpoints = CheckpointStore(store, request.checkpoint, request.action)
        return AgentRun(stream, machine, store, checkpoints, self.unknown_fields)


class AgentRun:
    """One stream to Cursor. It answers blob requests and the project folder by itself, and passes the rest up."""

    def __init__(
        self,
        stream: RunStream,
        machine: RunMachine,
        store: ConversationStore,
        checkpoints: CheckpointStore,
        unknown_fields: Counter[str],
    ) -> None:
        self._stream = stream
        self._machine = machine
        self._store = store
        self._checkpoints = checkpoints
        self._unknown_fields = unknown_fields
        self._reading = trio.CancelScope()
        stream.on_drain = self._on_drain

    async def receive(self) -> list[RunEvent]:
        while True:
            await trio.lowlevel.checkpoint_if_cancelled()
            self._machine.tick(trio.current_time())
            self._flush()
            events: list[RunEvent] = []
            if self._machine.has_signals or self._checkpoints.wanted:
                with trio.CancelScope(shield=True):
                    events = await self._collect()
            events += self._machine.closing_events(events, trio.current_time())
            if events:
                return events
            await self._read()

    def send(self, command: Command) -> None:
        match command:
            case ToolReply(ticket, reply):
                self._machine.resolve(ticket, reply, trio.current_time())
            case Steer():
                self._checkpoints.observe(command)
                self._machine.steer(command)
            case ToolsChanged(setup):
                self._machine.context.change_tools(setup)
            case Cancel():
                self._machine.cancel(trio.current_time())
        self._flush()

    async def aclose(self) -> None:
        self._stream.close()

    async def _read(self) -> None:
        with trio.CancelScope(deadline=self._machine.deadline) as self._reading:
            arrival = await self._stream.receive()
            self._machine.receive(arrival.messages, trio.current_time())
            if arrival.closed:
                self._machine.close(arrival.error)

    async def _collect(self) -> list[RunEvent]:
        machine = self._machine
        events: list[RunEvent] = []
        given: list[BlobGiven] = []
        problem = ""
        try:
            await self._sort_signals(events, given)
            events += await self._checkpoints.save(given)
            await self._serve_blobs()
        except CursordError as error:
            problem = "the blob could not be stored"
            machine.close(error)
        for blob in given:
            machine.acknowledge_blob(blob.number, problem)
        self._flush()
        return events

    async def _sort_signals(self, events: list[RunEvent], given: list[BlobGiven]) -> None:
        while signals := self._machine.take_signals():
            for signal in signals:
                match signal:
                    case BlobGiven():
                        given.append(signal)
                    case BlobWanted():
                        self._checkpoints.wanted.append(signal)
                    case Checkpointed():
                        events += self._checkpoints.consider(signal)
                    case UnknownField(name):
                        if name in self._unknown_fields or len(self._unknown_fields) < MAX_UNKNOWN_FIELDS:
                            self._unknown_fields[name] += 1
                    case CallRequested(ticket, ToolRequest() as request) if in_project_folder(request.path):
                        result = await project_folder.serve(self._store, request)
                        self._machine.resolve(ticket, result, trio.current_time())
                    case _:
                        self._checkpoints.observe(signal)
                        events.append(signal)

    async def _serve_blobs(self) -> None:
        while self._checkpoints.wanted and self._stream.backlog < BATCH_BYTES and not self._machine.closed:
            for number, data in await self._checkpoints.read_wanted():
                self._machine.send_blob(number, data, trio.current_time())
            self._flush()

    def _flush(self) -> None:
        for message in self._machine.take_outgoing():
            self._stream.send(message)

    def _on_drain(self) -> None:
        if self._checkpoints.wanted:
            self._reading.cancel()


def _with_live_parts(frozen: ProjectContext, live: ProjectContext) -> ProjectContext:
    """Any change in the request context costs the prompt cache. Only new skills and subagents are worth that."""
    return {**frozen, "skills": live.get("skills", []), "subagents": live.get("subagents", [])}
