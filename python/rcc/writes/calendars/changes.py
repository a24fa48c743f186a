"""The change that creates, edits or deletes a calendar or a reminder list."""

from msgspec import UNSET
from msgspec.structs import replace

from rcc.errors import RccError, quoted
from rcc.replies.rows import Row, drop_empty
from rcc.store.calendars import NOUN
from rcc.store.context import Context
from rcc.wire.calls import CreateCalendar, DeleteCalendar, UpdateCalendar
from rcc.wire.records import Calendar, Kind
from rcc.writes.change import AnyChange, Change, ReplyContext, Save

UNSEEN_IN_CALENDAR = {"event": "sharing", "reminder": "icon, sections or sharing"}  # by EventKit


class CalendarChange(Change[Calendar], kw_only=True, tag="CalendarChange"):
    """A change to a calendar or list. The items in a deleted one are later changes of the same plan."""

    kind = "calendar"

    expect_items: int = 0  # it is deleted only if it holds exactly this many
    named_as: Kind | None = None  # the kind that the caller meant, since a folder's can hold both

    def fetch(self, ctx: Context) -> Calendar | None:
        return ctx.read_calendars().with_id(self.id) if self.id else None

    def find_new_id(self, ctx: Context) -> None:
        if wanted := self.after:
            for each in ctx.read_calendars().visible(wanted.holds[0]):
                if (each.title, each.source_id) == (wanted.title, wanted.source_id):
                    self._bind_id(ctx, each)

    def compare(self, ctx: Context, one: Calendar, other: Calendar) -> list[str]:
        return [name for name in ("title", "color") if getattr(one, name) != getattr(other, name)]

    def required_access(self) -> tuple[Kind, ...]:
        calendar = self.before or self.after
        return calendar.holds if calendar else ()

    def calendar_ids(self) -> set[str]:
        return {each.id for each in (self.before, self.after, self.found) if each and each.id}

    def apply(self, ctx: Context, save: Save, current: Calendar | None) -> Calendar | None:
        wanted = self.after
        if wanted is None:
            if current:
                self._delete(save, current)
            return None
        if current is None:
            create = CreateCalendar(
                kind=wanted.holds[0], source_id=wanted.source_id, title=wanted.title, color=wanted.color
            )
            return self._bind_id(ctx, save(replace(create, original=wanted.original)))
        if not (names := self.unapplied_fields(ctx, current)):
            return current
        title, color = (
            wanted.title if "title" in names else UNSET,
            wanted.color if "color" in names else UNSET,
        )
        return self._bind_id(ctx, save(UpdateCalendar(id=current.id, title=title, color=color)))

    def inverse(self, ctx: Context, current: Calendar | None) -> list[AnyChange]:
        before = self.before
        if before and current is None:
            if not ctx.store_can("exposes_all_data"):
                kind = before.holds[-1]
                ctx.warn(
                    "not_restored",
                    f"EventKit cannot see a {NOUN[kind]}'s {UNSEEN_IN_CALENDAR[kind]}: "
                    f"{quoted(before.title)} comes back without any.",
                )
            before = replace(before, default_for=())
        store_chosen_fields = ("color",) if before and current is None and not before.color else ()
        return [
            CalendarChange(id=self.id, before=current, after=before, store_chosen_fields=store_chosen_fields)
        ]

    def title(self) -> str:
        return next(each.title for each in (self.after, self.before) if each)

    def state_row(self, ctx: Context, state: Calendar, reply: ReplyContext, *, in_store: bool) -> Row:
        kind = self.named_as or state.holds[-1]
        (row,) = ctx.calendars.rows(kind, [state])
        if not state.id:
            del row["id"]
        if reply.action == "create" and row.get("is_default"):
            message = f"It is now the default {NOUN[kind]}: new items go there unless another is named."
            ctx.warn("became_default", message)
        return row | drop_empty({f"{kind}_count": reply.later_changes})

    def _delete(self, save: Save, calendar: Calendar) -> None:
        try:
            save(DeleteCalendar(id=calendar.id, expect_items=self.expect_items))
        except RccError as error:
            if error.code != "conflict":
                raise
            reason = "has changed since it was read" if self.expect_items else "is not empty"
            raise RccError(
                "conflict", f"{quoted(calendar.title)} {reason}, so it was left alone. Look at what it holds."
            ) from None

    def _bind_id(self, ctx: Context, calendar: Calendar) -> Calendar:
        calendars = ctx.read_calendars()
        if self.id is None:
            self.id = calendars.short_id(calendar)
        else:
            ctx.ids.rebind(self.id, calendars.identity(calendar))
        return calendars.get(calendar.id) or calendar
