#pragma once

// A thread has a register for each element that it holds. Which are in use may be a run-time value,
// but each use of one must name it at compile time.

#include <Kokkos_Core.hpp>

#include "emmer/backend/compiler.hpp"
#include "emmer/backend/instruction_set.hpp"

namespace emmer::detail::inline EMMER_ISA::fourier::gpu {

/// Bit r stands for register r.
using RegisterMask = unsigned;

inline constexpr RegisterMask all_registers = ~0U;

/// Calls visit(r, is_in_set) for each register up to the last of the set, and on to a multiple of
/// four: predicates are cheaper than branches.
template <int Registers, int First = 0, class Visit>
KOKKOS_FORCEINLINE_FUNCTION void for_registers(RegisterMask registers, Visit const& visit) {
  if constexpr (First < Registers) {
    constexpr int end = First + 4 < Registers ? First + 4 : Registers;
    if (registers < 1U << First) return;
    EMMER_UNROLL
    for (int r = First; r < end; ++r) visit(r, (registers >> r & 1U) != 0);
    for_registers<Registers, end>(registers, visit);
  }
}

}  // namespace emmer::detail::inline EMMER_ISA::fourier::gpu
