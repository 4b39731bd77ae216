#pragma once

// The matrices that conversions make. Each is slices, and a rest of over-long rows in CSR.

#include <Kokkos_Core.hpp>
#include <cstdint>
#include <string>
#include <utility>

#include "emmer/core/complex.hpp"
#include "emmer/core/concepts.hpp"
#include "emmer/core/errors.hpp"
#include "emmer/sparse/csr_matrix.hpp"
#include "emmer/sparse/slices.hpp"

namespace emmer {
namespace detail::sparse {

/// How a product reads a CSR matrix.
enum class Reading { plain, transposed, conjugate_transposed };

/// What some slices, and the over-long rows that they leave out, amount to.
struct Tally {
  Index slots = 0;
  Index ordinals = 0;  ///< The room for the slices' columns.
  Index near_slices = 0;
  Index diagonal_slices = 0;
  Index rest_rows = 0;
  Index rest_entries = 0;

  KOKKOS_FUNCTION void operator+=(Tally const& other) {
    slots += other.slots;
    ordinals += other.ordinals;
    near_slices += other.near_slices;
    diagonal_slices += other.diagonal_slices;
    rest_rows += other.rest_rows;
    rest_entries += other.rest_entries;
  }
};

template <class Entry, class Memory, class Ordinal, class Offset>
struct Storage {
  template <class T>
  using Array = Kokkos::View<T*, Memory>;

  Index rows = 0;
  Index cols = 0;
  Index nnz = 0;
  Reading source = Reading::plain;
  Index longest_sliced_row = 0;
  Tally tally;

  Array<Slice> slices;  ///< None if the rest is the whole matrix.
  Array<RowShape> shapes;
  Array<std::uint16_t> order;
  Array<Ordinal> columns;
  Array<Entry> values;

  Array<Index> rest_row_numbers;
  Array<Offset> rest_offsets;
  Array<Ordinal> rest_columns;
  Array<Entry> rest_values;

  bool has_slices() const { return slices.size() > 0; }

  SliceArrays<Entry, Ordinal> sliced() const {
    return {rows,           tally.slots,    slices.data(), shapes.data(),
            {order.data()}, columns.data(), values.data()};
  }

  CsrArrays<Entry, Ordinal, Offset> rest() const {
    return {tally.rest_rows,        cols,
            tally.rest_entries,     {rest_offsets.data()},
            {rest_columns.data()},  {rest_values.data()},
            rest_row_numbers.data()};
  }

  /// What the arrays take, or will once they are allocated.
  Index bytes() const {
    Index const places = extent_of(slices) * slice_rows;
    Index const in_slices =
        extent_of(slices) * Index{sizeof(Slice)} + places * Index{sizeof(RowShape)} +
        extent_of(order) * Index{sizeof(std::uint16_t)} + tally.ordinals * Index{sizeof(Ordinal)} +
        tally.slots * Index{sizeof(Entry)};
    Index const a_rest_row = sizeof(Offset) + (has_slices() ? sizeof(Index) : 0);
    return in_slices + tally.rest_rows * a_rest_row +
           tally.rest_entries * Index{sizeof(Ordinal) + sizeof(Entry)};
  }
};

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

}  // namespace detail::sparse

/// What `to_ellpack_r` makes: every row has room for the longest, and its length.
template <detail::FloatingScalar Value,
          class MemorySpace = Kokkos::DefaultExecutionSpace::memory_space,
          detail::IndexInteger Ordinal = int, detail::IndexInteger Offset = Ordinal>
class EllpackRMatrix : public detail::sparse::Snapshot<Value, MemorySpace, Ordinal, Offset> {
 public:
  using detail::sparse::Snapshot<Value, MemorySpace, Ordinal, Offset>::Snapshot;

  /// The length of the longest row.
  std::int64_t width() const { return storage_of(*this).longest_sliced_row; }
};

/// What `to_sliced_ell` makes: SELL-32-1024, with over-long rows left in CSR.
template <detail::FloatingScalar Value,
          class MemorySpace = Kokkos::DefaultExecutionSpace::memory_space,
          detail::IndexInteger Ordinal = int, detail::IndexInteger Offset = Ordinal>
class SlicedEllMatrix : public detail::sparse::Snapshot<Value, MemorySpace, Ordinal, Offset> {
 public:
  using detail::sparse::Snapshot<Value, MemorySpace, Ordinal, Offset>::Snapshot;
};

/// What `optimize` makes.
template <detail::FloatingScalar Value,
          class MemorySpace = Kokkos::DefaultExecutionSpace::memory_space,
          detail::IndexInteger Ordinal = int, detail::IndexInteger Offset = Ordinal>
class OptimizedMatrix : public detail::sparse::Snapshot<Value, MemorySpace, Ordinal, Offset> {
 public:
  using detail::sparse::Snapshot<Value, MemorySpace, Ordinal, Offset>::Snapshot;

  /// The format that was chosen, in a line for people to read.
  std::string description() const {
    auto const& storage = storage_of(*this);
    if (!storage.has_slices()) return "CSR";
    auto const& tally = storage.tally;
    return detail::join("sliced ELL, ", storage.order.size() > 0 ? "sorted" : "unsorted", ": ",
                        storage.slices.size(), " slices, ", tally.diagonal_slices,
                        " of diagonals and ", tally.near_slices, " of 16-bit columns; ",
                        tally.rest_rows, " rows in CSR");
  }
};

namespace detail::sparse {

template <class Matrix>
inline constexpr bool is_optimized = false;
template <class Value, class Memory, class Ordinal, class Offset>
inline constexpr bool is_optimized<OptimizedMatrix<Value, Memory, Ordinal, Offset>> = true;

}  // namespace detail::sparse
}  // namespace emmer
