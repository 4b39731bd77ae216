// The Tuner on real kernels. Nothing here depends on a time.

#include <gtest/gtest.h>

#include <emmer/tune/team_policy.hpp>
#include <emmer/tune/tuner.hpp>
#include <limits>
#include <map>
#include <ranges>
#include <set>
#include <sstream>
#include <string>
#include <tuple>
#include <vector>

#include "support/arrays.hpp"
#include "support/recorder.hpp"

namespace test {
namespace {

namespace tune = emmer::tune;
using tune::Status;
using Tuner = tune::Tuner<Space>;

constexpr tune::Options quick{.warm_ups = 0, .repeats = 1, .finalists = 1, .progress = nullptr};

struct AddOne {
  Array<int> data;
  KOKKOS_FUNCTION void operator()(int i) const { ++data(i); }
};

struct TeamFill {
  Array<float> data;
  KOKKOS_FUNCTION void operator()(Kokkos::TeamPolicy<Space>::member_type const& team) const {
    Kokkos::parallel_for(Kokkos::TeamThreadRange(team, data.extent_int(0)),
                         [&](int i) { data(i) = 1; });
  }
};

std::map<std::string, tune::Trial> by_name(tune::Results const& results) {
  std::map<std::string, tune::Trial> trials;
  for (auto const& trial : results.trials)
    trials[trial.kernel + emmer::detail::tuning::arguments_text(trial)] = trial;
  return trials;
}

/// The right output is all ones.
struct TunerOnOnes : testing::Test {
  TunerOnOnes() {
    tuner.output(y);
    tuner.reference([this] { fill(); });
  }
  void fill(float value = 1) const { Kokkos::deep_copy(Space{}, y, value); }

