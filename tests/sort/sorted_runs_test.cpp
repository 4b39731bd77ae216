// What joins the runs that come from other ranks, here on several threads.

#include <algorithm>
#include <emmer/sort/cpu/sorted_runs.hpp>
#include <numeric>
#include <random>

#include "support/arrays.hpp"
#include "support/kernels.hpp"

namespace test {
namespace {

namespace sorting = emmer::detail::sorting;

/// Every fifth is empty. Each has keys below `distinct`, plus `shift` times its number.
template <class Key, class Order>
struct Runs {
  std::vector<Key> keys;
  std::vector<Index> starts{0};

  Runs(int count, Index longest, std::uint64_t distinct, Key shift) {
    std::mt19937_64 engine(count + longest);
    for (int run = 0; run < count; ++run) {
      for (Index i = run % 5 == 4 ? 0 : 1 + engine() % longest; i > 0; --i)
        keys.push_back(static_cast<Key>(engine() % distinct) + shift * run);
      std::sort(keys.begin() + starts.back(), keys.end(), Order{});
      starts.push_back(std::ssize(keys));
    }
  }
};

emmer::Context<Space> eager_context() {
  emmer::Context context{Space{}};
  context.settings<emmer::SortSettings>().cpu_keys_per_thread = 500;
  return context;
}

template <class Key, class Order>
void check_keys(char const* kernel, int count) {
  for (Index const longest : {3, 5000}) {
    for (auto const& [distinct, shift] : {std::pair(~0ULL, 0), {1, 0}, {7, 0}, {100, 90}}) {
      Runs<Key, Order> runs(count, longest, distinct, shift);
      std::vector<Key> expected = runs.keys;
      std::ranges::sort(expected, Order{});
      std::vector<Key> joined(expected.size());
      expect_kernels({kernel}, [&] {
        sorting::SortedRuns<Key, sorting::NoValue, Order>(runs.starts, {})
            .join(eager_context(), {runs.keys.data(), {}}, {joined.data(), {}});
      });
      EXPECT_EQ(joined, expected) << count << " runs of up to " << longest;
    }
  }
}

TEST(SortedRuns, OfIntegersAreMergedIfFewAndElseSortedInTiles) {
  check_keys<std::int32_t, emmer::Descending>("sort::copy_runs", 1);
  check_keys<std::int32_t, emmer::Descending>("sort::merge_runs", 2);
  check_keys<std::int32_t, emmer::Descending>("sort::tiles_of_runs", 50);
  check_keys<std::uint64_t, emmer::Ascending>("sort::tiles_of_runs", 400);
}

TEST(SortedRuns, WithValuesAreMergedStably) {
  for (int const count : {2, 3, 4, 7, 13, 40}) {
    Runs<int, emmer::Ascending> runs(count, 2000, 50, 1);
    std::vector<Index> places(runs.keys.size());
    std::iota(places.begin(), places.end(), 0);
    std::vector<Index> expected = places;
    std::ranges::sort(expected, {}, [&](Index i) { return std::pair(runs.keys[i], i); });
    std::vector<int> keys(places.size());
    std::vector<Index> moved(places.size());
    expect_kernels({"sort::merge_runs"}, [&] {
      sorting::SortedRuns<int, Index, emmer::Ascending>(runs.starts, {})
          .join(eager_context(), {runs.keys.data(), {places.data()}},
                {keys.data(), {moved.data()}});
    });
    EXPECT_EQ(moved, expected) << count << " runs";
    EXPECT_TRUE(std::ranges::is_sorted(keys));
  }
}

}  // namespace
}  // namespace test
