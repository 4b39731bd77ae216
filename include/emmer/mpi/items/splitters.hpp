#pragma once

// Cuts each rank's sorted keys so that every rank will get exactly its count. Keys are ordered by
// rank and index where they tie. Each round takes a sample of the keys among which a cut may still
// lie, and counts those before each of these *probes*.

#include <Kokkos_Core.hpp>
#include <algorithm>
#include <vector>

#include "emmer/core/random_bits.hpp"
#include "emmer/core/strided.hpp"
#include "emmer/core/workspace.hpp"
#include "emmer/mpi/context.hpp"
#include "emmer/primitives/search.hpp"

namespace emmer::detail::inline EMMER_ISA::distributed {

template <class Key>
struct SortedKeys {
  Strided<Key const> keys;
  Index const* order;  ///< None if the keys themselves are sorted.

  KOKKOS_FUNCTION Key const& operator[](Index i) const {
    return keys[order == nullptr ? i : order[i]];
  }
};

struct Probe {
  Range open;   ///< This rank's keys among which the cut lies.
  Index place;  ///< The probe's, if it is among those. A lower rank's is less, and a higher one's
                ///< more.

  KOKKOS_FUNCTION bool is_own() const { return place >= open.begin && place < open.end; }
};

template <class Key>
struct FetchProbe {
  SortedKeys<Key> sorted;
  Probe const* probes;
  Key* keys;

  KOKKOS_FUNCTION void operator()(Index i) const {
    if (probes[i].is_own())
      EMMER_MEMCPY(static_cast<void*>(keys + i), &sorted[probes[i].place], sizeof(Key));
  }
};

/// Whatever the order answers, this stays within the open keys.
template <class Key, class Order>
struct LocateProbe {
  SortedKeys<Key> sorted;
  Order order;
  Probe const* probes;
  Key const* keys;
  Index* places;

  KOKKOS_FUNCTION void operator()(Index i) const {
    Probe const probe = probes[i];
    bool const ties_come_first = probe.place >= probe.open.end;
    places[i] = probe.is_own() ? probe.place : first_where(probe.open, [&](Index k) {
      return ties_come_first ? static_cast<bool>(order(keys[i], sorted[k]))
                             : !order(sorted[k], keys[i]);
    });
  }
};

template <class Space, class Key>
class Splitters {
  using Memory = typename Space::memory_space;

 public:
  /// It takes all of its device memory here.
  Splitters(Collective<Space> const& call, HeldArrays<Space>& held)
      : call_(call),
        samples_(clamped(1024 / call.ranks().size(), 8, 64)),
        probes_(held.template take<Probe>(most_probes())),
        keys_(held.template take<Key>(most_probes())),
        places_(held.template take<Index>(most_probes())) {}

  /// Where the keys for each rank start among this rank's `count`. `wanted` says where each rank's
  /// are to start in the sorted whole.
  template <class Order>
  std::vector<Index> find(SortedKeys<Key> const& sorted, Index count, Order const& order,
                          std::vector<Index> const& wanted) {
    open_.assign(wanted.size(), {0, count});
    for (Index round = 0; draw_probes(wanted, round); ++round)
      narrow(wanted, locate(sorted, order));

    std::vector<Index> starts(wanted.size());
    std::ranges::transform(open_, starts.begin(), &Range::begin);
    if (call_.ranks().range_of(std::ranges::is_sorted(starts) ? 1 : 0).begin == 1) return starts;
    // The order is not a strict weak one. Any cut will do that gives the ranks their counts.
    Index const before = call_.ranks().sums_over_lower_ranks({count})[0];
    std::ranges::transform(wanted, starts.begin(),
                           [&](Index start) { return clamped<Index>(start - before, 0, count); });
    return starts;
  }

 private:
  Index most_probes() const { return Index{samples_} * call_.ranks().size(); }

