#pragma once

#include <type_traits>

#include "emmer/backend/compiler.hpp"
#include "emmer/core/integer.hpp"

namespace emmer::detail::inline EMMER_ISA {

/// Calls run(count) with `count`, from 1 to `Most`, as a compile-time constant.
template <int Most, class Run>
EMMER_HOST_INLINE void with_constant(Index count, Run const& run) {
  if constexpr (Most > 1) {
    if (count < Most) return with_constant<Most - 1>(count, run);
  }
  run(std::integral_constant<int, Most>{});
}

}  // namespace emmer::detail::inline EMMER_ISA
