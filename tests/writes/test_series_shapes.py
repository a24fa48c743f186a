"""Every kind of edit to every shape of series: it does what was asked or nothing, and undo reverses it."""

import os
import random
import shutil
from datetime import datetime, timedelta

import pytest
from msgspec.structs import replace

from rcc.tools.dispatch import run_tool
from rcc.wire.records import Alarm
from tests.support.client import codes
from tests.support.data import SAMPLE_DATA
from tests.support.standin import BEHAVIOURS

EXPORTS = SAMPLE_DATA / "ics"
SEEDS = int(os.environ.get("TEST_SEEDS", "3"))
# Start, rule, and the range that is watched. Berlin skips 02:30 on 28 March, and repeats it on 31 October.
SPRING, YEARS = ("2027-02-01", "2027-04-20"), ("2020-01-01", "2029-12-31")
SHAPES = {
    "daily": ("2027-03-24T09:00", "FREQ=DAILY;COUNT=9", SPRING),
    "through a gap": ("2027-03-25T02:30", "FREQ=DAILY;UNTIL=20270331T003000Z", SPRING),
    "through a repeat": ("2027-10-28T02:30", "FREQ=DAILY;COUNT=7", ("2027-10-01", "2027-11-30")),
    "two days a fortnight": ("2027-03-01T23:30", "FREQ=WEEKLY;INTERVAL=2;BYDAY=MO,TH;COUNT=7", SPRING),
    "weeks from Sunday": ("2027-03-02T09:00", "FREQ=WEEKLY;INTERVAL=2;BYDAY=SU,TU;WKST=SU;COUNT=6", SPRING),
    "the 31st": ("2027-01-31T09:00", "FREQ=MONTHLY;COUNT=6", YEARS),
    "the last Friday": ("2027-01-29T09:00", "FREQ=MONTHLY;BYDAY=-1FR;UNTIL=20270801T000000Z", YEARS),
    "the last workday": ("2027-01-29", "FREQ=MONTHLY;BYDAY=MO,TU,WE,TH,FR;BYSETPOS=-1;COUNT=6", YEARS),
    "29 February": ("2012-02-29", "FREQ=YEARLY;COUNT=8", ("2010-01-01", "2031-01-01")),
    "decades old": ("1991-03-04T10:00", "FREQ=WEEKLY", ("2027-02-05", "2027-04-16")),
    "an unfit start": ("2027-03-03T10:00", "FREQ=WEEKLY;BYDAY=MO;COUNT=6", SPRING),
    "all-day": ("2027-03-06", "FREQ=WEEKLY;UNTIL=20270410", SPRING),
}
SCOPES = ("this_occurrence", "this_and_future", "all")
EDITS = ("delete", "title", "later", "next day", "longer", "zone", "calendar")
REFUSALS = ("unsupported", "invalid_argument", "invalid_datetime")
CONTENT = ("title", "calendar", "start", "end", "time_zone", "all_day", "notes", "location", "alarms", "url")


def content(row):
    free = row.get("availability", "free" if "all_day" in row else "busy")
    return {name: row[name] for name in CONTENT if name in row} | {"availability": free}


def contents(rows):
    return sorted((content(row) for row in rows), key=lambda row: sorted(map(str, row.items())))


def shifted(row, edge, step):
    if "all_day" in row:
        return f"{datetime.fromisoformat(row[f'{edge}_date']) + timedelta(max(1, step.days)):%F}"
    return (datetime.fromisoformat(row[f"{edge}_local"][:19]) + step).isoformat()


