import pytest

from rcc.wire.records import Alarm, Person
from tests.support.client import codes
from tests.support.samples import GUESTS, ME, STAMPS, march, seen, starts, without


def test_create_with_every_field_reads_back(world, rcc):
    world.add_defaults()
    fields = {
        "title": 'A "quoted"; title, \\n 😀',
        "location": "Room 4, floor 2",
        "notes": "Line one\nLine two",
        "url": "https://example.com/a?b=c,d",
        "availability": "free",
        "alarms": [15, "2027-03-17T18:00:00+01:00"],
        "recurrence": "FREQ=MONTHLY;BYDAY=-1FR",
    }
    reply = rcc.reply("create_event", start="Fri 2027-03-26 10:00", **fields)
    made = reply["data"]
    assert made.items() >= fields.items()
    assert (made["calendar"], made["end_local"], reply["warnings"]) == (
        "Work",
        "2027-03-26T11:00:00+01:00",
        [],
    )
    assert made["next_occurrences"][:2] == ["2027-03-26T10:00:00+01:00", "2027-04-30T10:00:00+02:00"]
    assert rcc.data("get_event", locator=made["locator"]) == without(made, "next_occurrences")


def test_days_make_it_all_day_across_a_short_sunday(world, rcc):
    world.add_defaults()
    rcc.reply("create_event", title="Away", start="2027-03-27", end="2027-03-29", alarms=-540)
    (row,) = march(rcc, include_details=True)
    assert (row["all_day"], row["start_date"], row["end_date"], row["alarms"]) == (
        True,
        "2027-03-27",
        "2027-03-29",
        [-540],
    )
    assert rcc.data("update_event", id=row["id"], start="2027-04-02")["end_date"] == "2027-04-04"


def test_the_zone_asked_for_is_kept(world):
    world.add_defaults()
    world.set_zone("America/Los_Angeles")
    rcc = world.connect()
    made = rcc.data("create_event", title="Call", start="2027-04-06T09:00", time_zone="europe/berlin")
    assert (made["start"], made["time_zone"]) == ("2027-04-06T07:00:00Z", "Europe/Berlin")
    assert (made["start_local"], made["start_in_time_zone"]) == (
        "2027-04-06T00:00:00-07:00",
        "2027-04-06T09:00:00+02:00",
    )
    for zone in ("W. Europe Standard Time", "EST", "+02:00", "../etc/passwd"):
        rcc.error("invalid_argument", "create_event", title="x", start="2027-04-06T09:00", time_zone=zone)
    series = rcc.data("create_event", title="S", start="2027-03-08T09:00-08:00", recurrence="FREQ=WEEKLY")
    assert (series["time_zone"], series["next_occurrences"][1]) == (
        "America/Los_Angeles",
        "2027-03-15T09:00:00-07:00",
    )


def test_each_field_can_be_changed_and_cleared(world, rcc):
    world.store.put(world.event(world.work, "Old", "2027-03-02T10:00", "2027-03-02T10:45"))
    world.store.add_calendar("Home")
    event_id = march(rcc)[0]["id"]
    changes = {"title": "New", "location": "Here", "notes": "n", "url": "https://example.com", "alarms": [5]}
    changes |= {"availability": "free", "time_zone": "Asia/Tokyo", "calendar": "Home"}
    for name, value in changes.items():
        before = rcc.data("get_event", id=event_id)
        assert codes(rcc.reply("update_event", id=event_id, **{name: value})) == []
        after = rcc.data("get_event", id=event_id)
        assert after[name] == value
        incidental = (name, *STAMPS, "start_in_time_zone", "end_in_time_zone")
        assert without(after, *incidental) == without(before, *incidental)
    assert (
        rcc.data("update_event", id=event_id, start="2027-03-05T12:00")["end_local"]
        == "2027-03-05T12:45:00+01:00"
    )
    assert (
        rcc.data("update_event", id=event_id, end="2027-03-05T14:00")["start_local"]
        == "2027-03-05T12:00:00+01:00"
    )
    cleared = ["location", "notes", "url", "alarms"]
    assert not set(rcc.data("update_event", id=event_id, clear=cleared)) & set(cleared)
    assert (
        "recurrence"
        in rcc.error("invalid_argument", "update_event", id=event_id, recurence="FREQ=DAILY")["message"]
    )
    rcc.reply("update_event", id=event_id, recurrence="FREQ=DAILY;COUNT=2")
    assert starts(rcc) == ["03-05 12:00", "03-06 12:00"]


