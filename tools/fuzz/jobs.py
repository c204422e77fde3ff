"""Decides how each file of loops is compiled, and at which sizes each loop runs."""

import argparse
import random
import sys
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import TypeVar

from testdata.execution import differential
from tools.compare import toolchain
from tools.compare.toolchain import Build, Target
from tools.fuzz import generator
from tools.fuzz.batch import Case
from tools.fuzz.function import Loop

_T = TypeVar("_T")

# How many sizes a loop gets from each range: too short for a vector, about one vector, a few with
# every kind of tail, and enough for the widest unrolled body.
_SAMPLES = {range(4): 2, range(4, 18): 3, range(18, 71): 5, range(71, 301): 2}
_LARGEST_EMULATED = 300

# How often each VF is forced. The widest takes four times as long to compile as the narrowest.
_WIDTHS = {2: 4, 4: 8, 8: 6, 16: 2, 32: 1}
_SCALABLE_WIDTHS = {2: 1, 4: 2, 8: 1}


@dataclass(frozen=True)
class Job:
    """Loops with consecutive seeds, compiled alike."""

    features: str
    build: Build
    seeds: range
    every_size: bool = False

    def loop(self, seed: int) -> Loop:
        # qemu 7.2 aborts on RVV's conversion from real to integer.
        return generator.generate(self.features, seed, self.build.target.name != "rvv")

    def all_sizes(self, loop: Loop) -> list[int]:
        largest = loop.function.largest
        emulated = self.build.target.triple
        return differential.sizes_up_to(min(largest, _LARGEST_EMULATED) if emulated else largest)

    def case(self, seed: int) -> Case:
        loop = self.loop(seed)
        sizes = self.all_sizes(loop)
        return Case(loop, sizes if self.every_size else sample_sizes(seed, sizes))


def sample_sizes(seed: int, sizes: Sequence[int]) -> list[int]:
    """A few of `sizes`. Many loops share each fault, and between them they try all."""
    rng = random.Random(seed)
    chosen = []
    for span, count in _SAMPLES.items():
        chosen += rng.sample([n for n in sizes if n in span], count)
    # Only these overflow a narrow accumulator, but the largest costs as much as all the rest.
    if large := [n for n in sizes if n > 300]:
        chosen += rng.choices(large, [1 / n for n in large])
    return sorted(chosen)


def forced_options(rng: random.Random, target: Target, features: str) -> list[str]:
    if features == "affine":
        return ["force"]  # A forced width would keep the nest as it is written.
    scalable = target.scalable and rng.random() < 0.8
    widths = _SCALABLE_WIDTHS if scalable else _WIDTHS
    vf = rng.choices(list(widths), list(widths.values()))[0]
    options = [
        f"force-vf={vf}",
        f"force-uf={rng.choice((1, 1, 1, 1, 2, 2, 3, 4) if vf < 16 else (1, 1, 2))}",
    ]
    if rng.random() < 0.6:
        tails = ("scalar", "epilogue", "fold", "fold", "folded-epilogue", "overlap")
        options.append(f"tail={rng.choice(tails)}")
    if rng.random() < 0.15:
        options.append("portable")
    outer = features not in ("classic", "idiom") and rng.random() < 0.8
    return options + ["scalable"] * scalable + ["force-outer"] * outer


def schedule(args: argparse.Namespace) -> Iterator[Job]:
    """A job depends on its first seed and not on the run's, so a run can be split or resumed."""
    vectorizer = toolchain.chosen_vectorizer(args)
    modes = {"chosen": [False], "forced": [True], "both": [False, True]}[args.plans]
    end = args.seed + (args.loops or sys.maxsize // 2)
    given = args.options.split(",")
    keys = {option.partition("=")[0] for option in given}
    for first in range(args.seed, end, args.batch):
        turn = first // args.batch
        target, features = _deal("target", args.target, turn), _deal("loops", args.features, turn)
        forced, level = _deal("plan", modes, turn), _deal("level", args.levels, turn)
        drawn = forced_options(random.Random(first), target, features) if forced else []
        # An option on the command line wins over a random one.
        drawn = [option for option in drawn if option.partition("=")[0] not in keys]
        options = toolchain.with_verification(*drawn, *given)
        build = Build(
            target, vectorizer, options, args.timeout, level, args.compile_only, tuple(args.flags)
        )
        yield Job(features, build, range(first, min(first + args.batch, end)), args.every_size)


def _deal(deck: str, cards: Sequence[_T], turn: int) -> _T:
    """Each card once, and so on in a new order: a short run sees all, a long one all mixes."""
    shuffles, at = divmod(turn, len(cards))
    return random.Random(f"{deck} {shuffles}").sample(cards, len(cards))[at]
