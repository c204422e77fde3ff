"""Compares the verdict of each corpus loop with the pinned one, or pins the present ones."""

import argparse
import difflib
import os
import re
from collections import Counter
from collections.abc import Iterable, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, replace
from pathlib import Path

from testdata.execution import differential
from tools.compare import remarks, toolchain
from tools.compare.toolchain import Build, Target, Vectorizer

_PACKAGE = "testdata/verdicts"
_UPDATE = f"tools/bazel run //{_PACKAGE}:update"
_CORPORA = ("kernels", "real_code")

# Each names its triple and its processor, so that no verdict depends on the host.
_X86 = "x86_64-linux-gnu"
_TARGETS = (
    *(replace(toolchain.TARGETS[name], triple=_X86) for name in ("sse2", "v3")),
    *(Target(cpu, (f"-march={cpu}",), triple=_X86) for cpu in ("icelake-server", "znver5")),
    *(toolchain.TARGETS[name] for name in ("neon", "sve2", "rvv")),
)


@dataclass(frozen=True)
class Listing:
    """One pinned file: the loops of a directory of `testdata`, for a target."""

    corpus: str
    target: Target

    @property
    def path(self) -> str:
        return f"{_PACKAGE}/{self.corpus}/{self.target.name}.txt"


def _remarks_of(source: Path, build: Build) -> list[remarks.Remark]:
    flags = [*differential.kernel_flags(source), "-emit-llvm", "-c", "-o", os.devnull]
    result = toolchain.run([*build.command(), *flags, source])
    return remarks.parse(result.require(f"cannot compile {source} for {build}").stderr)


def _verdict(remark: remarks.Remark) -> str:
    """Leaves out the estimates, which move with every change to a price."""
    text = re.sub(r", estimated gain [\d.]+x", "", remark.text)
    text = re.sub(r"\b\d+\.\d+(?=x\b| times\b| would\b)", "N", text)
    return text if remark.vectorized else f"no: {text}"


def describe(found: Iterable[remarks.Remark]) -> list[str]:
    """A line for each position and verdict. The copies of an inlined loop share one if they can."""
    copies = Counter(
        (replace(remark.position, file=Path(remark.position.file).name), _verdict(remark))
        for remark in found
    )
    return [
        f"{position}: {verdict}" + (f" [{count} copies]" if count > 1 else "")
        for (position, verdict), count in sorted(copies.items())
    ]


def differences(pinned: Sequence[str], present: Sequence[str]) -> list[str]:
    """The lines that went, after a "-", and those that came, after a "+"."""
    diff = list(difflib.unified_diff(pinned, present, n=0, lineterm=""))
    return [f"{line[0]} {line[1:]}" for line in diff[2:] if not line.startswith("@@")]


def _present_lines(listing: Listing, vectorizer: Vectorizer, jobs: int) -> list[str]:
    build = Build(listing.target, vectorizer)
    sources = differential.find_kernels([toolchain.ROOT / "testdata" / listing.corpus])
    with ThreadPoolExecutor(jobs) as pool:
        by_source = pool.map(lambda source: _remarks_of(source, build), sources)
        found = [remark for each in by_source for remark in each]
    vectorized = sum(remark.vectorized for remark in found)
    return [
        f"# Written by `{_UPDATE}`.",
        f"# {vectorized} of {len(found)} loops are vectorized.",
        *describe(found),
    ]


def main(argv: Sequence[str] | None = None) -> int:
    parser = argparse.ArgumentParser(prog="verdicts", description=__doc__)
    parser.add_argument("--update", action="store_true", help="rewrite the pinned files")
    parser.add_argument("--corpus", choices=_CORPORA, help="take only this one (default: all)")
    parser.add_argument("--plugin", type=Path, help="the plugin (default: the one Bazel built)")
    parser.add_argument("--jobs", type=toolchain.positive, default=1)
    args = parser.parse_args(argv)
    vectorizer = toolchain.plugin_vectorizer(args.plugin)
    # The plugin would add these to its options.
    os.environ.pop("VPLAN_OPTIONS", None)
    tree = Path(os.environ.get("BUILD_WORKSPACE_DIRECTORY", toolchain.ROOT))

    corpora = [args.corpus] if args.corpus else _CORPORA
    changed = False
    for listing in (Listing(corpus, target) for corpus in corpora for target in _TARGETS):
        file = tree / listing.path
        present = _present_lines(listing, vectorizer, args.jobs)
        diff = differences(file.read_text().splitlines() if file.exists() else [], present)
        print(f"{listing.path}: {'changed' if diff else 'same'}", *diff, sep="\n", flush=True)
        changed |= bool(diff)
        if diff and args.update:
            file.parent.mkdir(exist_ok=True)
            file.write_text("\n".join(present) + "\n")
    if changed and not args.update:
        print(f"FAILED: if each of these changes is meant, run `{_UPDATE}` and commit the result")
        return 1
    return 0


if __name__ == "__main__":
    toolchain.run_main(main)
