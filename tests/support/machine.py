"""A Run machine on a bench: no sockets, and a clock that is a number."""

from collections import defaultdict

from cursord.config.turns import TurnsConfig
from cursord.generated import agent as pb
from cursord.wire.asking import Ask, RecallSeen, Tell
from cursord.wire.host_tools import Catalogue
from cursord.wire.offer import CAPABILITIES, Offer
from cursord.wire.run import RunMachine
from cursord.wire.seen import Seen
from cursord.wire.signals import Stepped, Wanted

EVERYTHING = CAPABILITIES - {"delegate"}


class Bench:
    def __init__(self, capabilities=EVERYTHING, tools=({"name": "weather"},), **offer):
        self.offer = Offer("/src", frozenset(capabilities), Catalogue(tools), **offer)
        self.machine = RunMachine("run", self.offer, TurnsConfig(), 0, edits=(), composer=False)
        self.now = self.steps = 0
        self.sent, self.signals, self.asks, self.reads = [], [], [], {}
        self.seen = defaultdict(Seen)

    def feed(self, *messages, **message):
        bodies = [*messages, *([pb.AgentServerMessage(**message).SerializeToString()] if message else [])]
        self.machine.receive(bodies, self.now)
        self.collect()

    def exec(self, number=1, **request):
        self.feed(exec_server_message={"id": number, "exec_id": f"e{number}", **request})

    def update(self, **update):
        self.feed(interaction_update=update)

    def answer(self, result, index=0):
        wanted = self.asks.pop(index)
        if wanted.need.name == "read":
            self.reads[wanted.job.call_id] = result
        self.machine.resolve(wanted.job, {"callId": "cr_1", **result}, self.now)
        self.collect()
        return wanted.need

    def wait(self, seconds, heartbeats=True):
        until = self.now + seconds
        while not self.machine.closed and (deadline := self.machine.deadline) <= until:
            self.now = deadline
            if heartbeats:
                self.update(heartbeat={})
            self.machine.tick(self.now)
            self.machine.steps.close_batch(self.now)
            self.collect()
        self.now = until

    def collect(self):
        while signals := self.machine.take_signals():
            for signal in signals:
                if isinstance(signal, Stepped):
                    self.steps += 1
                elif not isinstance(signal, Wanted):
                    self.signals.append(signal)
                elif isinstance(signal.need, Ask):
                    self.asks.append(signal)
                elif isinstance(signal.need, RecallSeen):
                    if signal.need.update:
                        self.seen[signal.need.path] = signal.need.update(self.seen[signal.need.path])
                    self.machine.resolve(signal.job, self.seen[signal.need.path], self.now)
                else:
                    self.machine.resolve(signal.job, self.reads.get(signal.job.call_id), self.now)
        self.sent += map(pb.AgentClientMessage.FromString, self.machine.take_outgoing())

    @property
    def asked(self):
        return [(wanted.need.name, dict(wanted.need.arguments)) for wanted in self.asks]

    @property
    def events(self):
        return [signal.event for signal in self.signals if isinstance(signal, Tell)]

    @property
    def results(self):
        replies = [message.exec_client_message for message in self.sent if message.HasField("exec_client_message")]
        return [getattr(reply, reply.WhichOneof("message")) for reply in replies]
