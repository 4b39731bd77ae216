"""Runs the scoreboard and the sweeps, and makes a page of tables and a plot from their JSON."""

import argparse
import json
import re
import subprocess
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from scoreboard import CPU, GPU, Board, Row
from sweeps import SWEEPS, Sweep

CLIFF_RATIO = 0.6
# Rows of ours that are drawn, and what they add to a curve's name.
OUR_ROWS = {"emmer": "", "emmer_csr": " rows, CSR", "emmer_optimized": " rows, optimized"}

# The ratio to the peer at each size.
Curve = dict[int, float]


@dataclass(frozen=True)
class Measured:
    sweep: Sweep
    curves: dict[str, Curve]


def run(program: Path, arguments: list[str], path: Path) -> None:
    """Leaves an earlier JSON file as it is unless the suite succeeds."""
    path.parent.mkdir(parents=True, exist_ok=True)
    draft = path.with_suffix(".draft")
    subprocess.run([program, *arguments, f"--benchmark_out={draft}"], check=True)
    draft.replace(path)


def run_all(programs: Path, folder: Path, on_gpu: bool, only: str, options: list[str]) -> None:
    runs = [(board.name, board.suite, board.arguments()) for board in (GPU if on_gpu else CPU)]
    runs += [(sweep.name, sweep.suite, sweep.arguments(on_gpu)) for sweep in SWEEPS]
    for name, suite, arguments in runs:
        if re.search(only, name):
            run(programs / f"bench_{suite}", [*arguments, *options], folder / f"{name}.json")


def results_in(path: Path) -> dict[str, dict[str, Any]]:
    """By case and row. A run that was left out has none."""
    if not path.exists():
        return {}
    rows = json.loads(path.read_text(encoding="utf-8"))["benchmarks"]
    return {row["name"].partition("/iterations:")[0]: row for row in rows if not row.get("error_occurred")}


def parse_size(text: str) -> int:
    return 1 << int(text[2:]) if text.startswith("2^") else int(text)


def read(sweep: Sweep, path: Path) -> Measured:
    curves: dict[str, Curve] = {}
    for full_name, row in results_in(path).items():
        match = re.fullmatch(f"{sweep.cases}/(?P<row>[^/]+)", full_name)
        if match is None or match["row"] not in OUR_ROWS or "vs_peer" not in row:
            continue
        parts = list(match.groups()[:-1])
        size = parse_size(parts.pop(sweep.x_group - 1))
        name = " ".join(parts).replace("/", " ") + OUR_ROWS[match["row"]]
        curves.setdefault(name, {})[size] = row["vs_peer"]
    return Measured(sweep, {name: dict(sorted(curve.items())) for name, curve in curves.items()})


def cliffs(curve: Curve) -> list[int]:
    """The sizes whose ratio is under 0.6, or under half that of both neighbours."""
    ratios = list(curve.values())
    neighbours = [0.0, *map(min, ratios, ratios[2:]), 0.0]
    return [
        size
        for (size, ratio), beside in zip(curve.items(), neighbours, strict=False)
        if ratio < max(CLIFF_RATIO, beside / 2)
    ]


def markdown(header: list[str], rows: list[list[str]]) -> str:
    return "".join(f"| {' | '.join(row)} |\n" for row in [header, ["---"] * len(header), *rows])


def figure_text(ratio: float, is_bold: bool) -> str:
    return f"**{ratio:.2f}**" if is_bold else f"{ratio:.2f}"


def board_table(board: Board, path: Path, needs_peer: bool = True) -> str:
    """Empty unless emmer ran in one of its rows."""
    results = results_in(path)

    def cells(row: Row) -> list[str]:
        result = results.get(f"{row.case}/{row.ours}", {})
        if ("vs_peer" if needs_peer else "real_time") not in result:
            return []
        time = result["real_time"]
        ratio = result.get("vs_peer")
        if row.against:
            other = results.get(f"{row.against}/{row.ours}")
            ratio = other["real_time"] / time if other else None
        name = row.case if row.ours == "emmer" else f"{row.case}/{row.ours}"
        figure = "" if ratio is None else figure_text(ratio, ratio < row.floor)
        return [f"`{name}`", f"{time:.0f}", figure, f"{row.floor:g}", f"{row.goal:g}" if row.goal else ""]

    rows = list(filter(None, map(cells, board.rows)))
    return markdown(["Row", "emmer, µs", "Ratio", "Floor", "Goal"], rows) if rows else ""


