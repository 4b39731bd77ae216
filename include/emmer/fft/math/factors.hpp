#pragma once

#include <initializer_list>

#include "emmer/backend/instruction_set.hpp"
#include "emmer/core/integer.hpp"

namespace emmer::detail::inline EMMER_ISA::fourier {

/// What is left of `length` once the primes that have a butterfly are divided out.
inline Index rough_part(Index length) {
  for (Index const prime : {2, 3, 5, 7, 11, 13}) {
    while (length % prime == 0) length /= prime;
  }
  return length;
}

inline bool is_smooth(Index length) {
  return rough_part(length) == 1;
}

/// The least length of `least` or more that has no prime factor but 2, 3 and 5.
inline Index next_fast_length(Index least) {
  Index best = Index{1} << ceil_log2(least);
  for (Index fives = 1; fives < best; fives *= 5) {
    for (Index odd = fives; odd < best; odd *= 3) {
      best = lesser(best, odd << ceil_log2(ceil_div(least, odd)));
    }
  }
  return best;
}

}  // namespace emmer::detail::inline EMMER_ISA::fourier
