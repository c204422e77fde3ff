"""Runs tools/bazel on a pretend machine, whose programs only log their arguments."""

import os
import shutil
import subprocess
import tempfile
import unittest
from pathlib import Path

WRAPPER = Path("tools/bazel").absolute()
VERSION = Path(".bazelversion").read_text().strip()


class WrapperTest(unittest.TestCase):
    def setUp(self):
        self.home = Path(self.enterContext(tempfile.TemporaryDirectory(suffix=" home")))
        self.bin = self.home / "bin"
        self.bin.mkdir()
        for name in ["chmod", "dirname", "env", "flock", "mkdir", "rm", "sort", "touch"]:
            (self.bin / name).symlink_to(shutil.which(name))
        self.fake("id", "echo 0", logged=False)
        self.fake("apt-get")
        self.lack()

    def fake(self, name, body="", logged=True):
        log = f'echo "{name} $*" >>"$HOME/log"' if logged else ""
        (self.bin / name).write_text(f"#!/bin/bash\n{log}\n{body}\n")
        (self.bin / name).chmod(0o755)

    def lack(self, *packages):
        self.fake(
            "dpkg-query",
            f'for p in "${{@:4}}"; do [[ " {" ".join(packages)} " == *" $p "* ]]'
            ' && echo -n "<$p config-files>" || echo -n "<$p installed>"; done',
            logged=False,
        )

    def fake_bazel(self, name="bazel", version=VERSION):
        self.fake(
            name,
            f'[[ $1 == --version ]] && echo "bazel {version}" || printf "[%s]" {name} "$@"',
            logged=False,
        )

    def fake_micromamba(self, status=0):
        self.fake(
            "micromamba",
            'mkdir -p "$5/bin"\n'
            'printf \'#!/bin/bash\\nprintf "[%%s]" conda "${@:2}"\' >"$5/bin/bazel-real"\n'
            f'chmod +x "$5/bin/bazel-real"; exit {status}',
        )

    def run_wrapper(self, *args, **env):
        return subprocess.run(
            [WRAPPER, *args],
            env={"HOME": str(self.home), "PATH": str(self.bin), **env},
            cwd=self.home,
            capture_output=True,
            text=True,
        )

    def log(self):
        path = self.home / "log"
        return path.read_text() if path.exists() else ""

    def test_complete_machine_is_silent_and_arguments_stay_whole(self):
        self.fake_bazel()
        result = self.run_wrapper("run", "//x", "--", "a b")
        self.assertEqual(result.stdout, "[bazel][run][//x][--][a b]")
        self.assertEqual(result.stderr + self.log(), "")

    def test_installs_only_what_is_missing_and_says_so(self):
        self.fake_bazel()
        self.lack("lld-22", "qemu-user")
        result = self.run_wrapper("run", "//x", "--", "test")
        self.assertIn("installing with apt-get: lld-22\n", result.stderr)
        self.assertTrue(self.log().endswith("--no-install-recommends lld-22\n"))
        self.run_wrapper("--batch", "test", "//...")
        self.assertTrue(self.log().endswith(" lld-22 qemu-user\n"))

    def test_the_benchmarks_libraries_are_installed_only_for_it(self):
        self.fake_bazel()
        self.lack("cimg-dev")
        self.run_wrapper("test", "//...")
        self.run_wrapper("run", "//tools/bench", "--", "bench")
        self.assertEqual(self.log(), "")
        self.run_wrapper("run", "//bench", "--", "--steps")
        self.run_wrapper("test", "--config=long", "//...")
        self.assertEqual(self.log().count("--no-install-recommends cimg-dev\n"), 2)

    def test_rust_is_installed_apart_and_removes_no_package(self):
        self.fake_bazel()
        self.lack("lld-22", "rustc-web")
        self.run_wrapper("test", "//...")
        self.assertRegex(self.log(), r"(?s)--no-remove \S+ lld-22\n.*--no-remove \S+ rustc-web\n$")

    def test_other_users_go_through_sudo(self):
        self.fake_bazel()
        self.fake("id", "echo 1000", logged=False)
        self.fake("sudo")
        self.lack("lld-22")
        self.run_wrapper("build")
        self.assertRegex(self.log(), r"(?m)^sudo .*apt-get .* install .* lld-22$")

    def test_without_sudo_gives_the_command_and_carries_on(self):
        self.fake_bazel()
        self.fake("id", "echo 1000", logged=False)
        self.lack("qt6-svg-dev")
        result = self.run_wrapper("build")
        self.assertIn("apt-get install qt6-svg-dev", result.stderr)
        self.assertEqual((result.stdout, self.log()), ("[bazel][build]", ""))

    def test_installing_can_be_turned_off(self):
        self.fake_micromamba()
        self.lack("lld-22")
        self.assertEqual(self.run_wrapper("build", VPLAN_NO_INSTALL="1").returncode, 1)
        self.assertEqual(self.log(), "")

    def test_installs_bazel_once(self):
        self.fake_micromamba()
        self.assertIn(f"installing Bazel {VERSION}", self.run_wrapper("build").stderr)
        result = self.run_wrapper("build", "a b")
        self.assertEqual((result.stdout, result.stderr), ("[conda][build][a b]", ""))

    def test_broken_install_is_not_used_and_is_retried(self):
        self.fake_micromamba(status=1)
        self.assertEqual(self.run_wrapper("build").returncode, 1)
        self.fake_micromamba()
        self.assertEqual(self.run_wrapper("build").stdout, "[conda][build]")

    def test_bazelisk_serves_without_a_download(self):
        self.fake_micromamba()
        self.fake_bazel("bazelisk")
        self.assertEqual(self.run_wrapper("build").stdout, "[bazelisk][build]")
        self.assertEqual(self.log(), "")

    def test_same_major_version_is_the_last_resort(self):
        self.fake_bazel(version="7.0.2")
        self.assertEqual(self.run_wrapper("build").stdout, "[bazel][build]")
        self.fake_micromamba()
        self.assertEqual(self.run_wrapper("build").stdout, "[conda][build]")

    def test_obeys_the_launcher_that_called_it(self):
        self.fake_bazel("chosen")
        result = self.run_wrapper("build", BAZEL_REAL=str(self.bin / "chosen"))
        self.assertEqual(result.stdout, "[chosen][build]")

    def test_does_not_mistake_itself_for_bazel(self):
        path = f"{WRAPPER.parent}{os.pathsep}{self.bin}"
        self.assertIn("was not found", self.run_wrapper("build", PATH=path).stderr)

    def test_old_bazel_gives_a_clear_message(self):
        self.fake_bazel(version="4.2.3")
        result = self.run_wrapper("build")
        self.assertEqual((result.returncode, result.stdout), (1, ""))
        self.assertIn(f"Bazel {VERSION} was not found. Put Bazelisk", result.stderr)


if __name__ == "__main__":
    unittest.main()
