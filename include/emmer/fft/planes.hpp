#pragma once

// Steps that follow each other through a cache. A *plane* is all the data at one index of the axes
// that none of them transforms, so a step can begin a plane as soon as the one before has ended it.

#include <algorithm>
#include <span>

#include "emmer/fft/axis_step.hpp"

namespace emmer::detail::inline EMMER_ISA::fourier {

struct Planes {
  int steps = 1;
  AxisOrder axes = {};  ///< Those that number the planes. With none, the data is one plane.
  Index count = 1;
  Index bytes = 0;  ///< Of one.
};

/// The planes of all of `steps`.
template <class Real>
Planes planes_of(std::span<AxisStep<Real> const> steps) {
  // An axis of a shorter stride stays inside the planes, whose runs in memory it makes long.
  constexpr Index least_stride = 512 / sizeof(Real);
  Shape const& shape = steps.front().shape;
  Planes planes{static_cast<int>(steps.size())};
  planes.axes = AxisOrder::by_stride(shape, [&](int axis) {
    return shape[axis].extent > 1 && std::ranges::all_of(steps, [&](AxisStep<Real> const& step) {
             return axis != step.axis &&
                    step.shape[axis].in_stride * step.in_reals >= least_stride &&
                    step.shape[axis].out_stride * step.out_reals >= least_stride;
           });
  });
  planes.count = planes.axes.product_of_extents(shape);
  for (auto const& step : steps) planes.bytes = greater(planes.bytes, step.bytes() / planes.count);
  return planes;
}

/// The most steps from the front of `steps` whose planes satisfy `suits`, or else the first alone.
template <class Real, class Suits>
Planes longest_chain(std::span<AxisStep<Real> const> steps, Suits const& suits) {
  for (std::size_t count = steps.size(); count > 1; --count) {
    Planes const planes = planes_of(steps.first(count));
    if (suits(planes)) return planes;
  }
  return {};
}

}  // namespace emmer::detail::inline EMMER_ISA::fourier
