"""The compiled helper on the stand-in EventKit, frame by frame, with no supervisor between."""

import fcntl
import json
import os
import plistlib
import random
import subprocess
import time
from contextlib import contextmanager
from pathlib import Path

import msgspec
import pytest
from msgspec.structs import replace

from rcc.times.rules import parse_rule
from rcc.wire import calls as c
from rcc.wire.frames import Request, Response, pack, read_frame
from rcc.wire.records import ALL_PARTS, Alarm, Contact, Due, Geo, Person, Place, Recurrence, Timing, Weekday
from tests.support.standin import READINGS

pytestmark = pytest.mark.helpers("swift")

ROOT = Path(__file__).parent.parent
DAY = 86_400
MONDAYS = [f"202703{day:02}T090000Z" for day in (1, 8, 15, 22)] + ["20270329T080000Z"]
OTHER_READINGS = [{name: value} for name, values in READINGS.items() for value in values[1:]]


class Refused(Exception):
    pass


class Helper:
    def __init__(self, command, **options):
        self.process = subprocess.Popen([command], stdin=subprocess.PIPE, stdout=subprocess.PIPE, **options)

    def write(self, data):
        self.process.stdin.write(data)
        self.process.stdin.flush()

    def send(self, call):
        self.write(pack(Request(7, msgspec.Raw(msgspec.json.encode(call)))))

    def receive(self):
        body = read_frame(self.process.stdout.read)
        assert body is not None, f"the helper exited with {self.process.wait()}"
        self.last = msgspec.json.decode(body, type=Response)
        return self.last

    def exchange(self, body):
        self.write(len(body).to_bytes(4, "big") + body)
        return self.receive()

    def __call__(self, call):
        self.send(call)
        if error := self.receive().error:
            raise Refused(error)
        return msgspec.json.decode(self.last.result, type=call.result)

    def refusal(self, call):
        with pytest.raises(Refused) as refused:
            self(call)
        return refused.value.args[0].code

    def close(self):
        self.process.stdin.close()
        status = self.process.wait(5)
        self.process.stdout.close()
        return status


@pytest.fixture
def start(world, executable):
    def start(**options):
        helper = Helper(executable, **options)
        world.callback(helper.close)
        return helper

    return start


@pytest.fixture
def helper(start):
    return start()


@pytest.fixture
def counted(world, start):
    """A helper of its own; afterwards `world.store.stats()` says what it cost."""

    @contextmanager
    def counted():
        helper = start()
        yield helper
        helper.close()

    return counted


@pytest.fixture(params=[{}, *OTHER_READINGS], ids=lambda chosen: "=".join(*chosen.items() or [["default"]]))
def reading(request, world):
    world.store.set_readings(**request.param)
    return {name: values[0] for name, values in READINGS.items()} | request.param


def scan(world, start="2027-03-01", end="2027-04-01", **options):
    return c.ScanEvents(calendar_ids=(world.work,), start=world.at(start), end=world.at(end), **options)


def pages(helper, call):
    while True:
        page = helper(call)
        yield from page.items
        if not page.has_more:
            return
        last = page.items[-1]
        if isinstance(call, c.ScanEvents):
            key = c.Key(at=last.timing.start, id=last.id, slot=last.slot)
        else:
            key = c.Key(at=last.due and last.due.at, id=last.id)
        call = replace(call, after=key)


def titles(page):
    return [item.title for item in page.items]


def native_id(helper, external_id, kind="event"):
    [found] = helper(c.FindByExternalId(kind=kind, external_id=external_id))
    return found.id


def weekly(world, helper, start="2027-03-01T10:00", **fields):
    """Sync, on the five Mondays of March."""
    world.store.put(world.event(world.work, "Sync", start, id="sync", rule="FREQ=WEEKLY;COUNT=5", **fields))
    return native_id(helper, "sync")


def move(world, slot, start, title="Moved", series="sync", **fields):
    world.store.put(world.event(world.work, title, start, id=series, slot=slot, detached=True, **fields))


def update(id, slot=None, span="future", expect=None, **fields):
    return c.UpdateEvent(id=id, slot=slot, span=span, expect=expect, fields=c.EventFields(**fields))


def new_event(world, **fields):
    fields = {"calendar_id": world.work, "timing": world.timing("2027-03-01T10:00"), **fields}
    return c.CreateEvent(fields=c.EventFields(**fields))


def new_reminder(world, **fields):
    return c.CreateReminder(fields=c.ReminderFields(**{"calendar_id": world.tasks, **fields}))


def changed_fields(before, after):
    names = {name for name in before.__struct_fields__ if getattr(before, name) != getattr(after, name)}
    return names - {"modified", "fingerprint"}


# The process


def test_versions_agree_and_need_no_store(world, executable, helper):
    plist = plistlib.loads((ROOT / "helper-swift/Resources/Info.plist").read_bytes())
    printed = subprocess.run([executable, "--version"], env={}, capture_output=True, check=True).stdout
    assert json.loads(printed) == {"version": plist["CFBundleVersion"], "protocol": c.PROTOCOL}
    greeting = helper(c.Hello(protocol=99))
    assert (greeting.protocol, greeting.version) == (c.PROTOCOL, plist["CFBundleVersion"])


