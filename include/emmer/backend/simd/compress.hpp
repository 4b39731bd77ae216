#pragma once

// Splitting a CPU vector's lanes by a comparison.

#include <array>
#include <bit>
#include <cstdint>
#include <type_traits>

#include "emmer/backend/compiler.hpp"
#include "emmer/backend/simd/vector.hpp"

#if defined(__SSE2__) && !defined(EMMER_DEVICE_PASS)
#define EMMER_X86_VECTORS
#ifdef __AVX2__
#include <immintrin.h>
#elif defined(__SSSE3__)
#include <tmmintrin.h>  // The whole set takes a second to compile.
#else
#include <emmintrin.h>
#endif
#elif defined(__aarch64__) && defined(__ARM_NEON) && !defined(EMMER_DEVICE_PASS) && \
    !defined(__NVCC__)
#define EMMER_NEON_VECTORS
#include <arm_neon.h>
#endif

namespace emmer::detail::inline EMMER_ISA::simd {

/// A bit for each lane. Sixteen keep their own width, and so can stay in a mask register.
template <class V>
using LaneMask = std::conditional_t<lanes_of<V> == 16, std::uint16_t, unsigned>;

/// g++ 12 can spill a narrow mask and read it back wider, with stale bits, as it does under the
/// sanitizers. So each is widened here, in a register.
EMMER_HOST_INLINE unsigned widened(unsigned mask) {
  asm("" : "+r"(mask));
  return mask;
}

/// Bit i tells whether lane i of `a` is greater than that of `b`. The lanes are signed integers.
template <class V>
EMMER_HOST_INLINE LaneMask<V> greater_lanes(V const& a, V const& b) {
#ifdef EMMER_X86_VECTORS
  constexpr bool wide = sizeof(LaneOf<V>) == 8;
  if constexpr (sizeof(V) == 16) {
    return wide ? _mm_movemask_pd(__m128d(a > b)) : _mm_movemask_ps(__m128(a > b));
#ifdef __AVX2__
  } else if constexpr (sizeof(V) == 32) {
    return wide ? _mm256_movemask_pd(__m256d(a > b)) : _mm256_movemask_ps(__m256(a > b));
  } else if constexpr (wide) {
    return widened(_mm512_cmpgt_epi64_mask(__m512i(a), __m512i(b)));
  } else {
    return _mm512_cmpgt_epi32_mask(__m512i(a), __m512i(b));
#endif
  }
#else
  V const bits = where(a > b, generate<V>([](int lane) { return LaneOf<V>{1} << lane; }));
#ifdef EMMER_NEON_VECTORS
  if constexpr (sizeof(V) == 16) return vaddvq_u32(uint32x4_t(bits));
#endif
  return sum_lanes(bits);
#endif
}

/// For each mask, the order of a vector's `Parts` that puts first the lanes whose bits are clear.
template <int Lanes, int Parts>
inline constexpr auto split_orders = [] {
  std::array<std::array<std::uint8_t, Parts>, 1U << Lanes> orders{};
  for (unsigned mask = 0; mask < orders.size(); ++mask) {
    int place = 0;
    for (unsigned const bit : {0U, 1U}) {
      for (int part = 0; part < Parts; ++part) {
        if ((mask >> (part * Lanes / Parts)) % 2 == bit) orders[mask][place++] = part;
      }
    }
  }
  return orders;
}();

/// The lanes whose bits in `mask` are clear, and then the others. For up to 8 lanes.
template <class V>
EMMER_HOST_INLINE V split_lanes(V const& vector, [[maybe_unused]] unsigned mask) {
  constexpr int lanes = lanes_of<V>;
  if constexpr (lanes == 1) {
    return vector;
#if defined(EMMER_X86_VECTORS) && defined(__AVX2__)
  } else if constexpr (sizeof(V) == 64) {
    // The forms with no mask make GCC 12 warn of an uninitialized vector.
    __m128i const order = _mm_loadu_si64(split_orders<lanes, 8>[mask].data());
    return V(_mm512_maskz_permutexvar_epi64(0xff, _mm512_maskz_cvtepu8_epi64(0xff, order),
                                            __m512i(vector)));
  } else if constexpr (sizeof(V) == 32) {
    __m128i const order = _mm_loadu_si64(split_orders<lanes, 8>[mask].data());
    return V(_mm256_permutevar8x32_epi32(__m256i(vector), _mm256_cvtepu8_epi32(order)));
#endif
  } else {
#if defined(EMMER_NEON_VECTORS)
    return V(
        vqtbl1q_u8(uint8x16_t(vector), load<uint8x16_t>(split_orders<lanes, 16>[mask].data())));
#elif defined(EMMER_X86_VECTORS) && defined(__SSSE3__)
    return V(
        _mm_shuffle_epi8(__m128i(vector), load<__m128i>(split_orders<lanes, 16>[mask].data())));
#else
    return generate<V>([&](int lane) { return vector[split_orders<lanes, lanes>[mask][lane]]; });
#endif
  }
}

/// The set bits. Where vectors are narrow, std::popcount is a call, or a trip through a vector.
template <int Lanes>
EMMER_HOST_INLINE int count_lanes(unsigned mask) {
  if constexpr (vector_bytes == 16 && Lanes <= 4) {
    return static_cast<int>(0x4332'3221'3221'2110U >> 4 * mask & 7);
  } else {
    return std::popcount(Lanes == 16 ? widened(mask) : mask);
  }
}

/// Stores the lanes whose bits in `mask` are clear from `front` on, and the others so that they end
/// at `back`. It may also write the rest of a vector's room at each; those two must be the same
/// room, or apart. Returns how many went to the back.
template <class V, class T>
EMMER_HOST_INLINE int store_split(V const& vector, LaneMask<V> mask, T* front, T* back) {
  int const count = count_lanes<lanes_of<V>>(mask);
  if constexpr (lanes_of<V> == 16) {
#if defined(EMMER_X86_VECTORS) && defined(__AVX512F__)
    // Compressing straight to memory is very slow on some AMD cores.
    store(front, _mm512_maskz_compress_epi32(_mm512_knot(mask), __m512i(vector)));
    _mm512_mask_storeu_epi32(back - count, (1U << count) - 1,
                             _mm512_maskz_compress_epi32(mask, __m512i(vector)));
#endif
  } else {
    V const split = split_lanes(vector, mask);
    store(front, split);
    store(back - lanes_of<V>, split);
  }
  return count;
}

}  // namespace emmer::detail::inline EMMER_ISA::simd
