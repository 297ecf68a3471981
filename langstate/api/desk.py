"""What the desk reads. Names go in the query, since any text can be a name."""

from typing import Annotated

from fastapi import APIRouter, Query, Response

from langstate.api.context import Open, reply
from langstate.locations import local_user
from langstate.review.history import field_history
from langstate.review.summary import Order
from langstate.state import values
from langstate.views.across import audit_view, field_view
from langstate.views.desk import desk_view
from langstate.views.graph import graph_view

router = APIRouter(prefix="/desk")


_LISTED = 50  # sessions, or questions, in one list


@router.get("/view")
def view(
    workspace: Open,
    project: str,
    session: str | None = None,
    after: str | None = None,
    order: Order = "import",
) -> Response:
    """That session, or else the next open one; and how many are open."""
    chosen = workspace.project(project)
    session = session or chosen.next_session(after, order=order)
    found = session and desk_view(project, session, chosen.sheet(session), local_user())
    return reply({"view": found, "left": chosen.progress().open})


@router.get("/field")
def field(
    workspace: Open, project: str, field: str, after: str | None = None, order: Order = "import"
) -> Response:
    """One field, in the next sessions in which it waits."""
    sheets = workspace.project(project).across(field, _LISTED, after=after, order=order)
    return reply(field_view(sheets, field, order, local_user()))


@router.post("/audit")
def audit(workspace: Open, project: str) -> Response:
    """The audit's next questions. The first call draws it."""
    chosen = workspace.project(project)
    asked = chosen.audit_sample(_LISTED, by=local_user())
    return reply(audit_view(((s, chosen.sheet(s), path) for s, path in asked), local_user()))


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
