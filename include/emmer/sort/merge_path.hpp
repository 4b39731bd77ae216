#pragma once

#include <Kokkos_Core.hpp>

#include "emmer/backend/compiler.hpp"
#include "emmer/core/integer.hpp"

namespace emmer::detail::inline EMMER_ISA::sorting {

/// How many of the first `count` keys of the stable merge of runs a and b come from a.
/// b_precedes(i, j) tells whether b[j] is strictly before a[i].
EMMER_TAKES_HOST_LAMBDAS
template <class Int, class Precedes>
KOKKOS_FORCEINLINE_FUNCTION Int merge_split(Int a_length, Int b_length, Int count,
                                            Precedes const& b_precedes) {
  Int low = greater<Int>(count - b_length, 0);
  Int high = lesser(count, a_length);
  while (low < high) {
    Int const middle = (low + high) >> 1;
    if (b_precedes(middle, count - 1 - middle)) {
      high = middle;
    } else {
      low = middle + 1;
    }
  }
  return low;
}

/// The rounds of pairwise merges that join runs of `run` keys into one of `length`, which is not 0.
KOKKOS_FORCEINLINE_FUNCTION int merge_levels(Index length, Index run) {
  return Kokkos::Experimental::bit_width_builtin(static_cast<std::uint64_t>((length - 1) / run));
}

}  // namespace emmer::detail::inline EMMER_ISA::sorting
