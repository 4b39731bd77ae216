// Whatever the order answers, a sort ends with the elements that it began with.

#include "support/bad_orders.hpp"

namespace test {
namespace {

class BadOrder : public testing::TestWithParam<Flaw> {
 protected:
  /// A CPU shares short arrays among its threads, and a GPU merges them.
  void take_the_paths_of_long_arrays() {
    context.settings<emmer::SortSettings>().cpu_keys_per_thread = 1;
    context.settings<emmer::SortSettings>().gpu_counting_length = 1;
  }

  emmer::Context<Space> context;
  Flaw flaw = GetParam();
};
INSTANTIATE_TEST_SUITE_P(Flaws, BadOrder, testing::ValuesIn(flaws));

TEST_P(BadOrder, LosesNothingOfAWholeArray) {
  for (int round = 0; round < 2; ++round) {
    for (Index length = 2; length < 70; ++length) check_flawed_sort<int>(context, flaw, length);
    for (Index const length : {1000, 1024, 1025, 4097, 20'000, 70'001}) {
      check_flawed_sort<int>(context, flaw, length, {.stride = round + 1});
      check_flawed_sort<Record<25>>(context, flaw, length / 4);
    }
    take_the_paths_of_long_arrays();
  }
}

TEST_P(BadOrder, LeavesTheNextSortRight) {
  take_the_paths_of_long_arrays();
  check_flawed_sort<int>(context, flaw, 30'000);
  FlawedCase<int> const sound(flaw, {30'000}, 0);
  sound.check([&](auto const& keys, auto const& values) {
    emmer::sort_by_key(context, keys, values, sound.order);
  });
}

TEST_P(BadOrder, LosesNoKeysThatHaveNoValues) {
  for (Index const length : {4, 3000, 70'001}) {
    FlawedCase<int> const given(flaw, {length});
    auto const keys = to_device(given.keys);
    emmer::sort(context, keys, given.order);
    given.expect_kept(to_host(keys));
  }
}

TEST_P(BadOrder, LetsArgsortGiveEachIndexOnce) {
  FlawedCase<int> const given(flaw, {5000});
  Array<int> const indices("indices", 5000);
  emmer::argsort(context, to_device(given.keys), indices, given.order);
  auto found = to_host(indices);
  std::ranges::sort(found);
  EXPECT_EQ(found, numbers<int>(5000));
}

TEST_P(BadOrder, LosesNothingInTheNetwork) {
  for (Index const length : {3, 45, 1000, 9001}) check_flawed_bitonic<int>(context, flaw, length);
}

TEST_P(BadOrder, SpoilsNoOtherRowOrSegment) {
  check_flawed_segments<int>(context, flaw, {5, 0, 17, 40, 100, 700, 4096, 4097, 20'000, 3});
  check_flawed_segments<Record<25>>(context, flaw, {5, 40, 700, 5000});
  for (auto const& [rows, cols] : {std::pair(50, 4), {40, 100}, {4, 9000}}) {
    for (bool const left : {false, true}) check_flawed_rows<int>(context, flaw, rows, cols, left);
  }
}

TEST_P(BadOrder, LosesNothingInChunks) {
  check_flawed_chunks(context, flaw, 1000, 180);
  check_flawed_chunks(context, flaw, 40'000, 10'000);
}

using Member = Kokkos::TeamPolicy<Space>::member_type;

template <class Keys>
struct SortInTeam {
  Keys keys;
  Keys values;
  FlawedOrder order;

  KOKKOS_FUNCTION void operator()(Member const& member) const {
    emmer::team::sort(member, keys, values, order);
  }
};

TEST_P(BadOrder, LosesNothingInATeam) {
  FlawedCase<int> const given(flaw, {1000});
  given.check([&](auto const& keys, auto const& values) {
    Kokkos::parallel_for(
        "sort_in_team", Kokkos::TeamPolicy<Space>(1, Kokkos::AUTO),
        SortInTeam<std::remove_cvref_t<decltype(keys)>>{keys, values, given.order});
  });
}

}  // namespace
}  // namespace test
