"""Exports from real calendar programs, imported into one store, and from its export into the other."""

import json
import re
from collections import Counter

import pytest

from tests.support.data import SAMPLE_DATA
from tests.support.world import World

EXPORTS = SAMPLE_DATA / "ics"

pytestmark = pytest.mark.skipif(not EXPORTS.is_dir(), reason="the sample exports are not here")


def starts(client, calendar, year):
    rows = client.everything("list_events", calendars=calendar, from_=f"{year}-01-01", to=f"{year}-12-31")
    return Counter(each.get("start_date") or each["start"] for each in rows)


def import_each(world, files, expected):
    """Import each file into a calendar of its own, check its occurrences, and return its export."""
    world.add_defaults()
    for name in files:
        world.store.add_calendar(name.removesuffix(".ics"))
    client, exported = world.connect(), {}
    for name, path in files.items():
        title, year = name.removesuffix(".ics"), expected[name]["year"]
        data = client.data("import_ics", path=str(path), calendar=title, allow_duplicate=True)
        assert not data.keys() & {"failed", "skipped"}, (name, data)
        assert (name, starts(client, title, year)) == (name, Counter(expected[name]["starts"]))
        exported[name] = world.directory / name
        client.data("export_ics", calendars=title, to=f"{year}-12-31", path=str(exported[name]))
    return exported


def test_short_series_keep_their_occurrences_from_store_to_store(swift_helper, tmp_path):
    expected = json.loads((EXPORTS / "expected.json").read_text())
    files = {
        name: EXPORTS / name
        for name, each in expected.items()
        if len(each["starts"]) < 20 and re.search(b"EXDATE|RECURRENCE-ID", (EXPORTS / name).read_bytes())
    }
    for number, executable in enumerate([swift_helper, None, swift_helper]):
        (directory := tmp_path / str(number)).mkdir()
        with pytest.MonkeyPatch.context() as patch, World(directory, executable, patch) as world:
            files = import_each(world, files, expected)
