"""Prints "N passed, N failed" for the test cases in a Bazel build event log."""

import argparse
import json
from collections import Counter
from collections.abc import Iterable
from typing import Any
from urllib.parse import unquote, urlparse
from xml.etree import ElementTree


def _outcome(case: ElementTree.Element) -> str:
    if case.find("failure") is not None or case.find("error") is not None:
        return "failed"
    if case.find("skipped") is not None or case.get("status") == "notrun":
        return "skipped"
    return "passed"


def _count_run(result: dict[str, Any]) -> Counter[str]:
    counts: Counter[str] = Counter()
    for output in result.get("testActionOutput", []):
        if output["name"] == "test.xml":
            try:
                report = ElementTree.parse(unquote(urlparse(output["uri"]).path))
            except (OSError, ElementTree.ParseError):
                continue
            counts.update(_outcome(case) for case in report.iter("testcase"))
    # A crash or a timeout may leave no report, or one with no failure in it.
    if result["status"] != "PASSED":
        counts["failed"] = max(counts["failed"], 1)
    elif not counts:
        counts["passed"] = 1
    return counts


def count(events: Iterable[dict[str, Any]]) -> Counter[str]:
    """Counts cases by outcome. A target that does not build is one failure."""
    counts: Counter[str] = Counter()
    succeeded = False
    for event in events:
        if "testResult" in event:
            counts += _count_run(event["testResult"])
        elif "completed" in event and not event["completed"].get("success"):
            counts["failed"] += 1
        elif "finished" in event:
            succeeded = event["finished"]["exitCode"]["name"] == "SUCCESS"
    if not succeeded:
        counts["failed"] = max(counts["failed"], 1)
    return counts


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("log", type=argparse.FileType(), help="from --build_event_json_file")
    parser.add_argument("--other-failures", type=int, default=0, help="added to the count")
    arguments = parser.parse_args()
    counts = count(json.loads(line) for line in arguments.log)
    failed = counts["failed"] + arguments.other_failures
    skipped = f", {counts['skipped']} skipped" if counts["skipped"] else ""
    print(f"{counts['passed']} passed, {failed} failed{skipped}")
    raise SystemExit(1 if failed else 0)


if __name__ == "__main__":
    main()
