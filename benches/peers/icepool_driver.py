"""Prints a distribution from icepool as `dice-sum --all` does: icepool_driver.py keep|mixed|versions."""

import platform
import sys

import icepool
from icepool import d


def roll(job: str) -> icepool.Die[int]:
    if job == "keep":
        return d(100).highest(50, 25)
    return 100 @ d(6) + 100 @ d(8) + 100 @ d(20)


def main(job: str) -> None:
    if job == "versions":
        print(f"icepool {icepool.__version__}, Python {platform.python_version()}")
        return
    for total, count in roll(job).items():
        print(f"{total}\t{count}")


if __name__ == "__main__":
    main(sys.argv[1])
