"""One thing's part in a write: as it was, as it should be, and as it was found afterwards."""

from collections.abc import Sequence
from typing import Any, ClassVar, Generic, Protocol, TypeVar

from msgspec import Struct

from rcc.errors import RccError
from rcc.store.context import CALL_SECONDS, Context
from rcc.store.ids import Identity, IdKind, identity_of
from rcc.times.zones import Zone
from rcc.wire.calls import Call, FindByExternalId
from rcc.wire.records import Item, Kind
from rcc.writes.compare import current_calendar_id, in_local_zone

S = TypeVar("S")
R = TypeVar("R")
T = TypeVar("T", bound=Item)

_STAMP_SLACK = 2.0  # stores round their stamps down


class Save(Protocol):
    """Journals one save, and makes it."""

    def __call__(self, call: Call[R], /) -> R: ...


class Change(Struct, Generic[S], kw_only=True, omit_defaults=True, tag=True):
    """A state of None means that the thing does not exist. The journal stores these as JSON."""

    kind: ClassVar[IdKind]

    id: str | None = None  # None until it has been created
    before: S | None = None
    after: S | None = None
    found: S | None = None
    lenient: tuple[str, ...] = ()  # fields of `after` that are the store's to choose
    lookalikes: tuple[str, ...] = ()  # native ids of what matched `after` before anything was saved
    by_store: bool = False  # the save of an earlier change brings it about
    started: float | None = None  # by the real clock, as the store's stamps are
    done: bool = False
    disturbed: bool = False  # someone else had changed it too by the time it was settled

    def look(self, ctx: Context) -> S | None:
        """As it is now."""
        raise NotImplementedError

    def recover(self, ctx: Context) -> None:
        """Find the id of what an unanswered save created or moved, if it did."""

    def find_outcome(self, ctx: Context) -> None:
        """Set `found` by looking, for saves that went unanswered."""
        self.found = self.look(ctx)
        if self.found is None and self.after is not None and self.started is not None:
            if not self._follow_move(ctx):
                self.recover(ctx)
            self.found = self.look(ctx)

    def _follow_move(self, ctx: Context) -> bool:
        """A store may have moved it and not yet changed the fields by which `recover` would know it."""
        old, new = (state and self.item(state) for state in (self.before, self.after))
        if not (self.id and old and new and old.external_id) or current_calendar_id(
            ctx, old
        ) == current_calendar_id(ctx, new):
            return False
        home, (kind,) = current_calendar_id(ctx, new), self.needs_access()
        found = ctx.call_helper(FindByExternalId(kind=kind, external_id=old.external_id))
        arrived = [each.id for each in found if each.calendar_id == home]
        if len(arrived) == 1:
            ctx.ids.rebind(self.id, Identity(kind, arrived[0], old.external_id, home))
        return len(arrived) == 1

    def apply(self, ctx: Context, save: Save, current: S | None) -> S | None:
        """Make the saves that bring it from `current` to `after`, and give what was read back."""
        raise NotImplementedError

    def follow_ups(self, ctx: Context) -> list["Change[Any]"]:
        """Once applied: the nearest thing to whatever the store could not do."""
        return []

    def compare(self, ctx: Context, one: S, other: S) -> list[str]:
        raise NotImplementedError

    def inverse(self, ctx: Context, current: S | None) -> list["Change[Any]"]:
        """What brings it back from `current` to `before`. Warns of whatever cannot come back."""
        raise NotImplementedError

    def item(self, state: S) -> Item | None:
        """The event or reminder in a state."""
        return state if isinstance(state, Item) else None

    def relocate(self, then: Zone, now: Zone) -> None:
        """The local zone has changed since this was journaled."""
        self.before, self.after, self.found = (
            state and self.in_local_zone(state, then, now) for state in (self.before, self.after, self.found)
        )

    def in_local_zone(self, state: S, then: Zone, now: Zone) -> S:
        return in_local_zone(state, then, now) if isinstance(state, Item) else state

    def takes_several_saves(self) -> bool:
        return False

    def needs_access(self) -> tuple[Kind, ...]:
        return ("event",) if self.kind == "event" else ("reminder",)

    def calendar_ids(self) -> set[str]:
        states = (self.before, self.after, self.found)
        return {item.calendar_id for state in states if state is not None and (item := self.item(state))}

    def differences(self, ctx: Context, one: S | None, other: S | None) -> list[str]:
        if one is None or other is None:
            return [] if one is other else ["existence"]
        return self.compare(ctx, one, other)

    def named(self, ctx: Context) -> list[str]:
        """The fields that this change is about. No other is ever written."""
        return self.differences(ctx, self.before, self.after)

    def pending(self, ctx: Context, current: S | None) -> list[str]:
        """Those of them in which `current` is not yet as it should be."""
        named = {*self.named(ctx), "existence", "exceptions"}
        return [name for name in self.differences(ctx, current, self.after) if name in named]

    def reached(self, ctx: Context, current: S | None) -> bool:
        return not set(self.pending(ctx, current)) - set(self.lenient)

    def overshot(self, ctx: Context, current: S | None) -> bool:
        """It was changed in more than this change names."""
        others = set(self.differences(ctx, current, self.after)) - set(self.lenient)
        return self.before is not None and bool(others)

    def untouched(self, ctx: Context, current: S | None) -> bool:
        return {*self.named(ctx), "existence"}.isdisjoint(self.differences(ctx, current, self.before))

    def is_half_way(self, ctx: Context, current: S | None) -> bool:
        """Each field is as it was or as it should be. Any other state is someone else's doing."""
        return set(self.pending(ctx, current)).isdisjoint(self.differences(ctx, current, self.before))

    def adopt(self, ctx: Context, item: T) -> T:
        """Keep this change's id on an item that a save may have given a new identifier."""
        if self.id is None:
            self.id = ctx.ids.of(item).id
        else:
            ctx.ids.rebind(self.id, identity_of(item))
        return item

    def adopt_one_of(self, ctx: Context, candidates: Sequence[Item]) -> None:
        ours = {
            item.id: item
            for item in candidates
            if item.id not in self.lookalikes
            and (self._was_ours(item) or item.created is None or self.is_since_start(item.created))
        }
        if len(ours) > 1:
            raise RccError("outcome_unknown", "Several items match it.")
        for item in ours.values():
            if not self._was_ours(item) and (item.created or 0) > (self.started or 0) + 2 * CALL_SECONDS:
                raise RccError(
                    "outcome_unknown", "The item that matches it may have been made by hand since."
                )
            self.adopt(ctx, item)

    def _was_ours(self, item: Item) -> bool:
        """What is moved, split off or put back may keep its stamp or its external id."""
        wanted = self.after and self.item(self.after)
        if not (wanted and wanted.id):
            return False
        kept = (item.created, wanted.created), (item.external_id, wanted.external_id)
        return any(its is not None and its == ours for its, ours in kept)

    def is_since_start(self, stamp: float) -> bool:
        return stamp >= (self.started or 0) - _STAMP_SLACK
