"""Measure LangState Review on the workload."""

import json
import statistics
import subprocess
import sys
import time
from urllib.request import ProxyHandler, Request, build_opener

from langstate import Workspace
from tests.benchmarks.measuring import PAUSE_MS, list_load_ms, log, new_page, peak_mb, timed
from tests.benchmarks.workload import FIELDS, make_session, write_sessions
from tests.running import LANGSTATE, Server

PROBE_JS = """
probe.session = () => {  // the id on screen, once its text and all of its fields show
  const id = document.querySelector("[data-session]")?.dataset.session;
  const text = document.querySelector(".source")?.textContent ?? "";
  const open = document.querySelectorAll("[data-status=open]").length;
  return id && text.includes(id) && open >= FIELD_COUNT ? id : null;
};
if (location.pathname === "/") probe.rows = probe.painted(() => document.querySelector(".ls-row"));
""".replace("FIELD_COUNT", str(len(FIELDS)))
ARM_NEXT_JS = """() => {
  const before = probe.session();
  probe.arm("keydown", () => true, () => ![null, before].includes(probe.session()));
}"""
ARM_CHOICE_JS = """() => {
  const row = document.querySelector("[data-field][aria-current]");
  probe.arm("keydown", () => true, () => row.dataset.status === "confirmed");
}"""
# A child's peak memory starts at its parent's, so commands are started from a small process.
LAUNCHER = """
import resource, subprocess, sys, time
start = time.perf_counter()
subprocess.run(sys.argv[1:], check=True, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL)
print(time.perf_counter() - start, resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss / 977)
"""


def command(*arguments):
    """The seconds and the peak megabytes of a whole command."""
    launch = [sys.executable, "-c", LAUNCHER, LANGSTATE, *map(str, arguments)]
    return tuple(map(float, subprocess.check_output(launch).split()))


def key_to_paint(page, arm, key):
    page.evaluate(arm)
    page.keyboard.press(key)
    return page.evaluate("probe.result")


def open_desk(page, server, project):
    page.goto(f"{server.url}/review?project={project}")
    page.wait_for_selector("[data-field][aria-current]")
    page.wait_for_timeout(2 * PAUSE_MS)


def choices_ms(page, samples, key="2"):
    times = []
    for _ in range(samples):
        if not page.locator("[data-field][aria-current]").count():
            page.keyboard.press("n")
            page.wait_for_timeout(PAUSE_MS)
        times.append(key_to_paint(page, ARM_CHOICE_JS, key))
        page.wait_for_timeout(PAUSE_MS // 2)
    return statistics.median(times)


def measure_browser(browser, server, samples):
    page = new_page(browser, PROBE_JS)
    figures = {"list": list_load_ms(page, server.url)}
    open_desk(page, server, "work")
    finishes = []
    for _ in range(samples):
        finishes.append(key_to_paint(page, ARM_NEXT_JS, "a"))
        page.wait_for_timeout(PAUSE_MS)
    figures |= {"next": statistics.median(finishes), "choice": choices_ms(page, samples)}
    open_desk(page, server, "wide")
    figures["choice500"] = choices_ms(page, samples)
    page.context.close()
    return figures


def measure_saves(server, records, samples):
    """One decision in each of the last sessions, which nothing has opened yet."""
    saves, opener = [], build_opener(ProxyHandler({}))  # the client that the peer is timed with
    for index in range(records - samples, records):
        session = make_session(index)
        value = json.dumps(session["evidence"][0]["value"])
        decide = {"type": "decide", "field": FIELDS[0], "text": value}
        envelope = {
            "id": f"c{index}",
            "project": "work",
            "session": session["id"],
            "command": decide,
        }
        body, headers = (
            json.dumps({"commands": [envelope]}).encode(),
            {"content-type": "application/json"},
        )
        start = time.perf_counter()
        reply = opener.open(Request(f"{server.url}/api/v1/commands", body, headers)).read()
        saves.append(time.perf_counter() - start)
        assert "error" not in json.loads(reply)["outcomes"][0]
    return 1000 * statistics.median(saves)


def first_start(browser, db):
    """From launching the command on a new database to its first page, painted."""
    page, server = new_page(browser, ""), Server.on(db)

    def start():
        server.start()
        page.goto(server.url)
        page.get_by_text("Nothing to review yet").wait_for()

    seconds = timed(start)
    page.context.close()
    return server, seconds


def measure(browser, folder, records, samples):
    db, output = folder / "review.db", folder / "export.jsonl"
    work = write_sessions(folder / "work.jsonl", records)
    log("LangState Review: first start, import")
    server, start = first_start(browser, db)
    try:
        importing, import_mb = command("import", work, "--project", "work", "--db", db)
        wide = [f"group{n // 20}.field{n}" for n in range(500)]
        command("import", write_sessions(folder / "wide.jsonl", 1, wide), "-p", "wide", "--db", db)
        log("LangState Review: browser")
        figures = measure_browser(browser, server, samples)
        log("LangState Review: saves, export")
        figures["save"] = measure_saves(server, records, samples)
        with Workspace(db) as workspace:
            project = workspace.project("work")
            for session in project.sessions(status="open"):
                project.session(session.id).confirm_rest(reviewer="benchmark")
        exporting, export_mb = command("export", "--project", "work", "--db", db, "-o", output)
        assert len(output.read_text().splitlines()) == records
        memory = max(peak_mb(server.process), import_mb, export_mb)
        return figures | {
            "start": start,
            "import": importing,
            "export": exporting,
            "memory": memory,
        }
    finally:
        server.kill()
