import pytest

from rcc.wire.records import Alarm
from tests.support.client import codes
from tests.support.samples import GUESTS, ME, march, on, seen, starts, weekly_sync

MONDAYS = ["03-01", "03-08", "03-15", "03-22", "03-29"]


def at(*times):
    return [f"{day} {time}" for day, time in zip(MONDAYS, times, strict=True) if time]


def update(rcc, day, scope, **fields):
    return rcc.reply("update_event", locator=on(rcc, day), recurrence_scope=scope, **fields)


def delete(rcc, day, scope, **options):
    return rcc.reply("delete_event", locator=on(rcc, day), recurrence_scope=scope, **options)


@pytest.fixture
def with_exceptions(rcc, sync):
    update(rcc, 22, "this_occurrence", start="2027-03-22T14:00")
    delete(rcc, 15, "this_occurrence")


def test_a_series_needs_a_locator_and_a_scope(rcc, sync):
    row = march(rcc)[2]
    for target in (
        {"id": row["id"]},
        {"id": row["id"], "recurrence_scope": "this_and_future"},
        {"locator": row["locator"]},
    ):
        rcc.error("invalid_argument", "delete_event", **target)
        rcc.error("invalid_argument", "update_event", **target, title="x")
    assert [each["title"] for each in march(rcc)] == ["Sync"] * 5


def test_deleting_from_here_on_keeps_the_past(rcc, sync):
    reply = delete(rcc, 15, "this_and_future")
    assert starts(rcc) == at("10:00", "10:00", None, None, None)
    assert (reply["data"]["deleted"], len(reply["data"]["next_occurrences"]), codes(reply)) == (True, 2, [])


def test_one_occurrence_is_moved_and_another_deleted(rcc, with_exceptions):
    assert starts(rcc) == at("10:00", "10:00", None, "14:00", "10:00")
    assert [row.get("is_detached", False) for row in march(rcc)] == [False, False, True, False]
    rcc.error(
        "unsupported",
        "update_event",
        locator=on(rcc, 8),
        recurrence_scope="this_occurrence",
        recurrence="FREQ=DAILY",
    )


def test_retiming_all_from_a_later_occurrence_keeps_the_earlier(rcc, sync):
    reply = update(rcc, 22, "all", start="2027-03-22T11:00")
    assert starts(rcc) == at(*["11:00"] * 5)
    assert (reply["data"]["start_local"], reply["data"]["end_local"][11:16]) == (
        "2027-03-22T11:00:00+01:00",
        "11:30",
    )


def test_a_split_keeps_the_id_on_the_earlier_part(rcc, sync):
    before = march(rcc)
    later = update(rcc, 22, "this_and_future", start="2027-03-22T11:00")["data"]
    assert starts(rcc) == at("10:00", "10:00", "10:00", "11:00", "11:00")
    assert [row["id"] for row in march(rcc)] == [before[0]["id"]] * 3 + [later["id"]] * 2
    assert rcc.data("get_event", locator=before[1]["locator"])["start"] == before[1]["start"]
    stale = rcc.error(
        "conflict", "delete_event", locator=before[4]["locator"], recurrence_scope="this_occurrence"
    )
    assert stale["current"]["locator"] == on(rcc, 29)


def test_exceptions_survive_an_edit_of_the_series(rcc, with_exceptions):
    assert codes(update(rcc, 8, "all", start="2027-03-08T11:00", title="Renamed")) == []
    assert starts(rcc) == at("11:00", "11:00", None, "14:00", "11:00")
    assert codes(update(rcc, 8, "this_and_future", start="2027-03-08T12:00", location="Here")) == []
    assert starts(rcc) == at("11:00", "12:00", None, "14:00", "12:00")
    assert [(row["title"], row.get("location")) for row in march(rcc)] == [("Renamed", None)] + [
        ("Renamed", "Here")
    ] * 3


def test_an_edit_that_would_lose_exceptions_is_refused_first(rcc, with_exceptions):
    before = seen(rcc)
    edit = {"locator": on(rcc, 1), "recurrence_scope": "all", "recurrence": "FREQ=MONTHLY;COUNT=2"}
    message = rcc.error("unsupported", "update_event", **edit)["message"]
    assert all(text in message for text in ("2027-03-15", "2027-03-22", "discard_exceptions"))
    assert seen(rcc) == before
    rcc.reply("update_event", **edit, discard_exceptions=True)
    assert starts(rcc) == ["03-01 10:00", "04-01 10:00"]


def test_a_shift_must_fit_the_rule(world, rcc):
    world.store.put(
        world.event(
            world.work, "Sync", "2027-03-01T10:00", rule="FREQ=WEEKLY;BYDAY=MO,TH;UNTIL=20270308T090000Z"
        )
    )
    edit = {"locator": on(rcc, 8), "recurrence_scope": "all"}
    assert (
        "BYDAY=MO,TH"
        in rcc.error("invalid_argument", "update_event", **edit, start="2027-03-09T10:00")["message"]
    )
    rcc.reply("update_event", **edit, start="2027-03-08T15:00")
    assert starts(rcc) == ["03-01 15:00", "03-04 15:00", "03-08 15:00"]
    update(rcc, 8, "all", start="2027-03-09T10:00", recurrence="FREQ=WEEKLY;BYDAY=TU;COUNT=2")
    assert starts(rcc) == ["03-02 10:00", "03-09 10:00"]


