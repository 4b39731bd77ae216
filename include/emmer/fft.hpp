#pragma once

#include <Kokkos_Core.hpp>
#include <Kokkos_Profiling_ScopedRegion.hpp>

#include "emmer/core/concepts.hpp"
#include "emmer/core/context.hpp"
#include "emmer/fft/checks.hpp"
#include "emmer/fft/dispatch.hpp"
#include "emmer/fft/options.hpp"

namespace emmer {

/// out(k) = the sum over n of in(n) exp(-2 pi i n k / length), along each of the chosen axes; the
/// other axes are the batch. It works in place where `out` is `in`.
template <detail::Executor On, detail::AnyView In, detail::AnyView Out>
void fft(On&& on, In const& in, Out const& out, FftOptions const& options = {}) {
  using namespace detail;
  auto const request = fourier::checked_complex<SpaceOf<On>>("fft", in, out, options);
  if (out.size() == 0) return;
  auto&& context = context_of(on);
  Kokkos::Profiling::ScopedRegion const region("emmer::fft");
  fourier::run(context, request, /*inverse=*/false);
}

/// The inverse of fft with the same options.
template <detail::Executor On, detail::AnyView In, detail::AnyView Out>
void ifft(On&& on, In const& in, Out const& out, FftOptions const& options = {}) {
  using namespace detail;
  auto const request = fourier::checked_complex<SpaceOf<On>>("ifft", in, out, options);
  if (out.size() == 0) return;
  auto&& context = context_of(on);
  Kokkos::Profiling::ScopedRegion const region("emmer::ifft");
  fourier::run(context, request, /*inverse=*/true);
}

/// The fft of real data. Of the last of the chosen axes, whose length is n, it keeps the first
/// n / 2 + 1 elements.
template <detail::Executor On, detail::AnyView In, detail::AnyView Out>
void rfft(On&& on, In const& in, Out const& out, FftOptions const& options = {}) {
  using namespace detail;
  auto const request = fourier::checked_real<false, SpaceOf<On>>("rfft", in, out, options);
  if (out.size() == 0) return;
  auto&& context = context_of(on);
  Kokkos::Profiling::ScopedRegion const region("emmer::rfft");
  fourier::run(context, request);
}

/// The inverse of rfft with the same options. The extents of `out` give the lengths. Imaginary
/// parts that a real signal's transform cannot have are ignored.
template <detail::Executor On, detail::AnyView In, detail::AnyView Out>
void irfft(On&& on, In const& in, Out const& out, FftOptions const& options = {}) {
  using namespace detail;
  auto const request = fourier::checked_real<true, SpaceOf<On>>("irfft", in, out, options);
  if (out.size() == 0) return;
  auto&& context = context_of(on);
  Kokkos::Profiling::ScopedRegion const region("emmer::irfft");
  fourier::run(context, request);
}

/// Convolves each signal, along the last axis, with the filter: one of rank 1 for all, or a row for
/// each. It works in place where `out` is `signals`.
template <detail::Executor On, detail::AnyView In, detail::AnyView Filter, detail::AnyView Out>
void convolve(On&& on, In const& signals, Filter const& filter, Out const& out,
              Convolution mode = Convolution::full) {
  using namespace detail;
  auto const request = fourier::checked_convolutions<SpaceOf<On>>(signals, filter, out, mode);
  if (out.size() == 0) return;
  auto&& context = context_of(on);
  Kokkos::Profiling::ScopedRegion const region("emmer::convolve");
  fourier::run(context, request);
}

}  // namespace emmer
