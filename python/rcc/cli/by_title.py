"""Lets a command name an event by its title alone, where that can mean only one."""

from collections.abc import Callable
from datetime import date, timedelta
from typing import Any

from rcc.cli.paging import every_page
from rcc.errors import RccError, quoted
from rcc.replies.rows import Row
from rcc.store.context import Runtime
from rcc.text import exact_key
from rcc.tools.dispatch import ToolResult

_YEAR = timedelta(days=365)
_MAX_CANDIDATES = 10


def by_id_or_title(
    call: Callable[[Runtime, dict[str, Any]], ToolResult], runtime: Runtime, arguments: dict[str, Any]
) -> ToolResult:
    """Make the call. If it finds no such id and has no day, search for the title and call again.

    There is no search with an idempotency key, since the title may be gone when the command is repeated.
    """
    outcome, typed = call(runtime, arguments), arguments["id"]
    if outcome.error != "not_found" or "data" in outcome.envelope or {"on", "idempotency_key"} & {*arguments}:
        return outcome
    title = typed if isinstance(typed, str) else " ".join(typed)
    search = {"text": title, "one_per_series": True}
    coming = every_page(runtime, "search_events", search | {"from": "today", "to": "in 365 days"})
    if coming.error:
        return outcome
    year_ago = date.fromisoformat(coming.envelope["as_of"][:10]) - _YEAR
    past = every_page(
        runtime, "search_events", search | {"from": str(year_ago), "to": "yesterday", "order": "latest"}
    )
    if past.error:
        return outcome
    event = _only_match(title, coming.envelope["data"], past.envelope["data"])
    # A series' next occurrence can stand for all of it, but which part to change is never guessed.
    is_whole = arguments.get("recurrence_scope") in (None, "all")
    name = (is_whole and event.get("locator")) or event["id"]
    return call(runtime, arguments | {"id": name if isinstance(typed, str) else [name]})


def _only_match(title: str, coming: list[Row], past: list[Row]) -> Row:
    """Return the one event with this title, unless it is over. Otherwise raise, with the candidates."""
    coming_ids = {row["id"] for row in coming}
    rows = [*coming, *(row for row in past if row["id"] not in coming_ids)]
    exact = [row for row in rows if exact_key(row.get("title", "")) == exact_key(title)]
    if len(exact) == 1 and exact[0]["id"] in coming_ids:
        return exact[0]
    candidates = (exact or rows)[:_MAX_CANDIDATES]
    if len(exact) > 1:
        message = f"{len(exact)} events are titled {quoted(title)}. Give its day with --on, or use its id."
        raise RccError("ambiguous_target", message, candidates=candidates)
    if candidates:
        message = f"No coming event is titled {quoted(title)}. Did you mean:"
        raise RccError("not_found", message, candidates=candidates)
    message = f"No event has the id {quoted(title)}, or that title within a year of today."
    raise RccError("not_found", f"{message} For one further off, give its day with --on.")
