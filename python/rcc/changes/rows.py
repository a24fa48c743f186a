"""Builds the short rows that say what was added, changed and removed."""

from collections.abc import Sequence

from msgspec.structs import replace

from rcc.changes.differences import Difference
from rcc.changes.snapshot import Occurrence, Snapshot
from rcc.replies.brief import brief_row
from rcc.replies.rows import Row, RowBuilder
from rcc.store.context import Context
from rcc.times.rules import format_rule
from rcc.wire.records import Item

# The keys of a row that show each field. Of the other fields, the snapshot has only digests.
_SHOWN_AS = {
    "time": ("start", "end", "all_day", "due"),
    "calendar": ("calendar", "list"),
    **{name: (name,) for name in ("title", "location", "status", "priority", "completed", "recurrence")},
}


def record_of(snapshot: Snapshot, difference: Difference, occurrence: Occurrence) -> Item:
    """Return one of a difference's occurrences with its item's present ids."""
    item = difference.item
    calendar_id = snapshot.watch.calendars[item.state.calendar].native_id
    return replace(occurrence.item, id=item.native_id, external_id=item.external_id, calendar_id=calendar_id)


def change_rows(ctx: Context, snapshot: Snapshot, found: Sequence[Difference]) -> list[Row]:
    """Return a row for each difference. One that was removed has no id, since no tool could use it."""
    builders = {
        kind: RowBuilder(
            ctx,
            (record_of(snapshot, each, each.new) for each in found if each.new and each.item.kind == kind),
        )
        for kind in ("event", "reminder")
    }

    def row_of(difference: Difference, occurrence: Occurrence, calendar: str) -> Row:
        record = record_of(snapshot, difference, occurrence)
        row = builders[difference.item.kind].row(record)
        row["calendar" if occurrence.event else "list"] = snapshot.watch.calendars[calendar].label
        row["recurrence"] = record.rule and format_rule(record.rule)
        return brief_row(row, ctx.zone)

    rows = []
    for each in found:
        row = row_of(each, each.shown, each.item.state.calendar if each.new else each.old_calendar)
        if not each.new:
            row.pop("id", None)
        elif each.old:
            old = row_of(each, each.old, each.old_calendar)
            row["was"] = _was(old, row, each.fields)
            unshown = _SHOWN_AS.keys() - (set() if each.new.event else {"location"})
            if edited := sorted(each.fields - unshown):
                row["edited"] = edited
        if not row["recurrence"] or not (each.of_series or "recurrence" in each.fields):
            del row["recurrence"]
        if each.of_series:
            row["occurrences"] = len(each.pairs)
        rows.append(row)
    return rows


def _was(old: Row, new: Row, fields: frozenset[str]) -> Row:
    """Return the old values of the fields that changed, with None for one that was empty."""
    keys = [key for name, keys in _SHOWN_AS.items() if name in fields for key in keys]
    was = {key: old.get(key) for key in keys if old.get(key) != new.get(key) or (key == "end" and key in old)}
    return was | {key: False for key in ("completed", "all_day") if key in was and not was[key]}
