#pragma once

#include <Kokkos_Core.hpp>

#include "emmer/core/concepts.hpp"
#include "emmer/core/integer.hpp"

namespace emmer::detail {

/// What kernels see of a rank-1 View, so that its layout and traits do not multiply their variants.
template <class T>
struct Strided {
  T* data = nullptr;
  Index stride = 1;

  KOKKOS_FORCEINLINE_FUNCTION T& operator[](Index i) const { return data[i * stride]; }

  KOKKOS_FORCEINLINE_FUNCTION Strided from(Index first) const {
    return {data + first * stride, stride};
  }

  /// Element i, without the multiplication where the stride is known to be 1.
  template <bool Contiguous>
  KOKKOS_FORCEINLINE_FUNCTION T& at(Index i) const {
    return data[Contiguous ? i : i * stride];
  }
};

template <AnyView View>
KOKKOS_FUNCTION Index extent_of(View const& view, int axis = 0) {
  return static_cast<Index>(view.extent(axis));
}

template <AnyView View>
KOKKOS_FUNCTION Index stride_of(View const& view, int axis = 0) {
  return static_cast<Index>(view.stride(axis));
}

template <AnyView... Views>
Index bytes_in(Views const&... views) {
  return (static_cast<Index>(views.size() * sizeof(ElementOf<Views>)) + ...);
}

template <AnyView View, class T = typename View::value_type>
KOKKOS_FUNCTION Strided<T> strided(View const& view) {
  return {view.data(), extent_of(view) > 1 ? stride_of(view) : 1};
}

template <AnyView View>
Strided<typename View::const_value_type> read_only(View const& view) {
  return strided<View, typename View::const_value_type>(view);
}

}  // namespace emmer::detail
