#pragma once

// Onesweep (Adinets and Merrill, 2022): a stable radix sort that reads and writes the keys once for
// each digit on which they differ.

#include <Kokkos_Core.hpp>
#include <cstdint>
#include <type_traits>

#include "emmer/backend/compiler.hpp"
#include "emmer/backend/intrinsics.hpp"
#include "emmer/core/workspace.hpp"
#include "emmer/primitives/launch.hpp"
#include "emmer/primitives/look_back.hpp"
#include "emmer/primitives/team_sums.hpp"
#include "emmer/sort/arrays.hpp"
#include "emmer/sort/gpu/radix_plan.hpp"
#include "emmer/sort/items.hpp"
#include "emmer/sort/ranks.hpp"

namespace emmer::detail::inline EMMER_ISA::sorting {

/// One digit's pass over one portion of the keys. A team sorts its tile by the digit in scratch,
/// and writes each digit's keys after those of the earlier tiles. Thread d keeps digit d's books.
template <class Key, class Value, class Order>
struct DigitPass {
  /// Small values pass through scratch. For the others, their places in the tile do.
  static constexpr bool values_fit = sizeof(Value) <= 8;
  using Carried = std::conditional_t<values_fit, Held<Value>, int>;
  static constexpr int widest = greater(sizeof(Key), sizeof(Carried));

  static constexpr int threads = radix;
  static constexpr int resident_teams = 2;
  /// As many as the registers of two teams hold. A third team gains less than longer tiles do.
  static constexpr int per_thread = widest == 8 ? 32 : 36;
  static constexpr int tile = threads * per_thread;

  /// Neighbouring threads that rank a stretch of the tile together. With 16, a count and a bit for
  /// each thread fit in one word.
  static constexpr int group_threads = 16;
  static constexpr int groups = threads / group_threads;

  /// The longer a tile, the longer the runs in which it is written, and the faster. So wide
  /// elements pass through scratch in several rounds, each for a part of the sorted tile.
  template <class T>
  struct Exchange {
    static constexpr int rounds = ceil_div(tile * sizeof(T), 36 * 1024);
    static constexpr int steps = per_thread / rounds;
    static constexpr int places = steps * threads;
    static_assert(per_thread % rounds == 0);
  };

  struct Scratch {
    Index shifts[radix];  ///< From a place in the sorted tile to one in the output.
    Index ticket;
    int wave_sums[threads / backend::shuffle_width];
    union {
      std::uint32_t tallies[groups][radix];
      Key keys[Exchange<Key>::places];
      Carried carried[Exchange<Carried>::places];
    };
  };

  Pairs<Key, Value> original;
  Pairs<Key, Value> spare;
  Index length;
  RadixPlan<radix_passes<Key>>* plan;
  std::uint32_t* statuses;
  int pass;
  int portion;
  int portions;
  int portion_tiles;

  template <class Team>
  KOKKOS_FORCEINLINE_FUNCTION void operator()(Team const& team) const {
    auto const moving = static_cast<unsigned>(plan->moving_passes);
    auto const sorting = static_cast<unsigned>(plan->sorting_passes);
    if ((moving >> pass) % 2 == 0) return;
    unsigned const earlier = (1U << pass) - 1;
    bool const to_original = Kokkos::popcount(moving & earlier) % 2 == 1;
    Pairs<Key, Value> const source = to_original ? spare : original;
    Pairs<Key, Value> const target = to_original ? original : spare;

    Scratch& scratch = *team.template scratch<Scratch>();
    EMMER_UNROLL
    for (auto& tally : scratch.tallies) tally[team.rank()] = 0;

    Index const number = draw_ticket(team, &plan->tickets[pass], &scratch.ticket);
    auto const size = static_cast<int>(lesser<Index>(length - number * tile, tile));
    if ((sorting >> pass) % 2 == 0) {
      return copy_tile(team, source.from(number * tile), target.from(number * tile), size);
    }
    auto const place_in_portion = static_cast<int>(number - Index{portion} * portion_tiles);
    LookBack<radix> const look_back(statuses + team.rank(), place_in_portion,
                                    Kokkos::popcount(sorting & earlier) * portions + portion + 1);
    sort_tile(team, scratch, look_back, source.from(number * tile), target, size,
              place_in_portion == portion_tiles - 1);
  }

