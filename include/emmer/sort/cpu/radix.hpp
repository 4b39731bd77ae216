#pragma once

// A stable radix sort on a CPU, from the highest digit down. Each step spreads the range that its
// keys really span over the buckets, so a few steps reach short buckets, however wide or
// bunched the keys are.

#include <algorithm>
#include <bit>
#include <cstdint>
#include <span>
#include <type_traits>
#include <utility>

#include "emmer/backend/compiler.hpp"
#include "emmer/backend/prefetch.hpp"
#include "emmer/backend/simd/vector.hpp"
#include "emmer/primitives/launch.hpp"
#include "emmer/sort/arrays.hpp"
#include "emmer/sort/cpu/digits.hpp"
#include "emmer/sort/cpu/up_to_four.hpp"

namespace emmer::detail::inline EMMER_ISA::sorting {

template <class Key, class Value, class Order>
class RadixSort {
  using Data = DensePairs<Key, Value>;
  using Bounds = CodeBounds<Key, Order>;

  /// More streams of stores than this outrun the caches and the TLB.
  static constexpr int memory_bits = 8;
  static constexpr int cache_bits = 11;
  static constexpr Index cache_length = 1 << 16;

  using Lane = SignedOfSize<greater(sizeof(Key), 4)>;
  static constexpr auto lane_sign = std::make_unsigned_t<Lane>{1} << (8 * sizeof(Lane) - 1);
  static constexpr int lanes = simd::native_lanes<Lane>;
  using Lanes = simd::Vector<Lane, lanes>;
  static constexpr int few = clamped(8 * lanes, 32, 64);

 public:
  /// What each worker needs of the workspace.
  struct Histogram {
    Bounds bounds;
    Index places[max_buckets(memory_bits)];
  };

  /// Sorts `data`, and overwrites `spare`.
  EMMER_HOST_INLINE static void sort(Data data, Data spare, Index length) {
    if (length <= 4) return sort_up_to_four(data, data, length, Order{});
    if (length <= few) return sort_bucket(data, spare, length, false);
    with_first_digit(data.keys, length, Bounds::of(data.keys, length), bits_for(length),
                     [&](auto digit) { sort_by(digit, data, spare, length, false); });
  }

  /// The same with a worker for each histogram.
  template <class Space>
  static void sort(Space const& space, std::span<Histogram> histograms, Data data, Data spare,
                   Index length) {
    Crew<Space> const crew{space, histograms};
    with_first_digit(data.keys, length, crew.bounds_of(data, length), memory_bits,
                     [&](auto digit) { crew.sort_by(digit, data, spare, length, false); });
  }

 private:
  /// All workers spread the keys. A bucket too long for one worker gets the same treatment.
  template <class Space>
  struct Crew {
    Space const& space;
    std::span<Histogram> histograms;

    template <class Work>
    void on_each_share(char const* label, Index length, Work const& work) const {
      launch_range(space, label, std::ssize(histograms), [&](Index worker) {
        auto const [begin, end] = even_share(length, std::ssize(histograms), worker);
        work(histograms[worker], begin, end - begin);
      });
    }

    void copy(Data to, Data from, Index length) const {
      on_each_share("emmer::sort::radix_copy", length, [&](Histogram&, Index first, Index count) {
        to.from(first).copy(from.from(first), count);
      });
    }

    Bounds bounds_of(Data data, Index length) const {
      on_each_share("emmer::sort::radix_bounds", length,
                    [&](Histogram& histogram, Index first, Index count) {
                      histogram.bounds = Bounds::of(data.keys + first, count);
                    });
      Bounds bounds;
      for (Histogram const& histogram : histograms) bounds.include(histogram.bounds);
      return bounds;
    }

    template <class Digit>
    void sort_by(Digit digit, Data data, Data spare, Index length, bool into_spare) const {
      if (digit.buckets == 1) return into_spare ? copy(spare, data, length) : void();
      on_each_share("emmer::sort::radix_count", length,
                    [&](Histogram& histogram, Index first, Index count) {
                      count_digits(digit, data.keys + first, count, histogram.places);
                    });
      Range buckets[max_buckets(memory_bits)];
      Index place = 0;
      for (int bucket = 0; bucket < digit.buckets; ++bucket) {
        buckets[bucket].begin = place;
        for (Histogram& histogram : histograms)
          place += std::exchange(histogram.places[bucket], place);
        buckets[bucket].end = place;
      }
      on_each_share("emmer::sort::radix_spread", length,
                    [&](Histogram& histogram, Index first, Index count) {
                      spread(digit, data.from(first), count, spare, histogram.places);
                    });
      if (digit.is_last()) return into_spare ? void() : copy(data, spare, length);
      sort_buckets(std::span(buckets, digit.buckets), spare, data, !into_spare);
    }

