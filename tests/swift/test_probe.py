"""The Swift helper's probe of EventKit's behaviours."""

import pytest

from rcc.wire import calls as c
from tests.support.standin import BEHAVIOURS
from tests.support.swift_helper import (
    scan,
    titles,
)

pytestmark = pytest.mark.helpers("swift")


@pytest.mark.parametrize("turn", range(3))
def test_the_probe_tells_the_behaviours_apart_and_leaves_only_what_was_there(world, helper, turn):
    behaviour = {name: values[turn % len(values)] for name, values in BEHAVIOURS.items()}
    world.store.set_behaviours(**behaviour)
    world.store.put(world.event(world.work, "Mine", "2041-03-04T11:00"), world.reminder(world.tasks, "Mine"))
    observations = {seen.name: seen for seen in helper(c.Probe(calendar_id=world.work, list_id=world.tasks))}
    assert [seen for seen in observations.values() if seen.observed not in seen.assumed] == []
    assert {name: observations[name].observed for name in behaviour} == behaviour
    assert all(observations[name].assumed == BEHAVIOURS[name] for name in behaviour)
    assert titles(helper(scan(world, "2030-01-01", "2050-01-01"))) == ["Mine"]
    assert titles(helper(c.ScanReminders(calendar_ids=(world.tasks,)))) == ["Mine"]
