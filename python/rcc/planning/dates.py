"""Does date arithmetic, so that a model need not count days."""

from calendar import monthrange
from datetime import date

from rcc.errors import RccError
from rcc.times.parse import YEARS
from rcc.times.zones import DAY, WEEKDAYS


def _outside_the_years() -> RccError:
    return RccError("invalid_datetime", f"That is outside the years {YEARS[0]} to {YEARS[-1]}. Add less.")


def add_months(day: date, months: int) -> date:
    """Add months to a date. If the new month lacks that day, return its last day."""
    year, month = divmod(day.year * 12 + day.month - 1 + months, 12)
    if year not in YEARS:
        raise _outside_the_years()
    return date(year, month + 1, min(day.day, monthrange(year, month + 1)[1]))


def add_days(day: date, days: int) -> date:
    ordinal = day.toordinal() + days
    if not date(YEARS[0], 1, 1).toordinal() <= ordinal <= date(YEARS[-1], 12, 31).toordinal():
        raise _outside_the_years()
    return date.fromordinal(ordinal)


def on_or_after(day: date, weekday: int) -> date:
    """Return the first date from `day` on that falls on `weekday`, where Monday is 0."""
    return add_days(day, (weekday - day.weekday()) % 7)


def nth_in_month(day: date, nth: int, weekday: int | None) -> date:
    """Return the nth `weekday` of the month that `day` is in, or its nth day if that is None. -1 is the
    last.
    """
    first = day.replace(day=1)
    month = (first + DAY * n for n in range(monthrange(day.year, day.month)[1]))
    days = [each for each in month if weekday in (None, each.weekday())]
    if not 1 <= abs(nth) <= len(days):
        kind = "days" if weekday is None else f"{WEEKDAYS[weekday]}s"
        raise RccError(
            "invalid_datetime",
            f"{first.isoformat()[:7]} has {len(days)} {kind}. Give a smaller nth, or -1 for the last.",
        )
    return days[nth - 1 if nth > 0 else nth]
