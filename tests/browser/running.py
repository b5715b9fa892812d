"""The real app in a process of its own, and waiting for its pages."""

import os
import signal
import socket
import subprocess
import time
from urllib.parse import urlencode

from tests.support import HOPLIGHT, free_port

PATIENCE = 60


class App:
    """`hoplight app` on a home. It can be stopped, killed and started again, on the same port.

    Another `command` ends with its flag for the port.
    """

    def __init__(self, home, env=None, command=(HOPLIGHT, "app", "--no-browser", "--port")):
        self.home, self.env, self.command = home, env or {}, command
        self.log = home.with_name(f"{home.name}-app.log")
        self.port = free_port()

    def start(self):
        with self.log.open("ab") as log:
            self.process = subprocess.Popen(
                [*self.command, str(self.port)],
                env=os.environ | {"HOPLIGHT_HOME": str(self.home)} | self.env,
                stdin=subprocess.DEVNULL,
                stdout=log,
                stderr=log,
            )
        wait_until(lambda: self.process.poll() is not None or self._listens())
        assert self.process.poll() is None, self.log.read_text()
        return self

    def stop(self, how=signal.SIGTERM):
        self.process.send_signal(how)
        try:
            self.process.wait(PATIENCE)
        finally:
            self.process.kill()

    def kill(self):
        self.stop(signal.SIGKILL)

    def url(self, page="", /, **parameters):
        return f"http://127.0.0.1:{self.port}/{page}?{urlencode(parameters, doseq=True)}".rstrip("?")

    def _listens(self):
        with socket.socket() as probe:
            return probe.connect_ex(("127.0.0.1", self.port)) == 0


def wait_until(condition):
    deadline = time.monotonic() + PATIENCE
    while not condition():
        assert time.monotonic() < deadline, "waited in vain"
        time.sleep(0.05)


def settled(page):
    """Wait until the page's script has run to its end and any answer has arrived, without a crash."""
    page.get_by_test_id("stSidebar").get_by_text("Language model").wait_for(state="attached")
    page.locator('[data-testid="stApp"][data-test-script-state="notRunning"]:not(:has(.hl-waiting))').wait_for()
    assert page.get_by_test_id("stException").count() == 0


def visit(page, app, path="", /, **parameters):
    page.goto(app.url(path, **parameters))
    settled(page)
