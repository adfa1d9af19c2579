"""Moving a chat to another session: `/clear` and `/resume`."""

import os
import shlex
import time

from cursord.api.messages import Session
from cursord.cli import options
from cursord.cli.chat.conversation import Conversation
from cursord.cli.terminal import one_line

RECAP_EXCHANGES = 3  # Of a resumed session: enough to pick up the thread.
TITLE_WIDTH = 60


def clear(conversation: Conversation, _: str) -> None:
    way_back = f" /resume {conversation.name} goes back." if conversation.session else ""
    conversation.start_afresh()
    conversation.tell(f"This is a new session, {conversation.name}.{way_back}")


def resume(conversation: Conversation, wanted: str) -> None:
    """`wanted` is a session's name, or else words to look for."""
    sessions = _others(conversation)
    if wanted not in sessions and wanted != conversation.name:
        if not sessions:
            conversation.tell("There is no other session yet.")
            return
        labels = {name: _label(session) for name, session in sessions.items()}
        if (chosen := conversation.screen.pick("Resume: ", labels, wanted)) is None:
            return
        wanted = chosen
    conversation.switch_to(wanted)
    conversation.tell(f"Now in {wanted}.")
    recap(conversation)


def names(conversation: Conversation) -> list[str]:
    return list(_others(conversation))


def recap(conversation: Conversation) -> None:
    messages = conversation.transcript()
    starts = [index for index, message in enumerate(messages) if message.get("role") == "user"]
    if len(starts) > RECAP_EXCHANGES:
        messages = messages[starts[-RECAP_EXCHANGES] :]
        whole = f"cursord sessions show {shlex.quote(conversation.name)}"
        conversation.screen.say([(f"Earlier messages are left out. `{whole}` prints them all.", "dim")])
    for message in messages:
        conversation.screen.recall(message)
    if conversation.unfinished:
        conversation.screen.say([("This session has an unfinished turn. /retry takes it over.", "yellow")])


def say_how_to_return(conversation: Conversation) -> None:
    if conversation.session:
        conversation.screen.say([(f"To come back: cursord chat -s {shlex.quote(conversation.name)}", "dim")])


def _others(conversation: Conversation) -> dict[str, Session]:
    """This folder's first, and otherwise the most recently used first."""
    here = options.workspace()
    sessions = conversation.client.list_sessions({}).get("sessions", [])
    sessions.sort(key=lambda session: session.get("cwd") != here)
    return {session["session"]: session for session in sessions if session["session"] != conversation.name}


def _label(session: Session) -> str:
    used = time.strftime("%b %d %H:%M", time.localtime(session.get("usedAt", 0)))
    title = one_line(session.get("title", ""), TITLE_WIDTH)
    folder = session.get("cwd", "")
    where = f"in {os.path.basename(folder)}" if folder and folder != options.workspace() else ""
    return "  ".join(map(one_line, filter(None, [used, session["session"], title, where])))
