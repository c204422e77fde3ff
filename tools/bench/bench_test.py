"""Runs the measuring tools with clang in the plugin's place."""

import contextlib
import io
import json
import re
import tempfile
import unittest
from pathlib import Path
from xml.etree import ElementTree

from testdata.execution.differential import KERNELS
from tools.bench import bench, candidates, operations, report, timing
from tools.compare import toolchain

SAXPY = KERNELS / "saxpy_may_alias.c"


class BenchTest(unittest.TestCase):
    def setUp(self):
        self.out = Path(self.enterContext(tempfile.TemporaryDirectory()))

    def call(self, main, *arguments):
        with contextlib.redirect_stdout(io.StringIO()) as output:
            code = main(["--use-clang", "--target=sse2", *map(str, arguments)])
        return code, output.getvalue()

    def test_writes_a_table_json_and_a_chart(self):
        code, _ = self.call(bench.main, SAXPY, "--gcc=none", "--megabytes=2", f"--out={self.out}")
        self.assertEqual(code, 0)
        (kernel,) = json.loads((self.out / "results.json").read_text())["kernels"]
        self.assertEqual(kernel["vectorized"], {"scalar": False, "clang": True, "vplan": True})
        self.assertAlmostEqual(kernel["n"]["memory"] * 8, 2 << 20, delta=8 * 420)
        times = kernel["nanoseconds"]
        self.assertGreater(times["memory"]["scalar"], 100 * times["short"]["scalar"])
        self.assertIn("| saxpy_may_alias |", (self.out / "results.md").read_text())
        self.assertIn(
            "× vplan", "".join(ElementTree.parse(self.out / "chart.svg").getroot().itertext())
        )

    def test_a_wrong_build_is_not_timed(self):
        wrong = self.out / "wrong.c"
        wrong.write_text(
            SAXPY.read_text().replace(
                "return 0;", "\n#ifdef __OPTIMIZE__\nreturn 1;\n#endif\nreturn 0;"
            )
        )
        code, output = self.call(bench.main, wrong, "--gcc=none", f"--out={self.out}")
        self.assertEqual(code, 1)
        self.assertIn("vplan: wrong: n=0", output)
        self.assertEqual(
            json.loads((self.out / "results.json").read_text())["kernels"][0]["nanoseconds"], {}
        )

    def test_a_wrong_peer_counts_as_scalar(self):
        row = report.Row("k", "core", "", nanoseconds={"s": {"scalar": 12, "gcc": 24, "vplan": 3}})
        self.assertEqual(row.speedup("s", "vplan", "clang", "gcc"), 4)

    def test_a_slow_kernel_gets_a_smaller_memory_size(self):
        self.assertLess(timing.Timing(4099, 4099, [3e7]).memory_bound_size(128), 41000)

    def test_candidates_are_timed(self):
        results = self.out / "times.json"
        code, output = self.call(candidates.main, SAXPY, "--vf=2,8", "--uf=1", f"--json={results}")
        self.assertEqual(code, 0)
        self.assertEqual(
            set(json.loads(results.read_text())["saxpy_may_alias"]),
            {"choice", "scalar", "force-vf=2,force-uf=1", "force-vf=8,force-uf=1"},
        )
        self.assertIn("of 1 kernels", output)

    def test_no_matching_kernel_is_an_error(self):
        with self.assertRaisesRegex(toolchain.ToolError, "no kernel matches"):
            self.call(bench.main, "--only=^nothing$")


class OperationsTest(unittest.TestCase):
    def figures(self, *arguments):
        with contextlib.redirect_stdout(io.StringIO()) as output:
            self.assertEqual(operations.main(arguments), 0)
        fields = re.findall(r"\.(\w+) = ([\d.]+)", output.getvalue())
        return dict(fields + re.findall(r'\{"([^"]+)", ([\d.]+)\}', output.getvalue()))

    def test_asks_llvm_mca_only_what_it_models(self):
        figures = self.figures("--cpu=znver3")
        self.assertEqual(figures["float_latency"], "3")
        self.assertEqual(figures["pmaddubsw"], "0.5")
        self.assertNotIn("gather", figures)

    def test_names_an_unknown_processor(self):
        with self.assertRaisesRegex(toolchain.ToolError, "abacus"):
            operations.main(["--cpu=abacus"])

    def test_runs_every_probe_that_the_host_has(self):
        flags = Path("/proc/cpuinfo").read_text().split()
        wanted = {
            probe.field for probe in (*operations.PROBES, *operations.FORMS) if probe.needs in flags
        }
        self.assertEqual(set(self.figures()), wanted)


if __name__ == "__main__":
    unittest.main()
