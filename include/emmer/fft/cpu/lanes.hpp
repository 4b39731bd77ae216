#pragma once

// One transform a vector lane, for those that are strided or too short to split.

#include "emmer/arch/compiler.hpp"
#include "emmer/arch/memory.hpp"
#include "emmer/arch/transpose.hpp"
#include "emmer/fft/batch.hpp"
#include "emmer/fft/cpu/passes.hpp"

namespace emmer::detail::fourier::cpu {

/// A bundle is as many neighbouring transforms as a vector has lanes; lane i holds its transform
/// arch::pair_in_lane(i). The buffer holds a group's bundles one after another.
template <class V>
class LaneTransforms {
  using Real = arch::LaneOf<V>;
  using Element = Complex<Real>;
  static constexpr int lanes = arch::lanes_of<V>;

 public:
  explicit LaneTransforms(int length) : plan_(length) {}

  /// Enough bundles to hide the cost of starting a pass, and, across an interleaved batch, to use
  /// several cache lines of each page that is touched.
  int bundles(Batch<Real> const& batch) const {
    constexpr int row_bytes = sizeof(Complex<V>);
    int const filling_8_kib = 8192 / row_bytes / plan_.length;
    int const interleaved = lesser(512 / row_bytes, (256 << 10) / row_bytes / plan_.length);
    return greater(greater(filling_8_kib, batch.is_interleaved() ? interleaved : 1), 1);
  }

  template <bool Inverse>
  void run(Batch<Real> const& batch, typename Batch<Real>::Group const& group,
           Complex<V>* rows) const {
    gather<Inverse>({group.in, batch.along.in_stride, batch.across.in_stride}, group.count, rows);
    finish_passes(rows, static_cast<int>(ceil_div(group.count, lanes)) * plan_.length, plan_.length,
                  plan_.twiddles.data());
    scatter<Inverse>({group.out, batch.along.out_stride, batch.across.out_stride}, group.count,
                     rows, batch.scale);
  }

 private:
  template <class T>
  struct Grid {
    T* data;
    Index along;
    Index across;
    T* at(Index transform, Index element) const {
      return data + transform * across + element * along;
    }
  };

  /// The elements of one transform that a vector holds, before the transpose.
  static constexpr int pairs = lanes / 2;

  /// How many of the bundles can be moved by whole vectors.
  template <class T>
  int whole_bundles(Grid<T> const& grid, int count) const {
    bool const transposable = grid.along == 1 && pairs > 0 && plan_.length >= pairs;
    return grid.across == 1 || transposable ? count / lanes : 0;
  }

  template <bool Inverse>
  EMMER_NO_INLINE void gather(Grid<Element const> const in, int count, Complex<V>* rows) const {
    Index const length = plan_.length;
    Index const whole = whole_bundles(in, count);
    if (in.across == 1) {
      for (Index n = 0; n < length; ++n) {
        for (Index b = 0; b < whole; ++b) {
          arch::prefetch(in.at(b * lanes, n), rows_ahead * in.along * Index{sizeof(Element)});
          rows[b * length + n] = load_row<Inverse, V>(in.at(b * lanes, n));
        }
      }
    } else if constexpr (pairs > 0) {
      for (Index b = 0; b < whole; ++b) {
        for (Index n = 0; n < length; n += pairs) {
          V parts[lanes];
          EMMER_UNROLL
          for (int lane = 0; lane < lanes; ++lane) {
            parts[lane] =
                arch::load<V>(in.data + (b * lanes + arch::pair_in_lane<V>(lane)) * in.across + n);
          }
          arch::unzip(parts);
          EMMER_UNROLL
          for (int i = 0; i < pairs; ++i) {
            rows[b * length + n + i] = oriented<Inverse>(parts[2 * i], parts[2 * i + 1]);
          }
        }
      }
    }
    for (Index b = whole; b * lanes < count; ++b) {
      for (Index n = 0; n < length; ++n) {
        Element elements[lanes] = {};
        for (Index i = 0; i < lesser<Index>(lanes, count - b * lanes); ++i) {
          elements[i] = *in.at(b * lanes + i, n);
        }
        rows[b * length + n] = load_row<Inverse, V>(elements);
      }
    }
  }

  template <bool Inverse>
  EMMER_NO_INLINE void scatter(Grid<Element> const out, int count, Complex<V> const* rows,
                               Real scale) const {
    Index const length = plan_.length;
    Index const whole = whole_bundles(out, count);
    auto const output = [=, row_of_output = plan_.row_of_output.data()](Index b, Index k) {
      return rows[b * length + row_of_output[k]] * scale;
    };
    if (out.across == 1) {
      for (Index k = 0; k < length; ++k) {
        for (Index b = 0; b < whole; ++b) {
          arch::prefetch(out.at(b * lanes, k), rows_ahead * out.along * Index{sizeof(Element)});
          store_row<Inverse>(out.at(b * lanes, k), output(b, k));
        }
      }
    } else if constexpr (pairs > 0) {
      for (Index b = 0; b < whole; ++b) {
        for (Index k = 0; k < length; k += pairs) {
          V parts[lanes];
          EMMER_UNROLL
          for (int i = 0; i < pairs; ++i) {
            Complex<V> const row = output(b, k + i);
            parts[2 * i] = Inverse ? row.im : row.re;
            parts[2 * i + 1] = Inverse ? row.re : row.im;
          }
          arch::unzip(parts);
          EMMER_UNROLL
          for (int lane = 0; lane < lanes; ++lane) {
            arch::store(out.data + (b * lanes + arch::pair_in_lane<V>(lane)) * out.across + k,
                        parts[lane]);
          }
        }
      }
    }
    for (Index b = whole; b * lanes < count; ++b) {
      for (Index k = 0; k < length; ++k) {
        Element elements[lanes];
        store_row<Inverse>(elements, output(b, k));
        for (Index i = 0; i < lesser<Index>(lanes, count - b * lanes); ++i) {
          *out.at(b * lanes + i, k) = elements[i];
        }
      }
    }
  }

  /// Hardware prefetchers do not follow strides of a page or more.
  static constexpr int rows_ahead = 4;

  RowPlan<Real> plan_;
};

}  // namespace emmer::detail::fourier::cpu
