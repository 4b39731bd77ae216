#pragma once

// A CPU's bin for items that are nearly in order. Each worker owns the cells that most of its share
// is in, so one histogram serves all. It lists the other items, its *strays*, for their owners.

#include <algorithm>
#include <array>
#include <cstdint>
#include <span>
#include <tuple>
#include <utility>
#include <vector>

#include "emmer/core/workspace.hpp"
#include "emmer/primitives/launch.hpp"
#include "emmer/primitives/offsets.hpp"
#include "emmer/primitives/sample.hpp"
#include "emmer/sort/bin/histograms.hpp"

namespace emmer::detail::inline EMMER_ISA::sorting {

/// Whether, in a sample, the cell mostly rises from an item to one that is well after it.
template <class Cell, class Place>
bool is_nearly_ordered(HostBinning<Cell, Place> const& job) {
  constexpr int pairs = 64;
  Index const distance = job.items / 32;
  if (distance == 0) return false;
  int falls = 0;
  for (int pair = 0; pair < pairs; ++pair) {
    Index const item = sample_place(pair, job.items - distance);
    falls += job.cell_of(item) >= job.cell_of(item + distance) ? 1 : 0;
  }
  return falls <= pairs / 4;
}

template <class Cell, class Place>
class NearlyOrdered {
 public:
  template <class Space>
  static void bin(Context<Space>& context, HostBinning<Cell, Place> const& job) {
    NearlyOrdered const self(context, job);
    launch_range(context.space(), "emmer::sort::bin_strays", job.workers,
                 [&](Index worker) { self.count_and_list_strays(worker); });
    launch_range(context.space(), "emmer::sort::bin_owned", job.workers,
                 [&](Index owner) { self.place_owned(owner); });
  }

  template <class Space>
  static auto take_workspace(Context<Space>& context, HostBinning<Cell, Place> const& job) {
    return workspace_arrays<std::uint64_t, std::uint64_t, Place, Index, Index>(
        context, job.items, job.items, Index{job.lost_cell} + 1, job.workers + 1,
        job.workers * (job.workers + 1));
  }

 private:
  static constexpr int parts = 4;

  template <class Space>
  NearlyOrdered(Context<Space>& context, HostBinning<Cell, Place> const& job) : job_(job) {
    std::tie(strays_, by_owner_, counts_, first_cells_, bounds_) = take_workspace(context, job);
    first_cells_[0] = 0;
    for (Index worker = 1; worker < job.workers; ++worker)
      first_cells_[worker] =
          greater<Index>(usual_cell_near(job.share_of(worker).begin), first_cells_[worker - 1]);
    first_cells_[job.workers] = Index{job.lost_cell} + 1;
  }

  std::uint32_t usual_cell_near(Index item) const {
    std::array<std::uint32_t, 15> cells{};
    for (Index i = 0; i < std::ssize(cells); ++i)
      cells[i] = job_.cell_of(clamped(item + 4 * (i - 7), 0, job_.items - 1));
    std::ranges::nth_element(cells, cells.begin() + 7);
    return cells[7];
  }

  /// Entries `owner` and the next bound the worker's strays for that owner, in by_owner_.
  Index* bounds_of(Index worker) const { return bounds_ + worker * (job_.workers + 1); }

  std::span<std::uint64_t const> strays_for(Index owner, Index worker) const {
    return {by_owner_ + bounds_of(worker)[owner], by_owner_ + bounds_of(worker)[owner + 1]};
  }

  Index owner_of(std::uint64_t stray) const {
    Index const cell = job_.cell_in(stray);
    Index owner = 0;
    for (Index choices = job_.workers; choices > 1; choices -= choices / 2)
      owner += first_cells_[owner + choices / 2] <= cell ? choices / 2 : 0;
    return owner;
  }

