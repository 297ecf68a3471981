"""What the desk reads. Names go in the query, since any text can be a name."""

from typing import Annotated

from fastapi import APIRouter, Query, Response

from langstate.api.context import Open, reply
from langstate.locations import local_user
from langstate.review.history import field_history
from langstate.state import values
from langstate.views.desk import desk_view
from langstate.views.graph import graph_view

router = APIRouter(prefix="/desk")


@router.get("/view")
def view(
    workspace: Open, project: str, session: str | None = None, after: str | None = None
) -> Response:
    """That session, or else the next open one; and how many are open."""
    chosen = workspace.project(project)
    session = session or chosen.next_session(after)
    found = session and desk_view(project, session, chosen.sheet(session), local_user())
    return reply({"view": found, "left": chosen.progress().open})


@router.get("/graph")
def graph(
    workspace: Open,
    project: str,
    session: str,
    toggled: Annotated[tuple[str, ...], Query()] = (),
    wide: bool = False,
) -> Response:
    return reply(graph_view(workspace.project(project).sheet(session), toggled, wide))


@router.get("/history")
def history(workspace: Open, project: str, session: str, field: str) -> Response:
    return reply(field_history(workspace.project(project).sheet(session), field))


@router.get("/canonical")
def canonical(workspace: Open, project: str, session: str) -> Response:
    """As text, so that the browser does not round its numbers."""
    return reply({"text": values.dumps(workspace.project(project).sheet(session).data, indent=2)})
