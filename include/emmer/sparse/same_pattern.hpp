#pragma once

// Checks that a CSR matrix is one whose values a snapshot can take.

#include <Kokkos_Core.hpp>

#include "emmer/arch/launch.hpp"
#include "emmer/core/errors.hpp"
#include "emmer/sparse/storage.hpp"
#include "emmer/sparse/study.hpp"

namespace emmer::detail::sparse {

template <class Stored, class Csr>
void require_same_sizes(Stored const& storage, Csr const& csr) {
  bool const is_plain = storage.source == Reading::plain;
  Index const rows = is_plain ? storage.rows : storage.cols;
  Index const cols = is_plain ? storage.cols : storage.rows;
  require(csr.rows == rows && csr.cols == cols && csr.nnz == storage.nnz, "refresh_values",
          "the snapshot was made from a ", rows, " x ", cols, " matrix of ", storage.nnz,
          " entries, but this one is ", csr.rows, " x ", csr.cols, " with ", csr.nnz);
}

template <class Csr, class Slices>
struct SlicedRowDiffers {
  SlicedRows<Csr> rows;
  Slices matrix;

  KOKKOS_FUNCTION bool operator()(Index place) const {
    Slice const slice = matrix.slices[place / slice_rows];
    Range left = rows.entries(place);
    for (int slot = 0; slot < slice.width; ++slot) {
      if (!uses_slot(slice.coding, matrix.shapes[place], slot)) continue;
      auto const column =
          matrix.column(slice.coding, slice, static_cast<int>(place % slice_rows), slot);
      if (left.begin == left.end || rows.csr.columns[left.begin] != column) return true;
      ++left.begin;
    }
    return left.begin < left.end;
  }
};

template <class Csr>
struct RestRowDiffers {
  Csr csr;
  Csr rest;

  KOKKOS_FUNCTION bool operator()(Index i) const {
    Index const row = rest.row_number(i);
    if (csr.length(row) != rest.length(i)) return true;
    for (Index k = 0; k < rest.length(i); ++k) {
      if (csr.column(csr.start(row) + k) != rest.column(rest.start(i) + k)) return true;
    }
    return false;
  }
};

/// For a matrix of the same sizes, already transposed if the snapshot is. Waits.
template <class Space, class Stored, class Csr>
void require_same_pattern(Space const& space, Stored const& storage, Csr const& csr) {
  char const* const label = "emmer::sparse::validate";
  Index const places = storage.has_slices() ? storage.rows : 0;
  SlicedRowDiffers<Csr, decltype(storage.sliced())> const in_slices{
      {csr, {storage.order.data()}, storage.longest_sliced_row}, storage.sliced()};
  Csr const rest = storage.rest();
  require(
      arch::find_first(space, label, places, in_slices) == places &&
          arch::find_first(space, label, rest.rows, RestRowDiffers<Csr>{csr, rest}) == rest.rows,
      "refresh_values", "the matrix has not the pattern that the snapshot was made from");
}

}  // namespace emmer::detail::sparse
