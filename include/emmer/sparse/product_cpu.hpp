#pragma once

#include <algorithm>
#include <type_traits>

#include "emmer/arch/compiler.hpp"
#include "emmer/arch/launch.hpp"
#include "emmer/arch/memory.hpp"
#include "emmer/arch/simd.hpp"
#include "emmer/core/product.hpp"
#include "emmer/sparse/csr_matrix.hpp"
#include "emmer/sparse/ellpack_r_matrix.hpp"

namespace emmer::detail::sparse {

/// Real products run in vectors of 32 bytes at most: x is gathered an element at a time, so wider
/// ones gain nothing and leave longer remainders.
template <class Scalar>
using SumVector = arch::Vector<
    Scalar, is_complex<Scalar> ? 1 : lesser<int>(arch::native_lanes<Scalar>, 32 / sizeof(Scalar))>;

/// The products of as many neighbouring entries as `V` has lanes.
template <class V, bool Contiguous, class Entry, class Ordinal, class Scalar>
EMMER_HOST_INLINE V products(Ordinal const* columns, Entry const* values, Strided<Scalar const> x) {
  V const factors = arch::generate<V>(
      [&](int i) EMMER_INLINE_LAMBDA { return x.template at<Contiguous>(columns[i]); });
  if constexpr (arch::ManyLanes<V>) {
    return arch::convert<V>(arch::load<arch::Vector<Entry, arch::lanes_of<V>>>(values)) * factors;
  } else {
    return times(*values, factors);
  }
}

template <class Entry, class Ordinal>
EMMER_HOST_INLINE void prefetch_entries(Ordinal const* columns, Entry const* values) {
  arch::prefetch(columns, arch::stream_ahead_bytes);
  arch::prefetch(values, arch::stream_ahead_bytes);
}

template <bool Contiguous, class Csr, class Scalar>
EMMER_NO_INLINE void multiply_rows(Csr const csr, Operands<Scalar> const operands, Range rows) {
  using V = SumVector<Scalar>;
  constexpr int lanes = arch::lanes_of<V>;
  for (Index row = rows.begin; row < rows.end; ++row) {
    auto [entry, end] = csr.row(row);
    Scalar sum{};
    prefetch_entries(csr.columns.data + entry, csr.values.data + entry);
    if (Contiguous && end - entry >= 2 * lanes) {
      V even{};
      V odd{};
      for (; entry + 2 * lanes <= end; entry += 2 * lanes) {
        prefetch_entries(csr.columns.data + entry + 2 * lanes, csr.values.data + entry + 2 * lanes);
        even += products<V, true>(csr.columns.data + entry, csr.values.data + entry, operands.x);
        odd += products<V, true>(csr.columns.data + entry + lanes, csr.values.data + entry + lanes,
                                 operands.x);
      }
      if (entry + lanes <= end) {
        even += products<V, true>(csr.columns.data + entry, csr.values.data + entry, operands.x);
        entry += lanes;
      }
      sum = arch::sum_lanes(even + odd);
    }
    for (; entry < end; ++entry) {
      sum += times(csr.values.template at<Contiguous>(entry),
                   operands.x.template at<Contiguous>(csr.columns.template at<Contiguous>(entry)));
    }
    operands.update(row, sum);
  }
}

/// The first row that has at least `work` before it, where rows and entries count one each.
template <class Csr>
Index row_after(Csr const& csr, Index work) {
  Range candidates{0, csr.rows};
  while (candidates.begin < candidates.end) {
    Index const row = candidates.begin + (candidates.end - candidates.begin) / 2;
    if (row + static_cast<Index>(csr.offsets[row]) < work) {
      candidates.begin = row + 1;
    } else {
      candidates.end = row;
    }
  }
  return candidates.begin;
}

template <bool Contiguous, class Space, class Entry, class Ordinal, class Offset, class Scalar>
void multiply_cpu(Space const& space, CsrArrays<Entry, Ordinal, Offset> const& csr,
                  Operands<Scalar> const& operands) {
  arch::launch_shares(space, "emmer::sparse::csr_product", csr.rows + csr.nnz,
                      [=](Range work, Index /*thread*/) {
                        multiply_rows<Contiguous>(
                            csr, operands, {row_after(csr, work.begin), row_after(csr, work.end)});
                      });
}

/// A row a lane, as far as the slice's shortest row goes. From there on, padding is masked, since
/// 0 times an infinity in x is not 0.
template <bool Contiguous, class Entry, class Ordinal, class Scalar>
EMMER_NO_INLINE void multiply_slice(EllpackArrays<Entry, Ordinal> const matrix,
                                    Operands<Scalar> const operands, Index slice) {
  using V = SumVector<Scalar>;
  constexpr int lanes = arch::lanes_of<V>;
  constexpr int vectors = slice_rows / lanes;
  Index const first_row = slice * slice_rows;
  Ordinal const* const lengths = matrix.lengths + first_row;
  Ordinal const* columns = matrix.columns + matrix.start(first_row);
  Entry const* values = matrix.values + matrix.start(first_row);
  Ordinal shortest = lengths[0];
  Ordinal longest = lengths[0];
  for (int i = 0; i < slice_rows; ++i) {
    shortest = lesser(shortest, lengths[i]);
    longest = greater(longest, lengths[i]);
  }

  V sums[vectors] = {};
  for (Ordinal k = 0; k < longest; ++k, columns += slice_rows, values += slice_rows) {
    arch::prefetch_elements(columns, slice_rows, arch::stream_ahead_bytes);
    arch::prefetch_elements(values, slice_rows, arch::stream_ahead_bytes);
    EMMER_UNROLL
    for (int v = 0; v < vectors; ++v) {
      V const terms = products<V, Contiguous>(columns + v * lanes, values + v * lanes, operands.x);
      if (k < shortest) {
        sums[v] += terms;
      } else {
        auto const row_lengths = arch::load<arch::Vector<Ordinal, lanes>>(lengths + v * lanes);
        sums[v] += arch::where(k < row_lengths, terms);
      }
    }
  }

  Scalar totals[slice_rows];
  for (int v = 0; v < vectors; ++v) arch::store(totals + v * lanes, sums[v]);
  for (int i = 0; i < lesser<Index>(slice_rows, matrix.rows - first_row); ++i) {
    operands.update(first_row + i, totals[i]);
  }
}

template <bool Contiguous, class Space, class Entry, class Ordinal, class Scalar>
void multiply_cpu(Space const& space, EllpackArrays<Entry, Ordinal> const& matrix,
                  Operands<Scalar> const& operands) {
  arch::launch_range(space, "emmer::sparse::ellpack_product", matrix.slices(),
                     [=](Index slice) { multiply_slice<Contiguous>(matrix, operands, slice); });
}

}  // namespace emmer::detail::sparse
