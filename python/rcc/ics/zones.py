"""Finds the zone that a TZID means: an IANA name, a Windows name, an offset, or the file's own VTIMEZONE."""

import re
from datetime import date, datetime, timedelta
from functools import cache, lru_cache
from itertools import islice, takewhile

from msgspec import Struct
from msgspec.structs import replace
from whenever import Instant, available_timezones

from rcc.errors import quoted
from rcc.ics.failures import Unreadable
from rcc.ics.recurrence import Expansion, read_rule
from rcc.ics.syntax import Component
from rcc.times.zones import DAY_SECONDS, UTC, Zone, stored_zone

_OFFSET = re.compile(r"([+-])(\d\d):?(\d\d)(\d\d)?", re.ASCII)
_NAMED_OFFSET = re.compile(r"\(?(?:UTC|GMT)? ?(?:([+-])([01]?\d)[:.]?([0-5]\d)?)?(?:\)|$)", re.ASCII | re.I)
_REGION_TIME = re.compile(r"([a-z. ]+?)(?: standard| daylight| summer)? time")
_MAX_CHANGES_A_YEAR = 12
_RECENT_YEAR = 2026  # fixed, so that the name found for a zone does not depend on the day


class Observance(Struct, frozen=True):
    """A STANDARD or DAYLIGHT component: the wall times at which offset `before` changes to `after`."""

    before: int
    after: int
    onsets: tuple[datetime, ...]
    expansion: Expansion | None


class DefinedZone(Zone):
    """A zone that only its VTIMEZONE describes. `name` is the closest IANA name or offset."""

    __slots__ = ("observances",)

    def __init__(self, name: str, observances: tuple[Observance, ...]) -> None:
        super().__init__(name)
        self.observances = observances

    def utc_offset(self, instant: int) -> int:
        offset, changes = _transitions(self.observances, UTC.wall(instant).year)
        return next((after for at, after in reversed(changes) if at <= instant), offset)

    def wall(self, instant: int) -> datetime:
        return UTC.wall(instant + self.utc_offset(instant))

    def day(self, instant: int) -> date:
        return self.wall(instant).date()

    def instants(self, wall: datetime) -> list[int]:
        plain = UTC.instant(wall)
        near = {plain - self.utc_offset(plain + side) for side in (-DAY_SECONDS, DAY_SECONDS)}
        return sorted(instant for instant in near if self.wall(instant) == wall)

    def instant(self, wall: datetime) -> int:
        plain = UTC.instant(wall)
        return min(self.instants(wall), default=plain - self.utc_offset(plain - DAY_SECONDS))


@lru_cache(maxsize=1024)
def _transitions(observances: tuple[Observance, ...], year: int) -> tuple[int, list[tuple[int, int]]]:
    """Return the zone's first offset, and the changes that can matter in this year as (instant, offset)."""
    changes = []
    for each in observances:
        walls = list(each.onsets)
        if each.expansion:
            since = datetime(max(1, min(year, each.expansion.last.year) - 1), 1, 1)
            recent = takewhile(lambda wall: wall.year <= year + 1, each.expansion.walls(since))
            walls += islice(recent, 3 * _MAX_CHANGES_A_YEAR)
        changes += [(UTC.instant(wall) - each.before, each.after) for wall in walls]
    return min(observances, key=lambda each: each.onsets[0]).before, sorted(changes)


def offset_name(seconds: int) -> str:
    """Format an offset as `+05:30`."""
    return f"{'-' if seconds < 0 else '+'}{abs(seconds) // 3600:02}:{abs(seconds) // 60 % 60:02}"


def name_at(zone: Zone, instant: int) -> str:
    """Return a name for `stored_zone` that gives the same wall time as `zone` at this instant."""
    if isinstance(zone, DefinedZone) and zone.wall(instant) != stored_zone(zone.name).wall(instant):
        return offset_name(zone.utc_offset(instant))
    return zone.name


@lru_cache(maxsize=256)
def iana_zone(name: str) -> Zone | None:
    if name.upper() in ("UTC", "GMT", "Z"):
        return UTC
    try:
        return stored_zone(Instant.from_timestamp(0).to_tz(name).tz_id or name)
    except (ValueError, OSError):
        return None


@cache
def _windows_zones() -> dict[str, str]:
    from icalendar.timezone.windows_to_olson import WINDOWS_TO_OLSON

    return {name.lower(): zone for name, zone in WINDOWS_TO_OLSON.items()}


@lru_cache(maxsize=256)
def well_known_zone(tzid: str) -> Zone | None:
    """Return the zone of an IANA or Windows name, which counts for more than any VTIMEZONE."""
    steps = tzid.split("/")
    for length in (3, 2):  # some programs put a path of their own before the name
        if len(steps) >= length and (zone := iana_zone("/".join(steps[-length:]))):
            return zone
    if tzid.upper() == "UTC":
        return UTC
    windows = _windows_zones().get(tzid.lower()) if " " in tzid else None
    return iana_zone(windows) if windows else None


