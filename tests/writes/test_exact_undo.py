"""In a folder, a write changes only the properties that it names, and undo brings back all the rest.

The files are read here by a few lines that share nothing with rcc's parser.
"""

import os
import random
import re
from collections import Counter
from datetime import date, timedelta

import pytest

from rcc.tools.dispatch import run_tool
from tests.support.client import codes
from tests.support.data import SAMPLE_DATA
from tests.support.samples import on, seen, starts
from tests.writes.test_interruptions import cut_short

pytestmark = pytest.mark.helpers("folder")

SEEDS = int(os.environ.get("TEST_SEEDS", "1"))
STAMPS = {"DTSTAMP", "LAST-MODIFIED", "SEQUENCE", "CREATED", "UID"}
SHARED = [
    "CLASS:CONFIDENTIAL",
    "ATTACH;FMTTYPE=application/pdf:https://example.com/a.pdf",
    "CATEGORIES:one,two\\, three",
    'X-ODD;A=1;B="x:y;z":C:\\New',
    "DESCRIPTION;LANGUAGE=de;X-KEEP=1:Alte Notiz",
    "X-ALT-DESC;FMTTYPE=text/html:<b>Alte Notiz</b>",
    "LOCATION;LANGUAGE=de;X-KEEP=1:Raum 1",
    "URL;VALUE=URI;X-KEEP=1:https://example.com/old",
    "COMMENT:" + "é" * 90,
    "BEGIN:VALARM\nACTION:EMAIL\nTRIGGER:-PT1H\nSUMMARY:s\nDESCRIPTION:d\nATTENDEE:mailto:me@example.com\nEND:VALARM",
    "BEGIN:VALARM\nACTION:AUDIO\nTRIGGER;X-KEEP=1:-PT5M\nATTACH:Glass\nREPEAT:2\nDURATION:PT1M\nEND:VALARM",
    "BEGIN:X-THING\nX-A:1\nEND:X-THING",
]
OWN = {
    "VEVENT": [
        "TRANSP;X-KEEP=1:OPAQUE",
        "GEO:52.5;13.4",
        'X-APPLE-STRUCTURED-LOCATION;VALUE=URI;X-ADDRESS="Str. 1";X-TITLE=Raum 1:geo:52.5,13.4',
        "ORGANIZER:mailto:me@example.com\nATTENDEE;CN=Guest;RSVP=TRUE:mailto:guest@example.com",
    ],
    "VTODO": [
        "PERCENT-COMPLETE:40",
        "STATUS;X-KEEP=1:IN-PROCESS",
        "PRIORITY;X-KEEP=1:3",
        "X-APPLE-SORT-ORDER:7",
    ],
}
BERLIN = ";X-KEEP=1;TZID=Europe/Berlin"
TIMES = {"DTSTART", "DTEND", "DURATION", "DUE", "VALARM", "RRULE", "EXDATE", "RDATE", "RECURRENCE-ID"}
COMPLETION = {"STATUS", "COMPLETED", "PERCENT-COMPLETE"}
# What each argument may change. A copy of the old notes, or the old location's pin, would be wrong.
NAMES = {
    "title": {"SUMMARY"},
    "notes": {"DESCRIPTION", "X-ALT-DESC"},
    "append_notes": {"DESCRIPTION", "X-ALT-DESC"},
    "location": {"LOCATION", "GEO", "X-APPLE-STRUCTURED-LOCATION"},
    "url": {"URL"},
    "alarms": {"VALARM"},
    "availability": {"TRANSP", "X-MICROSOFT-CDO-BUSYSTATUS"},
    "priority": {"PRIORITY"},
    "start": TIMES | {"TRANSP", "X-MICROSOFT-CDO-BUSYSTATUS", "X-MICROSOFT-CDO-ALLDAYEVENT"},
    "due": TIMES,
    "calendar": set(),
    "list": set(),
}


