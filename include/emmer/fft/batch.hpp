#pragma once

#include <Kokkos_Core.hpp>
#include <array>

#include "emmer/backend/instruction_set.hpp"
#include "emmer/backend/memory.hpp"
#include "emmer/core/complex.hpp"
#include "emmer/core/integer.hpp"
#include "emmer/fft/line_set.hpp"

namespace emmer::detail::inline EMMER_ISA::fourier {

/// The most dimensions that a Batch has, once those that continue each other are joined.
inline constexpr int batch_axes = 3;

/// The transforms along one axis. They form rows of `across.extent` evenly spaced neighbours, and
/// kernels take groups of neighbours from one row.
///
/// Where `In` or `Out` is real, `along.extent` is the length of that side.
template <class Real, class In = Complex<Real>, class Out = Complex<Real>>
struct Batch {
  In const* in;
  Out* out;
  Dimension along;
  Dimension across;
  Dimension outer[batch_axes - 1];
  Real scale;

  KOKKOS_FUNCTION Index rows() const { return outer[0].extent * outer[1].extent; }

  /// Whether neighbouring transforms lie closer together than the elements of one.
  bool is_interleaved() const { return across.extent > 1 && across.out_stride < along.out_stride; }

  struct Group {
    In const* in;
    Out* out;
    int count;
    Index filter_offset;
  };

  Index groups(int size) const { return rows() * ceil_div(across.extent, size); }

  KOKKOS_FORCEINLINE_FUNCTION Group group(Index number, int size) const {
    Group found{in, out, 0, 0};
    if (rows() > 1) {  // Most batches are one row, and divisions are slow on a GPU.
      Index const groups_a_row = ceil_div(across.extent, size);
      Index const row = number / groups_a_row;
      Index const inner = row % outer[0].extent;
      number -= row * groups_a_row;
      found.in += inner * outer[0].in_stride + row / outer[0].extent * outer[1].in_stride;
      found.out += inner * outer[0].out_stride + row / outer[0].extent * outer[1].out_stride;
      found.filter_offset =
          inner * outer[0].filter_stride + row / outer[0].extent * outer[1].filter_stride;
    }
    Index const first = number * size;
    found.in += first * across.in_stride;
    found.out += first * across.out_stride;
    found.filter_offset += first * across.filter_stride;
    found.count = static_cast<int>(lesser<Index>(across.extent - first, size));
    return found;
  }
};

/// Of the first `batch_axes` dimensions of `lines`.
template <class Real, class In, class Out>
Batch<Real, In, Out> batch_of(Dimension const& along, LineSet const& lines, In const* in, Out* out,
                              Real scale) {
  auto const& joined = lines.dimensions;
  Dimension const single{1, along.extent * along.in_stride, along.extent * along.out_stride};
  return {in, out, along, lines.rank == 0 ? single : joined[0], {joined[1], joined[2]}, scale};
}

template <class Real, class In, class Out>
std::array<Dimension, batch_axes> dimensions_of(Batch<Real, In, Out> const& batch) {
  return {batch.across, batch.outer[0], batch.outer[1]};
}

/// Whether each of the batch's real lines starts on a word of two samples.
template <class Real, class In, class Out>
bool has_aligned_pairs(Batch<Real, In, Out> const& batch) {
  void const* const samples = is_complex<In> ? static_cast<void const*>(batch.out) : batch.in;
  bool aligned = backend::is_aligned(samples, sizeof(Complex<Real>));
  for (Dimension const& axis : dimensions_of(batch))
    aligned &= axis.extent == 1 || (is_complex<In> ? axis.out_stride : axis.in_stride) % 2 == 0;
  return aligned;
}

/// Convolutions along one axis, of signals of length `batch.along.extent`. Output k is element
/// `first + k` of the full convolution, or of the circular one. `batch.out` may be `batch.in`.
template <class Scalar>
struct Convolutions {
  Batch<RealOf<Scalar>, Scalar, Scalar> batch;
  Scalar const* filter;
  Index filter_length;
  bool circular;
  Index first;
  Index count;
  /// The dimensions that the batch has no room for. It is repeated at each of their offsets.
  LineSet repeats = {};

  Convolutions repeated(Index repeat) const {
    LineOffsets const offsets = repeats.offsets_of(repeat);
    Convolutions moved = *this;
    moved.batch.in += offsets.in;
    moved.batch.out += offsets.out;
    moved.filter += offsets.filter;
    return moved;
  }

  bool shares_filter() const {
    return batch.across.filter_stride == 0 && batch.outer[0].filter_stride == 0 &&
           batch.outer[1].filter_stride == 0;
  }

  /// A circular convolution of this length or more, of the padded signal and filter, has the wanted
  /// elements of the full one unharmed by wrapping.
  Index least_padded_length() const {
    Index const full = batch.along.extent + filter_length - 1;
    return greater(greater(first + count, full - first),
                   greater(batch.along.extent, filter_length));
  }
};

}  // namespace emmer::detail::inline EMMER_ISA::fourier
