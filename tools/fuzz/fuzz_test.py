"""Tests the fuzzer itself, with clang in the plugin's place."""

import contextlib
import io
import re
import shlex
import sys
import tempfile
import unittest
from pathlib import Path
from unittest import mock

from testdata.execution import differential, run_kernels
from testdata.execution.differential import Status
from tools.compare import toolchain
from tools.fuzz import batch, crashes, failures, fuzz, generator, jobs
from tools.fuzz.function import INCLUDE

SANITIZED_MAIN = """
#include "buffers.h"
int main(void) {
  static const Kernel kKernels[] = {KERNELS};
  static const size_t kLargest[] = {LARGEST};
  static const size_t kSizes[] = {0, 1, 2, 3, 5, 8, 17, 40, 70, 300, 4099};
  create_arena(22);
  for (size_t k = 0; k < sizeof kKernels / sizeof *kKernels; k++)
    for (size_t s = 0; s < sizeof kSizes / sizeof *kSizes && kSizes[s] <= kLargest[k]; s++) {
      prepare_kernel(&kKernels[k], kSizes[s], NULL);
      kKernels[k].run(kSizes[s]);
    }
}
"""


def call(main, *arguments, flags=()):
    """Runs a tool on a clang that `flags` may have broken."""
    output = io.StringIO()
    clang = toolchain.Vectorizer("clang", (*toolchain.CLANG.flags, *flags))
    with mock.patch.object(toolchain, "CLANG", clang), contextlib.redirect_stdout(output):
        code = main(["--use-clang", *map(str, arguments)])
    return code, output.getvalue()


