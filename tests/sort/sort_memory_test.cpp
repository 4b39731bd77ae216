// What the sorts allocate, wait for and launch, as Kokkos Tools sees it.

#include <emmer/sort.hpp>
#include <functional>

#include "support/batch_checks.hpp"
#include "support/contracts.hpp"

namespace test {
namespace {

constexpr Index length = 3'000'000;
constexpr Index array_bytes = length * sizeof(int);

using Call = std::function<void(emmer::Context<Space>&)>;

/// The most of the space's memory that a first call holds. A second must not allocate or wait.
Index peak_of(Call const& call, bool may_wait = false) {
  emmer::Context context{Space{}};
  Index peak = 0;
  {
    Recorder const first;
    call(context);
    peak = Recorder::peak_bytes[Memory::name()];
  }
  Recorder const second;
  call(context);
  EXPECT_EQ(Recorder::allocations, std::vector<std::string>{});
  EXPECT_TRUE(may_wait || Recorder::fences.empty());
  expect_our_labels(Recorder::kernels);
  return peak;
}

Index one_copy_of(Index bytes) {
  return bytes + bytes / 10 + (1 << 20);
}

class SortMemory : public testing::Test {
 protected:
  Array<int> keys = to_device(random_keys<int>(length));
  Array<int> values = to_device(numbers<int>(length));
};

TEST_F(SortMemory, IsOneCopyOfTheDataForAnArray) {
  EXPECT_LE(peak_of([&](auto& on) { emmer::sort(on, keys); }), one_copy_of(array_bytes));
  EXPECT_LE(peak_of([&](auto& on) { emmer::sort_by_key(on, keys, values); }),
            one_copy_of(2 * array_bytes));
  EXPECT_LE(peak_of([&](auto& on) { emmer::stable_sort(on, keys, ByRemainder{9}); }),
            one_copy_of(array_bytes));
  EXPECT_LE(peak_of([&](auto& on) { emmer::argsort(on, keys, values); }),
            one_copy_of(2 * array_bytes) + array_bytes);
  EXPECT_LE(peak_of([&](auto& on) { emmer::permute(on, values, keys); }), one_copy_of(array_bytes));
}

TEST_F(SortMemory, IsEightMoreBytesASegment) {
  for (Index const segment : {Index{2}, length / 2}) {
    auto const offsets = to_device(even_bounds(length, segment));
    EXPECT_LE(peak_of([&](auto& on) { emmer::segmented_sort_by_key(on, keys, values, offsets); }),
              one_copy_of(2 * array_bytes) + 8 * length / segment);
  }
}

TEST_F(SortMemory, DoesNotGrowWithTheNumberOfShortRows) {
  auto const peak_for = [&](Index rows) {
    Kokkos::View<int**, Kokkos::LayoutLeft, Memory> const matrix(keys.data(), rows, 10);
    return peak_of([&](auto& on) { emmer::sort_rows(on, matrix); });
  };
  EXPECT_EQ(peak_for(length / 10), peak_for(length / 20));
}

TEST_F(SortMemory, IsAFewChunksOfTheDeviceWhateverKeysRepeat) {
  constexpr Index chunk = length / 20;
  for (Pattern const pattern : {Pattern::random, Pattern::equal}) {
    auto host_keys = keys_in<int>(pattern, length);
    Call const call = [&](auto& on) {
      on.template settings<emmer::SortSettings>().chunk_buffers = 6;
      emmer::chunked_sort(on, emmer::view(host_keys), chunk);
    };
    bool const on_gpu = emmer::detail::backend::is_gpu<Space>;
    EXPECT_LE(peak_of(call, true),
              on_gpu ? 8 * chunk * Index{sizeof(int)} : one_copy_of(array_bytes));
    emmer::Context context{Space{}};
    Recorder const recorder;
    call(context);
    EXPECT_LE(Recorder::peak_bytes[Kokkos::SharedHostPinnedSpace::name()],
              one_copy_of(array_bytes));
  }
}

/// Short arrays and long ones take different algorithms.
class SortContracts : public testing::TestWithParam<Index> {
 protected:
  using Matrix = Kokkos::View<int**, Kokkos::LayoutLeft, Memory>;

