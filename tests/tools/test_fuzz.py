"""Whatever bytes or text arrive, each reader gives a value or its own refusal."""

import io
import json
import os
import subprocess
from contextlib import suppress
from datetime import datetime
from itertools import islice

import msgspec
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from rcc.errors import RccError
from rcc.folder.entries import index_file
from rcc.helper.command import helper_command
from rcc.ics.series import FIRST_INSTANT, IcsSeries
from rcc.settings import Settings, parse_config
from rcc.times.expansion import occurrences
from rcc.times.parse import YEARS, parse_moment
from rcc.times.rules import for_eventkit, format_rule, normalize_until, parse_rule, require_writable_rule
from rcc.times.slots import SeriesClock
from rcc.times.zones import Zone
from rcc.tools.catalog import offered_tools
from rcc.tools.dispatch import run_tool
from rcc.wire.calls import PROTOCOL, Hello, ListCalendars
from rcc.wire.frames import FrameError, Response, pack, read_frame
from tests.folder.client import component, ics
from tests.support.samples import march, weekly_sync

BERLIN = Zone("Europe/Berlin")
NOW = 1_803_884_400


@st.composite
def damaged(draw, samples, pieces):
    """A good sample, with a few stretches replaced."""
    text = draw(st.sampled_from(samples))
    for _ in range(draw(st.integers(0, 3))):
        start = draw(st.sampled_from(range(len(text) + 1)))
        text = text[:start] + draw(pieces) + text[start + draw(st.integers(0, 4)) :]
    return text


def bits(*likely):
    return st.sampled_from([*likely, "", "0", "9", "99", "9999", "-", ",", " ", "\n", "\0", "²", "٣", "İ"])


def frames(stream):
    return iter(lambda: read_frame(stream.read), None)


MESSAGES = [{"id": 1, "call": Hello(protocol=PROTOCOL)}, {"id": 2, "call": ListCalendars()}]
streams = damaged([b"".join(map(pack, MESSAGES))], st.binary(max_size=4))


@given(streams)
def test_frames_account_for_every_byte_or_are_refused(data):
    with suppress(FrameError):
        assert b"".join(len(body).to_bytes(4) + body for body in frames(io.BytesIO(data))) == data


def test_a_helper_answers_each_frame_and_ends_cleanly(world):
    world.add_defaults()

    @settings(max_examples=40 if world.on_eventkit else 15)
    @given(streams)
    def check(data):
        sent = 0
        with suppress(FrameError):
            for _ in frames(io.BytesIO(data)):
                sent += 1
        done = subprocess.run(helper_command(Settings()), input=data, capture_output=True, timeout=30)
        answers = [msgspec.json.decode(body, type=Response) for body in frames(io.BytesIO(done.stdout))]
        assert (done.returncode in (0, 1), done.stderr, len(answers) - sent in (0, 1)) == (True, b"", True)
        assert all(each.error is None or each.error.code == "invalid_argument" for each in answers)

    check()


@pytest.mark.helpers("folder")
def test_garbage_from_a_helper_is_helper_unavailable(world, monkeypatch):
    script, output = world.directory / "helper", world.directory / "output"
    script.write_text(f"#!/bin/sh\nhead -c1 >{os.devnull}; exec cat {output}\n")
    script.chmod(0o700)
    monkeypatch.setenv("RCC_HELPER", str(script))
    greeting = {"id": 1, "changes": 0, "result": {"protocol": PROTOCOL, "version": "1", "store": "s"}}
    good = pack(greeting)
    deep = b'{"id":1,"changes":0,"result":' + b"[" * 5000
    runtime = world.runtime()

    @given(damaged([good, len(deep).to_bytes(4) + deep], st.binary(max_size=2)))
    def check(data):
        output.write_bytes(data)
        assert run_tool(runtime, "list_calendars", {}).error == "helper_unavailable"

    check()


@settings(max_examples=500)
@given(damaged(["Thu 2027-03-18T10:00:00+01:00", "2027-03-28 02:30", "tomorrow 9:00z"], bits("\ud800", ":")))
def test_times(text):
    try:
        moment = parse_moment(text, name="start", zone=BERLIN, now=NOW)
    except RccError as error:
        assert (error.code, len(error.message.encode()) < 300) == ("invalid_datetime", True)
    else:
        assert moment.day.year in YEARS
        assert moment.at is None or abs((BERLIN.day(moment.at) - moment.day).days) <= 1


RULES = [
    "FREQ=WEEKLY;INTERVAL=2;BYDAY=MO,WE;WKST=SU;UNTIL=20270630T100000Z",
    "FREQ=MONTHLY;BYDAY=-1FR,2TU;BYSETPOS=1;COUNT=10",
    "RRULE:FREQ=YEARLY;BYMONTH=12;BYWEEKNO=52;BYYEARDAY=-1",
    "FREQ=YEARLY;BYDAY=53SU;UNTIL=99991231",
    "FREQ=DAILY;BYHOUR=9;BYMONTHDAY=31",
]