def components(data):
    """A file as nested (name, lines, children), without stamps."""
    text = re.sub(rb"\n[ \t]", b"", re.sub(rb"[\r\n]+", b"\n", data)).decode("utf-8-sig")
    stack = [("", [], [])]
    for line in filter(None, text.strip().split("\n")):
        name = name_of(line)
        if name == "BEGIN":
            stack.append((line[6:].strip().upper(), [], []))
        elif name == "END":
            kind, lines, children = stack.pop()
            stack[-1][2].append((kind, tuple(sorted(lines)), tuple(sorted(children))))
        elif name not in STAMPS:
            stack[-1][1].append(name + line[len(name) :])
    return stack[0][2]


def name_of(line):
    return re.match(r"[^;:]*", line)[0].upper()


def files(world):
    return [
        (path.parent.name, calendar)
        for path in world.store.path.rglob("*.ics")
        for calendar in components(path.read_bytes())
    ]


def items(held):
    return Counter(
        (folder, each) for folder, calendar in held for each in calendar[2] if each[0] != "VTIMEZONE"
    )


def lines_in(held):
    """Each distinct property of any item. An alarm, or any other component inside, counts as one."""
    return {
        (name_of(each), each) if isinstance(each, str) else (each[0], repr(each))
        for _, (_, lines, children) in items(held)
        for each in (*lines, *children)
    }


def write_file(world, calendar, name, *blocks):
    text = "\n".join(["BEGIN:VCALENDAR", "VERSION:2.0", "X-OWNER:other", *blocks, "END:VCALENDAR", ""])
    (path := world.store.path / calendar / f"{name}.ics").write_text(text.replace("\n", "\r\n"))
    return path


def block(kind, uid, *lines):
    ordered = sorted(lines, key=lambda line: line.startswith("BEGIN"))
    return "\n".join([f"BEGIN:{kind}", f"UID:{uid}", f"SUMMARY;LANGUAGE=en:{uid}", *ordered, f"END:{kind}"])


def generated(rng, kind, uid):
    def extras():
        return [each for each in SHARED + OWN[kind] if rng.random() < 0.7]

    repeats = ["RRULE;X-KEEP=1:FREQ=WEEKLY;COUNT=6"] * (rng.random() < 0.6)
    if kind == "VTODO":
        return [block(kind, uid, f"DUE{BERLIN}:20270302T090000", *repeats, *extras())]
    end = rng.choice(["DURATION:PT1H", f"DTEND{BERLIN}:20270301T110000"])
    lines = [f"DTSTART{BERLIN}:20270301T100000", end, *repeats, *extras()]
    if not repeats:
        return [block(kind, uid, *lines)]
    moved = [f"RECURRENCE-ID{BERLIN}:20270322T100000", f"DTSTART{BERLIN}:20270322T140000", "DURATION:PT1H"]
    cancelled = "EXDATE;TZID=Europe/Berlin:20270315T100000,20270329T100000"
    return [block(kind, uid, *lines, cancelled), block(kind, uid, *moved, *extras())]


def random_write(rng, call, window):
    """A tool, its arguments, and the properties that it may change."""
    events = call("list_events", window | {"limit": 12})["data"]
    reminders = call("list_reminders", {"completion": "any", "limit": 12})["data"]
    if not events + reminders:
        return None
    row = rng.choice(events + reminders)
    kind = "event" if row in events else "reminder"
    target = {"id": row.get("locator") or row["id"]}
    call(f"get_{kind}", target)
    values = {
        "title": "New",
        "notes": f"new {rng.random()}",
        "append_notes": "more",
        "location": "Elsewhere",
        "url": "https://example.com/new",
        "alarms": [rng.choice([5, 10])],
    }
    if kind == "event":
        target |= {"notify_guests": True}
        if "locator" in row:
            target["recurrence_scope"] = rng.choice(["this_occurrence", "this_and_future", "all"])
        start = row.get("start_date") or row["start_local"]
        next_day = str(date.fromisoformat(start[:10]) + timedelta(days=1))
        values |= {
            "availability": "free",
            "calendar": "Home",
            "start": rng.choice([next_day, start[:10] + "T16:00"]),
        }
    else:
        values |= {"priority": "low", "list": "Family", "due": rng.choice(["2027-03-04", "2027-03-04T12:00"])}
    roll = rng.random()
    if roll < 0.2:
        return f"delete_{kind}", target, None
    if roll < 0.4 and kind == "reminder":
        return "complete_reminder", target | {"completed": not row.get("completed")}, COMPLETION | TIMES
    chosen = rng.sample(sorted(values.keys() - {rng.choice(["notes", "append_notes"])}), rng.randint(1, 2))
    allowed = set().union(*(NAMES[name] for name in chosen))
    return f"update_{kind}", target | {name: values[name] for name in chosen}, allowed


