"""`rcc`, told the time by the file that `TEST_CLOCK` names.

`TEST_BRIEFING_SECONDS` replaces the briefing's deadline, which a busy machine can miss.
"""

import os
from functools import partialmethod
from pathlib import Path

from rcc.__main__ import main
from rcc.store.context import Runtime


def launch():
    def clock():
        return float(Path(os.environ["TEST_CLOCK"]).read_text())

    if seconds := os.environ.get("TEST_BRIEFING_SECONDS"):
        from rcc.cli import briefing

        briefing.SECONDS = float(seconds)
    Runtime.__init__ = partialmethod(Runtime.__init__, clock=clock)
    main(clock)


if __name__ == "__main__":
    launch()
