"""Clients that misbehave, and stores that hold extremes."""

import json
import os
import re
import resource
import subprocess
import sys
from functools import partial

import pytest

from rcc.replies.sizes import REPLY_BYTES
from rcc.wire.records import Alarm, Due, Geo, Person, Place, Reminder
from tests.folder.client import component, ics
from tests.support.client import codes
from tests.support.raw import RawServer, envelope_of, is_running, wait_until
from tests.support.samples import march, weekly_sync

one_helper = pytest.mark.helpers("folder")
memory_is_capped = pytest.mark.skipif(sys.platform != "linux", reason="only Linux enforces the limit")

START = "DTSTART;TZID=Europe/Berlin:20270301T100000"


def save(world, calendar, *components, name="odd.ics"):
    (world.store.path / calendar / name).write_text(ics(*components))


def cap_memory():
    resource.setrlimit(resource.RLIMIT_DATA, (350 << 20, 350 << 20))


def small(client, tool, **arguments):
    text = client.result(tool, arguments).content[0].text
    assert len(text.encode()) <= REPLY_BYTES
    return json.loads(text)


@one_helper
def test_requests_that_share_an_id_are_each_answered(world):
    world.add_defaults()
    server = RawServer(world)
    for number in range(20):
        server.start_call(5, "create_reminder", title=f"r{number}")
    server.process.stdin.close()
    titles = {envelope_of(reply)["data"]["title"] for reply in iter(server.receive, None)}
    assert titles == {f"r{number}" for number in range(20)}


def test_a_storm_of_cancellations_leaves_other_calls_alone(world):
    weekly_sync(world)
    server = RawServer(world)
    for number in range(100, 300):
        server.start_call(number, "list_events")
        for cancelled in [number] if number % 2 else [None, [], "unknown"]:
            server.send({"method": "notifications/cancelled", "params": {"requestId": cancelled}})
    awaited = set(range(100, 300, 2))
    while awaited:
        reply = server.receive()
        assert reply["id"] % 2 or len(envelope_of(reply)["data"]) == 1
        awaited.discard(reply["id"])


@one_helper
def test_a_client_that_never_reads_can_still_leave(world):
    world.add_defaults()
    server = RawServer(world)
    server.call("list_events")
    (helper,) = server.children()
    for number in range(50):
        server.send({"id": number, "method": "tools/list"})
    subprocess.run(["head", "-c1"], stdin=server.process.stdout, capture_output=True, check=True)
    server.write(b"not json\n")
    server.process.stdin.close()
    assert server.process.wait(60) == 0
    wait_until(lambda: not is_running(helper))


def test_a_server_started_without_stderr(world):
    weekly_sync(world)
    server = RawServer(world, preexec_fn=partial(os.close, 2))
    assert len(server.call("list_events")["data"]) == 1
    assert server.call("create_event", title="E", start="tomorrow")["data"]["title"] == "E"
    server.process.stdin.close()
    assert (server.receive(), server.process.wait(60)) == (None, 0)


@one_helper
@pytest.mark.parametrize(("closed", "status"), [(0, 2), (1, 0), (2, 0)])
def test_a_command_started_without_one_of_its_streams(world, closed, status):
    world.add_defaults()
    done = world.run("call", "list_events", "-", input="{}", preexec_fn=partial(os.close, closed))
    assert (done.returncode, done.stderr) == (status, "")


@one_helper
@memory_is_capped
def test_huge_requests_under_a_memory_cap_get_short_answers(world):
    world.add_defaults()
    server = RawServer(world, preexec_fn=cap_memory, stderr=subprocess.PIPE)
    long = "x" * 1_000_000
    for line in (
        b'{"jsonrpc":"2.0","id":007,"params":"' + b"x" * (17 << 20) + b'"}',
        b'{"jsonrpc":"2.0","id":1,"method":"ping","params":{"a":[' + b"[]," * 5_000_000 + b"0]}}",
        *(
            json.dumps({"jsonrpc": "2.0", "id": 1, **message}).encode()
            for message in (
                {"method": long},
                {"method": "ping", "id": long},
                {"method": "prompts/get", "params": {"name": long}},
                {"method": "tools/call", "params": {"name": [long]}},
                {"method": "tools/call", "params": {"name": "list_events", "arguments": long}},
            )
        ),
    ):
        server.write(line + b"\n")
        answer = server.receive(20)
        assert ("error" in answer, len(json.dumps(answer)) < 1000) == (True, True), line[:80]
    for arguments in ({"calendars": [0] * 400_000}, {"calendars": long}, {long: 1}, {"limit": "9" * 9999}):
        error = server.call("list_events", **arguments)["error"]
        assert (error["code"], len(error["message"]) < 1000) == ("invalid_argument", True)
    assert server.call("list_events")["data"] == []
    server.process.stdin.close()
    assert b"Traceback" not in server.process.stderr.read()


