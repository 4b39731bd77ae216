#pragma once

// The pipeline kernel's way between real samples in memory and their slots in scratch, by taps.

#include <Kokkos_Core.hpp>

#include "emmer/backend/compiler.hpp"
#include "emmer/fft/gpu/pipeline/line.hpp"
#include "emmer/fft/math/tap_tables.hpp"

namespace emmer::detail::inline EMMER_ISA::fourier::gpu {

/// A table of loads has a TapTables' `loads`, then its `repeats`, then its `zeros`.
struct LoadCounts {
  int repeats;
  int zeros;

  KOKKOS_FORCEINLINE_FUNCTION int input_of(TablePointer table, int inputs, int load) const {
    return load < inputs ? load : table.entry<int>(load + repeats);
  }

  template <class Real>
  KOKKOS_FORCEINLINE_FUNCTION void fill_zeros(TablePointer table, int inputs, LineShare share,
                                              Real* slots) const {
    EMMER_NO_UNROLL
    for (int i = share.first; i < zeros; i += share.spread)
      slots[table.entry<SlotTap>(inputs + 2 * repeats + i).slot()] = 0;
  }
};

/// `HasWeights` if any tap negates its sample, or is an edge.
template <bool HasWeights, class Real, class Team>
EMMER_ONE_COPY KOKKOS_FUNCTION void load_samples(Team team, LoadCounts counts, int table,
                                                 LineShare share, MemoryLine<Real> line,
                                                 Real edge) {
  constexpr int together = HasWeights ? 16 : 32;
  TablePointer const taps = TablePointer::in(team, table);
  Real* const slots = share.scratch<Real>(team);
  int const count = line.count + (HasWeights ? counts.repeats : 0);
  EMMER_NO_UNROLL
  for (int first = share.first; first < count; first += together * share.spread) {
    Real samples[together] = {};
    EMMER_UNROLL
    for (int r = 0; r < together; ++r) {
      int const load = first + r * share.spread;
      if (load < count)
        samples[r] =
            line.template load<Real>(HasWeights ? counts.input_of(taps, line.count, load) : load);
    }
    first = backend::opaque(first);  // Else each load's number would keep a register.
    // A tap could not be read before the store ahead of it, which may for all one knows change it.
    EMMER_UNROLL
    for (int group = 0; group < together; group += 8) {
      SlotTap found[8];
      EMMER_UNROLL
      for (int r = 0; r < 8; ++r)
        found[r] =
            taps.template entry<SlotTap>(lesser(first + (group + r) * share.spread, count - 1));
      EMMER_UNROLL
      for (int r = 0; r < 8; ++r) {
        if (first + (group + r) * share.spread >= count) continue;
        if constexpr (HasWeights) {
          slots[found[r].slot()] = samples[group + r] * found[r].weight(TapWeights<Real>{1, edge});
        } else {
          slots[found[r].bits] = samples[group + r];
        }
      }
    }
  }
  counts.fill_zeros(taps, line.count, share, slots);
}

template <bool HasWeights, class Real, class Team>
EMMER_ONE_COPY KOKKOS_FUNCTION void store_samples(Team team, int table, LineShare share,
                                                  MemoryLine<Real> line, Real edge) {
  constexpr int together = 8;
  TablePointer const taps = TablePointer::in(team, table);
  Real const* const slots = share.scratch<Real>(team);
  EMMER_NO_UNROLL
  for (int first = share.first; first < line.count; first += together * share.spread) {
    Real samples[together];
    EMMER_UNROLL
    for (int r = 0; r < together; ++r) {
      auto const tap =
          taps.template entry<SlotTap>(lesser(first + r * share.spread, line.count - 1));
      samples[r] =
          HasWeights ? slots[tap.slot()] * tap.weight(TapWeights<Real>{1, edge}) : slots[tap.bits];
    }
    EMMER_UNROLL
    for (int r = 0; r < together; ++r) {
      if (first + r * share.spread < line.count) line.store(first + r * share.spread, samples[r]);
    }
  }
}

}  // namespace emmer::detail::inline EMMER_ISA::fourier::gpu
