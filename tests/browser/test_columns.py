from playwright.sync_api import expect


def test_a_column_is_corrected_before_the_import(shared, new_page, tmp_path):
    file = tmp_path / "corrected.csv"
    file.write_text("**Nr**;Betrag\nr-17;![](//x)\n")
    page = new_page(shared)
    page.goto("/import")
    page.locator("input[type=file]").first.set_input_files(file)
    expect(page.get_by_text("**Nr** r-17")).to_be_visible()
    page.get_by_role("combobox", name="Column 1").click()
    page.get_by_role("option", name="Session id").click()
    expect(page.locator(".ls-row b")).to_have_text("r-17")
    box = page.get_by_role("combobox", name="Column 2")
    box.fill("invoice.total")
    box.press("Enter")
    expect(page.locator(".ls-row")).to_contain_text("invoice.total")
    page.get_by_role("button", name="Import", exact=True).click()
    expect(page.get_by_text("Imported into “corrected”: 1 new session")).to_be_visible()
