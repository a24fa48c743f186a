"""What a client sees when a folder has an odd file: it costs only what it could hold."""

import resource

import pytest

from tests.folder.client import Helper, component, ics
from tests.support.client import codes

pytestmark = pytest.mark.helpers("folder")

TUESDAY = "DTSTART:20270302T090000Z"
WEEK = [f"2027-03-0{day}" for day in range(1, 6)]


def save(world, calendar, data):
    (world.store.path / calendar / "odd.ics").write_bytes(data if isinstance(data, bytes) else data.encode())


@pytest.mark.parametrize(
    ("data", "free_days"),
    [
        ("<html>Sign in</html>", "12345"),
        (ics(component("DUE:soon", name="VTODO")), "12345"),
        (ics(component(TUESDAY, "DESCRIPTION:One line", "and another")), "12345"),
        (ics(component("DTSTART;TZID=Customized Time Zone:20270302T140000")), "1345"),
        (ics(component("DTSTART;TZID=Mine:20270202T140000", "RRULE:FREQ=WEEKLY")), "1345"),
        (ics(component(TUESDAY, "SUMMARY:Café")).encode("latin-1"), "1345"),
        (ics(component(TUESDAY), component("DTSTART:20270304")).encode("utf-16"), "135"),
        (ics(component(TUESDAY, "DURATION:P1D"))[:-20], "145"),
        (component(TUESDAY), "1345"),
        (ics(component(TUESDAY, "RRULE:FREQ=DAILY;UNTL=20270303")), "1"),
        (ics(component(TUESDAY, "RRULE FREQ=DAILY")), None),
        (
            ics(
                component("DTSTART:20270102T090000Z", "RRULE:FREQ=DAILY;UNTIL=20270301", "EXRULE:FREQ=WEEKLY")
            ),
            "2345",
        ),
        (ics(component("DTSTART:soon")), None),
    ],
    ids=lambda each: each if each and len(each) < 6 else "",
)
def test_free_time_is_unknown_only_on_the_dates_that_a_file_could_hold(world, data, free_days):
    save(world, world.work, data)
    client, week = world.connect(), {"from": WEEK[0], "to": WEEK[-1]}
    if free_days is None:
        assert "odd.ics" in client.error("unsupported", "find_free_time", **week)["message"]
        return
    reply = client.reply("find_free_time", **week)
    assert {slot["start_local"][9] for slot in reply["data"]["slots"]} == set(free_days)
    assert ("odd.ics" in str(reply["warnings"])) == ("VTODO" not in str(data))
    assert [day in str(reply["warnings"]) for day in WEEK] == [day[-1] not in free_days for day in WEEK]
    days = client.data("get_agenda", **week)["days"]
    assert {day["date"][9] for day in days if "free" in day} == set(free_days)


@pytest.mark.parametrize("data", [b"", b"\xef\xbb\xbf\r\n"])
def test_an_empty_file_costs_nothing(world, data):
    save(world, world.work, data)
    reply = world.connect().reply("find_free_time", from_=WEEK[0], to=WEEK[-1])
    assert ({slot["start_local"][:10] for slot in reply["data"]["slots"]}, codes(reply)) == (set(WEEK), [])


def test_doctor_names_a_broken_file_whatever_its_dates(world):
    save(world, world.work, component("DTSTART:20190302T090000Z"))
    assert "odd.ics" in world.run("doctor").stderr


def test_a_hundred_files_of_sparse_rules_are_named_and_spare_the_rest(world):
    world.store.put(world.event(world.work, "Rent", "2027-01-02T10:00", rule="FREQ=MONTHLY"))
    for number in range(100):
        start = "20261231T230000Z" if number % 2 else "20270101T090000Z"  # slow when listed, or at once
        rule = f"RRULE:FREQ=SECONDLY;BYMONTH=12;BYMONTHDAY=31;BYHOUR=23;BYMINUTE={number % 60}"
        text = ics(component(f"DTSTART:{start}", rule, uid=number))
        (world.store.path / world.work / f"sparse{number}.ics").write_text(text)
    reply = world.connect().reply("list_events")
    assert [each["title"] for each in reply["data"]] == ["Rent"]
    assert "sparse" in reply["warnings"][0]["message"]


