"""A session, for Python users."""

from collections.abc import Callable, Iterable
from copy import deepcopy
from typing import TYPE_CHECKING
from uuid import uuid4

from langstate.errors import Conflict, NotFound
from langstate.review import commands, undo
from langstate.review.events import Event, Step
from langstate.review.history import HistoryEntry, field_history
from langstate.review.sheet import Field, SessionStatus, Sheet
from langstate.state import values
from langstate.store.database import Database
from langstate.workspace.journal import Journal, find_session

if TYPE_CHECKING:
    from langstate.state.canonical import CanonicalState
    from langstate.state.interpretive import InterpretiveState


class Session:
    """Every read gives the session as it is now, and every command is on disk when it returns.

    A command raises `Conflict` if someone else changed its field since this object last read
    the session. That counts as a read, so the same command given again overrules them.
    """

    def __init__(self, db: Database, project: int, session_id: str) -> None:
        self._db, self._project, self.id = db, project, session_id
        self._own: set[str] = set()
        self._read()

    @property
    def status(self) -> SessionStatus:
        return self._read().status

    @property
    def fields(self) -> dict[str, Field]:
        """By path, each with its `status`, `candidates`, `decision` and `doubt`."""
        return {field.path: field for field in self._read().fields.values()}

    @property
    def data(self) -> values.Value:
        """Canonical state as nested JSON, as it is exported."""
        return deepcopy(self._read().data)

    @property
    def canonical(self) -> "CanonicalState":
        from langstate.review import states  # networkx is slow to load

        return states.canonical(self._read())

    @property
    def interpretive(self) -> "InterpretiveState":
        from langstate.review import states

        return states.interpretive(self._read())

    def history(self, path: str) -> list[HistoryEntry]:
        sheet = self._read()
        key = sheet.positions.key(path)
        if key not in sheet.fields and key not in sheet.log.rulings:
            raise NotFound(f"The session has no field {path}.")
        return field_history(sheet, key)

    def confirm(self, path: str, value: values.Value, *, reviewer: str) -> None:
        """Make a value canonical: a candidate's or another, at a known path or a new one."""
        text = values.dumps(values.exact(value))

        def decide(sheet: Sheet) -> Event:
            key = sheet.positions.key(path)
            return commands.Decide(key, text, "json", self._version(sheet, key)).event(sheet)

        self._record(decide, reviewer)

    def leave_empty(self, path: str, *, reviewer: str) -> None:
        """Decide that the field has no value."""
        self.confirm(path, None, reviewer=reviewer)

    def confirm_rest(self, *, reviewer: str) -> None:
        """Confirm the first candidate of every open field where that is a clear choice."""

        def decide(sheet: Sheet) -> Event:
            return commands.ConfirmRest.of(sheet, lambda key: self._version(sheet, key)).event(
                sheet
            )

        self._record(decide, reviewer)

    def reopen(self, path: str, *, reviewer: str) -> None:
        def reopen(sheet: Sheet) -> Event:
            key = sheet.positions.key(path)
            return commands.Reopen(key, self._version(sheet, key)).event(sheet)

        self._record(reopen, reviewer)

    def reject(self, note: str, *, reviewer: str) -> None:
        """Set the session aside."""
        self._record(commands.Reject(note).event, reviewer)

    def restore(self, *, reviewer: str) -> None:
        self._record(commands.Restore().event, reviewer)

    def undo(self, *, reviewer: str) -> None:
        """Take back the reviewer's last step in this session."""
        self._record(lambda sheet: undo.undo(_steps_by(sheet, reviewer)), reviewer)

    def redo(self, *, reviewer: str) -> None:
        self._record(lambda sheet: undo.redo(_steps_by(sheet, reviewer)), reviewer)

    def delete(self) -> None:
        """Erase the session and its whole history."""
        with self._db.writing() as tables:
            tables.delete_session(find_session(tables, self._project, self.id))
        self._db.erase_remnants()

    def _read(self) -> Sheet:
        with self._db.reading() as tables:
            sheet = Journal(tables, self._project, self.id).sheet
        self._seen = sheet.log.head
        return sheet

    def _version(self, sheet: Sheet, key: str) -> str | None:
        changes = sheet.log.changes(key)
        known = [s.command for s in changes if s.seq <= self._seen or s.command in self._own]
        return known[-1] if known else None

    def _record(self, event_for: Callable[[Sheet], Event], reviewer: str) -> None:
        command_id = uuid4().hex
        self._own.add(command_id)
        try:
            with self._db.writing() as tables:
                Journal(tables, self._project, self.id).record(event_for, reviewer, command_id)
        except Conflict:
            self._read()
            raise


def _steps_by(sheet: Sheet, actor: str) -> Iterable[Step]:
    return (step for step in reversed(sheet.log.steps) if step.actor == actor)