def check_only_named(before, after, arguments, allowed, *, adds_an_item):
    old, new = lines_in(before), lines_in(after)
    if adds_an_item:
        new &= old
    structure = TIMES - {"VALARM"} if "recurrence_scope" in arguments else set()
    assert {name for name, _ in old ^ new} <= allowed | structure, (arguments, old ^ new)
    for name, line in old - new:
        assert "ACTION:EMAIL" not in line, arguments
        if (
            name != "VALARM"
            and ";X-KEEP=1" in line
            and (written := [each for key, each in new - old if key == name])
        ):
            assert any(";X-KEEP=1" in each for each in written), (arguments, line, written)


def write_and_walk_back(world, runtime, rng, window, writes):
    """Return how many of the random writes were made."""
    history = []

    def call(tool, arguments):
        return run_tool(runtime, tool, arguments).envelope

    def undo(operation, expected, *, whole_files):
        reply = call("undo", {"operation_id": operation, "notify_guests": True})
        assert "error" not in reply and not set(codes(reply)) - {"unreadable"}, (history[-1][3:], reply)
        now = files(world)
        assert items(now) == items(expected), history[-1][3:]
        assert not whole_files or sorted(now) == sorted(expected), history[-1][3:]
        return reply["operation_id"]

    # An item that was deleted from a file of several comes back in a file of its own.
    is_shared = any(
        len(set(re.findall(rb"\nUID[^\r\n]*", path.read_bytes()))) != 1
        for path in world.store.path.rglob("*.ics")
    )
    for _ in range(writes):
        if not (write := random_write(rng, call, window)):
            break
        tool, arguments, allowed = write
        before, reply = files(world), call(tool, arguments)
        after = files(world)
        if "error" in reply or {"unchanged", "replayed"} & set(codes(reply)):
            assert reply.get("error", {}).get("code") not in ("internal", "outcome_unknown"), (write, reply)
            assert sorted(after) == sorted(before), write
            continue
        if allowed is not None:
            check_only_named(
                before, after, arguments, allowed, adds_an_item="occurrence_moved" in codes(reply)
            )
        history.append((reply["operation_id"], before, after, tool, arguments))
    made = len(history)
    while history:
        operation, before, after, *_ = history[-1]
        undone = undo(operation, before, whole_files=not is_shared)
        if rng.random() < 0.3:
            undo(undo(undone, after, whole_files=False), before, whole_files=not is_shared)
        history.pop()
    return made


@pytest.fixture
def calendars(world):
    world.store.add_calendar("Home")
    world.store.add_calendar("Family", holds=("reminder",))
    return dict(zip(("VEVENT", "VTODO"), world.add_defaults(), strict=True))


@pytest.fixture
def rcc(world):
    return world.connect()


@pytest.mark.parametrize("seed", range(8 * SEEDS))
def test_random_writes_to_items_rich_in_unknown_properties(world, calendars, seed):
    rng = random.Random(seed)
    for kind, calendar in calendars.items():
        first, second = (generated(rng, kind, f"{kind}-{number}") for number in range(2))
        for name, blocks in enumerate([first + second] if seed % 4 == 3 else [first, second]):
            write_file(world, calendar, name, *blocks)
    assert (
        write_and_walk_back(world, world.runtime(), rng, {"from": "2027-03-01", "to": "2027-05-01"}, 10) >= 3
    )


