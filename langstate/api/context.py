"""What every route needs: the workspace, who is asking, and an exact JSON reply."""

import getpass
from functools import cache
from typing import Annotated

from fastapi import Depends, Request, Response

from langstate.state import values
from langstate.workspace import Workspace


async def _workspace(request: Request) -> Workspace:
    workspace: Workspace = request.app.state.workspace
    return workspace


Open = Annotated[Workspace, Depends(_workspace)]


@cache
def reviewer() -> str:
    """Only this machine is served, so the reviewer is whoever runs the server."""
    try:
        return getpass.getuser()
    except (KeyError, OSError):
        return "reviewer"


def reply(content: object) -> Response:
    return Response(values.encode(content), media_type="application/json")
