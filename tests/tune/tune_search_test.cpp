// The searches, on cost functions whose minimum is known.

#include <gtest/gtest.h>

#include <algorithm>
#include <cmath>
#include <emmer/tune/search.hpp>
#include <functional>
#include <numeric>
#include <set>
#include <vector>

namespace test {
namespace {

using emmer::detail::Index;
using emmer::tune::Options;
using emmer::tune::Search;
using namespace emmer::detail::tuning;

constexpr Search guided[] = {Search::annealing, Search::swarm, Search::model};
constexpr Search all_searches[] = {Search::exhaustive, Search::random, Search::annealing,
                                   Search::swarm, Search::model};

/// Each parameter's values count from 0.
Variant variant_with(std::vector<int> const& extents) {
  Variant variant;
  variant.name = "kernel";
  for (int const extent : extents) {
    auto& list = variant.parameters.emplace_back().list;
    list.resize(extent);
    std::iota(list.begin(), list.end(), 0);
  }
  return variant;
}

struct Landscape {
  std::vector<Variant> variants;
  std::function<double(Point const&)> cost;
  Grid grid{variants};

  /// A trial takes a second.
  SearchState explored(Options const& options) const {
    auto const trials = std::make_shared<double>();
    auto const cost_of = [=, this](Index configuration) {
      ++*trials;
      return cost(grid.point(configuration));
    };
    SearchState search(grid, options, cost_of, [=] { return *trials; });
    explore(options.search, search);
    return search;
  }

  std::vector<Index> order_tried(Options const& options) const {
    SearchState const search = explored(options);
    std::vector<Index> order;
    for (Observation const& seen : search.history()) order.push_back(seen.configuration);
    return order;
  }

