"""Checks the Messages toolset for the doctor, without prompting, launching or sending."""

from rcc.apps.messages.database import chat_database
from rcc.apps.messages.handles import allowlist
from rcc.errors import RccError
from rcc.macos.osascript import automation_check
from rcc.store.context import Context
from rcc.wire.calls import RequestAccess


def check(ctx: Context) -> list[tuple[str, bool | None, str]]:
    """Return each check's name, result and detail. Contact names and sending are optional, so neither
    fails.
    """
    return [
        ("Messages database", *_database()),
        ("Contact names", *_contacts(ctx)),
        ("Messages allowlist", *_allowlist(ctx)),
        automation_check("Messages"),
    ]


def _database() -> tuple[bool, str]:
    try:
        with chat_database() as database:
            database.messages("0")
    except RccError as error:
        return False, error.message
    return True, "Readable."


def _contacts(ctx: Context) -> tuple[bool | None, str]:
    try:
        access = ctx.call_helper(RequestAccess()).contact
    except RccError as error:
        return None, error.message
    if access == "full":
        return True, "Granted."
    fix = (
        "run `rcc setup --enable messages`"
        if access == "not_determined"
        else "allow rcc-helper in System Settings > Privacy & Security > Contacts"
    )
    return None, f"Handles are shown without names. For names, {fix}."


def _allowlist(ctx: Context) -> tuple[bool, str]:
    try:
        count = len(allowlist(ctx))
    except RccError as error:
        return False, error.message
    return True, f"{count} allowed." if count else "Empty, so nothing can be sent. See [messages] allow."
