#pragma once

#include <array>
#include <optional>

#include "emmer/core/context.hpp"
#include "emmer/core/workspace.hpp"
#include "emmer/fft/gpu/mixed_radix/launch.hpp"
#include "emmer/fft/gpu/power_of_two/complex.hpp"
#include "emmer/fft/gpu/power_of_two/real.hpp"
#include "emmer/fft/gpu/scheduler.hpp"
#include "emmer/fft/gpu/select.hpp"
#include "emmer/fft/gpu/stockham/job.hpp"
#include "emmer/fft/steps.hpp"
#include "emmer/primitives/launch_list.hpp"

namespace emmer::detail::inline EMMER_ISA::fourier::gpu {

template <class Real, class Space>
Selector<Real> selector_for(Context<Space>& context) {
  return {resource<TableCache>(context), Device::of<Real>(context.space())};
}

/// Makes the tables that a choice needs, and lists its launches.
template <class Space, class In, class Out, class Real>
void schedule(Scheduler<Space> const& scheduler, Selector<Real> const& selector,
              TransformStep<In, Out> const& step, Choice const& choice, Real* workspace) {
  switch (choice.algorithm) {
    case Algorithm::power_of_two:
      return schedule_power_of_two(scheduler, step);
    case Algorithm::mixed_radix: {
      auto const shape = MixedRadixShape::of(step);
      auto const& layout = selector.template layout<In, Out>(shape).layout;
      using Tables = MixedRadixTables<Real, In, Out, Space>;
      return schedule_mixed_radix(
          scheduler, step,
          resource<TableCache>(scheduler.context)
              .template get<Tables>(shape.key(), layout, scheduler.context.space()));
    }
    default:
      return schedule_stockham(scheduler, step, choice, workspace);
  }
}

/// A whole transform on a GPU. It refers to the Context's tables and workspace.
template <class Space, class In, class Out>
class Plan {
  using Real = RealOf<Out>;

 public:
  static std::optional<Grids> find_grids([[maybe_unused]] Context<Space>& context,
                                         [[maybe_unused]] Request<In, Out> const& request) {
    if constexpr (Request<In, Out>::is_real) {
      return std::nullopt;
    } else {
      return selector_for<Real>(context).find_grids(request);
    }
  }

  Plan(Context<Space>& context, Steps<In, Out> const& steps) {
    Selector<Real> const selector = selector_for<Real>(context);
    std::array<Choice, max_rank> choices;
    Index elements = 0;
    steps.for_each([&](auto const& step, int number) {
      choices[number] = selector.choose(step);
      elements = greater(elements, choices[number].workspace);
    });
    auto* const room = reinterpret_cast<Real*>(workspace<AlignedComplex<Real>>(context, elements));
    steps.for_each([&](auto const& step, int number) {
      schedule(Scheduler<Space>{context, launches_}, selector, step, choices[number], room);
    });
  }

  void execute(Space const& space) const { launches_.enqueue(space); }

 private:
  LaunchList<Space> launches_;
};

}  // namespace emmer::detail::inline EMMER_ISA::fourier::gpu
