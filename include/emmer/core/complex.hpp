#pragma once

#include <Kokkos_Core.hpp>
#include <complex>
#include <concepts>
#include <type_traits>

namespace emmer::detail {

/// The kernels' complex number. `T` may be a CPU vector. It asks only for the alignment of `T`, so
/// that it can stand for both std::complex and Kokkos::complex data.
template <class T>
struct Complex {
  T re;
  T im;

  KOKKOS_FORCEINLINE_FUNCTION Complex operator+(Complex const& z) const {
    return {re + z.re, im + z.im};
  }
  KOKKOS_FORCEINLINE_FUNCTION Complex operator-(Complex const& z) const {
    return {re - z.re, im - z.im};
  }
  KOKKOS_FORCEINLINE_FUNCTION void operator+=(Complex const& z) { *this = *this + z; }

  template <class Factor>
  KOKKOS_FORCEINLINE_FUNCTION Complex operator*(Complex<Factor> const& z) const {
    return {re * z.re - im * z.im, re * z.im + im * z.re};
  }
  template <std::floating_point Factor>
  KOKKOS_FORCEINLINE_FUNCTION Complex operator*(Factor factor) const {
    return {re * factor, im * factor};
  }
};

template <class T>
struct ScalarTraits {
  using Real = T;
  using Scalar = T;
};
template <class T>
struct ScalarTraits<Complex<T>> {
  using Real = T;
  using Scalar = Complex<T>;
};
template <class T>
struct ScalarTraits<std::complex<T>> : ScalarTraits<Complex<T>> {};
template <class T>
struct ScalarTraits<Kokkos::complex<T>> : ScalarTraits<Complex<T>> {};

template <class T>
using RealOf = typename ScalarTraits<std::remove_const_t<T>>::Real;

/// The type in which kernels hold the user's `T`.
template <class T>
using ScalarOf = typename ScalarTraits<std::remove_const_t<T>>::Scalar;

template <class T>
inline constexpr bool is_complex = !std::is_same_v<ScalarOf<T>, RealOf<T>>;

template <class T>
inline constexpr int reals_in = is_complex<T> ? 2 : 1;

/// float, double, or a complex number of either.
template <class T>
concept FloatingScalar = std::same_as<RealOf<T>, float> || std::same_as<RealOf<T>, double>;

template <class T>
KOKKOS_FUNCTION auto* as_scalars(T* data) {
  using Scalar = std::conditional_t<std::is_const_v<T>, ScalarOf<T> const, ScalarOf<T>>;
  return reinterpret_cast<Scalar*>(data);
}

template <class T>
KOKKOS_FORCEINLINE_FUNCTION T conjugate(T const& value) {
  if constexpr (is_complex<T>) {
    return {value.re, -value.im};
  } else {
    return value;
  }
}

}  // namespace emmer::detail
