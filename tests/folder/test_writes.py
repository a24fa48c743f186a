"""What a save changes, what it keeps, and what khal makes of it."""

import os
import stat
import subprocess
import sys

import pytest

from rcc.wire import calls
from rcc.wire.calls import EventFields
from rcc.wire.records import Alarm, Geo, Place, Recurrence, Timing
from tests.folder.client import BERLIN, Failed, component, timed

MEETING = component(
    "DTSTAMP:20200101T000000Z",
    "SEQUENCE:3",
    "DTSTART:20270301T090000Z",
    "DURATION:PT1H",
    "SUMMARY;LANGUAGE=de:Treffen",
    "LOCATION:Here",
    "GEO:1.5;2.5",
    'ATTENDEE;CN="Doe; J: x";PARTSTAT=ACCEPTED;X-NUM=1:mailto:j@example.com',
    "CATEGORIES:a,b\\,c",
    "X-ODD;X=1:C:\\New, 100%2C",
    "BEGIN:VALARM\r\nACTION:AUDIO\r\nATTACH:Basso\r\nTRIGGER:-PT15M\r\nEND:VALARM",
    "BEGIN:VALARM\r\nTRIGGER:-P1D\r\nEND:VALARM",
    "BEGIN:VALARM\r\nX-APPLE-PROXIMITY:ARRIVE\r\nTRIGGER:19760401T005545Z\r\nEND:VALARM",
    "BEGIN:X-THING\r\nA:b\r\nEND:X-THING",
)


def change(helper, item_id, expect=None, **fields):
    return helper(calls.UpdateEvent(id=item_id, span="future", fields=EventFields(**fields), expect=expect))


def test_an_edit_changes_only_its_own_lines_and_the_stamps(helper, work):
    item_id = work.write(MEETING, component("SUMMARY:Diary", name="VJOURNAL", uid="j"))
    (work.path / "a.ics").chmod(0o640)
    before = set(work.text().splitlines())
    saved = change(helper, item_id, location="There", alarms=(Alarm(offset=-900),))
    after = set(work.text().splitlines())
    assert before - after == {
        "LOCATION:Here",
        "GEO:1.5;2.5",
        "TRIGGER:-P1D",
        "SEQUENCE:3",
        "DTSTAMP:20200101T000000Z",
    }
    assert {line for line in after - before if not line.endswith("Z")} == {"LOCATION:There", "SEQUENCE:4"}
    assert stat.S_IMODE((work.path / "a.ics").stat().st_mode) == 0o640
    assert change(helper, item_id, title="Again").modified > saved.modified


@pytest.mark.parametrize(
    "text",
    [
        "C:\\New\\n;,\\",
        "a\r\nEND:VEVENT\rb\n c\n",
        " ../x\t ",
        "\x00\x1b[2J\x7f\u2028\x85\ufeff",
        "👩‍👩‍👧é" * 50,
        '^n"%2C:',
    ],
    ids=["escapes", "breaks", "spaces", "controls", "long", "carets"],
)
def test_any_text_reads_back_exactly(helper, work, text):
    texts = {"calendar_id": work.id, "title": text, "notes": text, "location": text, "url": text}
    geo = Geo(latitude=1e-07, longitude=-122.0312186, radius=70.5)
    event = helper(calls.CreateEvent(fields=EventFields(**texts, timing=timed("2027-03-01T10:00"), geo=geo)))
    place = Place(title=text, proximity="arrive", geo=geo)
    todo = helper(calls.CreateReminder(fields=calls.ReminderFields(**texts, place=place)))
    assert {
        getattr(item, name) for item in (event, todo) for name in ("title", "notes", "location", "url")
    } == {text}
    assert (event.geo, todo.place, event.created) == (geo, place, event.modified)
    assert set(work.files()) == {f"{item.external_id}.ics" for item in (event, todo)}
    for line in b"".join(work.files().values()).split(b"\r\n"):
        assert len(line) <= 75
        assert min(line.decode().replace("\t", ""), default=" ") >= " "


def test_a_stale_fingerprint_saves_nothing(helper, work):
    item_id = work.write(MEETING)
    read = helper(calls.GetEvent(id=item_id))
    work.write(MEETING.replace("ACCEPTED", "DECLINED"))
    before = work.files()
    with pytest.raises(Failed, match="conflict"):
        change(helper, item_id, read.fingerprint, title="Late")
    with pytest.raises(Failed, match="conflict"):
        helper(calls.DeleteEvent(id=item_id, span="this", expect=read.fingerprint))
    assert work.files() == before
    work.write(MEETING.replace("DTSTAMP:2020", "DTSTAMP:2021"))
    assert change(helper, item_id, read.fingerprint, title="In time").title == "In time"


@pytest.mark.parametrize(
    "fields",
    [
        {"timing": timed("2027-03-01T10:00", -5)},
        {"timing": timed("2027-03-01T10:00", zone="../x")},
        {"timing": Timing(start=2**60, end=2**60)},
        {"timing": Timing(start=0, end=0, first_day="2027-02-30")},
        {"rule": Recurrence(frequency="DAILY", other="\r\nATTENDEE:x")},
        {"alarms": (Alarm(),)},
    ],
)
def test_bad_fields_save_nothing(helper, work, fields):
    item_id, before = work.write(MEETING), work.files()
    with pytest.raises(Failed, match="invalid_argument"):
        change(helper, item_id, **fields)
    assert work.files() == before


