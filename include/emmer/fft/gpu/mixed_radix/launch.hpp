#pragma once

// What a Context keeps for the mixed-radix kernel, and its launch.

#include "emmer/core/workspace.hpp"
#include "emmer/fft/axis_step.hpp"
#include "emmer/fft/gpu/mixed_radix/tables.hpp"
#include "emmer/fft/gpu/scheduler.hpp"
#include "emmer/fft/table.hpp"

namespace emmer::detail::inline EMMER_ISA::fourier::gpu {

template <class Real, class In, class Out, class Space>
struct MixedRadixTables {
  MixedRadixLayout layout;
  Table<Real, Space> twiddles;
  Kokkos::View<PackedEntry*, typename Space::memory_space> butterflies;

  MixedRadixTables(Index /*key*/, MixedRadixLayout const& given, Space const& space)
      : layout(given),
        twiddles(space, list_twiddles<Real>(layout)),
        butterflies(upload<PackedEntry>(space, "emmer::fft::table",
                                        ButterflyList(layout, sizeof(Complex<Real>)).entries())) {}

  Index bytes() const {
    return twiddles.bytes() + static_cast<Index>(butterflies.size() * sizeof(PackedEntry));
  }
};

template <class Space, class In, class Out, class Real>
void schedule_mixed_radix(Scheduler<Space> const& scheduler, TransformStep<In, Out> const& step,
                          MixedRadixTables<Real, In, Out, Space> const& tables) {
  MixedRadixLayout const& layout = tables.layout;
  MixedRadixKernel<Real, In, Out> kernel{LoadStore<Real, In, Out>(step),
                                         {},
                                         layout.stage_count,
                                         layout.rows,
                                         tables.butterflies.data(),
                                         tables.twiddles.data(),
                                         prime_roots<Real>(scheduler.context, layout.prime()),
                                         layout.width,
                                         layout.team_size};
  for (int s = 0; s < layout.stage_count; ++s) kernel.stages[s] = layout.stage(s);
  if (!is_complex<In>) kernel.ends.batch.scale /= 2;  // Post-processing doubles the rows.
  // An odd radix leaves some registers' two samples at odd positions.
  if (!is_complex<Out> && layout.digits[0].radix % 2 != 0) kernel.ends.out.whole = false;
  scheduler.launches.add_teams("emmer::fft::mixed_radix", step.batch.groups(layout.width),
                               layout.cells() * static_cast<int>(sizeof(Complex<Real>)), kernel);
}

}  // namespace emmer::detail::inline EMMER_ISA::fourier::gpu
