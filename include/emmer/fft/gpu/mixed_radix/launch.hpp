#pragma once

// What a Context keeps for the mixed-radix kernel, and its launch.

#include "emmer/core/workspace.hpp"
#include "emmer/fft/gpu/mixed_radix/search.hpp"
#include "emmer/fft/gpu/mixed_radix/tables.hpp"
#include "emmer/fft/gpu/stockham/tables.hpp"
#include "emmer/primitives/launch.hpp"

namespace emmer::detail::inline EMMER_ISA::fourier::gpu {

template <class Real, class In, class Out, class Space>
struct MixedRadixTables {
  MixedRadixLayout layout;
  Table<Real, Space> twiddles;
  Kokkos::View<PackedEntry*, typename Space::memory_space> butterflies;
  Kokkos::View<std::uint8_t*, typename Space::memory_space> powers;

  MixedRadixTables(Context<Space>& context, Index key)
      : layout(plan_for<LayoutSearch<Real, In, Out>>(context, key).layout),
        twiddles(context.space(), list_twiddles<Real>(layout)),
        butterflies(upload<PackedEntry>(context.space(), "emmer::fft::table",
                                        ButterflyList(layout, sizeof(Complex<Real>)).entries())) {
    if (layout.prime() != 0)
      powers = upload<std::uint8_t>(context.space(), "emmer::fft::table",
                                    generator_powers(layout.prime()));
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

/// Each line of the batch is a grid.
template <class Space, class Real, class In, class Out>
void launch_mixed_radix(Context<Space>& context, GridShape const& shape,
                        Batch<Real, In, Out> const& batch, bool inverse) {
  auto const& plan = plan_for<MixedRadixTables<Real, In, Out, Space>>(context, shape.key());
  if (is_rehearsing(context)) return;
  MixedRadixLayout const& layout = plan.layout;
  MixedRadixKernel<Real, In, Out> kernel{
      batch,
      Real(inverse ? -1 : 1),
      layout.digits[0].radix % 2 == 0 && has_aligned_pairs(batch),
      {},
      layout.stage_count,
      layout.rows,
      plan.butterflies.data(),
      plan.twiddles.data(),
      plan.prime_sums(),
      layout.width,
      layout.team_size};
  for (int s = 0; s < layout.stage_count; ++s) kernel.stages[s] = layout.stage(s);
  if (!is_complex<In>) kernel.batch.scale /= 2;  // Post-processing doubles the rows.
  launch_teams(context.space(), "emmer::fft::mixed_radix", batch.groups(layout.width),
               layout.cells() * static_cast<int>(sizeof(Complex<Real>)), kernel);
}

}  // namespace emmer::detail::inline EMMER_ISA::fourier::gpu
