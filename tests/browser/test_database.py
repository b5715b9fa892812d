"""The Database page."""

import json

from playwright.sync_api import expect

from retrieval.settings import Settings
from retrieval.sql.sources import add_upload, known_names
from tests.browser.reading import (
    ask,
    button,
    click,
    click_on_canvas,
    double_click,
    fill,
    go_back,
    network,
    panel,
    parameters,
    path_rows,
    picture,
)
from tests.browser.running import visit
from tests.sql.databases import AWKWARD, create
from tests.support import copy_home, free_port


def test_the_sample_shows_values_heat_paths_and_rows(page, sample_app):
    visit(page, sample_app, "database")
    expect(panel(page)).to_contain_text("a made-up shop")
    click(button(page, "Which gold customers bought a Dawn Flask?"))

    expect(panel(page).locator(".hl-value b")).to_have_text(["Dawn Flask", "Gold"])
    expect(path_rows(page)).to_have_count(1)
    expect(panel(page)).to_contain_text("A bridge between the others")
    expect(panel(page).locator("mark").first).to_be_visible()
    expect(network(page)).to_contain_text("Join path")
    expect(page.get_by_test_id("stCode")).to_contain_text("product.name = 'Dawn Flask'")
    page.context.grant_permissions(["clipboard-read"])
    click(page.get_by_role("button", name="Copy", exact=True))
    assert "product.name = 'Dawn Flask'" in page.evaluate("navigator.clipboard.readText()")
    assert set(picture(page, "picture.drawing.nodes.filter((n) => n.kind == 'seed').map((n) => n.label)")) == {
        "customer",
        "product",
    }

    click_on_canvas(page, "table:order_line")
    expect(panel(page)).to_contain_text("Sample rows")
    expect(panel(page)).to_contain_text("order_line.product_id = product.id")

    fill(page.get_by_role("textbox", name="Question"), "And in Munich?")
    click(button(page, "Follow up"))
    expect(panel(page).locator(".hl-value b")).to_have_text(["Munich", "Dawn Flask", "Gold"])
    assert parameters(page)["turns"] == ["Which gold customers bought a Dawn Flask?"]

    click(page.get_by_role("link", name="Findings"))
    expect(page.get_by_role("heading", name="Findings")).to_be_visible()
    click(page.get_by_role("link", name="Database"))
    expect(panel(page).locator(".hl-value b")).to_have_text(["Munich", "Dawn Flask", "Gold"])
    go_back(page)
    expect(page.get_by_role("heading", name="Findings")).to_be_visible()


def test_an_upload_is_asked_about_and_deleted(page, start_app, sample_home, tmp_path):
    path = create(tmp_path / "odd.sqlite", AWKWARD)
    app = start_app(copy_home(sample_home, tmp_path))
    add_upload([("trees.csv", b"name\nRowan\n")], Settings(home=app.home))
    (sales := tmp_path / "sales.csv").write_text("item,price\nLamp,3\n")
    visit(page, app, "database")
    click(button(page, "Add a database"))
    page.locator("input[type=file]").set_input_files([path, sales])
    expect(page.get_by_test_id("stFileChipName")).to_have_count(2)
    click(page.get_by_role("button", name="Add", exact=True))
    expect(page.get_by_text("odd has no use for sales.csv")).to_be_visible()
    click(page.get_by_role("button", name="Remove sales.csv"))
    click(page.get_by_role("button", name="Add", exact=True))
    expect(page.get_by_text("broken could not be read")).to_be_visible()

    visit(page, app, "database", db="odd")
    ask(page, "Where is the bold zebra?")
    expect(panel(page).locator(".hl-value b").first).to_have_text("<b>Zebra</b> **bold**")

    click(button(page, "Delete"))
    double_click(page, button(page, "Delete this database"))
    expect(page.get_by_text("Deleted the database “odd”.")).to_be_visible()
    expect(panel(page)).to_contain_text("Which tree has the name “Rowan”?")
    assert known_names(Settings(home=app.home)) == ["trees", "sample"]


def test_a_link_opens_no_path_and_a_page_shows_no_password(page, start_app, sample_home, tmp_path):
    named = json.dumps({"down": f"postgresql://me:hunter2@127.0.0.1:{free_port()}/shop"})
    app = start_app(copy_home(sample_home, tmp_path), {"HOPLIGHT_DATABASES": named, "HOPLIGHT_READ_ONLY": "1"})
    visit(page, app, "database", db=create(tmp_path / "odd.sqlite", AWKWARD), q="What is fragile?")

    expect(page.get_by_text("The link's database is not known here")).to_be_visible()
    expect(page.get_by_text("The database down cannot be read")).to_be_visible()
    expect(page.get_by_role("button", name="Add a database")).to_have_count(0)
    assert "hunter2" not in page.content() + app.log.read_text()
