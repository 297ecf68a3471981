"""What every route needs: the workspace and an exact JSON reply."""

from typing import Annotated

from fastapi import Depends, Request, Response

from langstate.state import values
from langstate.workspace import Workspace


async def _workspace(request: Request) -> Workspace:
    workspace: Workspace = request.app.state.workspace
    return workspace


Open = Annotated[Workspace, Depends(_workspace)]


def reply(content: object) -> Response:
    return Response(values.encode(content), media_type="application/json")
