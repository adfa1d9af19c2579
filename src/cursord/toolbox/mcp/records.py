"""What cursord keeps of MCP servers between runs: which projects' files the user trusts, and each server's tools."""

from __future__ import annotations

import contextlib
import json
import os
import time
from _blake2 import blake2b  # As in hashlib, whose import of OpenSSL would delay the first token.

from cursord.api.paths import mcp_dir

TYPE_CHECKING = False  # Importing typing would add to every client's start-up.
if TYPE_CHECKING:
    from typing import Any

    from cursord.api.messages import Tool

UNUSED_SECONDS = 30 * 24 * 3600  # After which the tools of a server that has not been listed again are forgotten.


def digest(value: object) -> str:
    return blake2b(json.dumps(value, sort_keys=True, default=str).encode(), digest_size=32).hexdigest()


def is_trusted(path: str, text: str) -> bool | None:
    """What the user said of exactly this text at this path. None if they have not been asked."""
    record = _load("trust", digest(path))
    return record.get("trusted") is True if record.get("digest") == digest(text) else None


def set_trusted(path: str, text: str, *, trusted: bool) -> None:
    _save("trust", digest(path), {"path": path, "digest": digest(text), "trusted": trusted})


def known_tools(key: str) -> tuple[list[Tool], list[str]] | None:
    """The tools that a server last listed, and the warnings that came with them."""
    record = _load("tools", key)
    return (record["tools"], record.get("warnings", [])) if "tools" in record else None


def keep_tools(key: str, tools: list[Tool], warnings: list[str]) -> None:
    with contextlib.suppress(OSError):  # The next run then waits for the server.
        _save("tools", key, {"tools": tools, "warnings": warnings})
        with os.scandir(os.path.join(mcp_dir(), "tools")) as entries:
            for entry in entries:
                if entry.stat().st_mtime < time.time() - UNUSED_SECONDS:
                    os.unlink(entry)


def forget_tools(key: str) -> None:
    with contextlib.suppress(OSError):
        os.unlink(os.path.join(mcp_dir(), "tools", key))


def private_folder(name: str) -> str:
    """A folder of these records, which is made if need be."""
    folder = os.path.join(mcp_dir(), name)
    for each in (os.path.dirname(mcp_dir()), mcp_dir(), folder):
        os.makedirs(each, mode=0o700, exist_ok=True)
    return folder


def _load(folder: str, name: str) -> dict[str, Any]:
    try:
        with open(os.path.join(mcp_dir(), folder, name), "rb") as file:
            record = json.load(file)
    except (OSError, ValueError):
        return {}
    return record if isinstance(record, dict) else {}


def _save(folder: str, name: str, record: dict[str, object]) -> None:
    import tempfile

    folder = private_folder(folder)
    with tempfile.NamedTemporaryFile("w", dir=folder, delete=False) as draft:
        json.dump(record, draft)
    os.replace(draft.name, os.path.join(folder, name))