def resolve_zone(tzid: str, definition: Component | None, local: Zone) -> Zone | None:
    """Return the zone that a TZID means, or None if nothing says."""
    # A bare `EST` is an IANA name too, but its definition says better what the writer meant.
    zone = well_known_zone(tzid) or (_defined(definition, local) if definition else None)
    return zone or iana_zone(tzid) or _described(tzid[:200])


def stated_offset(tzid: str) -> Zone | None:
    """Return the offset at the start of a TZID such as `UTC+01` or `(GMT-05:00) Bogota`."""
    match = _NAMED_OFFSET.match(tzid)
    if match is None:
        return None
    return stored_zone(f"{match[1]}{int(match[2]):02}:{match[3] or '00'}") if match[1] else UTC


@lru_cache(maxsize=256)
def _described(tzid: str) -> Zone | None:
    """Return the zone of a bare offset, or of a name as Windows displays it: `(UTC+01:00) Amsterdam, Berlin`.

    Such a name gives the winter offset, so its region or one of its cities must supply the DST rules.
    """
    offset = stated_offset(tzid)
    label = _NAMED_OFFSET.sub("", tzid, 1) if offset else tzid
    label = label.strip().lower()
    if label in ("", "coordinated universal time"):
        return offset
    region = _REGION_TIME.match(label)
    windows, cities = _windows_zones(), _zones_by_city()
    names = [windows.get(f"{region[1] if region else label} standard time")]
    names += [cities.get(place.strip()) for place in re.split("[,/;:]", label)]
    seasons = [UTC.instant(datetime(_RECENT_YEAR, month, 15)) for month in (1, 7)]
    for zone in filter(None, map(iana_zone, filter(None, names))):
        if offset is None or min(map(zone.utc_offset, seasons)) == offset.utc_offset(0):
            return zone
    return None


@cache
def _zones_by_city() -> dict[str, str]:
    names = sorted(name for name in available_timezones() if "/" in name)
    return {name.rpartition("/")[2].replace("_", " ").lower(): name for name in names}


def _defined(definition: Component, local: Zone) -> Zone | None:
    parts = [child for child in definition.children if child.name in ("STANDARD", "DAYLIGHT")]
    return _matching_zone(tuple(map(_observance, parts)), local) if parts else None


def _seconds(offset: str) -> int:
    match = _OFFSET.fullmatch(offset)
    if match is None or int(match[2]) > 23:
        raise Unreadable(f"its VTIMEZONE has {quoted(offset)} for an offset")
    return (int(match[2]) * 3600 + int(match[3]) * 60 + int(match[4] or 0)) * int(match[1] + "1")


def _observance(part: Component) -> Observance:
    before = _seconds(part.value("TZOFFSETFROM"))

    def wall(text: str) -> datetime:
        written = datetime.fromisoformat(text.strip().upper())
        return written.replace(tzinfo=None) + timedelta(seconds=before if written.tzinfo else 0)

    first, expansion = wall(part.value("DTSTART")), None
    if part.value("RRULE"):
        rule = read_rule(part.value("RRULE"))
        # Allow an extra day, since programs disagree about the zone of UNTIL.
        expansion = Expansion.bounded(rule, first, wall(rule.until) + timedelta(1) if rule.until else None)
        expansion = replace(expansion, rule=replace(rule, count=None))
    dates = [wall(text) for line in part.all("RDATE") for text in line.value.split(",")]
    return Observance(before, _seconds(part.value("TZOFFSETTO")), (first, *dates), expansion)


@lru_cache(maxsize=64)
def _matching_zone(observances: tuple[Observance, ...], local: Zone) -> Zone:
    """Return the zone that these observances define, named after an IANA zone that agrees, if any does."""
    offsets = {offset for each in observances for offset in (each.before, each.after)}
    if len(offsets) == 1:
        return stored_zone(offset_name(offsets.pop()))
    zone = DefinedZone("UTC", observances)
    start = UTC.instant(datetime(_RECENT_YEAR, 1, 1))
    samples = [start + month * 30 * DAY_SECONDS for month in range(24)]
    changes = [at for at, _ in _transitions(observances, _RECENT_YEAR)[1] if at >= start]
    walls = {at: zone.wall(at) for at in (*samples, *changes, *(at - 1 for at in changes))}
    candidates = filter(None, map(iana_zone, [local.name, *_windows_zones().values()]))
    alike = (each.name for each in candidates if all(each.wall(at) == wall for at, wall in walls.items()))
    return DefinedZone(next(alike, offset_name(observances[-1].after)), observances)
