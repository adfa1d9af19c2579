"""Queries on what Runs were billed."""

import sqlite3
from collections.abc import Iterable
from typing import NamedTuple

TOKENS = "input_tokens, output_tokens, cache_read_tokens, cache_write_tokens"


class Tally(NamedTuple):
    """The totals of the Runs that agree in the first five fields."""

    day: str
    model: str
    fast: bool
    host: str
    session: str  # Empty once the session has been deleted.
    runs: int
    unknown_runs: int  # The Runs that lack an input or an output count.
    tokens: tuple[float, ...]


class BilledRun(NamedTuple):
    id: int
    account: str
    conversation: str
    started_at: float
    billed_at: float | None  # The time of the dashboard's event, if one settled it.
    settle_until: float | None
    tokens: tuple[int, ...]


def tallies(db: sqlite3.Connection, since: float, session: str) -> list[Tally]:
    """Totals by local day. A session's totals include those of its subagents."""
    rows = db.execute(
        """
        WITH RECURSIVE family(id) AS (
            SELECT id FROM sessions WHERE name = :session
            UNION SELECT sessions.id FROM sessions JOIN family ON sessions.parent = family.id
        )
        SELECT date(started_at, 'unixepoch', 'localtime'), model, fast, runs.host, coalesce(name, ''),
            count(*), sum(input_tokens IS NULL OR output_tokens IS NULL),
            total(input_tokens), total(output_tokens), total(cache_read_tokens), total(cache_write_tokens)
        FROM runs LEFT JOIN sessions ON sessions.id = runs.session
        WHERE started_at >= :since AND (:session = '' OR runs.session IN family)
        GROUP BY 1, 2, 3, 4, 5
        """,
        {"since": since, "session": session},
    )
    return [Tally._make((*row[:7], tuple(row[7:]))) for row in rows]


def count_unsettled(db: sqlite3.Connection) -> int:
    return int(db.execute("SELECT count(*) FROM runs WHERE settle_until IS NOT NULL").fetchone()[0])


def runs_to_settle(db: sqlite3.Connection) -> list[BilledRun]:
    """The unsettled Runs and every other Run of their conversations, oldest first: all compete for the events."""
    rows = db.execute(
        f"""
        SELECT id, account, conversation, started_at, billed_at, settle_until, {TOKENS} FROM runs
        WHERE conversation IN (SELECT conversation FROM runs WHERE settle_until IS NOT NULL) ORDER BY started_at
        """
    )
    return [BilledRun._make((*row[:6], tuple(count or 0 for count in row[6:]))) for row in rows]


def settle(db: sqlite3.Connection, found: Iterable[tuple[int, float, tuple[int, ...]]], lost: Iterable[int]) -> None:
    """Record the events `found` as (run, time, tokens). The tokens of the `lost` Runs stay unknown for good."""
    db.executemany(
        f"UPDATE runs SET ({TOKENS}, billed_at, settle_until) = (?, ?, ?, ?, ?, NULL) WHERE id = ?",
        [(*tokens, at, run) for run, at, tokens in found],
    )
    db.executemany("UPDATE runs SET settle_until = NULL WHERE id = ?", [(run,) for run in lost])
