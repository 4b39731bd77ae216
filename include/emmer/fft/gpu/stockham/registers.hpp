#pragma once

// The way of a thread's registers through scratch.

#include <Kokkos_Core.hpp>
#include <cstdint>

#include "emmer/backend/compiler.hpp"
#include "emmer/backend/intrinsics.hpp"
#include "emmer/backend/memory.hpp"
#include "emmer/fft/gpu/register_mask.hpp"
#include "emmer/fft/gpu/stockham/pass.hpp"
#include "emmer/fft/gpu/stockham/tile.hpp"

namespace emmer::detail::inline EMMER_ISA::fourier::gpu {

/// Calls use(r, entry) as for_registers would, with an entry of a table for each register of the
/// set, or zero. Four loads are under way at a time.
template <int Registers, class Real, class Use>
KOKKOS_FORCEINLINE_FUNCTION void for_entries(
    RegisterMask registers, backend::StridedPointer<AlignedComplex<Real> const> table,
    Use const& use) {
  Complex<Real> entries[4];
  for_registers<Registers>(registers, [&](int r, bool used) {
    auto const* const entry = table.next();
    entries[r % 4] = used ? load_entry(entry) : Complex<Real>{};
    if (r % 4 < 3) return;
    EMMER_UNROLL
    for (int i = 0; i < 4; ++i) use(r - 3 + i, entries[i]);
  });
}

template <int First = 0, class Real, int Registers>
KOKKOS_FORCEINLINE_FUNCTION void mark_registers_dead(Complex<Real> (&x)[Registers]) {
  EMMER_UNROLL
  for (int r = First; r < Registers; ++r) {
    backend::mark_dead(x[r].re);
    backend::mark_dead(x[r].im);
  }
}

/// A thread's registers as they lie in scratch.
struct Cells {
  int first;
  int pitch;
  RegisterMask registers;

  KOKKOS_FORCEINLINE_FUNCTION static Cells of_results(Tiling const& tiling, Stage const& stage,
                                                      ThreadRole role) {
    int const element = role.place.element + stage.done.quotient(role.place.element) *
                                                 stage.done.value * (stage.radix - 1);
    return {tiling.cell({role.place.transform, element}, stage.padding), stage.write_pitch,
            role.registers};
  }

  KOKKOS_FORCEINLINE_FUNCTION static Cells of_registers(Tiling const& tiling, Stage const& stage,
                                                        ThreadRole role, Divisor padding) {
    return {tiling.cell(role.place, padding), stage.read_pitch, role.registers};
  }

  /// Calls visit(register, address) for each register.
  template <int Registers, class T, class Visit>
  KOKKOS_FORCEINLINE_FUNCTION void for_each(T* scratch, Visit const& visit) const {
    backend::ScratchPointer<T> cells(scratch + first, pitch);
    if (is_complex<T> && registers == (1U << Registers) - 1) {  // The usual case needs no tests.
      EMMER_UNROLL
      for (int r = 0; r < Registers; ++r) visit(r, cells.next());
      return;
    }
    for_registers<Registers>(backend::opaque(registers), [&](int r, bool used) {
      T* const cell = cells.next();
      if (used) visit(r, cell);
    });
  }
};

template <class Team, class Real, int Registers>
KOKKOS_FORCEINLINE_FUNCTION void write_cells(Team const& team, Cells cells,
                                             Complex<Real> const (&x)[Registers]) {
  cells.for_each<Registers>(
      team.template scratch<Complex<Real>>(),
      [&](int r, Complex<Real>* cell) { backend::store_as<AlignedComplex<Real>>(cell, x[r]); });
}

template <class Real, class Team>
KOKKOS_FORCEINLINE_FUNCTION Complex<Real> read_cell(Team const& team, int cell) {
  return backend::load_as<AlignedComplex<Real>>(team.template scratch<Complex<Real>>() + cell);
}

/// An exchange that moves one `Word` of each element at a time.
template <class Word, class Team, class Real, int Registers>
KOKKOS_FORCEINLINE_FUNCTION void exchange_in_turns(Team const& team, Cells results, Cells registers,
                                                   Complex<Real> (&x)[Registers]) {
  constexpr int turns = sizeof(Complex<Real>) / sizeof(Word);
  using Words = backend::Pack<Word, turns>;
  Word* const scratch = team.template scratch<Word>();
  EMMER_UNROLL
  for (int turn = 0; turn < turns; ++turn) {
    if (turn > 0) team.barrier();
    results.for_each<Registers>(
        scratch, [&](int r, Word* cell) { *cell = backend::bit_cast<Words>(x[r]).element[turn]; });
    team.barrier();
    registers.for_each<Registers>(scratch, [&](int r, Word const* cell) {
      auto words = backend::bit_cast<Words>(x[r]);
      words.element[turn] = *cell;
      x[r] = backend::bit_cast<Complex<Real>>(words);
    });
  }
}

/// Moves the results of one stage to the threads that need them in the next. Scratch must be free.
template <class Team, class Real, int Registers>
KOKKOS_FORCEINLINE_FUNCTION void exchange(Team const& team, Cells results, Cells registers,
                                          int turns, Complex<Real> (&x)[Registers]) {
  if (sizeof(Real) == 8 && turns == 4) {
    exchange_in_turns<std::uint32_t>(team, results, registers, x);
  } else if (turns > 1) {
    exchange_in_turns<Real>(team, results, registers, x);
  } else {
    write_cells(team, results, x);
    mark_registers_dead(x);
    team.barrier();
    registers.for_each<Registers>(team.template scratch<Complex<Real>>(),
                                  [&](int r, Complex<Real> const* cell) {
                                    x[r] = backend::load_as<AlignedComplex<Real>>(cell);
                                  });
  }
}

/// Leaves the registers in scratch, in order, for any thread to read.
template <class Team, class Real, int Registers>
KOKKOS_FORCEINLINE_FUNCTION void stage_in_scratch(Team const& team, Tiling const& tiling,
                                                  StridedElements const& held,
                                                  Complex<Real> const (&x)[Registers]) {
  team.barrier();
  write_cells(team,
              {tiling.cell({held.transform, static_cast<int>(held.element)}),
               held.gap.value * tiling.element_pitch, held.registers},
              x);
  team.barrier();
}

}  // namespace emmer::detail::inline EMMER_ISA::fourier::gpu
