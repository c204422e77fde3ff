"""Generates C loops, compiles them with the plugin, and compares what they do with -O0."""

import argparse
import os
import random
import shlex
import tempfile
import time
from collections import Counter, deque
from collections.abc import Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from dataclasses import dataclass, field, replace
from pathlib import Path

from testdata.execution.differential import Checker, Status, Verdict
from tools.compare import toolchain
from tools.fuzz import batch, failures, generator, jobs
from tools.fuzz.function import INCLUDE
from tools.fuzz.jobs import Job

_PROGRESS_SECONDS = 10
_FAILS_WHEN_SCALAR = Verdict(Status.SKIPPED, "the same fault with no loop vectorizer")


@dataclass
class Tally:
    counts: Counter[str] = field(default_factory=Counter)

    def add(self, outcomes: Sequence[batch.Outcome], by_clang: int | None) -> None:
        for outcome in outcomes:
            status = outcome.verdict.status
            self.counts["loops"] += 1
            self.counts["failed"] += outcome.verdict.failed
            self.counts["skipped"] += status is Status.SKIPPED
            self.counts["compiled only"] += status is Status.COMPILED
            self.counts["right"] += status is Status.OK
            self.counts["right and vectorized"] += status is Status.OK and outcome.vectorized
            self.counts["vectorized"] += outcome.vectorized and status is not Status.SKIPPED
            self.counts["outer"] += any(remark.outer for remark in outcome.remarks)
            self.counts["scalable"] += any(remark.scalable for remark in outcome.remarks)
        if by_clang is not None:
            self.counts["clang"] += by_clang

    def share(self, key: str) -> float:
        return self.counts[key] / max(self.counts["loops"], 1)

    def __str__(self) -> str:
        counts = self.counts
        parts = [
            f"{counts['loops']} loops",
            f"{counts['vectorized']} vectorized ({self.share('vectorized'):.0%})",
        ]
        if "clang" in counts:
            parts.append(f"clang {counts['clang']} ({self.share('clang'):.0%})")
        rare = ("outer", "scalable", "skipped", "compiled only")
        parts += [f"{counts[key]} {key}" for key in rare if counts[key]]
        return ", ".join([*parts, f"{counts['failed']} failed"])


def _cpu_seconds() -> float:
    """Of this process and of its children that have ended."""
    return sum(os.times()[:4])


class Session:
    def __init__(self, args: argparse.Namespace, work: Path) -> None:
        self._args = args
        self._checker = Checker(work)
        self._reporter = failures.Reporter(args, self._checker)
        self._total = Tally()
        self._tallies = {name: Tally() for name in args.features}
        self._tallies |= {target.name: Tally() for target in args.target}
        self._causes: Counter[str] = Counter()
        self._examples: dict[str, str] = {}
        self._next_seed = args.seed
        self._start, self._start_cpu = time.monotonic(), _cpu_seconds()

    def _work(self, job: Job) -> tuple[list[batch.Outcome], int | None]:
        # Later files differ only in options that are known to be valid.
        if job.seeds[0] == self._args.seed:
            job.build.require_working()
        cases = [job.case(seed) for seed in job.seeds]
        outcomes = batch.check(self._checker, job.build, cases)
        for at, (case, outcome) in enumerate(zip(cases, outcomes)):
            if outcome.verdict.status in (Status.WRONG, Status.HANG, Status.CRASH):
                scalar = failures.without_vectorizer(self._checker, job.build, case)
                # The pass in which time runs out is a matter of chance.
                both_hang = scalar.status is outcome.verdict.status is Status.HANG
                if both_hang or scalar == outcome.verdict:
                    outcomes[at] = replace(outcome, verdict=_FAILS_WHEN_SCALAR)
        if not self._args.clang_share:
            return outcomes, None
        clang = replace(job.build, vectorizer=toolchain.CLANG)
        by_clang = batch.check(self._checker, clang, [batch.Case(case.loop) for case in cases])
        return outcomes, sum(outcome.vectorized for outcome in by_clang)

    def _enough(self) -> bool:
        args, counts = self._args, self._total.counts
        limits = [
            (args.seconds, time.monotonic() - self._start),
            (args.vectorized, counts["vectorized"]),
            (args.outer, counts["outer"]),
            (args.max_failures, counts["failed"]),
        ]
        return any(limit and reached >= limit for limit, reached in limits)

    def run(self) -> int:
        schedule, last_report = jobs.schedule(self._args), time.monotonic()
        pending: deque[tuple[Job, Future[tuple[list[batch.Outcome], int | None]]]] = deque()
        with ThreadPoolExecutor(self._args.jobs) as pool:
            while True:
                while (
                    len(pending) < self._args.jobs
                    and not self._enough()
                    and (job := next(schedule, None))
                ):
                    pending.append((job, pool.submit(self._work, job)))
                if not pending:
                    return self._summarize()
                job, future = pending.popleft()
                self._record(job, *future.result())
                if time.monotonic() - last_report >= _PROGRESS_SECONDS:
                    last_report = time.monotonic()
                    progress = f"{self._total}; next seed {self._next_seed}"
                    print(f"[{last_report - self._start:4.0f} s] {progress}", flush=True)

    def _record(self, job: Job, outcomes: Sequence[batch.Outcome], by_clang: int | None) -> None:
        reported, self._next_seed = self._total.counts["failed"], job.seeds.stop
        self._total.add(outcomes, by_clang)
        for name in (job.features, job.build.target.name):
            self._tallies[name].add(outcomes, by_clang)
        for seed, outcome in zip(job.seeds, outcomes):
            if outcome.verdict.failed:
                reported += 1
                if not self._args.max_failures or reported <= self._args.max_failures:
                    self._reporter.report(job, seed, outcome.verdict)
            elif outcome.verdict == _FAILS_WHEN_SCALAR:
                name = f"{job.features} loop {seed}"
                print(f"Skipped {name} on {job.build}: {outcome.verdict.detail}")
            elif not outcome.vectorized:
                for cause in {remark.kind for remark in outcome.remarks} or {
                    "no cause given, or no loop left"
                }:
                    self._causes[cause] += 1
                    self._examples.setdefault(cause, f"{job.features} {seed}")

    def _summarize(self) -> int:
        args, total = self._args, self._total
        if self._causes and args.causes:
            print("Commonest causes of refusal, each with a loop to --print:")
            for cause, count in self._causes.most_common(args.causes):
                print(f"{count:7}  {cause} ({self._examples[cause]})")
        for name, tally in self._tallies.items():
            print(f"{name}: {tally}")
        counts, cpu = total.counts, _cpu_seconds() - self._start_cpu
        print(
            f"Ran right as machine code: {counts['right']} loops, "
            f"{counts['right and vectorized']} of them vectorized, in {cpu:.0f} s of processor time"
        )
        seeds = f"from seed {args.seed}; next seed {self._next_seed}"
        print(f"Total: {total}, in {time.monotonic() - self._start:.0f} s, {seeds}")
        if total.share("vectorized") < args.min_share:
            print(f"FAILED: less than {args.min_share:.0%} of the loops were vectorized")
            return 1
        return int(total.counts["failed"] > 0)


