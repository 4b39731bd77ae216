#pragma once

// When an output counts as equal to the reference's.

#include <algorithm>
#include <array>
#include <bit>
#include <cmath>
#include <concepts>
#include <cstddef>
#include <cstdint>
#include <iomanip>
#include <limits>
#include <string>
#include <vector>

#include "emmer/backend/float_bits.hpp"
#include "emmer/core/complex.hpp"
#include "emmer/core/integer.hpp"
#include "emmer/tune/text.hpp"

namespace emmer {
namespace tune {

/// An element is right if |actual - expected| <= absolute + relative |expected|, as in NumPy.
struct Tolerance {
  double relative = 0;
  double absolute = 0;
};

}  // namespace tune

namespace detail::tuning {

template <class T>
double magnitude(T const& value) {
  if constexpr (is_complex<T>) {
    return std::hypot(static_cast<double>(value.re), static_cast<double>(value.im));
  } else {
    return std::abs(static_cast<double>(value));
  }
}

enum class Kind { finite, plus_infinity, minus_infinity, nan };

template <class T>
Kind kind_of(T const& value) {
  if constexpr (is_complex<T>) {
    return std::max(kind_of(value.re), kind_of(value.im));
  } else if constexpr (std::floating_point<T>) {
    backend::FloatBits<T> const bits(value);
    if (bits.is_finite()) return Kind::finite;
    if (bits.is_nan()) return Kind::nan;
    return bits.is_negative() ? Kind::minus_infinity : Kind::plus_infinity;
  } else {
    return Kind::finite;
  }
}

template <class T>
bool has_same_bits(T const& a, T const& b) {
  using Bytes = std::array<std::byte, sizeof(T)>;
  return std::bit_cast<Bytes>(a) == std::bit_cast<Bytes>(b);
}

/// Only a NaN is close to a NaN, and likewise for each infinity.
template <class T>
bool is_close(T const& actual, T const& expected, tune::Tolerance tolerance) {
  if (has_same_bits(actual, expected)) return true;
  Kind const kind = kind_of(expected);
  if (kind_of(actual) != kind) return false;
  if (kind != Kind::finite) return true;
  double error = 0;
  if constexpr (std::integral<T>) {
    error = static_cast<double>(static_cast<std::uint64_t>(std::max(actual, expected)) -
                                static_cast<std::uint64_t>(std::min(actual, expected)));
  } else {
    error = magnitude(actual - expected);
  }
  return error <= tolerance.absolute + tolerance.relative * magnitude(expected);
}

/// Integers are exact. Other numbers must agree in half their digits, or, since sums cancel, in
/// half of those of a typical element: the median of those that are finite and not 0.
template <class T>
tune::Tolerance default_tolerance(std::vector<T> const& expected) {
  if constexpr (std::integral<T>) {
    return {};
  } else {
    std::vector<double> sizes;
    for (T const& element : expected) {
      double const size = kind_of(element) == Kind::finite ? magnitude(element) : 0;
      if (size > 0) sizes.push_back(size);
    }
    double const relative = std::sqrt(std::numeric_limits<RealOf<T>>::epsilon());
    if (sizes.empty()) return {relative, 0};
    auto const middle = sizes.begin() + (std::ssize(sizes) - 1) / 2;
    std::nth_element(sizes.begin(), middle, sizes.end());
    return {relative, relative * *middle};
  }
}

template <class T>
std::string number_text(T const& value) {
  if constexpr (is_complex<T>) {
    return plain_text('(', number_text(value.re), ", ", number_text(value.im), ')');
  } else {
    return plain_text(std::setprecision(std::numeric_limits<T>::max_digits10), +value);
  }
}

}  // namespace detail::tuning
}  // namespace emmer
