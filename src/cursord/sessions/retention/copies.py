"""Erasing and renaming what the state folder holds of a session outside the journal."""

import functools
from collections.abc import Iterator
from pathlib import Path

import trio

from cursord.api import chat_history, undo_folders
from cursord.api.errors import Code, CursordError
from cursord.api.plans import plan_file
from cursord.journal import backups
from cursord.journal.rows import EventRow
from cursord.sessions.session import Session

KINDS = ("turnStarted", "steered", "interaction", "notice")


async def erase_copies(session: Session) -> None:
    """The session's events say which copies are its own, so this comes before they are erased."""
    folder = session.journal.db.path.parent
    try:
        await _mark_gone(session)
        await session.journal.fold_events(
            session.record.id, 0, KINDS, functools.partial(_erase_files, folder, session.name)
        )
        await trio.to_thread.run_sync(backups.erase, folder, session.record.id)
        await trio.to_thread.run_sync(undo_folders.erase, folder, session.name)
    except OSError as error:
        message = f"Cannot erase {session.name!r} from {error.filename}: {error.strerror}. Check its permissions."
        raise CursordError(Code.STORAGE, message) from None


async def rename_copies(session: Session, name: str) -> None:
    try:
        await _mark_gone(session)
        await trio.to_thread.run_sync(undo_folders.rename, session.journal.db.path.parent, session.name, name)
    except OSError as error:
        message = f"Cannot rename {error.filename}: {error.strerror}. Check its permissions."
        raise CursordError(Code.STORAGE, message) from None


async def _mark_gone(session: Session) -> None:
    """A turn that was answered has no tool in flight."""
    if session.turn and not session.turn.record.state.answered:
        await trio.to_thread.run_sync(undo_folders.mark_gone, session.journal.db.path.parent, session.name)


def _erase_files(folder: Path, name: str, events: Iterator[EventRow]) -> None:
    prompts = set()
    for event in events:
        match event.kind, event.body:
            case "turnStarted" | "steered", {"text": text}:
                prompts.add(text.strip())
            case "interaction", {"name": "plan", "arguments": plan}:
                plan_file(folder, plan).unlink(missing_ok=True)
            case "notice", {"code": "CAPTURE", "text": text}:
                for capture in folder.glob("captures/*.jsonl"):
                    if capture.name in text:
                        capture.unlink()
    chat_history.erase(folder / chat_history.FILE_NAME, name, prompts)
