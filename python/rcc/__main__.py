"""Starts the `rcc` command."""

import os
import sys
import time
from collections.abc import Callable


def main(clock: Callable[[], float] = time.time) -> None:
    """Run the command in `sys.argv`. `clock` is for tests."""
    for name in ("stdin", "stdout", "stderr"):
        if getattr(sys, name) is None:  # it is closed, and the next file opened would take its place
            descriptor = os.open(os.devnull, os.O_RDWR)
            os.set_inheritable(descriptor, True)
            setattr(sys, name, os.fdopen(descriptor, "r+"))
    # Otherwise pydantic's first validation reads the metadata of every installed package.
    os.environ.setdefault("PYDANTIC_DISABLE_PLUGINS", "__all__")
    arguments = sys.argv[1:]
    # launchd runs this every 15 minutes, so when nothing is due it exits before the slow imports.
    if arguments[:2] == ["automations", "run"] and arguments[2:] in ([], ["--json"]):
        from rcc.automations.idle import answered_as_idle

        if answered_as_idle(int(clock()), as_json="--json" in arguments):
            return
    from rcc.cli.app import run

    run(arguments)


if __name__ == "__main__":
    main()
