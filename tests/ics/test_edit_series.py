"""Edits to series. Each result is also read by another library."""

from datetime import datetime

import icalendar
import pytest
import recurring_ical_events

from rcc.wire import calls
from rcc.wire.records import Recurrence, Timing, Weekday
from tests.folder.client import Failed, at, component, timed, wall

MAR_1, MAR_8, MAR_15, MAR_22 = (f"202703{day:02}T090000Z" for day in (1, 8, 15, 22))
MAR_29 = "20270329T080000Z"


def berlin(name, text):
    return f"{name};TZID=Europe/Berlin:2027{text}00"


def series(rule="FREQ=WEEKLY;COUNT=5", *lines, first="0301T1000"):
    return component(berlin("DTSTART", first), "DURATION:PT30M", f"RRULE:{rule}", "SUMMARY:Sync", *lines)


def override(slot, start, title="Sync"):
    return component(f"RECURRENCE-ID:{slot}", berlin("DTSTART", start), "DURATION:PT30M", f"SUMMARY:{title}")


@pytest.fixture
def starts(helper, work):
    def read():
        others = [
            each.start
            for data in work.files().values()
            for each in recurring_ical_events.of(icalendar.Calendar.from_ical(data)).at(2027)
        ]
        found = helper.starts(work.id)
        assert found == sorted(
            f"{wall(each.timestamp()):%m-%d %H:%M}" if isinstance(each, datetime) else f"{each:%m-%d}"
            for each in others
        )
        return found

    return read


@pytest.fixture
def update(helper, work):
    def call(slot=None, span="future", **fields):
        return helper(
            calls.UpdateEvent(id=f"{work.id}#a", slot=slot, span=span, fields=calls.EventFields(**fields))
        )

    return call


@pytest.fixture
def ragged(work):
    """Mondays in March with the 8th retitled, the 22nd moved and the 29th cancelled, and one in April."""
    return work.write(
        series("FREQ=WEEKLY;COUNT=5", f"EXDATE:{MAR_29}", berlin("RDATE", "0407T1000")),
        override(MAR_8, "0308T1000", "Review"),
        override(MAR_22, "0323T1400"),
    )


def test_one_occurrence_moves_goes_and_comes_back(helper, work, starts, update):
    item_id = work.write(series())
    plain = starts()
    moved = update(MAR_22, "this", timing=timed("2027-12-24T14:00"))
    assert (moved.id, moved.slot, moved.detached, moved.rule, moved.title) == (
        item_id,
        MAR_22,
        True,
        None,
        "Sync",
    )
    helper(calls.DeleteEvent(id=item_id, slot=MAR_1, span="this"))
    assert starts() == ["03-08 10:00", "03-15 10:00", "03-29 10:00", "12-24 14:00"]
    assert helper(calls.GetEvent(id=item_id)).slot == MAR_1
    for slot in (MAR_1, "20270302T090000Z", "20270308", "20270308T100000", "x"):
        with pytest.raises(Failed, match="not_found"):
            helper(calls.GetEvent(id=item_id, slot=slot))
    for slot in (MAR_1, MAR_22):
        assert not helper(calls.RestoreOccurrence(id=item_id, slot=slot)).detached
    assert starts() == plain


def test_exceptions_are_found_wherever_they_went(helper, ragged):
    def find(start, end, *slots):
        found = helper(calls.FindExceptions(id=ragged, start=at(start), end=at(end), slots=slots))
        return found.cancelled, [each.slot for each in found.detached], found.extra

    assert find("2027-03-15", "2027-05-01", MAR_15, MAR_22, MAR_29) == (
        (MAR_29,),
        [MAR_22],
        ("20270407T080000Z",),
    )
    assert find("2027-03-22", "2027-03-23", MAR_22) == ((), [MAR_22], ())


def test_a_retime_carries_every_exception(helper, work, ragged, starts, update):
    update(timing=timed("2027-03-02T11:00"), title="Weekly")
    assert starts() == ["03-02 11:00", "03-09 11:00", "03-16 11:00", "03-23 14:00", "04-08 11:00"]
    assert [each.title for each in helper.events(work.id)] == [
        "Weekly",
        "Review",
        "Weekly",
        "Weekly",
        "Weekly",
    ]


def test_a_series_becomes_all_day_and_timed_again(work, starts, update):
    work.write(
        series(f"FREQ=WEEKLY;UNTIL={MAR_22}", f"EXDATE:{MAR_8}"), override(MAR_15, "0315T1000", "Review")
    )
    update(timing=Timing(start=0, end=0, first_day="2027-03-01", last_day="2027-03-01"))
    assert starts() == ["03-01", "03-15", "03-22"]
    update(timing=timed("2027-03-01T23:00", zone="America/New_York"))
    assert starts() == ["03-01 23:00", "03-15 22:00", "03-22 22:00"]


