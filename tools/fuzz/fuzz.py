"""Generates C loops, compiles them with the plugin, and compares what they do with -O0."""

import argparse
import itertools
import random
import re
import shlex
import sys
import tempfile
import time
from collections import Counter, deque
from collections.abc import Iterator, Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from dataclasses import dataclass, field, replace
from pathlib import Path

from testdata.execution.differential import Checker, Status, Verdict
from tools.compare import toolchain
from tools.compare.toolchain import Build, Target
from tools.fuzz import batch, generator, shrink
from tools.fuzz.function import PRELUDE, Loop

_PROGRESS_SECONDS = 10
_WRONG_WHEN_SCALAR = Verdict(Status.SKIPPED, "it gives the same wrong result with no loop vectorizer")


@dataclass(frozen=True)
class Job:
    """Loops with consecutive seeds, compiled alike."""

    features: str
    build: Build
    seeds: range

    def loops(self) -> list[Loop]:
        # qemu 7.2 aborts on RVV's conversion from real to integer.
        convert = self.build.target.name != "rvv"
        return [generator.generate(self.features, seed, convert) for seed in self.seeds]

    @property
    def largest(self) -> int:
        return 300 if self.features == "nest" or self.build.target.triple else 4099


@dataclass
class Tally:
    counts: Counter[str] = field(default_factory=Counter)

    def add(self, outcomes: Sequence[batch.Outcome], by_clang: int | None) -> None:
        for outcome in outcomes:
            self.counts["loops"] += 1
            self.counts["failed"] += outcome.verdict.failed
            self.counts["skipped"] += outcome.verdict.status is Status.SKIPPED
            self.counts["vectorized"] += (
                outcome.vectorized and outcome.verdict.status is not Status.SKIPPED
            )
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
        parts += [f"{counts[key]} {key}" for key in ("outer", "scalable", "skipped") if counts[key]]
        return ", ".join([*parts, f"{counts['failed']} failed"])


def forced_options(rng: random.Random, target: Target, features: str) -> list[str]:
    scalable = target.scalable and rng.random() < 0.8
    vf = rng.choice((2, 4, 4, 8) if scalable else (2, 4, 4, 8, 8, 16, 32))
    options = [
        f"force-vf={vf}",
        f"force-uf={rng.choice((1, 1, 2, 2, 3, 4) if vf < 16 else (1, 2))}",
    ]
    if rng.random() < 0.6:
        options.append(
            f"tail={rng.choice(('scalar', 'epilogue', 'fold', 'fold', 'folded-epilogue', 'overlap'))}"
        )
    if rng.random() < 0.15:
        options.append("portable")
    return (
        options
        + ["scalable"] * scalable
        + ["force-outer"] * (features == "nest" and rng.random() < 0.8)
    )


