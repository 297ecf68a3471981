from playwright.sync_api import expect

from tests.samples import claim


def test_the_graph_follows_the_fields_and_recolours_without_moving(desk_for):
    edge = {"sources": ["a.price", "a.count"], "target": "total"}
    evidence = [claim("a.price", 5, 0.5), claim("a.count", 2), claim("total", 10)]
    desk = desk_for({"id": "s", "evidence": evidence, "dependencies": [edge]})
    desk.point_at("field:a.price")
    expect(desk.page.locator(".vis-tooltip")).to_contain_text("5 · 50%")
    desk.page.mouse.wheel(0, 200)
    desk.page.wait_for_timeout(200)
    before = desk.node("field:a.price", shape="dot")
    unfocused = desk.node("caption:field:a.count")["color"]
    desk.press("1")
    after = desk.node("field:a.price", shape="square")
    assert (after["x"], after["y"]) == (before["x"], before["y"])
    assert after["color"] != before["color"]
    assert desk.node("caption:field:a.count")["color"] != unfocused
    degrees = desk.page.locator(".canvas").evaluate(
        """({ network }) => network.body.data.nodes.get().filter((node) => node.shape === "diamond")
          .map((node) => network.getConnectedEdges(node.id).length)"""
    )
    assert degrees == [3]
    desk.press("g")
    assert desk.node("caption:field:a.price", label="Price: 5")


def test_five_hundred_fields_fold_into_groups_that_unfold(desk_for):
    data = {
        "items": [{f"c{column}": f"{row}-{column}" for column in range(5)} for row in range(100)]
    }
    desk = desk_for({"id": "s", "data": data})
    assert desk.node("caption:run:group:items.40", label="41 – 60 ▸ 0/100")
    desk.click_node("run:group:items.40")
    desk.click_node("group:items.41")
    desk.click_node("field:items.41.c2")
    desk.focuses("items.41.c2")
    expect(desk.focus).to_be_in_viewport()
    desk.press("1", "z")
    assert desk.node("caption:group:items.41", label="42 ▸ 1/5")
