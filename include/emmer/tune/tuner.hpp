#pragma once

#include <Kokkos_Core.hpp>
#include <concepts>
#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <tuple>
#include <utility>
#include <vector>

#include "emmer/core/context.hpp"
#include "emmer/core/plain_text.hpp"
#include "emmer/core/region.hpp"
#include "emmer/tune/kernel_timer.hpp"
#include "emmer/tune/options.hpp"
#include "emmer/tune/results.hpp"
#include "emmer/tune/tuning_run.hpp"
#include "emmer/tune/variant.hpp"

namespace emmer::tune {

/// Finds the fastest right configuration among kernel variants. Launches, the reference and reset
/// hooks must enqueue their work on the tuner's instance. It must end before Kokkos::finalize.
template <detail::ExecutionSpace Space = Kokkos::DefaultExecutionSpace>
class Tuner {
 public:
  Tuner() = default;
  explicit Tuner(Space const& space) : timer_{space, {}, {}} {}
  explicit Tuner(Context<Space> const& context) : Tuner(context.space()) {}

  /// A View that the kernels write. Before a checked call it is filled with NaNs, or with an
  /// unusual integer. Integers must be exact, and other numbers right in half their digits.
  template <detail::AnyView View>
  void output(View const& view) {
    add_output(view, std::nullopt);
  }

  template <detail::AnyView View>
  void output(View const& view, Tolerance tolerance) {
    detail::require(tolerance.relative >= 0 && tolerance.absolute >= 0, "tune::Tuner::output",
                    "the tolerance is ", tolerance.relative, " relative and ", tolerance.absolute,
                    " absolute, but both must be at least 0");
    add_output(view, tolerance);
  }

  /// Writes the right outputs. It runs twice, and is not timed.
  void reference(std::function<void()> launch) { reference_ = std::move(launch); }

  /// Runs before every call, outside the timing, to restore what the kernels both read and write.
  void reset(std::function<void()> hook) { timer_.resets.push_back(std::move(hook)); }

  /// add(name, parameters..., launch): a variant. `launch` gets an argument for each parameter. If
  /// it throws, that configuration is skipped. The result's `where` adds a constraint.
  template <class... ParametersAndLaunch>
    requires(sizeof...(ParametersAndLaunch) > 0)
  auto add(std::string name, ParametersAndLaunch... rest) {
    return add_unpacked(std::move(name), std::tuple(std::move(rest)...),
                        std::make_index_sequence<sizeof...(rest) - 1>{});
  }

  /// A kernel that is checked, timed and listed for comparison, but cannot win.
  void baseline(std::string name, std::function<void()> launch) {
    baselines_.push_back(*detail::tuning::make_variant(std::move(name), std::move(launch)));
  }

  /// Afterwards the outputs hold the reference's result. If this throws, they are as they were.
  Results run(Options const& options = {}) {
    using namespace detail;
    char const* const function = "tune::Tuner::run";
    tuning::check_options(function, options);
    require(!variants_.empty(), function, "no kernel was added");
    require(!timer_.outputs.empty(), function, "no output was named, so nothing could be checked");
    require(reference_ != nullptr, function, "no reference was given");
    std::vector<tuning::Variant> variants;
    variants.reserve(variants_.size());
    for (auto const& variant : variants_) variants.push_back(*variant);
    tuning::Grid const grid(variants);
    require(grid.size() > 0, function, "the constraints allow no configuration");

    detail::Region const region("tune");
    Results results{backend::device_name(timer_.space), grid.size(), {}};
    timer_.with_reference(reference_, [&] {
      results.trials = tuning::TuningRun(timer_, options).run(variants, grid, baselines_);
    });
    return results;
  }

 private:
  template <class View>
  void add_output(View const& view, std::optional<Tolerance> tolerance) {
    using namespace detail;
    using Element = ElementOf<View>;
    static_assert(std::integral<Element> || FloatingScalar<Element>,
                  "emmer: an output must hold integers, float, double or complex numbers.");
    static_assert(is_writable<View>, "emmer: an output must not be const.");
    static_assert(can_access<Space, View>,
                  "emmer: an output must be in memory that the execution space can reach.");
    std::string name = view.label();
    if (name.empty()) name = plain_text("output ", timer_.outputs.size() + 1);
    timer_.outputs.push_back(
        std::make_unique<tuning::TypedOutput<Space, tuning::OutputElement<Element>>>(
            timer_.space, view, std::move(name), tolerance));
  }

  template <class... Parts, std::size_t... I>
  auto add_unpacked(std::string name, std::tuple<Parts...> parts,
                    std::index_sequence<I...> /*places*/) {
    using namespace detail::tuning;
    using All = std::tuple<Parts...>;
    static_assert(
        (Parameter<std::tuple_element_t<I, All>> && ...),
        "emmer: add takes a name, then tune::values or tune::constants, then the launch.");
    for (auto const& other : variants_)
      detail::require(other->name != name, "tune::Tuner::add", "two kernels are named ", name);
    variants_.push_back(make_variant(std::move(name), std::move(std::get<sizeof...(I)>(parts)),
                                     std::get<I>(parts)...));
    return Constraints<typename std::tuple_element_t<I, All>::value_type...>(variants_.back());
  }

  detail::tuning::KernelTimer<Space> timer_;
  std::function<void()> reference_;
  std::vector<std::shared_ptr<detail::tuning::Variant>> variants_;
  std::vector<detail::tuning::Variant> baselines_;
};

}  // namespace emmer::tune
