"""Prints a row for vplan/target/x86/cpu_families.cc: measured on this processor, or by llvm-mca."""

import argparse
import re
import tempfile
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

from tools.bench import timing
from tools.compare import toolchain

# Independent copies of an instruction, which fill more than the longest latency.
_COPIES = 12
_ROUNDS = 8


@dataclass(frozen=True)
class Probe:
    """In `code`, {r} is a register that no other copy uses, and {at} an offset of its own.

    %rdi points to zeroed memory, vector register 14 holds ones as floats, 15 is zero, and
    `lines` holds indices a cache line apart.
    """

    field: str
    code: str
    needs: str = "avx2"
    per_cycle: bool = False
    units: int = 1
    modelled: bool = True  # llvm-mca knows nothing of microcode or of the front end.

    def body(self) -> list[str]:
        return [
            line.format(r=copy, at=32 * copy)
            for copy in range(_COPIES)
            for line in self.code.split("; ")
        ]

    def figure(self, cycles_per_body: float) -> float:
        cycles = cycles_per_body / _COPIES / self.units
        return 1 / cycles if self.per_cycle else cycles


PROBES = (
    Probe("issue_width", "nop", per_cycle=True, modelled=False),
    Probe("vector_ports", "vpaddd %ymm14, %ymm15, %ymm{r}", per_cycle=True),
    Probe("wide_vector_ports", "vpaddd %zmm14, %zmm15, %zmm{r}", "avx512f", per_cycle=True, modelled=False),
    Probe("shuffle_ports", "vpermd %ymm14, %ymm15, %ymm{r}", per_cycle=True),
    Probe("load", "vmovups {at}(%rdi), %ymm{r}"),
    Probe("store", "vmovups %ymm15, {at}(%rdi)"),
    Probe("masked_store", "vpmaskmovd %ymm15, %ymm12, {at}(%rdi)"),
    # The price is per lane, and one more for the start.
    Probe(
        "gather",
        "vpxor %xmm{r}, %xmm{r}, %xmm{r}; vmovdqa %ymm12, %ymm13; "
        "vmovdqu lines(%rip), %ymm15; vpgatherdd %ymm13, {at}(%rdi,%ymm15,4), %ymm{r}",
        units=9, modelled=False,
    ),
    Probe(
        "scatter",
        "kxnorw %k0, %k0, %k1; vmovdqu32 lines(%rip), %zmm13; vpscatterdd %zmm15, {at}(%rdi,%zmm13,4) {{%k1}}",
        "avx512f",
        units=17, modelled=False,
    ),
    Probe("float_division", "vdivps %ymm14, %ymm14, %ymm{r}", units=2),
    Probe("integer_division", "movl $123456789, %eax; xorl %edx, %edx; divl %ecx"),
    Probe("float_latency", "vmulps %ymm14, %ymm0, %ymm0"),
    Probe("split_store", "vmovups %zmm15, 16+2*{at}(%rdi)", "avx512f", modelled=False),
)


def _binary(name: str, instruction: str, needs: str = "avx2", register: str = "ymm") -> Probe:
    return Probe(name, f"{instruction} %{register}14, %{register}15, %{register}{{r}}", needs)


# One for each `instruction` in vplan/target/x86/forms.cc, under that name.
FORMS = (
    _binary("psadbw", "vpsadbw"),
    _binary("vpdpbusd", "vpdpbusd", "avx512_vnni"),
    _binary("pmaddubsw", "vpmaddubsw"),
    _binary("(maddw|dpwss)d", "vpmaddwd"),
    Probe("compress", "vcompressps %ymm14, %ymm{r} {{%k1}} {{z}}", "avx512vl"),
    Probe("vpcompress", "vpcompressb %ymm14, %ymm{r} {{%k1}} {{z}}", "avx512_vbmi2"),
    Probe("expand", "vexpandps %ymm14, %ymm{r} {{%k1}} {{z}}", "avx512vl"),
    Probe("vpexpand", "vpexpandb %ymm14, %ymm{r} {{%k1}} {{z}}", "avx512_vbmi2"),
    _binary("shuf|perm", "vpermd"),
    Probe("bsf|tzcnt", "tzcntl %ecx, %eax"),
    Probe("vmovdqu64", "vmovdqu64 2*{at}(%rdi), %zmm{r}", "avx512f"),
    Probe("vmovdqu", "vmovdqu {at}(%rdi), %ymm{r}"),
    Probe("mov[dqz]", "vmovdqu {at}(%rdi), %xmm{r}"),
    Probe("unpck|shufp", "vunpcklps %ymm14, %ymm15, %ymm{r}"),
    Probe("psrl|and", "vpsrld $8, %ymm14, %ymm{r}"),
    _binary("pack", "vpackssdw", register="xmm"),
    Probe("kmov", "kmovw %ecx, %k2", "avx512f"),
    Probe("popcnt", "popcntl %ecx, %eax"),
    _binary("pshufb", "vpshufb", register="xmm"),
    _binary("vpshufb", "vpshufb"),
    _binary("vperm(d|ps)", "vpermd"),
    _binary("vpermw", "vpermw", "avx512bw"),
    _binary("vpermb", "vpermb", "avx512vbmi"),
    _binary("vperm(q|pd)", "vpermq", "avx512f", "zmm"),
)