@pytest.mark.parametrize(
    ("body", "id"),
    [
        (b"", 0),
        (b"[]", 0),
        (b'{"\xff":1,"id":3}', 0),
        (b'{"id":1e99,"call":{}}', 0),
        (b"[" * 100_000, 0),
        (b'{"id":3}', 3),
        (b'{"id":3,"call":{"op":"dance"}}', 3),
        (b'{"id":3,"call":{"op":"get_event"}}', 3),
        (b'{"id":3,"call":{"op":"get_event","id":"\\ud800"}}', 3),
        (b'{"id":3,"call":{"op":"update_reminder","id":"R","fields":{"title":null}}}', 3),
        (b'{"id":3,"call":{"op":"hello","protocol":99999999999999999999}}', 3),
    ],
    ids=lambda value: repr(value)[:60],
)
def test_a_malformed_request_gets_an_error_and_the_next_works(helper, body, id):
    response = helper.exchange(body)
    assert (response.id, response.error.code) == (id, "invalid_argument")
    assert helper(c.Hello(protocol=1)).store == "EventKit"


def test_damaged_golden_requests_never_end_the_helper(world, helper):
    id = weekly(world, helper)
    world.store.put(world.reminder(world.tasks, "Rent", "2027-03-02", id="rent"))
    real = {"C1": world.work, "L1": world.tasks, "E1": id, "R2": native_id(helper, "rent", "reminder")}
    extremes = [0, -1, 2**31, 2**63 - 1, -(2**63), 253402300800, 1e308, "", "\0", "99991231", "00010101"]
    extremes += ["9999-12-31", "+99:99", None, [], [0]]

    def variants(value):
        yield from extremes
        children = (
            value.items() if isinstance(value, dict) else enumerate(value) if type(value) is list else ()
        )
        for key, child in children:
            for other in variants(child) if key != "op" else ():
                copy = value.copy()
                copy[key] = other
                yield copy

    for path in sorted((ROOT / "tests/golden").glob("*.jsonl")):
        if path.stem in ("probe", "failures", "delete_calendar"):
            continue
        for line in path.read_text().split("\n")[:-1:2]:
            for name, value in real.items():
                line = line.replace(f'"{name}"', f'"{value}"')
            call = {key: value for key, value in json.loads(line)["call"].items() if key != "expect"}
            for variant in variants(call):
                response = helper.exchange(json.dumps({"id": 5, "call": variant}).encode())
                assert response.id == 5
                assert not response.error or response.error.code != "internal", variant


def test_input_that_is_not_frames_ends_it_with_an_error(helper):
    helper.write(b"hello there\n")
    assert helper.receive().error.code == "invalid_argument"
    assert helper.process.wait(5) == 1


def test_a_save_in_flight_finishes_after_stdin_closes_and_keeps_the_lock(world, start, tmp_path):
    call = new_event(world, title="Slow")
    world.store.set_faults(save_seconds=0.8)
    with (tmp_path / "lock").open("w") as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)
        helper = start(pass_fds=[lock.fileno()])
    helper(c.ListCalendars())
    helper.send(call)
    helper.send(call)
    helper.process.stdin.close()
    with (tmp_path / "lock").open("w") as lock, pytest.raises(BlockingIOError):
        fcntl.flock(lock, fcntl.LOCK_EX | fcntl.LOCK_NB)
    assert helper.close() == 0
    assert titles(start()(scan(world))) == ["Slow"]


def test_it_exits_soon_after_stdin_closes_even_if_eventkit_hangs(world, helper):
    world.store.set_faults(hanging_calendars=[world.work])
    helper.send(scan(world))
    began = time.monotonic()
    helper.close()
    assert 1 < time.monotonic() - began < 3.5


def test_a_closed_stdout_ends_it_without_a_signal(helper):
    helper.process.stdout.close()
    helper.send(c.Hello(protocol=1))
    assert helper.process.wait(5) == 0


def test_it_uses_no_cpu_while_idle(world, helper):
    def nanoseconds():
        threads = Path(f"/proc/{helper.process.pid}/task").glob("*/schedstat")
        return sum(int(thread.read_text().split()[0]) for thread in threads)

    helper(scan(world))
    time.sleep(0.2)
    before = nanoseconds()
    time.sleep(0.5)
    assert nanoseconds() - before < 2_000_000


def test_changes_grow_with_a_write_and_an_outside_edit_and_otherwise_stay(world, helper):
    helper(scan(world))
    first = helper.last.changes
    helper(new_event(world, title="Mine"))
    written = helper.last.changes
    time.sleep(0.2)
    helper(scan(world))
    assert first < written == helper.last.changes
    for number in range(30):
        before = helper.last.changes
        world.store.put(world.event(world.work, f"Theirs {number}", "2027-03-02T10:00", id="theirs"))
        assert titles(helper(scan(world))) == ["Mine", f"Theirs {number}"]
        assert helper.last.changes > before


# Access


