"""What is measured of each workload, and the ratios that follow from it."""

from collections.abc import Iterable
from dataclasses import dataclass, field
from statistics import geometric_mean

# The builds: the plain source with each vectorizer, and the library's own SIMD code.
CLANG, VPLAN, SIMD = "clang", "vplan", "simd"


class Fault(Exception):
    """A build that does not compile or does not run."""


@dataclass
class Figures:
    """Of one build. The dictionaries have an entry for each step."""

    compile_seconds: float
    code_bytes: int
    output_hashes: dict[str, str] = field(default_factory=dict)
    nanoseconds: dict[str, float] = field(default_factory=dict)


@dataclass
class Row:
    """One workload's results. A build has either figures or a fault."""

    name: str
    builds: dict[str, Figures] = field(default_factory=dict)
    faults: dict[str, str] = field(default_factory=dict)

    def fail(self, build: str, fault: str) -> None:
        self.builds.pop(build, None)
        self.faults[build] = fault

    def _have(self, *builds: str) -> bool:
        return all(build in self.builds for build in builds)

    def differing_steps(self, build: str) -> list[str]:
        """The steps whose output is not that of clang's build."""
        if not self._have(build, CLANG):
            return []
        got, want = self.builds[build].output_hashes, self.builds[CLANG].output_hashes
        return [step for step in want | got if got.get(step) != want.get(step)]

    def speedup(self, of: str, over: str, step: str | None = None) -> float | None:
        """In one step, or the geometric mean of all. None unless both builds were timed."""
        if not self._have(of, over):
            return None
        ours, theirs = self.builds[of].nanoseconds, self.builds[over].nanoseconds
        return mean(theirs[each] / ours[each] for each in ours if step in (None, each))

    def compile_time_ratio(self) -> float | None:
        if not self._have(VPLAN, CLANG):
            return None
        return self.builds[VPLAN].compile_seconds / self.builds[CLANG].compile_seconds

    def code_size_ratio(self) -> float | None:
        if not self._have(VPLAN, CLANG):
            return None
        return self.builds[VPLAN].code_bytes / self.builds[CLANG].code_bytes


def mean(ratios: Iterable[float | None]) -> float | None:
    """The geometric mean of those that are known."""
    known = [ratio for ratio in ratios if ratio is not None]
    return geometric_mean(known) if known else None