@pytest.mark.skipif(not hasattr(resource, "prlimit"), reason="only Linux can limit another process")
@pytest.mark.parametrize(
    ("line", "times", "limit"),
    [
        ("A:\n", 10_000_000, "lines"),
        ("BEGIN:A\nEND:A\n", 200_001, "components"),
        (f"RDATE:{'1,' * 999}\n", 600, "dates"),
    ],
    ids=["lines", "components", "dates"],
)
def test_a_file_of_tiny_parts_is_named_within_a_cap_on_memory(
    work, shared_folder, tmp_path, line, times, limit
):
    work.write(component(TUESDAY))
    work.write(component(line * times, uid="b"), name="tiny.ics")
    with Helper(shared_folder, tmp_path) as capped:
        resource.prlimit(capped.process.pid, resource.RLIMIT_DATA, (200 << 20, 200 << 20))
        assert capped.starts(work.id) == ["03-02 10:00"]
        assert all(word in capped.warnings[0] for word in ("tiny.ics", "limit of", limit))


def test_a_title_of_combining_marks_does_not_stall_a_search(world):
    save(world, world.work, ics(component(TUESDAY, "SUMMARY:Zalgo" + "\u0301\u0316" * 100_000)))
    assert len(world.connect().data("search_events", text="zalgo")) == 1


@pytest.mark.parametrize("organizer", ["/remote.php/dav/principals/kim@example.com/", "urn:uuid:1234"])
def test_an_event_with_its_owner_as_organizer_and_no_guests_can_be_edited(world, organizer):
    save(world, world.work, ics(component(TUESDAY, f"ORGANIZER;CN=kim:{organizer}")))
    client = world.connect()
    (row,) = client.data("list_events")
    assert client.data("update_event", id=row["id"], title="Plan")["title"] == "Plan"


@pytest.mark.parametrize(
    ("lines", "link"),
    [
        (
            ["X-GOOGLE-CONFERENCE:https://meet.google.com/abc-defg-hij"],
            "https://meet.google.com/abc-defg-hij",
        ),
        (
            [
                "CONFERENCE;VALUE=URI;FEATURE=PHONE:tel:+1-555-0100,,,1",
                "CONFERENCE;VALUE=URI;FEATURE=CHAT:https://example.com/chat",
                "CONFERENCE;VALUE=URI;FEATURE=AUDIO,VIDEO:https://example.com/call/a;b",
            ],
            "https://example.com/call/a;b",
        ),
        (["CONFERENCE;VALUE=URI:javascript:alert(1)"], "https://zoom.us/j/1"),
    ],
)
def test_an_event_s_own_link_comes_before_any_other(world, lines, link):
    save(world, world.work, ics(component(TUESDAY, "DESCRIPTION:Last time: https://zoom.us/j/1", *lines)))
    client = world.connect()
    (row,) = client.data("list_events", include_details=True)
    assert row["meeting_url"] == client.data("get_event", id=row["id"])["meeting_url"] == link


def test_a_repeating_task_with_only_a_start_is_completed_once(world):
    task = component("SUMMARY:Water plants", "DTSTART;VALUE=DATE:20270310", "RRULE:FREQ=WEEKLY", name="VTODO")
    save(world, world.tasks, ics(task))
    client, path = world.connect(), world.store.path / world.tasks
    first, again = (client.reply("complete_reminder", id="Water plants") for _ in range(2))
    assert (first["data"]["completed"], codes(first), codes(again)) == (True, [], ["replayed"])
    assert "DTSTART;VALUE=DATE:20270317" in (path / "odd.ics").read_text()
    assert len(list(path.glob("*.ics"))) == 2
    client.data("undo")
    assert client.data("update_reminder", id="Water plants", title="Water")["title"] == "Water"
    assert "DTSTART;VALUE=DATE:20270310" in (path / "odd.ics").read_text()
    assert len(list(path.glob("*.ics"))) == 1
