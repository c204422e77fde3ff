"""Feeds Csmith programs and llvm-stress modules to the plugin, in search of crashes and hangs."""

import argparse
import itertools
import random
import re
import shlex
import shutil
import tempfile
import time
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from tools.compare import remarks, toolchain
from tools.compare.toolchain import Build, Command, Vectorizer
from tools.fuzz.jobs import forced_options

# Csmith's defaults make few loops that a vectorizer looks at twice.
_CSMITH = (
    "--no-volatiles --no-volatile-pointers --no-bitfields --no-unions --no-checksum --concise "
    "--max-funcs 4 --max-block-depth 3 --max-block-size 3 --max-expr-complexity 5 "
    "--max-array-dim 2 --max-array-len-per-dim 70"
).split()


@dataclass(frozen=True)
class Case:
    input: Path
    with_vectorizer: Command
    without_vectorizer: Command


def _csmith(seed: int, build: Build, folder: Path) -> Case:
    source = folder / f"csmith_{seed}.c"
    toolchain.run(["csmith", "--seed", str(seed), *_CSMITH, "-o", source], cwd=folder).require(
        "csmith failed"
    )
    # Without `static`, and without unrolling, the loops survive until the vectorizer runs.
    source.write_text(source.read_text().replace("static ", ""))
    flags: Command = ["-I/usr/include/csmith", "-fno-unroll-loops", "-c", source, "-o/dev/null"]
    plain = Build(build.target, toolchain.NO_VECTORIZER)
    return Case(source, [*build.command(), *flags], [*plain.command(), *flags])


def _stress(seed: int, build: Build, folder: Path) -> Case:
    """Skips the usual pipeline, which would tidy the odd IR away."""
    module = folder / f"stress_{seed}.ll"
    stress: Command = [
        toolchain.llvm_tool("llvm-stress"),
        f"-seed={seed}",
        f"-size={20 + seed % 10 * 20}",
    ]
    module.write_text(_count_loops(toolchain.run(stress).require("llvm-stress failed").stdout))
    opt: Command = [toolchain.llvm_tool("opt"), module, "-disable-output", *_opt_target(build)]
    plugin = build.vectorizer.plugin
    vectorize = (
        f"vplan-vectorize<{build.options.replace(',', ';')}>" if plugin else "loop-vectorize"
    )
    loading = [f"-load-pass-plugin={plugin}"] * bool(plugin)
    # Half the modules keep their vector instructions, which the plugin must refuse.
    passes = "mem2reg" if seed % 4 < 2 else "sroa,instsimplify,dse,adce,scalarizer<load-store>"
    command = [
        *opt,
        *loading,
        f"-passes={passes},{vectorize}",
        "-pass-remarks=vplan|loop-vectorize",
    ]
    return Case(module, [*toolchain.plugin_launcher(), *command], [*opt, f"-passes={passes}"])


def _opt_target(build: Build) -> list[str]:
    target = build.target
    if target.triple:
        features = {"sve2": "+sve2", "rvv": "+m,+f,+d,+v"}.get(target.name, "+neon")
        return [f"-mtriple={target.triple}", f"-mattr={features}"]
    return ["-mtriple=x86_64-linux-gnu", target.flags[0].replace("-march", "-mcpu")]


