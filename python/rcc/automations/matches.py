"""One thing that a trigger found, and how it is put to a person or a model."""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import date

from rcc.replies.rows import Row, RowBuilder
from rcc.replies.sizes import shorten
from rcc.state.digests import digest_of
from rcc.store.context import Context
from rcc.times.zones import weekday_name
from rcc.wire.records import Event, Item

TITLE_LENGTH = 80
ITEMS_NAMED = 4


@dataclass(frozen=True, slots=True)
class Match:
    items: Sequence[Item]
    when: int | str  # an instant, or a day
    note: str = ""
    whole_series: bool = False  # the same match, whichever occurrence is next

    @property
    def calendars(self) -> tuple[str, ...]:
        return tuple(sorted({item.calendar_id for item in self.items}))

    @property
    def title(self) -> str:
        named = [title_of(item) for item in self.items[:ITEMS_NAMED]]
        more = f" and {rest} more" if (rest := len(self.items) - len(named)) else ""
        return " / ".join(named) + more + (f" ({self.note})" if self.note else "")

    def at(self, ctx: Context) -> str:
        return self.when if isinstance(self.when, str) else ctx.zone.iso(self.when)

    def keys(self) -> set[str]:
        """A new title leaves these as they are; a new time does not."""
        return {digest_of([mark_of(item), self.whole_series or self._time_of(item)]) for item in self.items}

    def _time_of(self, item: Item) -> object:
        if isinstance(item, Event):
            return item.timing.first_day or (item.timing.start, item.timing.end)
        return self.when


def mark_of(item: Item) -> str:
    """What an item is known by from run to run, across a sync."""
    return item.external_id or item.id


def title_of(item: Item) -> str:
    return shorten(" ".join(item.title.split()), TITLE_LENGTH) or "(no title)"


def match_rows(ctx: Context, matches: Sequence[Match]) -> list[Row]:
    items = [item for match in matches for item in match.items[:ITEMS_NAMED]]
    events = RowBuilder(ctx, (item for item in items if isinstance(item, Event)))
    reminders = RowBuilder(ctx, (item for item in items if not isinstance(item, Event)))

    def target(item: Item) -> Row:
        rows, home = (events, "calendar") if isinstance(item, Event) else (reminders, "list")
        return rows.target(item) | {home: ctx.calendars.label(item.calendar_id)}

    found = []
    for match in matches:
        at, targets = match.at(ctx), [target(item) for item in match.items[:ITEMS_NAMED]]
        row = {"title": match.title, "at": at, "weekday": weekday_name(date.fromisoformat(at[:10]))}
        found.append(row | (targets[0] if len(targets) == 1 else {"items": targets}))
    return found
