"""Says what a journaled write changed, from and to, in the words and forms of brief rows."""

from os.path import commonprefix

from msgspec.structs import replace

from rcc.replies.brief import brief_row
from rcc.replies.rows import Row, RowBuilder, drop_empty
from rcc.replies.sizes import shorten
from rcc.store.context import Context
from rcc.wire.records import Calendar, Item
from rcc.writes.change import AnyChange
from rcc.writes.compare import current_calendar_id
from rcc.writes.events.changes import EventChange
from rcc.writes.events.series import occurrence_of
from rcc.writes.plan import Plan
from rcc.writes.reminders.flags import Flagged

_BRIEF_FIELDS = ("title", "calendar", "list", "start", "end", "due", "priority", "completed", "recurrence")
_DETAILS = ("time_zone", "location", "notes", "url", "alarms", "place_alarm", "availability")
_TEXT_LENGTH = 60
_LEAD = 15  # characters shown ahead of the first difference in a long text


def describe_edits(ctx: Context, plan: Plan) -> Row:
    """Return `changed`, with each field's `from` and `to`; or else the `start` or `due` of the item."""
    first, later = plan.main, plan.others
    before, after = _fields(ctx, first, first.before), _fields(ctx, first, _outcome(first))
    if not before and plan.intent.action == "update":
        before = _source_of(ctx, first, later)
    if not (before and after):
        return {name: value for name, value in (before or after).items() if name in ("start", "due")}
    for change in later:
        if isinstance(change.before, Flagged) and isinstance(found := _outcome(change), Flagged):
            before["flagged"], after["flagged"] = change.before.flagged, found.flagged
    names = [name for name in before | after if before.get(name) != after.get(name)]
    return drop_empty({"changed": {name: _from_to(before.get(name), after.get(name)) for name in names}})


def _outcome(change: AnyChange) -> object:
    """Return the state that was read back or, if the change was not completed, the one that was wanted."""
    return change.found if change.done else change.after


def _source_of(ctx: Context, made: AnyChange, later: list[AnyChange]) -> Row:
    """Return the fields of what an update continued as a new item, by splitting a series or by copying."""
    sources = [change for change in later if change.before is not None]
    source = max(sources, key=lambda change: change.is_main, default=None)
    if (
        isinstance(made, EventChange)
        and isinstance(source, EventChange)
        and source.before
        and made.split_slot
    ):
        return _item_fields(ctx, occurrence_of(ctx, source.before, made.split_slot))
    return _fields(ctx, source, source.before) if source else {}


def _fields(ctx: Context, change: AnyChange, state: object) -> Row:
    if isinstance(state, Calendar):
        return {"title": state.title, "color": state.color}
    flag = {"flagged": state.flagged} if isinstance(state, Flagged) else {}
    return next((_item_fields(ctx, item) | flag for item in change.items(state)), {})


def _item_fields(ctx: Context, item: Item) -> Row:
    item = replace(item, id="", calendar_id=current_calendar_id(ctx, item))
    full = RowBuilder(ctx, [item]).row(item, full=True)
    brief = brief_row(full, ctx.zone)
    fields = {name: brief.get(name) for name in _BRIEF_FIELDS} | {name: full.get(name) for name in _DETAILS}
    return fields | ({"completed": bool(full.get("completed"))} if "list" in full else {})


def _from_to(old: object, new: object) -> Row:
    """Return both values. Long texts are shown from just before where they begin to differ."""
    texts = [each for each in (old, new) if isinstance(each, str)]
    is_long = len(texts) == 2 and max(map(len, texts)) > _TEXT_LENGTH
    skip = max(len(commonprefix(texts)) - _LEAD, 0) if is_long else 0  # noqa: RUF071

    def shown(value: object) -> object:
        return "…" * bool(skip) + shorten(value[skip:], _TEXT_LENGTH) if isinstance(value, str) else value

    return {"from": shown(old), "to": shown(new)}
