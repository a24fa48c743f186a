"""Checks that the helper runs, how it is signed, and what it can really read."""

from collections.abc import Iterator

from rcc import __version__
from rcc.errors import RccError
from rcc.settings import Settings
from rcc.setup.findings import Finding, attempt, failed
from rcc.setup.grants import NOT_RESPONSIBLE, access_finding, check_name, needed_kinds
from rcc.setup.installed import InstalledHelper, is_newer, signed_unit, version_of
from rcc.setup.programs import on_mac
from rcc.setup.signing import read_signature, signing_identities
from rcc.store.calendars import NOUN, PANES
from rcc.store.context import Context
from rcc.times.zones import DAY_SECONDS
from rcc.wire.calls import PROTOCOL, RequestAccess, ScanEvents, ScanReminders
from rcc.wire.records import Access, Kind

_SETUP = "Run `rcc setup` in Terminal."


def check_helper(ctx: Context) -> Iterator[Finding]:
    settings = ctx.runtime.settings
    if settings.folder:
        ctx.greeting()
        yield Finding("helper", "ok", f"The folder helper, on {settings.folder}.")
        return
    finding = _executable_finding(settings)
    responsible = None if finding.status == "fail" else ctx.greeting().self_responsible
    yield finding
    if responsible:
        yield Finding(
            NOT_RESPONSIBLE.name, "ok", "macOS grants access to rcc-helper itself, whatever starts it."
        )
    elif responsible is False:
        yield NOT_RESPONSIBLE


def _executable_finding(settings: Settings) -> Finding:
    path = settings.named_helper or settings.installed_helper
    fix = "Correct or unset RCC_HELPER." if settings.named_helper else _SETUP
    if not path.exists():
        return Finding("helper", "fail", f"There is none at {path}.", fix)
    if (running := version_of(path)) is None:
        return Finding("helper", "fail", f"{path} does not run.", fix)
    about = f"{path}, version {running.version}"
    newer = is_newer(running.version, __version__)
    if newer and not settings.named_helper:
        fix = "Upgrade rcc, or go back with `rcc install --force`."
    if running.protocol != PROTOCOL:
        return Finding("helper", "fail", f"{about}, speaks protocol {running.protocol}, not {PROTOCOL}.", fix)
    if not settings.named_helper and (newer or not InstalledHelper(settings).is_current()):
        return Finding("helper", "warn", f"{about}, is not the one that came with this rcc.", fix)
    return Finding("helper", "ok", f"{about}.")


def check_signature(settings: Settings) -> Iterator[Finding]:
    path = settings.named_helper or settings.installed_helper
    if not on_mac() or settings.folder or not path.exists():
        return
    signature = read_signature(signed_unit(path))
    if signature.flaw:
        fix = "Unset RCC_HELPER, and run `rcc setup`." if settings.named_helper else _SETUP
        yield Finding("signature", "fail", f"macOS will not trust the helper: {signature.flaw}.", fix)
        return
    note = "" if signature.authority else " macOS will ask for access again after each update."
    yield Finding("signature", "ok", f"The helper is {signature}.{note}")
    if not signature.authority or settings.named_helper or InstalledHelper(settings).receipt().prebuilt:
        yield Finding("Keychain", "ok", "No signing identity is in use.")
    else:
        yield _identity_finding(signature.authority)


def _identity_finding(authority: str) -> Finding:
    """Check that the Keychain still has the signer. It only warns, since only an update needs that."""
    try:
        if any(each.name == authority for each in signing_identities()):
            return Finding("Keychain", "ok", f"It has {authority}, to sign the next update.")
    except RccError as error:
        return failed("Keychain", error, "warn")
    return Finding(
        "Keychain",
        "warn",
        f"{authority} is missing or has expired, and the next update needs it.",
        "Restore it, or sign without it: `rcc install --force`.",
    )


def check_access(ctx: Context) -> Iterator[Finding]:
    ctx.runtime.helper.retire_if_refused(ctx.config.toolsets)
    grants = ctx.call_helper(RequestAccess())
    for kind in needed_kinds(ctx.config):
        access: Access = getattr(grants, kind)
        if access != "full":
            yield access_finding(ctx.runtime.settings, kind, access)
        else:
            _ = ctx.calendars  # outside `attempt`, so that a bad hidden_calendars is reported once
            yield from attempt(check_name(kind), _real_read, ctx, kind)


def _real_read(ctx: Context, kind: Kind) -> Iterator[Finding]:
    """Read from the store, since macOS can report full access while it withholds everything."""
    name, noun, ids = check_name(kind), NOUN[kind], ctx.calendars.select(kind, None)
    if ids or ctx.calendars.hidden_ids(kind):
        if kind == "event":
            # A folder warns only of the unreadable files that could hold events in the range.
            reach = DAY_SECONDS * (200 * 366 if ctx.runtime.settings.folder else 1)
            ctx.call_helper(ScanEvents(calendar_ids=ids, start=ctx.now - reach, end=ctx.now + reach, limit=1))
        else:
            ctx.call_helper(ScanReminders(calendar_ids=ids, completed=False, limit=1))
        yield Finding(name, "ok", f"Read from {len(ids)} {noun}{'s' * (len(ids) != 1)}.")
    elif folder := ctx.runtime.settings.folder:
        yield Finding(name, "warn", f"{folder} holds no {noun}.", "Put one there, or ask Claude to make one.")
    else:
        fix = (
            f"Make one if you have none. Or else, in System Settings > Privacy & Security > {PANES[kind]}, "
            "switch rcc-helper off and on again."
        )
        yield Finding(name, "fail", f"macOS reports full access, yet shows no {noun}.", fix)
