"""Fantastical's calendars, each beside the one that EventKit has for it."""

import time
from collections import Counter
from dataclasses import dataclass
from pathlib import Path
from typing import Any
from zlib import crc32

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
    native: str
    title: str
    twin: Calendar | None  # only where there is no doubt which it is

    @property
    def id(self) -> str:
        return f"{crc32(self.native.encode()):08x}"

    def row(self) -> Row:
        row: Row = {"id": self.id, "title": shorten(self.title, 200), "verifiable": self.twin is not None}
        return row | ({"read_only": True} if self.twin and not self.twin.writable else {})


def script(ctx: Context, name: str, payload: Any = None, *, writes: bool = False) -> Any:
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
    """None, if EventKit is out of reach and nothing is to be hidden."""
    try:
        return ctx.calendars.visible("event")
    except RccError as error:
        if ctx.config.hidden_calendars:
            raise
        ctx.warn("unverifiable", f"Nothing can be verified. {error.message}")
        return []


def fantastical_calendars(ctx: Context) -> list[FantasticalCalendar]:
    known = eventkit_calendars(ctx)
    listed = script(ctx, "calendars.js")
    by_id = {each.id: each for each in known}
    unpaired = Counter(exact_key(each["title"]) for each in listed if each["id"] not in by_id)
    paired = {each["id"] for each in listed}
    calendars = []
    for each in listed:
        native, title = each["id"], each["title"]
        if ctx.config.hidden_calendars and ctx.calendars.hides(native, title):
            continue
        key = exact_key(title)
        namesakes = [other for other in known if other.id not in paired and exact_key(other.title) == key]
        by_title = namesakes[0] if len(namesakes) == 1 and unpaired[key] == 1 else None
        calendars.append(FantasticalCalendar(native, title, by_id.get(native, by_title)))
    return calendars


def destination(ctx: Context, name: str | None) -> FantasticalCalendar:
    """Always a named one: Fantastical's own default may be hidden, and could not be checked."""
    calendars = fantastical_calendars(ctx)
    if name:
        found = [each for each in calendars if each.id == name.strip().lower()] or matching(
            name,
            calendars,
            lambda each: [each.title, *([ctx.calendars.full_name(each.twin)] if each.twin else [])],
        )
    else:
        found = [each for each in calendars if each.twin and "event" in each.twin.default_for]
    if len(found) > 1:
        raise RccError(
            "ambiguous_target",
            f"{len(found)} of Fantastical's calendars are called {quoted(name)}. Pass a candidate's id.",
            candidates=[each.row() for each in found],
        )
    if not found:
        problem = (
            f"no calendar called {quoted(name)}" if name else "no default that rcc can use: pass calendar"
        )
        advice = suggestion_or_choices(name or "", (each.title for each in calendars))
        raise RccError("not_found", f"Fantastical has {problem}.{advice}")
    if found[0].twin:
        ctx.calendars.require_writable(found[0].twin.id)
    return found[0]
