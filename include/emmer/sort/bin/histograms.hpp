#pragma once

// A CPU's counting sort with a histogram for each worker. It is bin for few cells, and the first
// step for many.

#include <algorithm>
#include <cstdint>
#include <type_traits>
#include <utility>

#include "emmer/backend/compiler.hpp"
#include "emmer/core/workspace.hpp"
#include "emmer/primitives/launch.hpp"
#include "emmer/sort/bin/request.hpp"

namespace emmer::detail::inline EMMER_ISA::sorting {

template <int Items>
using BatchOf = std::integral_constant<int, Items>;

/// Calls work(first, BatchOf<Items>{}). Work does a batch's loads before its stores, since a core
/// that has seen them alias makes each load wait for the addresses of all earlier stores.
template <class Work>
EMMER_HOST_INLINE void in_batches(Range items, Work const& work) {
  constexpr int batch = 8;
  for (; items.begin + batch <= items.end; items.begin += batch)
    work(items.begin, BatchOf<batch>{});
  for (; items.begin < items.end; ++items.begin) work(items.begin, BatchOf<1>{});
}

/// Adds 1 to counts[bucket_of(item)] for each item. Neighbours in one bucket would wait for each
/// other, so it goes through several parts at once.
template <class Place, class BucketOf>
EMMER_NO_INLINE void count_items(Range items, Place* counts, BucketOf const bucket_of) {
  constexpr int parts = 4;
  Index const length = (items.end - items.begin) / parts;
  for (Index item = items.begin; item < items.begin + length; ++item) {
    Index buckets[parts];
    EMMER_UNROLL
    for (int part = 0; part < parts; ++part) buckets[part] = bucket_of(item + part * length);
    EMMER_UNROLL
    for (Index const bucket : buckets) ++counts[bucket];
  }
  for (Index item = items.begin + parts * length; item < items.end; ++item)
    ++counts[bucket_of(item)];
}

/// Calls store(place, item) for each item, with the next place of its bucket.
template <class Place, class BucketOf, class Store>
EMMER_NO_INLINE void place_items(Range items, Place* next_places, BucketOf const bucket_of,
                                 Store const store) {
  in_batches(items, [&]<int Batch>(Index first, BatchOf<Batch>) EMMER_INLINE_LAMBDA {
    Index places[Batch];
    EMMER_UNROLL
    for (int i = 0; i < Batch; ++i) places[i] = bucket_of(first + i);
    EMMER_UNROLL
    for (Index& place : places) place = static_cast<Index>(next_places[place]++);
    EMMER_UNROLL
    for (int i = 0; i < Batch; ++i) store(places[i], first + i);
  });
}

/// A Binning with contiguous cells and indices, of known widths. Counts have the indices' type.
template <class Cell, class Place>
struct HostBinning : Binning {
  Cell const* item_cells;
  Place* places;
  Index workers;

  EMMER_HOST_INLINE std::uint32_t cell_of(Index item) const { return kept(item_cells[item]); }
  Range share_of(Index worker) const { return even_share(items, workers, worker); }
};

/// Of the items by their *buckets*: their cells, less the lowest `shift` bits.
template <class Cell, class Place>
class Histograms {
 public:
  static Index pitch_for(Index buckets) { return round_up(buckets, 128 / sizeof(Place)); }

  Histograms(HostBinning<Cell, Place> const& job, int shift, Place* counts)
      : job_(job), shift_(shift), buckets_((job.lost_cell >> shift) + 1), counts_(counts) {}

  template <class Space>
  void count(Space const& space) const {
    launch_range(space, "emmer::sort::bin_count", job_.workers, [&](Index worker) {
      std::fill_n(of(worker), buckets_, 0);
      count_items(job_.share_of(worker), of(worker), bucket_of());
    });
  }

  /// Turns the counts into places, and calls starts_at(bucket, place).
  template <class StartsAt>
  void scan(StartsAt const& starts_at) const {
    Place place = 0;
    for (Index bucket = 0; bucket < buckets_; ++bucket) {
      starts_at(bucket, place);
      for (Index worker = 0; worker < job_.workers; ++worker)
        place += std::exchange(of(worker)[bucket], place);
    }
  }

  /// As place_items.
  template <class Space, class Store>
  void spread(Space const& space, char const* label, Store const& store) const {
    launch_range(space, label, job_.workers, [&](Index worker) {
      place_items(job_.share_of(worker), of(worker), bucket_of(), store);
    });
  }

 private:
  auto bucket_of() const {
    return [job = job_, shift = shift_](Index item) { return job.cell_of(item) >> shift; };
  }

  Place* of(Index worker) const { return counts_ + worker * pitch_for(buckets_); }

  HostBinning<Cell, Place> job_;
  int shift_;
  Index buckets_;
  Place* counts_;
};

template <class Space, class Cell, class Place>
void bin_directly(Context<Space>& context, HostBinning<Cell, Place> const& job) {
  using Counts = Histograms<Cell, Place>;
  auto const [counts] =
      workspace_arrays<Place>(context, job.workers * Counts::pitch_for(job.lost_cell + 1));
  Counts const histograms(job, 0, counts);
  histograms.count(context.space());
  histograms.scan([&](Index cell, Place place) { job.offsets.set(cell, place); });
  histograms.spread(
      context.space(), "emmer::sort::bin_spread",
      [places = job.places](Index place, Index item) { places[place] = static_cast<Place>(item); });
}

/// Turns the counts of some cells into places, and writes their offsets.
template <class Place>
void scan_cells(IntegerArray const& offsets, Range cells, Place* counts, Place first_place) {
  offsets.visit([=](auto to) {
    Place place = first_place;
    for (Index cell = cells.begin; cell < cells.end; ++cell) {
      to[cell] = place;
      place += std::exchange(counts[cell - cells.begin], place);
    }
  });
}

}  // namespace emmer::detail::inline EMMER_ISA::sorting
