"""Turns a failing loop into a short report and a kernel file."""

import argparse
import re
import shlex
from collections.abc import Sequence
from dataclasses import replace

from testdata.execution.differential import Checker, Status, Verdict
from tools.compare import toolchain
from tools.compare.toolchain import Build
from tools.fuzz import batch, shrink
from tools.fuzz.batch import Case
from tools.fuzz.function import INCLUDE, Loop
from tools.fuzz.jobs import Job

# While a hang is being reduced, a compiler that takes this long counts as hung.
_HANG_SECONDS = 1
_COMPILER_FAULTS = (Status.CRASH, Status.HANG)


def signature(verdict: Verdict) -> tuple[Status, str]:
    """What stays the same while a loop is reduced."""
    if verdict.status not in _COMPILER_FAULTS:
        return verdict.status, ""
    return verdict.status, re.sub(r"^.*?error: |%[\w.]+|<[^>]*>|\([^)]*\)|\d+", "", verdict.detail)


def without_vectorizer(checker: Checker, build: Build, case: Case) -> Verdict:
    scalar = replace(build, vectorizer=toolchain.NO_VECTORIZER, options="")
    return batch.check(checker, scalar, [case])[0].verdict


class Reporter:
    def __init__(self, args: argparse.Namespace, checker: Checker) -> None:
        self._args = args
        self._checker = checker
        self._crashes: dict[tuple[Status, str], str] = {}

    def report(self, job: Job, seed: int, verdict: Verdict) -> None:
        name, command = f"{job.features} loop {seed}", self._command(job, seed)
        print(f"FAILED {name} on {job.build}\n  {verdict}\n  reproduce: {command}", flush=True)
        if verdict.status in _COMPILER_FAULTS:
            first = self._crashes.setdefault(signature(verdict), name)
            if first != name:
                print(f"  It fails as {first} does.")
                return
        loop, build = self._reduce(job, job.loop(seed), verdict)
        if without_vectorizer(self._checker, build, Case(loop, job.all_sizes(loop))).failed:
            print("  It also fails with no loop vectorizer.")
        header = [
            f"Generated {name}: {verdict}",
            f"Found by: {command}",
            f"target: {build.target.name}",
            f"options: {build.options}",
            f"flags: {shlex.join([f'-O{build.level}', loop.function.flags, *build.flags])}",
        ]
        self._args.out.mkdir(parents=True, exist_ok=True)
        path = self._args.out / f"{job.features}_{seed}_{build.target.name}.c"
        path.write_text("".join(f"// {line}\n" for line in header) + f"{INCLUDE}\n{loop.render()}")
        print(f"  file: {path}\n\n{loop.kernel}", flush=True)

    def _command(self, job: Job, seed: int) -> str:
        args, build = self._args, job.build
        words = ["--features", job.features, "--target", build.target.name, "--seed", str(seed)]
        words += ["--loops", "1", "--plans", "chosen", "--levels", str(build.level)]
        words += [f"--options={build.options}"]
        words += [f"--flags={shlex.join(build.flags)}"] * bool(build.flags)
        words += ["--every-size"] * job.every_size + ["--compile-only"] * build.compile_only
        words += ["--use-clang"] * args.use_clang + [f"--plugin={args.plugin}"] * bool(args.plugin)
        return f"{args.command} {shlex.join(words)}"

    def _reduce(self, job: Job, loop: Loop, verdict: Verdict) -> tuple[Loop, Build]:
        """Drops parts of the loop, and then the options that the failure does not need."""
        compiles = verdict.status not in _COMPILER_FAULTS
        # A cut changes the random data, and with it the sizes that show a wrong result.
        sizes = job.all_sizes(loop) if compiles else []
        build = job.build
        if verdict.status is Status.HANG:
            build = replace(build, timeout=min(build.timeout, _HANG_SECONDS))

        def still_fail(loops: Sequence[Loop], build: Build = build) -> list[bool]:
            outcomes = batch.check(self._checker, build, [Case(each, sizes) for each in loops])
            return [signature(outcome.verdict) == signature(verdict) for outcome in outcomes]

        seconds = self._args.shrink_seconds
        loop = shrink.shrink(loop, still_fail, 6 if compiles else 1, seconds)
        for option in build.options.split(",") if seconds else []:
            rest = (each for each in build.options.split(",") if each != option)
            plainer = replace(build, options=toolchain.with_verification(*rest))
            if option != "verify-each" and still_fail([loop], plainer)[0]:
                build = plainer
        return loop, replace(build, timeout=job.build.timeout)
