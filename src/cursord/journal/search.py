"""The full-text index of what was asked and answered.

Theory of operation. The index is a file of its own, `search.db`, which holds nothing that the journal lacks. No turn
writes to it: it catches up with the journal before a search, and while no turn runs. It keeps a bookmark for each
session, so that catching up reads only the latest exchange again. A damaged or foreign file is built anew.

FTS5 deletes a word by writing it once more, with a mark, and only SQLite 3.42 can do otherwise. So once text has been
taken back, the index is merged, which drops such words, and the file is rewritten without its free space.
"""

import contextlib
import functools
import re
import sqlite3
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import NamedTuple, TypeVar

import trio

from cursord.api.errors import Code, CursordError
from cursord.api.messages import SearchMatch, SearchResults
from cursord.journal import files
from cursord.journal.database import Database
from cursord.journal.journal import read_events
from cursord.journal.rows import LAST_SEQ, EventRow

T = TypeVar("T")

FORMAT = 1
# Between two batches a deletion gets its turn, and indexing in the background may give way to a turn.
SESSIONS_AT_ONCE = 200
CHARACTERS_AT_ONCE = 1 << 20
QUERY_WORDS = 64  # More would hardly narrow a search, and each is a look-up.
WORD_LENGTH = 256
SHORTEST_STEM = 3  # A shorter word would be the start of too many others.
SNIPPET_WORDS = 24
SNIPPET_CHARACTERS = 240

_SCHEMA = f"""
    BEGIN;
    -- A row's id is its session << 32 | its number.
    CREATE VIRTUAL TABLE passages USING fts5 (role UNINDEXED, text, columnsize = 0);
    CREATE TABLE bookmarks (session INTEGER PRIMARY KEY, created_at, seq, exchange, passage);
    CREATE TABLE unscrubbed (session INTEGER PRIMARY KEY);
    PRAGMA user_version = {FORMAT};
    COMMIT;
"""
# Scripts that put no space between words are indexed letter by letter, and a word is then a phrase of letters.
_UNSPACED = re.compile(
    "[\u0e00-\u0eff\u1000-\u109f\u1780-\u17ff\u3005-\u3007\u3040-\u30ff\u3400-\u9fff\uac00-\ud7af\uf900-\ufaff"
    "\uff66-\uff9f\U00020000-\U0003ffff]+"
)
_JOINT = "\x1f"  # It parts such letters in the index, and is left out of snippets.
_MATCH_START = "\x1e"
# A long message is cut between words, because FTS5 takes quadratic time to choose a snippet.
_PASSAGE = re.compile(r".{1,2000}[^\s\u3001\u3002\uff0c]{0,2000}", re.DOTALL)


class Said(NamedTuple):
    """One message of a transcript."""

    exchange: int
    """The seq of the event that began its exchange, or 0 if the transcript cannot be read from there on."""
    role: str
    text: str


class _Bookmark(NamedTuple):
    created_at: float = 0  # It tells the session from a deleted one that had the same id.
    seq: int = 0
    exchange: int = 0  # The latest exchange, which may still grow, and the number of its first passage.
    passage: int = 0


class _Update(NamedTuple):
    session: int
    bookmark: _Bookmark
    first: int
    passages: list[tuple[str, str]]  # The role and text of each, from the number `first` on.


