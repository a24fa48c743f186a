"""Defines a match, which is one thing that a trigger found, and its row in a preview."""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import date

from rcc.replies.rows import Row, RowBuilder
from rcc.replies.sizes import shorten
from rcc.state.digests import digest_of
from rcc.store.context import Context
from rcc.store.ids import Identity, identity_of
from rcc.times.zones import weekday_name
from rcc.wire.records import Event, Item

_TITLE_LENGTH = 80
_ITEMS_NAMED = 4


@dataclass(frozen=True, slots=True)
class Match:
    """Holds one item that a trigger found, or several that match together, such as overlapping events."""

    items: Sequence[Item]
    when: int | str  # an instant, or an ISO day
    note: str = ""  # shown after the title, such as "overdue"
    whole_series: bool = False  # it stays the same match, whichever occurrence comes next

    @property
    def calendar_ids(self) -> tuple[str, ...]:
        return tuple(sorted({item.calendar_id for item in self.items}))

    @property
    def title(self) -> str:
        named = [short_title(item) for item in self.items[:_ITEMS_NAMED]]
        more = f" and {rest} more" if (rest := len(self.items) - len(named)) else ""
        return " / ".join(named) + more + (f" ({self.note})" if self.note else "")

    @property
    def named_identities(self) -> tuple[Identity, ...]:
        return tuple(map(identity_of, self.items[:_ITEMS_NAMED]))

    def iso_time(self, ctx: Context) -> str:
        return self.when if isinstance(self.when, str) else ctx.zone.iso(self.when)

    def keys(self) -> set[str]:
        """Return a digest for each item, by which later runs know that it has been announced.

        A key depends on the item's time but not on its title: a moved item is announced again, and a renamed
        one is not. Keys are stored, so what goes into them must not change.
        """
        return {digest_of([stable_id(item), self.whole_series or self._time_of(item)]) for item in self.items}

    def _time_of(self, item: Item) -> object:
        if isinstance(item, Event):
            return item.timing.first_day or (item.timing.start, item.timing.end)
        return self.when


def stable_id(item: Item) -> str:
    """Return the item's external id, which survives a full sync, or its native id if it has none."""
    return item.external_id or item.id


def short_title(item: Item) -> str:
    return shorten(" ".join(item.title.split()), _TITLE_LENGTH) or "(no title)"


def time_text(ctx: Context, when: int | str) -> str:
    """Format an instant or an ISO day as "Today 10:00" or "Mon 1 Mar", with the year if it is another."""
    at, today = when if isinstance(when, str) else ctx.zone.iso(when), ctx.zone.day(ctx.now)
    day = date.fromisoformat(at[:10])
    year = f" {day.year}" if day.year != today.year else ""
    return f"{'Today' if day == today else f'{day:%a} {day.day} {day:%b}{year}'} {at[11:16]}".rstrip()


def match_rows(ctx: Context, matches: Sequence[Match]) -> list[Row]:
    """Return a reply row for each match, with the ids that other tools need to act on its items."""
    items = [item for match in matches for item in match.items[:_ITEMS_NAMED]]
    events = RowBuilder(ctx, (item for item in items if isinstance(item, Event)))
    reminders = RowBuilder(ctx, (item for item in items if not isinstance(item, Event)))

    def target(item: Item) -> Row:
        builder, field = (events, "calendar") if isinstance(item, Event) else (reminders, "list")
        return builder.target(item) | {field: ctx.calendars.label(item.calendar_id)}

    rows = []
    for match in matches:
        at, targets = match.iso_time(ctx), [target(item) for item in match.items[:_ITEMS_NAMED]]
        row = {"title": match.title, "at": at, "weekday": weekday_name(date.fromisoformat(at[:10]))}
        rows.append(row | (targets[0] if len(targets) == 1 else {"items": targets}))
    return rows
