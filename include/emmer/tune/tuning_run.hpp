#pragma once

// One run of the tuner: a search, and then finals among its leaders. The timer checks and times.

#include <Kokkos_Timer.hpp>
#include <algorithm>
#include <cmath>
#include <string>
#include <tuple>
#include <utility>
#include <vector>

#include "emmer/tune/kernel_timer.hpp"
#include "emmer/tune/progress.hpp"
#include "emmer/tune/results.hpp"
#include "emmer/tune/search.hpp"
#include "emmer/tune/text.hpp"

namespace emmer::detail::tuning {

/// A sample of a short kernel has several calls, so that the clock's own cost does not count.
inline constexpr double least_sample_seconds = 200e-6;
inline constexpr int max_calls_per_sample = 1000;

/// Finalists get this many times the samples.
inline constexpr int final_repeat_factor = 3;
inline constexpr int max_finals = 3;

inline void summarize(std::vector<double> samples, tune::Trial& trial) {
  std::sort(samples.begin(), samples.end());
  auto const quantile = [&](double share) {
    double const place = share * static_cast<double>(samples.size() - 1);
    double const below = std::floor(place);
    return std::lerp(samples[static_cast<std::size_t>(below)],
                     samples[static_cast<std::size_t>(std::ceil(place))], place - below);
  };
  trial.seconds = greater(quantile(0.5), 1e-12);  // A coarse clock may read 0.
  trial.spread = (quantile(0.75) - quantile(0.25)) / trial.seconds;
  trial.samples = static_cast<int>(samples.size());
}

template <class KernelTimer>
class TuningRun {
 public:
  TuningRun(KernelTimer& timer, tune::Options const& options)
      : timer_(&timer), options_(options), progress_(options.progress) {}

  std::vector<tune::Trial> run(std::vector<Variant> const& variants, Grid const& grid,
                               std::vector<Variant> const& baselines) {
    for (Variant const& baseline : baselines) enter(baseline, {}).is_baseline = true;
    search_among(variants, grid);
    std::vector<tune::Trial> trials;
    for (Candidate* const candidate : ranking_after_finals())
      trials.push_back(std::move(candidate->trial));
    return trials;
  }

 private:
  struct Candidate {
    tune::Trial trial;
    Launch launch;
    int calls_per_sample = 1;
    bool was_finalist = false;
  };

  void search_among(std::vector<Variant> const& variants, Grid const& grid) {
    Kokkos::Timer const clock;
    SearchState search(
        grid, options_,
        [&](Index configuration) {
          if (progress_.is_due()) progress_.show(progress_text(search));
          auto const [variant, places] = grid.point(configuration);
          auto const& trial = enter(variants[variant], arguments_at(variants[variant], places));
          return trial.competes() ? trial.seconds : failed;
        },
        [&] { return clock.seconds(); });
    explore(options_.search, search);
  }

  static std::string progress_text(SearchState const& search) {
    std::string text = plain_text("tuning: ", static_cast<int>(100 * search.budget_spent()), "%, ",
                                  search.history().size(), " tried");
    if (search.best().cost == failed) return text;
    return text + ", the fastest takes " + microseconds_text(search.best().cost) + " us";
  }

  tune::Trial& enter(Variant const& variant, std::vector<std::int64_t> const& arguments) {
    Candidate& candidate = candidates_.emplace_back();
    candidate.trial.kernel = variant.name;
    for (std::size_t i = 0; i < arguments.size(); ++i)
      candidate.trial.arguments.push_back({variant.parameters[i].name, arguments[i]});
    candidate.launch = [&variant, arguments] { variant.launch(arguments); };
    check(candidate);
    while_ok(candidate, [&] {
      warm_up(candidate);
      std::vector<double> samples(options_.repeats);
      for (double& sample : samples)
        sample = timer_->time(candidate.launch, candidate.calls_per_sample);
      summarize(std::move(samples), candidate.trial);
    });
    return candidate.trial;
  }

