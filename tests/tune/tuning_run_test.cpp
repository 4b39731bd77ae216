// How times become a ranking and a choice, on a timer whose clock is scripted.

#include <gtest/gtest.h>

#include <emmer/tune/choice.hpp>
#include <emmer/tune/tuning_run.hpp>
#include <functional>
#include <map>
#include <ranges>
#include <vector>

namespace test {
namespace {

using emmer::tune::Options;
using emmer::tune::Results;
using emmer::tune::Status;
using emmer::tune::Trial;
using namespace emmer::detail::tuning;

/// Kernels are numbered. The scripts get that, and how often it was timed or checked before.
struct ScriptedTimer {
  explicit ScriptedTimer(std::function<double(int, int)> script) : seconds(std::move(script)) {}

  std::function<double(int, int)> seconds;
  std::function<bool(int, int)> is_right = [](int, int) { return true; };
  bool has_reset = false;

  int launched = 0;
  std::map<int, int> timings;
  std::map<int, int> checks;
  std::map<int, int> last_calls;

  std::string fault_of(Launch const& launch) {
    launch();
    return is_right(launched, checks[launched]++) ? "" : "differs";
  }

  bool can_repeat() const { return !has_reset; }

  double time(Launch const& launch, int calls) {
    launch();
    last_calls[launched] = calls;
    return seconds(launched, timings[launched]++);
  }

  Results run(int kernels, Options options) {
    options.progress = nullptr;
    std::vector const variants{*make_variant(
        "kernel", [this](int number) { launched = number; },
        emmer::tune::values("NUMBER", std::views::iota(0, kernels)))};
    return {"", kernels, TuningRun(*this, options).run(variants, Grid(variants), {})};
  }
};

TEST(TuningRuns, ReportsTheMedianAndTheInterquartileRangeWithoutTheWarmUps) {
  // Two warm-ups, and then 1, 2, 3, 4 and an outlier.
  ScriptedTimer timer{[](int kernel, int call) {
    return kernel == 0 ? 0.5 : std::vector{90.0, 80.0, 4.0, 1.0, 100.0, 3.0, 2.0}.at(call);
  }};
  Trial const second = timer.run(2, {.warm_ups = 2, .repeats = 5, .finalists = 1}).trials[1];
  EXPECT_EQ(second.seconds, 3);
  EXPECT_DOUBLE_EQ(second.spread, 2.0 / 3);
  EXPECT_EQ(second.samples, 5);
}

TEST(TuningRuns, IsNotFooledByALuckyFirstMeasurement) {
  ScriptedTimer timer{
      [](int kernel, int call) { return kernel == 7 && call < 8 ? 0.1 : 1.0 + kernel; }};
  Results const results = timer.run(10, {});
  EXPECT_EQ(results.best().value("NUMBER"), 0);
  EXPECT_EQ(results.trials[7].seconds, 8);
}

TEST(TuningRuns, NamesOnlyOneThatWasMeasuredAgain) {
  ScriptedTimer timer{
      [](int kernel, int call) { return kernel > 1 && call < 8 ? 0.1 : 1.0 + kernel; }};
  Trial const best = timer.run(6, {.finalists = 2}).best();
  EXPECT_EQ(best.value("NUMBER"), 0);
  EXPECT_EQ(best.samples, 21);
}

TEST(TuningRuns, HoldsFewFinalsThoughTheMachineHasSlowedDown) {
  ScriptedTimer timer{[](int kernel, int call) { return (call < 8 ? 1 : 2) + kernel / 1000.0; }};
  Results const results = timer.run(100, {});
  EXPECT_EQ(results.trials.front().value("NUMBER"), 0);
  EXPECT_EQ(results.best().samples, 21);
  EXPECT_EQ(std::ranges::count(results.trials, 21, &Trial::samples), 15);
}

TEST(TuningRuns, DropsALeaderThatWasRightOnlyOnce) {
  ScriptedTimer timer{[](int kernel, int) { return 1.0 + kernel; }};
  timer.is_right = [](int kernel, int check) { return kernel > 0 || check == 0; };
  Results const results = timer.run(3, {.finalists = 1});
  EXPECT_EQ(results.best().value("NUMBER"), 1);
  EXPECT_EQ(results.trials.back().status, Status::wrong);
  EXPECT_EQ(results.trials.back().seconds, 0);
}

TEST(TuningRuns, GroupsShortCallsUnlessEachNeedsAReset) {
  for (bool const has_reset : {false, true}) {
    ScriptedTimer timer{[](int kernel, int) { return std::vector{0.0, 10e-6, 1.0}.at(kernel); }};
    timer.has_reset = has_reset;
    timer.run(3, {});
    using Calls = std::map<int, int>;
    EXPECT_EQ(timer.last_calls,
              (has_reset ? Calls{{0, 1}, {1, 1}, {2, 1}} : Calls{{0, 1000}, {1, 20}, {2, 1}}));
  }
}

/// A row of times for each workload, for the values 0, 1, ...; a time of 0 stands for a wrong
/// result.
Choice choice_from(std::vector<std::vector<double>> const& times, double spread = 0) {
  std::vector<Results> workloads;
  std::vector<std::int64_t> values;
  for (auto const& row : times) {
    auto& trials = workloads.emplace_back().trials;
    values.clear();
    for (double const seconds : row) {
      values.push_back(std::ssize(values));
      trials.push_back({"",
                        {{"setting", values.back()}},
                        false,
                        seconds > 0 ? Status::ok : Status::wrong,
                        "",
                        seconds,
                        spread,
                        21});
    }
  }
  return choose(values, 0, workloads);
}

TEST(TuneChoice, TakesTheBestMeanAmongValuesThatHarmNoWorkload) {
  Choice const choice = choice_from({{1, 0.9, 0.5, 0.1}, {1, 0.9, 1.0, 1.1}});
  EXPECT_EQ(choice.value, 2);
  EXPECT_DOUBLE_EQ(choice.speedup, std::sqrt(2));
}

TEST(TuneChoice, KeepsTheDefaultAgainstSmallNoisyOrWrongGains) {
  EXPECT_EQ(choice_from({{1, 0.97}}).value, 0);
  EXPECT_EQ(choice_from({{1, 0.85}}).value, 1);
  EXPECT_EQ(choice_from({{1, 0.85}}, 0.4).value, 0);
  EXPECT_EQ(choice_from({{1, 0.5}, {1, 0}}).value, 0);
}

}  // namespace
}  // namespace test
