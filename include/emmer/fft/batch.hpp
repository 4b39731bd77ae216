#pragma once

#include <Kokkos_Core.hpp>
#include <array>

#include "emmer/backend/instruction_set.hpp"
#include "emmer/backend/memory.hpp"
#include "emmer/core/complex.hpp"
#include "emmer/core/integer.hpp"

namespace emmer::detail::inline EMMER_ISA::fourier {

inline constexpr int max_rank = 4;
inline constexpr int batch_axes = max_rank - 1;

/// One axis of the input and the output. Strides count each one's own elements.
struct Dimension {
  Index extent = 1;
  Index in_stride = 0;
  Index out_stride = 0;
  Index filter_stride = 0;  ///< Of a convolution's filters.
};

using Shape = std::array<Dimension, max_rank>;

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
  Dimension outer[max_rank - 2];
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

/// The other axes are taken in order of stride, and joined where one continues another.
template <class Real, class In, class Out>
Batch<Real, In, Out> batch_along(int axis, Shape shape, In const* in, Out* out, Real scale) {
  Dimension const along = shape[axis];
  shape[axis] = {};
  Shape joined{};
  int count = 0;
  for (int taken = 0; taken < max_rank; ++taken) {
    Dimension* next = nullptr;
    for (Dimension& other : shape) {
      if (other.extent > 1 && (next == nullptr || other.out_stride < next->out_stride))
        next = &other;
    }
    if (next == nullptr) break;
    Dimension& last = joined[greater(count - 1, 0)];
    if (count > 0 && next->in_stride == last.extent * last.in_stride &&
        next->out_stride == last.extent * last.out_stride &&
        next->filter_stride == last.extent * last.filter_stride) {
      last.extent *= next->extent;
    } else {
      joined[count++] = *next;
    }
    *next = {};
  }
  if (count == 0) joined[0] = {1, along.extent * along.in_stride, along.extent * along.out_stride};
  return {in, out, along, joined[0], {joined[1], joined[2]}, scale};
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
