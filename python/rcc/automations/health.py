"""Tells `rcc doctor` whether automations run on time, and whether any is broken."""

from collections.abc import Iterator

from rcc.automations.staging import ActionStore
from rcc.automations.store import AutomationStore, StoredAutomation
from rcc.automations.views import automation_rows
from rcc.errors import quoted
from rcc.store.context import Context

_LATE_SECONDS = 3600  # four ticks, which is longer than all retries take

_Finding = tuple[str, bool | None, str]  # what was checked, whether it is in order, and a message


def check(ctx: Context) -> list[_Finding]:
    """Report on the schedule, on each enabled automation that fails, and on deletions that await approval."""
    everything = AutomationStore(ctx.database).all()
    enabled = [each for each in everything if each.automation.enabled]
    findings = [_check_schedule(ctx, enabled, len(everything)), *_failures(ctx, enabled)]
    if pending := ActionStore(ctx).visible():
        findings.append(("pending actions", True, f"{len(pending)} to review: `rcc automations pending`."))
    return findings


def _check_schedule(ctx: Context, enabled: list[StoredAutomation], total: int) -> _Finding:
    due_at = min((each.due_at for each in enabled if each.due_at is not None), default=None)
    if due_at is None:
        return "rules", True, "None is enabled." if total else "There are none."
    if due_at < ctx.now - _LATE_SECONDS:
        fix = "Run `rcc setup`, so that `rcc automations run` is started every 15 minutes."
        return "rules", False, f"One was due at {ctx.zone.iso(due_at)}, and has not run. {fix}"
    return "rules", True, f"{len(enabled)} of {total} enabled; the next runs at {ctx.zone.iso(due_at)}."


def _failures(ctx: Context, enabled: list[StoredAutomation]) -> Iterator[_Finding]:
    for row in automation_rows(ctx, enabled):
        name, retry = f"rule {quoted(row['name'])}", f"rcc automations run --rule {row['id']}"
        if "problem" in row:
            yield name, False, row["problem"]
        elif row.get("last_run", {}).get("status") == "failed":
            yield name, False, f"Its last run failed. `{retry}` tries it again, and says why."