class Session:
    def __init__(self, args: argparse.Namespace, work: Path) -> None:
        self._args = args
        self._vectorizer = toolchain.chosen_vectorizer(args)
        self._checker = Checker(work)
        self._total = Tally()
        self._tallies: dict[str, Tally] = {}
        self._causes: Counter[str] = Counter()
        self._examples: dict[str, str] = {}
        self._crashes_seen: set[str] = set()
        self._start = time.monotonic()

    def _jobs(self) -> Iterator[Job]:
        args = self._args
        rng = random.Random(args.seed)
        modes = {"chosen": [False], "forced": [True], "both": [False, True]}[args.plans]
        settings = list(itertools.product(modes, args.target, args.features))
        end = args.seed + (args.loops or sys.maxsize // 2)
        for first, (forced, target, features) in zip(
            range(args.seed, end, args.batch), itertools.cycle(settings)
        ):
            options = forced_options(rng, target, features) if forced else []
            # An option on the command line wins over a random one.
            given = [option for option in args.options.split(",") if option]
            keys = {option.partition("=")[0] for option in given}
            options = [option for option in options if option.partition("=")[0] not in keys] + given
            build = Build(target, self._vectorizer, ",".join(options), args.timeout)
            yield Job(features, build, range(first, min(first + args.batch, end)))

    def _work(self, job: Job) -> tuple[list[batch.Outcome], int | None]:
        job.build.require_working()
        loops = job.loops()
        outcomes = batch.check(self._checker, job.build, loops, job.largest)
        for at, (loop, outcome) in enumerate(zip(loops, outcomes)):
            verdict = outcome.verdict
            if verdict.status is Status.WRONG and self._check_scalar(job, loop) == verdict:
                outcomes[at] = replace(outcome, verdict=_WRONG_WHEN_SCALAR)
        if not self._args.clang_share:
            return outcomes, None
        return outcomes, batch.count_vectorized(
            replace(job.build, vectorizer=toolchain.CLANG), loops
        )

    def _check_scalar(self, job: Job, loop: Loop) -> Verdict:
        scalar = replace(job.build, vectorizer=toolchain.NO_VECTORIZER, options="")
        return batch.check(self._checker, scalar, [loop], job.largest)[0].verdict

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
        jobs, last_report = self._jobs(), time.monotonic()
        pending: deque[tuple[Job, Future[tuple[list[batch.Outcome], int | None]]]] = deque()
        with ThreadPoolExecutor(self._args.jobs) as pool:
            while True:
                while (
                    len(pending) < self._args.jobs
                    and not self._enough()
                    and (job := next(jobs, None))
                ):
                    pending.append((job, pool.submit(self._work, job)))
                if not pending:
                    return self._summarize()
                job, future = pending.popleft()
                self._record(job, *future.result())
                if time.monotonic() - last_report >= _PROGRESS_SECONDS:
                    last_report = time.monotonic()
                    print(f"[{last_report - self._start:4.0f} s] {self._total}", flush=True)

    def _record(self, job: Job, outcomes: Sequence[batch.Outcome], by_clang: int | None) -> None:
        reported = self._total.counts["failed"]
        self._total.add(outcomes, by_clang)
        self._tallies.setdefault(f"{job.features} on {job.build.target.name}", Tally()).add(
            outcomes, by_clang
        )
        for seed, outcome in zip(job.seeds, outcomes):
            if outcome.verdict.failed:
                reported += 1
                if not self._args.max_failures or reported <= self._args.max_failures:
                    self._report(replace(job, seeds=range(seed, seed + 1)), outcome.verdict)
            elif outcome.verdict == _WRONG_WHEN_SCALAR:
                print(f"Skipped {job.features} loop {seed} on {job.build}: {outcome.verdict.detail}")
            elif not outcome.vectorized:
                for cause in {remark.kind for remark in outcome.remarks} or {
                    "no cause given, or no loop left"
                }:
                    self._causes[cause] += 1
                    self._examples.setdefault(cause, f"{job.features} {seed}")

    def _report(self, job: Job, verdict: Verdict) -> None:
        args, build, seed = self._args, job.build, job.seeds[0]
        words = ["--features", job.features, "--target", build.target.name, "--seed", str(seed)]
        words += ["--loops", "1", "--plans", "chosen", f"--options={build.options}"]
        words += ["--use-clang"] * args.use_clang + [f"--plugin={args.plugin}"] * bool(args.plugin)
        print(f"FAILED {job.features} loop {seed} on {build}\n  {verdict}")
        print(f"  reproduce: {args.command} {shlex.join(words)}", flush=True)

        loop = job.loops()[0]
        if self._check_scalar(job, loop).failed:
            print("  It also fails with no loop vectorizer.")
        signature = re.sub(r"\d+", "", verdict.detail)
        if verdict.status is not Status.CRASH or signature not in self._crashes_seen:
            self._crashes_seen.add(signature)
            loop = self._shrink(job, loop, verdict.status)
        args.out.mkdir(parents=True, exist_ok=True)
        path = args.out / f"{job.features}_{seed}_{build.target.name}.c"
        header = f"// Generated {job.features} loop {seed}.\n// target: {build.target.name}\n// options: {build.options}".rstrip()
        path.write_text(f"{header}\n{PRELUDE}\n{loop.render()}")
        print(f"  file: {path}", flush=True)

    def _shrink(self, job: Job, loop: Loop, status: Status) -> Loop:
        def still_fail(loops: Sequence[Loop]) -> list[bool]:
            outcomes = batch.check(self._checker, job.build, loops, job.largest)
            return [outcome.verdict.status is status for outcome in outcomes]

        at_once = 1 if status in (Status.CRASH, Status.HANG) else 6
        return shrink.shrink(loop, still_fail, at_once, self._args.shrink_seconds)

    def _summarize(self) -> int:
        args, total = self._args, self._total
        if self._causes and args.causes:
            print("Commonest causes of refusal, each with a loop to --print:")
            for cause, count in self._causes.most_common(args.causes):
                print(f"{count:7}  {cause} ({self._examples[cause]})")
        for name, tally in sorted(self._tallies.items()):
            print(f"{name}: {tally}")
        print(f"Total: {total}, in {time.monotonic() - self._start:.0f} s, from seed {args.seed}")
        if total.share("vectorized") < args.min_share:
            print(f"FAILED: less than {args.min_share:.0%} of the loops were vectorized")
            return 1
        return int(total.counts["failed"] > 0)


def _parse_features(names: str) -> list[str]:
    chosen = list(generator.FEATURES) if names == "all" else names.split(",")
    if not set(chosen) <= set(generator.FEATURES):
        raise argparse.ArgumentTypeError(f"choose from {', '.join(generator.FEATURES)}, all")
    return chosen


def _parse_arguments(argv: Sequence[str] | None) -> argparse.Namespace:
    parser = argparse.ArgumentParser(prog="fuzz", description=__doc__)
    toolchain.add_vectorizer_arguments(parser)
    add = parser.add_argument
    add(
        "--features",
        type=_parse_features,
        default="all",
        help="classic, idiom, nest, a list, or all (default)",
    )
    add(
        "--target",
        type=toolchain.parse_targets,
        default="native,v3",
        help=f"{', '.join(toolchain.TARGETS)}, a list, or all (default: %(default)s)",
    )
    add(
        "--plans",
        choices=("chosen", "forced", "both"),
        default="both",
        help="who picks VF, UF and tail: the cost model, chance, or each in turn (default)",
    )
    add(
        "--options",
        default="verify-each",
        help="plugin options for all loops (default: %(default)s)",
    )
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
    add("--shrink-seconds", type=float, default=20, help="the limit for each failure (default: 20)")
    add(
        "--timeout",
        type=float,
        default=60,
        help="seconds until a compiler counts as hung (default: 60)",
    )
    add("--batch", type=toolchain.positive, default=40, help="loops in each file (default: 40)")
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
    args = _parse_arguments(argv)
    if args.print:
        job = Job(
            args.features[0],
            Build(args.target[0], toolchain.CLANG),
            range(args.seed, args.seed + 1),
        )
        print(f"{PRELUDE}\n{job.loops()[0].render()}", end="")
        return 0
    with tempfile.TemporaryDirectory() as work:
        return Session(args, Path(work)).run()


if __name__ == "__main__":
    toolchain.run_main(main)
