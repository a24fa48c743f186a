"""Summaries kept on disk between processes. It is only ever a shortcut: any failure here is ignored.

A calendar's summaries are spread over a few shards, each replaced whole. So a change rewrites little,
the old text goes with it, and processes need no lock: each checks what it loads against the files.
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
from rcc.folder.summary import Summary, digest
from rcc.times.zones import Zone

SHARDS = 32

_FORMAT = 2
_ABANDONED_SECONDS = 60
_SHARD = msgspec.msgpack.Decoder(dict[str, Summary])


def shard_of(file: str) -> int:
    return crc32(file.encode()) % SHARDS


def _key(text: str | Path) -> str:
    return digest(os.fsencode(text)).hexdigest()


def _zone_data_version() -> str:
    """Instants in the index are only as current as the zone rules that gave them."""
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

    def load(self, calendar_id: str) -> list[dict[str, Summary]]:
        shards: list[dict[str, Summary]] = [{} for _ in range(SHARDS)]
        with suppress(OSError):
            for path in (self.directory / _key(calendar_id)).iterdir():
                with suppress(OSError):
                    if path.name.isdecimal() and int(path.name) < SHARDS:
                        shards[int(path.name)] = self._load_shard(path)
                    elif time() - path.stat().st_mtime > _ABANDONED_SECONDS:
                        path.unlink()
        return shards

    def _load_shard(self, path: Path) -> dict[str, Summary]:
        data = path.read_bytes()
        body = memoryview(data)[len(self._header) + 4 :]
        if data.startswith(self._header + crc32(body).to_bytes(4)):
            with suppress(msgspec.MsgspecError):
                return _SHARD.decode(body)
        path.unlink()
        return {}

    def save(self, calendar_id: str, number: int, shard: dict[str, Summary]) -> None:
        path = self.directory / _key(calendar_id) / str(number)
        try:
            self._make_directories(path.parent)
            body = msgspec.msgpack.encode(shard)
            atomic.write_file(path, self._header + crc32(body).to_bytes(4) + body, durable=False)
        except OSError:
            with suppress(OSError):  # on a full disk, the old text must still go
                path.unlink()

    def keep_only(self, calendar_ids: Iterable[str]) -> None:
        kept = set(map(_key, calendar_ids))
        with suppress(OSError):
            for path in self.directory.iterdir():
                if path.name not in kept and path.is_dir():
                    disk.remove_tree(path)
