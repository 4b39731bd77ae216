#pragma once

// Where a product has too few sums to share out, threads split the columns, and a second launch
// adds up their sums in a fixed order.

#include "emmer/backend/instruction_set.hpp"
#include "emmer/core/integer.hpp"

namespace emmer::detail::inline EMMER_ISA::dense {

/// Less than this a thread takes no longer than a launch does.
inline constexpr Index least_split_bytes = 32768;

/// Whether there is work enough to split the columns of `rows` x `cols` entries.
template <class Entry>
bool repays_splitting(Index rows, Index cols, Index threads) {
  return threads > 1 && cols >= 32 * threads &&
         rows * cols * Index{sizeof(Entry)} >= threads * least_split_bytes;
}

/// Adds to `count` sums of the first thread those of the others, which follow `pitch` apart.
template <class Scalar>
void add_splits(Scalar* sums, Index count, Index threads, Index pitch) {
  for (Index thread = 1; thread < threads; ++thread) {
    for (Index i = 0; i < count; ++i) sums[i] += sums[thread * pitch + i];
  }
}

}  // namespace emmer::detail::inline EMMER_ISA::dense
