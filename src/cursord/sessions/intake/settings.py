"""What a request says about its session, as opposed to its turn."""

import time

from cursord.account import Selection
from cursord.api.messages import Message, StartTurnRequest
from cursord.config.turns import TurnsConfig
from cursord.journal.rows import SessionRow
from cursord.sessions import rewind, transcript
from cursord.sessions.entry import Entry
from cursord.sessions.intake import validation
from cursord.sessions.session import Session
from cursord.sessions.state import Setup
from cursord.wire.host_tools import catalogue_of

TITLE_LENGTH = 80


def setup_for(session: Session, request: StartTurnRequest, selection: Selection, config: TurnsConfig) -> Setup:
    before = session.setup
    cwd = request.get("cwd") or before.cwd
    channel = request.get("channel") or (before.channel if session.row else config.channel)
    if channel == "inference" and request.get("images") and not config.inference_images:
        advice = "Use --channel agent, or set turns.inference_images."
        raise validation.invalid(f"Images are off on the inference channel. {advice}")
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
        shell_variables=request.get("shellVariables", []),
    )


def as_before(session: Session) -> StartTurnRequest:
    """The request that leaves the session's setup as it is."""
    setup, (row, _) = session.setup, session.existing()
    return {
        "tools": setup.tools,
        "capabilities": list(setup.capabilities),
        "shellVariables": setup.shell_variables,
        "hideNativeTools": setup.hide_native_tools,
        "replacements": setup.replacements,
        "host": row.host,
    }


def put_setup(session: Session, entry: Entry, setup: Setup) -> None:
    size = entry.put_document("setup", setup)

    def stored() -> None:
        session.setup, session.document_bytes = setup, size

    entry.on_commit.append(stored)


def put_row(session: Session, entry: Entry, request: StartTurnRequest, setup: Setup) -> None:
    now, retention = time.time(), request.get("retention", "KEEP")
    said = [*request.get("history", []), *([transcript.user_message(request)] if transcript.content(request) else [])]
    opener = next((title(message) for message in said if message.get("role") == "user"), "")
    parent = session.parent.id if session.parent else None
    row = session.row or SessionRow(session.id, session.name, parent, retention, opener, "", "", "", now, now)
    row = row._replace(host=request.get("host", ""), cwd=setup.cwd, used_at=now)
    if retention == "KEEP":  # Once anything but an HTTP host has used it, it no longer expires.
        row = row._replace(retention=retention)
    if claims_history(request):
        row = row._replace(trail=rewind.trail(said))
    entry.put_session(row)
    entry.on_commit.append(lambda: setattr(session, "row", row))


def claims_history(request: StartTurnRequest) -> bool:
    return bool(request.get("history") or request.get("ownsHistory"))


def title(message: Message) -> str:
    return " ".join(message.get("text", "")[: 4 * TITLE_LENGTH].split())[:TITLE_LENGTH]