    void sort_buckets(std::span<Range> buckets, Data data, Data spare, bool into_spare) const {
      Index const workers = std::ssize(histograms);
      Index const long_bucket = greater(buckets.back().end / (2 * workers), cache_length);
      auto const length_of = [](Range range) { return range.end - range.begin; };
      std::ranges::sort(buckets, std::greater{}, length_of);
      for (; !buckets.empty() && length_of(buckets[0]) > long_bucket;
           buckets = buckets.subspan(1)) {
        Data const keys = data.from(buckets[0].begin);
        Index const length = length_of(buckets[0]);
        sort_by(CodeDigit<Key, Order>(bounds_of(keys, length), memory_bits), keys,
                spare.from(buckets[0].begin), length, into_spare);
      }
      launch_tasks(space, "emmer::sort::radix_buckets", workers, std::ssize(buckets),
                   [&](Index i, Index /*worker*/) {
                     sort_bucket(data.from(buckets[i].begin), spare.from(buckets[i].begin),
                                 length_of(buckets[i]), into_spare);
                   });
    }
  };

  /// Sorts `data` into itself, or into `spare`. Either way both are overwritten.
  EMMER_NO_INLINE static void sort_bucket(Data data, Data spare, Index length, bool into_spare) {
    if (length <= few) return sort_few(data, spare, static_cast<int>(length), into_spare);
    sort_by(CodeDigit<Key, Order>(Bounds::of(data.keys, length), bits_for(length)), data, spare,
            length, into_spare);
  }

  template <class Digit>
  static void sort_by(Digit digit, Data data, Data spare, Index length, bool into_spare) {
    if (digit.buckets == 1) return into_spare ? spare.copy(data, length) : void();
    if (length <= UINT32_MAX)
      return spread_and_sort<std::uint32_t>(digit, data, spare, length, into_spare);
    spread_and_sort<Index>(digit, data, spare, length, into_spare);
  }

  /// Steps of equal width, which end with buckets of `few` / 4 keys or fewer on average.
  static int bits_for(Index length) {
    if (length > cache_length) return memory_bits;
    auto const bits =
        static_cast<int>(std::bit_width(static_cast<std::uint64_t>(length / (few / 4))));
    return static_cast<int>(ceil_div(bits, ceil_div(bits, cache_bits)));
  }

  template <class Count, class Digit>
  EMMER_NO_INLINE static void spread_and_sort(Digit digit, Data data, Data spare, Index length,
                                              bool into_spare) {
    Count places[max_buckets(sizeof(Count) == 4 ? cache_bits : memory_bits)];
    count_digits(digit, data.keys, length, places);
    Count place = 0;
    for (Count& count : std::span(places, digit.buckets)) place += std::exchange(count, place);
    spread(digit, data, length, spare, places);
    if (digit.is_last()) return into_spare ? void() : data.copy(spare, length);

    Index begin = 0;
    for (Index const end : std::span(places, digit.buckets)) {
      if (end > begin) sort_bucket(spare.from(begin), data.from(begin), end - begin, !into_spare);
      begin = end;
    }
  }

  template <class Digit, class Count>
  static void count_digits(Digit const digit, Key const* keys, Index length, Count* counts) {
    std::fill_n(counts, digit.buckets, 0);
    for (Index i = 0; i < length; ++i) ++counts[digit(keys[i])];
  }

  /// Leaves each place at the end of its bucket.
  template <class Digit, class Count>
  static void spread(Digit const digit, Data source, Index length, Data target, Count* places) {
    if (length < 8192) {
      for (Index i = 0; i < length; ++i) target.set(places[digit(source.keys[i])]++, source, i);
      return;
    }
    // Past the L1 cache, there are too many streams of stores for the hardware to prefetch.
    for (Index i = 0; i < length; ++i) {
      Index const place = places[digit(source.keys[i])]++;
      target.set(place, source, i);
      backend::prefetch(target.keys + place, backend::cache_line_bytes);
      if constexpr (has_values<Value>)
        backend::prefetch(&target.values[place], backend::cache_line_bytes);
    }
  }

  /// Counts each key's predecessors, for a vector of keys at a time and with no branch on them.
  EMMER_HOST_INLINE static void sort_few(Data data, Data spare, int length, bool into_spare) {
    if (!into_spare) {
      for (int i = 0; i < length; ++i) spare.set(i, data, i);
      std::swap(data, spare);
    }
    Lane ranks[few];
    Lane places[few];
    simd::store(ranks + greater(length - 1, 0) / lanes * lanes, Lanes{});
    for (int i = 0; i < length; ++i)
      ranks[i] = static_cast<Lane>(code_of<Order>(data.keys[i]) ^ lane_sign);
    for (int first = 0; first < length; first += lanes) {
      auto const mine = simd::load<Lanes>(ranks + first);
      auto later = simd::generate<Lanes>([&](int lane) { return Lane{first + lane}; });
      Lanes count{};
      for (int other = 0; other < length; ++other, later -= 1) {
        auto const precedes = (ranks[other] < mine) | ((ranks[other] == mine) & (later > 0));
        count -= precedes ? Lanes{} - 1 : Lanes{};  // That is a comparison's own result.
      }
      simd::store(places + first, count);
    }
    for (int i = 0; i < length; ++i) spare.set(places[i], data, i);
  }
};

}  // namespace emmer::detail::inline EMMER_ISA::sorting
