#pragma once

// Shuffles of two CPU vectors by a pattern that is known only at run time.

#include <type_traits>

#include "emmer/backend/compiler.hpp"
#include "emmer/backend/simd/vector.hpp"

#if defined(__AVX512F__) && defined(__AVX512BW__) && !defined(EMMER_DEVICE_PASS)
#define EMMER_QUICK_PICK
#include <immintrin.h>
#endif

namespace emmer::detail::inline EMMER_ISA::simd {

/// Whether `pick` is one instruction.
#ifdef EMMER_QUICK_PICK
inline constexpr bool has_quick_pick = true;
#else
inline constexpr bool has_quick_pick = false;
#endif

template <class V>
using LaneNumbers = Vector<SignedOfSize<sizeof(LaneOf<V>)>, lanes_of<V>>;

/// Lane i takes lane sources[i], modulo their number, of a and b laid end to end. `V` is a native
/// vector of float or double.
template <ManyLanes V>
EMMER_HOST_INLINE V pick(V const& a, V const& b, LaneNumbers<V> const& sources) {
#ifdef EMMER_QUICK_PICK
  if constexpr (std::is_same_v<LaneOf<V>, float>) {
    return _mm512_permutex2var_ps(a, __m512i(sources), b);
  } else {
    return _mm512_permutex2var_pd(a, __m512i(sources), b);
  }
#else
  constexpr int lanes = lanes_of<V>;
  return generate<V>(
      [&](int i) { return ((sources[i] & lanes) == 0 ? a : b)[sources[i] & (lanes - 1)]; });
#endif
}

}  // namespace emmer::detail::inline EMMER_ISA::simd
