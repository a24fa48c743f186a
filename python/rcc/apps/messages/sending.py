"""Sends a message: makes every check first, and then sends the file and the text once each."""

import shutil
import time
from pathlib import Path

from rcc.apps.attempts import RecentWrite
from rcc.apps.guards import begin_app_write
from rcc.apps.messages.attachments import sendable_file, stage
from rcc.apps.messages.delivery import WAIT_SECONDS, WORST_FIRST, DeliveryWatcher, SendResult
from rcc.apps.messages.recipients import Recipient, allowed_recipient
from rcc.errors import RccError
from rcc.macos.osascript import run_script
from rcc.replies.rows import Row, drop_empty
from rcc.store.context import Context

_SCRIPT = Path(__file__).with_name("send.js")
_SCRIPT_SECONDS = 20.0
_REPEAT_SECONDS = 120


def send(
    ctx: Context,
    to: str,
    text: str | None,
    attachment: str | None,
    *,
    service: str | None,
    allow_duplicate: bool,
    dry_run: bool,
) -> tuple[Row, RccError | None]:
    """Send a text, a file or both. Returns the reply's data, and an error if a part failed or may have."""
    ctx.require_writes_enabled()
    if not attachment and not (text and text.strip()):
        raise RccError("invalid_argument", "There is nothing to send. Give text, an attachment or both.")
    recipient = allowed_recipient(ctx, to)
    if service and recipient.group:
        raise RccError("invalid_argument", "A group chat has its own service. Leave service out.")
    service = service or recipient.service
    parts: dict[str, str | Path] = {}
    if attachment:
        parts["attachment"] = sendable_file(ctx.runtime.settings, attachment)
    if text and text.strip():
        parts["text"] = text
    shown_service = None if recipient.group else service
    row = drop_empty({"to": list(recipient.handles), "name": recipient.name, "service": shown_service})

    watcher = DeliveryWatcher(ctx, recipient)
    deliveries: dict[str, SendResult] = {}
    failure = None
    for name, part in parts.items():
        if failure:
            deliveries[name] = SendResult("failed")
            continue
        attempt = _attempt(ctx, recipient, part)
        try:
            with ctx.database.transaction():
                earlier = None if allow_duplicate else _earlier(ctx, attempt, watcher, name, part)
                if not earlier and not dry_run:
                    attempt.begin(watcher.newest)
            if earlier:
                deliveries[name] = earlier
            elif not dry_run:
                deliveries[name], failure = _send_once(ctx, recipient, service, part, watcher, attempt)
        except RccError as error:
            if not deliveries:
                raise
            deliveries[name], failure = SendResult("failed"), error
    if dry_run:
        return row | {name: str(part) for name, part in parts.items()}, None
    status = min((each.status for each in deliveries.values()), key=WORST_FIRST.index)
    if len(deliveries) > 1:
        row["parts"] = {name: each.status for name, each in deliveries.items()}
    if any(each.status == "unconfirmed" for each in deliveries.values()) and not failure:
        ctx.warn("unconfirmed", "Messages accepted it and may still send it. Use read_chat before resending.")
    return {"status": status, **row}, failure


def _attempt(ctx: Context, recipient: Recipient, part: str | Path) -> RecentWrite:
    """Return the record of this part being sent to this recipient. A file that was saved again counts as
    new.
    """
    content = part if isinstance(part, str) else (bytes(part), part.stat().st_size, part.stat().st_mtime_ns)
    return RecentWrite(ctx, (recipient.group or recipient.handles, content), seconds=_REPEAT_SECONDS)


def _earlier(
    ctx: Context, attempt: RecentWrite, watcher: DeliveryWatcher, name: str, part: str | Path
) -> SendResult | None:
    """Return what became of the same part if it was just sent, with a warning. A failed one may be sent
    again.
    """
    if (mark := attempt.earlier()) is None or (delivery := watcher.find(part, mark)).status == "failed":
        return None
    ctx.warn(
        "duplicate",
        f"Messages was given the same {name} for them in the last two minutes, so it is not sent again, "
        "and status is that of the earlier one. allow_duplicate: true sends another.",
    )
    return delivery


def _send_once(
    ctx: Context,
    recipient: Recipient,
    service: str,
    part: str | Path,
    watcher: DeliveryWatcher,
    attempt: RecentWrite,
) -> tuple[SendResult, RccError | None]:
    """Send one part and wait for its status. Raises only when nothing can have gone out."""
    copy = unknown = None
    try:
        copy = stage(part) if isinstance(part, Path) else None
        begin_app_write(ctx)
        _run(ctx, recipient, service, {"file": str(copy)} if copy else {"text": str(part)})
    except RccError as error:
        if error.code != "outcome_unknown":
            attempt.forget()
            if copy:
                shutil.rmtree(copy.parent, ignore_errors=True)
            raise
        unknown = error
    delivery = watcher.await_delivery(copy or part)
    if delivery.message and delivery.status == "failed":
        return delivery, RccError(
            "unsupported",
            f"Messages could not send it (error {delivery.message['error']}). The user can see why there; "
            'a number without iMessage needs service: "sms".',
        )
    return delivery, unknown if delivery.status == "unconfirmed" else None


def _run(ctx: Context, recipient: Recipient, service: str, content: dict[str, str]) -> None:
    payload = {"handles": recipient.handles, "group": recipient.group, "service": service, **content}
    seconds = min(_SCRIPT_SECONDS, ctx.deadline - time.monotonic() - WAIT_SECONDS)
    try:
        refused = run_script(_SCRIPT, payload, app="Messages", seconds=seconds, writes=True).get("refused")
    except RccError as error:
        if error.code == "not_found":
            raise RccError(
                "not_found",
                "Messages does not offer that chat to scripts, so nothing was sent. Send it there.",
            ) from None
        raise
    if refused == "no_account":
        raise RccError(
            "unsupported",
            f"Messages has no {service} account switched on, so nothing was sent. iMessage needs signing in; "
            "SMS and RCS need Text Message Forwarding on an iPhone.",
        )
    if refused:
        raise RccError(
            "permission_denied",
            "Messages has other recipients for that chat than the ones allowed, so nothing was sent.",
        )
