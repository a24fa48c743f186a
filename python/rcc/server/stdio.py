"""Carries JSON-RPC lines over the process's own stdin and stdout.

The SDK's transport cannot exit while stdin is open, has no size limit, and misses a closed stdout.
"""

import asyncio
import json
import math
import os
import re
import select
import stat
import threading
from collections import Counter
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass, field
from typing import Any

import anyio
from mcp import types
from mcp.server import Server
from mcp.shared.message import SessionMessage
from pydantic import ValidationError

MAX_LINE_BYTES = 16 * 1024 * 1024
MAX_BATCH = 200  # messages in one JSON-RPC batch, which revision 2025-03-26 has
LAST_ANSWERS_SECONDS = 3.0  # for requests already sent when stdin closes

_MAX_ID, _MAX_ERROR = 200, 500  # characters
_ID = re.compile(rb'"id"\s*:\s*(0|-?[1-9]\d{0,17}|"[\w.:-]{0,100}")')


class _Refusal:
    """The error that answers a message which never reaches the server."""

    def __init__(self, request_id: Any, code: int, reason: str) -> None:
        self.id = request_id if type(request_id) in (int, str) else None
        self.message = types.JSONRPCError(
            jsonrpc="2.0", id=self.id, error=types.ErrorData(code=code, message=reason)
        )


_Received = types.JSONRPCMessage | _Refusal


@dataclass(slots=True)
class _Batch:
    """Collects the answers to a batch, which go out as one array."""

    awaited_ids: list[Any]
    answers: list[str] = field(default_factory=list)


class Stdio:
    """Takes over descriptors 0 and 1, so that no stray output or child process can touch the stream."""

    def __init__(self, on_gone: Callable[[], None]) -> None:
        self._on_gone = on_gone
        self._input = os.fdopen(os.dup(0), "rb")
        self._output = os.fdopen(os.dup(1), "wb")
        os.dup2(os.open(os.devnull, os.O_RDONLY), 0)
        os.dup2(2, 1)
        self._awaited: Counter[Any] = Counter()  # a client may use an id twice
        self._answered = threading.Condition()
        self._batches: list[_Batch] = []  # used only on the event loop

    async def serve(self, server: Server[Any]) -> None:
        self._requests, requests = anyio.create_memory_object_stream[SessionMessage | Exception](math.inf)
        answers, outgoing = anyio.create_memory_object_stream[SessionMessage](math.inf)
        threading.Thread(target=self._read, args=[asyncio.get_running_loop()], daemon=True).start()
        threading.Thread(target=self._watch_output, daemon=True).start()
        async with anyio.create_task_group() as tasks:
            tasks.start_soon(server.run, requests, answers, server.create_initialization_options())
            async for each in outgoing:
                self._send(each.message)

    def _read(self, loop: asyncio.AbstractEventLoop) -> None:
        """Pass requests to the server until stdin closes, then wait briefly for their answers."""
        try:
            while line := self._input.readline(MAX_LINE_BYTES + 1):
                parsed = _parse(line) if len(line) <= MAX_LINE_BYTES else self._skip(line)
                messages = parsed if isinstance(parsed, list) else [parsed]
                ids = [each.id for each in messages if isinstance(each, types.JSONRPCRequest | _Refusal)]
                for request_id in ids:
                    self._count(request_id, +1)
                loop.call_soon_threadsafe(self._deliver, messages, ids if isinstance(parsed, list) else [])
        except OSError:
            pass
        finally:  # this must not need the event loop, which is blocked if the client stops reading
            with self._answered:
                self._answered.wait_for(lambda: not self._awaited, LAST_ANSWERS_SECONDS)
            self._on_gone()

    def _skip(self, start: bytes) -> _Refusal:
        """Discard the rest of a line that is too long, and return its refusal."""
        end = rest = start
        while rest and not rest.endswith(b"\n"):
            rest = self._input.readline(1 << 20)
            end = end[-200:] + rest
        return _too_large(start, end, f"A request has at most {MAX_LINE_BYTES >> 20} MB.")

    def _deliver(self, messages: list[_Received], batch_ids: list[Any]) -> None:
        """Pass one line's messages to the server, and send its refusals."""
        if batch_ids:
            self._batches.append(_Batch(batch_ids))
        for message in messages:
            if isinstance(message, _Refusal):
                self._send(message.message)
                continue
            self._requests.send_nowait(SessionMessage(message))
            if isinstance(message, types.JSONRPCNotification) and message.method == "notifications/cancelled":
                with suppress(TypeError):
                    self._finish((message.params or {}).get("requestId"), [])

    def _count(self, request_id: Any, change: int) -> None:
        with self._answered:
            self._awaited[request_id] += change
            if self._awaited[request_id] <= 0:
                del self._awaited[request_id]
            self._answered.notify()

    def _send(self, message: types.JSONRPCMessage) -> None:
        if isinstance(message, types.JSONRPCError):  # the SDK's errors repeat the request, however long
            message.error.message = message.error.message[:_MAX_ERROR]
            if len(str(message.error.data)) > _MAX_ERROR:
                message.error.data = None
        try:
            line = message.model_dump_json(by_alias=True, exclude_unset=True)
        except ValueError:  # it repeats a lone surrogate from the request
            line = json.dumps(message.model_dump(by_alias=True, exclude_unset=True), default=str)
        if isinstance(message, types.JSONRPCResponse | types.JSONRPCError):
            self._finish(message.id, [line])
        else:
            self._write(line)

    def _finish(self, request_id: Any, answers: list[str]) -> None:
        """Send a request's answer, or hold it until its batch is complete. A cancelled request has none."""
        if batch := next((each for each in self._batches if request_id in each.awaited_ids), None):
            batch.awaited_ids.remove(request_id)
            batch.answers += answers
            self._batches[:] = [each for each in self._batches if each.awaited_ids]
            answers = [f"[{','.join(batch.answers)}]"] if batch.answers and not batch.awaited_ids else []
        for line in answers:
            self._write(line)
        self._count(request_id, -1)

    def _write(self, line: str) -> None:
        try:
            self._output.write(line.encode() + b"\n")
            self._output.flush()
        except OSError:
            self._on_gone()

    def _watch_output(self) -> None:
        """Wait until the client closes its end of stdout, and report it gone.

        Only a pipe is watched. Darwin's poll reports a socket as hung up once it is half closed, and some
        clients half-close a child's stdout while they still read it.
        """
        if stat.S_ISFIFO(os.fstat(self._output.fileno()).st_mode):
            poller = select.poll()
            poller.register(self._output, select.POLLERR | select.POLLHUP)
            if poller.poll()[0][1] & (select.POLLERR | select.POLLHUP):
                self._on_gone()


