import pytest

from rcc.store.context import Context
from rcc.wire.calls import ScanReminders
from tests.support.client import codes

PREFIX = "x-apple-reminder://"

on_folder = pytest.mark.helpers("folder")


class Reminders:
    """The app. It learns of the store's reminders at `catch_up`, as the real one does after a while."""

    def __init__(self, world, osascript):
        self.world, self.osascript = world, osascript
        if world.on_eventkit:  # scripting reads flags only where the helper cannot
            world.store.set_behaviours(undocumented_members="absent")
        self.other = world.store.add_calendar("Other", holds=("reminder",))
        world.store.put(
            world.reminder(world.tasks, "Milk", "2027-03-02"),
            world.reminder(world.tasks, "Rent", "2027-03-03"),
            world.reminder(self.other, "Visa", "2027-03-04"),
        )
        self._runtime, self._titles = world.runtime(), {}
        self.catch_up(flagged=("Rent", "Visa"))
        self.client = world.connect()

    def catch_up(self, flagged=None):
        flagged = self.flagged if flagged is None else flagged
        ctx = Context(self._runtime)
        lists = {each.id: [] for each in ctx.calendars.visible("reminder")}
        for each in ctx.call_helper(ScanReminders(calendar_ids=tuple(lists))).items:
            self._titles[PREFIX + each.id] = each.title
            lists[each.calendar_id].append({"id": PREFIX + each.id, "flagged": each.title in flagged})
        self.osascript.install(
            "Reminders", lists=[{"id": id, "reminders": held} for id, held in lists.items()]
        )

    def keep_up(self, monkeypatch):
        """Catch up just before each script."""
        from rcc.macos import flags

        run_script = flags.run_script
        monkeypatch.setattr(flags, "run_script", lambda *a, **k: (self.catch_up(), run_script(*a, **k))[1])

    @property
    def flagged(self):
        lists = self.osascript.state("Reminders")["lists"]
        return [self._titles[each["id"]] for held in lists for each in held["reminders"] if each["flagged"]]

    def flags(self, tool="list_reminders", **arguments):
        rows = self.client.everything(tool, **arguments)
        return {row["title"]: row.get("flagged", False) for row in rows}


@pytest.fixture
def app(world, osascript):
    return Reminders(world, osascript)


@on_folder
def test_nothing_is_scripted_unless_flags_are_asked_for(app, osascript):
    app.client.data("list_reminders", flagged=None)
    app.client.data("get_reminder", id="Rent")
    app.client.data("create_reminder", title="Eggs", flagged=False)
    app.client.data("update_reminder", id="Rent", priority="high")
    app.client.data("undo")
    assert osascript.runs == []


def test_reading_and_filtering(app, osascript):
    assert app.flags(include_flagged=True) == {"Milk": False, "Rent": True, "Visa": True}
    assert osascript.events == ["get reminder.id"] * 2
    assert app.flags(flagged=True, limit=1) == {"Rent": True, "Visa": True}
    assert app.flags(flagged="false") == {"Milk": False}
    assert app.flags("search_reminders", text="visa", flagged=True) == {"Visa": True}
    assert app.client.data("get_reminder", id="Rent", include_flagged=True)["flagged"] is True
    app.catch_up(flagged=())
    assert app.flags(flagged=True) == {}


@on_folder
def test_a_hidden_list_is_not_scripted(app, world, osascript):
    world.configure('hidden_calendars = ["Other"]')
    assert app.flags(flagged=True) == {"Rent": True}
    assert osascript.runs[0]["payload"]["lists"] == [world.tasks]


@on_folder
def test_a_list_that_scripting_cannot_find_spoils_no_other(app, osascript):
    lists = osascript.state("Reminders")["lists"]
    osascript.install("Reminders", lists=[each for each in lists if each["id"] != app.other])
    assert app.flags(include_flagged=True) == {"Milk": False, "Rent": True, "Visa": None}
    for flagged, title in ((True, "Rent"), (False, "Milk")):
        reply = app.client.reply("list_reminders", flagged=flagged)
        assert ([row["title"] for row in reply["data"]], codes(reply)) == ([title], ["flags_unknown"])
        assert "'Other'" in reply["warnings"][0]["message"]
    assert (
        "group" in app.client.error("unsupported", "list_reminders", flagged=True, lists="Other")["message"]
    )


@on_folder
def test_unreadable_flags_never_look_unflagged(app, osascript):
    osascript.fail(-1743)
    app.client.error("permission_denied", "list_reminders", flagged=False)
    assert set(app.flags(include_flagged=True).values()) == {None}
    app.client.error("permission_denied", "update_reminder", id="Milk", title="Oat milk", flagged=True)
    assert "Milk" in app.flags()


