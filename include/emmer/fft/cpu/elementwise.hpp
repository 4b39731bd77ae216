#pragma once

// The steps around a transform that treat each element alone.

#include <algorithm>
#include <cstring>

#include "emmer/backend/compiler.hpp"
#include "emmer/fft/cpu/gather.hpp"
#include "emmer/fft/cpu/host_executor.hpp"
#include "emmer/fft/cpu/rows.hpp"

namespace emmer::detail::inline EMMER_ISA::fourier::cpu {

/// The elements of a line that are copied at once, and the unit of the threads' shares.
inline constexpr int piece_length = 64;

/// Runs task(begin, end) on each thread's share of the elements.
template <class Task>
void share_elements(HostExecutor const& executor, char const* label, Index length,
                    Task const& task) {
  executor.share(label, ceil_div(length, piece_length), [&](Range pieces, Index /*thread*/) {
    task(pieces.begin * piece_length, lesser(pieces.end * piece_length, length));
  });
}

/// Lines that are not contiguous are transposed through rows, if they fill enough lanes.
template <class T>
EMMER_NO_INLINE void copy_elements(Lines<T const> const& in, Lines<T> const& out, int count,
                                   Index length) {
  using Real = RealOf<T>;
  constexpr int lanes = simd::native_lanes<Real>;

  if (in.along == 1 && out.along == 1) {
    for (int line = 0; line < count; ++line) std::copy_n(in.at(line), length, out.at(line));
    return;
  }
  for (Index n = 0; n < length; n += piece_length) {
    auto const piece = lesser<Index>(piece_length, length - n);
    int line = 0;
    for (; 4 * (count - line) > lanes; line += lanes) {
      Row<Real> rows[piece_length + Bundles<Real>::spare_rows];
      Bundles<Real> const bundle{rows, 0, lesser(lanes, count - line), piece};
      gather(in.from(line, n), bundle, in.along == 1 ? 0 : bytes_to_rows_ahead(in));
      scatter(bundle, rows_in_order<Real, piece_length>.data(), Real{1}, out.from(line, n),
              out.along == 1 ? 0 : bytes_to_rows_ahead(out));
    }
    for (; line < count; ++line) {
      for (Index i = n; i < n + piece; ++i) *out.at(line, i) = *in.at(line, i);
    }
  }
}

/// Copies `length` elements of each line. Contiguous output can be padded with zeros.
template <class T>
void copy_lines(HostExecutor const& executor, Lines<T const> const& in, Lines<T> const& out,
                int count, Index length, Index padded_length = 0) {
  Index const total = greater(length, padded_length);
  share_elements(executor, "emmer::fft::copy", total, [&](Index begin, Index end) {
    Index const zeros = clamped(length, begin, end);
    if (begin < zeros) copy_elements(in.from(0, begin), out.from(0, begin), count, zeros - begin);
    for (int line = 0; line < count && zeros < end; ++line) {
      std::memset(static_cast<void*>(out.at(line, zeros)), 0, (end - zeros) * sizeof(T));
    }
  });
}

/// Contiguous lines to multiply by. Their real and imaginary parts each have a weight, for scaling
/// and conjugating.
template <class Real>
struct Factors {
  Lines<Complex<Real> const> lines;
  Real re_weight;
  Real im_weight;
};

template <class Real>
EMMER_NO_INLINE void multiply_elements(Complex<Real> const* in, Complex<Real> const* factors,
                                       Real re_weight, Real im_weight, Complex<Real>* out,
                                       Index length) {
  constexpr int lanes = simd::native_lanes<Real>;
  auto const weighted = [&](Row<Real> const& row) EMMER_INLINE_LAMBDA {
    return Row<Real>{row.re * re_weight, row.im * im_weight};
  };
  Index n = 0;
  for (; n + lanes <= length; n += lanes) {
    store_row(out + n, load_row(in + n) * weighted(load_row(factors + n)));
  }
  if (n < length) {
    PartialRow<Real> const rest(static_cast<int>(length - n));
    rest.store(out + n, rest.load(in + n) * weighted(rest.load(factors + n)));
  }
}

/// The products of `length` elements of contiguous lines, padded with zeros. `out` may be `in`.
template <class Real>
void multiply_lines(HostExecutor const& executor, Lines<Complex<Real> const> const& in,
                    Factors<Real> const& factors, Lines<Complex<Real>> const& out, int count,
                    Index length, Index padded_length = 0) {
  Index const total = greater(length, padded_length);
  share_elements(executor, "emmer::fft::multiply", total, [&](Index begin, Index end) {
    Index const zeros = clamped(length, begin, end);
    for (int line = 0; line < count; ++line) {
      if (begin < zeros) {
        multiply_elements(in.at(line, begin), factors.lines.at(line, begin), factors.re_weight,
                          factors.im_weight, out.at(line, begin), zeros - begin);
      }
      if (zeros < end) {
        std::memset(static_cast<void*>(out.at(line, zeros)), 0,
                    (end - zeros) * sizeof(Complex<Real>));
      }
    }
  });
}

}  // namespace emmer::detail::inline EMMER_ISA::fourier::cpu
