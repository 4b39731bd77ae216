#!/usr/bin/env bash
# Gets what `make` needs and writes .deps/KOKKOS/toolchain.cmake, which leads CMake to it.
#
# usage: scripts/setup.sh [KOKKOS]
#   auto    an installed Kokkos of 4.5 or later where there is one, else as openmp (the default)
#   openmp  Debian's Kokkos 5, with OpenMP
#   serial  Debian's Kokkos and Kokkos Kernels 4.5 from Trilinos, with Serial
set -euo pipefail
scripts=$(cd "$(dirname "$0")" && pwd)
# shellcheck source=scripts/debian.sh
source "$scripts/debian.sh"

kokkos=${1:-auto}
prefix=$deps/$kokkos

explain_and_stop() {
  cat >&2 <<END
$1
emmer's tests, examples and benchmarks need:
  - a C++20 compiler and CMake 3.22 or later
  - Kokkos 4.5 or later (set Kokkos_ROOT to its prefix if CMake does not find it)
  - GoogleTest for 'make test', Google Benchmark for 'make bench', and nlohmann/json for 'make tune'
Install them with your package manager, or Spack, and run make again.
END
  exit 1
}

have_installed_kokkos() {
  rm -rf "$prefix/probe"
  cmake -S "$scripts/probe" -B "$prefix/probe" >"$prefix/probe.log" 2>&1
}

system_runtime_is_too_old_for() {
  local needed
  needed=$(private_apt apt-cache show "$1/sid" | sed -n 's/^Depends:.*libc6 (>= \([^)]*\)).*/\1/p')
  dpkg --compare-versions "$(getconf GNU_LIBC_VERSION | cut -d' ' -f2)" lt "$needed"
}

# Debian's CMake package for Kokkos Kernels needs all of Trilinos, so this writes one that does not.
# Prints the toolchain file's line.
unpack_debian_kokkos_kernels() {
  local headers=libtrilinos-kokkos-kernels-dev package=$prefix/kernels
  unpack "$prefix" "$headers/sid" "$(library_of "$headers")/sid" >&2
  mkdir -p "$package"
  cat >"$package/KokkosKernelsConfig.cmake" <<END
add_library(Kokkos::kokkoskernels SHARED IMPORTED)
set_target_properties(Kokkos::kokkoskernels PROPERTIES INTERFACE_LINK_LIBRARIES Kokkos::kokkos
  INTERFACE_INCLUDE_DIRECTORIES "$prefix/usr/include/trilinos"
  IMPORTED_LOCATION "$(echo "$prefix"/usr/lib/*/libtrilinos_kokkoskernels.so)")
END
  echo "set(KokkosKernels_DIR \"$package\" CACHE PATH \"Debian's Kokkos Kernels\")"
}

# Prints the toolchain file's lines.
unpack_debian_kokkos() {
  local headers=$1 library libraries runtime loader
  index_suites sid trixie >&2
  library=$(library_of "$headers")
  unpack "$prefix" "$headers/sid" "$library/sid" >&2
  libraries=$prefix/usr/lib/$(gcc -print-multiarch)
  mend_cmake_package "$prefix" "$libraries"
  echo "set(Kokkos_DIR \"$libraries/cmake/Kokkos\" CACHE PATH \"Debian's Kokkos\")"
  if system_runtime_is_too_old_for "$library"; then
    unpack "$prefix/runtime" libc6/trixie libstdc++6/trixie libgcc-s1/trixie libgomp1/trixie >&2
    runtime=$prefix/runtime/usr/lib/$(gcc -print-multiarch)
    loader=$(echo "$runtime"/ld-linux*)
    echo "# This Kokkos needs a newer C and C++ runtime than the system's, so programs load a private one."
    echo "set(CMAKE_EXE_LINKER_FLAGS_INIT \"\\\"-Wl,--dynamic-linker=$loader,-rpath,$runtime\\\"" \
      "-Wl,--disable-new-dtags,--allow-shlib-undefined\")"
  fi
}

case $kokkos in
  auto | openmp) headers=libkokkos-dev ;;
  serial) headers=libtrilinos-kokkos-dev ;;
  *) echo "usage: $0 [auto|openmp|serial]" >&2 && exit 2 ;;
esac

if on_debian; then
  install_packages g++ cmake libgtest-dev libbenchmark-dev libfftw3-dev libopenblas-openmp-dev nlohmann-json3-dev ||
    echo "Could not install those packages; going on with what is here." >&2
fi
command -v cmake >/dev/null || explain_and_stop "CMake is missing."

mkdir -p "$prefix"
if [[ $kokkos == auto ]] && have_installed_kokkos; then
  echo "Using the installed Kokkos"
  sed -n 's/^Kokkos_DIR:PATH=\(.*\)/set(Kokkos_DIR "\1" CACHE PATH "The installed Kokkos")/p' \
    "$prefix/probe/CMakeCache.txt" >"$prefix/toolchain.new"
elif on_debian; then
  echo "Unpacking Debian's $headers into .deps/$kokkos"
  unpack_debian_kokkos "$headers" >"$prefix/toolchain.new"
  [[ $kokkos != serial ]] || unpack_debian_kokkos_kernels >>"$prefix/toolchain.new"
else
  explain_and_stop "Found no usable Kokkos, and can only fetch one on Debian."
fi
mv "$prefix/toolchain.new" "$prefix/toolchain.cmake"
