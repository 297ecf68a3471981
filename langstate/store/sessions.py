"""The queries on sessions, their attachments and their summaries."""

from collections.abc import Iterable, Iterator
from random import Random
from typing import NamedTuple

from langstate.review.log import Log
from langstate.review.sheet import SessionStatus, Sheet, StatusFilter
from langstate.review.summary import Summary, searchable
from langstate.state.evidence import Attachment
from langstate.store.projects import Projects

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
    notes: int


class Stored(NamedTuple):
    """A session's canonical state, as JSON text."""

    number: int
    id: str
    status: SessionStatus
    data: str
    flat: str


class Sessions(Projects):
    def sheet(self, project: int, session: int) -> Sheet:
        return Sheet(Log(self.steps(session)), self.settings(project))

    def numbers(
        self, project: int, after: int, limit: int, before: int | None = None, decided: bool = False
    ) -> list[int]:
        """`before` takes only those summarized before that version of the settings."""
        sql = """
            SELECT session FROM summaries WHERE project = ? AND session > ?
            AND settings < coalesce(?, settings + 1) AND decided >= ? ORDER BY session LIMIT ?"""
        return self._all(sql, project, after, before, decided, limit)

    def sample(self, project: int, count: int) -> list[int]:
        """Up to that many from all over, shuffled, so that any first part is a sample too."""
        step = -(-self.size(project) // count)
        sql = """
            SELECT session FROM summaries WHERE project = ? AND session > ?
            ORDER BY session LIMIT 1 OFFSET ?"""
        found = [0]
        while number := self._one(sql, project, found[-1], step - 1):
            found.append(number)
        return Random(0).sample(found[1:], len(found) - 1)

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
            SELECT id, status, fields, decided, stale, preview, notes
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

    def attach(self, session: int, attachments: Iterable[Attachment]) -> None:
        for each in attachments:
            row = (session, each.source, each.content)
            self._run("INSERT OR IGNORE INTO attachments VALUES (?, ?, ?)", row)

    def attachments(self, session: int, source: str | None = None) -> tuple[Attachment, ...]:
        sql = """
            SELECT source, content FROM attachments
            WHERE session = ? AND source = coalesce(?, source) ORDER BY rowid"""
        return tuple(Attachment(*row) for row in self._run(sql, [session, source]))


def _where(status: StatusFilter) -> str:
    return "WHERE summaries.project = :project" + (
        "" if status == "all" else " AND status = :status"
    )