def _parse_features(names: str) -> list[str]:
    chosen = list(generator.FEATURES) if names == "all" else names.split(",")
    if not set(chosen) <= set(generator.FEATURES):
        raise argparse.ArgumentTypeError(f"choose from {', '.join(generator.FEATURES)}, all")
    return chosen


def _parse_levels(text: str) -> list[int]:
    if not set(text.split(",")) <= {"2", "3"}:
        raise argparse.ArgumentTypeError("choose from 2, 3")
    return [int(level) for level in text.split(",")]


def parse_arguments(argv: Sequence[str] | None) -> argparse.Namespace:
    parser = argparse.ArgumentParser(prog="fuzz", description=__doc__)
    toolchain.add_vectorizer_arguments(parser)
    add = parser.add_argument
    add(
        "--features",
        type=_parse_features,
        default="all",
        help=f"{', '.join(generator.FEATURES)}, a list, or all (default)",
    )
    add(
        "--target",
        type=toolchain.parse_targets,
        default="x86",
        help=f"a list of {toolchain.TARGET_NAMES} (default: x86)",
    )
    add("--levels", type=_parse_levels, default="2,3", help="the -O levels (default: 2,3)")
    add("--compile-only", action="store_true", help="use LLVM's machine verifier, and run nothing")
    add("--every-size", action="store_true", help="run each loop at all sizes, not at a sample")
    add(
        "--plans",
        choices=("chosen", "forced", "both"),
        default="both",
        help="who picks VF, UF and tail: the cost model, chance, or each in turn (default)",
    )
    add("--options", default="", help="plugin options for all loops, besides verify-each")
    add("--flags", type=shlex.split, default="", help="more clang flags for the build under test")
    add("--seed", type=int, help="the seed of the first loop (default: random)")
    add(
        "--seconds", type=float, help="stop after this time (default: 60, if no other limit is set)"
    )
    add("--loops", type=toolchain.positive, help="stop after this many loops")
    add("--vectorized", type=toolchain.positive, help="stop after this many vectorized loops")
    add("--outer", type=toolchain.positive, help="stop after this many vectorized outer loops")
    add("--max-failures", type=int, default=3, help="stop after this many; 0 never (default: 3)")
    add("--min-share", type=float, default=0, help="fail if a smaller share is vectorized")
    add("--clang-share", action="store_true", help="also count what clang's vectorizer takes")
    add("--causes", type=int, default=10, help="how many causes of refusal to list (default: 10)")
    add(
        "--out",
        type=Path,
        default=toolchain.output_directory("fuzz"),
        help="where failing loops go (default: %(default)s)",
    )
    add("--shrink-seconds", type=float, default=60, help="the limit for each failure (default: 60)")
    add(
        "--timeout",
        type=float,
        default=10,
        help="processor seconds for one loop until a compiler counts as hung (default: 10)",
    )
    add("--batch", type=toolchain.positive, default=100, help="loops in each file (default: 100)")
    add("--jobs", type=toolchain.positive, default=1, help="files in flight (default: 1)")
    add("--print", action="store_true", help="print the loop of --seed and --features, and exit")
    args = parser.parse_args(argv)
    if args.seed is None:
        args.seed = random.randrange(10**9)
    if not (args.seconds or args.loops or args.vectorized or args.outer):
        args.seconds = 60
    args.command = toolchain.own_command("tools/fuzz", "fuzz")
    return args


def main(argv: Sequence[str] | None = None) -> int:
    args = parse_arguments(argv)
    if args.print:
        build = toolchain.Build(args.target[0], toolchain.CLANG)
        loop = Job(args.features[0], build, range(0)).loop(args.seed)
        print(f"// flags: {loop.function.flags}\n{INCLUDE}\n{loop.render()}", end="")
        return 0
    with tempfile.TemporaryDirectory() as work:
        return Session(args, Path(work)).run()


if __name__ == "__main__":
    toolchain.run_main(main)
