"""The Swift helper's probe of EventKit's behaviours."""

import pytest

from rcc.wire import calls as c
from tests.support.standin import BEHAVIOURS
from tests.support.swift_helper import (
    scan,
    titles,
)

pytestmark = pytest.mark.helpers("swift")


def test_the_probe_tells_the_behaviours_apart_and_leaves_only_what_was_there(world, helper, behaviour):
    world.store.put(world.event(world.work, "Mine", "2041-03-04T11:00"), world.reminder(world.tasks, "Mine"))
    observations = {seen.name: seen for seen in helper(c.Probe(calendar_id=world.work, list_id=world.tasks))}
    assert [seen for seen in observations.values() if seen.observed not in seen.assumed] == []
    # These take a second calendar or list.
    del behaviour["move_changes"], behaviour["reminder_account_move"]
    if behaviour["all_day_end"] == "next_midnight":
        behaviour["written_midnight_end"] = "exclusive"
    assert {name: observations[name].observed for name in behaviour} == behaviour
    assert all(observations[name].assumed == BEHAVIOURS[name] for name in behaviour)
    assert titles(helper(scan(world, "2030-01-01", "2050-01-01"))) == ["Mine"]
    assert titles(helper(c.ScanReminders(calendar_ids=(world.tasks,)))) == ["Mine"]
