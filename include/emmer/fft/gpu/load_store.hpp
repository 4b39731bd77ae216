#pragma once

// The way between memory and a thread's registers, for every kernel family. A kernel says which
// positions of a line its registers hold. Strides, alignment, real pairs, conjugation and scale are
// run-time values that are dealt with here, outside the butterflies.

#include <Kokkos_Core.hpp>
#include <cstdint>
#include <type_traits>

#include "emmer/backend/compiler.hpp"
#include "emmer/backend/memory.hpp"
#include "emmer/core/complex.hpp"
#include "emmer/fft/axis_step.hpp"
#include "emmer/fft/batch.hpp"
#include "emmer/fft/gpu/register_mask.hpp"

namespace emmer::detail::inline EMMER_ISA::fourier::gpu {

/// Register r holds position first + r gap, of the line that starts r line_gap reals further on.
struct Positions {
  Index first;
  Index gap = 0;
  Index line_gap = 0;
};

/// The same with a constant gap. Where elements lie end to end, their addresses then differ by
/// constants, which cost no instructions.
template <int Gap>
struct FixedPositions {
  int first;

  KOKKOS_FORCEINLINE_FUNCTION operator Positions() const { return {first, Gap}; }
};

/// Data that streams past the caches leaves them to a kernel's tables.
enum class Caching : std::uint8_t { keep, stream };

/// One transform's elements in memory. Their parts need not be neighbours: they may be the even and
/// the odd samples of a real signal. Distances count reals.
///
/// Registers that are not in a mask are neither read nor written.
template <class T, Caching Mode = Caching::keep>
struct Line {
  using Real = std::remove_const_t<T>;
  using Element = Complex<Real>;

  T* data;
  Index step;
  Index im_offset;
  bool whole = false;  ///< Whether each element is one aligned word.

  static Line of_complex(T* data, Index stride) { return {data, 2 * stride, 1}; }

  /// Samples 2 p and 2 p + 1 as element p.
  static Line of_pairs(T* data, Index stride) { return {data, 2 * stride, stride}; }

  /// Whether `whole` may be set, if the other lines lie an even number of reals from this one.
  bool has_aligned_words() const {
    return im_offset == 1 && step % 2 == 0 && backend::is_aligned(data, sizeof(Element));
  }

  KOKKOS_FORCEINLINE_FUNCTION Line moved(Index reals) const {
    return {data + reals, step, im_offset, whole};
  }

  /// `at` is Positions or FixedPositions. A kernel that is chosen only for whole elements calls
  /// read_whole itself, which spares it the code for parts.
  template <int Count, class At>
  KOKKOS_FORCEINLINE_FUNCTION void read(At const& at, Element* x) const {
    whole ? read_whole<Count>(at, x) : read_parts<Count>(at, x, all_registers, all_registers);
  }

  template <int Count, class At>
  KOKKOS_FORCEINLINE_FUNCTION void write(At const& at, Element const* x) const {
    whole ? write_whole<Count>(at, x) : write_parts<Count>(at, x, all_registers, all_registers);
  }

  template <int Count>
  KOKKOS_FORCEINLINE_FUNCTION void read_parts(Positions const& at, Element* x, RegisterMask with_re,
                                              RegisterMask with_im) const {
    auto addresses = walk(at);
    for_registers<Count>(with_re, [&](int r, bool exists) {
      T* const address = addresses.next();
      if (exists) x[r].re = load<Real>(address);
      if ((with_im >> r & 1U) != 0) x[r].im = load<Real>(address + im_offset);
    });
  }

  template <int Count>
  KOKKOS_FORCEINLINE_FUNCTION void write_parts(Positions const& at, Element const* x,
                                               RegisterMask with_re, RegisterMask with_im) const {
    auto addresses = walk(at);
    for_registers<Count>(with_re | with_im, [&](int r, bool /*exists*/) {
      T* const address = addresses.next();
      if ((with_re >> r & 1U) != 0) store(address, x[r].re);
      if ((with_im >> r & 1U) != 0) store(address + im_offset, x[r].im);
    });
  }

  template <int Count>
  KOKKOS_FORCEINLINE_FUNCTION void read_whole(Positions const& at, Element* x,
                                              RegisterMask registers = all_registers) const {
    auto addresses = walk(at);
    EMMER_UNROLL
    for (int r = 0; r < Count; ++r) {
      T* const address = addresses.next();
      if ((registers >> r & 1U) != 0) x[r] = load<Element>(address);
    }
  }

  template <int Count>
  KOKKOS_FORCEINLINE_FUNCTION void write_whole(Positions const& at, Element const* x,
                                               RegisterMask registers = all_registers) const {
    auto addresses = walk(at);
    for_registers<Count>(registers, [&](int r, bool exists) {
      T* const address = addresses.next();
      if (exists) store(address, x[r]);
    });
  }