@pytest.mark.skipif(not (SAMPLE_DATA / "ics").is_dir(), reason="the sample files are absent")
@pytest.mark.parametrize("seed", range(SEEDS))
def test_random_writes_to_real_exports(world, calendars, seed):
    both, made = world.store.add_calendar("Both", holds=("event", "reminder")), 0
    samples, runtime = sorted((SAMPLE_DATA / "ics").glob("*.ics")), world.runtime()
    for sample in samples:
        for path in world.store.path.rglob("*.ics"):
            path.unlink()
        (world.store.path / both / sample.name).write_bytes(data := sample.read_bytes())
        starts_at = re.findall(rb"BEGIN:VEVENT.*?DTSTART[^:]*:(\d{4})", data, re.DOTALL)
        year = int(min(starts_at, default=2027))
        window = {"from": f"{year}-01-01", "to": f"{year + 1}-12-31"}
        made += write_and_walk_back(world, runtime, random.Random(f"{sample.name}{seed}"), window, 3)
    assert made > len(samples)


def add_attachment(path):
    head, end, tail = path.read_bytes().rpartition(b"END:VEVENT")
    path.write_bytes(head + b"ATTACH:https://example.com/theirs.pdf\r\n" + end + tail)


def rich_series(world):
    lines = [f"DTSTART{BERLIN}:20270301T100000", "DURATION:PT1H", "RRULE:FREQ=WEEKLY;COUNT=4", *SHARED]
    moved = [
        f"RECURRENCE-ID{BERLIN}:20270322T100000",
        f"DTSTART{BERLIN}:20270322T140000",
        *SHARED,
        *OWN["VEVENT"],
    ]
    return write_file(world, world.work, "s", block("VEVENT", "S", *lines), block("VEVENT", "S", *moved))


@pytest.mark.parametrize(
    ("tool", "fields"),
    [
        ("delete_event", {}),
        ("update_event", {"alarms": [1]}),
        ("update_event", {"clear": ["notes", "location", "alarms"]}),
    ],
)
def test_an_edited_occurrence_comes_back_whole_with_later_stamps(world, rcc, tool, fields):
    path, before = rich_series(world), files(world)
    rcc.data("get_event", id=on(rcc, 22))
    rcc.reply(tool, locator=on(rcc, 22), recurrence_scope="this_occurrence", notify_guests=True, **fields)
    written = max(map(int, re.findall(r"SEQUENCE:(\d+)", path.read_text())))
    assert files(world) != before
    assert codes(rcc.reply("undo", notify_guests=True)) == []
    assert files(world) == before
    assert max(map(int, re.findall(r"SEQUENCE:(\d+)", path.read_text()))) > written


@pytest.mark.parametrize("kind", ["VEVENT", "VTODO"])
def test_an_alarm_that_moves_with_its_item_keeps_its_sound(world, rcc, calendars, kind):
    trigger = "TRIGGER;VALUE=DATE-TIME:20270302T080000Z" if kind == "VEVENT" else "TRIGGER:-PT5M"
    lines = ["DTSTART:20270302T090000Z", f"BEGIN:VALARM\nACTION:AUDIO\nATTACH:Glass\n{trigger}\nEND:VALARM"]
    path = write_file(
        world, calendars[kind], "a", block(kind, "A", *lines, *["DUE:20270303T090000Z"] * (kind == "VTODO"))
    )
    if kind == "VEVENT":
        reply = rcc.reply("update_event", id="A", on="tomorrow", start="2027-03-04")
    else:
        reply = rcc.reply("update_reminder", id="A", due="2027-03-04")
    text = path.read_text()
    assert (codes(reply), text.count("BEGIN:VALARM"), "ATTACH:Glass" in text) == ([], 1, True)
    assert kind == "VTODO" or "TRIGGER;VALUE=DATE-TIME:20270304T080000Z" in text


