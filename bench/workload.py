"""Finds the workload files and reads their header lines."""

import re
import shlex
import shutil
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from testdata.execution import differential
from tools.compare import toolchain

WORKLOADS = toolchain.ROOT / "bench/workloads"


@dataclass(frozen=True)
class Workload:
    """A C or C++ file that includes a library and uses it in a few steps."""

    source: Path

    @property
    def name(self) -> str:
        return self.source.stem

    @property
    def is_cxx(self) -> bool:
        return self.source.suffix == ".cc"

    @property
    def has_simd(self) -> bool:
        """Whether the library has SIMD code of its own, to be turned on or off."""
        return bool(self.header("simd") or self.header("plain"))

    def header(self, key: str) -> list[str]:
        return shlex.split(differential.header(self.source, key))


def find(paths: Sequence[Path], only: str) -> list[Workload]:
    """The workloads in these files and directories whose name matches the pattern `only`."""
    found: dict[str, Workload] = {}
    for path in paths:
        files = sorted(path.iterdir()) if path.is_dir() else [path] * path.exists()
        workloads = [Workload(file) for file in files if file.suffix in (".c", ".cc")]
        if not workloads:
            raise toolchain.ToolError(f"no workload at {path}")
        for workload in workloads:
            if found.setdefault(workload.name, workload) != workload:
                raise toolchain.ToolError(f"two workloads are named {workload.name}")
    try:
        chosen = [workload for name, workload in found.items() if re.search(only, name)]
    except re.error as error:
        raise toolchain.ToolError(f"--only: {error}") from error
    if not chosen:
        raise toolchain.ToolError(f"no workload matches '{only}'; there are: {' '.join(found)}")
    return chosen


def require_packages(workloads: Sequence[Workload]) -> None:
    """Names the missing Debian packages. On other systems the compiler names a missing header."""
    wanted = sorted({package for each in workloads for package in each.header("packages")})
    if not wanted or not shutil.which("dpkg-query"):
        return
    query = ["dpkg-query", "-W", "-f", "${db:Status-Status}:${Package} ", *wanted]
    states = toolchain.run(query).stdout.split()
    if missing := [package for package in wanted if f"installed:{package}" not in states]:
        raise toolchain.ToolError(
            f"packages are missing. As root, run: apt-get install {' '.join(missing)}"
        )
