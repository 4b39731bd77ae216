#pragma once

// Floats are classified and compared on their bits. Under -ffast-math a compiler takes every number
// for finite, and a processor may take every denormal for 0, whichever file had the flag.

#include <Kokkos_Core.hpp>
#include <concepts>
#include <cstdint>
#include <limits>

#include "emmer/backend/compiler.hpp"
#include "emmer/backend/intrinsics.hpp"
#include "emmer/core/integer.hpp"

namespace emmer::detail::inline EMMER_ISA::backend {

/// Clang would see that `bits` are a float's, and drop a test of them for a NaN all the same.
template <class Word>
KOKKOS_FORCEINLINE_FUNCTION Word past_fast_math(Word bits) {
#if defined(__clang__) && (__FINITE_MATH_ONLY__ || defined(__INTEL_LLVM_COMPILER))
#ifdef EMMER_DEVICE_PASS
  bits = backend::opaque(bits);
#else
  asm("" : "+r"(bits));
#endif
#endif
  return bits;
}

template <class T>
KOKKOS_FORCEINLINE_FUNCTION UnsignedOfSize<sizeof(T)> bits_of(T const& number) {
  auto const bits = backend::bit_cast<UnsignedOfSize<sizeof(T)>>(number);
  if constexpr (std::floating_point<T>) {
    return past_fast_math(bits);
  } else {
    return bits;
  }
}

/// Of a float or a double.
template <class Real>
class FloatBits {
  using Word = UnsignedOfSize<sizeof(Real)>;
  static constexpr Word sign = Word{1} << (8 * sizeof(Real) - 1);
  static constexpr Word infinity = sign - (Word{1} << (std::numeric_limits<Real>::digits - 1));

 public:
  KOKKOS_FORCEINLINE_FUNCTION explicit FloatBits(Real const& real) : bits_(bits_of(real)) {}

  KOKKOS_FORCEINLINE_FUNCTION bool is_negative() const { return bits_ >= sign; }
  KOKKOS_FORCEINLINE_FUNCTION bool is_finite() const { return (bits_ & ~sign) < infinity; }
  KOKKOS_FORCEINLINE_FUNCTION bool is_nan() const { return (bits_ & ~sign) > infinity; }

  /// It rises with the number, and is 0 for both zeros.
  KOKKOS_FORCEINLINE_FUNCTION SignedOfSize<sizeof(Real)> ordinal() const {
    Word const negates = Word{0} - Word{is_negative()};
    return static_cast<SignedOfSize<sizeof(Real)>>(((bits_ & ~sign) ^ negates) - negates);
  }

 private:
  Word bits_;
};

/// Whether `first`, which is one of the other two, is a number, and low < high or one is a NaN.
template <class Real>
  requires(sizeof(Real) <= 8)
KOKKOS_FORCEINLINE_FUNCTION bool less_with_nans_last(Real const& low, Real const& high,
                                                     Real const& first) {
#ifdef __CUDA_ARCH__
  // No flag changes these instructions, which take a fifth of the time.
  unsigned holds = 0;
  if constexpr (sizeof(Real) == 4) {
    asm("{.reg .pred p; setp.num.f32 p, %3, %3; setp.ltu.and.f32 p, %1, %2, p; selp.u32 %0, 1, 0, "
        "p;}"
        : "=r"(holds)
        : "f"(low), "f"(high), "f"(first));
  } else {
    asm("{.reg .pred p; setp.num.f64 p, %3, %3; setp.ltu.and.f64 p, %1, %2, p; selp.u32 %0, 1, 0, "
        "p;}"
        : "=r"(holds)
        : "d"(low), "d"(high), "d"(first));
  }
  return holds != 0;
#else
  FloatBits<Real> const a(low);
  FloatBits<Real> const b(high);
  bool const is_number = !FloatBits<Real>(first).is_nan();
  bool const is_unordered = a.is_nan() || b.is_nan();
  bool const is_less = a.ordinal() < b.ordinal();
  return is_number && (is_unordered || is_less);
#endif
}

/// For the wider formats, as a little-endian CPU has them.
template <class Real>
KOKKOS_FORCEINLINE_FUNCTION bool is_wide_nan(Real const& real) {
  constexpr int digits = std::numeric_limits<Real>::digits;
  std::uint64_t words[2] = {};
  EMMER_MEMCPY(words, &real, lesser(sizeof(real), sizeof(words)));
  std::uint64_t const low = past_fast_math(words[0]);
  std::uint64_t const high = past_fast_math(words[1]);
  if constexpr (digits == 64) {
    return (high & 0x7fff) == 0x7fff && low << 1 != 0;
  } else if constexpr (digits == 113) {
    return (high << 1 | (low != 0 ? 1 : 0)) > std::uint64_t{0x7fff} << 49;
  } else {
    return low << 1 > std::uint64_t{0x7ff} << 53;  // A pair of doubles.
  }
}

/// No processor flushes the denormals of those.
template <class Real>
  requires(sizeof(Real) > 8)
KOKKOS_FORCEINLINE_FUNCTION bool less_with_nans_last(Real const& low, Real const& high,
                                                     Real const& first) {
  return !is_wide_nan(first) && (is_wide_nan(low) || is_wide_nan(high) || low < high);
}

}  // namespace emmer::detail::inline EMMER_ISA::backend
