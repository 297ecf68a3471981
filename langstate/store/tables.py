"""The queries. Projects and sessions go by their numbers here."""

from collections.abc import Iterable, Iterator
from datetime import UTC, datetime
from typing import Any, NamedTuple
from uuid import uuid4

import sqlite_utils

from langstate.reduction.plan import Plan
from langstate.review.events import Event, Step
from langstate.review.settings import Configured, Settings
from langstate.review.sheet import SessionStatus, StatusFilter
from langstate.review.summary import Summary, searchable
from langstate.state import values
from langstate.state.evidence import Attachment

_decode = values.decoder(Event).decode
_decode_plan = values.decoder(Plan).decode
_decode_settings = values.decoder(Configured).decode

_OF_PROJECT = "FROM events INDEXED BY events_by_session WHERE session IS NULL AND project = ?"
_SETTINGS = f"{_OF_PROJECT} AND command GLOB 'settings-*'"
_RUNS = f"{_OF_PROJECT} AND command GLOB 'run-*'"
_STEP = "SELECT seq, command, actor, time, body FROM events"
_SUMMARIZE = f"""
    INSERT INTO summaries VALUES (?, ?, {", ".join("?" * len(Summary._fields))})
    ON CONFLICT DO UPDATE SET {", ".join(f"{name} = excluded.{name}" for name in Summary._fields)}
"""


class Listed(NamedTuple):
    """A session in a list."""

    id: str
    status: SessionStatus
    fields: int
    decided: int
    stale: int
    preview: str


class Stored(NamedTuple):
    """A session's canonical state, as JSON text."""

    number: int
    id: str
    status: SessionStatus
    data: str
    flat: str


class Run(NamedTuple):
    id: str
    actor: str
    time: str
    plan: Plan
    sessions: int
    taken_back: bool


def now() -> str:
    return datetime.now(UTC).isoformat(timespec="milliseconds")


