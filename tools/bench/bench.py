"""Races the plugin against scalar code, clang and GCC. Each build is checked before it is timed."""

import argparse
import json
import shutil
import tempfile
from collections.abc import Sequence
from dataclasses import asdict
from pathlib import Path

from testdata.execution import differential
from testdata.execution.differential import Verdict
from tools.bench import report, timing
from tools.bench.report import CLANG, GCC, SCALAR, VPLAN, Row
from tools.bench.timing import SIZES, Bench, Built
from tools.compare import toolchain

_MEMORY = "memory"
_SCALAR_CLANG = toolchain.Vectorizer(SCALAR, ("-fno-vectorize", "-fno-slp-vectorize"))
_CONDA_GCC = "~/.cache/gcc16/bin/x86_64-conda-linux-gnu-gcc"
_GET_GCC = "micromamba create -y -p ~/.cache/gcc16 -c conda-forge gcc_impl_linux-64=16"


def _find_gcc(name: str | None) -> Path | None:
    if name == "none":
        return None
    for candidate in [name] if name else ["gcc-16", str(Path(_CONDA_GCC).expanduser())]:
        if found := shutil.which(candidate):
            return Path(found)
    if name:
        raise toolchain.ToolError(f"no GCC at {name}")
    print(f"GCC 16 is missing, so clang is the only peer. To install it: {_GET_GCC}")
    return None


def _race(bench: Bench, source: Path, gcc: Path | None, args: argparse.Namespace) -> Row:
    row = Row(
        source.stem, differential.header(source, "tier"), differential.header(source, "capability")
    )
    attempts = {
        SCALAR: bench.build(source, SCALAR, _SCALAR_CLANG),
        CLANG: bench.build(source, CLANG, toolchain.CLANG),
        VPLAN: bench.build(source, VPLAN, toolchain.chosen_vectorizer(args), args.options),
        **({GCC: bench.build_with_gcc(source, gcc)} if gcc else {}),
    }
    sound: dict[str, Built] = {}
    for name, built in attempts.items():
        row.vectorized[name] = isinstance(built, Built) and built.vectorized
        verdict = built if isinstance(built, Verdict) else bench.check(source, built)
        if isinstance(built, Built) and not verdict.failed:
            sound[name] = built
        else:
            row.faults[name] = str(verdict)
    if SCALAR not in sound:
        return row
    builds = list(sound.values())
    for size in args.sizes:
        n = SIZES.get(size) or bench.time(builds, SIZES["cached"]).memory_bound_size(args.megabytes)
        row.n[size] = n
        row.nanoseconds[size] = dict(zip(sound, bench.time(builds, n).nanoseconds))
    return row


def _write(
    rows: Sequence[Row], peers: Sequence[str], gcc: Path | None, args: argparse.Namespace
) -> None:
    compilers = [toolchain.llvm_tool("clang"), *filter(None, [gcc])]
    versions = [toolchain.run([each, "--version"]).stdout.partition("\n")[0] for each in compilers]
    machine = f"{timing.cpu_name()}, {toolchain.TARGETS[args.target].flags[0]}"
    args.out.mkdir(parents=True, exist_ok=True)
    record = {
        "machine": machine,
        "compilers": versions,
        "options": args.options,
        "kernels": [asdict(row) for row in rows],
    }
    (args.out / "results.json").write_text(json.dumps(record, indent=1) + "\n")
    timed = [row for row in rows if row.nanoseconds]
    if not timed:
        return
    summary = "\n".join(report.summary_table(timed, size, peers) for size in args.sizes)
    details = "\n".join(report.kernel_table(timed, size, peers) for size in args.sizes)
    (args.out / "results.md").write_text(
        f"# Benchmark\n\n{machine}. {'; '.join(versions)}.\n\n"
        f"## The plugin's speed-up, as a geometric mean\n\n{summary}\n"
        f"## Speed-up over scalar code (v: a loop was vectorized)\n\n{details}"
    )
    size = "cached" if "cached" in args.sizes else args.sizes[0]
    title = f"Speed-up over scalar code, {size} size: {machine}"
    (args.out / "chart.svg").write_text(report.chart(timed, size, peers, title))
    print(f"\n{summary}\nWrote results.md, results.json and chart.svg to {args.out}")


def _parse_sizes(names: str) -> list[str]:
    if not set(names.split(",")) <= {*SIZES, _MEMORY}:
        raise argparse.ArgumentTypeError(f"choose from {', '.join([*SIZES, _MEMORY])}")
    return names.split(",")


def main(argv: Sequence[str] | None = None) -> int:
    parser = argparse.ArgumentParser(prog="bench", description=__doc__)
    timing.add_kernel_arguments(parser)
    add = parser.add_argument
    add(
        "--sizes",
        type=_parse_sizes,
        default=",".join([*SIZES, _MEMORY]),
        help="default: %(default)s",
    )
    add(
        "--megabytes",
        type=toolchain.positive,
        default=128,
        help="of buffers at the memory size (default: 128)",
    )
    add("--options", default="", help="the plugin's options")
    add("--gcc", help="the GCC to race, or `none` (default: GCC 16, if it is installed)")
    add(
        "--out", type=Path, default=toolchain.output_directory("bench"), help="default: %(default)s"
    )
    args = parser.parse_args(argv)

    kernels, gcc, target = (
        timing.chosen_kernels(args),
        _find_gcc(args.gcc),
        toolchain.TARGETS[args.target],
    )
    toolchain.Build(target, toolchain.chosen_vectorizer(args), args.options).require_working()
    peers = [CLANG, GCC] if gcc else [CLANG]
    print(
        f"{'Speed-up over scalar code/the best peer':44}"
        + "".join(f"{size:>14}" for size in args.sizes)
    )
    rows = []
    with tempfile.TemporaryDirectory() as work:
        bench = Bench(target, Path(work))
        for number, source in enumerate(kernels, 1):
            row = _race(bench, source, gcc, args)
            rows.append(row)
            cells = (
                f"{row.speedup(size, VPLAN, SCALAR):.2f}/{row.speedup(size, VPLAN, *peers):.2f}"
                for size in row.nanoseconds
            )
            label = f"[{number}/{len(kernels)}] {row.name}{' v' * row.vectorized[VPLAN]}"
            print(f"{label:44}" + "".join(f"{cell:>14}" for cell in cells), flush=True)
            for name, fault in row.faults.items():
                print(f"    {name}: {fault}")
    _write(rows, peers, gcc, args)
    return int(any(row.faults.keys() & {SCALAR, VPLAN} for row in rows))


if __name__ == "__main__":
    toolchain.run_main(main)
