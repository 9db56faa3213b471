"""`python -m qedopt`."""

import sys

from qedopt.cli.main import main

sys.exit(main())
