import unittest
from pathlib import Path

from tools.build.compile_commands import Commands, split_command


class CompileCommandsTest(unittest.TestCase):
    def test_drops_what_names_the_file(self):
        command = "clang -MD -MF a.d -frandom-seed=a.o -O2 -c x/a.cc -o a.o".split()
        self.assertEqual(split_command(command), ("x/a.cc", ("clang", "-O2")))

    def test_resolves_bazels_own_directories(self):
        commands = Commands({}, Path("/out/execroot/vplan"))
        self.assertEqual(
            commands.resolve((".", "external/l", "-Ibazel-out/bin", "-DX=external/l")),
            [".", "/out/external/l", "-I/out/execroot/vplan/bazel-out/bin", "-DX=external/l"],
        )


if __name__ == "__main__":
    unittest.main()
