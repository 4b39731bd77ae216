#pragma once

// The matrices that conversions make.

#include <Kokkos_Core.hpp>
#include <cstdint>
#include <string>
#include <utility>

#include "emmer/core/complex.hpp"
#include "emmer/core/concepts.hpp"
#include "emmer/core/errors.hpp"
#include "emmer/core/plain_text.hpp"
#include "emmer/sparse/storage.hpp"

namespace emmer {
namespace detail::formats {

/// A copy of a sparse matrix in a format for products. Copies of it share the data.
template <FloatingScalar Value, class MemorySpace, IndexInteger Ordinal, IndexInteger Offset>
class Snapshot {
  using Stored = Storage<ScalarOf<Value>, MemorySpace, Ordinal, Offset>;

 public:
  using value_type = Value;
  using memory_space = MemorySpace;
  using ordinal_type = Ordinal;
  using offset_type = Offset;

  Snapshot() = default;
  explicit Snapshot(Stored storage) : storage_(std::move(storage)) {}

  std::int64_t rows() const { return storage_.rows; }
  std::int64_t cols() const { return storage_.cols; }
  /// The entries, without the padding.
  std::int64_t nnz() const { return storage_.nnz; }
  /// The memory that it holds.
  std::int64_t bytes() const { return storage_.bytes(); }

  friend Stored const& storage_of(Snapshot const& snapshot) { return snapshot.storage_; }

 private:
  Stored storage_;
};

template <class Matrix>
concept AnySnapshot = requires(Matrix const& matrix) { storage_of(matrix).sliced(); };

}  // namespace detail::formats

/// What `to_ellpack_r` makes: every row has room for the longest, and its length.
template <detail::FloatingScalar Value,
          class MemorySpace = Kokkos::DefaultExecutionSpace::memory_space,
          detail::IndexInteger Ordinal = int, detail::IndexInteger Offset = Ordinal>
class EllpackRMatrix : public detail::formats::Snapshot<Value, MemorySpace, Ordinal, Offset> {
 public:
  using detail::formats::Snapshot<Value, MemorySpace, Ordinal, Offset>::Snapshot;

  /// The length of the longest row.
  std::int64_t width() const { return storage_of(*this).longest_sliced_row; }
};

/// What `to_sliced_ell` makes: SELL-32-1024, with over-long rows left in CSR.
template <detail::FloatingScalar Value,
          class MemorySpace = Kokkos::DefaultExecutionSpace::memory_space,
          detail::IndexInteger Ordinal = int, detail::IndexInteger Offset = Ordinal>
class SlicedEllMatrix : public detail::formats::Snapshot<Value, MemorySpace, Ordinal, Offset> {
 public:
  using detail::formats::Snapshot<Value, MemorySpace, Ordinal, Offset>::Snapshot;
};

/// What `optimize` makes.
template <detail::FloatingScalar Value,
          class MemorySpace = Kokkos::DefaultExecutionSpace::memory_space,
          detail::IndexInteger Ordinal = int, detail::IndexInteger Offset = Ordinal>
class OptimizedMatrix : public detail::formats::Snapshot<Value, MemorySpace, Ordinal, Offset> {
 public:
  using detail::formats::Snapshot<Value, MemorySpace, Ordinal, Offset>::Snapshot;

  /// The format that was chosen, in a line for people to read.
  std::string description() const {
    auto const& storage = storage_of(*this);
    if (auto const& blocks = storage.blocks; storage.has_blocks()) {
      return detail::plain_text("BSR: ", blocks.columns.size(), " blocks of ", blocks.size, " x ",
                                blocks.size, ", which lack ",
                                detail::extent_of(blocks.values) - storage.nnz, " entries");
    }
    if (!storage.has_slices())
      return storage.original_columns.size() > 0 ? "CSR, with the busiest columns first" : "CSR";
    auto const& counts = storage.counts;
    return detail::plain_text("sliced ELL, ", storage.order.size() > 0 ? "sorted" : "unsorted",
                              ": ", storage.slices.size(), " slices, ", counts.diagonal_slices,
                              " of diagonals and ", counts.near_slices, " of 16-bit columns; ",
                              counts.rest_rows, " rows in CSR");
  }
};

namespace detail::formats {

template <class Matrix>
inline constexpr bool is_optimized = false;
template <class Value, class Memory, class Ordinal, class Offset>
inline constexpr bool is_optimized<OptimizedMatrix<Value, Memory, Ordinal, Offset>> = true;

}  // namespace detail::formats
}  // namespace emmer
