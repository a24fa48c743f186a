"""Orders rows so that subtasks follow their parents."""

from collections.abc import Sequence

from rcc.replies.rows import Row


def nested(rows: Sequence[Row]) -> list[tuple[int, Row]]:
    """Return each row with its depth, directly after its parent if that is among them, and else in order."""
    places = {row.get("id"): place for place, row in enumerate(rows) if "id" in row}
    children: dict[int | None, list[int]] = {}
    for place, row in enumerate(rows):
        children.setdefault(places.get(row.get("parent")), []).append(place)
    depths: dict[int, int] = {}
    # In files, reminders can be each other's parents. No root leads to those, so every row is tried as one.
    pending = [(place, 0) for place in reversed([*children.get(None, ()), *range(len(rows))])]
    while pending:
        place, depth = pending.pop()
        if place not in depths:
            depths[place] = depth
            pending += ((child, depth + 1) for child in reversed(children.get(place, ())))
    return [(depth, rows[place]) for place, depth in depths.items()]
