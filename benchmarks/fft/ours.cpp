#include "ours.hpp"

#include <emmer/fft.hpp>

namespace bench {
namespace {

/// With the batch first, and axes of extent 1 between it and the transforms'.
template <class T, class Real>
auto view_of(Real* data, Shape const& shape, Shape::Side const& side) {
  Kokkos::LayoutStride layout(shape.batch, side.distance, 1, 1, 1, 1, 1, 1);
  for (int axis = 0; axis < shape.rank(); ++axis) {
    layout.dimension[4 - shape.rank() + axis] = side.extents[axis];
    layout.stride[4 - shape.rank() + axis] = side.strides[axis];
  }
  return Kokkos::View<T****, Kokkos::LayoutStride, Memory>(reinterpret_cast<T*>(data), layout);
}

template <class T>
Plan convolution_of(Context& context, Shape const& shape, float const* in, float const* filter,
                    float* out) {
  auto const signals = view_of<T const>(in, shape, shape.in());
  auto const results = view_of<T>(out, shape, shape.in());
  Kokkos::View<T const*, Memory> const taps(reinterpret_cast<T const*>(filter), shape.points());
  return {[=, &context] {
    emmer::convolve(context, signals, taps, results, emmer::Convolution::circular);
  }};
}

}  // namespace

template <class Real>
Plan plan_emmer(Context& context, Shape const& shape, Real const* in, Real* out) {
  using Complex = Kokkos::complex<Real>;
  std::array<emmer::Axes, 3> const axes{{{3}, {2, 3}, {1, 2, 3}}};
  emmer::FftOptions const options{
      axes.at(shape.rank() - 1), shape.is_inverse() ? emmer::Norm::forward : emmer::Norm::backward};
  auto const real_in = view_of<Real const>(in, shape, shape.in());
  auto const real_out = view_of<Real>(out, shape, shape.out());
  auto const complex_in = view_of<Complex const>(in, shape, shape.in());
  auto const complex_out = view_of<Complex>(out, shape, shape.out());
  return {[=, &context, kind = shape.kind] {
    if (kind == Kind::fft) emmer::fft(context, complex_in, complex_out, options);
    if (kind == Kind::ifft) emmer::ifft(context, complex_in, complex_out, options);
    if (kind == Kind::rfft) emmer::rfft(context, real_in, complex_out, options);
    if (kind == Kind::irfft) emmer::irfft(context, complex_in, real_out, options);
  }};
}

template Plan plan_emmer(Context&, Shape const&, float const*, float*);
template Plan plan_emmer(Context&, Shape const&, double const*, double*);

Plan plan_emmer_convolution(Context& context, Shape const& shape, float const* in,
                            float const* filter, float* out) {
  return shape.is_real() ? convolution_of<float>(context, shape, in, filter, out)
                         : convolution_of<Kokkos::complex<float>>(context, shape, in, filter, out);
}

}  // namespace bench
