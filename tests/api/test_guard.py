import os
import sys
from pathlib import Path

import anyio.from_thread
import httpx
import pytest
from starlette.responses import PlainTextResponse

from langstate import locations
from langstate.api.guard import Guard
from tests.running import WEBSOCKET, Server

ROUTES = ["/", "/review", "/api/v1/openapi.json", "/desk/desk.js", "/_stcore/health"]


@pytest.mark.parametrize(
    "headers",
    [
        {"host": "rebound.example"},
        {"host": "localhost.example"},
        {"origin": "http://other.example"},
        {"origin": "http://127.0.0.1:1"},
        {"origin": "null"},
        {"x-real-ip": "127.0.0.1"},
    ],
)
def test_a_foreign_host_origin_or_proxy_is_refused_everywhere(shared, headers):
    assert {shared.http.get(route, headers=headers).status_code for route in ROUTES} == {403}
    assert shared.http.get("/_stcore/stream", headers=WEBSOCKET | headers).status_code == 403


def test_the_products_own_pages_get_in(shared):
    own = {"origin": shared.url}
    assert {shared.http.get(route, headers=own).status_code for route in ROUTES} == {200}
    assert shared.http.get("/_stcore/stream", headers=WEBSOCKET | own).status_code == 101


@pytest.mark.parametrize(("client", "status"), [("192.0.2.1", 403), ("::ffff:127.0.0.1", 200)])
def test_a_client_on_another_machine_is_refused(workspace, client, status):
    async def ask():  # in memory: no socket is opened
        transport = httpx.ASGITransport(
            Guard(PlainTextResponse("in"), workspace), client=(client, 1)
        )
        async with httpx.AsyncClient(transport=transport) as http:
            return await http.get("http://localhost/")

    with anyio.from_thread.start_blocking_portal() as portal:
        assert portal.call(ask).status_code == status


def test_streamlit_run_is_guarded_and_listens_on_loopback_only(tmp_path):
    command = [sys.executable, "-m", "streamlit", "run", locations.SITE / "app.py"]
    env = {**os.environ, "LANGSTATE_DB": str(tmp_path / "review.db"), "HOME": str(tmp_path)}
    with Server(
        *command, "--server.headless=true", "--server.port", cwd=tmp_path, env=env
    ) as server:
        assert server.http.get("/api/v1/openapi.json").status_code == 200
        assert server.http.get("/", headers={"host": "rebound.example"}).status_code == 403
        if sys.platform == "linux":
            assert f"0100007F:{server.port:04X} 00000000:0000" in Path("/proc/net/tcp").read_text()
