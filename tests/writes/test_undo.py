import json

import pytest
from msgspec.structs import replace

from rcc.wire.records import Alarm, Geo
from tests.support.client import codes
from tests.support.samples import GUESTS, ME, known_losses, march, on, seen, starts, weekly_sync
from tests.support.standin import BEHAVIOURS

DAY = 86_400
SERIES_EDITS = {
    "retitle all": ("update_event", 8, "all", {"title": "New"}),
    "retime all": ("update_event", 8, "all", {"start": "2027-03-09T11:00"}),
    "lengthen the rule": ("update_event", 1, "all", {"recurrence": "FREQ=WEEKLY;COUNT=7"}),
    "replace the rule": (
        "update_event",
        1,
        "all",
        {"recurrence": "FREQ=MONTHLY;COUNT=2", "discard_exceptions": True},
    ),
    "move all": ("update_event", 8, "all", {"calendar": "Home"}),
    "retitle later": ("update_event", 8, "this_and_future", {"title": "New"}),
    "retime later": ("update_event", 8, "this_and_future", {"start": "2027-03-08T11:00"}),
    "move later": ("update_event", 8, "this_and_future", {"calendar": "Home"}),
    "retime the last": ("update_event", 29, "this_and_future", {"start": "2027-03-29T11:00"}),
    "split at the moved": ("update_event", 22, "this_and_future", {"location": "Here"}),
    "stop repeating": ("update_event", 22, "this_and_future", {"clear": ["recurrence"]}),
    "edit the moved": ("update_event", 22, "this_occurrence", {"title": "New"}),
    "delete later": ("delete_event", 8, "this_and_future", {}),
    "delete all": ("delete_event", 29, "all", {}),
}
# Where each leaves the occurrences of 1, 8, 22 (moved to 14:00) and 29 March.
EXPECTED = {
    "retime all": ["03-02 11:00", "03-09 11:00", "03-22 14:00", "03-30 11:00"],
    "lengthen the rule": [
        "03-01 10:00",
        "03-08 10:00",
        "03-22 14:00",
        "03-29 10:00",
        "04-05 10:00",
        "04-12 10:00",
    ],
    "replace the rule": ["03-01 10:00", "04-01 10:00"],
    "retime later": ["03-01 10:00", "03-08 11:00", "03-22 14:00", "03-29 11:00"],
    "retime the last": ["03-01 10:00", "03-08 10:00", "03-22 14:00", "03-29 11:00"],
    "stop repeating": ["03-01 10:00", "03-08 10:00", "03-22 14:00"],
    "delete later": ["03-01 10:00"],
    "delete all": [],
}
NATIVE_SPLITS = ("retitle later", "retime later", "move later")
# Each other behaviour of EventKit, with the edits that it can affect.
OTHER_BEHAVIOURS = [
    (behaviour, value, name)
    for behaviour, names in {
        "split_exceptions": NATIVE_SPLITS,
        "split_count": ("retitle later", "retime the last", "delete later"),
        "undocumented_members": (
            "retime all",
            "replace the rule",
            "retime later",
            "stop repeating",
            "delete all",
        ),
    }.items()
    for value in BEHAVIOURS[behaviour][1:]
    for name in names
]


@pytest.fixture
def rcc(world):
    return world.connect()


def series_with_exceptions(world):
    sync = weekly_sync(world, notes="Agenda", alarms=(Alarm(offset=-600),))
    world.store.add_calendar("Home")
    world.store.cancel("sync", "20270315T090000Z")
    moved = world.timing("2027-03-22T14:00", "2027-03-22T14:30")
    world.store.put(replace(sync, rule=None, slot="20270322T090000Z", detached=True, timing=moved))


def edit_and_undo(world, rcc, name):
    tool, day, scope, fields = SERIES_EDITS[name]
    before, unmoved = seen(rcc, "recurrence"), starts(rcc)
    reply = rcc.reply(tool, locator=on(rcc, day), recurrence_scope=scope, **fields)
    copies = world.on_eventkit and name in ("split at the moved", "stop repeating")
    replaces = name in ("lengthen the rule", "replace the rule", "stop repeating")
    assert codes(reply) == ["replaced"] * replaces + ["copied"] * copies
    assert starts(rcc) == EXPECTED.get(name, unmoved), name
    assert seen(rcc, "recurrence") != before
    assert (known_losses(rcc.reply("undo")), seen(rcc, "recurrence")) == ([], before)