@one_helper
def test_settings_broken_under_a_running_server_are_named_by_every_method(world):
    server = RawServer(world, stderr=subprocess.PIPE)
    world.configure("read_onyl = true")
    for method in ("tools/list", "prompts/list", "prompts/get"):
        server.send({"id": 1, "method": method, "params": {"name": "any"}})
        assert "read_onyl" in server.receive()["error"]["message"]
    server.process.stdin.close()
    assert server.process.stderr.read() == b""


@pytest.mark.helpers("swift")
def test_waiting_for_the_helper_does_not_use_up_a_request_s_own_time(world):
    world.add_defaults()
    server = RawServer(world)
    server.call("list_events")
    world.configure("helper_timeout = 4")
    world.store.set_faults(hanging_calendars=[world.work])
    server.start_call(1, "list_events")
    for number in range(2, 4):
        server.start_call(number, "list_events")
        server.start_call(number + 10, "list_reminders")
    replies = {reply["id"]: envelope_of(reply) for reply in (server.receive() for _ in range(5))}
    assert [replies[number].get("data") for number in (12, 13)] == [[], []]


def test_the_largest_items_fit_a_reply(world):
    wide = "\U0001f600" * 3000
    guests = tuple(Person(name=f"{n}{wide}", email=f"{n}{wide}@example.com") for n in range(100))
    bulk = {"location": wide, "notes": wide * 30, "alarms": tuple(Alarm(at=n * 60) for n in range(3000))}
    place = Place(title=wide * 9, proximity="arrive", geo=Geo(latitude=1, longitude=2))
    world.store.put(
        world.event(world.work, wide, "2027-03-02T10:00", attendees=guests, **bulk),
        world.reminder(world.tasks, wide, place=place, **bulk),
        *(world.event(world.work, wide[:1000], "2027-03-03T10:00", location=wide) for _ in range(20)),
    )
    rcc = world.connect()
    for kind in ("event", "reminder"):
        row = small(rcc, f"list_{kind}s", include_details=True)["data"][0]
        whole = small(rcc, f"get_{kind}", id=row["id"])["data"]
        assert len(whole["alarms"]) + whole["alarms_omitted"] == 3000
        assert len(whole["notes"]) > 1000
        assert kind == "reminder" or len(whole["attendees"]) + whole["attendees_omitted"] == 100
    error = small(rcc, "get_event", id=wide[:1000], on="2027-03-03")["error"]
    assert (error["code"], "20 events" in error["message"]) == ("ambiguous_target", True)
    assert error["candidates"]


@one_helper
def test_a_full_page_and_its_warnings_fit_a_reply(world):
    world.store.put(*(world.event(world.work, "e" * 300, "2027-03-02T10:00") for _ in range(200)))
    for number in range(15):
        vague = (component(f"DTSTART:{'x' * 99}", f"SUMMARY:{'é' * 99}", uid=n) for n in range(9))
        save(world, world.work, *vague, name=f"bad{number}.ics")
    reply = small(world.connect(), "list_events", limit=200)
    assert (reply["pagination"]["has_more"], codes(reply)[:2]) == (True, ["truncated", "unreadable"])
    assert "more warnings" in reply["warnings"][-1]["message"]


@one_helper
def test_more_calendars_than_fit_a_reply(world):
    for number in range(400):
        (world.store.path / f"{number:03}{'c' * 150}").mkdir()
    (world.store.path / f"000{'c' * 150}" / "displayname").write_text("0" * 100_000)
    rcc = world.connect()
    reply = small(rcc, "list_calendars")
    assert f"{len(reply['data'])} of 400" in reply["warnings"][0]["message"]
    assert len(reply["data"]) > 100
    assert rcc.data("list_events", calendars=f"399{'c' * 150}") == []
    assert small(rcc, "create_event", title="E", start="today")["data"]["title"] == "E"


