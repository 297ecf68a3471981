"""Time each feature through each door, in projects of the given sizes.

Past 100,000 sessions, only import, list, open, save and export are timed.
"""

import statistics
import sys
import tempfile
from itertools import count
from pathlib import Path

from playwright.sync_api import sync_playwright

from langstate import Threshold, Workspace
from tests.benchmarks import ours, workload
from tests.benchmarks.measuring import new_page, peak_mb, timed
from tests.running import Server, launch_chromium

PAGES = {
    "list": ("/", ".ls-row"),
    "open": ("/review?start=1", "[data-field]"),
    "by field": ("/review?field=total", "[data-field]"),
    "Quality": ("/quality", "text=Accuracy by field"),
    "Auto-accept": ("/auto", "text=Nothing is certified"),
    "Export": ("/export", "text=Left out"),
    "Settings": ("/settings", "text=Change something"),
}
ALWAYS = ("list", "last page", "open", "save", "next")


def show(door, name, seconds, more=""):
    figure = f"{seconds:.1f} s" if seconds >= 1 else f"{1000 * seconds:.3g} ms"
    print(f"  {door}, {name}: {figure}{more}", flush=True)


def each(door, actions, size, samples=5):
    for name, action in actions.items():
        if size <= 100_000 or name in ALWAYS:
            show(door, name, statistics.median(timed(action) for _ in range(samples)))


def command(name, *arguments):
    seconds, megabytes = ours.command(*arguments)
    show("command", name, seconds, f", {megabytes:.0f} MB")


def measure(folder, size, browser):
    db, file = folder / "review.db", workload.write_sessions(folder / "work.jsonl", size)
    where, ids = ("-p", "p", "--db", db), (f"REC-{size - n:06d}" for n in count(1))
    command("import", "import", file, *where)
    file.unlink()
    with Workspace(db) as workspace, Server.on(db) as server:
        project, page = workspace.project("p"), new_page(browser, "")
        for _ in range(200):
            session = project.session(next(ids))
            session.confirm("total", "1", reviewer="ana")
            session.confirm_rest(reviewer="ana")

        def call(method, route, body=None, **query):
            query = {"project": "p", **query}
            server.http.request(
                method, f"/api/v1/{route}", params=query, json=body
            ).raise_for_status()

        def visit(address, selector):
            page.goto(server.url + address)
            page.wait_for_selector(selector)

        python = {
            "list": lambda: project.sessions(limit=15),
            "last page": lambda: project.sessions(offset=size - 15, limit=15),
            "search": lambda: project.sessions(search="nowhere"),
            "open": lambda: project.session(next(ids)).fields,
            "save": lambda: project.session(next(ids)).confirm("total", "1", reviewer="ana"),
            "next": lambda: project.next_session(order="doubt"),
            "preview a policy": lambda: project.preview(Threshold(0.5)),
            "quality": project.quality,
        }
        http = {
            "list": lambda: call("GET", "sessions", limit=15),
            "search": lambda: call("GET", "sessions", search="nowhere"),
            "open": lambda: call("GET", "session", session=next(ids)),
            "save": lambda: call(
                "POST", "decisions", {"path": "total", "value": "1"}, session=next(ids)
            ),
            "next": lambda: call("POST", "next"),
            "submit": lambda: call(
                "POST", "sessions", {"id": f"new {next(ids)}", "data": {"a": 1}}
            ),
            "feed": lambda: call("GET", "changes"),
        }
        each("Python", python, size)
        each("HTTP", http, size)
        each("page", {name: lambda a=a: visit(*a) for name, a in PAGES.items()}, size, 3)
        page.context.close()
        with server.http.stream("GET", "/api/v1/export?project=p&status=all") as reply:
            show("HTTP", "export", timed(lambda: sum(map(len, reply.iter_raw()))))
        print(f"  server: {peak_mb(server.process):.0f} MB")
    if size <= 100_000:
        command("reduce", "reduce", "--threshold", 0.4, *where)
        command("export to CSV", "export", "-o", folder / "out.csv", *where)
        command("check", "check", "--db", db)
        command("backup", "backup", folder / "copy.db", "--db", db)
    command("export", "export", "--status", "all", *where)


if __name__ == "__main__":
    with sync_playwright() as playwright:
        for size in map(int, sys.argv[1:] or (1000, 100_000, 1_000_000)):
            print(f"{size:,} sessions")
            with tempfile.TemporaryDirectory() as folder:
                measure(Path(folder), size, launch_chromium(playwright))
