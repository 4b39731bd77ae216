#pragma once

// What a few rows of a CSR matrix say about the loop that suits it on a CPU.

#include "emmer/backend/compiler.hpp"
#include "emmer/core/integer.hpp"
#include "emmer/core/random_bits.hpp"
#include "emmer/primitives/offsets.hpp"

namespace emmer::detail::inline EMMER_ISA::sparse {

inline constexpr int row_samples = 12;

/// Calls visit(row, next_row) on a sample of `rows`, which must not be empty. It is irregular,
/// since even steps keep landing on a grid's edges.
template <class Visit>
EMMER_HOST_INLINE void sample_rows(Range rows, Visit const& visit) {
  auto const count = static_cast<double>(rows.end - rows.begin);
  EMMER_UNROLL
  for (int i = 0; i < row_samples; ++i) {
    double const fraction = static_cast<double>(random_bits(i)) / 0x1p64;
    Index const row = rows.begin + static_cast<Index>(fraction * count);
    visit(row, lesser(row + 1, rows.end - 1));
  }
}

struct SampledLengths {
  Index usual;  ///< One that most of the rows do not pass: the second longest.
  bool repeat;  ///< Most are as long as the next, so a loop a row is predicted, and quicker.
};

template <class Csr>
SampledLengths sample_lengths(Csr const& csr, Range rows) {
  Index longest = 0;
  Index second = 0;
  int repeats = 0;
  sample_rows(rows, [&](Index row, Index next) {
    Index const length = csr.length(row);
    second = clamped(length, second, longest);
    longest = greater(longest, length);
    repeats += length == csr.length(next) ? 1 : 0;
  });
  return {second, 4 * repeats >= 3 * row_samples};
}

/// Whether neighbouring rows read parts of x that no cache holds together.
template <class Scalar, class Csr>
bool is_scattered(Csr const& csr, Range rows) {
  constexpr Index far = (Index{1} << 21) / sizeof(Scalar);
  if (csr.cols <= far || rows.end - rows.begin <= 2 * row_samples) return false;
  int jumps = 0;
  sample_rows(rows, [&](Index row, Index next) {
    auto const has_entry = [&](Index i) {
      return is_below(csr.start(i), csr.nnz) && csr.length(i) > 0;
    };
    if (!has_entry(row) || !has_entry(next)) return;
    Index const jump = csr.column(csr.start(next)) - csr.column(csr.start(row));
    jumps += jump > far || jump < -far ? 1 : 0;
  });
  return 4 * jumps >= row_samples;
}

}  // namespace emmer::detail::inline EMMER_ISA::sparse
