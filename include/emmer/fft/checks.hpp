#pragma once

// From a call's Views to pointers, extents and strides, or to an error.

#include <Kokkos_Core.hpp>
#include <array>

#include "emmer/core/errors.hpp"
#include "emmer/core/overlap.hpp"
#include "emmer/fft/batch.hpp"
#include "emmer/fft/options.hpp"
#include "emmer/fft/request.hpp"

namespace emmer::detail::inline EMMER_ISA::fourier {

/// basis_of(place) is the Basis of each of the axes.
template <class BasisOf>
ChosenAxes checked_axes(char const* function, Axes const& axes, int rank, BasisOf const& basis_of) {
  require(axes.size() > 0 || is_default(axes), function,
          "the list of axes is empty; name at least one, or leave the axes out for the default");
  ChosenAxes chosen;
  int place = 0;
  for (int const given : axes.size() > 0 ? axes : Axes{-1}) {
    require(given >= -rank && given < rank, function, "axis ", given,
            " is out of range for a View of rank ", rank);
    int const axis = given < 0 ? given + rank : given;
    require(!chosen.has[axis], function, "axis ", axis, " is named twice");
    chosen.has[axis] = true;
    chosen.bases[axis] = basis_of(place++);
    if (chosen.bases[axis] == Basis::fourier) chosen.last = axis;
  }
  return chosen;
}

inline ChosenAxes checked_axes(char const* function, Axes const& axes, int rank) {
  return checked_axes(function, axes, rank, [](int /*place*/) { return Basis::fourier; });
}

template <class Space, AnyView In, AnyView Out>
constexpr auto check_types() {
  static_assert(rank_of<In> == rank_of<Out> && rank_of<In> >= 1 && rank_of<In> <= max_rank,
                "emmer: the input and the output must have the same rank, from 1 to 8.");
  static_assert(is_writable<Out>, "emmer: the output must not be a View of const.");
  static_assert(
      can_access<Space, In, Out>,
      "emmer: the input and the output must be in memory that the execution space can reach.");
}

template <AnyView View>
Extents extents_of(View const& view) {
  Extents extents;
  extents.fill(1);
  for (int axis = 0; axis < rank_of<View>; ++axis) extents[axis] = extent_of(view, axis);
  return extents;
}

/// With the input's extents, which must be the output's on all axes but the free ones.
template <AnyView In, AnyView Out>
Shape checked_shape(char const* function, In const& in, Out const& out,
                    std::array<bool, max_rank> const& is_free = {}) {
  require_distinct_elements(function, "the output", out);
  Shape shape{};
  for (int axis = 0; axis < rank_of<In>; ++axis) {
    if (!is_free[axis] && in.extent(axis) != out.extent(axis)) {
      refuse(function, "the input is ", extents_text(in), " but the output is ", extents_text(out));
    }
    shape[axis] = {extent_of(in, axis), stride_of(in, axis), stride_of(out, axis)};
  }
  return shape;
}

template <AnyView In, AnyView Out>
bool are_same_elements(In const& in, Out const& out) {
  bool same = static_cast<void const*>(in.data()) == out.data();
  for (int axis = 0; axis < rank_of<In>; ++axis) {
    same &= in.extent(axis) == out.extent(axis) &&
            (in.extent(axis) <= 1 || stride_of(in, axis) == stride_of(out, axis));
  }
  return same;
}

template <AnyView In, AnyView Out>
using RequestFor = Request<ScalarOf<ElementOf<In>>, ScalarOf<ElementOf<Out>>>;

template <AnyView In, AnyView Out>
void require_same_or_apart(char const* function, In const& in, Out const& out) {
  if (!are_same_elements(in, out)) require_apart(function, "the input", in, "the output", out);
}

/// The spectrum must be whole on each of the axes, or with `truncate` no longer than that.
template <bool Inverse, AnyView In, AnyView Out>
RequestFor<In, Out> checked_fourier(char const* function, In const& in, Out const& out,
                                    ChosenAxes const& axes, FftOptions const& options) {
  RequestFor<In, Out> request{as_scalars(in.data()),
                              as_scalars(out.data()),
                              checked_shape(function, in, out, axes.has),
                              Inverse ? extents_of(in) : extents_of(out),
                              axes,
                              options.norm,
                              Inverse};
  Extents const signal = Inverse ? extents_of(out) : extents_of(in);
  for (int axis = 0; axis < rank_of<In>; ++axis) {
    Index const length = request.shape[axis].extent = signal[axis];
    Index const kept = request.kept[axis];
    Index const whole = axis == request.halved() ? length / 2 + 1 : length;
    if (kept == whole || (kept < whole && (options.truncate || length == 0))) continue;
    char const* const cause = kept > whole ? "a spectrum cannot be longer than its signal's"
                                           : "a shorter spectrum needs the option `truncate`";
    if (axis != request.halved()) {
      refuse(function, "the input is ", extents_text(in), " but the output is ", extents_text(out),
             "; ", cause);
    }
    refuse(function, "the real View is ", Inverse ? extents_text(out) : extents_text(in),
           ", so axis ", axis, " of the complex one must have extent ", whole, ", but that is ",
           Inverse ? extents_text(in) : extents_text(out), "; ", cause);
  }
  return request;
}

template <AnyView In, AnyView Out>
constexpr auto check_complex_types() {
  static_assert(is_complex<ElementOf<Out>> && FloatingScalar<ElementOf<Out>> &&
                    std::is_same_v<ScalarOf<ElementOf<In>>, ScalarOf<ElementOf<Out>>>,
                "emmer: fft and ifft take complex Views that are both float or both double.");
}

template <bool Inverse, class Space, AnyView In, AnyView Out>
RequestFor<In, Out> checked_complex(char const* function, In const& in, Out const& out,
                                    FftOptions const& options) {
  check_complex_types<In, Out>();
  check_types<Space, In, Out>();
  ChosenAxes const axes = checked_axes(function, options.axes, rank_of<In>);
  auto const request = checked_fourier<Inverse>(function, in, out, axes, options);
  require_same_or_apart(function, in, out);
  return request;
}

/// The usual mistake in LayoutLeft, where other libraries halve the first axis.
template <AnyView Signal, AnyView Spectrum>
void require_no_other_halved(char const* function, Signal const& signal, Spectrum const& spectrum,
                             int halved) {
  for (int axis = 0; axis < rank_of<Signal>; ++axis) {
    Index const length = extent_of(signal, axis);
    if (axis == halved || length < 3 || extent_of(spectrum, axis) != length / 2 + 1) continue;
    refuse(function, "the real View is ", extents_text(signal), " and the complex one ",
           extents_text(spectrum), ", which halves axis ", axis,
           ", but the halved axis is the last in `axes`, here ", halved, "; name axis ", axis,
           " last");
  }
}

/// Whether the signal is a real_view of the spectrum that is padded along `padded`.
template <AnyView Signal, AnyView Spectrum>
bool is_real_view(Signal const& signal, Spectrum const& spectrum, int padded) {
  bool is_view = static_cast<void const*>(signal.data()) == spectrum.data() && signal.size() > 0;
  for (int axis = 0; axis < rank_of<Signal> && is_view; ++axis) {
    if (axis == padded) {
      is_view = stride_of(signal, axis) == 1 &&
                (stride_of(spectrum, axis) == 1 || spectrum.extent(axis) == 1);
    } else {
      is_view =
          signal.extent(axis) == spectrum.extent(axis) &&
          (signal.extent(axis) == 1 || stride_of(signal, axis) == 2 * stride_of(spectrum, axis));
    }
  }
  return is_view;
}

/// Returns whether the call is in place.
template <AnyView Signal, AnyView Spectrum>
bool check_halved_axis(char const* function, Signal const& signal, Spectrum const& spectrum,
                       int halved, bool truncates) {
  if (is_real_view(signal, spectrum, halved)) return true;
  for (int axis = 0; axis < rank_of<Signal>; ++axis) {
    require(
        !is_real_view(signal, spectrum, axis), function,
        "in place, the halved axis must be the one that the real_view is padded along, which is ",
        axis, ", but it is the last in `axes`, here ", halved, "; name axis ", axis, " last");
  }
  if (!truncates) require_no_other_halved(function, signal, spectrum, halved);
  return false;
}

template <AnyView Signal, AnyView Spectrum>
constexpr auto check_real_types() {
  static_assert(FloatingScalar<ElementOf<Signal>> &&
                    std::is_same_v<ScalarOf<ElementOf<Spectrum>>, Complex<ElementOf<Signal>>>,
                "emmer: rfft goes from float or double to its complex type, and irfft back.");
}

template <bool Inverse, class Space, AnyView In, AnyView Out>
RequestFor<In, Out> checked_real(char const* function, In const& in, Out const& out,
                                 FftOptions const& options) {
  check_real_types<std::conditional_t<Inverse, Out, In>, std::conditional_t<Inverse, In, Out>>();
  check_types<Space, In, Out>();
  ChosenAxes const axes = checked_axes(function, options.axes, rank_of<In>);
  bool const is_in_place = Inverse
                               ? check_halved_axis(function, out, in, axes.last, options.truncate)
                               : check_halved_axis(function, in, out, axes.last, options.truncate);
  auto const request = checked_fourier<Inverse>(function, in, out, axes, options);
  if (is_in_place && !request.is_truncated()) {
    require_distinct_elements(function, "the input", in);
  } else {
    require_apart(function, "the input", in, "the output", out);
  }
  return request;
}

/// The elements of the full convolution that a mode keeps.
inline Range kept_outputs(Convolution mode, Index length, Index filter_length) {
  switch (mode) {
    case Convolution::circular:
      return {0, length};
    case Convolution::same:
      return {(filter_length - 1) / 2, (filter_length - 1) / 2 + length};
    case Convolution::valid:
      return {lesser(length, filter_length) - 1, greater(length, filter_length)};
    default:
      return {0, length + filter_length - 1};
  }
}

template <class Space, AnyView In, AnyView Filter, AnyView Out>
Convolutions<ScalarOf<ElementOf<Out>>> checked_convolutions(In const& in, Filter const& filter,
                                                            Out const& out, Convolution mode) {
  using Scalar = ScalarOf<ElementOf<Out>>;
  static_assert(FloatingScalar<Scalar> && std::is_same_v<ScalarOf<ElementOf<In>>, Scalar> &&
                    std::is_same_v<ScalarOf<ElementOf<Filter>>, Scalar>,
                "emmer: convolve takes three Views of one type: float, double or a complex one.");
  static_assert(rank_of<Filter> == 1 || rank_of<Filter> == rank_of<In>,
                "emmer: the filter must have rank 1, or the rank of the signals.");
  static_assert(can_access<Space, Filter>,
                "emmer: the filter must be in memory that the execution space can reach.");
  check_types<Space, In, Out>();

  constexpr int last = rank_of<In> - 1;
  std::array<bool, max_rank> is_free{};
  is_free[last] = true;
  Shape shape = checked_shape("convolve", in, out, is_free);
  shape[last].filter_stride = stride_of(filter, rank_of<Filter> - 1);
  for (int axis = 0; axis < rank_of<Filter> - 1; ++axis) {
    if (filter.extent(axis) != in.extent(axis)) {
      refuse("convolve", "the signals are ", extents_text(in), " but the filters are ",
             extents_text(filter), ", which is not one for each");
    }
    shape[axis].filter_stride = stride_of(filter, axis);
  }

  Index const length = shape[last].extent;
  Index const filter_length = extent_of(filter, rank_of<Filter> - 1);
  Range kept{0, 0};
  if (length > 0 && filter_length > 0) {
    require(mode != Convolution::circular || filter_length <= length, "convolve",
            "a circular filter of length ", filter_length, " is longer than the signals, of ",
            length);
    kept = kept_outputs(mode, length, filter_length);
  }
  require(extent_of(out, last) == kept.end - kept.begin, "convolve", "signals of length ", length,
          " and a filter of length ", filter_length, " give ", kept.end - kept.begin,
          " outputs each in this mode, but the output has ", out.extent(last));
  if (!are_same_elements(in, out)) require_apart("convolve", "the signals", in, "the output", out);
  require_apart("convolve", "the filter", filter, "the output", out);

  LineSet const lines(shape, last);
  LineSet repeats;
  for (int d = batch_axes; d < lines.rank; ++d) repeats.append(lines.dimensions[d]);
  return {batch_of(shape[last], lines, as_scalars(in.data()), as_scalars(out.data()),
                   RealOf<Scalar>{1}),
          as_scalars(filter.data()),
          filter_length,
          mode == Convolution::circular,
          kept.begin,
          kept.end - kept.begin,
          repeats};
}

}  // namespace emmer::detail::inline EMMER_ISA::fourier
