"""Prints events and reminders, and the results of writes and of undo."""

import shlex
from typing import Any

from rcc.cli.phrases import Colors, aside, bullet, counted, day_and_time, short_day, until
from rcc.cli.terminal import Line, columns, piece, print_lines
from rcc.replies.rows import Row

_NOTHING_SAVED = ("duplicate", "unchanged", "replayed")  # warnings that mean nothing was written
_DETAILS = (
    "recurrence",
    "alarms",
    "place_alarm",
    "availability",
    "url",
    "meeting_url",
    "organizer",
    "attendees",
)


def show_events(envelope: Row, colors: Colors) -> None:
    span, as_of = envelope["range"], envelope["as_of"]
    end = day_and_time(span["to"], as_of)
    _show_list(envelope, colors, f"No events from {day_and_time(span['from'], as_of)} to {end}.")


def show_reminders(envelope: Row, colors: Colors) -> None:
    _show_list(envelope, colors, "No reminders match.")


def show_item(envelope: Row, colors: Colors) -> None:
    print_lines(_item_lines([envelope["data"]], envelope["as_of"], colors))


def show_undo(envelope: Row, colors: Colors) -> None:
    done = [each["item"] for each in envelope["data"]["items"] if "item" in each]
    data, is_dry = envelope["data"], "would_undo" in envelope["data"]
    title = f"Would undo {data['would_undo']}" if is_dry else f"Undid {data['undone']}"
    what = f" ({data['tool'].replace('_', ' ')}, {data['age']})"
    lines = [[piece(title, "bold"), piece(what, "dim")]] if done else []
    headings = ("Would be removed", "Would be") if is_dry else ("Removed", "Now")
    for heading, gone in zip(headings, (True, False), strict=True):
        if items := [each for each in done if bool(each.keys() & {"deleted", "would_delete"}) == gone]:
            lines += [[piece(heading, "dim")], *_item_lines(items, envelope["as_of"], colors)]
    if done or len(envelope["data"]["items"]) > 1:  # a lone failure is the command's error
        failures = (each["error"] for each in envelope["data"]["items"] if "error" in each)
        lines += [[piece("Not undone: ", "red"), piece(each["message"])] for each in failures]
    if done and (operation := envelope.get("operation_id")):
        lines.append([piece(f"To do it again: rcc undo {shlex.quote(operation)}", "dim")])
    print_lines(lines)


def show_write(verb: str, envelope: Row, colors: Colors) -> None:
    """Print the saved item and how to undo the write. `verb` is the heading, such as `Added`."""
    item, as_of, operation = envelope["data"], envelope["as_of"], envelope.get("operation_id")
    heading = f"Would be {verb.lower()} (dry run)" if envelope.get("dry_run") else verb
    if any(each["code"] in _NOTHING_SAVED for each in envelope["warnings"]):
        heading, operation = "Nothing was changed", None
    lines = [[piece(heading, "bold")], *_item_lines([item], as_of, colors)]
    if following := item.get("next"):
        lines += [[piece("Next", "bold")], *_item_lines([following], as_of, colors)]
    if operation:
        lines.append([piece(f"To undo: rcc undo {shlex.quote(operation)}", "dim")])
    print_lines(lines)


def _show_list(envelope: Row, colors: Colors, if_empty: str) -> None:
    items = envelope["data"]
    lines = _item_lines(items, envelope["as_of"], colors)
    if not items:
        unsure = any(each["code"] == "unreadable" for each in envelope["warnings"])
        lines = [[piece("Nothing was found in what could be read." if unsure else if_empty)]]
    if envelope["pagination"]["has_more"]:
        lines.append(
            [piece(f"The first {counted(len(items), 'row')}. Without --limit, all are shown.", "dim")]
        )
    print_lines(lines)


def _item_lines(items: list[Row], as_of: str, colors: Colors) -> list[Line]:
    rows: list[list[Line]] = []
    for item in items:
        when, mark, about = (_event if "weekday" in item and "calendar" in item else _reminder)(item, as_of)
        home = item.get("calendar") or item.get("list") or item.get("source", "")
        rows.append(
            [
                [piece(item.get("locator") or item.get("id", ""), "dim")],
                [piece(when, "red" if item.get("overdue") else "")],
                [bullet(mark, home, colors), piece(item.get("title", "(no title)"))],
                [aside(home, *about, item.get("location"))],
            ]
        )
        rows += ([line] for line in _details(item, as_of))
    return columns(rows, flexible=2, movable=0)


def _event(event: Row, as_of: str) -> tuple[str, str, list[Any]]:
    """Return an event's time, its bullet, and the remarks to show after its title."""
    if event.get("all_day"):
        first, last = (short_day(event[name], as_of) for name in ("start_date", "end_date"))
        when = first if first == last else f"{first} – {last}"
    else:
        start, end = event["start_local"], event["end_local"]
        when = day_and_time(start, as_of) + until(start, end, as_of)
    declined = event.get("my_status") == "declined" and "declined"
    return when, "●", [event.get("status"), declined, event.get("part_of_series") and "repeats"]


def _reminder(reminder: Row, as_of: str) -> tuple[str, str, list[Any]]:
    """Return a reminder's due time, its bullet, and the remarks to show after its title."""
    priority = reminder.get("priority")
    about: list[Any] = [name for name in ("overdue", "flagged") if reminder.get(name)]
    about += [priority and f"{priority} priority", reminder.get("is_recurring") and "repeats"]
    when = day_and_time(reminder["due"], as_of) if "due" in reminder else ""
    return when, "✓" if reminder.get("completed") else "○", about


def _details(item: Row, as_of: str) -> list[Line]:
    texts = {name: _detail(name, item[name], as_of) for name in _DETAILS if name in item}
    if texts.get("availability") == "busy" and not item.get("all_day"):
        del texts["availability"]
    lines = [[piece(f"    {name.replace('_', ' ')}: ", "dim"), piece(text)] for name, text in texts.items()]
    return lines + [[piece("    | ", "dim"), piece(line)] for line in item.get("notes", "").splitlines()]


def _detail(name: str, value: Any, as_of: str) -> str:
    if isinstance(value, list):
        return ", ".join(_detail(name, each, as_of) for each in value)
    if name == "alarms":
        if isinstance(value, str):
            return day_and_time(value, as_of)
        return f"{abs(value)} min {'before' if value > 0 else 'after'}" if value else "on time"
    if name == "place_alarm":
        return f"{value['trigger']} {value['title']}"
    if isinstance(value, dict):
        who = value.get("name") or value.get("email") or "someone"
        return f"{who} ({value['status']})" if name == "attendees" and "status" in value else who
    return str(value)
