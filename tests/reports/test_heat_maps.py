from polywire.reports.heat_maps import HeatMap, render_heat_maps
from tests.browser import chromium, page  # noqa: F401


def test_each_cell_is_tinted_by_its_score_and_a_phone_holds_the_page(page):  # noqa: F811
    row = {f"<b>{n}": 40 + n for n in range(12)}
    maps = [HeatMap("F1", "by language", [*row, "untested"], {"model": row})]
    page.set_viewport_size({"width": 390, "height": 800})
    page.set_content(render_heat_maps(maps, title="Scores", summary=""))
    assert page.locator("th[scope=col]").first.inner_text() == "<b>0"
    cell = page.locator("td:has(svg)").first
    assert cell.inner_text() == "40.0"
    assert cell.locator("svg").bounding_box() == cell.bounding_box()
    assert cell.bounding_box()["height"] < 50
    tints = [float(tint.get_attribute("opacity")) for tint in page.locator("rect").all()]
    assert tints == sorted(set(tints))
    assert page.evaluate("document.documentElement.scrollWidth") == 390
