"""What a person sees, in a pipe and on a terminal."""

import fcntl
import json
import os
import pty
import re
import struct
import subprocess
import sys
import termios
from contextlib import suppress
from pathlib import Path

import pytest
from wcwidth import wcswidth

from tests.support.people import invited
from tests.support.world import LAUNCH

ROOT = Path(__file__).parents[2]
STYLE = re.compile(r"\x1b\[[\d;]*m")


def on_a_terminal(*arguments, width=80, **environ):
    reader, terminal = pty.openpty()
    fcntl.ioctl(terminal, termios.TIOCSWINSZ, struct.pack("4H", 24, width, 0, 0))
    inherited = {name: value for name, value in os.environ.items() if name not in ("NO_COLOR", "COLUMNS")}
    environ = inherited | {"TERM": "xterm-256color", "COLORTERM": "truecolor"} | environ
    with subprocess.Popen([*LAUNCH, *arguments], stdout=terminal, stderr=terminal, env=environ):
        os.close(terminal)
        output = b""
        with suppress(OSError):  # how Linux ends a terminal's output
            while chunk := os.read(reader, 65536):
                output += chunk
    os.close(reader)
    return output.decode().replace("\r\n", "\n")


def test_the_day_view(world):
    home = world.store.add_calendar("Home")
    world.store.put(
        world.event(world.work, "Review", "2027-03-01T10:00", location="Room 4", **invited("pending")),
        world.event(home, "Dentist", "2027-03-01T10:30"),
        world.event(world.work, "Pitch", "2027-03-01T15:00", **invited("declined")),
        world.event(home, "Flight", "2027-03-01T22:00", "2027-03-02T07:00"),
        world.event(home, "Birthday", "2027-03-01", availability="free"),
        world.reminder(world.tasks, "Buy milk", "2027-03-01"),
        world.reminder(world.tasks, "Call", "2027-03-01T07:00", priority=1),
        world.reminder(world.tasks, "Passport", "2027-02-20"),
    )
    assert world.run("agenda").stdout.splitlines() == [
        "Monday 1 March 2027  today",
        "  all day      ● Birthday          Home",
        "  07:00        ○ Call              overdue · Tasks · high priority",
        "  09:00–10:00    free, 1 h",
        "! 10:00–11:00  ● Review            Work · not answered · Room 4",
        "! 10:30–11:30  ● Dentist           Home",
        "  11:30–17:00    free, 5 h 30 min",
        "  22:00–…      ● Flight            Home · until Tue 2 Mar 07:00",
        "  to do        ○ Buy milk          Tasks",
        "",
        "Overdue  1 reminder",
        "  Sat 20 Feb  ○ Passport  Tasks",
        "",
        "1 clash, marked !",
        "Not shown: 1 declined",
    ]
    assert json.loads(world.run("agenda", "2027-03-01", "--json").stdout) == world.connect().reply(
        "get_agenda"
    )


@pytest.mark.helpers("folder")
def test_colours_and_widths_on_a_terminal(world):
    calendar = world.store.add_calendar("Teal", color="#11AABB")
    titles = [
        "Plain",
        "会議のレビュー",
        "Party 🎉",
        "Family 👨‍👩‍👧",
        "Cafe\u0301",
        "長い" * 40,
        "[bold]x[/bold] :smile:",
    ]
    world.store.put(
        *(world.event(calendar, title, f"2027-03-01T{n + 9:02}:00") for n, title in enumerate(titles))
    )
    colored, plain = on_a_terminal("agenda", width=60), on_a_terminal("agenda", width=60, NO_COLOR="1")
    assert "\x1b[38;2;17;170;187m●" in colored
    assert STYLE.sub("", colored) == plain
    rows = [line for line in plain.splitlines() if "●" in line]
    assert len(rows) == len(titles)
    assert {wcswidth(line) for line in rows} == {60}
    assert len({wcswidth(line.removesuffix("Teal")) for line in rows}) == 1
    assert "[bold]x[/bold] :smile:" in plain
    assert titles[5] in world.run("agenda").stdout


@pytest.mark.helpers("swift")  # whose store keeps any character
def test_control_characters_never_reach_the_terminal(world):
    nasty = "a\x1b]0;title\x07\x1b[2J\x9b1m\r\u202eb"
    calendar, tasks = world.store.add_calendar(nasty), world.store.add_calendar(nasty, holds=("reminder",))
    world.store.put(
        world.event(
            calendar, nasty, "2027-03-01T10:00", location=nasty, notes=nasty, **invited("pending", nasty)
        ),
        world.event(calendar, nasty, "2027-03-01T10:00", availability="free", location="Elsewhere"),
        world.reminder(tasks, nasty, "2027-03-01", notes=nasty),
    )
    for arguments in (
        ["agenda"],
        ["agenda", "--json"],
        ["free"],
        ["briefing"],
        ["events", "list", "--details"],
        ["events", "show", nasty, "--on", "today"],
        ["reminders", "complete", nasty],
        ["history"],
        ["undo"],
    ):
        output = STYLE.sub("", on_a_terminal(*arguments, width=200))
        assert "0;title" in output, arguments
        assert not re.search("[\x00-\x09\x0b-\x1f\x7f-\x9f\u202e]", output), arguments


