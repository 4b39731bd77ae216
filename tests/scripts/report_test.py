"""benchmarks/report.py, on JSON whose ratios are known."""

import json
import tempfile
import unittest
from pathlib import Path

import report


def row(name, **counters):
    return {"name": f"{name}/iterations:1/manual_time", **counters}


class Report(unittest.TestCase):
    def setUp(self):
        self.folder = Path(self.enterContext(tempfile.TemporaryDirectory()))
        self.page = self.folder / "pages" / "card.md"

    def test_a_cliff_is_low_or_far_below_both_neighbours(self):
        curve = {1: 0.59, 2: 0.6, 3: 4.0, 4: 1.9, 5: 4.0, 6: 2.0, 7: 4.0, 8: 1.0}
        self.assertEqual(report.cliffs(curve), [1, 4])
        self.assertEqual(report.cliffs({1: 0.5}), [1])

    def test_the_page_has_our_rows_in_order_of_size(self):
        rows = [
            row("gemv/f32/61x2^15/plain/emmer", vs_peer=0.5),
            row("gemv/f32/61x2^15/plain/emmer_tile_128", vs_peer=9),
            row("gemv/f32/61x10/plain/cuBLAS"),
            row("gemv/f32/61x10/plain/emmer", vs_peer=1.234),
            row("gemv/f32/61x10/transposed/emmer", vs_peer=2),
        ]
        (self.folder / "gemv_wide.json").write_text(json.dumps({"benchmarks": rows}))
        report.write_page("a card", self.folder, self.page)
        table = """| columns | 61 plain | 61 transposed |
| --- | --- | --- |
| 10 | 1.23 | 2.00 |
| 32768 | **0.50** |  |
"""
        self.assertTrue(self.page.read_text().endswith(table), self.page.read_text())
        self.assertTrue(self.page.with_suffix(".png").read_bytes().startswith(b"\x89PNG"))

    def test_the_scoreboard_marks_a_missed_floor_and_may_compare_with_another_case(self):
        rows = [
            row("fft/f32/right/2^24/512/emmer", real_time=100, vs_peer=0.94),
            row("fft/f32/left/2^24/512/emmer", real_time=125, vs_peer=3),
            row("fft/f32/right/2^24/64/emmer", real_time=98),
        ]
        (self.folder / "gpu_fft.json").write_text(json.dumps({"benchmarks": rows}))
        report.write_page("a card", self.folder, self.page)
        table = """| --- | --- | --- | --- | --- |
| `fft/f32/right/2^24/512` | 100 | **0.94** | 0.95 | 1 |
| `fft/f32/left/2^24/512` | 125 | 0.80 | 0.7 | 0.95 |
"""
        self.assertTrue(self.page.read_text(encoding="utf-8").endswith(table))

    def test_nothing_is_written_without_a_peer(self):
        (self.folder / "gemv_wide.json").write_text(json.dumps({"benchmarks": [row("gemv/f32/3x10/plain/emmer")]}))
        with self.assertRaisesRegex(ValueError, "no run in which emmer ran beside a peer"):
            report.write_page("a card", self.folder, self.page)
        self.assertFalse(self.page.parent.exists())
