#pragma once

#include <Kokkos_Core.hpp>
#include <array>
#include <cmath>

#include "emmer/arch/launch.hpp"
#include "emmer/core/context.hpp"
#include "emmer/core/errors.hpp"
#include "emmer/core/overlap.hpp"
#include "emmer/fft/batch.hpp"
#include "emmer/fft/options.hpp"
#include "emmer/fft/stockham_gpu.hpp"
#include "emmer/fft/transform_cpu.hpp"

namespace emmer::detail::fourier {

/// A checked call, with its Views reduced to pointers, extents and strides.
template <class Real>
struct Request {
  Complex<Real> const* in;
  Complex<Real>* out;
  Shape shape;
  std::array<bool, max_rank> is_transformed;
  Norm norm;
};

inline std::array<bool, max_rank> checked_axes(char const* function, Axes const& axes, int rank,
                                               Shape const& shape) {
  std::array<bool, max_rank> chosen{};
  for (int const given : axes.size() > 0 ? axes : Axes{-1}) {
    require(given >= -rank && given < rank, function, "axis ", given,
            " is out of range for a View of rank ", rank);
    int const axis = given < 0 ? given + rank : given;
    require(!chosen[axis], function, "axis ", axis, " is named twice");
    chosen[axis] = true;
    Index const length = shape[axis].extent;
    require(length == 0 || (is_power_of_two(length) && length <= 1 << max_length_bits), function,
            "axis ", axis, " has length ", length, ", but must have a power of two up to ",
            1 << max_length_bits);
  }
  return chosen;
}

template <class Space, AnyView In, AnyView Out>
auto checked_request(char const* function, In const& in, Out const& out,
                     FftOptions const& options) {
  static_assert(is_complex<ElementOf<Out>> && FloatingScalar<ElementOf<Out>> &&
                    std::is_same_v<ScalarOf<ElementOf<In>>, ScalarOf<ElementOf<Out>>>,
                "emmer: fft and ifft take complex Views that are both float or both double.");
  static_assert(rank_of<In> == rank_of<Out> && rank_of<In> >= 1 && rank_of<In> <= max_rank,
                "emmer: the input and the output must have the same rank, from 1 to 4.");
  static_assert(is_writable<Out>, "emmer: the output must not be a View of const.");
  static_assert(
      can_access<Space, In, Out>,
      "emmer: the input and the output must be in memory that the execution space can reach.");

  Shape shape{};
  bool in_place = static_cast<void const*>(in.data()) == out.data();
  for (int axis = 0; axis < rank_of<In>; ++axis) {
    if (in.extent(axis) != out.extent(axis)) {
      refuse(function, "the input is ", extents_text(in), " but the output is ", extents_text(out));
    }
    shape[axis] = {extent_of(in, axis), stride_of(in, axis), stride_of(out, axis)};
    in_place &= shape[axis].extent <= 1 || shape[axis].in_stride == shape[axis].out_stride;
  }
  if (!in_place) require_apart(function, "the input", in, "the output", out);
  return Request<RealOf<ElementOf<Out>>>{as_scalars(in.data()), as_scalars(out.data()), shape,
                                         checked_axes(function, options.axes, rank_of<In>, shape),
                                         options.norm};
}

/// Transforms of length 1.
template <class Real>
struct CopyElements {
  Batch<Real> batch;
  KOKKOS_FUNCTION void operator()(Index i) const {
    auto const element = batch.group(i, 1);
    *element.out = *element.in;
  }
};

template <bool Inverse, class Space, class Real>
void transform_axis(Context<Space>& context, Batch<Real> const& batch) {
  if (batch.along.extent == 1) {
    if (batch.in == batch.out) return;
    arch::launch_range(context.space(), "emmer::fft::copy", batch.groups(1),
                       CopyElements<Real>{batch});
  } else if constexpr (arch::is_gpu<Space>) {
    transform_gpu(context, batch, Inverse);
  } else {
    transform_cpu<Inverse>(context, batch);
  }
}

/// The first axis goes from the input to the output, and the others work in place there.
template <bool Inverse, class Space, class Real>
void transform(Context<Space>& context, Request<Real> request) {
  double points = 1;
  for (int axis = 0; axis < max_rank; ++axis) {
    if (request.shape[axis].extent == 0) return;
    if (request.is_transformed[axis]) points *= static_cast<double>(request.shape[axis].extent);
  }
  bool const divides = request.norm == (Inverse ? Norm::backward : Norm::forward);
  double const divisor = divides ? points : 1;
  auto scale = static_cast<Real>(request.norm == Norm::ortho ? std::sqrt(1 / points) : 1 / divisor);

  for (int axis = max_rank - 1; axis >= 0; --axis) {
    if (!request.is_transformed[axis]) continue;
    transform_axis<Inverse>(context,
                            batch_along(axis, request.shape, request.in, request.out, scale));
    if (request.shape[axis].extent > 1) scale = 1;
    request.in = request.out;
    for (Dimension& dimension : request.shape) dimension.in_stride = dimension.out_stride;
  }
}

}  // namespace emmer::detail::fourier
