#pragma once

#include <algorithm>
#include <optional>
#include <span>
#include <type_traits>
#include <vector>

#include "emmer/core/context.hpp"
#include "emmer/core/workspace.hpp"
#include "emmer/fft/buffered_step.hpp"
#include "emmer/fft/gpu/mixed_radix/launch.hpp"
#include "emmer/fft/gpu/pipeline/launch.hpp"
#include "emmer/fft/gpu/power_of_two/complex.hpp"
#include "emmer/fft/gpu/power_of_two/real.hpp"
#include "emmer/fft/gpu/scheduler.hpp"
#include "emmer/fft/gpu/select.hpp"
#include "emmer/fft/gpu/stockham/job.hpp"
#include "emmer/fft/multiplier.hpp"
#include "emmer/primitives/launch_list.hpp"

namespace emmer::detail::inline EMMER_ISA::fourier::gpu {

template <class Real, class Space>
Selector<Real> selector_for(Context<Space>& context) {
  return {resource<TableCache>(context), Device::of<Real>(context.space())};
}

template <class Real, class Space>
PipelineSelector<Real> pipeline_selector_for(Context<Space>& context) {
  return {resource<TableCache>(context), backend::resident_threads(context.space())};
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

/// A whole call on a GPU. It refers to the Context's tables and workspace.
///
/// The mixed-radix kernel takes long to compile, so only plain steps from `In` to `Out` get it.
/// Where both are real the call is of cosines or a spectral_multiply, which get no power-of-two
/// kernel either.
template <class Space, class In, class Out, bool Multiplies = false>
class Plan {
  using Real = RealOf<Out>;
  using Step = AxisStep<Real>;
  static constexpr RealSteps real_steps = real_steps_of<In, Out, Multiplies>;

 public:
  static std::optional<Grids> find_grids([[maybe_unused]] Context<Space>& context,
                                         [[maybe_unused]] Request<In, Out> const& request) {
    if constexpr (Request<In, Out>::is_real) {
      return std::nullopt;
    } else {
      auto const grids = selector_for<Real>(context).find_grids(request);
      // With other axes besides, a small box is one launch of the pipeline kernel.
      bool const is_small =
          pipeline_selector_for<Real>(context).is_small(request.points() * Index{sizeof(In)});
      return grids && is_small && grids->inside.has != request.axes.has ? std::nullopt : grids;
    }
  }

  template <class Scalar>
  static bool can_fuse(Context<Space>& context, Request<Scalar, Scalar> const& request, int axis) {
    return pipeline_selector_for<Real>(context).can_fuse(request, axis);
  }

  Plan(Context<Space>& context, std::span<Step const> steps, Index buffer_bytes,
       Multiplier<Space, Real> const* multiplier = nullptr)
      : context_(context),
        selector_(selector_for<Real>(context)),
        pipeline_selector_(pipeline_selector_for<Real>(context)),
        buffer_bytes_(buffer_bytes),
        multiplier_(multiplier) {
    std::vector<Group> groups;
    groups.reserve(steps.size());
    for (; !steps.empty(); steps = steps.subspan(groups.back().steps.size()))
      groups.push_back(first_group(steps));
    Index elements = 0;
    for (Group const& group : groups)
      elements = greater(elements, group.buffer + group.choice.workspace);
    auto* const room =
        reinterpret_cast<Complex<Real>*>(workspace<AlignedComplex<Real>>(context, elements));
    for (Group const& group : groups) schedule_group(group, room);
  }

  void execute(Space const& space) const { launches_.enqueue(space); }

 private:
  /// Steps that run together: several on the pipeline kernel, or one in any way.
  struct Group {
    std::span<Step const> steps;
    std::optional<Planes> pipeline = {};
    Choice choice = {};  ///< For a plain step, or for that inside a buffered one.
    Index buffer = 0;    ///< In complex elements.
  };

  static constexpr bool is_fourier = is_complex<In> || is_complex<Out>;

  template <class From, class To>
  static constexpr bool is_own = std::is_same_v<From, In> && std::is_same_v<To, Out>;

  /// Whether a step that has a launch to itself is quicker on another kernel than the pipeline.
  bool has_quicker_kernel(Step const& step) const {
    if (!is_fourier || !step.is_plain()) return false;
    return step.template visit_plain<real_steps>(
        [&]<class From, class To>(TransformStep<From, To> const& plain) {
          return is_own<From, To> || selector_.takes(Algorithm::power_of_two, plain);
        });
  }

  Group first_group(std::span<Step const> steps) const {
    Step const& step = steps.front();
    if (steps.size() > 1 || !has_quicker_kernel(step)) {
      auto const end = std::ranges::find_if_not(
          steps, [&](Step const& next) { return pipeline_selector_.takes(next); });
      if (end != steps.begin()) {
        Planes const planes = pipeline_selector_.chain({steps.begin(), end});
        if (planes.steps > 1 || !has_quicker_kernel(step))
          return {steps.first(planes.steps), planes};
      }
    }
    Group group{steps.first(1)};
    if (step.is_plain()) {
      group.choice =
          step.template visit_plain<real_steps>([&](auto const& plain) { return choose(plain); });
    } else if (step.multiplication == Multiplication::none) {
      BufferedStep<Real> const buffered(step, buffer_bytes_);
      group.buffer = buffered.buffer_size();
      if (auto const inner = buffered.transform_in(nullptr)) group.choice = choose(*inner);
    }
    return group;
  }

  template <class From, class To>
  Choice choose(TransformStep<From, To> const& step) const {
    if constexpr (is_own<From, To>) {
      return selector_.choose(step);
    } else {
      if (is_fourier && selector_.takes(Algorithm::power_of_two, step))
        return {Algorithm::power_of_two};
      return selector_.choose_stockham(step);
    }
  }

  template <class From, class To>
  void schedule_plain(LaunchList<Space>& launches, TransformStep<From, To> const& step,
                      Choice const& choice, Complex<Real>* room) const {
    Scheduler<Space> const scheduler{context_, launches};
    if constexpr (is_own<From, To>) {
      schedule(scheduler, selector_, step, choice, reinterpret_cast<Real*>(room));
    } else {
      if constexpr (is_fourier) {
        if (choice.algorithm == Algorithm::power_of_two)
          return schedule_power_of_two(scheduler, step);
      }
      schedule_stockham(scheduler, step, choice, reinterpret_cast<Real*>(room));
    }
  }

  void schedule_group(Group const& group, Complex<Real>* room) {
    Step const& step = group.steps.front();
    if (group.pipeline) {
      PipelineLaunch<Real> const launch(context_, pipeline_selector_, group.steps, *group.pipeline);
      // The factor's kernel takes the other steps too, so that only one is compiled.
      if constexpr (Multiplies) {
        multiplier_->add_pipeline(launches_, launch);
      } else {
        launch.add_to(launches_, NoFactor{});
      }
    } else if (group.buffer > 0) {
      schedule_buffered(group, room);
    } else if (step.multiplication == Multiplication::alone) {
      launches_.add([this, &step](Space const& space) { multiplier_->multiply(space, step); });
    } else {
      step.template visit_plain<real_steps>(
          [&](auto const& plain) { schedule_plain(launches_, plain, group.choice, room); });
    }
  }

  void schedule_buffered(Group const& group, Complex<Real>* room) {
    BufferedStep<Real> const buffered(group.steps.front(), buffer_bytes_);
    LaunchList<Space> inner;
    if (auto const plain = buffered.transform_in(room))
      schedule_plain(inner, *plain, group.choice, room + group.buffer);
    launches_.add([inner, room, chunks = buffered.prepare(context_)](Space const& space) {
      chunks.run(space, room, [&] { inner.enqueue(space); });
    });
  }

  Context<Space>& context_;
  Selector<Real> selector_;
  PipelineSelector<Real> pipeline_selector_;
  Index buffer_bytes_;
  Multiplier<Space, Real> const* multiplier_;
  LaunchList<Space> launches_;
};

}  // namespace emmer::detail::inline EMMER_ISA::fourier::gpu
