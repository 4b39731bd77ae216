#pragma once

// A stable sort for numbers that are nearly in order. It keeps a rising subsequence, *drops* the
// other keys, sorts those, and merges them back.
//
// A dropped key is *high* if it exceeds all that were kept before it, and else *low*. So among
// equal keys, the high ones came first, then the kept ones, and then the low ones.

#include <algorithm>
#include <array>
#include <span>

#include "emmer/backend/compiler.hpp"
#include "emmer/primitives/launch.hpp"
#include "emmer/primitives/sample.hpp"
#include "emmer/primitives/search.hpp"
#include "emmer/sort/arrays.hpp"
#include "emmer/sort/cpu/digits.hpp"

namespace emmer::detail::inline EMMER_ISA::sorting {

template <class Key, class Value, class Order>
struct DropMerge {
  using Data = DensePairs<Key, Value>;
  using Code = typename Coding<Key, Order>::Code;

  /// A worker's. It keeps codes from its floor up to the next one's.
  struct Share {
    Code floor;
    Index kept;
    Index highs;
    Index lows;
  };

  Data data;
  Data spare;    ///< Gets the kept keys.
  Data dropped;  ///< Has room for most_dropped(length).
  Index length;
  std::span<Share> shares;

  static Index most_dropped(Index length) { return length < (1 << 14) ? 0 : length / 11; }

  /// Returns false, with the data unchanged, if too much is out of order. sort(data, spare, length)
  /// is any stable sort.
  template <class Space, class Sort>
  bool try_to_sort(Space const& space, Sort const& sort) const {
    if (most_dropped(length) == 0 || !mostly_rises()) return false;
    shares[0].floor = 0;
    for (Index worker = 1; worker < workers(); ++worker)
      shares[worker].floor =
          greater(usual_code_from(items_of(worker).begin), shares[worker - 1].floor);
    launch_range(space, "emmer::sort::drop", workers(), [&](Index worker) { drop(worker); });
    if (std::ranges::any_of(shares, [](Share const& share) { return share.kept < 0; }))
      return false;

    Index const highs = sum_before(workers(), &Share::highs);
    Index const lows = sum_before(workers(), &Share::lows);
    launch_range(space, "emmer::sort::join_dropped", workers(),
                 [&](Index worker) { join_dropped(worker, highs); });
    sort(data, dropped, highs);
    sort(data.from(highs), dropped, lows);
    launch_shares(space, "emmer::sort::radix_copy", workers(), highs + lows,
                  [&](Range part, Index /*worker*/) {
                    dropped.from(part.begin).copy(data.from(part.begin), part.end - part.begin);
                  });
    launch_range(space, "emmer::sort::merge_dropped", workers(),
                 [&](Index worker) { merge(worker, highs, lows); });
    return true;
  }

 private:
  EMMER_HOST_INLINE static Code code_at(Data from, Index i) { return code_of<Order>(from.keys[i]); }

  Index workers() const { return std::ssize(shares); }
  Range items_of(Index worker) const { return even_share(length, workers(), worker); }
  Range room_of(Index worker) const { return even_share(most_dropped(length), workers(), worker); }

  Index sum_before(Index worker, Index Share::* count) const {
    Index sum = 0;
    for (Share const& share : shares.first(worker)) sum += share.*count;
    return sum;
  }

  bool mostly_rises() const {
    constexpr int samples = 128;
    int falls = 0;
    for (int sample = 0; sample < samples && falls <= samples / 6; ++sample) {
      Index const i = sample_place(sample, length - 16);
      falls += code_at(data, i) > code_at(data, i + 16) ? 1 : 0;
    }
    return falls <= samples / 6;
  }

  Code usual_code_from(Index first) const {
    std::array<Code, 9> codes{};
    for (Index i = 0; i < std::ssize(codes); ++i)
      codes[i] = code_at(data, lesser(first + i, length - 1));
    std::ranges::nth_element(codes, codes.begin() + 4);
    return codes[4];
  }

