#pragma once

#include <Kokkos_Core.hpp>

#include "emmer/backend/event.hpp"
#include "emmer/core/strided.hpp"
#include "emmer/core/workspace.hpp"
#include "emmer/sort/arrays.hpp"
#include "emmer/sort/copy.hpp"

namespace emmer::detail::inline EMMER_ISA::sorting {

using PinnedSpace = Kokkos::SharedHostPinnedSpace;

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
  /// `device` has room for `capacity` elements. The relay has room for `kept` elements at least,
  /// even if the user's array needs none.
  Ferry(Space const& space, T* device, Buffer<PinnedSpace>& relay, Strided<T> home, Index capacity,
        Index kept)
      : home_(home),
        is_direct_(!has_values<T> || (home.stride == 1 && backend::is_page_locked(home.data))),
        device_(device),
        relay_(relay.template reserve<T>(space, "emmer::sort::pinned_chunks",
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

}  // namespace emmer::detail::inline EMMER_ISA::sorting
