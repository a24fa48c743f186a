"""Resolves who a message would go to. A `Recipient` is made only once everyone in it is on the allowlist."""

from collections.abc import Sequence
from dataclasses import dataclass

from rcc.apps.ambiguity import only_match
from rcc.apps.messages.chats import Chats, Conversation
from rcc.apps.messages.database import chat_database
from rcc.apps.messages.handles import allowlist, canonical, exact_handle, looks_like_handle
from rcc.apps.messages.reading import newest_messages
from rcc.errors import RccError, quoted
from rcc.store.context import Context


@dataclass(frozen=True, slots=True)
class Recipient:
    handles: tuple[str, ...]  # the very strings that were checked
    group: str | None = None  # its guid
    name: str | None = None
    service: str = "iMessage"


def allowed_recipient(ctx: Context, to: str) -> Recipient:
    """Resolve `to`, and choose the service last used with them. Raises unless every member is allowed."""
    allowed = allowlist(ctx)
    if not allowed:
        raise _refusal(ctx, "No recipient is allowed yet")
    handle = exact_handle(ctx, to, "to") if looks_like_handle(to) and ";" not in to else None
    if handle:
        _require(ctx, allowed, [handle])
    try:
        with chat_database() as database:
            chats = Chats(ctx, database)
            found = chats.with_handles(frozenset([handle])) if handle else chats.find(to)
            if not found.handles and found.chats[0].is_group:
                (group,) = found.chats
                return Recipient(_require(ctx, allowed, group.members), group.guid, chats.name(group))
            (handle,) = _require(ctx, allowed, [_one_handle(found, allowed)])
            direct = chats.with_handles(frozenset([handle])).chats
            last = next((each for each in newest_messages(database, direct) if not each["error"]), None)
            by_text = last is not None and last["service"] in ("SMS", "RCS") and "@" not in handle
            service = last["service"] if last and by_text else "iMessage"
            return Recipient((handle,), None, chats.people.name(handle), service)
    except RccError as error:
        if handle in allowed and handle and error.code in ("not_found", "permission_denied"):
            return Recipient((handle,))  # a handle needs no database
        raise


def _one_handle(found: Conversation, allowed: frozenset[str]) -> str:
    """Choose the person's one allowed handle. If there is none, return any, for `_require` to refuse."""
    handles = sorted(found.handles or found.chats[0].members)
    usable = [each for each in handles if each in allowed] or handles[:1] or ["nobody"]
    problem = f"allowed handles belong to {quoted(found.name)}. Pass one as to."
    return only_match(usable, problem, lambda handle: {"handle": handle})


def _require(ctx: Context, allowed: frozenset[str], members: Sequence[str]) -> tuple[str, ...]:
    """Return the members' canonical handles. Raises unless all are allowed."""
    if not members:
        raise RccError("permission_denied", "rcc cannot tell who is in that chat, so nothing was sent.")
    handles = [canonical(each) or each for each in members]
    if others := [each for each in handles if each not in allowed]:
        raise _refusal(ctx, f"Not on the allowlist: {', '.join(map(quoted, others[:40]))}")
    return tuple(handles)


def _refusal(ctx: Context, reason: str) -> RccError:
    return RccError(
        "permission_denied",
        f"{reason}. Nothing was sent. Only the user may add recipients, to [messages] allow in "
        f"{ctx.runtime.settings.config_path}.",
    )
