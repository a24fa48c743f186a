"""The MCP SDK's client, for tests that are not async."""

import json
from contextlib import contextmanager
from functools import partial

from anyio.from_thread import start_blocking_portal
from mcp import Client as SdkClient


class Client:
    def __init__(self, portal, sdk):
        self.portal, self.sdk = portal, sdk

    def result(self, tool, arguments=None, **options):
        return self.portal.call(partial(self.sdk.call_tool, tool, arguments or {}, **options))

    def envelope(self, tool, /, **arguments):
        """The reply, good or bad. Write `from_` for `from`."""
        result = self.result(tool, {name.rstrip("_"): value for name, value in arguments.items()})
        (block,) = result.content
        envelope = json.loads(block.text)
        assert result.structured_content is None
        assert result.is_error == ("error" in envelope)
        return envelope

    def reply(self, tool, /, **arguments):
        envelope = self.envelope(tool, **arguments)
        assert "error" not in envelope, envelope
        return envelope

    def data(self, tool, /, **arguments):
        return self.reply(tool, **arguments)["data"]

    def error(self, code, tool, /, **arguments):
        envelope = self.envelope(tool, **arguments)
        assert envelope.get("error", {}).get("code") == code, envelope
        return envelope["error"]

    def everything(self, tool, /, **arguments):
        """The rows of every page."""
        rows, cursor = [], None
        while True:
            reply = self.reply(tool, **{"limit": 200, **arguments}, cursor=cursor)
            rows += reply["data"]
            if not (cursor := reply["pagination"]["next_cursor"]):
                return rows

    def tools(self):
        return self.portal.call(self.sdk.list_tools).tools


def codes(reply):
    return [warning["code"] for warning in reply["warnings"]]


@contextmanager
def connected(server, mode, extensions=None):
    with (
        start_blocking_portal() as portal,
        portal.wrap_async_context_manager(SdkClient(server, mode=mode, extensions=extensions)) as sdk,
    ):
        yield Client(portal, sdk)
