"""Tests how verdicts are written down and compared."""

import unittest

from testdata.verdicts import verdicts
from tools.compare import remarks


def describe(*lines: str) -> list[str]:
    return verdicts.describe(remarks.parse("\n".join(lines)))


class ListingTest(unittest.TestCase):
    def test_keeps_the_choice_and_drops_the_directory_and_the_estimate(self) -> None:
        self.assertEqual(
            describe("/src/a.c:4:3: remark: vectorized loop (VF 8, UF 2, estimated gain 3.1x)"),
            ["a.c:4:3: VF 8, UF 2"],
        )

    def test_keeps_the_numbers_of_a_reason_that_are_no_estimates(self) -> None:
        self.assertEqual(
            describe("a.c:4:3: remark: loop not vectorized: 'x * 0.5' (5:9) runs 0.93 times"),
            ["a.c:4:3: no: 'x * 0.5' (5:9) runs N times"],
        )

    def test_sorts_by_position_and_counts_copies(self) -> None:
        late = "a.c:10:3: remark: vectorized loop (VF 4)"
        self.assertEqual(
            describe(late, "a.c:9:3: remark: loop not vectorized: why", late),
            ["a.c:9:3: no: why", "a.c:10:3: VF 4 [2 copies]"],
        )

    def test_shows_only_what_changed(self) -> None:
        pinned = ["a.c:1:1: VF 4", "b.c:1:1: VF 4", "c.c:1:1: VF 4"]
        self.assertEqual(verdicts.differences(pinned, pinned), [])
        self.assertEqual(
            verdicts.differences(pinned, ["a.c:1:1: VF 4", "b.c:1:1: no: why", "c.c:1:1: VF 4"]),
            ["- b.c:1:1: VF 4", "+ b.c:1:1: no: why"],
        )


if __name__ == "__main__":
    unittest.main()
