#pragma once

// A transform of several axes, of any bases, as steps of one axis or one small grid each. This is
// the same on every backend, and touches no data.
//
// The first step reads the input, the last writes the output, and all between work in place in one
// array. A step has only the lines that the steps before it have kept, or filled.

#include <algorithm>
#include <optional>
#include <span>
#include <vector>

#include "emmer/fft/axis_step.hpp"
#include "emmer/fft/grid_shape.hpp"
#include "emmer/fft/request.hpp"

namespace emmer::detail::inline EMMER_ISA::fourier {

template <class Real>
class Steps {
 public:
  /// The steps of a transform.
  template <class In, class Out>
  Steps(Request<In, Out> const& request, std::optional<Grids> const& grids) : Steps(request) {
    AxisOrder order = forward_order(request, grids);
    // The longest stride has the most use for a separate output, but truncation shrinks the data
    // soonest from the inside, where steps share planes.
    bool const starts_outside =
        request.inverse || (request.halved() < 0 && !grids && !request.is_truncated());
    bool const grids_first = grids && is_complex<Out>;
    if (starts_outside) order.reverse();
    if (request.inverse) set_extents(request.kept);

    if (grids_first) add_grids(request, *grids);
    for (int const axis : order) {
      LineTransform const forward = request.forward_along(axis);
      add(axis, request.inverse ? forward.inverted() : forward);
    }
    if (grids && !grids_first) add_grids(request, *grids);
    (request.halved() >= 0 && request.inverse ? steps_.back() : steps_.front()).scale =
        request.scale();
    choose_intermediate(request);
  }

  /// The steps of a spectral_multiply. can_fuse(axis) says whether a kernel can do so.
  template <class Scalar, class CanFuse>
  Steps(Request<Scalar, Scalar> const& request, bool has_complex_factor, CanFuse const& can_fuse)
      : Steps(request) {
    AxisOrder order = forward_order(request, std::nullopt);
    int const fused = axis_to_fuse(request, order, has_complex_factor, can_fuse);
    order.erase(fused);
    for (int const axis : order) add(axis, request.forward_along(axis));
    if (fused >= 0) {
      add(fused, request.forward_along(fused), Multiplication::fused);
    } else {
      add_multiplication();
    }
    steps_.back().scale = request.scale();
    order.reverse();
    for (int const axis : order) add(axis, request.forward_along(axis).inverted());
    choose_intermediate(request);
  }

  /// The reals of workspace that the steps between the first and the last need.
  Index workspace() const { return workspace_; }

  /// Completes the steps with the arrays that they read and write.
  std::span<AxisStep<Real> const> with_workspace(Real* room) {
    if (workspace_ > 0) between_.data = room;
    for (AxisStep<Real>& step : steps_) {
      Array const& from = &step == &steps_.front() ? in_ : between_;
      Array const& to = &step == &steps_.back() ? out_ : between_;
      step.in = from.data;
      step.out = to.data;
      for (int axis = 0; axis < max_rank; ++axis) {
        step.shape[axis].in_stride = from.strides[axis];
        step.shape[axis].out_stride = to.strides[axis];
      }
      if (step.grid && grids_) step.shape = grids_->as_lines(step.shape);
    }
    std::erase_if(steps_, is_idle);
    return steps_;
  }

 private:
  struct Array {
    Real* data;
    Extents strides;
  };

  template <class In, class Out>
  explicit Steps(Request<In, Out> const& request)
      : in_{const_cast<Real*>(reinterpret_cast<Real const*>(request.in)), {}},
        out_{reinterpret_cast<Real*>(request.out), {}},
        shape_(request.shape),
        reals_(reals_in<In>),
        is_orthogonal_(request.norm == Norm::ortho) {
    for (int axis = 0; axis < max_rank; ++axis) {
      in_.strides[axis] = shape_[axis].in_stride;
      out_.strides[axis] = shape_[axis].out_stride;
    }
    steps_.reserve(std::ranges::count(request.axes.has, true));
  }

  /// The halved axis, and then the others from the innermost. A Fourier axis of length 1 is left
  /// out, unless no step would remain.
  template <class In, class Out>
  static AxisOrder forward_order(Request<In, Out> const& request,
                                 std::optional<Grids> const& grids) {
    AxisOrder order;
    if (request.halved() >= 0 && !grids) order.push_back(request.halved());
    auto const has_work = [&](int axis) {
      if (!request.axes.has[axis] || axis == request.halved()) return false;
      if (grids && grids->inside.has[axis]) return false;
      return request.axes.bases[axis] != Basis::fourier || request.shape[axis].extent != 1 ||
             request.kept[axis] != 1;
    };
    for (int const axis : AxisOrder::by_stride(request.shape, has_work)) order.push_back(axis);
    if (order.size() == 0 && !grids) order.push_back(request.axes.last);
    return order;
  }

