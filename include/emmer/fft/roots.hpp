#pragma once

#include <cmath>
#include <numbers>
#include <type_traits>
#include <vector>

#include "emmer/core/complex.hpp"
#include "emmer/core/integer.hpp"

namespace emmer::detail::fourier {

/// exp(-2 pi i k / n) for each k below n. The first octant is computed in a wider type and rounded
/// once; the rest are its exact mirror images.
template <class Real>
std::vector<Complex<Real>> roots_of_unity(Index n) {
  using Wide = std::conditional_t<std::is_same_v<Real, float>, double, long double>;
  std::vector<Complex<Real>> roots(n);
  for (Index k = 0; k < n; ++k) {
    if (2 * k > n) {
      roots[k] = conjugate(roots[n - k]);
    } else if (4 * k > n && n % 2 == 0) {
      roots[k] = {-roots[n / 2 - k].re, roots[n / 2 - k].im};
    } else if (8 * k > n && n % 4 == 0) {
      roots[k] = {-roots[n / 4 - k].im, -roots[n / 4 - k].re};
    } else {
      Wide const angle = 2 * std::numbers::pi_v<Wide> * static_cast<Wide>(k) / static_cast<Wide>(n);
      roots[k] = {static_cast<Real>(std::cos(angle)), static_cast<Real>(-std::sin(angle))};
    }
  }
  return roots;
}

}  // namespace emmer::detail::fourier
