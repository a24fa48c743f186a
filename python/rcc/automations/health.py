"""For the doctor: whether rules run when they should, and whether any is broken."""

from rcc.automations.book import Book, Saved
from rcc.automations.views import pending_actions, rule_rows
from rcc.errors import quoted
from rcc.replies.rows import Row
from rcc.store.context import Context

_LATE_SECONDS = 3600  # four ticks, which outlasts every retry

Check = tuple[str, bool | None, str]


def check(ctx: Context) -> list[Check]:
    rules = Book(ctx.database).all()
    enabled = [each for each in rules if each.rule.enabled]
    checks = [_on_time(ctx, enabled, len(rules))]
    checks += filter(None, map(_fault, rule_rows(ctx, enabled)))
    if pending := pending_actions(ctx):
        checks.append(("pending actions", True, f"{len(pending)} to review: `rcc automations pending`."))
    return checks


def _on_time(ctx: Context, enabled: list[Saved], total: int) -> Check:
    slots = [each.next_slot for each in enabled if each.next_slot is not None]
    if not slots:
        return "rules", True, "None is enabled." if total else "There are none."
    when = ctx.zone.iso(min(slots))
    if min(slots) < ctx.now - _LATE_SECONDS:
        fix = "Run `rcc setup`, so that `rcc automations run` is started every 15 minutes."
        return "rules", False, f"One was due at {when}, and has not run. {fix}"
    return "rules", True, f"{len(enabled)} of {total} enabled; the next runs at {when}."


def _fault(row: Row) -> Check | None:
    name, last = f"rule {quoted(row['name'])}", row.get("last_run", {})
    if "problem" in row:
        return name, False, row["problem"]
    if last.get("status") == "failed":
        return (
            name,
            False,
            f"Its last run failed. `rcc automations run --rule {row['id']}` tries it again, and says why.",
        )
    return None
