"""Import: check all of the input first, then commit it in short batches."""

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, NamedTuple, Self
from uuid import uuid4

from langstate.errors import BadRecords, InvalidInput
from langstate.formats.inputs import Input
from langstate.formats.reading import Reader, Reading
from langstate.review.events import MACHINE, Step
from langstate.review.intake import Intake, check_fits
from langstate.review.log import Log
from langstate.review.reducing import Reduction
from langstate.review.sheet import Sheet
from langstate.review.summary import Summary, search_text, summarize
from langstate.schema.schema import Schema
from langstate.state.evidence import Record
from langstate.store.database import Database
from langstate.store.staging import Staged, Staging
from langstate.store.tables import Tables, now
from langstate.workspace.configuring import Change
from langstate.workspace.effect import Effect
from langstate.workspace.runs import RunReport, catch_up, new_run
from langstate.workspace.sweeping import OnProgress

_BATCH = 6000  # pieces of evidence in one transaction; a session counts for a few more
_LISTED = 100
_SAMPLE = 5


@dataclass
class ImportReport:
    """Sessions that are new, added to, or already there as they are; and the bad records."""

    new: int = 0
    updated: int = 0
    unchanged: int = 0
    merged: int = 0  # records that share their id with an earlier one in the same import
    bad: int = 0
    problems: list[str] = field(default_factory=list)  # the first hundred
    ignored: set[str] = field(default_factory=set)  # keys that were not read
    sample: list[Record] = field(default_factory=list)
    run: RunReport = field(default_factory=lambda: RunReport(new_run()))  # of the project's policy

    def __str__(self) -> str:
        others = {
            "updated": self.updated,
            "already there": self.unchanged,
            "merged by id": self.merged,
            "bad": self.bad,
        }
        parts = [f"{self.new:,} new session{'' if self.new == 1 else 's'}"]
        return ", ".join(parts + [f"{count:,} {what}" for what, count in others.items() if count])


class _Addition(NamedTuple):
    session_id: str
    head: int  # of the stored session that it was worked out for
    steps: list[Step]
    summary: Summary
    text: str


