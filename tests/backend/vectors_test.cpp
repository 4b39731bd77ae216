// The CPU's vectors against scalar loops. It needs only Kokkos's headers, so that CI can also build
// it for a CPU that it must emulate.

#include <gtest/gtest.h>
#include <sys/mman.h>
#include <unistd.h>

#include <algorithm>
#include <emmer/backend/simd/compress.hpp>
#include <emmer/backend/simd/partial.hpp>
#include <emmer/backend/simd/pick.hpp>
#include <emmer/backend/simd/transpose.hpp>
#include <emmer/backend/simd/vector.hpp>
#include <limits>
#include <numeric>
#include <random>
#include <vector>

namespace test {
namespace {

namespace simd = emmer::detail::simd;
using simd::lanes_of;
using simd::Vector;

template <class V>
auto to_lanes(V const& vector) {
  std::vector<simd::LaneOf<V>> lanes(lanes_of<V>);
  simd::store(lanes.data(), vector);
  return lanes;
}

/// element(0), element(1), ...
template <class T, class Element>
std::vector<T> tabulate(int count, Element const& element) {
  std::vector<T> elements(count);
  for (int i = 0; i < count; ++i) elements[i] = static_cast<T>(element(i));
  return elements;
}

template <class T>
std::vector<T> counting(int count, int first) {
  return tabulate<T>(count, [&](int i) { return first + i; });
}

template <class V>
V counting_vector(int first) {
  return simd::load<V>(counting<simd::LaneOf<V>>(lanes_of<V>, first).data());
}

/// Calls check(std::integral_constant) with each power of two from `First` and below `End`.
template <int First, int End, class Check>
void for_powers_of_two([[maybe_unused]] Check const& check) {
  if constexpr (First < End) {
    check(std::integral_constant<int, First>{});
    for_powers_of_two<2 * First, End>(check);
  }
}

template <class T>
class Vectors : public testing::Test {};
using Elements = testing::Types<std::int16_t, std::int32_t, std::int64_t, float, double>;
TYPED_TEST_SUITE(Vectors, Elements, );

TYPED_TEST(Vectors, LoadAndStoreAtAnyAlignment) {
  using V = Vector<TypeParam>;
  auto const source = counting<unsigned char>(2 * sizeof(V), 1);
  for (int start = 0; start < int{sizeof(V)}; ++start) {
    std::vector<unsigned char> target(source.size());
    simd::store(&target[start], simd::load<V>(&source[start]));
    EXPECT_EQ(target, tabulate<unsigned char>(source.size(), [&](int i) {
                return i >= start && i < start + int{sizeof(V)} ? source[i] : 0;
              }));
  }
}

TYPED_TEST(Vectors, GenerateConvertAndSum) {
  using V = Vector<TypeParam>;
  constexpr int lanes = lanes_of<V>;
  auto const element = [](int i) { return static_cast<TypeParam>(i * i - 2.5); };
  auto const expected = tabulate<TypeParam>(lanes, element);
  V const vector = simd::generate<V>(element);
  EXPECT_EQ(to_lanes(vector), expected);
  using Other = std::conditional_t<std::is_integral_v<TypeParam> && sizeof(TypeParam) == 8, float,
                                   std::int16_t>;
  EXPECT_EQ(to_lanes(simd::convert<Vector<Other, lanes>>(vector)), tabulate<Other>(lanes, element));
  EXPECT_EQ(simd::sum_lanes(vector),
            std::accumulate(expected.begin(), expected.end(), TypeParam{}));
}

TYPED_TEST(Vectors, ExchangeAndBlendByEachLaneBit) {
  using V = Vector<TypeParam>;
  constexpr int lanes = lanes_of<V>;
  V const a = counting_vector<V>(0);
  V const b = counting_vector<V>(100);
  for_powers_of_two<1, lanes>([&](auto bit) {
    constexpr int one = decltype(bit)::value;
    constexpr int all_below = 2 * one - 1;
    EXPECT_EQ(to_lanes(simd::shuffle_xor<one>(a)),
              tabulate<TypeParam>(lanes, [](int i) { return i ^ one; }));
    EXPECT_EQ(to_lanes(simd::shuffle_xor<all_below>(a)),
              tabulate<TypeParam>(lanes, [](int i) { return i ^ all_below; }));
    EXPECT_EQ(to_lanes(simd::blend_by_lane_bit<one>(a, b)),
              tabulate<TypeParam>(lanes, [](int i) { return (i & one) != 0 ? 100 + i : i; }));
  });
}

TYPED_TEST(Vectors, KeepTheLanesThatANarrowerComparisonChose) {
  using V = Vector<TypeParam>;
  constexpr int lanes = lanes_of<V>;
  auto const numbers = counting_vector<Vector<std::int16_t, lanes>>(0);
  for (std::int16_t count = 0; count <= lanes; ++count) {
    EXPECT_EQ(to_lanes(simd::where(numbers < count, counting_vector<V>(1))),
              tabulate<TypeParam>(lanes, [&](int i) { return i < count ? 1 + i : 0; }));
  }
}

template <class T>
class KeyVectors : public testing::Test {};
using Keys = testing::Types<std::int32_t, std::int64_t>;
TYPED_TEST_SUITE(KeyVectors, Keys, );

TYPED_TEST(KeyVectors, CompareIntoBits) {
  using V = Vector<TypeParam>;
  using Limits = std::numeric_limits<TypeParam>;
  // The last two differ only in the sign bit of their lower half.
  std::vector<TypeParam> const keys{
      Limits::min(), -1, 0, Limits::max(), 1, 1 + (TypeParam{1} << (4 * sizeof(TypeParam) - 1))};
  std::mt19937 engine(1);
  auto const any_key = [&](int /*lane*/) { return keys[engine() % keys.size()]; };
  for (int trial = 0; trial < 200; ++trial) {
    auto const a = tabulate<TypeParam>(lanes_of<V>, any_key);
    auto const b = tabulate<TypeParam>(lanes_of<V>, any_key);
    unsigned expected = 0;
    for (int i = 0; i < lanes_of<V>; ++i) expected |= a[i] > b[i] ? 1U << i : 0U;
    ASSERT_EQ(simd::greater_lanes(simd::load<V>(a.data()), simd::load<V>(b.data())), expected);
  }
}

TYPED_TEST(KeyVectors, SplitByEveryMask) {
  using V = Vector<TypeParam>;
  constexpr int lanes = lanes_of<V>;
  // Lanes differ in every byte, since some CPUs move them byte by byte.
  constexpr TypeParam ones = std::numeric_limits<std::make_unsigned_t<TypeParam>>::max() / 255;
  auto const keys = tabulate<TypeParam>(lanes, [&](int i) { return (i + 1) * ones; });
  for (unsigned mask = 0; mask < 1U << lanes; ++mask) {
    std::vector<TypeParam> expected;
    for (unsigned const bit : {0U, 1U}) {
      for (int i = 0; i < lanes; ++i) {
        if ((mask >> i) % 2 == bit) expected.push_back(keys[i]);
      }
    }
    int const set = std::popcount(mask);

    std::vector<TypeParam> room(lanes);
    ASSERT_EQ(simd::store_split(simd::load<V>(keys.data()), mask, room.data(), room.data() + lanes),
              set);
    ASSERT_EQ(room, expected) << "mask " << mask;

    room.assign(3 * lanes, 0);
    simd::store_split(simd::load<V>(keys.data()), mask, room.data(), room.data() + room.size());
    ASSERT_EQ(std::count(&room[lanes], &room[2 * lanes], 0), lanes) << "mask " << mask;
    room.erase(room.begin() + (lanes - set), room.end() - set);
    ASSERT_EQ(room, expected) << "mask " << mask;
  }
}

template <class T>
class RealVectors : public testing::Test {};
using Reals = testing::Types<float, double>;
TYPED_TEST_SUITE(RealVectors, Reals, );

template <class V, int Fields>
void check_transposes() {
  using Real = simd::LaneOf<V>;
  constexpr int lanes = lanes_of<V>;
  SCOPED_TRACE(std::to_string(Fields) + " fields");
  auto const records = counting<Real>(Fields * lanes, 0);
  auto const field_of = [](std::vector<Real> const& firsts, int field) {
    return tabulate<Real>(lanes, [&](int lane) { return firsts[lane] + field; });
  };
  auto const in_order = tabulate<Real>(lanes, [](int lane) { return lane * Fields; });
  V vectors[Fields];
  auto const end_to_end = [&] {
    std::vector<Real> elements(records.size());
    for (int i = 0; i < Fields; ++i) simd::store(&elements[i * lanes], vectors[i]);
    return elements;
  };

  for (int i = 0; i < Fields; ++i) vectors[i] = simd::load<V>(field_of(in_order, i).data());
  simd::interleave(vectors);
  ASSERT_EQ(end_to_end(), records);

  if constexpr (Fields <= lanes) {
    simd::unzip(vectors);
    auto const firsts = to_lanes(vectors[0]);
    EXPECT_TRUE(std::ranges::is_permutation(firsts, in_order));
    for (int i = 0; i < Fields; ++i) EXPECT_EQ(to_lanes(vectors[i]), field_of(firsts, i));
    if (Fields == lanes) {
      EXPECT_EQ(firsts, in_order);
    }
    if (Fields == 2) {
      EXPECT_EQ(firsts, tabulate<Real>(lanes, [](int i) { return 2 * simd::pair_in_lane<V>(i); }));
    }
    simd::zip(vectors);
    EXPECT_EQ(end_to_end(), records);
  }
}

TYPED_TEST(RealVectors, TransposeRecordsOfEachSize) {
  using V = Vector<TypeParam>;
  for_powers_of_two<1, 4 * lanes_of<V>>(
      [](auto fields) { check_transposes<V, decltype(fields)::value>(); });
}

TYPED_TEST(RealVectors, PickAnyLanesOfTwo) {
  using V = Vector<TypeParam>;
  if constexpr (simd::ManyLanes<V>) {
    using Numbers = simd::LaneNumbers<V>;
    constexpr int lanes = lanes_of<V>;
    std::mt19937 engine(1);
    for (int trial = 0; trial < 100; ++trial) {
      auto const sources = tabulate<simd::LaneOf<Numbers>>(
          lanes, [&](int /*lane*/) { return engine() % (6 * lanes); });
      V const picked = simd::pick(counting_vector<V>(0), counting_vector<V>(lanes),
                                  simd::load<Numbers>(sources.data()));
      ASSERT_EQ(to_lanes(picked),
                tabulate<TypeParam>(lanes, [&](int i) { return sources[i] % (2 * lanes); }));
    }
  } else {
    GTEST_SKIP() << "this compiler has no vectors";
  }
}

TYPED_TEST(RealVectors, TouchNothingPastTheirFirstLanes) {
  using V = Vector<TypeParam>;
  constexpr int lanes = lanes_of<V>;
  auto const page = static_cast<std::size_t>(sysconf(_SC_PAGESIZE));
  void* const pages =
      mmap(nullptr, 2 * page, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  ASSERT_NE(pages, MAP_FAILED);
  auto* const forbidden = reinterpret_cast<TypeParam*>(static_cast<char*>(pages) + page);
  ASSERT_EQ(mprotect(forbidden, page, PROT_NONE), 0);
  for (int count = 0; count <= lanes; ++count) {
    simd::FirstLanes<TypeParam> const first(count);
    first.store(forbidden - count, counting_vector<V>(1));
    EXPECT_EQ(std::vector(forbidden - count - 1, forbidden), counting<TypeParam>(count + 1, 0));
    EXPECT_EQ(to_lanes(first.load(forbidden - count)),
              tabulate<TypeParam>(lanes, [&](int i) { return i < count ? 1 + i : 0; }));
  }
  munmap(pages, 2 * page);
}

TYPED_TEST(RealVectors, LoadAndStoreInBlocksOf16Bytes) {
  constexpr int block =
      emmer::detail::lesser<int>(simd::native_lanes<TypeParam>, 16 / sizeof(TypeParam));
  constexpr int lanes = emmer::detail::lesser(simd::native_lanes<TypeParam>, 2 * block);
  using V = Vector<TypeParam, lanes>;
  auto const source = counting<TypeParam>(3 * block, 1);
  V const vector = simd::load_blocks<V>(source.data(), &source[2 * block]);
  EXPECT_EQ(to_lanes(vector),
            tabulate<TypeParam>(lanes, [&](int i) { return source[i < block ? i : block + i]; }));
  std::vector<TypeParam> target(source.size());
  simd::store_blocks(target.data(), &target[2 * block], vector);
  EXPECT_EQ(target, tabulate<TypeParam>(3 * block, [&](int i) {
              return i < block || (i >= 2 * block && lanes > block) ? source[i] : 0;
            }));
}

}  // namespace
}  // namespace test
