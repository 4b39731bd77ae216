#pragma once

// One real transform a vector lane.

#include <vector>

#include "emmer/fft/cpu/lanes.hpp"
#include "emmer/fft/cpu/real_rows.hpp"

namespace emmer::detail::inline EMMER_ISA::fourier::cpu {

template <class Real>
class RealLanes {
  using V = simd::Vector<Real>;
  using Element = Complex<Real>;

 public:
  [[gnu::cold]] explicit RealLanes(Index length)
      : real_(length), row_of_pair_(real_.bins() + simd::lanes_of<V>) {
    for (Index k = 0; 2 * k < length; ++k) row_of_pair_[k] = real_.vector_of_output(2 * k) / 2;
  }

  Index bytes() const { return real_.bytes() + bytes_of(row_of_pair_); }

  Needs needs(Workload const& work) const {
    return needs_of_lanes<Real>("emmer::fft::real_lanes", pitch(), work);
  }

  void run(Job<Real, Element> const& job, Row<Real>* scratch) const {
    Index const length = real_.length();
    int const* const row_of = real_.plan().row_of_output(false);
    Bundles<Real> bundles{scratch, pitch(), job.count, length};
    gather(job.in, bundles, bytes_ahead_in_lanes(job.in, length, job));
    for (Index b = 0; b < bundles.count(); ++b) {
      Row<Real>* const rows = scratch + b * pitch();
      if (!real_.is_even()) real_.load_signal(reinterpret_cast<V*>(rows), 1, rows);
      run_passes(real_.plan(), rows, real_.plan().length());
      if (real_.is_even())
        real_.store_spectrum(rows, [&](Index k) -> Row<Real>& { return rows[row_of[k]]; });
    }
    bundles.length = real_.bins();
    scatter(bundles, row_of, job.scale, job.out, bytes_ahead_in_lanes(job.out, length, job));
  }

  void run(Job<Element, Real> const& job, Row<Real>* scratch) const {
    Index const length = real_.length();
    Bundles<Real> bundles{scratch, pitch(), job.count, real_.bins()};
    gather(job.in, bundles, bytes_ahead_in_lanes(job.in, length, job));
    for (Index b = 0; b < bundles.count(); ++b) {
      Row<Real>* const rows = scratch + b * pitch();
      real_.load_spectrum([&](Index k) -> Row<Real> const& { return rows[k]; }, rows);
      run_passes(real_.plan(), rows, real_.plan().length());
      if (!real_.is_even()) pair_up(rows);
    }
    bundles.length = length;
    scatter(bundles, row_of_pair_.data(), job.scale, job.out,
            bytes_ahead_in_lanes(job.out, length, job));
  }

 private:
  Index pitch() const { return real_.plan().length() + 1; }

  /// Puts each odd output in the place of the imaginary part of the one before it.
  void pair_up(Row<Real>* rows) const {
    int const* const row_of = real_.plan().row_of_output(true);
    for (Index n = 1; n < real_.length(); n += 2) rows[row_of[n - 1]].im = rows[row_of[n]].re;
  }

  RealRows<Real> real_;
  std::vector<int> row_of_pair_;  // Where the inverse leaves each two real outputs.
};

}  // namespace emmer::detail::inline EMMER_ISA::fourier::cpu
