#pragma once

// What emmer::compiled_sort holds. Its sources in src/sort/ define what this declares.

#include <cstdint>

#include "emmer/sort/bin/dispatch.hpp"
#include "emmer/sort/dispatch.hpp"
#include "emmer/sort/gather/dispatch.hpp"

// NOLINTBEGIN(bugprone-macro-parentheses): the arguments are a keyword and types.
#define EMMER_SORT_ARRAY(linkage, ties, Key, Value, Order)                                         \
  linkage template void dispatch_array<Stability::ties>(DefaultContext&, Pairs<Key, Value> const&, \
                                                        Index, Order const&)

#define EMMER_SORT_SEGMENTS(linkage, ties, Key, Value, Offset)                        \
  linkage template void dispatch_segments<Stability::ties>(                           \
      DefaultContext&, Pairs<Key, Value> const&, Index, Strided<Offset const>, Index, \
      Ascending const&)

#define EMMER_SORT_PAIRS(linkage, ties, Key, Value)             \
  EMMER_SORT_ARRAY(linkage, ties, Key, Value, Ascending);       \
  EMMER_SORT_ARRAY(linkage, ties, Key, Value, Descending);      \
  EMMER_SORT_SEGMENTS(linkage, ties, Key, Value, std::int32_t); \
  EMMER_SORT_SEGMENTS(linkage, ties, Key, Value, std::int64_t); \
  linkage template void dispatch_rows<Stability::ties>(         \
      DefaultContext&, PairLines<Key, Value> const&, Index, Index, Ascending const&)

#define EMMER_SORT_INSTANCES(linkage, Key)               \
  EMMER_SORT_PAIRS(linkage, unstable, Key, NoValue);     \
  EMMER_SORT_PAIRS(linkage, stable, Key, std::uint32_t); \
  EMMER_SORT_PAIRS(linkage, stable, Key, std::uint64_t)

// Among reals, a stable sort of keys alone shows in the signs of zeros and in NaNs.
#define EMMER_SORT_REAL_INSTANCES(linkage, Key)               \
  EMMER_SORT_INSTANCES(linkage, Key);                         \
  EMMER_SORT_ARRAY(linkage, stable, Key, NoValue, Ascending); \
  EMMER_SORT_ARRAY(linkage, stable, Key, NoValue, Descending)

#define EMMER_PARTICLE_INSTANCES(linkage)                              \
  linkage template void dispatch_bin(DefaultContext&, Binning const&); \
  linkage template void dispatch_moves(DefaultContext&, RowMoves const&)
// NOLINTEND(bugprone-macro-parentheses)

namespace emmer::detail::inline EMMER_ISA::sorting {

#ifdef EMMER_COMPILED_SORT
EMMER_SORT_INSTANCES(extern, std::int32_t);
EMMER_SORT_INSTANCES(extern, std::uint32_t);
EMMER_SORT_INSTANCES(extern, std::int64_t);
EMMER_SORT_INSTANCES(extern, std::uint64_t);
EMMER_SORT_REAL_INSTANCES(extern, float);
EMMER_SORT_REAL_INSTANCES(extern, double);
EMMER_PARTICLE_INSTANCES(extern);
#endif

}  // namespace emmer::detail::inline EMMER_ISA::sorting
