from playwright.sync_api import expect

from tests.samples import claim


def test_the_list_pages_searches_filters_and_opens_a_session(shared, new_page):
    records = [{"id": f"s{n}", "text": f"word{n}.", "evidence": [claim("a", 1)]} for n in range(40)]
    shared.workspace.import_records("listed", records)
    shared.workspace.project("listed").session("s7").confirm("a", 1, reviewer="ana")
    page = new_page(shared)
    page.goto("/?project=listed")
    ids = page.locator(".ls-row b")
    expect(ids.first).to_have_text("s0")
    page.get_by_role("button", name="Page 3").click()
    expect(ids).to_have_text([f"s{n}" for n in range(30, 40)])
    page.get_by_role("radio", name="Complete").click()
    expect(ids).to_have_text(["s7"])
    page.get_by_role("radio", name="All").click()
    page.get_by_placeholder("Search").fill("WORD23.")
    expect(ids).to_have_text(["s23"])
    ids.click(force=True)
    expect(page.locator(".desk")).to_have_attribute("data-session", "s23")


def test_pasted_text_is_previewed_and_bad_records_can_be_skipped(shared, new_page):
    page = new_page(shared)
    page.goto("/import")
    page.get_by_role("tab", name="Paste").click()
    box = page.get_by_role("textbox", name="JSON or JSON Lines")
    box.fill('{"id": "good", "data": {"a": 1}}\n{"id": "bad", "data": {"a": NaN}}')
    box.blur()
    expect(page.get_by_role("alert")).to_contain_text("line 2, data.a: NaN")
    button = page.get_by_role("button", name="Import", exact=True)
    expect(button).to_be_disabled()
    page.get_by_text("Skip the bad records").click()
    button.click()
    expect(page.get_by_text("Imported into “Pasted”: 1 new session, 1 bad")).to_be_visible()

    page.get_by_role("link", name="Sessions").click()
    page.get_by_role("button", name="Delete project").click()
    page.get_by_role("button", name="Delete for good").click()
    expect(page.locator(".ls-card", has_text="Pasted")).to_have_count(0)
    assert "Pasted" not in [project.name for project in shared.workspace.projects()]


def test_a_link_to_nothing_says_so(desk_for):
    desk = desk_for({"id": "s", "data": {"a": 1}})
    desk.page.goto(f"/review?project={desk.project.name}&session=gone")
    expect(desk.root).to_contain_text("There is no session “gone”")
    desk.page.goto("/review?project=gone")
    expect(desk.page.get_by_role("alert")).to_contain_text("There is no project “gone”")
