"""Candidates: a field's evidence, grouped by value and put in order."""

from collections.abc import Callable, Hashable, Iterable, Sequence
from dataclasses import dataclass
from itertools import starmap

from langstate.state import values
from langstate.state.evidence import Evidence


@dataclass(frozen=True, slots=True)
class Candidate:
    value: values.Value  # None is a vote for "no value"
    evidence: dict[int, Evidence]  # by its number in the session
    confidence: float | None
    mutators: tuple[str, ...]  # those that gave this very value
    support: int  # how many mutators agree, whatever their case and spacing
    ambiguous: bool = False  # some of its evidence can also be read as another value
    problem: str | None = None  # why it cannot be confirmed

    @property
    def negative(self) -> bool:
        return (self.confidence or 0) < 0

    @property
    def rank(self) -> tuple[float, int]:
        return (self.confidence or 0, self.support)


def candidates_of(
    evidence: Iterable[tuple[int, Evidence]],
    readings: Callable[[values.Value], list[values.Value]],
    problem: Callable[[values.Value], str | None],
) -> list[Candidate]:
    """Best first: by confidence, then by how many mutators agree, then as first seen."""
    groups: dict[Hashable, tuple[values.Value, dict[int, Evidence]]] = {}
    voices: dict[Hashable, set[str | None]] = {}
    unclear = set()
    for number, claim in evidence:
        meanings = readings(claim.value)
        unclear.update([number] if len(meanings) > 1 else [])
        for value in meanings:
            groups.setdefault(values.identity(value), (value, {}))[1][number] = claim
            agreeing = voices.setdefault(values.gist(value), set())
            if not claim.against:
                agreeing.add(claim.mutator_id)

    def candidate(value: values.Value, claims: dict[int, Evidence]) -> Candidate:
        backing = [claim for claim in claims.values() if not claim.against]
        scores = [c.confidence for c in backing or claims.values() if c.confidence is not None]
        mutators = tuple(dict.fromkeys(claim.mutator_id or "" for claim in backing))
        support = len(voices[values.gist(value)])
        confidence, ambiguous = max(scores, default=None), not unclear.isdisjoint(claims)
        return Candidate(value, claims, confidence, mutators, support, ambiguous, problem(value))

    found = starmap(candidate, groups.values())
    return sorted(found, key=lambda each: (each.rank, len(each.mutators)), reverse=True)


def tied(candidates: Sequence[Candidate]) -> bool:
    """Whether the best candidate has a rival of equal rank. Another spelling is no rival."""
    return any(
        other.rank == candidates[0].rank
        and values.gist(other.value) != values.gist(candidates[0].value)
        for other in candidates[1:]
    )
