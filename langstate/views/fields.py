"""One field, as the desk shows it."""

from collections.abc import Iterator

from msgspec import Struct

from langstate.reduction.policy import Pending, Resolved
from langstate.review.sheet import Field, FieldStatus, Sheet
from langstate.state import paths, values
from langstate.state.candidates import Candidate
from langstate.state.locating import Locator, Span
from langstate.views.labels import label, shown
from langstate.views.marks import Owner


class ValueView(Struct, omit_defaults=True):
    json: str  # its identity in commands
    shown: str
    text: str  # for the editor
    kind: values.Kind


class CandidateView(ValueView, omit_defaults=True):
    confidence: float | None = None
    score: str = ""
    mutators: str = ""
    agreement: str = ""
    quote: str | None = None
    warning: str | None = None


class FieldView(Struct, omit_defaults=True):
    key: str
    path: str
    group: str
    label: str
    status: FieldStatus
    waits: bool
    version: str | None
    candidates: list[CandidateView]
    value: ValueView | None = None
    by: str | None = None
    doubt: str | None = None
    inference: tuple[str, str] | None = None  # what, and whose
    sure: bool = False  # "confirm the rest" would take the first candidate
    held: str | None = None  # or why it would not


class FieldViews:
    """Makes the views of a sheet's fields, and collects where their values stand in the sources."""

    def __init__(self, sheet: Sheet, reviewer: str) -> None:
        self._sheet, self._reviewer = sheet, reviewer
        self._locator = Locator(sheet.log.sources)
        self._messages = {source: n for n, source in enumerate(sheet.log.sources, 1)}
        self.marks: list[tuple[Span, Owner]] = []

    def view(self, field: Field) -> FieldView:
        offered = [c.value for c in field.candidates]
        mixed = len({values.kind_of(v) for v in (*offered, field.value) if v is not None}) > 1
        verdict = self._sheet.rest.get(field.key)
        view = FieldView(
            field.key,
            field.path,
            *_heading(field.path),
            field.status,
            field.waits,
            self._sheet.log.version(field.key),
            [self._candidate(field, candidate, mixed) for candidate in field.candidates],
            doubt=field.doubt,
            sure=isinstance(verdict, Resolved),
            held=verdict.reason if isinstance(verdict, Pending) else None,
        )
        if field.decision:
            view.value = ValueView(*_value(field.value, mixed))
            actor = field.decision.step.actor
            view.by = "you" if actor == self._reviewer else actor
            if field.value is not None and not field.decision.choice.evidence:
                owner = (field.key, view.value.json)
                self.marks += ((span, owner) for span in self._locator.find(view.value.text))
        if claim := field.inference:
            message = self._messages.get(claim.message_id or "")
            whose = (claim.mutator_id, f"message {message}" if message else claim.message_id)
            view.inference = (claim.inference or "", " · ".join(filter(None, whose)))
        return view

    def _candidate(self, field: Field, candidate: Candidate, mixed: bool) -> CandidateView:
        view = CandidateView(*_value(candidate.value, mixed), confidence=candidate.confidence)
        claims = candidate.evidence.values()
        spans = list({span: None for claim in claims for span in self._locator.locate(claim)})
        self.marks += ((span, (field.key, view.json)) for span in spans)
        if spans and values.gist(words := self._locator.words(spans[0])) != values.gist(view.text):
            view.quote = words
        ran = len(self._sheet.log.mutators)
        view.agreement = f"{candidate.support} of {ran}" if ran > 1 else ""
        against = [f"{claim.mutator_id} is against" for claim in claims if claim.against]
        view.mutators = ", ".join(dict.fromkeys((*candidate.mutators, *against)))
        view.score = "no score" if view.confidence is None else f"{view.confidence:.0%}"
        view.warning = next(self._warnings(candidate, spans), None)
        return view

    def _warnings(self, candidate: Candidate, spans: list[Span]) -> Iterator[str]:
        if candidate.negative:
            yield "evidence against"
        quotable = candidate.value != "" and values.kind_of(candidate.value) in ("text", "number")
        if self._messages and not spans and candidate.value is not None and quotable:
            yield "not found in source"


def _value(value: values.Value, quoted: bool) -> tuple[str, str, str, values.Kind]:
    text = "" if value is None else values.as_text(value)
    return values.dumps(value), shown(value, quoted), text, values.kind_of(value)


def _heading(path: str) -> tuple[str, str]:
    """The group that a field is listed under, and its label there. A list is one group."""
    segments = paths.split(path)
    rows = (at for at, segment in enumerate(segments) if isinstance(segment, int))
    cut = next(rows, len(segments) - 1)
    return " · ".join(map(label, segments[:cut])), " · ".join(map(label, segments[cut:]))
