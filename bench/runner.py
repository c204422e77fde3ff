"""Runs builds of a workload in the host program, `host/host.c`."""

from collections.abc import Sequence
from pathlib import Path

from bench.builder import INCLUDES
from bench.results import Fault
from tools.compare import toolchain

# A wrong build may loop for ever.
_TIMEOUT_SECONDS = 120


class Runner:
    def __init__(self, work: Path) -> None:
        self._host = work / "host"
        sources = sorted((toolchain.ROOT / "bench/host").glob("*.c"))
        toolchain.build_program(toolchain.TARGETS["sse2"], sources, self._host, INCLUDES)

    def _run(self, mode: str, libraries: Sequence[Path]) -> list[list[str]]:
        result = toolchain.run([self._host, mode, *libraries], _TIMEOUT_SECONDS)
        if not result.ok:
            step = result.stdout.rpartition("\n")[2].strip()
            raise Fault(f"fails{f' in {step}' if step else ''}: {result.summary()}")
        return [line.split() for line in result.stdout.splitlines()]

    def output_hashes(self, library: Path) -> dict[str, str]:
        return {step: digest for step, digest in self._run("check", [library])}

    def nanoseconds(self, libraries: Sequence[Path]) -> dict[str, list[float]]:
        """For each step, its best time in each library. They take turns in one process."""
        return {step: list(map(float, times)) for step, *times in self._run("time", libraries)}
