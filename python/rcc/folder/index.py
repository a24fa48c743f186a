"""Caches parsed files on disk between processes. The cache is optional, so its failures are ignored.

A collection's files are spread over a few shards, each replaced whole. So a change rewrites little, a
deleted item's text goes at once, and processes need no lock: each checks what it loads against the files.
"""

import os
from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path
from time import time
from zlib import crc32

import msgspec

from rcc import __version__, atomic
from rcc.folder import disk
from rcc.folder.entries import IndexedFile, digest
from rcc.times.zones import Zone

SHARDS = 32

_FORMAT = 6
_ABANDONED_SECONDS = 60
_SHARD = msgspec.msgpack.Decoder(dict[str, IndexedFile])


def shard_of(file: str) -> int:
    return crc32(file.encode()) % SHARDS


def _key(text: str | Path) -> str:
    return digest(os.fsencode(text)).hexdigest()


def _zone_data_version() -> str:
    """Return the version of the system's zone rules, on which the cached instants depend."""
    with suppress(OSError), Path("/usr/share/zoneinfo/tzdata.zi").open() as file:
        return file.readline(40).strip()
    return ""


class Index:
    def __init__(self, cache: Path, folder: Path, local: Zone) -> None:
        self.directory = cache / _key(folder)
        self._header = f"rcc {__version__} {_FORMAT} {local.name} {_zone_data_version()}\n".encode()
        with suppress(OSError):
            self._make_directories()

    def _make_directories(self, *more: Path) -> None:
        for directory in (self.directory.parent, self.directory, *more):
            directory.mkdir(0o700, parents=True, exist_ok=True)

    def load(self, calendar_id: str) -> list[dict[str, IndexedFile]]:
        """Return a collection's shards. A damaged or outdated one is deleted, and comes back empty."""
        shards: list[dict[str, IndexedFile]] = [{} for _ in range(SHARDS)]
        with suppress(OSError):
            for path in (self.directory / _key(calendar_id)).iterdir():
                with suppress(OSError):
                    if path.name.isdecimal() and int(path.name) < SHARDS:
                        shards[int(path.name)] = self._load_shard(path)
                    elif time() - path.stat().st_mtime > _ABANDONED_SECONDS:
                        path.unlink()
        return shards

    def _load_shard(self, path: Path) -> dict[str, IndexedFile]:
        data = path.read_bytes()
        body = memoryview(data)[len(self._header) + 4 :]
        if data.startswith(self._header + crc32(body).to_bytes(4)):
            with suppress(msgspec.MsgspecError):
                return _SHARD.decode(body)
        path.unlink()
        return {}

    def save(self, calendar_id: str, number: int, shard: dict[str, IndexedFile]) -> None:
        path = self.directory / _key(calendar_id) / str(number)
        try:
            self._make_directories(path.parent)
            body = msgspec.msgpack.encode(shard)
            atomic.write_file(path, self._header + crc32(body).to_bytes(4) + body, durable=False)
        except OSError:
            with suppress(OSError):  # even on a full disk, outdated item text must not stay behind
                path.unlink()

    def keep_only(self, calendar_ids: Iterable[str]) -> None:
        """Delete the shards of every other collection."""
        kept = set(map(_key, calendar_ids))
        with suppress(OSError):
            for path in self.directory.iterdir():
                if path.name not in kept and path.is_dir():
                    disk.remove_tree(path)
