from playwright.sync_api import expect

from tests.browser.desk import Desk
from tests.pdfs import pdf
from tests.samples import claim

HOSTILE = "</script><img src=//x onerror=alert(1)> {{ 7 * 7 }}"


def test_the_page_is_shown_with_the_focused_fields_box(shared, new_page, tmp_path):
    (tmp_path / "s.pdf").write_bytes(pdf([(50, 800, 12, "Holt Ltd")], [(297, 421, 12, "12.50")]))
    box = {"page": 1, "left": 0.25, "top": 0.5, "right": 0.75, "bottom": 0.6}
    shared.workspace.import_records(
        "paged", [{"id": "s", "evidence": [claim("total", 12.5), claim("stamp", "paid", box=box)]}]
    )
    shared.workspace.import_files("paged", tmp_path / "s.pdf")
    desk = Desk(new_page(shared), shared.workspace.project("paged")).open()
    picture, frame = desk.page.locator(".paper img"), desk.page.locator(".paper i")
    expect(picture).to_have_attribute("alt", "Page 2 of s.pdf")
    expect(frame).to_be_in_viewport()
    desk.press("j")
    expect(frame).to_have_attribute("style", "inset: 50% 25% 40% 25%")
    expect(picture).to_have_js_property("naturalHeight", 2000)
    width = picture.bounding_box()["width"]
    desk.press("=", "]")
    expect(picture).to_have_attribute("alt", "Page 2 of s.pdf")
    assert picture.bounding_box()["width"] > 1.4 * width
    desk.press("y")
    expect(desk.page.locator(".source")).to_be_visible()


def test_a_report_opens_offline_with_its_graph_and_keeps_text_as_text(cli, add, browser, tmp_path):
    add(claim("name", HOSTILE, 0.9, inference="Said so"), text=f"I am {HOSTILE}").confirm_rest(
        reviewer="ana"
    )
    cli("export", "-p", "p", "--session", "s", "-o", "report.html")
    with browser.new_context(offline=True) as context:
        page, faults = context.new_page(), []
        page.on("pageerror", lambda error: faults.append(error.message))
        page.on(
            "request", lambda request: request.url.startswith("file:") or faults.append(request.url)
        )
        page.goto((tmp_path / "report.html").as_uri())
        expect(page.locator("tbody b")).to_have_text(HOSTILE)
        expect(page.locator("tbody")).to_contain_text("ana confirmed it with the rest")
        expect(page.locator("#graph canvas")).to_be_visible()
        assert (faults, page.locator("img").count()) == ([], 0)
