#pragma once

// Complex and real transforms along one axis, on a GPU.

#include <utility>

#include "emmer/backend/memory.hpp"
#include "emmer/core/context.hpp"
#include "emmer/fft/batch.hpp"
#include "emmer/fft/gpu/select.hpp"
#include "emmer/fft/gpu/stockham/circular.hpp"
#include "emmer/fft/gpu/stockham/cost.hpp"
#include "emmer/fft/gpu/stockham/launch.hpp"
#include "emmer/fft/gpu/stockham/multi_pass.hpp"

namespace emmer::detail::inline EMMER_ISA::fourier::gpu {

template <class Space, class Real>
void run_job(Context<Space>& context, StockhamPass<Real> const& job, Index length) {
  if (needs_bluestein<Real>(context, length)) {
    return plan_for<BluesteinPlan<Real, Space>>(context, length).transform(context, job);
  }
  int const capacity = plan_for<RadixPlan>(context, length).template capacity<Real>(false, false);
  bool const output_has_room = job.in.data != job.out.data && job.out.im.positions.end == length;
  // Two passes are quicker than one whose tiles would use less than a sector of each row.
  bool const too_narrow = job.axes[0].stride.out < job.out.step && capacity < job.axes[0].extent &&
                          capacity * sizeof(Complex<Real>) < 32;
  bool const prefers_columns = too_narrow && output_has_room &&
                               job.epilogue.postprocess.pairs == 0 &&
                               !plan_for<ColumnPlan<Real>>(context, length).lengths.empty();
  if (capacity > 0 && !prefers_columns) {
    return launch_pass(context, "emmer::fft::stockham", job, length);
  }
  auto const intermediate =
      output_has_room
          ? IntermediateBuffer<Real>::in_output_of(job)
          : IntermediateBuffer<Real>::dense(
                job, length, complex_workspace<Real>(context, count_transforms(job) * length));
  ColumnPasses<Space, Real>(context, length).transform(job, intermediate, Digits::spectrum);
}

/// The inverse is the forward transform between conjugations.
template <class Space, class Real>
void transform(Context<Space>& context, Batch<Real> const& batch, bool inverse) {
  Index const length = batch.along.extent;
  if (run_selected_kernel(context, batch, inverse)) return;
  StockhamPass<Real> job =
      pass_over(batch, complex_operand(&batch.in->re, batch.along.in_stride, {0, length}),
                complex_operand(&batch.out->re, batch.along.out_stride, {0, length}));
  job.prologue.conjugate = job.epilogue.conjugate = inverse;
  run_job(context, job, length);
}

/// In place, from the spectra of real signals' pairs to those of the signals.
template <class Real>
struct Postprocess {
  RealToComplex<Real> batch;
  RootTable<Real> roots;
  bool across;

  KOKKOS_FUNCTION Index steps() const { return batch.along.extent / 4 + 1; }

  KOKKOS_FUNCTION void operator()(Index number) const {
    Index const width = across ? batch.across.extent : 1;
    Index const k = number / width % steps();
    Index const other = batch.along.extent / 2 - k;
    Index const stride = batch.along.out_stride;
    Complex<Real>* const data =
        batch.group(number / width / steps() * width + number % width, 1).out;
    Complex<Real> const own = data[k * stride];
    Complex<Real> const mirror = data[k == 0 ? 0 : other * stride];
    Complex<Real> const root = roots(k);
    data[k * stride] = postprocess(own, mirror, root);
    data[other * stride] = postprocess(mirror, own, mirrored(root));
  }
};

template <class Real, class Space>
bool can_stage(Context<Space>& context, Index length, bool half_will_do) {
  if (!needs_bluestein<Real>(context, length)) {
    Radices const& radices = plan_for<RadixPlan>(context, length);
    return half_will_do ? radices.can_stage_half<Real>() : radices.capacity<Real>(false, true) > 0;
  }
  return convolves_in_one_pass<Real>(
      context, plan_for<BluesteinPlan<Real, Space>>(context, length).padded(), true);
}

/// An even length is transformed as half as many complex pairs.
template <class Space, class Real>
void real_to_complex(Context<Space>& context, RealToComplex<Real> const& batch) {
  if (run_selected_kernel(context, batch, false)) return;
  auto const [length, in_stride, out_stride, unused] = batch.along;
  Index const half = length / 2;
  if (length % 2 != 0) {
    return run_job(context,
                   pass_over(batch, real_operand(batch.in, in_stride, {0, length}),
                             complex_operand(&batch.out->re, out_stride, {0, half + 1})),
                   length);
  }
  StockhamPass<Real> job = pass_over(batch, pair_operand(batch.in, in_stride, {0, length}),
                                     complex_operand(&batch.out->re, out_stride, {0, half}));
  job.epilogue.scale /= 2;
  RootTable<Real> const roots = roots_for<Real>(context, length);
  bool const writes_from_registers =
      in_stride == 1 && out_stride == 1 && backend::is_aligned(batch.out, sizeof(Complex<Real>));
  if (can_stage<Real>(context, half, writes_from_registers)) {
    job.epilogue.postprocess = {half, roots, std::exchange(job.epilogue.scale, 1)};
    return run_job(context, job, half);
  }
  run_job(context, job, half);
  Postprocess<Real> const kernel{batch, roots, batch.is_interleaved()};
  launch_elements(context.space(), "emmer::fft::postprocess", batch.groups(1) * kernel.steps(),
                  kernel);
}

template <class Space, class Real>
void complex_to_real(Context<Space>& context, ComplexToReal<Real> const& batch) {
  if (run_selected_kernel(context, batch, true)) return;
  auto const [length, in_stride, out_stride, unused] = batch.along;
  Index const half = length / 2;
  if (length % 2 != 0) {
    StockhamPass<Real> job =
        pass_over(batch, complex_operand(&batch.in->re, in_stride, {0, half + 1}),
                  real_operand(batch.out, out_stride, {0, length}));
    // Doubling the real part of the result stands for the other half of the spectrum.
    job.prologue = Prologue<Real>{.conjugate = true, .first_weight = 0.5};
    job.epilogue.scale *= 2;
    return run_job(context, job, length);
  }
  StockhamPass<Real> job = pass_over(batch, complex_operand(&batch.in->re, in_stride, {0, half}),
                                     pair_operand(batch.out, out_stride, {0, length}));
  job.prologue = Prologue<Real>{.conjugate = true,
                                .first_weight = 1,
                                .preprocess = {half, roots_for<Real>(context, length)},
                                .position_step = job.in.step};
  job.epilogue.conjugate = true;
  run_job(context, job, half);
}

}  // namespace emmer::detail::inline EMMER_ISA::fourier::gpu
