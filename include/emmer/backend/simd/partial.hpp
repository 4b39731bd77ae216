#pragma once

// Loads and stores of parts of a CPU vector.

#include <type_traits>

#include "emmer/backend/compiler.hpp"
#include "emmer/backend/simd/vector.hpp"

#if defined(__AVX2__) && !defined(EMMER_DEVICE_PASS)
#include <immintrin.h>
#endif

namespace emmer::detail::inline EMMER_ISA::simd {

/// The first `count` lanes of a native vector of float or double, from none to all. No
/// memory beyond those is touched.
template <class Real>
class FirstLanes {
  using V = Vector<Real>;

 public:
#if defined(__AVX512F__) && defined(__AVX512BW__) && !defined(EMMER_DEVICE_PASS)
  explicit FirstLanes(int count) : mask_((1U << count) - 1) {}

  /// The other lanes are zero.
  EMMER_HOST_INLINE V load(Real const* address) const {
    if constexpr (std::is_same_v<Real, float>) {
      return _mm512_maskz_loadu_ps(mask_, address);
    } else {
      return _mm512_maskz_loadu_pd(mask_, address);
    }
  }

  EMMER_HOST_INLINE void store(Real* address, V const& vector) const {
    if constexpr (std::is_same_v<Real, float>) {
      _mm512_mask_storeu_ps(address, mask_, vector);
    } else {
      _mm512_mask_storeu_pd(address, mask_, vector);
    }
  }

 private:
  __mmask16 mask_;
#elif defined(__AVX2__) && !defined(EMMER_DEVICE_PASS)
  explicit FirstLanes(int count)
      : mask_(_mm256_cmpgt_epi32(_mm256_set1_epi32(count * static_cast<int>(sizeof(Real) / 4)),
                                 _mm256_setr_epi32(0, 1, 2, 3, 4, 5, 6, 7))) {}

  EMMER_HOST_INLINE V load(Real const* address) const {
    if constexpr (std::is_same_v<Real, float>) {
      return _mm256_maskload_ps(address, mask_);
    } else {
      return _mm256_maskload_pd(address, mask_);
    }
  }

  EMMER_HOST_INLINE void store(Real* address, V const& vector) const {
    if constexpr (std::is_same_v<Real, float>) {
      _mm256_maskstore_ps(address, mask_, vector);
    } else {
      _mm256_maskstore_pd(address, mask_, vector);
    }
  }

 private:
  __m256i mask_;
#else
  explicit FirstLanes(int count) : count_(count) {}

  EMMER_HOST_INLINE V load(Real const* address) const {
    return generate<V>([&](int lane) { return lane < count_ ? address[lane] : Real{0}; });
  }

  EMMER_HOST_INLINE void store(Real* address, V const& vector) const {
    Real lanes[lanes_of<V>];
    simd::store(lanes, vector);
    EMMER_UNROLL
    for (int lane = 0; lane < native_lanes<Real>; ++lane) {
      if (lane < count_) address[lane] = lanes[lane];
    }
  }

 private:
  int count_;
#endif
};

/// Loads a vector of 32 bytes as two halves, which takes no shuffle, or a narrower one from `low`.
template <class V>
EMMER_HOST_INLINE V load_blocks(void const* low, [[maybe_unused]] void const* high) {
#if defined(__AVX2__) && !defined(EMMER_DEVICE_PASS)
  static_assert(sizeof(V) == 32);
  return V(_mm256_loadu2_m128(static_cast<float const*>(high), static_cast<float const*>(low)));
#else
  return load<V>(low);
#endif
}

template <class V>
EMMER_HOST_INLINE void store_blocks(void* low, [[maybe_unused]] void* high, V const& vector) {
#if defined(__AVX2__) && !defined(EMMER_DEVICE_PASS)
  _mm256_storeu2_m128(static_cast<float*>(high), static_cast<float*>(low), __m256(vector));
#else
  store(low, vector);
#endif
}

}  // namespace emmer::detail::inline EMMER_ISA::simd
