"""Builds the reply to one item's write: what was read back or, in a dry run, what would be saved."""

from rcc.replies.rows import Row
from rcc.replies.sizes import DATA_BYTES, fit_notes
from rcc.store.context import Context
from rcc.writes.change import ReplyContext
from rcc.writes.plan import Plan, Result


def saved_result(ctx: Context, plan: Plan) -> Result:
    """Return the reply to a plan whose changes are all done, with warnings of what the store altered."""
    action = plan.intent.action
    with ctx.own_warnings(plan.intent.warnings) as warnings:
        for change in plan.changes:
            change.note_own_write(ctx)
            made_by_store = change.is_side_effect and change.before is None
            if not (made_by_store or change.edited_elsewhere or action == "advance"):
                change.warn_of_read_back(ctx, undoing=action == "undo")
        row = plan_reply(ctx, plan, saved=True)
    return Result(row, tuple(warnings))


def plan_reply(ctx: Context, plan: Plan, *, saved: bool) -> Row:
    """Return the row that the plan's main change gives and the others amend, cut to fit a reply."""
    _warn_of_vdirsyncer(ctx, plan)
    main, others = plan.main, plan.others
    reply = ReplyContext(saved, plan.intent.action, plan.intent.reply_slot, len(others))
    row = main.reply_row(ctx, reply)
    for change in others:
        row = change.amend_reply(ctx, row, reply)
    if "next" in row:
        fit_notes(row["next"], DATA_BYTES // 2)
    fit_notes(row, DATA_BYTES)
    return row


def _warn_of_vdirsyncer(ctx: Context, plan: Plan) -> None:
    """Say what vdirsyncer needs once a folder has gained or lost a collection."""
    for change in plan.changes if ctx.runtime.settings.folder else ():
        if change.kind == "calendar" and None in (change.before, change.after):
            advice = (
                "it syncs this only after `vdirsyncer discover`"
                if change.after
                else "every sync fails until this is deleted on the server; then run `vdirsyncer discover`"
            )
            ctx.warn("needs_discover", f"If vdirsyncer syncs this folder, {advice}.")