def sweep_table(measured: Measured) -> str:
    def cell(curve: Curve, size: int) -> str:
        return figure_text(curve[size], size in cliffs(curve)) if size in curve else ""

    curves = measured.curves
    sizes = sorted({size for curve in curves.values() for size in curve})
    rows = [[str(size), *(cell(curve, size) for curve in curves.values())] for size in sizes]
    return markdown([measured.sweep.x_label, *curves], rows)


def page(machine: str, boards: dict[str, str], plot_name: str, sweeps: list[Measured]) -> str:
    parts = [
        f"# Measured on {machine}\n",
        "Each ratio is the fastest peer's time over emmer's. `make report` writes this page, and",
        "[Performance](../performance.md) has the method.\n",
    ]
    if boards:
        parts += ["## Scoreboard\n", "A ratio in bold misses its floor.\n"]
        parts += [f"### {title}\n\n{table}" for title, table in boards.items()]
    if sweeps:
        parts += ["## Sweeps\n", "A ratio in bold is a cliff: under 0.6, or under half of both its neighbours.\n"]
        parts += [f"![The ratio to the peer against size]({plot_name})\n"]
        parts += [f"### {measured.sweep.title}\n\n{sweep_table(measured)}" for measured in sweeps]
    return "\n".join(parts)


def plot(machine: str, sweeps: list[Measured], path: Path) -> None:
    # Imported here, so that a machine that only measures needs no matplotlib.
    from matplotlib.figure import Figure

    columns = 2
    rows = -(-len(sweeps) // columns)
    figure = Figure(figsize=(12, 3.1 * rows), layout="constrained")
    figure.suptitle(f"{machine}: the peer's time over emmer's")
    for number, measured in enumerate(sweeps, start=1):
        axes = figure.add_subplot(rows, columns, number, xscale="log", yscale="log")
        axes.axhline(1, color="black", linewidth=0.8)
        axes.axhspan(0.01, CLIFF_RATIO, color="red", alpha=0.06)
        for name, curve in measured.curves.items():
            axes.plot(list(curve), list(curve.values()), marker=".", linewidth=1, label=name)
        ratios = [ratio for curve in measured.curves.values() for ratio in curve.values()]
        ticks = [0.1, 0.25, 0.5, 1, 2, 4, 8, 16, 32]
        axes.set_yticks(ticks, [f"{tick:g}" for tick in ticks])
        axes.set_yticks([], minor=True)
        axes.set_ylim(min(0.5, *ratios) / 1.15, max(2, *ratios) * 1.15)
        axes.set(title=measured.sweep.title, xlabel=measured.sweep.x_label)
        axes.legend(fontsize="x-small", loc="upper left", bbox_to_anchor=(1, 1))
    figure.savefig(path, dpi=80)


def write_page(machine: str, folder: Path, path: Path) -> None:
    boards = {board.title: table for board in GPU + CPU if (table := board_table(board, folder / f"{board.name}.json"))}
    sweeps = [measured for sweep in SWEEPS if (measured := read(sweep, folder / f"{sweep.name}.json")).curves]
    if not boards and not sweeps:
        raise ValueError(f"{folder} has no run in which emmer ran beside a peer")
    path.parent.mkdir(parents=True, exist_ok=True)
    picture = path.with_suffix(".png")
    if sweeps:
        plot(machine, sweeps, picture)
    path.write_text(page(machine, boards, picture.name, sweeps), encoding="utf-8")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, epilog="Other options go to the suites.", allow_abbrev=False)
    parser.add_argument("--json", type=Path, required=True, help="the folder of the runs' JSON files")
    parser.add_argument("--programs", type=Path, help="measure first, with the suites in this folder")
    parser.add_argument("--gpu", action="store_true", help="take a GPU's rows and sizes")
    parser.add_argument("--only", default="", help="take only the runs whose names this regular expression finds")
    parser.add_argument("--page", type=Path, help="write this Markdown page, and a plot beside it")
    parser.add_argument("--machine", default="this machine", help="what the page calls the machine")
    arguments, options = parser.parse_known_args()
    if not arguments.programs and not arguments.page:
        parser.error("give --programs, --page or both")
    try:
        if arguments.programs:
            run_all(arguments.programs, arguments.json, arguments.gpu, arguments.only, options)
        if arguments.page:
            write_page(arguments.machine, arguments.json, arguments.page)
    except (OSError, ValueError, re.error, subprocess.CalledProcessError) as error:
        parser.exit(1, f"report.py: {error}\n")


if __name__ == "__main__":
    main()
