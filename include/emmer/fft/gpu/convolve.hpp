#pragma once

// Convolutions on a GPU: the filters' spectra go to the workspace, and then one job does the rest.

#include "emmer/core/context.hpp"
#include "emmer/fft/batch.hpp"
#include "emmer/fft/gpu/circular.hpp"

namespace emmer::detail::fourier::gpu {

/// How signals become complex elements, and the length of the transforms of those.
struct Framing {
  Index length;
  bool in_pairs;
  /// Whether a circular convolution is done with padding, and a filter that repeats.
  bool unrolled;
};

/// Real data goes in pairs where one pass can take them, which halves the work.
template <class Space, class Scalar>
Framing framing_for(Context<Space>& context, Convolutions<Scalar> const& convolutions) {
  using Real = RealOf<Scalar>;
  Index const length = convolutions.batch.along.extent;
  if (convolutions.circular && is_smooth(length)) {
    bool const in_pairs = !is_complex<Scalar> && length % 2 == 0 &&
                          convolves_in_one_pass<Real>(context, length / 2, true);
    return {in_pairs ? length / 2 : length, in_pairs, false};
  }
  Index const least = convolutions.circular ? 2 * length - 1 : convolutions.least_padded_length();
  if constexpr (!is_complex<Scalar>) {
    Index const pairs = plan_for<PaddingPlan<Real>>(context, ceil_div(least, 2)).parked_length;
    if (pairs > 0) return {pairs, true, convolutions.circular};
  }
  return {plan_for<PaddingPlan<Real>>(context, least).length, false, convolutions.circular};
}

template <class Scalar, class T>
Port<T> framed_port(Framing const& framing, T* data, Index stride, Range samples) {
  if (is_complex<Scalar>) return complex_port(data, stride, samples);
  return framing.in_pairs ? pair_port(data, stride, samples) : real_port(data, stride, samples);
}

/// Pads filters of a period, and repeats them before their start, which is at the padding's end.
template <class Scalar>
struct UnrollFilters {
  using Real = RealOf<Scalar>;
  Pass<Real> job;  ///< From the filters to their spectra's place.
  Index filter_step;
  Index filter_length;
  Index period;
  Framing framing;

  KOKKOS_FUNCTION Scalar sample(Offsets const& filter, Index n) const {
    if (n >= period) n += period - (framing.in_pairs ? 2 : 1) * framing.length;
    if (n < 0 || n >= filter_length) return {};
    return *reinterpret_cast<Scalar const*>(job.in.data + filter.in + n * filter_step);
  }

  KOKKOS_FUNCTION void operator()(Index number) const {
    Index const k = number % framing.length;
    number /= framing.length;
    Offsets filter;
    for (int i = 0; i < batch_axes; number /= job.axes[i++].extent) {
      filter = filter.moved(number % job.axes[i].extent, job.axes[i].stride);
    }
    Complex<Real> value;
    if constexpr (is_complex<Scalar>) {
      value = sample(filter, k);
    } else if (framing.in_pairs) {
      value = {sample(filter, 2 * k), sample(filter, 2 * k + 1)};
    } else {
      value = {sample(filter, k), 0};
    }
    write_whole(job.out.data + filter.out + k * job.out.step, value);
  }
};

/// Leaves the spectra in `room`, and tells `job` where they are.
template <class Space, class Scalar, class Real>
void prepare_filters(Context<Space>& context, Convolutions<Scalar> const& convolutions,
                     Framing const& framing, Real* room, Pass<Real>& job) {
  constexpr Index reals = sizeof(Scalar) / sizeof(Real);
  auto const& batch = convolutions.batch;
  auto const dimensions = dimensions_of(batch);
  Pass<Real> filters = job;
  filters.in = framed_port<Scalar>(framing, reinterpret_cast<Real const*>(convolutions.filter),
                                   batch.along.filter_stride, {0, convolutions.filter_length});
  for (int i = 0; i < batch_axes; ++i) {
    filters.axes[i].stride.in = dimensions[i].filter_stride * reals;
    if (convolutions.shares_filter()) filters.axes[i].extent = 1;
  }
  auto const spectra = Stopover<Real>::dense(filters, framing.length, room);
  filters = spectra.as_output_of(filters);
  if (framing.unrolled) {
    arch::launch_elements(
        context.space(), "emmer::fft::unroll_filter", count_transforms(filters) * framing.length,
        UnrollFilters<Scalar>{filters, batch.along.filter_stride * reals,
                              convolutions.filter_length, batch.along.extent, framing});
    filters = spectra.as_input_of(filters);
  }
  transform_filters(context, filters, framing.length);

  job.filter = {reinterpret_cast<AlignedComplex<Real> const*>(room), spectra.port.step / 2};
  if (framing.in_pairs)
    job.filter.pairing = {framing.length, roots_for<Real>(context, 2 * framing.length)};
  for (int i = 0; i < batch_axes && !convolutions.shares_filter(); ++i) {
    job.axes[i].stride.filter = spectra.strides[i] / 2;
  }
}

template <class Space, class Scalar>
void convolve(Context<Space>& context, Convolutions<Scalar> const& convolutions) {
  using Real = RealOf<Scalar>;
  auto const& batch = convolutions.batch;
  Framing const framing = framing_for(context, convolutions);
  Range const kept{convolutions.first, convolutions.first + convolutions.count};
  Pass<Real> job = pass_over(
      batch,
      framed_port<Scalar>(framing, reinterpret_cast<Real const*>(batch.in), batch.along.in_stride,
                          {0, batch.along.extent}),
      framed_port<Scalar>(framing,
                          reinterpret_cast<Real*>(batch.out - kept.begin * batch.along.out_stride),
                          batch.along.out_stride, kept));

  Index const filters = convolutions.shares_filter() ? 1 : count_transforms(job);
  auto const [spectra, room] = workspace_arrays<Complex<Real>, Complex<Real>>(
      context, filters * framing.length, room_to_convolve(context, job, framing.length));
  prepare_filters(context, convolutions, framing, &spectra->re, job);
  convolve_circular(context, job, framing.length, &room->re);
}

}  // namespace emmer::detail::fourier::gpu
