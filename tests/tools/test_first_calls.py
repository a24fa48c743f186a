"""Everyday requests, and the first call for each that a model wrote from the tool list alone."""

import json
from pathlib import Path

import pytest

CALLS = json.loads(Path(__file__).with_name("first_calls.json").read_text())
# What each reply must hold, in the same order.
ANSWERS = [
    '"title":"Dentist"',
    '"date":"2027-03-14"',
    '"start_local":"2027-03-03T12:00:00+01:00"',
    '"start_local":"2027-03-05T12:30:00+01:00"',
    '"due":"2027-03-02T09:00:00+01:00"',
    '"title":"Bread","list":"Groceries"',
    '"end_local":"2027-03-01T17:00:00+01:00"',
    '"next_occurrences":["2027-03-01T09:00:00+01:00","2027-03-02T09:00:00+01:00","2027-03-04T09:00',
    '"next_occurrences":["2027-03-08T10:00:00+01:00","2027-03-09T10:00',
    '"completed":true',
    '"start_local":"2027-04-10T11:00:00+02:00"',
    '"title":"Pay the rent"',
    '"end_date":"2027-03-29"',
    '"next_occurrences":["2027-03-02T07:00:00+01:00","2027-03-04T07:00',
    '"total_minutes":1200',
    '"deleted":true',
    "2027-03-02T08:00:00+01:00",
    '"start_local":"2027-03-02T15:00:00+01:00"',
    '"due":"2027-03-04T14:00:00+01:00"',
    '"title":"Design review"',
    "2027-03-07T19:00:00+01:00",
]


@pytest.mark.helpers("folder")
@pytest.mark.parametrize(
    ("call", "answer"), list(zip(CALLS, ANSWERS, strict=True)), ids=[call["tool"] for call in CALLS]
)
def test_the_first_call_is_right(world, call, answer):
    world.store.add_calendar("Groceries", holds=("reminder",))
    world.store.put(
        world.event(world.work, "Stand-up", "2027-02-01T09:00", rule="FREQ=WEEKLY;BYDAY=MO,TU,WE,TH,FR"),
        world.event(world.work, "Dentist", "2027-03-01T14:00"),
        world.event(world.work, "Design review", "2027-03-02T11:00", notes="Draft"),
        world.event(world.work, "Haircut", "2027-04-10T11:00"),
        world.reminder(world.tasks, "Pay the rent", "2027-02-28"),
        world.reminder(world.tasks, "Submit report", "2027-03-02T14:00"),
    )
    rcc = world.connect()
    rcc.reply("create_event", title="Just made", start="2027-05-01")
    result = rcc.result(call["tool"], call["arguments"])
    assert (result.is_error, answer in result.content[0].text) == (False, True), result.content[0].text
    assert "Draft" not in result.content[0].text
