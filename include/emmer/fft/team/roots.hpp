#pragma once

// Roots of unity for kernels that have no tables. `T` is a real number or a CPU vector.

#include <Kokkos_Core.hpp>
#include <cstdint>

#include "emmer/backend/simd/vector.hpp"
#include "emmer/core/complex.hpp"

namespace emmer::detail::inline EMMER_ISA::fourier {

/// 1 / N! - square / (N + 2)! + square^2 / (N + 4)! ..., to full precision for angles up to pi / 4.
template <int N, std::int64_t Factorial, class T>
KOKKOS_FORCEINLINE_FUNCTION T taylor_tail(T const& square) {
  using Real = simd::LaneOf<T>;
  constexpr auto coefficient = static_cast<Real>(1.0 / static_cast<double>(Factorial));
  if constexpr (N >= (sizeof(Real) == 4 ? 9 : 16)) {
    return T{} + coefficient;
  } else {
    return coefficient - square * taylor_tail<N + 2, Factorial*(N + 1) * (N + 2)>(square);
  }
}

/// exp(-2 pi i k / n), for whole numbers k below n. Folding k into the first eighth of the circle
/// is exact, which leaves less error, in less time, than the library's sine of a rounded angle.
template <class Real>
class ComputedRoots {
 public:
  KOKKOS_FUNCTION explicit ComputedRoots(int n)
      : n_(static_cast<Real>(n)), step_(2 * Kokkos::numbers::pi_v<Real> / n_) {}

  template <class T>
  KOKKOS_FORCEINLINE_FUNCTION Complex<T> operator()(T k) const {
    auto const upper = k > n_ / 2;
    k = upper ? n_ - k : k;
    auto const left = k > n_ / 4;
    k = left ? n_ / 2 - k : k;
    auto const steep = k > n_ / 8;
    k = steep ? n_ / 4 - k : k;

    T const angle = k * step_;
    T const square = angle * angle;
    T const cosine = Real{1} - square * taylor_tail<2, 2>(square);
    T const sine = angle - angle * square * taylor_tail<3, 6>(square);
    T const across = steep ? sine : cosine;
    T const up = steep ? cosine : sine;
    return {left ? -across : across, upper ? up : -up};
  }

 private:
  Real n_;
  Real step_;
};

}  // namespace emmer::detail::inline EMMER_ISA::fourier
