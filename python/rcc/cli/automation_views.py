"""Prints the replies of `rcc automations` for a person, and asks the question that approves a deletion."""

import sys
import termios
from collections import Counter
from collections.abc import Iterator

from rcc.automations.approval import CheckedReminder
from rcc.automations.idle import NOTHING_DUE
from rcc.automations.staging import PendingAction
from rcc.automations.views import staged_row
from rcc.cli.phrases import aside, counted, day_and_time, items_written, length, operation_facts
from rcc.cli.terminal import Line, columns, piece, print_lines
from rcc.replies.rows import Row
from rcc.replies.sizes import shorten
from rcc.store.context import Context
from rcc.store.subtasks import may_hide_subtasks
from rcc.writes.reminders.losses import APP_ONLY_DATA

_MATCHES_IN_LOG = 5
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
    "unknown": "interrupted while notifying",
}
_WHY_LEFT_ALONE = {
    "changed": "changed since it was staged",
    "gone": "no longer there",
    "has_subtasks": "with subtasks that are not being deleted",
}


def show_automations(envelope: Row) -> None:
    lines = columns([_automation_cells(row, envelope) for row in envelope["data"]], flexible=1)
    print_lines(lines or [[piece("There are no rules. `rcc automations add --help` says how to add one.")]])


def show_automation(envelope: Row) -> None:
    fields = envelope["data"].items()
    print_lines([piece(f"{name:22}", "dim"), piece(_as_text(value))] for name, value in fields)


def show_edit(verb: str, envelope: Row) -> None:
    """Print an automation that a command has changed, under a heading such as "Added"."""
    print_lines([[piece("Would add:" if envelope.get("dry_run") else f"{verb}:", "bold")]])
    print_lines(columns([_automation_cells(envelope["data"], envelope)], flexible=1))


def _as_text(value: object) -> str:
    if isinstance(value, dict):
        return ", ".join(f"{name} {_as_text(each)}" for name, each in value.items())
    if isinstance(value, list | tuple):
        return ", ".join(value)
    return str(value).lower() if isinstance(value, bool) else str(value)


def _automation_cells(row: Row, envelope: Row) -> list[Line]:
    if "at" in row:
        days = " ".join(row.get("days", ["daily"])).replace("mon tue wed thu fri", "mon-fri")
        when = f"{days} at {row['at']}"
    else:
        when = f"every {length(row['every_minutes'])}"
    zone = row["time_zone"] != envelope["time_zone"] and row["time_zone"]
    broken = "problem" in row or row.get("last_run", {}).get("status") == "failed"
    upcoming = "next_run" in row and f"next {day_and_time(row['next_run'], envelope['as_of'])}"
    return [
        [piece(row.get("id", ""), "bold")],
        [piece(row["name"])],
        [piece("failing " if broken else "", "red"), piece("" if row["enabled"] else "disabled ", "yellow")],
        [aside(upcoming, when, zone, f"{row['action']} {row['trigger']}")],
    ]


def show_runs(envelope: Row, *, titles: bool) -> None:
    """Print the log entries of `rcc automations run`. Without `titles`, print none of the user's text."""
    rows = (row if titles else _without_text(row) for row in envelope["data"])
    lines = [line for row in rows for line in _entry_lines(row, envelope["as_of"], None)]
    if envelope.get("dry_run"):
        lines = lines or [[piece(NOTHING_DUE)]]
        lines.append([piece("This was a dry run: nothing was sent, staged or logged.", "dim")])
    print_lines(lines)


def _without_text(row: Row) -> Row:
    return row | {"found": []} | ({"error": {"code": row["error"]["code"]}} if "error" in row else {})


def show_log(envelope: Row) -> None:
    lines = [
        line for row in envelope["data"] for line in _entry_lines(row, envelope["as_of"], _MATCHES_IN_LOG)
    ]
    if envelope["pagination"]["has_more"]:
        lines.append([piece("There are earlier ones. --limit shows more.", "dim")])
    print_lines(lines or [[piece("Nothing has been logged yet.")]])


