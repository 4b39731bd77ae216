"""Builds emmer against a Kokkos, runs the tests and the scoreboard on its device, and writes one page to send us."""

import argparse
import contextlib
import json
import os
import platform
import re
import subprocess
import sys
import textwrap
from pathlib import Path
from xml.etree import ElementTree

from report import board_table
from scoreboard import CPU, GPU

SOURCE = Path(__file__).resolve().parent.parent
GPU_BACKENDS = {"CUDA", "HIP", "SYCL"}
QUOTED_LINES = 25
QUOTED_FAILURES = 10


def kokkos_settings(prefix: Path) -> dict[str, str]:
    """What an installed Kokkos records of its own build."""
    files = sorted(prefix.glob("lib*/**/cmake/Kokkos/KokkosConfigCommon.cmake"))
    if not files:
        raise ValueError(f"{prefix} is not the prefix of an installed Kokkos: it has no KokkosConfigCommon.cmake")
    text = files[0].read_text(encoding="utf-8")
    return dict(re.findall(r'^set\(Kokkos_(\w+) "?([^")]*)"?\)', text, re.MULTILINE | re.IGNORECASE))


def compiler_for(prefix: Path, settings: dict[str, str]) -> str:
    """Kokkos's own. It records where nvcc_wrapper was before it was installed."""
    built_with = settings["CXX_COMPILER"]
    return str(prefix / "bin/nvcc_wrapper") if built_with.endswith("nvcc_wrapper") else built_with


def quoted(text: str) -> str:
    """Its first lines, as an indented block, in which nothing is taken for Markdown."""
    lines = [line[:300] for line in text.strip().splitlines()[:QUOTED_LINES]]
    return textwrap.indent("\n".join(lines), "    ") + "\n"


def test_summary(junit: Path) -> tuple[bool, str]:
    """Whether all passed, and the page's words on that."""
    cases = list(ElementTree.parse(junit).iter("testcase"))
    passed = [case for case in cases if case.get("status") == "run"]
    skipped = [
        case
        for case in cases
        if case.get("status") == "disabled"
        or case.find("skipped[@message='SKIP_REGULAR_EXPRESSION_MATCHED']") is not None
    ]
    failed = [case for case in cases if case not in passed and case not in skipped]
    parts = [f"{len(passed)} passed, {len(failed)} failed and {len(skipped)} were skipped.\n"]
    parts += [quoted(f"{case.get('name')}\n{case.findtext('system-out', '')}") for case in failed[:QUOTED_FAILURES]]
    if others := failed[QUOTED_FAILURES:]:
        parts += [
            "These failed too:\n",
            textwrap.indent("\n".join(case.get("name", "") for case in others), "    ") + "\n",
        ]
    return bool(passed) and not failed, "\n".join(parts)


class Trial:
    """Goes on past a step that fails, since the page is of most use then."""

    def __init__(self, folder: Path) -> None:
        self.folder = folder
        self.sections: list[str] = []
        self.has_failed = False
        self.device = "an unknown device"

    def succeeds(self, step: str, command: list[str | Path]) -> bool:
        log = self.folder / f"{step}.log"
        print(f"{step}: see {log}", flush=True)
        with log.open("w", encoding="utf-8") as output:
            return subprocess.run(command, stdout=output, stderr=subprocess.STDOUT, check=False).returncode == 0

    def require(self, step: str, command: list[str | Path]) -> bool:
        """A failure goes on the page, from its first error on."""
        if self.succeeds(step, command):
            return True
        log = (self.folder / f"{step}.log").read_text(encoding="utf-8", errors="replace")
        error = re.search(r"^.*\berror\b", log, re.MULTILINE | re.IGNORECASE)
        excerpt = log[error.start() :] if error else "\n".join(log.splitlines()[-QUOTED_LINES:])
        self.sections.append(f"### The step `{step}` failed\n\n{quoted(excerpt)}")
        self.has_failed = True
        return False

    def test(self) -> None:
        junit = self.folder / "tests.xml"
        junit.unlink(missing_ok=True)
        self.succeeds("tests", ["ctest", "--test-dir", self.folder, "-j4", "--timeout", "900", "--output-junit", junit])
        all_passed, summary = test_summary(junit)
        self.has_failed |= not all_passed
        self.sections.append(f"## Tests\n\n{summary}")

    def measure(self, on_gpu: bool, options: list[str]) -> None:
        self.sections.append(
            "## Scoreboard\n\nA ratio is the vendor's time over emmer's, where its library was found. One in bold "
            "misses its floor. The titles name the peers of our own machines.\n"
        )
        for board in GPU if on_gpu else CPU:
            program = self.folder / f"benchmarks/bench_{board.suite}"
            results = self.folder / f"{board.name}.json"
            results.unlink(missing_ok=True)
            command: list[str | Path] = [program, *board.arguments(), *options, f"--benchmark_out={results}"]
            if not program.exists():
                continue
            self.require(board.name, command)
            # A row that fails leaves the others whole, but a crash cuts the file short.
            with contextlib.suppress(FileNotFoundError, json.JSONDecodeError):
                self.device = json.loads(results.read_text(encoding="utf-8"))["context"]["device"]
                self.sections.append(f"### {board.title}\n\n{board_table(board, results, needs_peer=False)}")


