"""What a person can ask of a session. Each command gives the event that it leads to, or refuses.

Values travel as text, so that no door can round them.
"""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Literal, Self, TypeAlias

from langstate import limits
from langstate.errors import Conflict, InvalidInput
from langstate.reduction.confirmation import ExplicitConfirmation
from langstate.reduction.policy import Resolved
from langstate.review import events
from langstate.review.intake import check_path
from langstate.review.sheet import Field, Sheet
from langstate.state import paths, values


@dataclass(frozen=True)
class Decide:
    """Give a field a value: a candidate's, a typed one, or `null` for "no value"."""

    field: str
    text: str
    kind: values.Kind = "json"
    version: str | None = None
    seen: int | None = None  # the session's last event in the author's view
    type: Literal["decide"] = "decide"

    def event(self, sheet: Sheet) -> events.Decided:
        field = _field(sheet, self.field)
        typed = values.from_text(self.text, self.kind)
        value = values.exact(typed, limits.DEPTH - len(paths.split(field.key)))
        if not (field.decision and values.identity(field.value) == values.identity(value)):
            _expect(sheet, field, self.version)
        answer = ExplicitConfirmation(value).resolve(field.question)
        return _decided(sheet, {field.key: answer}, "single", self.seen)


@dataclass(frozen=True)
class AddField:
    """Give a value to a path that the extractors missed."""

    path: str
    text: str
    kind: values.Kind = "json"
    seen: int | None = None
    type: Literal["add"] = "add"

    def event(self, sheet: Sheet) -> events.Decided:
        if not self.path:
            raise InvalidInput("Give the field a path, such as registrant.phone")
        key = sheet.positions.key(self.path)
        if (field := sheet.field(key)).decision:
            raise InvalidInput(f"{field.path} is already there, as {values.describe(field.value)}")
        return Decide(key, self.text, self.kind, sheet.log.version(key), self.seen).event(sheet)


@dataclass(frozen=True)
class Pick:
    field: str
    json: str
    version: str | None = None


@dataclass(frozen=True)
class ConfirmRest:
    """Confirm, in one step, the first candidates that the author saw."""

    picks: tuple[Pick, ...]
    seen: int | None = None
    type: Literal["rest"] = "rest"

    @classmethod
    def of(cls, sheet: Sheet, version: Callable[[str], str | None]) -> Self:
        sure = ((key, v.value) for key, v in sheet.rest.items() if isinstance(v, Resolved))
        return cls(tuple(Pick(key, values.dumps(value), version(key)) for key, value in sure))

    def event(self, sheet: Sheet) -> events.Decided:
        answers = {}
        for pick in self.picks:
            field = _field(sheet, pick.field)
            _expect(sheet, field, pick.version)
            answer = sheet.rest.get(field.key)
            picked = values.identity(values.loads(pick.json))
            if not isinstance(answer, Resolved) or values.identity(answer.value) != picked:
                raise Conflict(f"{field.path} has changed since you saw it. Look again.")
            answers[field.key] = answer
        if not answers:
            raise InvalidInput("No open field has a clear first candidate.")
        return _decided(sheet, answers, "bulk", self.seen)


@dataclass(frozen=True)
class Reopen:
    field: str
    version: str | None = None
    type: Literal["reopen"] = "reopen"

    def event(self, sheet: Sheet) -> events.Reopened:
        field = _field(sheet, self.field)
        _expect(sheet, field, self.version)
        if not field.decision:
            raise InvalidInput(f"{field.path} is not decided, so there is nothing to reopen")
        return events.Reopened(field.key)


@dataclass(frozen=True)
class Reject:
    note: str
    type: Literal["reject"] = "reject"

    def event(self, sheet: Sheet) -> events.Rejected:
        if not self.note.strip():
            raise InvalidInput("Say why the session is rejected.")
        return events.Rejected(values.exact(self.note))


@dataclass(frozen=True)
class Restore:
    type: Literal["restore"] = "restore"

    def event(self, sheet: Sheet) -> events.Restored:
        if not sheet.log.rejection():
            raise InvalidInput("The session is not rejected.")
        return events.Restored()


Command: TypeAlias = Decide | AddField | ConfirmRest | Reopen | Reject | Restore


def _field(sheet: Sheet, key: str) -> Field:
    if sheet.log.rejection():
        raise InvalidInput("The session is rejected. Restore it to change its fields.")
    check_path(values.exact(key))
    if key not in sheet.fields and len(sheet.fields) >= limits.FIELDS:
        raise InvalidInput(f"a session holds at most {limits.FIELDS:,} fields")
    return sheet.field(paths.standard(key))


def _expect(sheet: Sheet, field: Field, version: str | None) -> None:
    if (changes := sheet.log.changes(field.key)) and changes[-1].command != version:
        now = values.describe(field.value) if field.decision else "open"
        raise Conflict(f"{changes[-1].actor} changed {field.path} before you: it is now {now}.")


def _decided(
    sheet: Sheet, answers: dict[str, Resolved], manner: events.Manner, seen: int | None
) -> events.Decided:
    choices = (events.Choice(key, a.value, a.evidence, a.reason) for key, a in answers.items())
    return events.Decided(tuple(choices), manner, min(seen or sheet.log.head, sheet.log.head))
