#pragma once

#include "emmer/arch/compiler.hpp"
#include "emmer/arch/simd.hpp"
#include "emmer/core/integer.hpp"
#include "emmer/sort/ranks.hpp"

namespace emmer::detail::inline EMMER_ISA::sorting {

/// Between keys in memory and their ranks in a CPU vector. With one lane, that is a plain number.
template <class Key, class Order, int Lanes = arch::native_lanes<Key>>
struct RankVectors {
  static constexpr int lanes = Lanes;
  using Rank = SignedOfSize<sizeof(Key)>;
  using Ranks = arch::Vector<Rank, Lanes>;
  using Bits = arch::Vector<UnsignedOfSize<sizeof(Key)>, Lanes>;

  EMMER_HOST_INLINE static Ranks ranks_of(Bits bits) {
    return arch::convert<Ranks>(Ranking<Key, Order>::to_rank(bits));
  }

  EMMER_HOST_INLINE static Ranks load(Key const* keys) { return ranks_of(arch::load<Bits>(keys)); }

  EMMER_HOST_INLINE static void store(Key* keys, Ranks ranks) {
    arch::store(keys, Ranking<Key, Order>::from_rank(arch::convert<Bits>(ranks)));
  }
};

template <class Order, class Key>
EMMER_HOST_INLINE auto rank_at(Key const* key) {
  return RankVectors<Key, Order, 1>::load(key);
}

}  // namespace emmer::detail::inline EMMER_ISA::sorting