  /// The outermost that will do, which leaves the others planes to share. Or -1. A complex Fourier
  /// axis is the least work.
  template <class Scalar, class CanFuse>
  static int axis_to_fuse(Request<Scalar, Scalar> const& request, AxisOrder order,
                          bool has_complex_factor, CanFuse const& can_fuse) {
    auto const is_fourier = [&](int axis) { return request.axes.bases[axis] == Basis::fourier; };
    order.reverse();
    for (int const axis : order) {
      if (is_fourier(axis) && axis != request.halved() && can_fuse(axis)) return axis;
    }
    // A complex factor mixes the parts of a line, and other Fourier axes need the halved one done.
    bool const has_one_fourier_axis = std::ranges::count_if(order, is_fourier) == 1;
    for (int const axis : order) {
      if ((is_fourier(axis) ? has_one_fourier_axis : !has_complex_factor) && can_fuse(axis))
        return axis;
    }
    return -1;
  }

  void set_extents(Extents const& extents) {
    for (int axis = 0; axis < max_rank; ++axis) shape_[axis].extent = extents[axis];
  }

  void add(int axis, LineTransform const& transform,
           Multiplication multiplication = Multiplication::none) {
    if (!steps_.empty()) {
      for (int other = 0; other < max_rank; ++other)
        between_extents_[other] = greater(between_extents_[other], shape_[other].extent);
      between_reals_ = reals_;
    }
    shape_[axis].extent = transform.length;
    auto& step = steps_.emplace_back(AxisStep<Real>{nullptr, nullptr, reals_, reals_, shape_, axis,
                                                    transform, multiplication, 1, is_orthogonal_});
    LineTransform const last = step.last_transform();
    if (last.is_fourier() && last.is_real) reals_ = step.out_reals = last.stores_complex() ? 2 : 1;
    shape_[axis].extent = last.outputs();
  }

  template <class In, class Out>
  void add_grids(Request<In, Out> const& request, Grids const& grids) {
    int const axis = Request<In, Out>::is_real ? request.halved() : grids.inside.last;
    LineTransform const forward = request.forward_along(axis);
    add(axis, request.inverse ? forward.inverted() : forward);
    steps_.back().axis = grids.inside.last;
    steps_.back().grid = grids.shape;
    grids_ = grids;
  }

  /// Along the innermost axis, with a transform that only says how long that is.
  void add_multiplication() {
    AxisOrder const order =
        AxisOrder::by_stride(shape_, [&](int axis) { return shape_[axis].extent > 1; });
    int const axis = order.size() > 0 ? order[0] : 0;
    Index const extent = shape_[axis].extent;
    add(axis, {.length = extent, .kept = extent}, Multiplication::alone);
  }

  /// The output if that has room, or the input of an inverse real transform in place. Else dense
  /// workspace, with its axes in the output's order.
  template <class In, class Out>
  void choose_intermediate(Request<In, Out> const& request) {
    bool output_has_room = between_reals_ == reals_in<Out>;
    for (int axis = 0; axis < max_rank; ++axis)
      output_has_room &= between_extents_[axis] <= shape_[axis].extent;
    between_ = output_has_room ? out_ : in_;
    if (steps_.size() == 1 || output_has_room) return;
    if (request.is_in_place() && !request.is_truncated() && between_reals_ == reals_in<In>) return;

    Index size = 1;
    for (int const axis : AxisOrder::by_stride(shape_, [](int /*axis*/) { return true; })) {
      between_.strides[axis] = size;
      size *= between_extents_[axis];
    }
    workspace_ = size * between_reals_;
  }

  /// It has no lines, or leaves single points as they are.
  static bool is_idle(AxisStep<Real> const& step) {
    if (step.bytes() == 0) return true;
    return step.in == step.out && step.multiplication == Multiplication::none &&
           !step.transform.is_real && step.transform.length == 1 && step.transform.kept == 1;
  }

  Array in_;
  Array out_;
  Array between_ = {};
  Extents between_extents_ = {};
  int between_reals_ = 0;
  Index workspace_ = 0;
  Shape shape_;  ///< With the extents that the steps so far leave, as `reals_` has their type.
  int reals_;
  bool is_orthogonal_;
  std::optional<Grids> grids_;
  std::vector<AxisStep<Real>> steps_;
};

}  // namespace emmer::detail::inline EMMER_ISA::fourier