class FuzzTest(unittest.TestCase):
    def setUp(self):
        self.work = Path(self.enterContext(tempfile.TemporaryDirectory()))
        self.common = [
            "--features=classic",
            "--target=sse2",
            "--plans=chosen",
            "--seed=0",
            f"--out={self.work}",
            "--max-failures=1",
            "--shrink-seconds=2",
        ]

    def test_a_seed_gives_one_loop(self):
        for features in generator.FEATURES:
            first, again, other = (
                generator.generate(features, seed).render() for seed in (7, 7, 8)
            )
            self.assertEqual(first, again)
            self.assertNotEqual(first, other)

    def test_everyday_loops_have_each_kind_of_data(self):
        text = "".join(generator.generate("everyday", seed).kernel for seed in range(300))
        for mark in ("struct s0", "Pointer", "c->a", "note(", "__int128", "_BitInt", "(uint32_t)i"):
            self.assertIn(mark, text)

    def test_a_split_run_does_what_a_whole_one_does(self):
        def schedule(seed, loops):
            words = ["--use-clang", f"--seed={seed}", f"--loops={loops}", "--batch=10"]
            return list(jobs.schedule(fuzz.parse_arguments(words)))

        whole = schedule(50, 400)
        self.assertEqual(whole, schedule(50, 130) + schedule(180, 270))
        self.assertEqual({job.features for job in whole}, set(generator.FEATURES))
        self.assertEqual({job.build.target for job in whole}, set(toolchain.parse_targets("x86")))
        self.assertTrue(all("verify-each" in job.build.options for job in whole))

    def test_samples_cover_every_size(self):
        sizes = differential.SIZES
        self.assertEqual({n for s in range(500) for n in jobs.sample_sizes(s, sizes)}, set(sizes))

    def test_loops_are_free_of_undefined_behaviour(self):
        loops = [
            generator.generate(features, seed)
            for features in generator.FEATURES
            for seed in range(80)
        ]
        table = ", ".join(f"{{prepare_{at}, run_{at}}}" for at in range(len(loops)))
        source, program = self.work / "all.c", self.work / "all"
        texts = (text for at, loop in enumerate(loops) for text in loop.render_for_batch(f"_{at}"))
        largest = ", ".join(str(loop.function.largest) for loop in loops)
        main = SANITIZED_MAIN.replace("KERNELS", table).replace("LARGEST", largest)
        source.write_text(INCLUDE + "".join(texts) + main)
        sources = [source, differential.HARNESS / "buffers.c", differential.HARNESS / "inputs.c"]
        flags = [
            *differential.INCLUDES,
            "-O0",
            "-w",
            "-fsanitize=undefined",
            "-fno-sanitize-recover",
        ]
        toolchain.build_program(toolchain.TARGETS["sse2"], sources, program, flags)
        result = toolchain.run([program])
        self.assertTrue(result.ok, result.stderr)

    def test_counts_what_is_vectorized(self):
        code, output = call(
            fuzz.main, *self.common, "--loops=20", "--clang-share", "--min-share=0.99"
        )
        self.assertRegex(
            output, r"Total: 20 loops, ([1-9]\d*) vectorized \(\d+%\), clang \1 .* 0 failed"
        )
        self.assertIn("Commonest causes", output)
        self.assertIn("FAILED: less than 99%", output)
        self.assertEqual(code, 1)

    def test_wrong_result_is_found_shrunk_and_reproduced(self):
        broken = ["-ffast-math"]
        code, output = call(fuzz.main, *self.common, "--loops=20", flags=broken)
        self.assertEqual(code, 1)
        seed = int(re.search(r"FAILED classic loop (\d+).*\n  wrong", output)[1])
        shrunk = Path(re.search(r"file: (.*)", output)[1])
        self.assertLess(len(shrunk.read_text()), len(generator.generate("classic", seed).render()))

        again = shlex.split(re.search(r"reproduce: .*?(--features.*)", output)[1])
        again += [f"--out={self.work / 'again'}", "--shrink-seconds=0"]
        self.assertIn(f"FAILED classic loop {seed} ", call(fuzz.main, *again, flags=broken)[1])

        as_regression = [shrunk, "--plans-per-kernel=0"]
        self.assertEqual(call(run_kernels.main, *as_regression, flags=broken)[0], 1)
        self.assertEqual(call(run_kernels.main, *as_regression)[0], 0)

    def test_result_that_is_as_wrong_when_scalar_is_skipped(self):
        broken = ["-ffast-math"]
        scalar = toolchain.Vectorizer("scalar", (*toolchain.CLANG.flags, *broken))
        with mock.patch.object(toolchain, "NO_VECTORIZER", scalar):
            code, output = call(fuzz.main, *self.common, "--loops=20", flags=broken)
        self.assertRegex(output, r"Skipped classic loop \d+ .*same fault")
        self.assertRegex(output, r"Total: .* [1-9]\d* skipped, 0 failed")
        self.assertEqual(code, 0)

    def test_crash_is_traced_to_its_loop(self):
        seed = next(s for s in range(99) if "switch" in generator.generate("classic", s).render())
        crash = ['-Dswitch=_Pragma("clang __debug crash") switch']
        code, output = call(fuzz.main, *self.common, f"--loops={seed + 2}", flags=crash)
        self.assertEqual(code, 1)
        self.assertRegex(output, rf"FAILED classic loop {seed} .*\n  compiler crash")

    def test_error_is_reduced_to_a_few_lines(self):
        def lines(seed):
            kernel = generator.generate("everyday", seed).kernel
            return kernel.count("\n") if "break;" in kernel else 0

        seed = max(range(40), key=lines)
        self.assertGreater(lines(seed), 20)
        arguments = ["--features=everyday", f"--seed={seed}", "--loops=1", "--shrink-seconds=60"]
        _, output = call(fuzz.main, *self.common, *arguments, flags=["-Dbreak=undeclared"])
        reduced = Path(re.search(r"file: (.*)", output)[1]).read_text()
        kernel = re.search(r"^KERNEL.*?^}", reduced, re.MULTILINE | re.DOTALL)[0]
        self.assertIn("break;", kernel)
        self.assertLessEqual(len(kernel.splitlines()), 10)

    def test_errors_spare_the_other_loops_of_their_file(self):
        cases = [batch.Case(generator.generate("idiom", seed), [5]) for seed in range(16)]
        broken = toolchain.Vectorizer("broken", ("-Dbreak=undeclared",))
        build = toolchain.Build(toolchain.TARGETS["sse2"], broken)
        outcomes = batch.check(differential.Checker(self.work), build, cases)
        expected = [Status.CRASH if "break;" in case.loop.kernel else Status.OK for case in cases]
        self.assertEqual(set(expected), {Status.CRASH, Status.OK})
        self.assertEqual([outcome.verdict.status for outcome in outcomes], expected)

    def test_target_that_the_host_lacks_goes_through_the_machine_verifier(self):
        lacking = mock.patch.object(toolchain.Target, "missing_features", frozenset({"AVX512F"}))
        with lacking, mock.patch.object(toolchain, "run", wraps=toolchain.run) as run:
            code, output = call(fuzz.main, *self.common, "--loops=5", "--target=icelake-server")
        self.assertEqual(code, 0)
        self.assertIn("5 compiled only, 0 failed", output)
        self.assertIn("Ran right as machine code: 0 loops", output)
        self.assertIn("-verify-machineinstrs", run.call_args.args[0])

    def test_hang_is_reported(self):
        with mock.patch.object(failures, "without_vectorizer"):
            code, output = call(
                fuzz.main, *self.common, "--loops=1", "--timeout=0.0001", "--shrink-seconds=0"
            )
        self.assertEqual(code, 1)
        self.assertIn("compiler hang", output)

    def test_time_limit_counts_processor_time(self):
        busy = toolchain.run([sys.executable, "-c", "while True: pass"], cpu_seconds=1)
        self.assertTrue(busy.timed_out)
        self.assertTrue(toolchain.run(["sleep", "1.2"], cpu_seconds=1).ok)

    def test_crash_hunt_runs_both_sources(self):
        code, output = call(crashes.main, "--seed=1", "--inputs=4", f"--out={self.work}")
        self.assertEqual(code, 0)
        self.assertNotIn("skipped", output)

    def test_crash_hunt_keeps_a_failing_input(self):
        crash = ['-Dreturn=_Pragma("clang __debug crash") return']
        code, _ = call(crashes.main, "--seed=1", "--inputs=1", f"--out={self.work}", flags=crash)
        self.assertEqual(code, 1)
        self.assertTrue((self.work / "csmith_1.c").exists())


if __name__ == "__main__":
    unittest.main()
