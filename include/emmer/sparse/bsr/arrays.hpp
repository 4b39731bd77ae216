#pragma once

// From a BsrMatrix, or that of Kokkos Kernels, to what kernels see.

#include <Kokkos_Core.hpp>
#include <cstdint>

#include "emmer/core/complex.hpp"
#include "emmer/sparse/bsr/matrix.hpp"
#include "emmer/sparse/csr/arrays.hpp"

namespace emmer::detail::formats {

/// For a row of a block, a bit for each column that has an entry. The others are *holes*, with the
/// value 0. Only blocks that were found in a CSR matrix have any.
using BlockMask = std::uint8_t;
inline constexpr int max_masked_block = 8;

/// What kernels see of a matrix of blocks.
template <class EntryType, class OrdinalType, class OffsetType>
struct BsrArrays {
  using Entry = EntryType;
  using Ordinal = OrdinalType;
  using Offset = OffsetType;

  /// Its rows, columns and entries count blocks, but its values are those of all the blocks.
  CsrArrays<Entry, Ordinal, Offset> blocks;
  int size;
  BlockMask const* masks = nullptr;

  KOKKOS_FORCEINLINE_FUNCTION Index area() const { return Index{size} * size; }
  KOKKOS_FORCEINLINE_FUNCTION Index rows() const { return blocks.rows * size; }
  KOKKOS_FORCEINLINE_FUNCTION Index cols() const { return blocks.cols * size; }
  /// With the holes.
  KOKKOS_FORCEINLINE_FUNCTION Index slots() const { return blocks.nnz * area(); }

  KOKKOS_FORCEINLINE_FUNCTION bool has_entry(Index block, int i, int j) const {
    return masks == nullptr || (masks[block * size + i] >> j & 1) != 0;
  }

  KOKKOS_FORCEINLINE_FUNCTION Entry value(Index block, int i, int j) const {
    return blocks.values[(block * size + i) * size + j];
  }
};

}  // namespace emmer::detail::formats

namespace emmer::detail::inline EMMER_ISA::sparse {

template <class Value, class Memory, class Ordinal, class Offset>
BsrArrays<ScalarOf<Value>, Ordinal, Offset> arrays_of(
    BsrMatrix<Value, Memory, Ordinal, Offset> const& matrix) {
  return {{matrix.block_rows(),
           matrix.block_cols(),
           matrix.blocks(),
           offsets_of(matrix),
           strided(matrix.columns()),
           {as_scalars(matrix.values().data()), strided(matrix.values()).stride}},
          matrix.block_size()};
}

template <class Value, class Memory, class Ordinal, class Offset>
BsrMatrix<Value, Memory, Ordinal, Offset> const& as_bsr(
    BsrMatrix<Value, Memory, Ordinal, Offset> const& matrix) {
  return matrix;
}

/// A KokkosSparse::Experimental::BsrMatrix, whose blocks are row-major too.
template <KokkosKernelsMatrix Matrix>
  requires HasBlocks<Matrix>
BsrMatrix<typename Matrix::value_type, typename Matrix::memory_space,
          typename Matrix::non_const_ordinal_type, typename Matrix::non_const_size_type>
as_bsr(Matrix const& matrix) {
  return {matrix.numRows(),     matrix.numCols(),     matrix.blockDim(),
          matrix.graph.row_map, matrix.graph.entries, matrix.values};
}

template <class Matrix>
concept AnyBsr = requires(Matrix const& matrix) { sparse::as_bsr(matrix); };

/// The arrays whose offsets and columns a product follows.
template <class Entry, class Ordinal, class Offset>
KOKKOS_FUNCTION auto& pattern_of(BsrArrays<Entry, Ordinal, Offset>& bsr) {
  return bsr.blocks;
}

template <class Entry, class Ordinal, class Offset>
KOKKOS_FUNCTION auto& pattern_of(CsrArrays<Entry, Ordinal, Offset>& csr) {
  return csr;
}

}  // namespace emmer::detail::inline EMMER_ISA::sparse
