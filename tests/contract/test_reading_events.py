import json
import unicodedata

import pytest
from msgspec.structs import replace

from rcc.wire.records import Alarm, Person
from tests.support.client import codes
from tests.support.people import invited
from tests.support.samples import GUESTS, ME, march, on, starts, without


def compact(value):
    return len(json.dumps(value, separators=(",", ":"), ensure_ascii=False).encode())


def test_a_row_and_its_envelope(world, rcc):
    world.store.put(
        world.event(world.work, "Review", "2027-03-02T10:00", location="Room 4", notes="Bring it")
    )
    reply = rcc.reply("list_events")
    assert without(reply["data"][0], "id", "version") == {
        "title": "Review",
        "calendar": "Work",
        "start": "2027-03-02T09:00:00Z",
        "end": "2027-03-02T10:00:00Z",
        "start_local": "2027-03-02T10:00:00+01:00",
        "end_local": "2027-03-02T11:00:00+01:00",
        "time_zone": "Europe/Berlin",
        "weekday": "Tuesday",
        "location": "Room 4",
    }
    assert without(reply, "data") == {
        "warnings": [],
        "as_of": "2027-03-01T08:00:00+01:00",
        "time_zone": "Europe/Berlin",
        "pagination": {"has_more": False, "next_cursor": None},
        "range": {"from": "2027-03-01T00:00:00+01:00", "to": "2027-03-08T00:00:00+01:00"},
    }


def test_rows_are_small(world, rcc):
    fields = {"zone": "America/Los_Angeles", "location": "L" * 18}
    world.store.put(
        world.event(world.work, "T" * 23, "2027-03-03T09:00", **fields),
        world.event(world.work, "T" * 23, "2027-03-03T10:00", rule="FREQ=WEEKLY", **fields),
    )
    single, in_series = rcc.data("list_events")
    assert compact(single) <= 355
    assert compact(in_series) <= 450


def test_an_event_in_full_has_the_same_version(world, rcc):
    notes = "Join: https://example.zoom.us/j/123?pwd=x."
    details = {
        "notes": notes,
        "url": "https://example.com/a",
        "alarms": (Alarm(offset=-900),),
        "availability": "free",
    }
    world.store.put(
        world.event(world.work, "Call", "2027-03-02T10:00", attendees=(ME, *GUESTS), organizer=ME, **details)
    )
    (row,) = rcc.data("list_events")
    full = rcc.data("get_event", id=row["id"])
    assert full.items() >= row.items()
    assert rcc.data("list_events", include_details=True) == [full]
    assert (full["notes"], full["alarms"], full["availability"], full["my_status"]) == (
        notes,
        [15],
        "free",
        "accepted",
    )
    assert full["meeting_url"] == "https://example.zoom.us/j/123?pwd=x"
    assert {"name": "Guest Two", "email": "two@example.com", "status": "declined"} in full["attendees"]


def test_occurrences_share_an_id_and_keep_the_wall_clock(rcc, sync):
    rows = march(rcc)
    assert len({row["id"] for row in rows}) == 1
    assert [row["start"][5:16] for row in rows[3:]] == ["03-22T09:00", "03-29T08:00"]
    assert all(
        row["is_recurring"] and row["part_of_series"] and row["occurrence_date"] == row["start"]
        for row in rows
    )
    assert rcc.data("get_event", locator=rows[2]["locator"])["start"] == rows[2]["start"]
    assert rcc.data("get_event", id=rows[0]["id"])["recurrence"] == "FREQ=WEEKLY;COUNT=5"


def test_a_locator_finds_an_occurrence_moved_years_away(world, rcc, sync):
    locator = on(rcc, 15)
    far = world.timing("2036-07-01T14:00")
    world.store.put(replace(sync, rule=None, slot="20270315T090000Z", detached=True, timing=far))
    moved = rcc.data("get_event", locator=locator)
    assert (moved["start_local"], moved["occurrence_date"]) == (
        "2036-07-01T14:00:00+02:00",
        "2027-03-15T09:00:00Z",
    )
    assert (moved["is_detached"], moved["is_recurring"]) == (True, False)