def try_card(prefix: Path, folder: Path, jobs: int, cmake_options: list[str]) -> bool:
    """Whether every step succeeded."""
    settings = kokkos_settings(prefix)
    folder.mkdir(parents=True, exist_ok=True)
    trial = Trial(folder)
    configure: list[str | Path] = [
        "cmake",
        "-S",
        SOURCE,
        "-B",
        folder,
        "-G",
        "Unix Makefiles",
        f"-DKokkos_ROOT={prefix}",
    ]
    configure += [f"-DCMAKE_CXX_COMPILER={compiler_for(prefix, settings)}", "-DCMAKE_BUILD_TYPE=Release"]
    configure += ["-DEMMER_BUILD_TESTS=ON", "-DEMMER_BUILD_BENCHMARKS=ON"]
    on_gpu = not GPU_BACKENDS.isdisjoint(settings["DEVICES"].split(";"))
    if not on_gpu:
        configure.append("-DCMAKE_CXX_FLAGS=-march=native")
    if trial.require("configure", [*configure, *cmake_options]):
        trial.require("build", ["cmake", "--build", folder, "--parallel", str(jobs), "--", "--keep-going"])
        trial.test()
        trial.measure(on_gpu, ["--iterations=15", "--rounds=3"] if on_gpu else [])

    build = [
        f"{key}: {settings.get(key, '')}" for key in ("DEVICES", "ARCH", "CXX_COMPILER_ID", "CXX_COMPILER_VERSION")
    ]
    log = (folder / "configure.log").read_text(encoding="utf-8", errors="replace")
    found = dict.fromkeys(re.findall(r"^-- emmer: (version .*|programs run .*|peer \w+: found)", log, re.MULTILINE))
    facts = "\n".join([trial.device, f"{platform.system()} on {platform.machine()}", *build, *found])
    page = folder / "card.md"
    page.write_text("\n".join(["# emmer on a card\n", quoted(facts), *trial.sections]), encoding="utf-8")
    print(f"{'Some steps failed' if trial.has_failed else 'All steps passed'}. Please read {page}, and send it to us.")
    return not trial.has_failed


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, epilog="Other options go to CMake.", allow_abbrev=False)
    parser.add_argument("kokkos", type=Path, help="the prefix of an installed Kokkos")
    parser.add_argument("--build", type=Path, default=SOURCE / "build/card", help="where to build, and write the page")
    parser.add_argument("--jobs", type=int, default=os.cpu_count(), help="compilers at once; each takes up to 4 GiB")
    arguments, options = parser.parse_known_args()
    try:
        sys.exit(0 if try_card(arguments.kokkos.resolve(), arguments.build.resolve(), arguments.jobs, options) else 1)
    except (OSError, ValueError) as error:
        parser.exit(2, f"card.py: {error}\n")


if __name__ == "__main__":
    main()
