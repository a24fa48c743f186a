"""The state that each release left behind still works. `freeze.py` made it, and says what it holds.

If one of these fails, an upgrade would break that for users. Migrate the state, and leave the frozen files.
"""

import os
import pty
import select
import subprocess
from collections import Counter

import pytest

from tests.released.frozen import HERE, automations, beyond, contents, events, reminders, thaw
from tests.support.client import codes
from tests.support.world import LAUNCH

on_folder = pytest.mark.helpers("folder")


# Without format 5 by name, losing the files would skip every test.
@pytest.fixture(params=sorted({"format-5", *(path.name for path in HERE.glob("format-*"))}))
def frozen(request, world, helper_name):
    return thaw(world, HERE / request.param / helper_name)


@pytest.fixture
def rcc(world, frozen):
    return world.connect()


@pytest.fixture
def apps(frozen, osascript):
    for app, state in frozen["apps"].items():
        osascript.install(app, **state)
    return osascript


def cut_to(value, model):
    """Leaves out the fields that `model` lacks, as a later release may add some."""
    if isinstance(value, dict) and isinstance(model, dict):
        return {name: cut_to(value[name], model[name]) for name in model if name in value}
    if isinstance(value, list) and isinstance(model, list) and len(value) == len(model):
        return [cut_to(*pair) for pair in zip(value, model, strict=True)]
    return value


def repeat(rcc, call):
    reply = rcc.reply(call["tool"], **call["arguments"])
    assert reply["operation_id"] == call["operation_id"], call
    return reply


def statuses(rcc):
    return {row["operation_id"]: row["status"] for row in rcc.everything("list_operations", limit=50)}


def starts(rcc, title):
    return [row["start_local"][5:16] for row in events(rcc) if row["title"] == title]


def titles(rows):
    return sorted(row["title"] for row in rows)


def test_ids_name_what_they_named(world, frozen, rcc):
    for item in frozen["items"]:
        row = rcc.data(item["tool"], id=item["id"])
        assert (row.get("locator") or row["id"], row["title"]) == (item["id"], item["title"])
        if not world.on_eventkit:  # the stand-in's stamps are new
            assert row["version"] == item["version"]
    assert {row["calendar"] for row in events(rcc, calendars=[frozen["calendars"]["Team"]])} == {"Team"}
    assert titles(reminders(rcc, lists=[frozen["calendars"]["Chores"]])) == ["Late", "Old", "Old too"]
    moved = rcc.error("conflict", "get_event", locator=frozen["split"]["locator"])
    assert moved["current"]["locator"] == frozen["split"]["successor"]


def test_a_key_replays_its_first_reply(world, frozen, rcc):
    before = contents(world, rcc)
    for name, call in frozen["keyed"].items():
        reply = repeat(rcc, call)
        assert cut_to(reply["data"], call["data"]) == call["data"], name
        assert set(codes(reply)) == {*call["codes"], "replayed"}, name
    rcc.error("conflict", "create_event", **frozen["keyed"]["single"]["arguments"] | {"title": "Other"})
    rcc.error("conflict", "create_reminders", items=[{"title": "Other"}], idempotency_key="batch")
    assert contents(world, rcc) == before


def test_every_kind_of_write_is_undone(world, frozen, rcc):
    before = contents(world, rcc)
    for name, write in frozen["undoable"].items():
        reply = rcc.reply("undo", operation_id=write["operation_id"], notify_guests=True)
        assert set(codes(reply)) <= {"not_restored" if world.on_eventkit else "needs_discover"}, name
        after = contents(world, rcc)
        assert (beyond(before, after), beyond(after, before)) == (write["after"], write["before"]), name
        before = after
    assert statuses(rcc)[frozen["operations"]["undone"]] == "done"


def test_an_undo_knows_what_became_of_its_write(frozen, rcc):
    operations = frozen["operations"]
    rcc.error("conflict", "undo", operation_id=operations["undone"])
    rcc.reply("undo", operation_id=operations["only occurrence"])
    assert starts(rcc, "Only occurrence") == ["03-04T10:00"]


@on_folder
def test_a_floating_event_is_undone_in_another_zone(world, frozen, rcc):
    world.set_zone("Asia/Tokyo")
    rcc.reply("undo", operation_id=frozen["operations"]["floating"])
    row = rcc.data("get_event", id="Floating", on="2027-03-04")
    assert (row["start_local"], row.get("location")) == ("2027-03-04T10:00:00+09:00", None)


@on_folder
def test_flags_are_undone(frozen, rcc, apps):
    operations = frozen["operations"]
    assert codes(rcc.reply("undo", operation_id=operations["flagged"])) == []
    apps.fail(-1743, on="set")
    assert codes(rcc.reply("undo", operation_id=operations["flag refused"])) == []
    # A flag that cannot be put back does not hold up the edit that came with it.
    assert codes(rcc.reply("undo", operation_id=operations["flagged and edited"])) == ["not_restored"]
    (held,) = apps.state("Reminders")["lists"]
    assert [each["flagged"] for each in held["reminders"]] == [False, True, False]
    for title in ("Flagged and edited", "Flag refused"):
        assert "notes" not in rcc.data("get_reminder", id=title)


