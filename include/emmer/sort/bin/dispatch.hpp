#pragma once

#include "emmer/backend/space.hpp"
#include "emmer/core/context.hpp"
#include "emmer/sort/bin/buckets.hpp"
#include "emmer/sort/bin/gpu.hpp"
#include "emmer/sort/bin/histograms.hpp"
#include "emmer/sort/bin/nearly_ordered.hpp"
#include "emmer/sort/cpu/sort.hpp"

namespace emmer::detail::inline EMMER_ISA::sorting {

template <class Space, class Cell, class Place>
void bin_contiguous(Context<Space>& context, HostBinning<Cell, Place> const& job) {
  // Each cell is a stream of stores, and more than these outrun the caches and the TLB.
  Index const few_cells = job.workers == 1 && job.items <= 1 << 16 ? 1 << 16 : 1 << 12;
  if (job.lost_cell <= few_cells) return bin_directly(context, job);
  // The larger of the two needs, since the next call's items may be in order where these are not.
  NearlyOrdered<Cell, Place>::take_workspace(context, job);
  is_nearly_ordered(job) ? NearlyOrdered<Cell, Place>::bin(context, job)
                         : bin_through_buckets(context, job);
}

/// Strided cells or indices go through copies.
template <class Space, class Cell, class Place>
void bin_cpu(Context<Space>& context, Binning const& binning, Strided<Cell> cells,
             Strided<Place> indices) {
  HeldArrays held(context);
  Index const items = binning.items;
  Strided<Cell> const own_cells{cells.stride == 1 ? cells.data : held.template take<Cell>(items)};
  Strided<Place> const places{indices.stride == 1 ? indices.data
                                                  : held.template take<Place>(items)};
  if (cells.stride != 1)
    launch_copy(context.space(), "emmer::sort::pack_keys", own_cells, cells, items);
  bin_contiguous(context,
                 HostBinning<Cell, Place>{binning, own_cells.data, places.data,
                                          workers_for(context, items + binning.lost_cell / 4)});
  if (indices.stride != 1)
    launch_copy(context.space(), "emmer::sort::unpack_keys", indices, places, items);
}

template <class Space>
void dispatch_bin(Context<Space>& context, Binning const& binning) {
  if constexpr (backend::is_gpu<Space>) {
    bin_gpu(context, binning);
  } else {
    binning.cells.visit([&](auto cells) {
      binning.indices.visit([&](auto indices) { bin_cpu(context, binning, cells, indices); });
    });
  }
}

}  // namespace emmer::detail::inline EMMER_ISA::sorting
