"""Fill a project with made-up deliveries, and simulate reviews and an audit of them."""

from collections.abc import Iterator, Mapping
from datetime import UTC, datetime, timedelta
from itertools import repeat
from random import Random
from uuid import uuid4

from langstate.review.commands import Decide
from langstate.review.events import MACHINE, Step
from langstate.review.intake import Intake
from langstate.review.log import Log
from langstate.review.sheet import Sheet
from langstate.review.summary import search_text, summarize
from langstate.state import values
from langstate.store.tables import Tables
from langstate.workspace.deliveries import Delivery, make_deliveries
from langstate.workspace.journal import find_session
from langstate.workspace.project import Project

REVIEWED, AUDITS = 150, 700  # sessions, and questions

_REVIEWERS = [f"simulated reviewer {number}" for number in (1, 2, 3)]
_AUDITOR = "simulated auditor"


def simulate_reviews(project: Project) -> None:
    """Give an empty project its sessions and two weeks of reviews, all or nothing."""
    number, rng = project._number, Random(0)
    today = datetime.now(UTC).replace(hour=9, minute=0, second=0)
    fortnight = (today - timedelta(back) for back in range(15, 0, -1))
    start, *workdays = (day for day in fortnight if day.weekday() < 5)
    shifts = {day: (rng.choice(_REVIEWERS), _ticks(day, rng)) for day in workdays}
    with project._db.writing() as tables:
        if tables.tallies(number):
            return
        deliveries = make_deliveries()
        for delivery in deliveries:
            _receive(tables, number, delivery, start)
        days = sorted(rng.choices(workdays, k=REVIEWED))
        for (record, truth), day in zip(deliveries, days, strict=False):
            _answer(tables, number, record.id, truth, *shifts[day])


def simulate_audit(project: Project) -> None:
    """Draw an audit and answer it, unless that has been done. The answers are all or nothing."""
    with project._db.reading() as tables:
        if any(tables.steps_by(project._number, _AUDITOR)):
            return
    questions = project.audit_sample(AUDITS, seed=0)
    truths = {record.id: truth for record, truth in make_deliveries()}
    with project._db.writing() as tables:
        # An answer counts only if it is later than the draw, so these cannot be spread out.
        time = repeat(datetime.now(UTC) + timedelta(milliseconds=1))
        for session_id, path in questions:
            if truth := truths.get(session_id):
                _answer(tables, project._number, session_id, {path: truth[path]}, _AUDITOR, time)


def _receive(tables: Tables, project: int, delivery: Delivery, time: datetime) -> None:
    record, settings, log = delivery.record, tables.settings(project), Log()
    session = tables.add_session(project, record.id)
    event = Intake(log, settings.schema).receive(record)
    assert event
    log.apply(tables.append(project, session, Step(0, "simulated", MACHINE, _stamp(time), event)))
    tables.summarize(project, session, summarize(Sheet(log, settings)), search_text(record.id, log))


def _answer(
    tables: Tables,
    project: int,
    session_id: str,
    answers: Mapping[str, values.Value],
    reviewer: str,
    times: Iterator[datetime],
) -> None:
    session = find_session(tables, project, session_id)
    sheet = Sheet(Log(tables.steps(session)), tables.settings(project))
    events = [Decide(path, values.dumps(value)).event(sheet) for path, value in answers.items()]
    for event in events:
        step = Step(0, uuid4().hex, reviewer, _stamp(next(times)), event)
        sheet = sheet.after(tables.append(project, session, step))
    tables.summarize(project, session, summarize(sheet), None)


def _ticks(time: datetime, rng: Random) -> Iterator[datetime]:
    while True:
        time += timedelta(seconds=rng.lognormvariate(1.2, 0.6))
        yield time


def _stamp(time: datetime) -> str:
    return time.isoformat(timespec="milliseconds")
