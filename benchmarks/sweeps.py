"""The sweeps of the report: which rows each suite runs, and how they form curves."""

from dataclasses import dataclass

QUICKLY = ("--iterations=9", "--plan-seconds=1")


@dataclass(frozen=True)
class Sweep:
    name: str
    title: str
    x_label: str
    suite: str
    # Matches a case's name. Group `x_group` is the size, and the others name its curve.
    cases: str
    x_group: int
    sizes: str
    lengths: str = ""
    # Where a CPU would take too long over `sizes`.
    cpu_sizes: str = ""

    def arguments(self, on_gpu: bool) -> list[str]:
        sizes = self.sizes if on_gpu or not self.cpu_sizes else self.cpu_sizes
        lengths = [f"--lengths={self.lengths}"] if self.lengths else []
        return [f"--benchmark_filter=^{self.cases}/", f"--sizes={sizes}", *lengths, *QUICKLY]


SHORT_SORTS = "100,1000,3000,10000,30000,65536,70000,150000,400000,1000000,3000000,10000000"
SMOOTH = (
    "8,12,30,64,100,125,243,360,512,1000,1250,1536,2187,3000,3125,4096,6000,8192,10000,15625,16384,50000,1000000,2^22"
)
ROUGH = "7,17,34,61,76,127,209,289,343,509,841,875,1009,1331,1892,2039,2401,3404,4093,4375,10007,10206,65537,1000003"

SWEEPS = (
    Sweep(
        "sort",
        "Sorting arrays",
        "keys",
        "sort",
        "(sort|sort_by_key|comparator)/(u32|f64)/uniform/([^/]+)",
        3,
        SHORT_SORTS + ",50000000",
        cpu_sizes=SHORT_SORTS,
    ),
    Sweep(
        "segments",
        "Sorting segments",
        "segment length",
        "sort",
        "(segmented_sort|segmented_sort_by_key)/uniform/[^/]+/([^/]+)",
        2,
        "2^24",
        "2,5,9,17,33,65,130,300,1025,3000,5000,10000,40000,300000,2^22",
        cpu_sizes="2^22",
    ),
    Sweep(
        "fft_smooth",
        "FFTs, lengths with factors up to 5",
        "length",
        "fft",
        "(fft/f32/right|fft/f64/right|fft/f32/left|rfft/f32/right|irfft/f32/right)/[^/]+/([^/]+)",
        2,
        "2^23",
        SMOOTH,
        cpu_sizes="2^22",
    ),
    Sweep(
        "fft_rough",
        "FFTs, lengths with larger factors",
        "length",
        "fft",
        "(fft/f32/right|fft/f64/right|rfft/f32/right)/[^/]+/([^/]+)",
        2,
        "2^23",
        ROUGH,
        cpu_sizes="2^22",
    ),
    Sweep(
        "fft_grids",
        "FFTs of squares and cubes",
        "side",
        "fft",
        "(fft|rfft)/(f32)/(2d|3d)/[^/]+/([^/]+)",
        4,
        "2^24",
        "8,16,30,64,100,128,200,500,1000,2048",
        cpu_sizes="2^22",
    ),
    Sweep(
        "spmv",
        "Sparse products, f32 at 1%",
        "columns",
        "spmv",
        "spmv/f32/1%_of_([^x]+)x([^/]+)",
        2,
        "1000,50000",
        "100,300,1000,3000,10000,30000",
    ),
    Sweep(
        "gemv_wide",
        "Dense products, f32, by number of rows",
        "columns",
        "gemv",
        "gemv/f32/([^x]+)x([^/]+)/(plain|transposed)",
        2,
        "3,61,1000",
        "10,127,1000,8191,100000",
    ),
    Sweep(
        "gemv_tall",
        "Tall dense products, f32, by number of rows",
        "columns",
        "gemv",
        "gemv/f32/([^x]+)x([^/]+)/(plain|transposed)",
        2,
        "20001,500000",
        "1,3,8,17,50,129,300",
    ),
)
