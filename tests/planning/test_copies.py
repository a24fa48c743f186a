"""Which events at one time are one meeting."""

import pytest

from tests.support.people import invited

AT, ZOOM = "2027-03-01T10:00", "https://zoom.us/j/"
ANA = invited("accepted", "Ana")


@pytest.mark.parametrize(
    ("same_calendar", "one", "other", "meetings"),
    [
        (True, {**ANA, "url": f"{ZOOM}1"}, {**invited("accepted", "Ben"), "url": f"{ZOOM}2"}, 2),
        (True, {}, {}, 2),
        (False, ANA, invited("accepted", "Ben"), 2),
        (False, {"url": f"{ZOOM}1"}, {"notes": f"Join at {ZOOM}2"}, 2),
        (False, {"notes": "First candidate"}, {"notes": "Second candidate"}, 2),
        (False, {**ANA, "notes": "Bring  the CV\n"}, {**ANA, "notes": "Bring the CV"}, 1),
        (False, {**ANA, "url": f"{ZOOM}1", "location": "Room 1"}, {}, 1),
    ],
)
def test_copies_merge_only_across_calendars_and_if_nothing_tells_them_apart(
    world, same_calendar, one, other, meetings
):
    world.add_defaults()
    second = world.work if same_calendar else world.store.add_calendar("Team")
    world.store.put(
        world.event(world.work, "Interview", AT, **one),
        world.event(second, "Interview", AT, rule="FREQ=WEEKLY", **other),
    )
    rcc = world.connect()
    agenda = rcc.data("get_agenda")
    assert (len(agenda["days"][0]["events"]), len(agenda["conflicts"])) == (meetings, meetings - 1)
    assert rcc.data("summarize_time", window="today")["events"] == meetings
    assert len(rcc.data("preview_automation", trigger="conflicting_events")["matches"]) == meetings - 1


def test_each_of_two_interviews_merges_with_its_own_copy(world):
    calendars = world.work, world.store.add_calendar("Team")
    world.store.put(
        *(
            world.event(each, "Interview", AT, **invited("accepted", guest))
            for each in calendars
            for guest in ("Ana", "Ben")
        )
    )
    rcc = world.connect()
    rows = rcc.data("get_agenda")["days"][0]["events"]
    pairs = [(row["id"], *(copy["id"] for copy in row["also_in"])) for row in rows]
    hosts = [[rcc.data("get_event", id=id)["organizer"]["name"] for id in pair] for pair in pairs]
    assert sorted(hosts) == [["Ana", "Ana"], ["Ben", "Ben"]]
