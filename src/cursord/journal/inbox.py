"""The items that wait for the user, each for as long as its call is open. Each function is for `Database.read`."""

import sqlite3

import msgspec

from cursord.api.messages import InboxItem

# Each unanswered item, once for its own session and once for each session that waits for that one as a subagent.
_HELD_UP = """
    WITH RECURSIVE held_up (call, session) AS (
        SELECT call, session FROM inbox WHERE answer IS NULL
        UNION ALL SELECT call, parent FROM held_up JOIN sessions ON id = session WHERE parent IS NOT NULL
    )
"""


def waiting_items(db: sqlite3.Connection, session: str = "", item_id: str = "") -> list[InboxItem]:
    """The oldest first. A subagent's item is listed under the session that the user started."""
    query = f"""
        {_HELD_UP} SELECT item, name, cwd, posted_at
        FROM held_up JOIN inbox USING (call) JOIN sessions ON sessions.id = held_up.session
        WHERE (listed OR ?2 != '') AND parent IS NULL AND ?1 IN ('', name) ORDER BY posted_at
    """
    items = [
        msgspec.json.decode(item) | {"session": name, "cwd": cwd, "postedAt": posted_at}
        for item, name, cwd, posted_at in db.execute(query, (session, item_id))
    ]
    return [item for item in items if item_id in ("", item["id"])]


def waits_for_user(db: sqlite3.Connection, session: int) -> bool:
    return db.execute(f"{_HELD_UP} SELECT 1 FROM held_up WHERE session = ?", (session,)).fetchone() is not None


def first_titles(db: sqlite3.Connection) -> dict[str, str]:
    """By session, the title of the item that has waited longest."""
    return {item["session"]: item["title"] for item in reversed(waiting_items(db))}
