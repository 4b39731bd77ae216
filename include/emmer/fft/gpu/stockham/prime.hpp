#pragma once

// DFTs of a middling prime length as plain sums, which is quicker and more accurate than
// Bluestein's two transforms of twice the length.

#include <Kokkos_Core.hpp>

#include "emmer/backend/compiler.hpp"
#include "emmer/backend/intrinsics.hpp"
#include "emmer/backend/memory.hpp"
#include "emmer/fft/gpu/stockham/registers.hpp"
#include "emmer/fft/gpu/stockham/tile.hpp"
#include "emmer/fft/math/butterfly.hpp"

namespace emmer::detail::inline EMMER_ISA::fourier::gpu {

inline constexpr int max_pairs = max_radix / 2;

/// Takes a tile that is staged in scratch, and leaves its results there. Outputs k and radix - k
/// share the sum with cosines, and differ in the sign of that with sines.
///
/// `roots` has max_pairs entries for each input n up to radix / 2, and each thread of a DFT.
template <class Team, class Real>
KOKKOS_FORCEINLINE_FUNCTION void run_prime_stage(Team const& team, Tiling const& tiling,
                                                 int transforms, AlignedComplex<Real> const* roots,
                                                 Complex<Real> (&sums)[2 * max_pairs]) {
  PrimeStage const& stage = tiling.prime;
  auto const [transform, number] = stage.threads.place(team.rank());
  bool const active = transform < transforms && number < stage.count.value * stage.threads_a_dft;
  int const part = stage.count.quotient(number);
  int const dft = number - part * stage.count.value;
  int const half = stage.radix / 2;
  int const pairs = active ? lesser(half - part * max_pairs, int{max_pairs}) : 0;
  RegisterMask const registers = (1U << 2 * pairs) - 1;

  Complex<Real> total{};
  if (active) {
    int low = tiling.cell({transform, dft});
    int const pitch = stage.count.value * tiling.element_pitch;
    int high = low + stage.radix * pitch;
    total = read_cell<Real>(team, low);
    EMMER_UNROLL
    for (int r = 0; r < 2 * max_pairs; ++r) sums[r] = r % 2 == 0 ? total : Complex<Real>{};
    auto const* row = backend::as_pack<4>(roots[part * max_pairs].element);
    EMMER_NO_UNROLL
    for (int n = 1; n <= half; ++n, row += stage.threads_a_dft * max_pairs / 2) {
      Complex<Real> const a = read_cell<Real>(team, low += pitch);
      Complex<Real> const b = read_cell<Real>(team, high -= pitch);
      total += a + b;
      EMMER_UNROLL
      for (int r = 0; r < 2 * max_pairs; r += 4) {
        auto const factors = backend::load_read_only(row + r / 4);
        EMMER_UNROLL
        for (int i = 0; i < 4; ++i)
          sums[r + i] += (i % 2 == 0 ? a + b : a - b) * factors.element[i];
      }
    }
  }
  team.barrier();

  Complex<Real>* const first =
      team.template scratch<Complex<Real>>() + tiling.cell({transform, dft * stage.radix});
  int const k = part * max_pairs + 1;
  if (active && part == 0) backend::store_as<AlignedComplex<Real>>(first, total);
  backend::ScratchPointer rising(first + k * tiling.element_pitch, tiling.element_pitch);
  backend::ScratchPointer falling(first + (stage.radix - k) * tiling.element_pitch,
                                  -tiling.element_pitch);
  for_registers<2 * max_pairs>(registers, [&](int r, bool used) {
    Complex<Real> const cosines = sums[r / 2 * 2];
    Complex<Real> const sines{-sums[r / 2 * 2 + 1].im, sums[r / 2 * 2 + 1].re};
    Complex<Real>* const cell = r % 2 == 0 ? rising.next() : falling.next();
    if (used)
      backend::store_as<AlignedComplex<Real>>(cell, r % 2 == 0 ? cosines + sines : cosines - sines);
  });
}

}  // namespace emmer::detail::inline EMMER_ISA::fourier::gpu