  template <class Team>
  KOKKOS_FORCEINLINE_FUNCTION void sort_tile(Team const& team, Scratch& scratch,
                                             LookBack<radix> const& look_back,
                                             Pairs<Key, Value> const& source,
                                             Pairs<Key, Value> const& target, int size,
                                             bool ends_portion) const {
    int const rank = team.rank();
    Key keys[per_thread];
    load(source.keys, rank, size, Ranking<Key, Order>::last_key(), keys);

    Digits digits;
    EMMER_UNROLL
    for (int i = 0; i < per_thread; ++i) digits.add(i, digit_of(keys[i]));
    Places places;
    rank_in_group(team, scratch.tallies[rank / group_threads], digits, places);
    team.barrier();

    // Turn the groups' tallies into the places where their keys start in the sorted tile.
    int count = 0;
    EMMER_UNROLL
    for (auto const& tally : scratch.tallies) count += tally[rank] >> group_threads;
    look_back.announce(count);
    int const start = sum_over_lower_ranks<threads>(team, count, scratch.wave_sums);
    std::uint32_t next = start;
    EMMER_UNROLL
    for (auto& tally : scratch.tallies) {
      std::uint32_t const in_group = tally[rank] >> group_threads;
      tally[rank] = next;
      next += in_group;
    }
    team.barrier();
    // Adding a zero that the assembler cannot foresee makes it unpack the digits again, where it
    // would keep each in a register of its own.
    EMMER_UNROLL
    for (std::uint32_t& word : digits.words) word += portion < 0 ? 1 : 0;

    EMMER_UNROLL
    for (int i = 0; i < per_thread; ++i) {
      places.add(i, scratch.tallies[rank / group_threads][digits[i]]);
    }
    team.barrier();
    offer(0, places, keys, scratch.keys);

    // The values arrive while the look-back waits, if the keys have left their registers.
    [[maybe_unused]] Carried carried[per_thread];
    constexpr bool loads_early = has_values<Value> && Exchange<Key>::rounds == 1;
    if constexpr (loads_early) load_carried(source.values, rank, size, carried);
    Index const output = plan->starts[portion % 2][pass][rank] + look_back.sum_before(count);
    if (ends_portion) plan->starts[(portion + 1) % 2][pass][rank] = output + count;
    scratch.shifts[rank] = output - start;

    digits = {};
    write_out(team, size, places, keys, scratch.keys, target.keys,
              [&](int i, Key key, Strided<Key> to) {
                digits.add(i, digit_of(key));
                to[scratch.shifts[digit_of(key)] + i * threads] = key;
              });
    if constexpr (has_values<Value>) {
      if constexpr (!loads_early) load_carried(source.values, rank, size, carried);
      team.barrier();
      offer(0, places, carried, scratch.carried);
      write_out(team, size, places, carried, scratch.carried, target.values,
                [&](int i, Carried const& element, Strided<Value> to) {
                  to[scratch.shifts[digits[i]] + i * threads] = value_of(element, source.values);
                });
    }
  }

  /// A small number for each of a thread's keys, several to a register.
  template <int Bits>
  struct Fields {
    static constexpr int per_word = 32 / Bits;
    std::uint32_t words[ceil_div(per_thread, per_word)] = {};

    KOKKOS_FORCEINLINE_FUNCTION void add(int i, std::uint32_t term) {
      words[i / per_word] = backend::opaque(words[i / per_word] + (term << (i % per_word * Bits)));
    }
    KOKKOS_FORCEINLINE_FUNCTION std::uint32_t operator[](int i) const {
      if constexpr (Bits == 8) return backend::byte_of(words[i / per_word], i % per_word);
      return (words[i / per_word] >> (i % per_word * Bits)) % (1U << Bits);
    }
  };
  using Places = Fields<16>;
  using Digits = Fields<digit_bits>;

  /// Counts each key's predecessors with the same digit in its group. The threads that share a
  /// digit find each other by adding their bits to its tally, which is cheaper than eight ballots.
  template <class Team>
  KOKKOS_FORCEINLINE_FUNCTION void rank_in_group(Team const& team, std::uint32_t* tallies,
                                                 Digits const& digits, Places& places) const {
    constexpr std::uint32_t one = 1U << group_threads;
    std::uint32_t const my_bit = 1U << (team.rank() % group_threads);
    EMMER_UNROLL
    for (int i = 0; i < per_thread; ++i) {
      std::uint32_t* const tally = tallies + digits[i];
      backend::add_in_scratch(tally, one + my_bit);
      team.wave_barrier();
      std::uint32_t const seen = *tally;
      team.wave_barrier();
      int const from_me_on = Kokkos::Experimental::popcount_builtin(seen & (one - my_bit));
      if (from_me_on == 1) *tally = seen & ~(one - 1);
      team.wave_barrier();
      places.add(i, (seen >> group_threads) - from_me_on);
    }
  }

  KOKKOS_FORCEINLINE_FUNCTION unsigned digit_of(Key key) const {
    return backend::byte_of(Coding<Key, Order>::of(key), pass);
  }

  /// Where a thread's key i lies in the unsorted tile.
  KOKKOS_FORCEINLINE_FUNCTION static int origin(int rank, int i) {
    return (rank / group_threads * per_thread + i) * group_threads + rank % group_threads;
  }

  template <class T, class Register>
  KOKKOS_FORCEINLINE_FUNCTION static void load(Strided<T> from, int rank, int size,
                                               Register const& padding,
                                               Register (&registers)[per_thread]) {
    if (size == tile && from.stride == 1) {
      T const* const mine = from.data + origin(rank, 0);
      EMMER_UNROLL
      for (int i = 0; i < per_thread; ++i) registers[i] = mine[i * group_threads];
    } else {
      EMMER_UNROLL
      for (int i = 0; i < per_thread; ++i) {
        Register const loaded = from[lesser(origin(rank, i), size - 1)];
        registers[i] = origin(rank, i) < size ? loaded : padding;
      }
    }
  }

