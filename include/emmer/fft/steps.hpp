#pragma once

// A transform of several axes, complex or real, as steps of one axis or one small grid each. This
// is the same on every backend, and touches no data.

#include <array>
#include <optional>
#include <utility>

#include "emmer/fft/batch.hpp"
#include "emmer/fft/grid_shape.hpp"
#include "emmer/fft/request.hpp"

namespace emmer::detail::inline EMMER_ISA::fourier {

/// One read and one write of the data, unless its transforms are too long for that.
template <class In, class Out = In>
struct TransformStep {
  Batch<RealOf<Out>, In, Out> batch;
  bool inverse;
  std::optional<GridShape> grid = {};  ///< If so, each line of the batch is such a grid.
};

/// The steps of a request, in which a real one comes first going forward, and last going back.
template <class In, class Out>
class Steps {
  using Real = RealOf<Out>;
  using Element = Complex<Real>;
  static constexpr bool is_real = Request<In, Out>::is_real;

 public:
  /// The elements of the copy in which an inverse real transform takes its complex steps, since its
  /// input may not change.
  static Index copy_size(Request<In, Out> const& request, std::optional<Grids> const& grids) {
    if (is_complex<Out> || next_axis(request.shape, other_axes(request, grids)) < 0) return 0;
    Index size = 1;
    for (Dimension const& dimension : request.spectrum_shape()) size *= dimension.extent;
    return size;
  }

  Steps(Request<In, Out> request, std::optional<Grids> const& grids, Element* copy) {
    ChosenAxes const others = other_axes(request, grids);
    Shape spectrum = request.spectrum_shape();
    if constexpr (is_complex<Out>) {
      if (is_real || grids) {
        own_ = own_step(request, grids);
        add_axes(request.out, request.out, in_output(spectrum), others, 1, request.inverse);
      } else if constexpr (!is_real) {
        add_axes(request.in, request.out, spectrum, others, request.scale(), request.inverse);
      }
    } else {
      if (copy != nullptr) {
        pack_output(spectrum);
        add_axes(std::exchange(request.in, copy), copy, spectrum, others, 1, request.inverse);
        for (int axis = 0; axis < max_rank; ++axis)
          request.shape[axis].in_stride = spectrum[axis].out_stride;
      }
      own_ = own_step(request, grids);
    }
  }

  /// Calls visit(step, number) on each, in order.
  template <class Visit>
  void for_each(Visit const& visit) const {
    int number = 0;
    if (own_ && is_complex<Out>) visit(*own_, number++);
    for (int i = 0; i < axis_count_; ++i) visit(axes_[i], number++);
    if (own_ && !is_complex<Out>) visit(*own_, number);
  }

 private:
  static TransformStep<In, Out> own_step(Request<In, Out> const& request,
                                         std::optional<Grids> const& grids) {
    if (grids) return {grids->batch(request, request.scale()), request.inverse, grids->shape};
    return {batch_along(request.axes.last, request.shape, request.in, request.out, request.scale()),
            request.inverse};
  }

  /// The chosen axes that are neither halved nor in a grid.
  static ChosenAxes other_axes(Request<In, Out> const& request, std::optional<Grids> const& grids) {
    ChosenAxes axes = request.axes;
    if (is_real) axes.has[axes.last] = false;
    for (int axis = 0; axis < max_rank && grids; ++axis) axes.has[axis] &= !grids->inside.has[axis];
    return axes;
  }

  /// Of those longer than 1, the axis of the longest stride, or -1. It has the most use for a
  /// separate output.
  static int next_axis(Shape const& shape, ChosenAxes const& axes) {
    int next = -1;
    for (int axis = 0; axis < max_rank; ++axis) {
      if (!axes.has[axis] || shape[axis].extent == 1) continue;
      if (next < 0 || shape[axis].out_stride > shape[next].out_stride) next = axis;
    }
    return next;
  }

  /// The first goes from `in` to `out` and scales, and the others work in place there.
  void add_axes(Element const* in, Element* out, Shape shape, ChosenAxes axes, Real scale,
                bool inverse) {
    for (int axis = 0; (axis = next_axis(shape, axes)) >= 0; axes.has[axis] = false) {
      axes_[axis_count_++] = {
          batch_along(axis, shape, std::exchange(in, out), out, std::exchange(scale, 1)), inverse};
      shape = in_output(shape);
    }
  }

  static Shape in_output(Shape shape) {
    for (Dimension& dimension : shape) dimension.in_stride = dimension.out_stride;
    return shape;
  }

  /// Makes the output dense, with its axes in the same order in memory.
  static void pack_output(Shape& shape) {
    Shape const given = shape;
    for (int axis = 0; axis < max_rank; ++axis) {
      shape[axis].out_stride = 1;
      for (int other = 0; other < max_rank; ++other) {
        if (std::pair(given[other].out_stride, other) < std::pair(given[axis].out_stride, axis))
          shape[axis].out_stride *= given[other].extent;
      }
    }
  }

  std::optional<TransformStep<In, Out>> own_;  ///< Of the halved axis, or of the grids.
  std::array<TransformStep<Element>, max_rank> axes_;
  int axis_count_ = 0;
};

}  // namespace emmer::detail::inline EMMER_ISA::fourier
