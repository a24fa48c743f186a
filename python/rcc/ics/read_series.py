"""The VEVENTs that share a UID, read as one series."""

from msgspec.structs import replace

from rcc.ics.document import Item, latest
from rcc.ics.events import read_event, read_span
from rcc.ics.failures import Unreadable
from rcc.ics.fields import read_rules, repeat_of
from rcc.ics.moments import Moment
from rcc.ics.repeats import Repeat, TooSlow
from rcc.ics.series import Series, Stretch
from rcc.ics.syntax import Component
from rcc.ics.zones import DefinedZone


def series_start(item: Item) -> Moment:
    """The moment whose form and zone the slots have."""
    if master := latest(item.masters):
        return read_span(master, item.clock)[0]
    return item.clock.parse(item.overrides[0].all("RECURRENCE-ID")[0])


def overrides_by_slot(item: Item, start: Moment) -> dict[str, list[Component]]:
    found: dict[str, list[Component]] = {}
    for override in item.overrides:
        found.setdefault(start.slot_of(item.clock.parse(override.all("RECURRENCE-ID")[0])), []).append(
            override
        )
    return found


def read_series(item: Item, doubts: list[str] | None = None) -> Series:
    """`doubts` gains a clause for each reason why occurrences may be missing."""
    doubts = [] if doubts is None else doubts
    master = latest(item.masters)
    start, length = read_span(master, item.clock) if master else (series_start(item), None)
    observances = start.zone.observances if isinstance(start.zone, DefinedZone) else ()
    series = Series(start.wall, start.form, start.zone.name, observances, [], [], {}, set(), {}, False)
    if master and length:
        if master.value("EXRULE"):
            raise Unreadable("it has an EXRULE, which rcc cannot work out")
        rules = read_rules(master, start, item.clock)
        event = read_event(master, item.clock, start.timing(length))
        series.stretches.append(Stretch("", replace(event, rule=rules[0]) if rules else event, length))
        for rule in rules:
            try:
                series.repeats.append(repeat_of(rule, start))
            except TooSlow as reason:
                doubts.append(str(reason))
                series.repeats.append(Repeat(rule, start.wall, last=start.wall))
        series.added = {start.slot_of(each): own for each, own in item.clock.read_all(master, "RDATE")}
        series.cancelled = {start.slot_of(each) for each, _ in item.clock.read_all(master, "EXDATE")}
        rivals = [each for each in item.masters if each.number("SEQUENCE") == master.number("SEQUENCE")]
        if len({each.value("DTSTART") for each in rivals}) > 1:
            doubts.append("several events have this UID, and only the last is shown")
    for slot, revisions in sorted(overrides_by_slot(item, start).items()):
        _read_override(series, slot, latest(revisions) or revisions[0], item)
    series.recurs = bool(series.repeats or series.added or series.detached or series.cancelled)
    return series


def _read_override(series: Series, slot: str, override: Component, item: Item) -> None:
    start, length = read_span(override, item.clock)
    event = replace(read_event(override, item.clock, start.timing(length)), slot=slot, detached=True)
    series.detached[slot] = event
    if series.stretches and override.all("RECURRENCE-ID")[0].parameter("RANGE").upper() == "THISANDFUTURE":
        if (start.form == "day") != (series.form == "day"):
            raise Unreadable("it changes between all-day and timed in mid-series")
        shift = series.grid.zone.wall(start.instant) - series.grid.wall(slot)
        series.stretches.append(Stretch(slot, event, length, int(shift.total_seconds())))