def test_a_retime_keeps_the_last_occurrence(work, starts, update):
    work.write(series(f"FREQ=WEEKLY;UNTIL={MAR_8}"))
    update(timing=timed("2027-03-01T11:00"))
    assert starts() == ["03-01 11:00", "03-08 11:00"]


def test_a_cancelled_month_stays_cancelled_when_the_weekday_changes(work, starts, update):
    work.write(series("FREQ=MONTHLY;BYDAY=1MO;COUNT=3", berlin("EXDATE", "0405T1000")))
    rule = Recurrence(frequency="MONTHLY", by_day=(Weekday(day="FR", nth=1),), count=3)
    update(timing=timed("2027-03-05T10:00"), rule=rule)
    assert starts() == ["03-05 10:00", "05-07 10:00"]


def test_a_start_that_would_strand_exceptions_is_refused(work, update):
    work.write(series("FREQ=WEEKLY;BYDAY=MO", f"EXDATE:{MAR_8}"))
    before = work.files()
    with pytest.raises(Failed, match="does not fit"):
        update(timing=timed("2027-03-02T10:00"))
    assert work.files() == before


def test_overrides_outside_a_new_rule_go(work, ragged, starts, update):
    update(rule=Recurrence(frequency="WEEKLY", count=2))
    assert starts() == ["03-01 10:00", "03-08 10:00", "04-07 10:00"]
    assert (work.text().count("RECURRENCE-ID"), "EXDATE" in work.text()) == (1, False)
    assert update(rule=None).slot is None
    assert starts() == ["03-01 10:00"]


def test_a_new_end_keeps_the_week_start(work, update):
    work.write(series("FREQ=WEEKLY;INTERVAL=2;BYDAY=MO,SU;WKST=SU"))
    rule = Recurrence(frequency="WEEKLY", interval=2, by_day=(Weekday(day="MO"), Weekday(day="SU")), count=4)
    assert update(rule=rule).rule.week_start == "SU"


def test_a_split_divides_the_count_and_the_exceptions(helper, work, ragged, starts, update):
    rest = update(MAR_15, timing=timed("2027-03-15T11:00"))
    assert starts() == ["03-01 10:00", "03-08 10:00", "03-15 11:00", "03-23 14:00", "04-07 11:00"]
    assert [each.id for each in helper.events(work.id)] == [ragged] * 2 + [rest.id] * 3
    assert (helper(calls.GetEvent(id=ragged)).rule.count, rest.rule.count, rest.id != ragged) == (2, 3, True)


def test_a_split_at_a_moved_occurrence_retimes_that_one_too(ragged, starts, update):
    update(MAR_22, timing=timed("2027-03-22T12:00"))
    assert starts() == ["03-01 10:00", "03-08 10:00", "03-15 10:00", "03-22 12:00", "04-07 12:00"]


def test_a_split_at_a_time_that_clocks_skip_keeps_the_series_time(helper, work, update):
    work.write(series("FREQ=DAILY;UNTIL=20270330T000000Z", first="0327T0230"))
    update("20270328T013000Z", title="Later")
    assert helper.starts(work.id) == ["03-27 02:30", "03-28 03:30", "03-29 02:30"]


def test_a_split_that_cannot_shorten_the_old_series_leaves_no_new_one(helper, work, update):
    padding = "x" * (32 * 1024 * 1024 - 400_000)  # passes the size limit once it is folded
    work.write(series(), component(f"DESCRIPTION:{padding}", name="VJOURNAL", uid="b"))
    with pytest.raises(Failed, match="limit of 32 MB"):
        update(MAR_15, title="Later")
    assert [each.name for each in work.path.iterdir()] == ["a.ics"]
    assert len(helper.events(work.id)) == 5


@pytest.mark.parametrize("rule", ["FREQ=WEEKLY", "FREQ=WEEKLY;COUNT=5", f"FREQ=WEEKLY;UNTIL={MAR_29}"])
def test_deleting_from_here_on_spares_the_past(helper, work, starts, rule):
    item_id = work.write(series(rule), override(MAR_8, "0601T1000"), override(MAR_22, "0302T1000"))
    helper(calls.DeleteEvent(id=item_id, slot=MAR_15, span="future"))
    assert starts() == ["03-01 10:00", "06-01 10:00"]
    helper(calls.DeleteEvent(id=item_id, slot=MAR_1, span="future"))
    assert work.files() == {}


def test_occurrences_without_their_series_can_be_changed_one_by_one(helper, work, starts, update):
    item_id = work.write(override(MAR_8, "0309T1000"), override(MAR_22, "0323T1000"))
    update(MAR_8, "this", timing=timed("2027-03-10T10:00"))
    helper(calls.DeleteEvent(id=item_id, slot=MAR_22, span="this"))
    assert starts() == ["03-10 10:00"]
    with pytest.raises(Failed, match="unsupported"):
        update(title="All")
