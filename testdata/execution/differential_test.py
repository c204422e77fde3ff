"""Shows that the harness catches each kind of miscompile, and nothing else."""

import tempfile
import unittest
from pathlib import Path

from testdata.execution import differential
from testdata.execution.differential import Checker, Status
from tools.compare import toolchain

# The reference is built at -O0, so __OPTIMIZE__ plays the part of a broken vectorizer.
KERNEL = """
#include <unistd.h>
#include "inputs.h"
static int *a@, *b@;
static float *f@, *w@;
UNOPTIMIZED void prepare@(size_t n) {
  a@ = NEW(int, n + 9) + 4, b@ = NEW(int, n + 9) + 4, f@ = REALS(float, 1);
  w@ = WHOLE_REALS(float, 1);
  for (size_t i = 0; i < n; i++) b@[i] = random_in(0, 3) ? 0 : random_in(1, 9);
}
UNOPTIMIZED uint64_t run@(size_t n) {
  int *a = a@, *b = b@;
  float* f = f@;
  for (size_t i = 0; i < n; i++) if (b[i]) a[i] = b[i];
#ifdef __OPTIMIZE__
  SUBJECT;
#else
  REFERENCE;
#endif
  return 0;
}
"""

# What the subject does, what the reference does, and the verdict.
CASES = {
    "same": ("", "", "ok"),
    "other NaN": ("*f = -NAN", "*f = NAN", "ok"),
    "other zero under fast-math": ("*w@ = -0.0f", "*w@ = 0", "ok"),
    "same calls": ("note(1), note(2)", "note(1), note(2)", "ok"),
    "calls in another order": ("note(2), note(1)", "note(1), note(2)", "wrong: .*calls of note"),
    "untraced access": ("a[n + 2] = 7", "memcpy(a + n + 2, &(int){7}, 4)", "ok"),
    "other zero": ("*f = -0.0f", "*f = 0", "wrong: n=0.*byte 3 of buffer 2"),
    "wrong store": (
        "if (n == 70) for (int i = 0; i < n; i++) if (b[i]) a[i]++",
        "",
        "wrong: n=70.*of buffer 0 is",
    ),
    "wrong at a large size": ("if (n > 999) return 1", "", "wrong: n=1024.*returns 0x1,"),
    "read past the end": ("if (n) *(volatile int*)&b[n]", "", "wrong: n=1.*faults at byte 20"),
    "read before the start": ("if (n) *(volatile int*)&b[-1]", "", "wrong: n=1.*faults at byte 12"),
    "store of the old value": ("if (n) *(volatile int*)b = b[0]", "", "wrong: .*stores to byte 16"),
    "blend for a masked store": (
        "for (int i = 0; i < n; i++) ((volatile int*)a)[i] = a[i]",
        "",
        "wrong",
    ),
    "trap": ("volatile int quotient = 1000 / (int)(n - 33)", "", "wrong: n=33.*Floating point"),
    "death": ("if (n == 5) _exit(9)", "", "wrong: exit code 9"),
    "after a death": ("", "", "ok"),
    "stray reference": ("", "a[n + 5] = 1", "invalid: n=0: an access misses"),
}


class DifferentialTest(unittest.TestCase):
    @classmethod
    def setUpClass(cls):
        cls.work = Path(cls.enterClassContext(tempfile.TemporaryDirectory()))
        cls.checker = Checker(cls.work)

    def check(self, target_name, cases):
        target, source = toolchain.TARGETS[target_name], self.work / "cases.c"
        source.write_text(
            "".join(
                KERNEL.replace("SUBJECT", case[0])
                .replace("REFERENCE", case[1])
                .replace("@", str(at))
                for at, case in enumerate(cases.values())
            )
        )
        reference, subject = self.work / "reference.so", self.work / "subject.so"
        self.checker.build_reference(target, source, reference)
        build = toolchain.Build(target, toolchain.NO_VECTORIZER)
        build.shared_library(source, subject, differential.kernel_flags(source)).require("build")
        verdicts = self.checker.check(
            target, reference, subject, [str(at) for at in range(len(cases))]
        )
        for (name, case), verdict in zip(cases.items(), verdicts, strict=True):
            with self.subTest(name):
                self.assertRegex(str(verdict), f"^{case[2]}")

    def test_on_the_host(self):
        self.check("sse2", CASES)

    def test_under_an_emulator(self):
        self.check(
            "neon",
            {name: CASES[name] for name in ("same", "read past the end", "store of the old value")},
        )

    def test_kernel_without_buffers_under_an_emulator(self):
        target, source = toolchain.TARGETS["neon"], self.work / "empty.c"
        source.write_text('#include "kernel.h"\nPREPARE(n) {}\nRUN(n) { return n; }\n')
        self.checker.build_reference(target, source, self.work / "empty.so")
        build = toolchain.Build(target, toolchain.CLANG)
        verdict, _ = self.checker.check_build(build, source, self.work / "empty.so")
        self.assertIs(verdict.status, Status.OK)

    def test_address_sanitizer_sees_past_the_buffer(self):
        overrun = "if ((uintptr_t)&b[n + 5] % 4096 > 64) *(volatile int*)&b[n + 5]"
        self.check(
            "asan",
            {"overrun": (f"b[n + 4] = 0; {overrun}", "b[n + 4] = 0", "wrong: .*AddressSanitizer")},
        )

    def test_target_knows_whether_it_runs_here(self):
        self.assertTrue(toolchain.TARGETS["sse2"].runs_here)
        has_avx512 = "avx512vl" in Path("/proc/cpuinfo").read_text().split()
        self.assertEqual(toolchain.TARGETS["v4"].runs_here, has_avx512)
        self.assertEqual(toolchain.TARGETS["v4"] in toolchain.parse_targets("x86-run"), has_avx512)

    def test_compile_error_is_a_failure(self):
        source = self.work / "bad.c"
        source.write_text("#error no\n")
        build = toolchain.Build(toolchain.TARGETS["sse2"], toolchain.CLANG)
        verdict, _ = self.checker.check_build(build, source, self.work / "none.so")
        self.assertIs(verdict.status, Status.CRASH)


if __name__ == "__main__":
    unittest.main()
