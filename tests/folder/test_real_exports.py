"""Exports from real calendar programs, which are kept outside the repository."""

import json
from datetime import UTC, datetime

import pytest

from tests.folder.client import Helper
from tests.support.data import SAMPLE_DATA

EXPORTS = SAMPLE_DATA / "ics"

pytestmark = pytest.mark.skipif(not EXPORTS.is_dir(), reason="the sample exports are not here")


@pytest.fixture(scope="module")
def exports(tmp_path_factory):
    with Helper(EXPORTS, tmp_path_factory.mktemp("cache")) as running:
        yield running


def test_occurrences_are_those_that_two_libraries_agree_on(exports):
    for name, expected in json.loads((EXPORTS / "expected.json").read_text()).items():
        year = expected["year"]
        starts = [
            each.timing.first_day or f"{datetime.fromtimestamp(each.timing.start, UTC):%Y-%m-%dT%H:%M:%SZ}"
            for each in exports.events(name, f"{year}-01-01", f"{year + 1}-01-01")
        ]
        assert (name, sorted(starts), exports.warnings) == (name, sorted(expected["starts"]), [])


def test_only_the_invalid_exports_give_a_warning(exports):
    warned = []
    for calendar in exports.calendars().values():
        exports.events(calendar.id, "1990-01-01", "2030-01-01")
        warned += [calendar.id] * len(exports.warnings)
    assert warned == ["bad_rrule_missing_until_event.ics", "issue_201_test_matrix.ics"]  # UNTL, END:VTOOD
