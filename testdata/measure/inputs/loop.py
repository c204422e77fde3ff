"""Prints a line on each loop of the JSON report on standard input, in the order of the source."""

import json
import sys

for loop in sorted(json.load(sys.stdin)["loops"], key=lambda loop: (loop["file"], loop["line"])):
    measured = loop.get("measured", {})
    words = [f"{share['runs']}x{share['trips']}" for share in measured.get("trips", [])]
    for kind in ["failed-guards", "exits", "side-exits"]:
        words += [f"[{event['count']} {event['what']}]" for event in measured.get(kind, [])]
    print(loop["name"], loop["verdict"], *words)
