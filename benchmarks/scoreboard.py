"""The rows that have a floor and a goal, by the suites' names for them."""

import re
from dataclasses import dataclass


@dataclass(frozen=True)
class Row:
    case: str
    floor: float
    goal: float | None
    ours: str = "emmer"
    # A case whose own time takes the peer's place.
    against: str = ""


@dataclass(frozen=True)
class Board:
    """The rows that one run of a suite gives."""

    name: str
    title: str
    suite: str
    rows: list[Row]
    options: tuple[str, ...] = ()
    # Matches the rows of each case to run, where the others would take minutes.
    only_rows: str = ""

    def arguments(self) -> list[str]:
        cases = sorted({re.escape(case) for row in self.rows for case in (row.case, row.against) if case})
        return [f"--benchmark_filter=^({'|'.join(cases)})/{self.only_rows}", *self.options]


def rows(pattern: str, choices: str, floor: float, goal: float | None, ours: str = "emmer") -> list[Row]:
    """A row for each of the choices, which takes the place of {} in the pattern."""
    return [Row(pattern.format(choice), floor, goal, ours) for choice in choices.split()]


def dense_rows(goal: float, shapes: str) -> list[Row]:
    return [row for shape in shapes.split() for row in rows(f"gemv/f32/{shape}/{{}}", "plain transposed", 0.95, goal)]


SEGMENTS = "8 32 100 512 4096 power_law"
CELLS = "4096 2^18 2^22"
STENCILS = "7_point_256^3 27_point_128^3"
BLOCKS = "3x3_blocks_27_point_80^3 5x5_blocks_tetrahedra_64^3"
CACHED_LENGTHS = "8 16 32 64 128 256 512 1024 2048 4096"

