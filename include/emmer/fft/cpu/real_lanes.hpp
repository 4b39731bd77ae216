#pragma once

// One real transform a vector lane. An odd length is a complex transform with zeros for its
// imaginary parts.

#include <vector>

#include "emmer/fft/cpu/lanes.hpp"
#include "emmer/fft/cpu/untangle.hpp"

namespace emmer::detail::fourier::cpu {

/// Of the complex transform inside a real one.
constexpr Index inner_length(Index length) {
  return length % 2 == 0 ? length / 2 : length;
}

template <class Real>
class RealLanes {
  using V = arch::Vector<Real>;
  using Element = Complex<Real>;

 public:
  template <class Context>
  [[gnu::cold]] RealLanes(Context& /*context*/, Index length)
      : length_(length),
        plan_(inner_length(length)),
        roots_(roots_of_unity<Real>(length, length / 4 + 1)),
        row_of_pair_(length / 2 + 1 + arch::lanes_of<V>) {
    for (Index k = 0; 2 * k < length; ++k) {
      row_of_pair_[k] = plan_.row_of_output(true)[is_even() ? k : 2 * k];
    }
  }

  Index bytes() const { return plan_.bytes() + bytes_of(roots_) + bytes_of(row_of_pair_); }

  Needs needs(Workload const& work) const {
    return needs_of_lanes<Real>("emmer::fft::real_lanes", pitch(), work);
  }

  void run(Job<Real, Element> const& job, Row<Real>* scratch) const {
    Bundles<Real> bundles{scratch, pitch(), job.count, length_};
    gather(job.in, bundles, bytes_ahead_in_lanes(job.in, job));
    for (Index b = 0; b < bundles.count(); ++b) {
      Row<Real>* const rows = scratch + b * pitch();
      if (!is_even()) widen(rows);
      run_passes(plan_, rows, plan_.length());
      if (is_even()) untangle(rows);
    }
    bundles.length = length_ / 2 + 1;
    scatter(bundles, plan_.row_of_output(false), job.scale, job.out,
            bytes_ahead_in_lanes(job.out, job));
  }

  void run(Job<Element, Real> const& job, Row<Real>* scratch) const {
    Bundles<Real> bundles{scratch, pitch(), job.count, length_ / 2 + 1};
    gather(job.in, bundles, bytes_ahead_in_lanes(job.in, job));
    for (Index b = 0; b < bundles.count(); ++b) {
      Row<Real>* const rows = scratch + b * pitch();
      is_even() ? tangle(rows) : mirror(rows);
      run_passes(plan_, rows, plan_.length());
      if (!is_even()) pair_up(rows);
    }
    bundles.length = length_;
    scatter(bundles, row_of_pair_.data(), job.scale, job.out, bytes_ahead_in_lanes(job.out, job));
  }

 private:
  bool is_even() const { return length_ % 2 == 0; }
  Index pitch() const { return plan_.length() + 1; }

  void untangle(Row<Real>* rows) const {
    Index const half = plan_.length();
    int const* const row_of = plan_.row_of_output(false);
    rows[half] = {rows[0].re - rows[0].im, V{}};
    rows[0] = {rows[0].re + rows[0].im, V{}};
    for (Index k = 1; 2 * k <= half; ++k) {
      untangle_pair(rows[row_of[k]], rows[row_of[half - k]], roots_[k], Real{1}, Real{0.5});
    }
  }

  void tangle(Row<Real>* rows) const {
    Index const half = plan_.length();
    rows[0] = {rows[0].re + rows[half].re, rows[0].re - rows[half].re};
    for (Index k = 1; 2 * k <= half; ++k) {
      untangle_pair(rows[k], rows[half - k], roots_[k], Real{-1}, Real{1});
    }
  }

  void widen(Row<Real>* rows) const {
    for (Index n = length_ - 1; n >= 0; --n) rows[n] = {reinterpret_cast<V*>(rows)[n], V{}};
  }

  void mirror(Row<Real>* rows) const {
    rows[0].im = V{};
    for (Index k = 1; 2 * k < length_; ++k) rows[length_ - k] = conjugate(rows[k]);
  }

  /// Puts each odd output in the place of the imaginary part of the one before it.
  void pair_up(Row<Real>* rows) const {
    int const* const row_of = plan_.row_of_output(true);
    for (Index n = 1; n < length_; n += 2) rows[row_of[n - 1]].im = rows[row_of[n]].re;
  }

  Index length_;
  RowPlan<Real> plan_;
  std::vector<Element> roots_;
  std::vector<int> row_of_pair_;  // Where the inverse leaves each two real outputs.
};

}  // namespace emmer::detail::fourier::cpu
