"""Builds real libraries with clang, with the plugin and with their own SIMD code, and races them.

The plugin's build must give the output of clang's, bit for bit.
"""

import argparse
import json
import os
import shlex
import sys
import tempfile
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import asdict
from pathlib import Path

from bench import report, workload
from bench.builder import FLAGS, Builder
from bench.results import CLANG, SIMD, VPLAN, Fault, Figures, Row
from bench.runner import Runner
from bench.workload import Workload
from tools.bench.timing import cpu_name
from tools.compare import toolchain

# Each process gets other addresses, which affect the times.
_TIMING_PROCESSES = 4


def _say(progress: str) -> None:
    print(progress, file=sys.stderr, flush=True)


def _build_and_check(
    workloads: Sequence[Workload], builder: Builder, runner: Runner, repeat: int
) -> dict[Workload, Row]:
    def job(each: Workload, build: str) -> Figures:
        figures = builder.build(each, build, 1 if build == SIMD else repeat)
        figures.output_hashes = runner.output_hashes(builder.library(each, build))
        return figures

    rows = {each: Row(each.name) for each in workloads}
    pool = ThreadPoolExecutor(len(os.sched_getaffinity(0)))
    try:
        # C++ goes first, or its long compiles would leave cores idle at the end.
        jobs = {
            (each, build): pool.submit(job, each, build)
            for each in sorted(workloads, key=lambda each: not each.is_cxx)
            for build in [CLANG, VPLAN, *[SIMD] * each.has_simd]
        }
        for number, ((each, build), future) in enumerate(jobs.items(), 1):
            _say(f"[{number}/{len(jobs)}] building {each.name} ({build})")
            try:
                rows[each].builds[build] = future.result()
            except Fault as fault:
                rows[each].fail(build, str(fault))
    finally:
        pool.shutdown(cancel_futures=True)
    for row in rows.values():
        if steps := row.differing_steps(VPLAN):
            row.fail(VPLAN, f"its output is not clang's in {', '.join(steps)}")
    return rows


def _time(rows: dict[Workload, Row], builder: Builder, runner: Runner) -> None:
    """A workload's processes are spread over the run, so that a busy spell spoils only one."""
    for number in range(1, _TIMING_PROCESSES + 1):
        _say(f"[{number}/{_TIMING_PROCESSES}] timing")
        for each, row in rows.items():
            if row.faults:
                continue
            try:
                steps = runner.nanoseconds([builder.library(each, build) for build in row.builds])
            except Fault as fault:
                # The builds share the process, so the plugin's is only the likeliest culprit.
                row.fail(VPLAN, f"when timed beside the other builds, {fault}")
                continue
            for step, times in steps.items():
                for figures, time in zip(row.builds.values(), times):
                    figures.nanoseconds[step] = min(time, figures.nanoseconds.get(step, time))


def _write(rows: Sequence[Row], args: argparse.Namespace) -> None:
    compiler = toolchain.run([toolchain.llvm_tool("clang"), "--version"]).stdout.partition("\n")[0]
    flags = shlex.join([f"-{args.opt}", f"-march={args.march}", *args.flags])
    heading = f"{cpu_name()}; {compiler}; `{flags}`"
    heading += f"; options `{args.options}`" * bool(args.options)
    heading += "; clang in the plugin's place" * args.use_clang
    tables = [report.workload_table(rows), *[report.step_table(rows)] * args.steps]
    text = "\n".join([f"{heading}.\n", *tables, report.verdict(rows)])
    print(text, end="")
    record = {
        "cpu": cpu_name(),
        "compiler": compiler,
        "flags": f"{flags} {shlex.join(FLAGS)}",
        "vectorizer": toolchain.chosen_vectorizer(args).name,
        "options": args.options,
        "means": report.means(rows),
        "workloads": [asdict(row) for row in rows],
    }
    (args.out / "results.md").write_text(text)
    (args.out / "results.json").write_text(json.dumps(record, indent=1) + "\n")
    _say(f"Wrote results.md and results.json to {args.out}")


def _parse(argv: Sequence[str] | None) -> argparse.Namespace:
    parser = argparse.ArgumentParser(prog="bench", description=__doc__)
    toolchain.add_vectorizer_arguments(parser)
    add = parser.add_argument
    add(
        "paths",
        nargs="*",
        type=Path,
        default=[workload.WORKLOADS],
        help="workload files or directories (default: the project's)",
    )
    add("--only", default="", metavar="REGEX", help="keep workloads whose name matches")
    add("--march", default="native", help="default: %(default)s")
    add("--opt", choices=("O1", "O2", "O3", "Os"), default="O3", help="default: %(default)s")
    add("--flags", type=shlex.split, default=[], help="more for every build, as in --flags=-g")
    add("--options", default="", help="the plugin's options")
    add("--check-only", action="store_true", help="compare the outputs, but time no step")
    add("--steps", action="store_true", help="add a table with a line for each step")
    add(
        "--repeat",
        type=toolchain.positive,
        help="keep the best of this many compile times (default: 3, or 1 with --check-only)",
    )
    add("--keep", type=Path, metavar="DIR", help="leave the host program and the builds here")
    add(
        "--out",
        type=Path,
        default=toolchain.output_directory("programs"),
        metavar="DIR",
        help="for results.md and results.json (default: %(default)s)",
    )
    return parser.parse_args(argv)


def main(argv: Sequence[str] | None = None) -> int:
    args = _parse(argv)
    workloads = workload.find(args.paths, args.only)
    workload.require_packages(workloads)
    vectorizer = toolchain.chosen_vectorizer(args)
    args.out.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory() as temporary:
        work = (args.keep or Path(temporary)).absolute()
        work.mkdir(parents=True, exist_ok=True)
        builder = Builder(args.march, [f"-{args.opt}", *args.flags], vectorizer, args.options, work)
        runner = Runner(work)
        repeat = args.repeat or (1 if args.check_only else 3)
        rows = _build_and_check(workloads, builder, runner, repeat)
        if not args.check_only:
            _time(rows, builder, runner)
    _write(list(rows.values()), args)
    return int(any(row.faults for row in rows.values()))


if __name__ == "__main__":
    toolchain.run_main(main)
