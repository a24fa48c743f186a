"""The tool that blocks time for tasks."""

from functools import partial
from typing import Annotated

from pydantic import Field, model_validator

from rcc.arguments import Arguments, Name
from rcc.errors import RccError, quoted
from rcc.planning.blocks import Fit, fit_blocks
from rcc.planning.free import FreeTimeQuery, search_gaps
from rcc.planning.gaps import future_part
from rcc.planning.hours import Hours
from rcc.replies.brief import brief_row
from rcc.replies.rows import Row, drop_empty, full_row
from rcc.replies.sizes import shorten
from rcc.store.context import Context
from rcc.targets import find_reminder
from rcc.times.parse import minutes_in
from rcc.times.ranges import Range, window_range
from rcc.tools.declaration import Reply, tool
from rcc.tools.planning import Days, WorkingHours, working_days
from rcc.tools.shared import Ranged
from rcc.tools.writing import batch_reply, beside_data, operation_for
from rcc.wire.records import Event
from rcc.writes.arguments import WriteArgs
from rcc.writes.blocks import Task, upcoming_blocks
from rcc.writes.engine.recovery import recover_interrupted_writes
from rcc.writes.events.planners import plan_create

MAX_TASKS = 50
MAX_DAYS = 92


def title_and_minutes(text: str) -> tuple[str, int] | None:
    """Split `Write the report 1h30m` into its title and its length. Returns None if it has no length."""
    words = text.rsplit(maxsplit=4)
    splits = [(" ".join(words[:cut]), minutes_in(" ".join(words[cut:]))) for cut in range(1, len(words))]
    return next(((title.strip(), minutes) for title, minutes in splits if minutes is not None), None)


class TaskArgs(Arguments):
    id: Name | None = Field(None, description="A reminder")
    title: Name | None = None
    minutes: int = Field(ge=1, le=24 * 60)

    @model_validator(mode="before")
    @classmethod
    def _from_words(cls, given: object) -> object:
        """Accept the short form `Write the report 1h30m`."""
        if not isinstance(given, str) or given.lstrip().startswith("{"):
            return given
        if not (found := title_and_minutes(given)):
            message = f"{quoted(given)} has no length. End it with one such as 45m or 1h30m."
            raise RccError("invalid_argument", message)
        return {"title": found[0], "minutes": found[1]}


class ScheduleTasksArgs(WriteArgs, Ranged):
    tasks: Annotated[list[TaskArgs], Field(max_length=MAX_TASKS)]
    calendar: Name | None = None
    working_hours: WorkingHours | None = None
    days: Days | None = None
    buffer_minutes: int = Field(0, ge=0, le=24 * 60)


@tool("adds", like="find_free_time")
def schedule_tasks(ctx: Context, args: ScheduleTasksArgs) -> Reply:
    """Block free working time for tasks (default next_7_days), before each is due, most urgent first.
    Each takes an id or a title, which may be a reminder's.
    One undo; a task that already has a block keeps it."""
    asked = args.range(window_range("next_7_days", ctx.zone, ctx.now), ctx.now)
    if len(asked.days()) > MAX_DAYS:
        raise RccError("invalid_argument", f"Tasks are scheduled within {MAX_DAYS} days. Narrow the range.")
    ctx.calendars.destination("event", args.calendar)
    operation = operation_for(ctx, args)
    recover_interrupted_writes(ctx)
    waiting, placed, unplaced = _sort_out(ctx, args.tasks, asked)

    hours = Hours(
        ctx.zone, args.working_hours or ctx.config.working_hours, working_days(ctx, args.window, args.days)
    )
    query = FreeTimeQuery(1, args.buffer_minutes, [hours], None, limit=1_000_000)
    gaps = search_gaps(ctx, Range(*future_part((asked.start, asked.end), ctx.now), ctx.zone), query)[0]
    positions, tasks = list(waiting), list(waiting.values())
    steps, written = [], []
    for fit in fit_blocks([each.need(ctx) for each in tasks], gaps, args.buffer_minutes * 60, ctx.now):
        task = tasks[fit.position]
        if fit.block is None:
            unplaced.append(task.names() | _why_no_block(ctx, task, fit, asked, hours))
            continue
        plan = partial(plan_create, ctx, task.block_arguments(ctx, fit.block, args.calendar))
        steps.append(partial(operation.run, positions[fit.position], plan, dry_run=args.dry_run))
        written.append(task)

    if not (steps or args.dry_run) and operation.earlier_entries():
        ctx.warn("replayed", "This was already done under that idempotency_key. Nothing was written again.")
    reply = batch_reply(ctx, args, operation, steps) if steps else Reply([], beside_data(args, operation.id))
    for task, result in zip(written, reply.data, strict=True):
        if "item" in result:
            placed.append(brief_row(result["item"], ctx.zone) | _about(ctx, task))
        else:
            unplaced.append(task.names() | _failure(result["error"]))
    placed.sort(key=lambda row: row.get("start", "")[4:])
    return Reply({"placed": placed, "unplaced": unplaced}, {"range": asked.echo()} | reply.extra, reply.error)


