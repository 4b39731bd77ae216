#pragma once

// What one launch does: it reads many transforms that fit in scratch, and writes them once.
//
// A longer transform is a grid whose columns a pass transforms. Element e of column c then has the
// position e * columns + c in the whole. Otherwise there is one column, and the position is e.

#include <Kokkos_Core.hpp>
#include <array>
#include <cstdint>

#include "emmer/core/complex.hpp"
#include "emmer/core/integer.hpp"
#include "emmer/fft/batch.hpp"
#include "emmer/fft/gpu/load_store.hpp"
#include "emmer/fft/math/butterfly.hpp"
#include "emmer/fft/root_table.hpp"

namespace emmer::detail::inline EMMER_ISA::fourier::gpu {

/// A position, as an element and a column.
struct Bound {
  int element = 0;
  int column = 0;

  static Bound in_grid(Index position, Index columns, Index length) {
    position = lesser(position, columns * length);
    return {static_cast<int>(position / columns), static_cast<int>(position % columns)};
  }

  /// How many elements of a column lie before it.
  KOKKOS_FORCEINLINE_FUNCTION int elements_of(int other_column) const {
    return element + (other_column < column ? 1 : 0);
  }
};

/// The positions that exist in memory. The others read as zero, and are not written.
struct Window {
  Range positions = {0, 0};
  Bound begin = {};  ///< The launch fills these in.
  Bound end = {};

  KOKKOS_FORCEINLINE_FUNCTION bool has(int element, int column) const {
    return element >= begin.elements_of(column) && element < end.elements_of(column);
  }
};

/// A pass's first line, and which positions of each line have a real and an imaginary part. The
/// launch finds out whether elements are whole.
template <class T>
struct Operand : Line<T> {
  Window re;
  Window im;
};

/// Where one transform lies, or how far it is from its neighbour.
struct Offsets {
  Index in = 0;
  Index out = 0;
  Index filter = 0;
  int column = 0;

  KOKKOS_FORCEINLINE_FUNCTION Offsets moved(std::uint32_t count, Offsets const& stride) const {
    return {in + count * stride.in, out + count * stride.out, filter + count * stride.filter,
            column + static_cast<int>(count) * stride.column};
  }
};

/// One index of the transforms of a pass: an axis of the batch, or a digit of the position.
struct Axis {
  Index extent = 1;
  Offsets stride;
};

inline constexpr int max_passes = 4;
inline constexpr int max_axes = batch_axes + max_passes - 1;

/// A real signal of even length is transformed as `pairs` complex elements, and the two spectra are
/// turned into each other with the roots of that length.
template <class Real>
struct RealPairs {
  Index pairs = 0;
  RootTable<Real> roots = {};
  Real scale = 1;  ///< Of the result, where it costs nothing.
};

/// What happens to elements once read, in this order.
template <class Real>
struct Prologue {
  bool conjugate = false;
  /// If not 0, the input is half of a real signal's spectrum. Element 0 then loses its imaginary
  /// part, and is multiplied by this.
  Real first_weight = 0;
  RealPairs<Real> preprocess = {};
  Index position_step = 0;  ///< For `preprocess`: the reals between neighbouring positions.
  AlignedComplex<Real> const* chirp = nullptr;
};

/// What happens to elements before they are written, in this order.
template <class Real>
struct Epilogue {
  AlignedComplex<Real> const* chirp = nullptr;  ///< Its conjugate is the factor.
  Real scale = 1;
  bool conjugate = false;
  RealPairs<Real> postprocess = {};
  bool to_pair_filter =
      false;  ///< Whether `postprocess` gives that, and not the signal's spectrum.
};

/// With a filter, a pass transforms, multiplies, conjugates, and transforms again.
template <class Real>
struct Filter {
  AlignedComplex<Real> const* spectrum = nullptr;
  Index step = 0;
  /// If not 0, the signal is real and read as so many pairs. The spectrum then has a factor for
  /// each element, and after those one for the conjugate of each one's mirror image.
  Index pairs = 0;
};

template <class Real>
struct StockhamPass {
  Operand<Real const> in;
  Operand<Real> out;
  Axis axes[max_axes] = {};
  Prologue<Real> prologue = {};
  Epilogue<Real> epilogue = {};
  Filter<Real> filter = {};
  int columns = 1;
  /// Where a pass continues a transform, element e of column c is first multiplied by root
  /// e * c * twiddle_unit.
  RootTable<Real> twiddles = {};
  int twiddle_unit = 0;
  /// A pass that goes the other way than the one before starts on data that is still in the cache.
  bool backwards = false;
  /// For a RealPairs, the launch fills in what a register's root is that of a thread's first
  /// register times.
  Complex<Real> register_roots[max_radix] = {};
};

template <class T>
Operand<T> complex_operand(T* data, Index stride, Range positions) {
  return {Line<T>::of_complex(data, stride), {positions}, {positions}};
}

template <class T>
Operand<T> real_operand(T* data, Index stride, Range positions) {
  return {{data, stride, 0}, {positions}, {}};
}

template <class T>
Operand<T> pair_operand(T* data, Index stride, Range samples) {
  return {Line<T>::of_pairs(data, stride),
          {{ceil_div(samples.begin, 2), ceil_div(samples.end, 2)}},
          {{samples.begin / 2, samples.end / 2}}};
}

template <class Real, class In, class Out>
StockhamPass<Real> pass_over(Batch<Real, In, Out> const& batch, Operand<Real const> in,
                             Operand<Real> out) {
  StockhamPass<Real> pass{in, out};
  pass.epilogue.scale = batch.scale;
  Axis* axis = pass.axes;
  for (Dimension const& dimension : dimensions_of(batch)) {
    *axis++ = {dimension.extent,
               {dimension.in_stride * reals_in<In>, dimension.out_stride * reals_in<Out>}};
  }
  return pass;
}

}  // namespace emmer::detail::inline EMMER_ISA::fourier::gpu
