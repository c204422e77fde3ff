import contextlib
import io
import tempfile
import unittest
from pathlib import Path

from testdata.real_code import same_bytes


class SameBytesTest(unittest.TestCase):
    def test_a_difference_names_its_line(self):
        source = Path(self.enterContext(tempfile.TemporaryDirectory())) / "differs.c"
        source.write_text(
            '#include <stdio.h>\nint main(void) { puts("same");\n'
            '#ifdef __OPTIMIZE__\nputs("extra");\n#endif\n}\n'
        )
        with contextlib.redirect_stdout(io.StringIO()) as output:
            self.assertEqual(same_bytes.main(["--use-clang", str(source)]), 1)
        self.assertIn("line 2 is 'extra'", output.getvalue())


if __name__ == "__main__":
    unittest.main()
