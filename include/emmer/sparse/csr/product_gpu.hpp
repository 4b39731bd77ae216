#pragma once

// A team takes a block of rows, and finds out on its own how even they are.
//
//   even rows       2^lane_bits threads walk along each
//   uneven rows     all threads load the block's terms into scratch, whatever their rows
//   a heavy block   is cut at every 2^cut_bits-th entry of the matrix. Each cut has a team, which
//                   takes the piece after it if it finds that it lies in a heavy block.

#include <Kokkos_Core.hpp>

#include "emmer/backend/compiler.hpp"
#include "emmer/backend/intrinsics.hpp"
#include "emmer/backend/team.hpp"
#include "emmer/core/workspace.hpp"
#include "emmer/primitives/launch.hpp"
#include "emmer/primitives/offsets.hpp"
#include "emmer/primitives/team_sums.hpp"
#include "emmer/sparse/csr/arrays.hpp"
#include "emmer/sparse/csr/terms_in_scratch.hpp"
#include "emmer/sparse/terms_gpu.hpp"

namespace emmer::detail::inline EMMER_ISA::sparse {

/// Where the parts of rows that cuts pass through meet. Cuts count from 1.
template <class Sum>
struct Cuts {
  struct Parts {
    Sum before;  ///< Of a row whose first cut this is.
    Sum after;
  };

  int bits;
  Index count;
  Parts* parts;        ///< For each bundle and cut.
  unsigned* arrivals;  ///< Likewise: the parts that have come, of the row whose first cut it is.

  KOKKOS_FORCEINLINE_FUNCTION Index spacing() const { return Index{1} << bits; }

  /// Takes the sum of the part of `row` in `piece`. The thread that brings the last part gets true,
  /// and the sum of all, which is added in a fixed order.
  KOKKOS_FORCEINLINE_FUNCTION bool completes(Index bundle, Range row, Range piece, Sum& sum) const {
    auto const cut_up_to = [&](Index entry) { return bundle * count + (entry >> bits) - 1; };
    Index const first = cut_up_to(row.begin) + 1;
    Index const last = cut_up_to(row.end - 1);
    (row.begin < piece.begin ? parts[cut_up_to(piece.begin)].after : parts[first].before) = sum;
    auto const others = static_cast<unsigned>(last - first + 1);
    if (backend::release_increment_modulo(arrivals + first, others + 1) < others) return false;

    backend::acquire_for_coherent_loads();
    sum = backend::load_coherent(&parts[first].before);
    for (Index cut = first; cut <= last; ++cut) sum += backend::load_coherent(&parts[cut].after);
    return true;
  }
};

template <class Csr, class Vectors>
struct CsrKernel {
  using Sum = typename Vectors::Sum;
  using Columns = CheckedColumns<typename Csr::Unsigned>;
  static constexpr int threads = product_threads;
  /// Wider sums take more registers: 40 a thread for float, 48 for double, and 64 beyond.
  static constexpr int resident_teams = greater(8 - ceil_log2(sizeof(Sum)), 4);
  static constexpr bool short_of_registers = true;
  static constexpr int in_flight = entries_in_flight<Sum>;
  using Terms = TermsInScratch<Sum, threads, in_flight>;

  Csr csr;
  Vectors all_vectors;
  Cuts<Sum> cuts;
  int lane_bits;
  int longest_even_row;  ///< Short enough that a block of such rows is not heavy.
  typename Csr::Unsigned last_column;

  /// It stops last, where the registers that this takes are free.
  template <class Team>
  KOKKOS_FORCEINLINE_FUNCTION void operator()(Team const& team) const {
    Columns admit{last_column};
    bool const has_valid_offsets = multiply(team, admit);
    bool const is_first = team.index() == 0 && team.rank() == 0;
    if (backend::must_stop(!has_valid_offsets || (is_first && !csr.spans_all_entries())))
      StopOnBadOffsets{}();
    if (backend::must_stop(admit.has_fault())) StopOnBadColumn{}();
  }