class SearchIndex:
    """Searches the listed sessions. `fold` gives the messages in a run of events of the given `kinds`.

    Raises CursordError with the code STORAGE if the file cannot be written.
    """

    def __init__(
        self, journal: Database, kinds: tuple[str, ...], fold: Callable[[Iterator[EventRow]], list[Said]]
    ) -> None:
        self._journal = journal
        self._kinds = kinds
        self._fold = fold
        self._path = journal.path.with_name("search.db")
        self._lock = trio.Lock()

    async def search(self, text: str, limit: int) -> SearchResults:
        try:
            return await self._search(text, limit)
        except CursordError:
            if self._path.exists():
                raise
        return await self._search(text, limit)  # The file could not be used, and is gone.

    async def catch_up(self, should_stop: Callable[[], bool] = lambda: False) -> list[int]:
        """Index what is new and erase what is gone. Returns the sessions, the most recently used first."""
        async with self._lock:
            sessions = await self._journal.read(_listed_sessions)
            stale = await self._use(_compare, sessions) if sessions or self._path.exists() else []
        while stale and not should_stop():
            async with self._lock:
                bookmarks = await self._use(_bookmarks, stale[:SESSIONS_AT_ONCE])
                updates = await self._journal.read(functools.partial(self._read_updates, bookmarks))
                await self._use(_write, [update for update in updates if update])
                del stale[: len(updates)]
                if not stale:
                    await self._use(_scrub)
        return list(sessions)

    async def erase_deleted(self) -> None:
        """Leave no trace of the sessions that the journal no longer has. It needs no free space."""
        async with self._lock:
            if not self._path.exists():
                return
            try:
                await self._use(_compare, await self._journal.read(_listed_sessions))
            except CursordError:
                await trio.to_thread.run_sync(self._remove)

    async def _search(self, text: str, limit: int) -> SearchResults:
        sessions = await self.catch_up()
        async with self._lock:
            total, snippets = await self._use(_find, text, sessions, limit)
        return {"matches": await self._journal.read(functools.partial(_matches, snippets)), "total": total}

    def _read_updates(self, bookmarks: dict[int, _Bookmark], db: sqlite3.Connection) -> list[_Update | None]:
        """For the first of these sessions, as many as make a batch."""
        updates = []
        size = 0
        for session, bookmark in bookmarks.items():
            update = self._read_update(db, session, bookmark)
            updates.append(update)
            size += sum(len(text) for _, text in update.passages) if update else 0
            if size > CHARACTERS_AT_ONCE:
                break
        return updates

    def _read_update(self, db: sqlite3.Connection, session: int, old: _Bookmark) -> _Update | None:
        """None if the session has just been deleted."""
        if (now := db.execute(f"{_VERSIONS} WHERE id = ?", (session,)).fetchone()) is None:
            return None
        said = self._fold(read_events(db, session, max(old.exchange - 1, 0), self._kinds))
        if old.exchange and not (said and said[0].exchange == old.exchange):  # The history has been replaced.
            old = _Bookmark()
            said = self._fold(read_events(db, session, 0, self._kinds))
        bookmark = old._replace(created_at=now["created_at"], seq=now["seq"])
        passages: list[tuple[str, str]] = []
        for message in said:
            if message.exchange > bookmark.exchange:
                bookmark = bookmark._replace(exchange=message.exchange, passage=old.passage + len(passages))
            passages += [(message.role, _indexed(piece[0])) for piece in _PASSAGE.finditer(message.text)]
        return _Update(session, bookmark, old.passage, passages)

    async def _use(self, operation: Callable[..., T], *arguments: object) -> T:
        """Run an operation on a worker thread. The file is open only meanwhile, so an idle index costs nothing."""

        def run() -> T:
            try:
                with contextlib.closing(self._open()) as db:
                    db.execute("PRAGMA journal_mode = TRUNCATE")  # Unlike a write-ahead log, it keeps nothing old.
                    return operation(db, *arguments)
            except (sqlite3.DatabaseError, OSError) as error:
                if isinstance(error, sqlite3.Error) and files.is_damage(error):
                    self._remove()
                advice = "Check that its disk has free space, and that Python's SQLite has FTS5."
                raise CursordError(Code.STORAGE, f"The search index {self._path} failed: {error}. {advice}") from error

        return await trio.to_thread.run_sync(run)

    def _open(self) -> sqlite3.Connection:
        if self._path.exists():
            with contextlib.ExitStack() as unless_current:
                db = unless_current.enter_context(contextlib.closing(sqlite3.connect(self._path)))
                if db.execute("PRAGMA user_version").fetchone()[0] == FORMAT:
                    unless_current.pop_all()
                    return db
            self._remove()
        self._path.touch(mode=0o600)
        with contextlib.closing(sqlite3.connect(self._path)) as db:
            db.executescript(_SCHEMA)
        return sqlite3.connect(self._path)

    def _remove(self) -> None:
        for suffix in files.SUFFIXES:
            Path(f"{self._path}{suffix}").unlink(missing_ok=True)


