"""Turns a file into the index entries that scans work from."""

from functools import partial
from hashlib import blake2b

from msgspec import Raw, Struct
from msgspec.msgpack import decode, encode

from rcc.errors import quoted
from rcc.folder import disk
from rcc.ics.document import Document, IcsItem
from rcc.ics.read_series import read_series
from rcc.ics.reminders import read_reminder
from rcc.ics.series import IcsSeries
from rcc.ics.text import read_text
from rcc.times.zones import Zone
from rcc.wire.records import Event, Kind, Reminder

UNDATED = 2**62  # stands for the due time of a reminder with none, so that it sorts last

_MAX_PROBLEMS = 5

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

    def event(self) -> Event | IcsSeries:
        return decode(self.body, type=IcsSeries) if self.recurs else decode(self.body, type=Event)

    def reminder(self) -> Reminder:
        return decode(self.body, type=Reminder)


class IndexedFile(Struct, array_like=True, gc=False):
    """What the index knows of one file."""

    stamp: disk.Stamp | None
    digest: bytes
    entries: tuple[IndexEntry, ...] = ()
    problems: tuple[str, ...] = ()
    has_others: bool = False  # components that are not items, such as journal entries


def index_file(file: str, data: bytes, local: Zone) -> IndexedFile:
    """Parse a file into entries. What cannot be read is described in `problems`, not raised."""
    indexed = IndexedFile(None, digest(data).digest())
    try:
        document = Document.parse(data, local)
    except ValueError as reason:
        indexed.problems = (str(reason),)
        return indexed
    entries, problems, items = [], [], document.items()
    for item in items:
        warnings = [
            f"the line {quoted(line.value, 30)} is not a property, and was skipped"
            for component in item.components
            for line in component.all("")[:1]
        ]
        try:
            entries.append(index_item(file, item, warnings))
        except (ValueError, OverflowError) as reason:
            warnings.append(str(reason))
        title = read_text(item.components[0], "SUMMARY") if warnings else None
        problems += [f"{item.kind} {quoted(title or item.uid, 40)}: {each}" for each in warnings]
    if any(calendar.get("") for calendar in document.calendars):
        problems.append("it has lines outside its items that are not properties")
    if len(problems) > _MAX_PROBLEMS:
        problems[_MAX_PROBLEMS:] = [f"and {len(problems) - _MAX_PROBLEMS} more"]
    indexed.entries, indexed.problems = tuple(entries), tuple(problems)
    indexed.has_others = len(document.contents()) > sum(len(item.components) for item in items)
    return indexed


def index_item(file: str, item: IcsItem, warnings: list[str]) -> IndexEntry:
    content: Event | IcsSeries | Reminder
    if item.kind == "reminder":
        content = read_reminder(item)
        first_at = last_at = content.due.at if content.due else UNDATED
        recurs, completed = False, content.completed
    else:
        series = read_series(item, warnings)
        content = series if series.recurs else series.first_event
        (first_at, last_at), recurs, completed = series.bounds(), series.recurs, False
    return IndexEntry(file, item.kind, item.uid, first_at, last_at, recurs, completed, Raw(encode(content)))
