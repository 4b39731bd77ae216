#pragma once

// Bins segments by the size of the slot that they need, on the device: one launch counts, and a
// second lists them. A long segment is listed as its runs, and as the tiles that merge them.

#include <Kokkos_Core.hpp>
#include <cstdint>

#include "emmer/backend/compiler.hpp"
#include "emmer/backend/intrinsics.hpp"
#include "emmer/core/strided.hpp"
#include "emmer/primitives/offsets.hpp"
#include "emmer/sort/gpu/tiles.hpp"
#include "emmer/sort/merge_path.hpp"

namespace emmer::detail::inline EMMER_ISA::sorting {

inline constexpr int max_bins = 16;

/// Lies in device memory, and starts as zeros.
struct BinCounters {
  Index counted[max_bins];
  Index listed[max_bins];
  Index first_runs[max_bins];  ///< Where each bin begins in the list.
  Index tile_ends[max_bins];   ///< The tiles of this bin and those above it.
  Index merge_tiles;
  Index merge_levels;
  Index merge_tickets;
  Index merges_done;
};

/// A segment, or one run of a long one, in 8 bytes.
struct ListedRun {
  static constexpr Index spare_flag = Index{1} << 47;
  Index bits;

  KOKKOS_FORCEINLINE_FUNCTION static ListedRun of(Index begin, Index length, bool to_spare) {
    return {length << 48 | (to_spare ? spare_flag : 0) | begin};
  }
  KOKKOS_FORCEINLINE_FUNCTION Run run() const {
    return {bits & (spare_flag - 1), static_cast<int>(bits >> 48)};
  }
  KOKKOS_FORCEINLINE_FUNCTION bool to_spare() const { return (bits & spare_flag) != 0; }
};

template <class Sorter, class Offset, class Stop>
struct BinSegments {
  static constexpr int threads = 256;
  static constexpr int resident_teams = 4;
  static constexpr int per_thread = 8;
  static constexpr int run_length = tile_capacity<Sorter>;
  static_assert(Sorter::bits + 1 < max_bins);

  struct Scratch {
    Index starts[max_bins];
    std::uint32_t counts[max_bins];
  };

  Strided<Offset const> offsets;
  Index segments;
  Index keys;
  BinCounters* counters;
  ListedRun*
      runs;  ///< The bins, end to end from the highest level. Null in the launch that counts.
  MergeTile* merge_tiles;
  int merge_tile_length;

  template <class Team>
  KOKKOS_FORCEINLINE_FUNCTION void operator()(Team const& team) const {
    Scratch& scratch = *team.template scratch<Scratch>();
    if (team.rank() < max_bins) scratch.counts[team.rank()] = 0;
    team.barrier();

    Index const first = team.index() * per_thread * threads + team.rank();
    ListedRun shorts[per_thread];
    unsigned long_ones = 0;
    bool are_valid = true;
    EMMER_UNROLL
    for (int i = 0; i < per_thread; ++i) {
      auto const [begin, end] = range_of(first + i * threads);
      are_valid &= lies_within({begin, end}, keys);
      if (end - begin > run_length) long_ones |= 1U << i;
      shorts[i] =
          ListedRun::of(begin, end - begin > run_length ? 1 : greater(end - begin, 1), false);
    }
    if (backend::must_stop(!are_valid)) Stop{}();
    std::uint32_t places[per_thread];
    EMMER_UNROLL
    for (int i = 0; i < per_thread; ++i)
      places[i] = backend::aggregated_increment(scratch.counts, bin(shorts[i]));
    for (int i = 0; long_ones >> i != 0; ++i) {
      if ((long_ones >> i) % 2 == 1) add_long(range_of(first + i * threads));
    }
    team.barrier();

    if (team.rank() > 0 && team.rank() < max_bins && scratch.counts[team.rank()] > 0) {
      scratch.starts[team.rank()] = claim(team.rank(), scratch.counts[team.rank()]);
    }
    if (runs == nullptr) return;
    if (team.index() == 0 && team.rank() == threads - 1) lay_out_tiles();
    team.barrier();
    EMMER_UNROLL
    for (int i = 0; i < per_thread; ++i) {
      if (bin(shorts[i]) > 0) runs[scratch.starts[bin(shorts[i])] + places[i]] = shorts[i];
    }
  }

