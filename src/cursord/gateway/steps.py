"""One of the daemon's calls, as a series of steps that are each one call of a host's tool.

An edit, for instance, may be a search for carriage returns and then the edit itself. A client's own tool is one step.
"""

import itertools
from collections.abc import Mapping
from typing import NamedTuple

from cursord.api.messages import Call, ToolResult
from cursord.api.tool_facts import INTERACTIONS
from cursord.gateway import call_ids
from cursord.gateway.host import Host, HostResult, Reply
from cursord.service import Service

OWNER = "http"  # One id for every request, so that only a client of another kind counts as another owner.
UNKNOWN_OUTCOME = (
    "The connection to the client broke after this call was sent, so its outcome is unknown: "
    "it may or may not have run. Check before you repeat it."
)


class Step(NamedTuple):
    """The next thing to ask of the host."""

    call: Call
    changes: bool
    number: int = 0


def advance(host: Host, call: Call, results: Mapping[str, HostResult]) -> Step | Reply:
    """The call's first step that has no result yet, or its reply if they all have one."""
    if not call.get("builtin"):
        result = results.get(call["id"])
        if result is None:
            return Step({"id": call["id"], "name": call["name"], "arguments": call.get("arguments", {})}, changes=True)
        return ToolResult(callId=call["id"], text=result.text, images=list(result.images), isError=result.is_error)
    steps = host.perform(call)
    try:
        wanted = next(steps)
        for number in itertools.count():
            step_id = call_ids.of_step(call["id"], number)
            if step_id not in results:
                break
            wanted = steps.send(results[step_id])
    except StopIteration as done:
        reply: Reply = done.value | {"callId": call["id"]}
        return reply
    return Step({"id": step_id, "name": wanted.name, "arguments": wanted.arguments}, wanted.changes, number)


async def claim(service: Service, session: str, steps: Mapping[str, Step]) -> set[str]:
    """Journal the changes among these calls' steps as sent. Returns the calls whose step may have been sent before."""
    changes = {call_id: step.number for call_id, step in steps.items() if step.changes}
    claims = await service.claim_steps({"session": session, "owner": OWNER, "steps": changes})
    return set(claims.get("refused", []))


def is_interaction(call: Call) -> bool:
    return call.get("builtin", False) and call["name"] in INTERACTIONS


def unknown_outcome(call: Call) -> Reply:
    """What Cursor is told of a change that may have reached the host, in place of sending it again."""
    if is_interaction(call):
        return {"callId": call["id"], "text": UNKNOWN_OUTCOME}
    return ToolResult(callId=call["id"], isError=True, cause="UNKNOWN", text=UNKNOWN_OUTCOME)