def test_completing_a_task_and_deleting_its_list_are_undone_whole(world, rcc):
    trips = world.store.add_calendar("Trips", holds=("reminder",))
    world.add_defaults()
    write_file(world, trips, "t", block("VTODO", "T", *SHARED, *OWN["VTODO"]))
    for name, notes in (("u", "a"), ("u conflict", "b"), ("u copy", "a")):
        write_file(world, trips, name, block("VTODO", "U", f"DESCRIPTION:{notes}"))
    before = {calendar for _, calendar in files(world)}
    rcc.reply("complete_reminder", id="T")
    rcc.reply("delete_reminder_list", list="Trips", delete_items=True)
    assert (codes(rcc.reply("undo")), codes(rcc.reply("undo"))) == (["needs_discover"], [])
    assert {calendar for _, calendar in files(world)} == before


def contents(directory):
    return {path.name: path.read_bytes() for path in directory.iterdir()}


@pytest.mark.parametrize("is_name_taken", [False, True])
def test_a_deleted_list_comes_back_with_every_file_under_its_name(world, rcc, is_name_taken):
    world.store.add_calendar("Other", holds=("reminder",))
    directory = world.store.path / world.tasks
    for name in ("description", "order", ".Radicale.props"):
        (directory / name).write_bytes(b"\xff" + name.encode())
    for name, uid in (("5% é", "T"), ("u", "U"), ("u copy", "U")):
        write_file(world, world.tasks, name, block("VTODO", uid))
    before, rows, others = contents(directory), seen(rcc), set(directory.parent.iterdir())
    rcc.reply("delete_reminder_list", list="Tasks", delete_items=True)
    if is_name_taken:
        directory.write_text("theirs")
    undone = rcc.reply("undo")["operation_id"]
    if is_name_taken:
        assert directory.read_text() == "theirs"
        (directory,) = set(directory.parent.glob("[!.]*")) - others
    else:
        assert [each["title"] for each in rcc.data("list_reminder_lists") if each.get("is_default")] == [
            "Tasks"
        ]
    assert (contents(directory), seen(rcc)) == (before, rows)
    rcc.reply("undo", operation_id=rcc.reply("undo", operation_id=undone)["operation_id"])
    assert contents(directory) == before


@pytest.mark.parametrize("is_name_taken", [False, True])
@pytest.mark.parametrize(("kind", "tool"), [("VEVENT", "delete_event"), ("VTODO", "delete_reminder")])
def test_a_deleted_item_takes_its_file_name_back_if_that_is_free(
    world, rcc, calendars, kind, tool, is_name_taken
):
    path = write_file(world, calendars[kind], "theirs", block(kind, "A", "DTSTART:20270302T090000Z"))
    before = path.read_bytes()
    rcc.reply(tool, id=seen(rcc)[0]["id"])
    if is_name_taken:
        write_file(world, calendars[kind], "theirs", block(kind, "B", "DTSTART:20270302T090000Z"))
    rcc.reply("undo")
    assert (path.read_bytes() != before, before in contents(path.parent).values()) == (is_name_taken, True)


@pytest.mark.parametrize("doomed", ["first", "copy"])
@pytest.mark.parametrize(("kind", "tool"), [("VEVENT", "delete_event"), ("VTODO", "delete_reminder")])
def test_a_conflict_copy_is_not_taken_for_the_item_that_was_deleted(
    world, rcc, calendars, kind, tool, doomed
):
    for name, notes in (("u", "first"), ("u conflict", "copy")):
        lines = ["DTSTART:20270302T090000Z", f"DESCRIPTION:{notes}"]
        write_file(world, calendars[kind], name, block(kind, "U", *lines))
    before, ids = sorted(files(world)), {row["notes"]: row["id"] for row in seen(rcc)}
    rcc.reply(tool, id=ids[doomed])
    rcc.error("not_found", tool, id=ids[doomed])
    assert len(seen(rcc)) == 1
    assert (codes(rcc.reply("undo")), sorted(files(world))) == ([], before)
    for notes, short_id in ids.items():
        assert rcc.data(tool.replace("delete", "get"), id=short_id)["notes"] == notes


