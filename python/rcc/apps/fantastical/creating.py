"""Gives Fantastical a sentence, once, and reads back through EventKit the event that it made."""

import re
import time
from unicodedata import normalize

from rcc.apps.attempts import RecentWrite
from rcc.apps.fantastical.calendars import FantasticalCalendar, destination, eventkit_calendars, script
from rcc.apps.fantastical.sentences import EventDraft, check, sentence
from rcc.apps.guards import begin_app_write
from rcc.errors import RccError, quoted
from rcc.planning.busy import is_busy
from rcc.replies.rows import Row, full_row
from rcc.replies.sizes import DATA_BYTES, fit_notes
from rcc.store.context import Context
from rcc.text import exact_key
from rcc.times.zones import DAY_SECONDS
from rcc.wire.calls import EventFields, GetEvent, ScanEvents, UpdateEvent
from rcc.wire.records import Event
from rcc.writes.no_ops import warn_of_similar

WAIT_SECONDS = 12.0  # a new event reaches EventKit through the account's server
_FIRST_POLL_SECONDS = 0.1
_REPEAT_SECONDS = 600
_FAR = 400 * DAY_SECONDS


def create(
    ctx: Context,
    draft: EventDraft,
    calendar: str | None,
    *,
    allow_past: bool,
    allow_duplicate: bool,
    dry_run: bool,
) -> tuple[Row, RccError | None]:
    """Create the event. Returns the reply's data, and an error unless the result was verified."""
    ctx.require_writes_enabled()
    check(ctx, draft, allow_past=allow_past)
    target = destination(ctx, calendar)
    if draft.has_quotes:
        if not target.in_eventkit:
            raise RccError(
                "invalid_argument",
                "Fantastical may read what is between double quotes as a date or a repeat, and rcc cannot "
                f"check {quoted(target.title)}. Use single quotes in title and location.",
            )
        ctx.warn("may_misparse", "Fantastical may misread double quotes in a title or location.")
    words = sentence(draft, ctx.zone)
    row: Row = {"sentence": words, "calendar": target.title}
    attempt = RecentWrite(ctx, (words, target.native_id, draft.notes), seconds=_REPEAT_SECONDS)
    watch = _EventWatcher(ctx, draft, target, words)
    if not allow_duplicate and (same := watch.existing()):
        ctx.warn("duplicate", "That event exists, so nothing was added. allow_duplicate: true adds another.")
        if not dry_run:
            attempt.forget()
            return {"status": "verified", **row, "event": _shown(ctx, same)}, None
    with ctx.database.transaction():
        if repeated := not allow_duplicate and attempt.earlier() is not None:
            ctx.warn(
                "duplicate",
                "Fantastical was given this sentence in the last ten minutes, so it is not given again. "
                "allow_duplicate: true gives it.",
            )
        elif not dry_run:
            attempt.begin()
    if dry_run:
        return {**row, "verifiable": target.in_eventkit is not None}, None

    try:
        if not repeated:
            begin_app_write(ctx)
            payload = {"sentence": words, "calendar": target.native_id, "notes": draft.notes}
            script(ctx, "create.js", payload, writes=True)
    except RccError as error:
        if error.code != "outcome_unknown":
            attempt.forget()
            raise
        ctx.warn("no_answer", error.message)
    reason = "it has not reached EventKit yet" if target.in_eventkit else "EventKit cannot see that calendar"
    try:
        if landed := watch.await_event():
            row, problem = watch.verify(row, landed)
            if problem is None:
                attempt.forget()  # from now on, a repeat will find the event itself
            return row, problem
    except RccError as error:
        reason = f"reading it back failed ({error.code})"
    return {"status": "unverified", **row}, RccError(
        "outcome_unknown",
        f"Fantastical was given the sentence, but {reason}. Ask the user to look in Fantastical "
        "rather than calling again.",
    )


def _same(landed: str | None, asked: str | None) -> bool:
    return normalize("NFC", landed or "").strip() == normalize("NFC", asked or "").strip()


