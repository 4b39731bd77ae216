#pragma once

// From sorted triplets to the entries of a plan.

#include <Kokkos_Core.hpp>
#include <cstdint>
#include <limits>
#include <utility>

#include "emmer/core/workspace.hpp"
#include "emmer/primitives/launch.hpp"
#include "emmer/primitives/search.hpp"
#include "emmer/primitives/team_sums.hpp"
#include "emmer/sparse/assemble/plan.hpp"
#include "emmer/sparse/assemble/sort_triplets.hpp"
#include "emmer/sparse/csr/entries.hpp"
#include "emmer/sparse/csr/fingerprint.hpp"

namespace emmer::detail::inline EMMER_ISA::sparse {

using namespace formats;

/// What a tile of the sorted triplets holds, or all those before it.
struct RunCounts {
  Index entries = 0;
  Index even_chunks = 0;  ///< With one column at both ends. Each long run holds some.

  KOKKOS_FUNCTION void operator+=(RunCounts const& other) {
    entries += other.entries;
    even_chunks += other.even_chunks;
  }
};

/// A first pass over the tiles counts their entries, and a second lists them.
template <class Ordinal, class Triplet, bool Lists>
struct FindEntries {
  static constexpr int threads = 256;
  static constexpr int resident_teams = 4;
  static constexpr int a_thread = 8;
  static constexpr int tile = threads * a_thread;
  static constexpr int scratch_bytes = tile * sizeof(std::uint16_t) + 64 * sizeof(int);

  SortedTriplets<Ordinal, Triplet> sorted;
  RunCounts* counts;
  Ordinal* columns;
  Triplet* run_starts;

  /// With no branch, so that the loads for several triplets overlap.
  KOKKOS_FORCEINLINE_FUNCTION bool starts_run(Index k) const {
    bool const starts = sorted.starts_run(lesser(k, sorted.kept - 1));
    return k < sorted.kept && starts;
  }

  KOKKOS_FORCEINLINE_FUNCTION bool is_even_chunk(Index first) const {
    Index const last = first + (1 << chunk_bits) - 1;
    return last < sorted.kept && sorted.columns[first] == sorted.columns[last];
  }

  KOKKOS_FORCEINLINE_FUNCTION void list(Index entry, Index k) const {
    columns[entry] = sorted.columns[k];
    run_starts[entry] = static_cast<Triplet>(k);
  }

  void on_cpu(Index number) const {
    Range const triplets{number * tile, lesser((number + 1) * tile, sorted.kept)};
    if constexpr (Lists) {
      // Each triplet is written where the next entry goes, which takes no branch.
      Index entry = counts[number].entries;
      for (Index k = triplets.begin, end = counts[number + 1].entries; entry < end; ++k) {
        list(entry, k);
        entry += sorted.starts_run(k) ? 1 : 0;
      }
    } else {
      RunCounts own;
      for (Index k = triplets.begin; k < triplets.end; ++k)
        own.entries += sorted.starts_run(k) ? 1 : 0;
      for (Index k = triplets.begin; k < triplets.end; k += 1 << chunk_bits)
        own.even_chunks += is_even_chunk(k) ? 1 : 0;
      counts[number] = own;
    }
  }

  /// Neighbouring threads look at neighbouring triplets. Through scratch, each then gets the marks
  /// of a few in a row to count, and the places of neighbouring entries to list.
  template <class Team>
  KOKKOS_FORCEINLINE_FUNCTION void operator()(Team const& team) const {
    int* const wave_sums = team.template scratch<int>();
    auto* const cells = reinterpret_cast<std::uint16_t*>(wave_sums + 64);
    Index const first = team.index() * tile;
    int starts[a_thread];
    EMMER_UNROLL
    for (int i = 0; i < a_thread; ++i)
      starts[i] = starts_run(first + i * threads + team.rank()) ? 1 : 0;
    if constexpr (Lists) {
      EMMER_UNROLL
      for (int i = 0; i < a_thread; ++i)
        cells[i * threads + team.rank()] = static_cast<std::uint16_t>(starts[i]);
      list_marked(team, cells, wave_sums);
    } else {
      // The two counts share a word.
      int const chunk = team.rank() << chunk_bits;
      int own = chunk < tile && is_even_chunk(first + chunk) ? 1 << 16 : 0;
      EMMER_UNROLL
      for (int const start : starts) own += start;
      own = sum_over_group(team, own, threads, wave_sums);
      if (team.rank() == 0) counts[team.index()] = {own & 0xffff, own >> 16};
    }
  }

  template <class Team>
  KOKKOS_FORCEINLINE_FUNCTION void list_marked(Team const& team, std::uint16_t* cells,
                                               int* wave_sums) const {
    team.barrier();
    unsigned marks = 0;
    EMMER_UNROLL
    for (int i = 0; i < a_thread; ++i) marks |= unsigned{cells[team.rank() * a_thread + i]} << i;
    int listed = sum_over_lower_ranks<threads>(team, Kokkos::popcount(marks), wave_sums);
    EMMER_UNROLL
    for (int i = 0; i < a_thread; ++i) {
      if ((marks >> i & 1) != 0)
        cells[listed++] = static_cast<std::uint16_t>(team.rank() * a_thread + i);
    }
    team.barrier();
    Index const before = counts[team.index()].entries;
    for (Index i = team.rank(); i < counts[team.index() + 1].entries - before; i += threads)
      list(before + i, team.index() * tile + cells[i]);
  }
};

template <class Space, class Kernel>
void launch_over_tiles(Space const& space, char const* label, Index tiles, Kernel const& kernel) {
  if constexpr (backend::is_gpu<Space>) {
    launch_teams(space, label, tiles, Kernel::scratch_bytes, kernel);
  } else {
    launch_elements(space, label, tiles, [&](Index tile) { kernel.on_cpu(tile); });
  }
}

/// Turns each tile's counts into those of the tiles before it.
struct PlaceTiles {
  using value_type = RunCounts;
  RunCounts* counts;
  Index tiles;

