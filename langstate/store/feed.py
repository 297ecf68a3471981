"""The queries on the feed of changes, which triggers on the summaries fill."""

from typing import Literal

from msgspec import Struct

from langstate.store.events import Events


class Change(Struct, frozen=True):
    """`changed` is a session that stays complete, with other data."""

    cursor: int
    session: str
    kind: Literal["completed", "reopened", "rejected", "changed"]
    time: str


class Feed(Events):
    def changes(self, project: int, after: int, limit: int) -> list[Change]:
        sql = """
            SELECT cursor, id, kind, time FROM changes JOIN sessions ON number = session
            WHERE changes.project = ? AND cursor > ? ORDER BY cursor LIMIT ?"""
        return [Change(*row) for row in self._run(sql, [project, after, limit])]

    def cursor(self) -> int:
        return self._one("SELECT seq FROM sqlite_sequence WHERE name = 'changes'") or 0
