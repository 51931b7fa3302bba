"""The ``wyvir`` command, which ``python -m wyvir`` runs too."""

import signal
import sys

from wyvir import _native


def main() -> None:
    """Do what the command line asks, and exit."""
    # Python's own handler would only take note, for Python code that never runs.
    signal.signal(signal.SIGINT, signal.SIG_DFL)
    sys.exit(_native.command(["wyvir", *sys.argv[1:]]))


if __name__ == "__main__":
    main()
