"""usage: python -m wyvir.dropin ARGS...
       python -m wyvir.dropin --enable | --disable

Like `python ARGS...`, with `import llvmlite` giving Wyvir, in child processes too.

  --enable   switch every program of this virtualenv, leaving the installed llvmlite untouched
  --disable  switch back
"""

import os
import sys

from wyvir.dropin import disable, enable, environment


def main(arguments: list[str]) -> None:
    """Do what the command line asks."""
    try:
        if arguments in (["-h"], ["--help"]):
            print(__doc__, end="")
        elif arguments == ["--enable"]:
            print(f"`import llvmlite` now gives Wyvir, through {enable()}")
        elif arguments == ["--disable"]:
            disable()
            print("`import llvmlite` no longer gives Wyvir")
        else:
            os.execve(sys.executable, [sys.executable, *arguments], environment())
    except OSError as error:
        sys.exit(f"error: {error}")


if __name__ == "__main__":
    main(sys.argv[1:])