  double median_best(Search strategy, Index trials) const {
    std::vector<double> found(9);
    for (std::uint64_t seed = 0; seed < found.size(); ++seed)
      found[seed] = explored({.search = strategy, .trials = trials, .seed = seed}).best().cost;
    std::sort(found.begin(), found.end());
    return found[4];
  }
};

/// 1 at (2, 7, 5), and at least 1.1 elsewhere.
double bowl(Point const& point) {
  auto const& at = point.places;
  return 1 + 0.1 * (std::pow(at[0] - 2, 2) + std::pow(at[1] - 7, 2) + std::pow(at[2] - 5, 2));
}

/// Two variants and one without parameters, with a constraint, failures and a rough cost.
Landscape rough() {
  std::vector variants{variant_with({5, 4, 3}), variant_with({}), variant_with({7})};
  variants[0].constraints.emplace_back([](Arguments at) { return (at[0] + at[1]) % 3 != 0; });
  return {variants, [](Point const& point) {
            int const sum = std::reduce(point.places.begin(), point.places.end(), point.variant);
            return sum % 4 == 3 ? failed : 2 + std::sin(sum);
          }};
}

TEST(TuneGrid, ListsWhatTheConstraintsAllowAndFindsEachAgain) {
  Landscape const landscape = rough();
  Grid const& grid = landscape.grid;
  ASSERT_EQ(grid.size(), 13 * 3 + 1 + 7);
  for (Index i = 0; i < grid.size(); ++i) EXPECT_EQ(grid.find(grid.point(i)), i);
  EXPECT_EQ(grid.find({0, {1, 2, 0}}), std::nullopt);
  EXPECT_EQ(grid.find({0, {0, 1, 3}}), std::nullopt);
  EXPECT_EQ(grid.find({2, {-1}}), std::nullopt);
  EXPECT_EQ(grid.neighbours({2, {0}}, 2), std::vector<Index>{42});
}

TEST(TuneGrid, RefusesTooManyCombinationsWithoutListingThem) {
  EXPECT_THROW(Grid({variant_with(std::vector(30, 1000))}), std::invalid_argument);
}

TEST(TuneSearch, SpendsItsTrialsExactlyAndNeverTwiceOnOneConfiguration) {
  Landscape const landscape = rough();
  Index const size = landscape.grid.size();
  for (Search const search : all_searches) {
    for (Index const trials : {Index{1}, Index{2}, Index{9}, size - 1, size, size + 5, Index{0}}) {
      auto const order = landscape.order_tried({.search = search, .trials = trials, .seed = 3});
      Index const expected = trials == 0 ? size : std::min(trials, size);
      EXPECT_EQ(std::ssize(order), expected);
      EXPECT_EQ(std::ssize(std::set(order.begin(), order.end())), expected);
    }
  }
}

TEST(TuneSearch, StopsAtTheFirstBudgetToRunOutButTriesOne) {
  Landscape const landscape = rough();
  for (Search const search : all_searches) {
    auto const tried = [&](Index trials, double seconds) {
      return std::ssize(
          landscape.order_tried({.search = search, .trials = trials, .seconds = seconds}));
    };
    EXPECT_EQ(tried(0, 11.5), 12);
    EXPECT_EQ(tried(7, 11.5), 7);
    EXPECT_EQ(tried(0, 1e-9), 1);
    EXPECT_EQ(tried(0, 1e9), landscape.grid.size());
  }
}

TEST(TuneSearch, FollowsItsSeed) {
  Landscape const landscape = rough();
  for (Search const search : {Search::random, Search::annealing, Search::swarm, Search::model}) {
    auto const order = [&](std::uint64_t seed) {
      return landscape.order_tried({.search = search, .trials = 20, .seed = seed});
    };
    EXPECT_EQ(order(1), order(1));
    EXPECT_NE(order(1), order(2));
  }
}

TEST(TuneSearch, GuidedOnesFindTheBottomOfABowlWhereRandomDoesNot) {
  Landscape const landscape{{variant_with({12, 12, 12})}, bowl};
  EXPECT_GT(landscape.median_best(Search::random, 100), 1.05);
  EXPECT_EQ(landscape.median_best(Search::annealing, 100), 1);
  EXPECT_EQ(landscape.median_best(Search::swarm, 100), 1);
  EXPECT_EQ(landscape.median_best(Search::model, 40), 1);
}

TEST(TuneSearch, FindsAMinimumOnTheEdgeOfWhatCanLaunch) {
  auto const cost = [](Point const& point) {
    int const size = point.places[0] + point.places[1];
    return size > 14 ? failed : 15 - size + 0.2 * std::abs(point.places[0] - 5);
  };
  Landscape const landscape{{variant_with({16, 16})}, cost};
  for (Search const search : guided) EXPECT_LE(landscape.median_best(search, 50), 1.21);
}

TEST(TuneSearch, DoesNotOverlookASmallVariantBesideALargeOne) {
  auto const cost = [](Point const& point) {
    return point.variant == 0 ? bowl(point) : 0.5 + 0.1 * point.places[0];
  };
  Landscape const landscape{{variant_with({12, 12, 12}), variant_with({4})}, cost};
  for (Search const search : guided) EXPECT_EQ(landscape.median_best(search, 40), 0.5);
}

TEST(TuneSearch, GoesOnWhereAllCostsAreEqualOrAllFail) {
  for (double const cost : {1.0, failed}) {
    Landscape const landscape{{variant_with({6, 6})}, [=](Point const&) { return cost; }};
    for (Search const search : guided)
      EXPECT_EQ(landscape.order_tried({.search = search, .trials = 30}).size(), 30U);
  }
}

TEST(TuneModel, FitsOnlyTheBestAndTheLatestOfALongHistory) {
  std::vector<Observation> history(1000);
  for (Index i = 0; i < 1000; ++i) history[i] = {i, 1 + std::abs(i - 300.0)};
  auto const fitted = observations_to_fit(history);
  ASSERT_EQ(std::ssize(fitted), max_fitted);
  EXPECT_EQ(fitted.front().configuration, 300);
  EXPECT_EQ(fitted[max_fitted / 2 - 1].cost, 33);
  EXPECT_EQ(fitted.back().configuration, 999);
}

TEST(TuneModel, InterpolatesAndIsUnsureFarFromItsData) {
  std::vector<Position> positions;
  std::vector<double> values;
  for (int i = 0; i <= 10; ++i) {
    positions.push_back({0, {i / 10.0}});
    values.push_back(std::sin(6 * i / 10.0));
  }
  GaussianProcess const model(positions, values, 0.6);
  auto const between = model.predict({0, {0.35}});
  EXPECT_NEAR(between.mean, std::sin(6 * 0.35), 0.02);
  auto const elsewhere = model.predict({1, {0.35}});
  EXPECT_EQ(elsewhere.mean, 0);
  EXPECT_GT(elsewhere.deviation, 10 * between.deviation);
}

}  // namespace
}  // namespace test