@pytest.mark.parametrize("name", SERIES_EDITS)
def test_a_series_edit_is_undone_with_its_exceptions(world, rcc, name):
    series_with_exceptions(world)
    before = seen(rcc)
    edit_and_undo(world, rcc, name)
    assert seen(rcc) == before


@pytest.mark.helpers("swift")
@pytest.mark.parametrize(("behaviour", "value", "name"), OTHER_BEHAVIOURS)
def test_under_every_behaviour_of_eventkit(world, rcc, behaviour, value, name):
    series_with_exceptions(world)
    world.store.set_behaviours(**{behaviour: value})
    edit_and_undo(world, rcc, name)


@pytest.mark.helpers("swift")
@pytest.mark.parametrize("name", ["retitle all", "retime later", "delete later", "delete all"])
def test_where_a_series_reads_as_starting_at_its_first_remaining_occurrence(world, rcc, name):
    series_with_exceptions(world)
    world.store.set_behaviours(cancelled_first="first_remaining")
    world.store.cancel("sync", "20270301T090000Z")
    tool, day, scope, fields = SERIES_EDITS[name]
    before = starts(rcc)
    rcc.reply(tool, locator=on(rcc, day), recurrence_scope=scope, **fields)
    assert starts(rcc) == EXPECTED.get(name, ["", *before])[1:]
    rcc.reply("undo")
    assert starts(rcc) == before


def test_one_occurrence_comes_back(world, rcc):
    weekly_sync(world)
    before = seen(rcc)
    rcc.reply("delete_event", locator=on(rcc, 15), recurrence_scope="this_occurrence")
    deletion = rcc.reply("undo")
    rcc.reply(
        "update_event",
        locator=on(rcc, 8),
        recurrence_scope="this_occurrence",
        start="2027-03-09T12:00",
        title="x",
    )
    edit = rcc.reply("undo")
    assert [(row["title"], row["start"], row["end"]) for row in seen(rcc)] == [
        (row["title"], row["start"], row["end"]) for row in before
    ]
    if world.on_eventkit:
        assert "marked as edited" in edit["warnings"][0]["message"]
        assert (seen(rcc)[2:], codes(deletion)) == (before[2:], [])
    else:
        assert (seen(rcc), codes(edit), codes(deletion)) == (before, [], [])


def test_undos_walk_back_and_an_undo_can_be_undone(world, rcc):
    world.add_defaults()
    states = [seen(rcc)]
    for tool, arguments in [
        ("create_event", {"title": "E", "start": "2027-03-02T10:00", "notes": "n", "alarms": [5]}),
        ("update_event", {"id": "E", "on": "tomorrow", "start": "2027-03-02", "clear": ["notes", "alarms"]}),
        ("create_reminder", {"title": "R", "due": "2027-03-02T10:00", "recurrence": "FREQ=DAILY;COUNT=3"}),
        ("complete_reminder", {"id": "R"}),
        ("update_reminder", {"id": "R", "due": "2027-03-09", "priority": "high", "clear": ["recurrence"]}),
        ("complete_reminder", {"id": "R"}),
        ("delete_event", {"id": "E", "on": "tomorrow"}),
    ]:
        last = rcc.reply(tool, **arguments)["operation_id"]
        states.append(seen(rcc))
    undone = rcc.reply("undo")["operation_id"]
    assert undone in rcc.error("conflict", "undo", operation_id=last)["message"]
    rcc.reply("undo", operation_id=undone)
    for state in reversed(states[1:]):
        assert seen(rcc) == state
        rcc.reply("undo")
    assert seen(rcc) == []
    rcc.error("not_found", "undo")


def test_a_map_pin_comes_back_with_its_location(world, rcc):
    world.store.put(
        world.event(world.work, "E", "2027-03-02T10:00", location="Old", geo=Geo(latitude=1.5, longitude=2.5))
    )
    rcc.reply("update_event", id="E", on="tomorrow", location="New")
    assert codes(rcc.reply("undo")) == []


def test_what_has_changed_since_is_left_alone_but_a_new_stamp_is_no_change(world, rcc):
    kept, edited = (world.reminder(world.tasks, title) for title in "ab")
    world.store.put(kept, edited)
    rcc.reply("update_reminders", items=[{"id": title, "notes": "ours"} for title in "ab"])
    world.store.touch(kept.id)
    world.store.put(replace(edited, notes="theirs"))
    reply = rcc.reply("undo")
    assert "partial_failure" in codes(reply)
    assert [each["error"]["code"] for each in reply["data"]["items"] if "error" in each] == ["conflict"]
    assert [row.get("notes") for row in seen(rcc)] == [None, "theirs"]


