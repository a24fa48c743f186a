"""The base class of changes. A change takes one event, reminder or calendar from one state to another."""

from collections.abc import Sequence
from typing import Any, ClassVar, Generic, NamedTuple, Protocol, TypeVar

from msgspec import Struct, field
from msgspec.structs import replace

from rcc.errors import RccError
from rcc.replies.rows import Row, full_row, unsaved_row
from rcc.store.context import CALL_SECONDS, Context
from rcc.store.fields import field_labels
from rcc.store.ids import Identity, IdKind, identity_of
from rcc.store.versions import row_digest
from rcc.times.zones import Zone
from rcc.wire.calls import Call, FindByExternalId
from rcc.wire.records import Item, Kind
from rcc.writes.compare import current_calendar_id, in_local_zone

State = TypeVar("State")
R = TypeVar("R")
T = TypeVar("T", bound=Item)

_STAMP_SLACK = 2.0  # seconds; stores round their stamps down


class Save(Protocol):
    """Records in the journal that a save is about to be made, then sends it to the helper."""

    def __call__(self, call: Call[R], /) -> R: ...


class ReplyContext(NamedTuple):
    """What a change needs to know of its plan in order to describe itself in the reply."""

    saved: bool  # false in a dry run
    action: str
    slot: str | None  # in a series, the occurrence to show
    later_changes: int


