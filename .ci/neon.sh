#!/usr/bin/env bash
# Builds the vector layer's tests for AArch64 with both compilers, and runs them under qemu.
# They call nothing in Kokkos's library, so the headers of the x86 one serve.
set -euo pipefail
cd "$(dirname "$0")/.."
# shellcheck source=scripts/debian.sh
source scripts/debian.sh

install_packages g++-aarch64-linux-gnu googletest qemu-user
gtest=/usr/src/googletest/googletest
work=$PWD/build/neon
mkdir -p "$work"

aarch64-linux-gnu-g++ -std=c++20 -I"$gtest" -I"$gtest/include" -include "$gtest/src/gtest-all.cc" \
  -c "$gtest/src/gtest_main.cc" -o "$work/gtest.o"

# test_with COMPILER...
test_with() {
  "$@" -std=c++20 -O2 -fopenmp -Wall -Wextra -Werror -Iinclude -isystem "$gtest/include" \
    -isystem "$deps/openmp/usr/include/kokkos" -c tests/backend/vectors_test.cpp -o "$work/vectors_test.o"
  aarch64-linux-gnu-g++ "$work/vectors_test.o" "$work/gtest.o" -o "$work/vectors_test"
  qemu-aarch64 -L /usr/aarch64-linux-gnu "$work/vectors_test" --gtest_brief=1
}

test_with aarch64-linux-gnu-g++
test_with clang++-19 --target=aarch64-linux-gnu
