"""The file of what was typed in `cursord chat`, which a client adds to and the daemon erases from.

It is in prompt_toolkit's format: each entry is a blank line, a comment, and the text with a plus before each line.
The comment names the session. In entries that 0.1.0 wrote it gives a time instead.
"""

import contextlib
import fcntl
import json
import os
import re
from collections.abc import Container
from pathlib import Path

FILE_NAME = "chat-history"


def append(path: Path, session: str, text: str) -> None:
    lines = "".join(f"+{line}\n" for line in text.split("\n"))
    path.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
    with open(os.open(path, os.O_WRONLY | os.O_APPEND | os.O_CREAT, 0o600), "ab") as file:
        fcntl.flock(file, fcntl.LOCK_EX)
        file.write(f"\n{_comment(session)}\n{lines}".encode())


def erase(path: Path, session: str, prompts: Container[str]) -> None:
    """Removes what was typed in `session`, sent or not, and its `prompts` under any other name."""

    def belongs(entry: bytes) -> bool:
        lines = entry.decode(errors="replace").split("\n")
        text = "\n".join(line[1:] for line in lines if line.startswith("+"))
        return _comment(session) in lines or text.strip() in prompts

    with contextlib.suppress(FileNotFoundError), open(path, "r+b") as file:
        fcntl.flock(file, fcntl.LOCK_EX)
        entries = re.split(rb"(?=\n#)", file.read())
        kept = [entry for entry in entries if not belongs(entry)]
        if kept != entries:
            file.seek(0)
            file.write(b"".join(kept))
            file.truncate()


def _comment(session: str) -> str:
    return f"# session {json.dumps(session)}"
