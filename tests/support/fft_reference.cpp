#include "support/fft_reference.hpp"

#include <algorithm>
#include <bit>
#include <cmath>
#include <limits>
#include <numbers>
#include <random>
#include <stdexcept>

#ifdef EMMER_WITH_FFTW
#include <fftw3.h>
#endif

namespace test {
namespace {

Index size_of(Extents const& extents) {
  return extents[0] * extents[1] * extents[2] * extents[3];
}

Index stride_of(Extents const& extents, int axis) {
  return axis == 3 ? 1 : extents[axis + 1] * stride_of(extents, axis + 1);
}

Index power_of_two_from(Index least) {
  return static_cast<Index>(std::bit_ceil(static_cast<std::uint64_t>(least)));
}

/// Without the tests for infinities that make std::complex's product slow.
Exact times(Exact const& a, Exact const& b) {
  return {a.real() * b.real() - a.imag() * b.imag(), a.real() * b.imag() + a.imag() * b.real()};
}

/// Element n / 2 + k is exact_root(k, n), for each power of two n up to `length` at least.
Exact const* radix_2_roots(Index length) {
  static std::vector<Exact> roots(1);
  while (std::ssize(roots) < length) {
    Index const half = std::ssize(roots);
    for (Index k = 0; k < half; ++k) roots.push_back(exact_root(k, 2 * half));
  }
  return roots.data();
}

void radix_2(Exact const* in, Index stride, Exact* out, Index length, Exact const* roots) {
  Index const half = length / 2;
  if (half == 0) {
    *out = *in;
    return;
  }
  radix_2(in, 2 * stride, out, half, roots);
  radix_2(in + stride, 2 * stride, out + half, half, roots);
  for (Index k = 0; k < half; ++k) {
    Exact const turned = times(out[half + k], roots[half + k]);
    out[half + k] = out[k] - turned;
    out[k] += turned;
  }
}

/// Of `x` padded with zeros to `length`, a power of two.
std::vector<Exact> padded_dft(std::vector<Exact> x, Index length) {
  x.resize(length);
  std::vector<Exact> spectrum(length);
  radix_2(x.data(), 1, spectrum.data(), length, radix_2_roots(length));
  return spectrum;
}

std::vector<Exact> circular_convolution(std::vector<Exact> const& x,
                                        std::vector<Exact> const& filter_spectrum) {
  Index const length = std::ssize(filter_spectrum);
  std::vector<Exact> product = padded_dft(x, length);
  for (Index k = 0; k < length; ++k) product[k] = std::conj(times(product[k], filter_spectrum[k]));
  std::vector<Exact> result = padded_dft(std::move(product), length);
  for (Exact& z : result) z = std::conj(z) / static_cast<long double>(length);
  return result;
}

struct Bluestein {
  std::vector<Exact> chirp;
  std::vector<Exact> filter_spectrum;

