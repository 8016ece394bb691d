"""Prints a distribution from icepool as `dice-sum --all` does: icepool_driver.py JOB|versions."""

import platform
import sys
from collections.abc import Callable
from decimal import Context, Decimal

import icepool
from icepool import Die, d


def attack(roll: int) -> Die[int] | int:
    if roll == 20:
        return 4 @ d(6) + 3
    return 2 @ d(6) + 3 if roll >= 8 else 0


COUNTED: dict[str, Callable[[], Die[int]]] = {
    "keep": lambda: d(100).highest(50, 25),
    "mixed": lambda: 100 @ d(6) + 100 @ d(8) + 100 @ d(20),
}
# These are printed as chances. A die that is cut off at depth 20 is still exact up to a sum of 200.
CHANCES: dict[str, Callable[[], Die[int]]] = {
    "explode": lambda: d(10).explode(depth=20).highest(20, 10),
    "rolled-count": lambda: (20 @ d(6)) @ d(20),
    "attacks": lambda: 200 @ d(20).map(attack),
}
LAST_EXPLODED_SUM = 200


def chance_text(count: int, rolls: int) -> str:
    chance = Context(prec=6).divide(Decimal(count), Decimal(rolls)).normalize()
    if chance.adjusted() >= -4:
        return f"{chance:f}"
    digits, exponent = f"{chance:e}".split("e-")
    return f"{digits}e-{exponent:0>2}"


def main(job: str) -> None:
    if job == "versions":
        print(f"icepool {icepool.__version__}, Python {platform.python_version()}")
    elif job in COUNTED:
        for total, count in COUNTED[job]().items():
            print(f"{total}\t{count}")
    else:
        die = CHANCES[job]()
        rolls = die.denominator()
        for total, count in die.items():
            if job != "explode" or total <= LAST_EXPLODED_SUM:
                print(f"{total}\t{chance_text(count, rolls)}")


if __name__ == "__main__":
    main(sys.argv[1])
