#pragma once

#include "emmer/backend/compiler.hpp"
#include "emmer/backend/simd/vector.hpp"
#include "emmer/core/integer.hpp"
#include "emmer/sort/ranks.hpp"

namespace emmer::detail::inline EMMER_ISA::sorting {

/// Between keys in memory and their ranks in a CPU vector. With one lane, that is a plain number.
template <class Key, class Order, int Lanes = simd::native_lanes<Key>>
struct RankVectors {
  static constexpr int lanes = Lanes;
  using Rank = SignedOfSize<sizeof(Key)>;
  using Ranks = simd::Vector<Rank, Lanes>;
  using Bits = simd::Vector<UnsignedOfSize<sizeof(Key)>, Lanes>;

  EMMER_HOST_INLINE static Ranks ranks_of(Bits bits) {
    return simd::convert<Ranks>(Ranking<Key, Order>::to_rank(bits));
  }

  EMMER_HOST_INLINE static Ranks load(Key const* keys) { return ranks_of(simd::load<Bits>(keys)); }

  EMMER_HOST_INLINE static void store(Key* keys, Ranks ranks) {
    simd::store(keys, Ranking<Key, Order>::from_rank(simd::convert<Bits>(ranks)));
  }
};

template <class Order, class Key>
EMMER_HOST_INLINE auto rank_at(Key const* key) {
  return RankVectors<Key, Order, 1>::load(key);
}

}  // namespace emmer::detail::inline EMMER_ISA::sorting
