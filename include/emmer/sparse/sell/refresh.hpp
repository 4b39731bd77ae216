#pragma once

// Gives a snapshot the values of a CSR matrix, whose pattern it compares with its own on the way.

#include <Kokkos_Core.hpp>

#include "emmer/backend/intrinsics.hpp"
#include "emmer/core/errors.hpp"
#include "emmer/primitives/launch.hpp"
#include "emmer/primitives/offsets.hpp"
#include "emmer/sparse/csr/entries.hpp"
#include "emmer/sparse/csr/transpose.hpp"
#include "emmer/sparse/sell/copy_values.hpp"
#include "emmer/sparse/sell/storage.hpp"

// Device code can only join literals.
#define EMMER_OTHER_PATTERN "the matrix has not the pattern that the snapshot was made from"

namespace emmer::detail::inline EMMER_ISA::sparse {

template <class Stored, class Csr>
void require_same_sizes(Stored const& storage, Csr const& csr) {
  bool const is_plain = storage.source == Operation::plain;
  Index const rows = is_plain ? storage.rows : storage.cols;
  Index const cols = is_plain ? storage.cols : storage.rows;
  require(csr.rows == rows && csr.cols == cols && csr.nnz == storage.nnz, "refresh_values",
          "the snapshot was made from a ", rows, " x ", cols, " matrix of ", storage.nnz,
          " entries, but this one is ", csr.rows, " x ", csr.cols, " with ", csr.nnz);
}

// Like CopySlicedRow, these two tell whether their part of the pattern differs.

/// An entry of the over-long rows that the slices leave out.
template <CopyMode Mode, class Csr, class Entry>
struct CopyRestEntry {
  Csr csr;
  Csr rest;
  Entry* values;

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

/// Some entries and offsets of a snapshot that is all in CSR.
template <CopyMode Mode, int Run, class Csr, class Entry>
struct CopyCsr {
  Csr csr;
  Csr copy;
  Entry* values;

  Index tasks() const { return ceil_div(greater(csr.nnz, csr.rows + 1), Run); }

  KOKKOS_FUNCTION bool operator()(Index task) const {
    Index const first = task * Run;
    bool const offsets_differ = differ(csr.offsets, copy.offsets.data, first, csr.rows + 1);
    bool const columns_differ = differ(csr.columns, copy.columns.data, first, csr.nnz);
    if constexpr (Mode != CopyMode::compare) {
      auto const from = csr.values;
      for (Index i = first, end = lesser(first + Run, csr.nnz); i < end; ++i) values[i] = from[i];
    }
    return offsets_differ || columns_differ;
  }

  template <class T>
  KOKKOS_FORCEINLINE_FUNCTION static bool differ(Strided<T const> given, T const* own, Index first,
                                                 Index count) {
    T bits = 0;
    for (Index i = first; i < lesser(first + Run, count); ++i) bits |= given[i] ^ own[i];
    return bits != 0;
  }
};

/// A CPU's task is long enough for vectors, and short enough that all arrays stream at once.
template <CopyMode Mode, class Space, class Csr, class Stored>
auto copy_csr(Csr const& csr, Stored const& storage) {
  using Entry = ElementOf<decltype(storage.rest_values)>;
  return CopyCsr<Mode, backend::is_gpu<Space> ? 1 : 128, Csr, Entry>{csr, storage.rest(),
                                                                     storage.rest_values.data()};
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

// These two take a matrix of the snapshot's sizes, already transposed if the snapshot is.

/// Waits.
template <class Space, class Stored, class Csr>
void require_same_pattern(Space const& space, Stored const& storage, Csr const& csr) {
  if (csr.nnz == 0) return;
  auto const require_none = [&](Index count, auto const& differs) {
    require(count == 0 || find_first(space, "emmer::sparse::validate", count, differs) == count,
            "refresh_values", EMMER_OTHER_PATTERN);
  };
  if (storage.has_slices()) {
    auto const rows = copy_sliced_rows<CopyMode::compare, Space>(csr, storage);
    require_none(rows.tasks(), rows);
    require_none(storage.rest().nnz, copy_rest_entries<CopyMode::compare>(csr, storage));
  } else {
    auto const copy = copy_csr<CopyMode::compare, Space>(csr, storage);
    require_none(copy.tasks(), copy);
  }
}

/// Where the pattern differs, a kernel stops the program.
template <class Space, class Stored, class Csr>
void refresh(Space const& space, Stored const& storage, Csr const& csr) {
  if (csr.nnz == 0) return;
  char const* const label = "emmer::sparse::refresh_values";
  constexpr CopyMode mode = CopyMode::copy_and_compare;
  auto const stopping = []<class Copy>(Copy const& copy) { return StopIfDifferent<Copy>{copy}; };
  if (storage.has_slices()) {
    auto const rows = copy_sliced_rows<mode, Space>(csr, storage);
    launch_elements(space, label, rows.tasks(), stopping(rows));
    if (Csr const rest = storage.rest(); rest.nnz > 0)
      launch_entries(space, label, rest, {0, rest.nnz},
                     stopping(copy_rest_entries<mode>(csr, storage)));
  } else {
    auto const copy = copy_csr<mode, Space>(csr, storage);
    launch_elements(space, label, copy.tasks(), stopping(copy));
  }
}

/// For a snapshot of the transpose of `csr`. Throws where the pattern differs, and so waits.
template <class Space, class Stored, class Csr>
void refresh_transposed(Space const& space, Stored const& storage, Csr const& csr) {
  auto const copy = transposed_copy(space, csr, storage.source);
  require_same_pattern(space, storage, arrays_of(copy));
  refresh(space, storage, arrays_of(copy));
  space.fence("emmer::sparse::refresh_values");
}

}  // namespace emmer::detail::inline EMMER_ISA::sparse
