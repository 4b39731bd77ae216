#pragma once

#include <cstdint>
#include <iostream>

#include "emmer/backend/device.hpp"
#include "emmer/core/errors.hpp"

namespace emmer {
namespace tune {

enum class Search { exhaustive, random, annealing, swarm, model };

struct Options {
  Search search = Search::exhaustive;

  /// The search ends at whichever budget is spent first; 0 sets no limit. Baselines and the
  /// finalists' second measurement come on top.
  std::int64_t trials = 0;
  double seconds = 0;

  std::uint64_t seed = 0;

  /// Untimed calls after the one whose output is checked, and then timed samples.
  int warm_ups = 1;
  int repeats = 7;

  /// The fastest few, which are measured again in turns before one is named.
  int finalists = 5;

  /// Where a line of progress is redrawn. Null for nowhere.
  std::ostream* progress = detail::backend::stderr_is_terminal() ? &std::cerr : nullptr;
};

}  // namespace tune

namespace detail::tuning {

inline void check_options(char const* function, tune::Options const& options) {
  auto const check = [&](char const* name, auto value, int least) {
    require(value >= least, function, "Options::", name, " is ", value, ", but must be at least ",
            least);
  };
  check("trials", options.trials, 0);
  check("seconds", options.seconds, 0);
  check("warm_ups", options.warm_ups, 0);
  check("repeats", options.repeats, 1);
  check("finalists", options.finalists, 1);
}

}  // namespace detail::tuning
}  // namespace emmer