# Every x86-64 processor since 2012 multiplies in three cycles, so this chain is the clock.
_CLOCK = Probe("clock", "imulq %rax, %rax", units=3)

_PROLOGUE = """
vzeroall
vpcmpeqd %ymm12, %ymm12, %ymm12
vpslld $25, %ymm12, %ymm14
vpsrld $2, %ymm14, %ymm14
movl $7, %ecx
"""

# The clock's speed follows the load, so the two take turns.
_MAIN = r"""
#include <stdio.h>
#include <time.h>
void clock_chain(void*, long), probe(void*, long);
const int lines[] = {0, 16, 32, 48, 64, 80, 96, 112, 128, 144, 160, 176, 192, 208, 224, 240};
static double seconds(void (*run)(void*, long)) {
  static _Alignas(64) char memory[4096];
  struct timespec a, b;
  clock_gettime(CLOCK_MONOTONIC, &a);
  run(memory, 500);
  clock_gettime(CLOCK_MONOTONIC, &b);
  return (b.tv_sec - a.tv_sec) + (b.tv_nsec - a.tv_nsec) * 1e-9;
}
int main(void) {
  double best_clock = 1, best_probe = 1;
  for (int batch = 0; batch < 1000; batch++) {
    double clock = seconds(clock_chain), taken = seconds(probe);
    if (clock < best_clock) best_clock = clock;
    if (taken < best_probe) best_probe = taken;
  }
  printf("%f\n", best_probe / best_clock);
}
"""


def _function(name: str, probe: Probe) -> str:
    body = "\n".join(probe.body() * _ROUNDS)
    return f".globl {name}\n{name}:{_PROLOGUE}.p2align 6\n1:\n{body}\ndecq %rsi\njnz 1b\nvzeroupper\nret\n"


def measure(probe: Probe, work: Path) -> float | None:
    """None if this processor lacks the instruction."""
    if probe.needs not in Path("/proc/cpuinfo").read_text().split():
        return None
    (work / "main.c").write_text(_MAIN)
    (work / "probe.s").write_text(_function("clock_chain", _CLOCK) + _function("probe", probe))
    sources = [work / "main.c", work / "probe.s"]
    toolchain.build_program(toolchain.TARGETS["native"], sources, work / "probe", [])
    ratio = float(toolchain.run([work / "probe"]).require(f"cannot time {probe.field}").stdout)
    return probe.figure(ratio * _COPIES * _CLOCK.units)


def model(probe: Probe, cpu: str, work: Path) -> float | None:
    """None if LLVM's model of `cpu` cannot tell."""
    if not probe.modelled:
        return None
    (work / "probe.s").write_text("\n".join(probe.body()) + "\n")
    mca: list[str | Path] = [toolchain.llvm_tool("llvm-mca"), "-mtriple=x86_64", f"-mcpu={cpu}"]
    result = toolchain.run([*mca, "-iterations=100", work / "probe.s"])
    if "is not a recognized processor" in result.stderr:
        raise toolchain.ToolError(f"llvm-mca does not know the processor '{cpu}'")
    found = re.search(r"Total Cycles:\s+(\d+)", result.stdout)
    return probe.figure(int(found[1]) / 100) if found else None


def row(source: str, cpu: str, figures: Mapping[Probe, float | None]) -> str:
    """A figure that is None keeps its default."""
    known = {probe: f"{figure:.2g}" for probe, figure in figures.items() if figure is not None}
    fields = [f".{probe.field} = {known[probe]}" for probe in PROBES if probe in known]
    forms = [f'{{"{probe.field}", {known[probe]}}}' for probe in FORMS if probe in known]
    fields.append(".forms = {{" + ", ".join(forms) + "}}")
    return f'// {source}\n{{"{cpu}",\n {{' + ",\n  ".join(fields) + "}},"


def _host_cpu() -> str:
    """LLVM's name for this processor."""
    version = toolchain.run([toolchain.llvm_tool("llc"), "--version"]).require("cannot run llc")
    found = re.search(r"Host CPU: (\S+)", version.stdout)
    if not found:
        raise toolchain.ToolError("llc does not name this processor")
    return found[1]


def main(argv: Sequence[str] | None = None) -> int:
    parser = argparse.ArgumentParser(prog="operations", description=__doc__)
    parser.add_argument("--cpu", help="ask llvm-mca about this processor, such as znver3")
    args = parser.parse_args(argv)

    with tempfile.TemporaryDirectory() as name:
        work = Path(name)
        figures = {
            probe: model(probe, args.cpu, work) if args.cpu else measure(probe, work)
            for probe in (*PROBES, *FORMS)
        }
    if args.cpu:
        print(row(f"Estimated by llvm-mca's model of {args.cpu}.", args.cpu, figures))
    else:
        print(row(f"Measured on {timing.cpu_name()}.", _host_cpu(), figures))
    return 0


if __name__ == "__main__":
    toolchain.run_main(main)
