#pragma once

// The data of a batch of transforms, and a check of some of its outputs.

#include <algorithm>
#include <cmath>
#include <complex>
#include <limits>
#include <numbers>
#include <vector>

#include "../data.hpp"
#include "shape.hpp"

namespace bench {

/// Element `place` of random data that starts at step `first`.
inline std::complex<double> random_element(Index place, bool is_real, Index first = 0) {
  if (is_real) return random_value<double>(first + place);
  return {random_value<double>(first + 2 * place), random_value<double>(first + 2 * place + 1)};
}

/// What an element of the output should be.
struct Sample {
  Index place;
  std::complex<double> value;
};

/// Whether outputs that each sum `terms` random numbers are right. `out` is in `OutMemory`.
template <class OutMemory = Memory, class Real>
bool matches(std::vector<Sample> const& samples, Real const* out, Index parts, Index terms) {
  double const tolerance = 100 * std::numeric_limits<Real>::epsilon() * std::sqrt(terms);
  return std::all_of(samples.begin(), samples.end(), [&](Sample const& sample) {
    Real found[2] = {};
    Kokkos::deep_copy(Kokkos::View<Real*, Kokkos::HostSpace>(&found[0], parts),
                      Kokkos::View<Real const*, OutMemory>(out + sample.place * parts, parts));
    return std::abs(sample.value - std::complex<double>(found[0], found[1])) <= tolerance;
  });
}

/// A transform, and a point of its output in row-major order. They reach both ends of each.
inline std::vector<std::pair<Index, Index>> sampled_outputs(Index batch, Index points) {
  return {{0, 1 % points}, {batch / 2, points * 5 / 13}, {batch - 1, points - 1}};
}

/// Libraries differ on half spectra that no real signal has. None is at fault if its first bin on
/// the halved axis, and that at half the length, are zero.
KOKKOS_INLINE_FUNCTION bool is_zeroed_bin(Index bin, Index length) {
  return bin == 0 || 2 * bin == length;
}

template <class Real>
struct ZeroEdgeBins {
  Real* data;
  Index stride;
  Index length;

  KOKKOS_FUNCTION void operator()(Index i) const {
    if (is_zeroed_bin(i / 2 / stride % (length / 2 + 1), length)) data[i] = 0;
  }
};

/// By the DFT's definition.
inline Sample sample_of(Shape const& shape, Index transform, Index point) {
  Shape::Side const in = shape.in();
  Shape::Side const out = shape.out();
  Sample sample{transform * out.distance + point * out.strides.back(), 0};
  std::vector<Index> bins(shape.rank());
  for (int axis = shape.rank() - 1; axis >= 0; --axis) {
    bins[axis] = point % out.extents[axis];
    point /= out.extents[axis];
  }
  auto const root = [&](int axis, Index n) {
    Index const length = shape.lengths[axis];
    double const turns = static_cast<double>(n * bins[axis] % length) / static_cast<double>(length);
    return std::polar(1.0, (shape.is_inverse() ? 2 : -2) * std::numbers::pi * turns);
  };

  // Runs of the last axis share a table of roots.
  int const last = shape.rank() - 1;
  Index const width = in.extents[last];
  std::vector<std::complex<double>> roots(std::min<Index>(width, 4096));
  for (Index n = 0; n < std::ssize(roots); ++n) roots[n] = root(last, n);
  for (Index row = 0; row < in.points / width; ++row) {
    std::complex<double> row_root = 1;
    Index rest = row;
    for (int axis = last - 1; axis >= 0; --axis) {
      row_root *= root(axis, rest % in.extents[axis]);
      rest /= in.extents[axis];
    }
    for (Index first = 0; first < width; first += std::ssize(roots)) {
      std::complex<double> sum;
      for (Index n = first; n < std::min(first + std::ssize(roots), width); ++n) {
        if (out.is_real && is_zeroed_bin(n, shape.lengths[last])) continue;
        Index const place = transform * in.distance + (row * width + n) * in.strides[last];
        sum += random_element(place, in.is_real) * roots[n - first];
      }
      sample.value += sum * root(last, first) * row_root;
    }
  }
  if (out.is_real) sample.value = 2 * sample.value.real();
  return sample;
}

/// The latest shape's are kept, since a case's rows and rounds all ask for them.
inline std::vector<Sample> const& samples_of(Shape const& shape) {
  static Shape latest{};
  static std::vector<Sample> samples;
  if (shape != latest) {
    latest = shape;
    samples.clear();
    for (auto const& [transform, point] : sampled_outputs(shape.batch, shape.out().points))
      samples.push_back(sample_of(shape, transform, point));
  }
  return samples;
}

template <class Real>
Work work_of(Shape const& shape) {
  auto const reals = static_cast<double>(shape.reals_of(shape.in()) + shape.reals_of(shape.out()));
  auto const elements = static_cast<double>(shape.batch * shape.points());
  return {.bytes = reals * sizeof(Real),
          .flops = (shape.is_real() ? 2.5 : 5) * elements * std::log2(shape.points())};
}

template <class Real>
struct Transforms {
  Shape shape;
  Array<Real> in = Array<Real>("in", shape.reals_of(shape.in()));
  Array<Real> out = Array<Real>("out", shape.reals_of(shape.out()));

  void fill() const {
    fill_random(in.data(), static_cast<Index>(in.size()));
    if (shape.kind != Kind::irfft) return;
    Kokkos::parallel_for(
        "zero_edge_bins", Range(0, in.size()),
        ZeroEdgeBins<Real>{in.data(), shape.in().strides.back(), shape.lengths.back()});
  }

  bool is_correct() const {
    return matches(samples_of(shape), out.data(), shape.out().parts(), shape.points());
  }

  double time(State& state, Plan const& plan) const {
    state.label = plan.remark;
    fill();
    // The peers' irfft may overwrite its input.
    auto const restore = [&] {
      if (shape.kind == Kind::irfft) fill();
    };
    return measure(state, work_of<Real>(shape), {plan.run, [&] { return is_correct(); }, restore});
  }
};

}  // namespace bench