# Reading the journal

_VERSIONS = f"""
    SELECT id, created_at,
           (SELECT max(id) & {LAST_SEQ} FROM events WHERE id BETWEEN s.id << 32 AND s.id << 32 | {LAST_SEQ}) AS seq
    FROM sessions s
"""


def _listed_sessions(db: sqlite3.Connection) -> dict[int, tuple[float, int]]:
    query = f"{_VERSIONS} WHERE retention != 'THROW_AWAY' AND parent IS NULL ORDER BY used_at DESC"
    return {session: (created_at, seq) for session, created_at, seq in db.execute(query)}


def _matches(snippets: dict[int, tuple[str, str]], db: sqlite3.Connection) -> list[SearchMatch]:
    query = "SELECT name, title, host, cwd, used_at FROM sessions WHERE id = ?"
    return [
        {"session": name, "title": title, "host": host, "cwd": cwd, "usedAt": used_at, "role": role, "snippet": snippet}
        for session, (role, snippet) in snippets.items()
        for name, title, host, cwd, used_at in db.execute(query, (session,))
    ]


# Writing the index


def _compare(db: sqlite3.Connection, sessions: dict[int, tuple[float, int]]) -> list[int]:
    """Erase the sessions that are not among these, and return those of which the index is behind."""
    stale = dict(sessions)
    with db:
        for session, created_at, seq in db.execute("SELECT session, created_at, seq FROM bookmarks").fetchall():
            version = sessions.get(session)
            if version == (created_at, seq):
                del stale[session]
            elif version is None or version[0] != created_at:
                db.execute("DELETE FROM passages WHERE rowid BETWEEN ? AND ?", _rows_of(session))
                db.execute("DELETE FROM bookmarks WHERE session = ?", (session,))
                db.execute("REPLACE INTO unscrubbed VALUES (?)", (session,))
    _scrub(db)
    return sorted(stale)  # FTS5 is quickest with rising ids.


def _bookmarks(db: sqlite3.Connection, sessions: list[int]) -> dict[int, _Bookmark]:
    query = "SELECT created_at, seq, exchange, passage FROM bookmarks WHERE session = ?"
    return {session: _Bookmark(*db.execute(query, (session,)).fetchone() or ()) for session in sessions}


def _write(db: sqlite3.Connection, updates: list[_Update]) -> None:
    # All is read first, because FTS5 writes out what it has gathered before each read, and small pieces cost more.
    query = "SELECT rowid, role, text FROM passages WHERE rowid BETWEEN ? AND ?"
    stored = [db.execute(query, _rows_of(update.session, update.first)).fetchall() for update in updates]
    with db:
        for update, old in zip(updates, stored, strict=True):
            new = dict(enumerate(update.passages, update.session << 32 | update.first))
            for row, role, text in old:
                if new.get(row) == (role, text):
                    del new[row]
                    continue
                db.execute("DELETE FROM passages WHERE rowid = ?", (row,))
                has_grown = row in new and new[row][1].startswith(text)
                if not has_grown:
                    db.execute("REPLACE INTO unscrubbed VALUES (?)", (update.session,))
            rows = [(row, *passage) for row, passage in new.items()]
            db.executemany("INSERT INTO passages (rowid, role, text) VALUES (?, ?, ?)", rows)
            db.execute("REPLACE INTO bookmarks VALUES (?, ?, ?, ?, ?)", (update.session, *update.bookmark))


def _scrub(db: sqlite3.Connection) -> None:
    if db.execute("SELECT 1 FROM unscrubbed").fetchone():
        db.executescript("INSERT INTO passages (passages) VALUES ('optimize'); VACUUM; DELETE FROM unscrubbed")


def _rows_of(session: int, first: int = 0) -> tuple[int, int]:
    return session << 32 | first, session << 32 | LAST_SEQ


