"""What each trigger finds at 08:00 on Monday 1 March, and what is announced."""

import pytest
from msgspec.structs import replace

from rcc.automations import runner
from rcc.errors import RccError
from tests.support.people import invited


def test_events_without_location(rules, world):
    def event(title, start="2027-03-01T10:00", **fields):
        return world.event(world.work, title, start, **fields)

    home = world.store.add_calendar("Home")
    world.store.put(
        event("Alone"),
        event("With Ana", "2027-03-02T23:30", notes="See https://example.com/doc", **invited("accepted")),
        event("In a room", location="Room 4"),
        event("Zoom", url="https://acme.zoom.us/j/123"),
        event("Teams", notes="x" * 9000 + " <https://teams.microsoft.com/l/meetup-join/19>"),
        event("Meet", location="meet.google.com/abc-defg-hij"),
        event("Copied"),
        world.event(home, "Copied", "2027-03-01T10:00", location="Cafe"),
        event("Declined", **invited("declined")),
        event("Canceled", status="canceled"),
        event("All day", "2027-03-01"),
        event("Over", "2027-03-01T06:00"),
        event("Wednesday", "2027-03-03T00:00"),
    )
    assert rules.titles("events_without_location") == ["Alone", "With Ana"]
    assert rules.titles("events_without_location", days_ahead=0) == ["Alone"]
    assert rules.titles("events_without_location", only_with_attendees=True) == ["With Ana"]
    assert rules.titles("events_without_location", calendars="Home") == []
    # In Los Angeles it is still Sunday, for another hour.
    assert rules.titles("events_without_location", time_zone="America/Los_Angeles") == ["Alone"]


def test_back_to_back_and_conflicting_events(rules, world):
    def event(title, start, end, calendar=None, **fields):
        return world.event(
            calendar or world.work, title, f"2027-03-01T{start}", f"2027-03-01T{end}", **fields
        )

    world.store.put(
        event("A", "09:00", "10:00"),
        event("A", "09:00", "10:00", world.store.add_calendar("Home")),
        event("B", "10:00", "11:00"),
        event("C", "11:05", "12:00"),
        event("D", "12:10", "13:00"),
        event("E", "12:30", "13:30"),
        event("Free", "13:30", "14:00", availability="free"),
        event("Declined", "09:30", "10:00", **invited("declined")),
    )
    assert rules.titles("back_to_back_events") == ["A / B (no gap)", "B / C (5 min apart)"]
    assert rules.titles("back_to_back_events", min_gap_minutes=0) == ["A / B (no gap)"]
    assert rules.titles("conflicting_events") == ["D / E (overlap)"]


def test_an_unanswered_series_is_one_invitation_and_is_announced_once(rules, world):
    world.store.put(
        world.event(world.work, "Daily", "2027-03-01T10:00", rule="FREQ=DAILY", **invited("pending")),
        world.event(world.work, "Maybe", "2027-03-02T10:00", **invited("tentative")),
        world.event(world.work, "Off", "2027-03-02T12:00", status="canceled", **invited("pending")),
        world.event(world.work, "Mine", "2027-03-02T14:00"),
    )
    rules.add("unanswered_invitations", name="Invitations", every_minutes=60)
    rules.tick("2027-03-01T09:00")
    rules.tick("2027-03-02T09:00")
    assert rules.banners == [("Invitations", "1 invitation has no answer\nToday 10:00 Daily")]


def test_reminder_triggers_and_the_agenda(rules, world):
    world.store.put(
        world.reminder(world.tasks, "Yesterday", "2027-02-28"),
        world.reminder(world.tasks, "Today", "2027-03-01"),
        world.reminder(world.tasks, "At seven", "2027-03-01T07:00"),
        world.reminder(world.tasks, "Tomorrow", "2027-03-02"),
        world.reminder(world.tasks, "Undated"),
        rules.done("Old", 31),
        rules.done("Older", 90),
        rules.done("Recent", 29),
        world.event(world.work, "Standup", "2027-03-01T10:00"),
    )
    late = ["Yesterday (overdue)", "At seven (overdue)"]
    assert rules.titles("overdue_reminders") == late
    assert set(rules.titles("overdue_reminders", days_ahead=1)) == {*late, "Today (due)", "Tomorrow (due)"}
    assert rules.titles("completed_reminders", lists="Tasks") == ["Older", "Old"]
    assert rules.titles("agenda") == ["Standup", "Today (due)", *late]
    world.configure('toolsets = ["calendar", "automations"]')
    assert rules.titles("agenda") == ["Standup"]
    rules.client.error("unsupported", "preview_automation", trigger="overdue_reminders")


def test_a_frequent_rule_announces_only_news_and_a_daily_one_everything(rules, world):
    def heard(when):
        rules.banners.clear()
        rules.tick(when)
        return dict(rules.banners)

    review = world.event(world.work, "Review", "2027-03-02T15:00")
    world.store.put(review)
    rules.add("events_without_location", name="Often", every_minutes=15)
    rules.add("events_without_location", name="Daily")
    first = "1 event has no location\nTue 2 Mar 15:00 Review"
    assert heard("2027-03-01T09:00") == {"Often": first, "Daily": first}
    world.store.touch(review.id)
    assert heard("2027-03-01T09:15") == {}
    world.store.put(world.event(world.work, "Call", "2027-03-01T12:00"))
    assert heard("2027-03-01T09:30") == {"Often": "2 events have no location, 1 new\nToday 12:00 Call"}
    assert list(heard("2027-03-02T09:00")) == ["Daily"]
    world.store.put(replace(review, timing=world.timing("2027-03-02T16:00")))
    assert heard("2027-03-02T09:15") == {"Often": "1 event has no location\nToday 16:00 Review"}


@pytest.mark.helpers("folder")
def test_a_notification_that_failed_is_logged_and_is_still_news(rules, world, monkeypatch):
    def refuse(title, body):
        raise RccError("timeout", "No answer.")

    world.store.put(world.reminder(world.tasks, "Bins", "2027-02-01"))
    rules.add("overdue_reminders", every_minutes=15)
    with monkeypatch.context() as patch:
        patch.setattr(runner, "notify", refuse)
        (row,) = rules.tick("2027-03-01T08:15")
    assert (row["notification"], row["found"]) == (
        "failed",
        [{"at": "2027-02-01", "title": "Bins (overdue)"}],
    )
    assert rules.tick("2027-03-01T08:30")[0]["notification"] == "sent"


@pytest.mark.helpers("folder")
def test_a_partial_read_never_passes_for_an_empty_calendar(rules, world):
    (world.store.path / world.work / "broken.ics").write_text(
        "BEGIN:VCALENDAR\nBEGIN:VEVENT\nUID:x\nDTSTART:never"
    )
    rules.add("conflicting_events", every_minutes=15)
    assert rules.tick("2027-03-01T08:15")[0]["incomplete"] and rules.tick("2027-03-01T08:30")[0]["incomplete"]
    assert [body for _, body in rules.banners] == ["Some items could not be read. Run: rcc doctor"]


@pytest.mark.helpers("folder")
def test_item_text_leaves_the_state_after_seven_days(rules, world):
    def stored():
        return b"".join(path.read_bytes() for path in world.home.glob("state.sqlite3*"))

    world.store.put(world.reminder(world.tasks, "Zanzibar", "2027-02-01"))
    rules.add("overdue_reminders", enabled=False)
    rules.run("overdue_reminders")
    assert b"Zanzibar" in stored()
    world.set_now("2027-03-08T08:15")
    assert rules.cli("run") == ""
    assert b"Zanzibar" not in stored()
    assert rules.log()[0]["matches"] == 1
