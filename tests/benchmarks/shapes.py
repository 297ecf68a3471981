"""Time sessions of unusual shapes through Python, HTTP and the page."""

import statistics
import sys
import tempfile
from pathlib import Path
from random import Random

from playwright.sync_api import sync_playwright

from langstate import Workspace
from tests.benchmarks import ours, workload
from tests.benchmarks.measuring import new_page, timed
from tests.running import Server, launch_chromium
from tests.samples import claim

SAMPLES = 5


def wide():
    return workload.make_session(0, [f"group{n // 20}.field{n}" for n in range(5000)])


def deep():
    return workload.make_session(
        0, [".".join([f"level{n % 4}"] * 29 + [f"f{n}"]) for n in range(40)]
    )


def long_conversation():
    rng, words = Random(0), workload.FILLER.split()
    turns = [
        {"id": f"m{n}", "text": " ".join(rng.choices(words, k=40)) + f" code {n}"}
        for n in range(2000)
    ]
    return {
        "sources": turns,
        "evidence": [claim(f"f{n}", f"code {n * 50}", 0.9) for n in range(40)],
    }


def many_candidates():
    evidence = [
        claim(f"f{n}", f"value {n} {k}", 1 - k / 60, f"m{k % 5}")
        for n in range(40)
        for k in range(50)
    ]
    return {"text": " ".join(each["value"] for each in evidence[::7]), "evidence": evidence}


def long_history():
    return workload.make_session(0, [f"f{n}" for n in range(40)])


SHAPES = {
    "5,000 fields": wide,
    "30 levels of nesting": deep,
    "2,000 messages": long_conversation,
    "50 candidates for each of 40 fields": many_candidates,
    "10,000 events": long_history,
}


def median_ms(action, items):
    return 1000 * statistics.median(timed(action, item) for item in items)


def measure(name, workspace, server, browser):
    figures = {
        "import": 1000 * timed(workspace.import_records, name, [SHAPES[name]() | {"id": "s"}])
    }
    project, query = workspace.project(name), {"project": name, "session": "s"}
    session = project.session("s")
    paths = list(session.fields)
    if SHAPES[name] is long_history:
        workload.add_history(project, "s", paths[-10:], 10_000)
        session = project.session("s")

    def save(path):
        decide = {"type": "decide", "field": path, "text": '"typed"'}
        batch = {"commands": [{"id": path[-90:], **query, "command": decide}], "views": True}
        assert b'"error"' not in server.http.post("/api/v1/commands", json=batch).content[:200]

    page = new_page(browser, "")

    def show():
        page.goto(str(server.http.build_request("GET", "/review", params=query).url))
        page.wait_for_selector("[data-field][aria-current]")

    page.goto(server.url)
    page.wait_for_selector(".ls-row")
    figures["open the page"] = 1000 * timed(show)
    page.wait_for_timeout(1000)
    figures["key to painted"] = ours.choices_ms(page, SAMPLES, "1")
    page.wait_for_selector("[data-unsaved='0']")
    page.context.close()
    figures["save, HTTP"] = median_ms(save, paths[10 : 10 + SAMPLES])
    confirm = lambda path: session.confirm(path, "typed", reviewer="ana")  # noqa: E731
    figures["confirm, Python"] = median_ms(confirm, paths[20 : 20 + SAMPLES])
    figures["export"] = 1000 * timed(list, project.export(status="all"))
    print(
        f"{name}: {'; '.join(f'{what} {ms:.0f}' for what, ms in figures.items())} (ms)", flush=True
    )


if __name__ == "__main__":
    with (
        tempfile.TemporaryDirectory() as folder,
        Workspace(Path(folder, "review.db")) as workspace,
        Server.on(workspace.path) as server,
        sync_playwright() as playwright,
    ):
        browser = launch_chromium(playwright)
        for name in sys.argv[1:] or SHAPES:
            measure(name, workspace, server, browser)
