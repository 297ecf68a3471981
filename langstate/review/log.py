"""The fold: a session's events, sorted by what they are about."""

from collections.abc import Iterable, Iterator
from math import inf
from typing import NamedTuple

from langstate.review import events
from langstate.review.events import Choice, Step
from langstate.state import paths
from langstate.state.evidence import Blank, Dependency, Evidence, Source


class Ruling(NamedTuple):
    """What a step did to one field: decided it or, without a choice, reopened it."""

    step: Step
    choice: Choice | None


class Decision(NamedTuple):
    step: Step
    choice: Choice


class Arrival(NamedTuple):
    step: Step
    event: events.Received
    numbers: range  # of the evidence that it brought


class Log:
    """Undone steps stay in it, so it can also tell how things stood at any earlier time."""

    def __init__(self, steps: Iterable[Step] = ()) -> None:
        self.head = 0
        self.steps: list[Step] = []
        self.commands: dict[str, Step] = {}
        self.arrivals: list[Arrival] = []
        self.sources: dict[str, Source] = {}
        self.evidence: list[Evidence] = []
        self.mutators: dict[str, None] = {}
        self.dependencies: dict[Dependency, None] = {}
        self.claims: dict[str, list[int]] = {}  # each field's evidence
        self.blanks: dict[str, Blank] = {}
        self.rulings: dict[str, list[Ruling]] = {}
        self._births: dict[str, list[Step]] = {}  # the steps that brought up each row
        self._verdicts: list[Step] = []
        for step in steps:
            self.apply(step)

    def apply(self, step: Step) -> None:
        self.head = step.seq
        self.steps.append(step)
        self.commands[step.command] = step
        match event := step.event:
            case events.Received():
                self._receive(step, event)
            case events.Decided():
                for choice in event.choices:
                    self.rulings.setdefault(choice.field, []).append(Ruling(step, choice))
                self._note_rows(step, (choice.field for choice in event.choices))
            case events.Reopened():
                self.rulings.setdefault(event.field, []).append(Ruling(step, None))
            case events.Rejected() | events.Restored():
                self._verdicts.append(step)
            case events.Undone() | events.Redone():
                self.commands[event.command].reversals.append(step)

    def keys(self) -> list[str]:
        """Every field that a mutator named or a person added, in order of first mention."""
        added = (
            key
            for key, rulings in self.rulings.items()
            if key not in self.claims and any(ruling.step.stands() for ruling in rulings)
        )
        return [*self.claims, *added]

    def decision(self, key: str, at: float = inf) -> Decision | None:
        for step, choice in reversed(self.rulings.get(key, ())):
            if step.stands(at):
                return Decision(step, choice) if choice else None
        return None

    def changes(self, key: str) -> list[Step]:
        """Every step that bore on the field's decision, with undos and redos, oldest first."""
        steps = (s for step, _ in self.rulings.get(key, ()) for s in (step, *step.reversals))
        return sorted(steps, key=lambda step: step.seq)

    def version(self, key: str) -> str | None:
        """The command that last changed the field's decision."""
        return self.changes(key)[-1].command if key in self.rulings else None

    def rows(self, at: float = inf) -> Iterator[str]:
        return (row for row, steps in self._births.items() if any(s.stands(at) for s in steps))

    def known_rows(self) -> Iterable[str]:
        """All row ids ever given out, so that none is given twice."""
        return self._births.keys()

    def rejection(self) -> events.Rejected | None:
        last = next((step.event for step in reversed(self._verdicts) if step.stands()), None)
        return last if isinstance(last, events.Rejected) else None

    def _receive(self, step: Step, event: events.Received) -> None:
        first = len(self.evidence)
        self.evidence += event.evidence
        self.arrivals.append(Arrival(step, event, range(first, len(self.evidence))))
        self.sources.update((source.id, source) for source in event.sources)
        self.mutators.update(dict.fromkeys(event.mutators))
        self.dependencies.update(dict.fromkeys(event.dependencies))
        keys = {path: paths.standard(path) for path in event.paths}
        for number, claim in enumerate(event.evidence, first):
            self.claims.setdefault(keys[claim.path], []).append(number)
        for blank in event.blanks:
            self.claims.setdefault(keys[blank.path], [])
            self.blanks[keys[blank.path]] = blank
        self._note_rows(step, keys.values())

    def _note_rows(self, step: Step, keys: Iterable[str]) -> None:
        for row in dict.fromkeys(row for key in keys for row in paths.rows(key)):
            self._births.setdefault(row, []).append(step)
