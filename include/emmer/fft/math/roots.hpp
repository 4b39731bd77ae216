#pragma once

#include <cmath>
#include <numbers>
#include <type_traits>
#include <vector>

#include "emmer/backend/instruction_set.hpp"
#include "emmer/core/complex.hpp"
#include "emmer/core/integer.hpp"

namespace emmer::detail::inline EMMER_ISA::fourier {

template <class Real>
using Precise = std::conditional_t<std::is_same_v<Real, float>, double, long double>;

/// GPU compilers refuse a Complex of long double, and on Arm g++ prints notes on a std::pair.
template <class Real>
struct PreciseRoot {
  Precise<Real> re;
  Precise<Real> im;
};

/// exp(-2 pi i k / n).
template <class Real>
PreciseRoot<Real> precise_root(Index k, Index n) {
  using Angle = Precise<Real>;
  Angle const angle = 2 * std::numbers::pi_v<Angle> * static_cast<Angle>(k) / static_cast<Angle>(n);
  return {std::cos(angle), -std::sin(angle)};
}

/// exp(-2 pi i k / n) for any k below n, from two tables of about the square root of n entries.
/// Their product is taken in a wider type, and rounded once.
template <class Real>
class Roots {
 public:
  explicit Roots(Index n) : n_(n), fine_bits_(ceil_log2(n) / 2) {
    for (Index k = 0; k < Index{1} << fine_bits_; ++k) fine_.push_back(precise_root<Real>(k, n));
    for (Index k = 0; 2 * k <= n; k += Index{1} << fine_bits_)
      coarse_.push_back(precise_root<Real>(k, n));
  }

  /// Mirror images of one another are exactly so, and the roots on the axes are exact.
  Complex<Real> operator()(Index k) const {
    bool const upper = 2 * k > n_;
    if (upper) k = n_ - k;
    bool const left = 4 * k > n_ && n_ % 2 == 0;
    if (left) k = n_ / 2 - k;
    bool const steep = 8 * k > n_ && n_ % 4 == 0;
    if (steep) k = n_ / 4 - k;
    auto const [a, b] = coarse_[k >> fine_bits_];
    auto const [c, d] = fine_[k & ((Index{1} << fine_bits_) - 1)];
    Complex<Real> root{static_cast<Real>(a * c - b * d), static_cast<Real>(a * d + b * c)};
    if (steep) root = {-root.im, -root.re};
    return {left ? -root.re : root.re, upper ? -root.im : root.im};
  }

 private:
  Index n_;
  int fine_bits_;
  std::vector<PreciseRoot<Real>> coarse_;
  std::vector<PreciseRoot<Real>> fine_;
};

/// exp(-2 pi i k / n) for each k below `count`.
template <class Real>
std::vector<Complex<Real>> roots_of_unity(Index n, Index count) {
  Roots<Real> const root(n);
  std::vector<Complex<Real>> roots(count);
  for (Index k = 0; k < count; ++k) roots[k] = root(k);
  return roots;
}

template <class Real>
std::vector<Complex<Real>> roots_of_unity(Index n) {
  return roots_of_unity<Real>(n, n);
}

/// Bluestein's exp(-pi i k^2 / n) for each k below n.
template <class Real>
std::vector<Complex<Real>> chirp(Index n) {
  Roots<Real> const root(2 * n);
  std::vector<Complex<Real>> values(n);
  Index square = 0;  // Modulo 2 n, so that it cannot overflow.
  for (Index k = 0; k < n; ++k) {
    values[k] = root(square);
    square += 2 * k + 1;
    if (square >= 2 * n) square -= 2 * n;
  }
  return values;
}

}  // namespace emmer::detail::inline EMMER_ISA::fourier
