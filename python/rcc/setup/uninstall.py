"""Removes what rcc made, by name. Calendars, and any file that rcc does not know, stay."""

import os
import re
import shutil
from collections.abc import Iterable, Iterator
from contextlib import suppress
from pathlib import Path

from rcc.atomic import SCRATCH_PREFIX
from rcc.errors import RccError
from rcc.settings import Settings
from rcc.setup import clients
from rcc.setup.findings import Finding, Terminal, attempt
from rcc.setup.install import STAGING
from rcc.setup.installed import InstalledHelper
from rcc.setup.package import COMMANDS
from rcc.setup.registration import AGENT, CODE, DESKTOP
from rcc.state.database import Database, StateError

# RCC_HOME may be a folder that holds other things, so these patterns match only rcc's own files.
_STATE = (
    "config.toml",
    "config.last.toml",
    "write.lock",
    "queue.lock",
    "approval.lock",
    "automations.lock",
    "changes.lock",
    "import.lock",
    "install.lock",
    "self-test.lock",
    "logs/launchd.log",
    "logs/selftest-*.json",
    f"{SCRATCH_PREFIX}*",
    f"logs/{SCRATCH_PREFIX}*",
)


def uninstall(
    settings: Settings, terminal: Terminal, *, purge_state: bool, binary: bool
) -> Iterator[Finding]:
    """Unregister rcc and, if that worked, remove the helper (`binary`) and the state as asked."""
    left = [
        *attempt(AGENT, clients.unload_agent, settings),
        *attempt(DESKTOP, clients.unregister_desktop, settings, terminal),
        *attempt(CODE, clients.unregister_code, settings),
    ]
    yield from left
    if any(each.status == "fail" for each in left):
        yield Finding("state", "ok", "Kept, with the helper, until nothing starts rcc any more.")
        return
    yield from attempt("helper", _remove_helper if binary else _keep_helper, settings)
    if purge_state and any(each.status == "warn" for each in left) and _restricts(settings):
        detail = "Kept: something above still starts rcc, and would lose read_only or hidden_calendars."
        yield Finding("state", "fail", detail, "Remove that, and run this command again.")
    elif purge_state:
        yield from attempt("state", _purge, settings)
    elif settings.home.exists():
        yield Finding("state", "ok", f"Kept in {settings.home}. --purge-state removes it.")


def _restricts(settings: Settings) -> bool:
    """Return whether the config limits what rcc may do. One that cannot be read is assumed to."""
    try:
        return settings.config().restricts
    except RccError:
        return True


def _keep_helper(settings: Settings) -> Iterator[Finding]:
    if settings.installed_helper.exists():
        yield Finding("helper", "ok", f"Kept at {settings.installed_helper}. --remove-binary removes it.")


def _remove_helper(settings: Settings) -> Iterator[Finding]:
    installed = InstalledHelper(settings)
    was_installed = os.path.lexists(installed.path)
    links = map(Path, installed.receipt().links)
    _unlink(link for link in links if link.is_symlink() and link.readlink().name in COMMANDS)
    _unlink([installed.path])
    for folder in (*installed.bundle_folders(), installed.path.with_name(STAGING)):
        with suppress(FileNotFoundError):
            shutil.rmtree(folder)
    _unlink([installed.receipt_path, *installed.path.parent.glob(f"{SCRATCH_PREFIX}*")])
    _remove_if_empty(installed.path.parent)
    yield Finding("helper", "ok", "Removed." if was_installed else "None was installed.")


def _purge(settings: Settings) -> Iterator[Finding]:
    home, database = settings.home, Database(settings.home)
    try:
        database.require_own()
    except StateError:
        detail = f"Kept {database.path}: it is another program's, or rcc cannot read it to tell."
        yield Finding("database", "warn", detail, "Delete it yourself if nothing else uses it.")
    else:
        _unlink(Path(f"{database.path}{suffix}") for suffix in ("", "-journal", "-wal", "-shm"))
    _unlink([path for pattern in _STATE for path in home.glob(pattern)])
    for index in home.glob("cache/*/"):  # the folder helper's, each named by a digest
        if re.fullmatch("[0-9a-f]{16,}", index.name):
            shutil.rmtree(index)
    _remove_if_empty(home / "logs", home / "cache", home)
    kept = sorted(path.name for path in home.iterdir()) if home.exists() else []
    yield Finding("state", "ok", "Removed." + (f" Still in {home}: {', '.join(kept[:10])}." if kept else ""))


def _unlink(paths: Iterable[Path]) -> None:
    for path in paths:
        path.unlink(missing_ok=True)


def _remove_if_empty(*folders: Path) -> None:
    for folder in folders:
        with suppress(OSError):
            folder.rmdir()
