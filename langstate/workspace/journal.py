"""One stored session within one transaction: fold it, and add to it."""

from collections.abc import Callable

from langstate.errors import InvalidInput, NotFound
from langstate.review.events import Event, Step
from langstate.review.log import Log
from langstate.review.sheet import Sheet
from langstate.review.summary import summarize
from langstate.state import values
from langstate.store.tables import Tables, now


def find_session(tables: Tables, project: int, session_id: str) -> int:
    number = tables.session(project, session_id)
    if number is None:
        raise NotFound(f"There is no session “{session_id}” in this project.")
    return number


class Journal:
    def __init__(self, tables: Tables, project: int, session_id: str) -> None:
        self._tables, self._project = tables, project
        self._number = find_session(tables, project, session_id)
        self.sheet = Sheet(Log(tables.steps(self._number)), tables.settings(project))

    def record(self, event_for: Callable[[Sheet], Event], actor: str, command_id: str) -> Sheet:
        """Add the event with its derived rows. A refusal rolls the transaction back."""
        log = self.sheet.log
        if not values.exact(actor).strip():
            raise InvalidInput("A step needs the name of its reviewer.")
        if command_id not in log.commands:
            step = Step(0, command_id, actor, now(), event_for(self.sheet))
            log.apply(self._tables.append(self._project, self._number, step))
            self.sheet = Sheet(log, self.sheet.settings)
            self._tables.summarize(self._project, self._number, summarize(self.sheet), None)
        return self.sheet
