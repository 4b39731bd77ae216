#pragma once

// Tunes emmer's own settings, one at a time.

#include <algorithm>
#include <cstdint>
#include <ostream>
#include <string>
#include <utility>
#include <vector>

#include "emmer/tune/all_settings.hpp"
#include "emmer/tune/choice.hpp"
#include "emmer/tune/setting_sweeps.hpp"
#include "emmer/tune/tuner.hpp"

namespace emmer {
namespace tune {

struct SettingsOptions {
  /// Workloads with more input than this are left out, and a setting that has none is not tuned.
  std::int64_t max_input_bytes = std::int64_t{256} << 20;

  int repeats = Options{}.repeats;
  std::ostream* progress = Options{}.progress;
};

struct TunedSetting {
  std::string name;  ///< As in a settings file, such as "gemv.unroll".
  std::int64_t default_value = 0;
  std::int64_t value = 0;
  double speedup = 1;              ///< Over the default: the geometric mean of the workloads'.
  std::vector<Results> workloads;  ///< The times of every value.
};

}  // namespace tune

namespace detail::tuning {

template <class Space>
class SettingsTuner {
 public:
  SettingsTuner(Space const& space, AllSettings const& start, tune::SettingsOptions const& options)
      : context_(space), settings_(start), options_(options), progress_(options.progress) {}

  AllSettings const& settings() const { return settings_; }

  std::vector<tune::TunedSetting> run() {
    auto sweeps = sweeps_for(context_.space());
    for (SettingSweep<Space>& sweep : sweeps) {
      std::erase_if(sweep.workloads, [&](Workload<Space> const& workload) {
        return workload.input_bytes > options_.max_input_bytes;
      });
    }
    std::erase_if(sweeps, [](SettingSweep<Space> const& sweep) { return sweep.workloads.empty(); });
    for (SettingSweep<Space> const& sweep : sweeps)
      settings_.set(sweep.setting, AllSettings{}.get(sweep.setting));

    std::vector<tune::TunedSetting> tuned;
    for (SettingSweep<Space> const& sweep : sweeps) {
      heading_ =
          plain_text("tuning ", tuned.size() + 1, " of ", sweeps.size(), ", ", sweep.setting);
      tuned.push_back(conduct(sweep));
    }
    return tuned;
  }

 private:
  tune::TunedSetting conduct(SettingSweep<Space> const& sweep) {
    std::int64_t const usual = settings_.get(sweep.setting);
    std::vector<std::int64_t> values = sweep.values;
    if (std::find(values.begin(), values.end(), usual) == values.end()) values.push_back(usual);
    auto workloads = time_values(sweep, values);
    Choice choice = choose(values, usual, workloads);
    // The winner among several may have been lucky, so it must beat the default a second time.
    if (choice.value != usual)
      choice = choose({choice.value}, usual, time_values(sweep, {choice.value, usual}));
    settings_.set(sweep.setting, choice.value);
    return {sweep.setting, usual, choice.value, choice.speedup, std::move(workloads)};
  }

  std::vector<tune::Results> time_values(SettingSweep<Space> const& sweep,
                                         std::vector<std::int64_t> const& values) {
    tune::Options options;
    options.repeats = options_.repeats;
    options.finalists = static_cast<int>(values.size());
    options.progress = nullptr;
    std::vector<tune::Results> all;
    for (Workload<Space> const& workload : sweep.workloads) {
      progress_.show(heading_ + ": " + workload.name);
      tune::Tuner tuner(context_);
      Launch const call = workload.prepare(tuner, context_);
      tuner.reference([&] {
        settings_.give_to(context_);
        call();
      });
      tuner.add(workload.name, tune::values(sweep.setting, values), [&](std::int64_t value) {
        AllSettings changed = settings_;
        changed.set(sweep.setting, value);
        changed.give_to(context_);
        call();
      });
      all.push_back(tuner.run(options));
    }
    return all;
  }

  Context<Space> context_;
  AllSettings settings_;
  tune::SettingsOptions options_;
  Progress progress_;
  std::string heading_;
};

}  // namespace detail::tuning
}  // namespace emmer
