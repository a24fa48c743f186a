"""Shortens an item's row to what a reader needs, with an id and times that a write accepts as they are."""

from datetime import date, datetime

from rcc.replies.rows import Row, drop_empty
from rcc.replies.sizes import shorten
from rcc.times.zones import Zone, weekday_name

TITLE_LENGTH = 200
LOCATION_LENGTH = 100

_KEPT = (
    *("status", "role", "overdue", "priority", "completed", "recurrence"),
    *("parent", "tags", "flagged", "deleted", "would_delete"),
)


def brief_row(row: Row, local: Zone) -> Row:
    """Return the brief form of an event's or a reminder's row. An occurrence's `id` is its locator.

    It works from the row and not the record, so that it also serves a reply that the journal replays.
    """
    brief = {
        "id": row.get("locator") or row.get("id"),
        "title": shorten(row.get("title", ""), TITLE_LENGTH),
        "calendar": row.get("calendar"),
        "list": row.get("list"),
        **_times(row, local),
        "location": shorten(row.get("location", ""), LOCATION_LENGTH),
        "my_status": row.get("my_status") != "accepted" and row.get("my_status"),
        "is_recurring": "list" in row and row.get("is_recurring"),
        "next": "next" in row and brief_row(row["next"], local),
    }
    return drop_empty(brief) | {name: row[name] for name in _KEPT if name in row}


def brief_time(iso: str, local: Zone) -> str:
    """Return a day or a time as `Mon 2027-03-15 09:00`.

    A time keeps its offset if a write, which reads it in the local zone, would otherwise mistake it. The
    offset has no colon, since `09:00-10:00` reads as a span.
    """
    day = f"{weekday_name(date.fromisoformat(iso[:10]))[:3]} {iso[:10]}"
    if len(iso) == 10:
        return day
    moment = datetime.fromisoformat(iso)
    is_plain = list(local.instants(moment.replace(tzinfo=None))) == [moment.timestamp()]
    return f"{day} {iso[11:19].removesuffix(':00')}{'' if is_plain else iso[19:].replace(':', '')}"


def _times(row: Row, local: Zone) -> Row:
    if row.get("all_day"):
        first, last = (brief_time(row[name], local) for name in ("start_date", "end_date"))
        return {"start": first, "end": last != first and last, "all_day": True}
    if "start_local" in row:
        start, end = (brief_time(row[name], local) for name in ("start_local", "end_local"))
        start_day = start[: len("Mon 2027-03-15 ")]
        return {"start": start, "end": end.removeprefix(start_day)}
    return {name: brief_time(row[name], local) for name in ("due", "completed_at") if name in row}
