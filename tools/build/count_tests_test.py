import tempfile
import unittest
from pathlib import Path

from tools.build.count_tests import count

SUCCESS = {"finished": {"exitCode": {"name": "SUCCESS"}}}
FAILURE = {"finished": {"exitCode": {"name": "TESTS_FAILED"}}}


class CountTestsTest(unittest.TestCase):
    def result(self, status, cases):
        report = Path(self.enterContext(tempfile.TemporaryDirectory(" x"))) / "test.xml"
        report.write_text(f"<testsuites><testsuite>{cases}</testsuite></testsuites>")
        outputs = [{"name": "test.xml", "uri": report.as_uri()}]
        return {"testResult": {"status": status, "testActionOutput": outputs}}

    def test_counts_cases_over_targets(self):
        events = [
            self.result("PASSED", "<testcase/><testcase><skipped/></testcase>"),
            self.result("FAILED", "<testcase/>" + "<testcase><failure/></testcase>" * 2),
            FAILURE,
        ]
        self.assertEqual(count(events), {"passed": 2, "failed": 2, "skipped": 1})

    def test_crash_with_a_broken_report_is_a_failure(self):
        self.assertEqual(count([self.result("FAILED", "<testc"), SUCCESS]), {"failed": 1})

    def test_each_target_that_does_not_build_is_a_failure(self):
        events = [{"completed": {}}, {"completed": {}}, {"completed": {"success": True}}, FAILURE]
        self.assertEqual(count(events), {"failed": 2})

    def test_only_a_finished_run_passes(self):
        passed = self.result("PASSED", "<testcase/>")
        self.assertEqual(count([passed, SUCCESS]), {"passed": 1})
        self.assertEqual(count([passed]), {"passed": 1, "failed": 1})


if __name__ == "__main__":
    unittest.main()
