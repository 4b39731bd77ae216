#!/usr/bin/env bash
# Compiles every public function, the examples and the benchmarks for a GPU, where there is none.
# Debian's Kokkos has the GPU backends' headers but not their code, so nothing is linked.
# It also fails if CUDA's machine code lacks a wait, or if on AMD a hot kernel spills registers,
# a loop with a barrier masks lanes, or a symbol is undefined.
#
# usage: .ci/compile-for-gpu.sh cuda|hip|sycl
set -euo pipefail
cd "$(dirname "$0")/.."
# shellcheck source=scripts/debian.sh
source scripts/debian.sh

kokkos=$deps/openmp/usr/include/kokkos
overlay=$PWD/build/$1-overlay

# enable_backend NAME SETUP_NAME MACRO...: copies Kokkos's generated headers, with the backend on.
enable_backend() {
  local backend=$1 setup=$2 macro
  mkdir -p "$overlay/desul/atomics"
  cp "$kokkos"/KokkosCore_[cC]onfig* "$overlay"
  cp "$kokkos/desul/atomics/Config.hpp" "$overlay/desul/atomics"
  for macro in "KOKKOS_ENABLE_$backend" "DESUL_ATOMICS_ENABLE_$backend" "${@:3}"; do
    sed -i "s|/\* #undef $macro \*/|#define $macro|" "$overlay/KokkosCore_config.h" "$overlay/desul/atomics/Config.hpp"
  done
  sed -i "s|#include <\(.*\)_OPENMP.hpp>|&\n#include <\1_$backend.hpp>|" "$overlay"/KokkosCore_Config_{Fwd,Declare}Backend.hpp
  sed -i "s|#define KOKKOS_SETUP_HPP_|&\n#include <setup/Kokkos_Setup_$setup.hpp>|" "$overlay/KokkosCore_Config_SetupBackend.hpp"
}

# in_turn FILE...: prints a source that includes them all. Several may be benchmark suites.
in_turn() {
  local file
  for file in "$@"; do
    if grep -q '^void add_cases' "$file"; then echo "#define add_cases add_cases_of_${file//[\/.]/_}"; fi
    printf '#include "%s"\n#undef add_cases\n' "$file"
  done
}

# in_namespaces FILE...: the same for whole programs. Their mains are then plain functions, which may lack a return.
in_namespaces() {
  local file
  grep -h '^#include' "$@"
  printf '#pragma GCC diagnostic ignored "-Wreturn-type"\n#ifdef __NVCC__\n#pragma nv_diag_suppress 940\n#endif\n'
  for file in "$@"; do printf 'namespace %s {\n#include "%s"\n}\n' "${file//[\/.]/_}" "$file"; done
}

read -r mpi_headers _ < <(mpicxx --showme:incdirs)
common=(-std=c++20 -I. -Iinclude -Itests -Iexamples -isystem "$overlay" -isystem "$kokkos" -isystem "$mpi_headers"
  -DEMMER_SPACE=Kokkos::DefaultExecutionSpace)