GPU = (
    Board(
        "gpu_sort",
        "Sorts, against CUB",
        "sort",
        [
            *rows("bitonic_sort/u32/{}", "2^15 2^24", 4, 8),
            *rows("sort/u32/uniform/{}", "1024 2^15 2^20", 0.8, 1.5),
            *rows("sort/u32/uniform/{}", "2^24 2^28", 0.85, 1.2),
            *rows("sort_by_key/u32/uniform/{}", "2^24 2^28", 0.85, 1.2),
            Row("sort/u64/uniform/2^26", 0.85, 1.5),
            Row("sort/u64/under_2^24/2^26", 1.8, 2.4),
            Row("comparator/u32/uniform/2^24", 0.85, 1.1),
            *rows("segmented_sort/uniform/2^24/{}", SEGMENTS, 1, None),
            Row("sort_rows/2^24/32", 0.7, 0.95, "emmer_left"),
        ],
    ),
    Board(
        "gpu_chunks",
        "Sorts of pinned host data, against copying it in and out at once",
        "sort",
        [
            Row("chunks/2^30/2^25", 0.85, 0.97, "sort_chunks_pinned"),
            Row("chunks/2^30/2^25", 0.3, 0.48, "chunked_sort_pinned"),
        ],
        only_rows="(copy_both_ways|[a-z_]+_pinned)/",
    ),
    Board(
        "gpu_fft",
        "FFTs, against cuFFT",
        "fft",
        [
            *rows("fft/f32/right/2^24/{}", "64 512 4096", 0.95, 1),
            Row("fft/f32/left/2^24/512", 0.7, 0.95, against="fft/f32/right/2^24/512"),
            *rows("fft/f64/right/2^24/{}", "512 4096", 0.95, 1),
            Row("fft/f32/right/2^24/1000", 0.8, 1),
            *rows("fft/f32/right/2^24/{}", "2^15 2^20 2^24", 0.75, 1.1),
            *rows("fft/f32/right/2^24/{}", "1009 10007", 1, 2),
            *rows("fft/{}", "f32/2d/2^24/4096 f32/3d/2^24/256 f64/3d/2^24/256", 0.8, 1.1),
            *rows("rfft/f32/{}", "right/2^24/1024 3d/2^24/256", 0.9, 1.1),
            Row("convolve/f32/complex/2^24/512", 2, 2.7),
        ],
    ),
    Board(
        "gpu_spectral",
        "The spectral step, against cuFFT",
        "spectral",
        [
            *rows("vortex/f64/{}", "64^3 128^3 256^3", 1.5, 2),
            Row("dealias/f64/256^3", 1.5, 2.2),
            *rows("poisson/f64/{}", "256^3 512^3", 1.45, 1.9),
            *rows("poisson/f64/{}", "32^3 48^3 64^3 96^3 128^3", 1.3, 2),
            *rows("{}", "rfft/f64/256^3 irfft/f64/256^3 rfft/f64/512^3 irfft/f64/512^3", 1.1, 1.3),
            *rows("rfft/f64/{}", "32^3 48^3 64^3 96^3 128^3 192^3", 0.85, 1.5),
            *rows("rfft/f32/{}", "52^3 80x80x96 160x160x200", 0.85, 1.5),
        ],
    ),
    Board(
        "gpu_spectral_forms",
        "Cosines against emmer's `rfft`, and other forms against the periodic one in `LayoutRight`",
        "spectral",
        [
            *rows("dct{}/f64/256^3", "2 3", 0.8, 1),
            *(Row("poisson_forms/f64/256^3", 0.85, 1, f"walls_{axis}") for axis in range(3)),
            *rows("{}_forms/f64/256^3", "poisson rfft", 0.9, 1, "left"),
            *rows("{}_forms/f64/256^3", "poisson rfft", 0.9, 1, "in_place"),
        ],
    ),
    Board(
        "gpu_particles",
        "The particle step, against CUB and cuFFT",
        "particles",
        [
            *rows("plasma/30000000/{}", "64^3 128^3 256^3", 1, None),
            *rows("bin/scattered/30000000/{}", CELLS, 1.1, 2),
            *rows("bin/nearly_in_order/30000000/{}", CELLS, 1.1, 2),
            *rows("gather/{}/30000000/2^18", "scattered nearly_in_order", 0.95, 1.2),
        ],
    ),
    Board(
        "gpu_particle_keys",
        "Sorts of particles' keys, against CUB told their bits",
        "sort",
        [
            *rows("sort_by_key/u64/uniform/{}", "3000000 30000000", 1.4, 2),
            *rows("sort_by_key/u64/plummer/{}", "3000000 30000000", 1.1, 1.6),
            *rows("sort_by_key/u64/{}/3000000", "one_clump small_clumps", 0.77, None),
            *rows("sort_by_key/u64/{}/30000000", "one_clump small_clumps", 0.77, None),
            Row("sort_by_key/u32/18_bits/30000000", 1, 1.3),
            Row("sort_by_key/u32/18_bits_nearly_in_order/30000000", 1, 2),
            Row("sort_by_key/u32/2_bits/30000000", 0.8, 1),
        ],
    ),
    Board(
        "gpu_spmv",
        "Sparse products, against cuSPARSE and Kokkos Kernels",
        "spmv",
        [
            Row("spmv/f32/1%_of_16384x16384", 0.95, 1.3, "emmer_csr"),
            *rows("spmv/f64/{}", STENCILS, 0.95, 1.1, "emmer_csr"),
            *rows("spmv/f64/{}", STENCILS, 1.15, 1.4, "emmer_optimized"),
            Row("spmv/f64/power_law_2^22", 0.95, 1.3, "emmer_csr"),
            Row("spmv/f64/power_law_2^22", 0.95, 1.3, "emmer_optimized"),
        ],
    ),
    Board(
        "gpu_solver_spmv",
        "A solver's sparse products, against cuSPARSE",
        "spmv",
        [
            Row("spmv/f64/3x3_blocks_27_point_80^3", 1.2, 1.4, "emmer_optimized"),
            Row("spmv/f64/5x5_blocks_tetrahedra_64^3", 0.95, 1.1, "emmer_optimized"),
            *rows("spmv/f64/{}", BLOCKS, 0.95, 1.1, "emmer_bsr"),
            *rows("spmv/f64/{}", "point_cloud_128^3 shuffled_point_cloud_128^3 mesh_2^21", 0.95, 1.1, "emmer_csr"),
            *rows("spmv/f64/{}", "rmat_21 shuffled_rmat_21", 0.9, 1.1, "emmer_csr"),
            *rows("spmv/f64/{}", "rmat_21 shuffled_rmat_21", 1.2, 1.6, "emmer_optimized"),
        ],
    ),
    Board(
        "gpu_solver",
        "The solver step, against Thrust, atomic adds and cuSPARSE",
        "solver",
        [
            Row("elasticity_step/hexahedra_56^3", 1, None),
            Row("plan_assembly/hexahedra_56^3", 1.2, 2),
            *(Row("assemble/hexahedra_56^3", 1, 1.5, f"emmer_{name}") for name in ("optimized", "csr")),
        ],
    ),
    Board(
        "gpu_gemv_vectors",
        "Dense products on several vectors, against cuBLAS's `gemm`",
        "gemv",
        [
            Row(f"{count}_vectors_{layout}/f64/2^22x32/{operation}", 0.95, None)
            for layout in ("left", "right")
            for operation in ("plain", "transposed")
            for count in (4, 8)
        ],
    ),
    Board(
        "gpu_gemv",
        "Dense products, against cuBLAS",
        "gemv",
        [*dense_rows(1, "16384x16384"), *dense_rows(1.2, "2048x4096 2^22x16 16x2^22")],
    ),
)