def test_all_day_and_timed_convert_both_ways(world, rcc):
    world.store.put(world.event(world.work, "E", "2027-03-02T10:00"))
    reply = rcc.reply("update_event", id="E", on="2027-03-02", start="2027-03-03", keep_time=False)
    assert (reply["data"]["start_date"], reply["data"]["end_date"], codes(reply)) == (
        "2027-03-03",
        "2027-03-03",
        [],
    )
    timed = rcc.data("update_event", id=reply["data"]["id"], start="2027-03-03T09:00")
    assert (timed["end_local"], timed["time_zone"]) == ("2027-03-03T10:00:00+01:00", "Europe/Berlin")


def test_placeholders_keep_what_is_there(world, rcc):
    world.store.put(
        world.event(world.work, "E", "2027-03-02T10:00", notes="keep", alarms=(Alarm(offset=-60),))
    )
    target = {"id": "E", "on": "tomorrow"}
    blanks = {"notes": "", "alarms": [], "location": None, "locator": "", "clear": [], "dry_run": None}
    rcc.error("invalid_argument", "update_event", **target, **blanks)
    rcc.error("invalid_argument", "update_event", **target, notes="x", clear="notes")
    reply = rcc.reply("update_event", **target, **blanks, title="F")
    assert (reply["data"]["notes"], reply["data"]["alarms"], codes(reply)) == ("keep", [1], ["kept"])
    assert "notes, alarms" in reply["warnings"][0]["message"]


def test_bad_input_writes_nothing(world, rcc):
    world.add_defaults()
    good = {"title": "x", "start": "2027-03-02T10:00"}
    refusals = [
        ("invalid_datetime", {"end": "2027-03-02T09:00"}),
        ("invalid_datetime", {"end": "2027-03-03"}),
        ("invalid_datetime", {"start": "2027-03-03", "end": "2027-03-02"}),
        ("invalid_datetime", {"start": "2027-03-28T02:30"}),
        ("invalid_datetime", {"alarms": ["2027-03-01"]}),
        ("invalid_datetime", {"recurrence": "FREQ=DAILY;UNTIL=20270301"}),
        ("invalid_argument", {"title": "  "}),
        ("invalid_argument", {"title": "a\0b"}),
        ("invalid_argument", {"notes": "é" * 600_000}),
        ("invalid_argument", {"url": "not a url"}),
        ("invalid_argument", {"alarms": [10**30]}),
        ("invalid_argument", {"alarms": ["nan"]}),
        ("invalid_argument", {"alarms": [True]}),
        ("invalid_argument", {"dry_run": "maybe"}),
        ("invalid_argument", {"recurrence": "every week"}),
        ("invalid_argument", {"recurrence": "FREQ=DAILY;INTERVAL=0"}),
        ("invalid_argument", {"recurrence": "FREQ=DAILY;COUNT=0"}),
        ("invalid_argument", {"recurrence": "FREQ=WEEKLY;BYDAY=1TU"}),
        ("invalid_argument", {"recurrence": "FREQ=WEEKLY;BYDAY=FR"}),
        ("unsupported", {"recurrence": "FREQ=SECONDLY"}),
        ("unsupported", {"recurrence": "FREQ=DAILY;BYHOUR=10,12"}),
    ]
    for code, bad in refusals:
        rcc.error(code, "create_event", **good | bad)
    assert march(rcc) == []


@pytest.mark.parametrize(
    ("rule", "days"),
    [
        ("FREQ=DAILY;BYDAY=TU,TH;COUNT=3", ["02", "04", "09"]),
        ("FREQ=WEEKLY;INTERVAL=2;BYDAY=SU,TU;WKST=SU;COUNT=3", ["02", "14", "16"]),
    ],
)
def test_a_rule_that_eventkit_cannot_store_is_refused_only_there(world, rcc, rule, days):
    world.add_defaults()
    event = {"title": "Swim", "start": "2027-03-02T10:00", "recurrence": rule}
    if world.on_eventkit:
        rcc.error("unsupported", "create_event", **event)
    else:
        assert rcc.reply("create_event", **event)["warnings"] == []
    assert [row["start"][8:10] for row in march(rcc)] == ([] if world.on_eventkit else days)


def test_the_calendar_named_is_the_one_written(world, rcc):
    world.store.add_calendar("Home", account="Local", default=True)
    world.store.add_calendar("Team", account="Google")
    assert rcc.data("create_event", title="a", start="2027-03-02", calendar="Team")["calendar"] == "Team"
    assert (
        "'Team'"
        in rcc.error("not_found", "create_event", title="b", start="2027-03-02", calendar="Taem")["message"]
    )
    assert march(rcc, calendars="Home") == []