@pytest.mark.parametrize(
    ("access", "code"),
    [
        ("denied", "permission_denied"),
        ("write_only", "permission_denied"),
        ("restricted", "permission_restricted"),
        ("not_determined", "permission_not_determined"),
    ],
)
def test_access_is_checked_on_every_request(world, helper, access, code):
    id = weekly(world, helper)
    tasks = world.tasks
    world.store.set_access(event=access)
    for call in (
        scan(world),
        c.GetEvent(id=id),
        new_event(world),
        c.UpdateCalendar(id=world.work, title="X"),
    ):
        assert helper.refusal(call) == code
    catalog = helper(c.ListCalendars())
    assert (catalog.event_access, [calendar.id for calendar in catalog.calendars]) == (access, [tasks])
    world.store.set_access(event="full")
    assert len(helper(scan(world)).items) == 5


def test_only_the_grants_named_are_asked_for(world, helper):
    world.store.set_access(event="not_determined", reminder="not_determined", contact="not_determined")
    ada = Contact(name="Ada Lovelace", phones=("+15551234567",), emails=("ada@example.com",))
    world.store.set_contacts(ada)
    assert helper(c.RequestAccess()).event == "not_determined"
    assert helper.refusal(c.ListContacts()) == "permission_not_determined"
    grants = helper(c.RequestAccess(grants=("event", "contact")))
    assert grants == c.Grants(event="full", reminder="not_determined", contact="full")
    assert helper(scan(world)).items == ()
    assert helper(c.ListContacts()) == [ada]
    world.store.set_access(prompt="deny")
    assert helper(c.RequestAccess(grants=("reminder",))).reminder == "denied"


@pytest.mark.parametrize("before", ["not_determined", "write_only"])
def test_a_grant_counts_while_the_status_lags_and_until_it_is_withdrawn(world, helper, before):
    weekly(world, helper)
    world.store.set_access(event=before)
    assert helper(c.RequestAccess(grants=("event",))).event == "full"
    assert helper(c.RequestAccess()).event == "full"
    assert len(helper(scan(world)).items) == 5
    world.store.set_access(event="denied")
    assert helper.refusal(scan(world)) == "permission_denied"
    world.store.set_access(event=before)
    assert helper(c.RequestAccess()).event == before


# Calendars


def test_a_calendar_is_made_changed_and_deleted_only_as_expected(world, helper):
    weekly(world, helper)
    move(world, MONDAYS[1], "2027-03-09T10:00")
    world.store.put(world.event(world.work, "Long ago", "1950-01-01"))
    world.store.put(world.reminder(world.tasks, "Open"), world.reminder(world.tasks, "Done", completed=True))
    tasks, work = helper(c.ListCalendars(count_open=True)).calendars
    assert (tasks.open_count, tasks.default_for, work.open_count) == (1, ("reminder",), None)

    made = helper(c.CreateCalendar(kind="event", source_id=work.source_id, title="Trips", color="#0a80FF"))
    assert (made.title, made.color, made.holds, made.writable) == ("Trips", "#0A80FF", ("event",), True)
    assert helper(c.UpdateCalendar(id=made.id, title="Travel")) == replace(made, title="Travel")
    for calendar, items in ((made, 0), (work, 2), (tasks, 2)):
        for wrong in (items - 1, items + 1):
            assert helper.refusal(c.DeleteCalendar(id=calendar.id, expect_items=wrong)) == "conflict"
        helper(c.DeleteCalendar(id=calendar.id, expect_items=items))
    assert helper(c.ListCalendars()).calendars == ()


def test_a_read_only_calendar_is_never_written(world, helper):
    holidays = world.store.add_calendar("Holidays", writable=False)
    world.store.put(world.event(holidays, "Easter", "2027-03-28", id="easter"))
    easter, mine = native_id(helper, "easter"), weekly(world, helper)
    # Any save that reached the store would end the helper.
    world.store.set_faults(crash="before_save")
    for call in (
        new_event(world, calendar_id=holidays),
        update(easter, title="X"),
        update(easter, calendar_id=world.work),
        update(mine, calendar_id=holidays),
        c.DeleteEvent(id=easter, span="future"),
        c.UpdateCalendar(id=holidays, title="X"),
        c.DeleteCalendar(id=holidays, expect_items=1),
    ):
        assert helper.refusal(call) == "read_only"


# Reading events


def test_a_range_is_half_open_and_pages_hold_each_occurrence_once(world, helper, reading):
    work = world.work
    world.store.put(
        world.event(work, "out: ends at start", "2027-02-28T23:00"),
        world.event(work, "out: day before", "2027-02-28"),
        world.event(work, "out: starts at end", "2027-04-01T00:00"),
        world.event(work, "out: instant at end", "2027-04-01T00:00", "2027-04-01T00:00"),
        world.event(work, "Season", "2027-01-01", "2027-06-30"),
        world.event(work, "Month", "2027-02-15T09:00", "2027-03-15T09:00"),
        world.event(work, "Instant", "2027-03-01T00:00", "2027-03-01T00:00"),
        world.event(work, "Short weekend", "2027-03-27", "2027-03-28"),
    )
    weekly(world, helper)
    move(world, MONDAYS[0], "2027-03-08T10:00")
    whole = helper(scan(world))
    expected = ["Season", "Month", "Instant", "Moved", "Sync", "Sync", "Sync", "Short weekend", "Sync"]
    assert titles(whole) == expected
    assert whole.items[7].timing == world.timing("2027-03-27", "2027-03-28")
    assert [event.slot for event in whole.items if event.slot] == MONDAYS
    assert len({(event.id, event.external_id) for event in whole.items if event.slot}) == 1
    for limit in (1, 2, 9):
        assert tuple(pages(helper, scan(world, limit=limit))) == whole.items
    assert titles(helper(scan(world, "2027-02-28T23:59:59", "2027-03-01"))).count("out: day before") == 1
    assert helper(replace(scan(world), calendar_ids=())).items == ()
    assert helper.refusal(replace(scan(world), calendar_ids=(world.tasks,))) == "not_found"