@pytest.mark.parametrize("text", ["\u0301", "\u0301 \u0308"])
def test_words_that_fold_to_nothing_do_not_match_everything(world, text):
    weekly_sync(world)
    rcc = world.connect()
    for tool, name in (
        ("search_events", "text"),
        ("search_events", "attendee"),
        ("search_reminders", "text"),
    ):
        rcc.error("invalid_argument", tool, **{name: text})


@pytest.mark.parametrize("zone", ["Pacific/Kiritimati", "Etc/GMT+12", "Australia/Lord_Howe"])
def test_the_ends_of_time(world, zone):
    world.set_zone(zone)
    weekly_sync(world)
    someday = Due(at=world.at("9999-12-31T00:00", "UTC"), day="9999-12-31")
    world.store.put(Reminder(id="someday", calendar_id=world.tasks, title="Someday", due=someday))
    rcc = world.connect()
    assert [(row["due"], "overdue" in row) for row in rcc.data("list_reminders")] == [("9999-12-31", False)]
    for day in ("1600-01-01", "8999-12-31"):
        made = rcc.data("create_event", title=day, start=f"{day}T23:30")
        assert [row["id"] for row in rcc.data("list_events", from_=day, to=day)] == [made["id"]]
    series = march(rcc)[0]["id"]
    for slot in ("00020101", "00020101T000000Z", "99981231T235959", "99981231T235959Z", "99991231"):
        rcc.error("not_found", "get_event", locator=f"{series}@{slot}")


@one_helper
@pytest.mark.parametrize("zone", ["Pacific/Kiritimati", "Etc/GMT+12"])
def test_a_date_that_cannot_be_shown_costs_only_its_own_item(world, zone):
    world.set_zone(zone)
    world.store.put(world.event(world.work, "Fine", "2027-03-02"), world.reminder(world.tasks, "Fine"))
    ends = ("00010101T000000Z", "99991231T235959Z", "00010101", "99991231", "99991231T235959")
    alarm = "BEGIN:VALARM\r\nTRIGGER;VALUE=DATE-TIME:{}\r\nEND:VALARM"
    for number, end in enumerate(ends):
        stamps = [f"CREATED:{end}", f"LAST-MODIFIED:{end}", alarm.format(end)]
        events = [[START, f"DTEND:{end}"], [f"DTSTART:{end}", "DTEND:20270305T000000Z"], [START, *stamps]]
        events += [[f"DTSTART:{end}", "RRULE:FREQ=DAILY"], [START, "DURATION:P9999999W", "RRULE:FREQ=DAILY"]]
        events += [[START, f"RRULE:FREQ=DAILY;UNTIL={end}", f"EXDATE:{end}", f"RDATE:{end}"]]
        todos = [[f"DUE:{end}"], [f"COMPLETED:{end}"], stamps]
        for calendar, name, items in ((world.work, "VEVENT", events), (world.tasks, "VTODO", todos)):
            parts = (component(*lines, name=name, uid=f"{number}-{n}") for n, lines in enumerate(items))
            save(world, calendar, *parts, name=f"{number}.ics")
    rcc = world.connect()
    for kind, more in (("event", {"time_zone": "Asia/Tokyo"}), ("reminder", {"completion": "any"})):
        rows = rcc.everything(f"list_{kind}s", include_details=True, limit=3, **more)
        assert "Fine" in [row.get("title") for row in rows]
        for short in {row["id"] for row in rows}:
            assert rcc.data(f"get_{kind}", id=short)["id"] == short
    for tool, arguments in (
        ("get_agenda", {}),
        ("summarize_time", {}),
        ("find_free_time", {"duration_minutes": 5}),
    ):
        assert rcc.envelope(tool, **arguments).get("error", {}).get("code") != "internal", tool


