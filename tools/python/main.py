"""What the `bytepath` command runs for report, compare and check."""

import sys

from bytepath.cli import main

if __name__ == "__main__":
    sys.exit(main(sys.argv[1:]))
