"""The idle tick, and runs on a small and a large folder. Run it alone, or through scripts/benchmark."""

import os
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from datetime import date, timedelta
from functools import partial
from pathlib import Path
from statistics import median

sys.path.insert(0, str(Path(__file__).parents[2]))

import pytest

from rcc.automations import approval, runner
from rcc.automations.log import Entry
from rcc.automations.rules import FIELDS
from rcc.items.context import Context, Runtime
from rcc.tools.dispatch import run_tool
from tests.support.world import World

SIZES = (50, 5_000)
ROUNDS = 40


def _milliseconds(work: Callable[[], object]) -> float:
    start = time.perf_counter()
    work()
    return (time.perf_counter() - start) * 1000


def _idle(world: World) -> None:
    """In turn, so that a busy machine slows each alike."""
    world.set_now(int(time.time()))
    rule = {"name": "Idle", "trigger": "agenda", "every_minutes": 366 * 24 * 60}
    assert not run_tool(world.runtime(), "create_automation", rule).error
    rcc = [str(Path(sys.executable).with_name("rcc")), "automations", "run"]
    commands = {
        "import sqlite3, msgspec": [sys.executable, "-c", "import sqlite3, msgspec"],
        "idle tick": rcc,
        "idle tick, --json": [*rcc, "--json"],
    }
    environ = {name: value for name, value in os.environ.items() if name != "PYTHONDONTWRITEBYTECODE"}
    run = partial(subprocess.run, check=True, stdout=subprocess.DEVNULL, env=environ)
    rounds = [[_milliseconds(partial(run, each)) for each in commands.values()] for _ in range(ROUNDS)]
    times = [median(column) for column in zip(*rounds, strict=True)]
    for name, taken in zip(commands, times, strict=True):
        print(f"{name:40}{taken:8.1f} ms  {taken / times[0]:.2f}x")


def _runs(size: int, world: World) -> None:
    """`size` events, ten a day; as many reminders, half of them completed and half overdue."""
    events = [
        world.event(world.work, f"Event {n}", _day(n // 10) + f"T{9 + n % 10:02}:00") for n in range(size)
    ]
    reminders = [
        world.reminder(
            world.tasks, f"Task {n}", "2026-01-01", completed=bool(n % 2), completed_at=n % 2 or None
        )
        for n in range(size)
    ]
    world.store.put(*events, *reminders)
    runtime = world.runtime()
    for trigger in FIELDS:
        rule = {"name": trigger, "trigger": trigger, "every_minutes": 15}
        rule |= {"lists": "Tasks", "action": "delete"} if trigger == "completed_reminders" else {}
        assert not run_tool(runtime, "create_automation", rule).error
        once = partial(_run, runtime, trigger)
        action = once()[0].facts.action
        print(f"{f'{trigger}, {size:,} items':40}{median(_milliseconds(once) for _ in range(5)):8.1f} ms")
        if action:
            pending, shown = approval.review(Context(runtime), action)
            taken = _milliseconds(partial(approval.carry_out, Context(runtime), pending, shown))
            print(f"{'  approval, for each reminder':40}{taken / len(shown):8.1f} ms")


def _run(runtime: Runtime, rule: str) -> list[Entry]:
    return runner.run_now(Context(runtime), rule)


def _day(number: int) -> str:
    return (date(2027, 3, 1) + timedelta(number)).isoformat()


def main() -> None:
    for measure in (_idle, *(partial(_runs, size) for size in SIZES)):
        with tempfile.TemporaryDirectory() as directory, pytest.MonkeyPatch.context() as patch:
            patch.setattr(runner, "notify", lambda title, body: None)
            with World(Path(directory), None, patch) as world:
                measure(world)


if __name__ == "__main__":
    main()
