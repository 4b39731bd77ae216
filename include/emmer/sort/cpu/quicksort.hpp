#pragma once

#include <algorithm>
#include <bit>
#include <cstdint>
#include <limits>
#include <utility>

#include "emmer/backend/compiler.hpp"
#include "emmer/sort/cpu/partition.hpp"
#include "emmer/sort/cpu/small_sort.hpp"

namespace emmer::detail::inline EMMER_ISA::sorting {

/// Whether the quicksort serves. Narrower keys take one or two passes of the radix sort.
template <Stability Ties, class Key, class Value, class Order>
inline constexpr bool suits_quicksort = ranks_suffice<Ties, Key, Value, Order> && sizeof(Key) >= 4;

/// A vector quicksort on one thread.
template <class Key, class Order>
struct Quicksort {
  using Small = SmallSort<Key, Order>;
  using Rank = SignedOfSize<sizeof(Key)>;
  static_assert(Small::max_length >= Partition<Key, Order>::min_length);

  /// Keys still to sort, and bounds on their ranks. The bounds show when all are equal.
  struct Piece {
    Key* keys;
    Index length;
    Rank least = std::numeric_limits<Rank>::min();
    Rank greatest = std::numeric_limits<Rank>::max();

    bool is_settled() const { return least == greatest || length < 2; }

    /// Its two sides, once the first `count` keys are those of a rank up to `limit`.
    std::pair<Piece, Piece> sides(Rank limit, Index count) const {
      return {{keys, count, least, limit}, {keys + count, length - count, limit + 1, greatest}};
    }
  };

  static void sort(Piece const& piece) {
    if (piece.length <= Small::max_length)
      return Small::sort(piece.keys, static_cast<int>(piece.length));
    sort(piece, 4 * std::bit_width(static_cast<std::uint64_t>(piece.length)));
  }

  /// `splits_left` bounds the time on keys that defeat the sampling.
  EMMER_NO_INLINE static void sort(Piece piece, int splits_left) {
    while (!piece.is_settled()) {
      if (piece.length <= Small::max_length) {
        return Small::sort(piece.keys, static_cast<int>(piece.length));
      }
      if (splits_left-- == 0) return heapsort(piece);
      // A longer piece repays a larger sample with a more even split.
      Rank const limit = piece.length < 4096 ? choose_limit<16>(piece) : choose_limit<64>(piece);
      auto const [front, back] =
          piece.sides(limit, Partition<Key, Order>::split(piece.keys, piece.length, limit));
      sort(front, splits_left);
      piece = back;
    }
  }

  /// The median of a sample, or one less where nothing could be above it. Each key of the sample
  /// comes from its own stretch, at a place that does not follow a period in the keys.
  template <int WantedSamples>
  EMMER_NO_INLINE static Rank choose_limit(Piece const& piece) {
    constexpr int samples = lesser(WantedSamples, Small::max_length);
    Key sample[samples];
    auto const stretch = static_cast<std::uint64_t>(piece.length / samples);
    auto jitter = static_cast<std::uint32_t>(piece.length);
    EMMER_UNROLL
    for (int i = 0; i < samples; ++i) {
      jitter += 0x9e3779b9;
      sample[i] = piece.keys[i * stretch + (jitter * lesser(stretch, 1ULL << 32) >> 32)];
    }
    Small::sort(sample, samples);
    return lesser(rank_at<Order>(sample + (samples - 1) / 2), piece.greatest - 1);
  }

  static void heapsort(Piece const& piece) {
    std::make_heap(piece.keys, piece.keys + piece.length, Order{});
    std::sort_heap(piece.keys, piece.keys + piece.length, Order{});
  }
};

}  // namespace emmer::detail::inline EMMER_ISA::sorting
