"""The stored formats. A file's version is the number of its migrations that have run; never edit a released one."""

JOURNAL = (
    """
    CREATE TABLE sessions (
        id INTEGER PRIMARY KEY,
        name TEXT NOT NULL UNIQUE,
        parent INTEGER REFERENCES sessions ON DELETE CASCADE,
        retention TEXT NOT NULL,
        title TEXT NOT NULL,
        host TEXT NOT NULL,
        cwd TEXT NOT NULL,
        trail TEXT NOT NULL,  -- Digest of the user's messages, as a host that owns the history last sent them.
        created_at REAL NOT NULL,
        used_at REAL NOT NULL
    );
    CREATE INDEX sessions_by_parent ON sessions (parent) WHERE parent IS NOT NULL;
    CREATE INDEX sessions_by_trail ON sessions (trail) WHERE trail != '';

    -- The large, rarely changing parts of a session, as JSON: its setup and its upstream conversation.
    CREATE TABLE documents (
        session INTEGER NOT NULL REFERENCES sessions ON DELETE CASCADE,
        name TEXT NOT NULL,
        body BLOB NOT NULL,
        UNIQUE (session, name)
    );

    CREATE TABLE turns (
        session INTEGER NOT NULL REFERENCES sessions ON DELETE CASCADE,
        number INTEGER NOT NULL,
        seq INTEGER NOT NULL,
        request_id TEXT NOT NULL,
        title TEXT NOT NULL,
        host TEXT NOT NULL,
        model TEXT NOT NULL,
        mode TEXT NOT NULL,
        started_at REAL NOT NULL,
        first_token_at REAL,
        ended_at REAL,
        ending BLOB,
        state BLOB NOT NULL,
        PRIMARY KEY (session, number)
    ) WITHOUT ROWID;
    CREATE INDEX turns_by_request ON turns (session, request_id) WHERE request_id != '';

    CREATE TABLE events (
        id INTEGER PRIMARY KEY,  -- session << 32 | seq, so that an append touches one tree and no index.
        turn INTEGER NOT NULL,
        kind TEXT NOT NULL,
        body BLOB NOT NULL
    );

    CREATE TABLE calls (
        id TEXT PRIMARY KEY,
        session INTEGER NOT NULL REFERENCES sessions ON DELETE CASCADE,
        turn INTEGER NOT NULL,
        seq INTEGER NOT NULL,
        state BLOB NOT NULL
    ) WITHOUT ROWID;
    CREATE INDEX calls_by_turn ON calls (session, turn);

    CREATE TABLE checkpoints (
        session INTEGER PRIMARY KEY REFERENCES sessions ON DELETE CASCADE,
        conversation TEXT NOT NULL,
        state BLOB NOT NULL,
        raw BLOB NOT NULL
    );

    CREATE TABLE decisions (
        id INTEGER PRIMARY KEY,
        session INTEGER NOT NULL REFERENCES sessions ON DELETE CASCADE,
        turn INTEGER NOT NULL,
        at REAL NOT NULL,
        path TEXT NOT NULL,
        reason TEXT NOT NULL
    );
    CREATE INDEX decisions_by_session ON decisions (session);

    -- Cursor's private project folder.
    CREATE TABLE project_files (
        id INTEGER PRIMARY KEY,
        session INTEGER NOT NULL REFERENCES sessions ON DELETE CASCADE,
        path TEXT NOT NULL,
        data BLOB NOT NULL,
        UNIQUE (session, path)
    );

    -- What each Run was billed. Input is fresh input; NULL is unknown. A deleted session's figures stay, unnamed.
    CREATE TABLE runs (
        id INTEGER PRIMARY KEY,
        session INTEGER REFERENCES sessions ON DELETE SET NULL,
        turn INTEGER NOT NULL,
        account TEXT NOT NULL,
        conversation TEXT NOT NULL,
        model TEXT NOT NULL,
        fast INTEGER NOT NULL,
        host TEXT NOT NULL,
        started_at REAL NOT NULL,
        closed_at REAL,
        input_tokens INTEGER,
        output_tokens INTEGER,
        cache_read_tokens INTEGER,
        cache_write_tokens INTEGER,
        billed_at REAL,
        settle_until REAL
    );
    CREATE INDEX runs_by_session ON runs (session);
    """,
    """
    -- What an open call's owner asks the user, and the answer. The row goes when the call is closed.
    CREATE TABLE inbox (
        session INTEGER NOT NULL REFERENCES sessions ON DELETE CASCADE,
        call TEXT PRIMARY KEY,
        posted_at REAL NOT NULL,
        listed INTEGER NOT NULL,
        answer BLOB,
        item BLOB NOT NULL
    );
    """,
)

BLOBS = (
    """
    CREATE TABLE conversations (
        id INTEGER PRIMARY KEY,
        uuid TEXT NOT NULL UNIQUE,
        session INTEGER NOT NULL,
        bytes INTEGER NOT NULL,
        pruned_bytes INTEGER NOT NULL,  -- Its size after the last pruning.
        used_at REAL NOT NULL
    );
    CREATE TABLE blobs (
        conversation INTEGER NOT NULL,
        id BLOB NOT NULL,
        data BLOB NOT NULL,
        UNIQUE (conversation, id)
    );

    -- The complete reads that edits are computed from. Kept until a turn of their session completes.
    CREATE TABLE whole_reads (
        call TEXT NOT NULL UNIQUE,
        session INTEGER NOT NULL,
        text TEXT NOT NULL
    );
    CREATE INDEX whole_reads_by_session ON whole_reads (session);
    """,
)
