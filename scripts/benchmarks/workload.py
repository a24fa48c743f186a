"""One round of every default tool. It leaves the store as it found it."""

from collections.abc import Callable
from datetime import timedelta

from benchmarks import seed
from benchmarks.session import Envelope
from rcc.setup.dev import TITLES

# `call("tool, what is special about it", **arguments)`
Call = Callable[..., Envelope]

BATCH = 10


def read(call: Call) -> None:
    week, year = seed.week(1), {"from": seed.week(-52)["from"], "to": seed.week(-1)["to"]}
    call("get_agenda, a day", **{"from": week["from"], "to": week["from"]})
    call("get_agenda, a week", **week)
    call("find_free_time, a week", duration_minutes=30, **week)
    call("summarize_time, a year", group_by="title", **year)
    call("find_duplicates, in two years")
    call("list_changes")
    call("resolve_date", add_weeks=2, weekday="fri")
    for tool in ("list_sources", "list_calendars", "list_reminder_lists"):
        call(tool)
    events = call("list_events, a week", **week)["data"]
    call("list_events, with details", include_details=True, **week)
    call("search_events, a common word", text="review")
    call("search_events, no match in two years", text="zanzibar")
    call("search_events, nor in their notes", text="zanzibar", search_notes=True)
    for row in events[:1]:
        call("get_event", **({"locator": row["locator"]} if "locator" in row else {"id": row["id"]}))
    reminders = call("list_reminders")["data"]
    call("search_reminders, done ones too", text="review", completion="any")
    for row in reminders[:1]:
        call("get_reminder", id=row["id"])
    call("preview_automation", name="Places", trigger="events_without_location", at="08:00")
    for tool in ("list_operations", "list_automations", "list_pending_actions", "get_system_status"):
        call(tool)


def write(call: Call, number: int) -> None:
    """`number` keeps the titles of one round from being duplicates of another's."""
    title = f"Benchmark {number}"
    _events(call, title)
    _reminders(call, title)
    made = call("create_calendar", title=title)
    call("undo, of a new calendar", operation_id=made["operation_id"])
    call("create_calendar", title=title)
    call("update_calendar", calendar=title, color="#336699")
    call("delete_calendar", calendar=title)
    call("create_reminder_list", title=title)
    call("update_reminder_list", list=title, color="#336699")
    call("delete_reminder_list", list=title)
    rule = call("create_automation", name=title, trigger="agenda", at="08:00")["data"]["id"]
    call("update_automation", id=rule, at="09:00")
    call("delete_automation", id=rule)


def self_test(call: Call, untimed: Call) -> None:
    """Dozens of writes in one call, so it is no part of a round."""
    calendar = untimed("create_calendar", title=TITLES["event"])
    untimed("create_reminder_list", title=TITLES["reminder"])
    call("run_platform_selftest, once")
    untimed("delete_reminder_list", list=TITLES["reminder"])
    untimed("undo", operation_id=calendar["operation_id"])


def _events(call: Call, title: str) -> None:
    day = seed.MONDAY + timedelta(8)
    event = call("create_event", title=title, start=f"{day}T12:00")["data"]["id"]
    call("update_event", id=event, start=f"{day}T13:00")
    call("delete_event", id=event)
    call("create_event, a series", title=title, start=f"{day}T12:00", recurrence="FREQ=WEEKLY")
    one = {"id": title, "on": str(day + timedelta(7)), "recurrence_scope": "this_occurrence"}
    whole = {"id": title, "on": str(day), "recurrence_scope": "all"}
    call("update_event, a series", notes="Agenda", **whole)
    call("update_event, an occurrence", location="Hall", **one)
    call("delete_event, a series", **whole)
    items = [{"title": title, "start": f"{day}T{8 + n:02}:00"} for n in range(BATCH)]
    made = call(f"create_events, {BATCH}", items=items)["data"]
    ids = [each["item"]["id"] for each in made]
    call(f"update_events, {BATCH}", ids=ids, set={"location": "Hall"})
    call(f"export_ics, {BATCH} events", ids=ids)
    call(f"delete_events, {BATCH}", ids=ids)
    # No seeded meeting is that early, so there is room at every size.
    tasks = [{"title": f"{title}.{n}", "minutes": 30} for n in range(3)]
    blocks = call("schedule_tasks, 3", tasks=tasks, working_hours="06:00-08:00", **seed.week(1))
    imported = call(f"import_ics, {BATCH} events", text=ics_text(title))
    for reply, what in ((imported, "an import"), (blocks, "3 time blocks")):
        call(f"undo, of {what}", operation_id=reply["operation_id"])


def ics_text(title: str) -> str:
    """Return an iCalendar file with `BATCH` events."""
    day = f"{seed.MONDAY + timedelta(9):%Y%m%d}"
    events = (
        f"BEGIN:VEVENT\nUID:{title}.{n}\nSUMMARY:{title}\n"
        f"DTSTART:{day}T{8 + n:02}0000Z\nDURATION:PT1H\nEND:VEVENT\n"
        for n in range(BATCH)
    )
    return f"BEGIN:VCALENDAR\nVERSION:2.0\n{''.join(events)}END:VCALENDAR\n"


def _reminders(call: Call, title: str) -> None:
    reminder = call("create_reminder", title=title, due="tomorrow")["data"]["id"]
    call("update_reminder", id=reminder, priority="high")
    call("complete_reminder", id=reminder)
    call("delete_reminder", id=reminder)
    made = call(f"create_reminders, {BATCH}", items=[{"title": f"{title}.{n}"} for n in range(BATCH)])
    ids = [each["item"]["id"] for each in made["data"]]
    updated = call(f"update_reminders, {BATCH}", items=[{"id": each, "due": "tomorrow"} for each in ids])
    completed = call(f"complete_reminders, {BATCH}", ids=ids)
    for reply, what in ((completed, "completions"), (updated, "updates"), (made, "new reminders")):
        call(f"undo, of {BATCH} {what}", operation_id=reply["operation_id"])
    made = call(f"create_reminders, {BATCH}", items=[{"title": f"{title}.{n}"} for n in range(BATCH)])
    call(f"delete_reminders, {BATCH}", ids=[each["item"]["id"] for each in made["data"]])


def tool_of(label: str) -> str:
    return label.partition(",")[0]
