"""A server on real pipes. The SDK's client is not used, since its own time would blur every ratio."""

import subprocess
import sys
import time
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any, Self

import msgspec
import psutil

from benchmarks.timing import RCC

SERVE = (RCC, "serve")
BARE = (sys.executable, "-P", str(Path(__file__).with_name("bare_server.py")))

Envelope = dict[str, Any]


class Session:
    """`seconds` is what the latest request took, and `text` the latest tool's reply."""

    def __init__(self, environ: Mapping[str, str], command: Sequence[str] = SERVE) -> None:
        self._child = subprocess.Popen(command, env=environ, stdin=subprocess.PIPE, stdout=subprocess.PIPE)
        self.server = psutil.Process(self._child.pid)
        self.seconds, self.text = 0.0, ""
        client = {"name": "benchmark", "version": "0"}
        self.request("initialize", protocolVersion="2025-11-25", capabilities={}, clientInfo=client)
        self._send(method="notifications/initialized")

    def request(self, method: str, **params: Any) -> Any:
        began = time.perf_counter()
        self._send(id=1, method=method, params=params)
        line = self._child.stdout.readline()
        self.seconds = time.perf_counter() - began
        return msgspec.json.decode(line)["result"]

    def call(self, tool: str, /, **arguments: Any) -> Envelope:
        """A failure ends the run: it would be timed as a quick success."""
        self.text = self.request("tools/call", name=tool, arguments=arguments)["content"][0]["text"]
        return succeeded(tool, msgspec.json.decode(self.text))

    @property
    def helper(self) -> psutil.Process:
        (child,) = self.server.children()
        return child

    def _send(self, **message: Any) -> None:
        self._child.stdin.write(msgspec.json.encode({"jsonrpc": "2.0", **message}) + b"\n")
        self._child.stdin.flush()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self._child.communicate()


def succeeded(tool: str, envelope: Envelope) -> Envelope:
    failures = (
        [each for each in envelope["warnings"] if each["code"] == "partial_failure"]
        if "data" in envelope
        else []
    )
    if failures or "error" in envelope:
        raise SystemExit(f"{tool} failed: {failures or envelope['error']}")
    return envelope


def resident(process: psutil.Process) -> int:
    return process.memory_info().rss
