#pragma once

// One transform of any length that has two factors, in or out of cache. Read as a matrix, its
// columns are transformed a bundle at a time, twiddled, and transposed into a buffer. Then the
// buffer's columns are transformed where they lie.

#include <vector>

#include "emmer/backend/compiler.hpp"
#include "emmer/backend/prefetch.hpp"
#include "emmer/backend/simd/transpose.hpp"
#include "emmer/fft/cpu/gather.hpp"
#include "emmer/fft/cpu/kernel.hpp"
#include "emmer/fft/cpu/passes.hpp"
#include "emmer/fft/math/roots.hpp"

namespace emmer::detail::inline EMMER_ISA::fourier::cpu {

struct Matrix {
  Index height;
  Index width;

  /// The share of the lanes that the two steps fill.
  double lanes_filled(int lanes) const {
    return static_cast<double>(2 * height * width) /
           static_cast<double>(height * round_up(width, lanes) + width * round_up(height, lanes));
  }
};

/// The squarest matrix that does not waste many more lanes than another.
inline Matrix matrix_for(Index length, int lanes) {
  Matrix best{1, length};
  for (Index height = 2; height * height <= length; ++height) {
    if (length % height != 0) continue;
    Matrix const next{height, length / height};
    double const bonus = best.width > 256 ? 1.1 : 1.02;
    if (next.lanes_filled(lanes) * bonus >= best.lanes_filled(lanes)) best = next;
  }
  return best;
}

template <class Real>
class FourStepKernel : public Kernel<Real> {
  using V = simd::Vector<Real>;
  using Element = Complex<Real>;
  static constexpr int lanes = simd::lanes_of<V>;

 public:
  explicit FourStepKernel(Index length) : FourStepKernel(matrix_for(length, lanes)) {}

  Index bytes() const {
    return first_.bytes() + second_.bytes() + bytes_of(twiddles_) + bytes_of(tile_factors_) +
           Index{48} * width();  // About what the Roots take.
  }

  Needs needs(Workload const& work) const override {
    return {"emmer::fft::four_step", 1, middle_rows() + work.executor_threads() * buffer_rows(),
            work.is_cooperative()};
  }

  void run(Job<Element> const& job, Resources<Real> const& resources) const override {
    Row<Real>* const middle = resources.scratch;
    Row<Real>* const buffers = middle + middle_rows();
    resources.executor.share("emmer::fft::first_step", ceil_div(width(), lanes),
                             [&](Range bundles, Index thread) {
                               first_step(job, bundles, buffers + thread * buffer_rows(), middle);
                             });
    resources.executor.share(
        "emmer::fft::second_step", ceil_div(height(), lanes),
        [&](Range bundles, Index /*thread*/) { second_step(job, bundles, middle); });
  }

 private:
  [[gnu::cold]] explicit FourStepKernel(Matrix matrix)
      : first_(matrix.height),
        second_(matrix.width),
        roots_(matrix.height * matrix.width),
        is_long_(matrix.height * matrix.width * sizeof(Element) >= (128 << 10)),
        first_bundles_(bundles_at_once<Real>(matrix.height, is_long_)),
        second_bundles_(bundles_at_once<Real>(matrix.width, is_long_)),
        twiddles_(is_long_ ? width() : middle_rows()),
        tile_factors_(is_long_ ? ceil_div(height(), lanes) : 0) {
    for (Index i = 0; i < std::ssize(twiddles_); ++i) {
      twiddles_[i] = powers(i % width(), i / width() * lanes, height());
    }
    for (Index i = 0; i < std::ssize(tile_factors_); ++i) {
      tile_factors_[i] = powers(i * lanes, 0, width());
    }
  }

  /// The root `base` to the powers from `first` on, as far as they are below `end`.
  EMMER_NO_INLINE Row<Real> powers(Index base, Index first, Index end) const {
    return generate_row<V>([&](int i) { return roots_(base * lesser(first + i, end - 1)); });
  }

  Index height() const { return first_.length(); }
  Index width() const { return second_.length(); }
  Index middle_rows() const { return ceil_div(height(), lanes) * width(); }
  Index buffer_rows() const {
    return thread_pitch<Real>(first_bundles_ * height() + Bundles<Real>::spare_rows);
  }

  /// A short transform prefetches the next one, and a long one its own later rows.
  template <class T>
  Index bytes_ahead(Lines<T> const& columns, Lines<T> const& lines, bool prefetch) const {
    if (is_long_) return bytes_to_rows_ahead(columns);
    return prefetch ? lines.across * Index{sizeof(T)} : 0;
  }

