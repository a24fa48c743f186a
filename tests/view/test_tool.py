"""What clients see of `show_agenda` and its page, with no browser."""

import re
import subprocess
import sys

import pytest
from mcp import MCPError

from tests.support.browser import APPS

one_helper = pytest.mark.helpers("folder")


def resources(client):
    return client.portal.call(client.sdk.list_resources).resources


@one_helper
@pytest.mark.parametrize("mode", ["legacy", "auto"])
def test_only_a_client_that_declares_apps_is_offered_the_view(world, mode):
    plain, able = world.connect(mode=mode), world.connect(mode=mode, extensions=APPS)
    tools = {tool.name: tool for tool in able.tools()}
    drawing = tools.pop("show_agenda")
    assert [each.model_copy(update={"meta": None}) for each in tools.values()] == plain.tools()
    assert (plain.sdk.server_capabilities.resources, resources(plain)) == (None, [])
    assert able.sdk.server_capabilities.resources is not None
    assert drawing.input_schema["properties"].keys() == tools["get_agenda"].input_schema["properties"].keys()

    for name, tool in tools.items():
        callers = ["model", "app"] if name in ("complete_reminder", "undo") else ["model"]
        assert tool.meta == {"ui": {"visibility": callers}}
    (listed,) = resources(able)
    assert drawing.meta["ui"]["resourceUri"] == drawing.meta["ui/resourceUri"] == listed.uri
    (page,) = able.portal.call(able.sdk.read_resource, listed.uri).contents
    assert page.mime_type == "text/html;profile=mcp-app"
    assert not re.search(r"https?://|\bsrc=|innerHTML|@import|url\(", page.text)
    assert able.portal.call(able.sdk.read_resource, "ui://rcc/agenda-0.html").contents[0].text == page.text
    with pytest.raises(MCPError, match="no resource"):
        able.portal.call(able.sdk.read_resource, "ui://rcc/other.html")


@one_helper
def test_the_setting_removes_the_view(world):
    world.configure("view = false")
    client = world.connect(extensions=APPS)
    assert (client.tools(), resources(client)) == (world.connect().tools(), [])
    assert "view = false" in client.error("unsupported", "show_agenda")["message"]


def test_starting_the_server_loads_none_of_the_page():
    program = (
        "import sys, rcc.server.app as app; app.offered_tools(app.Config());"
        "print(*(name for name in sys.modules if name.startswith(('rcc.view', 'rcc.tools.view'))))"
    )
    assert subprocess.check_output([sys.executable, "-c", program], text=True) == "\n"


def test_the_reply_is_the_agenda_with_colours_links_and_versions(world):
    work = world.store.add_calendar("Work", color="#1BADF8")
    shared = world.store.add_calendar("Shared", holds=("reminder",), writable=False)
    secret = world.store.add_calendar("Therapy", color="#123456")
    world.store.put(
        world.event(work, "Bare", "2027-03-01T09:00", notes="Join at zoom.us/j/123 please"),
        world.event(work, "Secure", "2027-03-01T10:00", url="https://meet.google.com/abc"),
        world.event(work, "Plain", "2027-03-01T11:00", url="http://meet.google.com/abc"),
        world.event(secret, "Therapy", "2027-03-01T14:00"),
        world.reminder(world.tasks, "Mine", "2027-03-01T09:00"),
        world.reminder(shared, "Theirs", "2027-03-01T10:00"),
    )
    world.configure('hidden_calendars = ["Therapy"]')
    client = world.connect(extensions=APPS)
    data = client.data("show_agenda")
    assert not re.search("Therapy|123456", str(data))
    (day,) = data["days"]
    assert [(each.pop("color"), each.pop("link", None)) for each in day["events"]] == [
        ("#1BADF8", "https://zoom.us/j/123"),
        ("#1BADF8", "https://meet.google.com/abc"),
        ("#1BADF8", None),
    ]
    versions = [each.pop("version", None) for each in day["reminders"]]
    assert versions == [client.data("get_reminder", id="Mine")["version"], None]
    for each in day["reminders"]:
        each.pop("color", None)
    assert data == client.data("get_agenda")


@one_helper
def test_what_only_the_page_has_read_does_not_count_as_seen_by_the_model(world):
    world.store.put(world.event(world.work, "Review", "2027-03-01T10:00", id="review"))
    client = world.connect(extensions=APPS)
    (row,) = client.data("show_agenda")["days"][0]["events"]
    world.store.put(world.event(world.work, "Review", "2027-03-01T15:00", id="review"))
    client.data("show_agenda", week_of="today", from_page=True)
    client.error("conflict", "delete_event", id=row["id"])


@one_helper
@pytest.mark.parametrize(
    ("zone", "day", "change"),
    [
        ("Europe/Berlin", "2027-03-28", ("02:00", "03:00", 60)),
        ("Europe/Berlin", "2027-10-31", ("03:00", "02:00", -60)),
        ("America/Santiago", "2027-09-05", ("00:00", "01:00", 60)),
        ("Australia/Lord_Howe", "2027-04-04", ("02:00", "01:30", -30)),
    ],
)
def test_a_week_marks_the_day_on_which_the_clocks_change(world, zone, day, change):
    client = world.connect()
    days = client.data("show_agenda", week_of=day, time_zone=zone)["days"]
    for start, view in ((day, {}), (f"{day}T12:00", {"part_of_a_day": True})):  # Santiago's starts at 01:00
        reply = client.reply("show_agenda", **{"from": start, "to": day, "time_zone": zone})
        assert reply["view"] == {"filters": {"time_zone": zone}, **view}
    assert [each["weekday"] for each in days[::6]] == ["Monday", "Sunday"]
    assert {
        each["date"]: tuple(each["clock_change"].values()) for each in days if "clock_change" in each
    } == {day: change}


@one_helper
def test_saving_a_page_replaces_only_an_earlier_one(world, private_home, tmp_path):
    world.store.put(world.event(world.work, "Review", "2027-03-02T10:00"))
    page, other = private_home / "day.html", tmp_path / "index.html"
    assert world.run("agenda", "--html", page).stdout == f"Saved {page}\n"
    assert ("Review" in page.read_text(), page.stat().st_mode & 0o777) == (False, 0o600)
    assert world.run("agenda", "tomorrow", "--html=~/day.html").returncode == 0
    assert world.run("agenda", "--calendar", "Nowhere", "--html", page).returncode == 3
    assert "Review" in page.read_text()

    other.write_text("<h1>Mine</h1>")
    refusals = {other: "is not an agenda page", "tomorrow": "end in .html", "no/such.html": "No such file"}
    for path, cause in refusals.items():
        result = world.run("agenda", "--html", path, cwd=tmp_path)
        assert (result.returncode > 0, cause in result.stderr) == (True, True), result.stderr
    assert other.read_text() == "<h1>Mine</h1>"
