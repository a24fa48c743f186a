"""The `rcc` command."""

import sys
import time
from collections.abc import Callable


def main(clock: Callable[[], float] = time.time) -> None:
    arguments = sys.argv[1:]
    if arguments[:2] == ["automations", "run"] and arguments[2:] in ([], ["--json"]):
        from rcc.automations.idle import answered_as_idle

        if answered_as_idle(int(clock()), as_json="--json" in arguments):
            return
    from rcc.cli.app import run

    run(arguments)


if __name__ == "__main__":
    main()
