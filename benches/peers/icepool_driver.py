"""Prints a distribution from icepool as `dice-sum --all` does: icepool_driver.py JOB|versions."""

import functools
import platform
import sys
from collections.abc import Callable, Sequence
from decimal import Context, Decimal

import icepool
from icepool import Deck, Die, Order, d


def attack(roll: int) -> Die[int] | int:
    if roll == 20:
        return 4 @ d(6) + 3
    return 2 @ d(6) + 3 if roll >= 8 else 0


class Readings(icepool.MultisetEvaluator[int, int]):
    """The highest three dice, plus those of 8 or more, less the ones, in one pass from the top."""

    def initial_state(self, order: Order, outcomes: Sequence[int], size: int) -> tuple[int, int]:
        if order != Order.Descending:
            raise icepool.UnsupportedOrder
        return 3, 0

    def next_state(self, state: tuple[int, int], order: Order, face: int, count: int) -> tuple[int, int]:
        places, total = state
        kept = min(places, count)
        return places - kept, total + kept * face + count * ((face >= 8) - (face == 1))

    def final_outcome(self, state: tuple[int, int], order: Order, outcomes: Sequence[int], size: int) -> int:
        return state[1]


def walk() -> Die[int]:
    step = d(6) - d(6)
    return Die([100]).map(lambda x: x + step if 1 <= x <= 199 else x, repeat="inf")


@functools.cache
def defenders_lost(attacking: int, defending: int) -> Die[int]:
    pairs = min(attacking, defending)
    return d(6).pool(attacking).highest(pairs).sort_pair(">", d(6).pool(defending).highest(pairs)).size()


def battle(attackers: int, defenders: int) -> Die[tuple[int, int]] | tuple[int, int]:
    if attackers == 0 or defenders == 0:
        return attackers, defenders
    pairs = min(attackers, defenders, 2)
    lost = defenders_lost(min(attackers, 3), min(defenders, 2))
    return lost.map(lambda won: (attackers - pairs + won, defenders - won))


def risk() -> Die[int]:
    ends = Die([(25, 25)]).map(battle, repeat="inf", star=True)
    return ends.map(lambda attackers, defenders: int(defenders == 0), star=True)


COUNTED: dict[str, Callable[[], Die[int]]] = {
    "keep": lambda: d(100).highest(50, 25),
    "mixed": lambda: 100 @ d(6) + 100 @ d(8) + 100 @ d(20),
    "matching": lambda: d(20).pool(200).largest_count(),
    "straight": lambda: d(60).pool(60).largest_straight(),
    "sets": lambda: d(50).pool(100).keep_counts(">=", 2).unique().size(),
    "readings": lambda: Readings().evaluate(d(10).pool(60)),
}
# These are printed as chances. A die that is cut off at depth 20 is still exact up to a sum of 200.
CHANCES: dict[str, Callable[[], Die[int]]] = {
    "explode": lambda: d(10).explode(depth=20).highest(20, 10),
    "rolled-count": lambda: (20 @ d(6)) @ d(20),
    "attacks": lambda: 200 @ d(20).map(attack),
    "pairs": lambda: d(10).pool(20).sort_pair(">", d(10).pool(20)).size(),
    "each": lambda: (d(10).pool(14) - d(10).pool(14)).sum(),
    "draw": lambda: Deck(range(1, 61), times=4).deal(60).sum(),
    "walk": walk,
    "risk": risk,
    **{f"{job}-chances": die for job, die in COUNTED.items()},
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
