#pragma once

#include <Kokkos_Core.hpp>
#include <limits>
#include <type_traits>
#include <utility>

#include "emmer/arch/launch.hpp"
#include "emmer/core/errors.hpp"
#include "emmer/sparse/csr_matrix.hpp"
#include "emmer/sparse/ellpack_r_matrix.hpp"

namespace emmer::detail::sparse {

/// A conversion is refused where it needs more slots than both of these.
inline constexpr Index max_slots_per_entry = 256;
inline constexpr Index slots_always_allowed = Index{1} << 26;

template <class Csr>
struct LongestRow {
  Csr csr;
  KOKKOS_FUNCTION void operator()(Index i, Index& longest) const {
    Range const row = csr.row(i);
    longest = greater(longest, row.end - row.begin);
  }
};

template <class Csr, class Entry, class Ordinal>
struct FillEllpackRow {
  Csr csr;
  EllpackArrays<Entry, Ordinal> ellpack;

  KOKKOS_FUNCTION void operator()(Index i) const {
    Range const row = i < csr.rows ? csr.row(i) : Range{0, 0};
    Index const length = row.end - row.begin;
    ellpack.lengths[i] = static_cast<Ordinal>(length);
    for (Index k = 0, slot = ellpack.start(i); k < ellpack.width; ++k, slot += slice_rows) {
      ellpack.columns[slot] = k < length ? csr.columns[row.begin + k] : 0;
      ellpack.values[slot] = k < length ? csr.values[row.begin + k] : Entry{};
    }
  }
};

template <class Space, class Value, class Memory, class Ordinal, class Offset>
auto convert_to_ellpack_r(Space const& space,
                          CsrMatrix<Value, Memory, Ordinal, Offset> const& matrix) {
  auto const csr = arrays_of(matrix);
  using Csr = std::remove_const_t<decltype(csr)>;
  Index width = 0;
  Kokkos::parallel_reduce("emmer::sparse::longest_row", arch::range_policy(space, csr.rows),
                          LongestRow<Csr>{csr}, Kokkos::Max<Index>(width));
  width = greater(width, 0);

  Index const allowed = greater(max_slots_per_entry * csr.nnz, slots_always_allowed);
  require(width <= allowed / greater(csr.rows, 1), "to_ellpack_r", "padding ", csr.rows,
          " rows to the longest, of ", width, ", would take over ", max_slots_per_entry,
          " times the ", csr.nnz, " entries; keep this matrix in CSR");
  require(std::cmp_less_equal(width, std::numeric_limits<Ordinal>::max()), "to_ellpack_r",
          "a row of ", width, " entries is too long for the columns' type");

  auto const result = EllpackAccess::make<std::remove_const_t<Value>, Ordinal>(
      space, matrix.rows(), matrix.cols(), matrix.nnz(), width);
  arch::launch_range(space, "emmer::sparse::fill_ellpack", round_up(csr.rows, slice_rows),
                     FillEllpackRow<Csr, ScalarOf<Value>, Ordinal>{csr, arrays_of(result)});
  return result;
}

}  // namespace emmer::detail::sparse
