"""Builds the VTIMEZONE of a zone, for programs that do not know it by name.

`icalendar.Timezone.from_tzid` will not do: it starts summer time an hour late, misses short periods such as
Morocco's Ramadan time, and lists dates up to a last year, which a series can outlive.
"""

from calendar import monthrange
from collections.abc import Iterator
from datetime import datetime
from functools import lru_cache
from itertools import takewhile

from whenever import Instant

from rcc.ics.syntax import Component
from rcc.ics.zones import offset_name
from rcc.times.rules import DAY_CODES
from rcc.times.slots import compact
from rcc.times.zones import UTC, Zone

_SETTLED_YEAR = 2030  # by when the zones with a yearly rule all follow their last one
_PROOF_YEARS = 28  # in which every date falls on every weekday


@lru_cache(maxsize=64)
def define_zone(tzid: str, zone: Zone, first_year: int) -> Component:
    """Return a VTIMEZONE that is valid from `first_year` on. It is cached, so do not edit it."""
    start, last_year = datetime(first_year, 1, 1), max(first_year, _SETTLED_YEAR) + _PROOF_YEARS
    offset = zone.utc_offset(zone.instant(start))
    definition = Component("VTIMEZONE", TZID=tzid)
    definition.children.append(_observance(offset, offset, start))
    for (before, after), onsets in _changes(zone, zone.instant(start), last_year).items():
        rule, years = max(_yearly_rules(onsets, last_year), key=lambda each: each[1], default=("", 0))
        irregular = onsets[: len(onsets) - years]
        if irregular:
            definition.children.append(_observance(before, after, irregular[0]))
            if irregular[1:]:
                definition.children[-1].set("RDATE", ",".join(map(compact, irregular)))
        if years:
            definition.children.append(_observance(before, after, onsets[-years]))
            definition.children[-1].set("RRULE", rule)
    return definition


def _changes(zone: Zone, start: int, last_year: int) -> dict[tuple[int, int], list[datetime]]:
    """Return the wall times at which the offset changes, grouped by (offset before, offset after)."""
    changes: dict[tuple[int, int], list[datetime]] = {}
    change = None if zone.name[0] in "+-" else Instant.from_timestamp(start).to_tz(zone.name)
    while change and (change := change.next_transition()) and change.year <= last_year:
        at = change.timestamp()
        before, after = zone.utc_offset(at - 1), zone.utc_offset(at)
        if before != after:
            changes.setdefault((before, after), []).append(UTC.wall(at + before))
    return changes


def _yearly_rules(onsets: list[datetime], last_year: int) -> Iterator[tuple[str, int]]:
    """Yield each RRULE that gives the last of these onsets, with how many of them it gives."""
    last = onsets[-1]
    day = DAY_CODES[last.weekday()]
    month_end = monthrange(last.year, last.month)[1]
    weeks = {f"BYDAY=-1{day}": month_end - 6} | {f"BYDAY={n + 1}{day}": n * 7 + 1 for n in range(4)}
    for first in range(2, month_end - 6):
        weeks[f"BYDAY={day};BYMONTHDAY={','.join(map(str, range(first, first + 7)))}"] = first
    for parts, first in weeks.items():
        fits = (
            (onset.year, onset.month, onset.weekday(), onset.time())
            == (last_year - n, last.month, last.weekday(), last.time())
            and first <= onset.day < first + 7
            for n, onset in enumerate(reversed(onsets))
        )
        if (years := sum(takewhile(bool, fits))) >= _PROOF_YEARS:
            yield f"FREQ=YEARLY;BYMONTH={last.month};{parts}", years


def _observance(before: int, after: int, onset: datetime) -> Component:
    def written(offset: int) -> str:
        return offset_name(offset).replace(":", "") + (f"{abs(offset) % 60:02}" if offset % 60 else "")

    kind = "DAYLIGHT" if after > before else "STANDARD"
    return Component(kind, DTSTART=compact(onset), TZOFFSETFROM=written(before), TZOFFSETTO=written(after))
