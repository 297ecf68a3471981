"""The shape that every reduction policy has."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Protocol

from langstate.schema.shape import Shape
from langstate.state.candidates import Candidate
from langstate.state.values import Value


@dataclass(frozen=True, slots=True)
class Question:
    """One field, as a policy sees it."""

    path: str
    candidates: Sequence[Candidate]  # best first
    mutators: Sequence[str]  # all that ran on the session
    shape: Shape | None = None  # what the schema says of it, if there is one


@dataclass(frozen=True, slots=True)
class Resolved:
    value: Value  # None is "no value"
    evidence: tuple[int, ...]
    reason: str


@dataclass(frozen=True, slots=True)
class Pending:
    reason: str


class Policy(Protocol):
    def resolve(self, question: Question) -> Resolved | Pending:
        """The field's value, or that it stays open, with the reason in plain words."""