@pytest.mark.usefixtures("with_getters")
def test_a_deleted_list_comes_back_with_its_reminders(world, rcc):
    trips = world.store.add_calendar("Trips", holds=("reminder",), color="#112233")
    world.store.put(
        world.reminder(trips, "Pack", "2027-03-05T08:00", notes="n", rule="FREQ=WEEKLY", priority=3),
        world.reminder(trips, "Book", completed=True, completed_at=world.at("2027-02-01T10:00")),
    )
    world.add_defaults()
    before = (seen(rcc), rcc.data("list_reminder_lists"))
    for _ in range(2):
        rcc.reply("delete_reminder_list", list="Trips", delete_items=True)
        reply = rcc.reply("undo")
        assert (seen(rcc), rcc.data("list_reminder_lists")) == before
        assert ("a reminder's attachments" in json.dumps(reply)) == world.on_eventkit


def test_a_created_list_or_calendar_goes_only_while_empty(world, rcc):
    world.add_defaults()
    for tool, listing, add in (
        (
            "create_calendar",
            "list_calendars",
            lambda: rcc.reply("create_event", title="e", start="2031-01-01", calendar="New"),
        ),
        (
            "create_reminder_list",
            "list_reminder_lists",
            lambda: rcc.reply("create_reminder", title="r", list="New"),
        ),
    ):
        made = rcc.reply(tool, title="New")["operation_id"]
        add()
        assert "not empty" in rcc.error("conflict", "undo", operation_id=made)["message"]
        rcc.reply("undo")
        rcc.reply("undo")
        assert len(rcc.data(listing)) == 1


def test_lost_guests_are_named(world, rcc):
    world.store.put(world.event(world.work, "E", "2027-03-02T10:00", attendees=(ME, *GUESTS), organizer=ME))
    rcc.reply("delete_event", id="E", on="tomorrow", notify_guests=True)
    reply = rcc.reply("undo", notify_guests=True)
    assert ("Guest One" in json.dumps(reply["warnings"])) == world.on_eventkit
    assert ("attendees" in seen(rcc)[0]) != world.on_eventkit


def test_the_default_is_this_servers_own_latest_write(world, rcc):
    world.add_defaults()
    ours = rcc.reply("create_reminder", title="ours")["operation_id"]
    world.connect().reply("create_reminder", title="theirs")
    world.run("call", "create_reminder", '{"title": "typed"}')
    world.connect().error("not_found", "undo")
    assert rcc.reply("undo", dry_run=True)["data"]["would_undo"] == ours
    assert len(seen(rcc)) == 3
    assert world.run("call", "undo").returncode == 0
    world.connect().reply("undo", operation_id=ours)
    assert [row["title"] for row in seen(rcc)] == ["theirs"]


def test_undo_never_removes_what_a_duplicate_only_found(world, rcc):
    world.store.put(world.reminder(world.tasks, "there"))
    rcc.reply("create_reminder", title="new")
    found = rcc.reply("create_reminder", title="there")
    rcc.error("not_found", "undo")
    rcc.error("not_found", "undo", operation_id=found["operation_id"])
    assert len(seen(rcc)) == 2


def test_an_undo_repeated_with_its_key_goes_no_further_back(world, rcc):
    world.add_defaults()
    for title in "ab":
        rcc.reply("create_reminder", title=title)
    assert (
        rcc.reply("undo", idempotency_key="k")["operation_id"]
        == rcc.reply("undo", idempotency_key="k")["operation_id"]
    )
    assert [row["title"] for row in seen(rcc)] == ["a"]


def test_a_floating_event_comes_back_at_its_wall_time_in_another_zone(world, rcc):
    event = world.event(world.work, "E", "2027-03-02T10:00")
    world.store.put(replace(event, timing=replace(event.timing, zone=None)))
    rcc.reply("delete_event", id="E", on="tomorrow")
    world.set_zone("Asia/Tokyo")
    assert known_losses(rcc.reply("undo")) == []
    assert starts(rcc) == ["03-02 10:00"]


@pytest.mark.helpers("swift")
def test_undo_works_after_a_full_sync(world, rcc):
    series_with_exceptions(world)
    before = starts(rcc)
    rcc.reply(
        "update_event", locator=on(rcc, 8), recurrence_scope="this_and_future", start="2027-03-08T11:00"
    )
    world.store.resync()
    rcc.reply("undo")
    assert starts(rcc) == before


