"""Each refusal that the source can give stands in remarks.md, in the same words."""

import re
import unittest
from pathlib import Path

SOURCES = [
    path
    for directory in ["driver", "passes", "vplan/frontend"]
    for path in Path(directory).rglob("*.cc")
    if not path.name.endswith("_test.cc")
]

LITERAL = r'"(?:[^"\\\n]|\\.)*"'
# A statement gives a refusal if it makes one, passes one on, or names a subject.
REFUSES = re.compile(r'Refusal\{|\b(Decline|Yield|[Bb]lame)\(|return \{"[a-z]+ |"\{0\} [a-z]+ [a-z{]')
# It formats reports, where "{0}" is no subject.
NOT_REFUSALS = Path("driver/report")


def phrases(source):
    """The fixed parts of the refusals in some C++."""
    code = re.sub(rf"({LITERAL})|//.*|'[\";]'", lambda match: match[1] or "", source)
    for statement in re.findall(rf'(?:{LITERAL}|[^;"])*;', re.sub(r'"\s*\n\s*"', "", code)):
        if start := REFUSES.search(statement):
            for literal in re.findall(LITERAL, statement[start.start() :]):
                parts = re.split(r"'?\{[^}]*\}'?", literal[1:-1])
                yield from filter(None, (part.strip(" ,:") for part in parts))


class RemarksTest(unittest.TestCase):
    def test_finds_the_phrases_of_a_refusal(self):
        source = """// Refusal{"a comment"};
            if (Is("other")) return Refusal{"{0} is odd; so is "
                                            "{1}, twice"};
            attempt.Decline({"it has " + Count() + " exits"});"""
        self.assertEqual(list(phrases(source)), ["is odd; so is", "twice", "it has", "exits"])

    def test_each_refusal_is_documented(self):
        page = " ".join(Path("docs/remarks.md").read_text().split())
        found = {
            (str(path), phrase)
            for path in SOURCES
            if path.parent != NOT_REFUSALS
            for phrase in phrases(path.read_text())
        }
        self.assertEqual({path.split("/")[0] for path, _ in found}, {"driver", "passes", "vplan"})
        self.assertEqual([entry for entry in sorted(found) if entry[1] not in page], [])


if __name__ == "__main__":
    unittest.main()