def _entry_lines(row: Row, as_of: str, limit: int | None) -> Iterator[Line]:
    """Yield the line for a log row, then its error and up to `limit` of its matches."""
    stamp, status = piece(f"{day_and_time(row['at'], as_of)}  ", "dim"), row["status"]
    if row["kind"] == "write":
        about = aside(row["operation_id"], *operation_facts(row))
        yield [stamp, piece(row["tool"].replace("_", " "), "bold"), piece(f"  {items_written(row)}  "), about]
        return
    style = "red" if "error" in row else "yellow" if status in ("skipped", "interrupted") else ""
    about = aside(row["rule"], *_facts(row, as_of))
    yield [stamp, piece(row["name"], "bold"), piece(f"  {status}  ", style), about]
    if error := row.get("error"):
        yield [piece(f"    {error.get('message', error['code'])}")]
    found = row.get("found", [])[:limit]
    for each in found:
        yield [piece(f"    {day_and_time(each['at'], as_of)}  ", "dim"), piece(each["title"])]
    if found and row["new"] > len(found):
        yield [piece(f"    and {row['new'] - len(found)} more", "dim")]


def _facts(row: Row, as_of: str) -> Iterator[object]:
    """Yield the phrases that describe a log row. `aside` drops the false ones, which do not apply."""
    if row["status"] == "skipped":
        yield f"{counted(row.get('slots', 1), 'run')} from {day_and_time(row['slot'], as_of)}"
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
    about = aside(item.get("list"), done, _WHY_LEFT_ALONE.get(item.get("outcome", "")))
    return [piece(f"    {item.get('title', item['id'])}  "), about]


def confirm_deletion(ctx: Context, action: PendingAction, shown: list[CheckedReminder]) -> bool:
    """List every reminder of the action, and return whether the user agrees to the deletions.

    If none is left to delete, return True without asking, so that the action is closed.
    """
    as_of = ctx.zone.iso(ctx.now)
    to_delete = [each for each in shown if each.outcome is None]
    to_keep = [each for each in shown if each.outcome in _WHY_LEFT_ALONE]
    staged_on = day_and_time(ctx.zone.iso(action.staged_at), as_of)
    lines: list[Line] = [[piece(action.name, "bold"), piece(f" staged this on {staged_on}.")]]
    if earlier := sum(each.outcome == "deleted" for each in shown):
        lines.append([piece(f"An approval that was interrupted has already deleted {earlier}.")])
    if to_keep:
        lines.append([piece("To be left alone:")])
        lines += [_item_line(staged_row(ctx, each), as_of) for each in to_keep]
    if not to_delete:
        print_lines(lines)
        return True
    lines.append([piece("To be deleted:")])
    for each in to_delete:
        assert each.current
        row = staged_row(ctx, each) | {"title": shorten(each.current.title) or "(no title)"}  # cut less
        lines.append([*_item_line(row, as_of), piece(" · has notes" if each.current.notes else "", "dim")])
    lines.append([piece(f"`rcc undo` brings them back for 7 days, but without any {APP_ONLY_DATA}.")])
    if any(each.current and may_hide_subtasks(ctx, each.current) for each in to_delete):
        warning = "Whether they have subtasks is unknown. Any that they have could go too, beyond undo."
        lines.append([piece(warning, "red")])
    termios.tcflush(sys.stdin, termios.TCIFLUSH)  # discard anything typed before the list appeared
    print_lines(lines)
    print(f"Delete {counted(len(to_delete), 'reminder')}? [y/N] ", end="", flush=True)
    return sys.stdin.buffer.readline().strip().lower() in (b"y", b"yes")


def show_approval(envelope: Row) -> None:
    data = envelope["data"]
    if data["status"] == "pending":
        print(f"Nothing was deleted. It stays pending; `rcc automations reject {data['id']}` drops it.")
        return
    outcomes = Counter(each["outcome"] for each in data["items"])
    left = [f"{outcomes[outcome]} {words}" for outcome, words in _WHY_LEFT_ALONE.items() if outcomes[outcome]]
    left_alone = f" Left alone: {'; '.join(left)}." if left else ""
    print(f"Deleted {counted(outcomes['deleted'], 'reminder')}.{left_alone}")
    if operation := envelope.get("operation_id"):
        print(f"To take it back: rcc undo {operation}")