def test_prior_states_are_erased_after_seven_days_and_the_trail_stays(world, rcc):
    world.store.put(world.event(world.work, "Secret title", "2027-03-02T10:00", notes="Secret notes"))
    operation = rcc.reply("delete_event", id="Secret title", on="tomorrow")["operation_id"]
    march(rcc)

    def on_disk():
        return any(b"Secret" in path.read_bytes() for path in world.home.rglob("*") if path.is_file())

    world.set_now(world.now + 7 * DAY - 60)
    (row,) = rcc.data("list_operations")
    assert (row["undoable"], row["items"][0]["title"], on_disk()) == (True, "Secret title", True)
    world.set_now(world.now + 120)
    assert "7 days" in rcc.error("not_found", "undo", operation_id=operation)["message"]
    (row,) = rcc.data("list_operations")
    assert (row["operation_id"], row["tool"], "undoable" in row, on_disk()) == (
        operation,
        "delete_event",
        False,
        False,
    )
    assert all(
        not path.stat().st_mode & 0o077 for path in world.home.rglob("*") if path.name != "config.toml"
    )


def test_a_batch_that_touches_one_item_twice_is_undone_and_redone_in_order(world, rcc):
    world.store.put(world.reminder(world.tasks, "R", notes="a"))
    rcc.data("get_reminder", id="R")
    reply = rcc.reply("update_reminders", items=[{"id": "R", "notes": notes} for notes in "bc"])
    for notes in "aca":
        reply = rcc.reply("undo", operation_id=reply["operation_id"])
        assert (seen(rcc)[0]["notes"], codes(reply)) == (notes, [])
    assert [row["status"] for row in rcc.data("list_operations")] == ["done", "undone", "done", "undone"]


def test_a_retry_that_writes_is_the_latest_write(world, rcc):
    world.add_defaults()
    call = {"items": [{"title": "a"}, {"title": "b", "list": "Later"}], "idempotency_key": "k"}
    world.connect().reply("create_reminders", **call)
    rcc.reply("create_reminder_list", title="Later")
    rcc.reply("create_reminders", **call)
    assert (rcc.data("undo")["tool"], seen(rcc)) == ("create_reminders", [])


def test_a_list_that_must_stay_keeps_its_restored_reminders(world, rcc):
    world.store.put(world.reminder(world.store.add_calendar("Trips", holds=("reminder",)), "Pack"))
    world.add_defaults()
    rcc.reply("delete_reminder_list", list="Trips", delete_items=True)
    restored = rcc.reply("undo")["operation_id"]
    rcc.reply("create_reminder", title="Book", list="Trips")
    for dry_run in (True, False):
        assert "not empty" in rcc.error("conflict", "undo", operation_id=restored, dry_run=dry_run)["message"]
    assert [row["title"] for row in seen(rcc)] == ["Book", "Pack"]


def test_a_deleted_lists_reminders_go_to_the_list_made_again_by_hand(world, rcc):
    world.store.put(
        world.reminder(world.store.add_calendar("Trips", holds=("reminder",), color="#112233"), "Pack")
    )
    world.add_defaults()
    rcc.reply("delete_reminder_list", list="Trips", delete_items=True)
    world.store.add_calendar("Trips", holds=("reminder",), color="#445566")
    restored = rcc.reply("undo")["operation_id"]
    assert [row["title"] for row in rcc.data("list_reminders", lists="Trips")] == ["Pack"]
    rcc.reply("undo", operation_id=restored)
    assert ([row["title"] for row in rcc.data("list_reminder_lists")], seen(rcc)) == (["Tasks", "Trips"], [])


def test_undoing_a_reopening_does_not_move_a_reminder_on(world, rcc):
    done = {"completed": True, "completed_at": world.now}
    world.store.put(world.reminder(world.tasks, "R", "2027-03-01", rule="FREQ=DAILY", **done))
    rcc.reply("complete_reminder", id="R", completed=False)
    assert codes(rcc.reply("undo")) == (["not_restored"] if world.on_eventkit else [])
    assert [(row["due"], row["completed"]) for row in seen(rcc)] == [("2027-03-01", True)]
    assert ("recurrence" in seen(rcc)[0]) != world.on_eventkit


