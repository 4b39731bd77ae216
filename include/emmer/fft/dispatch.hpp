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
#include "emmer/fft/request.hpp"
#include "emmer/fft/settings.hpp"
#include "emmer/fft/steps.hpp"
#include "emmer/fft/table_cache.hpp"
#include "emmer/primitives/call.hpp"
#include "emmer/primitives/launch.hpp"

namespace emmer::detail::inline EMMER_ISA::fourier {

/// Sets the first element of each output to that of the input, or to zero if there is none.
template <class Real, class In>
struct CopyFirstElements {
  Batch<Real, In> batch;

  KOKKOS_FUNCTION void operator()(Index i) const {
    auto const transform = batch.group(i, 1);
    if constexpr (is_complex<In>) {
      *transform.out = *transform.in;
    } else {
      *transform.out = {};
    }
  }
};

/// Whether it is of single complex points, or sums no real samples.
template <class In, class Out>
bool is_trivial(Request<In, Out> const& request) {
  bool is_single = true;
  for (int axis = 0; axis < max_rank; ++axis)
    is_single &= !request.axes.has[axis] || request.shape[axis].extent <= 1;
  return is_complex<In> ? is_single : request.shape[request.axes.last].extent == 0;
}

template <class Space, class In, class Out>
void run(Context<Space>& context, Request<In, Out> const& request) {
  using Real = RealOf<Out>;
  using Plan = std::conditional_t<backend::is_gpu<Space>, gpu::Plan<Space, In, Out>,
                                  cpu::Plan<Space, In, Out>>;
  if constexpr (is_complex<Out>) {
    if (is_trivial(request)) {
      if (static_cast<void const*>(request.in) == request.out) return;
      auto const batch =
          batch_along(request.axes.last, request.shape, request.in, request.out, Real{1});
      return launch_elements(context.space(), "emmer::fft::copy", batch.groups(1),
                             CopyFirstElements<Real, In>{batch});
    }
  }
  with_tables(context, [&] {
    auto const grids = Plan::find_grids(context, request);
    HeldArrays held(context);
    auto* const copy = held.template take<Complex<Real>>(Steps<In, Out>::copy_size(request, grids));
    Plan const plan(context, Steps(request, grids, copy));
    plan.execute(context.space());
  });
}

template <class Space, class Scalar>
void run(Context<Space>& context, Convolutions<Scalar> const& convolutions) {
  with_tables(context, [&] {
    if constexpr (backend::is_gpu<Space>) {
      gpu::convolve(context, convolutions);
    } else {
      cpu::convolve(context, convolutions);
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
