"""From a file to an export, and through the ways that a browser and a server can fail."""

import json
import subprocess

import pytest
from playwright.sync_api import expect

from tests.benchmarks import workload
from tests.browser.desk import Desk
from tests.running import LANGSTATE, Server
from tests.samples import claim

REGISTRATION = {
    "id": "s",
    "text": "I am Ada Lovelace, and I bring Tom.",
    "evidence": [
        claim("host.name", "Ada Lovelace", 0.9),
        claim("host.name", "Ada", 0.4),
        claim("host.phone", "555", 0.2),
        claim("guests.0.name", "Tim", 0.6),
        claim("guests.0.name", "Tom", 0.5),
        claim("total", 20, 0.8),
    ],
}


@pytest.fixture
def server(workspace):
    with Server.on(workspace.path) as running:
        yield running


def test_import_review_restart_and_export(server, new_page, workspace, cli, tmp_path):
    file = tmp_path / "people.json"
    file.write_text(json.dumps(REGISTRATION))
    page = new_page(server)
    page.goto("/")
    page.get_by_role("button", name="Import a file").click()
    page.set_input_files("input[type=file]", file)
    expect(page.get_by_text("Into “people”: 1 new session")).to_be_visible()
    assert workspace.projects() == []
    page.get_by_role("button", name="Import", exact=True).click()
    page.get_by_role("button", name="Start reviewing").click()

    desk = Desk(page, workspace.project("people"))
    desk.focuses("host.name")
    desk.press("1", "x")
    desk.click_node("field:total")
    desk.focuses("total")
    desk.press("e")
    desk.type("40.50")
    desk.focuses("guests.0.name")
    desk.press("2")
    desk.saved()

    server.kill()
    server.start()
    page.reload()
    expect(desk.notice).to_contain_text("Complete")
    page.get_by_role("banner").get_by_role("link", name="Export").click()
    with page.expect_download() as download:
        page.get_by_role("link", name="Download 1 session").click()
    data = '{"host":{"name":"Ada Lovelace"},"guests":[{"name":"Tom"}],"total":40.50}'
    expected = f'{{"id":"s","status":"complete","data":{data}}}\n'
    assert download.value.path().read_text() == cli("export", "-p", "people").stdout == expected


@pytest.mark.parametrize("then", ["wait", "reload", "another page"])
def test_unsent_decisions_survive_the_server_being_killed(server, new_page, workspace, then):
    workspace.import_records("p", [REGISTRATION])
    desk = Desk(new_page(server), workspace.project("p")).open()
    server.kill()
    desk.press("2", "x", "k", "1")
    expect(desk.root).to_have_attribute("data-unsaved", "3")
    expect(desk.root).to_contain_text("3 steps not saved")
    if then != "wait":
        desk.page.goto("about:blank")
    server.start()
    if then == "another page":
        with desk.page.expect_response("**/commands"):
            desk.page.goto("/")
    else:
        if then == "reload":
            desk.open()
        desk.saved()
    assert desk.project.session("s").data == {"host": {"name": "Ada", "phone": "555"}}
    assert len(desk.project.sheet("s").log.steps) == 4


def test_a_reload_at_once_keeps_the_decision_and_the_session(desk_for):
    desk = desk_for({**REGISTRATION, "id": "first"}, REGISTRATION)
    desk.press("n")
    desk.shows("s")
    desk.press("2")
    desk.page.reload()
    desk.shows("s")
    desk.marks("host.name", "confirmed")
    assert desk.saved() == {"host": {"name": "Ada"}}


def test_a_decision_whose_reply_was_lost_is_saved_once(desk_for):
    desk = desk_for(REGISTRATION)
    desk.page.route("**/commands", lambda route: route.fetch() and route.abort(), times=1)
    with desk.page.expect_event("requestfailed"):
        desk.press("1")
    desk.saved()
    assert len(desk.project.sheet("s").log.steps) == 2


@pytest.mark.parametrize(("key", "name"), [("Escape", "Eve"), ("m", "Ada")])
def test_a_conflict_is_shown_and_the_second_reviewer_chooses(desk_for, key, name):
    desk = desk_for(REGISTRATION)
    desk.page.wait_for_load_state("networkidle")
    desk.project.session("s").confirm("host.name", "Eve", reviewer="bo")
    desk.press("2")
    expect(desk.notice).to_contain_text("bo changed host.name before you: it is now “Eve”")
    assert desk.saved() == {"host": {"name": "Eve"}}
    desk.press(key)
    expect(desk.root).to_contain_text("✓ Saved")
    assert desk.saved() == {"host": {"name": name}}


def test_typing_goes_on_while_the_server_is_away(server, new_page, workspace):
    workspace.import_records("p", [REGISTRATION])
    desk = Desk(new_page(server), workspace.project("p")).open()
    server.kill()
    desk.page.wait_for_timeout(6000)  # until Streamlit would have opened its dialog
    desk.press("e")
    desk.type("x1 and a")
    desk.focuses("host.phone")
    desk.press("Enter")
    server.start()
    assert desk.saved() == {"host": {"name": "x1 and a", "phone": "555"}}


def test_a_key_does_not_confirm_a_candidate_that_has_only_just_arrived(desk_for, shared):
    desk = desk_for(REGISTRATION)
    desk.page.wait_for_load_state("networkidle")
    unseen = {"id": "s", "evidence": [claim("host.phone", "unseen", 0.9, "late")]}
    shared.workspace.import_records(desk.project.name, [unseen])
    desk.root.evaluate("""(desk) => new MutationObserver((_, observer) => {
      if (!desk.textContent.includes("unseen")) return;
      observer.disconnect();
      desk.dispatchEvent(new KeyboardEvent("keydown", { key: "1", bubbles: true }));
    }).observe(desk, { childList: true, subtree: true })""")
    desk.press("1")  # its reply brings the new candidate, and the next key follows at once
    expect(desk.notice).to_contain_text("New evidence has just arrived")
    assert desk.saved() == {"host": {"name": "Ada Lovelace"}}


def test_review_goes_on_while_thirty_megabytes_are_imported(desk_for, shared, tmp_path):
    file = workload.write_sessions(tmp_path / "large.jsonl", 8200)
    assert file.stat().st_size > 30e6
    desk = desk_for({"id": "s", "evidence": [claim("a", "x", 0.9), claim("a", "y", 0.5)]})
    command = [LANGSTATE, "import", file, "-p", desk.project.name, "--db", shared.workspace.path]
    saves = 0
    with subprocess.Popen(command) as importing:
        while importing.poll() is None:
            desk.field("a").click(position={"x": 5, "y": 5})
            desk.press("12"[saves % 2])
            assert desk.saved() == {"a": "xy"[saves % 2]}
            saves += 1
    assert (importing.returncode, desk.project.progress().total) == (0, 8201) and saves > 1
