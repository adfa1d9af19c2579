"""A subagent is a child session, named after the call that asked for it, so that a repeated call rejoins it."""

import contextlib
from collections.abc import Iterator

import msgspec

from cursord.account import Selection
from cursord.api.errors import Code, CursordError
from cursord.api.messages import StartTurnRequest, Subagent, ToolResult
from cursord.config.turns import TurnsConfig
from cursord.sessions.calls import Call
from cursord.sessions.interfaces import Directory, Runners
from cursord.sessions.mailbox import Stop
from cursord.sessions.session import Session
from cursord.sessions.start import settings
from cursord.sessions.start.starting import TurnStarter
from cursord.sessions.turn import Turn

ROLE = "You are a subagent, doing one task for another agent. It sees only your final message, so make that complete."
PARENT_ONLY = frozenset({"question", "plan", "mode_switch"})


class Subagents:
    """Starts and stops child sessions for the runners. A child's failure is its call's result, and is never raised."""

    def __init__(self, directory: Directory, runners: Runners, starter: TurnStarter, config: TurnsConfig) -> None:
        self._directory = directory
        self._runners = runners
        self._starter = starter
        self._config = config

    async def serve(self, parent: Session, turn: Turn, call: Call) -> None:
        try:
            result = await self._run(parent, turn, call)
        except CursordError as error:
            result = {"isError": True, "text": error.message}
        try:
            async with parent.transaction(turn) as transaction:
                if still_open := transaction.calls.open.get(call.id):
                    transaction.record_reply(still_open, result)
                    transaction.record_steps(parent.root.turn or turn)
        except CursordError as error:
            turn.mailbox.post(Stop(error))

    async def cancel(self, parent: Session, call: Call) -> None:
        with contextlib.suppress(CursordError):  # The model may name anything as the subagent to resume.
            async with self._directory.use(call.state.subject) as child:
                if _is_child(child, parent):
                    await self._runners.cancel(child)

    async def _run(self, parent: Session, turn: Turn, call: Call) -> ToolResult:
        async with self._directory.use(call.state.subject) as child:
            if child.name != call.id and not _is_child(child, parent):
                raise CursordError(Code.NOT_FOUND, f"There is no subagent {child.name} to resume.")
            with _adopted(parent, child):
                request = self._request(parent, turn, call)
                selection = await self._select(child, request, _definition(parent, call), turn.record.state.selection)
                await self._starter.start(child, request, selection)
                if call.id not in turn.calls.open:  # It was withdrawn while there was no child to cancel yet.
                    await self._runners.cancel(child)
                _, work = child.existing()
                _, root = parent.root.existing()
                root.steps = max(root.steps, work.record.state.steps)  # After a restart, the child's may be later.
                while not (work.is_over or work.fault):
                    await work.moved()
                return await _result(child, work)

    async def _select(
        self, child: Session, request: StartTurnRequest, definition: Subagent, inherited: Selection
    ) -> Selection:
        """The subagent's own model, or else its parent's. A project's file cannot switch on the dearer Max Mode."""
        if not (model := definition.get("model")):
            return msgspec.structs.replace(inherited, notices=())  # The user has had those.
        try:
            own = await self._starter.select(child, {**request, "model": model})
            if inherited.max_mode or not own.max_mode:
                return own
            why = f"{model} needs Max Mode, which this turn does not have."
        except CursordError as error:
            why = error.message
        text = f"The subagent {definition.get('name')} runs on {inherited.label}. {why}"
        return msgspec.structs.replace(inherited, notices=({"code": "MODEL_ADJUSTED", "text": text},))

    def _request(self, parent: Session, turn: Turn, call: Call) -> StartTurnRequest:
        if _depth(parent) >= self._config.subagent_depth:
            raise CursordError(Code.LIMIT_EXCEEDED, "Subagents may not nest this deep. Do the work yourself.")
        setup = parent.record.setup
        arguments = (call.body or {}).get("arguments", {})
        prompt = _definition(parent, call).get("prompt", "")
        return {
            **settings.as_before(parent),
            "requestId": call.id,
            "text": arguments.get("prompt", ""),
            "system": "\n\n".join(filter(None, [setup.system, ROLE, prompt])),
            "mode": "ask" if arguments.get("readOnly") else "agent",
            "cwd": setup.cwd,
            "capabilities": list(setup.capabilities - PARENT_ONLY),
            "project": setup.project,
            "channel": setup.channel,
            "host": turn.record.row.host,
        }


def _definition(parent: Session, call: Call) -> Subagent:
    """Empty for one of Cursor's own kinds."""
    kind = (call.body or {}).get("arguments", {}).get("type")
    defined = parent.record.setup.project.get("subagents", [])
    return next((each for each in defined if each.get("name") == kind), Subagent())


def _is_child(session: Session, parent: Session) -> bool:
    return session.record.row is not None and session.record.row.parent == parent.record.id


def _depth(session: Session) -> int:
    return _depth(session.parent) + 1 if session.parent else 0


@contextlib.contextmanager
def _adopted(parent: Session, child: Session) -> Iterator[None]:
    if child.parent:
        raise CursordError(Code.SESSION_BUSY, "That subagent is still working.")
    child.parent = parent
    parent.children.append(child)
    child.offer_calls()
    try:
        yield
    finally:
        child.parent = None
        parent.children.remove(child)


async def _result(child: Session, work: Turn) -> ToolResult:
    ending = work.record.ending or {}
    if ending.get("status") != "COMPLETED":
        return {"isError": True, "text": ending.get("error", {}).get("message", "The subagent was stopped.")}
    replies = (await child.exchanges(work.record.state.origin_seq - 1))[-1].replies
    final = replies[-1].get("text", "") if replies and replies[-1].get("role") == "assistant" else ""
    return {"text": final, "toolCalls": sum(len(reply.get("toolCalls", [])) for reply in replies)}
