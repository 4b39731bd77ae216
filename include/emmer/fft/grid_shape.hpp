#pragma once

// A grid is the innermost axes of a View, where they are dense and small. It is transformed whole,
// between one read and one write.

#include <cstdint>
#include <optional>
#include <type_traits>

#include "emmer/backend/intrinsics.hpp"
#include "emmer/fft/batch.hpp"
#include "emmer/fft/request.hpp"

namespace emmer::detail::inline EMMER_ISA::fourier {

/// Innermost axis first. It has the size of a length, since it stands for one in the TableCache.
struct GridShape {
  static constexpr int max_axes = 3;

  std::int16_t extents[max_axes] = {1, 1, 1};  ///< Of the real side, if there is one.
  std::int8_t complex_axes = 0;                ///< A bit for each that has a complex transform.
  std::int8_t halved = -1;

  static GridShape of_line(Index length) {
    return {.extents = {static_cast<std::int16_t>(length), 1, 1}};
  }

  int complex_extent(int axis) const {
    return axis == halved ? extents[axis] / 2 + 1 : extents[axis];
  }

  /// On the complex side. That of `max_axes` is the size of the grid.
  int complex_stride(int axis) const {
    return axis == 0 ? 1 : complex_stride(axis - 1) * complex_extent(axis - 1);
  }

  int points() const { return extents[0] * extents[1] * extents[2]; }
  Index key() const { return backend::bit_cast<Index>(*this); }
};

struct Grids {
  GridShape shape;
  ChosenAxes inside;  ///< The View's axes that make a grid. The last is the innermost.

  /// With each grid as one line along `inside.last`.
  Shape as_lines(Shape view) const {
    for (int axis = 0; axis < max_rank; ++axis) {
      if (inside.has[axis]) view[axis] = {};
    }
    view[inside.last] = {shape.points(), 1, 1};
    return view;
  }
};

/// The axis that is longer than 1 and has these strides, or -1.
inline int axis_with_strides(Shape const& shape, Index in_stride, Index out_stride) {
  for (int axis = 0; axis < max_rank; ++axis) {
    Dimension const& found = shape[axis];
    if (found.extent > 1 && found.in_stride == in_stride && found.out_stride == out_stride)
      return axis;
  }
  return -1;
}

/// The largest grids that are worth it, if any. A real transform's have its halved axis.
/// joins(shape, place, extent, chosen, count) says whether an axis should take the next place in
/// a shape, of which there will then be `count`.
template <class In, class Out, class Joins>
std::optional<Grids> grow_grids(Request<In, Out> const& request, Joins const& joins) {
  constexpr bool is_real = Request<In, Out>::is_real;
  if (request.is_truncated()) return std::nullopt;
  Index count = request.points();

  std::optional<Grids> found;
  Grids grown;
  for (int place = 0; place < GridShape::max_axes; ++place) {
    GridShape& shape = grown.shape;
    int const axis = axis_with_strides(
        request.shape, is_complex<In> ? shape.complex_stride(place) : shape.points(),
        is_complex<Out> ? shape.complex_stride(place) : shape.points());
    if (axis < 0) break;
    Index const extent = request.shape[axis].extent;
    bool const halved = is_real && axis == request.axes.last;
    bool const chosen = halved || request.axes.has[axis];
    count /= extent;
    if (!joins(shape, place, extent, chosen, count)) break;

    shape.extents[place] = static_cast<std::int16_t>(extent);
    if (halved) {
      shape.halved = static_cast<std::int8_t>(place);
    } else if (chosen) {
      shape.complex_axes |= static_cast<std::int8_t>(1 << place);
    }
    grown.inside.has[axis] = true;
    if (place == 0) grown.inside.last = axis;
    if (place > 0 && chosen && (!is_real || shape.halved >= 0)) found = grown;
  }
  if (found && LineSet(found->as_lines(request.shape), found->inside.last).rank > batch_axes)
    return std::nullopt;
  return found;
}

}  // namespace emmer::detail::inline EMMER_ISA::fourier
