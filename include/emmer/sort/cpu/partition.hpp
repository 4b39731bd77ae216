#pragma once

#include <cstring>

#include "emmer/backend/compiler.hpp"
#include "emmer/backend/prefetch.hpp"
#include "emmer/backend/simd/compress.hpp"
#include "emmer/backend/simd/vector.hpp"
#include "emmer/sort/cpu/rank_vectors.hpp"

namespace emmer::detail::inline EMMER_ISA::sorting {

/// Partitions in place, a vector at a time. A block of keys from each end is set aside first. The
/// next block is always read from the end with less room, so no store reaches an unread key.
template <class Key, class Order>
class Partition {
  using Vectors = RankVectors<Key, Order>;
  using Bits = typename Vectors::Bits;
  static constexpr int lanes = Vectors::lanes;
  /// Choosing an end is a branch that is often mispredicted, so a block is long.
  static constexpr int block_vectors = 8;
  static constexpr int block = block_vectors * lanes;
  static constexpr Index ahead_bytes = backend::stream_ahead_bytes;

 public:
  using Rank = typename Vectors::Rank;
  static constexpr Index min_length = 2 * block;

  /// Moves to the front the keys whose ranks are at most `limit`, and returns their number.
  EMMER_NO_INLINE static Index split(Key* keys, Index length, Rank limit) {
    Key aside[2 * block];
    std::memcpy(aside, keys, sizeof(Key) * block);
    std::memcpy(aside + block, keys + length - block, sizeof(Key) * block);
    Key const* unread = keys + block;
    Key const* unread_end = keys + length - block;
    Partition sides(keys, length, limit);

    // What is left over from whole blocks goes first, while both ends have room.
    Index const ragged = length % lanes;
    sides.place_first(simd::load<Bits>(unread), ragged);
    unread += ragged;
    for (Index i = length % block / lanes; i > 0; --i, unread += lanes) {
      sides.place(simd::load<Bits>(unread));
    }

    while (unread != unread_end) {
      Key const* next = unread;
      if (unread - sides.front_ <= block) {
        unread += block;
        backend::prefetch_elements(next, block, ahead_bytes);
      } else {
        next = unread_end -= block;
        backend::prefetch_elements(next, block, -ahead_bytes);
      }
      Bits vectors[block_vectors];
      EMMER_UNROLL
      for (int i = 0; i < block_vectors; ++i) vectors[i] = simd::load<Bits>(next + i * lanes);
      EMMER_UNROLL
      for (Bits const& vector : vectors) sides.place(vector);
    }
    EMMER_UNROLL
    for (int i = 0; i < 2 * block_vectors; ++i) sides.place(simd::load<Bits>(aside + i * lanes));
    return sides.front_ - keys;
  }

 private:
  Partition(Key* keys, Index length, Rank limit)
      : front_(keys), back_(keys + length), limit_(typename Vectors::Ranks{} + limit) {}

  EMMER_HOST_INLINE void place(Bits const& bits) { place_first(bits, lanes); }

  /// Places the first `count` lanes. The others follow those that go to the front, as filler.
  EMMER_HOST_INLINE void place_first(Bits const& bits, Index count) {
    auto above = simd::greater_lanes(Vectors::ranks_of(bits), limit_);
    if (count < lanes) above &= (1U << count) - 1;
    Index const to_back = simd::store_split(bits, above, front_, back_);
    front_ += count - to_back;
    back_ -= to_back;
  }

  Key* front_;
  Key* back_;
  typename Vectors::Ranks limit_;
};

}  // namespace emmer::detail::inline EMMER_ISA::sorting
