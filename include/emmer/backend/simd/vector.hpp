#pragma once

// CPU vectors, on the compilers' vector extensions. A vector of one lane is the element itself,
// which is the portable form, and all that a GPU compiler's device pass sees.

#include <Kokkos_Core.hpp>
#include <cstring>
#include <type_traits>
#include <utility>

#include "emmer/backend/compiler.hpp"
#include "emmer/core/integer.hpp"

namespace emmer::detail::inline EMMER_ISA::simd {

#if defined(EMMER_DEVICE_PASS) || !defined(__GNUC__)
inline constexpr int vector_bytes = 1;
#elif defined(__AVX512F__) && defined(__AVX512BW__)
inline constexpr int vector_bytes = 64;
#elif defined(__AVX2__)
inline constexpr int vector_bytes = 32;
#else
inline constexpr int vector_bytes = 16;
#endif

#if defined(__AVX512F__) || defined(__aarch64__)
inline constexpr int vector_registers = 32;
#else
inline constexpr int vector_registers = 16;
#endif

template <class T>
inline constexpr int native_lanes = greater(vector_bytes / static_cast<int>(sizeof(T)), 1);

template <class T, int Lanes>
struct VectorType {
  // NOLINTNEXTLINE(modernize-use-using): GCC drops the attribute from a dependent alias.
  typedef T type __attribute__((vector_size(sizeof(T) * Lanes)));
};
template <class T>
struct VectorType<T, 1> {
  using type = T;
};

template <class T, int Lanes = native_lanes<T>>
using Vector = typename VectorType<T, Lanes>::type;

template <class V>
concept ManyLanes = requires(V vector) { vector[0]; };

template <class V>
struct LaneTraits {
  using Element = V;
};
template <ManyLanes V>
struct LaneTraits<V> {
  using Element = std::remove_cvref_t<decltype(std::declval<V&>()[0])>;
};

template <class V>
using LaneOf = typename LaneTraits<V>::Element;

template <class V>
// NOLINTNEXTLINE(bugprone-sizeof-expression): a scalar is its own lane.
inline constexpr int lanes_of = sizeof(V) / sizeof(LaneOf<V>);

/// Loads from an address of any alignment.
template <class V>
KOKKOS_FORCEINLINE_FUNCTION V load(void const* address) {
  V vector;
  memcpy(static_cast<void*>(&vector), address, sizeof(V));
  return vector;
}

template <class V>
KOKKOS_FORCEINLINE_FUNCTION void store(void* address, V const& vector) {
  memcpy(address, &vector, sizeof(V));
}

/// The vector whose lane i is lane(i).
template <class V, class Lane, int... I>
EMMER_HOST_INLINE V generate(Lane const& lane, std::integer_sequence<int, I...> /*lanes*/) {
  return V{lane(I)...};
}

template <class V, class Lane>
EMMER_HOST_INLINE V generate(Lane const& lane) {
  return generate<V>(lane, std::make_integer_sequence<int, lanes_of<V>>{});
}

/// Converts each lane, as static_cast does.
template <class To, class From>
KOKKOS_FORCEINLINE_FUNCTION To convert(From const& vector) {
  if constexpr (std::is_same_v<To, From>) {
    return vector;
  } else if constexpr (ManyLanes<From>) {
    return __builtin_convertvector(vector, To);
  } else {
    return static_cast<To>(vector);
  }
}

template <class Pattern, class V, int... I>
KOKKOS_FORCEINLINE_FUNCTION V shuffle(V a, V b, std::integer_sequence<int, I...> /*sources*/) {
#ifdef __clang__
  return __builtin_shufflevector(a, b, Pattern::source(I)...);
#else
  using Lane = SignedOfSize<sizeof(LaneOf<V>)>;
  return __builtin_shuffle(a, b,
                           Vector<Lane, sizeof...(I)>{static_cast<Lane>(Pattern::source(I))...});
#endif
}

/// The vector whose lane i is lane Pattern::source(i) of a and b laid end to end.
template <class Pattern, class V>
KOKKOS_FORCEINLINE_FUNCTION V shuffle(V a, V b) {
  if constexpr (ManyLanes<V>) {
    return shuffle<Pattern>(a, b, std::make_integer_sequence<int, lanes_of<V>>{});
  } else {
    return Pattern::source(0) == 0 ? a : b;
  }
}

template <int Mask>
struct XorPattern {
  KOKKOS_FUNCTION static constexpr int source(int lane) { return lane ^ Mask; }
};

/// Lane i takes lane i ^ Mask.
template <int Mask, class V>
KOKKOS_FORCEINLINE_FUNCTION V shuffle_xor(V vector) {
  return shuffle<XorPattern<Mask>>(vector, vector);
}

template <int Bit, int Lanes>
struct BlendPattern {
  KOKKOS_FUNCTION static constexpr int source(int lane) {
    return (lane & Bit) != 0 ? Lanes + lane : lane;
  }
};

/// Lane i comes from `set` where i has `Bit`, else from `clear`.
template <int Bit, class V>
KOKKOS_FORCEINLINE_FUNCTION V blend_by_lane_bit(V clear, V set) {
  return shuffle<BlendPattern<Bit, lanes_of<V>>>(clear, set);
}

/// The lanes of `vector` where a comparison, of lanes of any width, gave true; zero elsewhere.
template <class Mask, class V>
EMMER_HOST_INLINE V where(Mask const& mask, V const& vector) {
  if constexpr (ManyLanes<V>) {
    return convert<Vector<SignedOfSize<sizeof(LaneOf<V>)>, lanes_of<V>>>(mask) != 0 ? vector : V{};
  } else {
    return mask ? vector : V{};
  }
}

/// Joins the halves with join(low, high), down to one lane.
template <class V, class Join>
EMMER_HOST_INLINE LaneOf<V> fold_lanes(V const& vector, Join const& join) {
  if constexpr (ManyLanes<V>) {
    using Half = Vector<LaneOf<V>, lanes_of<V> / 2>;
    Half const low = generate<Half>([&](int i) { return vector[i]; });
    Half const high = generate<Half>([&](int i) { return vector[i + lanes_of<Half>]; });
    return fold_lanes(join(low, high), join);
  } else {
    return vector;
  }
}

template <class V>
EMMER_HOST_INLINE LaneOf<V> sum_lanes(V const& vector) {
  return fold_lanes(vector, [](auto const& a, auto const& b) EMMER_INLINE_LAMBDA { return a + b; });
}

}  // namespace emmer::detail::inline EMMER_ISA::simd