  /// Closes the cuts that are found, and tells whether any is left.
  bool draw_probes(std::vector<Index> const& wanted, Index round) {
    Index const cuts = std::ssize(wanted);
    std::vector<Index> widths(cuts);
    std::vector<Index> sums(2 * cuts);
    for (Index cut = 0; cut < cuts; ++cut) {
      sums[2 * cut] = open_[cut].begin;
      sums[2 * cut + 1] = widths[cut] = open_[cut].end - open_[cut].begin;
    }
    call_.ranks().reduce(sums, MPI_SUM);
    open_cuts_.clear();
    for (Index cut = 0; cut < cuts; ++cut) {
      if (wanted[cut] == sums[2 * cut]) {
        open_[cut].end = open_[cut].begin;
      } else if (wanted[cut] == sums[2 * cut] + sums[2 * cut + 1]) {
        open_[cut].begin = open_[cut].end;
      } else {
        open_cuts_.push_back(cut);
      }
    }
    if (open_cuts_.empty()) return false;

    std::vector<Index> const before = call_.ranks().sums_over_lower_ranks(widths);
    drawn_.clear();
    for (Index const cut : open_cuts_) {
      for (int sample = 0; sample < samples_; ++sample) {
        Index const total = sums[2 * cut + 1];
        Range const stratum = even_share(total, samples_, sample);
        auto const jitter =
            static_cast<Index>(random_bits(round * most_probes() + std::ssize(drawn_)) %
                               greater<Index>(stratum.end - stratum.begin, 1));
        drawn_.push_back({open_[cut], open_[cut].begin + lesser(stratum.begin + jitter, total - 1) -
                                          before[cut]});
      }
    }
    return true;
  }

  /// The keys of this rank that come before each probe.
  template <class Order>
  std::vector<Index> locate(SortedKeys<Key> const& sorted, Order const& order) const {
    char const* const label = "emmer::mpi::probe";
    auto const& space = call_.space();
    Index const count = std::ssize(drawn_);
    auto* const key_bytes = reinterpret_cast<unsigned char*>(keys_);
    enqueue_copy<Memory, Kokkos::HostSpace>(space, probes_, drawn_.data(), count);
    launch_elements(space, label, count, FetchProbe<Key>{sorted, probes_, keys_});
    auto bytes = download_all<Memory>(space, label, key_bytes, count * Index{sizeof(Key)});
    for (Index i = 0; i < count; ++i) {
      if (!drawn_[i].is_own()) std::fill_n(bytes.begin() + i * Index{sizeof(Key)}, sizeof(Key), 0);
    }
    call_.ranks().unite(bytes);
    enqueue_copy<Memory, Kokkos::HostSpace>(space, key_bytes, bytes.data(), std::ssize(bytes));
    launch_elements(space, label, count,
                    LocateProbe<Key, Order>{sorted, order, probes_, keys_, places_});
    return download_all<Memory>(space, label, places_, count);
  }

  /// To between the nearest probes on either side. Those leave the open keys, so each round gains.
  void narrow(std::vector<Index> const& wanted, std::vector<Index> const& places) {
    std::vector<Index> totals = places;
    call_.ranks().reduce(totals, MPI_SUM);
    for (Index i = 0; i < std::ssize(open_cuts_); ++i) {
      Index const cut = open_cuts_[i];
      Index below = -1;
      Index above = -1;
      for (Index probe = i * samples_; probe < (i + 1) * samples_; ++probe) {
        if (totals[probe] < wanted[cut]) {
          if (below < 0 || totals[probe] > totals[below]) below = probe;
        } else if (above < 0 || totals[probe] < totals[above]) {
          above = probe;
        }
      }
      if (below >= 0) open_[cut].begin = places[below] + (drawn_[below].is_own() ? 1 : 0);
      if (above >= 0) open_[cut].end = greater(places[above], open_[cut].begin);
    }
  }

  Collective<Space> call_;
  int samples_;  ///< For each cut and round.
  Probe* probes_;
  Key* keys_;
  Index* places_;
  std::vector<Range> open_;
  std::vector<Index> open_cuts_;
  std::vector<Probe> drawn_;
};

}  // namespace emmer::detail::inline EMMER_ISA::distributed
