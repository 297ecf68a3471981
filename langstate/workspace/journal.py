"""One stored session within one transaction: fold it, and add to it."""

from collections.abc import Callable

from langstate.errors import Conflict, InvalidInput, LangStateError, NotFound
from langstate.reduction.plan import Plan
from langstate.review.events import MACHINE, Event, Step
from langstate.review.intake import Intake
from langstate.review.log import Log
from langstate.review.reducing import Reduction, reconsider
from langstate.review.sheet import Sheet
from langstate.review.summary import search_text, summarize
from langstate.state import values
from langstate.state.evidence import Record
from langstate.store.events import now
from langstate.store.tables import Tables


def find_session(tables: Tables, project: int, session_id: str) -> int:
    number = tables.session(project, session_id)
    if number is None:
        raise NotFound(f"There is no session “{session_id}” in this project.")
    return number


def used_id(command_id: str) -> Conflict:
    return Conflict(f"The id “{command_id}” belongs to another step. Give each step its own.")


class Journal:
    def __init__(self, tables: Tables, project: int, session_id: str) -> None:
        self._tables, self._project = tables, project
        self._number = find_session(tables, project, session_id)
        self.sheet = Sheet(Log(tables.steps(self._number)), tables.settings(project))

    def record(self, event_for: Callable[[Sheet], Event], actor: str, command_id: str) -> Sheet:
        """Add the event with its derived rows. A refusal rolls the transaction back."""
        log = self.sheet.log
        if not (isinstance(actor, str) and values.exact(actor).strip()):
            raise InvalidInput("A step needs the name of its reviewer.")
        if done := log.commands.get(command_id):
            if done.actor != actor or not self._repeats(done, event_for):
                raise used_id(command_id)
            return self.sheet
        self._append(Step(0, command_id, actor, now(), event_for(self.sheet)))
        if event := reconsider(self.sheet):
            self._append(Step(0, f"after-{command_id}", MACHINE, now(), event))
        self._summarize()
        return self.sheet

    def receive(self, record: Record, command_id: str) -> Sheet:
        """Add what is new in a record, and let the policies look at it."""
        log = self.sheet.log
        if event := Intake(log, self.sheet.settings.schema).receive(record):
            self._append(Step(0, command_id, MACHINE, now(), event))
            if accepted := reconsider(self.sheet):
                self._append(Step(0, f"after-{command_id}", MACHINE, now(), accepted))
            self._summarize(search_text(record.id, log))
        return self.sheet

    def reduce(self, once: Plan | None, run: str) -> Reduction:
        reduction = Reduction(self.sheet, once, asked=True)
        if reduction.event:
            self._tables.add_run(self._project, run, MACHINE, reduction.event.plan)
            self._append(Step(0, run, MACHINE, now(), reduction.event))
            self._summarize()
        return reduction

    def _repeats(self, done: Step, event_for: Callable[[Sheet], Event]) -> bool:
        """Whether the command, given when that step was, would have come to the same."""
        versions = (seq for seq, *_ in self._tables.versions(self._project) if seq < done.seq)
        settings = self._tables.settings_at(self._project, max(versions, default=0))
        earlier = (step for step in self._tables.steps(self._number) if step.seq < done.seq)
        try:
            return values.dumps(event_for(Sheet(Log(earlier), settings))) == values.dumps(
                done.event
            )
        except LangStateError:
            return False

    def _append(self, step: Step) -> None:
        self.sheet = self.sheet.after(self._tables.append(self._project, self._number, step))

    def _summarize(self, text: str | None = None) -> None:
        self._tables.summarize(self._project, self._number, summarize(self.sheet), text)
