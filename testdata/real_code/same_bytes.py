"""Checks that programs built with the plugin print what their -O0 builds print."""

import argparse
import tempfile
from collections.abc import Sequence
from itertools import zip_longest
from pathlib import Path

from tools.compare import remarks, toolchain
from tools.compare.toolchain import Build

_FLAGS = ("-ffp-contract=off", "-w")
_LINK = ("-fuse-ld=lld", "-lm")


def _check(source: Path, build: Build, work: Path) -> tuple[str, int]:
    """What is wrong, if anything, and the number of vectorized loops."""
    reference, subject, target = work / "reference", work / "subject", build.target
    clang = toolchain.llvm_tool("clang")
    toolchain.run([clang, *target.triple_flags, *_FLAGS, source, *_LINK, "-o", reference]).require(
        f"cannot build {source}"
    )
    compiled = build.link(source, subject, _FLAGS, _LINK)
    if not compiled.ok:
        return f"the compiler failed: {compiled.summary()}", 0
    loops = sum(remark.vectorized for remark in remarks.parse(compiled.stderr))
    for runner in target.runners:
        want = toolchain.run([*runner.command, reference]).require(f"{source} fails at -O0").stdout
        if not want:
            raise toolchain.ToolError(f"{source} prints nothing")
        got = toolchain.run([*runner.command, subject])
        if not got.ok:
            return f"the program failed: {got.summary()}", loops
        for number, (line, wanted) in enumerate(
            zip_longest(got.stdout.splitlines(), want.splitlines()), 1
        ):
            if line != wanted:
                return f"line {number} is '{line}', not '{wanted}'", loops
    return "", loops


def main(argv: Sequence[str] | None = None) -> int:
    parser = argparse.ArgumentParser(prog="same_bytes", description=__doc__)
    toolchain.add_vectorizer_arguments(parser)
    parser.add_argument("sources", nargs="+", type=Path, help="C programs that need no arguments")
    parser.add_argument("--target", type=toolchain.parse_targets, default="v3")
    parser.add_argument("--options", default="verify-each", help="the plugin's options")
    parser.add_argument("--min-loops", type=int, default=0, help="fail if fewer are vectorized")
    args = parser.parse_args(argv)

    failed = False
    with tempfile.TemporaryDirectory() as work:
        for target in args.target:
            build = Build(target, toolchain.chosen_vectorizer(args), args.options, timeout=600)
            total = 0
            for source in args.sources:
                problem, loops = _check(source, build, Path(work))
                print(
                    f"{source.name} on {build}: {loops} loops vectorized, {problem or 'same bytes'}",
                    flush=True,
                )
                failed, total = failed or bool(problem), total + loops
            if total < args.min_loops:
                print(f"FAILED: fewer than {args.min_loops} loops were vectorized")
                failed = True
    return int(failed)


if __name__ == "__main__":
    toolchain.run_main(main)
