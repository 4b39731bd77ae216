#pragma once

#include <Kokkos_Core.hpp>
#include <concepts>

#include "emmer/core/concepts.hpp"
#include "emmer/core/context.hpp"
#include "emmer/fft/checks.hpp"
#include "emmer/fft/compiled.hpp"
#include "emmer/fft/dispatch.hpp"
#include "emmer/fft/factor.hpp"
#include "emmer/fft/frequencies.hpp"
#include "emmer/fft/options.hpp"
#include "emmer/fft/real_view.hpp"
#include "emmer/fft/settings.hpp"
#include "emmer/fft/shift.hpp"
#include "emmer/fft/spectral_checks.hpp"
#include "emmer/fft/team/transform.hpp"
#include "emmer/primitives/call.hpp"

namespace emmer::inline EMMER_ISA {

/// out(k) = the sum over n of in(n) exp(-2 pi i n k / length), along each of the chosen axes; the
/// other axes are the batch. It works in place where `out` is `in`.
template <detail::Executor On, detail::AnyView In, detail::AnyView Out>
void fft(On&& on, In const& in, Out const& out, FftOptions const& options = {}) {
  using namespace detail;
  auto const request = fourier::checked_complex<false, SpaceOf<On>>("fft", in, out, options);
  if (out.size() == 0) return;
  fourier::run_as("fft", on, request);
}

/// The inverse of fft with the same options.
template <detail::Executor On, detail::AnyView In, detail::AnyView Out>
void ifft(On&& on, In const& in, Out const& out, FftOptions const& options = {}) {
  using namespace detail;
  auto const request = fourier::checked_complex<true, SpaceOf<On>>("ifft", in, out, options);
  if (out.size() == 0) return;
  fourier::run_as("ifft", on, request);
}

/// The fft of real data. Of the last of the chosen axes, whose length is n, it keeps the first
/// n / 2 + 1 elements. It works in place where `in` is a real_view of `out`.
template <detail::Executor On, detail::AnyView In, detail::AnyView Out>
void rfft(On&& on, In const& in, Out const& out, FftOptions const& options = {}) {
  using namespace detail;
  auto const request = fourier::checked_real<false, SpaceOf<On>>("rfft", in, out, options);
  if (out.size() == 0) return;
  fourier::run_as("rfft", on, request);
}

/// The inverse of rfft with the same options. The extents of `out` give the lengths. Imaginary
/// parts that a real signal's transform cannot have are ignored. It works in place where `out` is
/// a real_view of `in`.
template <detail::Executor On, detail::AnyView In, detail::AnyView Out>
void irfft(On&& on, In const& in, Out const& out, FftOptions const& options = {}) {
  using namespace detail;
  auto const request = fourier::checked_real<true, SpaceOf<On>>("irfft", in, out, options);
  if (out.size() == 0) return;
  fourier::run_as("irfft", on, request);
}

/// The memory of `spectrum` as a real signal, for rfft and irfft in place. It has `length` elements
/// along the contiguous axis, which is padded as in FFTW. The result does not own the memory.
template <detail::AnyView Spectrum, detail::Integer Length>
auto real_view(Spectrum const& spectrum, Length length) {
  return detail::fourier::view_as_real(spectrum, length);
}

/// The discrete cosine transform of real or complex data along each of the chosen axes, as in
/// SciPy. It works in place where `out` is `in`.
template <detail::Executor On, detail::AnyView In, detail::AnyView Out>
void dct(On&& on, In const& in, Out const& out, DctOptions const& options = {}) {
  using namespace detail;
  auto const request =
      fourier::checked_cosines<false, SpaceOf<On>>("dct", in, out, Basis::dct1, options);
  if (out.size() == 0) return;
  fourier::run_as("dct", on, request);
}

/// The inverse of dct with the same options.
template <detail::Executor On, detail::AnyView In, detail::AnyView Out>
void idct(On&& on, In const& in, Out const& out, DctOptions const& options = {}) {
  using namespace detail;
  auto const request =
      fourier::checked_cosines<true, SpaceOf<On>>("idct", in, out, Basis::dct1, options);
  if (out.size() == 0) return;
  fourier::run_as("idct", on, request);
}

/// The discrete sine transform, as dct.
template <detail::Executor On, detail::AnyView In, detail::AnyView Out>
void dst(On&& on, In const& in, Out const& out, DctOptions const& options = {}) {
  using namespace detail;
  auto const request =
      fourier::checked_cosines<false, SpaceOf<On>>("dst", in, out, Basis::dst1, options);
  if (out.size() == 0) return;
  fourier::run_as("dst", on, request);
}

/// The inverse of dst with the same options.
template <detail::Executor On, detail::AnyView In, detail::AnyView Out>
void idst(On&& on, In const& in, Out const& out, DctOptions const& options = {}) {
  using namespace detail;
  auto const request =
      fourier::checked_cosines<true, SpaceOf<On>>("idst", in, out, Basis::dst1, options);
  if (out.size() == 0) return;
  fourier::run_as("idst", on, request);
}

/// out = inverse(factor * forward(in)), with a Basis for each of the chosen axes. `factor` is a
/// View of the spectrum's shape, or a functor of its indices. For real data, the last Fourier axis
/// is halved. It works in place where `out` is `in`.
template <detail::Executor On, detail::AnyView In, detail::AnyView Out,
          std::copy_constructible Factor>
void spectral_multiply(On&& on, In const& in, Out const& out, Factor const& factor,
                       SpectralOptions const& options = {}) {
  using namespace detail;
  auto const multiplier = fourier::checked_multiplier<SpaceOf<On>, In, Out>(factor);
  auto const request = fourier::checked_multiply<SpaceOf<On>>(in, out, factor, multiplier, options);
  if (out.size() == 0) return;
  fourier::run_as("spectral_multiply", on, request);
}

/// Convolves each signal, along the last axis, with the filter: one of rank 1 for all, or a row for
/// each. It works in place where `out` is `signals`.
template <detail::Executor On, detail::AnyView In, detail::AnyView Filter, detail::AnyView Out>
void convolve(On&& on, In const& signals, Filter const& filter, Out const& out,
              Convolution mode = Convolution::full) {
  using namespace detail;
  auto const request = fourier::checked_convolutions<SpaceOf<On>>(signals, filter, out, mode);
  if (out.size() == 0) return;
  fourier::run_as("convolve", on, request);
}

/// The frequency of each element of a transform as long as `out`, for samples `spacing` apart:
/// 0, 1, ..., -2, -1 over (length * spacing).
template <detail::Executor On, detail::AnyView Out>
void fftfreq(On&& on, Out const& out, double spacing = 1) {
  using namespace detail;
  Index const length = extent_of(out);
  fourier::fill_frequencies("fftfreq", space_of(on), out, length, (length + 1) / 2, spacing);
}

/// The same for the length / 2 + 1 elements of an rfft, none of which is negative.
template <detail::Executor On, detail::Integer Length, detail::AnyView Out>
void rfftfreq(On&& on, Length length, Out const& out, double spacing = 1) {
  using namespace detail;
  auto const samples = static_cast<Index>(length);
  require(samples >= 0, "rfftfreq", "the length is ", +length);
  Index const bins = samples / 2 + 1;
  require(extent_of(out) == bins || (samples == 0 && out.size() == 0), "rfftfreq", "a length of ",
          samples, " has ", bins, " frequencies, but the output has ", out.size());
  fourier::fill_frequencies("rfftfreq", space_of(on), out, samples, bins, spacing);
}

/// Rotates each of the axes, or all if none is given, so that element 0 moves to length / 2. It
/// works in place where `out` is `in`, and then takes workspace for a copy if a length is odd.
template <detail::Executor On, detail::AnyView In, detail::AnyView Out>
void fftshift(On&& on, In const& in, Out const& out, Axes const& axes = {}) {
  using namespace detail;
  auto const rotations = fourier::checked_shift<SpaceOf<On>>("fftshift", in, out, axes, false);
  if (out.size() == 0) return;
  run_call("fftshift", on, [&](ContextOf<On>& context) {
    fourier::shift(context, in.data(), out.data(), rotations);
  });
}

/// The inverse of fftshift, from which it differs only for odd lengths.
template <detail::Executor On, detail::AnyView In, detail::AnyView Out>
void ifftshift(On&& on, In const& in, Out const& out, Axes const& axes = {}) {
  using namespace detail;
  auto const rotations = fourier::checked_shift<SpaceOf<On>>("ifftshift", in, out, axes, true);
  if (out.size() == 0) return;
  run_call("ifftshift", on, [&](ContextOf<On>& context) {
    fourier::shift(context, in.data(), out.data(), rotations);
  });
}

namespace team {

/// The bytes of team scratch that team::fft and team::ifft need for exactly this length, besides
/// the data. That is about the data's size, or 6 to 9 times it with a prime factor above 13.
template <detail::FloatingScalar Complex>
  requires detail::is_complex<Complex>
std::size_t fft_scratch_size(std::size_t length) {
  return detail::fourier::TeamRoom(static_cast<detail::Index>(length)).bytes(sizeof(Complex));
}

/// Transforms a View in place inside a kernel. All of the team call it, and it begins and ends with
/// a barrier. It borrows what is left of level-0 team scratch, or else of level 1. A kernel cannot
/// throw, so it aborts if neither has fft_scratch_size.
template <detail::TeamMember Member, detail::AnyView Data>
KOKKOS_FUNCTION void fft(Member const& member, Data const& data, Norm norm = Norm::backward) {
  detail::fourier::team_transform(member, data, norm, /*inverse=*/false);
}

/// The inverse of team::fft with the same norm.
template <detail::TeamMember Member, detail::AnyView Data>
KOKKOS_FUNCTION void ifft(Member const& member, Data const& data, Norm norm = Norm::backward) {
  detail::fourier::team_transform(member, data, norm, /*inverse=*/true);
}

}  // namespace team
}  // namespace emmer::inline EMMER_ISA
