"""`python -m qedopt`."""

from qedopt.cli.main import run_and_exit

run_and_exit()
