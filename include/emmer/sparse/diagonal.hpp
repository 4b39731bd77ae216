#pragma once

// The diagonal of a matrix in any format. CSR counts as blocks of one entry.

#include <Kokkos_Core.hpp>

#include "emmer/backend/intrinsics.hpp"
#include "emmer/primitives/divisor.hpp"
#include "emmer/primitives/launch.hpp"
#include "emmer/primitives/team_sums.hpp"
#include "emmer/sparse/bsr/arrays.hpp"
#include "emmer/sparse/storage.hpp"

namespace emmer::detail::inline EMMER_ISA::sparse {

template <class Bsr>
struct BlockDiagonal {
  using Entry = typename Bsr::Entry;
  static constexpr int threads = 256;
  static constexpr int resident_teams = 6;
  static constexpr int lanes = 4;  ///< A row's, unless it is long.
  static constexpr int longest_usual_row = 512;

  Bsr bsr;
  typename Bsr::Ordinal const* original_columns;  ///< If they are renumbered.
  Strided<Entry> out;
  Index length;

  struct Faults {
    bool offsets = false;
    bool column = false;
  };

  /// From every `step`-th block of a row.
  KOKKOS_FORCEINLINE_FUNCTION Entry sum_of(Index row, int first, int step, Faults& faults) const {
    auto const i = static_cast<int>(take_digit(row, bsr.size));
    Entry sum{};
    if (row >= bsr.blocks.rows) return sum;
    faults.offsets |= !bsr.blocks.has_valid_row(row);
    Range const blocks = faults.offsets ? Range{0, 0} : bsr.blocks.row(row);
    Index const wanted = bsr.blocks.row_number(row);
    for (Index block = blocks.begin + first; block < blocks.end; block += step) {
      Index const column = bsr.blocks.column(block);
      faults.column |= !is_below(column, bsr.blocks.cols);
      if ((original_columns == nullptr ? column : static_cast<Index>(original_columns[column])) ==
          wanted)
        sum += bsr.value(block, i, i);
    }
    return sum;
  }

  KOKKOS_FORCEINLINE_FUNCTION void store(Index row, Entry const& sum) const {
    if (row < bsr.rows() && bsr.blocks.row_number(row) < length)
      out[bsr.blocks.row_number(row)] = sum;
  }

  KOKKOS_FORCEINLINE_FUNCTION static void stop_on(Faults const& faults) {
    if (backend::must_stop(faults.offsets))
      backend::stop_kernel("emmer::diagonal: " EMMER_BAD_OFFSETS);
    if (backend::must_stop(faults.column))
      backend::stop_kernel("emmer::diagonal: " EMMER_BAD_COLUMN);
  }

  void on_cpu(Index row) const {
    Faults faults;
    store(row, sum_of(row, 0, 1, faults));
    stop_on(faults);
  }

  /// A team that has a long row takes its rows one at a time.
  template <class Team>
  KOKKOS_FORCEINLINE_FUNCTION void operator()(Team const& team) const {
    Index const first = team.index() * (threads / lanes);
    Index block_row = first + team.rank() / lanes;
    take_digit(block_row, bsr.size);
    Range const blocks = block_row < bsr.blocks.rows ? bsr.blocks.row(block_row) : Range{0, 0};
    bool const is_long =
        lies_within(blocks, bsr.blocks.nnz) && blocks.end - blocks.begin > longest_usual_row;
    int const group = team.any(is_long) ? threads : lanes;
    Faults faults;
    EMMER_NO_UNROLL
    for (int turn = 0; turn < group / lanes; ++turn) {
      Index const row = first + turn + team.rank() / group;
      Entry const sum = sum_over_group(team, sum_of(row, team.rank() % group, group, faults), group,
                                       team.template scratch<Entry>());
      if (team.rank() % group == 0) store(row, sum);
    }
    stop_on(faults);
  }
};

template <class Space, class Entry, class Ordinal, class Offset>
void copy_diagonal(Space const& space, BsrArrays<Entry, Ordinal, Offset> const& bsr,
                   Strided<Entry> out, Index length, Ordinal const* original_columns = nullptr) {
  using Kernel = BlockDiagonal<BsrArrays<Entry, Ordinal, Offset>>;
  char const* const label = "emmer::sparse::diagonal";
  Kernel const kernel{bsr, original_columns, out, length};
  if constexpr (backend::is_gpu<Space>) {
    launch_teams(space, label, ceil_div(bsr.rows() * Kernel::lanes, Kernel::threads),
                 Kernel::threads / backend::shuffle_width * sizeof(Entry), kernel);
  } else {
    launch_elements(space, label, bsr.rows(), [&](Index row) { kernel.on_cpu(row); });
  }
}

template <class Space, class Entry, class Ordinal, class Offset>
void copy_diagonal(Space const& space, CsrArrays<Entry, Ordinal, Offset> const& csr,
                   Strided<Entry> out, Index length, Ordinal const* original_columns = nullptr) {
  copy_diagonal(space, BsrArrays<Entry, Ordinal, Offset>{csr, 1}, out, length, original_columns);
}

template <class Entry, class Ordinal>
struct SliceDiagonal {
  SliceArrays<Entry, Ordinal> matrix;
  Strided<Entry> out;
  Index length;

  KOKKOS_FUNCTION void operator()(Index place) const {
    Index const row = matrix.order.row_at(place);
    Slice const slice = matrix.slices[place / slice_rows];
    auto const lane = static_cast<int>(place % slice_rows);
    Entry sum{};
    for (int slot = 0; slot < slice.width; ++slot) {
      if (uses_slot(slice.encoding, matrix.shapes[place], slot) &&
          static_cast<Index>(matrix.column(slice.encoding, slice, lane, slot)) == row)
        sum += *matrix.value(slice, lane, slot);
    }
    if (row < length) out[row] = sum;
  }
};

template <class Space, class Entry, class Memory, class Ordinal, class Offset>
void copy_diagonal(Space const& space, Storage<Entry, Memory, Ordinal, Offset> const& storage,
                   Strided<Entry> out, Index length) {
  if (storage.has_blocks()) return copy_diagonal(space, storage.blocks.arrays(), out, length);
  if (storage.has_slices()) {
    launch_elements(space, "emmer::sparse::slice_diagonal", storage.rows,
                    SliceDiagonal<Entry, Ordinal>{storage.sliced(), out, length});
  }
  Ordinal const* const original_columns = storage.original_columns.data();
  copy_diagonal(space, storage.rest(), out, length, original_columns);
}

}  // namespace emmer::detail::inline EMMER_ISA::sparse
