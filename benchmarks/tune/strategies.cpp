// Times every configuration of a matrix product once, and replays each search on those times.
//
// usage: bench_tune [SIDE [CSV_FILE]]

#include <Kokkos_Random.hpp>
#include <algorithm>
#include <charconv>
#include <cstdio>
#include <emmer/tune.hpp>
#include <fstream>
#include <map>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "product.hpp"

namespace bench {
namespace {

namespace tune = emmer::tune;
namespace tuning = emmer::detail::tuning;

constexpr int seeds = 20;
constexpr int widest_block = 128;

tune::Results time_all(int side) {
  Matrix const a("a", side, side);
  Matrix const b("b", side, side);
  Matrix const c("c", side, side);
  Kokkos::Random_XorShift64_Pool<Space> const random(1);
  Kokkos::fill_random(a, random, 1.0F);
  Kokkos::fill_random(b, random, 1.0F);

  tune::Tuner<Space> tuner;
  tuner.output(c);
  tuner.reference([&] {
    Kokkos::parallel_for("plain_product", Kokkos::RangePolicy<Space>(0, side * side),
                         PlainProduct{a, b, c});
  });
  tuner
      .add("product", tune::constants<1, 2, 4, 8>("ROWS"), tune::constants<1, 2, 4, 8, 16>("COLS"),
           tune::values("BLOCK_ROWS", {16, 32, 64, widest_block}),
           tune::values("BLOCK_COLS", {16, 32, 64, widest_block}),
           tune::values("DEPTH", {8, 16, 32, 64}),
           [&](auto rows, auto cols, int block_rows, int block_cols, int depth) {
             BlockedProduct<rows.value, cols.value>{a, b, c, {block_rows, block_cols, depth}}
                 .launch();
           })
      .where([](int rows, int cols, int block_rows, int block_cols, int /*depth*/) {
        return block_rows / rows * (block_cols / cols) >= 32;
      });
  return tuner.run();
}

/// The recorded times as a space to search.
class Recording {
 public:
  explicit Recording(tune::Results const& results) : best_(results.best().seconds) {
    auto& parameters = variants_[0].parameters;
    parameters.resize(results.best().arguments.size());
    for (tune::Trial const& trial : results.trials) {
      std::vector<std::int64_t> values;
      for (auto const& argument : trial.arguments) {
        auto& list = parameters[values.size()].list;
        auto const place = std::lower_bound(list.begin(), list.end(), argument.value);
        if (place == list.end() || *place != argument.value) list.insert(place, argument.value);
        values.push_back(argument.value);
      }
      seconds_[values] = trial.competes() ? trial.seconds : tuning::failed;
    }
    variants_[0].constraints.emplace_back([this](tuning::Arguments values) {
      return seconds_.contains({values.begin(), values.end()});
    });
  }

  /// For each seed, in rising order: the best time that the search finds, over the best of all.
  std::vector<double> replay(tune::Search strategy, std::int64_t trials) const {
    tuning::Grid const grid(variants_);
    auto const cost = [&](std::int64_t configuration) {
      return seconds_.at(tuning::arguments_at(variants_[0], grid.point(configuration).places));
    };
    std::vector<double> ratios;
    for (std::uint64_t seed = 0; seed < seeds; ++seed) {
      tuning::SearchState search(grid, {.trials = trials, .seed = seed}, cost, [] { return 0.0; });
      tuning::explore(strategy, search);
      ratios.push_back(search.best().cost / best_);
    }
    std::sort(ratios.begin(), ratios.end());
    return ratios;
  }

 private:
  double best_;
  std::vector<tuning::Variant> variants_{1};
  std::map<std::vector<std::int64_t>, double> seconds_;
};

void describe(tune::Results const& results) {
  tune::Trial const best = results.best();
  auto const count = [&](auto const& holds) {
    return static_cast<int>(std::count_if(results.trials.begin(), results.trials.end(), holds));
  };
  auto const with = [&](tune::Status status) {
    return count([=](tune::Trial const& trial) { return trial.status == status; });
  };
  std::printf("%s\n%d configurations: %d skipped, %d wrong, %d within 5%% of the best\n",
              results.device.c_str(), static_cast<int>(results.configurations),
              with(tune::Status::skipped), with(tune::Status::wrong),
              count([&](tune::Trial const& trial) {
                return trial.competes() && trial.seconds <= 1.05 * best.seconds;
              }));
  std::printf("the best, %s, takes %.1f us, and the median one %.1f times that\n",
              tuning::arguments_text(best).c_str(), best.seconds * 1e6,
              results.trials[with(tune::Status::ok) / 2].seconds / best.seconds);
}

void compare_strategies(tune::Results const& results) {
  Recording const recording(results);
  std::printf("time found over the best, median / worst of %d seeds, by share of the trials\n",
              seeds);
  std::printf("%-10s %13s %13s %13s %13s\n", "", "1/40", "1/20", "1/10", "1/5");
  for (auto const& [name, strategy] : {std::pair{"random", tune::Search::random},
                                       {"annealing", tune::Search::annealing},
                                       {"swarm", tune::Search::swarm},
                                       {"model", tune::Search::model}}) {
    std::printf("%-10s", name);
    for (int const share : {40, 20, 10, 5}) {
      auto const ratios = recording.replay(strategy, results.configurations / share);
      std::printf("   %.2f / %.2f", (ratios[seeds / 2 - 1] + ratios[seeds / 2]) / 2, ratios.back());
    }
    std::printf("\n");
  }
}

bool read_whole(std::string_view digits, int& number) {
  auto const [end, error] = std::from_chars(digits.data(), digits.data() + digits.size(), number);
  return error == std::errc{} && end == digits.data() + digits.size();
}

}  // namespace
}  // namespace bench

int main(int argc, char** argv) {
  Kokkos::ScopeGuard const kokkos(argc, argv);
  int side = emmer::detail::backend::is_gpu<bench::Space> ? 1024 : 256;
  if (argc > 3 || (argc > 1 && !bench::read_whole(argv[1], side)) || side < 1 || side > 16384 ||
      side % bench::widest_block != 0) {
    std::fprintf(stderr,
                 "usage: bench_tune [SIDE [CSV_FILE]], with SIDE a multiple of %d up to 16384\n",
                 bench::widest_block);
    return 2;
  }
  auto const results = bench::time_all(side);
  bench::describe(results);
  bench::compare_strategies(results);
  if (argc > 2) {
    std::ofstream file(argv[2]);
    emmer::tune::write_csv(file, results);
  }
  auto const is_wrong = [](auto const& trial) {
    return trial.status == emmer::tune::Status::wrong;
  };
  return std::any_of(results.trials.begin(), results.trials.end(), is_wrong) ? 1 : 0;
}