def _sort_out(
    ctx: Context, given: list[TaskArgs], asked: Range
) -> tuple[dict[int, Task], list[Row], list[Row]]:
    """Return the tasks that need a block, by position, and the `placed` and `unplaced` rows of the rest."""
    waiting: dict[int, Task] = {}
    placed, unplaced, blocks = [], [], upcoming_blocks(ctx)
    for position, each in enumerate(given):
        try:
            task = _find_task(ctx, each)
        except RccError as error:
            if error.code not in ("not_found", "ambiguous_target"):
                raise
            unplaced.append({"task": shorten(each.id or each.title or "", 200)} | _failure(error.as_dict()))
            continue
        if block := next((block for block in blocks if task.has_block(block, asked)), None):
            blocks.remove(block)
            placed.append(brief_row(full_row(ctx, block), ctx.zone) | _about(ctx, task) | {"existing": True})
            _check_kept_block(ctx, task, block)
        elif task.reminder and task.reminder.completed:
            unplaced.append(task.names() | {"reason": "completed", "message": "It is already done."})
        else:
            waiting[position] = task
    return waiting, placed, unplaced


def _about(ctx: Context, task: Task) -> Row:
    """Return what a block's row says about its task."""
    deadline = task.need(ctx).deadline
    return drop_empty({"task": task.names()["task"], "overdue": deadline is not None and deadline <= ctx.now})


def _check_kept_block(ctx: Context, task: Task, block: Event) -> None:
    """Warn if the block that a task already has is too late or too short for it."""
    title, minutes = quoted(task.title), (block.timing.end - block.timing.start) // 60
    if ctx.now < (task.need(ctx).deadline or 0) < block.timing.end:
        ctx.warn("after_due", f"The block for {title} ends after it is due.")
    if minutes < task.minutes:
        ctx.warn(
            "unchanged",
            f"The block that {title} already has is {minutes} minutes, not {task.minutes}. "
            "Lengthen it, or delete it and schedule the task again.",
        )


def _find_task(ctx: Context, given: TaskArgs) -> Task:
    """Return the task with its reminder. A title that one open reminder has means that reminder."""
    name = given.id or (given.title or "").strip()
    if not name:
        raise RccError("invalid_argument", "Each task needs an id or a title.")
    try:
        reminder = find_reminder(ctx, name) if given.id or "reminders" in ctx.config.toolsets else None
    except RccError as error:
        has_no_access = error.code.startswith("permission_")
        if given.id or not (has_no_access or error.code == "not_found"):  # a reminder's due could be missed
            raise
        reminder = None
        if has_no_access:
            ctx.warn(error.code, f"Titles were not matched to reminders. {error.message}")
        elif near := error.as_dict().get("candidates"):
            ctx.warn(
                "not_found",
                f"{quoted(name)} is not the whole title of a reminder, so it has no due to meet. "
                f"There is a reminder {quoted(near[0]['title'])}.",
            )
    if reminder is None:
        return Task(name, given.minutes)
    return Task(
        shorten(reminder.title or "Reminder", 200), given.minutes, reminder, ctx.ids.short_id(reminder)
    )


def _why_no_block(ctx: Context, task: Task, fit: Fit, asked: Range, hours: Hours) -> Row:
    deadline = task.need(ctx).deadline or asked.end
    due_first = ctx.now < deadline < asked.end
    where = "before it is due" if due_first else "in that range"
    if due_first and deadline <= asked.start:
        message = "It is due before that range starts."
    elif not hours.intervals(future_part((asked.start, deadline if due_first else asked.end), ctx.now)):
        message = f"No working hours are left {where}. Pass working_hours or days."
    else:
        longest = fit.longest_gap // 60
        message = f"It needs {task.minutes} minutes, and the longest gap left {where} is {longest}."
    return {"reason": "no_time_before_due" if due_first else "no_time", "message": message}


def _failure(error: Row) -> Row:
    candidates = [
        drop_empty({name: each.get(name) for name in ("id", "list", "due")})
        for each in error.get("candidates", [])[:3]
        if error["code"] == "ambiguous_target"
    ]
    return drop_empty(
        {"reason": error["code"], "message": shorten(error["message"], 300), "candidates": candidates}
    )
