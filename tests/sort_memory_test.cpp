// What the sorts allocate, as Kokkos Tools sees it.

#include <emmer/sort.hpp>
#include <functional>

#include "support/batch_checks.hpp"
#include "support/recorder.hpp"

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
    bool const on_gpu = emmer::detail::arch::is_gpu<Space>;
    EXPECT_LE(peak_of(call, true),
              on_gpu ? 8 * chunk * Index{sizeof(int)} : one_copy_of(array_bytes));
    emmer::Context context{Space{}};
    Recorder const recorder;
    call(context);
    EXPECT_LE(Recorder::peak_bytes[Kokkos::SharedHostPinnedSpace::name()],
              one_copy_of(array_bytes));
  }
}

}  // namespace
}  // namespace test
