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
    Buffer<PinnedSpace> sorted_chunks;
  };

  std::vector<Space> copiers;  // One instance for each direction of the link.
  std::array<Slot, max_chunk_buffers> slots;
  Buffers keys;
  Buffers values;
};

/// Carries one array's chunks between the host and their slots on the device. A copy to or from
/// ordinary memory would hold the host up, so that goes by a page-locked relay.
template <class Space, class T>
class Ferry {
  using Memory = typename Space::memory_space;

 public:
  Ferry(Space const& space, typename ChunkResources<Space>::Buffers& buffers, Strided<T> home,
        Index capacity) {
    if constexpr (has_values<T>) {
      device_ = buffers.device.template reserve<T>(space, "emmer::sort::device_chunks", capacity);
      if (home.stride == 1 && arch::is_page_locked(home.data)) return;
      relay_ = buffers.relay.template reserve<T>(space, "emmer::sort::pinned_chunks", capacity);
    }
  }

  Strided<T> on_device() const { return {device_}; }

  /// Before `send`, for a chunk of the user's array. Returns where to send it from.
  Strided<T> pick_up(Strided<T> chunk, Index place, Index count) const {
    if (relay_ == nullptr) return chunk;
    copy_on_host({relay_ + place}, chunk, count);
    return {relay_ + place};
  }

  void send(Space const& copier, Strided<T> from, Index place, Index count) const {
    if constexpr (has_values<T>) {
      enqueue_copy<Memory, PinnedSpace>(copier, device_ + place, from.data, count);
    }
  }

  /// Where to fetch a chunk of the user's array to. `drop_off` follows, once it has arrived.
  Strided<T> landing(Strided<T> chunk, Index place) const {
    return relay_ == nullptr ? chunk : Strided<T>{relay_ + place};
  }

  void fetch(Space const& copier, Strided<T> to, Index place, Index count) const {
    if constexpr (has_values<T>) {
      enqueue_copy<PinnedSpace, Memory>(copier, to.data, device_ + place, count);
    }
  }

  void drop_off(Strided<T> chunk, Index place, Index count) const {
    if (relay_ != nullptr) copy_on_host(chunk, {relay_ + place}, count);
  }

  bool relays() const { return relay_ != nullptr; }

 private:
  /// One thread copies at a fraction of the link's speed, so all take part.
  static void copy_on_host(Strided<T> to, Strided<T> from, Index count) {
    Kokkos::DefaultHostExecutionSpace const host;
    launch_copy(host, "emmer::sort::relay_chunk", to, from, count);
    host.fence("emmer::sort::relay_chunk");
  }

  T* device_ = nullptr;
  T* relay_ = nullptr;
};

/// Chunk c goes through slot c % slots: in on one helper instance, sorted on the Context's own, and
/// out on another helper. Events order the three; the host waits only to reuse a slot.
template <class Space, class Key, class Value>
class ChunkPipeline {
  using Instance = typename Space::execution_space;
  using Data = Pairs<Key, Value>;

