"""Prints events, reminders and calendars, and the results of writes and of undo."""

import shlex
from typing import Any

from rcc.cli.phrases import (
    Colors,
    aside,
    bullet,
    counted,
    day_and_time,
    during,
    indent,
    length,
    parent_and_tags,
    repeat_rule,
    short_day,
    until,
)
from rcc.cli.terminal import Line, columns, piece, print_lines, screen_width
from rcc.replies.nesting import nested
from rcc.replies.rows import Row

_NOTHING_SAVED = ("duplicate", "unchanged", "replayed")  # warnings that mean nothing was written
_SERIES_PARTS = {"all": "the whole series", "this_and_future": "this and all later occurrences"}
_LABELS = {"recurrence": "repeats", "meeting_url": "meeting", "attendees": "guests"}
_DETAILS = (
    "recurrence",
    "alarms",
    "place_alarm",
    "availability",
    "url",
    "links",
    "meeting_url",
    "organizer",
    "attendees",
)


def show_events(envelope: Row, colors: Colors, *, ids: bool) -> None:
    _show_list(envelope, colors, f"No events {during(envelope['range'], envelope['as_of'])}.", ids)


def show_reminders(envelope: Row, colors: Colors, *, ids: bool) -> None:
    _show_list(envelope, colors, "No reminders match.", ids)


def show_calendars(if_empty: str, envelope: Row, colors: Colors, *, ids: bool) -> None:
    _show_list(envelope, colors, if_empty, ids)


def show_item(envelope: Row, colors: Colors) -> None:
    item = envelope["data"]
    lines = item_lines([item], envelope["as_of"], colors)
    if screen_width():
        lines.append([piece("    id: ", "dim"), piece(_name(item))])
    print_lines(lines)


def show_undo(envelope: Row, colors: Colors) -> None:
    done = [each["item"] for each in envelope["data"]["items"] if "item" in each]
    data, is_dry = envelope["data"], "would_undo" in envelope["data"]
    title = f"Would undo {data['would_undo']}" if is_dry else f"Undid {data.get('undone')}"
    what = f" ({data['tool'].replace('_', ' ')}, {data['age']})"
    lines = [[piece(title, "bold"), piece(what, "dim")]] if done else []
    headings = ("Would be removed", "Would be") if is_dry else ("Removed", "Now")
    for heading, gone in zip(headings, (True, False), strict=True):
        if items := [each for each in done if bool(each.keys() & {"deleted", "would_delete"}) == gone]:
            lines += [[piece(heading, "dim")], *item_lines(items, envelope["as_of"], colors)]
    if (more := envelope["data"].get("done", 0) - len(done)) > 0:
        lines.append([piece(f"and {more:,} more", "dim")])
    if done or len(envelope["data"]["items"]) > 1:  # a lone failure is the command's error
        failures = (each["error"] for each in envelope["data"]["items"] if "error" in each)
        lines += [[piece("Not undone: ", "red"), piece(each["message"])] for each in failures]
    if done and (operation := envelope.get("operation_id")):
        lines.append([piece(f"To do it again: rcc undo {shlex.quote(operation)}", "dim")])
    print_lines(lines)


def show_write(verb: str, envelope: Row, colors: Colors) -> None:
    """Print the saved items and how to undo the write. `verb` is the heading, such as `Added`."""
    data, as_of, operation = envelope["data"], envelope["as_of"], envelope.get("operation_id")
    results = data if isinstance(data, list) else [{"item": data, "warnings": envelope["warnings"]}]
    items = [each["item"] for each in results if "item" in each]
    if not items:
        return
    scope = envelope["asked"].get("recurrence_scope")
    part = _SERIES_PARTS.get(scope) if any(each.get("part_of_series") for each in items) else None
    heading = f"{verb} {part}" if part else verb
    if envelope.get("dry_run"):
        heading = f"Would be {verb.lower()}{f': {part}' if part else ''} (dry run)"
    if all(any(note["code"] in _NOTHING_SAVED for note in each.get("warnings", ())) for each in results):
        heading, operation = "Nothing was changed", None
    if part and scope == "all" and verb == "Deleted":  # no one day stands for what is gone
        items = [each | {"whole_series": True} for each in items]
    lines = [[piece(heading, "bold")], *item_lines(items, as_of, colors)]
    if following := [each["next"] for each in items if "next" in each]:
        lines += [[piece("Next", "bold")], *item_lines(following, as_of, colors)]
    if operation:
        lines.append([piece(f"To undo: rcc undo {shlex.quote(operation)}", "dim")])
    print_lines(lines)


def _show_list(envelope: Row, colors: Colors, if_empty: str, ids: bool) -> None:
    items = envelope["data"]
    lines = item_lines(items, envelope["as_of"], colors, ids=ids)
    if not items:
        unsure = any(each["code"] == "unreadable" for each in envelope["warnings"])
        lines = [[piece("Nothing was found in what could be read." if unsure else if_empty)]]
    if envelope.get("pagination", {}).get("has_more"):
        lines.append(
            [piece(f"The first {counted(len(items), 'row')}. Without --limit, all are shown.", "dim")]
        )
    print_lines(lines)


