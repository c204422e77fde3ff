"""Compiles a workload to a shared library, and measures the compile time and the code size."""

import os
import re
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

from bench.results import CLANG, SIMD, VPLAN, Fault, Figures
from bench.workload import Workload
from tools.compare import toolchain
from tools.compare.toolchain import Build, Target, Vectorizer

# With contraction, an output would depend on which multiplies a build fuses. Without equal
# alignment, where a function happens to land can decide a close race.
FLAGS = ("-ffp-contract=off", "-falign-functions=64", "-fPIC", "-fvisibility=hidden", "-DNDEBUG")
INCLUDES = ("-iquote", str(toolchain.ROOT))

_STOCK = Vectorizer(CLANG, ())
_TIMEOUT_SECONDS = 900


def _without_remarks(vectorizer: Vectorizer) -> Vectorizer:
    """Remarks cost compile time that an ordinary build does not pay."""
    flags = tuple(flag for flag in vectorizer.flags if not flag.startswith("-Rpass"))
    return replace(vectorizer, flags=flags)


def simd_march(march: str) -> str:
    """Libraries choose their SIMD code at run time, so even a baseline program gets AVX2."""
    query = [f"-march={march}", "-dM", "-E", "-xc", os.devnull]
    macros = toolchain.run([toolchain.llvm_tool("clang"), *query])
    macros.require(f"clang refuses -march={march}")
    return march if "__AVX2__" in macros.stdout else "x86-64-v3"


def _run(command: toolchain.Command, problem: str) -> str:
    result = toolchain.run(command, _TIMEOUT_SECONDS)
    if not result.ok:
        raise Fault(f"{problem}: {result.summary()}")
    return result.stdout


def _cpu_seconds(command: toolchain.Command, report: Path) -> float:
    """Asks clang, since this process's count for its children mixes the parallel compiles."""
    report.unlink(missing_ok=True)
    _run([*command, f"-fproc-stat-report={report}"], "does not compile")
    # A line for each job ends in microseconds of CPU time, those in user mode, and peak memory.
    return sum(int(line.split(",")[-3]) for line in report.read_text().splitlines()) / 1e6


def _code_bytes(unlinked: Path) -> int:
    sections = _run([toolchain.llvm_tool("llvm-size"), "-A", unlinked], "has no size")
    return sum(map(int, re.findall(r"^\.text\S*\s+(\d+)", sections, re.MULTILINE)))


class Builder:
    def __init__(
        self, march: str, flags: Sequence[str], vectorizer: Vectorizer, options: str, work: Path
    ) -> None:
        """`flags` apply to every build, and `options` to the vectorizer under test."""

        def target(name: str) -> Target:
            return Target(name, (f"-march={name}", *flags, "-fno-verify-intermediate-code"))

        self._work = work
        self._builds = {
            CLANG: Build(target(march), _STOCK),
            VPLAN: Build(target(march), _without_remarks(vectorizer), options),
            SIMD: Build(target(simd_march(march)), _STOCK),
        }
        self._builds[VPLAN].require_working()

    def library(self, workload: Workload, build: str) -> Path:
        return self._work / f"{workload.name}.{build}.so"

    def build(self, workload: Workload, build: str, repeat: int) -> Figures:
        """Makes `library(workload, build)`, and keeps the best of `repeat` compile times."""
        library = self.library(workload, build)
        unlinked = library.with_suffix(".o")
        command: toolchain.Command = [
            *self._builds[build].command(),
            "-std=c++17" if workload.is_cxx else "-std=gnu17",
            *FLAGS,
            *INCLUDES,
            *workload.header("flags"),
            *workload.header("simd" if build == SIMD else "plain"),
            *("-c", workload.source, "-o", unlinked),
        ]
        seconds = min(_cpu_seconds(command, library.with_suffix(".csv")) for _ in range(repeat))
        linker = toolchain.llvm_tool("clang++" if workload.is_cxx else "clang")
        link_flags = ["-shared", "-fuse-ld=lld", "-Wl,-Bsymbolic", *workload.header("link"), "-lm"]
        _run([linker, unlinked, *link_flags, "-o", library], "does not link")
        return Figures(seconds, _code_bytes(unlinked))
