#pragma once

// A transform is planned whole, and then executed. All that may fail, which is the making of tables
// and workspace, comes before the first kernel. Else a transform in place could lose its data.

#include <type_traits>

#include "emmer/backend/space.hpp"
#include "emmer/core/context.hpp"
#include "emmer/core/workspace.hpp"
#include "emmer/fft/batch.hpp"
#include "emmer/fft/cpu/convolve.hpp"
#include "emmer/fft/cpu/plan.hpp"
#include "emmer/fft/gpu/convolve.hpp"
#include "emmer/fft/gpu/plan.hpp"
#include "emmer/fft/multiplier.hpp"
#include "emmer/fft/request.hpp"
#include "emmer/fft/settings.hpp"
#include "emmer/fft/steps.hpp"
#include "emmer/fft/table_cache.hpp"
#include "emmer/primitives/call.hpp"

namespace emmer::detail::inline EMMER_ISA::fourier {

template <class Space, class In, class Out, bool Multiplies = false>
using PlanFor = std::conditional_t<backend::is_gpu<Space>, gpu::Plan<Space, In, Out, Multiplies>,
                                   cpu::Plan<Space, In, Out, Multiplies>>;

template <class Plan, class Space, class Real, class In, class Out>
void run_steps(Context<Space>& context, Request<In, Out> const& request, Steps<Real> steps,
               Multiplier<Space, Real> const* multiplier = nullptr) {
  // A call in place, or with workspace already, gives its buffered steps under a tenth of the data.
  Index const bytes = request.points() * Index{lesser(sizeof(In), sizeof(Out))};
  bool const is_frugal = request.is_in_place() || steps.workspace() > 0;
  Index const buffer_bytes = greater<Index>(is_frugal ? bytes / 12 : bytes, 512 << 10);

  HeldArrays held(context);
  auto* const room = held.template take<AlignedComplex<Real>>(ceil_div(steps.workspace(), 2));
  Plan const plan(context, steps.with_workspace(reinterpret_cast<Real*>(room)), buffer_bytes,
                  multiplier);
  plan.execute(context.space());
}

template <class Space, class In, class Out>
void run(Context<Space>& context, Request<In, Out> const& request) {
  using Plan = PlanFor<Space, In, Out>;
  with_tables(context, [&] {
    run_steps<Plan>(context, request,
                    Steps<RealOf<Out>>(request, Plan::find_grids(context, request)));
  });
}

template <class Space, class Scalar>
void run(Context<Space>& context, CosineRequest<Scalar> const& request) {
  using Real = RealOf<Scalar>;
  with_tables(context, [&] {
    run_steps<PlanFor<Space, Real, Real>>(context, request, Steps<Real>(request, std::nullopt));
  });
}

template <class Space, class Scalar>
void run(Context<Space>& context, MultiplyRequest<Space, Scalar> const& request) {
  using Real = RealOf<Scalar>;
  using Plan = PlanFor<Space, Real, Real, true>;
  auto const can_fuse = [&](int axis) { return Plan::can_fuse(context, request, axis); };
  with_tables(context, [&] {
    run_steps<Plan>(context, request,
                    Steps<Real>(request, request.multiplier->is_complex(), can_fuse),
                    request.multiplier);
  });
}

/// Repeats ask for no memory that the first has not.
template <class Space, class Scalar>
void run(Context<Space>& context, Convolutions<Scalar> const& convolutions) {
  with_tables(context, [&] {
    for (Index repeat = 0; repeat < convolutions.repeats.count; ++repeat) {
      if constexpr (backend::is_gpu<Space>) {
        gpu::convolve(context, convolutions.repeated(repeat));
      } else {
        cpu::convolve(context, convolutions.repeated(repeat));
      }
    }
  });
}

/// One call of a public function.
template <Executor On, class Work>
void run_as(char const* function, On& on, Work const& work) {
  run_call(function, on, [&](ContextOf<On>& context) {
    check_settings(function, settings_of<FftSettings>(context));
    run(context, work);
  });
}

}  // namespace emmer::detail::inline EMMER_ISA::fourier
