"""What the stand-in EventKit promises across processes, seen through the real helper."""

import os
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from pathlib import Path

import msgspec
import pytest

from rcc.helper.process import HelperProcess
from rcc.wire.calls import CreateEvent, EventFields, ListCalendars, ScanEvents
from rcc.wire.frames import FrameError
from rcc.wire.records import Event, Timing
from tests.support.raw import wait_until
from tests.support.standin import StandInStore

TIMING = Timing(start=1_803_891_600, end=1_803_893_400, zone="Europe/Berlin")


class Helper(HelperProcess):
    changes = 0

    def ask(self, call, seconds=30):
        deadline = time.monotonic() + seconds
        self.send(call, deadline)
        response = self.receive(deadline)
        assert response.error is None
        self.changes = response.changes
        return msgspec.json.decode(response.result, type=call.result)

    def titles(self, calendar, seconds=30):
        scan = ScanEvents(calendar_ids=(calendar,), start=TIMING.start, end=TIMING.end)
        return sorted(event.title for event in self.ask(scan, seconds).items)

    def create(self, calendar, title):
        return self.ask(CreateEvent(fields=EventFields(calendar_id=calendar, title=title, timing=TIMING)))

    def wakeups(self):
        statuses = (path.read_text() for path in Path(f"/proc/{self._child.pid}/task").glob("*/status"))
        return sum(int(line.split()[1]) for text in statuses for line in text.splitlines() if "ctxt" in line)


@pytest.fixture
def store(tmp_path, swift_helper):
    return StandInStore(tmp_path / "store", swift_helper)


@pytest.fixture
def work(store):
    return store.add_calendar("Work")


@pytest.fixture
def start(store):
    started = []

    def start_helper():
        started.append(Helper([store.env["RCC_HELPER"]], {**os.environ, **store.env}, ()))
        started[-1].ask(ListCalendars())
        return started[-1]

    yield start_helper
    for helper in started:
        with suppress(ValueError):  # the test has stopped it
            helper.stop()


def test_the_next_request_sees_an_edit_though_its_notification_is_held(store, work, start):
    reader, writer = start(), start()
    for turn in range(100):
        store.put(Event(id="edited", calendar_id=work, title=f"python {turn}", timing=TIMING))
        assert reader.titles(work) == [f"python {turn}"]

        created = writer.create(work, "swift")
        assert "swift" in reader.titles(work)
        store.remove(created.external_id)


def test_helpers_writing_at_once_lose_nothing(work, start):
    def write(name, helper):
        return [helper.create(work, f"{name}{number}").title for number in range(50)]

    with ThreadPoolExecutor() as pool:
        written = [title for titles in pool.map(write, "abc", [start() for _ in "abc"]) for title in titles]
    assert start().titles(work) == sorted(written)


@pytest.mark.parametrize(("crash", "titles"), [("before_save", []), ("after_save", ["Sync"])])
def test_a_crashed_helper_holds_nobody_up(store, work, start, crash, titles):
    store.set_faults(crash=crash)
    with pytest.raises(FrameError):
        start().create(work, "Sync")
    watchers = Path(store.env["EVENTKIT_STANDIN_STORE"] + ".watchers")
    assert list(watchers.iterdir())
    store.set_faults()
    assert not list(watchers.iterdir())  # a writer that had waited for it would have left its receipt
    assert start().titles(work) == titles


def test_only_the_faulty_calendar_hangs(store, work, start):
    home = store.add_calendar("Home")
    store.set_faults(hanging_calendars=[work])
    helper = start()
    assert helper.titles(home) == []
    with pytest.raises(TimeoutError):
        helper.titles(work, seconds=0.3)


def test_an_idle_helper_sleeps(store, work, start):
    helper = start()
    store.rename_calendar(work, "Office")

    def is_asleep():
        before = helper.wakeups()
        time.sleep(1)
        return helper.wakeups() - before <= 2

    wait_until(is_asleep, 10)


def test_statistics_are_written_at_exit(store, work, start):
    store.put(*(Event(id=name, calendar_id=work, timing=TIMING) for name in "abc"))
    helper = start()
    helper.titles(work)
    helper.stop(grace=10)
    stats = store.stats()
    assert stats.pop("query_seconds") > 0
    assert stats == {"occurrences": 3, "reminders": 0, "queries": 1, "lazy_loads": 0}
