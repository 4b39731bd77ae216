#pragma once

#include <Kokkos_Core.hpp>
#include <concepts>
#include <functional>
#include <limits>
#include <type_traits>

#include "emmer/arch/simd.hpp"
#include "emmer/core/integer.hpp"

namespace emmer {

/// The order of `<`, with NaNs last.
struct Ascending {
  template <std::copyable Key>
  KOKKOS_FUNCTION constexpr bool operator()(Key const& a, Key const& b) const {
    if constexpr (std::is_floating_point_v<Key>) {
      if (Kokkos::isnan(b)) return !Kokkos::isnan(a);
    }
    return a < b;
  }
};

/// The reverse of the order of `<`, with NaNs last.
struct Descending {
  template <std::copyable Key>
  KOKKOS_FUNCTION constexpr bool operator()(Key const& a, Key const& b) const {
    if constexpr (std::is_floating_point_v<Key>) {
      if (Kokkos::isnan(b)) return !Kokkos::isnan(a);
    }
    return b < a;
  }
};

inline constexpr Ascending ascending{};
inline constexpr Descending descending{};

namespace detail::sorting {

template <class Key>
concept RankableKey = (std::is_integral_v<Key> && sizeof(Key) <= 8) || std::same_as<Key, float> ||
                      std::same_as<Key, double>;

/// Whether the sort can compare integer ranks in place of calling the order.
template <class Key, class Order>
inline constexpr bool is_ranked =
    RankableKey<Key> && (std::same_as<Order, Ascending> || std::same_as<Order, Descending>);

/// On numbers, std::less and std::greater become our own orders, which are faster and run on a GPU.
template <class Key, class Order>
auto recognized(Order const& order) {
  constexpr bool less = std::same_as<Order, std::less<>> || std::same_as<Order, std::less<Key>>;
  constexpr bool greater =
      std::same_as<Order, std::greater<>> || std::same_as<Order, std::greater<Key>>;
  if constexpr (RankableKey<Key> && less) {
    return Ascending{};
  } else if constexpr (RankableKey<Key> && greater) {
    return Descending{};
  } else {
    return order;
  }
}

/// A one-to-one map from a key's bits to those of a signed integer, its rank, which rises along
/// `Order`. `Bits` is an unsigned integer of the key's size, or a CPU vector of them.
template <RankableKey Key, class Order>
struct Ranking {
  using Word = UnsignedOfSize<sizeof(Key)>;
  static constexpr int sign_shift = 8 * sizeof(Key) - 1;
  static constexpr bool is_float = std::is_floating_point_v<Key>;

  /// Turns unsigned order into signed order, and ascending into descending.
  static constexpr Word inverted =
      static_cast<Word>((std::is_unsigned_v<Key> ? Word{1} << sign_shift : 0) ^
                        (std::same_as<Order, Descending> ? ~Word{0} : 0));

  /// The NaNs of one sign would come first. Taking their number off wraps them round to the end.
  static constexpr Word nans_of_one_sign =
      is_float ? static_cast<Word>(
                     (Word{1} << (is_float ? std::numeric_limits<Key>::digits - 1 : 0)) - 1)
               : 0;

  template <class Bits>
  KOKKOS_FORCEINLINE_FUNCTION static Bits to_rank(Bits bits) {
    return static_cast<Bits>((mirror_negatives(bits) ^ inverted) - nans_of_one_sign);
  }

  template <class Bits>
  KOKKOS_FORCEINLINE_FUNCTION static Bits from_rank(Bits rank) {
    return mirror_negatives(static_cast<Bits>((rank + nans_of_one_sign) ^ inverted));
  }

  /// Between sign and magnitude, and two's complement.
  template <class Bits>
  KOKKOS_FORCEINLINE_FUNCTION static Bits mirror_negatives(Bits bits) {
    if constexpr (is_float) {
      return bits ^ ((Word{0} - (bits >> sign_shift)) >> 1);
    } else {
      return bits;
    }
  }
};

}  // namespace detail::sorting
}  // namespace emmer
