#pragma once

// Transposed CSR matrices: as arguments, and as copies.

#include <Kokkos_Core.hpp>
#include <limits>
#include <utility>

#include "emmer/core/context.hpp"
#include "emmer/core/errors.hpp"
#include "emmer/core/transposed.hpp"
#include "emmer/core/workspace.hpp"
#include "emmer/sparse/csr_matrix.hpp"
#include "emmer/sparse/snapshot.hpp"
#include "emmer/sparse/transpose_cpu.hpp"
#include "emmer/sparse/transpose_gpu.hpp"

namespace emmer::detail::sparse {

template <class Matrix>
inline constexpr bool is_transposed_csr = false;
template <AnyCsr Matrix>
inline constexpr bool is_transposed_csr<Transposed<Matrix>> = true;

/// A CSR matrix, transposed or not.
template <class Matrix>
concept CsrArgument = AnyCsr<Matrix> || is_transposed_csr<Matrix>;

template <CsrArgument Matrix>
auto stored(Matrix const& matrix) {
  if constexpr (is_transposed_csr<Matrix>) {
    return as_csr(matrix.matrix);
  } else {
    return as_csr(matrix);
  }
}

template <CsrArgument Matrix>
using StoredCsr = decltype(stored(std::declval<Matrix const&>()));

template <CsrArgument Matrix>
Reading reading_of(Matrix const& matrix) {
  if constexpr (is_transposed_csr<Matrix>) {
    return matrix.conjugated ? Reading::conjugate_transposed : Reading::transposed;
  } else {
    return Reading::plain;
  }
}

template <class Entry, class Ordinal, class Offset>
void require_transposable(char const* function, CsrArrays<Entry, Ordinal, Offset> const& csr) {
  require(
      std::cmp_less_equal(csr.rows - 1, std::numeric_limits<Ordinal>::max()), function, "the ",
      csr.rows,
      " rows become the columns of the transposed matrix, and are too many for the columns' type");
}

/// Each row's columns are in order. Waits, and leaves nothing in the caller's Context.
template <class Space, class Entry, class Ordinal, class Offset>
auto transposed_copy(Space const& space, CsrArrays<Entry, Ordinal, Offset> const& csr,
                     Reading reading) {
  using Memory = typename Space::memory_space;
  char const* const label = "emmer::sparse::transposed_copy";
  bool const conjugated = reading == Reading::conjugate_transposed;
  auto const offsets = zeros<Offset>(space, label, csr.cols + 1);
  auto const columns = allocate<Ordinal, Memory>(space, label, csr.nnz);
  auto const values = allocate<Entry, Memory>(space, label, csr.nnz);
  if (csr.nnz > 0) {
    Context<Space> context(space);
    if constexpr (arch::is_gpu<Space>) {
      auto const entries = allocate<Offset, Memory>(space, label, csr.nnz);
      auto const rows = allocate<Ordinal, Memory>(space, label, csr.nnz);
      transpose_gpu(context, csr, {0, csr.nnz}, conjugated,
                    {offsets.data(), columns.data(), values.data(), entries.data(), rows.data()});
      space.fence(label);
    } else {
      transpose_cpu(context, csr, conjugated, offsets.data(), columns.data(), values.data());
    }
  }
  return CsrMatrix<Entry, Memory, Ordinal, Offset>(csr.cols, csr.rows, offsets, columns, values);
}

}  // namespace emmer::detail::sparse