@one_helper
@pytest.mark.parametrize(
    "rule",
    [
        "FREQ=SECONDLY",
        "FREQ=SECONDLY;BYSETPOS=2",
        "FREQ=MINUTELY;BYMONTH=2;BYMONTHDAY=30",
        "FREQ=DAILY;BYMONTH=2;BYMONTHDAY=30",
        "FREQ=HOURLY;INTERVAL=2;BYHOUR=9",
        "FREQ=SECONDLY;BYHOUR=23;BYMONTH=2;BYMONTHDAY=30",
        "FREQ=MONTHLY;BYDAY=53MO",
        "FREQ=WEEKLY;BYDAY=MO;BYSETPOS=" + ",".join(f"{n},-{n}" for n in range(2, 366)),
    ],
    ids=lambda rule: rule[:40],
)
def test_a_stored_rule_that_repeats_every_second_or_never(world, rule):
    save(world, world.work, component(START, f"RRULE:{rule}"))
    save(world, world.tasks, component("DUE:20270301T100000", f"RRULE:{rule}", "SUMMARY:R", name="VTODO"))
    server = RawServer(world)

    def call(tool, **arguments):
        server.start_call(1, tool, **arguments)
        envelope = envelope_of(server.receive(20))
        assert envelope.get("error", {}).get("code") not in ("internal", "timeout"), envelope
        return envelope

    page = call("list_events")
    assert page["pagination"]["has_more"] or codes(page) == ["unreadable"]
    row = page["data"][0]
    assert call("get_event", id=row["id"])["data"]["recurrence"].startswith(rule[:10])
    call("update_event", locator=row["locator"], recurrence_scope="all", title="T")
    call("delete_event", locator=row["locator"], recurrence_scope="all")
    call("complete_reminder", id="R")


@one_helper
def test_an_all_day_series_ignores_the_hours_in_its_rule(world):
    save(world, world.work, component("DTSTART;VALUE=DATE:20270301", "RRULE:FREQ=WEEKLY;BYHOUR=9;COUNT=2"))
    rcc = world.connect()
    assert rcc.data("get_event", id=march(rcc)[0]["id"])["next_occurrences"] == ["2027-03-01", "2027-03-08"]


@one_helper
def test_a_file_of_slow_rules_does_not_take_its_calendar_down(world):
    weekly_sync(world)
    never = [f"RRULE:FREQ=SECONDLY;BYSETPOS={number}" for number in range(2, 300)]
    save(world, world.work, component(START, *never), component(START, "RRULE:FREQ=DAILY", uid="b"))
    reply = world.connect().reply("list_events")
    assert (len(reply["data"]), codes(reply)) == (1 + 1 + 7, ["unreadable"])


@one_helper
def test_a_distant_change_to_a_dense_series_is_not_walked_to(world):
    change = "RECURRENCE-ID;RANGE=THISANDFUTURE;TZID=Europe/Berlin:20370301T100000"
    save(world, world.work, component(START, "RRULE:FREQ=SECONDLY"), component(change, "SUMMARY:Later"))
    assert len(world.connect().data("list_events")) == 50


@one_helper
def test_a_calendar_that_cannot_be_reached_is_named(world):
    world.add_defaults()
    (world.store.path / "Team.ics").symlink_to("/nowhere/team.ics")
    (world.store.path / "shared").symlink_to("/nowhere/shared")
    messages = " ".join(each["message"] for each in world.connect().reply("list_events")["warnings"])
    assert "Team.ics" in messages and "shared" in messages


@one_helper
def test_an_item_that_cannot_be_read_does_not_pass_for_deleted(world):
    save(world, world.tasks, component("SUMMARY:Rent", name="VTODO"))
    rcc = world.connect()
    (row,) = rcc.data("list_reminders")
    save(world, world.tasks, component("SUMMARY:Rent", "DUE:soon", name="VTODO"))
    for name in ("Rent", row["id"]):
        assert "odd.ics" in rcc.error("not_found", "get_reminder", id=name)["message"]


@one_helper
@memory_is_capped
def test_a_file_that_does_not_fit_in_memory_costs_only_itself(world):
    weekly_sync(world)
    save(world, world.work, component(START, "A:\n" * 10_000_000))
    reply = json.loads(world.run("call", "list_events", preexec_fn=cap_memory).stdout)
    assert (len(reply["data"]), "odd.ics" in reply["warnings"][0]["message"]) == (1, True)


@one_helper
def test_no_warning_tells_of_a_hidden_calendar(world):
    weekly_sync(world)
    secret = world.store.add_calendar("Secret", holds=("event", "reminder"))
    save(world, secret, component("DTSTART:soon", "SUMMARY:Surprise party"))
    rcc = world.connect()
    assert "Surprise" in str(rcc.reply("list_reminder_lists")["warnings"])
    world.configure('hidden_calendars = ["Secret"]')
    assert not re.search("Surprise|odd.ics", str(rcc.reply("list_reminder_lists")))
    assert "Surprise" not in str(rcc.envelope("find_free_time", duration_minutes=30))
