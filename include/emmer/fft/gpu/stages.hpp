#pragma once

// A thread's butterflies and exchanges. The radix is a run-time value, but each use of a leg must
// name its register at compile time.

#include <Kokkos_Core.hpp>

#include "emmer/arch/compiler.hpp"
#include "emmer/arch/memory.hpp"
#include "emmer/fft/butterfly.hpp"
#include "emmer/fft/gpu/pass.hpp"
#include "emmer/fft/gpu/tile.hpp"

namespace emmer::detail::fourier::gpu {

/// Calls visit(r, is_in_set) for each leg up to the last of the set, and on to a multiple of four:
/// predicates are cheaper than branches.
template <int Legs, int First = 0, class Visit>
KOKKOS_FORCEINLINE_FUNCTION void for_legs(LegSet legs, Visit const& visit) {
  if constexpr (First < Legs) {
    if (legs < 1U << First) return;
    EMMER_UNROLL
    for (int r = First; r < First + 4; ++r) visit(r, (legs >> r & 1U) != 0);
    for_legs<Legs, First + 4>(legs, visit);
  }
}

/// Calls use(r, entry) in the same way, with an entry of a table for each leg of the set, or zero.
/// Four loads are under way at a time.
template <int Legs, class Real, class Use>
KOKKOS_FORCEINLINE_FUNCTION void for_entries(LegSet legs,
                                             arch::Walk<AlignedComplex<Real> const> table,
                                             Use const& use) {
  Complex<Real> entries[4];
  for_legs<Legs>(legs, [&](int r, bool used) {
    auto const* const entry = table.next();
    entries[r % 4] = used ? load_entry(entry) : Complex<Real>{};
    if (r % 4 < 3) return;
    EMMER_UNROLL
    for (int i = 0; i < 4; ++i) use(r - 3 + i, entries[i]);
  });
}

template <int First = 0, class Real, int Legs>
KOKKOS_FORCEINLINE_FUNCTION void forget_legs(Complex<Real> (&x)[Legs]) {
  EMMER_UNROLL
  for (int r = First; r < Legs; ++r) {
    arch::forget(x[r].re);
    arch::forget(x[r].im);
  }
}

struct Step {
  int radix;
  int legs;
};

/// The last stages of several butterflies a thread that are compiled, and then zeros. They keep a
/// small radix from leaving each thread with few elements.
KOKKOS_FORCEINLINE_FUNCTION constexpr Step closing_step(int index) {
  constexpr Step steps[] = {{2, 16}, {4, 16}, {8, 16}, {2, 10}, {5, 10}, {2, 12}, {3, 12},
                            {4, 12}, {3, 15}, {5, 15}, {3, 9},  {2, 14}, {7, 14}, {}};
  return steps[index];
}

/// The twiddles of legs 1, 2, 4 and 8. The others are their products: the table competes with
/// scratch for the L1 cache's bandwidth, while multipliers are idle.
template <class Real, int Legs>
struct Twiddles {
  static constexpr int count = ceil_log2(Legs);
  Complex<Real> of_bit[count] = {};

  KOKKOS_FORCEINLINE_FUNCTION void load(AlignedComplex<Real> const* table, Stage const& stage,
                                        int element) {
    int const k = element - stage.done.quotient(element) * stage.done.value;
    arch::Walk entries(table + static_cast<unsigned>(stage.twiddles + k), stage.done.value);
    forget_legs(of_bit);
    EMMER_UNROLL
    for (int bit = 0; bit < count; ++bit) {
      auto const* const entry = entries.next();
      if (stage.radix > 1 << bit) of_bit[bit] = load_entry(entry);
    }
  }

  KOKKOS_FORCEINLINE_FUNCTION void apply(LegSet legs, Complex<Real> (&x)[Legs]) const {
    Complex<Real> const low[4] = {{}, of_bit[0], of_bit[1], of_bit[0] * of_bit[1]};
    Complex<Real> high{};
    for_legs<Legs>(legs, [&](int r, bool /*used*/) {
      if (r == 4 || r == 8) high = of_bit[r == 4 ? 2 : count - 1];
      if (r == 12) high = high * of_bit[2];
      if (r % 4 != 0) x[r] = x[r] * low[r % 4];
      if (r >= 4) x[r] = x[r] * high;
    });
  }

  /// A whole last stage of several butterflies a thread. Their twiddles differ by constants.
  template <int Used, int Radix>
  KOKKOS_FORCEINLINE_FUNCTION void close(Complex<Real> (&x)[Legs]) const {
    constexpr int butterflies = Used / Radix;
    Complex<Real> powers[Radix];
    EMMER_UNROLL
    for (int r = 1; r < Radix; ++r) {
      int const lowest = r & -r;
      powers[r] = r == lowest ? of_bit[r / 2] : powers[r - lowest] * powers[lowest];
    }
    EMMER_UNROLL
    for (int b = 0; b < butterflies; ++b) {
      Complex<Real> legs[Radix] = {x[b]};
      EMMER_UNROLL
      for (int r = 1; r < Radix; ++r)
        legs[r] = rotate<Used>(x[b + r * butterflies] * powers[r], r * b);
      butterfly(legs);
      EMMER_UNROLL
      for (int r = 0; r < Radix; ++r) x[b + r * butterflies] = legs[r];
    }
    forget_legs<Used>(x);
  }

