"""A Run machine on a bench: no sockets, and a clock that is a number."""

from collections import defaultdict

from cursord.api.tool_facts import CAPABILITIES
from cursord.channels import events
from cursord.channels.agent.machine import RunMachine
from cursord.channels.tools.catalogue import Catalogue
from cursord.channels.tools.context import ToolContext
from cursord.channels.tools.requests import RecallSeen, ToolRequest
from cursord.channels.tools.seen import Seen
from cursord.config.turns import TurnsConfig
from cursord.generated import agent as pb

EVERYTHING = CAPABILITIES - {"delegate"}


class Bench:
    """Stands in for the runner. `asks` holds the requests that wait for a client, and `signals` the other news."""

    def __init__(self, capabilities=EVERYTHING, tools=({"name": "weather"},), **context):
        self.context = ToolContext("/src", frozenset(capabilities), Catalogue(tools), **context)
        self.machine = RunMachine("run", "gpt", self.context, TurnsConfig(), 0, edit_ids=())
        self.now = 0
        self.steps = 0
        self.batches = 0
        self.sent = []
        self.signals = []
        self.asks = []
        self.withdrawn = []
        self.reads = {}
        self.seen = defaultdict(Seen)
        self._requests = {}

    def feed(self, *messages, **message):
        bodies = [*messages, *([pb.AgentServerMessage(**message).SerializeToString()] if message else [])]
        self.machine.receive(bodies, self.now)
        self.collect()

    def exec(self, number=1, **request):
        self.feed(exec_server_message={"id": number, "exec_id": f"e{number}", **request})

    def update(self, **update):
        self.feed(interaction_update=update)

    def answer(self, result, index=0):
        ask = self.asks.pop(index)
        if ask.request.name == "read":
            self.reads[ask.call_id] = result
        self.machine.resolve(ask.ticket, {"callId": "cr_1", **result}, self.now)
        self.collect()
        return ask.request

    def wait(self, seconds, heartbeats=True):
        until = self.now + seconds
        while not self.machine.closed and (deadline := self.machine.deadline) <= until:
            self.now = deadline
            if heartbeats:
                self.update(heartbeat={})
            self.machine.tick(self.now)
            self.collect()
        self.now = until

    def collect(self):
        while True:
            signals = self.machine.take_signals()
            self.batches += events.BatchClosed() in self.machine.closing_events(signals, self.now)
            if not signals:
                break
            for signal in signals:
                self._take(signal)
        self.sent += map(pb.AgentClientMessage.FromString, self.machine.take_outgoing())

    def _take(self, signal):
        match signal:
            case events.StepStarted():
                self.steps += 1
            case events.CallFinished():
                pass
            case events.CallWithdrawn(ticket):
                self.withdrawn.append(self._requests[ticket].number)
            case events.CallRequested(ticket, ToolRequest()):
                self._requests[ticket] = signal
                self.asks.append(signal)
            case events.CallRequested(ticket, RecallSeen(path, update)):
                if update:
                    self.seen[path] = update(self.seen[path])
                self.machine.resolve(ticket, self.seen[path], self.now)
            case events.CallRequested(ticket):
                self.machine.resolve(ticket, self.reads.get(signal.call_id), self.now)
            case _:
                self.signals.append(signal)

    @property
    def asked(self):
        return [(ask.request.name, dict(ask.request.arguments)) for ask in self.asks]

    @property
    def events(self):
        return [signal.event for signal in self.signals if isinstance(signal, events.Output)]

    @property
    def results(self):
        replies = [message.exec_client_message for message in self.sent if message.HasField("exec_client_message")]
        return [getattr(reply, reply.WhichOneof("message")) for reply in replies]