  KOKKOS_FUNCTION void operator()(Index tile, RunCounts& before, bool is_final) const {
    RunCounts const own = tile < tiles ? counts[tile] : RunCounts{};
    if (is_final) counts[tile] = before;
    before += own;
  }
};

/// The last task also ends the last run.
template <class Offset, class Triplet>
struct FindRowOffset {
  Index rows;
  Index entries;
  Triplet const* row_starts;
  Triplet* run_starts;
  Offset* offsets;

  KOKKOS_FUNCTION void operator()(Index row) const {
    Triplet const start = row_starts[row];
    offsets[row] = static_cast<Offset>(
        first_where({0, entries}, [&](Index entry) { return run_starts[entry] >= start; }));
    if (row == rows) run_starts[entries] = start;
  }
};

struct ListEntryRow {
  std::int32_t* entry_rows;

  KOKKOS_FUNCTION void operator()(Index row, Index entry) const {
    entry_rows[entry] = static_cast<std::int32_t>(row);
  }
};

template <class Triplet>
struct MeasureChunk {
  Index entries;
  Triplet const* run_starts;
  std::uint8_t* depths;

  KOKKOS_FUNCTION void operator()(Index chunk, int& deepest) const {
    Index const first = chunk << chunk_bits;
    auto const end_of = [&](Index entry) { return static_cast<Index>(run_starts[entry + 1]); };
    Index const left =
        end_of(first_where({0, entries}, [&](Index i) { return end_of(i) > first; })) - first;
    int depth = 0;
    for (Index length = 1 << chunk_bits; length <= left && first % length == 0;
         length <<= chunk_bits)
      ++depth;
    depths[chunk] = static_cast<std::uint8_t>(depth);
    deepest = greater(deepest, depth);
  }
};

/// Waits.
template <class Space, class Plan>
void find_long_runs(Space const& space, Plan& plan) {
  Index const kept = plan.triplets_kept;
  allocate_array(space, "emmer::sparse::chunk_depths", plan.chunk_depths, kept >> chunk_bits);
  Kokkos::parallel_reduce("emmer::sparse::measure_chunks", range_policy(space, kept >> chunk_bits),
                          MeasureChunk<typename Plan::Triplet>{plan.nnz(), plan.run_starts.data(),
                                                               plan.chunk_depths.data()},
                          Kokkos::Max<int>(plan.chunk_levels));
  if (plan.chunk_levels == 0) plan.chunk_depths = {};
}

/// Waits.
template <class Ordinal, class Offset, class Space>
PlanArrays<typename Space::memory_space, Ordinal, Offset> make_plan(Context<Space>& context,
                                                                    Triplets const& triplets) {
  using Triplet = std::make_unsigned_t<Offset>;
  using Count = FindEntries<Ordinal, Triplet, false>;
  using List = FindEntries<Ordinal, Triplet, true>;
  auto const& space = context.space();
  PlanArrays<typename Space::memory_space, Ordinal, Offset> plan;
  plan.rows = triplets.rows;
  plan.cols = triplets.cols;
  plan.triplets = triplets.count;
  allocate_array(space, "emmer::sparse::triplet_order", plan.order, triplets.count);
  HeldArrays held(context);
  auto const sorted = sort_triplets<Ordinal>(context, held, triplets, plan.order.data());
  plan.triplets_kept = sorted.kept;

  Index const tiles = ceil_div(sorted.kept, Count::tile);
  auto* const counts = workspace<RunCounts>(context, tiles + 1);
  launch_over_tiles(space, "emmer::sparse::count_entries", tiles,
                    Count{sorted, counts, nullptr, nullptr});
  RunCounts total;
  Kokkos::parallel_scan("emmer::sparse::place_entries", range_policy(space, tiles + 1),
                        PlaceTiles{counts, tiles}, total);
  require(std::cmp_less_equal(total.entries, std::numeric_limits<Offset>::max()), "plan_assembly",
          total.entries, " entries are too many for the offsets' type; ",
          "plan_assembly<std::int64_t> takes a wider one");

  allocate_array(space, "emmer::sparse::plan_offsets", plan.offsets, plan.rows + 1);
  allocate_array(space, "emmer::sparse::plan_columns", plan.columns, total.entries);
  allocate_array(space, "emmer::sparse::entry_rows", plan.entry_rows, total.entries);
  allocate_array(space, "emmer::sparse::run_starts", plan.run_starts, total.entries + 1);
  launch_over_tiles(space, "emmer::sparse::list_runs", tiles,
                    List{sorted, counts, plan.columns.data(), plan.run_starts.data()});
  launch_elements(space, "emmer::sparse::find_rows", plan.rows + 1,
                  FindRowOffset<Offset, Triplet>{plan.rows, total.entries, sorted.row_starts,
                                                 plan.run_starts.data(), plan.offsets.data()});
  launch_entries(space, "emmer::sparse::list_entry_rows", plan.pattern(), {0, total.entries},
                 ListEntryRow{plan.entry_rows.data()});
  if (total.even_chunks > 0) find_long_runs(space, plan);
  plan.fingerprint = fingerprint_of(space, read_only(plan.offsets), plan.rows,
                                    read_only(plan.columns), total.entries);
  return plan;
}

}  // namespace emmer::detail::inline EMMER_ISA::sparse
