#pragma once

#include <Kokkos_Core.hpp>
#include <cstdint>
#include <utility>

#include "emmer/core/complex.hpp"
#include "emmer/core/concepts.hpp"
#include "emmer/core/integer.hpp"
#include "emmer/core/workspace.hpp"

namespace emmer {
namespace detail::sparse {

/// Rows are stored in slices of this many, each slice column by column: a GPU's lanes read
/// neighbouring entries, and a CPU reads one stream.
inline constexpr int slice_rows = 32;

/// What kernels see of an EllpackRMatrix. Lengths and entries are padded with zeros to whole
/// slices.
template <class Entry, class Ordinal>
struct EllpackArrays {
  Index rows;
  Index width;
  Ordinal* lengths;
  Ordinal* columns;
  Entry* values;

  KOKKOS_FORCEINLINE_FUNCTION Index slices() const { return ceil_div(rows, slice_rows); }

  /// Where a row's first entry is. Its next ones follow `slice_rows` apart.
  KOKKOS_FORCEINLINE_FUNCTION Index start(Index row) const {
    return row / slice_rows * slice_rows * width + row % slice_rows;
  }
};

struct EllpackAccess;

}  // namespace detail::sparse

/// A snapshot of a sparse matrix in ELLPACK-R: every row has room for the longest, and its length.
/// `to_ellpack_r` makes one. Copies share the data.
template <detail::FloatingScalar Value,
          class MemorySpace = Kokkos::DefaultExecutionSpace::memory_space,
          detail::IndexInteger Ordinal = int>
class EllpackRMatrix {
 public:
  using value_type = Value;
  using memory_space = MemorySpace;
  using ordinal_type = Ordinal;

  std::int64_t rows() const { return rows_; }
  std::int64_t cols() const { return cols_; }
  /// The entries, without the padding.
  std::int64_t nnz() const { return nnz_; }
  /// The length of the longest row.
  std::int64_t width() const { return width_; }

 private:
  friend struct detail::sparse::EllpackAccess;

  std::int64_t rows_ = 0;
  std::int64_t cols_ = 0;
  std::int64_t nnz_ = 0;
  std::int64_t width_ = 0;
  Kokkos::View<Ordinal*, MemorySpace> lengths_;
  Kokkos::View<Ordinal*, MemorySpace> columns_;
  Kokkos::View<detail::ScalarOf<Value>*, MemorySpace> values_;
};

namespace detail::sparse {

struct EllpackAccess {
  template <class Value, class Memory, class Ordinal>
  static EllpackArrays<ScalarOf<Value>, Ordinal> arrays(
      EllpackRMatrix<Value, Memory, Ordinal> const& matrix) {
    return {matrix.rows_, matrix.width_, matrix.lengths_.data(), matrix.columns_.data(),
            matrix.values_.data()};
  }

  /// A matrix whose arrays are not yet filled.
  template <class Value, class Ordinal, class Space>
  static auto make(Space const& space, Index rows, Index cols, Index nnz, Index width) {
    using Memory = typename Space::memory_space;
    Index const padded_rows = round_up(rows, slice_rows);
    EllpackRMatrix<Value, Memory, Ordinal> matrix;
    matrix.rows_ = rows;
    matrix.cols_ = cols;
    matrix.nnz_ = nnz;
    matrix.width_ = width;
    matrix.lengths_ =
        allocate<Ordinal, Memory>(space, "emmer::sparse::ellpack_lengths", padded_rows);
    matrix.columns_ =
        allocate<Ordinal, Memory>(space, "emmer::sparse::ellpack_columns", padded_rows * width);
    matrix.values_ = allocate<ScalarOf<Value>, Memory>(space, "emmer::sparse::ellpack_values",
                                                       padded_rows * width);
    return matrix;
  }
};

template <class Value, class Memory, class Ordinal>
auto arrays_of(EllpackRMatrix<Value, Memory, Ordinal> const& matrix) {
  return EllpackAccess::arrays(matrix);
}

}  // namespace detail::sparse
}  // namespace emmer
