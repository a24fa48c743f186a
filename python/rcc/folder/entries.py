"""Turns a file into the index entries that scans work from."""

from codecs import BOM_UTF8
from collections.abc import Callable
from functools import partial
from hashlib import blake2b

from msgspec import Raw, Struct
from msgspec.msgpack import decode, encode

from rcc.errors import quoted
from rcc.folder import disk
from rcc.ics.dates import DateCodec
from rcc.ics.document import COMPONENT_NAMES, Document, IcsItem
from rcc.ics.failures import TooLarge
from rcc.ics.reach import ANY_TIME, has_broken_dates, loose_items, possible_days
from rcc.ics.read_series import read_series
from rcc.ics.reminders import read_reminder
from rcc.ics.series import IcsSeries
from rcc.ics.syntax import Component, content_lines
from rcc.ics.text import read_text
from rcc.times.intervals import Interval, merged
from rcc.times.zones import Zone
from rcc.wire.records import Event, Kind, Reminder

UNDATED = 2**62  # stands for the due time of a reminder with none, so that it sorts last

_MAX_PROBLEMS = 1000  # of one file; the rest are kept as one
_BOTH_KINDS = tuple(COMPONENT_NAMES)

digest = partial(blake2b, digest_size=16)


class IndexEntry(Struct, array_like=True, gc=False):
    """One item in the index. A scan decodes `body` only if the other fields show that it may match."""

    file: str
    kind: Kind
    uid: str
    first_at: int  # the earliest start, or the due time
    last_at: int  # the latest end
    recurs: bool
    completed: bool
    body: Raw  # the record or series, as MessagePack
    doubt: str = ""  # why it may be shown wrongly, for a warning wherever it is shown

    def event(self) -> Event | IcsSeries:
        return decode(self.body, type=IcsSeries) if self.recurs else decode(self.body, type=Event)

    def reminder(self) -> Reminder:
        return decode(self.body, type=Reminder)


class Problem(Struct, frozen=True, array_like=True, gc=False):
    """Something in a file that could not be read. By default, it could be any item at any time."""

    reason: str
    kinds: tuple[Kind, ...] = _BOTH_KINDS
    days: tuple[Interval, ...] = (ANY_TIME,)  # when events may be missing; none if no event can be


class IndexedFile(Struct, array_like=True, gc=False):
    """What the index knows of one file."""

    stamp: disk.Stamp | None
    digest: bytes
    entries: tuple[IndexEntry, ...] = ()
    problems: tuple[Problem, ...] = ()
    has_others: bool = False  # components that are not items, such as journal entries


def index_file(file: str, data: bytes, local: Zone, on_item: Callable[[], None]) -> IndexedFile:
    """Parse a file into entries. What cannot be read is described in `problems`, not raised."""
    indexed = IndexedFile(None, digest(data).digest())
    if not data.removeprefix(BOM_UTF8).strip():  # it holds nothing, so nothing is missing
        return indexed
    try:
        document = Document.parse(data, local)
    except ValueError as reason:
        indexed.problems = (_file_problem(reason, data, local),)
        return indexed
    entries, problems, items = [], [], document.items()
    for number, item in enumerate(items):
        if number:  # the caller counts the file as one
            on_item()
        warnings: list[str] = []
        try:
            entries.append(index_item(file, item, warnings))
        except (ValueError, OverflowError) as reason:
            warnings.append(str(reason))
        if warnings or any(each.get("") for each in item.components):
            problems.append(_item_problem(item, warnings))
    if misplaced := document.misplaced():
        days = _days(misplaced, document.codec)
        problems.append(Problem("it has an item inside another component", days=days))
    if any(calendar.get("") for calendar in document.calendars):
        problems.append(Problem("it has lines outside its items that are not properties", days=()))
    if rest := problems[_MAX_PROBLEMS:]:
        days = tuple(merged(span for each in rest for span in each.days))
        problems[_MAX_PROBLEMS:] = [Problem(f"{len(rest):,} more items cannot be read", days=days)]
    indexed.entries, indexed.problems = tuple(entries), tuple(problems)
    indexed.has_others = len(document.contents()) > sum(len(item.components) for item in items)
    return indexed


def _days(components: list[Component], codec: DateCodec) -> tuple[Interval, ...]:
    return tuple(merged(possible_days(each, codec) for each in components if each.name == "VEVENT"))


def _file_problem(reason: ValueError, data: bytes, local: Zone) -> Problem:
    if isinstance(reason, TooLarge):
        return Problem(str(reason))
    # Without its zero bytes, UTF-16 shows its dates too.
    try:
        kinds, events = loose_items(content_lines(data.replace(b"\0", b""), errors="ignore"))
    except TooLarge:
        return Problem(str(reason))
    days = _days(events, DateCodec([Component("VCALENDAR")], local))
    return Problem(str(reason), tuple(sorted(kinds)) or _BOTH_KINDS, days)


def _item_problem(item: IcsItem, warnings: list[str]) -> Problem:
    """Describe an item that has `warnings` or stray lines. A stray line of prose puts no date in doubt."""
    in_doubt = warnings or any(map(has_broken_dates, item.components))
    stray = [line for each in item.components for line in each.all("")]
    skipped = [f"the line {quoted(line.value, 30)} is not a property, and was skipped" for line in stray[:1]]
    days = _days(item.components, item.codec) if in_doubt else ()
    return Problem(_about(item, [*skipped, *warnings]), (item.kind,), days)


def _about(item: IcsItem, reasons: list[str]) -> str:
    title = read_text(item.components[0], "SUMMARY") or item.uid
    return f"{item.kind} {quoted(title, 40)}: {', and '.join(list(dict.fromkeys(reasons))[:2])}"


def _guessed_zones(item: IcsItem) -> list[str]:
    codec = item.codec
    return [
        f"its time zone {quoted(tzid)} is neither known nor defined in the file, and was read as "
        f"{codec.zone(tzid).name}"
        for tzid in (item.tzids() if codec.guessed else ())
        if tzid in codec.guessed
    ]


def index_item(file: str, item: IcsItem, warnings: list[str]) -> IndexEntry:
    content: Event | IcsSeries | Reminder
    doubts: list[str] = []
    if item.kind == "reminder":
        content = read_reminder(item, doubts)
        first_at = last_at = content.due.at if content.due else UNDATED
        recurs, completed = False, content.completed
    else:
        series = read_series(item, warnings)
        content = series if series.recurs else series.first_event
        (first_at, last_at), recurs, completed = series.bounds(), series.recurs, False
    doubts += _guessed_zones(item)
    doubt = _about(item, doubts) if doubts else ""
    return IndexEntry(
        file, item.kind, item.uid, first_at, last_at, recurs, completed, Raw(encode(content)), doubt
    )
