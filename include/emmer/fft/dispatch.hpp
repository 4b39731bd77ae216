#pragma once

// Transforms of several axes, as one batch an axis for the GPU's or the CPU's kernels.

#include <Kokkos_Core.hpp>
#include <array>
#include <cmath>
#include <optional>

#include "emmer/core/context.hpp"
#include "emmer/core/workspace.hpp"
#include "emmer/fft/batch.hpp"
#include "emmer/fft/checks.hpp"
#include "emmer/fft/cpu/convolve.hpp"
#include "emmer/fft/cpu/grids.hpp"
#include "emmer/fft/cpu/real.hpp"
#include "emmer/fft/cpu/real_grids.hpp"
#include "emmer/fft/cpu/transform.hpp"
#include "emmer/fft/gpu/convolve.hpp"
#include "emmer/fft/gpu/transform.hpp"
#include "emmer/fft/table_cache.hpp"
#include "emmer/primitives/call.hpp"
#include "emmer/primitives/launch.hpp"

namespace emmer::detail::inline EMMER_ISA::fourier {

/// The factor that a Norm puts on a direction.
template <class In, class Out>
RealOf<Out> scale_of(Request<In, Out> const& request, bool inverse) {
  double points = 1;
  for (int axis = 0; axis < max_rank; ++axis) {
    if (request.axes.has[axis]) points *= static_cast<double>(request.shape[axis].extent);
  }
  if (request.norm == Norm::ortho) return static_cast<RealOf<Out>>(std::sqrt(1 / points));
  bool const divides = request.norm == (inverse ? Norm::backward : Norm::forward);
  return static_cast<RealOf<Out>>(divides ? 1 / points : 1);
}

/// Sets the first element of each output to that of the input, or to zero if there is none.
template <class Real, class In>
struct CopyFirstElements {
  Batch<Real, In> batch;
  KOKKOS_FUNCTION void operator()(Index i) const {
    auto const transform = batch.group(i, 1);
    if constexpr (is_complex<In>) {
      *transform.out = *transform.in * batch.scale;
    } else {
      *transform.out = {};
    }
  }
};

template <class Space, class Real>
void transform_axis(Context<Space>& context, Batch<Real> const& batch, bool inverse) {
  if (batch.along.extent == 1) {
    launch_elements(context.space(), "emmer::fft::copy", batch.groups(1),
                    CopyFirstElements<Real, Complex<Real>>{batch});
  } else if constexpr (backend::is_gpu<Space>) {
    gpu::transform(context, batch, inverse);
  } else {
    cpu::transform(context, batch, inverse);
  }
}

/// Of the chosen axes that are longer than 1.
inline int count_long_axes(Shape const& shape, ChosenAxes const& axes) {
  int count = 0;
  for (int axis = 0; axis < max_rank; ++axis) {
    if (axes.has[axis] && shape[axis].extent > 1) ++count;
  }
  return count;
}

/// For a transform in place in the output.
inline Shape output_of(Shape shape) {
  for (Dimension& dimension : shape) dimension.in_stride = dimension.out_stride;
  return shape;
}

/// The first axis goes from `in` to `out`, and the others work in place there. The axis of the
/// longest stride is first, since it has the most use for a separate output.
template <class Space, class Real>
void transform_axes(Context<Space>& context, Complex<Real> const* in, Complex<Real>* out,
                    Shape shape, ChosenAxes axes, Real scale, bool inverse) {
  int const count = count_long_axes(shape, axes);
  if (count == 0 && in != out) {
    transform_axis(context, batch_along(axes.last, shape, in, out, scale), inverse);
  }
  bool const in_place = in == out;
  std::array<Batch<Real>, max_rank> batches;
  for (int done = 0; done < count; ++done) {
    int next = -1;
    for (int axis = 0; axis < max_rank; ++axis) {
      if (!axes.has[axis] || shape[axis].extent == 1) continue;
      if (next < 0 || shape[axis].out_stride > shape[next].out_stride) next = axis;
    }
    batches[done] = batch_along(next, shape, in, out, scale);
    axes.has[next] = false;
    scale = 1;
    in = out;
    shape = output_of(shape);
  }
  // An allocation that failed after the first axis would leave neither the input nor the result.
  for (int i = 1; i < count && in_place; ++i) {
    Rehearsal const rehearsal(resource<PlanCache>(context), true);
    transform_axis(context, batches[i], inverse);
  }
  for (int i = 0; i < count; ++i) transform_axis(context, batches[i], inverse);
}

template <class Space, class Real>
void run(Context<Space>& context, Request<Complex<Real>, Complex<Real>> const& request,
         bool inverse) {
  Real const scale = scale_of(request, inverse);
  with_plans(context, [&] {
    std::optional<Grids> grids;
    if constexpr (backend::is_gpu<Space>) {
      grids = gpu::find_grids(context, request);
    } else {
      grids = cpu::find_grids(request, backend::threads_of(context.space()));
    }
    if (!grids) {
      return transform_axes(context, request.in, request.out, request.shape, request.axes, scale,
                            inverse);
    }
    auto const transform_rest = [&](bool rehearsing) {
      Rehearsal const rehearsal(resource<PlanCache>(context), rehearsing);
      transform_axes(context, request.out, request.out, output_of(request.shape),
                     grids->rest_of(request.axes), Real{1}, inverse);
    };
    if (request.in == request.out) transform_rest(/*rehearsing=*/true);
    auto const batch = grids->batch(request, scale);
    if constexpr (backend::is_gpu<Space>) {
      gpu::launch_mixed_radix(context, grids->shape, batch, inverse);
    } else {
      cpu::run_grids<cpu::ComplexGrids<Real>>(context, grids->shape, batch, inverse);
    }
    transform_rest(/*rehearsing=*/false);
  });
}

template <class Space, class Real>
void run(Context<Space>& context, Request<Real, Complex<Real>> request) {
  Shape const& shape = request.shape;
  int const halved = request.axes.last;
  if (shape[halved].extent == 0) {
    auto const empty_sums = batch_along(halved, shape, request.in, request.out, Real{1});
    return launch_elements(context.space(), "emmer::fft::zero", empty_sums.groups(1),
                           CopyFirstElements<Real, Real>{empty_sums});
  }
  auto const batch = batch_along(halved, shape, request.in, request.out, scale_of(request, false));
  Shape spectrum = output_of(shape);
  spectrum[halved].extent = shape[halved].extent / 2 + 1;
  request.axes.has[halved] = false;
  with_plans(context, [&] {
    if constexpr (backend::is_gpu<Space>) {
      gpu::real_to_complex(context, batch);
    } else if (auto const grids = cpu::find_grids(request, backend::threads_of(context.space()))) {
      cpu::run_grids<cpu::RealGrids<Real>>(context, grids->shape,
                                           grids->batch(request, batch.scale),
                                           /*inverse=*/false);
      request.axes = grids->rest_of(request.axes);
    } else {
      cpu::transform_real(context, batch);
    }
    transform_axes(context, request.out, request.out, spectrum, request.axes, Real{1}, false);
  });
}

/// Makes the output dense, with its axes in the same order in memory. Returns its size.
inline Index pack_output(Shape& shape) {
  Shape const given = shape;
  Index size = 1;
  for (int axis = 0; axis < max_rank; ++axis) {
    size *= given[axis].extent;
    shape[axis].out_stride = 1;
    for (int other = 0; other < max_rank; ++other) {
      if (std::pair(given[other].out_stride, other) < std::pair(given[axis].out_stride, axis)) {
        shape[axis].out_stride *= given[other].extent;
      }
    }
  }
  return size;
}

template <class Space, class Real>
void run(Context<Space>& context, Request<Complex<Real>, Real> request) {
  Real const scale = scale_of(request, true);
  int const halved = request.axes.last;
  request.axes.has[halved] = false;
  std::optional<Grids> grids;
  if constexpr (!backend::is_gpu<Space>) {
    grids = cpu::find_grids(request, backend::threads_of(context.space()));
    if (grids) request.axes = grids->rest_of(request.axes);
  }
  with_plans(context, [&] {
    HeldArrays held(context);
    if (count_long_axes(request.shape, request.axes) > 0) {
      // The complex axes are transformed in a copy, since the input may not change.
      Shape spectrum = request.shape;
      spectrum[halved].extent = spectrum[halved].extent / 2 + 1;
      auto* const copy = held.template take<Complex<Real>>(pack_output(spectrum));
      transform_axes(context, request.in, copy, spectrum, request.axes, Real{1}, true);
      request.in = copy;
      for (int axis = 0; axis < max_rank; ++axis) {
        request.shape[axis].in_stride = spectrum[axis].out_stride;
      }
    }
    auto const batch = batch_along(halved, request.shape, request.in, request.out, scale);
    if constexpr (backend::is_gpu<Space>) {
      gpu::complex_to_real(context, batch);
    } else if (grids) {
      cpu::run_grids<cpu::RealGrids<Real>>(context, grids->shape, grids->batch(request, scale),
                                           /*inverse=*/true);
    } else {
      cpu::transform_real(context, batch);
    }
  });
}

template <class Space, class Scalar>
void run(Context<Space>& context, Convolutions<Scalar> const& convolutions) {
  with_plans(context, [&] {
    if constexpr (backend::is_gpu<Space>) {
      gpu::convolve(context, convolutions);
    } else {
      cpu::convolve(context, convolutions);
    }
  });
}

/// One call of a public function.
template <Executor On, class... Arguments>
void run_as(char const* function, On& on, Arguments const&... arguments) {
  run_call(function, on, [&](ContextOf<On>& context) {
    check_settings(function, settings_of<FftSettings>(context));
    run(context, arguments...);
  });
}

}  // namespace emmer::detail::inline EMMER_ISA::fourier
