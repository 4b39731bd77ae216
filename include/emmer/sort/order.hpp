#pragma once

#include <Kokkos_Core.hpp>
#include <concepts>
#include <functional>
#include <type_traits>

#include "emmer/backend/float_bits.hpp"
#include "emmer/core/concepts.hpp"
#include "emmer/sort/arrays.hpp"

namespace emmer {
namespace detail::inline EMMER_ISA::sorting {

/// Kokkos's 16-bit types, and a compiler's own, which std::is_floating_point does not know.
template <class Key>
concept OtherReal = std::same_as<Key, Kokkos::Experimental::half_t> ||
                    std::same_as<Key, Kokkos::Experimental::bhalf_t> ||
                    (sizeof(Key) == 2 && !std::is_class_v<Key> && !std::is_integral_v<Key> &&
                     !std::is_enum_v<Key> && std::is_convertible_v<Key, double>);

/// lower < higher. Where one is a NaN, it tells whether `key`, which is one of the two, is not.
template <class Key>
KOKKOS_FORCEINLINE_FUNCTION constexpr bool less_with_nans_last(Key const& lower, Key const& higher,
                                                               [[maybe_unused]] Key const& key) {
  if constexpr (std::is_floating_point_v<Key>) {
    return backend::less_with_nans_last(lower, higher, key);
  } else if constexpr (OtherReal<Key>) {
    return less_with_nans_last<float>(static_cast<float>(lower), static_cast<float>(higher),
                                      static_cast<float>(key));
  } else {
    return lower < higher;
  }
}

}  // namespace detail::inline EMMER_ISA::sorting

/// The order of `<`, with NaNs last.
struct Ascending {
  template <std::copyable Key>
  KOKKOS_FUNCTION constexpr bool operator()(Key const& a, Key const& b) const {
    return detail::sorting::less_with_nans_last(a, b, a);
  }
};

/// The reverse of the order of `<`, with NaNs last.
struct Descending {
  template <std::copyable Key>
  KOKKOS_FUNCTION constexpr bool operator()(Key const& a, Key const& b) const {
    return detail::sorting::less_with_nans_last(b, a, a);
  }
};

inline constexpr Ascending ascending{};
inline constexpr Descending descending{};

namespace detail {

/// Whether it can order keys is left to a static_assert. No View is one, which tells overloads
/// apart.
template <class T>
concept OrderObject = std::copy_constructible<T> && !AnyView<T>;

}  // namespace detail

namespace detail::inline EMMER_ISA::sorting {

template <class Key>
concept RankableKey = (std::is_integral_v<Key> && sizeof(Key) <= 8) || std::same_as<Key, float> ||
                      std::same_as<Key, double>;

/// Whether the sort can compare integer ranks in place of calling the order.
template <class Key, class Order>
inline constexpr bool is_ranked =
    RankableKey<Key> && (std::same_as<Order, Ascending> || std::same_as<Order, Descending>);

/// Whether the order is known to be a strict weak one. Any other may answer anything, and a sort
/// must still keep its elements.
template <class Key, class Order>
inline constexpr bool is_trusted = is_ranked<Key, Order>;

template <class Key, class Order, class... Standard>
inline constexpr bool is_one_of =
    (std::is_arithmetic_v<Key> || OtherReal<Key>) && (std::same_as<Order, Standard> || ...);

/// On numbers, the standard library's orders become our own, which are faster and run on a GPU.
template <class Key, class Order>
using KnownOrder = std::conditional_t<
    is_one_of<Key, Order, std::less<>, std::less<Key>, std::ranges::less>, Ascending,
    std::conditional_t<
        is_one_of<Key, Order, std::greater<>, std::greater<Key>, std::ranges::greater>, Descending,
        Order>>;

template <class Key, class Order>
KOKKOS_FUNCTION KnownOrder<Key, Order> recognized([[maybe_unused]] Order const& order) {
  if constexpr (std::same_as<KnownOrder<Key, Order>, Order>) {
    return order;
  } else {
    return {};
  }
}

enum class Stability { unstable, stable };

/// Whether sorting ranks will do: there are no values, and the order of equivalent keys is free or
/// cannot be seen.
template <Stability Ties, class Key, class Value, class Order>
inline constexpr bool ranks_suffice = is_ranked<Key, Order> && !has_values<Value> &&
                                      (Ties == Stability::unstable || std::is_integral_v<Key>);

}  // namespace detail::inline EMMER_ISA::sorting
}  // namespace emmer
