#pragma once

// The Stockham kernel's first stage, where its radix is a prime with no butterfly.

#include <Kokkos_Core.hpp>

#include "emmer/backend/memory.hpp"
#include "emmer/fft/gpu/prime_sums.hpp"
#include "emmer/fft/gpu/stockham/tile.hpp"

namespace emmer::detail::inline EMMER_ISA::fourier::gpu {

/// Of a thread's outputs. More would not fit in the registers of the largest team.
inline constexpr int stockham_prime_pairs = 6;

/// Takes a tile that is staged in scratch, and leaves its results there.
template <class Team, class Real>
KOKKOS_FORCEINLINE_FUNCTION void run_prime_stage(Team const& team, Tiling const& tiling,
                                                 int transforms, PrimeRoots<Real> const& roots) {
  PrimeStage const& stage = tiling.prime;
  Place const own = stage.threads.place(team.rank());
  bool const active =
      own.transform < transforms && own.element < stage.count.value * stage.threads_a_dft;
  int const part = stage.count.quotient(own.element);
  int const dft = own.element - part * stage.count.value;
  auto* const scratch = team.template scratch<Complex<Real>>();

  PrimeSums<Real, stockham_prime_pairs> sums(roots, part * stockham_prime_pairs);
  if (active)
    sums.add_up(scratch + tiling.cell({own.transform, dft}),
                stage.count.value * tiling.element_pitch);
  team.barrier();
  if (!active) return;
  Complex<Real>* const first = scratch + tiling.cell({own.transform, dft * roots.prime});
  sums.for_outputs([&](int k, Complex<Real> output) {
    backend::store_as<AlignedComplex<Real>>(first + k * tiling.element_pitch, output);
  });
}

}  // namespace emmer::detail::inline EMMER_ISA::fourier::gpu
