"""Reads the events and reminders that planning works on, and tracks whether any were missed."""

import time
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import TypeVar

from msgspec.structs import replace

from rcc.errors import Code, Notice, RccError
from rcc.replies.scans import scan_seconds
from rcc.store.context import UNNAMED_FAULT, Context
from rcc.times.intervals import Interval
from rcc.times.ranges import Range
from rcc.wire.calls import Call, EventPage, ScanEvents, ScanKey, ScanReminders
from rcc.wire.records import Event, Part, Reminder

R = TypeVar("R")

MAX_EVENTS = 100_000
_RESERVE_SECONDS = 25  # of a call's time: for one more request, and for working on the events

# The codes that mean that the store failed, and not that the caller made a mistake.
STORE_FAILURES: frozenset[Code] = frozenset(
    {
        "permission_denied",
        "permission_not_determined",
        "permission_restricted",
        "helper_unavailable",
        "timeout",
        "internal",
    }
)


def scan_bounds(ctx: Context, span: Range) -> Interval:
    """Return the interval to scan so as to find every item in a range.

    It is wider than a range in another zone, because the store places all-day items by the local zone.
    """
    if span.zone.name == ctx.zone.name:
        return span.start, span.end
    local = Range.of_days(span.first_day, span.last_day, ctx.zone)
    return min(span.start, local.start), max(span.end, local.end)


def too_many_events() -> RccError:
    return RccError(
        "invalid_argument",
        f"That range holds more than {MAX_EVENTS:,} events. Narrow from and to, or name fewer calendars.",
    )


@dataclass(slots=True)
class ItemReader:
    """Scans the store, and collects in `faults` the warnings that say that items may be missing.

    `unknown` collects the times at which events may be. A warning that leaves none in doubt is no fault.
    """

    ctx: Context
    faults: list[Notice] = field(default_factory=list)
    unknown: list[Interval] = field(default_factory=list)

    def events(
        self,
        calendars: Sequence[str] | None,
        bounds: Interval,
        *,
        with_notes: bool = False,
        limit: int | None = None,
    ) -> tuple[Sequence[Event], bool]:
        """Return the events in `bounds`, and whether there are more than `limit`.

        It makes one request, so that a series' guests load once. With no limit, raises past `MAX_EVENTS`.
        """
        ids = self.ctx.calendars.select("event", calendars)
        parts: tuple[Part, ...] = ("answer", "notes") if with_notes else ("answer",)
        page = self._scan(
            ScanEvents(calendar_ids=ids, start=bounds[0], end=bounds[1], parts=parts, limit=limit)
        )
        return page.items, page.has_more

    def events_of_long_range(self, scan: ScanEvents, span: Range) -> tuple[Sequence[Event], Range]:
        """Return a scan's events, and the part of `span` that they cover.

        That is all of it, unless the call's time runs short or there are more than `MAX_EVENTS`.
        """
        events: list[Event] = []
        scan = replace(scan, seconds=scan_seconds(self.ctx))
        while True:
            page = self._scan(replace(scan, limit=MAX_EVENTS + 1 - len(events)))
            events += page.items
            is_full = len(events) > MAX_EVENTS
            stop = events[-1].timing.start if is_full else page.stopped_at
            if stop is None or stop >= span.end:
                return events, span
            if is_full or (stop > span.start and time.monotonic() > self.ctx.deadline - _RESERVE_SECONDS):
                break
            scan = replace(scan, after=ScanKey(at=stop, id=""))
        if stop <= span.start:
            raise too_many_events()
        if (midnight := span.zone.midnight(span.zone.day(stop))) > span.start:
            stop = midnight
        return [each for each in events if each.timing.start < stop], Range(span.start, stop, span.zone)

    def hidden_events(self, bounds: Interval) -> Sequence[Event]:
        """Return the events of hidden calendars, which count as busy time but must never be shown.

        The helper's warnings and errors are replaced, because they could name a hidden calendar.
        """
        hidden = self.ctx.calendars.hidden_ids("event")
        if not hidden:
            return ()
        try:
            scan = ScanEvents(calendar_ids=hidden, start=bounds[0], end=bounds[1], parts=("answer",))
            return self._scan(scan, unnamed=True).items
        except RccError as error:
            raise RccError(
                error.code if error.code in STORE_FAILURES else "helper_unavailable", UNNAMED_FAULT
            ) from None

    def open_reminders(self, lists: Sequence[str] | None, due_before: int) -> Sequence[Reminder]:
        chosen = self.ctx.calendars.select("reminder", lists)
        page, faults = self._call(ScanReminders(calendar_ids=chosen, completed=False, due_end=due_before))
        self.faults += faults
        return page.items

    def _scan(self, scan: ScanEvents, *, unnamed: bool = False) -> EventPage:
        page, faults = self._call(replace(scan, limit=scan.limit or MAX_EVENTS), unnamed=unnamed)
        if faults and page.unknown != ():
            self.faults += faults
            self.unknown += page.unknown or [(scan.start, scan.end)]
        if page.has_more and scan.limit is None:
            raise too_many_events()
        return page

    def _call(self, scan: Call[R], *, unnamed: bool = False) -> tuple[R, list[Notice]]:
        """Return a scan's page and its `unreadable` warnings."""
        # A context drops a repeated warning, so collect this read's in a list of their own.
        with self.ctx.own_warnings() as given:
            page = self.ctx.call_helper(scan)
        if unnamed:
            given = [Notice("unreadable", UNNAMED_FAULT) for each in given if each.code == "unreadable"]
        for notice in given:
            self.ctx.warn(notice.code, notice.message)
        return page, [each for each in given if each.code == "unreadable"]
