"""Where an unfinished turn stands, and what it is doing, as a listing shows it."""

import shlex

from cursord.api import messages, retrying
from cursord.api.tool_facts import call_title
from cursord.sessions.calls import Call
from cursord.sessions.session import Session
from cursord.sessions.turn import Stage

DOING_LENGTH = 200
# With these tools of their own, HTTP hosts put a question or a plan to the user.
HOST_QUESTIONS = frozenset({"question", "AskUserQuestion", "ExitPlanMode", "request_user_input"})


async def state_of(name: str, session: Session | None, asked: str) -> messages.Session:
    """`session` is None unless it is in memory, and `asked` is the title of its first item in the inbox."""
    turn = session and session.turn
    if not (session and turn):
        return _paused(name)
    if turn.record.ending:  # It has ended since the journal was read.
        return {"state": "FINISHED", "status": turn.record.ending["status"]}
    # An HTTP host is not connected while it runs a step's calls, and comes back with their results.
    is_attended = session.owner is not None or session.record.setup.batches
    calls = [call for _, call in session.calls_for_owner()]
    if turn.stage is Stage.PAUSED or (calls and not is_attended):
        return _paused(name, turn.fault.message if turn.fault else "")
    if asked:
        return _doing("WAITING", asked)
    if question := next(filter(_waits_for_user, calls), None):
        return _doing("WAITING", _title(session, question))
    if calls:
        more = f" and {len(calls) - 1} more" if len(calls) > 1 else ""
        return _doing("WORKING", _title(session, calls[0]) + more)
    activity = await _activity(session)
    has_lost_tools = session.record.setup.capabilities and not is_attended
    return _doing("WORKING", f"{activity}, but its client has gone" if has_lost_tools else activity)


def _paused(name: str, fault: str = "") -> messages.Session:
    return _doing("PAUSED", fault or f"its client has gone: `cursord retry {shlex.quote(name)}` carries it on")


def _waits_for_user(call: Call) -> bool:
    return not call.state.background if call.is_interaction else call.state.name in HOST_QUESTIONS


def _title(session: Session, call: Call) -> str:
    arguments = (call.body or {}).get("arguments", {})
    if call.is_interaction and arguments.get("questions"):
        arguments = arguments["questions"][0]
    return call_title(call.state.name, arguments, session.record.setup.cwd)


async def _activity(session: Session) -> str:
    """What the model is doing, to judge by the latest event."""
    if session.children:
        return "running a subagent"
    seq = session.record.seq
    for event in await session.journal.event_page(session.record.id, seq - 1, seq):
        match event.kind:
            case "retrying":
                return retrying.describe(event.body)
            case "thinking":
                return "thinking"
            case "text":
                return "answering"
    return "waiting for the model"


def _doing(state: messages.State, text: str) -> messages.Session:
    return {"state": state, "doing": " ".join(text[:DOING_LENGTH].split())}
