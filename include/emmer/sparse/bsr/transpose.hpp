#pragma once

// The transpose of a matrix of blocks is that of its pattern, with each block read the other way.

#include <Kokkos_Core.hpp>

#include "emmer/core/workspace.hpp"
#include "emmer/primitives/copy.hpp"
#include "emmer/primitives/divisor.hpp"
#include "emmer/sparse/bsr/product_cpu.hpp"
#include "emmer/sparse/bsr/product_gpu.hpp"
#include "emmer/sparse/csr/transpose.hpp"

namespace emmer::detail::inline EMMER_ISA::sparse {

/// What sum_of_scalar_row needs of a transposed matrix.
template <class Bsr>
struct TransposedBlocks {
  /// Its values say which block of `source` each one is.
  CsrArrays<typename Bsr::Offset, typename Bsr::Ordinal, typename Bsr::Offset> blocks;
  int size;
  Bsr source;
  bool conjugated;

  KOKKOS_FORCEINLINE_FUNCTION static bool has_entry(Index /*block*/, int /*i*/, int /*j*/) {
    return true;
  }

  KOKKOS_FORCEINLINE_FUNCTION typename Bsr::Entry value(Index block, int i, int j) const {
    auto const entry = source.value(static_cast<Index>(blocks.values.data[block]), j, i);
    return conjugated ? conjugate(entry) : entry;
  }
};

/// The pattern goes to `offsets` and `columns`. There must be a block.
template <class Space, class Entry, class Ordinal, class Offset>
auto transposed_blocks(Context<Space>& context, HeldArrays<Space>& held,
                       BsrArrays<Entry, Ordinal, Offset> const& bsr, bool conjugated,
                       Offset* offsets, Ordinal* columns) {
  auto const& blocks = bsr.blocks;
  auto* const numbers = held.template take<Offset>(blocks.nnz);
  auto* const sources = held.template take<Offset>(blocks.nnz);
  CsrArrays<Offset, Ordinal, Offset> const numbered{blocks.rows,    blocks.cols,        blocks.nnz,
                                                    blocks.offsets, blocks.columns,     {numbers},
                                                    nullptr,        blocks.unchecked_in};
  launch_elements(context.space(), "emmer::sparse::number_blocks", blocks.nnz,
                  WriteOwnIndex<Offset>{numbers});
  transpose(context, numbered, /*conjugated=*/false, offsets, columns, sources);
  return TransposedBlocks<BsrArrays<Entry, Ordinal, Offset>>{
      {blocks.cols, blocks.rows, blocks.nnz, {offsets}, {columns}, {sources}},
      bsr.size,
      bsr,
      conjugated};
}

template <class Space, class Entry, class Ordinal, class Offset, class Vectors>
void multiply_transposed_blocks(Context<Space>& context,
                                BsrArrays<Entry, Ordinal, Offset> const& bsr, bool conjugated,
                                Vectors const& vectors) {
  HeldArrays held(context);
  auto* const offsets = held.template take<Offset>(bsr.blocks.cols + 1);
  auto* const columns = held.template take<Ordinal>(bsr.blocks.nnz);
  auto const matrix = transposed_blocks(context, held, bsr, conjugated, offsets, columns);
  if constexpr (backend::is_gpu<Space>) {
    multiply_scalar_rows_gpu(context.space(), matrix, vectors);
  } else {
    launch_block_rows(context.space(), "emmer::sparse::block_rows", matrix.blocks,
                      bsr.area() * vectors.bundles(),
                      [&](Range rows) { multiply_scalar_rows(matrix, vectors, rows); });
  }
}

template <class Bsr>
struct CopyTransposedValue {
  TransposedBlocks<Bsr> from;
  typename Bsr::Entry* to;

  KOKKOS_FUNCTION void operator()(Index slot) const {
    Index block = slot;
    auto const j = static_cast<int>(take_digit(block, from.size));
    auto const i = static_cast<int>(take_digit(block, from.size));
    to[slot] = from.value(block, i, j);
  }
};

/// Waits, and leaves nothing in the caller's Context.
template <class Space, class Entry, class Ordinal, class Offset>
auto transposed_copy(Space const& space, BsrArrays<Entry, Ordinal, Offset> const& bsr,
                     Operation operation) {
  using Memory = typename Space::memory_space;
  char const* const label = "emmer::sparse::transposed_copy";
  auto const offsets = zeros<Offset>(space, label, bsr.blocks.cols + 1);
  auto const columns = allocate<Ordinal, Memory>(space, label, bsr.blocks.nnz);
  auto const values = allocate<Entry, Memory>(space, label, bsr.slots());
  if (bsr.blocks.nnz > 0) {
    Context<Space> context(space);
    HeldArrays held(context);
    auto const matrix =
        transposed_blocks(context, held, bsr, operation == Operation::conjugate_transposed,
                          offsets.data(), columns.data());
    launch_elements(space, label, bsr.slots(),
                    CopyTransposedValue<BsrArrays<Entry, Ordinal, Offset>>{matrix, values.data()});
  }
  return BsrMatrix<Entry, Memory, Ordinal, Offset>(bsr.blocks.cols, bsr.blocks.rows, bsr.size,
                                                   offsets, columns, values);
}

}  // namespace emmer::detail::inline EMMER_ISA::sparse
