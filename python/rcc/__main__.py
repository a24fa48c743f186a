"""The `rcc` command."""

import sys


def main() -> None:
    from rcc.cli.app import run

    run(sys.argv[1:])


if __name__ == "__main__":
    main()