class Change(Struct, Generic[State], kw_only=True, omit_defaults=True):
    """One thing's state before a write, the state wanted, and the state that was read back.

    A state of None means that the thing does not exist: a creation has no `before`, and a deletion no
    `after`. The journal stores changes as JSON, so a subclass's `tag` and each field's stored `name` are
    fixed, and a new field needs a default.
    """

    kind: ClassVar[IdKind]

    id: str | None = None  # the short id; None until the thing has been created
    before: State | None = None
    after: State | None = None
    found: State | None = None  # what the store held after the saves, or when recovery looked
    # Fields in which the store may depart from `after` without that being a failure, such as default alarms.
    store_chosen_fields: tuple[str, ...] = field(default=(), name="lenient")
    # Native ids of items that already matched `after`, so that recovery does not take one for the new item.
    preexisting_ids: tuple[str, ...] = field(default=(), name="lookalikes")
    # The store does this by itself when an earlier change of the plan is saved.
    is_side_effect: bool = field(default=False, name="by_store")
    is_main: bool = False  # its plan is about this change, although another may have to be saved first
    started: float | None = None  # when its first save was sent, by the real clock, as the store's stamps are
    done: bool = False
    # Recovery found another app's edits beside ours, so undoing it could destroy those.
    edited_elsewhere: bool = field(default=False, name="disturbed")
    # For a deletion: the short ids of items that looked the same, so that undo takes none for a new copy.
    twin_ids: tuple[str, ...] = ()
    # These two are for a store that `restores_originals`. `before` then carries the item's original.
    # The fingerprint of all that the store held after the saves; empty if it held nothing.
    found_fingerprint: str | None = None
    restores: bool = False  # an undo or an import: it saves the original in `after`, instead of fields

    # What each kind of change implements

    def fetch(self, ctx: Context) -> State | None:
        """Read the thing's present state from the store."""
        raise NotImplementedError

    def compare(self, ctx: Context, one: State, other: State) -> list[str]:
        """Return the names of the fields in which two states differ."""
        raise NotImplementedError

    def apply(self, ctx: Context, save: Save, current: State | None) -> State | None:
        """Make the saves that bring the thing from `current` to `after`, and return what was read back."""
        raise NotImplementedError

    def inverse(self, ctx: Context, current: State | None) -> list["AnyChange"]:
        """Return the changes that bring it back from `current` to `before`. Warn of what cannot come back."""
        raise NotImplementedError

    # What a kind of change may override

    def item(self, state: State) -> Item | None:
        """Return the event or reminder within a state, or None for a calendar."""
        return state if isinstance(state, Item) else None

    def items(self, *states: State | None) -> list[Item]:
        return [item for state in states if state is not None and (item := self.item(state))]

    def title(self) -> str:
        return self.items(self.after, self.before)[0].title

    def occurrence_slot(self) -> str | None:
        """Return the slot, if the change is to one occurrence."""
        return None

    def follow_ups(self, ctx: Context) -> list["AnyChange"]:
        """Return changes to apply next, which make up for what the store could not do in this one."""
        return []

    def takes_several_saves(self) -> bool:
        return False

    def required_access(self) -> tuple[Kind, ...]:
        """Return the grants without which the store would look empty to `fetch`."""
        return ("event",) if self.kind == "event" else ("reminder",)

    def calendar_ids(self) -> set[str]:
        """Return the native ids of the calendars touched, by which history hides the write."""
        return {item.calendar_id for item in self.items(self.before, self.after, self.found)}

    def in_local_zone(self, state: State, then: Zone, now: Zone) -> State:
        """Return a state that was read in the local zone `then` as it would be read in `now`."""
        return in_local_zone(state, then, now) if isinstance(state, Item) else state

    def change_local_zone(self, then: Zone, now: Zone) -> None:
        """Convert every state, for a change that was journaled before the local zone changed."""
        self.before, self.after, self.found = (
            state and self.in_local_zone(state, then, now) for state in (self.before, self.after, self.found)
        )

    # Comparing states

    def differences(self, ctx: Context, one: State | None, other: State | None) -> list[str]:
        """Return the fields in which two states differ, or `["existence"]` if only one exists."""
        if one is None or other is None:
            return [] if one is other else ["existence"]
        return self.compare(ctx, one, other)

    def differs_from_before(self, ctx: Context, state: State | None) -> bool:
        """Return whether a state that was read from the store is another than `before`."""
        if self._replaces_content and len({each.fingerprint for each in self.items(self.before, state)}) > 1:
            return True
        return bool(self.differences(ctx, state, self.before))

    @property
    def _replaces_content(self) -> bool:
        """Whether it saves a whole item over another. The two may differ only in what records lack."""
        return self.restores and None not in (self.before, self.after) and not self.occurrence_slot()

    def changed_fields(self, ctx: Context) -> list[str]:
        """Return the fields that this change writes. It leaves every other field as it finds it."""
        return self.differences(ctx, self.before, self.after)

    def changed_since(self, ctx: Context, current: State | None) -> list[str]:
        """Return the fields that have changed since this change was applied, and so stand in undo's way."""
        return self.differences(ctx, current, self.found)

    def unapplied_fields(self, ctx: Context, current: State | None) -> list[str]:
        """Return the fields that this change writes and that `current` does not match yet."""
        written = {*self.changed_fields(ctx), "existence", "exceptions"}
        return [name for name in self.differences(ctx, current, self.after) if name in written]

    def unexpected_fields(self, ctx: Context, current: State | None) -> list[str]:
        """Return every field in which `current` departs from `after`, except those that the store chooses."""
        return [
            name
            for name in self.differences(ctx, current, self.after)
            if name not in self.store_chosen_fields
        ]

    def is_applied(self, ctx: Context, current: State | None) -> bool:
        if self._replaces_content and not self.differs_from_before(ctx, current):
            return False
        return set(self.unapplied_fields(ctx, current)) <= set(self.store_chosen_fields)

    def is_untouched(self, ctx: Context, current: State | None) -> bool:
        """Return whether every field that this change writes is still as it was before."""
        return {*self.changed_fields(ctx), "existence"}.isdisjoint(
            self.differences(ctx, current, self.before)
        )

    def has_only_our_edits(self, ctx: Context, current: State | None) -> bool:
        """Return whether each field is either as it was or as wanted. Anything else is another app's edit."""
        return set(self.unapplied_fields(ctx, current)).isdisjoint(
            self.differences(ctx, current, self.before)
        )

    def has_other_edits(self, ctx: Context, current: State | None) -> bool:
        """Return whether an applied change's item also differs in fields that the change does not write."""
        return self.before is not None and bool(self.unexpected_fields(ctx, current))

    # Keeping track of the thing's id

    def bind_id(self, ctx: Context, item: T) -> T:
        """Point this change's short id at an item that a save has just created or given a new native id."""
        if self.id is None:
            self.id = ctx.ids.short_id(item)
        else:
            ctx.ids.rebind(self.id, identity_of(item))
        return item

    def fetch_outcome(self, ctx: Context) -> None:
        """Set `found` by reading the store, after a save that went unanswered."""
        self.found = self.fetch(ctx)
        if self.found is None and self.after is not None and self.started is not None:
            if not self._follow_move(ctx):
                self.find_new_id(ctx)
            self.found = self.fetch(ctx)

    def find_new_id(self, ctx: Context) -> None:
        """Search the store for what an unanswered save may have created, and bind this change's id to it."""

    def _follow_move(self, ctx: Context) -> bool:
        """Bind the id to the item in its new calendar, if it arrived there, and return whether it did.

        A store may move an item before it changes the fields by which `find_new_id` would know it.
        """
        items = self.items(self.before, self.after)
        calendar_ids = [current_calendar_id(ctx, item) for item in items]
        if not (self.id and len(set(calendar_ids)) == 2 and (external_id := items[0].external_id)):
            return False
        (kind,) = self.required_access()
        found = ctx.call_helper(FindByExternalId(kind=kind, external_id=external_id))
        arrived = [each.id for each in found if each.calendar_id == calendar_ids[1]]
        if len(arrived) == 1:
            ctx.ids.rebind(self.id, Identity(kind, arrived[0], external_id, calendar_ids[1]))
        return len(arrived) == 1

    def bind_created_item(self, ctx: Context, candidates: Sequence[Item]) -> None:
        """Bind the id to the one candidate that this change's save made, if there is one.

        Raises `outcome_unknown` rather than claim an item that the user may have made.
        """
        ours = {
            item.id: item
            for item in candidates
            if item.id not in self.preexisting_ids
            and (self._is_same_item(item) or item.created is None or self.is_after_start(item.created))
        }
        if len(ours) > 1:
            raise RccError("outcome_unknown", "Several items match it.")
        for item in ours.values():
            if not self._is_same_item(item) and (item.created or 0) > (self.started or 0) + 2 * CALL_SECONDS:
                raise RccError(
                    "outcome_unknown", "The item that matches it may have been made by hand since."
                )
            self.bind_id(ctx, item)

    def _is_same_item(self, item: Item) -> bool:
        """Recognize an item that was moved, split off or put back, by its creation stamp or external id."""
        return any(
            its is not None and its == ours
            for wanted in self.items(self.after)
            if wanted.id
            for its, ours in ((item.created, wanted.created), (item.external_id, wanted.external_id))
        )

    def is_after_start(self, stamp: float) -> bool:
        """Return whether a store's stamp is from after this change's first save was sent."""
        return stamp >= (self.started or 0) - _STAMP_SLACK

    # Replying

    def reply_row(self, ctx: Context, reply: ReplyContext) -> Row:
        """Return the reply of a plan whose main change this is."""
        state = self.found if reply.saved else self.after
        if state is not None and reply.action != "delete":
            return self.state_row(ctx, state, reply, in_store=reply.saved)
        last_state = self.before or self.after
        assert last_state
        return self.state_row(ctx, last_state, reply, in_store=False) | {
            "deleted" if reply.saved else "would_delete": True
        }

    def state_row(self, ctx: Context, state: State, reply: ReplyContext, *, in_store: bool) -> Row:
        """Return the full row of a state. It has a version only if the store holds that state now."""
        return self.item_row(ctx, self.items(state)[0], in_store=in_store)

    def item_row(self, ctx: Context, item: Item, *, in_store: bool) -> Row:
        """Return an item's full row, without an id if the item has not been created."""
        if in_store:
            return full_row(ctx, item)
        return unsaved_row(ctx, item if self.id else replace(item, id=""))

    def amend_reply(self, ctx: Context, row: Row, reply: ReplyContext) -> Row:
        """Return the reply with whatever this change adds to it, when it is not its plan's main one."""
        return row

    def note_preview(self, ctx: Context) -> None:
        """Let later items of a dry run see the item as this change would leave it."""
        if self.id is None:
            ctx.previewed_creations += self.items(self.after)
        elif self.kind != "calendar":
            ctx.previewed_states[self.id, self.occurrence_slot()] = next(iter(self.items(self.after)), None)

    def note_own_write(self, ctx: Context) -> None:
        """Make sure that the item's version changes, and forget the view of it from before this write."""
        if self.id is None:
            return
        ctx.runtime.last_seen.forget(self.id, self.occurrence_slot())
        # A stamp may be missing, or too coarse to tell two writes apart.
        marks = [(item.modified, row_digest(item)) for item in self.items(self.before, self.found)]
        if len(marks) == 2 and marks[0] == marks[1]:
            ctx.ids.bump_revision(self.id)

    def warn_of_read_back(self, ctx: Context, *, undoing: bool) -> None:
        """Warn if the store kept something other than `after`."""
        if fields := field_labels(self.unexpected_fields(ctx, self.found), self.kind):
            code, done = ("not_restored", "Undone") if undoing else ("not_as_requested", "Saved")
            ctx.warn(code, f"{done}, but the calendar changed: {fields}. The reply shows what was stored.")


AnyChange = Change[Any]