def test_filters_and_parts(world, helper):
    guests = (
        Person(name="Zoë", email="zoe@example.com", status="declined"),
        Person(is_me=True, status="accepted"),
    )
    weekly(world, helper, location="Café", notes="Budget 🎉🎉", attendees=guests, alarms=(Alarm(offset=-60),))
    move(world, MONDAYS[1], "2027-03-09T10:00", notes="Own", organizer=Person(email="bo@example.com"))

    assert len(helper(scan(world, words=("SYNC", "cafe"))).items) == 4
    assert helper(scan(world, words=("budget",))).items == ()
    assert len(helper(scan(world, words=("sync", "budget"), search_notes=True)).items) == 4
    assert len(helper(scan(world, attendee="zoe")).items) == 4
    assert titles(helper(scan(world, attendee="BO@"))) == ["Moved"]

    bare = helper(scan(world)).items[0]
    assert (bare.notes, bare.alarms, bare.rule, bare.attendees, bare.fingerprint) == (
        None,
        (),
        None,
        (),
        None,
    )
    first, moved, *_ = helper(scan(world, parts=("notes", "answer"), notes_limit=8)).items
    assert (first.notes, first.notes_cut, moved.notes, moved.notes_cut) == ("Budget 🎉", True, "Own", False)
    assert (first.my_status, first.attendee_count, first.attendees) == ("accepted", 1, ())
    full = helper(scan(world, parts=ALL_PARTS)).items[2]
    assert changed_fields(full, helper(c.GetEvent(id=full.id, slot=full.slot))) == set()
    assert (full.rule, full.attendees[1]) == (Recurrence(frequency="WEEKLY", count=5), guests[0])


def test_lazy_parts_load_after_the_cheap_filters_and_once_a_series(world, counted):
    world.store.put(
        world.event(world.work, "Standup", "2027-03-01T09:00", rule="FREQ=DAILY"),
        *(world.event(world.work, "Other", f"2027-03-{day:02}T12:00") for day in range(1, 29)),
    )
    with counted() as helper:
        assert len(helper(scan(world, words=("standup",), parts=ALL_PARTS)).items) == 31
    assert 0 < world.store.stats()["lazy_loads"] <= 4


@pytest.mark.parametrize(
    ("first", "slot", "moved_to"),
    [
        ("2027-03-01T10:00", MONDAYS[2], "2061-01-05T12:00"),
        ("2027-03-01T10:00", MONDAYS[2], "1999-01-05"),
        ("2027-03-01", "20270315", "2027-03-16T23:30"),
    ],
)
@pytest.mark.parametrize("external_id", READINGS["detached_external_id"])
def test_a_moved_occurrence_is_found_cheaply_by_its_slot(world, counted, first, slot, moved_to, external_id):
    world.store.set_readings(detached_external_id=external_id)
    world.store.put(world.event(world.work, "Daily", "2020-01-01T15:00", rule="FREQ=DAILY"))
    with counted() as helper:
        id = weekly(world, helper, first)
        move(world, slot, moved_to)
        [row] = [row for row in helper(scan(world, moved_to, moved_to[:10] + "T23:59")).items if row.detached]
        event = helper(c.GetEvent(id=id, slot=slot))
    assert (event.id, event.slot, row.slot, event.timing) == (id, slot, slot, world.timing(moved_to))
    assert world.store.stats()["occurrences"] <= 10


@pytest.mark.parametrize("zone", ["America/Los_Angeles", "Pacific/Auckland"])
@pytest.mark.parametrize("occurrence_date", READINGS["occurrence_date"])
def test_a_moved_occurrence_keeps_its_slot_whatever_date_it_reports(world, start, zone, occurrence_date):
    world.store.set_readings(occurrence_date=occurrence_date)
    helper = start(env={**os.environ, "TZ": zone})
    timed = world.timing("2027-03-02T10:00")
    for timing in (timed, replace(timed, zone=None), world.timing("2027-03-02")):
        id = helper(new_event(world, timing=timing, rule=Recurrence(frequency="WEEKLY", count=3))).id
        slots = [row.slot for row in helper(scan(world)).items]
        # Onto the time of the next one, so that the two must not be taken for each other.
        onto = helper(c.GetEvent(id=id, slot=slots[2])).timing
        assert helper(update(id, slots[1], "this", title="Moved", timing=onto)).slot == slots[1]
        rows = helper(scan(world)).items
        assert [(row.slot, row.detached) for row in rows] == [(slot, slot == slots[1]) for slot in slots]
        helper(c.DeleteEvent(id=id, slot=slots[2], span="this"))
        assert titles(helper(scan(world))) == ["", "Moved"]
        helper(c.DeleteEvent(id=id, span="future"))


