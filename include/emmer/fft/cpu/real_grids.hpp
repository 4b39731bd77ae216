#pragma once

// A real grid in each vector lane. Its halved axis is transformed in a buffer of dense lines, and
// the others in a buffer of spectra.

#include <vector>

#include "emmer/backend/compiler.hpp"
#include "emmer/backend/intrinsics.hpp"
#include "emmer/fft/cpu/grids.hpp"
#include "emmer/fft/cpu/real_rows.hpp"

namespace emmer::detail::inline EMMER_ISA::fourier::cpu {

template <class Real>
class RealGrids {
  using V = simd::Vector<Real>;
  using Element = Complex<Real>;

 public:
  [[gnu::cold]] explicit RealGrids(Index key)
      : shape_(backend::bit_cast<GridShape>(key)),
        halved_(shape_.extents[shape_.halved]),
        others_(key),
        stride_(shape_.complex_stride(shape_.halved)),
        line_rows_(shape_.points() / halved_.length() * halved_.plan().length()),
        row_of_pair_(ceil_div(shape_.points(), 2) + simd::lanes_of<V>) {
    Index const half = halved_.length() / 2;
    for (int k = 0; 2 * k < shape_.points(); ++k) {
      row_of_pair_[k] =
          signals_are_lines() ? k - k % half + halved_.vector_of_output(k % half * 2) / 2 : k;
    }
  }

  Index bytes() const { return halved_.bytes() + others_.bytes() + bytes_of(row_of_pair_); }

  Needs needs(Workload const& work) const {
    return needs_of_lanes<Real>("emmer::fft::real_grids", line_rows_ + others_.size(), work);
  }

  void run(Job<Real, Element> const& job, Resources<Real> const& resources) const {
    Buffers const buffers = buffers_for(job.count, resources);
    gather(job.in, buffers.signals, bytes_to_next_group(job.in, job));
    if (!signals_are_lines()) {
      for_each_line(buffers, [&](Line const& line) EMMER_INLINE_LAMBDA {
        halved_.load_signal(line.signal, stride_, line.rows);
      });
    }
    run_passes(halved_.plan(), resources.scratch, buffers.spectra.count() * line_rows_);
    for_each_line(buffers, [&](Line const& line) EMMER_INLINE_LAMBDA {
      Row<Real>* const bins = line.spectrum + line.first_bin;
      halved_.store_spectrum(line.rows, [&](Index k) -> Row<Real>& { return bins[k * stride_]; });
    });
    others_.transform(buffers.spectra);
    scatter(buffers.spectra, others_.row_of_output(false), job.scale, job.out,
            bytes_to_next_group(job.out, job));
  }

  void run(Job<Element, Real> const& job, Resources<Real> const& resources) const {
    Buffers const buffers = buffers_for(job.count, resources);
    gather(job.in, buffers.spectra, bytes_to_next_group(job.in, job));
    others_.transform(buffers.spectra);
    for_each_line(buffers, [&](Line const& line) EMMER_INLINE_LAMBDA {
      Row<Real> const* const bins = line.spectrum + others_.row_of_output(true)[line.first_bin];
      halved_.load_spectrum([&](Index k) -> Row<Real> const& { return bins[k * stride_]; },
                            line.rows);
    });
    run_passes(halved_.plan(), resources.scratch, buffers.spectra.count() * line_rows_);
    if (!signals_are_lines()) {
      for_each_line(buffers, [&](Line const& line) EMMER_INLINE_LAMBDA {
        for (Index n = 0; n < halved_.length(); ++n) {
          line.signal[n * stride_] = reinterpret_cast<V*>(line.rows)[halved_.vector_of_output(n)];
        }
      });
    }
    scatter(buffers.signals, row_of_pair_.data(), job.scale, job.out,
            bytes_to_next_group(job.out, job));
  }

 private:
  struct Buffers {
    Row<Real>* lines;
    Bundles<Real> signals;
    Bundles<Real> spectra;
  };

  /// One line of the halved axis, in each of the buffers.
  struct Line {
    Row<Real>* rows;
    V* signal;
    Row<Real>* spectrum;  ///< Of its whole grid.
    Index first_bin;
  };

  /// Otherwise the signals borrow the buffer of spectra.
  bool signals_are_lines() const { return halved_.is_even() && stride_ == 1; }

  Buffers buffers_for(int count, Resources<Real> const& resources) const {
    Bundles<Real> const lines{resources.scratch, line_rows_, count, shape_.points()};
    Row<Real>* const spectra = lines.rows + lines.count() * line_rows_;
    Bundles<Real> const borrowed{spectra, others_.size(), count, shape_.points()};
    return {lines.rows,
            signals_are_lines() ? lines : borrowed,
            {spectra, others_.size(), count, others_.size()}};
  }

  template <class Task>
  EMMER_HOST_INLINE void for_each_line(Buffers const& buffers, Task const& task) const {
    Index const size = others_.size();
    Row<Real>* rows = buffers.lines;
    for (Index b = 0; b < buffers.spectra.count(); ++b) {
      V* signal = reinterpret_cast<V*>(buffers.signals.rows + b * buffers.signals.pitch);
      for (Index first = 0; first < size; first += halved_.bins() * stride_) {
        for (Index i = 0; i < stride_; ++i, rows += halved_.plan().length()) {
          task(Line{rows, signal + i, buffers.spectra.rows + b * size, first + i});
        }
        signal += halved_.length() * stride_;
      }
    }
  }

  GridShape shape_;
  RealRows<Real> halved_;
  ComplexGrids<Real> others_;
  Index stride_;                  // Of the halved axis.
  Index line_rows_;               // For one bundle of grids.
  std::vector<int> row_of_pair_;  // Where the inverse leaves each two real outputs.
};

}  // namespace emmer::detail::inline EMMER_ISA::fourier::cpu