  void first_step(Job<Element> const& job, Range share, Row<Real>* rows, Row<Real>* middle) const {
    Lines<Element const> const columns{job.in.data, width() * job.in.along, job.in.along};
    Index const end = lesser(share.end * lanes, width());
    for (Index column = share.begin * lanes; column < end; column += first_bundles_ * lanes) {
      int const count = static_cast<int>(lesser<Index>(first_bundles_ * lanes, end - column));
      Bundles<Real> const bundles{rows, height(), count, height()};
      gather(columns.from(column), bundles, bytes_ahead(columns, job.in, job.prefetch));
      run_passes(first_, rows, bundles.count() * height());
      // The lanes past the last output take the row after a bundle, which must not be stale.
      rows[bundles.count() * height()] = Row<Real>{};
      transpose(bundles, column, job.inverse, middle);
    }
  }

  void second_step(Job<Element> const& job, Range share, Row<Real>* middle) const {
    Lines<Element> const columns{job.out.data, height() * job.out.along, job.out.along};
    Index const end = lesser(share.end * lanes, height());
    for (Index column = share.begin * lanes; column < end; column += second_bundles_ * lanes) {
      int const count = static_cast<int>(lesser<Index>(second_bundles_ * lanes, end - column));
      Bundles<Real> const bundles{middle + column / lanes * width(), width(), count, width()};
      run_passes(second_, bundles.rows, bundles.count() * width());
      scatter(bundles, second_.row_of_output(job.inverse), job.scale, columns.from(column),
              bytes_ahead(columns, job.out, job.prefetch));
    }
  }

  /// Moves the transforms of the columns from `first_column` on, a square tile at a time.
  EMMER_NO_INLINE void transpose(Bundles<Real> const& from, Index first_column, bool inverse,
                                 Row<Real>* middle) const {
    int const* const row_of_output = first_.row_of_output(inverse);
    for (Index k = 0; k < height(); k += lanes) {
      for (Index b = 0; b < from.count(); ++b) {
        Index const column = first_column + b * lanes;
        Index const place = k / lanes * width() + column;
        Row<Real> products[lanes];
        Row<Real> const* const twiddles = is_long_ ? products : &twiddles_[place];
        auto const columns = lesser<Index>(lanes, width() - column);

        if (is_long_) {
          multiply_out(k, column, columns, products);

          backend::prefetch_elements(middle + place, lanes, 2 * width() * Index{sizeof(Row<Real>)});
        }

        transpose_tile(from.rows + b * from.pitch, row_of_output + k, inverse, twiddles, columns,
                       middle + place);
      }
    }
  }

  /// The twiddles of a long transform's tile.
  EMMER_NO_INLINE void multiply_out(Index k, Index column, Index columns,
                                    Row<Real>* twiddles) const {
    Element factors[lanes];
    store_row(factors, tile_factors_[k / lanes] * roots_(k * column));
    for (Index i = 0; i < columns; ++i) twiddles[i] = twiddles_[column + i] * factors[i];
  }

  EMMER_NO_INLINE static void transpose_tile(Row<Real> const* rows, int const* row_of, bool inverse,
                                             Row<Real> const* twiddles, Index columns,
                                             Row<Real>* out) {
    // Exchanging real and imaginary parts before and after conjugates the twiddles, at no cost.
    int const re = inverse ? 1 : 0;
    int const im = 1 - re;
    V parts[2][lanes];
    EMMER_UNROLL
    for (int part = 0; part < 2; ++part) {
      V const* const vectors = reinterpret_cast<V const*>(rows) + (part == 0 ? re : im);
      EMMER_UNROLL
      for (int lane = 0; lane < lanes; ++lane) {
        parts[part][lane] = vectors[2 * Index{row_of[simd::pair_in_lane<V>(lane)]}];
      }
      simd::unzip(parts[part]);
    }
    EMMER_UNROLL
    for (int lane = 0; lane < lanes; ++lane) {
      int const column = simd::pair_in_lane<V>(lane);
      if (column >= columns) continue;
      Row<Real> const row = Row<Real>{parts[0][lane], parts[1][lane]} * twiddles[column];

      reinterpret_cast<V*>(out + column)[re] = row.re;
      reinterpret_cast<V*>(out + column)[im] = row.im;
    }
  }

  RowPlan<Real> first_;
  RowPlan<Real> second_;
  Roots<Real> roots_;

  /// A long transform keeps the twiddles of its first bundle only, and multiplies the others out.
  bool is_long_;
  int first_bundles_;
  int second_bundles_;
  std::vector<Row<Real>> twiddles_;  // For each row of the middle buffer.
  std::vector<Row<Real>> tile_factors_;
};

}  // namespace emmer::detail::inline EMMER_ISA::fourier::cpu