class Tables:
    """The database within one transaction."""

    def __init__(self, db: sqlite_utils.Database, settings: dict[int, Settings]) -> None:
        self._run = db.conn.execute
        self._settings = settings  # by project; kept between transactions, as a schema is large

    def identity(self) -> str:
        return str(self._one("SELECT id FROM identity"))

    # Projects

    def projects(self) -> dict[str, int]:
        return dict(self._run("SELECT name, number FROM projects ORDER BY number"))

    def project(self, name: str) -> int | None:
        number: int | None = self._one("SELECT number FROM projects WHERE name = ?", name)
        return number

    def add_project(self, name: str) -> int:
        added = "INSERT INTO projects (name) VALUES (?) RETURNING number"
        return self.project(name) or int(self._one(added, name))

    def tallies(self, project: int) -> dict[str, int]:
        return dict(self._run("SELECT status, count FROM tallies WHERE project = ?", [project]))

    def delete_some(self, project: int, count: int) -> bool:
        """Delete that many of a project's sessions or, with none left, the project."""
        some = "SELECT number FROM sessions WHERE project = ? LIMIT ?"
        if self._run(f"DELETE FROM sessions WHERE number IN ({some})", [project, count]).rowcount:
            return True
        self._run("DELETE FROM events WHERE project = ?", [project])
        self._run("DELETE FROM projects WHERE number = ?", [project])
        return False

    # Settings

    def settings(self, project: int) -> Settings:
        version = self._one(f"SELECT seq {_SETTINGS} ORDER BY seq DESC LIMIT 1", project) or 0
        known = self._settings.get(project)
        if not known or known.version != version:
            known = self._settings[project] = self.settings_at(project, version)
        return known

    def settings_at(self, project: int, version: int) -> Settings:
        body = self._one(f"SELECT body {_SETTINGS} AND seq = ?", project, version)
        return Settings(_decode_settings(body), version) if body else Settings()

    def versions(self, project: int) -> list[tuple[int, str, str]]:
        """Each version of the settings, with who made it and when."""
        return self._run(f"SELECT seq, actor, time {_SETTINGS} ORDER BY seq", [project]).fetchall()

    def configure(self, project: int, stored: Configured, actor: str) -> None:
        self.insert(
            None, project, None, f"settings-{uuid4().hex}", actor, now(), values.dumps(stored)
        )

    def summarized(self, project: int) -> int:
        return self._one("SELECT summarized FROM projects WHERE number = ?", project) or 0

    def mark_summarized(self, project: int, version: int) -> None:
        sql = "UPDATE projects SET summarized = max(summarized, ?) WHERE number = ?"
        self._run(sql, [version, project])

    # Runs of a policy

    def add_run(self, project: int, run: str, actor: str, plan: Plan) -> None:
        if not self._one(f"SELECT 1 {_OF_PROJECT} AND command = ?", project, run):
            self.insert(None, project, None, run, actor, now(), values.dumps(plan))

    def runs(self, project: int) -> list[Run]:
        """Those that changed a session, oldest first."""
        count = f"SELECT count(session) FROM events WHERE command = ? AND project = {project:d}"
        rows = self._run(
            f"SELECT command, actor, time, body {_RUNS} ORDER BY seq",
            [project],
        )
        return [
            Run(run, actor, time, _decode_plan(body), n, self._one(count, f"undo-{run}") >= n)
            for run, actor, time, body in rows.fetchall()
            if (n := self._one(count, run))
        ]

    def touched_by(self, after: int, limit: int, project: int, command: str) -> list[int]:
        sql = """
            SELECT session FROM events WHERE command = ? AND session > ? AND project = ?
            ORDER BY session LIMIT ?"""
        return self._all(sql, command, after, project, limit)

    # Sessions

    def numbers(
        self, project: int, after: int, limit: int, before: int | None = None, decided: bool = False
    ) -> list[int]:
        """`before` takes only those summarized before that version of the settings."""
        sql = """
            SELECT session FROM summaries WHERE project = ? AND session > ?
            AND settings < coalesce(?, settings + 1) AND decided >= ? ORDER BY session LIMIT ?"""
        return self._all(sql, project, after, before, decided, limit)

    def sample(self, project: int, count: int) -> list[int]:
        """Up to that many, spread evenly."""
        step = -(-sum(self.tallies(project).values()) // count)
        sql = """
            SELECT session FROM summaries WHERE project = ? AND session > ?
            ORDER BY session LIMIT 1 OFFSET ?"""
        found = [0]
        while number := self._one(sql, project, found[-1], step - 1):
            found.append(number)
        return found[1:]

    def reviewed(self, project: int, count: int) -> list[int]:
        """The latest in which a person has taken a step."""
        sql = (
            "SELECT session FROM summaries WHERE project = ? AND seen ORDER BY session DESC LIMIT ?"
        )
        return self._all(sql, project, count)

    def count_seen(self, project: int, status: StatusFilter) -> int:
        sql = f"SELECT count(*) FROM summaries INDEXED BY summaries_seen {_where(status)} AND seen"
        return int(self._run(sql, {"project": project, "status": status}).fetchone()[0])

    def name(self, session: int) -> str:
        return str(self._one("SELECT id FROM sessions WHERE number = ?", session))

    def session(self, project: int, session_id: str) -> int | None:
        sql = "SELECT number FROM sessions WHERE project = ? AND id = ?"
        number: int | None = self._one(sql, project, session_id)
        return number

    def add_session(self, project: int, session_id: str) -> int:
        added = self._run("INSERT INTO sessions (project, id) VALUES (?, ?)", [project, session_id])
        return added.lastrowid or 0

    def delete_session(self, session: int) -> None:
        self._run("DELETE FROM sessions WHERE number = ?", [session])

    def summarize(self, project: int, session: int, summary: Summary, text: str | None) -> None:
        self._run(_SUMMARIZE, (session, project, *summary))
        if text is not None:
            self._run("INSERT OR REPLACE INTO texts VALUES (?, ?)", [session, text])

    def listed(
        self, project: int, status: StatusFilter, search: str, offset: int, limit: int
    ) -> list[Listed]:
        where = _where(status)
        if search:
            where += """ AND (instr(words, :search) OR instr(
                (SELECT text FROM texts WHERE texts.session = summaries.session), :search))"""
        sql = f"""
            SELECT id, status, fields, decided, stale, preview
            FROM summaries JOIN sessions ON number = session WHERE session IN (
                SELECT session FROM summaries {where} ORDER BY session LIMIT :limit OFFSET :offset
            ) ORDER BY session"""
        filters = {"project": project, "status": status, "search": searchable(search)}
        return [Listed(*r) for r in self._run(sql, {**filters, "limit": limit, "offset": offset})]

    def stored(
        self, project: int, status: StatusFilter, session: int | None, seen: bool
    ) -> Iterator[Stored]:
        sql = f"""
            SELECT number, id, status, data, flat FROM summaries JOIN sessions ON number = session
            {_where(status)} {"AND session = :session" if session else ""}
            {"AND seen" if seen else ""} ORDER BY session"""
        rows = self._run(sql, {"project": project, "status": status, "session": session})
        return map(Stored._make, rows)

    def next_open(self, project: int, after: int) -> str | None:
        """The first open session after that one, coming round to the start."""
        sql = """
            SELECT id FROM summaries JOIN sessions ON number = session
            WHERE summaries.project = ? AND status = 'open' AND session > ? AND session != ?
            ORDER BY session LIMIT 1"""
        found: str | None = self._one(sql, project, after, after) or self._one(
            sql, project, 0, after
        )
        return found

    def attach(self, session: int, attachments: Iterable[Attachment]) -> None:
        for each in attachments:
            row = (session, each.source, each.content)
            self._run("INSERT OR IGNORE INTO attachments VALUES (?, ?, ?)", row)

    def attachments(self, session: int, source: str | None = None) -> tuple[Attachment, ...]:
        sql = """
            SELECT source, content FROM attachments
            WHERE session = ? AND source = coalesce(?, source) ORDER BY rowid"""
        return tuple(Attachment(*row) for row in self._run(sql, [session, source]))

    # Events

    def insert(self, seq: int | None, project: int, session: int | None, *rest: str) -> int:
        """The rest is the command, actor, time and body. Without a number, it takes the next."""
        row = (seq, project, session, *rest)
        return self._run("INSERT INTO events VALUES (?, ?, ?, ?, ?, ?, ?)", row).lastrowid or 0

    def reserve(self, count: int) -> int:
        """Keep that many sequence numbers free, and give the one before them."""
        last = self._one("SELECT seq FROM sqlite_sequence WHERE name = 'events'") or 0
        self._run("DELETE FROM sqlite_sequence WHERE name = 'events'")
        self._run("INSERT INTO sqlite_sequence VALUES ('events', ?)", [last + count])
        return int(last)

    def first_seq(self, project: int) -> int:
        first = "SELECT min(number) FROM sessions WHERE project = :project"
        sql = f"SELECT min(seq) FROM events WHERE session = ({first})"
        own = [seq for seq, *_ in self.project_events(project)[:1]]
        return min(
            filter(None, (*own, *self._run(sql, {"project": project}).fetchone())), default=0
        )

    def project_events(self, project: int) -> list[tuple[int, str, str, str, str]]:
        sql = f"SELECT seq, command, actor, time, body {_OF_PROJECT} ORDER BY seq"
        return self._run(sql, [project]).fetchall()

    def append(self, project: int, session: int, step: Step) -> Step:
        """Store the step, and give it its sequence number."""
        about = (step.command, step.actor, step.time, values.dumps(step.event))
        step.seq = self.insert(None, project, session, *about)
        return step

    def steps(self, session: int) -> Iterator[Step]:
        return _steps(self._run(f"{_STEP} WHERE session = ? ORDER BY seq", [session]))

    def last_seq(self, session: int | None) -> int:
        """0 if there is no such session."""
        return self._one("SELECT max(seq) FROM events WHERE session = ?", session) or 0

    def steps_by(self, project: int, actor: str) -> Iterator[Step]:
        """Newest first."""
        sql = f"""
            {_STEP} WHERE project = ? AND actor = ? AND actor != '' AND session NOT NULL
            ORDER BY seq DESC"""
        return _steps(self._run(sql, [project, actor]))

    def session_of(self, project: int, command: str) -> str | None:
        sql = """
            SELECT id FROM events INDEXED BY events_by_command JOIN sessions ON number = session
            WHERE command = ? AND events.project = ?"""
        found: str | None = self._one(sql, command, project)
        return found

    # Checking

    def damage(self) -> list[str]:
        orphans = (
            f"a row of {table} has lost its owner"
            for table in self._all("PRAGMA foreign_key_check")
        )
        return [*(line for line in self._all("PRAGMA integrity_check") if line != "ok"), *orphans]

    def all_sessions(self, project: int, after: int, limit: int) -> list[int]:
        """Also those that have lost their summary."""
        sql = "SELECT number FROM sessions WHERE +project = ? AND number > ? ORDER BY 1 LIMIT ?"
        return self._all(sql, project, after, limit)

    def derived(self, session: int) -> Any:
        """Its summary without the version of the settings, and its text for searching."""
        columns = ", ".join(Summary._fields[:-1])
        sql = f"SELECT {columns}, text FROM summaries JOIN texts USING (session) WHERE session = ?"
        return self._run(sql, [session]).fetchone()

    def recount(self, project: int) -> None:
        counts = "SELECT project, status, count(*) FROM summaries WHERE project = ? GROUP BY status"
        self._run("DELETE FROM tallies WHERE project = ?", [project])
        self._run(f"INSERT INTO tallies {counts}", [project])

    def _all(self, sql: str, *parameters: object) -> list[Any]:
        return [row[0] for row in self._run(sql, parameters)]

    def _one(self, sql: str, *parameters: object) -> Any:
        row = self._run(sql, parameters).fetchone()
        return row[0] if row else None


def _where(status: StatusFilter) -> str:
    return "WHERE summaries.project = :project" + (
        "" if status == "all" else " AND status = :status"
    )


def _steps(rows: Iterable[Any]) -> Iterator[Step]:
    return (Step(seq, command, actor, at, _decode(body)) for seq, command, actor, at, body in rows)
