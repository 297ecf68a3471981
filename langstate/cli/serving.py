"""`langstate`, `langstate serve` and `langstate demo`."""

import os
import runpy
import signal
import socket
import sys
import tempfile
import threading
import webbrowser
from ipaddress import ip_address
from pathlib import Path
from typing import Annotated

import typer

from langstate import locations
from langstate.cli.options import Db, database, say
from langstate.errors import InvalidInput

HOST, PORT = "127.0.0.1", 8501

Host = Annotated[str, typer.Option(help="A loopback address to listen on.")]
Port = Annotated[int, typer.Option(min=0, max=65535, help="0 takes any free port.")]
NoBrowser = Annotated[bool, typer.Option("--no-browser", help="Do not open the browser.")]


def start(
    context: typer.Context, port: Port = PORT, no_browser: NoBrowser = False, db: Db = None
) -> None:
    """Check what language models extract. Without a command, serve and open the browser."""
    if context.invoked_subcommand is None:
        serve(context, HOST, port, no_browser, db)


def serve(
    context: typer.Context,
    host: Host = HOST,
    port: Port = PORT,
    no_browser: NoBrowser = False,
    db: Db = None,
) -> None:
    """Serve the pages and the HTTP API."""
    with _listen(host, port) as listener:
        _run(listener, database(context, db), no_browser)


def demo(port: Port = PORT, no_browser: NoBrowser = False, db: Db = None) -> None:
    """Serve a fresh copy of the demo, which is thrown away afterwards."""
    from langstate.workspace import Workspace
    from langstate.workspace.demo import load_demo

    if db:
        say(f"The demo has a database of its own, and leaves {db} alone.")
    with _listen(HOST, port) as listener, tempfile.TemporaryDirectory() as folder:
        with Workspace(Path(folder, "demo.db")) as workspace:
            load_demo(workspace, audit=False)
        _run(listener, workspace.path, no_browser)


def _listen(host: str, port: int) -> socket.socket:
    try:
        address = ip_address(HOST if host == "localhost" else host)
    except ValueError:
        address = None
    if not (address and address.is_loopback):
        raise InvalidInput(
            f"Serving on {host} would let other machines read and change everything. "
            "Use a loopback address such as 127.0.0.1."
        )
    family = socket.AF_INET if address.version == 4 else socket.AF_INET6
    try:
        listener = socket.create_server((str(address), port), family=family)
    except OSError as error:
        reason = os.strerror(error.errno or 0).lower()
        raise InvalidInput(
            f"Cannot use port {port}: {reason}. Choose another with --port."
        ) from None
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    return listener


def _run(listener: socket.socket, path: Path, no_browser: bool) -> None:
    import uvicorn

    os.environ["LANGSTATE_DB"] = str(path)
    app = runpy.run_path(str(locations.SITE / "app.py"))["app"]
    host, port = listener.getsockname()[:2]
    url = f"http://{f'[{host}]' if ':' in host else host}:{port}"
    say(f"LangState Review is at {url}\nDatabase: {path}\nPress Ctrl+C to stop.")
    if not no_browser:
        threading.Thread(target=webbrowser.open, args=[url], daemon=True).start()
    # uvicorn raises the signal again once it has stopped; exiting lets the demo be cleaned up.
    signal.signal(signal.SIGTERM, lambda *_: sys.exit(0))
    config = uvicorn.Config(
        app,
        log_level="warning",
        access_log=False,
        timeout_keep_alive=75,
        timeout_graceful_shutdown=3,
    )
    uvicorn.Server(config).run([listener])
