"""Chooses the helper to run: the folder helper if a folder is in use, and otherwise the Swift one."""

import sys

from rcc.settings import Settings


def helper_command(settings: Settings) -> list[str]:
    folder = settings.folder
    if folder is None:
        return [str(settings.named_helper or settings.installed_helper)]
    seed = [] if settings.named_folder else ["--seed"]
    return [
        sys.executable,
        "-P",
        "-m",
        "rcc.folder",
        str(folder),
        "--cache",
        str(settings.home / "cache"),
        *seed,
    ]
