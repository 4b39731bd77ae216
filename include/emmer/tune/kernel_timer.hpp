#pragma once

// Runs one kernel on one instance, to check it or to time it.

#include <exception>
#include <functional>
#include <memory>
#include <stdexcept>
#include <string>
#include <vector>

#include "emmer/backend/device.hpp"
#include "emmer/backend/event.hpp"
#include "emmer/backend/kokkos_quirks.hpp"
#include "emmer/tune/output.hpp"

namespace emmer::detail::tuning {

using Launch = std::function<void()>;

/// What a launch threw, as distinct from a fault of a hook or of the device.
struct LaunchError : std::runtime_error {
  using std::runtime_error::runtime_error;
};

template <class Space>
struct KernelTimer {
  Space space;
  std::vector<std::unique_ptr<Output>> outputs;
  std::vector<Launch> resets;

  /// Runs `work` with what `reference` writes as the right answer, and leaves that in the outputs.
  /// After an exception they are as they were.
  void with_reference(Launch const& reference, std::function<void()> const& work) {
    auto const run_on = [&](Filling filling) {
      prepare(filling);
      reference();
      backend::check_launches(space);
    };
    for (auto const& output : outputs) output->save();
    try {
      run_on(Filling::unwritten);
      for (auto const& output : outputs) output->expect_contents();
      run_on(Filling::other);
      for (auto const& output : outputs) output->confirm_contents();
      work();
    } catch (...) {
      for (auto const& output : outputs) output->restore();
      throw;
    }
    for (auto const& output : outputs) output->finish();
  }

  /// Empty if the launch is right. This and `time` may throw a LaunchError.
  std::string fault_of(Launch const& launch) {
    prepare(Filling::unwritten);
    attempt([&] {
      launch();
      backend::check_launches(space);
    });
    for (auto const& output : outputs) {
      std::string fault = output->mismatch();
      if (!fault.empty()) return fault;
    }
    return {};
  }

  /// Whether calls may follow each other with nothing between.
  bool can_repeat() const { return resets.empty(); }

  /// The mean seconds of `calls` in a row.
  double time(Launch const& launch, int calls) {
    auto const repeat = [&] {
      for (int call = 0; call < calls; ++call) attempt(launch);
    };
    return backend::seconds_of(space, [&] { reset(); }, repeat) / calls;
  }

 private:
  void reset() {
    for (Launch const& hook : resets) hook();
  }

  void prepare(Filling filling) {
    for (auto const& output : outputs) output->fill(filling);
    reset();
  }

  void attempt(Launch const& launch) {
    try {
      launch();
    } catch (std::exception const& error) {
      backend::recover_from_refusal(space);
      throw LaunchError(error.what());
    }
  }
};

}  // namespace emmer::detail::tuning
