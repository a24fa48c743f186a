"""Runs one helper process, and passes frames through its pipes with deadlines."""

import os
import select
import subprocess
import time
from collections.abc import Mapping, Sequence
from functools import partial
from typing import Any

import msgspec

from rcc.wire.calls import Call
from rcc.wire.frames import FrameError, Request, Response, pack, read_frame

_decode_response = msgspec.json.Decoder(Response).decode


class HelperProcess:
    """A running helper. After any `OSError` (such as `TimeoutError`) or `FrameError`, call `stop`."""

    def __init__(self, command: Sequence[str], environ: Mapping[str, str], inherit: Sequence[int]) -> None:
        pipe = subprocess.PIPE
        self._child = subprocess.Popen(
            command, stdin=pipe, stdout=pipe, bufsize=0, env=environ, pass_fds=inherit
        )
        assert self._child.stdin
        assert self._child.stdout
        self._input, self._output = self._child.stdin, self._child.stdout
        os.set_blocking(self._input.fileno(), False)
        self._last_id = 0

    @property
    def alive(self) -> bool:
        return self._child.poll() is None

    def send(self, call: Call[Any], deadline: float, job: int | None = None) -> None:
        self._last_id += 1
        rest = memoryview(pack(Request(self._last_id, msgspec.Raw(msgspec.json.encode(call)), job)))
        while rest := rest[self._input.write(rest) or 0 :]:
            _wait(self._input.fileno(), select.POLLOUT, deadline)

    def receive(self, deadline: float) -> Response:
        body = read_frame(partial(self._read, deadline))
        if body is None:
            raise FrameError(self._ending())
        try:
            response = _decode_response(body)
        except (msgspec.DecodeError, UnicodeDecodeError, RecursionError) as error:
            raise FrameError(f"it sent a frame that cannot be read: {error}") from None
        if response.id != self._last_id and not response.items_read:
            raise FrameError("it answered another request than the one sent")
        return response

    def _read(self, deadline: float, size: int) -> bytes:
        data = bytearray()
        while len(data) < size:
            _wait(self._output.fileno(), select.POLLIN, deadline)
            chunk = self._output.read(min(size - len(data), 1 << 16))
            if not chunk:
                break
            data += chunk
        return bytes(data)

    def _ending(self) -> str:
        """Return a clause that says how the helper ended."""
        try:
            status = self._child.wait(1.0)
        except subprocess.TimeoutExpired:
            return "it closed its output"
        return f"it was killed by signal {-status}" if status < 0 else f"it exited with status {status}"

    def kill(self) -> None:
        """Kill it, from any thread. A thread that is waiting for an answer sees the end of the stream."""
        self._child.kill()

    def stop(self, grace: float = 0.0) -> None:
        """Close its input, which asks it to exit, and kill it after `grace` seconds."""
        self._input.close()
        try:
            _wait(self._output.fileno(), select.POLLIN, time.monotonic() + grace)
        except TimeoutError:
            pass
        finally:
            self._child.kill()
            self._child.wait()
            self._output.close()


def _wait(descriptor: int, event: int, deadline: float) -> None:
    poller = select.poll()
    poller.register(descriptor, event)
    if not poller.poll(max(0.0, deadline - time.monotonic()) * 1000):
        raise TimeoutError
