#pragma once

// Checks of the offsets and indices that sorts and sparse matrices have in device memory.

#include <Kokkos_Core.hpp>
#include <cstdint>
#include <type_traits>
#include <utility>

#include "emmer/backend/compiler.hpp"
#include "emmer/backend/simd/vector.hpp"
#include "emmer/core/errors.hpp"
#include "emmer/core/strided.hpp"
#include "emmer/core/workspace.hpp"
#include "emmer/primitives/launch.hpp"

namespace emmer::detail {

/// Whether 0 <= index < limit. A negative one wraps round to a huge one.
template <class Place>
KOKKOS_FORCEINLINE_FUNCTION bool is_below(Place index, Index limit) {
  return static_cast<std::uint64_t>(index) < static_cast<std::uint64_t>(limit);
}

/// Whether 0 <= begin <= end <= limit.
KOKKOS_FORCEINLINE_FUNCTION bool lies_within(Range range, Index limit) {
  auto const end = static_cast<std::uint64_t>(range.end);
  return static_cast<std::uint64_t>(range.begin) <= end && end <= static_cast<std::uint64_t>(limit);
}

template <class Offset>
struct Decreases {
  Strided<Offset const> offsets;
  KOKKOS_FUNCTION bool operator()(Index i) const { return offsets[i + 1] < offsets[i]; }
};

/// Throws unless the offsets never decrease and lie in [0, limit]. Returns the first and the last.
template <class Space, AnyView Offsets>
Range require_ordered_offsets(char const* function, Space const& space, char const* label,
                              char const* name, Offsets const& view, Index limit) {
  Index const last = extent_of(view) - 1;
  if (last < 0) return {0, 0};
  auto const offsets = read_only(view);
  auto const at = [&](Index i) {
    return download<typename Offsets::memory_space>(space, label, &offsets[i]);
  };

  Index const fall = find_first(space, label, last, Decreases<ElementOf<Offsets>>{offsets});
  if (fall < last) {
    refuse(function, name, " decrease from ", at(fall), " at index ", fall, " to ", at(fall + 1));
  }
  auto const begin = at(0);
  auto const end = at(last);
  require(std::cmp_greater_equal(begin, 0) && std::cmp_less_equal(end, limit), function, name,
          " run from ", begin, " to ", end, ", but must stay within 0 to ", limit);
  return {static_cast<Index>(begin), static_cast<Index>(end)};
}

template <class Place>
struct IsOutOfRange {
  Strided<Place const> places;
  Index limit;

  KOKKOS_FUNCTION bool operator()(Index i) const { return !is_below(places[i], limit); }
};

/// The first of `count` indices that is not in [0, limit), or `count`. Waits.
template <class Space, class Place>
Index first_out_of_range(Space const& space, char const* label, Strided<Place const> places,
                         Index count, Index limit) {
  return find_first(space, label, count, IsOutOfRange<Place>{places, limit});
}

}  // namespace emmer::detail

namespace emmer::detail::inline EMMER_ISA {

/// The vectors of a CPU's checks. Wider ones would lower the clock for the loops around them.
template <class T>
using CheckVector = simd::Vector<T, lesser<int>(simd::native_lanes<T>, 32 / sizeof(T))>;

/// The greatest of load(i) over a range, or 0. `load` takes the type to load as its second
/// argument, which is a vector of neighbours where the elements are contiguous.
template <class T, class Load>
EMMER_HOST_INLINE T greatest_over(Range range, bool is_contiguous, Load const& load) {
  using V = CheckVector<T>;
  constexpr Index lanes = simd::lanes_of<V>;
  auto const greater_of = [](auto const& a, auto const& b)
                              EMMER_INLINE_LAMBDA { return a < b ? b : a; };
  if (!is_contiguous || range.end - range.begin < 2 * lanes) {
    T greatest = 0;
    for (Index i = range.begin; i < range.end; ++i) greatest = greater_of(greatest, load(i, T{}));
    return greatest;
  }
  V even = load(range.end - 2 * lanes, V{});
  V odd = load(range.end - lanes, V{});
  for (Index i = range.begin; i + 2 * lanes < range.end; i += 2 * lanes) {
    even = greater_of(even, load(i, V{}));
    odd = greater_of(odd, load(i + lanes, V{}));
  }
  return simd::fold_lanes(greater_of(even, odd), greater_of);
}

/// On a CPU: the greatest of some indices, taken as unsigned, so that a negative one is huge.
template <class Place, class Unsigned = std::make_unsigned_t<Place>>
Unsigned greatest_unsigned(Strided<Place const> places, Range range) {
  return greatest_over<Unsigned>(range, places.stride == 1,
                                 [&]<class V>(Index i, V) EMMER_INLINE_LAMBDA {
                                   return simd::load<V>(&places.template at<simd::ManyLanes<V>>(i));
                                 });
}

/// On a CPU: whether the offsets of some ranges never decrease, and lie in [0, limit].
template <class Offset>
bool are_ordered(Strided<Offset const> offsets, Range ranges, Index limit) {
  auto const falls = [&]<class V>(Index i, V) EMMER_INLINE_LAMBDA {
    auto const at = [&](Index k) EMMER_INLINE_LAMBDA {
      return simd::load<V>(&offsets.template at<simd::ManyLanes<V>>(k));
    };
    return simd::where(at(i + 1) < at(i), V{} + 1);
  };
  return greatest_over<Offset>(ranges, offsets.stride == 1, falls) == 0 &&
         lies_within(
             {static_cast<Index>(offsets[ranges.begin]), static_cast<Index>(offsets[ranges.end])},
             limit);
}

template <class Offset, class Stop>
struct CheckOffsets {
  Strided<Offset const> offsets;
  Index limit;

  KOKKOS_FUNCTION void operator()(Index i) const {
    if (!lies_within({static_cast<Index>(offsets[i]), static_cast<Index>(offsets[i + 1])}, limit))
      Stop{}();
  }
};

/// The same for `count` ranges, with no wait. Where it fails, a kernel calls Stop{}().
template <class Space, class Offset, class Stop>
void launch_offset_check(Space const& space, char const* label, Strided<Offset const> offsets,
                         Index count, Index limit, Stop /*stop*/) {
  if constexpr (backend::is_gpu<Space>) {
    launch_elements(space, label, count, CheckOffsets<Offset, Stop>{offsets, limit});
  } else {
    launch_shares(space, label, threads_for(space, count * Index{sizeof(Offset)}), count,
                  [=](Range share, Index /*thread*/) {
                    if (!are_ordered(offsets, share, limit)) Stop{}();
                  });
  }
}

}  // namespace emmer::detail::inline EMMER_ISA
