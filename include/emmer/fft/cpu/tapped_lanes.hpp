#pragma once

// The kernel for steps that are not plain: cosines, sines, truncation and a factor. It gathers a
// group of lines, takes it through the step a bundle at a time, and scatters it.

#include <algorithm>

#include "emmer/fft/axis_step.hpp"
#include "emmer/fft/cpu/lanes.hpp"
#include "emmer/fft/cpu/tapped_rows.hpp"
#include "emmer/fft/multiplier.hpp"

namespace emmer::detail::inline EMMER_ISA::fourier::cpu {

template <class Real>
class TappedLanes {
  using V = simd::Vector<Real>;
  using Element = Complex<Real>;
  static constexpr int lanes = simd::native_lanes<Real>;

 public:
  /// Longer lines would take over 1 MiB of scratch, and leave the L2 cache.
  static bool takes(LineTransform const& transform, Index lines) {
    Index const points = transform.points();
    if (points * Index{sizeof(Row<Real>)} > (128 << 10)) return false;
    return largest_factor(points) <= max_looped_prime && (points <= 256 || 4 * lines > lanes);
  }

  /// Its lines are numbered in `order`.
  TappedLanes(TableCache& cache, AxisStep<Real> const& step, AxisOrder const& order, int threads,
              HostFactor<Real> const* factor)
      : step_(step),
        order_(order),
        lines_(step.shape, order),
        forward_(TappedRows<Real>::of(cache, step.transform)),
        last_(TappedRows<Real>::of(cache, step.last_transform())),
        factor_(step.is_fused() ? factor : nullptr),
        cells_(step.transform.points() + 1),
        pitch_(greater(cells_, step.parts() == 2 ? step.transform.length : 0) +
               Bundles<Real>::spare_rows),
        prefetches_(step.bytes() > (Index{threads} << 20)) {
    Dimension const& across = lines_.dimensions[0];
    bool const interleaved = lines_.rank > 0 && across.out_stride < step.along().out_stride;
    Index const share = lesser(across.extent, ceil_div(lines_.count, threads));
    bundles_ = lesser<Index>(bundles_at_once<Real>(pitch_, interleaved), ceil_div(share, lanes));
  }

  char const* label() const {
    return factor_ != nullptr ? "emmer::fft::fused_lanes" : "emmer::fft::tapped_lanes";
  }

  Index lines() const { return lines_.count; }
  Index scratch_rows() const { return (bundles_ + 1) * pitch_ + 2 * cells_ + factor_rows(); }

  void run(Range lines, Row<Real>* scratch) const {
    Index const row = lines_.dimensions[0].extent;
    for (Index first = lines.begin; first < lines.end;) {
      Index const count = std::min({bundles_ * lanes, row - first % row, lines.end - first});
      run_group(first, static_cast<int>(count), scratch);
      first += count;
    }
  }

 private:
  Index factor_rows() const {
    if (factor_ == nullptr) return 0;
    return rows_for<Real>(step_.transform.kept * bundles_ * lanes *
                          (factor_->is_complex() ? 2 : 1));
  }

