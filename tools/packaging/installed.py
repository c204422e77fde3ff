"""What the tests of the packages share."""

import os
import subprocess
import tempfile
import unittest
from pathlib import Path

HERE = Path("tools/packaging").absolute()
EXAMPLES = Path("examples").absolute()
VECTORIZED = "vectorized loop (VF"


class InstalledTest(unittest.TestCase):
    """Runs commands in an empty directory outside the checkout."""

    def setUp(self) -> None:
        self.work = Path(self.enterContext(tempfile.TemporaryDirectory()))
        self.environment = dict(os.environ)

    def run_command(self, *command: str | Path, fails: bool = False) -> str:
        result = subprocess.run(
            command,
            cwd=self.work,
            env=self.environment,
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            text=True,
        )
        self.assertEqual(result.returncode != 0, fails, result.stdout)
        return result.stdout

    def install(self) -> Path:
        """Installs into one directory, moves that to another and puts it on PATH."""
        self.environment["BUILD_WORKING_DIRECTORY"] = str(self.work)
        self.run_command(HERE / "install.sh", HERE / "vplan.tar.gz", "first")
        return self.use((self.work / "first").rename(self.work / "moved here"))

    def unpack_deb(self) -> Path:
        self.run_command("dpkg-deb", "--extract", HERE / "vplan.deb", "root")
        return self.use(self.work / "root/usr")

    def use(self, prefix: Path) -> Path:
        self.environment["PATH"] = f"{prefix}/bin:{os.environ['PATH']}"
        return prefix
