#include "support/spectral_reference.hpp"

#include <cmath>
#include <numbers>
#include <numeric>
#include <utility>

#ifdef EMMER_WITH_FFTW
#include <fftw3.h>
#endif

namespace test {
namespace {

using emmer::Basis;
using emmer::Norm;
using Line = std::vector<Exact>;

Index product(Indices::const_iterator first, Indices::const_iterator end) {
  return std::reduce(first, end, Index{1}, std::multiplies{});
}

/// Replaces each line along `axis` by change(line), which has `extent` elements.
Tensor change_lines(Tensor const& tensor, int axis, Index extent,
                    std::function<Line(Line)> const& change) {
  Index const outer = product(tensor.extents.begin(), tensor.extents.begin() + axis);
  Index const inner = product(tensor.extents.begin() + axis + 1, tensor.extents.end());
  Index const length = tensor.extents[axis];
  Tensor result{tensor.extents, Line(outer * extent * inner)};
  result.extents[axis] = extent;
  for (Index number = 0; number < outer * inner; ++number) {
    Line line(length);
    for (Index n = 0; n < length; ++n)
      line[n] = tensor.values[(number / inner * length + n) * inner + number % inner];
    line = change(std::move(line));
    for (Index n = 0; n < extent; ++n)
      result.values[(number / inner * extent + n) * inner + number % inner] = line[n];
  }
  return result;
}

long double scale_of(Norm norm, bool inverse, Index period) {
  if (norm == Norm::ortho) return 1 / std::sqrt(static_cast<long double>(period));
  return norm == (inverse ? Norm::backward : Norm::forward) ? 1.0L / period : 1;
}

/// Output k is 2 times the sum of x(j) cos(2 pi (j + a) (k + b) / period), or of the sines, where a
/// and b are 0, 1/2 or 1. An input at a wall counts once.
struct CosineSum {
  bool is_sine;
  Index period;
  Index twice_a;
  Index twice_b;

  CosineSum(Basis basis, bool inverse, Index n) : is_sine(basis >= Basis::dst1) {
    int type = (static_cast<int>(basis) - 1) % 4 + 1;
    if (inverse && (type == 2 || type == 3)) type = 5 - type;
    Index const whole = is_sine ? 2 : 0;
    period = type == 1 ? 2 * (n - 1 + whole) : 2 * n;
    twice_a = type % 2 == 0 ? 1 : whole;
    twice_b = type > 2 ? 1 : whole;
  }

