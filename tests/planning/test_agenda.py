import json
from datetime import date, timedelta

import pytest
from msgspec.structs import replace

from tests.support.client import codes
from tests.support.people import invited


def titles(rows):
    return [row["title"] for row in rows]


def seed_full_day(world):
    events = [
        world.event(
            world.work,
            f"Quarterly planning review, part {n}",
            f"2027-03-01T{8 + n:02}:00",
            f"2027-03-01T{8 + n + (n == 3):02}:30",
            location="Room 4.12, main building",
            rule="FREQ=WEEKLY" if n % 2 else None,
        )
        for n in range(10)
    ]
    due = [
        world.reminder(world.tasks, f"Send the signed form to payroll {n}", f"2027-03-01T1{n}:00")
        for n in range(5)
    ]
    late = [
        world.reminder(world.tasks, f"Renew the parking permit {n}", f"2027-01-{n + 1:02}", priority=1)
        for n in range(30)
    ]
    world.store.put(*events, *due, *late)
    return events, due


def test_a_full_day_is_one_call_of_at_most_4_kb(world):
    seed_full_day(world)
    text = world.connect(process=True).result("get_agenda").content[0].text
    data = json.loads(text)["data"]
    (day,) = data["days"]
    assert len(text.encode()) <= 4000
    assert (day["weekday"], len(day["events"]), len(day["reminders"])) == ("Monday", 10, 5)
    assert data["overdue"]["count"] == 30
    assert [each["due"] for each in data["overdue"]["items"]] == [f"2027-01-0{n}" for n in range(1, 6)]
    assert [(each["start"], each["end"]) for each in data["conflicts"]] == [("12:00", "12:30")]
    assert [each["start"] for each in day["events"] if each.get("conflict")] == ["11:00", "12:00"]


def test_every_row_can_be_edited_with_no_further_read(world):
    seed_full_day(world)
    client = world.connect()
    data = client.data("get_agenda")
    for row in data["days"][0]["events"]:
        target = (
            {"id": row["id"]}
            if "id" in row
            else {"locator": row["locator"], "recurrence_scope": "this_occurrence"}
        )
        client.data("update_event", **target, title=row["title"] + "!")
    for row in data["days"][0]["reminders"] + data["overdue"]["items"]:
        client.data("complete_reminder", id=row["id"])
    today, next_monday = client.data("get_agenda", from_="2027-03-01", to="2027-03-08")["days"][::7]
    assert titles(today["events"]) == [title + "!" for title in titles(data["days"][0]["events"])]
    assert [title[-1] for title in titles(next_monday["events"])] == list("13579")
    assert today["reminders"] == []
    assert client.data("get_agenda")["overdue"]["count"] == 25


def test_a_write_from_a_row_that_has_changed_since_is_a_conflict(world):
    events, due = seed_full_day(world)
    client = world.connect()
    (day,) = client.data("get_agenda")["days"]
    world.store.put(replace(events[0], title="Renamed"), replace(due[0], title="Renamed"))
    client.error("conflict", "delete_event", id=day["events"][0]["id"])
    client.error("conflict", "delete_reminder", id=day["reminders"][0]["id"])


def test_declined_canceled_free_and_duplicate_meetings_do_not_conflict(world):
    other, at = world.store.add_calendar("Team", account="Google"), "2027-03-01T10:00"
    world.store.put(
        world.event(world.work, "Review", at, **invited("pending")),
        world.event(other, "review", at, **invited("pending")),
        world.event(world.work, "Declined", at, **invited("declined")),
        world.event(other, "Declined", at, **invited("declined")),
        world.event(world.work, "Canceled", at, status="canceled"),
        world.event(world.work, "Webinar", "2027-03-01T10:30", availability="free"),
        world.event(world.work, "Next", "2027-03-01T11:00"),
        world.event(world.work, "Birthday", "2027-03-01", availability="free"),
    )
    data = world.connect().data("get_agenda")
    birthday, review, webinar, _ = data["days"][0]["events"]
    assert (data["conflicts"], data["omitted"]) == ([], {"declined": 1, "canceled": 1})
    assert {review["calendar"], *(each["calendar"] for each in review["also_in"])} == {"Work", "Team"}
    assert (review["my_status"], webinar["availability"], birthday["all_day"]) == ("pending", "free", True)
    assert data["days"][0]["free"] == [
        {"start": "09:00", "end": "10:00", "minutes": 60},
        {"start": "12:00", "end": "17:00", "minutes": 300},
    ]


def test_namesakes_in_different_places_conflict(world):
    other = world.store.add_calendar("Team")
    world.store.put(
        world.event(world.work, "Interview", "2027-03-01T10:00", location="Room 1"),
        world.event(other, "Interview", "2027-03-01T10:00", location="Room 2"),
        world.event(other, "Interview", "2027-03-01T10:00"),
    )
    data = world.connect().data("get_agenda")
    assert sorted(each.get("location", "") for each in data["days"][0]["events"])[-1] == "Room 2"
    assert [len(each["events"]) for each in data["conflicts"]] == [2]


