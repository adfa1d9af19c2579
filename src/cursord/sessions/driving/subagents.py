"""A subagent is a child session, named after the call that asked for it."""

from __future__ import annotations

import contextlib
from collections.abc import Iterator
from typing import TYPE_CHECKING, Any

from cursord.api.errors import Code, CursordError
from cursord.api.messages import StartTurnRequest, ToolResult
from cursord.sessions.calls import Call
from cursord.sessions.intake import starting
from cursord.sessions.session import Session
from cursord.sessions.turn import Turn

if TYPE_CHECKING:
    from cursord.sessions.registry import Sessions

ROLE = "You are a subagent, doing one task for another agent. It sees only your final message, so make that complete."
PARENT_ONLY = frozenset({"question", "plan", "mode_switch"})


async def serve(sessions: Sessions, turn: Turn, call: Call) -> None:
    """Run the child, or rejoin it, and answer the parent's call."""
    parent, arguments = turn.session, (call.body or {}).get("arguments", {})
    try:
        async with sessions.use(call.state.subject) as child:
            if child.name != call.id and not (child.row and child.row.parent == parent.id):
                raise CursordError(Code.NOT_FOUND, f"There is no subagent {child.name} to resume.")
            with _adopted(parent, child):
                await starting.start(sessions, child, _request(sessions, turn, call, arguments), turn.state.selection)
                _, work = child.existing()
                await work.over.wait()
                result = await _result(work)
    except CursordError as error:
        result = {"isError": True, "text": error.message}
    try:
        async with parent.writing() as entry:
            if call.id in turn.book.open:
                turn.record(entry, call, result)
    except CursordError as error:
        if turn.driver:
            turn.driver.stop(error)


async def cancel(sessions: Sessions, turn: Turn, call: Call) -> None:
    with contextlib.suppress(CursordError):  # The model may name anything as the subagent to resume.
        async with sessions.use(call.state.subject) as child:
            if child.row and child.row.parent == turn.session.id:
                await sessions.cancel(child)


async def cancel_all(sessions: Sessions, turn: Turn) -> None:
    for call in [call for call in turn.book.open.values() if call.state.internal]:
        await cancel(sessions, turn, call)


@contextlib.contextmanager
def _adopted(parent: Session, child: Session) -> Iterator[None]:
    if child.parent:
        raise CursordError(Code.SESSION_BUSY, "That subagent is still working.")
    child.parent = parent
    parent.children.append(child)
    child.call_upwards()
    try:
        yield
    finally:
        child.parent = None
        parent.children.remove(child)


def _request(sessions: Sessions, turn: Turn, call: Call, arguments: dict[str, Any]) -> StartTurnRequest:
    setup, depth, ancestor = turn.session.setup, 1, turn.session
    while ancestor.parent:
        depth, ancestor = depth + 1, ancestor.parent
    if depth > sessions.config.subagent_depth:
        raise CursordError(Code.LIMIT_EXCEEDED, "Subagents may not nest this deep. Do the work yourself.")
    custom = [
        agent.get("prompt", "")
        for agent in setup.project.get("subagents", [])
        if agent.get("name") == arguments.get("type")
    ]
    return {
        "requestId": call.id,
        "text": arguments.get("prompt", ""),
        "system": "\n\n".join(filter(None, [setup.system, ROLE, *custom[:1]])),
        "mode": "ask" if arguments.get("readOnly") else "agent",
        "cwd": setup.cwd,
        "tools": setup.tools,
        "capabilities": list(setup.capabilities - PARENT_ONLY),
        "shellVariables": setup.shell_variables,
        "project": setup.project,
        "hideNativeTools": setup.hide_native_tools,
        "replacements": setup.replacements,
        "channel": setup.channel,
        "host": turn.row.host,
    }


async def _result(work: Turn) -> ToolResult:
    ending = work.ending or {}
    if ending.get("status") != "COMPLETED":
        return {"isError": True, "text": ending.get("error", {}).get("message", "The subagent was stopped.")}
    replies = (await work.session.passages(work.state.origin_seq - 1))[-1].replies
    final = replies[-1].get("text", "") if replies and replies[-1].get("role") == "assistant" else ""
    return {"text": final, "toolCalls": sum(len(reply.get("toolCalls", [])) for reply in replies)}