  explicit Bluestein(Index n) : chirp(n) {
    Index const length = power_of_two_from(2 * n - 1);
    std::vector<Exact> filter(length);
    for (Index k = 0; k < n; ++k) {
      chirp[k] = exact_root(k * k, 2 * n);
      filter[k] = filter[(length - k) % length] = std::conj(chirp[k]);
    }
    filter_spectrum = padded_dft(std::move(filter), length);
  }
};

/// Replaces each line along `axis` by change(line), cut to `extent`.
template <class Change>
Signal change_lines(Signal const& signal, int axis, Index extent, Change const& change) {
  Signal result{signal.extents, {}};
  result.extents[axis] = extent;
  result.values.resize(size_of(result.extents));
  Index const stride = stride_of(signal.extents, axis);
  Index const length = signal.extents[axis];
  for (Index number = 0; number < size_of(signal.extents) / length; ++number) {
    Index const outer = number / stride;
    Index const inner = number % stride;
    std::vector<Exact> line(length);
    for (Index n = 0; n < length; ++n)
      line[n] = signal.values[(outer * length + n) * stride + inner];
    line = change(std::move(line));
    for (Index n = 0; n < extent; ++n)
      result.values[(outer * extent + n) * stride + inner] = line[n];
  }
  return result;
}

bool has_large_prime(Index length) {
  for (Index const prime : {2, 3, 5, 7, 11, 13}) {
    while (length % prime == 0) length /= prime;
  }
  return length > 1;
}

#ifdef EMMER_WITH_FFTW
template <class Real, class ForFloat, class ForDouble>
auto in_precision(ForFloat for_float, ForDouble for_double) {
  if constexpr (std::is_same_v<Real, float>) {
    return for_float;
  } else {
    return for_double;
  }
}

template <class Real>
void run_fftw(Dft const& dft, Real* in, Real* out) {
  std::array<fftw_iodim64, 4> dims{};
  for (int axis = 0; axis < 4; ++axis) {
    dims[axis] = {dft.lengths[axis], stride_of(dft.in_extents(), axis),
                  stride_of(dft.out_extents(), axis)};
  }
  std::swap(dims[dft.halved], dims[3]);
  auto* const complex_in = reinterpret_cast<Real(*)[2]>(in);
  auto* const complex_out = reinterpret_cast<Real(*)[2]>(out);
  auto const plan = [&] {
    if (dft.kind == Kind::rfft) {
      return in_precision<Real>(fftwf_plan_guru64_dft_r2c, fftw_plan_guru64_dft_r2c)(
          4, dims.data(), 0, nullptr, in, complex_out, FFTW_ESTIMATE);
    }
    if (dft.kind == Kind::irfft) {
      return in_precision<Real>(fftwf_plan_guru64_dft_c2r, fftw_plan_guru64_dft_c2r)(
          4, dims.data(), 0, nullptr, complex_in, out, FFTW_ESTIMATE);
    }
    return in_precision<Real>(fftwf_plan_guru64_dft, fftw_plan_guru64_dft)(
        4, dims.data(), 0, nullptr, complex_in, complex_out,
        dft.is_inverse() ? FFTW_BACKWARD : FFTW_FORWARD, FFTW_ESTIMATE);
  }();
  in_precision<Real>(fftwf_execute, fftw_execute)(plan);
  in_precision<Real>(fftwf_destroy_plan, fftw_destroy_plan)(plan);
}
#endif

}  // namespace

Signal random_signal(Extents const& extents, bool is_real, std::uint64_t seed) {
  std::mt19937_64 engine(seed);
  std::uniform_real_distribution<double> part(-1, 1);
  Signal signal{extents, std::vector<Exact>(size_of(extents))};
  for (Exact& z : signal.values) {
    z.real(static_cast<float>(part(engine)));
    if (!is_real) z.imag(static_cast<float>(part(engine)));
  }
  return signal;
}

Exact exact_root(Index k, Index n) {
  long double const turns = static_cast<long double>(k % n) / static_cast<long double>(n);
  return std::polar(1.0L, -2 * std::numbers::pi_v<long double> * (turns - std::round(turns)));
}

Exact direct_dft(std::vector<Exact> const& x, Index k) {
  Exact sum;
  for (Index n = 0; n < std::ssize(x); ++n) sum += times(x[n], exact_root(n * k, std::ssize(x)));
  return sum;
}

std::vector<Exact> reference_dft(std::vector<Exact> x) {
  Index const n = std::ssize(x);
  if (n == power_of_two_from(n)) return padded_dft(std::move(x), n);

  static Bluestein latest(1);
  if (std::ssize(latest.chirp) != n) latest = Bluestein(n);
  for (Index k = 0; k < n; ++k) x[k] = times(x[k], latest.chirp[k]);
  auto const convolved = circular_convolution(x, latest.filter_spectrum);
  for (Index k = 0; k < n; ++k) x[k] = times(convolved[k], latest.chirp[k]);
  return x;
}

Signal reference_transform(Dft const& dft, Signal signal) {
  auto const transform = [&](std::vector<Exact> line) {
    if (dft.is_inverse()) std::reverse(line.begin() + 1, line.end());
    return reference_dft(std::move(line));
  };
  for (int axis = 0; axis < 4; ++axis) {
    if (axis != dft.halved && dft.lengths[axis] > 1)
      signal = change_lines(signal, axis, dft.lengths[axis], transform);
  }
  Index const length = dft.lengths[dft.halved];
  signal =
      change_lines(signal, dft.halved, dft.out_extents()[dft.halved], [&](std::vector<Exact> line) {
        for (Index k = std::ssize(line); k < length; ++k)
          line.push_back(std::conj(line[length - k]));
        return transform(std::move(line));
      });
  if (dft.kind == Kind::irfft) {
    for (Exact& z : signal.values) z.imag(0);
  }
  return signal;
}

std::vector<Exact> reference_convolution(std::vector<Exact> const& a, std::vector<Exact> const& b) {
  constexpr std::size_t most_direct_products = 2'000'000;
  std::vector<Exact> full(a.size() + b.size() - 1);
  if (a.size() * b.size() > most_direct_products) {
    auto const padded = circular_convolution(a, padded_dft(b, power_of_two_from(std::ssize(full))));
    return {padded.begin(), padded.begin() + std::ssize(full)};
  }
  for (std::size_t i = 0; i < a.size(); ++i) {
    for (std::size_t j = 0; j < b.size(); ++j) full[i + j] += times(a[i], b[j]);
  }
  return full;
}

long double l2_norm(std::vector<Exact> const& values) {
  long double sum = 0;
  for (Exact const& z : values) sum += z.real() * z.real() + z.imag() * z.imag();
  return std::sqrt(sum);
}

template <class Real>
std::optional<double> fftw_error([[maybe_unused]] Dft const& dft,
                                 [[maybe_unused]] Signal const& input,
                                 [[maybe_unused]] Signal const& expected,
                                 [[maybe_unused]] long double scale) {
#ifdef EMMER_WITH_FFTW
  std::vector<Real> in;
  for (Exact const& z : input.values) {
    in.push_back(static_cast<Real>(z.real()));
    if (dft.kind != Kind::rfft) in.push_back(static_cast<Real>(z.imag()));
  }
  std::vector<Real> out(2 * expected.values.size());
  run_fftw(dft, in.data(), out.data());
  for (Real& part : out) part *= static_cast<Real>(scale);

  std::vector<Exact> errors = expected.values;
  for (std::size_t i = 0; i < errors.size(); ++i)
    errors[i] -= dft.kind == Kind::irfft ? Exact(out[i]) : Exact(out[2 * i], out[2 * i + 1]);
  auto const error = static_cast<double>(l2_norm(errors) / l2_norm(expected.values) /
                                         std::numeric_limits<Real>::epsilon());
  if (error > 20) throw std::logic_error("FFTW and the reference disagree");
  return error;
#else
  return {};
#endif
}

template std::optional<double> fftw_error<float>(Dft const&, Signal const&, Signal const&,
                                                 long double);
template std::optional<double> fftw_error<double>(Dft const&, Signal const&, Signal const&,
                                                  long double);

double allowed_error(Dft const& dft, std::optional<double> fftw_error) {
  bool const is_rough = has_large_prime(dft.points());
  double const usual = (is_rough ? 0.5 : 0.33) * std::sqrt(std::log2(dft.points()));
  return std::max(2.0, (is_rough ? 3 : 2) * fftw_error.value_or(usual));
}

}  // namespace test