@pytest.mark.helpers("swift")
def test_an_unread_calendar_is_not_shown_as_an_empty_day(world):
    world.store.set_access(event="denied")
    result = world.run("agenda")
    assert "nothing planned" not in result.stdout
    assert "Not all events could be read, so free time is unknown." in result.stdout
    assert "System Settings" in result.stderr
    assert world.run("free").returncode == 7


@pytest.mark.helpers("folder")
def test_free_time(world):
    world.store.put(
        world.event(world.work, "Review", "2027-03-01T15:30", "2027-03-01T16:00"),
        world.event(world.work, "Holiday", "2027-03-02", availability="free"),
    )
    shown = world.run(
        "free", "--days", "Mon,tuesday", "--buffer", 15, "-m", 45, "--also-in", "America/New_York"
    )
    assert shown.stdout.splitlines() == [
        "Free  09:00-17:00 · mon, tue · Europe/Berlin",
        "  Mon 1 Mar  16:15–17:00  45 min  America/New_York Mon 10:15-11:00",
        "  Tue 2 Mar  15:00–17:00  2 h     America/New_York Tue 09:00-11:00",
        "",
        "Not counted as busy",
        "  Tue 2 Mar  Holiday  all-day, not marked busy · Work",
    ]


def test_the_picture_in_the_docs_is_current(tmp_path):
    subprocess.run([sys.executable, ROOT / "scripts/draw-agenda", tmp_path / "drawn.svg"], check=True)
    assert (tmp_path / "drawn.svg").read_text() == (ROOT / "docs/agenda.svg").read_text()


@pytest.mark.helpers("folder")
@pytest.mark.parametrize("width", [60, 80])
def test_a_narrow_window_loses_no_title_id_or_state(world, width):
    world.store.put(
        world.event(world.work, "Weekly planning", "2027-03-01T10:00", rule="FREQ=DAILY", location="Room 4"),
        world.event(world.work, "Night flight", "2027-03-01T22:00", "2027-03-02T07:00", status="canceled"),
    )
    for command, state in (
        (["events", "list", "today", "--ids"], "canceled"),
        (["agenda", "--ids"], "Room 4"),
    ):
        screen = on_a_terminal(*command, width=width, NO_COLOR="1")
        assert "Weekly planning" in screen and "@20270301T090000Z" in screen and state in screen
        assert max(map(wcswidth, screen.splitlines())) <= width


@pytest.mark.helpers("folder")
def test_one_long_title_does_not_wrap_the_other_rows(world):
    long = "Quarterly design review with the platform team"
    world.store.put(
        world.event(world.work, "Standup", "2027-03-01T09:00"),
        world.event(world.work, long, "2027-03-01T10:00", location="Room 4, Building B"),
        world.event(world.work, "Dentist visit", "2027-03-01T12:00", location="Kastanienallee 12"),
    )
    assert on_a_terminal("events", NO_COLOR="1").splitlines() == [
        "Mon 1 Mar  09:00–10:00  ● Standup        Work",
        f"           10:00–11:00  ● {long}",
        "                          Work · Room 4, Building B",
        "           12:00–13:00  ● Dentist visit  Work · Kastanienallee 12",
    ]


@pytest.mark.helpers("folder")
def test_at_80_columns_a_list_has_one_line_for_each_row(world):
    world.store.put(
        world.event(
            world.work, "Weekly planning", "2027-03-01T10:00", rule="FREQ=DAILY;COUNT=2", location="Room 4"
        ),
        world.event(world.work, "Night flight", "2027-03-01T22:00", "2027-03-02T07:00"),
    )
    assert on_a_terminal("events", NO_COLOR="1").splitlines() == [
        "Mon 1 Mar  10:00–11:00  ● Weekly planning  Work · repeats · Room 4",
        "           22:00–…      ● Night flight     Work · until Tue 2 Mar 07:00",
        "Tue 2 Mar  10:00–11:00  ● Weekly planning  Work · repeats · Room 4",
    ]
    assert "@20270302T090000Z  Tue 2 Mar 10:00–11:00" in world.run("events").stdout
