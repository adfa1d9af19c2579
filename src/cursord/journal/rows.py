"""The journal's rows, as the layer above sees them. A `state` is JSON that only that layer reads."""

from typing import Any, NamedTuple

LAST_SEQ = 2**32 - 1
SEEN = "seen "  # This prefix and a path name the document that records what the model has seen of that file.


def event_id(session: int, seq: int) -> int:
    return session << 32 | seq


def turn_id(number: int) -> str:
    return f"t{number}"


class SessionRow(NamedTuple):
    id: int
    name: str
    parent: int | None
    retention: str
    title: str
    host: str
    cwd: str
    history_key: str  # The `trail` column.
    created_at: float
    used_at: float


class TurnRow(NamedTuple):
    number: int
    seq: int
    request_id: str
    title: str
    host: str
    model: str
    mode: str
    started_at: float
    first_token_at: float | None = None
    ended_at: float | None = None
    ending: bytes | None = None
    state: bytes = b""


class EventRow(NamedTuple):
    seq: int
    turn: int
    kind: str
    body: Any


class CallRow(NamedTuple):
    id: str
    turn: int
    seq: int
    state: bytes


class ItemRow(NamedTuple):
    call: str
    posted_at: float
    listed: bool  # False while the call's new owner has yet to say whether it asks the same.
    answer: bytes | None
    item: bytes


class CheckpointRow(NamedTuple):
    conversation: str
    state: bytes
    raw: bytes


class RunRow(NamedTuple):
    id: int
    turn: int
    account: str
    conversation: str
    model: str
    fast: bool
    host: str
    started_at: float


class Snapshot(NamedTuple):
    """Everything needed to load a session back into memory."""

    session: SessionRow
    seq: int
    documents: dict[str, bytes]
    checkpoint: CheckpointRow | None
    turn: TurnRow | None