def test_a_move_is_a_rename_that_overwrites_nothing(helper, work, new_collection):
    other = new_collection()
    item_id = work.write(MEETING)
    other.write(MEETING)
    with pytest.raises(Failed, match="conflict"):
        change(helper, item_id, calendar_id=other.id)
    other.write(component("DTSTART:20270301T090000Z", uid="b"))
    inode = (work.path / "a.ics").stat().st_ino
    moved = change(helper, item_id, calendar_id=other.id)
    assert (moved.calendar_id, work.files(), len(helper.events(other.id))) == (other.id, {}, 2)
    assert inode in [each.stat().st_ino for each in other.path.iterdir()]
    back = change(helper, moved.id, calendar_id=work.id, title="Back")
    assert (back.id, back.title, list(other.files())) == (item_id, "Back", ["a.ics"])


@pytest.mark.parametrize("neighbours", [(), (component("DTSTART:20270401T090000Z", uid="b"),)])
def test_a_deleted_item_is_put_back_whole_and_once(helper, work, neighbours):
    item_id = work.write(MEETING, *neighbours)
    before = helper.events(work.id)
    original = helper(calls.GetEvent(id=item_id, with_original=True)).original
    assert MEETING in original
    helper(calls.DeleteEvent(id=item_id, span="future"))
    assert helper.events(work.id) == before[1:]
    restore = calls.CreateEvent(fields=EventFields(calendar_id=work.id), original=original)
    helper(restore)
    with pytest.raises(Failed, match="conflict"):
        helper(restore)
    assert helper.events(work.id) == before


def test_khal_reads_the_same(helper, work, tmp_path):
    pytest.importorskip("khal")

    def create(title, timing, **more):
        fields = EventFields(calendar_id=work.id, title=title, timing=timing, **more)
        return helper(calls.CreateEvent(fields=fields)).id

    create("Trip; a, b\\c ☕", Timing(start=0, end=0, first_day="2027-03-27", last_day="2027-03-29"))
    create(
        "Offset", timed("2027-03-02T08:00", zone="+05:30"), geo=Geo(latitude=1, longitude=2), location='"x"\\'
    )
    create(
        "Floating",
        timed("2027-03-03T08:00", zone=None),
        alarms=(Alarm(offset=-60), Alarm(at=0)),
        notes="a\r\nb",
    )
    sync = create(
        "Sync", timed("2027-03-01T16:00", zone="America/New_York"), rule=Recurrence(frequency="WEEKLY")
    )
    helper(calls.DeleteEvent(id=sync, slot="20270308T150000Z", span="this"))
    fields = EventFields(timing=timed("2027-03-16T09:00"), title="Moved")
    helper(calls.UpdateEvent(id=sync, slot="20270315T140000Z", span="this", fields=fields))
    helper(
        calls.UpdateEvent(id=sync, slot="20270329T140000Z", span="future", fields=EventFields(title="Rest"))
    )
    change(helper, sync, timing=timed("2027-03-01T17:00", 45, zone="America/New_York"))

    weekly = Recurrence(frequency="WEEKLY", count=2)
    gym = create("Gym", timed("2027-03-04T18:00"), rule=weekly)
    fields = EventFields(timing=Timing(start=0, end=0, first_day="2027-03-11", last_day="2027-03-11"))
    all_day = helper(calls.UpdateEvent(id=gym, slot="20270311T170000Z", span="this", fields=fields))
    assert (all_day.timing.first_day, all_day.timing.last_day) == ("2027-03-11", "2027-03-11")
    bins = create("Bins", Timing(start=0, end=0, first_day="2027-03-05", last_day="2027-03-05"), rule=weekly)
    fields = EventFields(timing=timed("2027-03-12T07:00"))
    assert (
        helper(calls.UpdateEvent(id=bins, slot="20270312", span="this", fields=fields)).timing
        == fields.timing
    )

    (tmp_path / "config").write_text(
        f"[calendars]\n[[w]]\npath = {work.path}\n[sqlite]\npath = {tmp_path}/khal.db\n[locale]\n"
        f"local_timezone = {BERLIN}\ndefault_timezone = {BERLIN}\ntimeformat = %H:%M\ndateformat = %m-%d\n"
        "longdateformat = %Y-%m-%d\ndatetimeformat = %m-%d %H:%M\nlongdatetimeformat = %Y-%m-%d %H:%M\n"
    )
    listing = ["list", "-df", "", "-f", "{start}|{end}|{title}", "2027-03-01", "2027-04-06"]
    khal = subprocess.run(
        [sys.executable, "-m", "khal", "-c", tmp_path / "config", *listing],
        env={**os.environ, "HOME": str(tmp_path), "TZ": BERLIN},
        capture_output=True,
        text=True,
    )
    shown = list(dict.fromkeys(khal.stdout.splitlines()))  # it repeats an event on each of its days
    assert (shown, khal.stderr) == (
        [
            "03-01 17:00|03-01 17:45|Sync",
            "03-02 08:00|03-02 08:30|Offset",
            "03-03 08:00|03-03 08:30|Floating",
            "03-04 18:00|03-04 18:30|Gym",
            "03-05|03-05|Bins",
            "03-11 00:00|03-12 00:00|Gym",
            "03-12 07:00|03-12 07:30|Bins",
            "03-16 09:00|03-16 09:30|Moved",
            "03-22 16:00|03-22 16:45|Sync",
            "03-27|03-29|Trip; a, b\\c ☕",
            "03-29 16:00|03-29 16:30|Rest",
            "04-05 16:00|04-05 16:30|Rest",
        ],
        "",
    )
    starts = [line.split("|")[0].removesuffix(" 00:00") for line in shown]
    assert helper.starts(work.id, "2027-03-01", "2027-04-07") == starts
