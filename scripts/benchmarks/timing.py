"""Taking times."""

import subprocess
import sys
import time
from collections import defaultdict
from collections.abc import Callable, Iterator, Mapping, Sequence
from pathlib import Path
from statistics import median

from benchmarks.report import ms

PROGRAMS = Path(sys.executable).parent
RCC = str(PROGRAMS / "rcc")


class Times(list[float]):
    @property
    def p50(self) -> float:
        return median(self)

    def median_ms(self) -> str:
        return ms(self.p50)


def seconds_of(work: Callable[[], object]) -> float:
    began = time.perf_counter()
    work()
    return time.perf_counter() - began


class Pace:
    """How often to repeat. A quick run takes a single round."""

    def __init__(self, quick: bool) -> None:
        self.quick = quick

    def rounds(self, most: int, seconds: float, *, warm_up: bool = True) -> Iterator[int]:
        """Round 0 warms up, and is not to be counted. At least one follows, and more while time lasts."""
        if warm_up and not self.quick:
            yield 0
        deadline = time.monotonic() + seconds
        for number in range(1, 2 if self.quick else most + 1):
            if number > 1 and time.monotonic() > deadline:
                return
            yield number

    def in_turns(
        self, works: Mapping[str, Callable[[], object]], most: int, seconds: float, *, warm_up: bool = True
    ) -> dict[str, Times]:
        """One of each in every round, so that a busy machine slows them alike."""
        times: dict[str, Times] = defaultdict(Times)
        for counted in self.rounds(most, seconds, warm_up=warm_up):
            for name, work in works.items():
                taken = seconds_of(work)
                if counted:
                    times[name].append(taken)
        return times


def output_of(command: Sequence[str], environ: Mapping[str, str]) -> bytes:
    ended = subprocess.run(command, env=environ, stdin=subprocess.DEVNULL, capture_output=True)
    if ended.returncode:
        raise SystemExit(f"{' '.join(command)} failed: {(ended.stderr or ended.stdout).decode()}")
    return ended.stdout