def item_lines(items: list[Row], as_of: str, colors: Colors, *, ids: bool = False) -> list[Line]:
    """Draw a row for each item, with any details under it.

    In a pipe every row has its id and its day, so that it stands alone. A screen shows the id only if it
    is asked for, and shows each day once.
    """
    on_screen = bool(screen_width())
    rows: list[list[Line]] = []
    last_day = None
    for depth, item in nested(items):
        describe = _calendar if "source" in item else _event if "calendar" in item else _reminder
        day, time, mark, about = describe(item, as_of)
        home = item.get("calendar") or item.get("list") or item.get("source", "")
        style = "red" if item.get("overdue") else ""
        when = [[piece(f"{day} {time}".strip(), style)], []]
        if on_screen:
            when = [[piece("" if day == last_day else day, style or "bold")], [piece(time, style)]]
        last_day = day
        dot = bullet(mark, home, {home: item["color"]} if "color" in item else colors)
        rows.append(
            [
                [piece(_name(item), "dim")] if ids or not on_screen else [],
                *when,
                [
                    indent(depth),
                    dot,
                    piece(item.get("title", "(no title)"), "bold" if item.get("priority") == "high" else ""),
                ],
                [aside(home, *about, item.get("location"), *parent_and_tags(item, depth))],
            ]
        )
        rows += ([line] for line in _details(item, as_of))
    return columns(rows, flexible=3, movable=0)


def _name(item: Row) -> str:
    return str((not item.get("whole_series") and item.get("locator")) or item.get("id", ""))


# Each of these returns an item's day, its time, its bullet, and the remarks to show after its title.


def _calendar(calendar: Row, as_of: str) -> tuple[str, str, str, list[Any]]:
    count = calendar.get("incomplete_count")
    read_only = "id" in calendar and not calendar.get("writable") and "read-only"
    return (
        "",
        "",
        "●",
        [count is not None and f"{count} open", calendar.get("is_default") and "default", read_only],
    )


def _event(event: Row, as_of: str) -> tuple[str, str, str, list[Any]]:
    if event.get("all_day"):
        day, last = (short_day(event[name], as_of) for name in ("start_date", "end_date"))
        time, ends = "all day", last != day and last
        if not screen_width():
            time, ends = f"– {last}" if ends else "", False
    else:
        start, end = event["start_local"], event["end_local"]
        day, time, ends = short_day(start, as_of), start[11:16] + until(start, end, as_of), False
        if screen_width() and start[:10] != end[:10]:  # as in the agenda, to keep the column narrow
            time, ends = f"{start[11:16]}–…", day_and_time(end, as_of)
    answer = {"declined": "declined", "pending": "not answered"}.get(event.get("my_status", ""))
    repeats = event.get("part_of_series") and "recurrence" not in event and "repeats"
    about = [ends and f"until {ends}", event.get("status"), answer, repeats]
    return "" if event.get("whole_series") else day, time, "●", about


def _reminder(reminder: Row, as_of: str) -> tuple[str, str, str, list[Any]]:
    priority, due = reminder.get("priority"), reminder.get("due", "")
    about: list[Any] = [name for name in ("overdue", "flagged") if reminder.get(name)]
    repeats = reminder.get("is_recurring") and "recurrence" not in reminder and "repeats"
    about += [priority and f"{priority} priority", repeats]
    day = short_day(due, as_of) if due else "no date" if screen_width() else ""
    return day, due[11:16], "✓" if reminder.get("completed") else "○", about


def _details(item: Row, as_of: str) -> list[Line]:
    texts = {name: _detail(name, item[name], as_of) for name in _DETAILS if item.get(name) is not None}
    if texts.get("availability") == "busy" and not item.get("all_day"):
        del texts["availability"]
    lines = [
        [piece(f"    {_LABELS.get(name, name.replace('_', ' '))}: ", "dim"), piece(text)]
        for name, text in texts.items()
    ]
    return lines + [[piece("    | ", "dim"), piece(line)] for line in item.get("notes", "").splitlines()]


def _detail(name: str, value: Any, as_of: str) -> str:
    if isinstance(value, list):
        return ", ".join(_detail(name, each, as_of) for each in value)
    if name == "alarms":
        if isinstance(value, str):
            return day_and_time(value, as_of)
        return f"{length(abs(value))} {'before' if value > 0 else 'after'}" if value else "on time"
    if name == "recurrence":
        return repeat_rule(value)
    if name == "place_alarm":
        return f"{value['trigger']} {value['title']}"
    if isinstance(value, dict):
        who = value.get("name") or value.get("email") or "someone"
        return f"{who} ({value['status']})" if name == "attendees" and "status" in value else who
    return str(value)