  Index count = GetParam();
  Array<int> keys = to_device(random_keys<int>(count));
  Array<int> values = to_device(numbers<int>(count));
};
INSTANTIATE_TEST_SUITE_P(, SortContracts, testing::Values(300, 120'000),
                         testing::PrintToStringParamName());

TEST_P(SortContracts, HoldForArrays) {
  Arguments const both{.kept = {keys, values}};
  Kokkos::View<int*, Kokkos::LayoutStride, Memory> const every_other(
      keys.data(), Kokkos::LayoutStride(count / 2, 2));
  expect_contracts("sort", both, [&](auto& on) { emmer::sort(on, keys); });
  expect_contracts("stable_sort", both,
                   [&](auto& on) { emmer::stable_sort(on, every_other, ByRemainder{9}); });
  expect_contracts("sort_by_key", both, [&](auto& on) { emmer::sort_by_key(on, keys, values); });
  expect_contracts("argsort", {.kept = {keys}, .resumed = {values}},
                   [&](auto& on) { emmer::argsort(on, keys, values); });
}

TEST_P(SortContracts, HoldForPermute) {
  emmer::argsort(Space{}, keys, values);
  auto const storage = to_device(numbers<int>(3 * count));
  Matrix const wider(storage.data(), count, 3);
  expect_contracts("permute", {.kept = {values, keys, wider}},
                   [&](auto& on) { emmer::permute(on, values, keys, wider); });
}

TEST_P(SortContracts, HoldForRows) {
  for (Index const rows : {Index{2}, count / 10}) {
    Matrix const key_rows(keys.data(), rows, count / rows);
    Matrix const value_rows(values.data(), rows, count / rows);
    expect_contracts("sort_rows", {.resumed = {keys}},
                     [&](auto& on) { emmer::sort_rows(on, key_rows); });
    expect_contracts("sort_rows_by_key", {.resumed = {keys, values}},
                     [&](auto& on) { emmer::sort_rows_by_key(on, key_rows, value_rows); });
  }
}

TEST_P(SortContracts, HoldForSegments) {
  auto const offsets = to_device<Index>({0, 5, 5, 40, count / 4, count});
  Arguments const arguments{.kept = {offsets}, .resumed = {keys, values}};
  expect_contracts("segmented_sort", arguments,
                   [&](auto& on) { emmer::segmented_sort(on, keys, offsets); });
  expect_contracts("segmented_sort_by_key", arguments,
                   [&](auto& on) { emmer::segmented_sort_by_key(on, keys, values, offsets); });
  expect_contracts("validate", {.kept = {keys, offsets}, .repeated = Repeated::allocates_and_waits},
                   [&](auto& on) { emmer::validate(on, keys, offsets); });
}

TEST_P(SortContracts, HoldForChunks) {
  auto key_vector = random_keys<int>(count);
  auto value_vector = numbers<int>(count);
  auto const host_keys = emmer::view(key_vector);
  auto const host_values = emmer::view(value_vector);
  Index const chunk = count / 4 + 7;
  expect_contracts("sort_chunks",
                   {.resumed = {host_keys}, .repeated = Repeated::waits, .uses_helpers = true},
                   [&](auto& on) { emmer::sort_chunks(on, host_keys, chunk); });
  Arguments const both{
      .kept = {host_keys, host_values}, .repeated = Repeated::waits, .uses_helpers = true};
  expect_contracts("chunked_sort", both,
                   [&](auto& on) { emmer::chunked_sort(on, host_keys, chunk); });
  expect_contracts("chunked_sort_by_key", both, [&](auto& on) {
    emmer::chunked_sort_by_key(on, host_keys, host_values, chunk);
  });
}

TEST_P(SortContracts, HoldForTwoThreadsAtOnce) {
  std::array const places{values, Array<int>("places", count)};
  Array<int> const expected("expected", count);
  emmer::argsort(Space{}, keys, expected);
  run_on_two_threads([&](int thread, auto& on) {
    for (int i = 0; i < 5; ++i) emmer::argsort(on, keys, places[thread]);
  });
  for (auto const& found : places) EXPECT_TRUE(to_host(found) == to_host(expected));
}

TEST(Sorts, RefuseToWriteThroughAStrideOfZero) {
  using Line = Kokkos::View<int*, Kokkos::LayoutStride, Memory>;
  auto const good = to_device<int>({2, 0, 1});
  auto const storage = to_device<int>({7, 6, 5});
  Line const repeated(storage.data(), Kokkos::LayoutStride(3, 0));
  Kokkos::View<int**, Kokkos::LayoutStride, Memory> const same_rows(
      storage.data(), Kokkos::LayoutStride(2, 0, 3, 1));
  EXPECT_EQ(message_of([&] { emmer::sort(Space{}, repeated); }),
            "emmer::sort: axis 0 of the keys has a stride of 0, so its 3 elements overlap");
  EXPECT_TRUE(contains(message_of([&] { emmer::sort_by_key(Space{}, good, repeated); }),
                       "the values has a stride of 0"));
  EXPECT_TRUE(contains(message_of([&] { emmer::argsort(Space{}, good, repeated); }),
                       "the indices has a stride of 0"));
  EXPECT_TRUE(contains(message_of([&] { emmer::permute(Space{}, good, repeated); }),
                       "an array has a stride of 0"));
  EXPECT_TRUE(contains(message_of([&] { emmer::sort_rows(Space{}, same_rows); }),
                       "the keys has a stride of 0"));
  EXPECT_EQ(to_host(good), (std::vector<int>{2, 0, 1}));
  EXPECT_EQ(to_host(storage), (std::vector<int>{7, 6, 5}));

  emmer::argsort(Space{}, repeated, good);  // An input may repeat its elements.
  EXPECT_EQ(to_host(good), (std::vector<int>{0, 1, 2}));
}

}  // namespace
}  // namespace test
