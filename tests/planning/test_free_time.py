import pytest

from tests.support.client import codes
from tests.support.people import invited


def times(data):
    return [(slot["start_local"][5:16], slot["end_local"][11:16]) for slot in data["slots"]]


def test_leave_blocks_and_what_was_ignored_is_named(world):
    world.store.put(
        world.event(world.work, "Leave", "2027-03-02", "2027-03-04", availability="busy"),
        world.event(world.work, "Standup", "2027-03-01T09:00", rule="FREQ=DAILY", **invited("declined")),
        world.event(world.work, "Holiday", "2027-03-05", availability="free"),
        world.event(world.work, "Evening talk", "2027-03-05T19:00", availability="free"),
    )
    data = world.connect().data("find_free_time")
    assert times(data) == [("03-01T09:00", "17:00"), ("03-05T09:00", "17:00")]
    assert [(each["title"], each["reason"], each.get("occurrences")) for each in data["ignored"]] == [
        ("Holiday", "all_day", None),
        ("Standup", "declined", 5),
    ]


def test_a_buffer_reaches_in_from_outside_the_range(world):
    world.store.put(
        world.event(world.work, "Before", "2027-03-01T09:00"),
        world.event(world.work, "After", "2027-03-01T12:00"),
    )
    data = world.connect().data("find_free_time", from_="today 10:00", to="today 12:00", buffer_minutes="15")
    assert times(data) == [("03-01T10:15", "11:45")]


@pytest.mark.parametrize(
    "zone", ["America/New_York", [{"time_zone": "America/New_York"}], '["America/New_York 9:00-17:00"]']
)
def test_another_zone_whose_clocks_change_first(world, zone):
    data = world.connect().data("find_free_time", from_="2027-03-12", to="2027-03-15", also_in=zone)
    assert times(data) == [("03-12T15:00", "17:00"), ("03-15T14:00", "17:00")]
    assert data["slots"][1]["also_in"] == {"America/New_York": "Mon 09:00-12:00"}


def test_no_slots_says_why_if_the_calendar_is_not_the_cause(world):
    world.set_now("2027-03-01T14:37:10")
    client = world.connect()
    assert times(client.data("find_free_time", window="today")) == [("03-01T14:40", "17:00")]
    for arguments, cause in [
        ({"window": "yesterday"}, "past"),
        ({"from_": "2027-03-06", "to": "2027-03-07"}, "Pass working_hours or days"),
        ({"also_in": "America/Los_Angeles"}, "zones"),
    ]:
        reply = client.reply("find_free_time", **arguments)
        assert (reply["data"]["slots"], codes(reply)) == ([], ["no_working_hours"])
        assert cause in reply["warnings"][0]["message"]
    assert (
        len(client.data("find_free_time", from_="2027-03-06", to="2027-03-07", days=["Saturday"])["slots"])
        == 1
    )


def test_a_long_range_goes_on_from_where_it_was_cut(world):
    world.store.put(world.event(world.work, "Lunch", "2027-03-01T12:00", rule="FREQ=DAILY"))
    client, year = world.connect(), {"from": "2027-03-01", "to": "2027-07-04"}
    whole, slots = client.reply("find_free_time", **year, limit=200), []
    assert (len(whole["data"]["slots"]), "rest" in whole) == (180, False)
    while year:
        reply = client.reply("find_free_time", **year, limit=47)
        slots, year = slots + reply["data"]["slots"], reply.get("rest")
    assert slots == whole["data"]["slots"]


@pytest.mark.helpers("swift")
def test_ten_years_cost_what_the_first_slots_do(world):
    world.store.put(world.event(world.work, "Lunch", "2027-03-01T12:00", rule="FREQ=DAILY"))
    for tool, most in (("find_free_time", 40), ("get_agenda", 400)):
        limit = ', "limit": 5' * (tool == "find_free_time")
        assert world.run("call", tool, f'{{"to": "2037-03-01"{limit}}}').returncode == 0
        assert 0 < world.store.stats()["occurrences"] < most


@pytest.mark.helpers("folder")
@pytest.mark.parametrize(
    "arguments",
    [
        {"working_hours": "9-5"},
        {"days": ["someday"]},
        {"duration_minutes": 0},
        {"buffer_minutes": -5},
        {"also_in": "EST"},
        {"also_in": [" "]},
        {"also_in": {"time_zone": "Asia/Tokyo", "working_hours": "25:00-26:00"}},
    ],
)
def test_bad_arguments_are_refused(world, arguments):
    world.connect().error("invalid_argument", "find_free_time", **arguments)


def test_the_usual_hours_stay_on_the_users_clock_when_times_are_shown_in_another_zone(world):
    world.store.put(world.event(world.work, "Leave", "2027-03-03", availability="busy"))
    client, span = (
        world.connect(),
        {"from_": "2027-03-02", "to": "2027-03-03", "time_zone": "America/New_York"},
    )
    data = client.data("find_free_time", **span)
    assert (times(data), data["working_hours_zone"]) == ([("03-02T03:00", "11:00")], "Europe/Berlin")
    days = client.data("get_agenda", **span)["days"]
    assert [day["free"] for day in days] == [[{"start": "03:00", "end": "11:00", "minutes": 480}], []]
    there = client.data("find_free_time", **span, working_hours="09:00-17:00")
    assert (times(there), "working_hours_zone" in there) == ([("03-02T09:00", "17:00")], False)


@pytest.mark.helpers("folder")
def test_days_as_people_write_them(world):
    client = world.connect()
    for given, meant in [
        ("Weekends", "sat sun"),
        ("Mon - Wed", "mon tue wed"),
        ("fri–mon", "mon fri sat sun"),
        (["tuesday thu", "SA, su"], "tue thu sat sun"),
    ]:
        assert client.data("find_free_time", days=given)["days"] == meant.split()
    for given in ("mon-", "mon,,tue", [" "], "mon-someday"):
        client.error("invalid_argument", "find_free_time", days=given)
