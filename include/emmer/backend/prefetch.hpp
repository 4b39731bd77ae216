#pragma once

// A CPU's cache hints.

#include <cstdint>

#include "emmer/backend/compiler.hpp"
#include "emmer/core/integer.hpp"

namespace emmer::detail::inline EMMER_ISA::backend {

inline constexpr int cache_line_bytes = 64;

/// Brings to a CPU's L2 cache the line at `bytes` past `address`, which may lie outside any array.
EMMER_HOST_INLINE void prefetch([[maybe_unused]] void const* address,
                                [[maybe_unused]] Index bytes = 0) {
#if defined(__GNUC__) && !defined(EMMER_DEVICE_PASS)
  // NOLINTNEXTLINE(performance-no-int-to-ptr): pointer arithmetic may not leave its array.
  auto* const line = reinterpret_cast<void*>(reinterpret_cast<std::intptr_t>(address) + bytes);
  __builtin_prefetch(line, 0, 2);
#endif
}

/// The same, but to the L1 cache, for a line that is needed soon.
EMMER_HOST_INLINE void prefetch_near([[maybe_unused]] void const* address,
                                     [[maybe_unused]] Index bytes) {
#if defined(__GNUC__) && !defined(EMMER_DEVICE_PASS)
  // NOLINTNEXTLINE(performance-no-int-to-ptr): pointer arithmetic may not leave its array.
  auto* const line = reinterpret_cast<void*>(reinterpret_cast<std::intptr_t>(address) + bytes);
  __builtin_prefetch(line, 0, 3);
#endif
}

/// Brings to L2 each line of `count` elements.
template <class T>
EMMER_HOST_INLINE void prefetch_elements(T const* first, int count, Index bytes_ahead = 0) {
  EMMER_UNROLL
  for (int byte = 0; byte < count * static_cast<int>(sizeof(T)); byte += cache_line_bytes)
    prefetch(first, bytes_ahead + byte);
}

/// How far ahead of a stream to prefetch. Hardware prefetchers stop at the end of each page.
inline constexpr Index stream_ahead_bytes = 2048;

}  // namespace emmer::detail::inline EMMER_ISA::backend