  /// Bundle b is gathered into place b + 1. Unless it can be transformed there, its result goes to
  /// place b, which is free by then.
  void run_group(Index first, int count, Row<Real>* scratch) const {
    LineOffsets const offsets = lines_.offsets_of(first);
    Bundles<Real> bundles{scratch + pitch_, pitch_, count, step_.transform.inputs()};
    step_.in_reals == 2 ? gather_as<Element>(offsets.in, bundles)
                        : gather_as<Real>(offsets.in, bundles);
    Row<Real>* const spare = scratch + (bundles_ + 1) * pitch_;
    Real* const factors = reinterpret_cast<Real*>(spare + 2 * cells_);
    if (factor_ != nullptr) evaluate_factors(first, count, factors);

    bool const is_loaded = forward_.loads_in_order() && step_.parts() == 1;
    bool const stores_cells = step_.last_transform().stores_complex();
    bool const stays = is_loaded && stores_cells && factor_ == nullptr;
    for (Index b = 0; b < bundles.count(); ++b) {
      Row<Real>* const gathered = bundles.rows + b * pitch_;
      Row<Real>* const result = gathered - pitch_;
      for (int part = 0; part < step_.parts(); ++part) {
        Row<Real>* cells = gathered;
        if (!is_loaded) {
          cells = stores_cells && factor_ == nullptr ? result : spare;
          forward_.load(reinterpret_cast<V*>(gathered) + part, step_.parts(),
                        TapWeights<Real>::of_loads(step_.is_orthogonal), cells);
        }
        forward_.transform(cells);
        if (factor_ != nullptr)
          cells = invert(cells, factors, b, stores_cells ? result : spare + cells_);
        if (stores_cells) continue;
        last_.store(cells, TapWeights<Real>::of_stores(1, step_.is_orthogonal),
                    reinterpret_cast<V*>(result) + part, step_.parts());
      }
    }

    bundles.rows = stays ? bundles.rows : scratch;
    bundles.length = step_.last_transform().outputs();
    step_.out_reals == 2 ? scatter_as<Element>(bundles, offsets.out)
                         : scatter_as<Real>(bundles, offsets.out);
  }

  /// Multiplies a bundle's spectrum, and transforms it back in `cells`.
  Row<Real>* invert(Row<Real> const* spectrum, Real const* factors, Index bundle,
                    Row<Real>* cells) const {
    if (factor_->is_complex()) {
      last_.load_products(forward_, spectrum,
                          reinterpret_cast<Element const*>(factors) + bundle * lanes,
                          bundles_ * lanes, cells);
    } else {
      last_.load_products(forward_, spectrum, factors + bundle * lanes, bundles_ * lanes, cells);
    }
    last_.transform(cells);
    return cells;
  }

  /// A group may cross the end of a View's axis, where that was joined with the next.
  void evaluate_factors(Index first, int count, Real* factors) const {
    int const reals = factor_->is_complex() ? 2 : 1;
    Index const pitch = bundles_ * lanes;
    FactorBlock block{
        {}, step_.axis, step_.transform.kept, order_.size() > 0 ? order_[0] : step_.axis, 1};
    for (Index done = 0; done < count; done += block.lines) {
      Index rest = first + done;
      for (int const axis : order_) block.first[axis] = take_digit(rest, step_.shape[axis].extent);
      block.lines =
          lesser(count - done, step_.shape[block.across].extent - block.first[block.across]);
      factor_->evaluate(block, factors + done * reals, pitch);
    }
    for (Index k = 0; k < block.length && count % lanes != 0; ++k)
      std::fill_n(factors + (k * pitch + count) * reals, (lanes - count % lanes) * reals, Real{0});
  }

  template <class T>
  Index bytes_ahead(Lines<T> const& lines, Bundles<Real> const& bundles) const {
    return bytes_ahead_in_lanes(lines, bundles.length,
                                Job<Element>{{}, {}, bundles.lines, 1, false, prefetches_});
  }

  template <class T>
  void gather_as(Index offset, Bundles<Real> const& bundles) const {
    Lines<T const> const lines{reinterpret_cast<T const*>(step_.in) + offset,
                               step_.along().in_stride, lines_.dimensions[0].in_stride};
    gather(lines, bundles, bytes_ahead(lines, bundles));
  }

  template <class T>
  void scatter_as(Bundles<Real> const& bundles, Index offset) const {
    Lines<T> const lines{reinterpret_cast<T*>(step_.out) + offset, step_.along().out_stride,
                         lines_.dimensions[0].out_stride};
    scatter(bundles, last_.row_order(), static_cast<Real>(step_.scale_with_gain()), lines,
            bytes_ahead(lines, bundles));
  }

  AxisStep<Real> const& step_;
  AxisOrder order_;
  LineSet lines_;
  TappedRows<Real> const& forward_;
  TappedRows<Real> const& last_;
  HostFactor<Real> const* factor_;
  Index cells_;
  Index pitch_;  ///< The rows of a bundle's place.
  Index bundles_;
  bool prefetches_;
};

}  // namespace emmer::detail::inline EMMER_ISA::fourier::cpu
