"""The database's tables. Never edit a released migration: add one, and raise `VERSION`."""

import sqlite3
from uuid import uuid4

from sqlite_utils import Database, Migrations

migrations = Migrations("langstate")


def migrate(connection: sqlite3.Connection) -> None:
    migrations.apply(Database(connection, execute_plugins=False))


@migrations()
def create_log(db: Database) -> None:
    db.executescript("""
        CREATE TABLE identity (id TEXT NOT NULL) STRICT;

        CREATE TABLE projects (
            number INTEGER PRIMARY KEY AUTOINCREMENT,
            name TEXT NOT NULL UNIQUE,
            summarized INTEGER NOT NULL DEFAULT 0  -- the settings that all summaries have had
        ) STRICT;

        CREATE TABLE sessions (
            number INTEGER PRIMARY KEY AUTOINCREMENT,
            project INTEGER NOT NULL REFERENCES projects,
            id TEXT NOT NULL,
            UNIQUE (project, id)
        ) STRICT;

        -- The log. An event without a session belongs to the project itself.
        CREATE TABLE events (
            seq INTEGER PRIMARY KEY AUTOINCREMENT,
            project INTEGER NOT NULL,
            session INTEGER REFERENCES sessions ON DELETE CASCADE,
            command TEXT NOT NULL,
            actor TEXT NOT NULL,
            time TEXT NOT NULL,
            body TEXT NOT NULL
        ) STRICT;
        CREATE INDEX events_by_session ON events (session, project);
        CREATE INDEX events_by_command ON events (command, session);
        CREATE INDEX events_by_actor ON events (project, actor) WHERE actor != '';

        CREATE TABLE attachments (
            session INTEGER NOT NULL REFERENCES sessions ON DELETE CASCADE,
            source TEXT NOT NULL,
            content BLOB NOT NULL,
            UNIQUE (session, source)
        ) STRICT;

        CREATE TABLE people (
            name TEXT PRIMARY KEY,
            folded TEXT NOT NULL UNIQUE,  -- the name in no letter case
            role TEXT NOT NULL,
            password TEXT  -- its hash
        ) STRICT;

        -- API tokens, and those of sign-ins, which expire.
        CREATE TABLE tokens (
            hash TEXT PRIMARY KEY,
            person TEXT NOT NULL REFERENCES people ON DELETE CASCADE,
            label TEXT NOT NULL,
            created TEXT NOT NULL,
            expires TEXT
        ) STRICT;

        -- The feed. One writer at a time means that cursors are committed in their order.
        CREATE TABLE changes (
            cursor INTEGER PRIMARY KEY AUTOINCREMENT,
            project INTEGER NOT NULL,
            session INTEGER NOT NULL REFERENCES sessions ON DELETE CASCADE,
            kind TEXT NOT NULL,
            time TEXT NOT NULL DEFAULT (strftime('%Y-%m-%dT%H:%M:%f+00:00'))
        ) STRICT;
        CREATE INDEX changes_by_project ON changes (project);
        CREATE INDEX changes_by_session ON changes (session);

        -- The rest is derived from the log, in the same transaction.
        CREATE TABLE summaries (
            session INTEGER PRIMARY KEY REFERENCES sessions ON DELETE CASCADE,
            project INTEGER NOT NULL,
            status TEXT NOT NULL,
            fields INTEGER NOT NULL,
            decided INTEGER NOT NULL,
            stale INTEGER NOT NULL,
            preview TEXT NOT NULL,
            data TEXT NOT NULL,
            flat TEXT NOT NULL,
            words TEXT NOT NULL,
            seen INTEGER NOT NULL,
            accepted INTEGER NOT NULL,
            doubt REAL NOT NULL,
            waiting TEXT NOT NULL,
            updated TEXT NOT NULL,
            notes INTEGER NOT NULL,
            skipped TEXT NOT NULL,
            settings INTEGER NOT NULL
        ) STRICT;
        CREATE INDEX summaries_by_project ON summaries (project);
        CREATE INDEX summaries_seen ON summaries (project) WHERE seen;
        CREATE INDEX summaries_by_status ON summaries (project, status);
        CREATE INDEX queue_by_doubt ON summaries (project, -doubt) WHERE status = 'open';
        CREATE INDEX queue_by_rest ON summaries (project, fields - decided + stale)
        WHERE status = 'open';

        CREATE TRIGGER announce_new AFTER INSERT ON summaries WHEN new.status != 'open' BEGIN
            INSERT INTO changes (project, session, kind) VALUES (new.project, new.session,
                iif(new.status = 'complete', 'completed', 'rejected'));
        END;
        CREATE TRIGGER announce_change AFTER UPDATE ON summaries
        WHEN old.status != new.status OR new.status = 'complete' AND old.data != new.data BEGIN
            INSERT INTO changes (project, session, kind) VALUES (new.project, new.session,
                CASE new.status WHEN old.status THEN 'changed' WHEN 'complete' THEN 'completed'
                WHEN 'open' THEN 'reopened' ELSE 'rejected' END);
        END;

        CREATE TABLE texts (
            session INTEGER PRIMARY KEY REFERENCES sessions ON DELETE CASCADE,
            text TEXT NOT NULL
        ) STRICT;

        CREATE TABLE tallies (
            project INTEGER NOT NULL REFERENCES projects ON DELETE CASCADE,
            status TEXT NOT NULL,
            count INTEGER NOT NULL,
            PRIMARY KEY (project, status)
        ) STRICT, WITHOUT ROWID;
        CREATE TRIGGER tally_added AFTER INSERT ON summaries BEGIN
            INSERT INTO tallies VALUES (new.project, new.status, 1)
            ON CONFLICT DO UPDATE SET count = count + 1;
        END;
        CREATE TRIGGER tally_changed AFTER UPDATE ON summaries WHEN old.status != new.status BEGIN
            UPDATE tallies SET count = count - 1
            WHERE project = old.project AND status = old.status;
            INSERT INTO tallies VALUES (new.project, new.status, 1)
            ON CONFLICT DO UPDATE SET count = count + 1;
        END;
        CREATE TRIGGER tally_removed AFTER DELETE ON summaries BEGIN
            UPDATE tallies SET count = count - 1
            WHERE project = old.project AND status = old.status;
        END;
    """)
    db.table("identity").insert({"id": uuid4().hex})
