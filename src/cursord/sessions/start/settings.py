"""What a request says about its session, as opposed to its turn."""

import time

from cursord.account import Selection
from cursord.api.messages import Message, StartTurnRequest
from cursord.channels.setup import Setup
from cursord.channels.tools.catalogue import catalogue_of
from cursord.journal.rows import SessionRow
from cursord.sessions import fingerprints, transcript
from cursord.sessions.session import Session

TITLE_LENGTH = 80


def setup_for(before: Setup, request: StartTurnRequest, selection: Selection, channel: str) -> Setup:
    cwd = request.get("cwd") or before.cwd
    catalogue_of(request.get("tools", []))  # Refuses the tools that Cursor would.
    return Setup(
        cwd=cwd,
        system=request.get("system", before.system),
        tools=request.get("tools", []),
        capabilities=frozenset(request.get("capabilities", [])),
        project=request.get("project") or (before.project if cwd == before.cwd else {}),
        model_options={**before.model_options, selection.name: selection.options},
        batches=request.get("batches", False),
        hide_native_tools=request.get("hideNativeTools", False),
        compacts_history=request.get("compactsHistory", False),
        replacements=request.get("replacements", {}),
        channel=channel,
        channel_named=bool(request.get("channel")) or before.channel_named,
        shell_variables=request.get("shellVariables", []),
    )


def as_before(session: Session) -> StartTurnRequest:
    """The request that leaves the session's setup as it is."""
    setup = session.record.setup
    row, _ = session.existing()
    return {
        "tools": setup.tools,
        "capabilities": list(setup.capabilities),
        "shellVariables": setup.shell_variables,
        "hideNativeTools": setup.hide_native_tools,
        "replacements": setup.replacements,
        "host": row.host,
    }


def row_for(session: Session, request: StartTurnRequest, setup: Setup) -> SessionRow:
    now = time.time()
    retention = request.get("retention", "KEEP")
    said = [*request.get("history", []), *([transcript.user_message(request)] if transcript.content(request) else [])]
    openers = (title(message) for message in said if message.get("role") == "user")
    opener = title({"text": request.get("title", "")}) or next(openers, "")
    parent = session.parent.record.id if session.parent else None
    row = session.record.row or SessionRow(
        session.record.id, session.name, parent, retention, opener, "", "", "", now, now
    )
    row = row._replace(host=request.get("host", ""), cwd=setup.cwd, used_at=now)
    if retention == "KEEP":  # Once anything but an HTTP host has used it, it no longer expires.
        row = row._replace(retention=retention)
    if brings_history(request):
        row = row._replace(history_key=fingerprints.history_key(said))
    return row


def brings_history(request: StartTurnRequest) -> bool:
    return bool(request.get("history") or request.get("ownsHistory"))


def title(message: Message) -> str:
    typed = transcript.typed_text(message) or message.get("text", "")
    return " ".join(typed[: 4 * TITLE_LENGTH].split())[:TITLE_LENGTH]
