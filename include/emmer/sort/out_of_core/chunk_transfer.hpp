#pragma once

#include <Kokkos_Core.hpp>

#include "emmer/backend/event.hpp"
#include "emmer/core/strided.hpp"
#include "emmer/core/workspace.hpp"
#include "emmer/sort/arrays.hpp"
#include "emmer/sort/copy.hpp"

namespace emmer::detail::inline EMMER_ISA::sorting {

using PinnedSpace = Kokkos::SharedHostPinnedSpace;

/// Some of a chunk: where it is in the user's array, in the staging buffer, and on the device.
struct ChunkPiece {
  Index user;
  Index staging;
  Index device;
  Index length;
};

/// Carries one array's pieces between the host and the device. A copy to or from ordinary memory
/// would hold the host up, so that goes by the staging buffer, which is page-locked.
template <class Space, class T>
class ChunkTransfer {
  using Memory = typename Space::memory_space;

 public:
  /// `device` has room for `capacity` elements. The staging buffer has room for `kept` elements at
  /// least, even if the user's array needs none.
  ChunkTransfer(Space const& space, T* device, Buffer<PinnedSpace>& staging, Strided<T> user,
                Index capacity, Index kept)
      : user_(user),
        is_direct_(!has_values<T> ||
                   (user.stride == 1 && backend::is_page_locked(space, user.data))),
        device_(device),
        staging_(staging.template reserve<T>(space, "emmer::sort::pinned_chunks",
                                             is_direct_ ? kept : greater(kept, capacity))) {}

  Strided<T> device() const { return {device_}; }
  Strided<T> staging() const { return {staging_}; }

  /// Before a transfer from the user's array. Returns its seconds, as copy_from_staging does.
  double copy_to_staging(ChunkPiece const& piece) const {
    return is_direct_ ? 0
                      : copy_on_host(staging().from(piece.staging), user_.from(piece.user), piece);
  }

  void send(Space const& copier, ChunkPiece const& piece, bool from_user) const {
    if constexpr (has_values<T>) {
      enqueue_copy<Memory, PinnedSpace>(copier, device_ + piece.device,
                                        host_address(piece, from_user), piece.length);
    }
  }

  void fetch(Space const& copier, ChunkPiece const& piece, bool to_user) const {
    if constexpr (has_values<T>) {
      enqueue_copy<PinnedSpace, Memory>(copier, host_address(piece, to_user),
                                        device_ + piece.device, piece.length);
    }
  }

  /// After a transfer to the user's array has ended.
  double copy_from_staging(ChunkPiece const& piece) const {
    return is_direct_ ? 0
                      : copy_on_host(user_.from(piece.user), staging().from(piece.staging), piece);
  }

  bool is_direct() const { return is_direct_; }

 private:
  T* host_address(ChunkPiece const& piece, bool is_user) const {
    return is_user && is_direct_ ? user_.data + piece.user : staging_ + piece.staging;
  }

  /// One thread copies at a fraction of the link's speed, so all take part.
  static double copy_on_host(Strided<T> to, Strided<T> from, ChunkPiece const& piece) {
    Kokkos::Timer const timer;
    Kokkos::DefaultHostExecutionSpace const host;
    launch_copy(host, "emmer::sort::stage_chunk", to, from, piece.length);
    host.fence("emmer::sort::stage_chunk");
    return timer.seconds();
  }

  Strided<T> user_;
  bool is_direct_;
  T* device_;
  T* staging_;
};

}  // namespace emmer::detail::inline EMMER_ISA::sorting
