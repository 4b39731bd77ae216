#pragma once

#include "emmer/backend/instruction_set.hpp"
#include "emmer/core/complex.hpp"

namespace emmer::detail::inline EMMER_ISA::market {

enum class Symmetry { general, symmetric, skew, hermitian };

/// The value across the diagonal. Subtracting from 0 keeps a zero from turning into -0.
template <class Value>
Value mirrored(Value const& value, Symmetry symmetry) {
  if (symmetry == Symmetry::skew) return Value{} - value;
  if constexpr (is_complex<Value>) {
    if (symmetry == Symmetry::hermitian) return {value.real(), 0 - value.imag()};
  }
  return value;
}

}  // namespace emmer::detail::inline EMMER_ISA::market
