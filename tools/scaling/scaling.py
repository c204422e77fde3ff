"""Measures how the vectorizer's time and memory grow with its input.

Each series grows tenfold twice. It fails if a loop stays scalar, or if a step costs more than 15
times the one before. The cost of starting vplan-opt is taken off. Time also shows when a plan
outgrows the caches; a count of instructions does not, and is the same on a busy machine.
"""

import argparse
import json
import os
import subprocess
import sys
import tempfile
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

MOST_GROWTH = 15
# Less than this is noise, and counts as this.
LEAST_WORK = 0.02
LEAST_MEBIBYTES = 4.0


def loop(name: str, entry: str, after: str, body: list[str]) -> list[str]:
    """A loop over %n, whose `body` counts with %NAME.i and may add blocks."""
    return [
        f"{name}:",
        f"%{name}.i = phi i64 [ 0, %{entry} ], [ %{name}.next, %{name}.latch ]",
        *body,
        f"br label %{name}.latch",
        f"{name}.latch:",
        f"%{name}.next = add nuw nsw i64 %{name}.i, 1",
        f"%{name}.done = icmp eq i64 %{name}.next, %n",
        f"br i1 %{name}.done, label %{after}, label %{name}",
    ]


def function(blocks: list[str]) -> str:
    return "\n".join(
        [
            'target triple = "x86_64-pc-linux-gnu"',
            "define void @f(ptr noalias %in, ptr noalias %out, ptr %p, ptr %q, i64 %n) #0 {",
            "entry:",
            "br label %l0",
            *blocks,
            "exit:",
            "ret void",
            "}",
            'attributes #0 = { "target-cpu"="x86-64-v3" }',
        ]
    )


def around(steps: list[str], last: int) -> str:
    """One loop that loads %v0, runs `steps` and stores %vLAST."""
    body = [
        "%from = getelementptr inbounds i32, ptr %in, i64 %l0.i",
        "%to = getelementptr inbounds i32, ptr %out, i64 %l0.i",
        "%v0 = load i32, ptr %from",
        *steps,
        f"store i32 %v{last}, ptr %to",
    ]
    return function(loop("l0", "entry", "exit", body))


def arithmetic(instructions: int) -> str:
    opcodes = ["add", "xor", "mul", "sub"]
    steps = [
        f"%v{k + 1} = {opcodes[k % 4]} i32 %v{k}, %v{max(k - 2, 0)}" for k in range(instructions)
    ]
    steps[1] = "%v2 = lshr i32 %v1, 3"
    return around(steps, instructions)


