#pragma once

#include <Kokkos_Core.hpp>
#include <array>
#include <cstring>
#include <vector>

#include "emmer/arch/event.hpp"
#include "emmer/arch/launch.hpp"
#include "emmer/core/context.hpp"
#include "emmer/core/strided.hpp"
#include "emmer/core/workspace.hpp"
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

/// What a Context keeps for passing chunks through the device.
template <class Space>
struct ChunkResources {
  struct Slot {
    Phase<Space> copy_in;
    Phase<Space> sort;
    Phase<Space> copy_out;
  };

  std::vector<Space> copiers;  // One instance for each direction of the link.
  std::array<Slot, max_chunk_buffers> slots;
  Buffer<typename Space::memory_space> device_keys;
  Buffer<Kokkos::SharedHostPinnedSpace> pinned_keys;
};

/// Chunk c goes through slot c % slots: in on one helper instance, sorted on the Context's own, and
/// out on another helper. Events order the three; the host waits only to reuse a slot.
template <class Space, class Key>
class ChunkPipeline {
  using Instance = typename Space::execution_space;
  using Memory = typename Space::memory_space;
  using Pinned = Kokkos::SharedHostPinnedSpace;

 public:
  ChunkPipeline(Context<Space>& context, Strided<Key> keys, Index length, Index chunk_length)
      : sorter_(context.space()),
        resources_(resource<ChunkResources<Instance>>(context)),
        keys_(keys),
        length_(length),
        chunk_length_(chunk_length),
        chunks_(ceil_div(length, chunk_length)),
        slots_(lesser<Index>(settings_of<SortSettings>(context).chunk_buffers, chunks_)) {
    if (resources_.copiers.empty()) resources_.copiers = arch::helper_instances(sorter_, 2);
    Index const capacity = lesser(slots_ * chunk_length, length);
    device_ = resources_.device_keys.template reserve<Key>(sorter_, "emmer::sort::device_chunks",
                                                           capacity);
    // A copy from ordinary memory would hold the host up, so it goes through page-locked memory.
    if (keys.stride != 1 || !arch::is_page_locked(keys.data)) {
      relay_ = resources_.pinned_keys.template reserve<Key>(sorter_, "emmer::sort::pinned_chunks",
                                                            capacity);
    }
  }

  ChunkPipeline(ChunkPipeline const&) = delete;
  ChunkPipeline& operator=(ChunkPipeline const&) = delete;

  /// No copy may outlive the call, even if it throws.
  ~ChunkPipeline() {
    for (auto const& copier : resources_.copiers) copier.fence("emmer::sort::end_chunks");
  }

  template <class Sort>
  ChunkTimes run(Sort const& sort) {
    sorter_.fence("emmer::sort::begin_chunks");  // Earlier work may still be writing the keys.
    for (Index chunk = 0; chunk < chunks_ + slots_; ++chunk) {
      if (chunk >= slots_) finish(chunk - slots_);
      if (chunk < chunks_) start(chunk, sort);
    }
    return times_;
  }

 private:
  template <class Sort>
  void start(Index chunk, Sort const& sort) {
    auto& slot = resources_.slots[chunk % slots_];
    Instance const& inbound = resources_.copiers[0];
    Instance const& outbound = resources_.copiers[1];
    Index const count = length_of(chunk);
    Key* const device = device_ + chunk % slots_ * chunk_length_;
    Key* const host = relay_ != nullptr ? relay_of(chunk).data : keys_of(chunk).data;

    if (relay_ != nullptr) times_.copy_in += copy_on_host(relay_of(chunk), keys_of(chunk), count);
    slot.copy_in.run(inbound, [&] { enqueue_copy<Memory, Pinned>(inbound, device, host, count); });
    slot.copy_in.end.hold_back(sorter_);
    slot.sort.run(sorter_, [&] { sort(Strided<Key>{device, 1}, count); });
    slot.sort.end.hold_back(outbound);
    slot.copy_out.run(outbound,
                      [&] { enqueue_copy<Pinned, Memory>(outbound, host, device, count); });
  }

  void finish(Index chunk) {
    auto const& slot = resources_.slots[chunk % slots_];
    slot.copy_out.end.wait();
    times_.copy_in += slot.copy_in.seconds();
    times_.sort += slot.sort.seconds();
    times_.copy_out += slot.copy_out.seconds();
    if (relay_ != nullptr) {
      times_.copy_out += copy_on_host(keys_of(chunk), relay_of(chunk), length_of(chunk));
    }
  }

  /// Returns its seconds. One thread copies at a fraction of the link's speed, so all take part.
  static double copy_on_host(Strided<Key> to, Strided<Key> from, Index count) {
    Kokkos::Timer const timer;
    Kokkos::DefaultHostExecutionSpace const host;
    arch::launch_shares(host, "emmer::sort::relay_chunk", count, [=](Range part, Index /*thread*/) {
      if (to.stride == 1 && from.stride == 1) {
        std::memcpy(&to[part.begin], &from[part.begin], (part.end - part.begin) * sizeof(Key));
      } else {
        for (Index i = part.begin; i < part.end; ++i) to[i] = from[i];
      }
    });
    host.fence("emmer::sort::relay_chunk");
    return timer.seconds();
  }

  Index length_of(Index chunk) const {
    return lesser(length_ - chunk * chunk_length_, chunk_length_);
  }
  Strided<Key> keys_of(Index chunk) const { return {&keys_[chunk * chunk_length_], keys_.stride}; }
  Strided<Key> relay_of(Index chunk) const { return {relay_ + chunk % slots_ * chunk_length_, 1}; }

  Instance sorter_;
  ChunkResources<Instance>& resources_;
  Strided<Key> keys_;
  Index length_;
  Index chunk_length_;
  Index chunks_;
  Index slots_;
  Key* device_ = nullptr;
  Key* relay_ = nullptr;
  ChunkTimes times_;
};

/// Calls sort(keys, length), which enqueues on the Context's instance, for each chunk, and waits.
template <class Space, class Key, class Sort>
ChunkTimes sort_each_chunk(Context<Space>& context, Strided<Key> keys, Index length,
                           Index chunk_length, Sort const& sort) {
  if constexpr (arch::is_gpu<Space>) {
    return ChunkPipeline<Space, Key>(context, keys, length, chunk_length).run(sort);
  } else {
    Kokkos::Timer const timer;
    for (Index first = 0; first < length; first += chunk_length) {
      sort(Strided<Key>{&keys[first], keys.stride}, lesser(length - first, chunk_length));
    }
    context.space().fence("emmer::sort::end_chunks");
    return {.sort = timer.seconds()};
  }
}

}  // namespace detail::sorting
}  // namespace emmer
