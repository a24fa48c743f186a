"""Holds the arguments and steps that several reading tools have in common."""

from typing import Annotated

from pydantic import Field

from rcc.arguments import Arguments, Limit, Name
from rcc.errors import RccError, quoted
from rcc.replies.paging import K, Pager
from rcc.replies.rows import Row, drop_empty
from rcc.replies.sizes import DATA_BYTES, REPLY_LIMIT, fit_notes
from rcc.store.context import Context
from rcc.text import folded
from rcc.times.ranges import Range, Window, resolve_range
from rcc.times.zones import Zone, named_zone

NotesFrom = Annotated[int, Field(ge=0)]


# Mixins of tools' arguments. They have no docstrings, because pydantic would put those in each schema.
class Ranged(Arguments):
    window: Window | None = None
    from_: Name | None = Field(None, alias="from", description="2027-03-18, today, or a time")
    to: Name | None = Field(None, description="The last day, or the time it ends")

    @property
    def has_range(self) -> bool:
        return bool(self.window or self.from_ or self.to)

    def range(self, default: Range, now: int) -> Range:
        return resolve_range(self.window, self.from_, self.to, default, now)


class Paged(Arguments):
    limit: Limit = Field(50, description="At most 200")
    cursor: Name | None = None

    def pager(self, ctx: Context, key_type: type[K]) -> Pager[K]:
        query = self.model_dump(exclude={"brief", "include_details", "limit", "cursor"})
        return Pager(ctx, key_type, query, self.cursor, self.limit)


class BriefOrDetailed(Arguments):
    include_details: bool = Field(False, description="With notes, alarms, link and any guests")
    brief: bool = Field(False, description="Short rows; prefer it")


def range_fields(ctx: Context, span: Range) -> Row:
    """Return the reply's fields that say which range was read, and in which zone."""
    return {"range": span.echo(), "time_zone": span.zone.name, "as_of": span.zone.iso(ctx.now)}


def covered_fields(ctx: Context, asked: Range, covered: Range) -> Row:
    """Return `range_fields` for what a reply covers and, if that is less than was asked, the rest."""
    fields = range_fields(ctx, covered)
    if covered.end < asked.end:
        fields["rest"] = rest = Range(covered.end, asked.end, asked.zone).echo()
        ctx.warn(
            "truncated",
            f"That is too much for one reply. For the rest, call again with from: {rest['from']} "
            f"and to: {rest['to']}, and no window.",
        )
    return fields


def open_range_fields(ctx: Context, start: int | None, end: int | None) -> Row:
    """Return the reply's `range`, without an end that is open. With both open there is none."""
    ends = {name: ctx.zone.iso(at) for name, at in (("from", start), ("to", end)) if at is not None}
    return drop_empty({"range": ends})


def zone_or_local(ctx: Context, name: str | None) -> Zone:
    return named_zone(name) if name else ctx.zone


def search_words(text: str) -> tuple[str, ...]:
    """Split a search into words. Raises if it is blank."""
    # Searches ignore accents and dashes, so those alone would match everything.
    if not folded(text).strip():
        raise RccError("invalid_argument", f"{quoted(text)} has no words. Give the words to look for.")
    return tuple(text.split())


def with_notes_from(ctx: Context, row: Row, start: int) -> Row:
    """Cut a row's notes to what fits from character `start`, and warn how to read on if some are left."""
    notes = row.get("notes", "")
    rest = fit_notes(row, DATA_BYTES, start)
    ctx.runtime.notes_read.add(notes, start, rest)
    if rest is not None:
        ctx.warn(
            "truncated",
            f"The notes were cut at {REPLY_LIMIT}. Call again with notes_from: {rest} to read on.",
        )
    return row