class Import:
    """`schema` becomes the project's when the import is committed."""

    def __init__(self, db: Database, project: str, reader: Reader, schema: Schema | None) -> None:
        self._db, self.project, self.reader, self.schema = db, project, reader, schema
        self._staging = Staging()
        self._command = uuid4().hex
        self.report = ImportReport(ignored=reader.ignored)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def close(self) -> None:
        self._staging.close()

    def check(self, inputs: Sequence[Input], progress: OnProgress | None = None) -> ImportReport:
        """Read everything, and report what committing it would do. Nothing is stored yet."""

        def readings() -> Iterator[Reading]:
            total, done = sum(source.size for source in inputs) or 1, 0
            for source in inputs:
                for number, reading in enumerate(self.reader.read(source)):
                    yield reading
                    if progress and number % 500 == 0:
                        progress(min((done + reading.position) / total, 1))
                done += source.size

        return self._check(readings())

    def check_records(self, records: Iterable[Mapping[str, Any]]) -> ImportReport:
        return self._check(self.reader.read_objects(records))

    def sessions(self) -> list[str]:
        """The ids of all that were checked."""
        return self._staging.ids()

    def effect(self) -> Effect | None:
        """What the schema would do to the sessions that the project already has."""
        with self._db.reading() as tables:
            project = tables.project(self.project)
        return (
            Change(self._db, project, {"schema": self.schema}).preview()
            if project and self.schema
            else None
        )

    def commit(self, *, skip_bad: bool = False, progress: OnProgress | None = None) -> ImportReport:
        """Store what was checked. After a crash, the same import finishes the job."""
        if self.report.bad and not skip_bad:
            raise BadRecords(self.report.problems, self.report.bad)
        with self._db.writing() as tables:
            project = tables.add_project(self.project)
            if self.schema:
                Change(self._db, project, {"schema": self.schema}).store(tables, MACHINE)
            if (plan := tables.settings(project).plan).active:
                tables.add_run(project, self.report.run.id, MACHINE, plan)
        catch_up(self._db, project)
        total, done = self._staging.count(), 0
        for batch in _batches(self._staging.sessions()):
            # The slow part holds no lock, which leaves reviewers room to save between batches.
            with self._db.reading() as tables:
                changes = [self._addition(tables, project, group) for group in batch]
            with self._db.writing() as tables:
                version = tables.settings(project).version
                for group, change in zip(batch, changes, strict=True):
                    head = tables.last_seq(tables.session(project, change.session_id))
                    if (head, version) != (change.head, change.summary.settings):
                        change = self._addition(tables, project, group)
                    self._store(tables, project, change)
            done += len(batch)
            if progress:
                progress(done / total)
        return self.report

    def _check(self, readings: Iterable[Reading]) -> ImportReport:
        report, empty = self.report, Log()
        with self._db.reading() as tables:
            project = tables.project(self.project) or 0
            for where, record, _ in readings:
                try:
                    if isinstance(record, InvalidInput):
                        raise record
                    check_fits(empty, record)
                except InvalidInput as error:
                    self._note(where, error)
                    continue
                self._staging.add(where, record, bool(tables.session(project, record.id)))
                if len(report.sample) < _SAMPLE:
                    report.sample.append(record)
            for group in self._staging.sessions(merging_only=True):
                log, stored = self._merged(tables, project, group, self._drop)
                report.merged += len(group) - 1
                report.updated += 0 < stored < len(log.steps)
                report.unchanged += stored == len(log.steps)
        report.new = self._staging.count() - report.updated - report.unchanged
        return report

    def _merged(
        self,
        tables: Tables,
        project: int,
        group: list[Staged],
        on_bad: Callable[[Staged, InvalidInput], None],
    ) -> tuple[Log, int]:
        """The session's log with the records added, and how many of its steps are stored."""
        number = tables.session(project, group[0].record.id)
        log = Log(tables.steps(number) if number else ())
        stored, intake = len(log.steps), Intake(log, self.schema or tables.settings(project).schema)
        for staged in group:
            try:
                if event := intake.receive(staged.record):
                    log.apply(Step(log.head + 1, self._command, MACHINE, now(), event))
            except InvalidInput as error:
                on_bad(staged, error)
        return log, stored

    def _addition(self, tables: Tables, project: int, group: list[Staged]) -> _Addition:
        session_id = group[0].record.id
        log, stored = self._merged(tables, project, group, _interrupt)
        head = log.steps[stored - 1].seq if stored else 0
        sheet, run = Sheet(log, tables.settings(project)), self.report.run
        news = len(log.steps) > stored and (sheet.settings.plan.active or log.accepted)
        if news and (event := run.add(Reduction(sheet, asked=True))):
            sheet = sheet.after(Step(log.head + 1, run.id, MACHINE, now(), event))
        summary = summarize(sheet)
        return _Addition(
            session_id, head, log.steps[stored:], summary, search_text(session_id, log)
        )

    def _store(self, tables: Tables, project: int, change: _Addition) -> None:
        if not change.steps:
            return
        known = change.head and tables.session(project, change.session_id)
        session = known or tables.add_session(project, change.session_id)
        for step in change.steps:
            tables.append(project, session, step)
        tables.summarize(project, session, change.summary, change.text)

    def _drop(self, staged: Staged, error: InvalidInput) -> None:
        self._note(staged.where, error)
        self._staging.drop(staged)

    def _note(self, where: str, error: InvalidInput) -> None:
        self.report.bad += 1
        if len(self.report.problems) < _LISTED:
            self.report.problems.append(f"{where}, {error}")


def _interrupt(staged: Staged, error: InvalidInput) -> None:
    raise InvalidInput(
        f"{staged.where}, {error}. The session changed during this import, which stopped here."
    )


def _batches(groups: Iterable[list[Staged]]) -> Iterator[list[list[Staged]]]:
    batch, size = [], 0
    for group in groups:
        batch.append(group)
        for staged in group:
            text = sum(len(source.text) for source in staged.record.sources)
            size += len(staged.record.evidence) + 10 + text // 500
        if size >= _BATCH:
            yield batch
            batch, size = [], 0
    if batch:
        yield batch
