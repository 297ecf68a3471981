"""Streamed downloads."""

from urllib.parse import quote

from fastapi import APIRouter
from fastapi.responses import StreamingResponse

from langstate.api.context import Open
from langstate.formats.writing import WRITERS
from langstate.review.sheet import StatusFilter
from langstate.workspace.exporting import Content

router = APIRouter()


@router.get("/export")
def export(
    workspace: Open,
    project: str,
    format: str = "jsonl",
    content: Content = "nested",
    status: StatusFilter = "complete",
    session: str | None = None,
    seen: bool = False,
    decisions: bool = False,
) -> StreamingResponse:
    """The same bytes as `langstate export`."""
    records = workspace.project(project).export(
        content=content, status=status, session=session, seen=seen, decisions=decisions
    )
    stream = records.stream(format)
    name = quote(f"{session or project}.{format}", safe="")
    headers = {"Content-Disposition": f"attachment; filename*=UTF-8''{name}"}
    return StreamingResponse(stream, headers=headers, media_type=WRITERS[format].media_type)
