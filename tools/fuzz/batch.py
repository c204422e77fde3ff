"""Compiles and checks many generated loops in one file, since starting a compiler is costly."""

import bisect
import re
import tempfile
from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import accumulate
from pathlib import Path

from testdata.execution import differential
from testdata.execution.differential import Checker, Status, Verdict
from tools.compare import remarks, toolchain
from tools.compare.remarks import Remark
from tools.compare.toolchain import Build
from tools.fuzz.function import INCLUDE, Loop


@dataclass(frozen=True)
class Case:
    loop: Loop
    # The sizes to run it at. With none, it is only compiled.
    sizes: Sequence[int] = ()


@dataclass(frozen=True)
class Outcome:
    verdict: Verdict
    remarks: Sequence[Remark] = ()

    @property
    def vectorized(self) -> bool:
        return any(remark.vectorized for remark in self.remarks)


def check(checker: Checker, build: Build, cases: Sequence[Case]) -> list[Outcome]:
    """If the compiler fails, splits the batch until the loops at fault stand alone.

    The loops must all need the same flags.
    """
    # Only a lone loop can be blamed for a hang, so a batch need not wait as long for one.
    patience = 1 if len(cases) == 1 else 0.1 + 0.02 * len(cases)
    file = _File(cases)
    compiled, verdicts = file.run(checker, replace(build, timeout=patience * build.timeout))
    if compiled.ok:
        return list(map(Outcome, verdicts, file.remarks_by_loop(compiled.stderr)))
    failure = differential.compile_failure(compiled)
    # The file is temporary, so a position in it tells nobody anything.
    failure = replace(failure, detail=re.sub(r"^\S*loops\.c:\d+:\d+: ", "", failure.detail))
    if len(cases) == 1:
        return [Outcome(failure)]
    found: dict[int, Outcome] = {}
    for part in _split(len(cases), file.blamed(compiled.stderr), compiled.timed_out):
        found.update(zip(part, check(checker, build, [cases[at] for at in part])))
    outcomes = [found[at] for at in range(len(cases))]
    if not any(outcome.verdict.failed for outcome in outcomes) and not compiled.timed_out:
        detail = f"only in a file with {len(cases) - 1} more loops: {failure.detail}"
        outcomes[0] = Outcome(Verdict(failure.status, detail))
    return outcomes


def _split(count: int, blamed: set[int], timed_out: bool) -> list[list[int]]:
    """Each loop that the compiler blames, and then the rest, in halves if they are in doubt."""
    rest = [at for at in range(count) if at not in blamed]
    # The loop at which time ran out need not be a slow one.
    half = len(rest) // 2 if timed_out or not blamed else 0
    parts = [*([at] for at in sorted(blamed)), rest[:half], rest[half:]]
    return [part for part in parts if part]


class _File:
    """The build under test gets the kernels alone. Their set-up code is built once, at -O0."""

    def __init__(self, cases: Sequence[Case]) -> None:
        self._sizes = {f"_{number}": case.sizes for number, case in enumerate(cases)}
        parts = [case.loop.render_for_batch(at) for at, case in zip(self._sizes, cases)]
        texts = [f"// flags: {cases[0].loop.function.flags}\n{INCLUDE}"]
        texts += [kernel for kernel, _ in parts]
        self._kernels = "".join(texts)
        self._set_ups = "".join(set_up for _, set_up in parts)
        self._first_lines = [1 + n for n in accumulate(text.count("\n") for text in texts[:-1])]

    def run(self, checker: Checker, build: Build) -> tuple[toolchain.Result, list[Verdict]]:
        with tempfile.TemporaryDirectory() as folder:
            source, subject, reference = (
                Path(folder) / name for name in ("loops.c", "subject.so", "reference.so")
            )
            source.write_text(self._kernels)
            compiled = build.shared_library(source, subject, differential.kernel_flags(source))
            if not (compiled.ok and build.runs and any(self._sizes.values())):
                return compiled, [Verdict(Status.COMPILED)] * len(self._sizes)
            source.write_text(self._kernels + self._set_ups)
            checker.build_reference(build.target, source, reference)
            return compiled, checker.check_sizes(build.target, reference, subject, self._sizes)

    def remarks_by_loop(self, stderr: str) -> list[list[Remark]]:
        found: list[list[Remark]] = [[] for _ in self._first_lines]
        for remark in remarks.parse(stderr):
            if number := bisect.bisect(self._first_lines, remark.position.line):
                found[number - 1].append(remark)
        return found

    def blamed(self, stderr: str) -> set[int]:
        """The loops that an error points at, or that a crash report names."""
        lines = re.findall(r"loops\.c:(\d+):\d+: error", stderr)
        numbers = {bisect.bisect(self._first_lines, int(line)) - 1 for line in lines}
        return (numbers - {-1}) | set(map(int, re.findall(r"\bloop_(\d+)\b", stderr)))
