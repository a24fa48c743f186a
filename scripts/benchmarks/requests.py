"""The calls and bytes that everyday requests take, as a model chose them from the tool list alone.

requests.toml has the requests. request_calls.json has the model's calls, in which `<3>` stands for the
fourth id in the replies so far, since ids differ from one seeding to the next.
"""

import json
import re
import shutil
import statistics
import sys
import tempfile
import tomllib
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from benchmarks.life import NOW, Life, instant
from benchmarks.report import Findings, Goal, Table
from benchmarks.session import Session
from benchmarks.sites import ROOT, Bench

REQUESTS = tomllib.loads(Path(__file__).with_name("requests.toml").read_text())["request"]
CALLS = Path(__file__).with_name("request_calls.json")

_SERVE_AT_TEST_CLOCK = (sys.executable, "-P", str(ROOT / "tests/support/launch.py"), "serve")
_ID = re.compile(r'"(?:id|locator|operation_id|next_cursor)":"([^"]+)"')


class Conversation:
    """One request's calls, and all that came back."""

    def __init__(self, session: Session) -> None:
        self._session, self.replies = session, []

    def ids(self) -> list[str]:
        return list(dict.fromkeys(_ID.findall("".join(self.replies))))

    def call(self, tool: str, arguments: dict[str, Any]) -> str:
        filled = re.sub(r"<(\d+)>", lambda match: self.ids()[int(match[1])], json.dumps(arguments))
        result = self._session.request("tools/call", name=tool, arguments=json.loads(filled))
        self.replies.append(result["content"][0]["text"])
        return self.replies[-1]


def seed(bench: Bench, kind: str) -> dict[str, str]:
    """Return the environment of a user with that life, whose haircut rcc moved yesterday."""
    environ, store = bench.empty_store(kind)
    life, clock = Life(store), Path(environ["RCC_HOME"], "clock")
    environ |= {"TEST_CLOCK": str(clock)}
    clock.write_text(str(instant("2027-03-09T15:00")))
    with Session(environ, _SERVE_AT_TEST_CLOCK) as session:
        session.call("update_event", id="Haircut", on="2027-03-27", shift="+1h")
        session.call("list_changes")
    life.change_from_outside()
    clock.write_text(str(instant(NOW)))
    return environ


@contextmanager
def conversation(seeded: dict[str, str]) -> Iterator[Conversation]:
    """Start a server on a copy of the life, so that no request sees another's writes."""
    home = seeded["RCC_HOME"]
    with tempfile.TemporaryDirectory() as copy:
        shutil.copytree(home, copy, dirs_exist_ok=True)
        environ = {name: value.replace(home, copy) for name, value in seeded.items()}
        with Session(environ, _SERVE_AT_TEST_CLOCK) as session:
            yield Conversation(session)


def measure(bench: Bench) -> Findings:
    """Replay the calls on the stand-in, and check each request's result."""
    if "swift" not in bench.kinds:
        return
    seeded, chosen, results = seed(bench, "swift"), json.loads(CALLS.read_text()), []
    for request in REQUESTS[:: 25 if bench.pace.quick else 1]:
        with conversation(seeded) as talk:
            read = "".join(talk.call(*call) for call in chosen[request["text"]])
            after = talk.call(*request["then"]) if "then" in request else ""
        is_right = (
            all(each in read for each in request.get("shows", ()))
            and all(each in after for each in request.get("has", ()))
            and not any(each in after for each in request.get("lacks", ()))
        )
        results.append((request["text"], len(chosen[request["text"]]), len(read.encode()) / 1000, is_right))
    missed = sum(not (is_right and calls <= 2 and size <= 10) for _, calls, size, is_right in results)
    yield Goal(f"Requests, of {len(results)}, not right in two calls and 10 KB", missed, 0, "{}")
    yield Goal("Median calls for a request", statistics.median(each[1] for each in results), 1, "{:g}")
    yield Goal("Median KB for a request", statistics.median(each[2] for each in results), 2, "{:.1f}")
    results.sort(key=lambda each: (each[3], each[1] <= 2, -each[2]))
    rows = [
        [text.partition(":")[0][:70], str(calls), f"{size:.1f}", "yes" if is_right else "**no**"]
        for text, calls, size, is_right in results[: max(missed, 5)]
    ]
    yield Table("The costliest everyday requests", ["Request", "Calls", "KB", "Right"], rows)
