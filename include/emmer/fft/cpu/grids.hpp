#pragma once

// All the axes of a small grid between one read and one write, with a grid in each vector lane.

#include <numeric>
#include <vector>

#include "emmer/backend/intrinsics.hpp"
#include "emmer/fft/cpu/grid_shape.hpp"
#include "emmer/fft/cpu/lanes.hpp"

namespace emmer::detail::inline EMMER_ISA::fourier::cpu {

template <class Real>
class ComplexGrids {
  using Element = Complex<Real>;

 public:
  [[gnu::cold]] explicit ComplexGrids(Index key) {
    auto const shape = backend::bit_cast<GridShape>(key);
    size_ = shape.complex_stride(GridShape::max_axes);
    for (auto& rows : row_of_output_) {
      rows.resize(size_ + simd::native_lanes<Real>);
      std::iota(rows.begin(), rows.begin() + size_, 0);
    }
    for (int axis = 0; axis < GridShape::max_axes; ++axis) {
      if ((shape.complex_axes >> axis & 1) == 0) continue;
      int const stride = shape.complex_stride(axis);
      RowPlan<Real> const& plan = axes_.emplace_back(shape.extents[axis], stride);
      for (int const inverse : {0, 1}) {
        for (int i = 0; i < size_; ++i) {
          int const k = i / stride % plan.length();
          row_of_output_[inverse][i] += (plan.row_of_output(inverse != 0)[k] - k) * stride;
        }
      }
    }
  }

  Index bytes() const {
    Index bytes = 2 * bytes_of(row_of_output_[0]);
    for (auto const& plan : axes_) bytes += plan.bytes();
    return bytes;
  }

  int size() const { return size_; }
  int const* row_of_output(bool inverse) const { return row_of_output_[inverse].data(); }

  Needs needs(Workload const& work) const {
    return needs_of_lanes<Real>("emmer::fft::grids", size_, work);
  }

  void transform(Bundles<Real> const& bundles) const {
    for (auto const& plan : axes_) run_passes(plan, bundles.rows, bundles.count() * size_);
  }

  void run(Job<Element> const& job, Resources<Real> const& resources) const {
    Bundles<Real> const bundles{resources.scratch, size_, job.count, size_};
    gather(job.in, bundles, bytes_to_next_group(job.in, job));
    transform(bundles);
    scatter(bundles, row_of_output(job.inverse), job.scale, job.out,
            bytes_to_next_group(job.out, job));
  }

 private:
  int size_ = 0;
  std::vector<RowPlan<Real>> axes_;
  std::vector<int> row_of_output_[2];  // Forward and inverse.
};

}  // namespace emmer::detail::inline EMMER_ISA::fourier::cpu