  /// A cell's items wait for each other at its count, so this goes through several parts of the
  /// share at once. Each part lists its strays from its own start.
  void count_and_list_strays(Index worker) const {
    auto const job = job_;  // So that the compiler knows that stores leave it alone.
    auto const first_cell = static_cast<std::uint32_t>(first_cells_[worker]);
    auto const owned = static_cast<std::uint32_t>(first_cells_[worker + 1] - first_cell);
    Place* const counts = counts_ + first_cell;
    std::fill_n(counts, owned, 0);
    Range const share = job.share_of(worker);
    Index const length = (share.end - share.begin) / parts;
    Range lists[parts];
    for (int part = 0; part < parts; ++part)
      lists[part].begin = lists[part].end = share.begin + part * length;
    auto const count = [&](int part, Index item, std::uint32_t cell) EMMER_INLINE_LAMBDA {
      if (cell - first_cell < owned) [[likely]] {
        ++counts[cell - first_cell];
      } else {
        strays_[lists[part].end++] = job.record(cell, item);
      }
    };
    for (Index item = share.begin; item < share.begin + length; ++item) {
      std::uint32_t cells[parts];
      EMMER_UNROLL
      for (int part = 0; part < parts; ++part) cells[part] = job.cell_of(item + part * length);
      EMMER_UNROLL
      for (int part = 0; part < parts; ++part) count(part, item + part * length, cells[part]);
    }
    for (Index item = share.begin + parts * length; item < share.end; ++item)
      count(parts - 1, item, job.cell_of(item));
    group_by_owner(lists, bounds_of(worker));
  }

  void group_by_owner(Range const (&lists)[parts], Index* bounds) const {
    auto const for_strays = [&](auto const& visit) {
      for (Range const list : lists) std::for_each(strays_ + list.begin, strays_ + list.end, visit);
    };
    std::vector<Index> places(job_.workers);
    for_strays([&](std::uint64_t stray) { ++places[owner_of(stray)]; });
    Index place = bounds[0] = lists[0].begin;
    for (Index& count : places) place += std::exchange(count, place);
    for_strays([&](std::uint64_t stray) { by_owner_[places[owner_of(stray)]++] = stray; });
    std::ranges::copy(places, bounds + 1);
  }

  /// The items of all the owners before this one.
  Index first_place_of(Index owner) const {
    Index place = job_.share_of(owner).begin;
    for (Index worker = 0; worker < job_.workers; ++worker) {
      Index const* const bounds = bounds_of(worker);
      place += worker < owner ? bounds[owner] - bounds[job_.workers] : bounds[owner] - bounds[0];
    }
    return place;
  }

  /// A stray's place is negative.
  static void place_own_share(HostBinning<Cell, Place> const job, Range share, Range cells,
                              Place* next_places) {
    in_batches(share, [&]<int Batch>(Index first, BatchOf<Batch>) EMMER_INLINE_LAMBDA {
      Index places[Batch];
      EMMER_UNROLL
      for (int i = 0; i < Batch; ++i) places[i] = job.cell_of(first + i);
      EMMER_UNROLL
      for (Index& place : places)
        place = is_below(place - cells.begin, cells.end - cells.begin)
                    ? static_cast<Index>(next_places[place]++)
                    : -1;
      EMMER_UNROLL
      for (int i = 0; i < Batch; ++i) {
        if (places[i] >= 0) job.places[places[i]] = static_cast<Place>(first + i);
      }
    });
  }

  /// The workers' items take their turns, which keeps a cell's in order.
  void place_owned(Index owner) const {
    auto const job = job_;
    Place* const counts = counts_;
    Range const cells{first_cells_[owner], first_cells_[owner + 1]};
    for (Index worker = 0; worker < job.workers; ++worker) {
      for (std::uint64_t const stray : strays_for(owner, worker)) ++counts[job.cell_in(stray)];
    }
    scan_cells(job.offsets, cells, counts + cells.begin, static_cast<Place>(first_place_of(owner)));
    for (Index worker = 0; worker < job.workers; ++worker) {
      for (std::uint64_t const stray : strays_for(owner, worker))
        job.places[counts[job.cell_in(stray)]++] = static_cast<Place>(job.index_in(stray));
      if (worker != owner) continue;
      place_own_share(job, job.share_of(owner), cells, counts);
    }
  }

  HostBinning<Cell, Place> job_;
  std::uint64_t* strays_;
  std::uint64_t* by_owner_;
  Place* counts_;
  Index* first_cells_;
  Index* bounds_;
};

}  // namespace emmer::detail::inline EMMER_ISA::sorting
