"""What every route and stream of one simulator shares."""

import re
from collections.abc import Awaitable, Callable
from dataclasses import dataclass
from typing import Any

from cursord.generated import agent as pb
from cursord.sim.auth import Auth
from cursord.sim.catalogue import ServedModels
from cursord.sim.dashboard import Dashboard
from cursord.sim.faults import Fault, Frame, Injection
from cursord.sim.http import Request, Signal
from cursord.sim.refusals import REFUSALS, Refusal, Refused, invalid
from cursord.sim.switches import Switches

FaultLike = Fault | Refusal | str

DASHBOARD_HEADERS = ("content-type", "connect-protocol-version")
UNARY_HEADERS = (*DASHBOARD_HEADERS, "x-cursor-client-type", "x-cursor-client-version", "x-ghost-mode")
STREAM_HEADERS = (*UNARY_HEADERS, "x-request-id")
CHECKSUM = re.compile(r"[A-Za-z0-9+/]{8}([0-9a-f]{64})(/[0-9a-f]{64})?")


@dataclass
class TurnPosition:
    """Which turn of its chat a Run belongs to, so that a script can keep its place."""

    number: int
    task: str
    message_id: str
    conversation_id: str
    over: bool = False


class ServerState:
    """The simulated service's settings, and what it remembers from one request to the next.

    `Simulator` adds the sockets and the routing. With `keep`, each log holds only that many of its latest entries.
    """

    def __init__(self, *, keep: int | None = None, **switches: object) -> None:
        self.switches = Switches()
        self.switches.set(**switches)
        self.url = ""
        self.regional_url = ""
        self.auth = Auth()
        self.token = self.auth.mint()
        self.catalogue = ServedModels()
        self.dashboard = Dashboard(self.auth)
        self.before_frame: Callable[[Any, Frame], FaultLike | Awaitable[FaultLike | None] | None] | None = None
        self.on_violation: Callable[[str], None] | None = None
        self.server_config: dict[str, Any] = {}
        self.installer_build = "2026.09.23-86fc751"
        self.outdated_versions: set[str] = set()
        self.bad_conversations: set[str] = set()
        self.empty_files: set[str] = set()
        self.injections: list[Injection] = []

        self.violations: list[str] = []
        self.marks: dict[str, TurnPosition] = {}
        self.contexts: dict[str, pb.RequestContext] = {}  # By conversation, when the server never asks for one.
        self.checkpointed: set[str] = set()
        """The conversations that have been sent a checkpoint."""
        self.open_call_owners: dict[bytes, str] = {}
        """The conversation of each checkpoint that has open calls, by the checkpoint's seal."""
        self.refused_for_good: set[tuple[object, ...]] = set()
        """The fingerprints of Runs that ended with an error that forbids a retry."""
        self.changed = Signal()
        self._machines: dict[str, str] = {}
        self._keep = keep

    def authorize(self, request: Request, required: tuple[str, ...]) -> str:
        """Check the headers of any RPC, and return the caller's account. Raises Refused."""
        headers = request.headers
        missing = [name for name in required if name not in headers]
        if missing and self.switches.require_headers:
            raise invalid(f"{request.path} lacks the header {missing[0]}")
        account = self.auth.account_of(request.bearer)
        if headers.get("x-cursor-client-version") in self.outdated_versions:
            raise Refused(REFUSALS["outdated_client"])
        if "x-cursor-checksum" in headers and self.switches.require_one_machine:
            if not (checksum := CHECKSUM.fullmatch(headers["x-cursor-checksum"])):
                raise invalid("x-cursor-checksum is malformed")
            if self._machines.setdefault(account, checksum[1]) != checksum[1]:
                raise Refused(REFUSALS["too_many_devices"], "the machine id changed")
        return account

    def violate(self, violation: str) -> None:
        self._record(self.violations, violation)
        if self.on_violation:
            self.on_violation(violation)

    def _record(self, log: list[Any], entry: object) -> None:
        log.append(entry)
        if self._keep is not None:
            del log[: -self._keep]
        self.changed.notify()
