#pragma once

// The shape of a call's Views, and the numbering of their lines along one axis.

#include <Kokkos_Core.hpp>
#include <algorithm>
#include <array>
#include <tuple>

#include "emmer/backend/instruction_set.hpp"
#include "emmer/core/integer.hpp"
#include "emmer/primitives/divisor.hpp"

namespace emmer::detail::inline EMMER_ISA::fourier {

inline constexpr int max_rank = 8;

/// One axis of the input and the output. Strides count each one's own elements.
struct Dimension {
  Index extent = 1;
  Index in_stride = 0;
  Index out_stride = 0;
  Index filter_stride = 0;  ///< Of a convolution's filters.
};

using Shape = std::array<Dimension, max_rank>;
using Extents = std::array<Index, max_rank>;

/// Some of a Shape's axes, from the one whose index runs fastest.
class AxisOrder {
 public:
  /// Those for which takes(axis) holds, by their stride in the output.
  template <class Takes>
  static AxisOrder by_stride(Shape const& shape, Takes const& takes) {
    AxisOrder order;
    for (int axis = max_rank - 1; axis >= 0; --axis) {
      if (!takes(axis)) continue;
      int place = order.size_++;
      for (; place > 0 && shape[order[place - 1]].out_stride > shape[axis].out_stride; --place)
        order.axes_[place] = order[place - 1];
      order.axes_[place] = axis;
    }
    return order;
  }

  /// The axes that number the lines along `along`, with those of `slowest` last.
  static AxisOrder of_lines(Shape const& shape, int along, AxisOrder const& slowest) {
    AxisOrder order = by_stride(shape, [&](int axis) {
      return shape[axis].extent != 1 && axis != along && !slowest.has(axis);
    });
    for (int const axis : slowest) order.push_back(axis);
    return order;
  }

  int size() const { return size_; }
  int operator[](int place) const { return axes_[place]; }
  int const* begin() const { return axes_.data(); }
  int const* end() const { return begin() + size_; }
  bool has(int axis) const { return std::find(begin(), end(), axis) != end(); }

  void push_back(int axis) { axes_[size_++] = axis; }
  void erase(int axis) {
    if (has(axis)) std::ignore = std::remove(axes_.begin(), axes_.begin() + size_--, axis);
  }
  void reverse() { std::reverse(axes_.begin(), axes_.begin() + size_); }

  Index product_of_extents(Shape const& shape) const {
    Index product = 1;
    for (int const axis : *this) product *= shape[axis].extent;
    return product;
  }

 private:
  std::array<int, max_rank> axes_{};
  int size_ = 0;
};

struct LineOffsets {
  Index in = 0;
  Index out = 0;
  Index filter = 0;
};

/// Numbered lines. Axes are joined into one dimension where one continues another.
struct LineSet {
  Dimension dimensions[max_rank - 1] = {};
  int rank = 0;
  Index count = 1;

  LineSet() = default;

  LineSet(Shape const& shape, AxisOrder const& order) {
    for (int const axis : order) append(shape[axis]);
  }

  LineSet(Shape const& shape, int along) : LineSet(shape, AxisOrder::of_lines(shape, along, {})) {}

  void append(Dimension const& next) {
    count *= next.extent;
    Dimension& last = dimensions[greater(rank - 1, 0)];
    if (rank > 0 && next.in_stride == last.extent * last.in_stride &&
        next.out_stride == last.extent * last.out_stride &&
        next.filter_stride == last.extent * last.filter_stride) {
      last.extent *= next.extent;
    } else {
      dimensions[rank++] = next;
    }
  }

  KOKKOS_FUNCTION LineOffsets offsets_of(Index line) const {
    LineOffsets offsets;
    for (int d = 0; d < rank; ++d) {
      Index const digit = d == rank - 1 ? line : take_digit(line, dimensions[d].extent);
      offsets.in += digit * dimensions[d].in_stride;
      offsets.out += digit * dimensions[d].out_stride;
      offsets.filter += digit * dimensions[d].filter_stride;
    }
    return offsets;
  }
};

}  // namespace emmer::detail::inline EMMER_ISA::fourier
