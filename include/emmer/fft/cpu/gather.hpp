#pragma once

// Between lines in memory and bundles of rows. A bundle is as many neighbouring lines as a vector
// has lanes; lane i holds its line simd::pair_in_lane(i). Real elements fill the rows two by two.
//
// Structs come by reference and are copied, so that no store can seem to change them. Passing them
// by value takes wide loads of narrow stores, which wait for all stores before them.

#include <array>
#include <numeric>
#include <type_traits>

#include "emmer/backend/compiler.hpp"
#include "emmer/backend/prefetch.hpp"
#include "emmer/backend/simd/partial.hpp"
#include "emmer/backend/simd/transpose.hpp"
#include "emmer/fft/cpu/rows.hpp"

namespace emmer::detail::inline EMMER_ISA::fourier::cpu {

template <class Real>
struct Bundles {
  Row<Real>* rows;
  Index pitch;  ///< From one bundle to the next.
  int lines;
  Index length;  ///< The elements of each line.

  Index count() const { return ceil_div(lines, simd::native_lanes<Real>); }

  /// Gathering may overwrite this many rows after the last.
  static constexpr Index spare_rows = simd::native_lanes<Real> / 2 + 1;
};

/// Enough bundles to hide the cost of starting a pass. Where lines are interleaved, enough to use
/// several cache lines of each page that is touched, as far as the L2 cache has room.
template <class Real>
int bundles_at_once(Index length, bool interleaved) {
  constexpr Index row_bytes = sizeof(Row<Real>);
  Index const filling_8_kib = 8192 / row_bytes / length;
  Index const wide = lesser(512 / row_bytes, (256 << 10) / row_bytes / length);
  return static_cast<int>(greater<Index>(greater(filling_8_kib, interleaved ? wide : 1), 1));
}

/// Hardware prefetchers do not follow strides of a page or more.
template <class T>
Index bytes_to_rows_ahead(Lines<T> const& lines) {
  return 8 * lines.along * Index{sizeof(T)};
}

/// Where each lane's line starts. Lanes beyond the last line repeat it.
template <class V>
EMMER_HOST_INLINE void find_lines(Index (&starts)[simd::lanes_of<V>], int first, int lines,
                                  Index across) {
  EMMER_UNROLL
  for (int lane = 0; lane < simd::lanes_of<V>; ++lane) {
    starts[lane] = lesser(first + simd::pair_in_lane<V>(lane), lines - 1) * across;
  }
}

/// For contiguous lines of `length` reals.
template <class Real>
EMMER_NO_INLINE void gather_transposed(Real const* in, Index across, Bundles<Real> const& given,
                                       Index length, Index bytes_ahead) {
  Bundles<Real> const to{given.rows, given.pitch, given.lines, length};
  using V = simd::Vector<Real>;
  constexpr int lanes = simd::lanes_of<V>;
  simd::FirstLanes<Real> const rest(static_cast<int>(to.length % lanes));
  for (int b = 0; b < to.count(); ++b) {
    Index starts[lanes];
    find_lines<V>(starts, b * lanes, to.lines, across);
    V* const vectors = reinterpret_cast<V*>(to.rows + b * to.pitch);
    for (Index n = 0; n < to.length; n += lanes) {
      if (bytes_ahead != 0) {
        backend::prefetch_elements(in + (b * across + n) * lanes, lanes * lanes, bytes_ahead);
      }
      V parts[lanes];
      if (n + lanes <= to.length) {
        EMMER_UNROLL
        for (int lane = 0; lane < lanes; ++lane) parts[lane] = simd::load<V>(in + n + starts[lane]);
      } else {
        EMMER_UNROLL
        for (int lane = 0; lane < lanes; ++lane) parts[lane] = rest.load(in + n + starts[lane]);
      }
      simd::unzip(parts);
      EMMER_UNROLL
      for (int i = 0; i < lanes; ++i) vectors[n + i] = parts[i];
    }
  }
}

template <class Real>
EMMER_NO_INLINE void scatter_transposed(Bundles<Real> const& given, Index length, int const* row_of,
                                        Real scale, Real* out, Index across, Index bytes_ahead) {
  Bundles<Real> const from{given.rows, given.pitch, given.lines, length};
  using V = simd::Vector<Real>;
  constexpr int lanes = simd::lanes_of<V>;
  simd::FirstLanes<Real> const rest(static_cast<int>(from.length % lanes));
  for (int b = 0; b < from.count(); ++b) {
    Index starts[lanes];
    find_lines<V>(starts, b * lanes, from.lines, across);
    Row<Real> const* const rows = from.rows + b * from.pitch;
    for (Index n = 0; n < from.length; n += lanes) {
      if (bytes_ahead != 0) {
        backend::prefetch_elements(out + (b * across + n) * lanes, lanes * lanes, bytes_ahead);
      }
      V parts[lanes];
      EMMER_UNROLL
      for (int i = 0; i < lanes; ++i) {
        Row<Real> const& row = rows[row_of[n / 2 + i / 2]];
        parts[i] = (lanes == 1 ? n : i) % 2 == 0 ? row.re : row.im;
      }
      simd::unzip(parts);
      // Backwards, so that the last line overwrites what the lanes beyond it leave in its place.
      if (n + lanes <= from.length) {
        EMMER_UNROLL
        for (int line = lanes - 1; line >= 0; --line) {
          int const lane = RowOrder<V, true>::source(line);
          simd::store(out + n + starts[lane], parts[lane] * scale);
        }
      } else {
        // What lies past a line's end may be stale, and scaling it could raise an exception.
        auto const is_real = simd::generate<V>([](int lane) { return static_cast<Real>(lane); }) <
                             static_cast<Real>(from.length - n);
        EMMER_UNROLL
        for (int line = lanes - 1; line >= 0; --line) {
          int const lane = RowOrder<V, true>::source(line);
          rest.store(out + n + starts[lane], simd::where(is_real, parts[lane]) * scale);
        }
      }
    }
  }
}

/// One element of each line of a bundle.
template <class T>
using Slice = std::conditional_t<is_complex<T>, Row<RealOf<T>>, simd::Vector<RealOf<T>>>;

/// Prefetches what lies `bytes_ahead` of each element, unless that is 0.
template <class T, class Real>
EMMER_NO_INLINE void gather(Lines<T const> const& lines, Bundles<Real> const& given,
                            Index bytes_ahead) {
  Lines<T const> const in = lines;
  Bundles<Real> const to = given;
  constexpr int lanes = simd::native_lanes<Real>;
  constexpr int reals = reals_in<T>;
  auto const slice = [&](Index b, Index n) -> Slice<T>& {
    return reinterpret_cast<Slice<T>*>(to.rows + b * to.pitch)[n];
  };
  if (in.across == 1) {
    Index const whole = to.lines / lanes;
    PartialRow<Real> const rest(to.lines % lanes);
    for (Index n = 0; n < to.length; ++n) {
      for (Index b = 0; b < whole; ++b) {
        T const* const elements = in.data + n * in.along + b * lanes;
        if (bytes_ahead != 0) backend::prefetch_elements(elements, lanes, bytes_ahead);
        slice(b, n) = load_row(elements);
      }
      if (bytes_ahead != 0) backend::prefetch(in.at(to.lines - 1, n), bytes_ahead);
      if (whole * lanes < to.lines) slice(whole, n) = rest.load(in.at(whole * lanes, n));
    }
  } else if (in.along == 1) {
    gather_transposed<Real>(reinterpret_cast<Real const*>(in.data), reals * in.across, given,
                            reals * to.length, bytes_ahead);
  } else {
    for (int b = 0; b < to.count(); ++b) {
      Index starts[lanes];
      find_lines<simd::Vector<Real>>(starts, b * lanes, to.lines, reals * in.across);
      for (Index n = 0; n < reals * to.length; ++n) {
        Real const* const first = reinterpret_cast<Real const*>(in.at(0, n / reals)) + n % reals;
        reinterpret_cast<simd::Vector<Real>*>(to.rows + b * to.pitch)[n] =
            simd::generate<simd::Vector<Real>>([&](int lane) { return first[starts[lane]]; });
      }
    }
  }
}

/// The `row_of` that leaves up to `Length` elements in order. A vector's worth more may be read.
template <class Real, int Length>
inline constexpr auto rows_in_order = [] {
  std::array<int, Length + simd::native_lanes<Real>> rows{};
  std::iota(rows.begin(), rows.end(), 0);
  return rows;
}();

/// Takes a bundle's rows in the order row_of[0], row_of[1] and so on.
template <class T, class Real>
EMMER_NO_INLINE void scatter(Bundles<Real> const& given, int const* row_of, Real scale,
                             Lines<T> const& lines, Index bytes_ahead) {
  Bundles<Real> const from = given;
  Lines<T> const out = lines;
  constexpr int lanes = simd::native_lanes<Real>;
  constexpr int reals = reals_in<T>;
  auto const slice = [&](Index b, Index n) EMMER_INLINE_LAMBDA {
    if constexpr (is_complex<T>) {
      return from.rows[b * from.pitch + row_of[n]] * scale;
    } else {
      Row<Real> const& row = from.rows[b * from.pitch + row_of[n / 2]];
      return (n % 2 == 0 ? row.re : row.im) * scale;
    }
  };
  if (out.across == 1) {
    Index const whole = from.lines / lanes;
    PartialRow<Real> const rest(from.lines % lanes);
    for (Index n = 0; n < from.length; ++n) {
      for (Index b = 0; b < whole; ++b) {
        T* const elements = out.data + n * out.along + b * lanes;
        if (bytes_ahead != 0) backend::prefetch_elements(elements, lanes, bytes_ahead);
        store_row(elements, slice(b, n));
      }
      if (bytes_ahead != 0) backend::prefetch(out.at(from.lines - 1, n), bytes_ahead);
      if (whole * lanes < from.lines) rest.store(out.at(whole * lanes, n), slice(whole, n));
    }
  } else if (out.along == 1) {
    scatter_transposed<Real>(given, reals * from.length, row_of, scale,
                             reinterpret_cast<Real*>(out.data), reals * out.across, bytes_ahead);
  } else {
    for (int b = 0; b < from.count(); ++b) {
      int const filled = lesser(lanes, from.lines - b * lanes);
      for (Index n = 0; n < from.length; ++n) {
        T elements[lanes];
        store_row(elements, slice(b, n));
        for (int i = 0; i < filled; ++i) *out.at(b * lanes + i, n) = elements[i];
      }
    }
  }
}

}  // namespace emmer::detail::inline EMMER_ISA::fourier::cpu