# These are only checked: machine code for the library's kernels once more in each, and for the peers',
# would take minutes. They are merged, since most of a file's time goes to Kokkos's headers.
mkdir -p "$overlay"
in_turn benchmarks/{fft,spectral}/*.cpp >"$overlay/fft.cpp"
in_turn benchmarks/sort/*.cpp benchmarks/harness.cpp >"$overlay/sort.cpp"
in_turn benchmarks/{gemv,tune}/*.cpp >"$overlay/gemv.cpp"
in_turn benchmarks/{spmv,solver}/*.cpp >"$overlay/spmv.cpp"
in_turn src/*/float.cpp src/sort/particles.cpp src/sparse/patterns.cpp tests/backend/{host_and_device,small_card,cuda_graph}_test.cpp >"$overlay/instances.cpp"
in_namespaces tools/*.cpp examples/*.cpp >"$overlay/examples.cpp"
programs=("$overlay"/{instances,examples,fft,sort,gemv,spmv}.cpp benchmarks/particles/*.cpp)
compiled=$(echo -DEMMER_COMPILED_{SORT,FFT,SPMV,GEMV})

compile_for_cuda() {
  local tools=$deps/cuda-tools file target
  enable_backend CUDA Cuda KOKKOS_ARCH_HOPPER KOKKOS_ARCH_HOPPER90
  PATH=$PATH:/usr/local/cuda/bin
  if ! command -v nvcc >/dev/null; then
    echo "This step needs the CUDA toolkit, 13 or later, with nvcc on the PATH." >&2
    exit 1
  fi
  [[ -x $tools/bin/cuobjdump ]] || micromamba create -q -y -p "$tools" -c conda-forge cuda-cuobjdump cuda-nvdisasm python
  {
    echo "-arch=sm_90 -o $overlay/every_function.o tests/compile/every_function.cpp"
    echo "-arch=sm_90 -o $overlay/relocatable.o tests/compile/relocatable.cpp -rdc=true" \
      -DKOKKOS_ENABLE_CUDA_RELOCATABLE_DEVICE_CODE -DDESUL_ATOMICS_ENABLE_CUDA_SEPARABLE_COMPILATION
    for target in sm_90 sm_120; do echo "-arch=$target -o $overlay/user_orders.$target.o tests/compile/user_orders.cpp"; done
    printf -- "-arch=sm_90 -fdevice-syntax-only -Xcompiler -fsyntax-only $compiled -o /dev/null %s\n" "${programs[@]}"
  } |
    xargs -P "$(nproc)" -L 1 nvcc -x cu --extended-lambda -Werror all-warnings \
      -Xcompiler -fopenmp,-Wall,-Wextra,-Werror -DEMMER_WITH_{CUB,CUFFT,CUSPARSE,CUBLAS} "${common[@]}" -c

  PATH=$tools/bin:$PATH
  for file in "$overlay"/*.o; do cuobjdump -sass "$file" | scripts/check_waits.py; done
}

# for_amd TARGET OPTIONS FILE...: prints the arguments of a compiler run for each file.
for_amd() {
  local file
  for file in "${@:3}"; do echo "--offload-arch=$1 -DKOKKOS_ARCH_AMD_${1^^} $2 $file"; done
}

compile_for_hip() {
  local rocm=$deps/hip/usr targets=(gfx942 gfx1100) target status=0
  local device_libraries=$rocm/lib/llvm-17/lib/clang/17/amdgcn/bitcode
  enable_backend HIP HIP KOKKOS_ARCH_AMD_GPU
  # Without the device libraries, even a thread's index is a call, and register counts mean nothing.
  # Newer ones are in a bitcode that clang 19 cannot read.
  if [[ ! -e $device_libraries ]]; then
    index_suites trixie forky sid
    unpack "$deps/hip" lib{amdhip64,rocprim,hipcub,hipblas,hipblas-common}-dev/forky lib{hipfft,hipsparse}-dev/sid \
      rocm-device-libs-17/trixie
  fi

  {
    for target in "${targets[@]}"; do
      for_amd "$target" "-S -o build/$target.s" tests/compile/every_function.cpp
    done
    for_amd gfx90a "-fsyntax-only $compiled" "${programs[@]}"
  } |
    # The -mllvm options are those that hipcc adds.
    xargs -P "$(nproc)" -L 1 clang++-19 -x hip --cuda-device-only -fopenmp -O2 \
      -mllvm -amdgpu-early-inline-all=true -mllvm -amdgpu-function-calls=false \
      --rocm-path="$rocm" --rocm-device-lib-path="$device_libraries" -isystem "$rocm/include" \
      -Wall -Wextra -Werror -DEMMER_WITH_{HIPCUB,HIPFFT,HIPSPARSE,HIPBLAS} "${common[@]}"

  for target in "${targets[@]}"; do
    echo "$target:"
    c++filt <"build/$target.s" | awk -f .ci/spills.awk || status=1
    c++filt <"build/$target.s" | awk -f .ci/barrier_loops.awk || status=1
    awk -f .ci/undefined_symbols.awk "build/$target.s" || status=1
    if ! grep -q 'masks lanes' <(clang-19 -x cl --target=amdgcn-amd-amdhsa -mcpu="$target" -nogpulib -O2 -S -o - \
      .ci/split_wave.cl | awk -f .ci/barrier_loops.awk); then
      echo "barrier_loops.awk misses the loop of split_wave.cl." >&2
      status=1
    fi
  done
  return $status
}

# Only the front end, which also refuses what a kernel may not copy or call.
compile_for_sycl() {
  local tools=$deps/sycl
  enable_backend SYCL SYCL
  [[ -x $tools/bin/icpx ]] || micromamba create -q -y -p "$tools" -c conda-forge dpcpp_impl_linux-64=2025.3
  printf '%s\n' tests/compile/every_function.cpp "$compiled $overlay/examples.cpp" |
    xargs -P "$(nproc)" -L 1 "$tools/bin/icpx" -fsycl -fsycl-device-only -fsyntax-only -fopenmp -Wno-recommended-option \
      -idirafter "$(clang-19 -print-resource-dir)/include" -Wall -Wextra -Werror "${common[@]}"
}

"compile_for_$1"
