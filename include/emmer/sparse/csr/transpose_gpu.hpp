#pragma once

// A GPU transposes with a stable sort of the entries by column.

#include <Kokkos_Core.hpp>

#include "emmer/core/workspace.hpp"
#include "emmer/primitives/launch.hpp"
#include "emmer/primitives/search.hpp"
#include "emmer/sort.hpp"
#include "emmer/sparse/csr/entries.hpp"
#include "emmer/sparse/csr/product_gpu.hpp"

namespace emmer::detail::inline EMMER_ISA::sparse {

/// The arrays of the transposed matrix, and those that making it takes.
template <class Entry, class Ordinal, class Offset>
struct TransposeArrays {
  Offset* offsets;
  Ordinal* columns;  ///< At first the sort's keys.
  Entry* values;
  Offset* entries;  ///< Counted from the first that is transposed.
  Ordinal* rows;    ///< Of each of those, before the sort.
};

template <class Csr, class Arrays>
struct ListEntry {
  Csr csr;
  Index first;
  Arrays arrays;

  KOKKOS_FUNCTION void operator()(Index row, Index entry) const {
    auto const column = csr.columns[entry];
    if (!is_below(column, csr.cols)) StopOnBadColumn{}();
    arrays.columns[entry - first] = column;
    arrays.entries[entry - first] = entry - first;
    arrays.rows[entry - first] = row;
  }
};

/// It also checks the matrix's own offsets, which saves a launch. Bad ones have only given entries
/// wrong rows so far.
template <class Csr, class Arrays>
struct FindOffset {
  Csr csr;
  Index count;
  Arrays arrays;

  KOKKOS_FUNCTION void operator()(Index i) const {
    if (i < csr.rows && !csr.has_valid_row(i)) StopOnBadOffsets{}();
    if (i > csr.cols) return;
    arrays.offsets[i] = first_where(
        {0, count}, [&](Index k) { return static_cast<Index>(arrays.columns[k]) >= i; });
  }
};

template <class Entry, class Arrays>
struct GatherEntry {
  Strided<Entry const> values;
  bool conjugated;
  Arrays arrays;

  KOKKOS_FUNCTION void operator()(Index i) const {
    auto const entry = static_cast<Index>(arrays.entries[i]);
    arrays.columns[i] = arrays.rows[entry];
    arrays.values[i] = conjugated ? conjugate(values[entry]) : values[entry];
  }
};

/// Transposes the matrix that has only these of the entries.
template <class Space, class Entry, class Ordinal, class Offset>
void transpose_gpu(Context<Space>& context, CsrArrays<Entry, Ordinal, Offset> const& csr,
                   Range entries, bool conjugated,
                   TransposeArrays<Entry, Ordinal, Offset> const& arrays) {
  using Memory = typename Space::memory_space;
  using Arrays = TransposeArrays<Entry, Ordinal, Offset>;
  auto const& space = context.space();
  Index const count = entries.end - entries.begin;
  launch_entries(space, "emmer::sparse::list_entries", csr, entries,
                 ListEntry<CsrArrays<Entry, Ordinal, Offset>, Arrays>{csr, entries.begin, arrays});
  emmer::sort_by_key(context, Kokkos::View<Ordinal*, Memory>(arrays.columns, count),
                     Kokkos::View<Offset*, Memory>(arrays.entries, count));
  launch_elements(space, "emmer::sparse::find_offsets", greater(csr.cols + 1, csr.rows),
                  FindOffset<CsrArrays<Entry, Ordinal, Offset>, Arrays>{csr, count, arrays});
  launch_elements(space, "emmer::sparse::gather_entries", count,
                  GatherEntry<Entry, Arrays>{csr.values.from(entries.begin), conjugated, arrays});
}

/// Transposes and multiplies a part of the entries at a time, so that all the arrays, the sort's
/// too, take no more room than one transposed copy and 1 MiB.
template <class Space, class Entry, class Ordinal, class Offset, class Vectors>
void multiply_transposed_gpu(Context<Space>& context, SpmvSettings const& settings,
                             CsrArrays<Entry, Ordinal, Offset> const& csr, bool conjugated,
                             Vectors const& vectors) {
  constexpr Index copy_bytes = sizeof(Ordinal) + sizeof(Entry);
  constexpr Index pair_bytes = sizeof(Ordinal) + sizeof(Offset);
  constexpr Index part_bytes = copy_bytes + 2 * pair_bytes + pair_bytes / 8;
  Index const parts = ceil_div(csr.nnz * part_bytes, csr.nnz * copy_bytes + (Index{1} << 19));
  Index const most = ceil_div(csr.nnz, parts);

  HeldArrays held(context);
  TransposeArrays<Entry, Ordinal, Offset> const arrays{
      held.template take<Offset>(csr.cols + 1), held.template take<Ordinal>(most),
      held.template take<Entry>(most), held.template take<Offset>(most),
      held.template take<Ordinal>(most)};
  for (Index part = 0; part < parts; ++part) {
    Range const entries = even_share(csr.nnz, parts, part);
    transpose_gpu(context, csr, entries, conjugated, arrays);
    CsrArrays<Entry, Ordinal, Offset> const transposed{
        csr.cols,         csr.rows,         entries.end - entries.begin,
        {arrays.offsets}, {arrays.columns}, {arrays.values}};
    multiply_csr_gpu(context, settings, transposed, part == 0 ? vectors : adding(vectors));
  }
}

}  // namespace emmer::detail::inline EMMER_ISA::sparse