def test_an_occurrence_that_becomes_a_reminder_of_its_own_keeps_every_line(world, rcc):
    lines = [f"DUE{BERLIN}:20270302T090000", "RRULE:FREQ=WEEKLY", *SHARED, *OWN["VTODO"]]
    path, before = write_file(world, world.tasks, "t", block("VTODO", "T", *lines)), files(world)
    reply = rcc.reply("update_reminder", id="T", due="2027-03-03T12:00", clear=["location"])
    (single,) = set(path.parent.glob("*.ics")) - {path}
    old, new = lines_in(before), lines_in([("", *components(single.read_bytes()))])
    assert codes(reply) == ["replaced", "occurrence_moved"]
    assert {name for name, _ in old ^ new} == {"DUE", "DTSTART", "RRULE", "LOCATION"}  # a start follows a due
    rcc.reply("undo")
    assert files(world) == before


@pytest.mark.parametrize("edited", [False, True])
def test_an_item_to_which_another_program_has_added_is_left_alone(world, rcc, edited):
    world.add_defaults()
    made = rcc.data("create_event", title="E", start="2027-03-02T10:00")
    if edited:
        rcc.reply("update_event", id=made["id"], title="F")
    add_attachment(path := next(world.store.path.rglob("*.ics")))
    theirs = path.read_bytes()
    for dry_run in (True, False):
        assert "left alone" in rcc.error("conflict", "undo", dry_run=dry_run)["message"]
    assert path.read_bytes() == theirs


def test_other_occurrences_and_other_items_of_the_file_keep_their_later_changes(world, rcc):
    lines = ["DTSTART:20270301T090000Z", "DURATION:PT1H", "RRULE:FREQ=WEEKLY;COUNT=3"]
    other = block("VEVENT", "O", "DTSTART:20270302T090000Z")
    path = write_file(world, world.work, "s", block("VEVENT", "S", *lines), other)
    alone = {"recurrence_scope": "this_occurrence"}
    first = rcc.reply("delete_event", locator=on(rcc, 8), **alone)["operation_id"]
    rcc.reply("delete_event", locator=on(rcc, 1), **alone)
    add_attachment(path)
    rcc.reply("update_event", locator=on(rcc, 15), start="2027-03-15T12:00", **alone)
    assert codes(rcc.reply("undo", operation_id=first)) == []
    assert starts(rcc) == ["03-02 10:00", "03-08 10:00", "03-15 12:00"]
    assert path.read_text().count("theirs.pdf") == 1


@pytest.mark.parametrize("is_added_to", [False, True])
def test_a_write_that_was_cut_short_is_undone_whole_or_left_alone(world, rcc, is_added_to):
    path = write_file(world, world.work, "e", block("VEVENT", "E", "DTSTART:20270302T090000Z", *SHARED))
    before, target = files(world), {"id": "E", "on": "2027-03-02"}
    cut_short(world, "update_event", target | {"clear": ["notes", "alarms"]}, "3:server")
    if is_added_to:
        add_attachment(path)
    written = files(world)
    assert written != before
    assert (world.run("undo").returncode != 0) == is_added_to
    assert files(world) == (written if is_added_to else before)


def test_a_batch_sees_what_another_program_does_meanwhile(world):
    edited = write_file(world, world.tasks, "b", block("VTODO", "b"))
    write_file(world, world.tasks, "a", block("VTODO", "a"))

    def run(tool, rows, interfere):
        def progress(done, total):
            if done == 1:
                interfere()

        return run_tool(world.runtime(), tool, {"items": rows}, progress=progress).envelope

    def edit_in_place():
        edited.write_text(edited.read_text().replace("END:VTODO", "X-THEIRS:1\nEND:VTODO"))

    assert (
        codes(run("update_reminders", [{"id": each, "priority": "low"} for each in "ab"], edit_in_place))
        == []
    )
    assert {"X-THEIRS:1", "PRIORITY:9"} <= set(edited.read_text().split())
    new = [{"title": each} for each in "cd"]
    reply = run("create_reminders", new, lambda: write_file(world, world.tasks, "d", block("VTODO", "d")))
    assert codes(reply) == ["duplicate"]
    assert [row["title"] for row in seen(world.connect())] == list("abcd")
