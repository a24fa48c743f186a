"""Rules, runs and staged deletions on a terminal, and the question that approval asks."""

import sys
import termios
from collections import Counter
from collections.abc import Iterator

from rcc.automations.approval import Looked
from rcc.automations.idle import NOTHING_DUE
from rcc.automations.staging import Pending
from rcc.automations.views import staged_row
from rcc.cli.phrases import aside, counted, day_and_time, items_written, length, operation_facts
from rcc.cli.terminal import Line, columns, piece, print_lines
from rcc.replies.rows import Row
from rcc.replies.sizes import shorten
from rcc.store.context import Context
from rcc.writes.reminders.changes import APP_ONLY_DATA

_FOUND_IN_LOG = 5
_REASONS = {
    "missed": "missed",
    "gave_up": "it was interrupted each time",
    "read_only": "rcc is read_only",
    "clock_set_back": "the clock was set back",
}
_DELIVERIES = {
    "sent": "notified",
    "failed": "the notification failed",
    "unavailable": "no notifications here",
    "unknown": "cut short while notifying",
}
_OUTCOMES = {"changed": "changed since it was staged", "gone": "no longer there"}


def show_rules(envelope: Row) -> None:
    rows = [_rule_cells(rule, envelope) for rule in envelope["data"]]
    print_lines(
        columns(rows, flexible=1) or [[piece("There are no rules. `rcc automations add FILE` adds one.")]]
    )


def show_rule(envelope: Row) -> None:
    print_lines(
        [piece(f"{name:22}", "dim"), piece(_plain(value))] for name, value in envelope["data"].items()
    )


def show_edit(verb: str, envelope: Row) -> None:
    rule = envelope["data"]
    print_lines([[piece("Would add:" if envelope.get("dry_run") else f"{verb}:", "bold")]])
    print_lines(columns([_rule_cells(rule, envelope)], flexible=1))


def _plain(value: object) -> str:
    if isinstance(value, dict):
        return ", ".join(f"{name} {_plain(each)}" for name, each in value.items())
    if isinstance(value, list | tuple):
        return ", ".join(value)
    return str(value).lower() if isinstance(value, bool) else str(value)


def _rule_cells(rule: Row, envelope: Row) -> list[Line]:
    if "at" in rule:
        days = " ".join(rule.get("days", ["daily"])).replace("mon tue wed thu fri", "mon-fri")
        when = f"{days} at {rule['at']}"
    else:
        when = f"every {length(rule['every_minutes'])}"
    zone = rule["time_zone"] != envelope["time_zone"] and rule["time_zone"]
    broken = "problem" in rule or rule.get("last_run", {}).get("status") == "failed"
    upcoming = "next_run" in rule and f"next {day_and_time(rule['next_run'], envelope['as_of'])}"
    return [
        [piece(rule.get("id", ""), "bold")],
        [piece(rule["name"])],
        [piece("failing " if broken else "", "red"), piece("" if rule["enabled"] else "disabled ", "yellow")],
        [aside(upcoming, when, zone, f"{rule['action']} {rule['trigger']}")],
    ]


def show_runs(envelope: Row, *, titles: bool) -> None:
    rows = (row if titles else _without_text(row) for row in envelope["data"])
    lines = [line for row in rows for line in _entry_lines(row, envelope["as_of"], None)]
    if envelope.get("dry_run"):
        lines = [
            *(lines or [[piece(NOTHING_DUE)]]),
            [piece("This was a dry run: nothing was sent, staged or logged.", "dim")],
        ]
    print_lines(lines)


def _without_text(row: Row) -> Row:
    return row | {"found": []} | ({"error": {"code": row["error"]["code"]}} if "error" in row else {})


def show_log(envelope: Row) -> None:
    lines = [line for row in envelope["data"] for line in _entry_lines(row, envelope["as_of"], _FOUND_IN_LOG)]
    if envelope["pagination"]["has_more"]:
        lines.append([piece("There are earlier ones. --limit shows more.", "dim")])
    print_lines(lines or [[piece("Nothing has been logged yet.")]])


def _entry_lines(row: Row, as_of: str, limit: int | None) -> Iterator[Line]:
    stamp, status = piece(f"{day_and_time(row['at'], as_of)}  ", "dim"), row["status"]
    if row["kind"] == "write":
        about = aside(row["operation_id"], *operation_facts(row))
        yield [stamp, piece(row["tool"].replace("_", " "), "bold"), piece(f"  {items_written(row)}  "), about]
        return
    style = "red" if "error" in row else "yellow" if status in ("skipped", "interrupted") else ""
    yield [
        stamp,
        piece(row["name"], "bold"),
        piece(f"  {status}  ", style),
        aside(row["rule"], *_facts(row, as_of)),
    ]
    if error := row.get("error"):
        yield [piece(f"    {error.get('message', error['code'])}")]
    found = row.get("found", [])[:limit]
    for each in found:
        yield [piece(f"    {day_and_time(each['at'], as_of)}  ", "dim"), piece(each["title"])]
    if found and row["new"] > len(found):
        yield [piece(f"    and {row['new'] - len(found)} more", "dim")]


