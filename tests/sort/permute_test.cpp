#include <emmer/sort.hpp>

#include "support/sort_checks.hpp"

namespace test {
namespace {

std::vector<int> shuffled(Index count) {
  auto places = numbers<int>(count);
  std::shuffle(places.begin(), places.end(), std::mt19937(count));
  return places;
}

TEST(Permute, MovesSeveralArraysAtOnce) {
  for (Index const length : {0, 1, 2, 1000, 40'001}) {
    auto const places = shuffled(length);
    Guarded<std::uint64_t> const indices({places.begin(), places.end()}, {.stride = 2}, 0);
    Guarded<int> const integers(numbers<int>(length), {.start = 1}, -1);
    Guarded<Record<7>> const records(numbers<Record<7>>(length), {.stride = 3}, Record<7>(-1));
    emmer::permute(Space{}, indices.view(), integers.view(), records.view());
    EXPECT_EQ(integers.elements(), places);
    EXPECT_TRUE(
        same_bits(records.elements(), std::vector<Record<7>>(places.begin(), places.end())));
  }
}

/// Permutes `part` of a 50 x 3 x 4 array whose elements are their offsets.
template <class Layout>
void check_rows(Kokkos::pair<int, int> part) {
  auto const places = shuffled(50);
  auto const storage = to_device(numbers<int>(600));
  Kokkos::View<int***, Layout, Memory> const array(storage.data(), 50, 3, 4);
  emmer::permute(Space{}, to_device(places),
                 Kokkos::subview(array, Kokkos::ALL, Kokkos::ALL, part));

  auto const found = to_host(storage);
  auto const offset = [&](int i, int j, int k) {
    return static_cast<int>(i * array.stride(0) + j * array.stride(1) + k * array.stride(2));
  };
  for (int i = 0; i < 50; ++i) {
    for (int j = 0; j < 3; ++j) {
      for (int k = 0; k < 4; ++k) {
        bool const moves = k >= part.first && k < part.second;
        ASSERT_EQ(found[offset(i, j, k)], offset(moves ? places[i] : i, j, k));
      }
    }
  }
}

TEST(Permute, MovesWholeRowsInEitherLayout) {
  for (Kokkos::pair<int, int> const part : {Kokkos::pair(0, 4), {1, 3}, {2, 3}, {2, 2}}) {
    check_rows<Kokkos::LayoutLeft>(part);
    check_rows<Kokkos::LayoutRight>(part);
  }
}

TEST(Permute, RefusesBadArgumentsBeforeMovingAnyArray) {
  auto const indices = to_device<int>({1, 0});
  auto const good = to_device<int>({5, 6});
  auto const fault = [&](Array<int> const& second) {
    return message_of([&] { emmer::permute(Space{}, indices, good, second); });
  };
  EXPECT_EQ(fault(Array<int>("three", 3)),
            "emmer::permute: there are 2 indices, but the first extent of array 2 is 3");
  EXPECT_TRUE(contains(fault(good), "overlap"));
  EXPECT_TRUE(contains(fault(indices), "overlap"));
  EXPECT_EQ(to_host(good), (std::vector<int>{5, 6}));
}

}  // namespace
}  // namespace test
