"""Chromium, and a host in it that shows the agenda page of a real server."""

import shutil
from pathlib import Path

from mcp.client.extension import advertise
from mcp.server.apps import APP_MIME_TYPE, EXTENSION_ID

APPS = [advertise(EXTENSION_ID, {"mimeTypes": [APP_MIME_TYPE]})]
CAPABILITIES = {"serverTools": {}, "openLinks": {}, "updateModelContext": {"text": {}}}
CONTEXT = {
    "theme": "light",
    "locale": "en-GB",
    "displayMode": "inline",
    "availableDisplayModes": ["inline", "fullscreen"],
}

_FITS = """({ width, height }) => {
  const root = document.documentElement;
  const wanted = root.dataset.mode === "fullscreen" ? height : root.getBoundingClientRect().height;
  return innerWidth === width && Math.abs(innerHeight - wanted) <= 1;
}"""
_NAMES = (
    "chromium",
    "chromium-browser",
    "google-chrome",
    "/Applications/Google Chrome.app/Contents/MacOS/Google Chrome",
)


def find_chromium():
    return next(filter(None, map(shutil.which, _NAMES)), None)


class Host:
    """Drives host.html in a browser tab. `view` finds elements in the sandboxed page."""

    def __init__(self, tab):
        self.tab, self.view = tab, tab.frame_locator("iframe")
        self.client = None
        tab.expose_function("callTool", self._call_for_page)
        tab.goto(Path(__file__).with_name("host.html").as_uri())

    def mount(self, client, *, width=640, capabilities=CAPABILITIES, **context):
        """Load the page that the server links to `show_agenda`, and wait for its handshake."""
        self.client, self._tools = client, {tool.name: tool.meta["ui"] for tool in client.tools()}
        (page,) = client.portal.call(
            client.sdk.read_resource, self._tools["show_agenda"]["resourceUri"]
        ).contents
        self.tab.set_viewport_size({"width": width, "height": 800})
        self.run("mount", page.text, capabilities, CONTEXT | context)

    def show(self, client, arguments=None, **options):
        """Do what a host does when the model calls `show_agenda`."""
        self.mount(client, **options)
        self.run("deliver", arguments or {}, self._call("show_agenda", arguments))
        self.view.locator("h1").wait_for()

    def open_week(self, width=1200, height=800):
        self.resize(width, height)
        self.press("Open week")

    def press(self, name):
        self.view.get_by_role("button", name=name, exact=True).click()
        self.settle()

    def resize(self, width, height=800):
        self.tab.set_viewport_size({"width": width, "height": height})
        self.settle()

    def run(self, function, *arguments):
        self.tab.evaluate(f"(given) => {function}(...given)", list(arguments))
        self.settle()

    def settle(self):
        """Wait until the page has nothing in flight, and its frame has its final size."""
        self.tab.evaluate("settle()")
        self.tab.frames[-1].wait_for_function(_FITS, arg=self.tab.viewport_size)

    def fail_next(self, method, message):
        self.tab.evaluate("([method, message]) => { failures[method] = message }", [method, message])

    def sent(self, method):
        """The parameters of each message with this method that the page has sent."""
        self.settle()
        return [each["params"] for each in self.tab.evaluate("received") if each.get("method") == method]

    def _call_for_page(self, name, arguments):
        assert "app" in self._tools[name]["visibility"], f"The page may not call {name}."
        return self._call(name, arguments)

    def _call(self, name, arguments):
        return self.client.result(name, arguments).model_dump(mode="json", by_alias=True, exclude_none=True)
