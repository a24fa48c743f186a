"""Decides whether the clock can be trusted to erase things by, since what is erased cannot come back."""

from rcc.state.database import Database

_JUMP_SECONDS = 30 * 86_400
_CONFIRMING_SECONDS = 86_400


def is_time_to_erase(database: Database, subject: str, now: int, first_expiry: int | None) -> bool:
    """Return whether something of `subject` has expired. `first_expiry` is when the first of it does, if any.

    If that was over 30 days ago, either rcc has not run since or the clock is wrong. The clock is believed
    once it has kept to the new time for a day.
    """
    noted = database.query("SELECT at FROM clock_jumps WHERE subject = ?", (subject,))
    overdue = -1 if first_expiry is None else now - first_expiry
    if overdue > _JUMP_SECONDS:
        if not noted or now < noted[0][0]:
            database.query("INSERT OR REPLACE INTO clock_jumps VALUES (?, ?)", (subject, now))
            return False
        if now - noted[0][0] < _CONFIRMING_SECONDS:
            return False
    if noted:
        database.query("DELETE FROM clock_jumps WHERE subject = ?", (subject,))
    return overdue >= 0
