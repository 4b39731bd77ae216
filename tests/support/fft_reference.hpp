#pragma once

// What transforms and convolutions should give, in long double, and how far they may be from it.

#include <array>
#include <complex>
#include <cstdint>
#include <optional>
#include <vector>

namespace test {

using Index = std::int64_t;
using Exact = std::complex<long double>;
using Extents = std::array<Index, 4>;

/// A row-major array.
struct Signal {
  Extents extents;
  std::vector<Exact> values;
};

enum class Kind : std::uint8_t { fft, ifft, rfft, irfft };

inline constexpr std::array<Kind, 4> every_kind{Kind::fft, Kind::ifft, Kind::rfft, Kind::irfft};

/// An unscaled transform of all the axes of an array. `lengths` are those of the real side, if any.
struct Dft {
  Kind kind;
  Extents lengths;
  int halved = 3;

  bool is_inverse() const { return kind == Kind::ifft || kind == Kind::irfft; }
  Index points() const { return lengths[0] * lengths[1] * lengths[2] * lengths[3]; }
  Extents in_extents() const { return kind == Kind::irfft ? half_spectrum() : lengths; }
  Extents out_extents() const { return kind == Kind::rfft ? half_spectrum() : lengths; }

  Extents half_spectrum() const {
    Extents extents = lengths;
    extents[halved] = lengths[halved] / 2 + 1;
    return extents;
  }
};

/// Every value is a float, so that one reference serves both precisions.
Signal random_signal(Extents const& extents, bool is_real, std::uint64_t seed);

/// exp(-2 pi i k / n)
Exact exact_root(Index k, Index n);

/// Element k of the forward DFT, by its definition.
Exact direct_dft(std::vector<Exact> const& x, Index k);

/// The same for every k, in time n log n.
std::vector<Exact> reference_dft(std::vector<Exact> x);

Signal reference_transform(Dft const& dft, Signal signal);

/// The full convolution.
std::vector<Exact> reference_convolution(std::vector<Exact> const& a, std::vector<Exact> const& b);

long double l2_norm(std::vector<Exact> const& values);

/// FFTW's relative L2 error in epsilons, if it is installed. Its output is multiplied by `scale`,
/// as `expected` has been.
template <class Real>
std::optional<double> fftw_error(Dft const& dft, Signal const& input, Signal const& expected,
                                 long double scale);

/// The relative L2 error, in epsilons, that the accuracy contract allows. Without `fftw_error`, it
/// goes by what FFTW's usually is.
double allowed_error(Dft const& dft, std::optional<double> fftw_error = {});

}  // namespace test
