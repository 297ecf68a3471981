"""The queries on how much has been decided in a project, and by whom."""

from collections.abc import Iterator
from heapq import merge
from typing import Literal, NamedTuple, TypeAlias

from langstate.review.events import MACHINE, Step
from langstate.store.sessions import Sessions

Settled: TypeAlias = Literal["confirmed", "accepted"]

_COUNTS = {"confirmed": "decided - stale - accepted", "accepted": "accepted"}
_KEPT = "FROM summaries INDEXED BY summaries_by_project WHERE project = ? AND status != 'rejected'"


class Totals(NamedTuple):
    """Fields, in the sessions that are not rejected. Stale ones count as open."""

    confirmed: int
    accepted: int
    open: int
    reviewed: int  # sessions in which a person has taken a step
    reviewed_fields: int


class Activity(Sessions):
    def totals(self, project: int) -> Totals:
        sql = f"""
            SELECT total({_COUNTS["confirmed"]}), total(accepted), total(fields - decided + stale),
                total(seen), total(seen * fields) {_KEPT}"""
        return Totals(*map(int, self._run(sql, [project]).fetchone()))

    def reviewed_sample(self, project: int, count: int) -> list[int]:
        """Up to that many. Fibonacci hashing takes the same ones each time, from all over."""
        sql = """
            SELECT session FROM summaries INDEXED BY summaries_seen
            WHERE project = :project AND seen AND session NOT IN (
                SELECT session FROM summaries WHERE project = :project AND status = 'rejected')
            ORDER BY (session * 2654435761) % 4294967296 LIMIT :count"""
        return sorted(row[0] for row in self._run(sql, {"project": project, "count": count}))

    def holding(self, project: int, status: Settled, count: int) -> list[str]:
        """The ids of the first sessions that have a field with that status."""
        sql = f"SELECT session {_KEPT} AND {_COUNTS[status]} LIMIT ?"
        return list(map(self.name, self._all(sql, project, count)))

    def people_steps(self, project: int) -> Iterator[Step]:
        """Newest first, and read only as far as they are asked for."""
        each = (self.steps_by(project, actor) for actor in self._reviewers(project))
        return merge(*each, key=lambda step: step.seq, reverse=True)

    def _reviewers(self, project: int) -> Iterator[str]:
        sql = "SELECT min(actor) FROM events WHERE project = ? AND actor > ? AND actor != ''"
        actor = MACHINE
        while actor := self._one(sql, project, actor):
            yield actor
