"""Files as other programs write them are read as their authors meant, and stay so through an edit."""

import pytest

from rcc.wire import calls
from rcc.wire.calls import EventFields, ReminderFields
from rcc.wire.records import Due, Timing
from tests.folder.client import BERLIN, Helper, at, component, ics, timed

OUTLOOK = "TZID=W. Europe Standard Time"
ALL_DAY = "X-MICROSOFT-CDO-ALLDAYEVENT:TRUE"


def change(helper, item_id, slot=None, **fields):
    return helper(calls.UpdateEvent(id=item_id, slot=slot, span="this", fields=EventFields(**fields)))


@pytest.mark.parametrize(
    ("tzid", "utc"),
    [
        ('"(UTC-05:00) Eastern Time (US & Canada)"', "13:00"),
        ("(UTC-05:00) Eastern Time (US & Canada)", "13:00"),
        ('"(UTC-05:00) Bogota, Lima, Quito"', "14:00"),
        ('"(GMT+01.00) Amsterdam / Berlin / Bern / Rome"', "07:00"),
        ('"(UTC) Dublin, Edinburgh, Lisbon, London"', "08:00"),
        ('"(UTC) Coordinated Universal Time"', "09:00"),
        ('"(UTC+10:00) Canberra, Melbourne, Sydney"', "-01:00"),
        ("Pacific Time (US & Canada)", "16:00"),
        ("Central Daylight Time", "14:00"),
        ("UTC+01", "08:00"),
        ("GMT-0300", "12:00"),
        ("GMT+05:30", "03:30"),
    ],
)
def test_a_zone_that_is_only_described(helper, work, tzid, utc):
    item_id = work.write(component(f"DTSTART;TZID={tzid}:20270610T090000"))
    hours, minutes = map(int, utc.split(":"))
    expected = at("2027-06-10T00:00Z") + hours * 3600 + minutes * 60
    assert ([each.timing.start for each in helper.events(work.id)], helper.warnings) == ([expected], [])
    assert change(helper, item_id, title="T").timing.start == expected


@pytest.mark.parametrize(
    ("tzid", "start"), [("Customized Time Zone", "04-26 14:00"), ('"(UTC-07:00) Somewhere"', "04-26 23:00")]
)
def test_an_undefined_zone_is_listed_with_a_warning_and_never_defined_by_a_guess(helper, work, tzid, start):
    item_id = work.write(component(f"DTSTART;TZID={tzid}:20270426T140000", "SUMMARY:Review"))
    assert helper.starts(work.id) == [start]
    assert all(word in helper.warnings[0] for word in ("a.ics", "Review", tzid.strip('"')))
    assert (helper.starts(work.id, "2027-04-27"), helper.warnings) == ([], [])
    change(helper, item_id, title="T")
    assert "VTIMEZONE" not in work.text()
    change(helper, item_id, timing=timed("2027-04-26T15:00"))
    assert (helper.starts(work.id), helper.warnings) == (["04-26 15:00"], [])


def test_what_is_read_does_not_depend_on_the_reader_s_zone(work, shared_folder, tmp_path):
    work.write(
        component(f"DTSTART;{OUTLOOK}:20270310T000000", f"DTEND;{OUTLOOK}:20270311T000000", ALL_DAY),
        component("DTSTART:20270326T230000Z", "DTEND:20270328T220000Z", ALL_DAY, uid="utc"),
        component(f"DTSTART;{OUTLOOK}:20270401T090000", "DURATION:PT1H", ALL_DAY, uid="stale flag"),
        component("DTSTART:20270530T120000", f"DTEND;TZID={BERLIN}:20270530T160000", uid="club"),
    )
    with Helper(shared_folder, tmp_path, zone="America/Chicago") as chicago:
        holiday, weekend, retimed, club = (each.timing for each in chicago.events(work.id))
    assert (holiday.first_day, holiday.last_day) == ("2027-03-10", "2027-03-10")
    assert (weekend.first_day, weekend.last_day) == ("2027-03-27", "2027-03-28")
    assert (retimed, club) == (timed("2027-04-01T09:00", 60), timed("2027-05-30T12:00", 240))


def test_outlook_s_all_day_series_can_be_edited(helper, work):
    item_id = work.write(
        component(
            f"DTSTART;{OUTLOOK}:20270310T000000",
            f"DTEND;{OUTLOOK}:20270311T000000",
            "RRULE:FREQ=WEEKLY;UNTIL=20270406T220000Z",
            f"EXDATE;{OUTLOOK}:20270317T000000",
            ALL_DAY,
        )
    )
    assert helper.starts(work.id) == ["03-10", "03-24", "03-31", "04-07"]
    helper(calls.DeleteEvent(id=item_id, slot="20270324", span="this"))
    change(helper, item_id, "20270331", title="T")
    change(helper, item_id, "20270407", timing=timed("2027-04-07T00:00", 24 * 60))
    assert helper.starts(work.id) == ["03-10", "03-31", "04-07 00:00"]
    assert f"EXDATE;{OUTLOOK}:20270324T000000" in work.text()
    assert f"RECURRENCE-ID;{OUTLOOK}:20270331T000000" in work.text()