FEW_CALLS = "--iterations=3"

CPU = (
    Board(
        "cpu_sort_one_thread",
        "Sorts on one thread, against vqsort",
        "sort",
        [
            *rows("sort/u32/uniform/{}", "1000000 10000000 100000000", 0.7, 1.1),
            *rows("sort/u64/uniform/{}", "1000000 10000000 100000000", 0.7, 1.1),
        ],
        (FEW_CALLS, "--kokkos-num-threads=1"),
    ),
    Board(
        "cpu_sort_two_threads",
        "Sorts on two threads, against vqsort on one",
        "sort",
        rows("sort/u32/{}/10000000", "uniform bunched few", 1.1, 2),
        (FEW_CALLS, "--kokkos-num-threads=2"),
    ),
    Board(
        "cpu_sort",
        "Other sorts, against libstdc++",
        "sort",
        [
            *rows("bitonic_sort/u32/{}", "2^15 2^20", 4, 10),
            *rows("{}/uniform/10000000", "stable_sort/f32 sort_by_key/u32 argsort/u32", 2, 5),
            *rows("sort_by_key/{}/10000000", "u32/18_bits_nearly_in_order u64/nearly_in_order", 2, 5),
            Row("comparator/u32/uniform/10000000", 1, 1.5),
            *rows("segmented_sort/uniform/2^24/{}", SEGMENTS, 3, 8),
        ],
        (FEW_CALLS,),
    ),
    Board(
        "cpu_fft_cached",
        "FFTs in cache, against FFTW",
        "fft",
        [
            *rows("fft/f32/right/2^16/{}", CACHED_LENGTHS, 1, None),
            *rows("fft/f64/right/2^16/{}", CACHED_LENGTHS, 1, None),
        ],
        ("--sizes=2^16", "--lengths=" + CACHED_LENGTHS.replace(" ", ","), "--iterations=51", "--rounds=7"),
    ),
    Board(
        "cpu_fft",
        "FFTs out of cache, against FFTW",
        "fft",
        [
            *rows("fft/f32/right/2^24/{}", "64 512 4096", 1, None),
            *rows("fft/f64/right/2^24/{}", "64 512 4096", 1, None),
            *rows("fft/f32/right/2^24/{}", "1000 1009 10007 2^15 2^20", 0.8, 1.2),
            *rows("{}", "fft/f32/3d/2^24/256 rfft/f32/right/2^24/1024", 0.8, 1.2),
        ],
        (FEW_CALLS,),
    ),
    Board(
        "cpu_spectral",
        "The spectral step, against FFTW",
        "spectral",
        [
            *rows("vortex/f64/{}", "64^3 128^3", 1.5, 2.5),
            *rows("poisson/f64/{}", "64^3 128^3 256^3", 1.5, 2.5),
            *rows("dct2/f64/{}", "64^3 128^3 256^3", 1.5, 3),
            *rows("dct3/f64/{}", "64^3 128^3 256^3", 1.5, 3),
        ],
        (FEW_CALLS,),
    ),
    Board(
        "cpu_particles",
        "The particle step, against a counting sort, a plain loop and FFTW",
        "particles",
        [
            Row("plasma/10000000/128^3", 1, None),
            *rows("bin/scattered/10000000/{}", CELLS, 1, 1.5),
            *rows("bin/nearly_in_order/10000000/{}", CELLS, 1, 1.5),
            *rows("gather/{}/10000000/2^18", "scattered nearly_in_order", 0.95, 1.2),
        ],
        (FEW_CALLS,),
    ),
    Board(
        "cpu_spmv",
        "Sparse products, against Kokkos Kernels and a plain loop",
        "spmv",
        [
            Row("spmv/f32/1%_of_16384x16384", 1, 1.2, "emmer_csr"),
            *rows("spmv/f64/{}", STENCILS + " power_law_2^22", 1, 1.2, "emmer_csr"),
            *rows("spmv/f64/{}", STENCILS, 1.1, 1.4, "emmer_optimized"),
            *rows("spmv/f64/{}", BLOCKS, 1.2, 1.5, "emmer_optimized"),
        ],
        (FEW_CALLS, "--rounds=5"),
    ),
    Board(
        "cpu_assembly",
        "Assembly on one thread, against PETSc",
        "solver",
        [Row("assemble/hexahedra_36^3", 1, 1.5, f"emmer_{name}") for name in ("optimized", "csr")],
        (FEW_CALLS, "--kokkos-num-threads=1"),
    ),
    Board(
        "cpu_gemv",
        "Dense products, against OpenBLAS",
        "gemv",
        dense_rows(1.1, "2048x4096 16384x16384 2^22x16 16x2^22"),
    ),
)
