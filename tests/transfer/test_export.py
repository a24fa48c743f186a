"""Exporting, and reading the file back with other programs' code."""

from datetime import UTC, datetime

import icalendar
import pytest
import recurring_ical_events

from rcc.wire.records import Alarm
from tests.support.ics_text import calendar
from tests.support.people import invited
from tests.support.samples import march


@pytest.fixture
def client(world):
    world.add_defaults()
    return world.connect()


def exported(client, **arguments):
    return icalendar.Calendar.from_ical(client.data("export_ics", **arguments)["text"])


def titles(parsed):
    return sorted(str(each["SUMMARY"]) for each in parsed.subcomponents if "SUMMARY" in each)


def occurrences(parsed):
    found = recurring_ical_events.of(parsed).between("20270301", "20270501")
    return sorted(
        (f"{each.start.astimezone(UTC):%Y-%m-%dT%H:%M:%SZ}", str(each["SUMMARY"])) for each in found
    )


def test_an_export_is_a_backup(world, client):
    series = world.event(
        world.work, "Sync", "2027-03-02T10:00", rule="FREQ=WEEKLY", alarms=(Alarm(offset=-600),)
    )
    world.store.put(
        series,
        world.event(world.work, "Long ago; far, away", "1999-01-01"),
        world.reminder(world.tasks, "Done", completed=True, completed_at=world.now),
        world.reminder(world.tasks, "Rent", "2027-03-05", rule="FREQ=MONTHLY", notes="Line\nbreak"),
    )
    rows = march(client)
    client.reply("delete_event", locator=rows[1]["locator"], recurrence_scope="this_occurrence")
    client.reply(
        "update_event",
        locator=rows[2]["locator"],
        recurrence_scope="this_occurrence",
        title="Late",
        shift="+1d",
    )
    before = [(each["start"], each["title"]) for each in march(client)]
    path = world.directory / "backup.ics"
    assert client.data("export_ics", path=str(path)) == {"events": 2, "reminders": 2, "path": str(path)}
    parsed = icalendar.Calendar.from_ical(path.read_bytes())
    assert occurrences(parsed) == before
    assert titles(parsed) == ["Done", "Late", "Long ago; far, away", "Rent", "Sync"]
    assert [each["SUMMARY"] for each in parsed.todos if each.get("STATUS") == "COMPLETED"] == ["Done"]
    assert not parsed.get_missing_tzids()

    world.store.remove(series.id)
    data = client.data("import_ics", path=str(path))
    assert (data["added"], data["unchanged"]) == (1, 3)
    assert [(each["start"], each["title"]) for each in march(client)] == before
    assert client.data("get_event", id=data["items"][0]["id"])["alarms"] == [10]


def test_an_export_holds_what_is_asked_for_and_nothing_hidden(world, client):
    private = world.store.add_calendar("Private")
    world.store.put(
        world.event(world.work, "Series", "2027-02-02T10:00", rule="FREQ=WEEKLY"),
        world.event(world.work, "April", "2027-04-02T10:00", **invited("accepted")),
        world.event(private, "Secret", "2027-03-02T12:00"),
        world.reminder(world.tasks, "Due", "2027-03-05"),
        world.reminder(world.tasks, "Someday"),
    )
    rows = {each["title"]: each for each in march(client)}
    world.configure('read_only = true\nhidden_calendars = ["Private"]')
    assert titles(exported(client)) == ["April", "Due", "Series", "Someday"]
    assert titles(exported(client, window="this_month")) == ["Due", "Series"]
    assert titles(exported(client, lists="Tasks")) == ["Due", "Someday"]
    (meeting,) = (each for each in exported(client, from_="2027-03-20").events if each["SUMMARY"] == "April")
    assert "mailto:me@example.com" in meeting.attendees
    (series,) = exported(client, ids=[rows["Series"]["locator"]]).events
    assert series.start == datetime(2027, 2, 2, 9, tzinfo=UTC)
    client.error("not_found", "export_ics", ids=[rows["Secret"]["id"]])
    client.error("read_only", "export_ics", path=str(world.directory / "new.ics"))
    client.error("not_found", "export_ics", calendars="Private")


@pytest.mark.helpers("folder")
def test_files_keep_their_unknown_properties_and_their_own_zones(world, client):
    for uid, offset in (("a", "+0300"), ("b", "-0500")):
        rules = ["DTSTART:16010101T000000", f"TZOFFSETFROM:{offset}", f"TZOFFSETTO:{offset}"]
        zone = ["BEGIN:VTIMEZONE", "TZID:Custom", "BEGIN:STANDARD", *rules, "END:STANDARD", "END:VTIMEZONE"]
        own = [f"UID:{uid}", f"SUMMARY:{uid}", "DTSTART;TZID=Custom:20270302T100000", "X-MINE;A=b:kept"]
        client.reply("import_ics", text=calendar(zone, ["BEGIN:VEVENT", *own, "END:VEVENT"]))
    floating = ["BEGIN:VEVENT", "UID:a", "SUMMARY:c", "DTSTART:20270303T100000", "END:VEVENT"]
    (world.directory / "store" / "Feed.ics").write_text(calendar(["X-WR-TIMEZONE:Asia/Tokyo"], floating))
    parsed = exported(client)
    assert [start[8:13] + title for start, title in occurrences(parsed)] == ["02T07a", "02T15b", "03T01c"]
    assert [each["X-MINE"] for each in parsed.events if "X-MINE" in each] == ["kept", "kept"]
    assert len({each["UID"] for each in parsed.events}) == 3


@pytest.mark.helpers("folder")
def test_a_folder_is_exported_at_every_date_without_expanding_its_series(world, client):
    world.store.put(
        world.event(world.work, "Born", "1604-05-01"),
        world.event(world.work, "Capsule", "2200-01-01"),
        world.event(world.work, "Hourly", "2027-03-02T10:00", rule="FREQ=HOURLY"),
    )
    reply = client.reply("export_ics")
    assert (reply["data"]["events"], reply["warnings"]) == (3, [])


@pytest.mark.helpers("folder")
def test_an_export_only_ever_makes_a_new_ics_file(world, client):
    old, dangling = world.directory / "old.ics", world.directory / "link.ics"
    old.write_text("mine")
    dangling.symlink_to(world.directory / "target.ics")
    for path in (old, dangling):
        client.error("conflict", "export_ics", path=str(path))
    for path in (world.directory / ".zshrc", world.directory / "store" / "copy.ics"):
        client.error("invalid_argument", "export_ics", path=str(path))
        assert not path.exists()
    client.error("not_found", "export_ics", path=str(world.directory / "missing" / "a.ics"))
    assert (old.read_text(), dangling.exists()) == ("mine", False)
    world.store.put(world.event(world.work, "Long", "2027-03-02T10:00", notes="x" * 70_000))
    assert "Give path" in client.error("invalid_argument", "export_ics")["message"]