def test_namesake_calendars_are_told_apart(world, rcc):
    for account in ("iCloud", "Google", "Google"):
        world.store.add_calendar("Calendar", account=account)
    candidates = rcc.error(
        "ambiguous_target", "create_event", title="a", start="2027-03-02", calendar="Calendar"
    )["candidates"]
    assert march(rcc) == []
    for candidate in candidates:
        made = rcc.data("create_event", title="a", start="2027-03-02", calendar=candidate["id"])
        assert made["calendar"] == f"{candidate['source']}/Calendar"
        assert len(march(rcc, calendars=candidate["id"])) == 1


def test_guests_are_not_told_without_consent_and_keep_their_answers(world, rcc):
    details = {"alarms": (Alarm(offset=-600), Alarm(offset=-60)), "url": "https://example.com"}
    world.store.put(
        world.event(world.work, "Mine", "2027-03-02T10:00", attendees=(ME, *GUESTS), organizer=ME, **details)
    )
    (before,) = seen(rcc)
    for tool, change in (("update_event", {"location": "Room"}), ("delete_event", {})):
        message = rcc.error("invalid_argument", tool, id=before["id"], **change)["message"]
        assert "Guest One" in message and "notify_guests" in message
    rcc.reply("update_event", id=before["id"], location="Room", notify_guests=True)
    assert seen(rcc) == [before | {"location": "Room"}]


def test_invitations_and_read_only_calendars_are_never_written(world, rcc):
    host = Person(name="Host", email="host@example.com")
    holidays = world.store.add_calendar("Holidays", writable=False)
    world.store.put(
        world.event(world.work, "Theirs", "2027-03-02T10:00", attendees=(ME, host), organizer=host),
        world.event(holidays, "Holiday", "2027-03-02"),
        world.event(world.work, "Mine", "2027-03-02T12:00"),
    )
    before = seen(rcc)
    for title, code in (("Theirs", "unsupported"), ("Holiday", "read_only")):
        rcc.error(code, "update_event", id=title, on="tomorrow", title="x", notify_guests=True)
        rcc.error(code, "delete_event", id=title, on="tomorrow", notify_guests=True)
    rcc.error("read_only", "create_event", title="x", start="today", calendar="Holidays")
    rcc.error("read_only", "update_event", id="Mine", on="tomorrow", calendar="Holidays")
    assert seen(rcc) == before


def test_delete(world, rcc):
    world.store.put(world.event(world.work, "E", "2027-03-02T10:00"))
    (row,) = march(rcc)
    preview = rcc.reply("delete_event", id=row["id"], dry_run="true")
    assert (preview["dry_run"], "operation_id" in preview, march(rcc)) == (True, False, [row])
    assert rcc.data("delete_event", id=row["id"], if_match=row["version"])["deleted"]
    assert march(rcc) == []
    rcc.error("not_found", "delete_event", id=row["id"])


def test_overlap_and_the_past_draw_warnings(world, rcc):
    declined = Person(email="me@example.com", status="declined", is_me=True)
    world.store.put(
        world.event(world.work, "Busy", "2027-03-02T10:00"),
        world.event(world.work, "Free", "2027-03-02T12:00", availability="free"),
        world.event(world.work, "Declined", "2027-03-02T12:00", attendees=(declined,)),
        world.event(world.work, "Canceled", "2027-03-02T12:00", status="canceled"),
    )

    def warnings(start):
        return rcc.reply("create_event", title="New", start=start, dry_run=True)["warnings"]

    assert warnings("2027-03-02T10:30") == [
        {"code": "overlap", "message": "It overlaps 'Busy' (10:00-11:00)."}
    ]
    assert warnings("2027-03-02T11:00") == warnings("2027-03-02T12:00") == warnings("today") == []
    assert [each["code"] for each in warnings("2027-03-01T07:00")] == ["in_the_past"]
    assert codes(rcc.reply("update_event", id="Busy", on="tomorrow", start="2027-03-02T10:15")) == []
    assert len(march(rcc)) == 4


@pytest.mark.helpers("swift")
def test_what_the_store_drops_is_named(world, rcc):
    world.store.configure_calendar(world.work, alarm_cap=1, default_alarms=[-1800])
    reply = rcc.reply("create_event", title="a", start="2027-03-02T10:00", alarms=[5, 10])
    assert (len(reply["data"]["alarms"]), codes(reply)) == (1, ["not_as_requested"])
    assert "alarms" in reply["warnings"][0]["message"]
    usual = rcc.reply("create_event", title="b", start="2027-03-03T10:00")
    assert (usual["data"]["alarms"], codes(usual)) == ([30], [])
    assert "alarms" not in rcc.data("create_event", title="c", start="2027-03-04T10:00", clear=["alarms"])
