#pragma once

// A team sorts a tile by one digit, stably and in scratch, and writes each digit's keys as one run.

#include <Kokkos_Core.hpp>
#include <cstdint>
#include <type_traits>

#include "emmer/backend/compiler.hpp"
#include "emmer/backend/intrinsics.hpp"
#include "emmer/primitives/team_sums.hpp"
#include "emmer/sort/arrays.hpp"
#include "emmer/sort/gpu/radix/plan.hpp"
#include "emmer/sort/gpu/radix/ranking.hpp"
#include "emmer/sort/items.hpp"

namespace emmer::detail::inline EMMER_ISA::sorting {

/// For the values of a digit whose books a thread keeps: its rank, and that plus the team's size.
template <class T>
struct PerDigit {
  T low;
  T high;
};

template <class Key, class Value, int MostPerThread = 36>
struct RadixTile {
  /// Small values pass through scratch. For the others, their places in the tile do.
  static constexpr bool values_fit = sizeof(Value) <= 8;
  using Carried = std::conditional_t<values_fit, Held<Value>, int>;
  static constexpr int widest = greater(sizeof(Key), sizeof(Carried));

  static constexpr int threads = radix_threads;
  static constexpr int resident_teams = 2;
  /// As many as the registers of two teams hold. A third team gains less than longer tiles do.
  static constexpr int per_thread = lesser(widest == 8 ? 32 : 36, MostPerThread);
  static constexpr int size = threads * per_thread;
  static constexpr int groups = threads / ranking_threads;

  /// The longer a tile, the longer the runs in which it is written, and the faster. So wide
  /// elements pass through scratch in several rounds, each for a part of the sorted tile.
  template <class T>
  struct Exchange {
    static constexpr int room = backend::max_tile_bytes / 8 * 9;
    static constexpr int rounds = ceil_div(size * sizeof(T), room);
    static constexpr int steps = per_thread / rounds;
    static constexpr int places = steps * threads;
    static_assert(per_thread % rounds == 0);
  };

  struct Scratch {
    Index shifts[wide_radix];  ///< From a place in the sorted tile to one in the output.
    Index ticket;
    int wave_sums[threads / backend::shuffle_width];
    union {
      /// The padding puts the same digit of a wave's two groups in different banks.
      std::uint32_t tallies[groups][(1 << most_digit_bits) + ranking_threads];
      Key keys[Exchange<Key>::places];
      Carried carried[Exchange<Carried>::places];
    };
  };

  /// A barrier must follow, before the sort.
  KOKKOS_FORCEINLINE_FUNCTION static void clear(Scratch& scratch, int rank, bool is_wide) {
    EMMER_UNROLL
    for (auto& tally : scratch.tallies) tally[rank] = 0;
    if (!is_wide) return;
    EMMER_UNROLL
    for (auto& tally : scratch.tallies) tally[threads + rank] = 0;
  }

  /// `ends` load and store the tile's `length` elements, as PairEnds do. `books` get this thread's
  /// counts in announce(), and later say in outputs() where those keys go.
  template <class Team, class Ends, class Books>
  KOKKOS_FORCEINLINE_FUNCTION static void sort(Team const& team, Scratch& scratch, Ends const& ends,
                                               Books& books, int length) {
    int const rank = team.rank();
    Key keys[per_thread];
    ends.load_keys(rank, length, keys);
    Digits digits;
    EMMER_UNROLL
    for (int i = 0; i < per_thread; ++i) digits.add(i, ends.digit_of(keys[i]));
    Places places;
    std::uint32_t* const tallies = scratch.tallies[rank / ranking_threads];
    rank_in_group(team, tallies, digits, places);
    team.barrier();

    PerDigit<int> const counts{total(scratch, rank),
                               books.is_wide() ? total(scratch, threads + rank) : 0};
    books.announce(counts);
    PerDigit<int> const starts = starts_of(team, scratch, counts, books.is_wide());
    team.barrier();
    // Adding a zero that the assembler cannot foresee makes it unpack the digits again, where it
    // would keep each in a register of its own.
    EMMER_UNROLL
    for (std::uint32_t& word : digits.words) word += length < 0 ? 1 : 0;
    EMMER_UNROLL
    for (int i = 0; i < per_thread; ++i) places.add(i, tallies[digits[i]]);
    team.barrier();
    offer(0, places, keys, scratch.keys);

    // The values arrive while the look-back waits, if the keys have left their registers.
    [[maybe_unused]] Carried carried[per_thread];
    constexpr bool loads_early = has_values<Value> && Exchange<Key>::rounds == 1;
    if constexpr (loads_early) ends.load_values(rank, length, carried);
    PerDigit<Index> const outputs = books.outputs(counts);
    scratch.shifts[rank] = outputs.low - starts.low;
    if (books.is_wide()) scratch.shifts[threads + rank] = outputs.high - starts.high;

    digits = {};
    write_out(team, length, places, keys, scratch.keys, ends.key_stores(rank), [&](int i, Key key) {
      digits.add(i, ends.digit_of(key));
      return scratch.shifts[ends.digit_of(key)];
    });
    if constexpr (has_values<Value>) {
      if constexpr (!loads_early) ends.load_values(rank, length, carried);
      team.barrier();
      offer(0, places, carried, scratch.carried);
      write_out(team, length, places, carried, scratch.carried, ends.value_stores(rank),
                [&](int i, Carried const& /*carried*/) { return scratch.shifts[digits[i]]; });
    }
  }

