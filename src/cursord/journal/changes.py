"""Changes to one session, gathered so that they commit together."""

import sqlite3
import time
from typing import Any

import msgspec

from cursord.api.messages import Usage
from cursord.journal import large_values
from cursord.journal.rows import SEEN, CallRow, CheckpointRow, EventRow, ItemRow, RunRow, SessionRow, TurnRow, event_id

SETTLE_SECONDS = 600  # The dashboard lists a Run within seconds. After ten minutes we stop looking for it.


class Changes:
    """Gathers one session's SQL statements for `Journal.commit`. Nothing is written before that."""

    def __init__(self, session: int) -> None:
        self.session = session
        self.durable = False
        self.whole_reads: dict[str, str] = {}  # By call id. They are written to the blob store before the statements.
        self.seen_files: dict[str, bytes] = {}  # By path, for whoever reads them before the commit.
        self._statements: list[tuple[str, tuple[Any, ...]]] = []
        self._large_bodies: dict[int, bytes] = {}  # By event id.

    def __bool__(self) -> bool:
        return bool(self._statements)

    def apply(self, db: sqlite3.Connection) -> None:
        for sql, parameters in self._statements:
            db.execute(sql, parameters)
        for event, body in self._large_bodies.items():
            large_values.write(db, "events", "body", event, body)

    def put_session(self, row: SessionRow) -> None:
        self._statements.append(
            (
                "INSERT INTO sessions VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?) ON CONFLICT (id) DO UPDATE SET "
                "retention = excluded.retention, host = excluded.host, cwd = excluded.cwd, used_at = excluded.used_at",
                row,
            )
        )
        self._add("UPDATE sessions SET trail = ?2 WHERE id = ?1 AND trail != ?2", row.history_key)

    def rename(self, name: str) -> None:
        self._add("UPDATE sessions SET name = ?2 WHERE id = ?1", name)

    def put_document(self, name: str, document: object) -> int:
        """Store a document as JSON, and return its size in bytes."""
        body = msgspec.json.encode(document)
        self._add("REPLACE INTO documents VALUES (?, ?, ?)", name, body)
        return len(body)

    def put_seen_file(self, path: str, body: bytes) -> None:
        self.seen_files[path] = body
        self._add("REPLACE INTO documents VALUES (?, ?, ?)", SEEN + path, body)

    def put_turn(self, row: TurnRow) -> None:
        self._add(
            "INSERT INTO turns VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?) ON CONFLICT (session, number) "
            "DO UPDATE SET mode = ?8, first_token_at = ?10, ended_at = ?11, ending = ?12, state = ?13",
            *row,
        )

    def add_event(self, row: EventRow) -> None:
        event = event_id(self.session, row.seq)
        body = msgspec.json.encode(row.body)
        if len(body) < large_values.LARGE_EVENT_BYTES:
            self._statements.append(("INSERT INTO events VALUES (?, ?, ?, ?)", (event, row.turn, row.kind, body)))
        else:
            values = (event, row.turn, row.kind, len(body))
            self._statements.append(("INSERT INTO events VALUES (?, ?, ?, zeroblob(?))", values))
            self._large_bodies[event] = body

    def copy_turns(self, source: int, last_turn: int) -> None:
        """`Journal.forking` copies their events."""
        self._add(
            "INSERT INTO turns SELECT ?1, number, seq, '', title, host, model, mode, started_at, first_token_at, "
            "ended_at, ending, state FROM turns WHERE session = ?2 AND number <= ?3",
            source,
            last_turn,
        )
        seen = f"SELECT ?1, name, body FROM documents WHERE session = ?2 AND name GLOB '{SEEN}*'"
        self._add(f"INSERT INTO documents {seen}", source)

    def put_call(self, row: CallRow) -> None:
        self._add(
            "INSERT INTO calls VALUES (?2, ?1, ?3, ?4, ?5) ON CONFLICT (id) DO UPDATE SET state = excluded.state", *row
        )

    def put_item(self, row: ItemRow) -> None:
        self._add("REPLACE INTO inbox VALUES (?, ?, ?, ?, ?, ?)", *row)

    def drop_item(self, call: str) -> None:
        self._add("DELETE FROM inbox WHERE session = ? AND call = ?", call)

    def put_checkpoint(self, row: CheckpointRow) -> None:
        self._add("REPLACE INTO checkpoints VALUES (?, ?, ?, ?)", *row)

    def drop_checkpoint(self) -> None:
        self._add("DELETE FROM checkpoints WHERE session = ?")

    def add_decision(self, turn: int, path: str, reason: str) -> None:
        self._add("INSERT INTO decisions VALUES (NULL, ?, ?, ?, ?, ?)", turn, time.time(), path, reason)

    def put_project_file(self, path: str, data: bytes, folder_bytes: int) -> None:
        """Store a file, and drop the oldest ones that no longer fit in `folder_bytes`."""
        self._add("REPLACE INTO project_files VALUES (NULL, ?, ?, ?)", path, data)
        self._add(
            "DELETE FROM project_files WHERE id IN (SELECT id FROM (SELECT id, sum(length(data) + length(path)) "
            "OVER (ORDER BY id DESC) AS newer FROM project_files WHERE session = ?) WHERE newer > ?)",
            folder_bytes,
        )

    def drop_project_file(self, path: str) -> None:
        self._add("DELETE FROM project_files WHERE session = ? AND path = ?", path)

    def open_run(self, row: RunRow) -> None:
        self._add(
            "INSERT INTO runs (session, id, turn, account, conversation, model, fast, host, started_at) "
            "VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?)",
            *row,
        )

    def close_run(self, run: int, usage: Usage | None) -> None:
        """Without `usage`, a Run that names an account is left for that account's dashboard to settle."""
        now = time.time()
        counts = usage or {}
        self._add(
            "UPDATE runs SET closed_at = ?3, settle_until = CASE WHEN account != '' THEN ?4 END, input_tokens = ?5, "
            "output_tokens = ?6, cache_read_tokens = ?7, cache_write_tokens = ?8 WHERE session = ?1 AND id = ?2",
            run,
            now,
            now + SETTLE_SECONDS if usage is None else None,
            *map(counts.get, ("inputTokens", "outputTokens", "cacheReadTokens", "cacheWriteTokens")),
        )

    def drop_run(self, run: int) -> None:
        self._add("DELETE FROM runs WHERE session = ? AND id = ?", run)

    def _add(self, sql: str, *parameters: object) -> None:
        """The session is always the statement's first parameter."""
        self._statements.append((sql, (self.session, *parameters)))
