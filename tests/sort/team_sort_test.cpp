#include <emmer/sort.hpp>

#include "support/batch_checks.hpp"

namespace test {
namespace {

using Policy = Kokkos::TeamPolicy<Space>;
constexpr int own_scratch = 132;

/// A team sorts each segment. `GpuForm` runs what a GPU would, on any backend.
template <class Key, class Order, bool WithValues, bool GpuForm>
struct SortSegment {
  Array<Key> keys;
  Array<int> values;
  Array<Index> bounds;
  Order order;

  KOKKOS_FUNCTION void operator()(Policy::member_type const& member) const {
    auto const range = Kokkos::pair(bounds(member.league_rank()), bounds(member.league_rank() + 1));
    // With no more scratch than this, its end is not aligned.
    if (member.team_scratch(0).get_shmem(int{own_scratch}) == nullptr) Kokkos::abort("no scratch");
    auto const my_keys = Kokkos::subview(keys, range);
    auto const my_values = Kokkos::subview(values, range);
    if constexpr (GpuForm) {
      using Items = emmer::detail::sorting::ScalarItems<Key, int, Order>;
      emmer::detail::sorting::sort_by_team(
          member, Items{{my_keys.data()}, {my_values.data()}, range.second - range.first, order});
    } else if constexpr (WithValues) {
      emmer::team::sort(member, my_keys, my_values, order);
    } else {
      emmer::team::sort(member, my_keys, order);
    }
  }
};

struct Launch {
  int threads;
  int lanes;
  bool with_scratch;
};

template <class Key, bool WithValues, bool GpuForm, class Order>
void check_teams(Launch launch, Order const& order) {
  auto const bounds = bounds_of({0, 1, 2, 7, 8, 9, 64, 100, 257, 1000, 1024, 1025});
  SortCase const reference(random_keys<Key>(bounds.back() + 5), order, bounds);
  SortSegment<Key, Order, WithValues, GpuForm> const kernel{
      to_device(reference.keys), to_device(reference.template values<int>()), to_device(bounds),
      order};
  Policy policy(static_cast<int>(bounds.size()) - 1,
                std::min(launch.threads, Space{}.concurrency()), launch.lanes);
  std::size_t const bytes = WithValues ? emmer::team::sort_scratch_size<Key, int>(1025)
                                       : emmer::team::sort_scratch_size<Key>(1025);
  policy.set_scratch_size(0, Kokkos::PerTeam(own_scratch + (launch.with_scratch ? bytes : 0)));
  Kokkos::parallel_for("sort_segments", policy, kernel);

  auto const keys = to_host(kernel.keys);
  reference.expect_sorted(keys);
  if (!WithValues) return;
  auto values = to_host(kernel.values);
  for (std::size_t i = 0; i < keys.size(); ++i) {
    ASSERT_TRUE(same_bits(reference.keys.at(values[i]), keys[i]))
        << "value " << i << " left its key";
  }
  std::sort(values.begin(), values.end());
  EXPECT_EQ(values, reference.template values<int>());
}

constexpr std::array<Launch, 4> launches{
    {{1, 1, true}, {96, 1, true}, {8, 8, true}, {64, 1, false}}};

TEST(TeamSort, SortsKeysWithAnyShapeOfTeam) {
  for (Launch const launch : launches) {
    check_teams<float, false, false>(launch, emmer::descending);
    check_teams<int, false, false>(launch, ByRemainder{1000});
  }
}

TEST(TeamSort, KeepsValuesWithTheirKeys) {
  for (Launch const launch : launches)
    check_teams<std::int16_t, true, false>(launch, emmer::ascending);
}

TEST(TeamSort, HasAFormForGpusThatAnyTeamCanRun) {
  for (Launch const launch : launches) {
    check_teams<double, true, true>(launch, emmer::ascending);
    check_teams<Record<4>, true, true>(launch, ByRemainder{7});
  }
}

}  // namespace
}  // namespace test
