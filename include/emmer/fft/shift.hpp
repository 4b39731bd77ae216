#pragma once

// fftshift and its inverse, which rotate each of the chosen axes by half its length.

#include <Kokkos_Core.hpp>
#include <algorithm>
#include <array>
#include <cstdint>
#include <type_traits>

#include "emmer/backend/compiler.hpp"
#include "emmer/core/context.hpp"
#include "emmer/core/workspace.hpp"
#include "emmer/fft/checks.hpp"
#include "emmer/primitives/divisor.hpp"
#include "emmer/primitives/launch.hpp"

namespace emmer::detail::inline EMMER_ISA::fourier {

/// Element i of the output, for each i below `count`, is element (i + start) % extent of the input.
struct RotatedAxis : Dimension {
  Index start = 0;
  Index count = extent;

  KOKKOS_FUNCTION Index source(Index i) const {
    return (i + start < extent ? i + start : i + start - extent) * in_stride;
  }
};

/// The axis whose outputs are closest together is first.
using RotatedAxes = std::array<RotatedAxis, max_rank>;

/// A task is up to `Run` neighbours on the first axis.
template <class T, int Run>
struct Rotate {
  T const* in;
  T* out;
  RotatedAxis axes[max_rank];
  bool swaps;  ///< The input is the output, and gets the element that is overwritten.

  KOKKOS_FUNCTION void operator()(Index task) const {
    RotatedAxis const along = axes[0];
    Index const first = take_digit(task, ceil_div(along.count, Run)) * Run;
    Index from = 0;
    Index to = 0;
    EMMER_UNROLL
    for (int axis = 1; axis < max_rank; ++axis) {
      if (axes[axis].extent == 1) break;
      Index const i = take_digit(task, axes[axis].count);
      from += axes[axis].source(i);
      to += i * axes[axis].out_stride;
    }
    for (Index i = first; i < lesser(first + Run, along.count); ++i) {
      T const moved = in[from + along.source(i)];
      if (swaps) out[from + along.source(i)] = out[to + i * along.out_stride];
      out[to + i * along.out_stride] = moved;
    }
  }
};

template <class Space, class T>
void rotate(Space const& space, T const* in, T* out, RotatedAxes const& axes) {
  constexpr int run = backend::is_gpu<Space> ? 1 : 1024;
  Rotate<T, run> kernel{in, out, {}, in == out};
  Index tasks = 1;
  for (int axis = 0; axis < max_rank; ++axis) {
    kernel.axes[axis] = axes[axis];
    tasks *= ceil_div(axes[axis].count, axis == 0 ? run : 1);
  }
  launch_elements(space, "emmer::fft::shift", tasks, kernel);
}

/// Where every rotated length is even, elements trade places. Otherwise they go through a copy.
template <class Space, class T>
void rotate_in_place(Context<Space>& context, T* data, RotatedAxes axes) {
  auto const is_rotated = [](RotatedAxis const& axis) { return axis.start > 0; };
  auto const outermost = std::find_if(axes.rbegin(), axes.rend(), is_rotated);
  if (outermost == axes.rend()) return;
  if (std::ranges::none_of(axes, [&](RotatedAxis const& axis) {
        return is_rotated(axis) && axis.extent % 2 != 0;
      })) {
    outermost->count /= 2;
    return rotate(context.space(), data, data, axes);
  }

  RotatedAxes to_copy = axes;
  Index size = 1;
  for (int axis = 0; axis < max_rank; ++axis) {
    to_copy[axis].start = 0;
    to_copy[axis].out_stride = axes[axis].in_stride = size;
    size *= axes[axis].extent;
  }
  T* const copy = workspace<T>(context, size);
  rotate(context.space(), data, copy, to_copy);
  rotate(context.space(), copy, data, axes);
}

template <class Space, AnyView In, AnyView Out>
auto checked_shift(char const* function, In const& in, Out const& out, Axes const& given,
                   bool inverse) {
  static_assert(
      std::is_same_v<ElementOf<In>, ElementOf<Out>> && std::is_trivially_copyable_v<ElementOf<Out>>,
      "emmer: fftshift and ifftshift take two Views of one trivially copyable type.");
  check_types<Space, In, Out>();
  Shape const shape = checked_shape(function, in, out);
  ChosenAxes const chosen = checked_axes(function, given, rank_of<In>);
  require_same_or_apart(function, in, out);

  RotatedAxes axes;
  for (int axis = 0; axis < max_rank; ++axis) {
    Index const extent = shape[axis].extent;
    bool const rotates = extent > 1 && (given.size() == 0 || chosen.has[axis]);
    axes[axis] = {shape[axis], rotates ? (extent + (inverse ? 0 : 1)) / 2 : 0};
  }
  auto const order = [](RotatedAxis const& axis) {
    return std::pair(axis.extent == 1, axis.out_stride);
  };
  for (std::size_t next = 0; next < axes.size(); ++next)
    std::swap(axes[next], *std::ranges::min_element(axes.begin() + next, axes.end(), {}, order));
  return axes;
}

template <class Space, class T>
void shift(Context<Space>& context, T const* in, T* out, RotatedAxes const& axes) {
  if (in == out) return rotate_in_place(context, out, axes);
  rotate(context.space(), in, out, axes);
}

}  // namespace emmer::detail::inline EMMER_ISA::fourier