def test_a_floating_slot_that_a_clock_change_skips(world, helper):
    series = world.event(world.work, "Night", "2027-03-27T02:30", id="sync", rule="FREQ=DAILY;COUNT=3")
    world.store.put(replace(series, timing=replace(series.timing, zone=None)))
    id, slots = native_id(helper, "sync"), tuple(f"202703{day}T023000" for day in (27, 28, 29))
    call = c.FindExceptions(id=id, start=world.at("2027-03-01"), end=world.at("2027-04-01"), slots=slots)
    assert helper(call) == c.Exceptions()
    move(world, slots[1], "2040-01-01T10:00")
    assert helper(c.GetEvent(id=id, slot=slots[1])).title == "Moved"


def test_a_cancelled_occurrence_is_not_found_without_a_long_scan(world, counted):
    world.store.put(world.event(world.work, "Daily", "2020-01-01T15:00", id="daily", rule="FREQ=DAILY"))
    with counted() as helper:
        id = weekly(world, helper)
        helper(c.DeleteEvent(id=id, slot=MONDAYS[1], span="this"))
        assert helper.refusal(c.GetEvent(id=id, slot=MONDAYS[1])) == "not_found"
        move(world, "20270310T140000Z", "2027-03-10T18:00", series="daily")
        assert helper.refusal(c.GetEvent(id=id, slot=MONDAYS[1])) == "not_found"
    assert world.store.stats()["occurrences"] <= 40


def test_exceptions_and_the_series_itself(world, helper, reading):
    id = weekly(world, helper)
    move(world, MONDAYS[0], "2027-03-02T10:00")
    world.store.cancel("sync", MONDAYS[1])
    move(world, MONDAYS[2], "2035-01-01T10:00")
    found = helper(
        c.FindExceptions(id=id, start=world.now, end=world.at("2027-04-01"), slots=tuple(MONDAYS[:4]))
    )
    assert (found.cancelled, found.extra) == ((MONDAYS[1],), (MONDAYS[4],))
    assert found.detached == tuple(helper(c.GetEvent(id=id, slot=MONDAYS[n])) for n in (0, 2))
    series = helper(c.GetEvent(id=id))
    assert (series.title, series.slot, series.detached, series.rule.count) == ("Sync", MONDAYS[0], False, 5)


# Writing events


def test_a_series_through_each_kind_of_write(world, helper, reading):
    id = weekly(world, helper)
    moved = helper(update(id, MONDAYS[1], "this", timing=world.timing("2027-03-09", "2027-03-10")))
    assert (moved.id, moved.slot, moved.detached, moved.rule) == (id, MONDAYS[1], True, None)
    assert moved.timing == world.timing("2027-03-09", "2027-03-10")
    helper(c.DeleteEvent(id=id, slot=MONDAYS[2], span="this"))
    later = helper(update(id, MONDAYS[3], timing=world.timing("2027-03-22T11:00")))
    assert later.id != id
    assert later == helper(c.GetEvent(id=later.id))
    assert [(event.id, event.slot) for event in helper(scan(world)).items] == [
        (id, MONDAYS[0]),
        (id, MONDAYS[1]),
        (later.id, "20270322T100000Z"),
        (later.id, "20270329T090000Z"),
    ]
    helper(c.DeleteEvent(id=later.id, slot="20270329T090000Z", span="future"))
    assert [event.slot for event in helper(scan(world, end="2028-01-01")).items][2:] == ["20270322T100000Z"]

    home = world.store.add_calendar("Home", account="Google")
    elsewhere = helper(update(later.id, calendar_id=home))
    assert elsewhere == helper(c.GetEvent(id=elsewhere.id))
    assert elsewhere.calendar_id == home
    helper(c.DeleteEvent(id=elsewhere.id, span="future"))
    helper(c.DeleteEvent(id=id, span="future"))
    assert helper(scan(world)).items == ()


def test_a_series_moves_to_another_day_whole_and_with_its_rule(world, helper):
    rule = parse_rule("FREQ=WEEKLY;BYDAY=MO,WE;COUNT=4")
    id = helper(new_event(world, rule=rule)).id
    assert helper(update(id, timing=world.timing("2027-03-08T10:00"))).rule == rule
    rows = helper(scan(world)).items
    assert [row.slot for row in rows] == [f"202703{day:02}T090000Z" for day in (8, 10, 15, 17)]
    assert not any(row.detached for row in rows)


@pytest.mark.parametrize(
    ("frequency", "days"),
    [("MONTHLY", ["20270131", "20270331", "20270531"]), ("YEARLY", ["20280229", "20320229", "20360229"])],
)
def test_a_series_gains_no_dates_in_months_that_lack_its_day(world, helper, frequency, days):
    timing = world.timing(f"{days[0][:4]}-{days[0][4:6]}-{days[0][6:]}")
    id = helper(new_event(world, timing=timing, rule=Recurrence(frequency=frequency, count=2))).id
    helper(update(id, rule=Recurrence(frequency=frequency, count=3)))
    assert [row.slot for row in helper(scan(world, "2027-01-01", "2040-01-01")).items] == days


