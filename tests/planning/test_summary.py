import json

import pytest

from rcc.wire.records import Person
from tests.support.people import invited


def test_overlaps_and_copies_count_once(world):
    home = world.store.add_calendar("Home")
    world.store.put(
        world.event(world.work, "Review", "2027-03-01T10:00", **invited("accepted", "Ana", "Ben")),
        world.event(home, "Review", "2027-03-01T10:00"),
        world.event(world.work, "review", "2027-03-01T10:30", **invited("accepted", "Ana")),
        world.event(home, "Night shift", "2027-03-06T22:00", "2027-03-08T06:00"),
        world.event(world.work, "Declined", "2027-03-02T10:00", **invited("declined", "Cy")),
        world.event(world.work, "Leave", "2027-03-03", availability="busy"),
    )
    client = world.connect()

    def groups(by):
        data = client.data("summarize_time", group_by=by)
        assert (data["total_minutes"], data["events"]) == (90 + 26 * 60, 3)
        assert data["omitted"] == {"declined": 1, "all_day": 1}
        return [(each["name"], each["minutes"], each["events"]) for each in data["groups"]]

    assert groups("calendar") == [("Home", 27 * 60, 2), ("Work", 90, 2)]
    assert groups("attendee") == [("Ana", 90, 2), ("Ben", 60, 1)]
    assert groups("weekday") == [("Monday", 90, 2), ("Saturday", 120, 1), ("Sunday", 1440, 1)]
    assert groups("title") == [("Night shift", 26 * 60, 1), ("Review", 90, 2)]
    assert client.data("summarize_time", text="review")["total_minutes"] == 90
    assert client.data("summarize_time", limit=1)["other"] == {"groups": 1, "minutes": 90}


def test_a_year_of_3000_events_is_under_2_kb_and_loads_guests_once_a_series(world):
    series = 60
    world.store.put(
        *(
            world.event(
                world.work,
                f"週次の定例ミーティング {n} " * 5,
                f"2027-01-{4 + n % 5:02}T{7 + n // 5:02}:00",
                rule="FREQ=WEEKLY;COUNT=50",
                **invited("accepted", *(f"Colleague{n + k}" for k in range(8))),
            )
            for n in range(series)
        )
    )
    for by in ("calendar", "attendee", "weekday", "title"):
        text = world.run(
            "call", "summarize_time", json.dumps({"from": "2027-01-01", "to": "2027-12-31", "group_by": by})
        ).stdout
        data = json.loads(text)["data"]
        assert len(text.encode()) < 2000
        assert (data["events"], data["total_minutes"]) == (3000, 3000 * 60)
        if by == "title":
            assert len(data["groups"]) + data["other"]["groups"] == series
        if world.on_eventkit:
            assert 0 < world.store.stats()["lazy_loads"] <= series


@pytest.mark.helpers("folder")
def test_a_short_day_is_counted_in_real_minutes(world):
    world.store.put(world.event(world.work, "On call", "2027-03-28T00:00", "2027-03-29T00:00"))
    assert (
        world.connect().data("summarize_time", from_="2027-03-28", to="2027-03-28")["total_minutes"]
        == 23 * 60
    )


def test_a_month_is_billed_by_client_and_week(world):
    def with_(address):
        return {"attendees": (Person(email=address), Person(email="me@example.com", is_me=True))}

    world.store.put(
        world.event(world.work, "Call", "2027-02-02T10:00", rule="FREQ=WEEKLY", **with_("a@acme.example")),
        world.event(world.work, "Call", "2027-02-02T10:30", **with_("b@ACME.example")),
        world.event(world.work, "Launch", "2027-02-07T22:00", "2027-02-08T01:00", **with_("c@bolt.example")),
    )
    client = world.connect()

    def groups(**arguments):
        return client.data("summarize_time", window="last_month", **arguments)["groups"]

    def minutes(**arguments):
        return [(each["name"], each["minutes"]) for each in groups(**arguments)]

    assert {each["name"]: each["by_week"] for each in groups(group_by="domain", split_by="week")} == {
        "acme.example": {"2027-02-01": 90, "2027-02-08": 60, "2027-02-15": 60, "2027-02-22": 60},
        "bolt.example": {"2027-02-01": 120, "2027-02-08": 60},
    }
    assert minutes(group_by="week")[:2] == [("2027-02-01", 210), ("2027-02-08", 120)]
    assert minutes(group_by="day", attendee="bolt") == [("2027-02-07", 120), ("2027-02-08", 60)]
    assert minutes(group_by="month") == [("2027-02", 450)]


def test_role_leaves_out_time_spent_alone(world):
    world.store.put(
        world.event(world.work, "Focus", "2027-03-02T09:00", "2027-03-02T12:00"),
        world.event(world.work, "Review", "2027-03-02T14:00", **invited("accepted")),
    )
    assert world.connect().data("summarize_time", role=["host", "guest"])["total_minutes"] == 60


def test_a_limit_keeps_the_busiest_days(world):
    for day, end in ((1, "10:00"), (2, "12:00"), (3, "09:30"), (4, "13:00")):
        world.store.put(world.event(world.work, "Work", f"2027-03-0{day}T09:00", f"2027-03-0{day}T{end}"))
    groups = world.connect().data("summarize_time", group_by="day", limit=2)["groups"]
    assert [each["name"] for each in groups] == ["2027-03-02", "2027-03-04"]
