#pragma once

#include <Kokkos_Core.hpp>
#include <array>
#include <vector>

#include "emmer/backend/event.hpp"
#include "emmer/core/context.hpp"
#include "emmer/core/workspace.hpp"
#include "emmer/sort/arrays.hpp"
#include "emmer/sort/out_of_core/chunk_transfer.hpp"
#include "emmer/sort/settings.hpp"

namespace emmer {

/// The seconds that each phase was busy, summed over the chunks. The phases overlap, so their sum
/// may be more than the call took. On a host backend nothing is copied.
struct ChunkTimes {
  double copy_in = 0;
  double sort = 0;
  double copy_out = 0;
};

namespace detail::inline EMMER_ISA::sorting {

/// The start and end of some work on one instance.
template <class Space>
struct Phase {
  backend::Event<Space> start;
  backend::Event<Space> end;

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
  Buffer<PinnedSpace> key_staging;
  Buffer<PinnedSpace> value_staging;
};

/// Chunk c goes through slot c % slots: in on one helper instance, sorted on the Context's own, and
/// out on another helper. Events order the three; the host waits only to reuse a slot.
///
/// Each of the three calls takes sort(pairs, length), which enqueues on the Context's instance.
template <class Space, class Key, class Value>
class ChunkPipeline {
  using Instance = typename Space::execution_space;
  using Data = Pairs<Key, Value>;

 public:
  /// The staging buffer can hold all of the data if `keeps_copy`.
  ChunkPipeline(Context<Space>& context, Data const& user, Index length, Index chunk_length,
                bool keeps_copy)
      : sorter_(context.space()),
        resources_(resource<ChunkResources<Instance>>(context)),
        length_(length),
        chunk_length_(chunk_length),
        chunks_(ceil_div(length, chunk_length)),
        slots_(lesser<Index>(settings_of<SortSettings>(context).chunk_buffers, chunks_)),
        held_(context),
        keys_(sorter_, held_.template take<Key>(capacity()), resources_.key_staging, user.keys,
              capacity(), keeps_copy ? length : 0),
        values_(sorter_, held_.template take<Value>(capacity()), resources_.value_staging,
                user.values, capacity(), keeps_copy ? length : 0) {
    if (resources_.copiers.empty()) resources_.copiers = backend::helper_instances(sorter_, 2);
    sorter_.fence("emmer::sort::begin_chunks");  // Earlier work may still be writing the keys.
  }

  ChunkPipeline(ChunkPipeline const&) = delete;
  ChunkPipeline& operator=(ChunkPipeline const&) = delete;

  /// No copy may outlive the call, even if it throws.
  ~ChunkPipeline() {
    for (auto const& copier : resources_.copiers) copier.fence("emmer::sort::end_chunks");
  }

  ChunkTimes times() const { return times_; }
  Data copy() const { return {keys_.staging(), values_.staging()}; }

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
        [&](Index chunk, auto const& take) { take(whole(chunk).user, whole(chunk).length); });
  }

  /// Fills each of the user's chunks with some pieces of the copy, sorted, and uses those up.
  /// pieces_of(chunk, take) calls take(first, length) for each.
  template <class Sort, class Pieces>
  void gather_chunks(Sort const& sort, Pieces const& pieces_of) {
    run({false, true}, sort, pieces_of);
  }

 private:
  struct Route {
    bool from_user;
    bool to_user;
  };

  /// A chunk that comes back to the staging buffer takes the pieces that it left from.
  template <class Sort, class Pieces>
  void run(Route route, Sort const& sort, Pieces const& pieces_of) {
    auto const for_each_piece = [&](Index chunk, auto const& visit) {
      ChunkPiece next = whole(chunk);
      pieces_of(chunk, [&](Index first, Index length) {
        visit(ChunkPiece{next.user, first, next.device, length});
        next.user += length;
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
    if (route.from_user) {
      for_each_piece(chunk, [&](ChunkPiece const& piece) {
        times_.copy_in += keys_.copy_to_staging(piece) + values_.copy_to_staging(piece);
      });
    }
    slot.copy_in.run(inbound, [&] {
      for_each_piece(chunk, [&](ChunkPiece const& piece) {
        keys_.send(inbound, piece, route.from_user);
        values_.send(inbound, piece, route.from_user);
      });
    });
    slot.copy_in.end.make_wait(sorter_);
    slot.sort.run(sorter_, [&] {
      sort(Data{keys_.device(), values_.device()}.from(whole(chunk).device), whole(chunk).length);
    });
    slot.sort.end.make_wait(outbound);
    auto const fetch = [&](auto const& transfer) {
      if (route.to_user && transfer.is_direct())
        return transfer.fetch(outbound, whole(chunk), true);
      for_each_piece(chunk,
                     [&](ChunkPiece const& piece) { transfer.fetch(outbound, piece, false); });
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
    if (!route.to_user) return;
    for_each_piece(chunk, [&](ChunkPiece const& piece) {
      times_.copy_out += keys_.copy_from_staging(piece) + values_.copy_from_staging(piece);
    });
  }

  Index capacity() const { return lesser(slots_ * chunk_length_, length_); }

  /// It names no place in the staging buffer.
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
  HeldArrays<Space> held_;
  ChunkTransfer<Instance, Key> keys_;
  ChunkTransfer<Instance, Value> values_;
  ChunkTimes times_;
};

}  // namespace detail::inline EMMER_ISA::sorting
}  // namespace emmer
