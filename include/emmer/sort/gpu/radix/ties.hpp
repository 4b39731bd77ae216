#pragma once

// The end of a sort whose passes have left out the lowest digits. Keys that *tie* in the others now
// lie in runs, most of them very short.

#include <Kokkos_Core.hpp>
#include <cstdint>

#include "emmer/backend/compiler.hpp"
#include "emmer/backend/intrinsics.hpp"
#include "emmer/primitives/search.hpp"
#include "emmer/primitives/team_sums.hpp"
#include "emmer/sort/arrays.hpp"
#include "emmer/sort/gpu/radix/pair_ends.hpp"
#include "emmer/sort/gpu/radix/plan.hpp"

namespace emmer::detail::inline EMMER_ISA::sorting {

inline constexpr int longest_short_run = 512;

template <class Key, class Value, class Order>
struct Ties {
  using Code = typename Coding<Key, Order>::Code;

  Pairs<Key, Value> original;
  Pairs<Key, Value> spare;
  Index length;
  RadixPlan<radix_passes<Key>>* plan;
  Index* long_runs;  ///< Where each begins.

  /// The bits in which keys that tie may differ.
  KOKKOS_FORCEINLINE_FUNCTION Code low_bits() const {
    return (Code{1} << plan->choice.first_pass * narrow_digit_bits) - 1;
  }
};

inline constexpr int in_long_run = longest_short_run;

/// How far a key must move within a run of more than a few, or in_long_run. So many keys may be
/// read on either side.
template <class Order, class Key, class Code>
EMMER_ONE_COPY KOKKOS_FUNCTION int distance_in_run(Key const* own, int before, int after,
                                                   Code low_bits) {
  auto const code_at = [=](Index i) { return Coding<Key, Order>::of(own[i]); };
  Code const code = code_at(0);
  auto const begin = static_cast<int>(
      first_where({-before, 0}, [&](Index i) { return code_at(i) >= (code & ~low_bits); }));
  auto const end = static_cast<int>(
      first_where({1, after + 1}, [&](Index i) { return code_at(i) > (code | low_bits); }));
  if (end - begin > longest_short_run) return in_long_run;
  int distance = begin;
  for (int i = begin; i < end; ++i)
    distance += code_at(i) < code || (code_at(i) == code && i < 0) ? 1 : 0;
  return distance;
}

/// Moves each key from the spare to the original, past the ties that it is out of order with. Long
/// runs are only copied, and listed.
template <class Key, class Value, class Order>
struct OrderShortRuns : Ties<Key, Value, Order> {
  using Code = typename Coding<Key, Order>::Code;
  static constexpr int threads = radix_threads;
  static constexpr int resident_teams = 4;
  static constexpr int per_thread = 8;
  static constexpr int tile = threads * per_thread;
  static constexpr bool holds_values = has_values<Value> && sizeof(Value) <= 4;

  template <class Team>
  KOKKOS_FORCEINLINE_FUNCTION void operator()(Team const& team) const {
    if (this->plan->choice.first_pass == 0) return;
    Code const low_bits = this->low_bits();
    Index const first = team.index() * tile + team.rank();
    Key keys[per_thread];
    [[maybe_unused]] Held<Value> values[holds_values ? per_thread : 1];
    EMMER_UNROLL
    for (int i = 0; i < per_thread; ++i) {
      Index const place = lesser(first + i * threads, this->length - 1);
      keys[i] = this->spare.keys.data[place];
      if constexpr (holds_values) values[i] = this->spare.values.data[place];
    }
    EMMER_UNROLL
    for (int i = 0; i < per_thread; ++i) {
      Index const from = first + i * threads;
      if (from >= this->length) continue;
      Index const to = from + distance_to_go(from, Coding<Key, Order>::of(keys[i]), low_bits);
      this->original.keys[to] = keys[i];
      if constexpr (holds_values) {
        this->original.values[to] = values[i];
      } else if constexpr (has_values<Value>) {
        this->original.values[to] = this->spare.values.data[from];
      }
    }
  }

