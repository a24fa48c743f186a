"""Defines the self-test's trials. Each checks its writes by reading back, never by their replies."""

from collections.abc import Callable, Iterator
from datetime import date, timedelta
from typing import Any

from rcc.errors import RccError
from rcc.replies.rows import Row
from rcc.setup.dev import CallTool
from rcc.setup.findings import Finding, failed
from rcc.wire.records import Kind

TITLE = "rcc self-test (safe to delete)"
TEXT = 'Zoë\'s "naïve" 日本語 🗓\nsecond line'

# This zone's clocks go back on the last Sunday of October, whatever the Mac's own zone does.
_ZONE = "Europe/Berlin"


class Trials:
    """The trials for one kind of item. Each returns a sentence on what it showed, or raises."""

    def __init__(self, call: CallTool, kind: Kind, calendar_id: str, today: date) -> None:
        self._call, self._kind, self._calendar_id = call, kind, calendar_id
        # Next year, so that nothing rings: two Mondays before the clocks change, and two after.
        halloween = date(today.year + 1, 10, 31)
        sunday = halloween - timedelta(days=halloween.isoweekday() % 7)
        self._mondays = [sunday + timedelta(days=days) for days in (-13, -6, 1, 8)]
        self._year = today.year

    def run(self) -> Iterator[Finding]:
        trials = {
            "event": (self.timed_event, self.all_day_event, self.series, self.undo),
            "reminder": (self.day_reminder, self.timed_reminder, self.repeating_reminder),
        }[self._kind]
        for trial in (self.leftovers, *trials):
            name = trial.__name__.replace("_", " ")
            finding = self._run_trial(name, trial)
            if finding.status == "fail" or trial != self.leftovers:
                yield finding

    def _run_trial(self, name: str, trial: Callable[[], str]) -> Finding:
        try:
            try:
                return Finding(name, "ok", trial())
            finally:
                self.leftovers()
        except RccError as error:
            return failed(name, error)

    def leftovers(self) -> str:
        """Delete the items that have the self-test's title. The user may have put others here."""
        while rows := self._rows():
            row = rows[-1]  # the later part of a split series has to go before the earlier
            whole = {"locator": row["locator"], "recurrence_scope": "all"} if "locator" in row else {}
            self._call(f"delete_{self._kind}", whole or {"id": row["id"]})
            _expect("what was deleted", [each for each in self._rows() if each == row], [])
        return "Removed."

    def timed_event(self) -> str:
        day = self._mondays[0]
        self._create(start=f"{day}T10:00", end=f"{day}T10:45", time_zone=_ZONE, notes=TEXT, alarms=[15])
        row = self._expect_one(start=f"{day}T08:00:00Z", time_zone=_ZONE, notes=TEXT, alarms=[15])
        self._call("update_event", {"id": row["id"], "start": f"{day}T14:00", "time_zone": _ZONE})
        self._expect_one(start=f"{day}T12:00:00Z", end=f"{day}T12:45:00Z", notes=TEXT, alarms=[15])
        return "Created, moved and deleted, with its zone, notes and alarm intact."

    def all_day_event(self) -> str:
        last = self._mondays[2]
        first = last - timedelta(days=2)
        self._create(start=str(first), end=str(last))
        self._expect_one(all_day=True, start_date=str(first), end_date=str(last))
        return "Three days across a clock change read back as those three."

    def series(self) -> str:
        days = self._mondays
        self._create(start=f"{days[0]}T10:00", time_zone=_ZONE, recurrence="FREQ=WEEKLY;COUNT=4")
        rows = self._expect_starts("08", "08", "09", "09")
        self._move(rows[1], f"{days[1]}T14:00", "this_occurrence")
        rows = self._expect_starts("08", "12", "09", "09")
        self._move(rows[2], f"{days[2]}T11:00", "this_and_future")
        rows = self._expect_starts("08", "12", "10", "10")
        self._call("delete_event", {"locator": rows[3]["locator"], "recurrence_scope": "this_occurrence"})
        self._expect_starts("08", "12", "10")
        return "Kept its time across a clock change; one moved, the rest split off, one cancelled."

    def undo(self) -> str:
        day = self._mondays[0]
        self._create(start=f"{day}T10:00", time_zone=_ZONE, notes=TEXT)
        deleted = self._call("delete_event", {"id": self._expect_one()["id"]})
        _expect("the events after a delete", self._rows(), [])
        self._call("undo", {"operation_id": deleted["operation_id"]})
        self._expect_one(start=f"{day}T08:00:00Z", notes=TEXT)
        return "A deleted event came back."

    def day_reminder(self) -> str:
        first, second = map(str, self._mondays[:2])
        self._create(due=first, priority="high", notes=TEXT)
        row = self._expect_one(due=first, granularity="date", priority="high", notes=TEXT, alarms=None)
        self._call("update_reminder", {"id": row["id"], "due": second})
        self._expect_one(due=second, granularity="date")
        self._call("complete_reminder", {"id": row["id"]})
        self._expect_one(completed=True)
        return "Created, rescheduled, completed and deleted, and never given a time."

    def timed_reminder(self) -> str:
        due = f"{self._mondays[0]}T12:00"
        self._create(due=due)
        row = self._expect_one(granularity="datetime", alarms=[0])
        _expect("due", row["due"][: len(due)], due)
        return "Has its time, and one alarm then."

    def repeating_reminder(self) -> str:
        first, second = map(str, self._mondays[:2])
        self._create(due=first, recurrence="FREQ=WEEKLY")
        self._call("complete_reminder", {"id": self._expect_one()["id"]})
        _expect(
            "what is open", [row.get("due") for row in self._rows() if not row.get("completed")], [second]
        )
        return "Completing it once advanced it one week."

    def _create(self, **fields: Any) -> None:
        argument = "calendar" if self._kind == "event" else "list"
        self._call(f"create_{self._kind}", {"title": TITLE, argument: self._calendar_id, **fields})

    def _move(self, row: Row, start: str, scope: str) -> None:
        change = {"start": start, "time_zone": _ZONE, "recurrence_scope": scope}
        self._call("update_event", {"locator": row["locator"], **change})

    def _rows(self) -> list[Row]:
        where: dict[str, Any] = {"lists": [self._calendar_id], "completion": "any"}
        if self._kind == "event":
            where = {
                "calendars": [self._calendar_id],
                "from": f"{self._year}-01-01",
                "to": f"{self._year + 1}-12-31",
            }
        found = self._call(f"search_{self._kind}s", {"text": TITLE, "include_details": True, **where})
        return [row for row in found["data"] if row["title"] == TITLE]

    def _expect_one(self, **fields: Any) -> Row:
        """Return the only item, after checking that it has these values."""
        rows = self._rows()
        _expect("the number of items", len(rows), 1)
        for name, value in fields.items():
            _expect(name, rows[0].get(name), value)
        return rows[0]

    def _expect_starts(self, *hours: str) -> list[Row]:
        """Return the occurrences, after checking that they start on the Mondays at these UTC hours."""
        rows = self._rows()
        wanted = [f"{day}T{hour}:00:00Z" for day, hour in zip(self._mondays, hours, strict=False)]
        _expect("the occurrences", [row["start"] for row in rows], wanted)
        return rows


def _expect(what: str, found: object, wanted: object) -> None:
    if found != wanted:
        raise RccError(
            "internal",
            f"For {what}, the store has {found!r} where {wanted!r} was expected. "
            "Send `rcc selftest --json` to rcc's maintainers.",
        )
