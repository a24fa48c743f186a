"""`rcc setup --dev` and `rcc selftest`, on both helpers."""

import json
import sys

import pytest
from msgspec.structs import replace

from rcc.health.trials import TITLE
from rcc.setup.dev import TITLES
from rcc.store.context import Context
from rcc.wire.calls import Probe
from tests.support.standin import BEHAVIOURS

pytestmark = pytest.mark.usefixtures("without_claude_code")


@pytest.fixture
def dev(world):
    assert world.work and world.tasks
    return [world.store.add_calendar(title, holds=(kind,)) for kind, title in TITLES.items()]


def everything(client):
    events = client.everything("list_events", from_="2020-01-01", to="2050-01-01", include_details=True)
    return events + client.everything("list_reminders", completion="any", include_details=True)


def faults(report):
    return {check["name"]: check for check in report["checks"] if check["status"] != "ok"}


@pytest.mark.skipif(sys.platform == "darwin", reason="it would load a real LaunchAgent")
def test_it_passes_after_setup_and_leaves_no_trace(world):
    world.store.put(world.event(world.work, TITLE, "2028-10-16T10:00"), world.reminder(world.tasks, TITLE))
    client = world.connect()
    before = everything(client), client.data("list_calendars"), client.data("list_reminder_lists")
    assert "rcc setup --dev" in world.run("selftest").stderr
    for _ in range(2):
        assert world.run("setup", "--dev").returncode == 0
    done = world.run("selftest", "--context", "launchd", "--json")
    report = json.loads(done.stdout)["data"]
    assert (done.returncode, faults(report)) == (0, {})
    assert len(report["checks"]) == 7 + world.on_eventkit
    assert bool(report["observed"]) == world.on_eventkit
    assert json.loads((world.home / "logs" / "selftest-launchd.json").read_text()) == report
    assert world.run("setup", "--remove-dev").returncode == 0
    assert (everything(client), client.data("list_calendars"), client.data("list_reminder_lists")) == before


@pytest.mark.skipif(sys.platform == "darwin", reason="it would load a real LaunchAgent")
@pytest.mark.helpers("swift")
def test_an_account_that_takes_no_new_calendar_is_no_dead_end(world):
    world.store.add_calendar("Mail", account="Google", default=True)
    world.store.add_calendar("Jobs", account="Google", holds=("reminder",), default=True)
    world.store.refuse_new_calendars("Google")
    assert f"Make a calendar called {TITLES['event']!r} yourself" in world.run("setup", "--dev").stdout


def test_it_clears_its_own_leftovers_and_nothing_of_the_users(world, dev):
    calendar, tasks = dev
    world.store.put(
        world.event(calendar, TITLE, "2028-10-16T10:00", rule="FREQ=WEEKLY;COUNT=3"),
        world.event(calendar, "Mine", "2028-10-16T10:00"),
        world.reminder(tasks, TITLE),
        world.reminder(tasks, f"{TITLE} but mine"),
    )
    client = world.connect()
    assert faults(client.data("run_platform_selftest")) == {}
    refused = world.run("setup", "--remove-dev")
    assert (refused.returncode, refused.stdout.count("is not empty")) == (1, 2)
    assert [row["title"] for row in everything(client)] == ["Mine", f"{TITLE} but mine"]


@pytest.mark.helpers("folder")
def test_a_bare_undo_still_reverses_the_users_last_write(world, dev):
    client = world.connect()
    client.data("create_reminder", title="Milk")
    client.data("run_platform_selftest")
    client.data("undo")
    assert everything(client) == []


def test_under_read_only_it_is_listed_and_writes_nothing(world, dev):
    world.configure("read_only = true")
    client = world.connect()
    assert {"get_system_status", "run_platform_selftest"} <= {tool.name for tool in client.tools()}
    client.error("read_only", "run_platform_selftest")
    assert world.run("selftest").returncode == world.run("setup", "--remove-dev").returncode == 6
    assert client.data("list_operations") == []


@pytest.mark.helpers("folder")
def test_a_label_cannot_name_a_path(world, dev):
    world.connect().error("invalid_argument", "run_platform_selftest", context="../../x")


@pytest.mark.helpers("swift")
def test_a_store_that_loses_something_fails_it(world, dev):
    world.store.configure_calendar(dev[0], alarm_cap=0)
    done = world.run("selftest")
    assert done.returncode == 1
    assert "FAIL  timed event: For alarms, the store has None where [15] was expected." in done.stdout
    assert everything(world.connect()) == []


@pytest.mark.helpers("swift")
def test_it_passes_under_the_other_behaviours_of_eventkit_and_sees_them(world, dev):
    world.store.set_behaviours(**{name: values[-1] for name, values in BEHAVIOURS.items()})
    report = world.connect().data("run_platform_selftest")
    assert faults(report) == {}
    assert report["observed"]["split_count"] == "end_date"


@pytest.mark.helpers("swift")
def test_a_behaviour_that_the_stand_in_lacks_is_printed(world, dev, monkeypatch):
    ask = Context.call_helper

    def ask_a_stranger_mac(ctx, call, **options):
        answer = ask(ctx, call, **options)
        return [replace(answer[0], observed="new"), *answer[1:]] if isinstance(call, Probe) else answer

    monkeypatch.setattr(Context, "call_helper", ask_a_stranger_mac)
    (difference,) = faults(world.connect().data("run_platform_selftest")).values()
    assert difference["detail"].startswith("EventKit gave 'new'; rcc is tested only with ")
