"""Renaming and deleting calendars."""

import pytest
from msgspec.structs import replace

from tests.support.client import codes
from tests.support.people import invited
from tests.support.samples import seen

DELETE = {"calendar": "Uni", "delete_items": True}


@pytest.fixture
def uni(world):
    world.add_defaults()
    uni = world.store.add_calendar("Uni", color="#112233")
    lecture = world.event(uni, "Lecture", "2027-03-01T10:00", rule="FREQ=WEEKLY", id="lecture")
    moved = {"slot": "20270315T090000Z", "detached": True, "timing": world.timing("2027-03-16T14:00")}
    world.store.put(
        lecture,
        replace(lecture, rule=None, **moved),
        world.event(uni, "Exam", "2027-03-20T09:00", notes="Hall B"),
        world.event(uni, "Enrolled", "1999-10-01"),
    )
    world.store.cancel("lecture", "20270308T090000Z")
    return uni


def calendars(rcc):
    return {row["title"]: row.get("color") for row in rcc.data("list_calendars")}


def test_a_calendar_is_renamed_and_the_name_comes_back(world, uni):
    rcc = world.connect()
    before = calendars(rcc)
    rcc.error("conflict", "update_calendar", calendar="Uni", title="work")
    rcc.error("not_found", "update_calendar", calendar="Tasks", title="Jobs")
    rcc.data("update_calendar", calendar="uni", title="College", color="red")
    assert calendars(rcc) == {"Work": before["Work"], "College": "#FF3B30"}
    rcc.data("undo")
    assert calendars(rcc) == before


def test_a_calendar_goes_with_its_events_and_one_undo_brings_all_back(world, uni):
    rcc = world.connect()

    def look():
        return calendars(rcc), seen(rcc, "id", "locator") if "Uni" in calendars(rcc) else None

    before = look()
    assert "holds 3 events" in rcc.error("invalid_argument", "delete_calendar", calendar="Uni")["message"]
    preview = rcc.reply("delete_calendar", **DELETE, dry_run=True)
    assert (preview["data"]["event_count"], "undo_limits" in codes(preview)) == (3, world.on_eventkit)
    assert look() == before
    rcc.data("delete_calendar", **DELETE, idempotency_key="k")
    assert "replayed" in codes(rcc.reply("delete_calendar", **DELETE, idempotency_key="k"))
    assert list(calendars(rcc)) == ["Work"]
    undone = rcc.reply("undo")["operation_id"]
    assert look() == before
    assert rcc.data("search_events", text="Enrolled", from_="1999-01-01")
    rcc.data("create_event", title="New", start="2027-04-01", calendar="Uni")
    rcc.error("conflict", "undo", operation_id=undone)
    assert rcc.data("search_events", text="Exam")


def test_a_calendar_with_guests_goes_only_where_undo_can_bring_them_back(world, uni):
    world.store.put(world.event(uni, "Viva", "2027-03-22T09:00", **invited("accepted")))
    rcc = world.connect()
    if world.on_eventkit:
        assert "'Viva' with its guests" in rcc.error("unsupported", "delete_calendar", **DELETE)["message"]
    else:
        rcc.data("delete_calendar", **DELETE)
        rcc.data("undo", notify_guests=True)
    assert len(rcc.data("get_event", id="Viva", on="2027-03-22")["attendees"]) == 2


@pytest.mark.helpers("folder")
def test_a_collection_for_both_kinds_goes_only_if_it_has_one_and_comes_back_for_both(world):
    world.add_defaults()
    both = world.store.add_calendar("Uni", holds=("event", "reminder"))
    world.store.put(world.event(both, "Exam", "2027-03-20T09:00"), world.reminder(both, "Revise"))
    rcc = world.connect()
    rcc.error("unsupported", "delete_calendar", **DELETE)
    rcc.error("unsupported", "delete_reminder_list", list="Uni", delete_items=True)
    reminder = rcc.reply("delete_reminder", id="Revise")["operation_id"]
    assert rcc.data("delete_calendar", **DELETE)["event_count"] == 1
    rcc.data("undo")
    rcc.data("undo", operation_id=reminder)
    assert [row["list"] for row in rcc.data("list_reminders")] == ["Uni"]


@pytest.mark.parametrize(
    ("setting", "code"), [('hidden_calendars = ["Uni"]', "not_found"), ("read_only = true", "read_only")]
)
def test_settings_are_obeyed(world, uni, setting, code):
    world.configure(setting)
    rcc = world.connect()
    rcc.error(code, "delete_calendar", **DELETE)
    rcc.error(code, "update_calendar", calendar="Uni", title="Mine")


def test_an_event_centuries_ahead_is_found_and_comes_back(world, uni):
    alone = world.store.add_calendar("Later")
    world.store.put(*(world.event(each, "Capsule", "2300-01-01") for each in (uni, alone)))
    rcc = world.connect()
    assert "holds 1 events" in rcc.error("invalid_argument", "delete_calendar", calendar="Later")["message"]
    assert rcc.data("delete_calendar", **DELETE)["event_count"] == 4
    rcc.data("undo")
    assert len(rcc.data("search_events", text="Capsule", from_="2300-01-01", to="2300-01-01")) == 2


@pytest.mark.helpers("swift")
def test_a_calendar_that_cannot_be_searched_in_time_is_left_alone(world, uni, monkeypatch):
    monkeypatch.setattr("rcc.writes.calendars.contents._SHARE_OF_TIMEOUT", 0)
    rcc = world.connect()
    assert "repeats too much" in rcc.error("unsupported", "delete_calendar", **DELETE)["message"]
    assert "Uni" in calendars(rcc)
