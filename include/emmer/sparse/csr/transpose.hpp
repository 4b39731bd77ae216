#pragma once

// A transposed copy of a CSR matrix.

#include <Kokkos_Core.hpp>

#include "emmer/backend/space.hpp"
#include "emmer/core/context.hpp"
#include "emmer/core/workspace.hpp"
#include "emmer/sparse/csr/arrays.hpp"
#include "emmer/sparse/csr/transpose_cpu.hpp"
#include "emmer/sparse/csr/transpose_gpu.hpp"
#include "emmer/sparse/storage.hpp"

namespace emmer::detail::inline EMMER_ISA::sparse {

/// Each row's columns come out in order. There must be an entry.
template <class Space, class Entry, class Ordinal, class Offset>
void transpose(Context<Space>& context, CsrArrays<Entry, Ordinal, Offset> const& csr,
               bool conjugated, Offset* offsets, Ordinal* columns, Entry* values) {
  if constexpr (backend::is_gpu<Space>) {
    HeldArrays held(context);
    transpose_gpu(context, csr, {0, csr.nnz}, conjugated,
                  {offsets, columns, values, held.template take<Offset>(csr.nnz),
                   held.template take<Ordinal>(csr.nnz)});
  } else {
    transpose_cpu(context, csr, conjugated, offsets, columns, values);
  }
}

/// Waits, and leaves nothing in the caller's Context.
template <class Space, class Entry, class Ordinal, class Offset>
auto transposed_copy(Space const& space, CsrArrays<Entry, Ordinal, Offset> const& csr,
                     Operation operation) {
  using Memory = typename Space::memory_space;
  char const* const label = "emmer::sparse::transposed_copy";
  bool const conjugated = operation == Operation::conjugate_transposed;
  auto const offsets = zeros<Offset>(space, label, csr.cols + 1);
  auto const columns = allocate<Ordinal, Memory>(space, label, csr.nnz);
  auto const values = allocate<Entry, Memory>(space, label, csr.nnz);
  if (csr.nnz > 0) {
    Context<Space> context(space);
    transpose(context, csr, conjugated, offsets.data(), columns.data(), values.data());
  }
  return CsrMatrix<Entry, Memory, Ordinal, Offset>(csr.cols, csr.rows, offsets, columns, values);
}

}  // namespace emmer::detail::inline EMMER_ISA::sparse