 private:
  KOKKOS_FORCEINLINE_FUNCTION int distance_to_go(Index place, Code code, Code low_bits) const {
    constexpr int near = 24;
    Key const* const own = this->spare.keys.data + place;
    auto const before = static_cast<int>(lesser<Index>(place, longest_short_run));
    auto const after = static_cast<int>(lesser<Index>(this->length - 1 - place, longest_short_run));
    int distance = 0;
    int first = 0;
    EMMER_NO_UNROLL
    for (; first > -lesser(before, near); --first) {
      Code const other = Coding<Key, Order>::of(own[first - 1]);
      if (other < (code & ~low_bits)) break;
      distance -= other > code ? 1 : 0;
    }
    int last = 0;
    EMMER_NO_UNROLL
    for (; last < lesser(after, near); ++last) {
      Code const other = Coding<Key, Order>::of(own[last + 1]);
      if (other > (code | low_bits)) break;
      distance += other < code ? 1 : 0;
    }
    if (last - first < near) return distance;
    distance = distance_in_run<Order>(own, before, after, low_bits);
    if (distance != in_long_run) return distance;
    if (first == 0)
      this->long_runs[Kokkos::atomic_fetch_add(&this->plan->long_runs, Index{1})] = place;
    return 0;
  }
};

/// A team sorts a long run by each of its low digits, a tile after another.
template <class Key, class Value, class Order>
struct SortLongRuns : Ties<Key, Value, Order> {
  using Code = typename Coding<Key, Order>::Code;
  /// In a loop, a whole tile's addresses would take all registers.
  using Tile = RadixTile<Key, Value, 16>;
  using Scratch = typename Tile::Scratch;
  static constexpr int threads = Tile::threads;
  static constexpr int resident_teams = 1;

  Index teams;

  template <class Team>
  KOKKOS_FORCEINLINE_FUNCTION void operator()(Team const& team) const {
    Index const runs = backend::uniform(this->plan->long_runs);
    for (Index run = team.index(); run < runs; run += teams) {
      Index const begin = backend::uniform(this->long_runs[run]);
      sort_run(team, begin, backend::uniform(end_of_run(begin)) - begin);
    }
  }

 private:
  struct RunningBooks {
    Index next;

    KOKKOS_FORCEINLINE_FUNCTION static bool is_wide() { return false; }
    KOKKOS_FORCEINLINE_FUNCTION static void announce(PerDigit<int> /*counts*/) {}
    KOKKOS_FORCEINLINE_FUNCTION PerDigit<Index> outputs(PerDigit<int> counts) {
      next += counts.low;
      return {next - counts.low, 0};
    }
  };

  /// Other teams may be moving the keys that this reads, but only within their runs.
  KOKKOS_FORCEINLINE_FUNCTION Index end_of_run(Index begin) const {
    auto const code_at = [&](Index i) { return Coding<Key, Order>::of(this->original.keys[i]); };
    Code const last = code_at(begin) | this->low_bits();
    return first_where({begin, lesser(begin + this->length / 64, this->length)},
                       [&](Index i) { return code_at(i) > last; });
  }

  template <class Team>
  KOKKOS_FORCEINLINE_FUNCTION void sort_run(Team const& team, Index begin, Index length) const {
    Scratch& scratch = *team.template scratch<Scratch>();
    auto passes = backend::uniform(this->plan->choice.varying_passes &
                                   passes_below(this->plan->choice.first_pass));
    bool is_in_spare = false;
    for (; passes != 0; passes &= passes - 1) {
      Digit const digit = DigitLayout{}.digit(Kokkos::countr_zero(passes));
      Pairs<Key, Value> const source =
          EMMER_EITHER(is_in_spare, this->spare, this->original).from(begin);
      Pairs<Key, Value> const target =
          EMMER_EITHER(is_in_spare, this->original, this->spare).from(begin);
      Index const count = count_digit(team, scratch, source.keys, length, digit);
      if (team.any(count == length)) continue;
      RunningBooks books{sum_over_lower_ranks<threads>(team, count, scratch.shifts)};
      for (Index first = 0; first < length; first += Tile::size) {
        Tile::clear(scratch, team.rank(), false);
        team.barrier();
        Tile::sort(team, scratch,
                   PairEnds<Key, Value, Order, Tile>{source.from(first), target, digit}, books,
                   static_cast<int>(lesser<Index>(length - first, Tile::size)));
        team.barrier();
      }
      is_in_spare = !is_in_spare;
    }
    if (is_in_spare)
      copy_pairs(team.rank(), this->spare.from(begin), this->original.from(begin), length);
  }

  /// The keys whose digit is this thread's rank.
  template <class Team>
  KOKKOS_FORCEINLINE_FUNCTION static Index count_digit(Team const& team, Scratch& scratch,
                                                       Strided<Key> keys, Index length,
                                                       Digit digit) {
    constexpr int together = 8;
    std::uint32_t* const counts = scratch.tallies[0];
    counts[team.rank()] = 0;
    team.barrier();
    for (Index first = team.rank(); first < length; first += together * threads) {
      Key loaded[together];
      EMMER_UNROLL
      for (int i = 0; i < together; ++i) loaded[i] = keys[lesser(first + i * threads, length - 1)];
      EMMER_UNROLL
      for (int i = 0; i < together; ++i) {
        if (first + i * threads < length)
          backend::add_in_scratch(counts + digit.of(Coding<Key, Order>::of(loaded[i])), 1);
      }
    }
    team.barrier();
    return counts[team.rank()];
  }
};

}  // namespace emmer::detail::inline EMMER_ISA::sorting
