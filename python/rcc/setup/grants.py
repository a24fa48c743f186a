"""Asks macOS for access to Calendar, Reminders and Contacts. No other module makes those prompts appear."""

from collections.abc import Iterator
from contextlib import suppress

from rcc.helper.supervisor import Unanswered
from rcc.settings import Config, Settings
from rcc.setup.findings import Finding, Terminal, failed
from rcc.setup.installed import InstalledHelper, is_bundled
from rcc.setup.programs import on_mac, run
from rcc.store.calendars import PANES, TOOLSET_OF, access_error
from rcc.store.context import Context
from rcc.wire.calls import Grant, RequestAccess
from rcc.wire.records import Access, Kind

NOT_RESPONSIBLE = Finding(
    "responsible process",
    "fail",
    "macOS would grant access to the program that started rcc, not to rcc-helper.",
    "Run `rcc install --force`. If that does not help, this version of macOS needs a newer rcc.",
)

_ASKABLE = ("not_determined", "write_only")
PROMPT_SECONDS = 130  # the helper itself waits for 120


def needed_kinds(config: Config) -> list[Kind]:
    """Return the kinds of item whose toolsets are on."""
    return [kind for kind, toolset in TOOLSET_OF.items() if toolset in config.toolsets]


def check_name(grant: Grant) -> str:
    return f"{PANES[grant]} access"


def obtain_grants(ctx: Context, terminal: Terminal) -> Iterator[Finding]:
    """Report each grant that the toolsets need, first prompting for it if someone is there to answer."""
    settings = ctx.runtime.settings
    if ctx.greeting().self_responsible is False:  # the grant would go to the terminal
        yield NOT_RESPONSIBLE
        return
    wanted: list[Grant] = [*needed_kinds(ctx.config)]
    if "messages" in ctx.config.toolsets:
        wanted.append("contact")
    may_ask = terminal.interactive
    for grant in wanted:
        access = _access(ctx, grant)
        if access in _ASKABLE and may_ask:
            terminal.tell(f"macOS is asking whether rcc-helper may use {PANES[grant]}. Please allow it.")
            access = _prompt(ctx, grant)
            may_ask = access != "not_determined"  # the next prompt would not appear either
            if not settings.named_helper:
                InstalledHelper(settings).record(unanswered=not may_ask)
        elif access == "denied" and terminal.interactive and on_mac() and grant != "contact":
            pane = f"x-apple.systempreferences:com.apple.preference.security?Privacy_{PANES[grant]}"
            if terminal.confirm(f"Access to {PANES[grant]} is switched off. Open System Settings there?"):
                run("/usr/bin/open", pane)
        yield _contacts_finding(access) if grant == "contact" else access_finding(settings, grant, access)


def _prompt(ctx: Context, grant: Grant) -> Access:
    with suppress(Unanswered):  # a prompt that cannot be shown can hang the helper, or kill it
        ctx.call_helper(RequestAccess(grants=(grant,)), seconds=PROMPT_SECONDS)
    ctx.runtime.helper.retire()  # macOS may keep reporting the old status to the process that asked
    return _access(ctx, grant)


def _access(ctx: Context, grant: Grant) -> Access:
    access: Access = getattr(ctx.call_helper(RequestAccess()), grant)
    return access


def access_finding(settings: Settings, kind: Kind, access: Access) -> Finding:
    """Describe the access that macOS reports, with the fix if it is not full."""
    name, error = check_name(kind), access_error(kind, access)
    if error is None:
        return Finding(name, "ok", "Granted.")
    if (
        access != "not_determined"
        or settings.named_helper
        or not InstalledHelper(settings).receipt().unanswered
    ):
        return failed(name, error)
    fix = (
        "Sit at the Mac itself, not over SSH, and run `rcc setup` in Terminal."
        if is_bundled(settings.installed_helper)
        else "Run `rcc install --bundle`, then `rcc setup`."
    )
    return Finding(name, "fail", "rcc asked, but no prompt appeared or nobody answered it.", fix)


def _contacts_finding(access: Access) -> Finding:
    if access == "full":
        return Finding(check_name("contact"), "ok", "Granted.")
    fix = (
        "Run `rcc setup` in Terminal."
        if access == "not_determined"
        else "In System Settings > Privacy & Security > Contacts, switch on rcc-helper."
    )
    return Finding(check_name("contact"), "warn", "Without it, Messages shows numbers for names.", fix)