def test_a_series_whose_first_occurrence_is_cancelled_offers_no_locator_for_it(world, rcc, sync):
    world.store.cancel("sync", "20270301T090000Z")
    series = rcc.data("get_event", id=march(rcc)[0]["id"])
    assert series.get("locator") in (None, march(rcc)[0]["locator"])  # a store may show it as starting there
    assert series["next_occurrences"][0] == "2027-03-08T10:00:00+01:00"


def test_an_all_day_event_ends_on_its_last_day(world):
    world.set_zone("America/Chicago")
    world.store.put(world.event(world.work, "Trip", "2027-03-08", "2027-03-10"))
    rcc = world.connect()
    (row,) = rcc.data("list_events", from_="2027-03-10", to="2027-03-10")
    assert (row["all_day"], row["start_date"], row["end_date"]) == (True, "2027-03-08", "2027-03-10")
    assert row["spans_multiple_days"]
    assert rcc.data("list_events", from_="2027-03-11", to="2027-03-11") == []
    assert codes(rcc.reply("update_event", id=row["id"], start="2027-03-08", end="2027-03-10")) == [
        "unchanged"
    ]


def test_the_weekday_is_local(world):
    world.set_zone("America/Los_Angeles")
    world.store.put(world.event(world.work, "Late", "2027-03-08T17:00"))
    rcc = world.connect()
    assert march(rcc)[0]["weekday"] == "Monday"
    assert march(rcc, time_zone="Asia/Tokyo")[0]["weekday"] == "Tuesday"
    assert (
        "Monday"
        in rcc.error("invalid_datetime", "create_event", title="x", start="Tuesday 2027-03-08T17:00")[
            "message"
        ]
    )


def test_ranges(world, rcc):
    world.store.put(
        world.event(world.work, "First", "2027-03-01T23:00"),
        world.event(world.work, "Twentieth", "2027-03-20T00:00", "2027-03-20T00:00"),
        world.event(world.work, "Next", "2027-03-21T00:00"),
    )

    def titles(**arguments):
        return [row["title"] for row in rcc.data("list_events", **arguments)]

    assert titles(from_="2027-03-20T00:00:00", to="2027-03-21T00:00:00") == ["Twentieth"]
    assert titles(from_="2027-03-20", to="2027-03-21") == ["Twentieth", "Next"]
    assert (titles(window="today"), titles(window="tomorrow")) == (["First"], [])
    assert len(titles(window="this_month")) == 3
    assert rcc.reply("list_events", window="next_week")["range"]["from"] == "2027-03-08T00:00:00+01:00"
    for window, first, after in (
        ("last_week", "02-22", "03-01"),
        ("last_month", "02-01", "03-01"),
        ("next_month", "04-01", "05-01"),
    ):
        assert [day[5:10] for day in rcc.reply("list_events", window=window)["range"].values()] == [
            first,
            after,
        ]
    for bad in ("2027-02-30", "27-03-20", "03/04/2027", "2027-03-28T02:30", "2027-10-31T02:30", "soon"):
        rcc.error("invalid_datetime", "list_events", from_=bad)
    rcc.error("invalid_datetime", "list_events", from_="2027-03-20", to="2027-03-18")
    rcc.error("invalid_argument", "list_events", window="today", to="2027-03-18")
    assert (
        "200 years"
        in rcc.error("invalid_argument", "list_events", from_="1900-01-01", to="2200-01-01")["message"]
    )
    assert "200" in rcc.error("invalid_argument", "list_events", limit=201)["message"]


def test_a_wide_search_finds_each_once(world, rcc):
    days = ["2019-05-01", "2024-05-01", "2027-05-01"]
    world.store.put(*(world.event(world.work, "Dentist", f"{day}T10:00") for day in days))
    world.store.put(world.event(world.work, "Dentist's leave", "2020-01-01", "2026-01-01"))
    found = rcc.data("search_events", text="dentist", from_="2018-01-01", to="2028-12-31")
    assert [row["weekday"] for row in found] == ["Wednesday", "Wednesday", "Wednesday", "Saturday"]
    reply = rcc.reply("search_events", text="dentist")
    assert (len(reply["data"]), reply["range"]["from"][:10], reply["range"]["to"][:10]) == (
        1,
        "2026-03-01",
        "2028-03-01",
    )


