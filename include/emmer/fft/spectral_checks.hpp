#pragma once

// The checks of cosine and sine transforms, and of spectral_multiply.

#include <Kokkos_Core.hpp>
#include <string>
#include <type_traits>

#include "emmer/fft/checks.hpp"
#include "emmer/fft/factor.hpp"
#include "emmer/fft/multiplier.hpp"

namespace emmer::detail::inline EMMER_ISA::fourier {

/// For a call whose input and output are both signals. Its spectrum is whole.
template <AnyView In, AnyView Out>
RequestFor<In, Out> checked_signals(char const* function, In const& in, Out const& out,
                                    ChosenAxes const& axes, Norm norm, bool inverse) {
  RequestFor<In, Out> request{as_scalars(in.data()),
                              as_scalars(out.data()),
                              checked_shape(function, in, out),
                              extents_of(in),
                              axes,
                              norm,
                              inverse};
  if (int const axis = request.halved(); axis >= 0 && request.kept[axis] > 0)
    request.kept[axis] = request.kept[axis] / 2 + 1;
  for (int axis = 0; axis < rank_of<In>; ++axis) {
    require(axes.bases[axis] != Basis::dct1 || in.extent(axis) != 1, function,
            "a cosine transform of type 1 needs a length of 2 or more, but axis ", axis, " has 1");
  }
  require_same_or_apart(function, in, out);
  return request;
}

template <AnyView In, AnyView Out>
constexpr auto check_cosine_types() {
  static_assert(FloatingScalar<ElementOf<Out>> &&
                    std::is_same_v<ScalarOf<ElementOf<In>>, ScalarOf<ElementOf<Out>>>,
                "emmer: dct, dst and their inverses take two Views of one type: float, double or a "
                "complex one.");
}

/// `first` is the Basis of type 1.
inline ChosenAxes checked_cosine_axes(char const* function, Basis first, DctOptions const& options,
                                      int rank) {
  require(options.type >= 1 && options.type <= 4, function, "the type is ", options.type,
          ", but must be from 1 to 4");
  auto const basis = static_cast<Basis>(static_cast<int>(first) + options.type - 1);
  return checked_axes(function, options.axes, rank, [&](int /*place*/) { return basis; });
}

template <bool Inverse, class Space, AnyView In, AnyView Out>
CosineRequest<ScalarOf<ElementOf<Out>>> checked_cosines(char const* function, In const& in,
                                                        Out const& out, Basis first,
                                                        DctOptions const& options) {
  check_cosine_types<In, Out>();
  check_types<Space, In, Out>();
  ChosenAxes const axes = checked_cosine_axes(function, first, options, rank_of<In>);
  return {checked_signals(function, in, out, axes, options.norm, Inverse)};
}

template <class T>
concept FactorValue = std::is_arithmetic_v<T> || FloatingScalar<T>;

template <AnyView In, AnyView Out>
constexpr auto check_multiply_types() {
  static_assert(FloatingScalar<ElementOf<Out>> &&
                    std::is_same_v<ScalarOf<ElementOf<In>>, ScalarOf<ElementOf<Out>>>,
                "emmer: spectral_multiply takes an input and an output of one type: float, double "
                "or a complex one.");
}

template <class Space, AnyView In, AnyView Out, class Factor>
auto checked_multiplier(Factor const& factor) {
  check_multiply_types<In, Out>();
  check_types<Space, In, Out>();
  if constexpr (Kokkos::is_view_v<Factor>) {
    static_assert(
        rank_of<Factor> == rank_of<In> && FactorValue<ElementOf<Factor>>,
        "emmer: a factor that is a View must have the data's rank, and real or complex elements.");
    static_assert(can_access<Space, Factor>,
                  "emmer: the factor must be in memory that the execution space can reach.");
  } else {
    static_assert(FactorValue<FactorResult<Factor, rank_of<In>>>,
                  "emmer: the factor must take a std::int64_t for each dimension, and return a "
                  "real or a complex number.");
  }
  auto const functor = functor_of(factor);
  return MultiplierOf<Space, RealOf<ElementOf<Out>>, rank_of<In>,
                      std::remove_const_t<decltype(functor)>>(functor);
}

inline ChosenAxes checked_bases(char const* function, SpectralOptions const& options, int rank) {
  Bases const& bases = options.bases;
  int const axes = greater(options.axes.size(), 1);
  require(bases.size() == 0 || bases.size() == axes, function,
          "there must be one basis for each axis, but `bases` has ", bases.size(),
          " and `axes` has ", axes);
  for (Basis const basis : bases) {
    require(basis >= Basis::fourier && basis <= Basis::dst4, function, static_cast<int>(basis),
            " is no Basis");
  }
  return checked_axes(function, options.axes, rank, [&](int place) {
    return bases.size() == 0 ? Basis::fourier : bases.begin()[place];
  });
}

template <AnyView Factor>
void require_spectrum_shape(char const* function, Factor const& factor, Extents const& spectrum) {
  if (extents_of(factor) == spectrum) return;
  std::string wanted;
  for (int axis = 0; axis < rank_of<Factor>; ++axis)
    wanted += plain_text(axis == 0 ? "" : " x ", spectrum[axis]);
  refuse(function, "the factor is ", extents_text(factor), " but the spectrum is ", wanted);
}

template <class Space, AnyView In, AnyView Out, class Factor>
MultiplyRequest<Space, ScalarOf<ElementOf<Out>>> checked_multiply(
    In const& in, Out const& out, [[maybe_unused]] Factor const& factor,
    Multiplier<Space, RealOf<ElementOf<Out>>> const& multiplier, SpectralOptions const& options) {
  char const* const function = "spectral_multiply";
  ChosenAxes const axes = checked_bases(function, options, rank_of<In>);
  require(is_complex<ElementOf<Out>> || axes.last >= 0 || !multiplier.is_complex(), function,
          "the factor is complex, but real data with no Fourier axis has a real spectrum");
  auto const request = checked_signals(function, in, out, axes, Norm::forward, false);
  if constexpr (Kokkos::is_view_v<Factor>) {
    if (out.size() > 0) require_spectrum_shape(function, factor, request.kept);
    require_apart(function, "the factor", factor, "the output", out);
  }
  return {request, &multiplier};
}

}  // namespace emmer::detail::inline EMMER_ISA::fourier