  KOKKOS_FORCEINLINE_FUNCTION static void load_carried(Strided<Value> values, int rank, int size,
                                                       Carried (&carried)[per_thread]) {
    if constexpr (values_fit) {
      load(values, rank, size, Carried{}, carried);
    } else {
      EMMER_UNROLL
      for (int i = 0; i < per_thread; ++i) carried[i] = origin(rank, i);
    }
  }

  KOKKOS_FORCEINLINE_FUNCTION static Value const& value_of(Carried const& carried,
                                                           Strided<Value> values) {
    if constexpr (values_fit) {
      return carried;
    } else {
      return values[carried];
    }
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

  /// Once round 0 is offered, calls write(i, element, to.from(rank)) for each place i * threads +
  /// rank of the sorted tile. The usual case gets a loop with no bounds and a known stride.
  template <class Team, class T, class Target, class Write>
  KOKKOS_FORCEINLINE_FUNCTION static void write_out(Team const& team, int size,
                                                    Places const& places,
                                                    T const (&elements)[per_thread], T* exchange,
                                                    Strided<Target> to, Write const& write) {
    constexpr int steps = Exchange<T>::steps;
    T const* const mine = exchange + team.rank();
    EMMER_UNROLL
    for (int first = 0; first < per_thread; first += steps) {
      if (first > 0) {
        team.barrier();
        offer(first / steps, places, elements, exchange);
      }
      team.barrier();
      if (size == tile && to.stride == 1) {
        EMMER_UNROLL
        for (int i = 0; i < steps; ++i)
          write(first + i, mine[i * threads], {to.data + team.rank(), 1});
      } else {
        EMMER_UNROLL
        for (int i = 0; i < steps; ++i) {
          if ((first + i) * threads + team.rank() >= size) break;
          write(first + i, mine[i * threads], to.from(team.rank()));
        }
      }
    }
  }

  template <class Team>
  KOKKOS_FORCEINLINE_FUNCTION static void copy_tile(Team const& team,
                                                    Pairs<Key, Value> const& source,
                                                    Pairs<Key, Value> const& target, int size) {
    Key keys[per_thread];
    load(source.keys, team.rank(), size, Key{}, keys);
    EMMER_UNROLL
    for (int i = 0; i < per_thread; ++i) {
      if (origin(team.rank(), i) < size) target.keys[origin(team.rank(), i)] = keys[i];
    }
    if constexpr (has_values<Value>) {
      for (int i = team.rank(); i < size; i += threads) target.values[i] = source.values[i];
    }
  }
};

/// The tiles that one launch takes: as many as the status words can count, and fewer if their
/// memory would pass a sixteenth of the data's and half a MiB.
template <class Key, class Value, class Order>
Index radix_portion_tiles(Index length) {
  constexpr Index tile = DigitPass<Key, Value, Order>::tile;
  Index const budget = length * (Index{sizeof(Key)} + stored_bytes<Value>) / 16 + (1 << 19);
  return lesser(((Index{1} << LookBack<radix>::count_bits) - 1) / tile,
                budget / (radix * Index{sizeof(std::uint32_t)}));
}

template <class Order, class Space, class Key, class Value>
void radix_sort_gpu(Context<Space>& context, Pairs<Key, Value> const& pairs, Index length,
                    Index max_portion_tiles) {
  using Count = CountDigits<Key, Order>;
  using NetworkPass = DigitPass<Key, Value, Order>;
  Space const& space = context.space();
  Index const tiles = ceil_div(length, NetworkPass::tile);
  auto const portions = static_cast<int>(ceil_div(tiles, max_portion_tiles));
  auto const portion_tiles = static_cast<int>(ceil_div(tiles, portions));
  auto const [keys, values, statuses, plan] =
      workspace_arrays<Key, Value, std::uint32_t, RadixPlan<radix_passes<Key>>>(
          context, length, length, Index{portion_tiles} * radix, 1);

  launch_zeroing(space, "emmer::sort::radix_clear", plan);
  Index const counters = lesser(ceil_div(length, Count::tile),
                                backend::resident_threads(space) / (2 * Count::threads));
  launch_teams(space, "emmer::sort::radix_count", counters, Count::scratch_bytes,
               Count{pairs.keys, length, counters, plan, statuses, portion_tiles});
  for (int pass = 0; pass < radix_passes<Key>; ++pass) {
    for (int portion = 0; portion < portions; ++portion) {
      launch_teams(space, "emmer::sort::radix_pass",
                   lesser(tiles - Index{portion} * portion_tiles, portion_tiles),
                   sizeof(typename NetworkPass::Scratch),
                   NetworkPass{pairs,
                               {{keys}, {values}},
                               length,
                               plan,
                               statuses,
                               pass,
                               portion,
                               portions,
                               portion_tiles});
    }
  }
}

}  // namespace emmer::detail::inline EMMER_ISA::sorting
