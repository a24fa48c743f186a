"""Reading what planning works on, and knowing when a read was not whole."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field

from msgspec.structs import replace

from rcc.errors import Code, Notice, RccError
from rcc.store.context import UNNAMED_FAULT, Context
from rcc.times.intervals import Interval
from rcc.times.ranges import Range
from rcc.wire.calls import ScanEvents, ScanReminders
from rcc.wire.records import Event, Part, Reminder

MAX_EVENTS = 100_000

# The store's failures, as against the caller's mistakes.
OUT_OF_REACH: frozenset[Code] = frozenset(
    {
        "permission_denied",
        "permission_not_determined",
        "permission_restricted",
        "helper_unavailable",
        "timeout",
        "internal",
    }
)


def reach(ctx: Context, span: Range) -> Interval:
    """What to scan for a range. The store places all-day items by the local zone, not the range's."""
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
class Reader:
    """Scans of one kind of item. While `faults` is empty, nothing was missed."""

    ctx: Context
    faults: list[Notice] = field(default_factory=list)

    def events(
        self,
        calendars: Sequence[str] | None,
        bounds: Interval,
        *,
        part: Part = "answer",
        words: tuple[str, ...] = (),
        limit: int | None = None,
    ) -> tuple[Sequence[Event], bool]:
        """In one request, so that a series' guests load once. With a limit, also whether there are more."""
        with self._noting_faults():
            scan = ScanEvents(
                calendar_ids=self.ctx.calendars.select("event", calendars),
                start=bounds[0],
                end=bounds[1],
                parts=(part,),
                words=words,
            )
            return self._scan(scan, limit)

    def hidden_events(self, bounds: Interval) -> Sequence[Event]:
        """For their times alone. Whatever the helper says about them is replaced, as it may name them."""
        hidden = self.ctx.calendars.hidden_ids("event")
        if not hidden:
            return ()
        scan = ScanEvents(calendar_ids=hidden, start=bounds[0], end=bounds[1], parts=("answer",))
        try:
            with self._noting_faults(unnamed=True):
                return self._scan(scan, None)[0]
        except RccError as error:
            raise RccError(
                error.code if error.code in OUT_OF_REACH else "helper_unavailable", UNNAMED_FAULT
            ) from None

    def open_reminders(self, lists: Sequence[str] | None, due_before: int) -> Sequence[Reminder]:
        with self._noting_faults():
            chosen = self.ctx.calendars.select("reminder", lists)
            return self.ctx.call_helper(
                ScanReminders(calendar_ids=chosen, completed=False, due_end=due_before)
            ).items

    def _scan(self, scan: ScanEvents, limit: int | None) -> tuple[Sequence[Event], bool]:
        page = self.ctx.call_helper(replace(scan, limit=limit or MAX_EVENTS))
        if page.has_more and limit is None:
            raise too_many_events()
        return page.items, page.has_more

    @contextmanager
    def _noting_faults(self, *, unnamed: bool = False) -> Iterator[None]:
        # A context keeps each warning once, so only an empty list shows which this read gave.
        ctx = self.ctx
        try:
            with ctx.own_warnings() as given:
                yield
        finally:
            if unnamed:
                given = [Notice("unreadable", UNNAMED_FAULT) for each in given if each.code == "unreadable"]
            for notice in given:
                ctx.warn(notice.code, notice.message)
            self.faults += [each for each in given if each.code == "unreadable"]