class Editor:
    def __init__(self, world, watched):
        self.runtime, self.watched = world.runtime(), {"from": watched[0], "to": watched[1]}
        world.store.add_calendar("Home")

    def call(self, tool, **arguments):
        return run_tool(self.runtime, tool, arguments).envelope

    def rows(self):
        rows, cursor = [], None
        while True:
            page = self.call("list_events", **self.watched, include_details=True, limit=200, cursor=cursor)
            rows += page["data"]
            if not (cursor := page["pagination"]["next_cursor"]):
                return rows

    def edit(self, row, scope, edit, **options):
        fields = {
            "delete": {},
            "title": {"title": row.get("title", "") + "!"},
            "later": {"start": shifted(row, "start", timedelta(minutes=20))},
            "next day": {"start": shifted(row, "start", timedelta(1))},
            "longer": {"end": shifted(row, "end", timedelta(minutes=10))},
            "zone": {"time_zone": "Europe/Paris"},
            "calendar": {"calendar": "Home"},
        }[edit]
        target = {"id": row.get("locator", row["id"]), "recurrence_scope": scope, "notify_guests": True}
        return self.call("update_event" if fields else "delete_event", **target, **fields, **options)

    def check(self, row, scope, edit):
        """Whether the calendar is just as it was afterwards."""
        before, case = self.rows(), (row.get("occurrence_date"), row.get("is_detached"), scope, edit)
        preview, reply = self.edit(row, scope, edit, dry_run=True), self.edit(row, scope, edit)
        after = self.rows()
        if "error" in reply or "unchanged" in codes(reply):
            assert reply.get("error", {}).get("code") in (None, *REFUSALS), (case, reply)
            assert after == before, (case, reply)
            return True
        assert content(preview["data"]) == content(reply["data"]), case
        if "single event" not in str(reply["warnings"]):
            assert "not_as_requested" not in codes(reply), (case, reply["warnings"])
        self.check_reach(before, after, row, scope, edit, case)
        undone = self.call("undo")
        assert "error" not in undone, (case, undone)
        vague = [each for each in undone["warnings"] if "the calendar changed" in each["message"]]
        assert not vague or "status" in row, (case, vague)
        assert contents(self.rows()) == contents(before), (case, undone["warnings"])
        if undone["warnings"]:
            return False
        for state in (after, before):
            undone = self.call("undo", operation_id=undone["operation_id"])
            assert "error" not in undone, (case, undone)
            assert contents(self.rows()) == contents(state), (case, undone["warnings"])
            if undone["warnings"]:
                return False
        return True

    def check_reach(self, before, after, row, scope, edit, case):
        def is_named(other):
            if scope == "this_occurrence" or "locator" not in row:
                return other.get("locator", other["id"]) == row.get("locator", row["id"])
            return other["id"] == row["id"] and (scope == "all" or other["locator"] >= row["locator"])

        named, rest = [each for each in before if is_named(each)], contents(after)
        for other in before:
            if not is_named(other):
                assert content(other) in rest, (case, other)
                rest.remove(content(other))
        free = {"title": {"title"}, "calendar": {"calendar"}, "longer": {"end"}}.get(
            edit, {"start", "end", "time_zone"}
        )

        def others(rows):
            if "start" in free:  # an alarm at a fixed time moves too
                rows = [
                    each | {"alarms": [isinstance(alarm, str) or alarm for alarm in each.get("alarms", ())]}
                    for each in rows
                ]
            return sorted(sorted(str(part) for part in each.items() if part[0] not in free) for each in rows)

        assert others(rest) == ([] if edit == "delete" else others(contents(named))), case


@pytest.mark.parametrize("seed", range(SEEDS))
@pytest.mark.parametrize("shape", SHAPES)
def test_random_edits(world, shape, seed):
    chance, (start, rule, watched) = random.Random(f"{shape}{seed}"), SHAPES[shape]
    alarms = (Alarm(offset=-600), Alarm(at=world.now + 86_400))[: chance.randint(0, 2)]
    series = world.event(world.work, "S", start, rule=rule, notes="n", alarms=alarms)
    series = replace(series, availability="busy" if len(start) == 10 else "free")
    if seed % 3 == 1 and shape != "through a repeat":  # there, floating wall times give no one length
        series = replace(series, timing=replace(series.timing, zone=None))
    world.store.put(series)
    if world.on_eventkit and seed:
        behaviours = {name: chance.choice(values) for name, values in BEHAVIOURS.items()}
        world.store.set_behaviours(**behaviours)
    editor = Editor(world, watched)
    for edit in ("delete", "later", "title"):
        reply = editor.edit(chance.choice(editor.rows()[:4]), "this_occurrence", edit)
        assert "error" not in reply or reply["error"]["code"] == "invalid_datetime", reply
    for _ in range(8):
        if rows := editor.rows():
            editor.check(chance.choice(rows), chance.choice(SCOPES[1:] * 2 + SCOPES), chance.choice(EDITS))


@pytest.mark.helpers("folder")
@pytest.mark.parametrize("seed", range(max(1, SEEDS // 3)))
@pytest.mark.parametrize("path", sorted(EXPORTS.glob("*.ics")), ids=lambda path: path.stem)
def test_real_exports(world, path, seed):
    shutil.copy(path, world.store.path / world.work / "export.ics")
    chance, editor = random.Random(f"{path.stem}{seed}"), Editor(world, ("1990-01-01", "2030-01-01"))
    rows = editor.call("list_events", **editor.watched, limit=40)["data"]
    if len(rows) == 40:  # watch only these, and move none out of sight
        editor.watched["to"] = rows[-1]["start"][:10]
    edits = EDITS if len(rows) < 40 else ("delete", "title", "longer", "calendar")
    if b"RELATED=END" in path.read_bytes():  # those alarms read as others once the length changes
        edits = tuple(edit for edit in edits if edit != "longer")
    for _ in range(8):
        if rows := editor.rows():
            series = [row for row in rows if "locator" in row]
            editor.check(chance.choice(series or rows), chance.choice(SCOPES), chance.choice(edits))


@pytest.mark.helpers("swift")
@pytest.mark.parametrize("edit", ["delete", "title"])
def test_a_series_ends_at_the_cut_though_the_store_does_not_count_its_start(world, edit):
    start, rule, watched = SHAPES["an unfit start"]
    world.store.put(world.event(world.work, "S", start, rule=rule))
    world.store.set_behaviours(unfit_start="extra")
    editor = Editor(world, watched)
    editor.check(editor.rows()[1], "this_and_future", edit)
