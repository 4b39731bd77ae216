#!/usr/bin/env bash
# Checks the rules of docs/contributing.md that no compiler does.
set -euo pipefail
cd "$(dirname "$0")/../include/emmer"
status=0

# forbid RULE PATTERN PATHSPEC...
forbid() {
  if git grep --untracked -nP "$2" -- "${@:3}"; then
    echo "$1" >&2
    status=1
  fi
}

# may_include FOLDER OTHERS: besides itself. A family may also include another's public header.
may_include() {
  forbid "$1/ may include only itself and $2." "^#include \"emmer/(?!($1|$2)/)\w+/" "$1"
}

may_include core core
may_include backend core
may_include primitives 'core|backend'
for family in sort fft sparse dense; do may_include $family 'core|backend|primitives'; done
may_include mpi 'core|backend|primitives'
forbid "The lower layers include no public header." '^#include "emmer/\w+\.hpp' core backend primitives
forbid "Only backend/ may test for a backend or an instruction set." \
  '^#\s*(el)?if.*(KOKKOS_(ENABLE|ARCH)|__(CUDA|HIP|SYCL|NVCC|AVX|SSE|ARM|aarch)|EMMER_(DEVICE_PASS|NATIVE_TEAM))' . ':!backend'
forbid "Kokkos's insides belong in backend/kokkos_quirks.hpp." 'Kokkos::Impl|\bimpl_' . ':!backend/kokkos_quirks.hpp'
forbid "These belong in emmer::detail::inline EMMER_ISA: see backend/instruction_set.hpp." \
  '^namespace (emmer::)?detail::(backend|dense|distributed|fourier|market|simd|sorting|sparse)\b' .
exit $status
