"""The checks that a request passes before anything is served."""

from __future__ import annotations

import re
from typing import TYPE_CHECKING

from cursord.sim.faults import kind_of
from cursord.sim.http import Request
from cursord.sim.refusals import REFUSALS, Refused, invalid

if TYPE_CHECKING:
    from cursord.sim.run import Run
    from cursord.sim.server import Simulator

DASHBOARD_HEADERS = ("content-type", "connect-protocol-version")
UNARY_HEADERS = (*DASHBOARD_HEADERS, "x-cursor-client-type", "x-cursor-client-version", "x-ghost-mode")
STREAM_HEADERS = (*UNARY_HEADERS, "x-request-id")
CHECKSUM = re.compile(r"[A-Za-z0-9+/]{8}([0-9a-f]{64})(/[0-9a-f]{64})?")


class Gate:
    def __init__(self, sim: Simulator) -> None:
        self.checkpointed: set[str] = set()
        self.open_call_owners: dict[bytes, str] = {}
        self._sim = sim
        self._machines: dict[str, str] = {}
        self._refused_for_good: set[tuple[object, ...]] = set()

    def authorize(self, request: Request, required: tuple[str, ...]) -> str:
        """Check the headers of any RPC, and return the caller's account."""
        sim, headers = self._sim, request.headers
        missing = [name for name in required if name not in headers]
        if missing and sim.switches.require_headers:
            raise invalid(f"{request.path} lacks the header {missing[0]}")
        account = sim.auth.account_of(request.bearer)
        if headers.get("x-cursor-client-version") in sim.outdated_versions:
            raise Refused(REFUSALS["outdated_client"])
        if "x-cursor-checksum" in headers and sim.switches.require_one_machine:
            if not (checksum := CHECKSUM.fullmatch(headers["x-cursor-checksum"])):
                raise invalid("x-cursor-checksum is malformed")
            if self._machines.setdefault(account, checksum[1]) != checksum[1]:
                raise Refused(REFUSALS["too_many_devices"], "the machine id changed")
        return account

    async def admit(self, run: Run, request: Request) -> None:
        sim, switches = self._sim, self._sim.switches
        if self._refused_for_good and _fingerprint(run) in self._refused_for_good:
            run.violate("a request was repeated after an error marked isRetryable: false")
        run.account = self.authorize(request, STREAM_HEADERS)
        if switches.region_bound != "no" and not (run.connection.regional and run.transport == "Run"):
            await run.fail("wrong_region" if switches.region_bound == "error" else "eof")
        if kind_of(run.received[0]) != "run_request":
            raise invalid("the first message is not a run request")
        if not run.request.HasField("conversation_state"):
            raise invalid("conversation_state is absent")
        if run.action not in ("user_message_action", "resume_action", "summarize_action"):
            raise invalid("the run request has no usable action")
        if run.request.HasField("custom_system_prompt"):
            raise invalid("custom_system_prompt is set")
        names_two_models = run.request.HasField("model_details") and run.request.HasField("requested_model")
        if names_two_models and switches.refuse_model_details:
            raise Refused(REFUSALS["unknown_model"], "model_details is set beside requested_model")
        sim.catalogue.check(run.model, switches.model_id_form)
        if run.conversation_id in sim.bad_conversations:
            raise Refused(REFUSALS["bare_exhausted"])

    def note_final(self, run: Run) -> None:
        self._refused_for_good.add(_fingerprint(run))


def _fingerprint(run: Run) -> tuple[object, ...]:
    """What must change for a second attempt to be a correction, and not a repeat."""
    request = run.request
    return (
        run.headers.get("authorization"),
        run.headers.get("x-cursor-client-version"),
        run.transport,
        run.connection.regional,
        request.conversation_id,
        hash(request.conversation_state),
        request.action.user_message_action.user_message.message_id,
        run.model.SerializeToString(),
    )
