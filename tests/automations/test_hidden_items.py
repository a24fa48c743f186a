"""The log, once an item that it names is in a hidden calendar."""

from msgspec.structs import replace


def test_the_log_leaves_out_an_event_that_was_moved_to_a_hidden_calendar(world, rules):
    world.add_defaults()
    hidden = world.store.add_calendar("Private")
    world.configure('hidden_calendars = ["Private"]')
    event = world.event(world.work, "Oncology", "2027-03-01T10:00", external_id="uid")
    world.store.put(event, world.event(world.work, "Review", "2027-03-01T10:00"))
    rules.client.reply("update_event", id="Oncology", on="2027-03-01", location="Ward 3")
    for trigger in ("agenda", "conflicting_events"):
        rules.add(trigger)
        rules.run(trigger)
    assert str(rules.log()).count("Oncology") == 3
    world.store.remove(event.id)
    world.store.put(replace(event, calendar_id=hidden))
    assert ("Oncology" in str(rules.log()), "Review" in str(rules.log())) == (False, True)
