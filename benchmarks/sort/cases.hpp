#pragma once

// What the parts of the sorting suite share: their inputs, and the check of their outputs.

#include <Kokkos_Core.hpp>
#include <cstdint>
#include <emmer/backend/runtime.hpp>
#include <emmer/sort.hpp>
#include <string>
#include <vector>

#include "../data.hpp"
#include "../harness.hpp"

// hipCUB is rocPRIM behind CUB's interface.
#if defined(EMMER_WITH_CUB)
#define GPU_SORT_NAME "cub"
#elif defined(EMMER_WITH_HIPCUB)
#include <hipcub/config.hpp>
namespace cub = hipcub;
#define GPU_SORT_NAME "hipcub"
#endif

namespace bench {

void add_array_cases(Options const& options);
void add_segment_cases(Options const& options);
void add_team_cases(Options const& options);
void add_bitonic_cases(Options const& options);
void add_chunk_cases(Options const& options);

inline std::vector<Index> sizes_or(Options const& options, std::vector<Index> const& usual) {
  return options.sizes.empty() ? usual : options.sizes;
}

enum class Pattern {
  uniform,
  under_2_24,
  equal,
  few,
  sorted,
  reversed,
  organ_pipe,
  bunched,
  cells,
  cells_nearly_in_order,
  species,
  galaxy,
  galaxy_nearly_in_order,
  one_clump,
  small_clumps
};

inline std::string name_of(Pattern pattern) {
  char const* const names[] = {
      "uniform",  "under_2^24", "equal",           "few",       "sorted",
      "reversed", "organ_pipe", "bunched",         "18_bits",   "18_bits_nearly_in_order",
      "2_bits",   "plummer",    "nearly_in_order", "one_clump", "small_clumps"};
  return names[static_cast<int>(pattern)];
}

template <class Key>
std::string type_name() {
  return (std::is_integral_v<Key> ? "u" : "f") + std::to_string(8 * sizeof(Key));
}

/// At random, or rising with the item but for one in twenty.
KOKKOS_INLINE_FUNCTION Index cell_of(Index item, Index seed, Index items, Index cells,
                                     bool is_nearly_in_order) {
  std::uint64_t const bits = random_bits(seed);
  if (is_nearly_in_order && bits % 20 != 0) return item * cells / items;
  return static_cast<Index>((bits >> 8U) % cells);
}

/// The 63-bit Morton key of a star of a Plummer sphere, which is cut off at 99.9% of its mass.
KOKKOS_INLINE_FUNCTION std::uint64_t plummer_key(Index seed) {
  auto const radius_of = [](double mass) {
    return 1 / Kokkos::sqrt(Kokkos::pow(mass, -2.0 / 3) - 1);
  };
  auto const uniform = [=](int draw) {
    return (static_cast<double>(random_bits(3 * seed + draw) >> 12U) + 0.5) * 0x1p-52;
  };
  double const radius = radius_of(0.999 * uniform(0)) / radius_of(0.999);
  double const height = 2 * uniform(1) - 1;
  double const angle = 2 * Kokkos::numbers::pi * uniform(2);
  double const across = Kokkos::sqrt(1 - height * height);
  double const direction[] = {across * Kokkos::cos(angle), across * Kokkos::sin(angle), height};
  std::uint64_t key = 0;
  for (int axis = 0; axis < 3; ++axis) {
    auto const place = static_cast<std::uint64_t>((radius * direction[axis] + 1) * 0x1p20);
    for (int bit = 0; bit < 21; ++bit) key |= (place >> bit) % 2 << (3 * bit + axis);
  }
  return key;
}

/// Makes, or makes again, any key of an input.
template <class Key>
struct Input {
  Index length;
  Pattern pattern = Pattern::uniform;
  Index draw = 0;  ///< Each gives other random keys.

