"""Offers the agenda page to clients that declare MCP Apps. Other clients see nothing of it."""

from typing import Any
from zlib import crc32

from mcp import MCPError, types
from mcp.server import ServerRequestContext
from mcp.server.apps import APP_MIME_TYPE, EXTENSION_ID, client_supports_apps
from mcp.server.context import CallNext, HandlerResult

from rcc.errors import quoted
from rcc.settings import Config
from rcc.tools.catalog import VIEW_TOOL

EXTENSIONS: dict[str, dict[str, Any]] = {EXTENSION_ID: {}}

_PAGE_TOOLS = (VIEW_TOOL, "complete_reminder", "undo")  # all that the page may call
_URI_START = "ui://rcc/agenda-"
_PAGE_META = {"ui": {"prefersBorder": True}}


def offers_view(ctx: ServerRequestContext[Any], config: Config) -> bool:
    return config.view and client_supports_apps(ctx)


def tool_meta(name: str) -> dict[str, Any]:
    """Return a tool's `_meta`, which says whether it draws the page and whether the page may call it."""
    ui: dict[str, Any] = {"visibility": ["model", "app"] if name in _PAGE_TOOLS else ["model"]}
    if name != VIEW_TOOL:
        return {"ui": ui}
    uri = _page_uri()
    return {"ui": ui | {"resourceUri": uri}, "ui/resourceUri": uri}  # older hosts read the flat key


def page_resource() -> types.Resource:
    return types.Resource(uri=_page_uri(), name="agenda", mime_type=APP_MIME_TYPE, _meta=_PAGE_META)


async def read_page(
    ctx: ServerRequestContext[Any], params: types.ReadResourceRequestParams
) -> types.ReadResourceResult:
    """Return the page, under any release's URI, since a chat that is opened again asks for an old one."""
    if not params.uri.startswith(_URI_START):
        raise MCPError(types.INVALID_PARAMS, f"There is no resource {quoted(params.uri)}.")
    page = types.TextResourceContents(uri=params.uri, mime_type=APP_MIME_TYPE, text=_page(), _meta=_PAGE_META)
    return types.ReadResourceResult(contents=[page])


async def hide_from_other_clients(ctx: ServerRequestContext[Any], call_next: CallNext) -> HandlerResult:
    """Take resources out of the capabilities that a client without MCP Apps is told of.

    A client may otherwise give its model tools for reading them.
    """
    result = await call_next(ctx)
    if ctx.method in ("initialize", "server/discover") and isinstance(result, dict):
        # During `initialize`, the session does not have the client's capabilities yet.
        declared = (ctx.params or {}).get("capabilities", {}).get("extensions") or {}
        if EXTENSION_ID not in declared and not client_supports_apps(ctx):
            for name in ("resources", "extensions"):
                result["capabilities"].pop(name, None)
    return result


def _page_uri() -> str:
    """Return a URI that changes with the page, because hosts cache it."""
    return f"{_URI_START}{crc32(_page().encode()):08x}.html"


def _page() -> str:
    from rcc.view.page import app_page

    return app_page()
