"""A session as the two states of the specification."""

from copy import deepcopy
from typing import Any, TypeVar

from langstate.review.fields import Field
from langstate.review.sheet import Sheet
from langstate.state.canonical import CanonicalState
from langstate.state.interpretive import InterpretiveState
from langstate.state.models import Inference, InterpretiveFieldState, ValueConfidence
from langstate.state.shared import State

_S = TypeVar("_S", bound=State[Any])


def canonical(sheet: Sheet) -> CanonicalState:
    """Undecided fields are there too, and hold `None`."""
    state = CanonicalState()
    for field in sheet.fields.values():
        state.set_field(field.path, deepcopy(field.value))
    return _linked(state, sheet)


def interpretive(sheet: Sheet) -> InterpretiveState:
    state = InterpretiveState()
    for field in sheet.fields.values():
        state.set_field(field.path, belief(field))
    return _linked(state, sheet)


def belief(field: Field) -> InterpretiveFieldState:
    values = [
        ValueConfidence(value=deepcopy(candidate.value), confidence=candidate.confidence or 0.0)
        for candidate in field.candidates
    ]
    if not (claim := field.inference):
        return InterpretiveFieldState(values=values)
    inference = Inference(
        content=claim.inference or "", mutator_id=claim.mutator_id, message_id=claim.message_id
    )
    return InterpretiveFieldState(inference=inference, values=values)


def _linked(state: _S, sheet: Sheet) -> _S:
    path = sheet.positions.path
    for dependency in sheet.links.hyperedges:
        state.add_dependency(map(path, dependency.sources), path(dependency.target))
    return state