  KOKKOS_FORCEINLINE_FUNCTION Range range_of(Index segment) const {
    return {static_cast<Index>(offsets[lesser(segment, segments)]),
            static_cast<Index>(offsets[lesser(segment + 1, segments)])};
  }

  /// Bin 0 is not listed. It takes the segments that are sorted already, and the long ones.
  KOKKOS_FORCEINLINE_FUNCTION static int bin(ListedRun run) { return slot_level(run.run().length); }

  /// The tiles of the longest runs take longest, and so come first.
  KOKKOS_FORCEINLINE_FUNCTION void lay_out_tiles() const {
    Index tiles = 0;
    Index entries = 0;
    EMMER_UNROLL
    for (int level = Sorter::bits; level > 0; --level) {
      Index const count = backend::load_read_only(counters->counted + level);
      counters->first_runs[level] = entries;
      counters->tile_ends[level] = tiles += ceil_div(count, 1 << (Sorter::bits - level));
      entries += count;
    }
  }

  /// Counts entries for a bin, or finds them room in the list.
  KOKKOS_FORCEINLINE_FUNCTION Index claim(int level, Index count) const {
    if (runs == nullptr) return Kokkos::atomic_fetch_add(&counters->counted[level], count);
    Index start = Kokkos::atomic_fetch_add(&counters->listed[level], count);
    EMMER_UNROLL
    for (int higher = 2; higher <= Sorter::bits; ++higher) {
      Index const entries = backend::load_read_only(counters->counted + higher);
      start += higher > level ? entries : 0;
    }
    return start;
  }

  KOKKOS_FORCEINLINE_FUNCTION void add_long(Range range) const {
    Index const length = range.end - range.begin;
    Index place = claim(Sorter::bits, ceil_div(length, run_length));
    if (runs == nullptr) return;
    Index const levels = merge_levels(length, run_length);
    EMMER_NO_UNROLL
    for (Index first = range.begin; first < range.end; first += run_length) {
      runs[place++] =
          ListedRun::of(first, lesser<Index>(range.end - first, run_length), levels % 2 == 1);
    }
    Kokkos::atomic_max(&counters->merge_levels, levels);
    place = Kokkos::atomic_fetch_add(&counters->merge_tiles, ceil_div(length, merge_tile_length));
    EMMER_NO_UNROLL
    for (Index first = 0; first < length; first += merge_tile_length) {
      merge_tiles[place++] = {range.begin, length, first};
    }
  }
};

struct BinTile {
  static constexpr bool is_regular = false;
  static constexpr bool interleaved = false;
  static constexpr Index first_place = 0;
  int level;
  int slots;
  bool to_spare;
  ListedRun const* runs;

  KOKKOS_FORCEINLINE_FUNCTION Run run(int slot) const {
    return backend::load_read_only(runs + slot).run();
  }
};

template <class Sorter>
struct BinTiles {
  BinCounters const* counters;
  ListedRun const* runs;

  KOKKOS_FORCEINLINE_FUNCTION BinTile find(Index number) const {
    int level = Sorter::bits;
    EMMER_UNROLL
    for (int bin = 1; bin <= Sorter::bits; ++bin)
      level -= number >= counters->tile_ends[bin] ? 1 : 0;
    int const slot_bits = Sorter::bits - level;
    Index const skipped = (number - counters->tile_ends[level + 1]) << slot_bits;
    ListedRun const* const first = runs + counters->first_runs[level] + (level > 0 ? skipped : 0);
    return {level,
            static_cast<int>(clamped<Index>(counters->counted[level] - skipped, 0, 1 << slot_bits)),
            slot_bits == 0 && first->to_spare(), first};
  }
};

}  // namespace emmer::detail::inline EMMER_ISA::sorting
