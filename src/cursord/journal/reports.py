"""Reads across sessions: listings, look-ups and explanations. Each is an operation for `Database.read`."""

import sqlite3

import msgspec

from cursord.api.errors import Code, CursordError
from cursord.api.messages import Decision, Session
from cursord.journal.rows import turn_id

_SESSIONS = """
    SELECT s.name, s.title, s.host, s.cwd, t.model, t.mode, s.created_at, s.used_at, t.number, t.seq, p.name,
           (SELECT max(id) & 0xFFFFFFFF FROM events WHERE id BETWEEN s.id << 32 AND s.id << 32 | 0xFFFFFFFF), t.ending
    FROM sessions s LEFT JOIN sessions p ON p.id = s.parent
    JOIN turns t ON t.session = s.id AND t.number = (SELECT max(number) FROM turns WHERE session = s.id)
"""
_FIELDS = (
    "session",
    "title",
    "host",
    "cwd",
    "model",
    "mode",
    "createdAt",
    "usedAt",
    "turns",
    "turnSeq",
    "parent",
    "seq",
)
_DECISIONS = "SELECT at, path, reason, name, turn FROM decisions JOIN sessions ON sessions.id = session"


def list_sessions(
    db: sqlite3.Connection, *, cwd: str, host: str, prefix: str, limit: int, children: bool
) -> list[Session]:
    conditions = "s.retention != 'THROW_AWAY' AND ?1 IN ('', s.cwd) AND ?2 IN ('', s.host) AND (?3 OR s.parent IS NULL)"
    query = f"{_SESSIONS} WHERE {conditions} AND substr(s.name, 1, length(?5)) = ?5 ORDER BY s.used_at DESC LIMIT ?4"
    return [_session(row) for row in db.execute(query, (cwd, host, children, limit or -1, prefix))]


def describe_session(db: sqlite3.Connection, session: int) -> Session:
    if (row := db.execute(f"{_SESSIONS} WHERE s.id = ?", (session,)).fetchone()) is None:
        raise CursordError(Code.NOT_FOUND, "The session has just been deleted.")
    return _session(row)


def session_of_call(db: sqlite3.Connection, call: str) -> str:
    """The session that made a call, or nothing. A prefix of the call's id is enough, if it has at least six digits."""
    query = "SELECT name FROM calls JOIN sessions ON sessions.id = session WHERE calls.id BETWEEN ? AND ? LIMIT 1"
    return _name(db, query, call, f"{call}~" if len(call) >= len("cr_") + 6 else call)


def sessions_with_history(db: sqlite3.Connection, history_key: str, host: str) -> list[str]:
    return _names(
        db,
        "SELECT name FROM sessions WHERE trail = ? AND trail != '' ORDER BY host != ?, used_at DESC",
        history_key,
        host,
    )


def name_of(db: sqlite3.Connection, session: int) -> str:
    """Empty if it has been deleted."""
    return _name(db, "SELECT name FROM sessions WHERE id = ?", session)


def children_of(db: sqlite3.Connection, session: int) -> list[str]:
    return _names(db, "SELECT name FROM sessions WHERE parent = ?", session)


def last_uses(db: sqlite3.Connection, retention: str) -> list[tuple[str, float]]:
    query = "SELECT name, used_at FROM sessions WHERE retention = ? AND parent IS NULL"
    return [tuple(row) for row in db.execute(query, (retention,))]


def current_conversations(db: sqlite3.Connection) -> dict[str, str]:
    """The conversations that have a checkpoint, each with its session's name."""
    return dict(map(tuple, db.execute("SELECT conversation, name FROM checkpoints JOIN sessions ON id = session")))


def decisions_of(db: sqlite3.Connection, session: int) -> list[Decision]:
    return [_decision(row) for row in db.execute(f"{_DECISIONS} WHERE session = ? ORDER BY decisions.id", (session,))]


def recent_decisions(db: sqlite3.Connection, limit: int) -> list[Decision]:
    return [_decision(row) for row in db.execute(f"{_DECISIONS} ORDER BY decisions.id DESC LIMIT ?", (limit,))][::-1]


def calls_per_turn(db: sqlite3.Connection, session: int) -> dict[int, int]:
    return dict(map(tuple, db.execute("SELECT turn, count(*) FROM calls WHERE session = ? GROUP BY turn", (session,))))


def _names(db: sqlite3.Connection, query: str, *parameters: object) -> list[str]:
    return [row[0] for row in db.execute(query, parameters)]


def _name(db: sqlite3.Connection, query: str, *parameters: object) -> str:
    return next(iter(_names(db, query, *parameters)), "")


def _session(row: sqlite3.Row) -> Session:
    *values, ending = row
    session = msgspec.convert({name: value for name, value in zip(_FIELDS, values, strict=True) if value}, Session)
    if ending:
        session["state"] = "FINISHED"
        session["status"] = msgspec.json.decode(ending)["status"]
    return session


def _decision(row: sqlite3.Row) -> Decision:
    return {
        "at": row["at"],
        "path": row["path"],
        "reason": row["reason"],
        "session": row["name"],
        "turnId": turn_id(row["turn"]),
    }
