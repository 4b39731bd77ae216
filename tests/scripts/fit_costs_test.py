import json
import tempfile
import unittest
from pathlib import Path

import numpy as np

import fit_costs


class FitCosts(unittest.TestCase):
    def layouts(self, terms, times, precision="f32"):
        rows = [
            {"name": f"layouts/fft/f32/right/{i // 4}/{i}/iterations:1", "real_time": time, "predicted": -time}
            | {f"term{k}": term for k, term in enumerate(row)}
            for i, (row, time) in enumerate(zip(terms.tolist(), times.tolist(), strict=True))
        ]
        with tempfile.TemporaryDirectory() as folder:
            path = Path(folder, "run.json")
            path.write_text(json.dumps({"benchmarks": rows}))
            return fit_costs.read_layouts(path, precision)

    def test_finds_the_weights_behind_the_times(self):
        weights = np.array([17, 0, 2000, *range(1, 10)])
        terms = np.random.default_rng(1).random((40, len(weights))) * [1, 0, 0.01, *[1] * 9]
        layouts = self.layouts(terms, terms @ weights)
        np.testing.assert_allclose(fit_costs.fit(layouts), weights, rtol=1e-6)

    def test_gives_no_term_a_negative_weight(self):
        terms = np.column_stack([np.ones(20), np.linspace(0, 1, 20)])
        weights = fit_costs.fit(self.layouts(terms, terms @ [50, -10]))
        self.assertEqual(weights[1], 0)
        self.assertAlmostEqual(weights[0], 45, delta=1)

    def test_compares_the_chosen_layout_with_the_quickest(self):
        layouts = self.layouts(np.ones((8, 1)), np.array([10, 20, 12, 11, 5, 6, 40, 7.0]))
        self.assertAlmostEqual(fit_costs.regret(layouts, layouts.microseconds), 1)
        self.assertAlmostEqual(fit_costs.regret(layouts, layouts.predicted), 4)

    def test_names_a_precision_that_was_not_timed(self):
        with self.assertRaisesRegex(ValueError, "no timed layouts in f64"):
            self.layouts(np.ones((1, 1)), np.ones(1), "f64")
