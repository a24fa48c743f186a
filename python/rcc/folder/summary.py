"""A file, boiled down to what scans need."""

from functools import partial
from hashlib import blake2b

import msgspec
from msgspec import Raw, Struct

from rcc.errors import quoted
from rcc.folder import disk
from rcc.ics.document import Document, Item
from rcc.ics.read_series import read_series
from rcc.ics.reminders import read_reminder
from rcc.ics.series import Series
from rcc.ics.text import read_text
from rcc.times.zones import Zone
from rcc.wire.records import Event, Kind, Reminder

Content = Event | Series | Reminder

UNDATED = 2**62

_MAX_PROBLEMS = 5
_EVENT, _SERIES, _REMINDER = map(msgspec.msgpack.Decoder, (Event, Series, Reminder))

digest = partial(blake2b, digest_size=16)


class Head(Struct, array_like=True, gc=False):
    """Enough to tell whether an item can matter to a scan. The rest is decoded only if it does."""

    file: str
    kind: Kind
    uid: str
    low: int  # the earliest start, or the due time
    high: int  # the latest end
    recurs: bool
    completed: bool
    body: Raw

    def event(self) -> Event | Series:
        content: Event | Series = (_SERIES if self.recurs else _EVENT).decode(self.body)
        return content

    def reminder(self) -> Reminder:
        content: Reminder = _REMINDER.decode(self.body)
        return content


class Summary(Struct, array_like=True, gc=False):
    stamp: disk.Stamp | None
    digest: bytes
    heads: tuple[Head, ...] = ()
    problems: tuple[str, ...] = ()
    has_others: bool = False  # such as journal entries


def summarize(file: str, data: bytes, local: Zone) -> Summary:
    summary = Summary(None, digest(data).digest())
    try:
        document = Document.parse(data, local)
    except ValueError as reason:
        summary.problems = (str(reason),)
        return summary
    heads, problems, items = [], [], document.items()
    for item in items:
        doubts = [
            f"the line {quoted(line.value, 30)} is not a property, and was passed over"
            for component in item.components
            for line in component.all("")[:1]
        ]
        try:
            heads.append(head_of(file, item, doubts))
        except (ValueError, OverflowError) as reason:
            doubts.append(str(reason))
        title = read_text(item.components[0], "SUMMARY") if doubts else None
        problems += [f"{item.kind} {quoted(title or item.uid, 40)}: {doubt}" for doubt in doubts]
    if any(calendar.get("") for calendar in document.calendars):
        problems.append("it has lines outside its items that are not properties")
    if len(problems) > _MAX_PROBLEMS:
        problems[_MAX_PROBLEMS:] = [f"and {len(problems) - _MAX_PROBLEMS} more"]
    summary.heads, summary.problems = tuple(heads), tuple(problems)
    summary.has_others = len(document.contents()) > sum(len(item.components) for item in items)
    return summary


def head_of(file: str, item: Item, doubts: list[str]) -> Head:
    content: Content
    if item.kind == "reminder":
        content = read_reminder(item)
        low = high = content.due.at if content.due else UNDATED
        recurs, completed = False, content.completed
    else:
        series = read_series(item, doubts)
        content = series if series.recurs else series.itself
        (low, high), recurs, completed = series.bounds(), series.recurs, False
    return Head(file, item.kind, item.uid, low, high, recurs, completed, Raw(msgspec.msgpack.encode(content)))
