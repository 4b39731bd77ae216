#pragma once

// Gives a snapshot the values of a matrix, whose pattern it compares with its own on the way.

#include <Kokkos_Core.hpp>

#include "emmer/backend/intrinsics.hpp"
#include "emmer/core/errors.hpp"
#include "emmer/primitives/launch.hpp"
#include "emmer/primitives/offsets.hpp"
#include "emmer/sparse/bsr/copy_values.hpp"
#include "emmer/sparse/bsr/transpose.hpp"
#include "emmer/sparse/csr/entries.hpp"
#include "emmer/sparse/csr/transpose.hpp"
#include "emmer/sparse/sell/copy_values.hpp"
#include "emmer/sparse/storage.hpp"

// Device code can only join literals.
#define EMMER_OTHER_PATTERN "the matrix has not the pattern that the snapshot was made from"

namespace emmer::detail::inline EMMER_ISA::sparse {

template <class Stored, class Matrix>
void require_same_sizes(Stored const& storage, Matrix const& matrix) {
  bool const is_plain = storage.source == Operation::plain;
  Index const rows = is_plain ? storage.rows : storage.cols;
  Index const cols = is_plain ? storage.cols : storage.rows;
  require(matrix.rows() == rows && matrix.cols() == cols && matrix.nnz() == storage.nnz,
          "refresh_values", "the snapshot was made from a ", rows, " x ", cols, " matrix of ",
          storage.nnz, " entries, but this one is ", matrix.rows(), " x ", matrix.cols(), " with ",
          matrix.nnz());
  if constexpr (AnyBsr<Matrix>) {
    require(matrix.nnz() == 0 ||
                (matrix.block_size() == storage.blocks.size && storage.blocks.masks.size() == 0),
            "refresh_values", "the snapshot was not made from whole blocks of ",
            matrix.block_size(), " x ", matrix.block_size());
  }
}

// Like CopySlicedRow, these two tell whether their part of the pattern differs.

/// An entry of the over-long rows that the slices leave out.
template <CopyMode Mode, class Csr, class Entry>
struct CopyRestEntry {
  Csr csr;
  Csr rest;
  Entry* values;

  Index tasks() const { return rest.nnz; }

  KOKKOS_FUNCTION bool operator()(Index row, Index entry) const {
    Range const source = csr.row(rest.row_number(row));
    if (!lies_within(source, csr.nnz) || source.end - source.begin != rest.length(row)) return true;
    Index const from = source.begin + entry - rest.start(row);
    bool const differs = csr.columns[from] != rest.columns.data[entry];
    if constexpr (Mode != CopyMode::compare) values[entry] = csr.values[from];
    return differs;
  }

  KOKKOS_FUNCTION bool operator()(Index entry) const { return (*this)(rest.row_of(entry), entry); }
};

/// Some entries and offsets of a snapshot that has the matrix's own arrays, of CSR or of blocks.
template <CopyMode Mode, int Run, class Csr>
struct CopyArrays {
  Csr csr;
  Csr copy;
  typename Csr::Entry* values;
  Index value_count;
  typename Csr::Ordinal const* original_columns;

  Index tasks() const { return ceil_div(greater(value_count, csr.rows + 1), Run); }

  KOKKOS_FUNCTION bool operator()(Index task) const {
    Index const first = task * Run;
    auto const* const columns = copy.columns.data;
    bool const offsets_differ =
        differ(csr.offsets, first, csr.rows + 1, [&](Index i) { return copy.offsets.data[i]; });
    bool const columns_differ =
        original_columns == nullptr
            ? differ(csr.columns, first, csr.nnz, [&](Index i) { return columns[i]; })
            : differ(csr.columns, first, csr.nnz,
                     [&](Index i) { return original_columns[columns[i]]; });
    if constexpr (Mode != CopyMode::compare) {
      auto const from = csr.values;
      for (Index i = first, end = lesser(first + Run, value_count); i < end; ++i)
        values[i] = from[i];
    }
    return offsets_differ || columns_differ;
  }

