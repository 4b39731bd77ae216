#pragma once

// A CPU's bin for items that are scattered over many cells. It spreads their records over a few
// buckets of cells, and then sorts each bucket in cache.

#include <algorithm>
#include <cstdint>

#include "emmer/backend/prefetch.hpp"
#include "emmer/core/workspace.hpp"
#include "emmer/primitives/launch.hpp"
#include "emmer/sort/bin/histograms.hpp"

namespace emmer::detail::inline EMMER_ISA::sorting {

/// Its records lie in `range`, as its indices will.
template <class Cell, class Place>
void sort_bucket(HostBinning<Cell, Place> const& job, std::uint64_t const* records, Range range,
                 Range cells, Place* counts) {
  auto const cell_of = [=](Index i) { return job.cell_in(records[i]) - cells.begin; };
  std::fill_n(counts, cells.end - cells.begin, 0);
  // A stretch at a time, so that the indices' lines arrive before they are written at random.
  constexpr Index stretch = 512;
  for (Index first = range.begin; first < range.end; first += stretch) {
    backend::prefetch_elements(job.places + first, stretch);
    count_items({first, lesser(first + stretch, range.end)}, counts, cell_of);
  }
  scan_cells(job.offsets, cells, counts, static_cast<Place>(range.begin));
  place_items(range, counts, cell_of, [=](Index place, Index i) {
    job.places[place] = static_cast<Place>(job.index_in(records[i]));
  });
}

template <class Space, class Cell, class Place>
void bin_through_buckets(Context<Space>& context, HostBinning<Cell, Place> const& job) {
  using Counts = Histograms<Cell, Place>;
  // 256 buckets, or as many as keep a bucket's counts in the L2 cache.
  int const shift = clamped(ceil_log2(job.lost_cell) - 8, 0, 16);
  Index const buckets = (job.lost_cell >> shift) + 1;
  Index const pitch = Counts::pitch_for(Index{1} << shift);
  auto const [records, starts, bucket_counts, cell_counts] =
      workspace_arrays<std::uint64_t, Index, Place, Place>(context, job.items, buckets + 1,
                                                           job.workers * Counts::pitch_for(buckets),
                                                           job.workers * pitch);

  Counts const histograms(job, shift, bucket_counts);
  histograms.count(context.space());
  histograms.scan(
      [starts = starts](Index bucket, Place place) { starts[bucket] = static_cast<Index>(place); });
  starts[buckets] = job.items;
  histograms.spread(context.space(), "emmer::sort::bin_records",
                    [job, to = records](Index place, Index item) {
                      to[place] = job.record(job.cell_of(item), item);
                      // There are too many streams of stores for the hardware to prefetch.
                      backend::prefetch(to + place, backend::cache_line_bytes);
                    });
  launch_tasks(
      context.space(), "emmer::sort::bin_buckets", job.workers, buckets,
      [&, records = records, starts = starts, counts = cell_counts](Index bucket, Index worker) {
        sort_bucket(job, records, {starts[bucket], starts[bucket + 1]},
                    {bucket << shift, lesser((bucket + 1) << shift, Index{job.lost_cell} + 1)},
                    counts + worker * pitch);
      });
}

}  // namespace emmer::detail::inline EMMER_ISA::sorting