 public:
  ChunkPipeline(Context<Space>& context, Data const& home, Index length, Index chunk_length)
      : sorter_(context.space()),
        resources_(resource<ChunkResources<Instance>>(context)),
        home_(home),
        length_(length),
        chunk_length_(chunk_length),
        chunks_(ceil_div(length, chunk_length)),
        slots_(lesser<Index>(settings_of<SortSettings>(context).chunk_buffers, chunks_)),
        keys_(sorter_, resources_.keys, home.keys, lesser(slots_ * chunk_length, length)),
        values_(sorter_, resources_.values, home.values, lesser(slots_ * chunk_length, length)) {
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

  /// Page-locked room for one more copy of the data.
  Data reserve_host_copy() {
    char const* const label = "emmer::sort::sorted_chunks";
    return {{resources_.keys.sorted_chunks.template reserve<Key>(sorter_, label, length_)},
            {resources_.values.sorted_chunks.template reserve<Value>(
                sorter_, label, has_values<Value> ? length_ : 0)}};
  }

  /// Sorts each of the user's chunks into the same place in `target`: the user's data again, or
  /// the host copy. sort(pairs, length) enqueues on the Context's instance.
  template <class Sort>
  void sort_chunks(Data const& target, Sort const& sort) {
    run(target, sort, [&](Index chunk, auto const& send) {
      Data const source = home_.from(chunk * chunk_length_);
      Kokkos::Timer const timer;
      Data const ready{keys_.pick_up(source.keys, place_of(chunk), length_of(chunk)),
                       values_.pick_up(source.values, place_of(chunk), length_of(chunk))};
      if (keys_.relays() || values_.relays()) times_.copy_in += timer.seconds();
      send([&](auto const& piece) { piece(ready, length_of(chunk)); });
    });
  }

  /// Fills each of the user's chunks with some pieces of the host copy, sorted.
  /// pieces_of(chunk, piece) calls piece(pairs, length) for each.
  template <class Sort, class Pieces>
  void gather_chunks(Pieces const& pieces_of, Sort const& sort) {
    run(home_, sort, [&](Index chunk, auto const& send) {
      send([&](auto const& piece) { pieces_of(chunk, piece); });
    });
  }

 private:
  template <class Sort, class Fill>
  void run(Data const& target, Sort const& sort, Fill const& fill) {
    for (Index chunk = 0; chunk < chunks_ + slots_; ++chunk) {
      if (chunk >= slots_) finish(chunk - slots_, target);
      if (chunk >= chunks_) continue;
      fill(chunk, [&](auto const& for_each_piece) { copy_in(chunk, for_each_piece); });
      auto& slot = slot_of(chunk);
      slot.copy_in.end.hold_back(sorter_);
      slot.sort.run(sorter_, [&] {
        sort(Data{keys_.on_device(), values_.on_device()}.from(place_of(chunk)), length_of(chunk));
      });
      copy_out(chunk, target);
    }
  }

  template <class Pieces>
  void copy_in(Index chunk, Pieces const& for_each_piece) {
    Instance const& copier = resources_.copiers[0];
    slot_of(chunk).copy_in.run(copier, [&] {
      Index place = place_of(chunk);
      for_each_piece([&](Data const& piece, Index count) {
        keys_.send(copier, piece.keys, place, count);
        values_.send(copier, piece.values, place, count);
        place += count;
      });
    });
  }

  void copy_out(Index chunk, Data const& target) {
    Instance const& copier = resources_.copiers[1];
    Index const place = place_of(chunk);
    Data to = target.from(chunk * chunk_length_);
    if (is_home(target)) to = {keys_.landing(to.keys, place), values_.landing(to.values, place)};
    slot_of(chunk).sort.end.hold_back(copier);
    slot_of(chunk).copy_out.run(copier, [&] {
      keys_.fetch(copier, to.keys, place, length_of(chunk));
      values_.fetch(copier, to.values, place, length_of(chunk));
    });
  }

  void finish(Index chunk, Data const& target) {
    auto const& slot = slot_of(chunk);
    slot.copy_out.end.wait();
    times_.copy_in += slot.copy_in.seconds();
    times_.sort += slot.sort.seconds();
    times_.copy_out += slot.copy_out.seconds();
    if (!is_home(target) || !(keys_.relays() || values_.relays())) return;
    Data const to = home_.from(chunk * chunk_length_);
    Kokkos::Timer const timer;
    keys_.drop_off(to.keys, place_of(chunk), length_of(chunk));
    values_.drop_off(to.values, place_of(chunk), length_of(chunk));
    times_.copy_out += timer.seconds();
  }

  bool is_home(Data const& data) const { return data.keys.data == home_.keys.data; }
  auto& slot_of(Index chunk) const { return resources_.slots[chunk % slots_]; }
  Index place_of(Index chunk) const { return chunk % slots_ * chunk_length_; }
  Index length_of(Index chunk) const {
    return lesser(length_ - chunk * chunk_length_, chunk_length_);
  }

  Instance sorter_;
  ChunkResources<Instance>& resources_;
  Data home_;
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
