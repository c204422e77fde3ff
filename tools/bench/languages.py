"""Races Fortran and Rust loops, built with VPlan, against the stock compilers.

Fails if the two builds of a loop give different results.
"""

import argparse
import math
import os
import tempfile
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, field
from itertools import product
from pathlib import Path
from statistics import fmean, geometric_mean

from tools.bench.report import markdown_table
from tools.compare import toolchain
from tools.compare.toolchain import ROOT

_SOURCES = ROOT / "tools/bench/language_loops"
_STOCK_RUSTC = Path(os.environ.get("VPLAN_RUSTC", "/usr/bin/rustc"))
# Added to each length, so that no one remainder or alignment decides a race.
_EXTRAS = range(8)


@dataclass
class Timing:
    checksums: list[str] = field(default_factory=list)
    best: dict[int, float] = field(default_factory=dict)

    @property
    def nanoseconds(self) -> float:
        return fmean(self.best.values())


def _compile(command: toolchain.Command, work: Path) -> None:
    toolchain.run(command, cwd=work).require(f"{command[0]} failed")


# Only the loops are built in two ways. Their caller is the stock compiler's in both programs.
def _build_fortran(with_vplan: bool, cpu: str, work: Path) -> None:
    stock = toolchain.llvm_tool("flang")
    compiler = ROOT / "driver/vplan-flang" if with_vplan else stock
    _compile([compiler, "-O3", f"-march={cpu}", "-c", _SOURCES / "loops.f90"], work)
    _compile([stock, "-O1", _SOURCES / "main.f90", "loops.o", "-o", "main"], work)


def _build_rust(with_vplan: bool, cpu: str, work: Path) -> None:
    compiler = ROOT / "driver/vplan-rustc" if with_vplan else _STOCK_RUSTC
    flags = ["--edition=2021", "--crate-type=rlib", "-Copt-level=3", f"-Ctarget-cpu={cpu}"]
    _compile([compiler, *flags, _SOURCES / "loops.rs"], work)
    flags = ["--edition=2021", "-Copt-level=1", "--extern=loops=libloops.rlib"]
    _compile([_STOCK_RUSTC, *flags, _SOURCES / "main.rs"], work)


_LANGUAGES = {"fortran": _build_fortran, "rust": _build_rust}


def _race(programs: Sequence[Path], rounds: int, batches: int) -> list[dict[str, Timing]]:
    """Each program's results by loop. The programs take turns, and so share the machine's noise."""
    results: list[dict[str, Timing]] = [defaultdict(Timing) for _ in programs]
    for _, extra, (program, timings) in product(range(rounds), _EXTRAS, zip(programs, results)):
        result = toolchain.run([program, str(batches), str(extra)]).require(f"{program} failed")
        for name, checksum, time in map(str.split, result.stdout.splitlines()):
            timing = timings[name]
            timing.checksums.append(checksum)
            timing.best[extra] = min(timing.best.get(extra, math.inf), float(time))
    return results


def _print_times(language: str, stock: dict[str, Timing], ours: dict[str, Timing]) -> None:
    gains = {name: stock[name].nanoseconds / ours[name].nanoseconds for name in stock}
    lines = [
        [name, f"{stock[name].nanoseconds:.0f}", f"{ours[name].nanoseconds:.0f}", f"{gain:.2f}"]
        for name, gain in gains.items()
    ]
    print(markdown_table([language, "stock, ns", "VPlan, ns", "speed-up"], lines))
    mean, least = geometric_mean(gains.values()), min(gains.values())
    print(f"{language}: geometric mean {mean:.2f}, least {least:.2f}")


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--only", choices=_LANGUAGES)
    parser.add_argument("--march", default="x86-64-v3")
    parser.add_argument("--check-only", action="store_true", help="only compare the results")
    args = parser.parse_args()

    wrong = 0
    for language, build in _LANGUAGES.items():
        if args.only not in (None, language):
            continue
        if language == "rust" and not args.only and not _STOCK_RUSTC.exists():
            print(f"rust: skipped, as {_STOCK_RUSTC} is missing. Install rustc-web")
            continue
        with tempfile.TemporaryDirectory() as first, tempfile.TemporaryDirectory() as second:
            build(False, args.march, Path(first))
            build(True, args.march, Path(second))
            programs = [Path(first, "main"), Path(second, "main")]
            stock, ours = _race(programs, *((1, 1) if args.check_only else (20, 3)))
        if not args.check_only:
            _print_times(language, stock, ours)
        differ = [name for name in stock if stock[name].checksums != ours[name].checksums]
        print(f"{language}: {len(stock)} loops, {len(differ)} with a wrong result", *differ)
        wrong += len(differ)
    return int(wrong > 0)


if __name__ == "__main__":
    toolchain.run_main(main)