def test_a_shift_is_on_the_wall_clock_across_dst(rcc, sync):
    update(rcc, 29, "all", start="2027-03-27T10:00")
    assert starts(rcc) == ["02-27 10:00", "03-06 10:00", "03-13 10:00", "03-20 10:00", "03-27 10:00"]


def test_ending_the_repeats_keeps_the_past_and_that_occurrence(rcc, sync):
    update(rcc, 15, "this_and_future", clear=["recurrence"])
    assert starts(rcc) == at("10:00", "10:00", "10:00", None, None)
    assert "locator" not in march(rcc)[2]
    update(rcc, 8, "all", clear=["recurrence"])
    assert starts(rcc) == at(None, "10:00", "10:00", None, None)


def test_a_split_at_a_moved_occurrence(rcc, with_exceptions):
    update(rcc, 22, "this_and_future", title="Later")
    assert starts(rcc) == at("10:00", "10:00", None, "14:00", "10:00")
    assert [row["title"] for row in march(rcc)] == ["Sync", "Sync", "Later", "Later"]


def test_an_all_day_series(world, rcc):
    world.store.put(world.event(world.work, "Bins", "2027-03-01", rule="FREQ=WEEKLY;UNTIL=20270329"))
    delete(rcc, 8, "this_occurrence")
    update(rcc, 22, "this_and_future", start="2027-03-23")
    assert starts(rcc) == ["03-01", "03-15", "03-23", "03-30"]
    update(rcc, 15, "all", start="2027-03-15T07:00")
    assert starts(rcc) == ["03-01 07:00", "03-15 07:00", "03-23", "03-30"]


def test_a_split_keeps_the_guests(world, rcc):
    weekly_sync(world, attendees=(ME, *GUESTS), organizer=ME)
    assert codes(update(rcc, 15, "this_and_future", location="Here", notify_guests=True)) == []
    assert [len(row["attendees"]) for row in seen(rcc)] == [3] * 5


def test_a_move_to_another_account_and_back(world, rcc):
    weekly_sync(world, alarms=(Alarm(offset=-600),), url="https://example.com")
    world.store.add_calendar("Work", account="Google")
    world.store.add_calendar("Office", account="Exchange")
    before = seen(rcc)
    update(rcc, 15, "all", calendar="Office")
    assert seen(rcc) == [row | {"calendar": "Office"} for row in before]
    rcc.reply("undo")
    assert seen(rcc) == before
    assert before[0]["calendar"] == "iCloud/Work"


def test_deleting_all_takes_moved_occurrences_too(rcc, with_exceptions):
    delete(rcc, 22, "all")
    assert march(rcc) == []


def test_a_dry_run_shows_the_series_that_would_be(rcc, with_exceptions):
    before = seen(rcc)
    preview = update(rcc, 8, "this_and_future", start="2027-03-08T12:00", dry_run=True)["data"]
    assert (preview["start_local"], preview["recurrence"]) == (
        "2027-03-08T12:00:00+01:00",
        "FREQ=WEEKLY;COUNT=4",
    )
    assert [start[5:16] for start in preview["next_occurrences"]] == [
        "03-08T12:00",
        "03-22T14:00",
        "03-29T12:00",
    ]
    assert "id" not in preview
    assert seen(rcc) == before


def test_from_the_first_occurrence_left_is_the_whole_series(rcc, sync):
    delete(rcc, 1, "this_occurrence")
    series = march(rcc)[0]["id"]
    assert update(rcc, 8, "this_and_future", start="2027-03-08T11:00")["data"]["id"] == series
    assert starts(rcc) == at(None, "11:00", "11:00", "11:00", "11:00")
    update(rcc, 8, "this_and_future", recurrence="FREQ=WEEKLY;COUNT=2")
    assert starts(rcc) == at(None, "11:00", "11:00", None, None)


def test_a_later_part_can_be_given_the_count_that_the_whole_had(rcc, sync):
    update(rcc, 22, "this_and_future", recurrence="FREQ=WEEKLY;COUNT=5")
    assert len(march(rcc)) == 8


def test_the_start_of_a_moved_occurrence_is_no_start_for_its_series(rcc, with_exceptions):
    edit = {"locator": on(rcc, 22), "recurrence_scope": "all", "start": "2027-03-22T14:00"}
    assert "moved on its own" in rcc.error("invalid_argument", "update_event", **edit)["message"]
    update(rcc, 8, "this_occurrence", start="2027-03-08", keep_time=False)
    rcc.error(
        "invalid_argument", "update_event", locator=on(rcc, 8), recurrence_scope="all", end="2027-03-09"
    )
    assert starts(rcc) == ["03-01 10:00", "03-08", "03-22 14:00", "03-29 10:00"]


