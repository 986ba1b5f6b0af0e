"""The `tilecl` command."""

import os
import signal
import sys
from pathlib import Path


def main() -> None:
    # Python ignores these, and the program would inherit that.
    for number in (signal.SIGPIPE, signal.SIGXFSZ):
        signal.signal(number, signal.SIG_DFL)
    program = Path(__file__).parent / "_native" / "tilecl"
    os.execv(program, [str(program), *sys.argv[1:]])


if __name__ == "__main__":
    main()
