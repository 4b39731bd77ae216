#pragma once

#include <Kokkos_Core.hpp>
#include <array>

#include "emmer/core/complex.hpp"
#include "emmer/core/integer.hpp"

namespace emmer::detail::fourier {

inline constexpr int max_rank = 4;
inline constexpr int max_length_bits = 12;

/// One axis of the input and the output. Strides count complex elements.
struct Dimension {
  Index extent = 1;
  Index in_stride = 0;
  Index out_stride = 0;
};

using Shape = std::array<Dimension, max_rank>;

/// The transforms along one axis. They form rows of `across.extent` evenly spaced neighbours, and
/// kernels take groups of neighbours from one row.
template <class Real>
struct Batch {
  Complex<Real> const* in;
  Complex<Real>* out;
  Dimension along;
  Dimension across;
  Dimension outer[max_rank - 2];
  Real scale;
  bool prefetch = false;  ///< For CPU kernels.

  KOKKOS_FUNCTION Index rows() const { return outer[0].extent * outer[1].extent; }

  /// Whether neighbouring transforms lie closer together than the elements of one.
  bool is_interleaved() const { return across.extent > 1 && across.out_stride < along.out_stride; }

  struct Group {
    Complex<Real> const* in;
    Complex<Real>* out;
    int count;
  };

  Index groups(int size) const { return rows() * ceil_div(across.extent, size); }

  KOKKOS_FORCEINLINE_FUNCTION Group group(Index number, int size) const {
    Group found{in, out, 0};
    if (rows() > 1) {  // Most batches are one row, and divisions are slow on a GPU.
      Index const groups_a_row = ceil_div(across.extent, size);
      Index const row = number / groups_a_row;
      Index const inner = row % outer[0].extent;
      number -= row * groups_a_row;
      found.in += inner * outer[0].in_stride + row / outer[0].extent * outer[1].in_stride;
      found.out += inner * outer[0].out_stride + row / outer[0].extent * outer[1].out_stride;
    }
    Index const first = number * size;
    found.in += first * across.in_stride;
    found.out += first * across.out_stride;
    found.count = static_cast<int>(lesser<Index>(across.extent - first, size));
    return found;
  }
};

/// The other axes are taken in order of stride, and joined where one continues another.
template <class Real>
Batch<Real> batch_along(int axis, Shape shape, Complex<Real> const* in, Complex<Real>* out,
                        Real scale) {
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
        next->out_stride == last.extent * last.out_stride) {
      last.extent *= next->extent;
    } else {
      joined[count++] = *next;
    }
    *next = {};
  }
  if (count == 0) joined[0] = {1, along.extent * along.in_stride, along.extent * along.out_stride};
  return {in, out, along, joined[0], {joined[1], joined[2]}, scale};
}

}  // namespace emmer::detail::fourier
