"""Checks an event, and writes it as the sentence that leaves Fantastical's parser the least to guess."""

import re
from dataclasses import dataclass
from datetime import date, datetime

from rcc.errors import RccError
from rcc.store.context import Context
from rcc.times.zones import Zone
from rcc.wire.records import Timing

# strftime's names would follow the locale.
_MONTHS = "January February March April May June July August September October November December"
_QUOTES = re.compile('["“”„«»]')
_CONTROLS = re.compile("[\x00-\x1f\x7f\x85\u2028\u2029]")


@dataclass(frozen=True, slots=True)
class EventDraft:
    """Holds the event that the caller asked for."""

    title: str
    timing: Timing
    location: str | None = None
    notes: str | None = None

    @property
    def has_quotes(self) -> bool:
        """Return whether the title or location has a double quote, which could end the quoting around it."""
        return _QUOTES.search(self.title + (self.location or "")) is not None


def check(ctx: Context, draft: EventDraft, *, allow_past: bool) -> None:
    """Raise if a sentence cannot express the draft, or if it starts in the past without `allow_past`."""
    if not draft.title:
        raise RccError("invalid_argument", "title is blank.")
    if _CONTROLS.search(draft.title + (draft.location or "")):
        raise RccError("invalid_argument", "title and location are one line each. Put the rest in notes.")
    timing, zone = draft.timing, ctx.zone
    past = timing.start < (zone.midnight(zone.day(ctx.now)) if timing.first_day else ctx.now - ctx.now % 60)
    if past and not allow_past:
        raise RccError(
            "invalid_datetime",
            f"start ({timing.first_day or zone.iso(timing.start)}) is in the past: it is now "
            f"{zone.iso(ctx.now)}. Check the year, or pass allow_past: true.",
        )
    if timing.end == timing.start:
        raise RccError("invalid_datetime", "end is not after start. Give a later end, or leave it out.")
    for at in () if timing.first_day else (timing.start, timing.end):
        if zone.wall(at).second or len(zone.instants(zone.wall(at))) > 1:
            reason = "has seconds" if zone.wall(at).second else "is in the hour that clocks repeat"
            raise RccError(
                "invalid_datetime", f"{zone.iso(at)} {reason}, which a sentence cannot say. Use create_event."
            )


def sentence(draft: EventDraft, zone: Zone) -> str:
    """Write the draft as a sentence. `zone` must be the Mac's own, in which Fantastical reads times."""
    timing = draft.timing
    if timing.first_day and timing.last_day:
        first, last = (_day(date.fromisoformat(each)) for each in (timing.first_day, timing.last_day))
        when = f"on {first} all day" if first == last else f"from {first} to {last} all day"
    else:
        start, end = zone.wall(timing.start), zone.wall(timing.end)
        when = (
            f"on {_day(start)} from {_clock(start)} to {_clock(end)}"
            if start.date() == end.date()
            else f"from {_day(start)} {_clock(start)} to {_day(end)} {_clock(end)}"
        )
    return f'"{draft.title}" {when}' + (f' at "{draft.location}"' if draft.location else "")


def _day(day: date) -> str:
    return f"{_MONTHS.split()[day.month - 1]} {day.day}, {day.year}"


def _clock(wall: datetime) -> str:
    return f"{wall.hour % 12 or 12}:{wall.minute:02}{'am' if wall.hour < 12 else 'pm'}"
