"""All of the queries together, with those on the database as a whole."""

from typing import Any

from langstate.review.summary import Summary
from langstate.store.accounts import Accounts
from langstate.store.activity import Activity
from langstate.store.audits import Audits
from langstate.store.feed import Feed
from langstate.store.queue import Queue


class Tables(Accounts, Activity, Audits, Feed, Queue):
    """The database within one transaction."""

    def identity(self) -> str:
        return str(self._one("SELECT id FROM identity"))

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
