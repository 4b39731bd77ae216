#pragma once

#include <Kokkos_Core.hpp>

#include "emmer/backend/compiler.hpp"
#include "emmer/core/integer.hpp"

namespace emmer::detail {

/// The first i in `range` for which test(i) holds, or its end. It must hold for all later ones too.
EMMER_TAKES_HOST_LAMBDAS
template <class Test>
KOKKOS_FORCEINLINE_FUNCTION Index first_where(Range range, Test const& test) {
  while (range.begin < range.end) {
    Index const middle = range.begin + (range.end - range.begin) / 2;
    if (test(middle)) {
      range.end = middle;
    } else {
      range.begin = middle + 1;
    }
  }
  return range.begin;
}

}  // namespace emmer::detail