def put_file(world, calendar, kind, *lines):
    body = ["BEGIN:VCALENDAR", "VERSION:2.0", f"BEGIN:{kind}", "UID:u", "SUMMARY:S", *lines, f"END:{kind}"]
    path = world.store.path / calendar / "u.ics"
    path.write_text("\r\n".join([*body, "END:VCALENDAR", ""]))
    return path


@pytest.mark.helpers("folder")
def test_a_reminder_that_the_store_did_not_move_on_is_not_taken_for_its_own_copy(world, rcc):
    lines = ["DUE;VALUE=DATE:20270301", "RRULE:FREQ=DAILY;COUNT=2", "EXDATE;VALUE=DATE:20270302"]
    put_file(world, world.tasks, "VTODO", *lines)
    before = seen(rcc)
    assert rcc.data("complete_reminder", id="S")["completed"]
    rcc.reply("undo")
    assert seen(rcc) == before


@pytest.mark.helpers("folder")
def test_dates_outside_a_rule_are_never_lost(world, rcc):
    lines = ["DTSTART:20270308T090000Z", "DURATION:PT1H", "RRULE:FREQ=WEEKLY;COUNT=2"]
    put_file(world, world.work, "VEVENT", *lines, "RDATE:20270302T090000Z,20270325T090000Z")
    before = starts(rcc)
    rcc.error("unsupported", "delete_event", locator=on(rcc, 8), recurrence_scope="this_and_future")
    rcc.reply("delete_event", locator=on(rcc, 15), recurrence_scope="this_and_future")
    assert starts(rcc) == before[:2]
    assert codes(rcc.reply("undo")) == []
    assert starts(rcc) == before


@pytest.mark.helpers("swift")
def test_a_series_whose_weeks_start_on_sunday_comes_back_on_its_days(world, rcc):
    rule = "FREQ=WEEKLY;INTERVAL=2;BYDAY=SU,TU;WKST=SU"
    world.store.put(world.event(world.work, "S", "2027-03-02T10:00", rule=rule, id="s"))
    world.store.cancel("s", "20270314T090000Z")
    before = starts(rcc)
    rcc.reply("delete_event", locator=on(rcc, 16), recurrence_scope="all")
    assert ("two series" in json.dumps(rcc.reply("undo")["warnings"]), starts(rcc)) == (True, before)


@pytest.mark.helpers("swift")
def test_a_cancelled_start_that_the_store_does_not_show_stays_cancelled(world, rcc):
    world.store.put(
        world.event(world.work, "S", "2027-03-01T10:00", rule="FREQ=WEEKLY;UNTIL=20270316", id="s")
    )
    world.store.cancel("s", "20270301T090000Z")
    world.store.set_behaviours(cancelled_first="first_remaining")
    assert (
        codes(rcc.reply("update_event", locator=on(rcc, 8), recurrence_scope="all", start="2027-03-08T11:00"))
        == []
    )
    assert starts(rcc) == ["03-08 11:00", "03-15 11:00"]


@pytest.mark.helpers("swift")
@pytest.mark.parametrize("hour", ["10", "11"])
def test_a_new_count_leaves_out_a_cancelled_start_that_the_store_does_not_show(world, rcc, hour):
    weekly_sync(world)
    world.store.cancel("sync", "20270301T090000Z")
    world.store.set_behaviours(cancelled_first="first_remaining")
    before, edit = starts(rcc), {"start": f"2027-03-08T{hour}:00", "recurrence": "FREQ=WEEKLY;COUNT=2"}
    assert codes(rcc.reply("update_event", locator=on(rcc, 8), recurrence_scope="all", **edit)) == [
        "replaced"
    ]
    assert starts(rcc) == [f"03-08 {hour}:00", f"03-15 {hour}:00"]
    assert (codes(rcc.reply("undo")), starts(rcc)) == ([], before)


@pytest.mark.helpers("swift")
def test_an_exception_stays_in_place_when_undo_gives_a_series_its_deleted_start_back(world, rcc):
    world.add_defaults()
    world.store.set_behaviours(cancelled_first="first_remaining", undocumented_members="absent")
    rcc.data("create_event", title="Sync", start="2027-03-01T10:00", recurrence="FREQ=WEEKLY;COUNT=5")
    rcc.data("update_event", locator=on(rcc, 29), shift="+1d", recurrence_scope="this_occurrence")
    before = starts(rcc)
    rcc.data("update_event", locator=on(rcc, 8), duration_minutes=30, recurrence_scope="all")
    rcc.data("delete_event", locator=on(rcc, 1), recurrence_scope="this_occurrence")
    rcc.data("delete_event", locator=on(rcc, 8), recurrence_scope="all")
    for _ in range(3):
        rcc.data("undo")
    assert starts(rcc) == before