@settings(max_examples=400)
@given(damaged(RULES, bits(";", "=", "1", "5")), st.sampled_from(["day", "floating", "zoned"]))
def test_rules(text, form):
    grid = SeriesClock(datetime(2027, 3, 1), BERLIN, form)
    try:
        require_writable_rule(parse_rule(text))
        rule = for_eventkit(normalize_until(parse_rule(text), grid), grid)
    except RccError as error:
        assert error.code in ("invalid_argument", "unsupported")
    else:
        assert for_eventkit(parse_rule(format_rule(rule)), grid) == rule
        walls = list(islice(occurrences(rule, grid), 3))
        assert walls == sorted(set(walls))


ZONE = (
    "BEGIN:VTIMEZONE\r\nTZID:Own\r\nBEGIN:STANDARD\r\nDTSTART:19701025T030000\r\nTZOFFSETFROM:+0200\r\n"
    "TZOFFSETTO:+0100\r\nRRULE:FREQ=YEARLY;BYMONTH=10;BYDAY=-1SU\r\nEND:STANDARD\r\nEND:VTIMEZONE"
)
ALARM = "BEGIN:VALARM\r\nTRIGGER;RELATED=END:-PT15M\r\nEND:VALARM"
FILES = [
    ics(ZONE, component("DTSTART;TZID=Own:20270301T100000", "DURATION:P1DT1H", f"RRULE:{RULES[0]}", ALARM)),
    ics(
        component("DTSTART:20270301", f"RRULE:{RULES[1]}", "EXDATE:20270309", "RDATE:20270302/P2D"),
        component("RECURRENCE-ID;RANGE=THISANDFUTURE:20270413", "DTSTART:20270414", "GEO:1.5;2e-3"),
    ),
    ics(component("DTSTART:20270301T100000Z", "DURATION:PT1H", "PRIORITY:1", ALARM, name="VTODO")),
]


@settings(max_examples=500)
@given(damaged(FILES, bits(";", ":", '"', "\\", "\r\n", "Z", "T")))
def test_calendar_files(text):
    indexed = index_file("a.ics", text.encode(), BERLIN, lambda: None)
    assert indexed.entries or indexed.problems or indexed.has_others
    for entry in indexed.entries:
        content = entry.event() if entry.kind == "event" else entry.reminder()
        if isinstance(content, IcsSeries):
            with suppress(ValueError, OverflowError):  # a scan makes these a warning
                for event in islice(content.between(NOW, NOW + 10**7, FIRST_INSTANT, bool), 9):
                    assert entry.first_at <= event.timing.start <= event.timing.end <= entry.last_at
                    assert content.occurrence(event.slot) == event


CONFIG = 'read_only = true\nme = ["a@b"]\nworking_hours = "09:00-17:00"\nhelper_timeout = 1.5\n[messages]\n'


@given(damaged([CONFIG], bits("[", "{", '"', ".", "=", "nan", "\\ud800")))
def test_settings(text):
    try:
        assert 0 < parse_config(text.encode(), "config.toml").helper_timeout <= 50
    except RccError as error:
        assert "config.toml" in error.message


def test_the_reading_tools_take_any_arguments(world):
    weekly_sync(world)
    world.store.put(world.reminder(world.tasks, "Rent", "2027-03-02"))
    rcc, runtime = world.connect(), world.runtime()
    cursor = rcc.reply("list_events", limit=1, window="this_month")["pagination"]["next_cursor"]
    likely = [cursor, march(rcc)[0]["locator"], "2027-03-02", "8999-12-31T23:59-18:00", "1600-01-01", "Rent"]
    likely += ["Work", "this_month", "overdue", "any", "Pacific/Apia", "true", "[[]]", '{"a":1}']
    plain = damaged(likely, bits("\udc00", "@", "/")) | st.sampled_from([None, True, -1, 1, 1.5, 1 << 70])
    values = plain | st.lists(plain, max_size=2) | st.dictionaries(st.just("id"), plain)
    modules = ("rcc.tools.events", "rcc.tools.reminders")
    tools = [each for each in offered_tools(runtime.settings.config()) if each.handler.__module__ in modules]

    @settings(max_examples=400)
    @given(st.sampled_from(tools), st.data())
    def check(tool, data):
        names = [field.alias or name for name, field in tool.arguments.model_fields.items()]
        unscripted = st.sampled_from([name for name in names if "flagged" not in name])
        outcome = run_tool(runtime, tool.name, data.draw(st.dictionaries(unscripted, values, max_size=2)))
        assert outcome.error in (None, "invalid_argument", "invalid_datetime", "not_found", "cursor_stale")
        assert json.loads(outcome.text()).keys() & {"data", "error"}

    check()
