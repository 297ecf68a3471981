"""A real server and a real browser, for tests and benchmarks."""

import shutil
import socket
import subprocess
import sys
import time
from pathlib import Path

import httpx

LANGSTATE = str(Path(sys.executable).with_name("langstate"))
PASSWORD = "made up for tests"
WEBSOCKET = {
    "connection": "upgrade",
    "upgrade": "websocket",
    "sec-websocket-version": "13",
    "sec-websocket-key": "AAAAAAAAAAAAAAAAAAAAAA==",
}
CHROMIUM_ARGS = [
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-sync",
    "--no-first-run",
    "--disable-quic",
    "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1",
]


def launch_chromium(playwright):
    """The Chromium on PATH, else Playwright's own. Without either this fails; it never skips."""
    path = shutil.which("chromium") or shutil.which("chromium-browser")
    return playwright.chromium.launch(executable_path=path, args=CHROMIUM_ARGS)


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as probe:
        return probe.getsockname()[1]


class Server:
    """`command` is given the port as its last argument."""

    def __init__(self, *command, **options):
        self.port = free_port()
        self.url = f"http://127.0.0.1:{self.port}"
        self.http = httpx.Client(base_url=self.url, trust_env=False, timeout=60)
        self._command, self._options = [*map(str, command), str(self.port)], options

    @classmethod
    def on(cls, db, *more, **options):
        return cls(LANGSTATE, "serve", "--no-browser", "--db", db, *more, "--port", **options)

    def __enter__(self):
        self.start()
        return self

    def __exit__(self, *_):
        self.kill()
        self.http.close()

    def start(self):
        self.process = subprocess.Popen(self._command, stdin=subprocess.DEVNULL, **self._options)
        deadline = time.monotonic() + 60
        while self.process.poll() is None and time.monotonic() < deadline:
            try:
                return self.http.get("/api/v1/health").raise_for_status()
            except httpx.TransportError:
                time.sleep(0.05)
        self.kill()
        raise RuntimeError("the server did not start")

    def kill(self):
        self.process.kill()
        self.process.wait()
