"""Reads the VEVENTs that share a UID as one series."""

from msgspec.structs import replace

from rcc.ics.dates import DateValue
from rcc.ics.document import IcsItem, latest_revision
from rcc.ics.events import read_event, read_period
from rcc.ics.failures import Unsupported
from rcc.ics.fields import expansion_of, read_rules
from rcc.ics.recurrence import Expansion, RuleTooSlow
from rcc.ics.series import IcsSeries, Segment
from rcc.ics.syntax import Component
from rcc.ics.zones import DefinedZone

Overrides = dict[str, list[Component]]  # each slot's revisions


def series_start(item: IcsItem) -> DateValue:
    """Return the value that sets the slots' form and zone: DTSTART, or with no master a RECURRENCE-ID."""
    if master := latest_revision(item.masters):
        return read_period(master, item.codec)[0]
    return item.codec.parse(item.overrides[0].all("RECURRENCE-ID")[0])


def overrides_by_slot(item: IcsItem, start: DateValue) -> Overrides:
    found: Overrides = {}
    for override in item.overrides:
        slot = start.slot_of(item.codec.parse(override.all("RECURRENCE-ID")[0]))
        found.setdefault(slot, []).append(override)
    return found


def read_series(item: IcsItem, warnings: list[str] | None = None) -> IcsSeries:
    """Read an event and its exceptions. Each reason why occurrences may be missing is added to `warnings`."""
    warnings = [] if warnings is None else warnings
    master = latest_revision(item.masters)
    start, length = read_period(master, item.codec) if master else (series_start(item), None)
    observances = start.zone.observances if isinstance(start.zone, DefinedZone) else ()
    series = IcsSeries(start.wall, start.form, start.zone.name, observances)
    if master and length:
        if master.value("EXRULE"):
            raise Unsupported("it has an EXRULE, which rcc cannot work out")
        rules = read_rules(master, start, item.codec)
        event = read_event(master, item.codec, start.timing(length))
        series.segments.append(Segment("", replace(event, rule=rules[0]) if rules else event, length))
        for rule in rules:
            try:
                series.expansions.append(expansion_of(rule, start))
            except RuleTooSlow as reason:
                warnings.append(str(reason))
                series.expansions.append(Expansion(rule, start.wall, last=start.wall))
        series.added = {start.slot_of(each): own for each, own in item.codec.read_all(master, "RDATE")}
        series.cancelled = {start.slot_of(each) for each, _ in item.codec.read_all(master, "EXDATE")}
    for slot, revisions in sorted(overrides_by_slot(item, start).items()):
        _read_override(series, slot, latest_revision(revisions) or revisions[0], item)
    series.recurs = bool(series.expansions or series.added or series.detached or series.cancelled)
    return series


def _read_override(series: IcsSeries, slot: str, override: Component, item: IcsItem) -> None:
    start, length = read_period(override, item.codec)
    event = replace(read_event(override, item.codec, start.timing(length)), slot=slot, detached=True)
    series.detached[slot] = event
    if series.segments and override.all("RECURRENCE-ID")[0].parameter("RANGE").upper() == "THISANDFUTURE":
        if (start.form == "day") != (series.form == "day"):
            raise Unsupported("it changes between all-day and timed partway through the series")
        shift = series.clock.zone.wall(start.instant) - series.clock.wall(slot)
        series.segments.append(Segment(slot, event, length, int(shift.total_seconds())))
