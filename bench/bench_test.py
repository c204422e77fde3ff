"""Runs the benchmark on tiny workloads, with clang in the plugin's place."""

import contextlib
import io
import json
import tempfile
import unittest
from pathlib import Path
from unittest import mock

from bench import builder, main, report, workload
from bench.results import Figures, Row
from tools.compare import toolchain

# The order of this sum, and so its rounding, follows the vector width.
SUM = """// flags: -ffast-math
// simd: -DBIAS=1
#include "bench/host/workload.h"
#ifndef BIAS
#define BIAS 0
#endif
static float* samples;
SETUP() { samples = music(4096, 1); }
STEP(first) { output(samples, 4); }
STEP(sum) {
  float sum = BIAS;
  for (int i = 0; i < 4096; i++) sum += samples[i];
  output(&sum, sizeof sum);
}
"""


class RunTest(unittest.TestCase):
    def setUp(self):
        self.folder = Path(self.enterContext(tempfile.TemporaryDirectory(suffix=" a,b")))

    def run_bench(self, text, *arguments):
        source = self.folder / "tiny.c"
        source.write_text(text)
        common = ["--use-clang", "--march=x86-64", f"--out={self.folder}", str(source)]
        with contextlib.redirect_stdout(io.StringIO()) as output:
            with contextlib.redirect_stderr(io.StringIO()):
                code = main.main([*common, *arguments])
        return code, output.getvalue()

    def record(self):
        return json.loads((self.folder / "results.json").read_text())

    def test_times_three_builds_and_lets_the_simd_one_differ(self):
        with mock.patch.object(main, "_TIMING_PROCESSES", 1):
            code, output = self.run_bench(SUM, "--steps", "--opt=O2")
        self.assertEqual(code, 0)
        self.assertEqual(output, (self.folder / "results.md").read_text())
        self.assertIn("`-O2 -march=x86-64`", output)
        self.assertRegex(output, r"`tiny` first .* same \|\n\| `tiny` sum .* differs \|")
        self.assertEqual(self.record()["means"]["Code size"], 1)
        builds = self.record()["workloads"][0]["builds"]
        self.assertEqual(list(builds), ["clang", "vplan", "simd"])
        for figures in builds.values():
            self.assertEqual(list(figures["nanoseconds"]), ["first", "sum"])
            self.assertGreater(figures["compile_seconds"], 0)

    def test_a_wrong_output_names_its_step_and_is_not_timed(self):
        code, output = self.run_bench(SUM, "--options=force-vf=2,force-uf=1", "--repeat=1")
        self.assertEqual(code, 1)
        self.assertIn("`tiny`, vplan: its output is not clang's in sum\n", output)
        self.assertEqual(self.record()["means"], {})

    def test_a_step_that_proves_nothing_or_crashes_is_a_fault(self):
        for body, fault in {
            "": "fails in bad: .*gave no output",
            "static int calls; calls++; output(&calls, 4);": "fails in bad: .*output changes",
            "__builtin_trap();": "fails in bad: Illegal instruction",
            "undeclared;": "does not compile: .*undeclared",
        }.items():
            with self.subTest(body):
                text = f'#include "bench/host/workload.h"\nSETUP() {{}}\nSTEP(bad) {{ {body} }}\n'
                code, output = self.run_bench(text, "--check-only")
                self.assertEqual(code, 1)
                self.assertRegex(output, f"`tiny`, vplan: {fault}")

    def test_a_kept_build_runs_under_a_profiler(self):
        kept = self.folder / "kept"
        _, output = self.run_bench(SUM, "--check-only", f"--keep={kept}")
        self.assertNotIn("Speed", output)
        command = [kept / "host", "repeat", kept / "tiny.vplan.so"]
        self.assertTrue(toolchain.run([*command, "sum"]).ok)
        self.assertIn("no such step", toolchain.run([*command, "other"]).stderr)

    def test_bad_set_up_is_named(self):
        for text, argument, message in [
            ("// packages: vplan-absent\n", "--steps", "apt-get install vplan-absent$"),
            (SUM, "--only=other", "no workload matches 'other'; there are: tiny"),
            (SUM, "--only=(", "--only: "),
            (SUM, "--march=abacus", "clang refuses -march=abacus"),
            (SUM, "absent.c", "no workload at absent.c"),
        ]:
            with self.subTest(argument), self.assertRaisesRegex(toolchain.ToolError, message):
                self.run_bench(text, argument)

    def test_the_simd_build_has_at_least_avx2(self):
        self.assertEqual(builder.simd_march("x86-64"), "x86-64-v3")
        self.assertEqual(builder.simd_march("znver5"), "znver5")


class ReportTest(unittest.TestCase):
    def test_means_are_geometric_over_steps_and_then_over_workloads(self):
        def figures(seconds, size, **nanoseconds):
            return Figures(seconds, size, nanoseconds=nanoseconds)

        with_simd = {
            "clang": figures(1, 100, x=8, y=8),
            "vplan": figures(4, 100, x=1, y=4),
            "simd": figures(9, 900, x=1, y=1),
        }
        without = {"clang": figures(2, 100, z=5), "vplan": figures(2, 225, z=5)}
        table = report.workload_table([Row("a", with_simd), Row("b", without)])
        cells = [[cell.strip() for cell in line.split("|")[1:-1]] for line in table.splitlines()]
        self.assertEqual(
            cells[2:],
            [
                ["**Geometric mean**", "2.00", "8.00", "0.50", "2.00", "1.50"],
                ["`a`", "4.00", "8.00", "0.50", "4.00", "1.00"],
                ["`b`", "1.00", "", "", "1.00", "2.25"],
            ],
        )


class WorkloadsTest(unittest.TestCase):
    def test_the_bench_group_holds_the_packages_that_they_name(self):
        lines = (toolchain.ROOT / "tools/build/packages.txt").read_text().splitlines()
        group = {name for line in lines if line.startswith("bench ") for name in line.split()[1:]}
        workloads = workload.find([workload.WORKLOADS], "")
        self.assertEqual(group, {name for each in workloads for name in each.header("packages")})


if __name__ == "__main__":
    unittest.main()
