"""Says what a reminder loses when it is made again from its fields, by a copy or by undo."""

from collections.abc import Sequence

from rcc.errors import quoted
from rcc.store.context import Context
from rcc.wire.records import Extras, Reminder

APP_ONLY_DATA = "tags, nesting, flag, links and attachments"  # what EventKit cannot set

_NOUNS = {"parent": "nesting", "flagged": "flag"}
_NOT_LOADED = Extras(unknown=("parent", "tags", "flagged", "links"))


def listed(reminders: Sequence[Reminder]) -> str:
    """Return a count of subtasks with their first titles, as in `2 subtasks ('Hall', 'Food')`."""
    titles = ", ".join(quoted(each.title, 60) for each in reminders[:10]) + ", …" * (len(reminders) > 10)
    return f"{len(reminders)} subtask{'s' * (len(reminders) > 1)} ({titles})"


def known_losses(reminder: Reminder) -> list[str]:
    """Return a phrase for each extra that the reminder is known to have."""
    extras = reminder.extras or Extras()
    phrases = (
        extras.parent and f"nesting under {quoted(extras.parent.title, 60)}",
        extras.tags and f"tags ({', '.join(quoted(each, 30) for each in extras.tags[:10])})",
        extras.flagged and "flag",
        extras.links and f"link ({quoted(extras.links[0], 200)})",
    )
    return [each for each in phrases if isinstance(each, str)]


def warn_of_remaking(ctx: Context, reminder: Reminder) -> None:
    """Warn of what undo cannot give back to a deleted reminder. Equal losses share a warning."""
    warn_if_unnested(ctx, reminder)
    if losses := known_losses(reminder)[bool(reminder.parent) :]:
        ctx.warn("not_restored", f"EventKit cannot set these, so they do not come back: {', '.join(losses)}.")
    unseen = [_NOUNS.get(name, name) for name in (reminder.extras or _NOT_LOADED).unknown]
    ctx.warn(
        "not_restored",
        f"EventKit cannot see a reminder's {', '.join([*unseen, 'attachments'])}, so none come back.",
    )


def warn_if_unnested(ctx: Context, reminder: Reminder) -> None:
    if parent := reminder.parent:
        ctx.warn(
            "not_restored",
            f"Subtasks of {quoted(parent.title, 60)} come back as ordinary reminders, no longer nested. "
            "EventKit cannot nest them; the user can, in Reminders.",
        )
