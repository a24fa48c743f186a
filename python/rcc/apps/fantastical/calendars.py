"""Lists Fantastical's calendars, and pairs each with the same calendar in EventKit."""

import time
from collections import Counter
from dataclasses import dataclass
from pathlib import Path
from typing import Any
from zlib import crc32

from rcc.apps.ambiguity import only_match
from rcc.errors import RccError, quoted
from rcc.macos.osascript import run_script
from rcc.replies.rows import Row
from rcc.replies.sizes import shorten
from rcc.store.context import Context
from rcc.text import exact_key, matching, suggestion_or_choices
from rcc.wire.records import Calendar

_SCRIPT_SECONDS = 20.0
_NO_SUCH_APP = -2700


@dataclass(frozen=True, slots=True)
class FantasticalCalendar:
    native_id: str
    title: str
    in_eventkit: Calendar | None  # the same calendar in EventKit, if exactly one matches

    @property
    def id(self) -> str:
        return f"{crc32(self.native_id.encode()):08x}"

    def row(self) -> Row:
        row: Row = {"id": self.id, "title": shorten(self.title, 200), "verifiable": bool(self.in_eventkit)}
        return row | ({"read_only": True} if self.in_eventkit and not self.in_eventkit.writable else {})

    def names(self, ctx: Context) -> list[str]:
        return [self.title, ctx.calendars.full_name(self.in_eventkit)] if self.in_eventkit else [self.title]


def script(ctx: Context, name: str, payload: object = None, *, writes: bool = False) -> Any:
    """Run one of the scripts in this folder, and return its answer."""
    seconds = min(_SCRIPT_SECONDS, ctx.deadline - time.monotonic())
    try:
        return run_script(
            Path(__file__).with_name(name), payload, app="Fantastical", seconds=seconds, writes=writes
        )
    except RccError as error:
        if not writes and error.details.get("script_error") == _NO_SUCH_APP:
            raise RccError(
                "unsupported",
                "Fantastical could not be opened. Check that it is installed, or use create_event.",
            ) from None
        raise


def eventkit_calendars(ctx: Context) -> list[Calendar]:
    """Return EventKit's visible calendars, or warn and return none if it cannot be reached.

    If the user hides calendars it raises instead, because rcc could not tell which to leave out.
    """
    try:
        return ctx.calendars.visible("event")
    except RccError as error:
        if ctx.config.hidden_calendars:
            raise
        ctx.warn("unverifiable", f"Nothing can be verified. {error.message}")
        return []


def fantastical_calendars(ctx: Context) -> list[FantasticalCalendar]:
    """Return Fantastical's calendars, less the hidden ones, paired by id or else by a unique title."""
    known = eventkit_calendars(ctx)
    listed: list[dict[str, str]] = script(ctx, "calendars.js")
    by_id = {each.id: each for each in known}
    unpaired = Counter(exact_key(each["title"]) for each in listed if each["id"] not in by_id)
    paired = {each["id"] for each in listed}
    calendars = []
    for each in listed:
        native_id, title = each["id"], each["title"]
        if ctx.config.hidden_calendars and ctx.calendars.hides(native_id, title):
            continue
        key = exact_key(title)
        namesakes = [other for other in known if other.id not in paired and exact_key(other.title) == key]
        by_title = namesakes[0] if len(namesakes) == 1 and unpaired[key] == 1 else None
        calendars.append(FantasticalCalendar(native_id, title, by_id.get(native_id, by_title)))
    return calendars


def destination(ctx: Context, name: str | None) -> FantasticalCalendar:
    """Return the calendar called `name`, or else the one that is EventKit's default.

    Fantastical's own default is never used, because it may be hidden and could not be checked.
    """
    calendars = fantastical_calendars(ctx)
    if name:
        found = [each for each in calendars if each.id == name.strip().lower()]
        found = found or matching(name, calendars, lambda each: each.names(ctx))
    else:
        found = [each for each in calendars if each.in_eventkit and "event" in each.in_eventkit.default_for]
    if not found:
        problem = (
            f"no calendar called {quoted(name)}" if name else "no default that rcc can use: pass calendar"
        )
        advice = suggestion_or_choices(name or "", (each.title for each in calendars))
        raise RccError("not_found", f"Fantastical has {problem}.{advice}")
    problem = f"of Fantastical's calendars are called {quoted(name)}. Pass one's id."
    chosen = only_match(found, problem, FantasticalCalendar.row)
    if chosen.in_eventkit:
        ctx.calendars.require_writable(chosen.in_eventkit.id)
    return chosen
