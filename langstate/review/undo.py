"""Which step an undo or a redo reverses. Both take one person's steps, newest first."""

from collections.abc import Iterable

from langstate.errors import InvalidInput
from langstate.review.events import Received, Redone, Step, Undone


def undo(steps: Iterable[Step]) -> Undone:
    undone: dict[str, bool] = {}
    for step in steps:
        if isinstance(step.event, Undone | Redone):
            undone.setdefault(step.event.command, isinstance(step.event, Undone))
        elif not isinstance(step.event, Received) and not undone.get(step.command):
            return Undone(step.command)
    raise InvalidInput("There is nothing of yours to undo.")


def redo(steps: Iterable[Step]) -> Redone:
    """Only undos since the person's last other step can be redone."""
    redone = set()
    for step in steps:
        match step.event:
            case Redone(command):
                redone.add(command)
            case Undone(command) if command not in redone:
                return Redone(command)
            case Undone() | Received():
                pass
            case _:
                break
    raise InvalidInput("There is nothing to redo.")