def _count_loops(module: str) -> str:
    """Gives each one-block loop a counter, and makes its pointer arguments advance with it.

    The loops of llvm-stress have no induction, and would all be refused at the first test.
    """
    lines: list[str] = []
    predecessors: list[str] = []
    label, first = "", 0
    for line in module.splitlines():
        words = line.replace(",", "").split()
        if words and words[0].endswith(":"):
            label, first = words[0][:-1], len(lines) + 1
            predecessors = words[4:]
        elif words[:2] == ["br", "i1"] and words[4] == f"%{label}":
            name = f"%{label}.count"
            incoming = (
                f"[ {f'{name}.next' if each == f'%{label}' else 0}, {each} ]"
                for each in predecessors
            )
            body = [re.sub(r"ptr %([012]),", rf"ptr {name}.at\1,", each) for each in lines[first:]]
            lines[first:] = [f"  {name} = phi i32 {', '.join(incoming)}"]
            lines += [
                f"  {name}.at{k} = getelementptr inbounds i{16 << k}, ptr %{k}, i32 {name}"
                for k in range(3)
            ]
            lines += body
            lines.append(f"  {name}.next = add i32 {name}, 1")
            lines.append(f"  {name}.more = icmp ult i32 {name}.next, %3")
            line = f"  br i1 {name}.more, label {words[4]}, label {words[6]}"
        lines.append(line)
    return "\n".join(lines) + "\n"


_SOURCES = {"csmith": _csmith, "stress": _stress}


def _try(
    source: str, seed: int, vectorizer: Vectorizer, args: argparse.Namespace
) -> tuple[bool, int]:
    """Whether the plugin survived, and how many loops it vectorized."""
    rng = random.Random(seed)
    target = rng.choice(args.target)
    forced = (
        forced_options(rng, target, rng.choice(("classic", "nest"))) if rng.random() < 0.75 else []
    )
    build = Build(target, vectorizer, toolchain.with_verification(*forced))
    with tempfile.TemporaryDirectory() as folder:
        case = _SOURCES[source](seed, build, Path(folder))
        result = toolchain.run(case.with_vectorizer, args.timeout)
        if result.ok:
            return True, sum(remark.vectorized for remark in remarks.parse(result.stderr))
        if not toolchain.run(case.without_vectorizer, args.timeout).ok:
            print(f"{source} {seed} is skipped: it fails with no vectorizer too")
            return True, 0
        args.out.mkdir(parents=True, exist_ok=True)
        kept = shutil.copy(case.input, args.out)
    command = shlex.join(str(kept if word == case.input else word) for word in case.with_vectorizer)
    print(
        f"FAILED {source} {seed} on {build}\n  {result.summary()}\n  reproduce: {command}",
        flush=True,
    )
    return False, 0


def main(argv: Sequence[str] | None = None) -> int:
    parser = argparse.ArgumentParser(prog="crashes", description=__doc__)
    toolchain.add_vectorizer_arguments(parser)
    add = parser.add_argument
    add("--source", choices=[*_SOURCES, "both"], default="both")
    add("--target", type=toolchain.parse_targets, default="sse2,v3,avx512,neon,sve2,rvv")
    add("--seed", type=int, default=random.randrange(10**9), help="the first (default: random)")
    add("--seconds", type=float, default=60, help="stop after this time (default: 60)")
    add("--inputs", type=toolchain.positive, help="stop after this many inputs instead")
    add("--timeout", type=float, default=60, help="seconds until a compiler counts as hung")
    add("--out", type=Path, default=toolchain.output_directory("fuzz"), help="where failures go")
    args = parser.parse_args(argv)

    vectorizer = toolchain.chosen_vectorizer(args)
    Build(args.target[0], vectorizer).require_working()
    sources = itertools.cycle(_SOURCES if args.source == "both" else [args.source])
    start = last_report = time.monotonic()
    vectorized = failed = 0
    for done, source in enumerate(sources, 1):
        survived, loops = _try(source, args.seed + done - 1, vectorizer, args)
        vectorized, failed, now = vectorized + loops, failed + (not survived), time.monotonic()
        finished = done == args.inputs if args.inputs else now - start >= args.seconds
        if finished or now - last_report >= 10:
            last_report = now
            print(
                f"[{now - start:4.0f} s] {done} inputs from seed {args.seed}, {vectorized} loops vectorized, {failed} failed",
                flush=True,
            )
        if finished:
            break
    return int(failed > 0)


if __name__ == "__main__":
    toolchain.run_main(main)
