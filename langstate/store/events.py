"""The queries on the log. Projects and sessions go by their numbers in all queries."""

import sqlite3
import time
from collections.abc import Iterable, Iterator
from datetime import UTC, datetime
from functools import lru_cache
from typing import Any

from langstate.review.events import Event, Step
from langstate.state import values

_decode = values.decoder(Event).decode
_STEP = "SELECT seq, command, actor, time, body FROM events"


def now() -> str:
    return _spelled(time.time_ns() // 1_000_000)


@lru_cache(maxsize=1)  # an import asks many times in a millisecond
def _spelled(milliseconds: int) -> str:
    return datetime.fromtimestamp(milliseconds / 1000, UTC).isoformat(timespec="milliseconds")


class Events:
    def __init__(self, db: sqlite3.Connection) -> None:
        self._run = db.execute

    def insert(self, seq: int | None, project: int, session: int | None, *rest: str) -> int:
        """The rest is the command, actor, time and body. Without a number, it takes the next."""
        row = (seq, project, session, *rest)
        return self._run("INSERT INTO events VALUES (?, ?, ?, ?, ?, ?, ?)", row).lastrowid or 0

    def append(self, project: int, session: int, step: Step, seq: int | None = None) -> Step:
        """Store the step, and give it the next sequence number or a reserved one."""
        about = (step.command, step.actor, step.time, values.dumps(step.event))
        step.seq = self.insert(seq, project, session, *about)
        return step

    def latest(self) -> int:
        return self._one("SELECT seq FROM sqlite_sequence WHERE name = 'events'") or 0

    def reserve(self, count: int) -> int:
        """Keep that many sequence numbers free, and give the one before them."""
        last = self.latest()
        self._run("DELETE FROM sqlite_sequence WHERE name = 'events'")
        self._run("INSERT INTO sqlite_sequence VALUES ('events', ?)", [last + count])
        return last

    def steps(self, session: int) -> Iterator[Step]:
        return _steps(self._run(f"{_STEP} WHERE session = ? ORDER BY seq", [session]))

    def last_seq(self, session: int | None) -> int:
        """0 if there is no such session."""
        return (
            session and self._one("SELECT max(seq) FROM events WHERE session = ?", session)
        ) or 0

    def steps_by(self, project: int, actor: str) -> Iterator[Step]:
        """Newest first."""
        sql = f"""
            {_STEP} WHERE project = ? AND actor = ? AND actor != '' AND session NOT NULL
            ORDER BY seq DESC"""
        return _steps(self._run(sql, [project, actor]))

    def sessions_of(self, project: int, command: str) -> list[str]:
        """A person's step is in several, if it confirmed equal values together."""
        sql = """
            SELECT id FROM events INDEXED BY events_by_command JOIN sessions ON number = session
            WHERE command = ? AND events.project = ?"""
        return self._all(sql, command, project)

    def touched_by(self, after: int, limit: int, project: int, command: str) -> list[int]:
        sql = """
            SELECT session FROM events WHERE command = ? AND session > ? AND project = ?
            ORDER BY session LIMIT ?"""
        return self._all(sql, command, after, project, limit)

    def _all(self, sql: str, *parameters: object) -> list[Any]:
        return [row[0] for row in self._run(sql, parameters)]

    def _one(self, sql: str, *parameters: object) -> Any:
        row = self._run(sql, parameters).fetchone()
        return row[0] if row else None


def _steps(rows: Iterable[Any]) -> Iterator[Step]:
    return (Step(seq, command, actor, at, _decode(body)) for seq, command, actor, at, body in rows)
