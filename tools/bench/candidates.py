"""Checks the cost model: times every legal VF and UF of each kernel against the model's choice."""

import argparse
import itertools
import json
import tempfile
from collections.abc import Sequence
from pathlib import Path

from testdata.execution.differential import Verdict
from tools.bench import timing
from tools.bench.timing import SIZES, Bench, Built
from tools.compare import toolchain

_CHOICE = "choice"


def _numbers(text: str) -> list[int]:
    return [toolchain.positive(number) for number in text.split(",")]


def _describe(built: Built) -> str:
    return (
        "; ".join(dict.fromkeys(each.text for each in built.remarks if each.vectorized)) or "scalar"
    )


def _candidates(
    bench: Bench, source: Path, args: argparse.Namespace
) -> tuple[dict[str, Built], list[str]]:
    """The distinct, correct builds by their options, and a line for each wrong one."""
    vectorizer = toolchain.chosen_vectorizer(args)
    builds: dict[str, Built] = {}
    faults, seen = [], set()

    def consider(name: str, built: Built | Verdict) -> None:
        if isinstance(built, Built):
            code = built.library.read_bytes()
            if code in seen:
                return
            seen.add(code)
        verdict = built if isinstance(built, Verdict) else bench.check(source, built)
        if isinstance(built, Built) and not verdict.failed:
            builds[name] = built
        else:
            faults.append(f"{name}: {verdict}")

    consider(_CHOICE, bench.build(source, _CHOICE, vectorizer))
    consider("scalar", bench.build(source, "scalar", toolchain.NO_VECTORIZER))
    tails = [",tail=scalar", ",tail=epilogue", ",tail=fold"] if args.tails else [""]
    for level, vf in itertools.product(("", ",force-outer"), args.vf):
        for uf, tail in itertools.product(args.uf, tails):
            options = f"force-vf={vf},force-uf={uf}{level}{tail}"
            built = bench.build(source, options, vectorizer, options)
            if isinstance(built, Built) and not any(
                each.outer if level else each.vectorized for each in built.remarks
            ):
                # What is illegal at one UF is illegal at a larger one.
                if tail:
                    continue
                break
            consider(options, built)
    return builds, faults


def main(argv: Sequence[str] | None = None) -> int:
    parser = argparse.ArgumentParser(prog="candidates", description=__doc__)
    timing.add_kernel_arguments(parser)
    add = parser.add_argument
    add("--size", choices=SIZES, default="cached")
    add("--vf", type=_numbers, default="2,4,8,16,32,64", help="default: %(default)s")
    add("--uf", type=_numbers, default="1,2,4,8", help="default: %(default)s")
    add("--tails", action="store_true", help="also try each style of tail")
    add("--verbose", action="store_true", help="print the time of every candidate")
    add("--tolerance", type=float, default=0.1, help="how far from the best is good (default: 0.1)")
    add("--min-share", type=float, default=0, help="fail if fewer choices are good")
    add("--json", type=Path, help="write the nanoseconds of every candidate to this file")
    args = parser.parse_args(argv)

    kernels, target = timing.chosen_kernels(args), toolchain.TARGETS[args.target]
    toolchain.Build(target, toolchain.chosen_vectorizer(args)).require_working()
    results: dict[str, dict[str, float]] = {}
    good = wrong = 0
    with tempfile.TemporaryDirectory() as work:
        bench = Bench(target, Path(work))
        for number, source in enumerate(kernels, 1):
            builds, faults = _candidates(bench, source, args)
            wrong += len(faults)
            lines = [f"[{number}/{len(kernels)}] {source.stem}", *faults]
            if _CHOICE in builds:
                times = dict(
                    zip(builds, bench.time(list(builds.values()), SIZES[args.size]).nanoseconds)
                )
                results[source.stem] = times
                ranked = sorted(times, key=times.__getitem__)
                loss = times[_CHOICE] / times[ranked[0]]
                good += loss <= 1 + args.tolerance
                lines[
                    0
                ] += f": the choice ({_describe(builds[_CHOICE])}) takes {loss:.2f}x the best of {len(times)}"
                if loss > 1 + args.tolerance:
                    lines[0] += f", {ranked[0]}  <-- SLOW"
                lines += [f"{times[name]:10.1f} ns  {name}" for name in ranked if args.verbose]
            print("\n    ".join(lines), flush=True)
    if args.json:
        args.json.write_text(json.dumps(results, indent=1) + "\n")
    share = good / len(kernels)
    print(
        f"The choice is within {args.tolerance:.0%} of the best on {good} of {len(kernels)} kernels ({share:.0%}); {wrong} wrong builds"
    )
    return int(wrong > 0 or share < args.min_share)


if __name__ == "__main__":
    toolchain.run_main(main)
