#pragma once

#include <Kokkos_Core.hpp>
#include <bit>
#include <cstddef>
#include <cstdint>
#include <type_traits>

namespace emmer::detail {

using Index = std::int64_t;

template <std::size_t Bytes>
using UnsignedOfSize = std::conditional_t<
    Bytes == 1, std::uint8_t,
    std::conditional_t<Bytes == 2, std::uint16_t,
                       std::conditional_t<Bytes == 4, std::uint32_t, std::uint64_t>>>;

template <std::size_t Bytes>
using SignedOfSize = std::make_signed_t<UnsignedOfSize<Bytes>>;

// std::min and std::max are not callable in device code, and take references that defeat registers.
template <class T>
KOKKOS_FORCEINLINE_FUNCTION constexpr T lesser(T a, std::type_identity_t<T> b) {
  return b < a ? b : a;
}

template <class T>
KOKKOS_FORCEINLINE_FUNCTION constexpr T greater(T a, std::type_identity_t<T> b) {
  return a < b ? b : a;
}

template <class T>
KOKKOS_FORCEINLINE_FUNCTION constexpr T clamped(T value, std::type_identity_t<T> low,
                                                std::type_identity_t<T> high) {
  return lesser(greater(value, low), high);
}

KOKKOS_FORCEINLINE_FUNCTION constexpr Index ceil_div(Index count, Index divisor) {
  return (count + divisor - 1) / divisor;
}

KOKKOS_FORCEINLINE_FUNCTION constexpr Index round_up(Index count, Index multiple) {
  return ceil_div(count, multiple) * multiple;
}

KOKKOS_FORCEINLINE_FUNCTION constexpr int ceil_log2(Index count) {
  int bits = 0;
  while ((Index{1} << bits) < count) ++bits;
  return bits;
}

constexpr bool is_power_of_two(Index count) {
  return count > 0 && std::has_single_bit(static_cast<std::uint64_t>(count));
}

struct Range {
  Index begin;
  Index end;
};

/// Part `part` of [0, count) cut into `parts` whose lengths differ by one at most.
KOKKOS_FORCEINLINE_FUNCTION constexpr Range even_share(Index count, Index parts, Index part) {
  Index const length = count / parts;
  Index const longer_parts = count % parts;
  Index const begin = part * length + lesser(part, longer_parts);
  return {begin, begin + length + (part < longer_parts ? 1 : 0)};
}

}  // namespace emmer::detail
