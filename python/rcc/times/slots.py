"""Converts between slots, wall times and instants. A slot is an occurrence's RECURRENCE-ID; see
`wire.records`.
"""

import re
from dataclasses import dataclass
from datetime import date, datetime, time
from typing import Literal

from rcc.times.zones import UTC, Zone, stored_zone
from rcc.wire.records import Due, Timing

SLOT = re.compile(r"\d{8}(?:T\d{6}Z?)?", re.ASCII)


def compact(wall: datetime) -> str:
    """Return a wall time as iCalendar writes it, such as `20270315T100000`."""
    return wall.isoformat().replace("-", "").replace(":", "")


@dataclass(frozen=True, slots=True)
class SeriesClock:
    """The wall clock on which a series repeats: its first wall time, its zone, and the form of its slots."""

    first: datetime
    zone: Zone
    form: Literal["day", "floating", "zoned"]

    @classmethod
    def of_event(cls, timing: Timing, local: Zone) -> "SeriesClock":
        return cls._of(timing.first_day, timing.start, timing.zone, local)

    @classmethod
    def of_reminder(cls, due: Due, local: Zone) -> "SeriesClock":
        return cls._of(due.day, due.at, due.zone, local)

    @classmethod
    def _of(cls, day: str | None, at: int, zone_name: str | None, local: Zone) -> "SeriesClock":
        if day is not None:
            return cls(datetime.combine(date.fromisoformat(day), time()), local, "day")
        zone = stored_zone(zone_name) if zone_name else local
        return cls(zone.wall(at), zone, "zoned" if zone_name else "floating")

    def slot(self, wall: datetime) -> str:
        """Return the slot of the occurrence at a wall time."""
        if self.form == "zoned":
            return compact(UTC.wall(self.zone.instant(wall))) + "Z"
        return compact(wall)[: 8 if self.form == "day" else None]

    def wall(self, slot: str) -> datetime:
        """Return the wall time of a slot that is written in any of the three forms."""
        written = datetime.fromisoformat(slot.removesuffix("Z"))
        return self.zone.wall(UTC.instant(written)) if slot.endswith("Z") else written

    def instant(self, slot: str) -> int:
        written = datetime.fromisoformat(slot.removesuffix("Z"))
        return (UTC if slot.endswith("Z") else self.zone).instant(written)


def slot_iso(slot: str) -> str:
    """Return `20270315T090000Z` as `2027-03-15T09:00:00Z`, and the other forms likewise."""
    day = f"{slot[:4]}-{slot[4:6]}-{slot[6:8]}"
    return f"{day}T{slot[9:11]}:{slot[11:13]}:{slot[13:]}" if len(slot) > 8 else day
