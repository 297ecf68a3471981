"""Change a project's settings: show the effect first, keep a version, and keep every decision."""

import os
from collections import Counter
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any, NamedTuple, TypeAlias, TypedDict, Union

from msgspec.structs import replace

from langstate.review.settings import Configured, Settings
from langstate.review.sheet import Sheet
from langstate.review.summary import summarize
from langstate.schema.schema import OpenAPIReader, Schema
from langstate.schema.typed import standard_locale
from langstate.state import paths, values
from langstate.store.database import Database
from langstate.store.tables import Tables
from langstate.workspace.journal import Journal, find_session

if TYPE_CHECKING:
    from pydantic import BaseModel

SchemaSource: TypeAlias = Union[Schema, str, os.PathLike[str], Mapping[str, Any], "type[BaseModel]"]

_SAMPLE = 400
_BATCH = 100


class Changes(TypedDict, total=False):
    schema: SchemaSource | None
    rules: Iterable[str]
    locale: str | None


class Version(NamedTuple):
    settings: Settings
    actor: str
    time: str


def as_schema(source: SchemaSource | None) -> Schema | None:
    if source is None or isinstance(source, Schema):
        return source
    if isinstance(source, type):
        return Schema.from_model(source)
    return (
        Schema.from_document(source)
        if isinstance(source, Mapping)
        else OpenAPIReader().read(source)
    )


@dataclass
class Effect:
    """What new settings would do to the sessions that were looked at."""

    looked_at: int = 0
    total: int = 0
    reopened: int = 0
    completed: int = 0
    stale: int = 0
    broken: int = 0  # sessions that break a rule
    outside: Counter[str] = field(default_factory=Counter)
    examples: list[str] = field(default_factory=list)

    def __str__(self) -> str:
        share = "all" if self.looked_at == self.total else f"a sample of {self.looked_at:,} of"
        lines = [
            f"Looked at {share} {self.total:,} sessions.",
            f"Decisions that turn stale: {self.stale:,}. Every decision is kept.",
            f"Sessions that reopen: {self.reopened:,}. Sessions that complete: {self.completed:,}.",
        ]
        if self.broken:
            lines.append(f"Sessions that break a rule: {self.broken:,}.")
        if self.outside:
            common = (f"{path} ({count:,})" for path, count in self.outside.most_common(8))
            lines.append(f"Paths outside the schema: {', '.join(common)}.")
        return "\n".join([*lines, *(f"For example, {example}" for example in self.examples[:4])])

    def add(self, session_id: str, old: Sheet, new: Sheet) -> None:
        self.looked_at += 1
        self.reopened += (old.status, new.status) == ("complete", "open")
        self.completed += (old.status, new.status) == ("open", "complete")
        stale = [f for f in new.decided if f.doubt and not old.field(f.key).doubt]
        broken = [check for check in new.checks if check.state == "broken"]
        self.stale += len(stale)
        self.broken += bool(broken)
        self.outside.update({paths.pattern(f.path) for f in new.fields.values() if f.outside})
        self.examples += [f"{session_id}, {f.path}: {f.doubt}" for f in stale[:1]]
        self.examples += [f"{session_id}, {c.rule.text}: {c.detail}" for c in broken[:1]]


class Change:
    def __init__(self, db: Database, project: int, changes: Changes) -> None:
        self._db, self._project = db, project
        self._changes: dict[str, Any] = {}
        if "schema" in changes:
            schema = as_schema(changes["schema"])
            self._changes |= {
                "schema": schema.document if schema else None,
                "root": schema.name if schema else "",
                "notes": tuple(schema.notes) if schema else (),
            }
        if "rules" in changes:
            rules = (
                changes["rules"].splitlines()
                if isinstance(changes["rules"], str)
                else changes["rules"]
            )
            self._changes["rules"] = tuple(dict.fromkeys(filter(None, map(str.strip, rules))))
        if "locale" in changes:
            self._changes["locale"] = (
                standard_locale(changes["locale"]) if changes["locale"] else None
            )
        if unknown := changes.keys() - Changes.__annotations__.keys():
            raise TypeError(f"there is no setting {unknown.pop()!r}")

    def preview(self) -> Effect | None:
        """None, if it changes nothing. Sessions with decisions are looked at first."""
        with self._db.reading() as tables:
            if not (stored := self._proposed(tables)):
                return None
            settings, project = Settings(stored), self._project
            ids = tables.sample(project, _SAMPLE, decided=True) + tables.sample(project, _SAMPLE)
            effect = Effect(total=sum(tables.tallies(project).values()))
            for session_id in dict.fromkeys(ids):
                old = Journal(tables, project, session_id).sheet
                effect.add(session_id, old, Sheet(old.log, settings))
        return effect

    def apply(self, by: str = "", progress: Callable[[float], object] | None = None) -> None:
        with self._db.writing() as tables:
            self.store(tables, by)
        catch_up(self._db, self._project, progress)

    def store(self, tables: Tables, by: str) -> None:
        if stored := self._proposed(tables):
            tables.configure(self._project, stored, by)

    def _proposed(self, tables: Tables) -> Configured | None:
        current = tables.settings(self._project).stored
        stored = replace(current, **self._changes)
        if values.encode(stored) == values.encode(current):
            return None
        Settings(stored).verify()
        return stored


def catch_up(db: Database, project: int, progress: Callable[[float], object] | None = None) -> None:
    """Bring the summaries in line with the settings, in short steps. Resumes after a crash."""
    with db.reading() as tables:
        version, total = tables.settings(project).version, sum(tables.tallies(project).values())
        if tables.summarized(project) >= version:
            return None
    after = done = 0
    while True:
        with db.reading() as tables:
            ids = tables.outdated(project, version, after, _BATCH)
            sheets = {session_id: Journal(tables, project, session_id).sheet for session_id in ids}
            after = find_session(tables, project, ids[-1]) if ids else after
        summaries = {session_id: summarize(sheet) for session_id, sheet in sheets.items()}
        with db.writing() as tables:
            if not ids or tables.settings(project).version != version:  # newer ones take over
                return tables.mark_summarized(project, version)
            for session_id, summary in summaries.items():
                if tables.head(project, session_id) == sheets[session_id].log.head:
                    tables.summarize(
                        project, find_session(tables, project, session_id), summary, None
                    )
        done += len(ids)
        if progress:
            progress(min(done / total, 1))
