#!/usr/bin/env bash
# Lints, type-checks and tests the Python.
set -euo pipefail
cd "$(dirname "$0")/.."

tools=$PWD/.deps/python
[[ -x $tools/bin/mypy ]] || micromamba create -q -y -p "$tools" -c conda-forge python ruff mypy matplotlib-base

"$tools/bin/ruff" format --no-cache --check benchmarks scripts tests
"$tools/bin/ruff" check --no-cache benchmarks scripts tests
"$tools/bin/mypy" --strict --cache-dir=/dev/null benchmarks/*.py scripts/*.py
PYTHONPATH=benchmarks:tests/scripts "$tools/bin/python" -B -m unittest fit_costs_test report_test card_test check_waits_test
