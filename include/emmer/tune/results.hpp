#pragma once

#include <cstdint>
#include <stdexcept>
#include <string>
#include <string_view>
#include <vector>

#include "emmer/core/errors.hpp"

namespace emmer {
namespace tune {

enum class Status { ok, wrong, skipped };

struct Argument {
  std::string name;
  std::int64_t value = 0;
};

/// One configuration, or a baseline, and how it did.
struct Trial {
  std::string kernel;
  std::vector<Argument> arguments;
  bool is_baseline = false;
  Status status = Status::ok;
  std::string note;  ///< Why it is wrong, or was skipped.

  /// The median time of a call, the interquartile range as a share of that, and the number of
  /// samples. All are 0 unless the status is ok.
  double seconds = 0;
  double spread = 0;
  int samples = 0;

  bool competes() const { return status == Status::ok && !is_baseline; }

  std::int64_t value(std::string_view name) const {
    for (Argument const& argument : arguments) {
      if (argument.name == name) return argument.value;
    }
    detail::refuse("tune::Trial::value", kernel, " has no parameter named ", name);
  }
};

struct Results {
  std::string device;
  std::int64_t configurations = 0;  ///< All that the constraints allow, tried or not.
  std::vector<Trial> trials;        ///< The fastest first; then the wrong, and the skipped.

  /// The fastest that is right and no baseline. Throws if there is none.
  Trial best() const {
    for (Trial const& trial : trials) {
      if (trial.competes()) return trial;
    }
    std::string cause = "emmer::tune::Results::best: no configuration ran and was right";
    if (!trials.empty()) cause += "; " + trials.back().kernel + ": " + trials.back().note;
    throw std::runtime_error(cause);
  }
};

}  // namespace tune

namespace detail::tuning {

struct Ranking {
  int rank;  ///< From 1 among those that compete, and 0 for the others.
  char const* verdict;
};

/// For each of the trials, in their order.
inline std::vector<Ranking> rankings(tune::Results const& results) {
  std::vector<Ranking> all;
  int rank = 0;
  for (tune::Trial const& trial : results.trials) {
    if (trial.competes()) {
      ++rank;
      all.push_back({rank, rank == 1 ? "best" : "ok"});
    } else if (trial.status == tune::Status::ok) {
      all.push_back({0, "baseline"});
    } else {
      all.push_back({0, trial.status == tune::Status::wrong ? "wrong" : "skipped"});
    }
  }
  return all;
}

/// "TILE=64 UNROLL=2"
inline std::string arguments_text(tune::Trial const& trial) {
  std::string text;
  for (auto const& [name, value] : trial.arguments)
    text += (text.empty() ? "" : " ") + name + "=" + std::to_string(value);
  return text;
}

}  // namespace detail::tuning
}  // namespace emmer
