// sort, stable_sort, sort_by_key and argsort.

#include <array>
#include <emmer/sort.hpp>
#include <functional>
#include <numeric>

#include "support/kernels.hpp"
#include "support/random_run.hpp"
#include "support/sort_checks.hpp"

namespace test {
namespace {

/// Each test runs with the default settings, and with ones that send short inputs down the paths
/// for long ones: the radix and merge sorts on a GPU, and all threads on a CPU.
class Sort : public testing::TestWithParam<bool> {
 protected:
  void SetUp() override {
    if (!GetParam()) return;
    context.settings<emmer::SortSettings>().gpu_counting_length = 1;
    context.settings<emmer::SortSettings>().cpu_keys_per_thread = 1;
  }

  /// Also around the GPU's radix tile, and the longest array that it sorts by counting.
  static std::vector<Index> lengths() {
    std::vector<Index> all = lengths_up_to(14);
    for (Index const tile : {9216, emmer::SortSettings{}.gpu_counting_length}) {
      all.insert(all.end(), {tile - 1, tile, tile + 1});
    }
    all.push_back(140'001);
    return all;
  }

  emmer::Context<Space> context{Space{}};
};
INSTANTIATE_TEST_SUITE_P(Paths, Sort, testing::Bool(),
                         [](auto const& test) { return test.param ? "ForLong" : "ByDefault"; });

TEST_P(Sort, RunsTheKernelsForItsKeysAndLength) {
  // For plain keys, for pairs, and for a comparator.
  using Kernels = std::array<char const*, 3>;
  Kernels kernels{"sort::quicksort", "sort::radix_sort", "sort::merge_sort"};
  if (emmer::detail::backend::is_gpu<Space>) {
    kernels = GetParam() ? Kernels{"sort::radix_pass", "sort::radix_pass", "sort::merge_runs"}
                         : Kernels{"sort::network_in_tiles", "sort::count_in_tiles",
                                   "sort::count_across_tiles"};
  } else if (GetParam() && Space{}.concurrency() > 1) {
    kernels = Kernels{"sort::quicksort_pieces", "sort::radix_spread", "sort::merge_sort_shares"};
  }
  Index const length = GetParam() ? 100'000 : 2000;
  expect_kernels({kernels[0]},
                 [&] { check_sort(context, random_keys<unsigned>(length), emmer::ascending); });
  expect_kernels({kernels[1]}, [&] {
    check_sort_by_key<int>(context, random_keys<float>(length), emmer::descending);
  });
  expect_kernels({kernels[2]},
                 [&] { check_stable_sort(context, random_keys<int>(length), ByRemainder{1000}); });
}

TEST_P(Sort, MovesValuesThatAreRealsBitForBit) {
  auto const values = random_keys<double>(3000);  // With NaNs, and zeros of both signs.
  std::vector<int> keys(values.size());
  std::iota(keys.rbegin(), keys.rend(), 0);
  auto const moved = to_device(values);
  emmer::sort_by_key(context, to_device(keys), moved);
  EXPECT_TRUE(same_bits(to_host(moved), std::vector(values.rbegin(), values.rend())));
}

TEST_P(Sort, SortsEveryShortLength) {
  for (Index length = 0; length <= 600; ++length) {
    check_sort(context, random_keys<unsigned>(length), emmer::ascending);
    check_sort(context, random_keys<std::int64_t>(length), emmer::descending);
    check_sort_by_key<int>(context, random_keys<float>(length), emmer::descending);
    check_stable_sort(context, random_keys<int>(length), ByRemainder{10});
  }
}

TEST_P(Sort, SortsIntegersOfEachWidth) {
  for (Index const length : lengths()) {
    check_sort(context, random_keys<std::int8_t>(length), emmer::ascending);
    check_sort(context, random_keys<std::uint16_t>(length), emmer::descending);
    check_sort(context, random_keys<unsigned>(length), emmer::ascending);
    check_sort(context, random_keys<std::int64_t>(length), emmer::descending);
  }
}

TEST_P(Sort, PutsNaNsLastInBothOrders) {
  for (Index const length : lengths()) {
    check_sort(context, random_keys<float>(length), emmer::descending);
    check_sort(context, random_keys<double>(length), emmer::ascending);
  }
}

TEST_P(Sort, LeavesZerosAndNaNsOfBothSignsInOrderWhenStable) {
  for (Index const length : lengths()) {
    check_stable_sort(context, random_keys<float>(length), emmer::ascending);
    check_stable_sort(context, random_keys<double>(length), emmer::descending);
  }
}

/// In [low, high], with both ends, repeats, and where they fit, zeros and subnormals of both signs.
template <class Real>
std::vector<Real> even_reals(Index length, Real low, Real high) {
  Real const tiny = std::numeric_limits<Real>::denorm_min();
  Real const special[] = {low, high, Real{0}, -Real{0}, tiny, -tiny};
  std::mt19937_64 engine(length);
  std::vector<Real> keys(length);
  for (Real& key : keys) {
    Real const share = static_cast<Real>(engine() % 50'000) / 50'000;
    key = engine() % 16 == 0 ? special[engine() % 6] : low * (1 - share) + high * share;
    key = std::clamp(key, low, high);
  }
  return keys;
}

template <class Real, class Check>
void for_ranges_of_every_size(Index length, Check const& check) {
  using Limits = std::numeric_limits<Real>;
  // Around the sizes between which a CPU cuts the range into equal stretches.
  for (Real const unit : {Real{1}, Limits::min(), Limits::min() * 0x1p30F, Limits::min() * 0x1p32F,
                          Limits::max() * 0x1p-33F, Limits::max()}) {
    for (auto const& [low, high] :
         {std::pair(-1.F, 1.F), {0, 1}, {-1, -0.2F}, {0.5F, 1}, {0.001F, 1}}) {
      check(even_reals<Real>(length, low * unit, high * unit));
    }
  }
}

TEST_P(Sort, IsStableOnEvenlySpreadRealsOfAnyRange) {
  auto const check_floats = [&](std::vector<float> const& keys) {
    check_sort_by_key<int>(context, keys, emmer::descending);
  };
  auto const check_doubles = [&](std::vector<double> const& keys) {
    check_stable_sort(context, keys, emmer::descending);
  };
  for (Index const length : {65, 3000}) {
    for_ranges_of_every_size<float>(length, check_floats);
    for_ranges_of_every_size<double>(length, check_doubles);
  }
  for (Index const length : {30'000, 140'001})
    check_stable_sort(context, even_reals<float>(length, 0.001F, 2), emmer::ascending);
}

TEST_P(Sort, KeepsValuesOfAnySizeWithTheirKeys) {
  for (Index const length : lengths()) {
    check_sort_by_key<int>(context, random_keys<float>(length), emmer::descending);
    check_sort_by_key<std::uint16_t>(context, random_keys<std::uint64_t>(length), emmer::ascending);
    check_sort_by_key<Record<2>>(context, random_keys<std::uint8_t>(length), emmer::ascending);
    check_sort_by_key<Record<7>>(context, random_keys<int>(length), emmer::ascending);
  }
}

TEST_P(Sort, FollowsTheUsersOrderOnKeysOfAnySize) {
  for (Index const length : lengths()) {
    check_sort(context, random_keys<int>(length), ByRemainder{1000});
    check_stable_sort(context, random_keys<int>(length), ByRemainder{1000});
    check_sort_by_key<int>(context, random_keys<Record<3>>(length), ByRemainder{7});
    if (length < 20'000)
      check_stable_sort(context, random_keys<Record<25>>(length), ByRemainder{50});
  }
}

TEST_P(Sort, SortsEveryPattern) {
  for (Pattern const pattern : patterns) {
    for (Index const length : {300, 5000, 150'000}) {
      SCOPED_TRACE("pattern " + std::to_string(static_cast<int>(pattern)));
      check_sort(context, keys_in<unsigned>(pattern, length), emmer::ascending);
      check_sort(context, keys_in<double>(pattern, length), emmer::ascending);
      check_sort_by_key<std::uint16_t>(context, keys_in<std::uint64_t>(pattern, length),
                                       emmer::ascending);
      check_stable_sort(context, keys_in<int>(pattern, length), ByRemainder{1 << 30});
    }
  }
}

TEST_P(Sort, SortsKeysThatDifferInAnyChoiceOfBytes) {
  for (unsigned bytes = 0; bytes < 16; ++bytes) {
    auto keys = random_keys<unsigned>(20'000);
    unsigned const varying = (bytes * 0x204081U & 0x01010101U) * 0xffU;
    for (unsigned& key : keys) key = (key & varying) | (0x5a5a5a5aU & ~varying);
    check_sort(context, keys, emmer::ascending);
    check_sort_by_key<Record<7>>(context, std::vector<int>(keys.begin(), keys.end()),
                                 emmer::ascending);
  }
}

TEST_P(Sort, TakesStridedAndUnalignedViews) {
  for (Index const length : {5, 1000, 70'001}) {
    check_sort(context, random_keys<unsigned>(length), emmer::ascending, {.start = 1});
    check_sort(context, random_keys<unsigned>(length), emmer::ascending, {.start = 2, .stride = 3});
    check_sort_by_key<int>(context, random_keys<float>(length), emmer::descending, {.start = 3},
                           {.stride = 2});
    check_sort_by_key<int>(context, random_keys<Record<3>>(length), ByRemainder{7}, {.stride = 2},
                           {.stride = 3});
  }
}

TEST_P(Sort, SurvivesARandomRun) {
  run_randomly([&](Draw& draw) {
    Index const length = draw.size(1'000'000);
    Pattern const pattern = draw.one_of(patterns);
    Placement const keys = draw.placement();
    Placement const values = draw.placement();
    switch (draw.below(10)) {
      case 0:
        check_sort(context, random_keys<std::int8_t>(length), emmer::ascending, keys);
        break;
      case 1:
        check_sort(context, keys_in<std::uint16_t>(pattern, length), emmer::descending, keys);
        break;
      case 2:
        check_sort(context, keys_in<unsigned>(pattern, length), emmer::ascending, keys);
        break;
      case 3:
        check_sort(context, keys_in<std::int64_t>(pattern, length), emmer::descending, keys);
        break;
      case 4:
        check_sort(context, keys_in<float>(pattern, length), emmer::descending, keys);
        break;
      case 5:
        check_stable_sort(context, keys_in<double>(pattern, length), emmer::descending, keys);
        break;
      case 6:
        check_stable_sort(context, keys_in<int>(pattern, length), ByRemainder{1000}, keys);
        break;
      case 7:
        check_sort_by_key<int>(context, keys_in<float>(pattern, length), emmer::descending, keys,
                               values);
        break;
      case 8:
        check_sort_by_key<Record<7>>(context, keys_in<int>(pattern, length), emmer::ascending, keys,
                                     values);
        break;
      default:
        check_sort_by_key<int>(context, keys_in<Record<3>>(pattern, length), ByRemainder{7}, keys,
                               values);
    }
  });
}

TEST_P(Sort, TakesTheStandardOrders) {
  check_sort(context, random_keys<unsigned>(5000), std::less<>{});
  check_sort(context, random_keys<std::int64_t>(5000), std::greater<>{});
  using emmer::detail::sorting::KnownOrder;
  static_assert(std::same_as<KnownOrder<float, std::ranges::less>, emmer::Ascending>);
  static_assert(std::same_as<KnownOrder<int, std::ranges::greater>, emmer::Descending>);
  static_assert(std::same_as<KnownOrder<long double, std::less<long double>>, emmer::Ascending>);
}

TEST_P(Sort, FindsTheStableOrderWithoutTouchingTheKeys) {
  for (Index const length : {0, 1, 2, 1000, 70'001}) {
    SortCase const reference(random_keys<float>(length), emmer::descending);
    Guarded<float> const keys(reference.keys, {.stride = 2}, 1);
    Guarded<int> const indices(std::vector<int>(length, -1), {.stride = 3}, -2);
    emmer::argsort(context, decltype(keys.view())::const_type(keys.view()), indices.view(),
                   emmer::descending);
    reference.expect_values(indices.elements());
    EXPECT_TRUE(same_bits(keys.elements(), reference.keys));
  }
}

struct Empty {};

struct alignas(256) Aligned {
  KOKKOS_FUNCTION explicit Aligned(Index from = 0) : number(from) {}
  KOKKOS_FUNCTION bool operator<(Aligned const& other) const { return number < other.number; }
  Index number;
};

TEST_P(Sort, TakesUnusualTypes) {
  constexpr Index length = 2000;
  Array<bool> const flags("flags", length);
  Kokkos::deep_copy(Kokkos::subview(flags, Kokkos::pair(0, 700)), true);
  emmer::sort_by_key(context, flags, Array<Empty>("empty", length));
  auto const sorted_flags = to_host(flags);
  EXPECT_EQ(std::ranges::count(sorted_flags, true), 700);
  EXPECT_EQ(std::ranges::find(sorted_flags, true) - sorted_flags.begin(), length - 700);

  Array<char> const room("room", (length + 1) * sizeof(Aligned));
  Array<Aligned> const keys(emmer::detail::aligned_for<Aligned>(room.data()), length);
  std::vector<Aligned> on_host = keys_in<Aligned>(Pattern::reversed, length);
  Kokkos::deep_copy(keys, emmer::view(on_host));
  emmer::sort(context, keys);
  Kokkos::deep_copy(emmer::view(on_host), keys);
  for (Index i = 0; i < length; ++i) ASSERT_EQ(on_host[i].number, i + 1);
}

TEST(LongSort, CountsBytesInSeveralPortions) {
  auto keys = random_keys<std::int8_t>(9'000'001);
  auto const on_device = to_device(keys);
  emmer::sort(Space{}, on_device);
  std::sort(keys.begin(), keys.end());
  EXPECT_TRUE(to_host(on_device) == keys);
}

TEST(Quicksort, TurnsToAHeapsortWhenItsSplitsRunOut) {
  auto const input = random_keys<float>(5000);
  auto keys = input;
  emmer::detail::sorting::Quicksort<float, emmer::Descending>::sort({keys.data(), 5000}, 2);
  expect_sorted_permutation(keys, input, emmer::descending);
}

TEST(SortArguments, AreRefusedBeforeAnythingIsWritten) {
  emmer::Context context{Space{}};
  auto const keys = to_device<int>({3, 2, 1});
  Array<int> const four("four", 4);
  ByRemainder const order{100};
  EXPECT_EQ(message_of([&] { emmer::sort_by_key(context, keys, four, order); }),
            "emmer::sort_by_key: there are 3 keys but 4 values");
  EXPECT_EQ(message_of([&] { emmer::argsort(context, keys, four, order); }),
            "emmer::argsort: there are 3 keys but 4 indices");
  EXPECT_TRUE(
      contains(message_of([&] { emmer::sort_by_key(context, keys, keys, order); }), "overlap"));
  EXPECT_TRUE(contains(message_of([&] { emmer::argsort(context, keys, keys, order); }), "overlap"));
  Array<int> const too_many(keys.data(), (std::size_t{1} << 31) + 1);
  EXPECT_TRUE(
      contains(message_of([&] { emmer::argsort(context, too_many, too_many, order); }),
               "2147483649 keys, but the greatest index that the type can hold is 2147483647"));
  context.settings<emmer::SortSettings>().cpu_keys_per_thread = 0;
  EXPECT_TRUE(contains(message_of([&] { emmer::sort(context, keys, order); }),
                       "emmer::sort: SortSettings::cpu_keys_per_thread is 0"));
  EXPECT_EQ(to_host(keys), (std::vector<int>{3, 2, 1}));
}

TEST(Orders, PutNaNsLastWhenCalledDirectly) {
  auto const nan = not_a_number<double>();
  EXPECT_TRUE(emmer::ascending(1.0, nan) && emmer::descending(1.0, nan));
  EXPECT_FALSE(emmer::ascending(nan, 1.0) || emmer::descending(nan, 1.0) ||
               emmer::ascending(nan, nan));
  using Half = Kokkos::Experimental::half_t;
  EXPECT_TRUE(emmer::descending(static_cast<Half>(1.0), static_cast<Half>(nan)));
#if defined(__aarch64__) && !defined(__NVCC__)
  EXPECT_TRUE(emmer::ascending(static_cast<__fp16>(1.0), static_cast<__fp16>(nan)));
#elif defined(__FLT16_MAX__) && !defined(__NVCC__)
  EXPECT_TRUE(emmer::ascending(static_cast<_Float16>(1.0), static_cast<_Float16>(nan)));
#endif
  EXPECT_FALSE(emmer::ascending(-0.0, 0.0) || emmer::descending(0.0, -0.0));
}

}  // namespace
}  // namespace test