  bool is_wall(Index twice_position) const {
    return twice_position == 0 || twice_position == period;
  }
};

/// The frequency of element k, or none for that which a truncated spectrum has no partner for.
std::optional<Index> frequency_of(Index k, Index kept, Index length, bool is_halved) {
  if (is_halved || 2 * k < kept) return k;
  if (2 * k == kept && kept < length) return std::nullopt;
  return k - kept + length;
}

}  // namespace

Tensor random_tensor(Indices const& extents, bool is_real, std::uint64_t seed) {
  Index const size = product(extents.begin(), extents.end());
  return {extents, random_signal({1, 1, 1, size}, is_real, seed).values};
}

Indices offsets_in(Indices const& extents, Indices const& strides) {
  Indices offsets{0};
  for (std::size_t axis = 0; axis < extents.size(); ++axis) {
    for (Index const outer : std::exchange(offsets, {})) {
      for (Index n = 0; n < extents[axis]; ++n) offsets.push_back(outer + n * strides[axis]);
    }
  }
  return offsets;
}

Tensor multiplied(Tensor tensor, std::function<Exact(Indices const&)> const& factor) {
  Indices indices(tensor.extents.size());
  for (Exact& value : tensor.values) {
    value *= factor(indices);
    for (auto axis = indices.size(); axis-- > 0;) {
      if (++indices[axis] < tensor.extents[axis]) break;
      indices[axis] = 0;
    }
  }
  return tensor;
}

Tensor reference_cosines(Tensor const& tensor, int axis, Basis basis, bool inverse, Norm norm) {
  Index const n = tensor.extents[axis];
  CosineSum const sum(basis, inverse, n);
  Index const order = 4 * sum.period;
  std::vector<long double> wave(order);
  for (Index i = 0; i < order; ++i)
    wave[i] = sum.is_sine ? -exact_root(i, order).imag() : exact_root(i, order).real();
  long double const wall_weight = norm == Norm::ortho ? std::numbers::sqrt2_v<long double> : 1;

  return change_lines(tensor, axis, n, [&](Line in) {
    for (Index j = 0; j < n; ++j) in[j] *= sum.is_wall(2 * j + sum.twice_a) ? wall_weight : 2;
    Line out(n);
    for (Index k = 0; k < n; ++k) {
      Index const twice_k = 2 * k + sum.twice_b;
      Index angle = sum.twice_a * twice_k;
      Exact total;
      for (Exact const& x : in) {
        total += x * wave[angle];
        angle += 2 * twice_k - (angle + 2 * twice_k >= order ? order : 0);
      }
      out[k] =
          total * scale_of(norm, inverse, sum.period) / (sum.is_wall(twice_k) ? wall_weight : 1);
    }
    return out;
  });
}

Tensor reference_spectrum(Tensor const& signal, int axis, Index kept, bool is_halved, Norm norm) {
  Index const length = signal.extents[axis];
  return change_lines(signal, axis, kept, [&](Line const& line) {
    Line const whole = reference_dft(line);
    Line out(kept);
    for (Index k = 0; k < kept; ++k) {
      if (auto const frequency = frequency_of(k, kept, length, is_halved))
        out[k] = whole[*frequency] * scale_of(norm, false, length);
    }
    return out;
  });
}

Tensor reference_signal(Tensor const& spectrum, int axis, Index length, bool is_halved, Norm norm) {
  Index const kept = spectrum.extents[axis];
  return change_lines(spectrum, axis, length, [&](Line const& line) {
    Line backwards(length);
    for (Index k = 0; k < kept; ++k) {
      auto const frequency = frequency_of(k, kept, length, is_halved);
      if (!frequency) continue;
      Exact const value = line[k] * scale_of(norm, true, length);
      if (is_halved) backwards[k] = std::conj(value);
      backwards[(length - *frequency) % length] = value;
    }
    Line out = reference_dft(backwards);
    for (Exact& value : out) value.imag(is_halved ? 0 : value.imag());
    return out;
  });
}

template <class Real>
std::optional<Tensor> fftw_cosines([[maybe_unused]] Tensor const& rows,
                                   [[maybe_unused]] Basis basis) {
#ifdef EMMER_WITH_FFTW
  constexpr fftw_r2r_kind kinds[] = {FFTW_REDFT00, FFTW_REDFT10, FFTW_REDFT01, FFTW_REDFT11,
                                     FFTW_RODFT00, FFTW_RODFT10, FFTW_RODFT01, FFTW_RODFT11};
  auto const n = static_cast<int>(rows.extents[1]);
  std::vector<Real> data;
  data.reserve(rows.values.size());
  for (Exact const& value : rows.values) data.push_back(static_cast<Real>(value.real()));
  auto const run = [&](auto make, auto execute, auto destroy) {
    auto const plan =
        make(1, &n, static_cast<int>(rows.extents[0]), data.data(), nullptr, 1, n, data.data(),
             nullptr, 1, n, kinds + static_cast<int>(basis) - 1, FFTW_ESTIMATE);
    execute(plan);
    destroy(plan);
  };
  if constexpr (std::is_same_v<Real, float>) {
    run(fftwf_plan_many_r2r, fftwf_execute, fftwf_destroy_plan);
  } else {
    run(fftw_plan_many_r2r, fftw_execute, fftw_destroy_plan);
  }
  return Tensor{rows.extents, {data.begin(), data.end()}};
#else
  return std::nullopt;
#endif
}

template std::optional<Tensor> fftw_cosines<float>(Tensor const&, Basis);
template std::optional<Tensor> fftw_cosines<double>(Tensor const&, Basis);

double relative_error(Tensor const& found, Tensor const& expected) {
  Line errors = expected.values;
  for (std::size_t i = 0; i < errors.size(); ++i) errors[i] -= found.values.at(i);
  long double const error = l2_norm(errors);
  return error == 0 ? 0 : static_cast<double>(error / l2_norm(expected.values));
}

}  // namespace test
