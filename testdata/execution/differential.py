"""Checks builds of kernel files against their -O0 build, with the program in check.c."""

import enum
import re
import shlex
import signal
import threading
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

from tools.compare import toolchain
from tools.compare.toolchain import Build, Target

KERNELS = toolchain.ROOT / "testdata/kernels"
HARNESS = toolchain.ROOT / "testdata/execution"
INCLUDES = (f"-I{KERNELS}", f"-I{HARNESS}")
SIZES = (*range(71), 95, 127, 128, 129, 200, 255, 256, 257, 300, 513, 777, 1024, 4099)
LARGEST_SIZE = SIZES[-1]

_TRACE = "-fsanitize-coverage=func,trace-loads,trace-stores"


class Status(enum.Enum):
    OK = "ok"
    WRONG = "wrong"
    # The kernel itself is at fault: its -O0 build strays, traps or is not repeatable.
    INVALID = "invalid"
    # The run says nothing about the vectorizer, as when the emulator lacks an instruction.
    SKIPPED = "skipped"
    # The code passed LLVM's machine verifier, or was not run to its end, for want of a processor.
    COMPILED = "compiled only"
    CRASH = "compiler crash"
    HANG = "compiler hang"


@dataclass(frozen=True)
class Verdict:
    status: Status
    detail: str = ""

    @property
    def failed(self) -> bool:
        return self.status not in (Status.OK, Status.SKIPPED, Status.COMPILED)

    def __str__(self) -> str:
        return f"{self.status.value}: {self.detail}" if self.detail else self.status.value


def sizes_up_to(largest: int) -> list[int]:
    return [n for n in SIZES if n <= largest]


def compile_failure(result: toolchain.Result) -> Verdict:
    return Verdict(Status.HANG if result.timed_out else Status.CRASH, result.summary())


def header(source: Path, key: str) -> str:
    """The value of a `// key: value` line, or the empty string."""
    found = re.search(rf"^// {key}:(.*)$", source.read_text(), re.MULTILINE)
    return found[1].strip() if found else ""


def kernel_flags(source: Path) -> list[str]:
    """The flags that every build of a kernel file gets."""
    return [*INCLUDES, "-ffp-contract=off", *shlex.split(header(source, "flags"))]


def find_kernels(paths: Sequence[Path]) -> list[Path]:
    """Expands directories to the C files in them."""
    files = []
    for path in paths:
        found = sorted(path.glob("*.c")) if path.is_dir() else [path] * path.exists()
        if not found:
            raise toolchain.ToolError(f"no kernel file at {path}")
        files += found
    return files


class Checker:
    """Builds the checking program once per architecture, in `work`. Thread-safe."""

    def __init__(self, work: Path) -> None:
        self._work = work
        self._programs: dict[tuple[str, bool], Path] = {}
        self._lock = threading.Lock()

    def _program(self, target: Target) -> Path:
        key = (target.triple, target.sanitized)
        with self._lock:
            if key not in self._programs:
                program = self._work / f"check{len(self._programs)}"
                sources = [
                    HARNESS / f"{stem}.c" for stem in ("check", "buffers", "footprint", "inputs")
                ]
                toolchain.build_program(target, sources, program, INCLUDES)
                self._programs[key] = program
            return self._programs[key]

    @staticmethod
    def build_reference(target: Target, source: Path, library: Path) -> None:
        """One reference serves all targets that have the same triple."""
        flags = [*target.triple_flags, *kernel_flags(source), "-w", "-O0", _TRACE]
        clang = toolchain.llvm_tool("clang")
        built = toolchain.run([clang, *flags, *toolchain.SHARED, source, "-o", library])
        built.require(f"cannot build {source} at -O0")

    def check(
        self,
        target: Target,
        reference: Path,
        subject: Path,
        suffixes: Sequence[str] = ("",),
        largest: int = LARGEST_SIZE,
    ) -> list[Verdict]:
        """Gives a verdict for each kernel, named by the suffix of its `prepare` and `run`."""
        sizes = dict.fromkeys(suffixes, sizes_up_to(largest))
        return self.check_sizes(target, reference, subject, sizes)

    def check_sizes(
        self, target: Target, reference: Path, subject: Path, sizes: Mapping[str, Sequence[int]]
    ) -> list[Verdict]:
        """Likewise, with the sizes to try for each suffix."""
        kernels = [f"{suffix}={','.join(map(str, each))}" for suffix, each in sizes.items()]
        verdicts = [Verdict(Status.OK)] * len(kernels)
        for runner in target.runners:
            done = 0
            while done < len(kernels):
                program: toolchain.Command = [*runner.command, self._program(target)]
                result = toolchain.run([*program, reference, subject, *kernels[done:]])
                # qemu's last words follow the verdicts.
                lines = result.stdout.partition("Bail out!")[0].splitlines()
                found = [_parse(line, runner.name) for line in lines]
                if len(found) < len(kernels) - done:
                    found.append(_explain_death(target, subject, result))
                for verdict in found:
                    if not verdicts[done].failed and verdict.status != Status.OK:
                        verdicts[done] = _excuse_missing_feature(target, subject, verdict)
                    done += 1
        return verdicts

    def check_build(
        self, build: Build, source: Path, reference: Path, largest: int = LARGEST_SIZE
    ) -> tuple[Verdict, toolchain.Result]:
        """Builds one kernel beside `reference` and checks it. Also returns the compiler's output."""
        subject = reference.with_suffix(".subject.so")
        compiled = build.shared_library(source, subject, kernel_flags(source))
        if not compiled.ok:
            return compile_failure(compiled), compiled
        if not build.runs:
            return Verdict(Status.COMPILED), compiled
        return self.check(build.target, reference, subject, largest=largest)[0], compiled


def _parse(line: str, runner: str) -> Verdict:
    status, _, detail = line.partition(": ")
    return Verdict(Status(status), f"{runner}, {detail}" if runner and detail else detail)


def _disassemble(library: Path) -> str:
    return toolchain.run([toolchain.llvm_tool("llvm-objdump"), "-d", library]).stdout


def _excuse_missing_feature(target: Target, subject: Path, verdict: Verdict) -> Verdict:
    if verdict.detail.endswith("Illegal instruction") and "SSE4A" in target.missing_features:
        if re.search(r"\b(extrq|insertq|movnts[sd])\b", _disassemble(subject)):
            return Verdict(Status.COMPILED, "the host lacks SSE4A")
    return verdict


def _explain_death(target: Target, subject: Path, result: toolchain.Result) -> Verdict:
    if target.triple.startswith("riscv") and result.code == -signal.SIGABRT:
        if "cvt.rtz" in _disassemble(subject):
            return Verdict(Status.SKIPPED, "qemu aborts on vfcvt.rtz")
    return Verdict(Status.WRONG, result.summary())
