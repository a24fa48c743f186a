"""Sums up an import: a count for each outcome, a few of the items saved, and every item that needs a look."""

from collections import Counter
from typing import Literal, NamedTuple, get_args

from rcc.errors import Notice
from rcc.replies.rows import Row, drop_empty
from rcc.replies.sizes import DATA_BYTES, shorten, size_of, take_fitting
from rcc.wire.records import Kind

# In the order in which they matter to the user. `incomplete` and `elsewhere` are only ever notes.
Outcome = Literal[
    "failed", "skipped", "cancelled", "left_alone", "incomplete", "elsewhere", "added", "updated", "unchanged"
]
OUTCOMES: tuple[Outcome, ...] = get_args(Outcome)

_EXAMPLES = 5  # how many items are shown where none of them needs a look
_NOTES_BYTES = DATA_BYTES // 2


class Verdict(NamedTuple):
    """What became of one item. Each note has an outcome as its code."""

    outcome: Outcome
    id: str | None = None
    notes: tuple[Notice, ...] = ()


class Report:
    def __init__(self) -> None:
        self.counts: Counter[Outcome] = Counter()
        self._saved: list[Row] = []
        self._notes: dict[tuple[str, str], list[Row]] = {}
        self._elsewhere: set[Kind] = set()
        self._in_destination: set[Kind] = set()

    def add(self, kind: Kind, verdict: Verdict, row: Row) -> None:
        """Count an item. `row` says which one it is."""
        self.counts[verdict.outcome] += 1
        if verdict.outcome in ("added", "updated") and len(self._saved) < _EXAMPLES:
            self._saved.append(drop_empty({"id": verdict.id, **row}))
        if any(note.code == "elsewhere" for note in verdict.notes):
            self._elsewhere.add(kind)
        elif verdict.outcome in ("added", "updated", "unchanged", "left_alone"):
            self._in_destination.add(kind)
        for note in verdict.notes:
            outcome = note.code if note.code in OUTCOMES else "incomplete"
            rows = self._notes.setdefault((outcome, shorten(note.message, 400)), [])
            rows.append(drop_empty({"id": verdict.id, **row}))

    def is_all_elsewhere(self, kind: Kind) -> bool:
        """Tell whether this kind has items in other calendars, and none in the destination."""
        return kind in self._elsewhere - self._in_destination

    def data(self) -> Row:
        counts: Row = {name: self.counts[name] for name in reversed(OUTCOMES)}
        return drop_empty({**counts, "items": self._saved, "notices": self._notices()})

    def _notices(self) -> list[Row]:
        """Return the notes, grouped by reason. The graver ones get room first, and each gets some."""
        groups = sorted(self._notes.items(), key=lambda each: OUTCOMES.index(each[0][0]))
        heads = [
            {"outcome": outcome, "reason": reason, "count": len(rows)} for (outcome, reason), rows in groups
        ]
        notices = take_fitting(
            [head | {"items": rows[:1]} for head, (_, rows) in zip(heads, groups, strict=True)], _NOTES_BYTES
        )
        room = _NOTES_BYTES - size_of(notices)
        for notice, (_, rows) in zip(notices, groups, strict=False):
            more = take_fitting(rows[1:_EXAMPLES] if notice["outcome"] == "elsewhere" else rows[1:], room)
            notice["items"] = [rows[0], *more]
            room -= size_of(more)
        if rest := groups[len(notices) :]:
            count = sum(len(rows) for _, rows in rest)
            notices.append(
                {"outcome": rest[0][0][0], "reason": "Other reasons, which do not fit here.", "count": count}
            )
        return notices
