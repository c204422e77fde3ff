import contextlib
import io
import tempfile
import unittest
from pathlib import Path

from tools.compare import compare, remarks, toolchain

STDERR = """\
a.c:3:5: remark: vectorized loop (VF 8, UF 2, runs if a, b; c) [-Rpass=vplan]
a.c:7:1: remark: vectorized loop (outer loop, VF vscale x 4, UF 1, tail (masked)) [-Rpass=vplan]
a.c:9:2: remark: loop not vectorized: the store to 'out[i]' (13:14) is 2 apart [-Rpass-missed=vplan]
a.c:11:2: warning: unrelated
b.c:1:1: remark: vectorized loop (vectorization width: 4, interleaved count: 3) [-Rpass=loop-vectorize]
"""

SOURCE = """\
void add(int* restrict a, const int* b, int n) {
  for (int i = 0; i < n; i++) a[i] += b[i] * FACTOR;
}
"""


class RemarksTest(unittest.TestCase):
    def test_parse(self):
        inner, outer, refused, clangs = remarks.parse(STDERR)
        self.assertEqual((str(inner.position), inner.factors), ("a.c:3:5", (8, 2)))
        self.assertFalse(inner.outer or inner.scalable)
        self.assertTrue(outer.outer and outer.scalable)
        self.assertEqual((outer.factors, clangs.factors), ((4, 1), (4, 3)))
        self.assertFalse(refused.vectorized)
        self.assertEqual(refused.kind, "the store to '_' is N apart")


class CompareTest(unittest.TestCase):
    def compare(self, *arguments):
        source = Path(self.enterContext(tempfile.TemporaryDirectory())) / "add.c"
        source.write_text(SOURCE)
        with contextlib.redirect_stdout(io.StringIO()) as output:
            code = compare.main(["--use-clang", "--min-share=1", str(source), *arguments])
        return code, output.getvalue()

    def test_equal_vectorizers(self):
        code, output = self.compare("--", "-DFACTOR=3")
        self.assertEqual(code, 0)
        self.assertRegex(
            output, r"Total: 1 of clang's 1 loops \(100%\) and 0 more.*code \d+ bytes, 1.00x"
        )

    def test_a_missed_loop_is_listed(self):
        code, output = self.compare("--options=force-vf=1", "--", "-DFACTOR=3")
        self.assertEqual(code, 1)
        self.assertIn("add.c:2:3: ", output)
        self.assertIn("Total: 0 of clang's 1 loops", output)

    def test_our_cause_is_given(self):
        ours = compare.Compiled(remarks.parse(STDERR), 0, 0)
        theirs = compare.Compiled(remarks.parse("a.c:9:2: remark: vectorized loop (VF 2)"), 0, 0)
        (missed,) = compare.missed_loops(ours, theirs)
        self.assertIn("the store to 'out[i]'", missed.text)

    def test_bad_source_is_an_error(self):
        with self.assertRaisesRegex(toolchain.ToolError, "FACTOR"):
            self.compare()


if __name__ == "__main__":
    unittest.main()
