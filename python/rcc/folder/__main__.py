"""Runs the folder helper, which answers frames until its input closes."""

import os
import signal
import sys
from argparse import ArgumentParser
from pathlib import Path
from select import select

from rcc.errors import RccError
from rcc.folder.calendars import seed
from rcc.folder.server import respond
from rcc.folder.store import Vdir
from rcc.times.zones import local_zone
from rcc.wire.frames import Failure, FrameError, Response, pack, read_frame

_ITEMS_PER_REPORT = 500


def _send(response: Response) -> None:
    sys.stdout.buffer.write(pack(response))
    sys.stdout.buffer.flush()


class _Progress:
    """Tells the caller how many items a slow request has read."""

    def __init__(self) -> None:
        self.items = 0

    def count_item(self) -> None:
        self.items += 1
        if self.items % _ITEMS_PER_REPORT == 0:
            _send(Response(0, 0, items_read=self.items))


def main() -> int:
    parser = ArgumentParser("python -m rcc.folder", description="rcc's helper for a folder of .ics files.")
    parser.add_argument("folder", type=Path)
    parser.add_argument("--cache", type=Path, required=True, help="where to keep the index")
    parser.add_argument("--seed", action="store_true", help="create the folder if it is missing")
    arguments = parser.parse_args()
    # Ctrl-C reaches the whole process group. The caller decides when a write may stop.
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    progress = _Progress()
    try:
        if arguments.seed:
            seed(arguments.folder.absolute())
        store = Vdir(
            arguments.folder.absolute(), arguments.cache.absolute(), local_zone(), progress.count_item
        )
    except (OSError, RccError) as error:
        print(f"The folder helper cannot start: {error}", file=sys.stderr)
        return 1
    try:
        while (frame := read_frame(sys.stdin.buffer.read)) is not None:
            response = respond(store, frame)
            progress.items = 0
            _send(response)
            if response.id == 1:  # a command says hello before its own slow imports
                store.load_indexes(is_idle=lambda: not select([sys.stdin], [], [], 0)[0])
    except FrameError as error:
        _send(Response(0, store.changes, error=Failure("invalid_argument", f"Not a frame: {error}.")))
        return 1
    return 0


if __name__ == "__main__":
    try:
        status = main()
    except BrokenPipeError:
        status = 0
    os._exit(status)  # output is flushed, and freeing a large index would keep the caller waiting