  static void disqualify(tune::Trial& trial, tune::Status status, std::string note) {
    trial = {trial.kernel, trial.arguments, trial.is_baseline, status, std::move(note)};
  }

  template <class Step>
  static void while_ok(Candidate& candidate, Step const& step) {
    try {
      if (candidate.trial.status == tune::Status::ok) step();
    } catch (LaunchError const& error) {
      disqualify(candidate.trial, tune::Status::skipped, error.what());
    }
  }

  void check(Candidate& candidate) {
    while_ok(candidate, [&] {
      std::string fault = timer_->fault_of(candidate.launch);
      if (!fault.empty()) disqualify(candidate.trial, tune::Status::wrong, std::move(fault));
    });
  }

  void warm_up(Candidate& candidate) {
    double seconds = least_sample_seconds;
    for (int i = 0; i < options_.warm_ups; ++i) seconds = timer_->time(candidate.launch, 1);
    if (!timer_->can_repeat()) return;
    candidate.calls_per_sample = static_cast<int>(
        clamped(std::round(least_sample_seconds / seconds), 1, max_calls_per_sample));
  }

  std::vector<Candidate*> ranking() {
    std::vector<Candidate*> ranked(candidates_.size());
    for (std::size_t i = 0; i < ranked.size(); ++i) ranked[i] = &candidates_[i];
    std::sort(ranked.begin(), ranked.end(), [](Candidate const* a, Candidate const* b) {
      return std::tie(a->trial.status, a->trial.seconds, a) <
             std::tie(b->trial.status, b->trial.seconds, b);
    });
    return ranked;
  }

  /// The least of many noisy times is too low, so the leaders' times are replaced by fresh ones. If
  /// another then leads, there is another final. Among many near equals that could go on for long.
  std::vector<Candidate*> ranking_after_finals() {
    for (int finals = 0;; ++finals) {
      auto ranked = ranking();
      auto const leader =
          std::find_if(ranked.begin(), ranked.end(),
                       [](Candidate const* candidate) { return candidate->trial.competes(); });
      auto const winner = std::find_if(leader, ranked.end(), [](Candidate const* candidate) {
        return candidate->trial.competes() && candidate->was_finalist;
      });
      if (winner == leader) return ranked;
      if (winner != ranked.end() && finals >= max_finals) {
        std::rotate(leader, winner, winner + 1);
        return ranked;
      }
      progress_.show("tuning: measuring the leaders again");
      hold_final(field_from(ranked));
    }
  }

  /// The leaders and the baselines.
  std::vector<Candidate*> field_from(std::vector<Candidate*> const& ranked) const {
    std::vector<Candidate*> field;
    int leaders = 0;
    for (Candidate* const candidate : ranked) {
      if (candidate->trial.status != tune::Status::ok) break;
      if (candidate->trial.is_baseline || leaders++ < options_.finalists)
        field.push_back(candidate);
    }
    return field;
  }

  /// In turns, so that a drift in the machine's speed reaches all alike. A kernel with a race may
  /// have been right by luck, so each is checked again.
  void hold_final(std::vector<Candidate*> const& field) {
    std::vector<std::vector<double>> samples(field.size());
    for (Index round = 0; round < Index{final_repeat_factor} * options_.repeats; ++round) {
      for (std::size_t i = 0; i < field.size(); ++i) {
        Candidate& candidate = *field[i];
        while_ok(candidate, [&] {
          // Without this, a sample would start from the caches that its rival left.
          if (options_.warm_ups > 0) timer_->time(candidate.launch, 1);
          samples[i].push_back(timer_->time(candidate.launch, candidate.calls_per_sample));
        });
      }
    }
    for (std::size_t i = 0; i < field.size(); ++i) {
      Candidate& candidate = *field[i];
      candidate.was_finalist = true;
      check(candidate);
      while_ok(candidate, [&] { summarize(std::move(samples[i]), candidate.trial); });
    }
  }

  KernelTimer* timer_;
  tune::Options options_;
  Progress progress_;
  std::vector<Candidate> candidates_;
};

}  // namespace emmer::detail::tuning
