"""Turns the benchmark's timings into a table and a chart."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from html import escape
from statistics import geometric_mean

SCALAR, CLANG, GCC, VPLAN = "scalar", "clang", "gcc", "vplan"
_COLOURS = {CLANG: "#8a94a0", GCC: "#d9a441", VPLAN: "#2a72c8"}


@dataclass
class Row:
    """One kernel's results. A build that is wrong has a fault and no time."""

    name: str
    tier: str
    capability: str
    vectorized: dict[str, bool] = field(default_factory=dict)
    faults: dict[str, str] = field(default_factory=dict)
    n: dict[str, int] = field(default_factory=dict)
    nanoseconds: dict[str, dict[str, float]] = field(default_factory=dict)

    def speedup(self, size: str, of: str, *over: str) -> float:
        """How many times faster `of` is than the fastest of `over`. A wrong build counts as scalar."""
        times = self.nanoseconds[size]
        return min(times.get(peer, times[SCALAR]) for peer in over) / times.get(of, times[SCALAR])


def _groups(rows: Sequence[Row]) -> dict[str, list[Row]]:
    """All rows, then each tier, then each capability."""
    groups = {"all": list(rows)}
    for names in ([row.tier for row in rows], [row.capability for row in rows]):
        for name in sorted(set(names) - {""}):
            groups[name] = [row for row, own in zip(rows, names) if own == name]
    return groups


def _mean(rows: Sequence[Row], size: str, of: str, *over: str) -> float:
    return geometric_mean(row.speedup(size, of, *over) for row in rows)


def markdown_table(header: Sequence[str], lines: Sequence[Sequence[str]]) -> str:
    """The first column is aligned left and the others right."""
    widths = [max(map(len, column)) for column in zip(header, *lines)]
    rule = ["-" * widths[0], *("-" * (width - 1) + ":" for width in widths[1:])]
    return "".join(
        "| "
        + " | ".join([cells[0].ljust(widths[0]), *map(str.rjust, cells[1:], widths[1:])])
        + " |\n"
        for cells in (header, rule, *lines)
    )


def summary_table(rows: Sequence[Row], size: str, peers: Sequence[str]) -> str:
    baselines = [[SCALAR], *([peer] for peer in peers), peers]
    header = [
        size,
        "kernels",
        "vectorized",
        "over scalar",
        *(f"over {peer}" for peer in peers),
        "over best peer",
        "worst, over best peer",
    ]
    lines = []
    for name, group in _groups(rows).items():
        means = (f"{_mean(group, size, VPLAN, *over):.2f}" for over in baselines)
        worst, kernel = min((row.speedup(size, VPLAN, *peers), row.name) for row in group)
        vectorized = sum(row.vectorized[VPLAN] for row in group)
        lines.append([name, str(len(group)), str(vectorized), *means, f"{kernel} {worst:.2f}"])
    return markdown_table(header, lines)


def kernel_table(rows: Sequence[Row], size: str, peers: Sequence[str]) -> str:
    builds = [*peers, VPLAN]

    def cell(row: Row, build: str) -> str:
        return (
            "wrong"
            if build in row.faults
            else f"{row.speedup(size, build, SCALAR):.2f}{' v' * row.vectorized[build]:2}"
        )

    lines = [
        [
            row.name,
            str(row.n[size]),
            f"{row.nanoseconds[size][SCALAR]:.0f}",
            *(cell(row, build) for build in builds),
        ]
        for row in rows
    ]
    return markdown_table([size, "n", "scalar ns", *builds], lines)


def chart(rows: Sequence[Row], size: str, peers: Sequence[str], title: str) -> str:
    """An SVG bar chart of the mean speed-up over scalar code, for each tier."""
    builds = [*peers, VPLAN]
    tiers = {
        name: group
        for name, group in _groups(rows).items()
        if name in {"all", *(row.tier for row in rows)}
    }
    means = {
        name: [_mean(group, size, build, SCALAR) for build in builds]
        for name, group in tiers.items()
    }
    left, bar, gap, y = 110, 18, 14, 44
    scale = 480 / max(1, *(max(values) for values in means.values()))
    shapes = [f'<text x="12" y="24" font-weight="bold">{escape(title)}</text>']
    for name, values in means.items():
        label = escape(f"{name} ({len(tiers[name])})")
        shapes.append(
            f'<text x="{left - 10}" y="{y + bar * len(builds) // 2 + 4}" text-anchor="end">{label}</text>'
        )
        for build, value in zip(builds, values):
            width = value * scale
            shapes.append(
                f'<rect x="{left}" y="{y}" width="{width:.0f}" height="{bar - 2}" fill="{_COLOURS[build]}"/>'
            )
            shapes.append(
                f'<text x="{left + width + 6:.0f}" y="{y + 13}">{value:.2f}× {build}</text>'
            )
            y += bar
        y += gap
    opening = f'<svg xmlns="http://www.w3.org/2000/svg" width="720" height="{y}" font-family="sans-serif" font-size="13">'
    return "\n".join(
        [opening, '<rect width="100%" height="100%" fill="white"/>', *shapes, "</svg>\n"]
    )
