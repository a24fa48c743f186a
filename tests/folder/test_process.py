"""The helper as a program: starting, stopping, and bad requests."""

import os
import stat
import subprocess
import sys

import pytest

from rcc.wire import calls
from rcc.wire.frames import pack
from tests.folder.client import Failed, Helper


def test_helpers_that_start_together_seed_one_private_folder(tmp_path):
    folder = tmp_path / "home" / "calendars"
    with Helper(folder, tmp_path / "c", "--seed") as one, Helper(folder, tmp_path / "c", "--seed") as two:
        assert one.calendars() == two.calendars()
        assert {title: (each.holds, each.default_for) for title, each in one.calendars().items()} == {
            "Calendar": (("event",), ("event",)),
            "Reminders": (("reminder",), ("reminder",)),
        }
    assert stat.S_IMODE(folder.stat().st_mode) == 0o700
    assert [each.name for each in folder.parent.iterdir()] == ["calendars"]


def test_a_missing_folder_is_an_error_until_it_is_there(tmp_path):
    with Helper(tmp_path / "gone", tmp_path / "cache") as helper:
        for call in (calls.ListCalendars(), calls.ScanReminders(calendar_ids=())):
            with pytest.raises(Failed, match="gone cannot be read"):
                helper(call)
        (tmp_path / "gone" / "work").mkdir(parents=True)
        assert list(helper.calendars()) == ["work"]


@pytest.mark.parametrize(
    ("body", "answered_id"),
    [
        (b"not json", 0),
        (b"", 0),
        (b'{"id":7,"call":{"op":"dance"}}', 7),
        (b'{"id":7,"call":{"op":"get_event","id":5}}', 7),
        (b'{"id":7,"call":{"op":"get_event","id":"\xff"}}', 7),
        (b'{"id":7,"call":{"op":"get_event","id":"\\ud800"}}', None),
        (b'{"id":7,"call":{"x":' + b"[" * 100_000, 0),
    ],
    ids=lambda each: str(each)[:50],
)
def test_a_malformed_request_is_answered(helper, body, answered_id):
    response = helper.exchange(len(body).to_bytes(4) + body)
    assert response.error.code == "invalid_argument"
    assert answered_id in (None, response.id)
    assert helper(calls.RequestAccess()).event == "full"


def test_it_keeps_inherited_descriptors_and_exits_when_its_input_closes(tmp_path):
    reader, writer = os.pipe()
    os.set_blocking(reader, False)
    command = [sys.executable, "-P", "-m", "rcc.folder", tmp_path, "--cache", tmp_path / ".cache"]
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
    with subprocess.Popen(command, **pipes, pass_fds=[writer], env={**os.environ, "TZ": "UTC"}) as process:
        os.close(writer)
        process.stdin.write(pack({"id": 1, "call": {"op": "list_contacts"}}))
        process.stdin.flush()
        expected = pack({"id": 1, "changes": 0, "result": []})
        assert process.stdout.read(len(expected)) == expected
        with pytest.raises(BlockingIOError):
            os.read(reader, 1)
        process.stdin.close()
        assert (process.wait(60), process.stdout.read()) == (0, b"")
    os.close(reader)
