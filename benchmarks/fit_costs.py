"""Fits the weights of the mixed-radix FFT kernel's cost to the "layouts" rows of bench_fft_kernels."""

import argparse
from dataclasses import dataclass
from itertools import count, groupby, takewhile
from pathlib import Path
from statistics import geometric_mean
from typing import Any

import numpy as np
from numpy.typing import NDArray

from report import results_in

Vector = NDArray[np.float64]
MEMBERS = {"f32": "float_weights", "f64": "double_weights"}


@dataclass(frozen=True)
class Layouts:
    """One entry or row for each layout that was timed. Those of one case are neighbours."""

    cases: list[str]
    microseconds: Vector
    predicted: Vector
    terms: Vector


def terms_of(row: dict[str, Any]) -> list[float]:
    return [row[name] for name in takewhile(row.__contains__, (f"term{i}" for i in count()))]


def read_layouts(path: Path, precision: str) -> Layouts:
    rows = {name: row for name, row in results_in(path).items() if f"/{precision}/" in name and "term0" in row}
    if not rows:
        raise ValueError(f"{path} has no timed layouts in {precision}")
    return Layouts(
        [name.rpartition("/")[0] for name in rows],
        np.array([row["real_time"] for row in rows.values()]),
        np.array([row["predicted"] for row in rows.values()]),
        np.array([terms_of(row) for row in rows.values()]),
    )


def fit(layouts: Layouts) -> Vector:
    """Least relative squares. No term can save time, so one with a negative weight is dropped."""
    relative = layouts.terms / layouts.microseconds[:, None]
    kept = list(np.flatnonzero(relative.any(axis=0)))
    while (found := np.linalg.lstsq(relative[:, kept], np.ones(len(relative)), rcond=None)[0]).min() < 0:
        del kept[(found * relative[:, kept].mean(axis=0)).argmin()]
    weights = np.zeros(relative.shape[1])
    weights[kept] = found
    return weights


def regret(layouts: Layouts, costs: Vector) -> float:
    """The time of the layout that `costs` chooses over that of the quickest, as a mean over the cases."""
    times = layouts.microseconds
    cases = [list(rows) for _, rows in groupby(range(len(costs)), layouts.cases.__getitem__)]
    return geometric_mean(times[rows[costs[rows].argmin()]] / times[rows].min() for rows in cases)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("json", type=Path, help="what --benchmark_out wrote")
    path = parser.parse_args().json
    try:
        for precision, member in MEMBERS.items():
            layouts = read_layouts(path, precision)
            weights = fit(layouts)
            print(f"// Chosen over quickest: {regret(layouts, layouts.terms @ weights):.3f} with these,", end=" ")
            print(f"{regret(layouts, layouts.predicted):.3f} with the table's.")
            print(f".{member} = {{{', '.join(f'{weight:.3g}' for weight in weights)}}},")
    except (OSError, ValueError) as error:
        parser.exit(1, f"fit_costs.py: {error}\n")


if __name__ == "__main__":
    main()
