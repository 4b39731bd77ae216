#pragma once

#include <Kokkos_Core.hpp>
#include <type_traits>
#include <utility>

#include "emmer/backend/instruction_set.hpp"
#include "emmer/core/complex.hpp"
#include "emmer/core/errors.hpp"
#include "emmer/core/strided.hpp"

namespace emmer::detail::inline EMMER_ISA::fourier {

/// Kokkos's name for a View of `T` with this rank.
template <class T, int Rank>
struct DataType : DataType<T*, Rank - 1> {};
template <class T>
struct DataType<T, 0> : std::type_identity<T> {};

/// Or -1. An axis of one element may have any stride, so it counts only if it is to have `bins`.
template <AnyView Spectrum>
int contiguous_axis(Spectrum const& spectrum, Index bins) {
  using Layout = typename Spectrum::array_layout;
  if (std::is_same_v<Layout, Kokkos::LayoutRight>) return rank_of<Spectrum> - 1;
  if (std::is_same_v<Layout, Kokkos::LayoutLeft>) return 0;
  int found = -1;
  for (int axis = 0; axis < rank_of<Spectrum>; ++axis) {
    if (stride_of(spectrum, axis) != 1) continue;
    if (extent_of(spectrum, axis) == bins) return axis;
    if (found < 0 || spectrum.extent(axis) > spectrum.extent(found)) found = axis;
  }
  return found;
}

template <AnyView Spectrum, Integer Length>
auto view_as_real(Spectrum const& spectrum, Length given) {
  using Element = ElementOf<Spectrum>;
  static_assert(is_complex<Element> && FloatingScalar<Element> && rank_of<Spectrum> >= 1,
                "emmer: real_view takes a View of complex float or double, of rank 1 or more.");
  char const* const function = "real_view";
  require(std::cmp_greater_equal(+given, 0) && std::in_range<Index>(+given), function,
          "the length is ", +given);
  auto const length = static_cast<Index>(given);
  Index const bins = length / 2 + 1;
  int const padded = contiguous_axis(spectrum, bins);
  if (padded < 0) {
    refuse(function, "the spectrum (", extents_text(spectrum),
           ") has no contiguous axis: none has a stride of 1");
  }
  require(length == 0 || bins <= extent_of(spectrum, padded), function, length,
          " reals need room for ", bins, " complex elements, but the contiguous axis, ", padded,
          ", has ", spectrum.extent(padded));

  Kokkos::LayoutStride layout;
  for (int axis = 0; axis < rank_of<Spectrum>; ++axis) {
    layout.dimension[axis] = extent_of(spectrum, axis);
    layout.stride[axis] = 2 * stride_of(spectrum, axis);
  }
  layout.dimension[padded] = length;
  layout.stride[padded] = 1;
  using Real = std::conditional_t<is_writable<Spectrum>, RealOf<Element>, RealOf<Element> const>;
  return Kokkos::View<typename DataType<Real, rank_of<Spectrum>>::type, Kokkos::LayoutStride,
                      typename Spectrum::device_type, Kokkos::MemoryUnmanaged>(
      reinterpret_cast<Real*>(spectrum.data()), layout);
}

}  // namespace emmer::detail::inline EMMER_ISA::fourier
