"""Arguments in combination do what a person who gives them expects."""

import pytest

from tests.support.client import codes
from tests.support.samples import on, seen, starts, weekly_sync


@pytest.fixture
def rcc(world):
    world.add_defaults()
    return world.connect()


def rows(rcc):
    return rcc.everything("list_events", from_="2027-01-01", to="2029-12-31")


def days(rcc):
    return " ".join(row["start_local"][5:10] for row in rows(rcc))


@pytest.mark.parametrize(
    ("start", "rule", "moved_to", "expected"),
    [
        ("2027-02-15", "FREQ=MONTHLY;COUNT=3", "2027-03-31", "02-28 03-31 04-30"),
        ("2027-01-31", "FREQ=MONTHLY;UNTIL=20270420", "2027-02-15", "01-15 02-15 03-15"),
        ("2027-01-25", "FREQ=MONTHLY;BYMONTHDAY=25;COUNT=3", "2027-03-02", "02-02 03-02 04-02"),
        ("2027-02-20", "FREQ=YEARLY;COUNT=3", "2028-02-29", "02-28 02-29 02-28"),
        ("2027-03-01", "FREQ=WEEKLY;BYDAY=MO;UNTIL=20270315", "2027-03-09", "03-02 03-09 03-16"),
    ],
)
def test_a_series_on_one_day_moves_to_another(rcc, start, rule, moved_to, expected):
    rcc.data("create_event", title="Pay", start=f"{start}T10:00", recurrence=rule)
    before = days(rcc)
    rcc.data("update_event", locator=rows(rcc)[1]["locator"], start=moved_to, recurrence_scope="all")
    assert days(rcc) == expected
    rcc.data("undo")
    assert days(rcc) == before


def test_a_monthly_series_takes_its_exceptions_to_the_months_end(rcc):
    rcc.data("create_event", title="Pay", start="2027-01-15T10:00", recurrence="FREQ=MONTHLY;COUNT=4")
    first, second, _, last = (row["locator"] for row in rows(rcc))
    rcc.data("update_event", locator=second, title="Bonus", recurrence_scope="this_occurrence")
    rcc.data("delete_event", locator=last, recurrence_scope="this_occurrence")
    rcc.data("update_event", locator=first, start="2027-01-31", recurrence_scope="all")
    assert (days(rcc), [row["title"] for row in rows(rcc)]) == ("01-31 02-28 03-31", ["Pay", "Bonus", "Pay"])


@pytest.mark.parametrize("scope", ["all", "this_and_future"])
@pytest.mark.parametrize(
    ("old_days", "new_days", "start", "cancelled", "expected"),
    [
        ("MO,WE,FR", "WE,FR", "03-10", "03-17", "03-19"),
        ("MO,WE,FR", "MO,WE,FR", "03-10", "03-19", "03-15 03-17"),
        ("MO", "MO,WE", "03-10", "03-15", "03-17"),
        ("MO,WE,TH", "TU,WE,TH", "03-09", "03-17", "03-16 03-18"),
        ("MO,WE,TH", "TU,WE,TH", "03-09", "03-15", "03-17 03-18"),
        ("MO,TU", "TU,WE", "03-09", "03-16", "03-16"),  # the whole week moves by a day
    ],
)
def test_a_cancelled_day_stays_cancelled_when_other_days_change(
    rcc, scope, old_days, new_days, start, cancelled, expected
):
    rcc.data(
        "create_event", title="Gym", start="2027-03-01T18:00", recurrence=f"FREQ=WEEKLY;BYDAY={old_days}"
    )
    rcc.data("delete_event", id="Gym", on=f"2027-{cancelled}", recurrence_scope="this_occurrence")
    edit = {"start": f"2027-{start}T19:00", "recurrence": f"FREQ=WEEKLY;BYDAY={new_days}"}
    rcc.data("update_event", id="Gym", on="2027-03-08", recurrence_scope=scope, **edit)
    week = rcc.data("list_events", from_="2027-03-15", to="2027-03-21")
    assert " ".join(row["start_local"][5:10] for row in week) == expected


