"""Defines the snapshot, and keeps it in the state database. Its structs are stored as JSON, by field name."""

from collections.abc import Iterator

import msgspec
from msgspec import Struct
from msgspec.structs import replace

from rcc.state.database import Database
from rcc.times.intervals import Interval
from rcc.times.zones import Zone, stored_zone
from rcc.wire.records import Event, Item, Kind, Reminder


class Occurrence(Struct, frozen=True, omit_defaults=True):
    """Holds a single event, one occurrence of a series, or a reminder, without its ids and details."""

    event: Event | None = None
    reminder: Reminder | None = None
    details: dict[str, str] = {}  # a digest of each detail that it has, such as its notes
    is_outside: bool = False  # it was moved out of the watched range, so only a lookup finds it

    @property
    def item(self) -> Event | Reminder:
        item = self.event or self.reminder
        assert item
        return item

    @property
    def is_plain(self) -> bool:
        """Tell whether it is an occurrence of a series that has not been edited on its own."""
        return bool(self.event and self.event.slot and not self.event.detached)

    @property
    def is_completed(self) -> bool:
        return self.reminder is not None and self.reminder.completed

    def with_item(self, item: Item) -> "Occurrence":
        return replace(self, **{"event" if self.event else "reminder": item})

    def is_due_before(self, instant: int) -> bool:
        """Tell whether it is a reminder that is due before `instant`, or has no due date."""
        return self.reminder is not None and (not self.reminder.due or self.reminder.due.at < instant)

    def overlaps(self, span: Interval) -> bool:
        """Tell whether it falls in `span`. A reminder with no due date falls in none."""
        if self.event:
            start, end = self.event.timing.start, self.event.timing.end
        elif self.reminder and self.reminder.due:
            start = end = self.reminder.due.at
        else:
            return False
        return start < span[1] and (end > span[0] or start >= span[0])


class ItemState(Struct, frozen=True, omit_defaults=True):
    """Holds an item as one look found it. One that does not exist has no occurrences."""

    calendar: str  # its short id, which outlasts a rename and a sync
    occurrences: dict[str, Occurrence] = {}  # by slot, or under "" if it is not a series
    series_start: str | None = None  # the first slot of a series


class PastState(Struct, frozen=True, omit_defaults=True):
    """Holds the state that an item had until `at`, and the range in which its occurrences were known."""

    at: float
    state: ItemState | None  # None if rcc did not see it, and only a stamp tells of the change
    covered: Interval


class WatchedItem(Struct, omit_defaults=True):
    kind: Kind
    native_id: str
    external_id: str | None
    state: ItemState
    history: list[PastState] = []  # oldest first
    faults: frozenset[str] = frozenset()  # those that its calendar had when it was last read whole
    short_id: str = ""  # which an undo keeps, even where the store gives the restored item new ids

    def states(self) -> Iterator[ItemState]:
        yield self.state
        yield from (each.state for each in self.history if each.state)


class WatchedCalendar(Struct, omit_defaults=True):
    native_id: str
    source_id: str
    label: str  # for the rows of its items, if it is deleted
    # For each kind that has been read, the faults of the first reading that have lasted.
    first_faults: dict[Kind, frozenset[str]] = {}


class Watch(Struct, kw_only=True):
    """Holds what is watched, and since when."""

    started_at: int
    zone: str  # in which the instants of all-day and floating items are given
    days_back: int = 7
    days_ahead: int = 120
    covered: Interval = (0, 0)  # the range that the last look read
    widened_at: int = 0  # when a caller last asked for more days
    narrowest: Interval = (0, 0)  # what was covered until then
    calendars: dict[str, WatchedCalendar] = {}  # by short id
    sources: frozenset[str] = frozenset()  # the accounts that have been seen
    kinds: frozenset[Kind] = frozenset()  # those that the last look could read
    hidden: str = ""  # a digest of `hidden_calendars` at the last look
    asked_at: float | None = None  # the look that last answered `list_changes`
    default_since: float | None = None


_decode_item = msgspec.json.Decoder(WatchedItem).decode
_encode = msgspec.json.Encoder(order="deterministic").encode


class Snapshot:
    """Holds the stored snapshot, or a new and empty one. Nothing is written until `save`."""

    def __init__(self, database: Database, now: int, zone: Zone) -> None:
        self._database = database
        rows = database.query("SELECT looked_at, used_at, body FROM snapshot")
        self.looked_at: float | None = rows[0][0] if rows else None
        self.used_at: int = rows[0][1] if rows else now
        self.baseline = self.looked_at  # the look before this one
        self.watch = (
            msgspec.json.decode(rows[0][2], type=Watch) if rows else Watch(started_at=now, zone=zone.name)
        )
        self.items = [_decode_item(body) for body in self._stored()]
        if self.watch.zone != zone.name:
            self._move_to(zone)

    def save(self) -> None:
        """Write the items that differ from the stored ones, and overwrite the text that has gone."""
        bodies = dict.fromkeys(map(_encode, self.items))
        with self._database.transaction() as connection:
            stored = self._stored()
            outdated = [(number,) for body, number in stored.items() if body not in bodies]
            connection.executemany("DELETE FROM snapshot_items WHERE number = ?", outdated)
            fresh = ((body,) for body in bodies if body not in stored)
            connection.executemany("INSERT INTO snapshot_items (body) VALUES (?)", fresh)
            connection.execute("DELETE FROM snapshot")
            connection.execute(
                "INSERT INTO snapshot VALUES (?, ?, ?)", (self.looked_at, self.used_at, _encode(self.watch))
            )
        self._database.scrub()

    def _stored(self) -> dict[bytes, int]:
        return dict(self._database.query("SELECT body, number FROM snapshot_items ORDER BY number"))

    def _move_to(self, zone: Zone) -> None:
        """Restate all-day and floating times in a new local zone, so that travelling is no change."""
        old_zone, self.watch.zone = stored_zone(self.watch.zone), zone.name

        def moved(instant: int) -> int:
            return zone.instant(old_zone.wall(instant))

        for state in (state for item in self.items for state in item.states()):
            for slot, each in state.occurrences.items():
                if each.event and not (timing := each.event.timing).zone:
                    timing = replace(timing, start=moved(timing.start), end=moved(timing.end))
                    state.occurrences[slot] = each.with_item(replace(each.event, timing=timing))
                elif each.reminder and (due := each.reminder.due) and not due.zone:
                    due = replace(due, at=moved(due.at))
                    state.occurrences[slot] = each.with_item(replace(each.reminder, due=due))
