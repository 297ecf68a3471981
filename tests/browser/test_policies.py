import json

from playwright.sync_api import expect

from langstate import Threshold
from tests.samples import claim

SESSION = {
    "id": "s",
    "evidence": [claim("a", 1, 0.5), claim("b", 1, 0.9), claim("b", 2, 0.1), claim("c", 1, 0.5)],
}


def test_the_keys_skip_accepted_fields_and_one_key_overrides(desk_for):
    desk = desk_for(SESSION)
    desk.project.configure(policy=Threshold(0.8))
    desk.open()
    expect(desk.focus).to_contain_text("The policy left it open: the best confidence is under 80%")
    desk.marks("b", "accepted")
    assert desk.node("field:b", shape="hexagon")
    desk.press("j")
    desk.focuses("c")
    desk.press("ArrowLeft")
    expect(desk.focus).to_contain_text("Accepted: its confidence of 90% reaches the threshold")
    desk.press("2")
    desk.marks("b", "confirmed")
    assert desk.saved() == {"b": 2}


def test_a_policy_is_edited_previewed_saved_as_a_file_and_taken_back(desk_for):
    desk = desk_for(SESSION)
    page, project = desk.page, desk.project
    page.get_by_role("link", name="Settings").click()
    page.get_by_role("tab", name="Policy").click()
    page.get_by_role("combobox", name="For every field").click()
    page.get_by_role("option", name="Confidence threshold").click()
    expect(page.get_by_text("Fields that the policy settles: 1 of 3")).to_be_visible()
    page.get_by_label("Least confidence").fill("0.4")
    desk.press("Enter")
    expect(page.get_by_text("Sessions that finish with nobody having seen them: 1")).to_be_visible()
    page.get_by_text("As a file").click()
    page.wait_for_timeout(800)  # for it to slide open
    with page.expect_download() as download:
        page.get_by_role("button", name="Download this policy").click()
    assert json.loads(download.value.path().read_text())["policy"]["minimum"] == 0.4
    assert project.progress().complete == 0
    page.get_by_role("button", name="Save", exact=True).click()
    expect(page.get_by_text("Saved.")).to_be_visible()
    assert project.progress().complete == 1
    page.get_by_role("tab", name="Runs").click()
    page.get_by_role("button", name="Take back").click()
    expect(page.get_by_role("button", name="Taken back")).to_be_visible()
    assert project.session("s").data == {}