@pytest.mark.helpers("swift")
@pytest.mark.parametrize("name", ["retitle all", "retime all", "retitle later"])
def test_an_edit_is_undone_after_a_deleted_start_that_the_store_does_not_show(world, rcc, name):
    series_with_exceptions(world)
    world.store.set_behaviours(cancelled_first="first_remaining")
    (tool, day, scope, fields), before = SERIES_EDITS[name], seen(rcc)
    rcc.reply(tool, locator=on(rcc, day), recurrence_scope=scope, **fields)
    first = march(rcc)[0 if scope == "all" else 1]["locator"]
    rcc.reply("delete_event", locator=first, recurrence_scope="this_occurrence")
    reply = rcc.reply("undo")
    assert (set(codes(reply)), len(known_losses(reply))) == ({"not_restored"}, 1)
    rcc.reply("undo")
    assert [(row["title"], row["start"]) for row in seen(rcc)] == [
        (row["title"], row["start"]) for row in before
    ]


@pytest.mark.helpers("swift")
def test_an_occurrence_that_a_split_leaves_behind_is_found_though_eventkit_lists_none(world, rcc):
    series_with_exceptions(world)
    world.store.set_behaviours(split_exceptions="left_behind", undocumented_members="empty")
    edit_and_undo(world, rcc, "retitle later")


@pytest.mark.helpers("swift")
def test_ending_a_series_keeps_the_past_though_its_count_has_an_unseen_start(world, rcc):
    weekly_sync(world)
    world.store.cancel("sync", "20270301T090000Z")
    world.store.set_behaviours(cancelled_first="first_remaining")
    assert codes(rcc.reply("delete_event", locator=on(rcc, 22), recurrence_scope="this_and_future")) == []
    assert starts(rcc) == ["03-08 10:00", "03-15 10:00"]


@pytest.mark.helpers("swift")
@pytest.mark.parametrize("good_saves", range(1, 4))
@pytest.mark.parametrize("name", ["retime all", "retime later", "split at the moved", "stop repeating"])
def test_a_series_edit_whose_later_save_fails_can_be_undone(world, rcc, name, good_saves):
    series_with_exceptions(world)
    world.store.set_behaviours(split_exceptions="dropped")
    (tool, day, scope, fields), before = SERIES_EDITS[name], starts(rcc)
    locator = on(rcc, day)
    world.store.set_faults(save_error=5, good_saves=good_saves)
    reply = rcc.envelope(tool, locator=locator, recurrence_scope=scope, **fields)
    world.store.set_faults()
    if "error" in reply:
        assert reply["error"]["code"] == "outcome_unknown"
    else:
        assert starts(rcc) == EXPECTED.get(name, before)
    rcc.reply("undo")
    assert starts(rcc) == before


@pytest.mark.helpers("swift")
def test_reminders_and_lists_are_undone_after_a_full_sync(world, rcc):
    trips = world.store.add_calendar("Trips", holds=("reminder",))
    world.store.put(
        world.reminder(world.tasks, "R", "2027-03-01", rule="FREQ=DAILY"), world.reminder(trips, "P")
    )
    before = seen(rcc, "id")
    for tool, arguments in [
        ("complete_reminder", {"id": "R"}),
        ("update_reminder", {"id": "R", "list": "Trips"}),
        ("delete_reminder_list", {"list": "Trips", "delete_items": True}),
    ]:
        rcc.reply(tool, **arguments)
    for _ in range(3):
        world.store.resync()
        rcc.reply("undo")
    assert seen(rcc, "id") == before


def test_a_floating_due_keeps_floating_through_edits_and_undo(world, rcc):
    reminder = world.reminder(world.tasks, "R", "2027-03-27T09:00", rule="FREQ=DAILY")
    world.store.put(replace(reminder, due=replace(reminder.due, zone=None)))
    assert codes(rcc.reply("update_reminder", id="R", notes="n")) == []
    assert rcc.data("complete_reminder", id="R")["next"]["due"] == "2027-03-28T09:00:00+02:00"
    world.set_zone("Asia/Tokyo")
    assert codes(rcc.reply("undo")) == codes(rcc.reply("undo")) == []
    assert [row["due"] for row in seen(rcc)] == ["2027-03-27T09:00:00+09:00"]
