#pragma once

// Which format each conversion asks for.

#include <Kokkos_Core.hpp>
#include <limits>

#include "emmer/core/errors.hpp"
#include "emmer/primitives/launch.hpp"
#include "emmer/sparse/bsr/convert.hpp"
#include "emmer/sparse/bsr/transpose.hpp"
#include "emmer/sparse/csr/busy_columns.hpp"
#include "emmer/sparse/csr/fingerprint.hpp"
#include "emmer/sparse/csr/samples_cpu.hpp"
#include "emmer/sparse/csr/tiled_product_gpu.hpp"
#include "emmer/sparse/csr/transpose.hpp"
#include "emmer/sparse/fill.hpp"
#include "emmer/sparse/sell/analysis.hpp"
#include "emmer/sparse/sell/product_gpu.hpp"

namespace emmer::detail::inline EMMER_ISA::sparse {

/// ELLPACK-R is refused where it needs more slots than both of these.
inline constexpr Index max_slots_per_entry = 256;
inline constexpr Index slots_always_allowed = Index{1} << 26;

template <class Space, class Csr, class Stored>
Stored with_fingerprint(Space const& space, Csr const& csr, Stored storage) {
  storage.fingerprint = fingerprint_of(space, csr.offsets, csr.rows, csr.columns, csr.nnz);
  return storage;
}

template <class Csr>
struct LongestRow {
  Csr csr;
  KOKKOS_FUNCTION void operator()(Index i, Index& longest) const {
    longest = greater(longest, csr.length(i));
  }
};

template <class Space, class Csr>
StorageFor<Space, Csr> ellpack_r_storage(Space const& space, Csr const& csr) {
  Index width = 0;
  Kokkos::parallel_reduce("emmer::sparse::longest_row", range_policy(space, csr.rows),
                          LongestRow<Csr>{csr}, Kokkos::Max<Index>(width));
  width = greater(width, 0);

  Index const allowed = greater(max_slots_per_entry * csr.nnz, slots_always_allowed);
  if (width > allowed / greater(csr.rows, 1)) {
    auto const padding =
        static_cast<double>(width) * static_cast<double>(csr.rows) / static_cast<double>(csr.nnz);
    refuse("to_ellpack_r", "padding ", csr.rows, " rows to the longest, of ", width,
           ", would take ", static_cast<Index>(padding), " times the room of the ", csr.nnz,
           " entries; to_sliced_ell or optimize suits this matrix");
  }
  require(width <= std::numeric_limits<int>::max() / 2, "to_ellpack_r", "a row of ", width,
          " entries is longer than 2^30; to_sliced_ell or optimize suits this matrix");
  auto const plan = plan_slices(space, csr, {.longest_row = width, .pads_to_longest = true});
  return with_fingerprint(space, csr, filled(space, csr, plan));
}

/// Sorted rows of up to four times the mean leave an eighth of padding at most. Beyond 1024
/// entries, the few GPU threads of a row would keep the others waiting.
template <class Csr>
Index longest_row_for_slices(Csr const& csr) {
  return clamped<Index>(4 * csr.nnz / greater(csr.rows, 1), 16, 1024);
}

template <class Space, class Csr>
StorageFor<Space, Csr> sliced_ell_storage(Space const& space, Csr const& csr) {
  auto const plan =
      plan_slices(space, csr, {.longest_row = longest_row_for_slices(csr), .sorts_rows = true});
  return with_fingerprint(space, csr, filled(space, csr, plan));
}

template <class Space, class Entry, class Ordinal, class Offset, class Stored>
bool slices_pay(Space const& space, CsrArrays<Entry, Ordinal, Offset> const& csr,
                Stored const& sliced) {
  // Slices have no work for each row and no branches, which is worth a few more bytes.
  Index const csr_bytes =
      csr.rows * Index{sizeof(Offset)} + csr.nnz * Index{sizeof(Ordinal) + sizeof(Entry)};
  if (sliced.bytes() > csr_bytes + csr_bytes / 7 || sliced.counts.rest_entries >= csr.nnz)
    return false;
  Index const rest = sliced.counts.rest_entries;
  bool const is_mostly_sliced = rest <= csr.nnz / 4;
  if constexpr (backend::is_gpu<Space>) {
    bool const has_threads_enough =
        csr.nnz <= 64 * csr.rows ||
        4 * csr.rows * max_slice_shares >= backend::resident_threads(space);
    // Over-long rows take a second launch, which only a large matrix repays.
    return has_threads_enough && (rest == 0 || (is_mostly_sliced && csr.nnz >= Index{1} << 23));
  } else {
    return is_mostly_sliced ||
           !(may_have_busy_columns(csr.cols, csr.nnz) || is_scattered<Entry>(csr, {0, csr.rows}));
  }
}

template <class Space, class Csr>
auto plan_smallest_slices(Space const& space, Csr const& csr) {
  SliceRules rules{.longest_row = longest_row_for_slices(csr), .codes_columns = true};
  auto plan = plan_slices(space, csr, rules);
  // Sorting breaks up diagonals and scatters y, so it is tried only against real padding.
  if (SliceCounts const& counts = plan.storage.counts;
      counts.slots + counts.rest_entries > csr.nnz + csr.nnz / 16) {
    rules.sorts_rows = true;
    auto const sorted = plan_slices(space, csr, rules);
    if (sorted.storage.bytes() < plan.storage.bytes()) plan = sorted;
  }
  return plan;
}

/// Uneven rows are often a graph's, which may have busy columns. A GPU multiplies them in tiles,
/// which a snapshot finds once. Waits.
template <class Space, class Csr, class Stored>
Stored kept_in_csr(Space const& space, Csr const& csr, SlicePlan<Stored> plan) {
  bool const is_uneven = plan.storage.counts.rest_entries > csr.nnz / 16 && csr.nnz >= 4 * csr.rows;
  plan.storage = Stored::of_size(csr.rows, csr.cols, csr.nnz);
  plan.storage.counts.rest_rows = csr.rows;
  plan.storage.counts.rest_entries = csr.nnz;
  Stored storage = filled(space, csr, plan);
  if (!is_uneven) return storage;
  storage.original_columns = put_busy_columns_first<typename Csr::Offset>(
      space, csr.cols, csr.nnz, storage.rest_columns.data());
  if constexpr (backend::is_gpu<Space>) {
    auto const tiling = tiling_for<ForGraphs, typename Csr::Entry>(storage.rest());
    allocate_array(space, "emmer::sparse::tile_bounds", storage.tile_bounds, tiling.count + 1);
    find_tile_bounds(space, storage.rest(), tiling, storage.tile_bounds.data());
    space.fence("emmer::sparse::convert");
  }
  return storage;
}

/// Blocks or slices, whichever take fewer bytes, unless CSR is quicker.
template <class Space, class Entry, class Ordinal, class Offset>
auto best_format(Space const& space, CsrArrays<Entry, Ordinal, Offset> const& csr) {
  auto const blocks = plan_blocks(space, csr);
  // Only diagonals could beat blocks that have under a byte an entry besides its value.
  if (blocks.bytes < static_cast<double>(csr.nnz * Index{sizeof(Entry) + 1}))
    return filled(space, csr, blocks);
  auto const plan = plan_smallest_slices(space, csr);
  bool const takes_slices = slices_pay(space, csr, plan.storage);
  if (blocks.blocks > 0 &&
      (!takes_slices || blocks.bytes <= static_cast<double>(plan.storage.bytes())))
    return filled(space, csr, blocks);
  return takes_slices ? filled(space, csr, plan) : kept_in_csr(space, csr, plan);
}

template <class Space, class Entry, class Ordinal, class Offset>
auto best_format(Space const& space, BsrArrays<Entry, Ordinal, Offset> const& bsr) {
  return copied_blocks(space, bsr);
}

template <class Space, class Arrays>
StorageFor<Space, Arrays> optimized_storage(Space const& space, Arrays const& matrix) {
  if constexpr (requires { matrix.blocks; }) {
    return best_format(space, matrix);
  } else {
    return with_fingerprint(space, matrix, best_format(space, matrix));
  }
}

template <class Space, class Arrays>
StorageFor<Space, Arrays> optimized_transpose(Space const& space, Arrays const& matrix,
                                              Operation operation) {
  auto storage = best_format(space, arrays_of(transposed_copy(space, matrix, operation)));
  storage.source = operation;
  return storage;
}

}  // namespace emmer::detail::inline EMMER_ISA::sparse
