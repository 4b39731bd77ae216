#pragma once

#include "emmer/backend/float_bits.hpp"
#include "emmer/core/complex.hpp"

namespace emmer::detail::inline EMMER_ISA::market {

enum class Symmetry { general, symmetric, skew, hermitian };

/// A zero does not turn into -0, whatever the compiler makes of signed zeros.
template <class Real>
Real opposite(Real real) {
  return backend::FloatBits(real).ordinal() == 0 ? Real{0} : Real{0} - real;
}

/// The value across the diagonal.
template <class Value>
Value mirrored(Value const& value, Symmetry symmetry) {
  if constexpr (is_complex<Value>) {
    if (symmetry == Symmetry::skew) return {opposite(value.real()), opposite(value.imag())};
    if (symmetry == Symmetry::hermitian) return {value.real(), opposite(value.imag())};
  } else if (symmetry == Symmetry::skew) {
    return opposite(value);
  }
  return value;
}

}  // namespace emmer::detail::inline EMMER_ISA::market