def test_search_takes_all_words_in_any_case_or_accent(world, rcc):
    guest = Person(name="Zoë Example", email="zoe@example.com")
    world.store.put(
        world.event(world.work, "Café talk", "2027-03-02T10:00", location="Zürich", attendees=(guest,)),
        world.event(world.work, "Cafe", "2027-03-03T10:00", notes="in zurich"),
    )

    def titles(**arguments):
        return [row["title"] for row in rcc.data("search_events", **arguments)]

    assert titles(text="ZURICH cafe") == titles(attendee="zoe") == ["Café talk"]
    assert titles(text="zurich cafe", search_notes="true") == ["Café talk", "Cafe"]
    for widening in ({}, {"text": " "}, {"attendee": " "}):
        rcc.error("invalid_argument", "search_events", **widening)


def test_paging_gives_each_occurrence_once_and_in_order(world, rcc):
    events = [
        world.event(world.work, f"E{n}", f"2027-03-{n % 26 + 1:02}T{n % 5 + 8:02}:00") for n in range(260)
    ]
    world.store.put(*events, world.event(world.work, "Long", "2027-02-10", "2027-03-25"))
    first = rcc.reply("list_events", window="this_month")
    assert (len(first["data"]), first["pagination"]["has_more"]) == (50, True)
    rows = rcc.everything("list_events", window="this_month", limit=7)
    assert len(rows) == len({row["title"] for row in rows}) == 261
    assert [row["start"] for row in rows] == sorted(row["start"] for row in rows)


def test_a_cursor_goes_stale_only_in_the_server_that_saw_the_change(world, rcc, sync):
    query = {"window": "this_month", "limit": 2}
    cursor = rcc.reply("list_events", **query)["pagination"]["next_cursor"]
    rcc.error("invalid_argument", "list_events", window="today", cursor=cursor)
    rcc.error("invalid_argument", "list_events", **query, cursor="nonsense")
    world.store.put(world.event(world.work, "New", "2027-03-16T10:00"))
    rcc.error("cursor_stale", "list_events", **query, cursor=cursor)
    assert [row["title"] for row in world.connect().data("list_events", **query, cursor=cursor)] == [
        "Sync",
        "New",
    ]


def test_a_cursor_keeps_its_day_past_midnight(world, rcc):
    world.store.put(*(world.event(world.work, title, "2027-03-01T10:00") for title in "ab"))
    cursor = rcc.reply("list_events", window="today", limit=1)["pagination"]["next_cursor"]
    world.set_now("2027-03-02T00:01")
    assert len(rcc.data("list_events", window="today", limit=1, cursor=cursor)) == 1


def test_a_heavy_month_stays_within_the_reply_limit(world, rcc):
    guests = tuple(Person(name=f"Guest {n}", email=f"g{n}@example.com") for n in range(40))
    heavy = {"notes": "n" * 8000, "attendees": guests}
    world.store.put(
        *(world.event(world.work, f"E{n}", f"2027-03-{n % 27 + 1:02}T10:00", **heavy) for n in range(200))
    )
    for arguments in ({}, {"limit": 200, "include_details": True}):
        reply = rcc.reply("list_events", window="this_month", **arguments)
        assert compact(reply) <= 48_000
        assert reply["pagination"]["has_more"]
    assert codes(reply) == ["truncated"]
    assert len(rcc.everything("list_events", window="this_month", include_details=True)) == 200


def test_long_notes_are_read_in_parts(world, rcc):
    notes = "".join(f'{n} é"😀\n' for n in range(20_000)) + "end"
    world.store.put(world.event(world.work, "Long", "2027-03-02T10:00", notes=notes))
    read = ""
    while True:
        reply = rcc.reply("get_event", id="Long", on="tomorrow", notes_from=len(read))
        assert compact(reply) <= 48_000
        read += reply["data"]["notes"]
        if "notes_truncated" not in reply["data"]:
            break
        assert f"notes_from: {len(read)} " in reply["warnings"][0]["message"]
    assert read == notes