def _facts(row: Row, as_of: str) -> Iterator[object]:
    if row["status"] == "skipped":
        yield f"{counted(row.get('slots', 1), 'slot')} from {day_and_time(row['slot'], as_of)}"
    yield row.get("by_hand") and "run by hand"
    yield _REASONS.get(row.get("reason", ""))
    if "matches" in row:
        yield f"{row['matches']} found" + (f", {row['new']} new" if row["new"] != row["matches"] else "")
    yield row.get("incomplete") and "some items could not be read"
    yield "pending_action" in row and ("staged as " if row["kind"] == "run" else "") + row["pending_action"]
    yield "deleted" in row and f"{row['deleted']} deleted"
    yield _DELIVERIES.get(row.get("notification", ""))
    yield row.get("origin") == "server" and "by Claude"


def show_pending(envelope: Row) -> None:
    as_of = envelope["as_of"]
    lines: list[Line] = []
    for action in envelope["data"]:
        expires = f"expires {day_and_time(action['expires_at'], as_of)}"
        about = aside(f"{counted(action['count'], 'reminder')} to delete", action["status"], expires)
        lines.append([piece(action["id"], "bold"), piece(f"  {action['name']}  "), about])
        lines += [_item_line(each, as_of) for each in action["items"]]
        if more := action["count"] - len(action["items"]):
            lines.append([piece(f"    and {more} more", "dim")])
        lines.append([piece(f"    To review: {action['command']}")])
    print_lines(lines or [[piece("Nothing waits for approval.")]])


def _item_line(item: Row, as_of: str) -> Line:
    done = "completed_at" in item and f"completed {day_and_time(item['completed_at'], as_of)}"
    about = aside(item.get("list"), done, _OUTCOMES.get(item.get("outcome", "")))
    return [piece(f"    {item.get('title', item['id'])}  "), about]


def agreed(ctx: Context, action: Pending, shown: list[Looked]) -> bool:
    """Show all that would go, and ask. With nothing left to delete, there is nothing to ask."""
    as_of = ctx.zone.iso(ctx.now)
    going = [each for each in shown if each.outcome is None]
    staying = [each for each in shown if each.outcome in _OUTCOMES]
    lines: list[Line] = [
        [
            piece(action.name, "bold"),
            piece(f" staged this on {day_and_time(ctx.zone.iso(action.staged_at), as_of)}."),
        ]
    ]
    if earlier := len(shown) - len(going) - len(staying):
        lines.append([piece(f"An approval that was cut short has already deleted {earlier}.")])
    if staying:
        lines += [
            [piece("To be left alone:")],
            *(_item_line(staged_row(ctx, each), as_of) for each in staying),
        ]
    if not going:
        print_lines(lines)
        return True
    lines.append([piece("To be deleted:")])
    for each in going:
        assert each.reminder
        line = _item_line(
            staged_row(ctx, each) | {"title": shorten(each.reminder.title) or "(no title)"}, as_of
        )
        lines.append([*line, piece(" · has notes" if each.reminder.notes else "", "dim")])
    lines.append([piece(f"`rcc undo` brings them back for 7 days, but without any {APP_ONLY_DATA}.")])
    termios.tcflush(sys.stdin, termios.TCIFLUSH)  # what was typed or pasted before the list is no answer
    print_lines(lines)
    print(f"Delete {counted(len(going), 'reminder')}? [y/N] ", end="", flush=True)
    return sys.stdin.buffer.readline().strip().lower() in (b"y", b"yes")


def show_approval(envelope: Row) -> None:
    data = envelope["data"]
    if data["status"] == "pending":
        print(f"Nothing was deleted. It stays pending; `rcc automations reject {data['id']}` drops it.")
        return
    outcomes = Counter(each["outcome"] for each in data["items"])
    left = [f"{outcomes[outcome]} {words}" for outcome, words in _OUTCOMES.items() if outcomes[outcome]]
    print(
        f"Deleted {counted(outcomes['deleted'], 'reminder')}."
        + (f" Left alone: {'; '.join(left)}." if left else "")
    )
    if operation := envelope.get("operation_id"):
        print(f"To take it back: rcc undo {operation}")
