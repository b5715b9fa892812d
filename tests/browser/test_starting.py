import signal

import psutil
from playwright.sync_api import expect

from retrieval.stores import locks
from retrieval.stores.folder import LibraryFolder
from tests.browser.reading import (
    button,
    click,
    network,
    path_rows,
)
from tests.browser.running import visit, wait_until


def test_a_first_start_builds_the_sample_even_after_a_kill_and_leaves_nothing_running(page, start_app, tmp_path):
    app = start_app(tmp_path / "home")
    folder = LibraryFolder.named(app.home, "sample")
    page.goto(app.url())
    expect(page.get_by_role("progressbar").first).to_be_attached()
    wait_until(folder.catalog.exists)
    app.kill()
    page.goto("about:blank")

    # A deep link, straight after a cold start.
    visit(page, app.start(), "knowledge_graph")
    expect(page.get_by_test_id("stSidebarNav").get_by_role("link").first).to_contain_text("Home")
    click(button(page, "How does market segmentation relate to brand loyalty?"))
    expect(path_rows(page).first).to_contain_text("brand loyalty")
    network(page).wait_for()
    click(page.get_by_role("link", name="Home"))
    expect(page.locator(".st-key-shelf").get_by_role("link")).to_have_count(5)

    listening = [c for c in psutil.Process(app.process.pid).net_connections() if c.status == psutil.CONN_LISTEN]
    assert {connection.laddr.ip for connection in listening} == {"127.0.0.1"}
    assert locks.is_held(folder.host_lock)
    app.stop(signal.SIGINT)
    assert app.process.returncode == 0
    wait_until(lambda: not locks.is_held(folder.host_lock))
    assert "Traceback" not in app.log.read_text()
