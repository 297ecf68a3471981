"""Values stay exact, and users' text stays text."""

from decimal import Decimal
from urllib.parse import urlencode

from playwright.sync_api import expect

from tests.samples import claim

HOSTILE = "$5 and $6 **x** ![](//x) :smile: <img src=//x onerror=alert(1) href>"


def test_values_are_shown_edited_and_saved_exactly(desk_for):
    values = [
        9007199254740993,
        Decimal("12345678901234567.89"),
        "00042",
        0,
        False,
        "",
        "a\r\nb",
        [],
    ]
    data = {f"f{n}": value for n, value in enumerate(values)}
    desk = desk_for({"id": "s", "data": data})
    shown = ["9007199254740993", "12345678901234567.89", "00042", "0", "false", "“”", "a b", "[]"]
    expect(desk.page.locator(".value")).to_have_text(shown)
    for path in data:
        desk.focuses(path)
        desk.press("e", "Enter")
    expect(desk.notice).to_contain_text("Complete")
    assert repr(desk.saved()) == repr(data)


def test_a_refused_value_stays_in_the_editor_with_the_reason(desk_for):
    desk = desk_for({"id": "s", "data": {"count": 2}})
    desk.press("e")
    desk.type("two")
    expect(desk.focus).to_contain_text("“two” is not a number")
    desk.page.get_by_label("Type of the value").select_option("text")
    desk.page.get_by_role("button", name="Save").click()
    assert desk.saved() == {"count": "two"}


def test_markup_in_a_value_path_id_or_name_shows_as_its_characters(desk_for):
    evidence = claim(HOSTILE, HOSTILE, by=HOSTILE, inference=HOSTILE)
    desk = desk_for({"id": HOSTILE, "text": HOSTILE, "evidence": [evidence]}, name=HOSTILE)
    page = desk.page
    for part in ("h1", ".source p", ".title bdi", ".option .value"):
        expect(desk.root.locator(part)).to_have_text(HOSTILE)
    desk.point_at(f"field:{HOSTILE}".replace("*", r"\*"))
    expect(page.locator(".vis-tooltip")).to_contain_text(HOSTILE)
    assert desk.root.locator("img").count() == 0
    page.goto(f"/?{urlencode({'project': desk.project.name})}")
    expect(page.locator(".ls-row b")).to_have_text(HOSTILE)
    page.get_by_role("link", name="Export").click()
    page.get_by_label("Or one session").fill(f"no {HOSTILE}")
    desk.press("Enter")
    expect(page.get_by_role("alert")).to_contain_text(f"no session “no {HOSTILE}”")


def test_the_focused_fields_evidence_is_highlighted_and_scrolled_to(desk_for):
    text = "👩‍👩‍👧\r\n发票 ليلى Ada" + "\nfiller" * 200 + " Oslo, OSLO"
    start = text.index("Ada")
    evidence = [
        claim("name", "Ada", start=start, end=start + 3),
        claim("city", "oslo", start=0, end=4),
        claim("invented", "Paris"),
    ]
    desk = desk_for({"id": "s", "text": text, "evidence": evidence})
    highlighted = desk.page.locator("mark.focus")
    expect(highlighted).to_have_text(["Ada"])
    desk.press("j")
    expect(highlighted).to_have_text(["Oslo", "OSLO"])
    expect(highlighted.first).to_be_in_viewport()
    desk.press("PageUp", "PageUp")
    expect(highlighted.first).not_to_be_in_viewport()
    desk.press("j")
    expect(desk.focus).to_contain_text("not found in source")


def test_selecting_source_text_fills_in_the_focused_fields_value(desk_for):
    desk = desk_for({"id": "s", "text": "Ada or Grace", "data": {"host": "Ada", "guest": "Grace"}})
    desk.page.locator("mark", has_text="Grace").dblclick()
    expect(desk.field("host").get_by_role("textbox")).to_have_value("Grace")
    desk.press("Enter")
    assert desk.saved() == {"host": "Grace"}


def test_chinese_and_arabic_values_are_highlighted_by_their_own_characters(desk_for):
    text = "😀 发票号码 من ليلى حسن"
    evidence = [claim("a", "号码", start=4, end=6), claim("b", "ليلى", start=10, end=14)]
    desk = desk_for({"id": "s", "text": text, "evidence": evidence})
    for value in ("号码", "ليلى"):
        expect(desk.page.locator("mark.focus")).to_have_text([value])
        desk.press("j")
