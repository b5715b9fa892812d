"""The real app in a process of its own, and waiting for its pages."""

import os
import signal
import socket
import subprocess
import time
from urllib.parse import urlencode

from streamlit.proto.BackMsg_pb2 import BackMsg
from streamlit.proto.ForwardMsg_pb2 import ForwardMsg

from tests.support import HOPLIGHT, free_port

# Seconds. On a busy machine, an app's first answer also waits for its models to load.
PATIENCE = 180
# A skeleton holds the place of a control whose script is still loading.
AT_REST = """() => !window.clickHolds && !document.querySelector(".hl-waiting, [data-testid=stSkeleton]")
  && document.querySelector("[data-testid=stApp][data-test-script-state=notRunning]") !== null"""
IDLE = "new Promise((idle) => requestAnimationFrame(() => requestIdleCallback(idle, { timeout: 1000 })))"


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


class Runs:
    """Whether the app owes a page a run. The page itself shows that only once the run has begun."""

    def __init__(self, page):
        self.is_asked = self.has_begun = False
        page.on("websocket", self._listen)

    def _listen(self, connection):
        self.is_asked = False
        connection.on("framesent", lambda frame: self._sent(BackMsg.FromString(frame)))
        connection.on("framereceived", lambda frame: self._received(ForwardMsg.FromString(frame)))

    def _sent(self, message):
        # A request to run only a fragment may go unanswered, so a test waits for its effect.
        if message.HasField("rerun_script") and not message.rerun_script.fragment_id:
            self.is_asked, self.has_begun = True, False

    def _received(self, message):
        if message.HasField("new_session"):
            self.has_begun = True
        elif message.HasField("script_finished") and self.has_begun:
            self.is_asked = self.is_asked and message.script_finished != ForwardMsg.FINISHED_SUCCESSFULLY


def new_context(browser, width, height):
    context = browser.new_context(viewport={"width": width, "height": height})
    context.set_default_timeout(PATIENCE * 1000)
    context.on("page", lambda page: setattr(page, "runs", Runs(page)))
    return context


def settled(page):
    """Wait until all that was done to the page has had its run, and any answer is drawn, without a crash."""
    if page.url.startswith("file:"):
        return

    def is_at_rest():
        page.wait_for_function(AT_REST, polling=25)
        # The browser sends a click, and draws what it has received, a moment later.
        page.evaluate(IDLE)
        return not page.runs.is_asked and page.evaluate(AT_REST)

    wait_until(is_at_rest)
    assert page.get_by_test_id("stException").count() == 0


def visit(page, app, path="", /, **parameters):
    page.goto(app.url(path, **parameters))
    page.get_by_test_id("stSidebar").get_by_text("Language model").wait_for(state="attached")
    settled(page)