def test_calendars_are_selected_by_name(world, rcc):
    for title in ("Work", "Café ☕️", "Workshop"):
        world.store.put(
            world.event(world.store.add_calendar(title, color="#112233"), title, "2027-03-02T10:00")
        )
    work = next(row for row in rcc.data("list_calendars") if row["title"] == "Work")
    assert without(work, "id", "is_default") == {
        "title": "Work",
        "source": "iCloud",
        "color": "#112233",
        "writable": True,
    }
    for name in ("work", "iCloud/WORK", work["id"], '["Work"]', ["Work"]):
        assert [row["title"] for row in rcc.data("list_events", calendars=name)] == ["Work"]
    for name in (unicodedata.normalize("NFD", "CAFÉ ☕️"), "cafe"):
        assert [row["title"] for row in rcc.data("list_events", calendars=name)] == ["Café ☕️"]
    for name in ("Wor", [""], ["Work", "Nope"], "[oops"):
        rcc.error("not_found", "list_events", calendars=name)
    assert any(row["title"] == "iCloud" and row.get("calendars") == 3 for row in rcc.data("list_sources"))


def test_a_title_names_an_event_only_if_it_is_unique_that_day(world, rcc, sync):
    assert rcc.data("get_event", id="sync", on="2027-03-08")["locator"] == on(rcc, 8)
    rcc.error("not_found", "get_event", id="Sync")
    rcc.error("not_found", "get_event", id="Syn", on="2027-03-08")
    rcc.error("not_found", "get_event", locator=on(rcc, 8)[:-16] + "20271345T090000Z")
    world.store.put(world.event(world.work, "Sync", "2027-03-08T15:00"))
    assert len(rcc.error("ambiguous_target", "get_event", id="Sync", on="2027-03-08")["candidates"]) == 2


def test_ids_are_the_same_in_every_process(world, rcc, sync):
    rows = march(rcc)
    assert (
        json.loads(world.run("call", "get_event", json.dumps({"locator": rows[1]["locator"]})).stdout)[
            "data"
        ].items()
        >= rows[1].items()
    )


@pytest.mark.helpers("swift")
def test_ids_survive_a_sync_that_changes_every_identifier(world, rcc, sync):
    world.store.put(world.reminder(world.tasks, "Milk"))
    other = world.store.add_calendar("Other")
    locator, (milk,), calendars = on(rcc, 15), rcc.data("list_reminders"), rcc.data("list_calendars")
    world.store.put(world.event(other, "Elsewhere", "2027-03-02T10:00"))
    world.store.rename_calendar(world.work, "Renamed")
    rcc.data("list_calendars")
    world.store.resync()
    assert rcc.data("get_event", locator=locator)["locator"] == locator
    assert rcc.data("complete_reminder", id=milk["id"])["id"] == milk["id"]
    assert starts(rcc, calendars=calendars[0]["id"]) == ["03-02 10:00"]


def test_a_running_server_follows_the_zone(world):
    world.add_defaults()
    world.set_zone("America/New_York")
    world.set_now("2027-03-11T06:00Z")
    rcc = world.connect()
    assert rcc.reply("list_events")["as_of"].startswith("2027-03-11")
    world.set_zone("America/Los_Angeles")
    reply = rcc.reply("create_event", title="Off", start="today")
    assert (reply["data"]["start_date"], reply["time_zone"]) == ("2027-03-10", "America/Los_Angeles")
    assert reply["data"]["start"] == "2027-03-10T08:00:00Z"


@pytest.mark.helpers("swift")
def test_access_is_reported_and_a_grant_is_noticed(world, rcc, sync):
    refusals = {
        "not_determined": "permission_not_determined",
        "denied": "permission_denied",
        "write_only": "permission_denied",
        "restricted": "permission_restricted",
    }
    for access, code in refusals.items():
        world.store.set_access(event=access)
        for tool in ("list_events", "list_calendars"):
            assert "Calendars" in rcc.error(code, tool)["message"]
        rcc.error(code, "create_event", title="x", start="today")
        assert rcc.data("list_reminders") == []
    world.store.set_access(event="full")
    assert len(march(rcc)) == 5


def test_a_row_says_so_unless_the_user_has_accepted(world, rcc):
    answers = ["accepted", "declined", "pending", "tentative"]
    world.store.put(
        world.event(world.work, "Review own", "2027-03-02T10:00"),
        *(world.event(world.work, f"Review {each}", "2027-03-02T10:00", **invited(each)) for each in answers),
    )
    for rows in (rcc.data("list_events"), rcc.data("search_events", text="review")):
        marked = {row["title"]: row["my_status"] for row in rows if "my_status" in row}
        assert (len(rows), marked) == (5, {f"Review {each}": each for each in answers[1:]})
