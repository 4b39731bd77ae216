#pragma once

// A CPU's threads reach a CSR matrix by column without atomics: each group of entries has a cell
// of its own for each column. Where that would take too much memory, several threads read the same
// group, and each keeps a band of its columns.

#include <Kokkos_Core.hpp>
#include <algorithm>

#include "emmer/backend/prefetch.hpp"
#include "emmer/core/workspace.hpp"
#include "emmer/primitives/launch.hpp"
#include "emmer/sparse/csr/entries.hpp"
#include "emmer/sparse/csr/index_check_cpu.hpp"
#include "emmer/sparse/vectors.hpp"

namespace emmer::detail::inline EMMER_ISA::sparse {

template <class Cell>
struct ColumnCells {
  Index cols;
  Index bands;
  Index groups;
  Index pitch;  ///< Whole cache lines, so that groups share none.
  Cell* cells;

  /// The cells take no more room than the entries, unless there is one group.
  template <class Space, class Entry, class Ordinal, class Offset>
  ColumnCells(Context<Space>& context, CsrArrays<Entry, Ordinal, Offset> const& csr)
      : cols(csr.cols),
        pitch(round_up(csr.cols, ceil_div(2 * backend::cache_line_bytes, sizeof(Cell)))) {
    Index const threads = backend::threads_of(context.space());
    Index const room = csr.nnz * Index{sizeof(Entry) + sizeof(Ordinal)} / Index{sizeof(Cell)};
    bands = ceil_div(threads, greater<Index>(room / pitch, 1));
    groups = threads / bands;
    cells = std::get<0>(workspace_arrays<Cell>(context, groups * pitch));
  }

  /// For each row of each group in order, add(row) gives the function of (entry, cell) to call.
  template <class Space, class Csr, class Add>
  void scatter(Space const& space, char const* label, Csr const& whole, bool from_zero,
               Add const& add) const {
    launch_range(space, label, groups * bands, [&](Index task) {
      Csr const csr = whole;
      Range const band = even_share(cols, bands, task % bands);
      Cell* const own = cells + task / bands * pitch;
      if (from_zero) std::fill(own + band.begin, own + band.end, Cell{});
      // Each task checks a share of the offsets. Meanwhile the walk stays within the entries.
      check_offsets(
          csr, csr.spans_all_entries() &&
                   are_ordered(csr.offsets, even_share(csr.rows, groups * bands, task), csr.nnz));
      walk_rows(csr, even_share(csr.nnz, groups, task / bands), [&](Index row, Range entries) {
        auto const add_entry = add(row);
        for (Index entry = entries.begin; entry < entries.end; ++entry) {
          Index const column = csr.column(entry);
          if (column >= band.begin && column < band.end) {
            add_entry(entry, own[column]);
          } else {
            check_column(csr, is_below(column, csr.cols));
          }
        }
      });
    });
  }

  Cell& at(Index group, Index column) const { return cells[group * pitch + column]; }
};

template <class Space, class Csr, class Vectors>
void multiply_transposed_cpu(Context<Space>& context, Csr const& csr, bool conjugated,
                             Vectors const& all_vectors) {
  using Sum = typename Vectors::Sum;
  ColumnCells<Sum> const sums(context, csr);
  for (Index bundle = 0; bundle < all_vectors.bundles(); ++bundle) {
    Vectors const vectors = all_vectors.bundle(bundle);
    sums.scatter(context.space(), "emmer::sparse::scatter", csr, true, [&](Index row) {
      return [values = csr.values, conjugated, x = vectors.x(row)](Index entry, Sum& sum) {
        sum += times(conjugated ? conjugate(values[entry]) : values[entry], x);
      };
    });
    launch_elements(context.space(), "emmer::sparse::add_groups", csr.cols, [=](Index column) {
      Sum sum = sums.at(0, column);
      for (Index group = 1; group < sums.groups; ++group) sum += sums.at(group, column);
      vectors.update(column, sum);
    });
  }
}

/// A counting sort by column.
template <class Space, class Entry, class Ordinal, class Offset>
void transpose_cpu(Context<Space>& context, CsrArrays<Entry, Ordinal, Offset> const& csr,
                   bool conjugated, Offset* offsets, Ordinal* columns, Entry* values) {
  char const* const label = "emmer::sparse::transpose";
  auto const& space = context.space();
  ColumnCells<Offset> const places(context, csr);
  places.scatter(space, label, csr, true,
                 [](Index /*row*/) { return [](Index /*entry*/, Offset& count) { ++count; }; });
  offsets[0] = 0;
  Kokkos::parallel_scan(label, range_policy(space, csr.cols),
                        [=](Index column, Offset& before, bool is_final) {
                          for (Index group = 0; group < places.groups; ++group) {
                            Offset& cell = places.at(group, column);
                            Offset const count = is_final ? std::exchange(cell, before) : cell;
                            before += count;
                          }
                          if (is_final) offsets[column + 1] = before;
                        });
  places.scatter(space, label, csr, false, [&](Index row) {
    return [=, from = csr.values](Index entry, Offset& place) {
      columns[place] = static_cast<Ordinal>(row);
      values[place++] = conjugated ? conjugate(from[entry]) : from[entry];
    };
  });
}

}  // namespace emmer::detail::inline EMMER_ISA::sparse
