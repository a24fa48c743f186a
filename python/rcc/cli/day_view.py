"""Draws a day or a week from a `get_agenda` reply."""

from datetime import date
from typing import Any

from rcc.cli.phrases import (
    Colors,
    aside,
    bullet,
    counted,
    day_and_time,
    indent,
    length,
    long_day,
    parent_and_tags,
    short_day,
)
from rcc.cli.terminal import Line, columns, piece, print_lines
from rcc.replies.nesting import nested
from rcc.replies.rows import Row

_NEAR_DAYS = {-1: "yesterday", 0: "today", 1: "tomorrow"}
_ANSWERS = {"pending": "not answered", "tentative": "maybe"}


def show_agenda(envelope: dict[str, Any], colors: Colors | None = None, *, ids: bool = False) -> None:
    print_lines(agenda_lines(envelope, colors or {}, ids=ids))


def agenda_lines(envelope: dict[str, Any], colors: Colors, *, ids: bool = False) -> list[Line]:
    data, view = envelope["data"], _View(colors, envelope["as_of"], ids)
    rows: list[list[Line]] = []
    for day in data["days"]:
        entries = view.entries(day)
        if rows and (entries or len(rows[-1]) > 1):
            rows.append([[]])
        rows += [[view.heading(day, sure="incomplete" not in data)], *entries]
    lines = columns(rows, flexible=2, movable=1)
    if late := data.get("overdue", {}).get("count"):
        first = data["overdue"]["items"]
        lines += [[], [piece("Overdue", "bold red"), piece(f"  {counted(late, 'reminder')}", "dim")]]
        rows = [
            view.reminder(each, day_and_time(each["due"], view.as_of), depth) for depth, each in nested(first)
        ]
        lines += columns(rows, flexible=2, movable=1)
        if late > len(first):
            lines.append([piece(f"  and {late - len(first)} more: rcc reminders list --due overdue", "dim")])
    if closing := _closing(data):
        lines += [[], *closing]
    return lines


def _closing(data: Row) -> list[Line]:
    """Return the footer: clashes, what was left out, and what could not be read."""
    lines = []
    if clashes := len(data.get("conflicts", ())):
        lines.append([piece(f"{clashes} clash{'es' * (clashes > 1)}, marked !", "red")])
    if omitted := data.get("omitted"):
        counts = ", ".join(f"{count} {reason}" for reason, count in sorted(omitted.items()))
        lines.append([piece(f"Not shown: {counts}", "dim")])
    if only := data.get("free_counts_only"):
        lines.append([piece(f"Free time counts only {', '.join(only)}.", "dim")])
    for source in data.get("incomplete", ()):
        where = " on the days that show none" if any(day.get("free") for day in data["days"]) else ""
        also = f", so free time is unknown{where}" if source == "events" else ""
        lines.append([piece(f"Not all {source} could be read{also}.", "bold yellow")])
    return lines


class _View:
    """Draws the rows of an agenda. A row has four cells: time, id, title and details."""

    def __init__(self, colors: Colors, as_of: str, ids: bool) -> None:
        self.colors, self.as_of, self.ids = colors, as_of, ids

    def heading(self, day: Row, *, sure: bool) -> Line:
        """Draw a day's heading. It says "nothing planned" only if `sure` that everything was read."""
        near = _NEAR_DAYS.get((date.fromisoformat(day["date"]) - date.fromisoformat(self.as_of[:10])).days)
        empty = sure and day.get("events") == [] and not day.get("reminders")
        return [piece(long_day(day["date"]), "bold"), piece("  "), aside(near, empty and "nothing planned")]

    def entries(self, day: Row) -> list[list[Line]]:
        """Draw a day's rows: all-day events, then whatever has a time, then reminders without one."""
        timed = [
            ("" if "T" in (start := each.get("start", "")) else start, self.event(each))
            for each in day.get("events", ())
        ]
        place = ""
        for depth, each in nested(day.get("reminders", ())):
            place = place if depth else each.get("due", "~")  # a subtask stays under its parent
            timed.append((place, self.reminder(each, each.get("due", "to do"), depth)))
        if timed:
            timed += [(each["start"], self.gap(each)) for each in day.get("free", ())]
        return [cells for _, cells in sorted(timed, key=lambda entry: entry[0][:5])]

    def event(self, event: Row) -> list[Line]:
        clash, calendars = event.get("conflict"), [event, *event.get("also_in", ())]
        start, end = event.get("start", ""), event.get("end", "")
        when = "–".join("…" if "T" in each else each for each in (start, end)) if start else "all day"
        about = aside(
            " + ".join(dict.fromkeys(each["calendar"] for each in calendars)),
            "T" in start and f"since {day_and_time(start, self.as_of)}",
            "T" in end and f"until {day_and_time(end, self.as_of)}",
            "end_date" in event and f"until {short_day(event['end_date'], self.as_of)}",
            _ANSWERS.get(event.get("my_status", "")) or event.get("status"),
            event.get("availability"),
            event.get("location"),
        )
        return [
            [piece("! " if clash else "  ", "bold red"), piece(when, "red" if clash else "")],
            self._id(event),
            [bullet("●", event["calendar"], self.colors), piece(event.get("title", "(no title)"))],
            [about],
        ]

    def reminder(self, reminder: Row, when: str, depth: int) -> list[Line]:
        priority = reminder.get("priority")
        return [
            [piece(f"  {when}")],
            self._id(reminder),
            [
                indent(depth),
                bullet("○", reminder["list"], self.colors),
                piece(reminder.get("title", "(no title)"), "bold" if priority == "high" else ""),
            ],
            [
                piece("overdue" if reminder.get("overdue") else "", "red"),
                piece(" · " if reminder.get("overdue") else "", "dim"),
                aside(
                    reminder["list"],
                    reminder.get("flagged") and "flagged",
                    priority and f"{priority} priority",
                    *parent_and_tags(reminder, depth),
                ),
            ],
        ]

    def gap(self, gap: Row) -> list[Line]:
        when = piece(f"  {gap['start']}–{gap['end']}", "green")
        return [[when], [], [piece(f"  free, {length(gap['minutes'])}", "green")], []]

    def _id(self, row: Row) -> Line:
        return [piece(row.get("locator") or row["id"], "dim")] if self.ids else []