def test_a_cancellation_on_a_dropped_day_does_not_pass_to_a_kept_one(rcc):
    rcc.data("create_event", title="Gym", start="2027-03-01T18:00", recurrence="FREQ=WEEKLY;BYDAY=MO,WE,FR")
    rcc.data("delete_event", id="Gym", on="2027-03-15", recurrence_scope="this_occurrence")
    edit = {"id": "Gym", "on": "2027-03-08", "start": "2027-03-10", "recurrence": "FREQ=WEEKLY;BYDAY=WE,FR"}
    rcc.error("unsupported", "update_event", recurrence_scope="all", **edit)
    rcc.data("update_event", recurrence_scope="all", discard_exceptions=True, **edit)
    assert "03-12 03-17 03-19" in days(rcc)


def test_a_shift_of_a_series_takes_along_an_occurrence_that_was_moved(world, rcc):
    weekly_sync(world)
    rcc.data("update_event", locator=on(rcc, 8), start="2027-03-09T15:00", recurrence_scope="this_occurrence")
    before = starts(rcc)
    rcc.data("update_event", locator=on(rcc, 15), shift="+1d", recurrence_scope="all")
    assert starts(rcc)[:3] == ["03-02 10:00", "03-10 15:00", "03-16 10:00"]
    rcc.data("undo")
    assert starts(rcc) == before


def test_an_alarm_at_a_time_of_day_rings_at_each_occurrence(rcc):
    weekly = {"recurrence": "FREQ=WEEKLY", "alarms": ["8am"]}
    assert rcc.data("create_event", title="Swim", start="tue 10:00", **weekly)["alarms"] == [120]
    assert rcc.data("create_event", title="Bins", start="wed", **weekly)["alarms"] == [-480]
    away = rcc.data("create_event", title="Fair", start="fri", time_zone="America/New_York", alarms=["9am"])
    assert away["alarms"] == ["2027-03-05T15:00:00+01:00"]


@pytest.mark.parametrize(
    ("old_end", "end", "expected"),
    [("06T02:00", "23:30", "05T23:30"), ("06T02:00", "3am", "06T03:00"), ("08T17:00", "23:00", "08T23:00")],
)
def test_an_end_that_is_a_time_alone_stays_near_the_old_end(rcc, old_end, end, expected):
    made = rcc.data("create_event", title="Party", start="2027-03-05T22:00", end=f"2027-03-{old_end}")
    assert rcc.data("update_event", id=made["id"], end=end)["end_local"][8:16] == expected


def test_a_shift_that_could_be_months_is_refused(rcc):
    rcc.data("create_reminder", title="Tax", due="fri 10:00")
    assert "months" in rcc.error("invalid_argument", "update_reminder", id="Tax", shift="+1M")["message"]


def test_a_series_without_some_days_is_no_duplicate_of_one_with_them(rcc):
    lecture = {"title": "Lecture", "start": "tue 10:00", "recurrence": "FREQ=WEEKLY;COUNT=3"}
    rcc.data("create_event", **lecture)
    assert "similar" in codes(rcc.reply("create_event", except_dates=["2027-03-09"], **lecture))
    assert codes(rcc.reply("create_event", except_dates=["2027-03-09"], **lecture)) == ["duplicate"]


def open_reminders(rcc):
    return [(row["title"], row["due"][5:16]) for row in rcc.data("list_reminders")]


def test_an_edit_of_this_occurrence_leaves_a_reminders_later_ones_alone(rcc):
    made = rcc.data("create_reminder", title="Bins", due="2027-03-02", recurrence="FREQ=WEEKLY")
    before, this = seen(rcc), {"id": made["id"], "recurrence_scope": "this_occurrence"}
    rcc.error("unsupported", "update_reminder", recurrence="FREQ=DAILY", **this)
    rcc.data("update_reminder", title="Bins and glass", **this)
    assert open_reminders(rcc) == [("Bins and glass", "03-02"), ("Bins", "03-09")]
    assert rcc.data("update_reminder", priority="high", **this)["title"] == "Bins and glass"
    rcc.data("undo"), rcc.data("undo")
    assert seen(rcc) == before


def test_a_batch_that_names_a_moved_occurrence_and_its_series_moves_each_once(rcc):
    rcc.data("create_reminder", title="Call", due="tue 09:00", recurrence="FREQ=WEEKLY")
    rcc.data("update_reminder", id="Call", shift="+1h")
    rcc.data("update_reminders", ids=[row["id"] for row in rcc.data("list_reminders")], set={"shift": "+1d"})
    assert open_reminders(rcc) == [("Call", "03-03T10:00"), ("Call", "03-10T09:00")]


