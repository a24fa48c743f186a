"""Advancing a repeating reminder. Berlin's clocks go forward on 28 March 2027, and back on 31 October."""

import pytest

from rcc.times.advance import next_occurrence
from rcc.times.rules import parse_rule
from rcc.times.zones import stored_zone
from rcc.wire.records import Alarm, Due, Reminder
from tests.folder.client import BERLIN, at

LOCAL = stored_zone(BERLIN)


def reminder(day, rule, zone, all_day=False):
    """Due at 10:00 or on the day, with a start at 07:00 and an alarm at 08:00."""
    clock = zone or BERLIN
    return Reminder(
        id="a",
        calendar_id="b",
        due=Due(at=at(day), day=day) if all_day else Due(at=at(f"{day}T10:00", clock), zone=zone),
        start=Due(at=at(f"{day}T07:00", clock), zone=zone),
        alarms=(Alarm(at=at(f"{day}T08:00", clock)), Alarm(offset=-60)),
        rule=parse_rule(rule),
    )


@pytest.mark.parametrize(("day", "following"), [("2027-03-21", "2027-03-28"), ("2027-10-24", "2027-10-31")])
@pytest.mark.parametrize(
    ("zone", "all_day"), [(None, True), (None, False), (BERLIN, False), ("America/New_York", False)]
)
def test_every_time_keeps_its_place_on_the_wall_clock(day, following, zone, all_day):
    before = reminder(day, "FREQ=WEEKLY;COUNT=3", zone, all_day)
    assert next_occurrence(before, LOCAL) == reminder(following, "FREQ=WEEKLY;COUNT=2", zone, all_day)


@pytest.mark.parametrize("rule", ["FREQ=DAILY;COUNT=1", "FREQ=WEEKLY;UNTIL=20270327"])
def test_the_last_occurrence_has_no_next(rule):
    assert next_occurrence(reminder("2027-03-21", rule, BERLIN), LOCAL) is None
