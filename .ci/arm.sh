#!/usr/bin/env bash
# Builds tests for AArch64 against Debian's Kokkos for it, and runs them under qemu.
#
# usage: .ci/arm.sh [all]
#   by default, the vector layer's tests and a quick part of each family's, with g++ and the former with clang too
#   all, every suite that runs on a CPU, which takes over an hour on two cores
set -euo pipefail
cd "$(dirname "$0")/.."
# shellcheck source=scripts/debian.sh
source scripts/debian.sh

install_packages clang-19 libomp-19-dev g++-aarch64-linux-gnu googletest qemu-user
root=$deps/arm
libraries=$root/usr/lib/aarch64-linux-gnu
emulator=$PWD/.ci/on-arm.sh
work=$PWD/build/arm

# With lists of packages of its own, which other steps may be reading meanwhile.
unpack_for_arm() {
  local apt_folder=$root/apt apt_architecture=arm64
  index_suites sid trixie
  unpack "$root" libkokkos-dev/sid "$(library_of libkokkos-dev)/sid" lib{c6,stdc++6,gcc-s1,gomp1}/trixie
  mend_cmake_package "$root" "$libraries"
}

configure() {
  cmake --log-level=WARNING -DCMAKE_SYSTEM_NAME=Linux -DCMAKE_SYSTEM_PROCESSOR=aarch64 -DCMAKE_BUILD_TYPE=Release \
    -DCMAKE_{C_COMPILER=aarch64-linux-gnu-gcc,CXX_COMPILER=aarch64-linux-gnu-g++} "$@"
}

if [[ ! -e $root/usr/include/gtest ]]; then
  unpack_for_arm
  configure -S /usr/src/googletest -B "$root/gtest" -DBUILD_GMOCK=OFF -DCMAKE_CXX_FLAGS_RELEASE= -DCMAKE_INSTALL_PREFIX="$root/usr"
  cmake --build "$root/gtest" --target install >/dev/null
fi

configure -S . -B "$work" -DCMAKE_CXX_FLAGS_RELEASE='-O2 -DNDEBUG' -DCMAKE_FIND_ROOT_PATH="$root" \
  -DCMAKE_FIND_ROOT_PATH_MODE_{INCLUDE,LIBRARY,PACKAGE}=ONLY -DCMAKE_CROSSCOMPILING_EMULATOR="$emulator" \
  -DCMAKE_EXE_LINKER_FLAGS=-Wl,--allow-shlib-undefined -DCMAKE_SKIP_RPATH=ON -DCMAKE_DISABLE_FIND_PACKAGE_MPI=ON \
  -DEMMER_BUILD_TESTS=ON -DEMMER_EMULATE_GPUS=OFF -DEMMER_WARNINGS_AS_ERRORS=ON
export OMP_PROC_BIND=false OMP_WAIT_POLICY=passive

if [[ ${1:-} == all ]]; then
  cmake --build "$work" --parallel "$(nproc)"
  ctest --test-dir "$work" --parallel "$(nproc)" --output-on-failure
  exit
fi

cmake --build "$work" --target {vectors,vector_sort,vector_kernels}_test
clang++-19 --target=aarch64-linux-gnu -std=c++20 -O2 -fopenmp -Wall -Wextra -Werror -Iinclude \
  -isystem "$root/usr/include" -isystem "$root/usr/include/kokkos" -c tests/backend/vectors_test.cpp -o "$work/clang.o"
aarch64-linux-gnu-g++ "$work/clang.o" "$root"/usr/lib/libgtest{_main,}.a -o "$work/tests/clang_test"
for suite in vectors vector_sort vector_kernels clang; do
  "$emulator" "$work/tests/${suite}_test" --gtest_brief=1
done
