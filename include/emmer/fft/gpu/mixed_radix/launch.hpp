#pragma once

// What a Context keeps for the mixed-radix kernel, and its launch.

#include "emmer/core/workspace.hpp"
#include "emmer/fft/gpu/mixed_radix/tables.hpp"
#include "emmer/fft/gpu/table.hpp"
#include "emmer/fft/steps.hpp"
#include "emmer/primitives/launch_list.hpp"

namespace emmer::detail::inline EMMER_ISA::fourier::gpu {

template <class Real, class In, class Out, class Space>
struct MixedRadixTables {
  MixedRadixLayout layout;
  Table<Real, Space> twiddles;
  Kokkos::View<PackedEntry*, typename Space::memory_space> butterflies;
  Kokkos::View<std::uint8_t*, typename Space::memory_space> powers;

  MixedRadixTables(Index /*key*/, MixedRadixLayout const& given, Space const& space)
      : layout(given),
        twiddles(space, list_twiddles<Real>(layout)),
        butterflies(upload<PackedEntry>(space, "emmer::fft::table",
                                        ButterflyList(layout, sizeof(Complex<Real>)).entries())) {
    if (layout.prime() != 0)
      powers = upload<std::uint8_t>(space, "emmer::fft::table", generator_powers(layout.prime()));
  }

  PrimeSums<Real> prime_sums() const {
    return {layout.prime(), powers.data(),
            twiddles.data() + twiddle_entry(layout, layout.stage_count, 0)};
  }

  Index bytes() const {
    return twiddles.bytes() +
           static_cast<Index>(butterflies.size() * sizeof(PackedEntry) + powers.size());
  }
};

template <class Space, class In, class Out, class Real>
void schedule_mixed_radix(LaunchList<Space>& launches, TransformStep<In, Out> const& step,
                          MixedRadixTables<Real, In, Out, Space> const& tables) {
  auto const& batch = step.batch;
  MixedRadixLayout const& layout = tables.layout;
  MixedRadixKernel<Real, In, Out> kernel{
      batch,
      Real(step.inverse ? -1 : 1),
      layout.digits[0].radix % 2 == 0 && has_aligned_pairs(batch),
      {},
      layout.stage_count,
      layout.rows,
      tables.butterflies.data(),
      tables.twiddles.data(),
      tables.prime_sums(),
      layout.width,
      layout.team_size};
  for (int s = 0; s < layout.stage_count; ++s) kernel.stages[s] = layout.stage(s);
  if (!is_complex<In>) kernel.batch.scale /= 2;  // Post-processing doubles the rows.
  launches.add_teams("emmer::fft::mixed_radix", batch.groups(layout.width),
                     layout.cells() * static_cast<int>(sizeof(Complex<Real>)), kernel);
}

}  // namespace emmer::detail::inline EMMER_ISA::fourier::gpu
