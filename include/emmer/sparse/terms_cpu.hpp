#pragma once

// The terms of a sparse product in a CPU's vectors, where a complex number takes two lanes.

#include <type_traits>

#include "emmer/backend/compiler.hpp"
#include "emmer/backend/simd/vector.hpp"
#include "emmer/core/product.hpp"
#include "emmer/primitives/launch.hpp"

namespace emmer::detail::inline EMMER_ISA::sparse {

/// Where x is gathered an element at a time, wider vectors gain nothing and leave longer
/// remainders.
inline constexpr int gathered_bytes = lesser(simd::vector_bytes, 32);

/// A gathered term takes about as long as streaming 32 bytes.
template <class Space>
Index threads_for_terms(Space const& space, Index terms) {
  return threads_for(space, 32 * terms);
}

template <class Scalar, int Bytes>
struct Terms {
  using Real = RealOf<Scalar>;
  static constexpr int count = greater<int>(Bytes / sizeof(Scalar), 1);
  static constexpr int parts = count > 1 ? reals_in<Scalar> : 1;
  static constexpr int lanes = count * parts;
  using V = simd::Vector<std::conditional_t<count == 1, Scalar, Real>, lanes>;

  /// element(i) gives the address of each.
  template <class Element>
  EMMER_HOST_INLINE static V gather(Element const& element) {
    if constexpr (parts == 1) {
      return simd::generate<V>([&](int i) EMMER_INLINE_LAMBDA { return *element(i); });
    } else if constexpr (sizeof(Scalar) == sizeof(double)) {
      return V(simd::generate<simd::Vector<double, count>>(
          [&](int i) EMMER_INLINE_LAMBDA { return simd::load<double>(element(i)); }));
    } else {
      return simd::generate<V>([&](int lane) EMMER_INLINE_LAMBDA {
        return simd::load<simd::Vector<Real, 2>>(element(lane / 2))[lane % 2];
      });
    }
  }

  /// `count` neighbouring values times their elements of x.
  template <class Entry>
  EMMER_HOST_INLINE static V products(Entry const* values, V const& x) {
    if constexpr (count == 1) {
      return times(*values, x);
    } else if constexpr (parts == 1 || is_complex<Entry>) {
      V const entries = simd::convert<V>(simd::load<simd::Vector<RealOf<Entry>, lanes>>(values));
      if constexpr (parts == 1) {
        return entries * x;
      } else {
        V const swapped = simd::shuffle_xor<1>(entries);
        return simd::blend_by_lane_bit<1>(entries, swapped) * x +
               simd::blend_by_lane_bit<1>(-swapped, entries) * simd::shuffle_xor<1>(x);
      }
    } else {
      auto const entries = simd::load<simd::Vector<Entry, count>>(values);
      return x * simd::generate<V>([&](int lane)
                                       EMMER_INLINE_LAMBDA { return Real{entries[lane / 2]}; });
    }
  }

  /// Those of a contiguous CSR matrix, from entry `first` on.
  template <class Csr>
  EMMER_HOST_INLINE static V of_entries(Csr const& csr, Scalar const* x, Index first) {
    auto const* const columns = csr.columns.data + first;
    return products(csr.values.data + first,
                    gather([&](int i) EMMER_INLINE_LAMBDA { return x + columns[i]; }));
  }

  EMMER_HOST_INLINE static Scalar total(V const& terms) {
    if constexpr (parts == 1) {
      return simd::sum_lanes(terms);
    } else {
      Scalar sum{};
      for (int i = 0; i < count; ++i) sum += Scalar{terms[2 * i], terms[2 * i + 1]};
      return sum;
    }
  }
};

}  // namespace emmer::detail::inline EMMER_ISA::sparse
