"""Candidates: a field's evidence, grouped by value and put in order."""

from collections.abc import Hashable, Iterable, Sequence
from dataclasses import dataclass

from langstate.state import values
from langstate.state.evidence import Evidence


@dataclass(frozen=True, slots=True)
class Candidate:
    value: values.Value  # None is a vote for "no value"
    evidence: dict[int, Evidence]  # by its number in the session
    confidence: float | None
    mutators: tuple[str, ...]  # those that gave this very value
    support: int  # how many mutators agree, whatever their case and spacing

    @property
    def negative(self) -> bool:
        return (self.confidence or 0) < 0

    @property
    def rank(self) -> tuple[float, int]:
        return (self.confidence or 0, self.support)


def candidates_of(evidence: Iterable[tuple[int, Evidence]]) -> list[Candidate]:
    """Best first: by confidence, then by how many mutators agree, then as first seen."""
    groups: dict[Hashable, dict[int, Evidence]] = {}
    voices: dict[Hashable, set[str | None]] = {}
    for number, claim in evidence:
        groups.setdefault(values.identity(claim.value), {})[number] = claim
        agreeing = voices.setdefault(values.gist(claim.value), set())
        if not claim.against:
            agreeing.add(claim.mutator_id)

    def candidate(claims: dict[int, Evidence]) -> Candidate:
        value = next(iter(claims.values())).value
        backing = [claim for claim in claims.values() if not claim.against]
        scores = [c.confidence for c in backing or claims.values() if c.confidence is not None]
        mutators = tuple(dict.fromkeys(claim.mutator_id or "" for claim in backing))
        support = len(voices[values.gist(value)])
        return Candidate(value, claims, max(scores, default=None), mutators, support)

    found = map(candidate, groups.values())
    return sorted(found, key=lambda each: (each.rank, len(each.mutators)), reverse=True)


def tied(candidates: Sequence[Candidate]) -> bool:
    """Whether the best candidate has a rival of equal rank. Another spelling is no rival."""
    return any(
        other.rank == candidates[0].rank
        and values.gist(other.value) != values.gist(candidates[0].value)
        for other in candidates[1:]
    )
