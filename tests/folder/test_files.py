"""Files as they are found: edited from outside, saved oddly, or broken."""

import os

import pytest
from msgspec.structs import replace

from rcc.wire import calls
from tests.folder.client import Failed, component, ics

START = "DTSTART;TZID=Europe/Berlin:20270301T100000"
CLEAN = ics(component(START, "DURATION:PT1H", "RRULE:FREQ=WEEKLY;COUNT=2", "SUMMARY:Café\\, 1")).encode()


def test_an_edit_in_place_of_equal_size_is_seen_by_the_next_request(helper, work):
    helper.events(work.id)  # a first look counts as no change
    for number in range(100, 200):
        item_id, before = work.write(component(START, f"SUMMARY:{number}")), helper.last.changes
        os.utime(work.path / "a.ics", (1, 1))
        seen = helper.events(work.id)[0] if number % 2 else helper(calls.GetEvent(id=item_id))
        assert (seen.title, helper.last.changes > before) == (str(number), True)
    before = helper.last.changes
    helper.events(work.id)
    assert helper.last.changes == before


@pytest.mark.parametrize(
    "saved",
    [
        CLEAN.replace(b"\r\n", b"\n"),
        CLEAN.replace(b"\r\n", b"\r"),
        b"\xef\xbb\xbf" + CLEAN,
        b"\r\n" + CLEAN.replace(b"\r\n", b"\r\n\r\n"),
        CLEAN.rstrip(),
        CLEAN.lower().replace(b"caf", b"Caf"),
        CLEAN.replace(b"\xc3\xa9", b"\xc3\r\n\t\xa9"),
        CLEAN.replace(b"=Europe/Berlin", b'="Europe/Berlin"'),
        ics().encode() + CLEAN,
    ],
    ids=["lf", "cr", "bom", "blank lines", "unended", "lower case", "folded", "quoted", "joined"],
)
def test_ways_of_saving_read_the_same(helper, work, saved):
    (work.path / "a.ics").write_bytes(CLEAN)
    clean = helper.events(work.id)
    (work.path / "a.ics").unlink()
    (work.path / "B.ICS").write_bytes(saved)
    assert (helper.events(work.id), helper.warnings) == (clean, [])
    assert [each.title for each in clean] == ["Café, 1"] * 2


@pytest.mark.parametrize(
    ("data", "cause"),
    [
        (CLEAN[:-30], "cut short"),
        (CLEAN.decode().encode("latin-1"), "not UTF-8"),
        (CLEAN.decode().encode("utf-16"), "not UTF-8"),
        (b"<html>", "BEGIN:VCALENDAR"),
        (CLEAN.replace(b"20270301", b"20270230"), "20270230T100000"),
        (CLEAN.replace(b"COUNT", b"CUONT"), "CUONT"),
        (CLEAN.replace(b"DURATION", b"EXRULE:FREQ=DAILY\r\nDURATION"), "EXRULE"),
        (b"BEGIN:VCALENDAR\n" * 5000, "nest"),
    ],
    ids=lambda each: each if isinstance(each, str) else "",
)
def test_a_bad_file_costs_only_itself_and_says_why(helper, work, new_collection, data, cause):
    work.write(component(START, uid="good"))
    (work.path / "bad.ics").write_bytes(data)
    assert [each.external_id for each in helper.events(work.id)] == ["good"]
    (warning,) = helper.warnings
    assert "bad.ics" in warning
    assert cause in warning
    helper.events(new_collection().id)
    assert helper.warnings == []


def test_a_bad_item_spares_its_neighbours_in_the_file(helper, work):
    work.write(component("DTSTART:soon", "SUMMARY:Vague"), component(START, uid="b"))
    assert (helper.starts(work.id), "Vague" in helper.warnings[0]) == (["03-01 10:00"], True)


def test_what_cannot_be_opened_is_named(helper, work):
    with (work.path / "huge.ics").open("wb") as huge:
        huge.truncate(10**10)
    os.mkfifo(work.path / "pipe.ics")
    (work.path / "link.ics").symlink_to("nowhere")
    assert helper.events(work.id) == ()
    causes = ["limit of 32 MB", "cannot be opened", "not a regular file"]
    assert [cause in warning for cause, warning in zip(causes, helper.warnings, strict=True)] == [True] * 3


def test_every_item_has_an_id_of_its_own(helper, work, new_collection):
    other = new_collection()
    for collection, name in ((work, "a.ics"), (work, "a (conflict #1 100% é).ics"), (other, "a.ics")):
        collection.write(component(START, f"SUMMARY:{collection.id} {name}"), name=name)
    nameless = component(START).replace("UID:a\r\n", "")
    other.write(nameless, nameless, name="none.ics")
    events = helper.events(work.id) + helper.events(other.id)
    assert len({each.id for each in events}) == 5
    assert [replace(helper(calls.GetEvent(id=each.id)), fingerprint=None) for each in events] == list(events)
    assert len(helper(calls.FindByExternalId(kind="event", external_id="a"))) == 3
    assert helper(calls.FindByExternalId(kind="reminder", external_id="a")) == []
    for each in events:
        assert (
            helper(calls.UpdateEvent(id=each.id, span="this", fields=calls.EventFields(title="T"))).id
            == each.id
        )
    assert [each.id for each in helper.events(work.id) + helper.events(other.id)] == [
        each.id for each in events
    ]


@pytest.mark.parametrize("calendar_id", ["..", "/", "nothing"])
def test_an_unknown_calendar_is_not_found(helper, calendar_id):
    with pytest.raises(Failed, match="not_found"):
        helper.events(calendar_id)
