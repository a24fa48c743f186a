import sys
from pathlib import Path

import pytest

from rcc.errors import RccError
from rcc.macos.osascript import MAX_ARGUMENT_BYTES, run_script

SCRIPT = """function run(argv) {
  const given = JSON.parse(argv[0]), app = Application("Reminders");
  app.reminders.byId("r").flagged = true;
  return JSON.stringify([given, app.lists[0].reminders.whose({flagged: true}).id()]);
}"""


@pytest.fixture
def run(osascript, tmp_path):
    osascript.install("Reminders", lists=[{"id": "l", "reminders": [{"id": "r"}, {"id": "s"}]}])
    (script := tmp_path / "script.js").write_text(SCRIPT)
    return lambda payload=None, seconds=30, writes=False: run_script(
        script, payload, app="Reminders", seconds=seconds, writes=writes
    )


def refusal(run, *arguments, **options):
    with pytest.raises(RccError) as raised:
        run(*arguments, **options)
    return raised.value


def test_a_value_arrives_as_it_was(run):
    text = '-e "\\" \'; $(id) `x` </script>\n\u2028 ü 👨‍👩‍👧'
    assert run(text) == [text, ["r"]]


@pytest.mark.parametrize(
    ("number", "reading", "writing"),
    [
        (-1743, "permission_denied", "permission_denied"),
        (-1744, "permission_not_determined", "permission_not_determined"),
        (-1728, "not_found", "not_found"),
        (-1700, "unsupported", "unsupported"),
        (-600, "helper_unavailable", "helper_unavailable"),
        (-609, "helper_unavailable", "outcome_unknown"),
        (-1712, "timeout", "outcome_unknown"),
        (-10000, "internal", "outcome_unknown"),
    ],
)
def test_error_numbers_become_codes_and_nothing_is_retried(run, osascript, number, reading, writing):
    osascript.fail(number)
    assert (refusal(run).code, refusal(run, writes=True).code) == (reading, writing)
    assert len(osascript.runs) == 2


def test_half_an_emoji_becomes_a_replacement_character(run):
    assert (
        run("cut \ud83d \ud83d\ud83d \\ud83d \\\ud83d 😀")[0] == "cut \ufffd \ufffd\ufffd \\ud83d \\\ufffd 😀"
    )


def test_a_denial_names_the_program_that_needs_the_permission(run, osascript, monkeypatch):
    osascript.fail(-1743)
    monkeypatch.delenv("TERM_PROGRAM", raising=False)
    assert str(Path(sys.executable).resolve()) in refusal(run).message
    monkeypatch.setenv("TERM_PROGRAM", "iTerm.app")
    assert "switch on Reminders under iTerm" in refusal(run).message


def test_a_write_that_hangs_has_an_unknown_outcome(run, osascript):
    osascript.hang(on="set")
    assert refusal(run, seconds=0.5, writes=True).code == "outcome_unknown"
    assert refusal(run, seconds=0.5).code == "timeout"


def test_too_much_is_refused_before_anything_runs(run, osascript):
    assert refusal(run, "é" * (MAX_ARGUMENT_BYTES // 5)).code == "invalid_argument"
    assert osascript.runs == []


def test_without_osascript(run, monkeypatch, tmp_path):
    monkeypatch.setenv("PATH", str(tmp_path))
    assert refusal(run).code == "unsupported"