  /// One real at each position, into one part of the registers.
  template <int Count>
  KOKKOS_FORCEINLINE_FUNCTION void read_samples(Positions const& at, Element* x,
                                                Real Element::* part) const {
    auto addresses = walk(at);
    EMMER_UNROLL
    for (int r = 0; r < Count; ++r) x[r].*part = load<Real>(addresses.next());
  }

  /// A single real, or a whole element.
  template <class Value>
  KOKKOS_FORCEINLINE_FUNCTION void write_one(Index position, Value value) const {
    store(data + position * step, value);
  }

  template <int Count, int Gap>
  KOKKOS_FORCEINLINE_FUNCTION void read_whole(FixedPositions<Gap> at, Element* x) const {
    if (step != 2) return read_whole<Count>(Positions(at), x);
    EMMER_UNROLL
    for (int r = 0; r < Count; ++r) x[r] = load<Element>(data + 2 * at.first + 2 * r * Gap);
  }

  template <int Count, int Gap>
  KOKKOS_FORCEINLINE_FUNCTION void write_whole(FixedPositions<Gap> at, Element const* x) const {
    if (step != 2) return write_whole<Count>(Positions(at), x);
    EMMER_UNROLL
    for (int r = 0; r < Count; ++r) store(data + 2 * at.first + 2 * r * Gap, x[r]);
  }

  // For a kernel that has no registers to hold all of a run at once.

  KOKKOS_FORCEINLINE_FUNCTION backend::StridedPointer<T> walk(Positions const& at) const {
    return {data + at.first * step, at.gap * step + at.line_gap};
  }

  template <class Value>
  KOKKOS_FORCEINLINE_FUNCTION static Value load(Real const* address) {
    using Word = backend::Pack<Real, reals_in<Value>>;
    auto const* const value = reinterpret_cast<Value const*>(address);
    return Mode == Caching::stream ? backend::load_once_as<Word>(value)
                                   : backend::load_as<Word>(value);
  }

  template <class Value>
  KOKKOS_FORCEINLINE_FUNCTION static void store(Real* address, Value value) {
    using Word = backend::Pack<Real, reals_in<Value>>;
    auto* const target = reinterpret_cast<Value*>(address);
    Mode == Caching::stream ? backend::store_once_as<Word>(target, value)
                            : backend::store_as<Word>(target, value);
  }
};

/// An inverse is the forward transform between conjugations.
template <class Real, int Registers>
KOKKOS_FORCEINLINE_FUNCTION void conjugate_registers(Complex<Real> (&x)[Registers]) {
  EMMER_UNROLL
  for (int r = 0; r < Registers; ++r) x[r].im = -x[r].im;
}

/// The last that happens to results before they are written.
template <class Real>
struct Scaling {
  Real scale = 1;
  bool conjugates = false;

  KOKKOS_FORCEINLINE_FUNCTION Complex<Real> operator()(Complex<Real> x) const {
    return {x.re * scale, x.im * (conjugates ? -scale : scale)};
  }

  template <int Registers>
  KOKKOS_FORCEINLINE_FUNCTION void apply(Complex<Real> (&x)[Registers],
                                         RegisterMask registers = all_registers) const {
    if (scale == 1 && !conjugates) return;
    for_registers<Registers>(registers, [&](int r, bool /*used*/) { x[r] = (*this)(x[r]); });
  }
};

/// The two ends of a step. A real side is taken in pairs.
template <class Real, class In, class Out>
struct LoadStore {
  using Group = typename Batch<Real, In, Out>::Group;

  Batch<Real, In, Out> batch;
  Line<Real const> in;  ///< The batch's first, as is `out`.
  Line<Real> out;
  bool inverse;

  explicit LoadStore(TransformStep<In, Out> const& step)
      : batch(step.batch),
        in(first_line(batch.in, batch.along.in_stride)),
        out(first_line(batch.out, batch.along.out_stride)),
        inverse(step.inverse) {}

  KOKKOS_FORCEINLINE_FUNCTION Line<Real const> input(Group const& group, int transform) const {
    return {reinterpret_cast<Real const*>(group.in + transform * batch.across.in_stride), in.step,
            in.im_offset, in.whole};
  }

  KOKKOS_FORCEINLINE_FUNCTION Line<Real> output(Group const& group, int transform) const {
    return {reinterpret_cast<Real*>(group.out + transform * batch.across.out_stride), out.step,
            out.im_offset, out.whole};
  }

  KOKKOS_FORCEINLINE_FUNCTION Scaling<Real> scaling() const { return {batch.scale, inverse}; }

 private:
  template <class Element>
  auto first_line(Element* data, Index stride) const {
    using T = std::conditional_t<std::is_const_v<Element>, Real const, Real>;
    constexpr bool is_real = std::is_same_v<Element, T>;
    T* const reals = reinterpret_cast<T*>(data);
    auto line = is_real ? Line<T>::of_pairs(reals, stride) : Line<T>::of_complex(reals, stride);
    line.whole = line.has_aligned_words() && (!is_real || has_aligned_pairs(batch));
    return line;
  }
};

}  // namespace emmer::detail::inline EMMER_ISA::fourier::gpu
