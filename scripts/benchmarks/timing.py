"""Taking times."""

import subprocess
import sys
import time
from collections import defaultdict
from collections.abc import Callable, Iterator, Mapping, Sequence
from math import ceil
from pathlib import Path
from statistics import median

from benchmarks.report import ms

PROGRAMS = Path(sys.executable).parent
RCC = str(PROGRAMS / "rcc")

# A child's peak includes its parent's size when it was started, so the parent has to be small.
_PEAK = """import resource, subprocess, sys
subprocess.run(sys.argv[1:], stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL, check=True)
print(resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss * (1 if sys.platform == "darwin" else 1024))"""


class Times(list[float]):
    @property
    def p50(self) -> float:
        return median(self)

    def spread(self) -> str:
        """p50 / p95, in milliseconds."""
        return f"{ms(self.p50)} / {ms(sorted(self)[ceil(len(self) * 0.95) - 1])}"


def seconds_of(work: Callable[[], object]) -> float:
    began = time.perf_counter()
    work()
    return time.perf_counter() - began


class Pace:
    """How often to repeat. A quick run takes a single round."""

    def __init__(self, quick: bool) -> None:
        self.quick = quick

    def rounds(self, most: int, seconds: float) -> Iterator[int]:
        """Round 0 warms up, and is not to be counted. At least three follow, and more while time lasts."""
        if not self.quick:
            yield 0
        deadline = time.monotonic() + seconds
        for number in range(1, 2 if self.quick else most + 1):
            if number > 3 and time.monotonic() > deadline:
                return
            yield number

    def in_turns(
        self, works: Mapping[str, Callable[[], object]], most: int, seconds: float
    ) -> dict[str, Times]:
        """One of each in every round, so that a busy machine slows them alike."""
        times: dict[str, Times] = defaultdict(Times)
        for counted in self.rounds(most, seconds):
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


def peak_of(command: Sequence[str], environ: Mapping[str, str]) -> int:
    """The most bytes resident in the command or in any one child of it."""
    return int(output_of([sys.executable, "-S", "-c", _PEAK, *command], environ))
