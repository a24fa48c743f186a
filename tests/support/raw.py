"""A server on bare pipes, for what the SDK's client would never send."""

import json
import select
import subprocess
import time

from tests.support.world import LAUNCH


class RawServer:
    def __init__(self, world, **options):
        pipe = subprocess.PIPE
        self.process = subprocess.Popen([*LAUNCH, "serve"], stdin=pipe, stdout=pipe, bufsize=0, **options)
        world.callback(self._clean_up)
        self._unread = b""
        hello = {
            "protocolVersion": "2025-11-25",
            "capabilities": {},
            "clientInfo": {"name": "test", "version": "0"},
        }
        self.send({"id": 0, "method": "initialize", "params": hello})
        self.greeting = self.receive()["result"]
        self.send({"method": "notifications/initialized"})

    def write(self, data):
        while data:
            data = data[self.process.stdin.write(data) :]

    def send(self, message):
        self.write(json.dumps({"jsonrpc": "2.0", **message}).encode() + b"\n")

    def start_call(self, id, tool, /, **arguments):
        self.send({"id": id, "method": "tools/call", "params": {"name": tool, "arguments": arguments}})

    def receive(self, seconds=60):
        """The next line, which must be JSON-RPC. None at the end of the stream."""
        while b"\n" not in self._unread:
            assert select.select([self.process.stdout], [], [], seconds)[0], "the server is silent"
            if not (chunk := self.process.stdout.read(1 << 16)):
                assert not self._unread
                return None
            self._unread += chunk
        line, self._unread = self._unread.split(b"\n", 1)
        message = json.loads(line)
        assert {each["jsonrpc"] for each in (message if isinstance(message, list) else [message])} == {"2.0"}
        return message

    def call(self, tool, /, **arguments):
        self.start_call(1, tool, **arguments)
        return envelope_of(self.receive())

    def children(self):
        listing = subprocess.run(["ps", "-A", "-o", "pid=,ppid="], capture_output=True, text=True, check=True)
        pairs = (map(int, line.split()) for line in listing.stdout.splitlines())
        return [pid for pid, parent in pairs if parent == self.process.pid]

    def _clean_up(self):
        self.process.kill()
        self.process.wait()
        for stream in (self.process.stdin, self.process.stdout, self.process.stderr):
            if stream:
                stream.close()


def envelope_of(message):
    return json.loads(message["result"]["content"][0]["text"])


def is_running(pid):
    state = subprocess.run(
        ["ps", "-o", "stat=", "-p", str(pid)], capture_output=True, text=True
    ).stdout.strip()
    return bool(state) and not state.startswith("Z")


def wait_until(condition, seconds=60):
    deadline = time.monotonic() + seconds
    while not condition():
        assert time.monotonic() < deadline, "it never happened"
        time.sleep(0.02)