  /// Where a thread's key i lies in the unsorted tile.
  KOKKOS_FORCEINLINE_FUNCTION static int origin(int rank, int i) {
    return (rank / ranking_threads * per_thread + i) * ranking_threads + rank % ranking_threads;
  }

  template <class T, class Register>
  KOKKOS_FORCEINLINE_FUNCTION static void load(Strided<T> from, int rank, int length,
                                               Register const& padding,
                                               Register (&registers)[per_thread]) {
    if (length == size && from.stride == 1) {
      T const* const mine = from.data + origin(rank, 0);
      EMMER_UNROLL
      for (int i = 0; i < per_thread; ++i) registers[i] = mine[i * ranking_threads];
    } else {
      EMMER_UNROLL
      for (int i = 0; i < per_thread; ++i) {
        Register const loaded = from[lesser(origin(rank, i), length - 1)];
        registers[i] = origin(rank, i) < length ? loaded : padding;
      }
    }
  }

 private:
  using Places = PackedFields<per_thread, 16>;
  using Digits = PackedFields<per_thread, 10>;

  KOKKOS_FORCEINLINE_FUNCTION static int total(Scratch const& scratch, int digit) {
    int count = 0;
    EMMER_UNROLL
    for (auto const& tally : scratch.tallies) count += tally[digit] >> ranking_threads;
    return count;
  }

  /// Where a thread's digits start in the sorted tile. The groups' tallies become their own starts.
  template <class Team>
  KOKKOS_FORCEINLINE_FUNCTION static PerDigit<int> starts_of(Team const& team, Scratch& scratch,
                                                             PerDigit<int> counts, bool is_wide) {
    auto const deal = [&](int digit, std::uint32_t next) {
      EMMER_UNROLL
      for (auto& tally : scratch.tallies) {
        std::uint32_t const in_group = tally[digit] >> ranking_threads;
        tally[digit] = next;
        next += in_group;
      }
    };
    int const below =
        sum_over_lower_ranks<threads>(team, counts.high << 16 | counts.low, scratch.wave_sums);
    PerDigit<int> starts{below & 0xffff, below >> 16};
    deal(team.rank(), starts.low);
    if (is_wide) {
      EMMER_UNROLL
      for (int const sum : scratch.wave_sums) starts.high += sum & 0xffff;
      deal(threads + team.rank(), starts.high);
    }
    return starts;
  }

  /// Puts in scratch those of a thread's elements whose places belong to this round.
  template <class T>
  KOKKOS_FORCEINLINE_FUNCTION static void offer(int round, Places const& places,
                                                T const (&elements)[per_thread], T* exchange) {
    EMMER_UNROLL
    for (int i = 0; i < per_thread; ++i) {
      unsigned const place = places[i] - round * Exchange<T>::places;
      if (Exchange<T>::rounds == 1 || place < Exchange<T>::places) exchange[place] = elements[i];
    }
  }

  /// Once round 0 is offered, stores the element at each place i * threads + rank of the sorted
  /// tile. The usual cases get loops with no bounds and known strides.
  template <int Round = 0, class Team, class T, class Stores, class ShiftOf>
  KOKKOS_FORCEINLINE_FUNCTION static void write_out(Team const& team, int length,
                                                    Places const& places,
                                                    T const (&elements)[per_thread], T* exchange,
                                                    Stores const& stores, ShiftOf const& shift_of) {
    constexpr int steps = Exchange<T>::steps;
    T const* const mine = exchange + team.rank();
    constexpr int first = Round * steps;
    if constexpr (Round > 0) {
      team.barrier();
      offer(Round, places, elements, exchange);
    }
    team.barrier();
    auto const write_all = [&](auto const& store) {
      EMMER_UNROLL
      for (int i = 0; i < steps; ++i) {
        T const element = mine[i * threads];
        store(shift_of(first + i, element) + (first + i) * threads, element);
      }
    };
    if (length != size || !stores.try_quickly(write_all)) {
      EMMER_UNROLL
      for (int i = 0; i < steps; ++i) {
        if ((first + i) * threads + team.rank() >= length) break;
        T const element = mine[i * threads];
        stores(shift_of(first + i, element) + (first + i) * threads, element);
      }
    }
    if constexpr (Round + 1 < Exchange<T>::rounds)
      write_out<Round + 1>(team, length, places, elements, exchange, stores, shift_of);
  }
};

}  // namespace emmer::detail::inline EMMER_ISA::sorting
