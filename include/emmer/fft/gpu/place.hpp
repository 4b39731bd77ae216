#pragma once

#include "emmer/primitives/divisor.hpp"

namespace emmer::detail::inline EMMER_ISA::fourier::gpu {

/// An element of one of a tile's transforms.
struct Place {
  int transform;
  int element;
};

/// Numbers a tile's places, so that neighbours in memory get neighbouring threads: along each
/// transform, or across the tile.
struct Numbering {
  Divisor run;
  bool across;

  KOKKOS_FORCEINLINE_FUNCTION Place place(int number) const {
    int const slow = run.quotient(number);
    int const fast = number - slow * run.value;
    return across ? Place{fast, slow} : Place{slow, fast};
  }
};

}  // namespace emmer::detail::inline EMMER_ISA::fourier::gpu
