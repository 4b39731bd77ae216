#pragma once

// The arithmetic of a stage: a compiled form for each radix, chosen at run time.

#include <Kokkos_Core.hpp>

#include "emmer/backend/compiler.hpp"
#include "emmer/backend/memory.hpp"
#include "emmer/fft/gpu/stockham/registers.hpp"
#include "emmer/fft/gpu/stockham/tile.hpp"
#include "emmer/fft/math/butterfly.hpp"

namespace emmer::detail::inline EMMER_ISA::fourier::gpu {

struct Step {
  int radix;
  int registers;
};

/// Forms 1 to max_radix are one butterfly of that radix. The rest are several a thread, and can
/// only be a last stage. They keep a small radix from leaving each thread with few elements.
inline constexpr int last_form = max_radix + 13;

KOKKOS_FORCEINLINE_FUNCTION constexpr Step step_of(int form) {
  constexpr Step several[last_form - max_radix] = {{2, 16}, {4, 16}, {8, 16}, {2, 10}, {5, 10},
                                                   {2, 12}, {3, 12}, {4, 12}, {3, 15}, {5, 15},
                                                   {3, 9},  {2, 14}, {7, 14}};
  return form <= max_radix ? Step{form, form} : several[form - max_radix - 1];
}

/// Form 1 does nothing, with any number of registers.
constexpr int form_of(Step step) {
  if (step.radix == 1 || step.radix == step.registers) return step.radix;
  int form = last_form;
  while (step_of(form).radix != step.radix || step_of(form).registers != step.registers) --form;
  return form;
}

/// Calls run.form<radix, registers>() for a form from `Least` to `Most`. It bisects, since nvcc
/// would test a list of cases one by one.
template <int Least, int Most, class Run>
KOKKOS_FORCEINLINE_FUNCTION void with_form(int form, Run const& run) {
  constexpr int middle = (Least + Most) / 2;
  if constexpr (Least == Most) {
    run.template form<step_of(Least).radix, step_of(Least).registers>();
  } else if (form <= middle) {
    with_form<Least, middle>(form, run);
  } else {
    with_form<middle + 1, Most>(form, run);
  }
}

/// A transform's first stage, which has no twiddles.
template <class Real, int Registers>
struct FirstStage {
  Complex<Real> (&x)[Registers];

  KOKKOS_FORCEINLINE_FUNCTION void run(Stage const& stage) const {
    with_form<1, Registers>(stage.form, *this);
  }

  template <int Radix, int Used>
  KOKKOS_FORCEINLINE_FUNCTION void form() const {
    if constexpr (Radix > 1) {
      Complex<Real> registers[Radix];
      EMMER_UNROLL
      for (int r = 0; r < Radix; ++r) registers[r] = x[r];
      butterfly(registers);
      EMMER_UNROLL
      for (int r = 0; r < Radix; ++r) x[r] = registers[r];
      mark_registers_dead<Used>(x);
    }
  }
};

/// The butterfly of x[r] times w^r, given w, w^2, w^4 and so on. Every product is folded into a
/// sum, as fused multiply-adds.
template <class Real, int Radix>
KOKKOS_FORCEINLINE_FUNCTION void fused_butterfly(Complex<Real> (&x)[Radix],
                                                 Complex<Real> const* squares) {
  if constexpr (Radix > 1) {
    constexpr int half = Radix / 2;
    Complex<Real> even[half];
    Complex<Real> odd[half];
    EMMER_UNROLL
    for (int i = 0; i < half; ++i) {
      even[i] = x[2 * i];
      odd[i] = x[2 * i + 1];
    }
    fused_butterfly(even, squares + 1);
    fused_butterfly(odd, squares + 1);
    constexpr int quarter = greater(half / 2, 1);
    EMMER_UNROLL
    for (int k = 0; k < half; ++k) {
      Complex<Real> w = rotate<Radix>(squares[0], k % quarter);
      if (k >= quarter) w = {w.im, -w.re};
      auto const [re, im] = even[k];
      x[k] = {re + odd[k].re * w.re - odd[k].im * w.im, im + odd[k].re * w.im + odd[k].im * w.re};
      x[half + k] = {2 * re - x[k].re, 2 * im - x[k].im};
    }
  }
}

/// It loads the twiddles of registers 1, 2, 4 and 8 alone: the table competes with scratch for the
/// L1 cache's bandwidth. They are under way while the registers are exchanged.
template <class Real, int Registers>
class LaterStage {
 public:
  KOKKOS_FORCEINLINE_FUNCTION LaterStage(AlignedComplex<Real> const* table, Stage const& stage,
                                         int element, Complex<Real> (&x)[Registers])
      : x_(x) {
    int const k = element - stage.done.quotient(element) * stage.done.value;
    backend::StridedPointer entries(table + static_cast<unsigned>(stage.twiddles + k),
                                    stage.done.value);
    mark_registers_dead(squares_);
    EMMER_UNROLL
    for (int bit = 0; bit < bits; ++bit) {
      auto const* const entry = entries.next();
      if (stage.radix > 1 << bit) squares_[bit] = load_entry(entry);
    }
  }

  KOKKOS_FORCEINLINE_FUNCTION void run(Stage const& stage) const {
    with_form<1, Registers == max_radix ? last_form : Registers>(stage.form, *this);
  }

  template <int Radix, int Used>
  KOKKOS_FORCEINLINE_FUNCTION void form() const {
    if constexpr (Radix > 1) {
      constexpr int butterflies = Used / Radix;
      EMMER_UNROLL
      for (int b = 0; b < butterflies; ++b) {
        Complex<Real> registers[Radix];
        EMMER_UNROLL
        for (int r = 0; r < Radix; ++r) registers[r] = x_[b + r * butterflies];
        run_butterfly<Used>(registers, b);
        EMMER_UNROLL
        for (int r = 0; r < Radix; ++r) x_[b + r * butterflies] = registers[r];
      }
      mark_registers_dead<Used>(x_);
    }
  }

 private:
  static constexpr int bits = ceil_log2(Registers);

  /// The twiddles of a thread's butterflies differ by constants.
  template <int Used, int Radix>
  KOKKOS_FORCEINLINE_FUNCTION void run_butterfly(Complex<Real> (&registers)[Radix], int b) const {
    Complex<Real> squares[bits];
    EMMER_UNROLL
    for (int bit = 0; bit < bits; ++bit) squares[bit] = rotate<Used>(squares_[bit], b << bit);
    if constexpr ((Radix & (Radix - 1)) == 0) {
      fused_butterfly(registers, squares);
    } else {
      Complex<Real> powers[Radix];
      EMMER_UNROLL
      for (int r = 1; r < Radix; ++r) {
        int const bit = (r >= 2 ? 1 : 0) + (r >= 4 ? 1 : 0) + (r >= 8 ? 1 : 0);
        powers[r] = r == 1 << bit ? squares[bit] : squares[bit] * powers[r - (1 << bit)];
        registers[r] = registers[r] * powers[r];
      }
      butterfly(registers);
    }
  }

  Complex<Real> (&x_)[Registers];
  Complex<Real> squares_[bits] = {};
};

}  // namespace emmer::detail::inline EMMER_ISA::fourier::gpu