def _shown(ctx: Context, event: Event) -> Row:
    row = full_row(ctx, event)
    fit_notes(row, DATA_BYTES // 2)
    return row


def _made_free(ctx: Context, event: Event) -> Event:
    """Return a new event, after making it free if it is all-day and busy. A sentence cannot say that."""
    if not (event.timing.first_day and is_busy(event)):
        return event
    fields = EventFields(availability="free")
    try:
        with ctx.runtime.write_lock.held(ctx.deadline):
            return ctx.call_helper(
                UpdateEvent(id=event.id, span="future", fields=fields, expect=event.fingerprint)
            )
    except RccError as error:
        ctx.warn("not_as_requested", f"It counts as busy, since marking it free failed ({error.code}).")
        return event


def _words(text: str) -> set[str]:
    return set(re.findall(r"\w+", normalize("NFC", text).casefold()))


class _EventWatcher:
    """Finds the event that Fantastical makes. Create it before the write, to note the old events."""

    def __init__(self, ctx: Context, draft: EventDraft, target: FantasticalCalendar, words: str) -> None:
        self._ctx, self._draft, self._target, self._words = ctx, draft, target, _words(words)
        self._calendar_ids = tuple(each.id for each in eventkit_calendars(ctx))
        self._before = self._nearby()

    def _scan(self, start: int, end: int, words: tuple[str, ...] = ()) -> tuple[Event, ...]:
        if not self._calendar_ids:
            return ()
        return self._ctx.call_helper(
            ScanEvents(calendar_ids=self._calendar_ids, start=start, end=end, words=words)
        ).items

    def _nearby(self) -> list[Event]:
        """Read the events around the day asked for, and around today, where a misread date ends up."""
        days = (self._draft.timing.start, self._ctx.now)
        return [event for at in days for event in self._scan(at - DAY_SECONDS, at + 2 * DAY_SECONDS)]

    def existing(self) -> Event | None:
        """Return an event from before the write that has every field as given. Warn of one that has not."""
        ctx, title, similar = self._ctx, exact_key(self._draft.title), None
        for each in self._before if self._target.in_eventkit else ():
            elsewhere = set(self._differences(each)) - {"title", "recurrence"}
            if elsewhere or exact_key(each.title) != title or each.status == "canceled":
                continue
            event = ctx.call_helper(GetEvent(id=each.id, slot=each.slot))
            if not (different := self._different_details(event)):
                return event
            similar = similar or (event, different)
        if similar:
            warn_of_similar(ctx, *similar)
        return None

    def await_event(self) -> Event | None:
        """Poll until a new event matches the draft. When time is up, return the closest new one, or None."""
        ctx, pause = self._ctx, _FIRST_POLL_SECONDS
        patience = WAIT_SECONDS if self._target.in_eventkit else WAIT_SECONDS / 8
        until = min(time.monotonic() + patience, ctx.deadline - 5)
        old = {each.id for each in self._before}
        while True:
            new = [each for each in self._nearby() if each.id not in old]
            likeliest = self._likeliest(new)
            if likeliest and not self._differences(likeliest):
                return likeliest
            if time.monotonic() >= until or ctx.cancelled():
                return likeliest or self._likeliest(self._far_off(old))
            if likeliest:  # wait a little longer: this may be another event, with ours still to come
                until = min(until, time.monotonic() + patience / 8)
            time.sleep(max(0, min(pause, until - time.monotonic())))
            pause = min(2 * pause, 1.0)

    def _far_off(self, old: set[str]) -> list[Event]:
        """Search a year or more for new events, since a title's words can move a date by months. This is
        slow.
        """
        at, now = self._draft.timing.start, self._ctx.now
        spans = [(now - DAY_SECONDS, now + _FAR)] + (
            [] if now <= at < now + _FAR // 2 else [(at - _FAR, at + _FAR)]
        )
        events = (each for span in spans for each in self._scan(*span)) if self._target.in_eventkit else ()
        return [each for each in events if each.id not in old and now <= (each.created or 0)]

    def _likeliest(self, events: list[Event]) -> Event | None:
        """Return the event with the fewest differences, among those that could have come from the sentence.

        The parser takes a title's words from the sentence. So an event with other words is someone else's,
        unless it has exactly the times and calendar asked for.
        """
        ranked = []
        for event in events:
            wrong, words = self._differences(event), _words(event.title)
            if (words and words <= self._words) or "title" not in wrong or wrong == ["title"]:
                ranked.append((len(wrong), event))
        return min(ranked, key=lambda each: each[0])[1] if ranked else None

    def verify(self, row: Row, found: Event) -> tuple[Row, RccError | None]:
        """Compare the new event with the draft, and return as `create` does."""
        ctx = self._ctx
        event = ctx.call_helper(GetEvent(id=found.id, slot=found.slot))
        wrong = self._differences(event) + self._different_details(event)
        wrong += ["attendees"] if event.attendee_count else []
        shown = _shown(ctx, _made_free(ctx, event) if self._target.in_eventkit and not wrong else event)
        if wrong:
            return {"status": "mismatch", **row, "differs": wrong, "event": shown}, RccError(
                "conflict",
                f"What Fantastical made differs in {', '.join(wrong)}: see data.event. Correct it with "
                "update_event or remove it with delete_event, rather than calling again.",
            )
        if not self._target.in_eventkit:
            return {"status": "unverified", **row, "event": shown}, RccError(
                "outcome_unknown",
                "The title and times are right, but rcc cannot tell this calendar from another of its name. "
                "Ask the user to look in Fantastical; do not call again.",
            )
        return {"status": "verified", **row, "event": shown}, None

    def _different_details(self, event: Event) -> list[str]:
        given = {"location": self._draft.location, "notes": self._draft.notes}
        return [name for name, text in given.items() if text and not _same(getattr(event, name), text)]

    def _differences(self, event: Event) -> list[str]:
        """Name which of the title, times, calendar and recurrence differ from the draft."""
        asked, landed, calendar = self._draft.timing, event.timing, self._target.in_eventkit
        differs = {
            "title": not _same(event.title, self._draft.title),
            "start": (landed.start, landed.first_day) != (asked.start, asked.first_day),
            "end": (landed.end, landed.last_day) != (asked.end, asked.last_day),
            "calendar": calendar is not None and event.calendar_id != calendar.id,
            "recurrence": event.slot is not None,
        }
        return [name for name, wrong in differs.items() if wrong]
