"""The saves that bring a calendar or list to the state wanted."""

from typing import Any

from msgspec import UNSET
from msgspec.structs import replace

from rcc.errors import RccError, quoted
from rcc.store.context import Context
from rcc.wire.calls import CreateCalendar, DeleteCalendar, UpdateCalendar
from rcc.wire.records import Calendar, Kind
from rcc.writes.change import Change, Save


class CalendarChange(Change[Calendar], kw_only=True):
    kind = "calendar"

    expect_items: int = 0  # it is deleted only if it holds exactly this many

    def look(self, ctx: Context) -> Calendar | None:
        return ctx.read_calendars().with_id(self.id) if self.id else None

    def recover(self, ctx: Context) -> None:
        if wanted := self.after:
            for each in ctx.read_calendars().visible(wanted.holds[0]):
                if (each.title, each.source_id) == (wanted.title, wanted.source_id):
                    self._adopt(ctx, each)

    def compare(self, ctx: Context, one: Calendar, other: Calendar) -> list[str]:
        return [name for name in ("title", "color") if getattr(one, name) != getattr(other, name)]

    def needs_access(self) -> tuple[Kind, ...]:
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
            return self._adopt(ctx, save(create))
        if not (names := self.pending(ctx, current)):
            return current
        title, color = (
            wanted.title if "title" in names else UNSET,
            wanted.color if "color" in names else UNSET,
        )
        return self._adopt(ctx, save(UpdateCalendar(id=current.id, title=title, color=color)))

    def inverse(self, ctx: Context, current: Calendar | None) -> list[Change[Any]]:
        before = self.before
        if before and current is None:
            if not ctx.store_can("exposes_all_data"):
                ctx.warn(
                    "not_restored",
                    f"EventKit cannot see a list's icon, sections or sharing: {quoted(before.title)} "
                    "is back without any.",
                )
            before = replace(before, default_for=())
        lenient = ("color",) if before and current is None and not before.color else ()
        return [CalendarChange(id=self.id, before=current, after=before, lenient=lenient)]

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

    def _adopt(self, ctx: Context, calendar: Calendar) -> Calendar:
        calendars = ctx.read_calendars()
        if self.id is None:
            self.id = calendars.short_id(calendar)
        else:
            ctx.ids.rebind(self.id, calendars.identity(calendar))
        return calendars.get(calendar.id) or calendar