def test_the_later_part_of_a_split_series_is_never_deleted_unasked(world, helper):
    world.store.set_readings(split_parts="linked")
    id = weekly(world, helper)
    later = helper(update(id, MONDAYS[3], title="Later"))
    for slot in (None, MONDAYS[1]):
        assert helper.refusal(c.DeleteEvent(id=id, slot=slot, span="future")) == "unsupported"
        assert "2027-03-22" in helper.last.error.message
    helper(update(id, notes="Agenda"))
    assert [notice.code for notice in helper.last.warnings] == ["later_part"]
    helper(c.DeleteEvent(id=id, slot=MONDAYS[1], span="this"))
    assert titles(helper(scan(world))) == ["Sync", "Sync", "Later", "Later"]
    helper(c.DeleteEvent(id=later.id, span="future"))
    helper(c.DeleteEvent(id=id, span="future"))
    assert helper(scan(world)).items == ()


def test_a_write_changes_only_what_it_names(world, helper, reading):
    rule = parse_rule("FREQ=WEEKLY;INTERVAL=2;BYDAY=MO,SU;WKST=SU")
    meeting = world.event(
        world.work,
        "Review",
        "2027-03-01",
        id="review",
        location="Office",
        geo=Geo(latitude=52.5, longitude=13.4),
        notes="Agenda",
        url="https://example.com/",
        alarms=(Alarm(offset=-900), Alarm(offset=-60)),
        attendees=(Person(email="a@example.com", status="accepted"), Person(name="B", status="declined")),
    )
    world.store.put(replace(meeting, rule=rule))
    event = helper(c.GetEvent(id=native_id(helper, "review")))
    ended = replace(rule, until="20270601")
    for name, value in [
        ("title", "R\u00e9sum\u00e9"),
        ("geo", Geo(latitude=1.5, longitude=2.5, radius=50)),
        ("alarms", (Alarm(offset=-60), Alarm(at=world.now))),
        ("availability", "free"),
        ("rule", ended),
        ("notes", None),
        ("url", None),
        ("geo", None),
        ("location", None),
    ]:
        before, event = event, helper(update(event.id, expect=event.fingerprint, **{name: value}))
        assert (changed_fields(before, event), getattr(event, name)) == ({name}, value)
        assert event.fingerprint != before.fingerprint
    world.store.set_faults(crash="before_save")
    same = {name: getattr(event, name) for name in c.EventFields.__struct_fields__}
    assert helper(update(event.id, **same)) == event


def test_each_form_of_time_is_written_over_each_other(world, helper, reading):
    timed = world.timing("2027-03-01T10:00", zone="America/New_York")
    forms = [
        timed,
        replace(timed, zone=None),
        replace(timed, zone="+05:30"),
        world.timing("2027-03-27", "2027-03-28"),
    ]
    for first in forms:
        for second in forms:
            made = helper(new_event(world, timing=first))
            assert (made.timing, helper(update(made.id, timing=second)).timing) == (first, second)


def test_a_new_location_drops_the_old_coordinates(world, helper):
    made = helper(new_event(world, location="Office", geo=Geo(latitude=1, longitude=2)))
    assert changed_fields(made, helper(update(made.id, location="Home"))) == {"location", "geo"}


def test_default_alarms_come_only_when_none_are_named(world, helper):
    world.store.configure_calendar(world.work, default_alarms=[-600])
    assert helper(new_event(world)).alarms == (Alarm(offset=-600),)
    assert helper(new_event(world, alarms=())).alarms == ()


def test_a_fingerprint_outlasts_a_sync_and_a_change_of_zone_but_not_an_edit(world, start):
    helper = start()
    seen = helper(c.GetEvent(id=weekly(world, helper, "2027-03-01"))).fingerprint
    world.store.touch("sync")
    world.store.resync()
    world.set_zone("Asia/Tokyo")
    helper = start()
    id = native_id(helper, "sync")
    assert helper(c.GetEvent(id=id)).fingerprint == seen
    weekly(world, helper, "2027-03-01", notes="Theirs")
    assert helper.refusal(update(id, expect=seen, title="Mine")) == "conflict"
    assert helper.refusal(c.DeleteEvent(id=id, span="future", expect=seen)) == "conflict"