  /// Leaves a block whose offsets are out of range, and then returns false.
  template <class Team>
  KOKKOS_FORCEINLINE_FUNCTION bool multiply(Team const& team, Columns& admit) const {
    // A block's bundles run side by side, so that all but one find its entries in the cache.
    Index const task = team.index() / all_vectors.bundles();
    Index const bundle = team.index() - task * all_vectors.bundles();
    Vectors const vectors = all_vectors.bundle(bundle);
    // The cuts' teams start first, since theirs are the longest tasks.
    bool const has_cut = task < cuts.count;
    Index const block =
        has_cut ? heavy_block_around(team, (task + 1) << cuts.bits) : task - cuts.count;
    if (block < 0) return true;

    Index const row = (block * threads + team.rank()) >> lane_bits;
    bool const finishes_row = lane_of(team) == 0 && row < csr.rows;
    Range const entries = row < csr.rows ? csr.row(row) : Range{0, 0};
    bool const is_valid = lies_within(entries, csr.nnz);
    if (!team.any(!is_valid || entries.end - entries.begin > longest_even_row)) {
      Sum const sum = sum_over_row(team, sum_along_row(vectors, admit, entries, lane_of(team)));
      if (finishes_row) vectors.update(csr.row_number(row), sum);
      return true;
    }

    Range const whole = entries_of({block, block + 1});
    if (team.any(!is_valid)) return false;
    Range piece = whole;
    if (whole.end - whole.begin > cuts.spacing()) {
      if (has_cut) piece.begin = (task + 1) << cuts.bits;
      piece.end = lesser(whole.end, (piece.begin | (cuts.spacing() - 1)) + 1);
    }
    bool const is_last_piece = piece.end == whole.end;
    Sum sum = sum_over_row(team, sum_through_scratch(team, vectors, admit, piece, entries));
    if (finishes_row) finish(bundle, row, piece, is_last_piece, sum);
    return true;
  }

  template <class Team>
  KOKKOS_FORCEINLINE_FUNCTION int lane_of(Team const& team) const {
    return team.rank() & ((1 << lane_bits) - 1);
  }

  template <class Team>
  KOKKOS_FORCEINLINE_FUNCTION Sum sum_over_row(Team const& team, Sum const& part) const {
    return sum_over_group(team, part, 1 << lane_bits, team.template scratch<Sum>());
  }

  KOKKOS_FORCEINLINE_FUNCTION Range entries_of(Range blocks) const {
    auto const start = [&](Index block) {
      return csr.start(lesser(block * threads >> lane_bits, csr.rows));
    };
    return {start(blocks.begin), start(blocks.end)};
  }

  /// The heavy block with entries on both sides of `cut`, or -1. Each round narrows the search by
  /// the team's size, and it ends as soon as too few entries are left.
  template <class Team>
  KOKKOS_FORCEINLINE_FUNCTION Index heavy_block_around(Team const& team, Index cut) const {
    Index* const found = team.template scratch<Index>();
    Index first = 0;
    for (Index blocks = ceil_div(csr.rows << lane_bits, threads);;) {
      blocks = ceil_div(blocks, threads);
      Index const mine = first + team.rank() * blocks;
      Range const span = entries_of({mine, mine + blocks});
      bool const holds =
          span.begin < cut && cut < span.end && span.end - span.begin > cuts.spacing();
      if (holds) *found = mine;
      if (!team.any(holds)) return -1;
      first = *found;
      team.barrier();
      if (blocks == 1) return first;
    }
  }

  KOKKOS_FORCEINLINE_FUNCTION Sum sum_along_row(Vectors const& vectors, Columns& admit,
                                                Range entries, int lane) const {
    Sum sum{};
    auto const columns = from_element<Vectors::contiguous>(csr.columns, entries.begin);
    auto const values = from_element<Vectors::contiguous>(csr.values, entries.begin);
    auto const length = static_cast<unsigned>(entries.end - entries.begin);
    EMMER_NO_UNROLL
    for (unsigned first = lane; first < length; first += in_flight << lane_bits) {
      auto const entry = [&](int i) { return first + (i << lane_bits); };
      for_each_term<in_flight>(
          vectors, admit, [&](int i) { return i == 0 || entry(i) < length; },
          [&](int i) {
            return backend::load_read_only(&columns.template at<Vectors::contiguous>(entry(i)));
          },
          [&](int i) {
            return backend::load_read_only(&values.template at<Vectors::contiguous>(entry(i)));
          },
          [&](int /*i*/, Sum const& term) { sum += term; });
    }
    return sum;
  }

