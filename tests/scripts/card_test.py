"""benchmarks/card.py, on a small project that stands in for emmer."""

import json
import shutil
import tempfile
import unittest
from pathlib import Path
from unittest import mock

import card
from scoreboard import Board, Row

PROJECT = """
cmake_minimum_required(VERSION 3.22)
project(stand_in LANGUAGES NONE)
message(STATUS "emmer: peer CUB: found")
enable_testing()
add_test(NAME Passes COMMAND true)
add_test(NAME Skips COMMAND echo SKIPPED)
set_tests_properties(Skips PROPERTIES SKIP_REGULAR_EXPRESSION SKIPPED)
file(COPY bench_sort DESTINATION benchmarks)
if(FAULTY)
  add_custom_target(broken ALL sh -c "echo kernel.hpp: error: no good && false" VERBATIM)
  add_test(NAME Fails COMMAND sh -c "echo '# wrong | sum' && false")
  add_test(NAME WasNotBuilt COMMAND no_such_program)
endif()
"""
RESULTS = {
    "context": {"device": "A card (HIP)"},
    "benchmarks": [{"name": "a/emmer", "real_time": 40, "vs_peer": 0.5}, {"name": "b/emmer", "real_time": 7}],
}


class Card(unittest.TestCase):
    def setUp(self):
        self.folder = Path(self.enterContext(tempfile.TemporaryDirectory()))
        (self.folder / "CMakeLists.txt").write_text(PROJECT)
        program = self.folder / "bench_sort"
        program.write_text(f"#!/bin/sh\nfor last; do :; done\necho '{json.dumps(RESULTS)}' >\"${{last#*=}}\"\n")
        program.chmod(0o755)
        package = self.folder / "kokkos/lib64/cmake/Kokkos"
        package.mkdir(parents=True)
        settings = f'set(Kokkos_DEVICES SERIAL;HIP)\nset(Kokkos_CXX_COMPILER "{shutil.which("c++")}")\n'
        (package / "KokkosConfigCommon.cmake").write_text(settings)
        self.enterContext(mock.patch("card.SOURCE", self.folder))
        self.enterContext(mock.patch("card.GPU", [Board("sorts", "Sorts", "sort", [Row("a", 1, 2), Row("b", 1, 2)])]))

    def page_of(self, *options):
        passed = card.try_card(self.folder / "kokkos", self.folder / "build", 1, list(options))
        return passed, (self.folder / "build/card.md").read_text(encoding="utf-8")

    def test_the_page_has_the_device_the_tests_and_rows_with_or_without_a_peer(self):
        passed, page = self.page_of()
        self.assertTrue(passed)
        for words in ("    A card (HIP)\n", "peer CUB: found", "1 passed, 0 failed and 1 were skipped"):
            self.assertIn(words, page)
        self.assertIn("| `a` | 40 | **0.50** | 1 | 2 |\n| `b` | 7 |  | 1 | 2 |\n", page)

    def test_it_goes_on_past_failures_and_quotes_them(self):
        passed, page = self.page_of("-DFAULTY=ON")
        self.assertFalse(passed)
        for words in ("\n    kernel.hpp: error: no good", "1 passed, 2 failed", "    Fails\n    # wrong | sum", "`a`"):
            self.assertIn(words, page)

    def test_a_folder_without_kokkos_is_refused(self):
        with self.assertRaisesRegex(ValueError, "not the prefix of an installed Kokkos"):
            card.try_card(self.folder, self.folder / "build", 1, [])
        self.assertFalse((self.folder / "build").exists())