def test_what_would_trap_or_do_harm_is_refused_before_any_save(world, helper):
    id = weekly(world, helper)
    home = world.store.add_calendar("Home")
    world.store.set_faults(crash="before_save")
    invalid = [
        new_event(world, rule=Recurrence(frequency="DAILY", interval=0)),
        new_event(world, rule=Recurrence(frequency="DAILY", count=0)),
        new_event(world, rule=Recurrence(frequency="WEEKLY", by_day=(Weekday(day="MO", nth=1),))),
        new_event(world, rule=Recurrence(frequency="MONTHLY", by_month_day=(32,))),
        new_event(world, timing=Timing(start=10, end=5)),
        new_event(world, timing=Timing(start=0, end=5, zone="Mars/Olympus")),
        new_event(world, alarms=(Alarm(),)),
        update(id, span="this", title="Which?"),
        update(id, MONDAYS[1], "this", rule=None),
        update(id, title="Half done", geo=Geo(latitude=91, longitude=0)),
    ]
    unsupported = [
        new_event(world, rule=Recurrence(frequency="HOURLY")),
        new_event(world, rule=Recurrence(frequency="DAILY", other="BYHOUR=9")),
        new_event(world, rule=Recurrence(frequency="DAILY", by_day=(Weekday(day="MO"),))),
        new_event(world, rule=parse_rule("FREQ=WEEKLY;INTERVAL=2;BYDAY=MO,SU;WKST=SU")),
        update(id, MONDAYS[2], rule=None),
        update(id, MONDAYS[2], "this", calendar_id=home),
        c.RestoreOccurrence(id=id, slot=MONDAYS[0]),
        replace(new_event(world), original="BEGIN:VCALENDAR"),
    ]
    assert {helper.refusal(call) for call in invalid} == {"invalid_argument"}
    assert {helper.refusal(call) for call in unsupported} == {"unsupported"}
    assert titles(helper(scan(world))) == ["Sync"] * 5


def test_a_detached_identifier_does_not_name_the_series(world, helper):
    id = weekly(world, helper)
    move(world, MONDAYS[2], "2027-03-16T10:00")
    detached = f"{id}/RID={world.at('2027-03-15T10:00') - world.at('2001-01-01T00:00Z')}"
    assert helper.refusal(c.DeleteEvent(id=detached, span="future")) == "not_found"


@pytest.mark.parametrize(("number", "code"), [(5, "internal"), (6, "read_only"), (4, "invalid_argument")])
def test_a_failed_save_gives_its_cause_and_leaves_nothing_behind(world, helper, number, code):
    id = weekly(world, helper)
    world.store.set_faults(save_error=number)
    assert helper.refusal(update(id, title="Lost")) == code
    assert (helper.last.error.domain, helper.last.error.number) == ("EKErrorDomain", number)
    world.store.set_faults()
    assert helper(update(id, notes="Kept")).title == "Sync"


# Reminders


def test_reminders_are_filtered_and_ordered(world, helper, reading):
    tasks = world.tasks
    world.store.put(
        world.reminder(tasks, "Undated", notes="Budget"),
        world.reminder(tasks, "Late", "2027-03-09T23:00"),
        world.reminder(tasks, "Today", "2027-03-09", id="today"),
        world.reminder(tasks, "Earlier", "2027-03-07"),
        world.reminder(tasks, "Done", "2027-03-08", completed=True),
    )
    everything = c.ScanReminders(calendar_ids=(tasks,))

    def found(**filters):
        return [reminder.title for reminder in pages(helper, replace(everything, limit=1, **filters))]

    evening, today = world.at("2027-03-09T22:00"), native_id(helper, "today", "reminder")
    assert found() == ["Earlier", "Done", "Today", "Late", "Undated"]
    assert found(completed=True) == ["Done"]
    assert found(completed=False, overdue_at=evening) == ["Earlier"]
    assert found(completed=False, overdue_at=world.at("2027-03-10")) == ["Earlier", "Today", "Late"]
    assert found(due_start=evening, due_end=evening + 3600) == ["Today"]
    assert found(due_start=evening, except_ids=(today,)) == ["Late"]
    assert found(only_ids=(today,)) == ["Today"]
    assert found(only_ids=()) == found(calendar_ids=()) == found(words=("budget",)) == []
    assert found(words=("budget",), search_notes=True) == ["Undated"]


def test_a_reminder_through_each_kind_of_write(world, helper, reading):
    def change(**fields):
        return helper(
            c.UpdateReminder(id=reminder.id, expect=reminder.fingerprint, fields=c.ReminderFields(**fields))
        )

    place = Place(title="Home", proximity="leave", geo=Geo(latitude=1, longitude=2))
    timed = Due(at=world.at("2027-03-10T15:00"), zone="America/Toronto")
    day = Due(at=world.at("2027-03-12"), day="2027-03-12")
    reminder = helper(new_reminder(world, title="Rent", due=timed, place=place, alarms=(Alarm(offset=0),)))
    assert (reminder.due, reminder.place, reminder.alarms) == (timed, place, (Alarm(offset=0),))
    for name, value in [
        ("alarms", (Alarm(at=timed.at),)),
        ("place", None),
        ("priority", 9),
        ("due", replace(timed, zone=None)),
        ("due", day),
        ("start", day),
    ]:
        before, reminder = reminder, change(**{name: value})
        assert (changed_fields(before, reminder), getattr(reminder, name)) == ({name}, value)

    reminder = change(rule=Recurrence(frequency="DAILY", until="20270313"))
    first, reminder = reminder, change(completed=True)
    assert (reminder.id, reminder.completed, reminder.due.day) == (first.id, False, "2027-03-13")
    reminder = change(completed=True, completed_at=world.now)
    assert (reminder.completed, reminder.completed_at) == (True, world.now)
    assert change(completed=True) == reminder
    assert helper.refusal(c.DeleteReminder(id=reminder.id, expect=first.fingerprint)) == "conflict"
    helper(c.DeleteReminder(id=reminder.id, expect=reminder.fingerprint))
    assert helper.refusal(c.GetReminder(id=reminder.id)) == "not_found"


