"""The HTTP API, under /api/v1."""

from fastapi import FastAPI, Request
from fastapi.exceptions import RequestValidationError
from fastapi.responses import JSONResponse

from langstate.api import commands, desk, documents, exports
from langstate.errors import Conflict, LangStateError, NotFound, StorageError
from langstate.workspace import Workspace

_STATUS = {NotFound: 404, Conflict: 409, StorageError: 503}


def create_api(workspace: Workspace) -> FastAPI:
    # FastAPI's own documentation pages load scripts from another host.
    api = FastAPI(title="LangState Review", docs_url=None, redoc_url=None)
    api.state.workspace = workspace
    for module in (commands, desk, documents, exports):
        api.include_router(module.router)

    @api.exception_handler(LangStateError)
    def refused(_: Request, error: LangStateError) -> JSONResponse:
        return JSONResponse({"error": str(error)}, _STATUS.get(type(error), 422))

    @api.exception_handler(RequestValidationError)
    def malformed(_: Request, error: RequestValidationError) -> JSONResponse:
        problems = (f"{'.'.join(map(str, e['loc']))}: {e['msg']}" for e in error.errors())
        return JSONResponse({"error": "; ".join(problems).encode(errors="replace").decode()}, 422)

    return api