  /// A key that is too high must not be kept, or all up to it would be dropped. So it must not
  /// exceed two of the next three, nor what is usual after its block. High keys fill the worker's
  /// room from the front, and low ones from the back.
  void drop(Index worker) const {
    constexpr Index block = 2048;
    // Copies, so that the compiler knows that stores leave them alone.
    Data const from = data;
    Data const to = spare;
    Index const last_with_three = length - 4;
    Code const ceiling =
        worker + 1 < workers() ? shares[worker + 1].floor : Coding<Key, Order>::greatest;
    Range const items = items_of(worker);
    Range free = room_of(worker);
    Code last = shares[worker].floor;
    Index end = items.begin;
    shares[worker].kept = -1;
    for (Index first = items.begin; first < items.end; first += block) {
      Code const most = lesser(ceiling, usual_code_from(first + block));
      for (Index i = first; i < lesser(first + block, items.end); ++i) {
        Code const code = code_at(from, i);
        if (code == last ||
            (code > last && code <= lesser(most, median_after(from, lesser(i, last_with_three)))))
            [[likely]] {
          to.set(end++, from, i);
          last = code;
        } else {
          if (free.begin == free.end) return;
          dropped.set(code > last ? free.begin++ : --free.end, from, i);
        }
      }
    }
    shares[worker].kept = end - items.begin;
    shares[worker].highs = free.begin - room_of(worker).begin;
    shares[worker].lows = room_of(worker).end - free.end;
  }

  EMMER_HOST_INLINE static Code median_after(Data from, Index i) {
    Code const a = code_at(from, i + 1);
    Code const b = code_at(from, i + 2);
    return clamped(code_at(from, i + 3), lesser(a, b), greater(a, b));
  }

  /// Into the data, whose keys are all elsewhere by now: all high ones, and then all low ones.
  void join_dropped(Index worker, Index highs) const {
    Range const room = room_of(worker);
    data.from(sum_before(worker, &Share::highs))
        .copy(dropped.from(room.begin), shares[worker].highs);
    Data const lows = data.from(highs + sum_before(worker, &Share::lows));
    for (Index i = 0; i < shares[worker].lows; ++i) lows.set(i, dropped, room.end - 1 - i);
  }

  /// Where a worker's part of a sorted list begins. High keys go before kept ones that equal them.
  Index split(Range list, Index worker, bool are_high) const {
    if (worker == 0 || worker == workers()) return worker == 0 ? list.begin : list.end;
    Code const floor = shares[worker].floor;
    return first_where(list, [&](Index i) {
      return are_high ? code_at(dropped, i) > floor : code_at(dropped, i) >= floor;
    });
  }

  void merge(Index worker, Index all_highs, Index all_lows) const {
    Data const to = data;
    Data const from = spare;
    Data const aside = dropped;
    auto const part_of = [&](Range list, bool are_high) {
      return Range{split(list, worker, are_high), split(list, worker + 1, are_high)};
    };
    Range highs = part_of({0, all_highs}, true);
    Range lows = part_of({all_highs, all_highs + all_lows}, false);
    Range kept{items_of(worker).begin, items_of(worker).begin + shares[worker].kept};
    Index place = sum_before(worker, &Share::kept) + highs.begin + lows.begin - all_highs;
    while (highs.begin < highs.end || lows.begin < lows.end) {
      bool const is_high =
          lows.begin == lows.end ||
          (highs.begin < highs.end && code_at(aside, highs.begin) <= code_at(aside, lows.begin));
      Index const next = is_high ? highs.begin++ : lows.begin++;
      // No high key has the least code.
      Code const last_before = code_at(aside, next) - (is_high ? 1 : 0);
      while (kept.begin < kept.end && code_at(from, kept.begin) <= last_before)
        to.set(place++, from, kept.begin++);
      to.set(place++, aside, next);
    }
    to.from(place).copy(from.from(kept.begin), kept.end - kept.begin);
  }
};

}  // namespace emmer::detail::inline EMMER_ISA::sorting