def test_a_refused_move_changes_nothing(world, helper):
    family = world.store.add_calendar("Family", holds=("reminder",))
    world.store.refuse_moves(family)
    made = helper(new_reminder(world, title="Rent"))
    fields = c.ReminderFields(calendar_id=family, title="Moved")
    assert helper.refusal(c.UpdateReminder(id=made.id, fields=fields)) == "move_refused"
    assert helper(c.GetReminder(id=made.id)) == made


def test_a_failed_fetch_does_not_look_like_an_empty_list(world, helper):
    world.store.set_faults(reminders_fetch_nil=True)
    assert helper.refusal(c.ScanReminders(calendar_ids=(world.tasks,))) == "internal"
    assert helper.refusal(c.DeleteCalendar(id=world.tasks, expect_items=0)) == "internal"


# The probe


def test_the_probe_tells_the_readings_apart_and_leaves_only_what_was_there(world, helper, reading):
    world.store.put(world.event(world.work, "Mine", "2041-03-04T11:00"), world.reminder(world.tasks, "Mine"))
    observations = {seen.name: seen for seen in helper(c.Probe(calendar_id=world.work, list_id=world.tasks))}
    assert [seen for seen in observations.values() if seen.observed not in seen.assumed] == []
    # These take a second calendar or list.
    del reading["move_changes"], reading["reminder_account_move"]
    if reading["all_day_end"] == "next_midnight":
        reading["written_midnight_end"] = "exclusive"
    assert {name: observations[name].observed for name in reading} == reading
    assert all(observations[name].assumed == READINGS[name] for name in reading)
    assert titles(helper(scan(world, "2030-01-01", "2050-01-01"))) == ["Mine"]
    assert titles(helper(c.ScanReminders(calendar_ids=(world.tasks,)))) == ["Mine"]


# What a page costs


def fill(world, *, days, scale):
    """7.4 occurrences a day at scale 1: series, meetings in working hours, and month-long events."""
    chance, first = random.Random(1), world.at("2027-01-04")
    events = [
        world.event(
            world.work, f"Series {n}", f"2027-01-{4 + n % 5:02}T{9 + n % 8:02}:00", rule="FREQ=WEEKLY"
        )
        for n in range(14 * scale)
    ]
    events += [world.event(world.work, "Month", "2027-01-10", "2027-02-09", rule="FREQ=MONTHLY")]
    meeting = world.event(
        world.work, "Meeting", "2027-01-04T09:00", notes="Agenda", alarms=(Alarm(offset=0),)
    )
    for number in range(int(5.37 * days * scale)):
        start = first + chance.randrange(days) * DAY + chance.randrange(32, 72) * 900
        timing = Timing(start=start, end=start + chance.choice((1800, 3600)), zone=world.zone)
        events.append(replace(meeting, id=f"meeting-{number}", timing=timing))
    world.store.put(*events)


def test_ten_years_cost_what_the_page_holds_and_page_to_the_end_in_order(world, counted):
    fill(world, days=3650, scale=1)
    decade = scan(world, "2027-01-04", "2037-01-01", limit=200)

    def cost(call):
        with counted() as helper:
            assert len(helper(call).items) == 200
        assert world.store.stats()["lazy_loads"] == 0
        return world.store.stats()["occurrences"]

    assert cost(decade) <= min(240, 1.1 * cost(replace(decade, end=decade.start + 31 * DAY)))
    assert cost(replace(decade, start=world.at("2022-06-01"))) <= 1000
    with counted() as helper:
        keys = [(event.timing.start, event.id.encode(), event.slot or "") for event in pages(helper, decade)]
    assert world.store.stats()["occurrences"] <= 1.2 * len(keys)
    assert keys == sorted(set(keys))
    with counted() as helper:
        assert len(keys) == len(helper(replace(decade, limit=None)).items) >= 27_000


@pytest.mark.parametrize(
    ("scale", "limit", "new_week_ratio"), [(1, 50, 1.2), (1, 200, 1.2), (10, 200, 1.2), (10, 50, 1.4)]
)
def test_a_week_hands_out_little_more_than_its_rows(world, counted, scale, limit, new_week_ratio):
    """50 rows of a very busy week are a few hours, and each query's edge cuts through meetings."""
    fill(world, days=140, scale=scale)
    week = scan(world, "2027-03-01", "2027-03-08", limit=limit)

    def objects_per_row(weeks_on):
        with counted() as helper:
            shifts = [weeks * 7 * DAY for weeks in weeks_on]
            found = [helper(replace(week, start=week.start + s, end=week.end + s)) for s in shifts]
        return world.store.stats()["occurrences"] / sum(len(page.items) for page in found)

    assert objects_per_row([0] * 12) <= 1.2
    assert objects_per_row(range(-6, 6)) <= new_week_ratio
