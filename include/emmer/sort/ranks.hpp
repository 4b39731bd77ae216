#pragma once

// Numbers in ascending or descending order are sorted as integers: as ranks, or as codes.

#include <Kokkos_Core.hpp>
#include <concepts>
#include <limits>
#include <type_traits>

#include "emmer/backend/float_bits.hpp"
#include "emmer/backend/intrinsics.hpp"
#include "emmer/core/integer.hpp"
#include "emmer/sort/order.hpp"

namespace emmer::detail::inline EMMER_ISA::sorting {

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

  /// The key of the greatest rank, which serves as padding.
  KOKKOS_FORCEINLINE_FUNCTION static Key last_key() {
    Word const bits = from_rank(static_cast<Word>((Word{1} << sign_shift) - 1));
    if constexpr (std::same_as<Key, bool>) {
      return bits != 0;
    } else if constexpr (is_float) {
      return backend::bit_cast<Key>(backend::past_fast_math(bits));
    } else {
      return backend::bit_cast<Key>(bits);
    }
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

/// A map from a key to an unsigned integer, its code, which rises along `Order`. Unlike ranks, the
/// codes of equivalent keys are equal: those of -0 and +0, and those of all NaNs.
template <RankableKey Key, class Order>
struct Coding {
  using Code = UnsignedOfSize<sizeof(Key)>;
  static constexpr Code sign = Code{1} << (8 * sizeof(Key) - 1);
  static constexpr Code greatest = std::numeric_limits<Code>::max();
  /// The bits of a float's.
  static constexpr Code infinity = sign - 1 - Ranking<Key, Order>::nans_of_one_sign;

  KOKKOS_FORCEINLINE_FUNCTION static Code of(Key key) {
    auto const bits = backend::bits_of(key);
    if constexpr (std::is_floating_point_v<Key>) {
      Code const magnitude = bits & ~sign;
      bool const before_zero = (bits >= sign) == std::same_as<Order, Ascending>;
      Code const code = before_zero ? sign - magnitude : sign + magnitude;
      return magnitude > infinity ? greatest : code;
    } else {
      return static_cast<Code>(Ranking<Key, Order>::to_rank(bits) ^ sign);
    }
  }
};

}  // namespace emmer::detail::inline EMMER_ISA::sorting