  /// This lane's share of the terms that lie in both `piece` and `row`.
  template <class Team>
  KOKKOS_FORCEINLINE_FUNCTION Sum sum_through_scratch(Team const& team, Vectors const& vectors,
                                                      Columns& admit, Range piece,
                                                      Range row) const {
    Terms const terms{team.template scratch<Sum>()};
    Index tile = piece.begin & -Terms::run_threads;  // So that loads take whole lines.
    auto const in_tile = [&](Index entry) {
      return static_cast<int>(clamped(entry, piece.begin, piece.end) - tile);
    };
    int begin = in_tile(row.begin);
    int end = in_tile(row.end);
    int const place = Terms::place_of(team);
    constexpr int step = Terms::capacity;

    Sum sum{};
    EMMER_NO_UNROLL
    for (int left = in_tile(piece.end); left > 0;
         left -= step, tile += step, begin -= step, end -= step) {
      Index const first = tile + lesser(place, left);
      // The wait for the last tile's readers overlaps the loads, and keeps them together.
      terms.load(team, vectors, admit, csr.columns.from(first), csr.values.from(first),
                 left - place, [&] { team.barrier(); });
      terms.add(greater(begin, 0), lesser(end, step), lane_of(team), lane_bits, sum);
    }
    team.barrier();
    return sum;
  }

  /// An empty row at a cut belongs to the piece after it.
  KOKKOS_FORCEINLINE_FUNCTION void finish(Index bundle, Index row, Range piece, bool is_last_piece,
                                          Sum& sum) const {
    Range const entries = csr.row(row);
    if (entries.begin >= piece.end && !is_last_piece) return;
    bool const is_whole = entries.begin >= piece.begin && entries.end <= piece.end;
    if (is_whole || (entries.end > piece.begin && cuts.completes(bundle, entries, piece, sum)))
      all_vectors.bundle(bundle).update(csr.row_number(row), sum);
  }
};

/// Cuts are close enough that no team works long after the others, but few, since each costs a
/// search. With up to 192, even rows end each search in its first round.
inline int cut_bits_for(Index nnz) {
  return ceil_log2(greater(clamped<Index>(nnz / 192, 4096, 16384), nnz / 8192));
}

template <class Space, class Vectors, class Sum = typename Vectors::Sum>
Cuts<Sum> reserve_cuts(Context<Space>& context, Index nnz, Vectors const& vectors) {
  int const cut_bits = cut_bits_for(nnz);
  Cuts<Sum> cuts{cut_bits, (nnz - 1) >> cut_bits, nullptr, nullptr};
  if (cuts.count > 0) {
    cuts.parts = workspace<typename Cuts<Sum>::Parts>(context, cuts.count * vectors.bundles());
    cuts.arrivals = zeroed_counters(context, cuts.count * vectors.bundles());
  }
  return cuts;
}

template <class Space, class Csr, class Vectors>
void multiply_csr_gpu(Context<Space>& context, SpmvSettings const& settings, Csr const& csr,
                      Vectors const& vectors) {
  using Kernel = CsrKernel<Csr, Vectors>;
  int const lane_bits =
      lane_bits_for(settings, csr.rows, csr.nnz, backend::resident_threads(context.space()),
                    backend::shuffle_width, Kernel::threads);
  auto const cuts = reserve_cuts(context, csr.nnz, vectors);
  Index const longest_even_row = lesser(greater<Index>(16 << lane_bits, 2 * csr.nnz / csr.rows),
                                        (cuts.spacing() << lane_bits) / Kernel::threads);
  Index const blocks = ceil_div(csr.rows << lane_bits, Kernel::threads);
  launch_teams(
      context.space(), "emmer::sparse::csr_product", (cuts.count + blocks) * vectors.bundles(),
      Kernel::Terms::bytes,
      Kernel{csr, vectors, cuts, lane_bits, static_cast<int>(longest_even_row), csr.last_column()});
}

}  // namespace emmer::detail::inline EMMER_ISA::sparse
