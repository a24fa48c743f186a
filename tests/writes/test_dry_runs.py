"""A dry run says what the real call then does."""

import pytest

from tests.support.client import codes


@pytest.fixture
def rcc(world):
    world.add_defaults()
    return world.connect()


def outcomes(rcc, tool, *fields, **arguments):
    """Each item's fields or error code, which must be the same in the dry run and the real call."""
    previewed, real = (
        [
            each["error"]["code"] if "error" in each else [each["item"].get(name) for name in fields]
            for each in rcc.envelope(tool, dry_run=dry_run, brief=True, **arguments)["data"]
        ]
        for dry_run in (True, False)
    )
    assert previewed == real
    return real


@pytest.fixture
def locators(rcc):
    rcc.data("create_event", title="Sync", start="2027-03-01T10:00", recurrence="FREQ=WEEKLY")
    return [row["locator"] for row in rcc.data("list_events", window="this_month")]


def test_an_occurrence_is_previewed_after_the_edit_of_its_series(rcc, locators):
    one = {"recurrence_scope": "this_occurrence", "location": "Room 4"}
    items = [
        {"id": locators[0], "recurrence_scope": "all", "shift": "+1d", "title": "Review"},
        {"id": locators[1], **one},
        {"id": "Review", "on": "2027-03-16", **one},
    ]
    assert outcomes(rcc, "update_events", "title", "start", items=items)[1:] == [
        "not_found",
        ["Review", "Tue 2027-03-16 10:00"],
    ]


def test_a_series_is_previewed_with_the_exceptions_that_the_batch_makes(rcc, locators):
    items = [
        {"id": locators[1], "recurrence_scope": "this_occurrence", "title": "Retro"},
        {"id": locators[0], "recurrence_scope": "all", "recurrence": "FREQ=WEEKLY;INTERVAL=2"},
    ]
    assert outcomes(rcc, "update_events", "title", items=items) == [["Retro"], "unsupported"]


def test_an_occurrence_is_gone_once_its_series_would_be(rcc, locators):
    items = [
        {"id": locators[0], "recurrence_scope": "all"},
        {"id": locators[1], "recurrence_scope": "this_occurrence"},
    ]
    assert outcomes(rcc, "delete_events", "title", items=items) == [["Sync"], "not_found"]


def test_a_reminder_is_found_by_the_title_that_it_would_have(rcc):
    rcc.data("create_reminder", title="Milk")
    items = [{"id": "Milk", "title": "Oats"}, {"id": "Milk", "due": "fri"}, {"id": "Oats", "due": "fri"}]
    assert outcomes(rcc, "update_reminders", "title", items=items) == [["Oats"], "not_found", ["Oats"]]


def test_a_previewed_state_does_not_count_as_read(rcc):
    made = rcc.data("create_reminder", title="Milk")
    assert outcomes(rcc, "complete_reminders", "completed", ids=[made["id"]] * 2) == [[True], [True]]


def test_a_repeating_reminder_that_is_named_twice_would_be_completed_once(rcc):
    made = rcc.data("create_reminder", title="Pills", due="2027-03-01", recurrence="FREQ=DAILY")
    first, second = rcc.data("complete_reminders", ids=["Pills", made["id"]], dry_run=True)
    assert (first["item"]["next"]["due"], codes(second)) == ("2027-03-02", ["unchanged"])


@pytest.mark.helpers("swift")
def test_an_undo_is_previewed_with_its_list_after_a_sync(world, rcc):
    rcc.data("create_reminder", title="Milk")
    rcc.data("update_reminder", id="Milk", title="Oats")
    world.store.resync()
    assert rcc.data("undo", dry_run=True)["items"][0]["item"]["list"] == "Tasks"
