"""The `dopatime` command."""

import signal
import sys

from . import _core


def main() -> None:
    # Python's own handler would wait for the command to return.
    signal.signal(signal.SIGINT, signal.SIG_DFL)
    sys.exit(_core.main(["dopatime", *sys.argv[1:]]))


if __name__ == "__main__":
    main()