def test_events_that_share_a_uid_stay_apart_through_edits(helper, work):
    work.write(*(component(f"DTSTART:202707{day}T183000Z", "SUMMARY:Karaoke") for day in (16, 17, 18, 18)))
    first, second, third = helper.events(work.id)
    assert helper.warnings == []
    change(helper, second.id, title="Quiz")
    helper(calls.DeleteEvent(id=third.id, span="this"))
    assert [(each.id, each.title) for each in helper.events(work.id)] == [
        (first.id, "Karaoke"),
        (second.id, "Quiz"),
    ]


def test_an_old_revision_is_not_another_event(helper, work):
    work.write(component("DTSTART:20270302T090000Z", "SEQUENCE:1"), component("DTSTART:20270301T090000Z"))
    assert helper.starts(work.id) == ["03-02 10:00"]


def test_a_calendar_inside_another_is_read_and_edited(helper, work):
    item_id = work.write(ics(component("DTSTART:20270310T110000Z")))
    change(helper, item_id, title="Lunch")
    assert ([each.title for each in helper.events(work.id)], helper.warnings) == (["Lunch"], [])
    helper(calls.DeleteEvent(id=item_id, span="this"))
    assert work.files() == {}


def test_an_event_inside_another_component_is_named(helper, work):
    work.write(component(component("DTSTART:20270310T110000Z"), name="X-GROUP"))
    assert (helper.events(work.id), "inside another" in helper.warnings[0]) == ((), True)


@pytest.mark.parametrize("ending", [b"\n", b"\r\n", b"\r"])
def test_a_save_keeps_the_line_endings(helper, work, ending):
    (work.path / "a.ics").write_bytes(
        ics(component("DTSTART:20270301T090000Z")).encode().replace(b"\r\n", ending)
    )
    change(helper, f"{work.id}#a", notes="folded " * 50, timing=timed("2027-03-02T10:00"))
    assert {line[len(line.rstrip(b"\r\n")) :] for line in work.files()["a.ics"].splitlines(True)} == {ending}


@pytest.mark.parametrize("zone", [BERLIN, "UTC", None])
def test_an_event_of_no_length_has_no_end(helper, work, zone):
    item_id = work.write(component("DTSTART:20270301T090000Z", "DTEND:20270301T100000Z"))
    moment = Timing(start=at("2027-03-02T10:00"), end=at("2027-03-02T10:00"), zone=zone)
    assert (change(helper, item_id, timing=moment).timing, "DTEND" in work.text()) == (moment, False)


def bins(*lines, day="01"):
    dates = (f"DTSTART;TZID={BERLIN}:202703{day}T080000", f"DUE;TZID={BERLIN}:202703{day}T090000")
    return component(*lines, *dates, "SUMMARY:Bins", name="VTODO")


def ticked(day):
    return bins(f"RECURRENCE-ID;TZID={BERLIN}:202703{day}T080000", "STATUS:COMPLETED", day=day)


def nine(day):
    return Due(at=at(f"2027-03-{day}T09:00"), zone=BERLIN)


def test_a_task_whose_occurrences_are_ticked_off_one_by_one(helper, work):
    item_id = work.write(bins("RRULE:FREQ=WEEKLY;COUNT=5"), ticked("01"), ticked("08"), ticked("22"))

    def update(**fields):
        saved = helper(calls.UpdateReminder(id=item_id, fields=ReminderFields(**fields)))
        return saved.completed, saved.due

    (task,) = helper.reminders(work.id)
    assert (task.completed, task.due, task.rule.count, helper.warnings) == (False, nine(15), 3, [])
    assert update(title="Recycling") == (False, nine(15))
    assert f"DUE;TZID={BERLIN}:20270315" not in work.text()
    assert update(completed=True) == (False, nine(29))
    assert update(completed=True) == (True, nine(29))


def test_a_task_with_every_occurrence_ticked_off_is_completed(helper, work):
    work.write(bins("RRULE:FREQ=WEEKLY;COUNT=2"), ticked("01"), ticked("08"))
    assert [each.completed for each in helper.reminders(work.id)] == [True]


def test_a_task_s_moved_occurrence_is_named(helper, work):
    work.write(bins("RRULE:FREQ=WEEKLY"), bins(f"RECURRENCE-ID;TZID={BERLIN}:20270301T080000", day="02"))
    assert (len(helper.reminders(work.id)), "of its own" in helper.warnings[0]) == (1, True)


@pytest.mark.parametrize(
    ("end", "meant"),
    [
        (";TZID=Europe/Berlin:20270331T240000", "2027-03-31T22:00Z"),
        (":20270331T2400Z", "2027-04-01T00:00Z"),
        (":20270331T235960Z", "2027-04-01T00:00Z"),
        (":2027-03-31T21:30:00.000Z", "2027-03-31T21:30Z"),
    ],
)
def test_the_end_of_a_day_and_a_fraction_of_a_second(helper, work, end, meant):
    work.write(component("DTSTART;TZID=Europe/Berlin:20270331T220000", f"DTEND{end}"))
    assert ([each.timing.end for each in helper.events(work.id)], helper.warnings) == ([at(meant)], [])


@pytest.mark.parametrize("end", ["20270331T240100", "20270331T2230.5", "99991231T240000"])
def test_a_time_that_no_clock_shows_is_named(helper, work, end):
    work.write(component("DTSTART:20270331T220000", f"DTEND:{end}"))
    helper.events(work.id)
    assert end in helper.warnings[0]
