"""`python -m da_bench`."""

import sys

from da_bench.cli import main

if __name__ == "__main__":
    sys.exit(main())
