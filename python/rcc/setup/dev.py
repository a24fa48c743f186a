"""Makes and removes the calendar and the list that are the only places where the self-test writes."""

from collections.abc import Callable, Iterator
from typing import Any

from rcc.errors import RccError, quoted
from rcc.setup.findings import Finding
from rcc.setup.grants import needed_kinds
from rcc.store.calendars import NOUN
from rcc.store.context import Context
from rcc.wire.calls import DeleteCalendar
from rcc.wire.records import Calendar, Kind

# Calls a tool by name and gives its envelope, or raises its error.
CallTool = Callable[[str, dict[str, Any]], dict[str, Any]]

TITLES: dict[Kind, str] = {"event": "rcc self-test events", "reminder": "rcc self-test reminders"}

_CREATORS: dict[Kind, str] = {"event": "create_calendar", "reminder": "create_reminder_list"}


def find_dev(ctx: Context, kind: Kind) -> Calendar | None:
    """Find the self-test's calendar or list by its exact title. A looser match could be the user's own."""
    found = [each for each in ctx.read_calendars().visible(kind) if each.title == TITLES[kind]]
    if len(found) > 1:
        raise RccError(
            "ambiguous_target", f"{len(found)} {NOUN[kind]}s are called {quoted(TITLES[kind])}. Delete one."
        )
    return found[0] if found else None


def create_dev(ctx: Context, call: CallTool) -> Iterator[Finding]:
    for kind in needed_kinds(ctx.config):
        name, title = f"self-test {NOUN[kind]}", quoted(TITLES[kind])
        if find_dev(ctx, kind):
            yield Finding(name, "ok", f"{title} is there already.")
            continue
        try:
            reply = call(_CREATORS[kind], {"title": TITLES[kind]})
        except RccError as error:
            if error.code not in ("unsupported", "invalid_argument", "ambiguous_target"):
                raise
            # Some accounts, such as Google's, take no new calendar from EventKit.
            yield Finding(name, "fail", error.message, f"Make a {NOUN[kind]} called {title} yourself.")
            continue
        notes = [warning["message"] for warning in reply["warnings"]]
        yield Finding(name, "warn" if notes else "ok", f"Made {title}.", " ".join(notes))


def remove_dev(ctx: Context) -> Iterator[Finding]:
    """Remove the self-test's calendar and list if they are empty. Anything in them is the user's."""
    for kind in needed_kinds(ctx.config):
        name, title = f"self-test {NOUN[kind]}", quoted(TITLES[kind])
        if not (calendar := find_dev(ctx, kind)):
            yield Finding(name, "ok", "There is none.")
            continue
        try:
            with ctx.runtime.write_lock.held(ctx.deadline):
                ctx.call_helper(DeleteCalendar(id=calendar.id, expect_items=0))
        except RccError as error:
            if error.code != "conflict":
                raise
            fix = "Move or delete what is in it (`rcc selftest` clears its own leftovers), and try again."
            yield Finding(name, "fail", f"{title} is not empty, so it stays.", fix)
        else:
            yield Finding(name, "ok", f"Removed {title}.")
