"""The queries on how much has been decided in a project, and by whom."""

from collections.abc import Iterator
from heapq import merge
from typing import NamedTuple

from langstate.review.events import MACHINE, Step
from langstate.store.projects import Projects


class Totals(NamedTuple):
    """Over the sessions that are not rejected. A stale field is not settled."""

    fields: int
    settled: int
    reviewed: int  # sessions in which a person has taken a step
    reviewed_fields: int
    reviewed_settled: int


class Activity(Projects):
    def totals(self, project: int) -> Totals:
        sql = """
            SELECT total(fields), total(decided - stale),
                total(seen), total(seen * fields), total(seen * (decided - stale))
            FROM summaries INDEXED BY summaries_by_project
            WHERE project = ? AND status != 'rejected'"""
        return Totals(*map(int, self._run(sql, [project]).fetchone()))

    def reviewed_sample(self, project: int, count: int) -> list[int]:
        """Up to that many. Fibonacci hashing takes the same ones each time, from all over."""
        sql = """
            SELECT session FROM summaries INDEXED BY summaries_seen
            WHERE project = :project AND seen AND session NOT IN (
                SELECT session FROM summaries WHERE project = :project AND status = 'rejected')
            ORDER BY (session * 2654435761) % 4294967296 LIMIT :count"""
        return sorted(row[0] for row in self._run(sql, {"project": project, "count": count}))

    def left_to_policies(self, project: int, count: int) -> list[int]:
        """Sessions that have decisions, and none by a person."""
        sql = "SELECT session FROM summaries WHERE project = ? AND decided AND NOT seen LIMIT ?"
        return self._all(sql, project, count)

    def people_steps(self, project: int) -> Iterator[Step]:
        """Newest first, and read only as far as they are asked for."""
        each = (self.steps_by(project, actor) for actor in self._reviewers(project))
        return merge(*each, key=lambda step: step.seq, reverse=True)

    def _reviewers(self, project: int) -> Iterator[str]:
        sql = "SELECT min(actor) FROM events WHERE project = ? AND actor > ? AND actor != ''"
        actor = MACHINE
        while actor := self._one(sql, project, actor):
            yield actor
