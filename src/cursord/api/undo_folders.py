"""Where clients keep the copies that undo needs. The daemon only moves and erases them, along with their session."""

import hashlib
import shutil
from pathlib import Path

FOLDER = "undo"


def folder_of(state: Path, session: str) -> Path:
    return state / FOLDER / hashlib.sha256(session.encode()).hexdigest()[:32]


def erase(state: Path, session: str) -> None:
    """The folder is moved aside first, since a client whose turn was just cancelled may still be writing to it."""
    folder = folder_of(state, session)
    aside = folder.with_suffix(".erasing")
    if aside.exists():
        shutil.rmtree(aside)
    if folder.exists():
        shutil.rmtree(folder.rename(aside))


def rename(state: Path, session: str, name: str) -> None:
    if (folder := folder_of(state, session)).exists():
        erase(state, name)
        folder.rename(folder_of(state, name))