def test_long_events_are_under_each_day_with_their_true_ends(world):
    world.store.put(
        world.event(world.work, "Flight", "2027-03-01T22:00", "2027-03-02T07:00"),
        world.event(world.work, "Late", "2027-03-02T23:00", "2027-03-03T00:00"),
        world.event(world.work, "Fair", "2027-02-27", "2027-03-02", availability="free"),
    )
    days = world.connect().data("get_agenda", from_="2027-03-01", to="2027-03-03")["days"]
    assert [
        [(each.get("start"), each.get("end", each.get("end_date"))) for each in day["events"]] for day in days
    ] == [
        [(None, "2027-03-02"), ("22:00", "2027-03-02T07:00")],
        [(None, "2027-03-02"), ("2027-03-01T22:00", "07:00"), ("23:00", "24:00")],
        [],
    ]


def test_reminders_late_in_the_evening(world):
    world.set_zone("America/Sao_Paulo")
    world.set_now("2027-03-09T22:00")
    dues = ["2027-03-07", "2027-03-09", "2027-03-09T21:00", "2027-03-09T23:00", "2027-03-10", None]
    world.store.put(
        *(world.reminder(world.tasks, str(due), due) for due in dues),
        world.reminder(world.tasks, "Done", "2027-03-09", completed=True),
    )
    data = world.connect().data("get_agenda")
    assert [
        (each["title"], each.get("due"), each.get("overdue")) for each in data["days"][0]["reminders"]
    ] == [
        ("2027-03-09", None, None),
        ("2027-03-09T21:00", "21:00", True),
        ("2027-03-09T23:00", "23:00", None),
    ]
    assert (data["overdue"]["count"], titles(data["overdue"]["items"])) == (1, ["2027-03-07"])


@pytest.mark.parametrize("zone", ["Pacific/Kiritimati", "America/Adak"])
def test_days_keep_their_dates_in_a_far_zone(world, zone):
    world.set_zone("Pacific/Pago_Pago" if "Kiri" in zone else "Pacific/Kiritimati")
    days = ["2027-03-04", "2027-03-05", "2027-03-06"]
    world.store.put(*(world.event(world.work, day, day) for day in days))
    world.store.put(*(world.reminder(world.tasks, day, day) for day in days))
    (day,) = world.connect().data("get_agenda", from_=days[1], time_zone=zone)["days"]
    assert titles(day["events"]) == titles(day["reminders"]) == [days[1]]


def test_a_long_agenda_is_cut_between_days_and_says_how_to_go_on(world):
    world.store.put(
        *(
            world.event(world.work, f"Daily {n}", f"2027-03-01T{8 + n:02}:00", rule="FREQ=DAILY")
            for n in range(12)
        )
    )
    client, span, days, calls = world.connect(), {"from": "2027-03-01", "to": "2027-06-30"}, [], 0
    while span:
        text = client.result("get_agenda", span).content[0].text
        reply, calls = json.loads(text), calls + 1
        assert len(text.encode()) < 48_000
        days += reply["data"]["days"]
        if span := reply.get("rest"):
            assert span["from"] == reply["range"]["to"]
            assert span["from"] in reply["warnings"][0]["message"]
    assert calls > 2
    assert [day["date"] for day in days] == [str(date(2027, 3, 1) + timedelta(days=n)) for n in range(122)]
    assert {len(day["events"]) for day in days} == {12}


def test_a_day_too_big_for_a_reply_counts_what_it_leaves_out(world):
    times = ["2027-03-01T09:00"] * 649 + ["2027-03-01T16:00"]
    world.store.put(*(world.event(world.work, f"{n} {'長' * 60}", at) for n, at in enumerate(times)))
    text = world.connect().result("get_agenda", {"window": "next_7_days"}).content[0].text
    reply = json.loads(text)
    (day,) = reply["data"]["days"]
    assert len(text.encode()) < 48_000
    assert len(day["events"]) + day["left_out"]["events"] == 650
    assert day["free"] == [{"start": "10:00", "end": "16:00", "minutes": 360}]
    assert reply["data"]["conflicts"][0]["more_events"] == 639
    assert reply["rest"]["from"].startswith("2027-03-02T00:00")


def test_filters_and_toolsets(world):
    home = world.store.add_calendar("Home")
    world.store.put(
        world.event(world.work, "Review", "2027-03-01T10:00"),
        world.event(home, "Dentist", "2027-03-01T10:00"),
        world.reminder(world.tasks, "Pay", "2027-03-01"),
    )
    client = world.connect()
    assert titles(client.data("get_agenda", calendars="home")["days"][0]["events"]) == ["Dentist"]
    client.error("not_found", "get_agenda", calendars="Hoem")
    world.configure('toolsets = ["reminders"]')
    reply = client.reply("get_agenda")
    assert (set(reply["data"]["days"][0]), codes(reply)) == ({"date", "weekday", "reminders"}, [])
    client.error("unsupported", "find_free_time")
    world.configure('toolsets = ["calendar"]')
    assert "Pay" not in str(client.reply("get_agenda"))


@pytest.mark.parametrize("places", [(None, "Room 1"), ("Room 1", None)])
def test_a_meeting_in_two_calendars_keeps_the_place_that_one_copy_gives(world, places):
    homes = world.work, world.store.add_calendar("Home")
    world.store.put(
        *(
            world.event(home, "Review", "2027-03-01T10:00", location=place)
            for home, place in zip(homes, places, strict=True)
        )
    )
    (event,) = world.connect().data("get_agenda")["days"][0]["events"]
    assert event["location"] == "Room 1"
