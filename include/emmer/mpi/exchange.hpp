#pragma once

// The one transport: messages between the memory of the ranks' execution spaces.

#include <mpi.h>

#include <Kokkos_Core.hpp>
#include <span>
#include <vector>

#include "emmer/core/buffer.hpp"
#include "emmer/core/workspace.hpp"
#include "emmer/mpi/communicator.hpp"

namespace emmer::detail::cluster {

/// What the Settings come to on this rank.
struct Wiring {
  Communicator* communicator;
  bool stages;
  Index piece_bytes;
};

/// List the messages, and then `start` and `finish`. Those between two ranks match in the order of
/// their listing. Those to this rank itself are copies.
template <class Space>
class Exchange {
  using Memory = typename Space::memory_space;
  using Pinned = Kokkos::SharedHostPinnedSpace;

 public:
  void clear(Wiring const& wiring) {
    wiring_ = wiring;
    for (auto* list : {&sends_, &receives_, &own_sends_, &own_receives_}) list->clear();
  }

  void send(int peer, void const* data, Index bytes) {
    add(peer == rank() ? own_sends_ : sends_,
        {peer, static_cast<char*>(const_cast<void*>(data)), bytes});
  }

  void receive(int peer, void* data, Index bytes) {
    add(peer == rank() ? own_receives_ : receives_, {peer, static_cast<char*>(data), bytes});
  }

  /// Items of `item_bytes`, which lie in the order of their ranks.
  void send(std::span<Index const> starts, void const* items, Index item_bytes) {
    for (int peer = 0; peer + 1 < std::ssize(starts); ++peer) {
      send(peer, static_cast<char const*>(items) + starts[peer] * item_bytes,
           (starts[peer + 1] - starts[peer]) * item_bytes);
    }
  }

  void receive(std::span<Index const> starts, void* items, Index item_bytes) {
    for (int peer = 0; peer + 1 < std::ssize(starts); ++peer) {
      receive(peer, static_cast<char*>(items) + starts[peer] * item_bytes,
              (starts[peer + 1] - starts[peer]) * item_bytes);
    }
  }

  /// Takes the memory that the listed messages need, so that `start` cannot fail for want of it.
  void reserve(Space const& space) {
    requests_.reserve(receives_.size() + sends_.size());
    if (!wiring_.stages) return;
    Index bytes = 0;
    for (auto* list : {&receives_, &sends_}) {
      for (Piece& piece : *list) {
        piece.staged_at = bytes;
        bytes += round_up(piece.bytes, 64);
      }
    }
    staging_.template reserve<char>(space, "emmer::mpi::staging", bytes);
  }

  /// MPI knows no streams, so this waits for the work that was enqueued. What is enqueued after it
  /// runs while the messages travel.
  void start(Space const& space) {
    reserve(space);
    if (!sends_.empty() || !receives_.empty()) space.fence("emmer::mpi::before_exchange");
    requests_.clear();
    received_ = 0;
    for (Piece const& piece : receives_) {
      communicator().check(MPI_Irecv(address_for_mpi(piece), static_cast<int>(piece.bytes),
                                     MPI_BYTE, piece.peer, 0, communicator().get(),
                                     &requests_.emplace_back()));
    }
    // Each rank begins with those above it, so that none is asked by all at once.
    for (bool const is_above : {true, false}) {
      for (Piece const& piece : sends_) {
        if ((piece.peer > rank()) == is_above) post(space, piece);
      }
    }
    for (std::size_t i = 0; i < own_sends_.size(); ++i)
      enqueue_copy<Memory, Memory>(space, own_receives_[i].data, own_sends_[i].data,
                                   own_sends_[i].bytes);
  }

  /// Work that is enqueued after this finds what was received, and may overwrite what was sent.
  void finish(Space const& space) {
    while (received_ < receives_.size()) {
      MPI_Status status;
      accept(space, MPI_Wait(&requests_[received_], &status), status);
    }
    communicator().check(MPI_Waitall(static_cast<int>(sends_.size()),
                                     requests_.data() + receives_.size(), MPI_STATUSES_IGNORE));
  }

 private:
  struct Piece {
    int peer;
    char* data;
    Index bytes;
    Index staged_at = 0;
  };

  Communicator const& communicator() const { return *wiring_.communicator; }
  int rank() const { return communicator().rank(); }

  void add(std::vector<Piece>& list, Piece const& whole) const {
    for (Index done = 0; done < whole.bytes; done += wiring_.piece_bytes)
      list.push_back(
          {whole.peer, whole.data + done, lesser(whole.bytes - done, wiring_.piece_bytes)});
  }

  char* address_for_mpi(Piece const& piece) const {
    return wiring_.stages ? reinterpret_cast<char*>(staging_.data()) + piece.staged_at : piece.data;
  }

  /// A staged piece travels while the next is copied, as long as MPI is called meanwhile.
  void post(Space const& space, Piece const& piece) {
    if (wiring_.stages) {
      enqueue_copy<Pinned, Memory>(space, address_for_mpi(piece), piece.data, piece.bytes);
      space.fence("emmer::mpi::stage");
    }
    communicator().check(MPI_Isend(address_for_mpi(piece), static_cast<int>(piece.bytes), MPI_BYTE,
                                   piece.peer, 0, communicator().get(), &requests_.emplace_back()));
    if (!wiring_.stages || received_ == receives_.size()) return;
    int has_come = 0;
    MPI_Status status;
    int const code = MPI_Test(&requests_[received_], &has_come, &status);
    if (has_come != 0 || code != MPI_SUCCESS) accept(space, code, status);
  }

  void accept(Space const& space, int code, MPI_Status const& status) {
    Piece const& piece = receives_[received_++];
    int kind = MPI_SUCCESS;
    int bytes = -1;
    MPI_Error_class(code, &kind);
    if (kind != MPI_ERR_TRUNCATE) {
      communicator().check(code);
      MPI_Get_count(&status, MPI_BYTE, &bytes);
    }
    if (bytes != piece.bytes) {
      communicator().abort(plain_text("rank ", piece.peer, " did not send the ", piece.bytes,
                                      " bytes that were due; the ranks' calls or types differ"));
    }
    if (wiring_.stages)
      enqueue_copy<Memory, Pinned>(space, piece.data, address_for_mpi(piece), piece.bytes);
  }

  Wiring wiring_{};
  std::vector<Piece> sends_;
  std::vector<Piece> receives_;
  std::vector<Piece> own_sends_;
  std::vector<Piece> own_receives_;
  std::vector<MPI_Request> requests_;  ///< The receives', and then the sends'.
  std::size_t received_ = 0;
  Buffer<Pinned> staging_;
};

}  // namespace emmer::detail::cluster