def test_a_cancellation_is_not_dropped_by_a_shift_into_another_month(world, rcc):
    world.store.put(world.event(world.work, "Rent", "2027-01-25", rule="FREQ=MONTHLY;COUNT=6", id="rent"))
    world.store.cancel("rent", "20270425")
    edit = {"start": "2027-04-02", "recurrence": "FREQ=MONTHLY;COUNT=6", "recurrence_scope": "all"}
    rcc.data("update_event", locator=on(rcc, 25), **edit)
    rows = rcc.data("list_events", from_="2027-01-01", to="2027-12-31")
    assert [row["start_date"][5:] for row in rows] == ["02-02", "03-02", "04-02", "06-02", "07-02"]


def test_the_last_occurrence_must_fit_the_rule_too(world, rcc):
    world.store.put(
        world.event(world.work, "Sync", "2027-03-01T10:00", rule="FREQ=WEEKLY;BYDAY=MO,TH;COUNT=3")
    )
    edit = {"recurrence_scope": "this_and_future", "start": "2027-03-09T10:00"}
    rcc.error("invalid_argument", "update_event", locator=on(rcc, 8), **edit)


def test_a_split_at_a_moved_occurrence_keeps_a_series_free(world, rcc):
    weekly_sync(world, availability="free")
    update(rcc, 15, "this_occurrence", start="2027-03-15T14:00")
    update(rcc, 15, "this_and_future", title="Later")
    assert [row["availability"] for row in seen(rcc)] == ["free"] * 5


def test_a_split_never_drops_the_guests_of_one_occurrence(world, rcc, sync):
    moved = {"slot": "20270315T090000Z", "detached": True, "attendees": (ME, *GUESTS), "organizer": ME}
    world.store.put(world.event(world.work, "Sync", "2027-03-15T14:00", id="sync", **moved))
    edit = {"recurrence_scope": "this_and_future", "title": "Later", "notify_guests": True}
    assert ("error" in rcc.envelope("update_event", locator=on(rcc, 15), **edit)) == world.on_eventkit
    assert [len(row.get("attendees", ())) for row in seen(rcc)] == [0, 0, 3, 0, 0]


def test_an_invitation_to_one_occurrence_protects_it_from_edits_of_the_series(world, rcc, sync):
    moved = {"slot": "20270315T090000Z", "detached": True, "attendees": (ME,), "organizer": GUESTS[0]}
    world.store.put(world.event(world.work, "Sync", "2027-03-15T14:00", id="sync", **moved))
    for day, scope in ((15, "this_occurrence"), (8, "this_and_future"), (22, "all")):
        rcc.error("unsupported", "delete_event", locator=on(rcc, day), recurrence_scope=scope)
    delete(rcc, 22, "this_and_future")
    assert starts(rcc) == at("10:00", "10:00", "14:00", None, None)


@pytest.mark.parametrize(
    ("start", "rule", "second"),
    [
        ("2027-03-31", "FREQ=MONTHLY;BYMONTHDAY=31", "2027-05-31"),
        ("2028-02-29", "FREQ=YEARLY;BYMONTH=2;BYMONTHDAY=29", "2032-02-29"),
    ],
)
def test_a_rule_that_names_its_day_skips_a_month_without_it(world, rcc, start, rule, second):
    world.add_defaults()
    made = rcc.reply("create_event", title="E", start=start, recurrence=rule)
    assert (made["data"]["next_occurrences"][:2], codes(made)) == ([start, second], [])
    assert codes(rcc.reply("create_reminder", title="R", due=start, recurrence=rule)) == []
    assert rcc.data("complete_reminder", id="R")["next"]["due"] == second


def test_a_series_cannot_start_in_the_second_of_two_repeated_hours(world, rcc):
    world.add_defaults()
    series = {"title": "E", "recurrence": "FREQ=DAILY;COUNT=2"}
    rcc.error("invalid_datetime", "create_event", start="2027-10-31T02:30+01:00", **series)
    assert codes(rcc.reply("create_event", start="2027-10-31T02:30+02:00", **series)) == []


def test_one_part_of_a_split_series_ends_without_the_other(rcc, sync):
    update(rcc, 22, "this_and_future", title="Later")
    delete(rcc, 8, "this_and_future")
    assert starts(rcc) == at("10:00", None, None, "10:00", "10:00")


def test_a_batch_takes_the_versions_of_several_occurrences_of_one_series(rcc, with_exceptions):
    rows = march(rcc)
    items = [
        {"locator": row["locator"], "if_match": row["version"], "recurrence_scope": "this_occurrence"}
        for row in (rows[2], rows[1], rows[3])
    ]
    stale = items[0] | {"locator": rows[0]["locator"]}
    results = rcc.data("delete_events", items=[*items, stale])
    assert [each.get("error", {}).get("code") for each in results] == [None, None, None, "conflict"]
    assert starts(rcc) == ["03-01 10:00"]
