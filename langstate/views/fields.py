"""One field, as the desk shows it."""

from collections.abc import Iterator

from msgspec import Struct

from langstate.reduction.policy import Pending, Resolved
from langstate.review.fields import Field, FieldStatus
from langstate.review.history import provenance
from langstate.review.reducing import explain
from langstate.review.sheet import Sheet
from langstate.state import paths, values
from langstate.state.candidates import Candidate
from langstate.state.locating import Locator, Span
from langstate.views.editors import EditorView, editor_view
from langstate.views.labels import labels, shown
from langstate.views.marks import Owner
from langstate.views.tables import column_of, row_of


class ValueView(Struct, omit_defaults=True):
    json: str  # its identity in commands
    shown: str
    text: str  # for the editor
    kind: values.Kind
    problem: str | None = None  # why it cannot be confirmed


class CandidateView(ValueView, omit_defaults=True):
    confidence: float | None = None
    score: str = ""
    mutators: str = ""
    agreement: str = ""
    quote: str | None = None
    original: str | None = None  # the extractor's text, where it was read as another type
    warning: str | None = None
    fixes: bool = False  # it would satisfy a broken rule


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
    policy: str | None = None  # that accepted it
    left_open: str | None = None  # why the policy did not
    sure_in_row: bool = False
    folded: bool = False
    disputed: bool = False
    required: bool = False
    outside: bool = False
    help: str | None = None
    editor: EditorView | None = None
    row: str | None = None
    column: str | None = None
    alike: bool = False  # in a list of many sessions, others have the same first candidate
    checks: list[str] = []  # the rules that it takes part in breaking


class FieldViews:
    """Makes the views of a sheet's fields, and collects where their values stand in the sources."""

    def __init__(self, sheet: Sheet, reviewer: str) -> None:
        self._sheet, self._reviewer = sheet, reviewer
        self._locator = Locator(sheet.log.sources)
        self._messages = {source: n for n, source in enumerate(sheet.log.sources, 1)}
        self.marks: list[tuple[Span, Owner]] = []
        self._in_rows = {k: v for row in sheet.rows for k, v in sheet.rest_of_row(row).items()}
        self._verdicts = explain(sheet)
        self._checks: dict[str, list[str]] = {}
        self._fixes = set()
        for check in sheet.checks:
            self._fixes |= {(field.key, values.identity(value)) for field, value in check.fixes()}
            for field in check.fields if check.state in ("broken", "waived") else ():
                self._checks.setdefault(field.key, []).append(check.id)

    def view(self, field: Field) -> FieldView:
        offered = [c.value for c in field.candidates]
        mixed = len({values.kind_of(v) for v in (*offered, field.value) if v is not None}) > 1
        verdict = self._sheet.rest.get(field.key)
        view = FieldView(
            field.key,
            field.path,
            *self._heading(field),
            field.status,
            field.waits,
            self._sheet.log.version(field.key),
            [self._candidate(field, candidate, mixed) for candidate in field.candidates],
            doubt=field.doubt,
            sure=isinstance(verdict, Resolved),
            held=verdict.reason if isinstance(verdict, Pending) else None,
            sure_in_row=isinstance(self._in_rows.get(field.key), Resolved),
            folded=field.folded,
            disputed=self._is_disputed(field),
            required=field.required,
            outside=field.outside,
            help=field.shape.note("description") if field.shape else None,
            editor=editor_view(field.shape),
            row=row_of(field),
            column=row_of(field) and column_of(field),
            checks=self._checks.get(field.key, []),
        )
        if isinstance(pending := self._verdicts.get(field.key), Pending) and not field.decision:
            view.left_open = pending.reason
        if field.decision:
            view.value = ValueView(*_value(field.value, mixed), field.problem(field.value))
            actor = field.decision.step.actor
            view.by = "you" if actor == self._reviewer else actor
            if field.decision.by_policy:
                about = provenance(field)
                view.by, view.policy = (
                    str(about["reason"]),
                    f"{about['policy']}, version {about['version']}",
                )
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
        spans = list({s: None for c in claims for s in self._locator.locate(c, field.readings)})
        given = (c.value for c in claims if isinstance(c.value, str) and c.value != view.text)
        view.original, view.problem = next(given, None), candidate.problem
        view.fixes = (field.key, values.identity(candidate.value)) in self._fixes
        self.marks += ((span, (field.key, view.json)) for span in spans)
        if spans and values.gist(words := self._locator.words(spans[0])) != values.gist(view.text):
            view.quote = None if words in (view.original or "") else words
        ran = len(self._sheet.log.mutators)
        view.agreement = f"{candidate.support} of {ran}" if ran > 1 else ""
        against = [f"{claim.mutator_id} is against" for claim in claims if claim.against]
        view.mutators = ", ".join(dict.fromkeys((*candidate.mutators, *against)))
        view.score = "no score" if view.confidence is None else f"{view.confidence:.0%}"
        view.warning = next(self._warnings(candidate, spans), None)
        return view

    def _is_disputed(self, field: Field) -> bool:
        """A mutator that skipped a row which most gave does not dispute each of its cells."""
        ran, row = len(self._sheet.log.mutators), row_of(field)
        givers = len(self._sheet.givers[row]) if row else ran
        voices = givers if 2 * givers > ran else ran
        rivals = len({candidate.gist for candidate in field.candidates}) > 1
        return field.status == "open" and (rivals or field.candidates[0].support < voices)

    def _heading(self, field: Field) -> tuple[str, str]:
        """The group that a field is listed under, and its label there. A list is one group."""
        names, row = labels(field.path, self._sheet.settings.schema), row_of(field)
        cut = len(paths.split(row or field.path)) - 1
        return " · ".join(names[:cut]), " · ".join(names[cut:])

    def _warnings(self, candidate: Candidate, spans: list[Span]) -> Iterator[str]:
        if candidate.ambiguous:
            yield "one of several readings"
        if candidate.negative:
            yield "evidence against"
        quotable = candidate.value != "" and values.kind_of(candidate.value) in ("text", "number")
        if self._messages and not spans and candidate.value is not None and quotable:
            yield "not found in source"


def _value(value: values.Value, quoted: bool) -> tuple[str, str, str, values.Kind]:
    text = "" if value is None else values.as_text(value)
    return values.dumps(value), shown(value, quoted), text, values.kind_of(value)
