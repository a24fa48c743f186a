"""The index that outlives a process."""

import stat
import time

import pytest

from rcc.wire import calls
from tests.folder.client import Collection, Helper, at, component


@pytest.fixture
def home(tmp_path):
    collection = Collection(tmp_path / "folder" / "home")
    collection.write(component("DTSTART:20270301T100000", "SUMMARY:secret one"))
    return collection


def start(home, **more):
    return Helper(home.path.parent, home.path.parents[1] / "cache", **more)


def index_files(home):
    return [each for each in (home.path.parents[1] / "cache").rglob("*") if each.is_file()]


def indexed(home):
    return b"".join(each.read_bytes() for each in index_files(home))


def test_it_is_private_and_old_text_leaves_it(home):
    home.write(component("DTSTART:20270302T100000", "SUMMARY:secret two", uid="b"), name="b.ics")
    home.write(component("DTSTART:20270303T100000", "SUMMARY:secret three", uid="c"), name="c.ics")
    with start(home) as helper:
        one, two, _ = helper.events("home")
        assert indexed(home).count(b"secret") == 3
        cache = home.path.parents[1] / "cache"
        assert {stat.S_IMODE(each.stat().st_mode) for each in (cache, *cache.rglob("*"))} == {0o600, 0o700}
        helper(calls.DeleteEvent(id=one.id, span="this"))
        helper(calls.UpdateEvent(id=two.id, span="this", fields=calls.EventFields(title="public")))
        (home.path / "c.ics").unlink()
        helper.events("home")
        assert (b"secret" in indexed(home), b"public" in indexed(home)) == (False, True)
        helper(calls.DeleteCalendar(id="home", expect_items=1))
        assert b"public" not in indexed(home)


def test_a_warm_read_rewrites_nothing_and_needs_no_icalendar(home):
    home.write(component("DTSTART;TZID=W. Europe Standard Time:20270301T100000", "RRULE:FREQ=DAILY;COUNT=2"))
    time.sleep(0.1)  # until its stamp can be trusted
    imports = []
    for _ in range(2):
        before = {each: each.stat().st_ino for each in index_files(home)}
        with start(home, python=("-X", "importtime")) as helper:
            assert helper.starts("home") == ["03-01 10:00", "03-02 10:00"]
            imports.append(b"icalendar" in helper.process.communicate()[1])
    assert imports == [True, False]
    assert before == {each: each.stat().st_ino for each in index_files(home)}


def test_it_is_not_trusted_when_damaged_or_made_in_another_zone(home):
    time.sleep(0.1)
    with start(home) as helper:
        helper.events("home")
    for each in index_files(home):
        each.write_bytes(each.read_bytes().replace(b"secret", b"sacred"))
    for zone in ("Europe/Berlin", "Asia/Tokyo"):
        with start(home, zone=zone) as helper:
            (event,) = helper.events("home")
            assert (event.title, event.timing.start) == ("secret one", at("2027-03-01T10:00", zone))


def test_it_can_be_done_without(home):
    (home.path.parents[1] / "cache").write_text("a file is in the way")
    with start(home) as helper:
        assert helper.starts("home") == ["03-01 10:00"]


def test_two_processes_share_it(home):
    with start(home) as one, start(home) as two:
        item_id = one.events("home")[0].id
        for number, (writer, reader) in enumerate([(one, two), (two, one)] * 5):
            writer(calls.UpdateEvent(id=item_id, span="this", fields=calls.EventFields(title=str(number))))
            assert reader.events("home")[0].title == str(number)
