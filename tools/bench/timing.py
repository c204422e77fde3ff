"""Builds a kernel in several ways, checks each build, and times them side by side."""

import argparse
import re
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from testdata.execution import differential
from testdata.execution.differential import Checker, Verdict
from tools.compare import remarks, toolchain
from tools.compare.remarks import Remark
from tools.compare.toolchain import Build, Target, Vectorizer

# Kernels vary their data with n modulo 2 to 7. Sizes that agree modulo this get the same kind.
_PERIOD = 420

SIZES = {
    "short": 27,
    "cached": 4099,
    # More branch outcomes than a predictor can remember from one call to the next.
    "unlearnable": 4099 + 310 * _PERIOD,
}

# Without this, where a loop happens to land can decide a close race.
_ALIGN = ("-falign-functions=64", "-falign-loops=64")
_LONGEST_CALL_NANOSECONDS = 3e8


@dataclass(frozen=True)
class Built:
    library: Path
    remarks: Sequence[Remark]
    vectorized: bool


@dataclass(frozen=True)
class Timing:
    n: int
    bytes: int
    nanoseconds: Sequence[float]

    def memory_bound_size(self, megabytes: int) -> int:
        """The n at which the buffers reach this size, unless a call would then take too long."""
        growth = min(
            megabytes * 2**20 / max(self.bytes, 1),
            _LONGEST_CALL_NANOSECONDS / max(self.nanoseconds),
        )
        return self.n + int(self.n * max(growth - 1, 0)) // _PERIOD * _PERIOD


class Bench:
    def __init__(self, target: Target, work: Path) -> None:
        self._target, self._work = target, work
        self._checker = Checker(work)
        self._timer = work / "timer"
        sources = [
            toolchain.ROOT / "tools/bench/timer.c",
            *(differential.HARNESS / name for name in ("buffers.c", "inputs.c")),
        ]
        toolchain.build_program(target, sources, self._timer, differential.INCLUDES)
        self._referenced: Path | None = None

    def build(
        self, source: Path, name: str, vectorizer: Vectorizer, options: str = ""
    ) -> Built | Verdict:
        library = self._work / f"{name}.so"
        flags = [*differential.kernel_flags(source), *_ALIGN]
        result = Build(self._target, vectorizer, options).shared_library(source, library, flags)
        if not result.ok:
            return differential.compile_failure(result)
        found = remarks.parse(result.stderr)
        return Built(library, found, any(remark.vectorized for remark in found))

    def build_with_gcc(self, source: Path, gcc: Path) -> Built | Verdict:
        library, unlinked = self._work / "gcc.so", self._work / "gcc.o"
        flags = [
            *self._target.flags,
            *differential.kernel_flags(source),
            *_ALIGN,
            "-fopt-info-vec-optimized",
        ]
        result = toolchain.run([gcc, "-O3", "-fPIC", *flags, "-c", source, "-o", unlinked])
        if not result.ok:
            return differential.compile_failure(result)
        toolchain.run(
            [toolchain.llvm_tool("clang"), *toolchain.SHARED, unlinked, "-o", library]
        ).require("cannot link GCC's build")
        return Built(library, [], "loop vectorized" in result.stderr)

    def check(self, source: Path, built: Built) -> Verdict:
        reference = self._work / "reference.so"
        if self._referenced != source:
            self._checker.build_reference(self._target, source, reference)
            self._referenced = source
        return self._checker.check(self._target, reference, built.library)[0]

    def time(self, builds: Sequence[Built], n: int) -> Timing:
        """Small sizes run in three processes, since the addresses of a process affect them."""
        command: toolchain.Command = [self._timer, str(n), *(built.library for built in builds)]
        runs = [
            toolchain.run(command).require(f"a build fails when timed at n={n}").stdout.split()
            for _ in range(3 if n <= SIZES["cached"] else 1)
        ]
        total_bytes, *columns = zip(*runs)
        return Timing(n, int(total_bytes[0]), [min(map(float, column)) for column in columns])


def add_kernel_arguments(parser: argparse.ArgumentParser) -> None:
    toolchain.add_vectorizer_arguments(parser)
    add = parser.add_argument
    add(
        "paths",
        nargs="*",
        type=Path,
        default=[differential.KERNELS],
        help="kernel files or directories (default: the project's)",
    )
    add(
        "--only",
        default="",
        metavar="REGEX",
        help="keep kernels whose name, tier or capability matches",
    )
    add("--target", choices=("native", "v3", "sse2"), default="native")


def chosen_kernels(args: argparse.Namespace) -> list[Path]:
    try:
        pattern = re.compile(args.only)
    except re.error as error:
        raise toolchain.ToolError(f"--only: {error}") from error
    kernels = [
        source
        for source in differential.find_kernels(args.paths)
        if any(
            map(
                pattern.search,
                [
                    source.stem,
                    *(differential.header(source, key) for key in ("tier", "capability")),
                ],
            )
        )
    ]
    if not kernels:
        raise toolchain.ToolError(f"no kernel matches '{args.only}'")
    return kernels


def cpu_name() -> str:
    found = re.search(r"^model name\s*: (.*)$", Path("/proc/cpuinfo").read_text(), re.MULTILINE)
    return found[1] if found else "an unknown CPU"
