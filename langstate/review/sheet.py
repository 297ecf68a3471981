"""A session as it stands: its fields, their statuses, and the record that they add up to."""

from collections.abc import Sequence
from dataclasses import replace
from functools import cached_property
from typing import Literal, TypeAlias

from langstate.reduction.confirmation import BulkConfirmation
from langstate.reduction.policy import Pending, Question, Resolved
from langstate.review.events import Event, Step
from langstate.review.log import Log
from langstate.review.positions import Positions
from langstate.review.staleness import Staleness
from langstate.state import paths
from langstate.state.candidates import Candidate, candidates_of
from langstate.state.evidence import Blank, Dependency, Evidence
from langstate.state.values import Value

FieldStatus: TypeAlias = Literal["missing", "open", "confirmed", "stale"]
SessionStatus: TypeAlias = Literal["open", "complete", "rejected"]
StatusFilter: TypeAlias = Literal["all", "open", "complete", "rejected"]


class Field:
    def __init__(self, sheet: "Sheet", key: str) -> None:
        self._log = log = sheet.log
        self.key = key
        self.path = sheet.positions.path(key)
        self.evidence = {number: log.evidence[number] for number in log.claims.get(key, ())}
        self.decision = log.decision(key)
        self.doubt = self.decision and sheet.staleness.reason(key, self.decision)

    @property
    def status(self) -> FieldStatus:
        if self.decision:
            return "stale" if self.doubt else "confirmed"
        return "open" if self.evidence else "missing"

    @property
    def waits(self) -> bool:
        """Whether it keeps the session open."""
        return self.status in ("open", "stale")

    @property
    def value(self) -> Value:
        return self.decision.choice.value if self.decision else None

    @cached_property
    def candidates(self) -> list[Candidate]:
        return candidates_of(self.evidence.items())

    @property
    def inference(self) -> Evidence | Blank | None:
        """What carries the latest inference."""
        claims = (*reversed(self.evidence.values()), self._log.blanks.get(self.key))
        return next((claim for claim in claims if claim and claim.inference is not None), None)

    @property
    def question(self) -> Question:
        return Question(self.path, self.candidates, list(self._log.mutators))


class Sheet:
    """Computed on demand from a log, and valid until the log grows."""

    def __init__(self, log: Log) -> None:
        self.log = log

    def supposing(self, event: Event) -> "Sheet":
        """The session as it would stand after one more event."""
        steps = [replace(step, reversals=[]) for step in self.log.steps]
        return Sheet(Log([*steps, Step(self.log.head + 1, "", "", "", event)]))

    @cached_property
    def positions(self) -> Positions:
        return Positions(self.log)

    @cached_property
    def dependencies(self) -> Sequence[Dependency]:
        return list(self.log.dependencies)

    @cached_property
    def staleness(self) -> Staleness:
        return Staleness(self.log, self.positions, self.dependencies)

    @cached_property
    def fields(self) -> dict[str, Field]:
        """By key, in the order that they are shown."""
        return {key: Field(self, key) for key in self.positions.in_order(self.log.keys())}

    def field(self, key: str) -> Field:
        """The field, even if it is yet to be added."""
        return self.fields.get(key) or Field(self, key)

    @cached_property
    def decided(self) -> list[Field]:
        return [f for f in self.fields.values() if f.decision] if self.log.rulings else []

    @cached_property
    def status(self) -> SessionStatus:
        if self.log.rejection():
            return "rejected"
        done = self.decided and not any(field.waits for field in self.fields.values())
        return "complete" if done else "open"

    @cached_property
    def flat(self) -> dict[str, Value]:
        """Canonical state by path, with null for "no value"."""
        return {field.path: field.value for field in self.decided}

    @cached_property
    def data(self) -> Value:
        """Canonical state, nested."""
        return paths.nest({path: value for path, value in self.flat.items() if value is not None})

    @cached_property
    def rest(self) -> dict[str, Resolved | Pending]:
        """What "confirm the rest" would do with each open field."""
        verdicts = {
            key: BulkConfirmation().resolve(field.question)
            for key, field in self.fields.items()
            if field.status == "open"
        }
        values = {field.key: field.value for field in self.decided}
        values |= {key: v.value for key, v in verdicts.items() if isinstance(v, Resolved)}
        clash = paths.clashing([key for key, value in values.items() if value is not None])
        held = Pending("it cannot have a value together with a field inside or around it")
        return verdicts | {key: held for key in clash if key in verdicts}