  Array<float> y{"y", 10};
  Tuner tuner;
};

TEST_F(TunerOnOnes, GivesEachAllowedCombinationInTheFormsPromised) {
  std::set<std::tuple<int, std::size_t, bool>> seen;
  tuner
      .add("kernel", tune::constants<1, 2, 4>("UNROLL"),
           tune::values("SIZE", std::vector<std::size_t>{2, 3, 4}),
           tune::constants<false, true>("FLAG"),
           [&](auto unroll, std::size_t size, auto flag) {
             seen.insert({std::integral_constant<int, unroll.value>{}, size,
                          std::bool_constant<flag.value>{}});
             fill();
           })
      .where([](int unroll, std::size_t size, bool) { return size % unroll == 0; })
      .where([](int unroll, std::size_t, bool flag) { return flag == (unroll > 1); });
  tuner.add("plain", [&] { fill(); });
  auto const results = tuner.run(quick);
  EXPECT_EQ(
      seen,
      (decltype(seen){
          {1, 2, false}, {1, 3, false}, {1, 4, false}, {2, 2, true}, {2, 4, true}, {4, 4, true}}));
  EXPECT_EQ(results.configurations, 7);
  tune::Trial const trial = by_name(results).at("kernelUNROLL=2 SIZE=4 FLAG=1");
  EXPECT_EQ(trial.value("SIZE"), 4);
  EXPECT_TRUE(contains(message_of([&] { trial.value("size"); }), "has no parameter named size"));
}

TEST_F(TunerOnOnes, TakesEnumerations) {
  enum class Path { slow = 3, fast = -2 };
  tuner
      .add("kernel", tune::constants<Path::slow, Path::fast>("A"),
           tune::values("B", {Path::slow, Path::fast}),
           [&](auto a, Path b) { fill(a.value == Path::fast && b == Path::slow ? 1 : 2); })
      .where([](Path a, Path b) { return a != b; });
  EXPECT_EQ(tuner.run(quick).best().value("A"), -2);
}

template <int A, int B>
struct FitsRegisters {
  static_assert(A * B <= 4);
};

TEST_F(TunerOnOnes, NeverCompilesConstantsThatTheLaunchRefuses) {
  tuner.add("kernel", tune::constants<1, 2, 4>("A"), tune::constants<2, 4>("B"),
            [&]<class A, class B>
              requires(A::value * B::value <= 4)
            (A, B) { fill(sizeof(FitsRegisters<A::value, B::value>)); });
  EXPECT_EQ(tuner.run(quick).configurations, 3);
}

TEST_F(TunerOnOnes, ShowsWrongKernelsAsWrongThoughTheRightAnswerWasThere) {
  tuner.add("right", [&] { fill(); });
  tuner.add("idle", [] {});
  tuner.add("short", [&] { Kokkos::deep_copy(Space{}, Kokkos::subview(y, std::pair(0, 9)), 1); });
  tuner.add("off", [&] { fill(1.5F); });
  tuner.baseline("peer", [&] { fill(); });
  tuner.baseline("wrong peer", [] {});
  auto const results = tuner.run(quick);
  auto const trials = by_name(results);
  EXPECT_EQ(results.best().kernel, "right");
  EXPECT_EQ(trials.at("idle").status, Status::wrong);
  EXPECT_EQ(trials.at("short").note, "y(9) is NaN or unwritten, but should be 1");
  EXPECT_EQ(trials.at("off").note, "y(0) is 1.5, but should be 1");
  EXPECT_TRUE(trials.at("peer").is_baseline);
  EXPECT_GT(trials.at("peer").seconds, 0);
  EXPECT_EQ(trials.at("wrong peer").status, Status::wrong);
  EXPECT_EQ(to_host(y), std::vector(10, 1.0F));
}

TEST_F(TunerOnOnes, HasNoBestWhereOnlyABaselineIsRight) {
  tuner.add("off", [&] { fill(2); });
  tuner.baseline("peer", [&] { fill(); });
  auto const results = tuner.run(quick);
  EXPECT_TRUE(contains(message_of<std::runtime_error>([&] { results.best(); }),
                       "no configuration ran and was right; off: y(0) is 2"));
}

TEST_F(TunerOnOnes, SkipsWhatTheDeviceCannotLaunchAndGoesOn) {
  tuner.add("teams", tune::values("TEAM", {65536, 0, 1}), tune::values("LANES", {3, 1}),
            [&](int team, int lanes) {
              Kokkos::parallel_for(tune::team_policy(Space{}, 1, team, lanes), TeamFill{y});
            });
  tuner.add("throws", [] { throw std::runtime_error("no room"); });
  tuner.add("throws later", [&, calls = 0]() mutable {
    if (++calls > 1) throw std::bad_alloc();
    fill();
  });
  if constexpr (emmer::detail::backend::is_gpu<Space>) {
    // More refusals than Kokkos has slots to lose.
    tuner.add("scratch", tune::values("ROUND", std::views::iota(0, 12)), [&](int) {
      Kokkos::TeamPolicy<Space> policy(1, 32);
      Kokkos::parallel_for(policy.set_scratch_size(0, Kokkos::PerTeam(1 << 20)), TeamFill{y});
    });
  }
  auto const results = tuner.run(quick);
  EXPECT_EQ(emmer::detail::tuning::arguments_text(results.best()), "TEAM=1 LANES=1");
  for (std::size_t i = 1; i < results.trials.size(); ++i)
    EXPECT_EQ(results.trials[i].status, Status::skipped) << results.trials[i].kernel;
  EXPECT_TRUE(contains(by_name(results).at("teamsTEAM=65536 LANES=1").note, "team size is 65536"));
  EXPECT_EQ(by_name(results).at("throws").note, "no room");
}

TEST_F(TunerOnOnes, KeepsToItsBudgetAndShowsProgressOnlyWhereAsked) {
  tuner.add("kernel", tune::values("N", std::views::iota(0, 50)), [&](int) { fill(); });
  std::ostringstream terminal;
  auto const results =
      tuner.run({.search = tune::Search::model, .trials = 12, .repeats = 1, .progress = &terminal});
  EXPECT_EQ(results.trials.size(), 12U);
  EXPECT_EQ(results.configurations, 50);
  EXPECT_TRUE(terminal.str().starts_with("\rtuning: 0%, 0 tried"));
  EXPECT_TRUE(terminal.str().ends_with(" \r"));

  testing::internal::CaptureStdout();
  testing::internal::CaptureStderr();
  tuner.run({.trials = 2, .repeats = 1});
  EXPECT_EQ(testing::internal::GetCapturedStderr() + testing::internal::GetCapturedStdout(), "");
}

TEST_F(TunerOnOnes, RefusesAFaultySetUpByName) {
  auto const launch = [&](auto...) { fill(); };
  auto const fault_of_add = [&](auto... parameters) {
    return message_of([&] { tuner.add("k", parameters..., launch); });
  };
  auto const fault_of_run = [&](tune::Options const& options) {
    return message_of([&] { tuner.run(options); });
  };
  EXPECT_EQ(fault_of_run({}), "emmer::tune::Tuner::run: no kernel was added");
  EXPECT_TRUE(contains(fault_of_add(tune::values("A", std::vector<int>{})), "A has no values"));
  EXPECT_TRUE(contains(fault_of_add(tune::constants<1, 2, 1>("A")), "A lists 1 twice"));
  EXPECT_TRUE(contains(fault_of_add(tune::values("A", {1}), tune::values("A", {2})),
                       "two parameters named A"));
  tuner.add("k", launch).where([] { return false; });
  EXPECT_TRUE(contains(fault_of_add(), "two kernels are named k"));
  EXPECT_TRUE(contains(fault_of_run({}), "the constraints allow no configuration"));
  EXPECT_TRUE(contains(fault_of_run({.trials = -1}), "Options::trials is -1"));
  EXPECT_TRUE(contains(fault_of_run({.seconds = std::nan("")}), "Options::seconds is nan"));
  EXPECT_TRUE(contains(fault_of_run({.repeats = 0}), "Options::repeats is 0"));
  EXPECT_TRUE(contains(message_of([&] { tuner.output(y, {.relative = -1}); }), "tolerance is -1"));

  Tuner bare;
  bare.add("k", launch);
  EXPECT_TRUE(contains(message_of([&] { bare.run(); }), "no output was named"));
  bare.output(y);
  EXPECT_TRUE(contains(message_of([&] { bare.run(); }), "no reference was given"));
}

TEST(Tuner, ResetsBeforeEveryCallOfAnInPlaceKernel) {
  Array<int> const data("data", 5);
  int unreset_calls = 0;
  bool is_reset = false;
  auto const add_one = [&] {
    unreset_calls += std::exchange(is_reset, false) ? 0 : 1;
    Kokkos::parallel_for(Kokkos::RangePolicy<Space>(0, 5), AddOne{data});
  };
  Tuner tuner;
  tuner.output(data);
  tuner.reference(add_one);
  tuner.reset([&] {
    Kokkos::deep_copy(Space{}, data, 41);
    is_reset = true;
  });
  tuner.add("kernel", add_one);
  EXPECT_EQ(tuner.run({.progress = nullptr}).best().samples, 21);
  EXPECT_EQ(unreset_calls, 0);
  EXPECT_EQ(to_host(data), std::vector(5, 42));
}

TEST(Tuner, RefusesAReferenceThatGivesNothingToCheckAndLosesNoData) {
  auto const data = to_device<double>({3, 1, 2});
  Tuner tuner;
  tuner.output(data);
  tuner.reference([] {});
  tuner.add("idle", [] {});
  EXPECT_TRUE(contains(message_of([&] { tuner.run(quick); }), "needs a reset hook"));
  EXPECT_EQ(to_host(data), (std::vector<double>{3, 1, 2}));
}

TEST(Tuner, RefusesAReferenceThatReadsSomeOfItsOutput) {
  auto const data = to_device<int>({3, 1, 2});
  Tuner tuner;
  tuner.output(data);
  tuner.reference([&] { Kokkos::parallel_for(Kokkos::RangePolicy<Space>(1, 2), AddOne{data}); });
  tuner.add("idle", [] {});
  EXPECT_TRUE(contains(message_of([&] { tuner.run(quick); }), "array(1) differs between two runs"));
  EXPECT_EQ(to_host(data), (std::vector{3, 1, 2}));
}

TEST(Tuner, KeepsTheElementsThatTheReferenceLeavesAlone) {
  auto const data = to_device<float>({5, 6, 7});
  auto const interior = [&] { Kokkos::deep_copy(Space{}, Kokkos::subview(data, 1), 1); };
  Tuner tuner;
  tuner.output(data);
  tuner.reference(interior);
  tuner.add("interior", interior);
  tuner.add("all", [&] { Kokkos::deep_copy(Space{}, data, 1); });
  EXPECT_EQ(by_name(tuner.run(quick)).at("all").status, Status::wrong);
  EXPECT_EQ(to_host(data), (std::vector<float>{5, 1, 7}));
}

template <class T, class... Tolerance>
bool accepts(std::vector<T> const& actual, std::vector<T> const& expected, Tolerance... tolerance) {
  Array<T> const y("y", actual.size());
  auto const writing = [&](std::vector<T> const& values) {
    return [y, source = to_device(values)] { Kokkos::deep_copy(Space{}, y, source); };
  };
  Tuner tuner;
  tuner.output(y, tolerance...);
  tuner.reference(writing(expected));
  tuner.add("kernel", writing(actual));
  return tuner.run(quick).trials.front().status == Status::ok;
}

TEST(Tuner, ComparesWithinTheTolerance) {
  constexpr float inf = std::numeric_limits<float>::infinity();
  constexpr float nan = std::numeric_limits<float>::quiet_NaN();
  EXPECT_TRUE(accepts<float>({100.01F, 1e-3F, -100}, {100, 0, -100}));
  EXPECT_FALSE(accepts<float>({100.1F, 0, -100}, {100, 0, -100}));
  EXPECT_FALSE(accepts<float>({1e30F, 1, 2}, {1e30F, 1, 1}));
  EXPECT_FALSE(accepts<double>({1 + 1e-6}, {1}));
  EXPECT_TRUE(accepts<float>({inf, nan, -0.0F}, {inf, nan, 0}));
  EXPECT_FALSE(accepts<float>({1, 1}, {inf, 1}));
  EXPECT_FALSE(accepts<float>({nan, 1}, {1, 1}, tune::Tolerance{.absolute = inf}));
  EXPECT_TRUE(accepts<float>({110, 1}, {100, 0}, tune::Tolerance{.relative = 0.1, .absolute = 1}));
  EXPECT_FALSE(accepts<float>({110, 1}, {100, 0}, tune::Tolerance{.relative = 0.1}));
  EXPECT_FALSE(accepts<Index>({(Index{1} << 62) + 1}, {Index{1} << 62}));
  EXPECT_TRUE(accepts<Index>({-1}, {1}, tune::Tolerance{.absolute = 2}));
  EXPECT_TRUE(accepts<Kokkos::complex<double>>({{1, 1e-12}}, {{1, 0}}));
  EXPECT_FALSE(accepts<Kokkos::complex<double>>({{1, 1e-3}}, {{1, 0}}));
  EXPECT_TRUE(accepts<float>({}, {}));
}

TEST(Tuner, ChecksSeveralOutputsOfAnyRankAndTouchesNothingBetweenTheirElements) {
  Kokkos::View<int***, Kokkos::LayoutLeft, Memory> const whole("whole", 4, 3, 5);
  auto const slab = Kokkos::subview(whole, std::pair(1, 3), 1, Kokkos::ALL);
  Kokkos::View<bool, Memory> const flag("flag");
  auto const write = [&](int corner, bool flagged) {
    Kokkos::deep_copy(Space{}, slab, 1);
    Kokkos::deep_copy(Space{}, Kokkos::subview(slab, 1, 3), corner);
    if (flagged) Kokkos::deep_copy(Space{}, flag, true);
  };
  Tuner tuner;
  tuner.output(slab);
  tuner.output(flag);
  tuner.reference([&] { write(1, true); });
  tuner.add("corner", [&] { write(7, true); });
  tuner.add("unflagged", [&] { write(1, false); });
  auto const trials = by_name(tuner.run(quick));
  EXPECT_EQ(trials.at("corner").note, "whole(1, 3) is 7, but should be 1");
  EXPECT_EQ(trials.at("unflagged").note, "flag() is unwritten, but should be 1");
  auto const all = to_host(Array<int>(whole.data(), whole.size()));
  EXPECT_EQ(std::count(all.begin(), all.end(), 0), 50);
}

TEST(Tuner, LabelsItsOwnWork) {
  Array<int> const data("data", 5);
  auto const add_one = [&] {
    Kokkos::parallel_for("emmer::test::add", Kokkos::RangePolicy<Space>(0, 5), AddOne{data});
  };
  Tuner tuner;
  tuner.output(data);
  tuner.reference(add_one);
  tuner.reset([&] { Kokkos::deep_copy(Space{}, data, 0); });
  tuner.add("kernel", add_one);
  Recorder const recorder;
  tuner.run(quick);
  std::erase_if(Recorder::kernels, [](auto const& label) { return label.starts_with("Kokkos::"); });
  expect_our_labels(Recorder::kernels);
  expect_our_labels(Recorder::allocations);
}

}  // namespace
}  // namespace test
