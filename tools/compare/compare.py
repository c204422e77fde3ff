"""Lists the loops that clang vectorizes and the plugin does not, with the plugin's cause.

Also compares compile time and code size. Flags after `--` go to clang.
"""

import argparse
import resource
import sys
import tempfile
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from tools.compare import remarks, toolchain
from tools.compare.remarks import Position, Remark
from tools.compare.toolchain import Build

# Asking clang for its causes would make it do more work than it does when no one asks.
_PLAIN_CLANG = toolchain.Vectorizer("clang", ("-Rpass=loop-vectorize",))


@dataclass(frozen=True)
class Compiled:
    remarks: Sequence[Remark]
    seconds: float
    text_bytes: int

    @property
    def vectorized(self) -> set[Position]:
        """A loop that was inlined several times counts once."""
        return {remark.position for remark in self.remarks if remark.vectorized}

    @property
    def in_vectors(self) -> set[Position]:
        """Those, and the loops that run in the vectors of an outer loop or of a block."""
        others = (each for each in self.remarks if each.text.endswith("is vectorized instead"))
        return self.vectorized | {remark.position for remark in others}


def _child_seconds() -> float:
    usage = resource.getrusage(resource.RUSAGE_CHILDREN)
    return usage.ru_utime + usage.ru_stime


def _compile(build: Build, source: Path, flags: Sequence[str]) -> Compiled:
    with tempfile.TemporaryDirectory() as folder:
        output = Path(folder) / "output.o"
        command: toolchain.Command = [
            *build.command(),
            "-fno-verify-intermediate-code",
            *flags,
            "-c",
            source,
            "-o",
            output,
        ]
        start = _child_seconds()
        result = toolchain.run(command).require(f"{build.vectorizer.name} fails on {source}")
        seconds = _child_seconds() - start
        sizes = toolchain.run([toolchain.llvm_tool("llvm-size"), output]).require(
            "llvm-size failed"
        )
    return Compiled(
        remarks.parse(result.stderr), seconds, int(sizes.stdout.splitlines()[1].split()[0])
    )


def _fastest(tries: Sequence[Compiled]) -> Compiled:
    return min(tries, key=lambda each: each.seconds)


def missed_loops(ours: Compiled, theirs: Compiled) -> list[Remark]:
    """For each loop that only clang vectorizes, our refusal."""
    refusals = {remark.position: remark for remark in ours.remarks if not remark.vectorized}
    return [
        refusals.get(position, Remark(position, False, "no remark at this position"))
        for position in sorted(theirs.vectorized - ours.in_vectors)
    ]


def _describe(name: str, counts: Counter[str]) -> str:
    share = counts["both"] / counts["clang"] if counts["clang"] else 1
    return (
        f"{name}: {counts['both']} of clang's {counts['clang']} loops ({share:.0%}) and {counts['more']} more; "
        f"time {counts['our ms'] / 1000:.2f} s, {counts['our ms'] / max(counts['their ms'], 1):.2f}x clang; "
        f"code {counts['our bytes']} bytes, {counts['our bytes'] / max(counts['their bytes'], 1):.2f}x clang"
    )


def main(argv: Sequence[str]) -> int:
    parser = argparse.ArgumentParser(prog="compare", description=__doc__)
    toolchain.add_vectorizer_arguments(parser)
    add = parser.add_argument
    add("sources", nargs="+", type=Path, help="anything that clang compiles")
    add("--target", choices=toolchain.TARGETS, default="v3")
    add("--options", default="", help="the plugin's options")
    add("--repeat", type=toolchain.positive, default=1, help="keep the best of this many timings")
    add("--min-share", type=float, default=0, help="fail below this share of clang's loops")
    add("--max-time", type=float, help="fail above this multiple of clang's compile time")
    split = argv.index("--") if "--" in argv else len(argv)
    args, flags = parser.parse_args(argv[:split]), argv[split + 1 :]

    target = toolchain.TARGETS[args.target]
    builds = Build(target, toolchain.chosen_vectorizer(args), args.options), Build(
        target, _PLAIN_CLANG
    )
    total: Counter[str] = Counter()
    causes: Counter[str] = Counter()
    for source in args.sources:
        rounds = [[_compile(build, source, flags) for build in builds] for _ in range(args.repeat)]
        ours, theirs = (_fastest(tries) for tries in zip(*rounds))
        for remark in missed_loops(ours, theirs):
            print(f"{remark.position}: {remark.text}")
            causes[remark.kind] += 1
        counts = Counter(
            clang=len(theirs.vectorized),
            both=len(ours.in_vectors & theirs.vectorized),
            more=len(ours.vectorized - theirs.vectorized),
        )
        for side, compiled in (("our", ours), ("their", theirs)):
            counts.update(
                {f"{side} ms": round(compiled.seconds * 1000), f"{side} bytes": compiled.text_bytes}
            )
        print(_describe(str(source), counts), flush=True)
        total.update(counts)
    for cause, count in causes.most_common(10):
        print(f"{count:5}  {cause}")
    print(_describe("Total", total))
    too_few = total["both"] < args.min_share * total["clang"]
    too_slow = args.max_time is not None and total["our ms"] > args.max_time * total["their ms"]
    return int(too_few or too_slow)


if __name__ == "__main__":
    toolchain.run_main(lambda: main(sys.argv[1:]))
