"""Compiles and checks many generated loops in one file, since starting a compiler is costly."""

import bisect
import tempfile
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import accumulate
from pathlib import Path

from testdata.execution import differential
from testdata.execution.differential import Checker, Verdict
from tools.compare import remarks
from tools.compare.remarks import Remark
from tools.compare.toolchain import Build
from tools.fuzz.function import PRELUDE, Loop


@dataclass(frozen=True)
class Outcome:
    verdict: Verdict
    remarks: Sequence[Remark] = ()

    @property
    def vectorized(self) -> bool:
        return any(remark.vectorized for remark in self.remarks)


@dataclass(frozen=True)
class _File:
    source: Path
    suffixes: Sequence[str]
    first_lines: Sequence[int]

    @classmethod
    def write(cls, loops: Sequence[Loop], folder: Path) -> "_File":
        suffixes = [f"_{number}" for number in range(len(loops))]
        texts = [PRELUDE, *(loop.render(suffix) for loop, suffix in zip(loops, suffixes))]
        source = folder / "loops.c"
        source.write_text("".join(texts))
        return cls(
            source,
            suffixes,
            [1 + lines for lines in accumulate(text.count("\n") for text in texts[:-1])],
        )

    def remarks_by_loop(self, stderr: str) -> list[list[Remark]]:
        found: list[list[Remark]] = [[] for _ in self.suffixes]
        for remark in remarks.parse(stderr):
            if number := bisect.bisect(self.first_lines, remark.position.line):
                found[number - 1].append(remark)
        return found


def check(checker: Checker, build: Build, loops: Sequence[Loop], largest: int) -> list[Outcome]:
    """If the compiler fails, halves the batch until the loops at fault stand alone."""
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        file = _File.write(loops, folder)
        subject, reference = folder / "subject.so", folder / "reference.so"
        compiled = build.shared_library(
            file.source, subject, differential.kernel_flags(file.source)
        )
        if compiled.ok:
            checker.build_reference(build.target, file.source, reference)
            verdicts = checker.check(build.target, reference, subject, file.suffixes, largest)
            return [Outcome(*pair) for pair in zip(verdicts, file.remarks_by_loop(compiled.stderr))]
    failure = Outcome(differential.compile_failure(compiled))
    if len(loops) == 1:
        return [failure]
    half = len(loops) // 2
    outcomes = check(checker, build, loops[:half], largest) + check(
        checker, build, loops[half:], largest
    )
    if not any(outcome.verdict.failed for outcome in outcomes) and not compiled.timed_out:
        verdict = failure.verdict
        outcomes[0] = Outcome(
            Verdict(
                verdict.status, f"only with the {len(loops) - 1} loops after it: {verdict.detail}"
            )
        )
    return outcomes


def count_vectorized(build: Build, loops: Sequence[Loop]) -> int:
    """Compiles without running. A failure to compile counts as none."""
    with tempfile.TemporaryDirectory() as name:
        file = _File.write(loops, Path(name))
        compiled = build.shared_library(
            file.source, Path(name) / "subject.so", differential.kernel_flags(file.source)
        )
        return sum(
            any(remark.vectorized for remark in found)
            for found in file.remarks_by_loop(compiled.stderr)
        )