  template <class T, class Own>
  KOKKOS_FORCEINLINE_FUNCTION static bool differ(Strided<T const> given, Index first, Index count,
                                                 Own const& own) {
    T bits = 0;
    for (Index i = first; i < lesser(first + Run, count); ++i) bits |= given[i] ^ own(i);
    return bits != 0;
  }
};

/// A CPU's task is long enough for vectors, and short enough that all arrays stream at once.
template <CopyMode Mode, class Space, class Csr, class Stored>
auto copy_arrays(Csr const& pattern, Stored const& storage) {
  bool const in_blocks = storage.has_blocks();
  return CopyArrays<Mode, backend::is_gpu<Space> ? 1 : 128, Csr>{
      pattern, in_blocks ? storage.blocks.arrays().blocks : storage.rest(),
      (in_blocks ? storage.blocks.values : storage.rest_values).data(), storage.nnz,
      storage.original_columns.data()};
}

template <CopyMode Mode, class Csr, class Stored>
auto copy_rest_entries(Csr const& csr, Stored const& storage) {
  using Entry = ElementOf<decltype(storage.rest_values)>;
  return CopyRestEntry<Mode, Csr, Entry>{csr, storage.rest(), storage.rest_values.data()};
}

template <class Copy>
struct StopIfDifferent {
  Copy copy;

  template <class... Where>
  KOKKOS_FUNCTION void operator()(Where... where) const {
    if (copy(where...)) backend::stop_kernel("emmer::refresh_values: " EMMER_OTHER_PATTERN);
  }
};

/// Calls run(copy) for each kernel that takes a matrix of the snapshot's sizes to it. That is
/// already transposed if the snapshot is.
template <CopyMode Mode, class Space, class Stored, class Matrix, class Run>
void for_each_copy(Stored const& storage, Matrix const& matrix, Run const& run) {
  if (storage.nnz == 0) return;
  if constexpr (requires { matrix.blocks; }) {
    run(copy_arrays<Mode, Space>(matrix.blocks, storage));
  } else if (storage.has_blocks()) {
    run(copy_rows_to_blocks<Mode, Space>(matrix, storage));
  } else if (storage.has_slices()) {
    run(copy_sliced_rows<Mode, Space>(matrix, storage));
    if (storage.rest().nnz > 0) run(copy_rest_entries<Mode>(matrix, storage));
  } else {
    run(copy_arrays<Mode, Space>(matrix, storage));
  }
}

/// Waits.
template <class Space, class Stored, class Matrix>
void require_same_pattern(Space const& space, Stored const& storage, Matrix const& matrix) {
  for_each_copy<CopyMode::compare, Space>(storage, matrix, [&](auto const& differs) {
    require(
        find_first(space, "emmer::sparse::validate", differs.tasks(), differs) == differs.tasks(),
        "refresh_values", EMMER_OTHER_PATTERN);
  });
}

/// Where the pattern differs, a kernel stops the program.
template <class Space, class Stored, class Matrix>
void refresh(Space const& space, Stored const& storage, Matrix const& matrix) {
  char const* const label = "emmer::sparse::refresh_values";
  for_each_copy<CopyMode::copy_and_compare, Space>(
      storage, matrix, [&]<class Copy>(Copy const& copy) {
        if constexpr (requires { copy.rest; }) {
          launch_entries(space, label, copy.rest, {0, copy.tasks()}, StopIfDifferent<Copy>{copy});
        } else {
          launch_elements(space, label, copy.tasks(), StopIfDifferent<Copy>{copy});
        }
      });
}

/// For a snapshot of the transpose of `matrix`. Throws where the pattern differs, and so waits.
template <class Space, class Stored, class Matrix>
void refresh_transposed(Space const& space, Stored const& storage, Matrix const& matrix) {
  auto const copy = transposed_copy(space, matrix, storage.source);
  require_same_pattern(space, storage, arrays_of(copy));
  refresh(space, storage, arrays_of(copy));
  space.fence("emmer::sparse::refresh_values");
}

}  // namespace emmer::detail::inline EMMER_ISA::sparse