def test_the_flag_alone_is_set_and_undone(app):
    assert app.client.data("update_reminder", id="Milk", flagged=True, dry_run=True)["flagged"] is True
    assert "Milk" not in app.flagged
    row = app.client.data("update_reminder", id="Milk", flagged=True)
    assert row["flagged"] is True and "Milk" in app.flagged
    assert row["version"] == app.client.data("get_reminder", id="Milk")["version"]
    assert codes(app.client.reply("update_reminder", id="Milk", flagged=True)) == ["unchanged"]
    assert codes(app.client.reply("undo")) == []
    assert sorted(app.flagged) == ["Rent", "Visa"]


def test_a_batch_with_other_fields_is_undone_whole(app, monkeypatch):
    app.keep_up(monkeypatch)
    items = [
        {"id": "Milk", "flagged": True, "list": "Other"},
        {"id": "Rent", "flagged": False, "priority": "high"},
    ]
    milk, rent = (each["item"] for each in app.client.data("update_reminders", items=items))
    assert (milk["list"], milk["flagged"], rent["priority"], "flagged" in rent) == (
        "Other",
        True,
        "high",
        False,
    )
    assert sorted(app.flagged) == ["Milk", "Visa"]
    assert codes(app.client.reply("undo")) == []
    assert sorted(app.flagged) == ["Rent", "Visa"]
    assert app.client.data("get_reminder", id="Milk")["list"] == "Tasks"


@on_folder
def test_an_undo_says_when_the_flag_did_not_come_back(app, osascript):
    app.client.data("update_reminder", id="Milk", flagged=True, priority="high")
    osascript.fail(-1743)
    assert "flag" in app.client.error("permission_denied", "undo")["message"]
    osascript.recover()
    osascript.fail(-10000, on="set")
    assert codes(app.client.reply("undo")) == ["not_restored"]
    assert "Milk" in app.flagged and "priority" not in app.client.data("get_reminder", id="Milk")


@on_folder
def test_read_only_settings_and_lists_are_respected(app, world, osascript):
    world.store.put(
        world.reminder(world.store.add_calendar("Shared", holds=("reminder",), writable=False), "Theirs")
    )
    app.client.error("read_only", "update_reminder", id="Theirs", flagged=True)
    app.client.error("conflict", "update_reminder", id="Milk", flagged=True, if_match="stale")
    world.configure("read_only = true")
    app.client.error("read_only", "update_reminder", id="Milk", flagged=True)
    assert osascript.runs == []


@on_folder
def test_an_unanswered_write_is_looked_up_and_never_repeated(app, osascript):
    osascript.fail(-1712, on="set", after=True, times=1)
    assert app.client.data("update_reminder", id="Milk", flagged=True)["flagged"] is True
    osascript.fail(-1712, on="set")
    app.client.error("outcome_unknown", "update_reminder", id="Rent", flagged=False)
    reply = app.client.reply("update_reminder", id="Visa", flagged=False, priority="low")
    assert (codes(reply), reply["data"]["priority"], reply["data"]["flagged"]) == (
        ["flag_not_set"],
        "low",
        None,
    )
    assert osascript.events.count("set reminder.flagged") == 3


def test_new_reminders_are_flagged_by_one_script_that_waits_for_them(app, osascript, monkeypatch):
    app.keep_up(monkeypatch)
    assert app.client.data("create_reminder", title="A", flagged=True, dry_run=True)["flagged"] is True
    osascript.fail(-1728, on="get reminder.flagged", times=3)
    items = [
        {"title": "A", "flagged": True},
        {"title": "B"},
        {"flagged": True},
        {"title": "C", "flagged": "true"},
    ]
    results = app.client.data("create_reminders", items=items)
    assert [each.get("item", {}).get("flagged") for each in results] == [True, None, None, True]
    assert (len(osascript.runs), osascript.events.count("delay")) == (1, 3)
    assert sorted(app.flagged) == ["A", "C", "Rent", "Visa"]


@on_folder
def test_a_new_reminder_that_cannot_be_flagged_is_still_returned(app, osascript):
    unseen = app.client.reply("create_reminder", title="A", flagged=True)
    assert osascript.events.count("delay") == 16
    osascript.fail(-1743)
    denied = app.client.reply("create_reminder", title="B", flagged=True)
    for reply in (unseen, denied):
        assert (codes(reply), reply["data"]["flagged"]) == (["flag_not_set"], None)
    assert {"A", "B"} <= set(app.flags())


@on_folder
def test_a_duplicate_is_left_as_it_is(app):
    reply = app.client.reply("create_reminder", title="Milk", due="2027-03-02", flagged=True)
    assert codes(reply) == ["duplicate", "flag_not_set"] and "Milk" not in app.flagged