  template <int Which = 0>
  KOKKOS_FORCEINLINE_FUNCTION void close(Stage const& stage, Complex<Real> (&x)[Legs]) const {
    constexpr Step step = closing_step(Which);
    if constexpr (step.legs > 0 && step.legs <= Legs) {
      if (stage.legs == step.legs && stage.radix == step.radix)
        return close<step.legs, step.radix>(x);
      close<Which + 1>(stage, x);
    }
  }
};

/// The butterfly of the first `radix` legs, which is from `Least` to `Most`.
template <int Least, int Most, class Real, int Legs>
KOKKOS_FORCEINLINE_FUNCTION void run_butterfly(int radix, Complex<Real> (&x)[Legs]) {
  if constexpr (Least < Most) {
    constexpr int middle = (Least + Most) / 2;
    if (radix <= middle) {
      run_butterfly<Least, middle>(radix, x);
    } else {
      run_butterfly<middle + 1, Most>(radix, x);
    }
  } else {
    Complex<Real> legs[Most];
    EMMER_UNROLL
    for (int r = 0; r < Most; ++r) legs[r] = x[r];
    butterfly(legs);
    EMMER_UNROLL
    for (int r = 0; r < Most; ++r) x[r] = legs[r];
    forget_legs<Most>(x);
  }
}

/// A thread's legs as they lie in scratch.
struct Cells {
  int first;
  int pitch;
  LegSet legs;

  KOKKOS_FORCEINLINE_FUNCTION static Cells of_results(Tiling const& tiling, Stage const& stage,
                                                      Role role) {
    int const element = role.place.element + stage.done.quotient(role.place.element) *
                                                 stage.done.value * (stage.radix - 1);
    return {tiling.cell({role.place.transform, element}, stage.padding), stage.write_pitch,
            role.legs};
  }

  KOKKOS_FORCEINLINE_FUNCTION static Cells of_legs(Tiling const& tiling, Stage const& stage,
                                                   Role role, Divisor padding) {
    return {tiling.cell(role.place, padding), stage.read_pitch, role.legs};
  }

  /// Calls visit(leg, address) for each leg.
  template <int Legs, class T, class Visit>
  KOKKOS_FORCEINLINE_FUNCTION void for_each(T* scratch, Visit const& visit) const {
    arch::ScratchWalk<T> cells(scratch + first, pitch);
    for_legs<Legs>(arch::opaque(legs), [&](int r, bool used) {
      T* const cell = cells.next();
      if (used) visit(r, cell);
    });
  }
};

template <class Team, class Real, int Legs>
KOKKOS_FORCEINLINE_FUNCTION void write_cells(Team const& team, Cells cells,
                                             Complex<Real> const (&x)[Legs]) {
  cells.for_each<Legs>(team.template scratch<Complex<Real>>(), [&](int r, Complex<Real>* cell) {
    arch::store_as<AlignedComplex<Real>>(cell, x[r]);
  });
}

template <class Real, class Team>
KOKKOS_FORCEINLINE_FUNCTION Complex<Real> read_cell(Team const& team, int cell) {
  return arch::load_as<AlignedComplex<Real>>(team.template scratch<Complex<Real>>() + cell);
}

/// Moves the results of one stage to the threads that need them in the next. Scratch must be free.
template <class Team, class Real, int Legs>
KOKKOS_FORCEINLINE_FUNCTION void exchange(Team const& team, Cells results, Cells legs,
                                          bool parts_in_turn, Complex<Real> (&x)[Legs]) {
  if (parts_in_turn) {
    Real* const scratch = team.template scratch<Real>();
    results.for_each<Legs>(scratch, [&](int r, Real* cell) { *cell = x[r].re; });
    team.barrier();
    legs.for_each<Legs>(scratch, [&](int r, Real const* cell) { x[r].re = *cell; });
    team.barrier();
    results.for_each<Legs>(scratch, [&](int r, Real* cell) { *cell = x[r].im; });
    team.barrier();
    legs.for_each<Legs>(scratch, [&](int r, Real const* cell) { x[r].im = *cell; });
  } else {
    write_cells(team, results, x);
    forget_legs(x);
    team.barrier();
    legs.for_each<Legs>(team.template scratch<Complex<Real>>(),
                        [&](int r, Complex<Real> const* cell) {
                          x[r] = arch::load_as<AlignedComplex<Real>>(cell);
                        });
  }
}

/// Leaves the legs in scratch, in order, for any thread to read.
template <class Team, class Real, int Legs>
KOKKOS_FORCEINLINE_FUNCTION void park(Team const& team, Tiling const& tiling, Comb const& comb,
                                      Complex<Real> const (&x)[Legs]) {
  team.barrier();
  write_cells(team,
              {tiling.cell({comb.transform, static_cast<int>(comb.element)}),
               comb.gap.value * tiling.element_pitch, comb.legs},
              x);
  team.barrier();
}

}  // namespace emmer::detail::fourier::gpu
