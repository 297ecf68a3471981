"""A whole session, as the desk shows it."""

from msgspec import Struct

from langstate.review.sheet import SessionStatus, Sheet
from langstate.views.fields import FieldView, FieldViews
from langstate.views.graph import GraphView, graph_view
from langstate.views.marks import SourceView, marked


class DeskView(Struct):
    project: str
    id: str
    head: int
    status: SessionStatus
    note: str | None
    fields: list[FieldView]
    sources: list[SourceView]
    graph: GraphView


def desk_view(project: str, session_id: str, sheet: Sheet, reviewer: str) -> DeskView:
    views = FieldViews(sheet, reviewer)
    fields = [views.view(field) for field in sheet.fields.values()]
    rejection = sheet.log.rejection()
    return DeskView(
        project,
        session_id,
        sheet.log.head,
        sheet.status,
        rejection.note if rejection else None,
        fields,
        marked(sheet.log.sources, views.marks),
        graph_view(sheet),
    )
