"""Turns the results into Markdown tables."""

from collections.abc import Iterable, Sequence

from bench.results import CLANG, SIMD, VPLAN, Row, mean
from tools.bench.report import markdown_table

_SPEEDS = ["Speed over clang", "SIMD over clang", "Share of SIMD"]


def _speeds(row: Row, step: str | None = None) -> list[float | None]:
    pairs = (VPLAN, CLANG), (SIMD, CLANG), (VPLAN, SIMD)
    return [row.speedup(of, over, step) for of, over in pairs]


def _ratios(row: Row) -> dict[str, float | None]:
    costs = {"Compile time": row.compile_time_ratio(), "Code size": row.code_size_ratio()}
    return dict(zip(_SPEEDS, _speeds(row))) | costs


def _cells(ratios: Iterable[float | None]) -> list[str]:
    return ["" if ratio is None else f"{ratio:.2f}" for ratio in ratios]


def means(rows: Sequence[Row]) -> dict[str, float]:
    """The geometric mean of each column that has a figure."""
    table = [_ratios(row) for row in rows]
    columns = {title: mean(ratios[title] for ratios in table) for title in table[0]}
    return {title: value for title, value in columns.items() if value is not None}


def workload_table(rows: Sequence[Row]) -> str:
    columns = means(rows)
    lines = [["**Geometric mean**", *_cells(columns.values())]]
    for row in rows:
        name = f"`{row.name}`{' (failed)' * bool(row.faults)}"
        lines.append([name, *_cells(map(_ratios(row).get, columns))])
    return markdown_table(["Workload", *columns], lines)


def step_table(rows: Sequence[Row]) -> str:
    lines = []
    for row in rows:
        if CLANG not in row.builds:
            continue
        for step in row.builds[CLANG].output_hashes:
            nanoseconds = row.builds[CLANG].nanoseconds.get(step)
            time = "" if nanoseconds is None else f"{nanoseconds / 1000:.1f}"
            simd = "differs" if step in row.differing_steps(SIMD) else "same" * (SIMD in row.builds)
            lines.append([f"`{row.name}` {step}", time, *_cells(_speeds(row, step)), simd])
    return markdown_table(["Step", "Clang's µs", *_SPEEDS, "SIMD's output"], lines)


def verdict(rows: Sequence[Row]) -> str:
    faults = [
        f"- `{row.name}`, {build}: {fault}\n" for row in rows for build, fault in row.faults.items()
    ]
    if faults:
        return "FAILED. These builds have no figures:\n\n" + "".join(faults)
    steps = sum(len(row.builds[VPLAN].output_hashes) for row in rows)
    return f"All {steps} steps give clang's output, bit for bit.\n"
