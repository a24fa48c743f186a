"""The stores that a run measures, each with a throwaway home. They are seeded on first use."""

import os
import subprocess
import tempfile
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any

from benchmarks import seed
from benchmarks.timing import RCC, Pace, output_of, seconds_of
from rcc.settings import Settings
from rcc.store.context import Runtime
from tests.support.folder import FolderStore
from tests.support.standin import StandInStore

ROOT = Path(__file__).parents[2]
SCALES = {"small": 0.1, "usual": 1, "large": 10}


@dataclass
class Site:
    kind: str  # swift, folder or real
    size: str
    environ: dict[str, str]
    store: Any = None
    first_read: float = 0.0

    @property
    def name(self) -> str:
        return "real store" if self.kind == "real" else f"{self.kind}, {self.size}"

    @property
    def writable(self) -> bool:
        return self.kind != "real"

    def runtime(self) -> Runtime:
        return Runtime("cli", Settings(self.environ))


class Bench:
    def __init__(
        self, scratch: Path, kinds: Sequence[str], sizes: Sequence[str], helper: Path | None, pace: Pace
    ) -> None:
        self.kinds, self.sizes, self.pace = kinds, sizes, pace
        self._scratch, self._helper = scratch, helper
        self._sites: dict[tuple[str, str], Site] = {}

    def sites(self, *kinds: str) -> list[Site]:
        """Those chosen for this run or, if kinds are named, those of them."""
        chosen = [kind for kind in self.kinds if not kinds or kind in kinds]
        return [self.site(kind, size) for kind in chosen for size in ([""] if kind == "real" else self.sizes)]

    def site(self, kind: str, size: str) -> Site:
        if (kind, size) not in self._sites:
            site = self._sites[kind, size] = self._real() if kind == "real" else self._seeded(kind, size)
            # The first read of a folder builds its index.
            site.first_read = seconds_of(lambda: output_of([RCC, "agenda"], site.environ))
        return self._sites[kind, size]

    def home(self, config: str = "") -> dict[str, str]:
        """The environment of a new user, whose store is an empty folder."""
        home = Path(tempfile.mkdtemp(dir=self._scratch))
        (home / "store").mkdir()
        (home / "config.toml").write_text(f'me = ["me@example.com"]\nhelper_timeout = 50\n{config}')
        places = {"HOME": home, "RCC_HOME": home, "RCC_CALENDARS": home / "store"}
        places["PYTHONPATH"] = ROOT / "python"  # this checkout, whichever one is installed
        return {"PATH": os.defpath, "TZ": seed.ZONE} | {name: str(path) for name, path in places.items()}

    def empty_store(self, kind: str) -> tuple[dict[str, str], Any]:
        """Return a new user's environment, and their store for the caller to fill."""
        environ = self.home()
        directory = Path(environ.pop("RCC_CALENDARS"))
        store = StandInStore(directory, self._swift_helper) if kind == "swift" else FolderStore(directory)
        return environ | store.env, store

    def _seeded(self, kind: str, size: str) -> Site:
        environ, store = self.empty_store(kind)
        seed.fill(store, SCALES[size])
        return Site(kind, size, environ, store)

    def _real(self) -> Site:
        """The user's store, under `read_only`, and with none of the user's state or rules."""
        own, environ = Settings(), os.environ | {"RCC_HOME": self.home("read_only = true")["RCC_HOME"]}
        if own.folder:
            return Site("real", "", environ | {"RCC_CALENDARS": str(own.folder)})
        return Site("real", "", environ | {"RCC_HELPER": str(own.named_helper or own.installed_helper)})

    @cached_property
    def _swift_helper(self) -> Path:
        if self._helper:
            return self._helper.absolute()
        subprocess.run(["swift", "build", "-c", "release"], cwd=ROOT, stdout=2, check=True)
        return ROOT / ".build/release/rcc-helper"
