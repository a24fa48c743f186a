"""Reads a list to its end, however many pages the tool gives it in."""

from dataclasses import replace
from typing import Any

from rcc.errors import Notice, RccError
from rcc.replies.paging import PAGE_BREAKS
from rcc.store.context import Runtime, new_job
from rcc.tools.catalog import find_tool
from rcc.tools.dispatch import ToolResult, failure, run_tool

_FRESH_STARTS = 3  # attempts to read every page while the store keeps changing
_LARGEST_PAGE = 200
# Each page has a cost that grows with the store, so pages are large. But one must stay well under a folder's
# limit on a sub-daily series, and within `helper_timeout` on EventKit.
_PAGE_SCALE = 10


def every_page(runtime: Runtime, tool: str, arguments: dict[str, Any], **options: Any) -> ToolResult:
    """Return all of a tool's pages as one reply or, given a limit, only the first.

    If the store changes between pages, it starts again. A tool that has no pages is called once.
    `options` go to `Context`.
    """
    try:
        takes = find_tool(tool, runtime.settings.config()).arguments.model_fields
    except RccError as error:
        return failure(error)
    if "limit" in arguments or "cursor" not in takes:
        return run_tool(runtime, tool, arguments, **options)
    if "limit" in takes:
        arguments = arguments | {"limit": _LARGEST_PAGE}
    options["page_scale"] = _PAGE_SCALE
    for _ in range(_FRESH_STARTS):
        rows, warnings, cursor, options["job"] = [], [], None, new_job()
        while not (outcome := run_tool(runtime, tool, arguments | {"cursor": cursor}, **options)).error:
            page = outcome.envelope
            rows += page["data"]
            warnings += [
                each
                for each in page["warnings"]
                if each not in warnings and Notice(**each) not in PAGE_BREAKS
            ]
            if not (cursor := page["pagination"]["next_cursor"]):
                return replace(outcome, envelope=page | {"data": rows, "warnings": warnings})
        if outcome.error != "cursor_stale":
            break
    return outcome
