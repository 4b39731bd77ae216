#pragma once

#include <Kokkos_Core.hpp>

#include "emmer/backend/instruction_set.hpp"
#include "emmer/core/complex.hpp"
#include "emmer/core/integer.hpp"
#include "emmer/core/product.hpp"

namespace emmer::detail::inline EMMER_ISA::dense {

/// What kernels see of a dense matrix, after any transpose.
template <class Entry>
struct Matrix {
  Entry const* data;
  Index rows;
  Index cols;
  Index row_stride;
  Index col_stride;
  bool conjugated;

  /// Whether a row's entries lie closer together than a column's.
  KOKKOS_FUNCTION bool is_row_major() const {
    return rows == 1 || (cols > 1 && col_stride <= row_stride);
  }

  /// Whether the closer entries are neighbours.
  bool is_contiguous() const {
    return is_row_major() ? col_stride == 1 || cols == 1 : row_stride == 1;
  }

  /// The entries and gaps from the first entry to the last.
  KOKKOS_FUNCTION Index span() const {
    return (rows - 1) * row_stride + (cols - 1) * col_stride + 1;
  }

  KOKKOS_FORCEINLINE_FUNCTION Entry const* at(Index row, Index col) const {
    return data + row * row_stride + col * col_stride;
  }

  template <class Scalar>
  KOKKOS_FORCEINLINE_FUNCTION Scalar term(Entry const& entry, Scalar const& x) const {
    return times(conjugated ? conjugate(entry) : entry, x);
  }
};

}  // namespace emmer::detail::inline EMMER_ISA::dense
