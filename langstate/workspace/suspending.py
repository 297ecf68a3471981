"""Suspend a certificate when a spot check fails, or a new mutator turns up."""

from collections.abc import Iterable
from random import Random

from msgspec.structs import replace

from langstate.reduction.certified import Audit, Certificate
from langstate.review.events import MACHINE, Decided, Rejected
from langstate.review.settings import Settings
from langstate.review.sheet import Sheet
from langstate.review.vouching import vouched
from langstate.store.database import Database
from langstate.store.events import now
from langstate.store.tables import Tables
from langstate.workspace.questions import Reading, draw_spot_check
from langstate.workspace.runs import catch_up


def in_force(settings: Settings) -> Certificate | None:
    """The certificate that later imports go by."""
    live = (c for c in settings.certificates if c.threshold is not None and not c.suspended)
    return next(live, None)


def spot_checks(tables: Tables, project: int) -> list[Audit]:
    certificate = in_force(tables.settings(project))
    return [a for a in tables.audits(project) if certificate and a.checks == certificate.audit.id]


def spot_checks_due(db: Database, project: int, random: Random) -> int:
    """Draws them first, from the sessions that have come since the last draw."""
    with db.reading() as tables:
        certificate = in_force(tables.settings(project))
    if not certificate:
        return 0
    draw_spot_check(db, project, certificate, random)
    _check_spots(db, project)
    with db.reading() as tables:
        settings = tables.settings(project)
        readings = (Reading(tables, project, a, settings) for a in spot_checks(tables, project))
        return sum(q.state == "open" for reading in readings for q in reading.questions())


def _check_spots(db: Database, project: int) -> None:
    """If they fail, what it accepted in later imports is withdrawn. Every answer counts here."""
    with db.reading() as tables:
        settings, wrong = tables.settings(project), list[bool]()
        if not (certificate := in_force(settings)):
            return
        for audit in spot_checks(tables, project):
            reading = Reading(tables, project, audit, settings)
            for q in (q for q in reading.questions() if q.state != "open"):
                then = reading.sheet(q.session).as_of(audit.until).log
                wrong.append(q.refutes(vouched(then, certificate.audit).get(q.key)))
    if any(wrong):
        from langstate.quality.sequential import drifted  # numpy is slow to load

        if drifted(wrong, certificate.max_error):
            why = f"spot checks found {sum(wrong):,} of {len(wrong):,} wrong"
            _suspend(db, project, certificate, why, certificate.audit.until)


def after_step(db: Database, project: int, sheet: Sheet, command: str) -> None:
    """Look at the spot checks as soon as a person has overruled a later acceptance."""
    certificate, event = in_force(sheet.settings), sheet.log.commands[command].event
    if certificate and sheet.log.updated > certificate.audit.until:
        accepted = vouched(sheet.log, certificate.audit)
        choices = event.choices if isinstance(event, Decided) else ()
        overruled = any(accepted.get(c.field, c.value) != c.value for c in choices)
        if overruled or (accepted and isinstance(event, Rejected)):
            spot_checks_due(db, project, Random())


def meet(db: Database, project: int, mutators: Iterable[str]) -> None:
    """Call it before their evidence is stored."""
    with db.reading() as tables:
        certificate = in_force(tables.settings(project))
    if certificate and (new := set(mutators).difference(*certificate.panels)):
        _suspend(db, project, certificate, f"“{min(new)}” is a new extractor", now())


def switch_off(db: Database, project: int) -> None:
    with db.writing() as tables:
        stored = tables.settings(project).stored
        idle = tuple(
            Certificate(c.audit, c.max_error, None, suspended=c.suspended, expires=c.expires)
            for c in stored.certificates
        )
        if idle != stored.certificates:
            tables.configure(project, replace(stored, certificates=idle), db.person.name)
    catch_up(db, project)


def _suspend(db: Database, project: int, certificate: Certificate, why: str, expires: str) -> None:
    with db.writing("viewer") as tables:
        stored = tables.settings(project).stored
        if certificate in stored.certificates:
            suspended = replace(certificate, suspended=why, expires=expires)
            all_now = tuple(suspended if c == certificate else c for c in stored.certificates)
            tables.configure(project, replace(stored, certificates=all_now), MACHINE)
    catch_up(db, project)
