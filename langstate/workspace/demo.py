"""The demo: made-up sessions that ship with the product."""

from pathlib import Path

from langstate import locations
from langstate.workspace.workspace import Workspace

REGISTRATIONS = "Registrations (made-up demo)"
_FINISHED = ("reg-023", "reg-024", "reg-025")  # so that there is something to export at once


def load_demo(workspace: Workspace) -> None:
    workspace.import_files(REGISTRATIONS, locations.SITE / "data" / "registrations.jsonl")
    for session in map(workspace.project(REGISTRATIONS).session, _FINISHED):
        if not any(field.decision for field in session.fields.values()):
            session.confirm_rest(reviewer="demo")


def open_for_serving(path: Path | None = None) -> Workspace:
    """Open a database; a new one in the default place gets the demo."""
    path = path or locations.database()
    first_run = path == locations.default_database() and not path.exists()
    workspace = Workspace(path)
    if first_run:
        load_demo(workspace)
    return workspace
