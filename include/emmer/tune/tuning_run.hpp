#pragma once

// One run of the tuner: a search, and then finals among its leaders. The rig checks and times.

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

template <class Rig>
class Contest {
 public:
  Contest(Rig& rig, tune::Options const& options)
      : rig_(&rig), options_(options), progress_(options.progress) {}

  std::vector<tune::Trial> run(std::vector<Variant> const& variants, Grid const& grid,
                               std::vector<Variant> const& baselines) {
    for (Variant const& baseline : baselines) enter(baseline, {}).is_baseline = true;
    search_among(variants, grid);
    std::vector<tune::Trial> trials;
    for (Entrant* const entrant : ranking_after_finals())
      trials.push_back(std::move(entrant->trial));
    return trials;
  }

 private:
  struct Entrant {
    tune::Trial trial;
    Launch launch;
    int calls_per_sample = 1;
    bool was_finalist = false;
  };

  void search_among(std::vector<Variant> const& variants, Grid const& grid) {
    Kokkos::Timer const clock;
    Exploration search(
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

  static std::string progress_text(Exploration const& search) {
    std::string text = plain_text("tuning: ", static_cast<int>(100 * search.budget_spent()), "%, ",
                                  search.history().size(), " tried");
    if (search.best().cost == failed) return text;
    return text + ", the fastest takes " + microseconds_text(search.best().cost) + " us";
  }

  tune::Trial& enter(Variant const& variant, std::vector<std::int64_t> const& arguments) {
    Entrant& entrant = entrants_.emplace_back();
    entrant.trial.kernel = variant.name;
    for (std::size_t i = 0; i < arguments.size(); ++i)
      entrant.trial.arguments.push_back({variant.parameters[i].name, arguments[i]});
    entrant.launch = [&variant, arguments] { variant.launch(arguments); };
    check(entrant);
    while_ok(entrant, [&] {
      warm_up(entrant);
      std::vector<double> samples(options_.repeats);
      for (double& sample : samples) sample = rig_->time(entrant.launch, entrant.calls_per_sample);
      summarize(std::move(samples), entrant.trial);
    });
    return entrant.trial;
  }

  static void disqualify(tune::Trial& trial, tune::Status status, std::string note) {
    trial = {trial.kernel, trial.arguments, trial.is_baseline, status, std::move(note)};
  }

  template <class Step>
  static void while_ok(Entrant& entrant, Step const& step) {
    try {
      if (entrant.trial.status == tune::Status::ok) step();
    } catch (Refusal const& refusal) {
      disqualify(entrant.trial, tune::Status::skipped, refusal.what());
    }
  }

  void check(Entrant& entrant) {
    while_ok(entrant, [&] {
      std::string fault = rig_->fault_of(entrant.launch);
      if (!fault.empty()) disqualify(entrant.trial, tune::Status::wrong, std::move(fault));
    });
  }

  void warm_up(Entrant& entrant) {
    double seconds = least_sample_seconds;
    for (int i = 0; i < options_.warm_ups; ++i) seconds = rig_->time(entrant.launch, 1);
    if (!rig_->can_repeat()) return;
    entrant.calls_per_sample = static_cast<int>(
        clamped(std::round(least_sample_seconds / seconds), 1, max_calls_per_sample));
  }

  std::vector<Entrant*> ranking() {
    std::vector<Entrant*> ranked(entrants_.size());
    for (std::size_t i = 0; i < ranked.size(); ++i) ranked[i] = &entrants_[i];
    std::sort(ranked.begin(), ranked.end(), [](Entrant const* a, Entrant const* b) {
      return std::tie(a->trial.status, a->trial.seconds, a) <
             std::tie(b->trial.status, b->trial.seconds, b);
    });
    return ranked;
  }

  /// The least of many noisy times is too low, so the leaders' times are replaced by fresh ones. If
  /// another then leads, there is another final. Among many near equals that could go on for long.
  std::vector<Entrant*> ranking_after_finals() {
    for (int finals = 0;; ++finals) {
      auto ranked = ranking();
      auto const leader = std::find_if(ranked.begin(), ranked.end(), [](Entrant const* entrant) {
        return entrant->trial.competes();
      });
      auto const winner = std::find_if(leader, ranked.end(), [](Entrant const* entrant) {
        return entrant->trial.competes() && entrant->was_finalist;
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
  std::vector<Entrant*> field_from(std::vector<Entrant*> const& ranked) const {
    std::vector<Entrant*> field;
    int leaders = 0;
    for (Entrant* const entrant : ranked) {
      if (entrant->trial.status != tune::Status::ok) break;
      if (entrant->trial.is_baseline || leaders++ < options_.finalists) field.push_back(entrant);
    }
    return field;
  }

  /// In turns, so that a drift in the machine's speed reaches all alike. A kernel with a race may
  /// have been right by luck, so each is checked again.
  void hold_final(std::vector<Entrant*> const& field) {
    std::vector<std::vector<double>> samples(field.size());
    for (Index round = 0; round < Index{final_repeat_factor} * options_.repeats; ++round) {
      for (std::size_t i = 0; i < field.size(); ++i) {
        Entrant& entrant = *field[i];
        while_ok(entrant, [&] {
          // Without this, a sample would start from the caches that its rival left.
          if (options_.warm_ups > 0) rig_->time(entrant.launch, 1);
          samples[i].push_back(rig_->time(entrant.launch, entrant.calls_per_sample));
        });
      }
    }
    for (std::size_t i = 0; i < field.size(); ++i) {
      Entrant& entrant = *field[i];
      entrant.was_finalist = true;
      check(entrant);
      while_ok(entrant, [&] { summarize(std::move(samples[i]), entrant.trial); });
    }
  }

  Rig* rig_;
  tune::Options options_;
  Progress progress_;
  std::vector<Entrant> entrants_;
};

}  // namespace emmer::detail::tuning