def test_a_new_time_for_a_postponed_reminders_schedule_keeps_its_weekday(rcc):
    rcc.data("create_reminder", title="Bins", due="2027-03-08T08:00", recurrence="FREQ=WEEKLY")
    rcc.data("update_reminder", id="Bins", due="2027-03-10")
    rcc.data("update_reminder", id="Bins", due="09:00", recurrence_scope="all")
    done = rcc.data("complete_reminder", id="Bins")
    assert (done["due"][:16], done["next"]["due"][:16]) == ("2027-03-10T09:00", "2027-03-15T09:00")


def test_a_reminders_weekday_follows_it_into_a_zone_where_it_is_another_day(rcc):
    rcc.data("create_reminder", title="Call", due="2027-03-01T08:30", recurrence="FREQ=WEEKLY;BYDAY=MO")
    rcc.data("update_reminder", id="Call", time_zone="America/Los_Angeles")
    assert rcc.data("complete_reminder", id="Call")["next"]["due"][:16] == "2027-03-08T08:30"


def test_moving_a_reminders_schedule_keeps_its_last_occurrence(rcc):
    rcc.data("create_reminder", title="Dose", due="2027-03-01", recurrence="FREQ=WEEKLY;UNTIL=20270315")
    moved = rcc.data("update_reminder", id="Dose", shift="+1d", recurrence_scope="all")
    assert moved["recurrence"] == "FREQ=WEEKLY;UNTIL=20270316"
    skipped = rcc.data("update_reminder", id="Dose", shift="+1w", recurrence_scope="all")
    assert skipped["recurrence"] == moved["recurrence"]


@pytest.mark.helpers("swift")
def test_a_reminders_location_is_also_a_line_of_its_notes(rcc):
    made = rcc.data("create_reminder", title="Milk", location="Corner shop", notes="Oat")
    assert made["notes"] == "Oat\n📍 Corner shop"
    assert codes(rcc.reply("create_reminder", title="Milk", location="Corner shop")) == ["duplicate"]
    assert "similar" in codes(rcc.reply("create_reminder", title="Milk", location="Market", dry_run=True))
    assert rcc.data("update_reminder", id="Milk", location="Market")["notes"] == "Oat\n📍 Market"
    assert rcc.data("update_reminder", id="Milk", clear=["location"])["notes"] == "Oat"


@pytest.mark.parametrize("getters", ["present", "absent", "empty"])
@pytest.mark.parametrize("scope", ["all", "this_and_future"])
@pytest.mark.helpers("swift")
def test_an_edited_occurrence_goes_when_its_series_is_moved_and_shortened(world, rcc, scope, getters):
    world.store.set_behaviours(undocumented_members=getters)
    rcc.data("create_event", title="Gym", start="2027-03-01T18:00", recurrence="FREQ=WEEKLY")
    rcc.data("update_event", id="Gym", on="2027-03-29", location="Park", recurrence_scope="this_occurrence")
    edit = {"shift": "+1d", "recurrence": "FREQ=WEEKLY;UNTIL=20270317", "discard_exceptions": True}
    rcc.data("update_event", id="Gym", on="2027-03-08", recurrence_scope=scope, **edit)
    assert days(rcc)[6:] == "03-09 03-16"


@pytest.mark.helpers("swift")
def test_undoing_a_change_of_days_leaves_an_edit_on_its_own_day_alone(world, rcc):
    world.store.set_behaviours(undocumented_members="absent")
    rcc.data("create_event", title="Gym", start="2027-03-01T18:00", recurrence="FREQ=WEEKLY;BYDAY=MO,WE,FR")
    rcc.data("update_event", id="Gym", on="2027-03-03", location="Park", recurrence_scope="this_occurrence")
    edit = {"start": "2027-03-03", "recurrence": "FREQ=WEEKLY;BYDAY=WE,FR", "recurrence_scope": "all"}
    rcc.data("update_event", id="Gym", on="2027-03-01", **edit)
    assert [row.get("location") for row in rcc.data("list_events")] == ["Park", None]
    rcc.data("undo")
    assert [row.get("location") for row in rcc.data("list_events")] == [None, "Park", None]
