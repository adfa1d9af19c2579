"""What a client owes for each request, and the checks on what it sends."""

from dataclasses import dataclass, field
from typing import Any

from cursord.generated import agent as pb
from cursord.sim.faults import member
from cursord.sim.switches import Switches

SHELL_ENDINGS = {"exit", "backgrounded", "rejected", "permission_denied"}


def result_number(request_number: int) -> int:
    """The field that answers an exec: its own, except for the pi family and one shell."""
    return request_number + 1 if 45 <= request_number <= 51 else {52: 55}.get(request_number, request_number)


@dataclass
class ExecReply:
    """One exec and what the client has sent for it."""

    request: pb.ExecServerMessage
    switches: Switches = field(repr=False)
    messages: list[pb.ExecClientMessage] = field(default_factory=list)
    thrown: str | None = None
    heartbeats: int = 0
    closed: bool = False
    aborted: bool = False
    repeated: bool = False
    spoiled: bool = False
    awaited: bool = True

    @property
    def kind(self) -> str:
        return member(self.request)[0] or "unknown exec"

    @property
    def results(self) -> list[Any]:
        """The result of each message: one for most execs, every event for a shell stream."""
        return [member(message)[1] for message in self.messages]

    @property
    def result(self) -> Any:
        return self.results[-1] if self.messages else None

    @property
    def case(self) -> str:
        """`throw`, or the member that the last result sets: `success`, `rejected`, `exit`."""
        return "throw" if self.thrown is not None else member(self.result)[0] if self.messages else ""

    @property
    def answered(self) -> bool:
        if self.kind == "shell_stream_args" and self.thrown is None:
            return any(member(event)[0] in SHELL_ENDINGS for event in self.results)
        return bool(self.messages) or self.thrown is not None

    @property
    def owed(self) -> str:
        """What the server still waits for; empty once the exec is settled."""
        if not self.awaited or self.aborted or (self.thrown is not None and not self.spoiled):
            return ""
        if self.spoiled or not self.answered:
            return f"a result for {self.kind} {self.request.id}"
        needs_close = self.switches.require_stream_close or self.kind == "shell_stream_args"
        return f"stream_close for {self.kind} {self.request.id}" if needs_close and not self.closed else ""

    def accept(self, message: pb.ExecClientMessage) -> str:
        """Take a result, and return what is wrong with it, if anything."""
        if self.closed or (self.answered and self.kind != "shell_stream_args"):
            return "" if self.repeated else f"a second result for {self.kind} {self.request.id}"
        name = member(message)[0]
        asked = self.request.DESCRIPTOR.fields_by_name.get(self.kind)
        given = message.DESCRIPTOR.fields_by_name.get(name)
        if not asked or not given or given.number != result_number(asked.number):
            return f"{self.kind} was answered with {name or 'no result'}"
        self.messages.append(message)
        return ""

    def close(self) -> str:
        self.closed = True
        if self.answered or self.aborted:
            return ""
        self.spoiled = True
        return f"{self.kind} {self.request.id} was closed with no result or ending"


@dataclass
class QueryReply:
    """One interaction query and its response."""

    request: pb.InteractionQuery
    response: pb.InteractionResponse | None = None

    @property
    def kind(self) -> str:
        return member(self.request)[0] or "unknown query"

    @property
    def result(self) -> Any:
        return None if self.response is None else member(self.response)[1]

    @property
    def case(self) -> str:
        """The member that the response sets: `approved`, `rejected`, `success`, `error`."""
        return "" if self.response is None else member(getattr(self.result, "result", self.result))[0]

    @property
    def owed(self) -> str:
        return f"a response to {self.kind} {self.request.id}" if self.response is None else ""

    def accept(self, response: pb.InteractionResponse) -> str:
        name = member(response)[0]
        asked = self.request.DESCRIPTOR.fields_by_name.get(self.kind)
        given = response.DESCRIPTOR.fields_by_name.get(name)
        if self.response is not None:
            return f"a second response to {self.kind} {self.request.id}"
        if not asked or not given or asked.number != given.number:
            return f"{self.kind} was answered with {name or 'no result'}"
        self.response = response
        return ""


@dataclass
class BlobReply:
    """One blob read or write and its reply."""

    request: pb.KvServerMessage
    response: pb.KvClientMessage | None = None

    @property
    def owed(self) -> str:
        return f"a reply to {member(self.request)[0]} {self.request.id}" if self.response is None else ""

    def accept(self, response: pb.KvClientMessage) -> str:
        asked = member(self.request)[0]
        given = member(response)[0]
        if given != asked.replace("_args", "_result"):
            return f"{asked} was answered with {given or 'no result'}"
        self.response = response
        return ""
