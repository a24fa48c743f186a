"""From starting the server to its list of tools."""

from collections import defaultdict
from time import perf_counter

import msgspec

from benchmarks.report import Findings, Goal, Table, mb
from benchmarks.session import BARE, SERVE, Session, resident
from benchmarks.sites import Bench
from benchmarks.timing import Times


def measure(bench: Bench) -> Findings:
    environ, commands = bench.home(), {"`rcc serve`": SERVE, "Bare server": BARE}
    times: dict[str, Times] = defaultdict(Times)
    memory, tools = {}, {}
    for counted in bench.pace.rounds(20, 15):
        for name, command in commands.items():
            began = perf_counter()
            with Session(environ, command) as session:
                tools[name] = session.request("tools/list")["tools"]
                if counted:
                    times[name].append(perf_counter() - began)
                memory[name] = resident(session.server)
    ours, bare = commands
    yield Goal("Start to `tools/list`, against the bare server", times[ours].p50 / times[bare].p50, 1.15)
    yield Goal("Memory then, against the bare server", memory[ours] / memory[bare], 1.25)
    size = len(msgspec.json.encode({"tools": tools[ours]}))
    yield Goal(f"`tools/list` for the {len(tools[ours])} default tools", size, 38_000, "{:,} bytes")
    rows = [[name, times[name].median_ms(), mb(memory[name])] for name in commands]
    yield Table("Start", ["Server", "To `tools/list`, ms", "Memory, MB"], rows, in_manual=False)
