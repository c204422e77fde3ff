"""Runs kernel files, vectorized in several ways, against their -O0 builds."""

import argparse
import tempfile
import zlib
from collections import Counter
from collections.abc import Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from pathlib import Path

from testdata.execution import differential
from testdata.execution.differential import Checker, Status, Verdict
from tools.compare import remarks, toolchain
from tools.compare.toolchain import Build, Target

_FIXED_PLANS = (
    "force-vf=4,force-uf=1,tail=scalar",
    "force-vf=8,force-uf=2,tail=fold",
    "force-vf=16,force-uf=2,tail=epilogue",
    "force-vf=2,force-uf=3",
    "force-vf=8,force-uf=4,tail=folded-epilogue",
    "force-vf=4,force-uf=2,tail=overlap",
    "force-vf=4,force-uf=1,tail=fold,force-outer",
    "force-vf=8,force-uf=2,force-outer",
)
_SCALABLE_PLANS = (
    "scalable,force-vf=4,force-uf=1,tail=fold",
    "scalable,force-vf=2,force-uf=2,tail=scalar",
    "scalable,force-vf=8,force-uf=1,tail=epilogue",
    "scalable,force-vf=4,force-uf=2,force-outer",
    "force-vf=4,force-uf=2",
)
_LARGEST_EMULATED = 300


@dataclass(frozen=True)
class Run:
    source: Path
    build: Build
    verdict: Verdict
    remarks: Sequence[remarks.Remark]


def plans_for(source: Path, target: Target, count: float | None) -> list[str]:
    """The options to try. A kernel gets other plans on each target, and the same ones each time.

    A `count` below 1 is the chance of getting one plan. From 2 up, the cost model's is among them.
    """
    forced = list(_SCALABLE_PLANS if target.scalable else _FIXED_PLANS)
    if count is None:
        return ["", *forced]
    digest = zlib.crc32(f"{source.name} {target.name}".encode())
    if count < 2:
        plans = ["", "", *forced]
        return [plans[digest % len(plans)]] * (digest // 100 % 100 < 100 * count)
    turn = digest % len(forced)
    return ["", *forced[turn:], *forced[:turn]][: int(count)]


def _builds(source: Path, args: argparse.Namespace) -> Iterator[Build]:
    """A file that names its target and options always runs with those, too."""
    vectorizer = toolchain.chosen_vectorizer(args)
    if recorded := differential.header(source, "target"):
        if recorded not in toolchain.TARGETS:
            raise toolchain.ToolError(f"{source}: unknown target '{recorded}'")
        options = toolchain.with_verification(differential.header(source, "options"))
        yield Build(toolchain.TARGETS[recorded], vectorizer, options)
    for target in args.target:
        given = args.options is not None
        for plan in [args.options] if given else plans_for(source, target, args.plans_per_kernel):
            yield Build(target, vectorizer, toolchain.with_verification(plan))


def _run_kernel(checker: Checker, source: Path, builds: Sequence[Build]) -> list[Run]:
    runs = []
    with tempfile.TemporaryDirectory() as folder:
        for build in builds:
            reference = Path(folder) / f"reference-{build.target.triple}.so"
            if not reference.exists():
                checker.build_reference(build.target, source, reference)
            largest = _LARGEST_EMULATED if build.target.triple else differential.LARGEST_SIZE
            verdict, compiled = checker.check_build(build, source, reference, largest)
            found = remarks.parse(compiled.stderr)
            reason = differential.header(source, "not outer")
            if reason and any(remark.outer for remark in found):
                verdict = Verdict(Status.WRONG, f"the outer loop is vectorized, but {reason}")
            runs.append(Run(source, build, verdict, found))
    return runs


def _summarize(runs: Sequence[Run], min_share: float) -> bool:
    """Prints a line for each target. A run that vectorized nothing has shown nothing."""
    passed = True
    for target in dict.fromkeys(run.build.target for run in runs):
        counts: Counter[str] = Counter()
        for run in (run for run in runs if run.build.target == target):
            counts["runs"] += 1
            counts["vectorized"] += any(remark.vectorized for remark in run.remarks)
            counts["outer"] += any(remark.outer for remark in run.remarks)
            counts["scalable"] += any(remark.scalable for remark in run.remarks)
            counts["skipped"] += run.verdict.status is Status.SKIPPED
            counts["compiled only"] += run.verdict.status is Status.COMPILED
            counts["failed"] += run.verdict.failed
        print(f"{target.name}: " + ", ".join(f"{count} {key}" for key, count in counts.items()))
        needed = "scalable" if target.scalable else "vectorized"
        if counts[needed] < min_share * counts["runs"]:
            print(f"FAILED: less than {min_share:.0%} of the runs were {needed}")
            passed = False
        passed &= not counts["failed"]
    return passed


def main(argv: Sequence[str] | None = None) -> int:
    parser = argparse.ArgumentParser(prog="run_kernels", description=__doc__)
    toolchain.add_vectorizer_arguments(parser)
    add = parser.add_argument
    add("paths", nargs="*", type=Path, default=[differential.KERNELS], help="files or directories")
    add(
        "--target",
        type=toolchain.parse_targets,
        default="native",
        help=f"a list of {toolchain.TARGET_NAMES} (default: native)",
    )
    add("--options", help="use these plugin options only; empty for the cost model's choice")
    add("--plans-per-kernel", type=float, help="try this many plans on average (default: all)")
    add("--min-share", type=float, default=0, help="fail if a smaller share is vectorized")
    add("--jobs", type=toolchain.positive, default=1)
    args = parser.parse_args(argv)

    builds = {
        source: list(_builds(source, args)) for source in differential.find_kernels(args.paths)
    }
    for build in {build for each in builds.values() for build in each}:
        build.require_working()
    command = toolchain.own_command("testdata/execution", "run_kernels")
    runs: list[Run] = []
    with tempfile.TemporaryDirectory() as work, ThreadPoolExecutor(args.jobs) as pool:
        checker = Checker(Path(work))
        for done, found in enumerate(
            pool.map(lambda s: _run_kernel(checker, s, builds[s]), builds), 1
        ):
            runs += found
            for run in (run for run in found if run.verdict.failed or run.verdict.detail):
                print(f"{run.source.stem} on {run.build}: {run.verdict}")
                path = (
                    run.source.relative_to(toolchain.ROOT)
                    if run.source.is_relative_to(toolchain.ROOT)
                    else run.source
                )
                if run.verdict.failed:
                    print(
                        f"  reproduce: {command} {path} --target {run.build.target.name} --options={run.build.options}"
                    )
            if done % 25 == 0:
                print(f"{done} of {len(builds)} kernels", flush=True)
    return int(not _summarize(runs, args.min_share))


if __name__ == "__main__":
    toolchain.run_main(main)