  KOKKOS_FUNCTION Key operator()(Index i) const {
    Index const seed = i + draw * length;
    std::uint64_t const bits = random_bits(seed);
    switch (pattern) {
      case Pattern::uniform:
        return uniform(seed);
      case Pattern::under_2_24:
        return static_cast<Key>(bits >> 40U);
      case Pattern::equal:
        return random_value<Key>(0);
      case Pattern::few:
        return random_value<Key>(bits % 8);
      case Pattern::sorted:
        return static_cast<Key>(i);
      case Pattern::reversed:
        return static_cast<Key>(length - i);
      case Pattern::organ_pipe:
        return static_cast<Key>(i < length / 2 ? i : length - i);
      case Pattern::cells:
      case Pattern::cells_nearly_in_order:
        return static_cast<Key>(cell_of(i, seed, length, 1 << 18, pattern != Pattern::cells));
      case Pattern::species:
        return static_cast<Key>(bits % 4);
      case Pattern::galaxy:
        return static_cast<Key>(plummer_key(seed));
      case Pattern::galaxy_nearly_in_order:
        return static_cast<Key>(cell_of(i, seed, length, Index{1} << 32, true) << 31 | bits >> 33U);
      case Pattern::one_clump:
        return static_cast<Key>(bits % 1000 == 0 ? bits >> 30U : bits);
      case Pattern::small_clumps:  // Of about 700 keys.
        return static_cast<Key>(
            bits % 100 == 0 ? random_bits((bits >> 8U) % (length / 70'000 + 1)) ^ bits >> 30U
                            : bits);
      default:
        return bits % 100 == 0 ? uniform(seed) : static_cast<Key>(bits >> 54U);
    }
  }

  /// The lowest that may vary. A peer is told them.
  int bits() const {
    if (pattern == Pattern::cells || pattern == Pattern::cells_nearly_in_order) return 18;
    if (pattern == Pattern::species) return 2;
    return pattern == Pattern::galaxy || pattern == Pattern::galaxy_nearly_in_order
               ? 63
               : 8 * sizeof(Key);
  }

  /// A real number has all of its digits, so that no pass of a radix sort is idle.
  KOKKOS_FUNCTION static Key uniform(Index i) {
    if constexpr (std::is_integral_v<Key>) {
      return random_value<Key>(i);
    } else {
      return static_cast<Key>(static_cast<double>(random_value<std::int64_t>(i)) * 0x1p-63);
    }
  }
};

/// Each value, if there are any, is its key's first index.
template <class Key>
struct SortData {
  Input<Key> input;
  Key* keys;
  std::uint32_t* values = nullptr;

  KOKKOS_FUNCTION void operator()(Index i) const {
    keys[i] = input(i);
    if (values != nullptr) values[i] = static_cast<std::uint32_t>(i);
  }

  template <class On = Space>
  void fill() const {
    Kokkos::parallel_for("fill", Kokkos::RangePolicy<On, Kokkos::IndexType<Index>>(0, input.length),
                         *this);
  }

  /// Fills it with its input at first, and then with new draws: a CPU would learn the branches that
  /// a few thousand repeated keys take.
  std::function<void()> refill() const {
    return [next = *this]() mutable {
      next.fill();
      ++next.input.draw;
    };
  }

  Work work() const {
    auto const count = static_cast<double>(input.length);
    return {.bytes = 2 * count * (sizeof(Key) + (values != nullptr ? 4 : 0)), .keys = count};
  }
};

/// Sequences that each start at a multiple of `length`.
struct EvenStarts {
  Index length;
  KOKKOS_FUNCTION Index operator()(Index i) const { return i - i % length; }
};

/// Sums a hash that is 0 if each sequence is sorted, stably, and has the keys that it started with.
template <class Key, class Starts>
struct SumFaults {
  SortData<Key> data;
  Starts start_of;

  KOKKOS_FUNCTION void operator()(Index i, std::uint64_t& sum) const {
    auto const hash = [&](Key key) {
      return random_bits(random_bits(start_of(i)) +
                         Kokkos::bit_cast<emmer::detail::UnsignedOfSize<sizeof(Key)>>(key));
    };
    Key const key = data.keys[i];
    bool const follows = start_of(i) < i;
    bool wrong = follows && key < data.keys[i - 1];
    if (data.values != nullptr) {
      wrong = wrong || key != data.input(data.values[i]) ||
              (follows && key == data.keys[i - 1] && data.values[i] <= data.values[i - 1]);
    }
    sum += hash(key) - hash(data.input(i)) + (wrong ? 1 : 0);
  }
};

template <class On = Space, class Key, class Starts>
bool is_sorted(SortData<Key> const& data, Starts const& starts) {
  std::uint64_t faults = 0;
  Kokkos::parallel_reduce("check",
                          Kokkos::RangePolicy<On, Kokkos::IndexType<Index>>(0, data.input.length),
                          SumFaults<Key, Starts>{data, starts}, faults);
  return faults == 0;
}

/// An input's arrays, in the execution space's memory.
template <class Key>
struct Resident {
  Array<Key> keys;
  Array<std::uint32_t> values;
  SortData<Key> data;

  explicit Resident(Input<Key> input, bool with_values = false)
      : keys("keys", input.length),
        values("values", with_values ? input.length : 0),
        data{input, keys.data(), with_values ? values.data() : nullptr} {}

  /// For a sort of the whole array, in place.
  double measure(State& state, std::function<void()> const& run) const {
    return bench::measure(
        state, data.work(),
        {run, [&] { return is_sorted(data, EvenStarts{data.input.length}); }, data.refill()});
  }
};

#ifdef GPU_SORT_NAME
/// Makes one of CUB's calls, call(storage, bytes, stream), with storage that is ready beforehand.
template <class Call>
std::function<void()> with_storage(Call const& call) {
  auto const stream = emmer::detail::backend::stream_of(Space{});
  std::size_t bytes = 0;
  check_status(call(nullptr, bytes, stream));
  Array<char> const storage("storage", bytes);
  return [=]() mutable { check_status(call(storage.data(), bytes, stream)); };
}
#endif

}  // namespace bench