def _indexed(text: str) -> str:
    plain = text.replace("\0", " ").replace(_JOINT, " ").replace(_MATCH_START, " ")
    return _UNSPACED.sub(lambda letters: _JOINT.join(["", *letters[0], ""]), plain)


# Searching it


def _find(db: sqlite3.Connection, text: str, by_use: list[int], limit: int) -> tuple[int, dict[int, tuple[str, str]]]:
    """How many sessions match, and a role and a snippet for each of the best."""
    words = [word for word in text.split() if any(map(str.isalnum, word))][:QUERY_WORDS]
    if not words:
        return _find_symbols(db, text.strip(), by_use, limit)
    terms = list(dict.fromkeys(map(_term, words)))
    found = set.intersection(*(_sessions_with(db, term) for term in terms))
    phrase = _quoted(" ".join(word[:WORD_LENGTH] for word in words))
    exact = _sessions_with(db, phrase)
    ranked = sorted((session for session in by_use if session in found), key=lambda session: session not in exact)
    snippets: dict[int, tuple[str, str]] = {}
    # The passage that shows the most of the text is wanted, and each query is one pass for all the sessions.
    for query in (phrase, " AND ".join(terms), " OR ".join(terms)):
        if wanted := set(ranked[:limit]) - snippets.keys():
            snippets |= _snippets(db, query, wanted)
    return len(ranked), {session: snippets[session] for session in ranked[:limit]}


def _find_symbols(
    db: sqlite3.Connection, text: str, by_use: list[int], limit: int
) -> tuple[int, dict[int, tuple[str, str]]]:
    """Punctuation and emoji are not words to the index, so a text of nothing else is looked for in every passage."""
    query = """
        SELECT rowid >> 32, role, substr(text, max(instr(text, ?1) - ?2 / 3, 1), ?2), min(rowid)
        FROM passages WHERE ?1 != '' AND instr(text, ?1) GROUP BY 1
    """
    rows = db.execute(query, (text, SNIPPET_CHARACTERS // 2))
    found = {session: (role, _one_line(snippet)) for session, role, snippet, _ in rows}
    ranked = [session for session in by_use if session in found]
    return len(ranked), {session: found[session] for session in ranked[:limit]}


def _term(word: str) -> str:
    """A word also finds those that start with it, but one that ends in a digit or a sign is meant exactly."""
    is_stem = len(word) > WORD_LENGTH or (len(word) >= SHORTEST_STEM and word[-SHORTEST_STEM:].isalpha())
    return _quoted(word[:WORD_LENGTH]) + "*" * is_stem


def _quoted(text: str) -> str:
    """Between quotes, FTS5 takes nothing for an operator."""
    return '"' + _indexed(text).replace('"', '""') + '"'


def _sessions_with(db: sqlite3.Connection, query: str) -> set[int]:
    return {row[0] for row in db.execute("SELECT DISTINCT rowid >> 32 FROM passages(?)", (query,))}


def _snippets(db: sqlite3.Connection, query: str, sessions: set[int]) -> dict[int, tuple[str, str]]:
    listed = ", ".join(map(str, sessions))
    first_rows = f"SELECT min(rowid) FROM passages(?1) WHERE rowid >> 32 IN ({listed}) GROUP BY rowid >> 32"
    columns = f"rowid >> 32, role, snippet(passages, 1, ?2, '', '…', {SNIPPET_WORDS})"
    rows = db.execute(f"SELECT {columns} FROM passages(?1) WHERE +rowid IN ({first_rows})", (query, _MATCH_START))
    return {session: (role, _one_line(snippet)) for session, role, snippet in rows}


def _one_line(snippet: str) -> str:
    """FTS5 counts words, which may be of any length, so the snippet is also cut to the part around its match."""
    text = snippet.replace(_JOINT, "")
    start = max(min(text.find(_MATCH_START) - SNIPPET_CHARACTERS // 3, len(text) - SNIPPET_CHARACTERS), 0)
    end = start + SNIPPET_CHARACTERS
    shown = " ".join(text[start:end].replace(_MATCH_START, "").split())
    return f"{'…' * (start > 0)}{shown}{'…' * (end < len(text))}"