def _too_large(start: bytes, end: bytes, reason: str) -> _Refusal:
    """Refuse a line that was not parsed, looking for its request id at its two ends."""
    # Clients put the id before the parameters or last of all.
    found = _ID.search(start[:200].partition(b'"params"')[0]) or _ID.search(end[-200:].rpartition(b"},")[2])
    request_id = json.loads(found[1]) if found else None
    return _Refusal(request_id, types.INVALID_REQUEST, f"{reason} Send less in one call.")


def _parse(line: bytes) -> _Received | list[_Received]:
    """Return a line's message, or a list of them if it is a batch. A blank line has none."""
    if line.isspace():
        return []
    try:
        # Unlike pydantic's, this parser lets a lone surrogate through to the tool that can name it.
        decoded = json.loads(line.decode("utf-8-sig", "surrogateescape"))
    except (ValueError, RecursionError):
        return _Refusal(None, types.PARSE_ERROR, "Each line must be one JSON-RPC message.")
    except MemoryError:
        return _too_large(line, line, "This request does not fit in memory.")
    if not isinstance(decoded, list):
        return _validated(decoded)
    if not 0 < len(decoded) <= MAX_BATCH:
        return _Refusal(None, types.INVALID_REQUEST, f"A batch has 1 to {MAX_BATCH} messages.")
    return [_validated(each) for each in decoded]


def _validated(decoded: Any) -> _Received:
    request_id = decoded.get("id") if isinstance(decoded, dict) else None
    if isinstance(request_id, str) and len(request_id) > _MAX_ID:
        return _Refusal(None, types.INVALID_REQUEST, f"An id has at most {_MAX_ID} characters.")
    try:
        message = types.jsonrpc_message_adapter.validate_python(decoded, by_name=False)
    except ValidationError:
        message = None
    if message is None or (isinstance(message, types.JSONRPCNotification) and "id" in decoded):
        return _Refusal(request_id, types.INVALID_REQUEST, "That is not a JSON-RPC 2.0 request.")
    return message
