#pragma once

#include <Kokkos_Core.hpp>
#include <cstdint>
#include <limits>
#include <utility>

#include "emmer/core/complex.hpp"
#include "emmer/core/concepts.hpp"
#include "emmer/core/errors.hpp"
#include "emmer/core/strided.hpp"
#include "emmer/sparse/csr/matrix.hpp"

namespace emmer {

/// A sparse matrix of square, dense blocks, in compressed rows of blocks, with indices from 0. It
/// shares its Views, and so do its copies. A row's blocks may come in any order, and repeated ones
/// add up.
template <detail::FloatingScalar Value,
          class MemorySpace = Kokkos::DefaultExecutionSpace::memory_space,
          detail::IndexInteger Ordinal = int, detail::IndexInteger Offset = Ordinal>
class BsrMatrix {
  template <class T>
  using Array = Kokkos::View<T*, Kokkos::LayoutStride, MemorySpace>;

 public:
  using value_type = Value;
  using memory_space = MemorySpace;
  using ordinal_type = Ordinal;
  using offset_type = Offset;

  BsrMatrix() = default;

  /// Offsets and columns count blocks. Entry (i, j) of block k is values((k b + i) b + j), for a
  /// block size b. Only extents are checked here; `validate` checks the offsets and columns.
  template <detail::AnyView Offsets, detail::AnyView Columns, detail::AnyView Values>
  BsrMatrix(std::int64_t block_rows, std::int64_t block_cols, std::int64_t block_size,
            Offsets const& row_offsets, Columns const& columns, Values const& values)
      : block_rows_(block_rows), block_cols_(block_cols) {
    using namespace detail;
    check_sparse_views<Value, MemorySpace, Ordinal, Offset, Offsets, Columns, Values>();
    check_extents(block_size, extent_of(row_offsets), extent_of(columns), extent_of(values));
    block_size_ = static_cast<int>(block_size);
    row_offsets_ = row_offsets;
    columns_ = columns;
    values_ = values;
  }

  KOKKOS_FUNCTION std::int64_t block_rows() const { return block_rows_; }
  KOKKOS_FUNCTION std::int64_t block_cols() const { return block_cols_; }
  KOKKOS_FUNCTION int block_size() const { return block_size_; }
  KOKKOS_FUNCTION std::int64_t blocks() const { return detail::extent_of(columns_); }

  /// These three count scalars, as a CsrMatrix's do.
  KOKKOS_FUNCTION std::int64_t rows() const { return block_rows_ * block_size_; }
  KOKKOS_FUNCTION std::int64_t cols() const { return block_cols_ * block_size_; }
  KOKKOS_FUNCTION std::int64_t nnz() const { return detail::extent_of(values_); }

  KOKKOS_FUNCTION Array<Offset const> const& row_offsets() const { return row_offsets_; }
  KOKKOS_FUNCTION Array<Ordinal const> const& columns() const { return columns_; }
  KOKKOS_FUNCTION Array<Value> const& values() const { return values_; }

 private:
  void check_extents(std::int64_t size, std::int64_t offsets, std::int64_t blocks,
                     std::int64_t values) const {
    using detail::require;
    char const* const function = "BsrMatrix";
    require(size >= 1 && size <= std::numeric_limits<int>::max(), function, "the block size is ",
            size, ", but must be from 1 to 2^31 - 1");
    require(block_rows_ >= 0 && block_cols_ >= 0, function, "the size ", block_rows_, " x ",
            block_cols_, " is negative");
    require(detail::greater(block_rows_, block_cols_) <=
                std::numeric_limits<std::int64_t>::max() / size,
            function, block_rows_, " x ", block_cols_, " blocks of ", size,
            " have more rows or columns than 64 bits can count");
    require(offsets - 1 == block_rows_ || (block_rows_ == 0 && offsets == 0), function, block_rows_,
            " block rows need one offset more than that, but there are ", offsets);
    require(values % (size * size) == 0 && values / (size * size) == blocks, function, "there are ",
            blocks, " blocks of ", size, " x ", size, ", but ", values, " values");
    require(std::cmp_less_equal(blocks, std::numeric_limits<Offset>::max()), function, blocks,
            " blocks are too many for the offsets' type");
  }

  std::int64_t block_rows_ = 0;
  std::int64_t block_cols_ = 0;
  int block_size_ = 1;
  Array<Offset const> row_offsets_;
  Array<Ordinal const> columns_;
  Array<Value> values_;
};

template <detail::AnyView Offsets, detail::AnyView Columns, detail::AnyView Values>
BsrMatrix(std::int64_t, std::int64_t, std::int64_t, Offsets, Columns, Values)
    -> BsrMatrix<typename Values::value_type, typename Values::memory_space,
                 detail::ElementOf<Columns>, detail::ElementOf<Offsets>>;

}  // namespace emmer
