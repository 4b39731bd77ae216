#pragma once

// Which bucket a key goes to in a step of the CPU's radix sort. A digit rises along the order, and
// spreads the range that the keys really span over its `buckets`.

#include <bit>
#include <cmath>
#include <optional>
#include <type_traits>

#include "emmer/backend/compiler.hpp"
#include "emmer/backend/float_bits.hpp"
#include "emmer/backend/intrinsics.hpp"
#include "emmer/sort/ranks.hpp"

namespace emmer::detail::inline EMMER_ISA::sorting {

/// Coding::of, in arithmetic: a CPU's compiler would branch on a float's sign, and mispredict it.
template <class Order, class Key>
EMMER_HOST_INLINE auto code_of(Key key) {
  using Codes = Coding<Key, Order>;
  using Code = typename Codes::Code;
  if constexpr (std::is_floating_point_v<Key>) {
    auto const bits = backend::bits_of(key);
    Code const magnitude = bits & ~Codes::sign;
    Code const negates = Code{0} - ((bits >= Codes::sign) == std::same_as<Order, Ascending>);
    Code const is_nan = Code{0} - (magnitude > Codes::infinity);
    return (Codes::sign + ((magnitude ^ negates) - negates)) | is_nan;
  } else {
    return Codes::of(key);
  }
}

template <class Key, class Order>
struct CodeBounds {
  using Code = typename Coding<Key, Order>::Code;

  Code least = Coding<Key, Order>::greatest;
  Code greatest = 0;

  static CodeBounds of(Key const* keys, Index length) {
    Code least = Coding<Key, Order>::greatest;
    Code greatest = 0;
    for (Index i = 0; i < length; ++i) {
      least = lesser(least, code_of<Order>(keys[i]));
      greatest = greater(greatest, code_of<Order>(keys[i]));
    }
    return {least, greatest};
  }

  void include(CodeBounds const& other) {
    least = lesser(least, other.least);
    greatest = greater(greatest, other.greatest);
  }
};

/// The highest `bits` in which the keys' codes differ.
template <class Key, class Order>
struct CodeDigit {
  using Code = typename Coding<Key, Order>::Code;

  Code least;
  int shift;
  int buckets;

  CodeDigit(CodeBounds<Key, Order> bounds, int bits) : least(bounds.least) {
    auto const span = static_cast<Code>(bounds.greatest - least);
    shift = greater(static_cast<int>(std::bit_width(span)) - bits, 0);
    buckets = static_cast<int>(span >> shift) + 1;
  }

  EMMER_HOST_INLINE Index operator()(Key key) const {
    return static_cast<Code>(code_of<Order>(key) - least) >> shift;
  }

  /// Whether each bucket's keys are equivalent.
  bool is_last() const { return shift == 0; }
};

/// Equal stretches of the real line. Most floats that are spread evenly share a few exponents, so
/// the high bits of their codes would not part them.
template <std::floating_point Key, class Order>
struct LinearDigit {
  Key scale;  ///< A power of two, so that no compiler or rounding mode can change a product.
  Index least;
  int buckets;

  /// None unless the keys are finite, span several exponents, and in a sample are not bunched.
  static std::optional<LinearDigit> of(Key const* keys, Index length, CodeBounds<Key, Order> bounds,
                                       int bits) {
    using Codes = Coding<Key, Order>;
    using Code = typename Codes::Code;
    auto const magnitude = [](Code code) {
      return code < Codes::sign ? Codes::sign - code : code - Codes::sign;
    };
    Code const largest = greater(magnitude(bounds.least), magnitude(bounds.greatest));
    constexpr Code binade = Ranking<Key, Order>::nans_of_one_sign + 1;
    // The margins keep the scale and the span finite, and subnormal keys in the bucket of 0.
    constexpr Code margin = 32 * binade;
    if (largest < margin || largest > Codes::infinity - margin ||
        bounds.greatest - bounds.least < 2 * binade) {
      return {};
    }
    auto const value = [&](Code code) {
      return backend::bit_cast<Key>(magnitude(code) | (code < Codes::sign ? Codes::sign : 0));
    };
    Key const low = value(bounds.least);
    Key const high = value(bounds.greatest);
    Key const scale = std::ldexp(Key{1}, bits - 1 - std::ilogb(high - low));
    auto const least = static_cast<Index>(low * scale);
    LinearDigit const digit{std::same_as<Order, Ascending> ? scale : -scale, least,
                            static_cast<int>(static_cast<Index>(high * scale) - least) + 1};
    Index const middle = digit(keys[length / 2]);
    if (digit(keys[length / 4]) == middle && digit(keys[3 * length / 4]) == middle) return {};
    return digit;
  }

  EMMER_HOST_INLINE Index operator()(Key key) const {
    return static_cast<Index>(key * scale) - least;
  }

  static bool is_last() { return false; }
};

/// The most buckets of a digit of `bits`. A LinearDigit's ends may each lie in a part of one.
constexpr int max_buckets(int bits) {
  return (1 << bits) + 1;
}

/// Calls run(digit) with the digit for the first step. Only that one may be linear, since floats of
/// every size would need hundreds of those.
template <class Key, class Order, class Run>
void with_first_digit([[maybe_unused]] Key const* keys, [[maybe_unused]] Index length,
                      CodeBounds<Key, Order> bounds, int bits, Run const& run) {
  if constexpr (std::is_floating_point_v<Key>) {
    if (auto const digit = LinearDigit<Key, Order>::of(keys, length, bounds, bits))
      return run(*digit);
  }
  run(CodeDigit<Key, Order>(bounds, bits));
}

}  // namespace emmer::detail::inline EMMER_ISA::sorting