@on_folder
def test_writes_left_open_are_settled(frozen, rcc):
    calls, settled = frozen["interrupted"], statuses(rcc)
    saved = ("saved", "complete", "advance", "edit series", "split")
    expected = dict.fromkeys(saved, "done") | {"not saved": "failed", "move": "partial"}
    assert {name: settled[calls[name]["operation_id"]] for name in expected} == expected

    replies = {name: repeat(rcc, calls[name]) for name in (*saved, "not saved", "half a batch")}
    assert [name for name in replies if "replayed" not in codes(replies[name])] == ["not saved"]
    assert codes(replies["saved"]) == ["in_the_past", "replayed"]
    assert replies["edit series"]["data"]["start_local"].startswith("2027-03-08T15:00")
    assert repeat(rcc, calls["move"])["data"]["title"] == "Moved"
    assert starts(rcc, "Saved") == ["02-24T10:00"]
    count = Counter(titles(reminders(rcc)))
    assert [count[title] for title in ("Twin", "Half 1", "Half 2", "Run")] == [2, 1, 1, 1]
    moved = rcc.error("conflict", "get_event", locator=frozen["open_split"])
    assert moved["current"]["locator"] == replies["split"]["data"]["locator"]
    # Someone else's edit is in what this write was found to have saved, and must not go with it.
    rcc.error("conflict", "undo", operation_id=calls["disturbed"]["operation_id"])


def test_a_partial_undo_is_finished_by_its_key(frozen, rcc):
    call = frozen["interrupted"]["undo of a list"]
    assert reminders(rcc, lists=["Half back"]) == []
    # The list's own step is done, so a change to it is no conflict.
    rcc.reply("update_reminder_list", list="Half back", color="#000000")
    repeat(rcc, call)
    assert titles(reminders(rcc, lists=["Half back"])) == ["Half back 1", "Half back 2"]
    assert statuses(rcc)[call["arguments"]["operation_id"]] == "undone"


@on_folder
def test_a_date_outside_a_rule_comes_back_with_a_warning(frozen, rcc):
    assert codes(rcc.reply("undo", operation_id=frozen["operations"]["added date"])) == ["not_restored"]
    assert codes(repeat(rcc, frozen["interrupted"]["stranded"])) == ["not_restored"]
    for title in ("Added date", "Stranded"):
        assert starts(rcc, title) == ["03-08T10:00", "03-15T10:00", "03-25T10:00"]


@pytest.mark.helpers("swift")
def test_a_partial_split_is_undone(frozen, rcc):
    assert starts(rcc, "Later half") == ["03-22T10:00"]
    rcc.reply("undo", operation_id=frozen["interrupted"]["split by copy"]["operation_id"])
    assert starts(rcc, "Later half") == []
    assert starts(rcc, "Half split") == ["03-01T10:00", "03-08T10:00", "03-22T14:00"]


def test_rules_keep_their_terms_and_their_log(world, frozen, rcc):
    assert cut_to(rcc.data("list_automations"), frozen["rules"]) == frozen["rules"]
    log = [row for row in automations(world, "log", "--limit", 200) if row["kind"] != "write"]
    assert cut_to(log, frozen["log"]) == frozen["log"]


def test_a_rule_runs_on_and_announces_only_what_is_new(world, frozen, rcc, osascript):
    rcc.reply("create_reminder", title="Also late", due="2027-02-21", list="Chores")
    (run,) = automations(world, "run")
    assert (run["name"], run["status"], run["matches"]) == ("Overdue", "done", 2)
    assert [each["at"] for each in run["found"]] == ["2027-02-21"]


def test_a_rule_follows_its_calendar_to_a_new_identifier(world, frozen, rcc):
    if not world.on_eventkit:  # there, every identifier is new already
        (name,) = (path for path in world.store.path.rglob("displayname") if path.read_text() == "Team")
        name.parent.rename(name.parent.with_name("synced"))
    (match,) = rcc.data("preview_automation", id="Clashes")["matches"]
    assert "Planning" in match["title"]


def approve(action):
    """Says yes at a terminal once asked, and gives the exit status."""
    keyboard, side = pty.openpty()
    with subprocess.Popen([*LAUNCH, "automations", "approve", action], stdin=side, stdout=side) as process:
        os.close(side)
        try:
            screen = b""
            while b"[y/N]" not in screen:
                assert select.select([keyboard], [], [], 60)[0], screen
                screen += (more := os.read(keyboard, 65536))
                assert more, screen
            os.write(keyboard, b"y\n")
            return process.wait(60)
        finally:
            process.kill()
            os.close(keyboard)


def test_a_staged_deletion_can_be_approved(frozen, rcc):
    assert cut_to(rcc.data("list_pending_actions"), [frozen["staged"]]) == [frozen["staged"]]
    assert approve(frozen["staged"]["id"]) == 0
    assert titles(reminders(rcc, lists=["Chores"])) == ["Late"]


def test_a_renamed_calendar_stays_hidden(world, frozen, rcc):
    assert "Renamed" not in titles(rcc.data("list_calendars"))
    assert starts(rcc, "Secret") == []
    assert frozen["operations"]["hidden"] not in statuses(rcc)
    world.configure()
    assert titles(events(rcc, calendars=["Renamed"])) == ["Secret"]
    assert frozen["operations"]["hidden"] in statuses(rcc)


@on_folder
def test_a_note_takes_more_and_a_message_is_not_sent_twice(frozen, rcc, apps):
    rcc.reply("append_to_note", id=frozen["note"], markdown="second")
    assert rcc.data("get_note", id=frozen["note"])["markdown"] == "# Plan\n\n- **first**\n\nsecond"
    assert "duplicate" in codes(rcc.reply("send_message", **frozen["message"]))
    assert len(apps.state("Messages")["sent"]) == 1


@on_folder
def test_the_settings_hold(rcc):
    free = rcc.data("find_free_time", from_="2027-05-03", to="2027-05-09")
    assert [(gap["start_local"][5:16], gap["end_local"][11:16]) for gap in free["slots"]] == [
        ("05-04T10:00", "16:00"),
        ("05-08T10:00", "16:00"),
    ]
    assert titles(rcc.data("preview_automation", id="Answers")["matches"]) == ["Invitation"]
