#pragma once

#include <Kokkos_Core.hpp>
#include <array>
#include <vector>

#include "emmer/arch/event.hpp"
#include "emmer/arch/launch.hpp"
#include "emmer/core/context.hpp"
#include "emmer/core/strided.hpp"
#include "emmer/core/workspace.hpp"
#include "emmer/sort/arrays.hpp"
#include "emmer/sort/copy.hpp"
#include "emmer/sort/settings.hpp"

namespace emmer {

/// The seconds that each phase was busy, summed over the chunks. The phases overlap, so their sum
/// may be more than the call took. On a host backend nothing is copied.
struct ChunkTimes {
  double copy_in = 0;
  double sort = 0;
  double copy_out = 0;
};

namespace detail::sorting {

/// The start and end of some work on one instance.
template <class Space>
struct Phase {
  arch::Event<Space> start;
  arch::Event<Space> end;

  template <class Work>
  void run(Space const& space, Work const& work) {
    start.record(space);
    work();
    end.record(space);
  }

  double seconds() const { return end.seconds_since(start); }
};

using PinnedSpace = Kokkos::SharedHostPinnedSpace;

/// What a Context keeps for passing chunks through the device.
template <class Space>
struct ChunkResources {
  struct Slot {
    Phase<Space> copy_in;
    Phase<Space> sort;
    Phase<Space> copy_out;
  };

  /// For the keys, or the values.
  struct Buffers {
    Buffer<typename Space::memory_space> device;
    Buffer<PinnedSpace> relay;
  };

  std::vector<Space> copiers;  // One instance for each direction of the link.
  std::array<Slot, max_chunk_buffers> slots;
  Buffers keys;
  Buffers values;
};

/// Some of a chunk: where it is in the user's array, in the relay, and on the device.
struct ChunkPiece {
  Index home;
  Index relay;
  Index device;
  Index length;
};

/// Carries one array's pieces between the host and the device. A copy to or from ordinary memory
/// would hold the host up, so that goes by the relay, which is page-locked.
template <class Space, class T>
class Ferry {
  using Memory = typename Space::memory_space;

 public:
  /// The relay has room for `kept` elements at least, even if the user's array needs none.
  Ferry(Space const& space, typename ChunkResources<Space>::Buffers& buffers, Strided<T> home,
        Index capacity, Index kept)
      : home_(home),
        is_direct_(!has_values<T> || (home.stride == 1 && arch::is_page_locked(home.data))),
        device_(buffers.device.template reserve<T>(space, "emmer::sort::device_chunks", capacity)),
        relay_(buffers.relay.template reserve<T>(space, "emmer::sort::pinned_chunks",
                                                 is_direct_ ? kept : greater(kept, capacity))) {}

  Strided<T> device() const { return {device_}; }
  Strided<T> relay() const { return {relay_}; }

  /// Before a trip from home. Returns its seconds, as drop_off does.
  double pick_up(ChunkPiece const& piece) const {
    return is_direct_ ? 0 : copy_on_host(relay().from(piece.relay), home_.from(piece.home), piece);
  }

  void send(Space const& copier, ChunkPiece const& piece, bool from_home) const {
    if constexpr (has_values<T>) {
      enqueue_copy<Memory, PinnedSpace>(copier, device_ + piece.device, port(piece, from_home),
                                        piece.length);
    }
  }

  void fetch(Space const& copier, ChunkPiece const& piece, bool to_home) const {
    if constexpr (has_values<T>) {
      enqueue_copy<PinnedSpace, Memory>(copier, port(piece, to_home), device_ + piece.device,
                                        piece.length);
    }
  }

  /// After a trip home has arrived.
  double drop_off(ChunkPiece const& piece) const {
    return is_direct_ ? 0 : copy_on_host(home_.from(piece.home), relay().from(piece.relay), piece);
  }

  bool is_direct() const { return is_direct_; }

 private:
  T* port(ChunkPiece const& piece, bool is_home) const {
    return is_home && is_direct_ ? home_.data + piece.home : relay_ + piece.relay;
  }

  /// One thread copies at a fraction of the link's speed, so all take part.
  static double copy_on_host(Strided<T> to, Strided<T> from, ChunkPiece const& piece) {
    Kokkos::Timer const timer;
    Kokkos::DefaultHostExecutionSpace const host;
    launch_copy(host, "emmer::sort::relay_chunk", to, from, piece.length);
    host.fence("emmer::sort::relay_chunk");
    return timer.seconds();
  }

  Strided<T> home_;
  bool is_direct_;
  T* device_;
  T* relay_;
};

/// Chunk c goes through slot c % slots: in on one helper instance, sorted on the Context's own, and
/// out on another helper. Events order the three; the host waits only to reuse a slot.
///
/// Each trip takes sort(pairs, length), which enqueues on the Context's instance.
template <class Space, class Key, class Value>
class ChunkPipeline {
  using Instance = typename Space::execution_space;
  using Data = Pairs<Key, Value>;

