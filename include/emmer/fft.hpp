#pragma once

#include <Kokkos_Core.hpp>
#include <Kokkos_Profiling_ScopedRegion.hpp>

#include "emmer/core/concepts.hpp"
#include "emmer/core/context.hpp"
#include "emmer/fft/dispatch.hpp"
#include "emmer/fft/options.hpp"

namespace emmer {

/// out(k) = the sum over n of in(n) exp(-2 pi i n k / length), along each of the chosen axes; the
/// other axes are the batch. It works in place where `out` is `in`.
template <detail::Executor On, detail::AnyView In, detail::AnyView Out>
void fft(On&& on, In const& in, Out const& out, FftOptions const& options = {}) {
  using namespace detail;
  auto const request = fourier::checked_request<SpaceOf<On>>("fft", in, out, options);
  auto&& context = context_of(on);
  Kokkos::Profiling::ScopedRegion const region("emmer::fft");
  fourier::transform<false>(context, request);
}

/// The inverse of fft with the same options.
template <detail::Executor On, detail::AnyView In, detail::AnyView Out>
void ifft(On&& on, In const& in, Out const& out, FftOptions const& options = {}) {
  using namespace detail;
  auto const request = fourier::checked_request<SpaceOf<On>>("ifft", in, out, options);
  auto&& context = context_of(on);
  Kokkos::Profiling::ScopedRegion const region("emmer::ifft");
  fourier::transform<true>(context, request);
}

}  // namespace emmer