def accesses(instructions: int) -> str:
    """Loads from some rows of a table, and stores to those of another."""
    steps = []
    for k in range(instructions // 5):
        steps += [
            f"%a{k} = getelementptr inbounds i32, ptr %from, i64 {4100 * (k + 1)}",
            f"%x{k} = load i32, ptr %a{k}",
            f"%v{k + 1} = add i32 %v{k}, %x{k}",
            f"%b{k} = getelementptr inbounds i32, ptr %to, i64 {4100 * (k + 1)}",
            f"store i32 %v{k + 1}, ptr %b{k}",
        ]
    return around(steps, instructions // 5)


def branches(instructions: int) -> str:
    steps = ["br label %join0", "join0:"]
    for k in range(instructions // 5):
        steps += [
            f"%c{k} = icmp sgt i32 %v{k}, {k}",
            f"br i1 %c{k}, label %then{k}, label %join{k + 1}",
            f"then{k}:",
            f"%x{k} = xor i32 %v{k}, {7 * k + 1}",
            f"br label %join{k + 1}",
            f"join{k + 1}:",
            f"%v{k + 1} = phi i32 [ %x{k}, %then{k} ], [ %v{k}, %join{k} ]",
        ]
    return around(steps, instructions // 5)


def conditional_stores(instructions: int) -> str:
    steps = []
    for k in range(instructions // 6):
        steps += [
            f"%c{k} = icmp sgt i32 %v{k}, {k}",
            f"%v{k + 1} = xor i32 %v{k}, {7 * k + 1}",
            f"br i1 %c{k}, label %then{k}, label %join{k}",
            f"then{k}:",
            f"%b{k} = getelementptr inbounds i32, ptr %to, i64 {4100 * (k + 1)}",
            f"store i32 %v{k}, ptr %b{k}",
            f"br label %join{k}",
            f"join{k}:",
        ]
    return around(steps, instructions // 6)


def reductions(instructions: int) -> str:
    phis, sums, results = [], [], []
    for k in range(instructions // 3):
        phis.append(f"%s{k} = phi i32 [ 0, %entry ], [ %t{k}, %l0.latch ]")
        sums += [f"%x{k} = xor i32 %v, {k + 1}", f"%t{k} = add i32 %s{k}, %x{k}"]
        results += [f"%r{k} = getelementptr i32, ptr %out, i64 {k}", f"store i32 %t{k}, ptr %r{k}"]
    load = ["%from = getelementptr inbounds i32, ptr %in, i64 %l0.i", "%v = load i32, ptr %from"]
    blocks = loop("l0", "entry", "after", phis + load + sums)
    return function([*blocks, "after:", *results, "br label %exit"])


def loops(count: int) -> str:
    """Loops in a row, each of which needs a guard."""
    blocks = []
    for k in range(count):
        body = [
            f"%from{k} = getelementptr inbounds i32, ptr %p, i64 %l{k}.i",
            f"%x{k} = load i32, ptr %from{k}",
            f"%y{k} = add i32 %x{k}, {k + 1}",
            f"%to{k} = getelementptr inbounds i32, ptr %q, i64 %l{k}.i",
            f"store i32 %y{k}, ptr %to{k}",
        ]
        entry = f"l{k - 1}.latch" if k else "entry"
        blocks += loop(f"l{k}", entry, f"l{k + 1}" if k + 1 < count else "exit", body)
    return function(blocks)


SERIES: dict[str, tuple[Callable[[int], str], list[int]]] = {
    "arithmetic": (arithmetic, [100, 1_000, 10_000]),
    "accesses": (accesses, [100, 1_000, 10_000]),
    "branches": (branches, [100, 1_000, 10_000]),
    "stores": (conditional_stores, [100, 1_000, 10_000]),
    "reductions": (reductions, [100, 1_000, 10_000]),
    "loops": (loops, [10, 100, 1_000]),
}


@dataclass
class Cost:
    work: float  # Seconds, or billions of instructions.
    mebibytes: float
    causes: list[str]


def count_instructions(command: list[str], directory: str) -> int:
    counts = Path(directory, "counts")
    valgrind = ["valgrind", "--tool=cachegrind", "--cache-sim=no"]
    subprocess.run(
        [*valgrind, f"--cachegrind-out-file={counts}", *command], check=True, capture_output=True
    )
    return int(counts.read_text().rpartition("summary:")[2])


@dataclass
class Meter:
    vplan_opt: str
    runs: int
    counts_instructions: bool

    def measure(self, ir: str) -> Cost:
        """The least work and peak memory of some runs."""
        usages = []
        with tempfile.TemporaryDirectory() as directory:
            source, report = Path(directory, "input.ll"), Path(directory, "report.json")
            source.write_text(ir)
            command = [self.vplan_opt, str(source), "--format=json", "-o", str(report)]
            for _ in range(self.runs):
                process = subprocess.Popen(command)
                _, status, usage = os.wait4(process.pid, 0)
                process.returncode = os.waitstatus_to_exitcode(status)
                if process.returncode != 0:
                    sys.exit("scaling: vplan-opt failed")
                usages.append(usage)
            causes = [cause["cause"] for cause in json.loads(report.read_text())["causes"]]
            if self.counts_instructions:
                work = count_instructions(command, directory) / 1e9
            else:
                work = min(usage.ru_utime + usage.ru_stime for usage in usages)
        return Cost(work, min(usage.ru_maxrss for usage in usages) / 1024, causes)


def run_series(name: str, meter: Meter, start: Cost) -> bool:
    generate, sizes = SERIES[name]
    unit, label = ("G", "instructions") if meter.counts_instructions else ("s", "time")
    passed = True
    before = None
    for size in sizes:
        cost = meter.measure(generate(size))
        work, mebibytes = cost.work - start.work, cost.mebibytes - start.mebibytes
        line = f"{name:12}{size:7}{work:9.3f} {unit}{mebibytes:8.1f} MiB"
        problems = [f"not vectorized: {cause}" for cause in cost.causes]
        if before:
            growth = (work / before[0], mebibytes / before[1])
            line += f"   {label} x{growth[0]:<5.1f} memory x{growth[1]:<5.1f}"
            if max(growth) > MOST_GROWTH:
                problems.append("grows too fast")
        print(line, *problems, flush=True)
        passed &= not problems
        before = (max(work, LEAST_WORK), max(mebibytes, LEAST_MEBIBYTES))
    return passed


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--vplan-opt", required=True)
    parser.add_argument("--series", action="append", choices=SERIES, help="default: all")
    parser.add_argument("--runs", type=int, default=5)
    parser.add_argument(
        "--instructions", action="store_true", help="count them with valgrind, in place of time"
    )
    args = parser.parse_args()

    # `bazel run` gives a path in the runfiles, and starts in the caller's directory.
    in_runfiles = Path(__file__).absolute().parents[2] / args.vplan_opt
    vplan_opt = str(in_runfiles if in_runfiles.is_file() else Path(args.vplan_opt))
    meter = Meter(vplan_opt, args.runs, args.instructions)
    start = meter.measure(loops(1))
    results = [run_series(name, meter, start) for name in args.series or SERIES]
    sys.exit(0 if all(results) else 1)


if __name__ == "__main__":
    main()