 public:
  /// The relay can hold all of the data if `keeps_copy`.
  ChunkPipeline(Context<Space>& context, Data const& home, Index length, Index chunk_length,
                bool keeps_copy)
      : sorter_(context.space()),
        resources_(resource<ChunkResources<Instance>>(context)),
        length_(length),
        chunk_length_(chunk_length),
        chunks_(ceil_div(length, chunk_length)),
        slots_(lesser<Index>(settings_of<SortSettings>(context).chunk_buffers, chunks_)),
        keys_(sorter_, resources_.keys, home.keys, capacity(), keeps_copy ? length : 0),
        values_(sorter_, resources_.values, home.values, capacity(), keeps_copy ? length : 0) {
    if (resources_.copiers.empty()) resources_.copiers = arch::helper_instances(sorter_, 2);
    sorter_.fence("emmer::sort::begin_chunks");  // Earlier work may still be writing the keys.
  }

  ChunkPipeline(ChunkPipeline const&) = delete;
  ChunkPipeline& operator=(ChunkPipeline const&) = delete;

  /// No copy may outlive the call, even if it throws.
  ~ChunkPipeline() {
    for (auto const& copier : resources_.copiers) copier.fence("emmer::sort::end_chunks");
  }

  ChunkTimes times() const { return times_; }
  Data copy() const { return {keys_.relay(), values_.relay()}; }

  /// Sorts each of the user's chunks in place.
  template <class Sort>
  void sort_chunks(Sort const& sort) {
    run({true, true}, sort,
        [&](Index chunk, auto const& take) { take(whole(chunk).device, whole(chunk).length); });
  }

  /// Sorts each of the user's chunks into the same place in the copy.
  template <class Sort>
  void sort_chunks_into_copy(Sort const& sort) {
    run({true, false}, sort,
        [&](Index chunk, auto const& take) { take(whole(chunk).home, whole(chunk).length); });
  }

  /// Fills each of the user's chunks with some pieces of the copy, sorted, and uses those up.
  /// pieces_of(chunk, take) calls take(first, length) for each.
  template <class Sort, class Pieces>
  void gather_chunks(Sort const& sort, Pieces const& pieces_of) {
    run({false, true}, sort, pieces_of);
  }

 private:
  struct Route {
    bool from_home;
    bool to_home;
  };

  /// A chunk that comes back to the relay takes the pieces that it left from.
  template <class Sort, class Pieces>
  void run(Route route, Sort const& sort, Pieces const& pieces_of) {
    auto const for_each_piece = [&](Index chunk, auto const& visit) {
      ChunkPiece next = whole(chunk);
      pieces_of(chunk, [&](Index first, Index length) {
        visit(ChunkPiece{next.home, first, next.device, length});
        next.home += length;
        next.device += length;
      });
    };
    for (Index chunk = 0; chunk < chunks_ + slots_; ++chunk) {
      if (chunk >= slots_) finish(chunk - slots_, route, for_each_piece);
      if (chunk < chunks_) start(chunk, route, for_each_piece, sort);
    }
  }

  template <class ForEach, class Sort>
  void start(Index chunk, Route route, ForEach const& for_each_piece, Sort const& sort) {
    auto& slot = resources_.slots[chunk % slots_];
    Instance const& inbound = resources_.copiers[0];
    Instance const& outbound = resources_.copiers[1];
    if (route.from_home) {
      for_each_piece(chunk, [&](ChunkPiece const& piece) {
        times_.copy_in += keys_.pick_up(piece) + values_.pick_up(piece);
      });
    }
    slot.copy_in.run(inbound, [&] {
      for_each_piece(chunk, [&](ChunkPiece const& piece) {
        keys_.send(inbound, piece, route.from_home);
        values_.send(inbound, piece, route.from_home);
      });
    });
    slot.copy_in.end.hold_back(sorter_);
    slot.sort.run(sorter_, [&] {
      sort(Data{keys_.device(), values_.device()}.from(whole(chunk).device), whole(chunk).length);
    });
    slot.sort.end.hold_back(outbound);
    auto const fetch = [&](auto const& ferry) {
      if (route.to_home && ferry.is_direct()) return ferry.fetch(outbound, whole(chunk), true);
      for_each_piece(chunk, [&](ChunkPiece const& piece) { ferry.fetch(outbound, piece, false); });
    };
    slot.copy_out.run(outbound, [&] {
      fetch(keys_);
      fetch(values_);
    });
  }

  template <class ForEach>
  void finish(Index chunk, Route route, ForEach const& for_each_piece) {
    auto const& slot = resources_.slots[chunk % slots_];
    slot.copy_out.end.wait();
    times_.copy_in += slot.copy_in.seconds();
    times_.sort += slot.sort.seconds();
    times_.copy_out += slot.copy_out.seconds();
    if (!route.to_home) return;
    for_each_piece(chunk, [&](ChunkPiece const& piece) {
      times_.copy_out += keys_.drop_off(piece) + values_.drop_off(piece);
    });
  }

  Index capacity() const { return lesser(slots_ * chunk_length_, length_); }

  /// It names no place in the relay.
  ChunkPiece whole(Index chunk) const {
    return {chunk * chunk_length_, 0, chunk % slots_ * chunk_length_,
            lesser(length_ - chunk * chunk_length_, chunk_length_)};
  }

  Instance sorter_;
  ChunkResources<Instance>& resources_;
  Index length_;
  Index chunk_length_;
  Index chunks_;
  Index slots_;
  Ferry<Instance, Key> keys_;
  Ferry<Instance, Value> values_;
  ChunkTimes times_;
};

}  // namespace detail::sorting
}  // namespace emmer
