"""Parses how far to move an item, such as `+1d` or `-30m`, and moves a time by that much."""

import re
from datetime import date, timedelta
from typing import NamedTuple

from rcc.errors import RccError, quoted
from rcc.times.parse import YEARS, Moment, exact_instant
from rcc.times.slots import SeriesClock

_SHIFT = (
    r"([+-]?)(?:(\d{1,4})w(?:eeks?)?)?(?:(\d{1,5})d(?:ays?)?)?"
    r"(?:(\d{1,5})h(?:ours?)?)?(?:(\d{1,6})m(?:in|ins|inutes?)?)?"
)


class Shift(NamedTuple):
    days: int  # on the wall clock, so that 09:00 stays 09:00 across a DST change
    seconds: int  # elapsed


def parse_shift(text: str) -> Shift:
    match = re.fullmatch(_SHIFT, "".join(text[:80].lower().replace("−", "-").split()), re.ASCII)
    if match is None or not any(match.groups()[1:]):
        message = f"shift: {quoted(text)} is not a shift. Write +1d, -30m, +2h, +1w or +1d2h."
        raise RccError("invalid_argument", message)
    if re.fullmatch(r"[+-]?\d+ ?M", text.strip()):
        message = (
            f"shift: {quoted(text)} can mean minutes or months. Write minutes as m, or give the new day."
        )
        raise RccError("invalid_argument", message)
    sign = -1 if match[1] == "-" else 1
    weeks, days, hours, minutes = (sign * int(each or 0) for each in match.groups()[1:])
    return Shift(weeks * 7 + days, hours * 3600 + minutes * 60)


def shifted(clock: SeriesClock, at: int, shift: Shift) -> Moment:
    """Return where a start or due lands. It is at the instant `at`, and `clock` is its own wall clock."""
    ordinal = clock.first.toordinal() + shift.days
    if not date(YEARS[0], 1, 1).toordinal() <= ordinal <= date(YEARS[-1], 1, 1).toordinal():
        raise RccError("invalid_datetime", f"shift: that is outside the years {YEARS[0]} to {YEARS[-1]}.")
    wall = clock.first + timedelta(shift.days)
    if clock.form == "day":
        if shift.seconds:
            raise RccError("invalid_argument", "shift: it has no time of day, so shift it by days or weeks.")
        return Moment(wall.date())
    at = (exact_instant(wall, clock.zone, name="shift") if shift.days else at) + shift.seconds
    return Moment(clock.zone.day(at), at)
