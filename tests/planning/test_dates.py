import pytest

from tests.support.client import codes

pytestmark = pytest.mark.helpers("folder")


def test_dates(world):
    world.set_now("2027-03-04T23:30")  # a Thursday
    client = world.connect()
    for arguments, expected in [
        ({}, "Thursday 2027-03-04"),
        ({"time_zone": "Asia/Tokyo"}, "Friday 2027-03-05"),
        ({"weekday": "Thursday"}, "Thursday 2027-03-04"),
        ({"weekday": "thu", "add_days": 1}, "Thursday 2027-03-11"),
        ({"base": "next_week", "weekday": "tue"}, "Tuesday 2027-03-09"),
        ({"add_weeks": "-2", "add_days": 1}, "Friday 2027-02-19"),
        ({"add_months": 1, "weekday": "FR", "nth": -1}, "Friday 2027-04-30"),
        ({"base": "2027-11-30", "weekday": "thu", "nth": 4}, "Thursday 2027-11-25"),
        ({"add_months": 11, "nth": -1}, "Tuesday 2028-02-29"),
        ({"base": "2027-03-08T23:30Z"}, "Tuesday 2027-03-09"),
    ]:
        assert "{weekday} {date}".format(**client.data("resolve_date", **arguments)) == expected, arguments
    reply = client.reply("resolve_date", base="2027-01-31", add_months=1)
    assert (reply["data"]["date"], reply["data"]["days_from_today"], codes(reply)) == (
        "2027-02-28",
        -4,
        ["end_of_month"],
    )


def test_instants_keep_the_wall_clock_across_a_change(world):
    client = world.connect()
    assert (
        client.data("resolve_date", base="2027-03-27T09:00", add_days=1)["instant"]
        == "2027-03-28T09:00:00+02:00"
    )
    assert client.data("resolve_date", base="2027-10-31T02:30+01:00")["utc"] == "2027-10-31T01:30:00Z"
    there = client.data("resolve_date", base="2027-03-15", time="18:00", time_zone="America/Los_Angeles")
    assert (there["local"], there["local_weekday"]) == ("2027-03-16T02:00:00+01:00", "Tuesday")


def test_what_does_not_exist_is_refused(world):
    client = world.connect()
    for arguments in [
        {"base": "2027-02-01", "weekday": "fri", "nth": 5},
        {"base": "2027-03-28", "time": "02:30"},
        {"base": "2027-10-30T02:30", "add_days": 1},
        {"base": "Tue 2027-03-08"},
        {"time": "13pm"},
        {"add_days": 10**30},
        {"add_months": -(10**9)},
    ]:
        client.error("invalid_datetime", "resolve_date", **arguments)
