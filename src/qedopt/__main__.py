"""`python -m qedopt`, and the start of the `qedopt` command."""

import gc


def start() -> None:
    # The imports make no garbage, and would set off many collections.
    gc.disable()
    from qedopt.cli.main import run_and_exit

    run_and_exit()


if __name__ == "__main__":
    start()
