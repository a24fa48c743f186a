"""Reads and appends to the stand-in's log, by the same rules as its Swift side."""

import fcntl
import os
import secrets
import time
import zlib
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any, BinaryIO

import msgspec

Json = dict[str, Any]

_SETTINGS_KEY = 0
_END_OF_TIME = 253_402_300_799
_PATIENCE_SECONDS = 30


def new_key() -> int:
    return secrets.randbits(62) or 1


class Log:
    def __init__(self, path: Path) -> None:
        self.path = path
        self._bytes_read = 0
        self._bodies: dict[int, bytes] = {}
        self._keys_by_checksum: dict[int, list[int]] = {}

    @contextmanager
    def transaction(self) -> Iterator["Transaction"]:
        with self.path.open("a+b") as file:
            fcntl.flock(file, fcntl.LOCK_EX)
            self._catch_up(file)
            transaction = Transaction(self)
            yield transaction
            file.writelines((b"begin\n", *transaction.lines(), b"commit\n"))
            size = file.tell()
        self._wait_until_seen(size)

    def record(self, key: int) -> Json:
        return msgspec.json.decode(self._bodies.get(key, b"{}"), type=Json)

    def items(self, external_id: str) -> Iterator[Json]:
        records = map(self.record, self._keys_by_checksum.get(_checksum(external_id), ()))
        return (record for record in records if record.get("externalId") == external_id)

    def _catch_up(self, file: BinaryIO) -> None:
        file.seek(self._bytes_read)
        uncommitted: list[bytes] = []
        for line in file:
            if line.endswith(b"}\n"):
                uncommitted.append(line)
                continue
            if line == b"commit\n":
                for record in uncommitted:
                    self._add(record)
            uncommitted = []
        # Under the lock, anything uncommitted is from a writer that died.
        self._bytes_read = file.tell()

    def _add(self, line: bytes) -> None:
        _, key, _, _, checksum, body = line.split(b" ", 5)
        self._bodies[int(key)] = body
        keys = self._keys_by_checksum.setdefault(int(checksum), [])
        if int(key) not in keys:
            keys.append(int(key))

    def _wait_until_seen(self, size: int) -> None:
        deadline = time.monotonic() + _PATIENCE_SECONDS
        for path in Path(f"{self.path}.watchers").glob("*"):
            with suppress(FileNotFoundError), path.open("rb") as receipt:
                while os.fstat(receipt.fileno()).st_size < size and time.monotonic() < deadline:
                    try:
                        fcntl.flock(receipt, fcntl.LOCK_SH | fcntl.LOCK_NB)
                    except BlockingIOError:
                        time.sleep(0.0001)
                    else:
                        path.unlink()
                        break


class Transaction:
    def __init__(self, log: Log) -> None:
        self.settings = log.record(_SETTINGS_KEY)
        self._log = log
        self._calendars = {calendar["key"] for calendar in self.settings.get("calendars", ())}
        self._items: dict[str, Json] = {}
        self._other_lines: list[bytes] = []

    def find(self, external_id: str) -> Json | None:
        stored = (item for item in self._log.items(external_id) if item["calendar"] in self._calendars)
        return self._items.get(external_id) or next(stored, None)

    def get(self, external_id: str) -> Json:
        if item := self.find(external_id):
            return item
        raise KeyError(external_id)

    def put(self, item: Json) -> None:
        self._items[item["externalId"]] = item

    def put_settings(self, settings: Json) -> None:
        self._other_lines.append(_line("S", _SETTINGS_KEY, (0, 0), 0, settings))

    def remove(self, item: Json) -> None:
        self._other_lines.append(_line("X", item["key"], (0, 0), 0, {}))

    def lines(self) -> list[bytes]:
        return [*map(_item_line, self._items.values()), *self._other_lines]


def _checksum(external_id: str) -> int:
    return zlib.crc32(external_id.encode())


def _line(tag: str, key: int, extent: tuple[int, int], checksum: int, body: Json) -> bytes:
    return b"%s %d %d %d %d %s\n" % (tag.encode(), key, *extent, checksum, msgspec.json.encode(body))


def _item_line(item: Json) -> bytes:
    if "timing" in item:
        tag, extent = "E", _extent(item)
    else:
        tag, extent = "C" if item["completed"] else "R", (0, 0)
    return _line(tag, item["key"], extent, _checksum(item["externalId"]), item)


def _extent(event: Json) -> tuple[int, int]:
    start, end = event["timing"]["start"], event["timing"]["end"]
    last_slot = max([start, *(rule.get("until", _END_OF_TIME) for rule in event["rules"])])
    moved = [occurrence["timing"] for occurrence in event["detached"]]
    return (
        min([start, *(timing["start"] for timing in moved)]),
        max([last_slot + end - start, *(timing["end"] for timing in moved)]),
    )
