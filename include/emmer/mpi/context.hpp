#pragma once

#include <mpi.h>

#include <Kokkos_Core.hpp>
#include <memory>

#include "emmer/backend/device_aware_mpi.hpp"
#include "emmer/backend/space.hpp"
#include "emmer/core/context.hpp"
#include "emmer/core/host_shared.hpp"
#include "emmer/mpi/communicator.hpp"
#include "emmer/mpi/exchange.hpp"
#include "emmer/mpi/settings.hpp"
#include "emmer/primitives/call.hpp"

namespace emmer {
namespace detail::cluster {

/// What the copies of an mpi::Context share, besides the local one's state.
struct WorldState {
  Communicator communicator;
  Wiring wiring{&communicator, false, 0};
  Slots plans;  ///< All ranks keep the same ones, so Context::release must not reach them.

  WorldState(MPI_Comm given, mpi::Settings const& settings, bool on_gpu) : communicator(given) {
    constexpr Index most_bytes = Index{1} << 30;
    communicator.together([&] {
      require(settings.piece_bytes >= 0 && settings.piece_bytes <= most_bytes, "mpi::Context",
              "Settings::piece_bytes is ", settings.piece_bytes, ", but must be from 0 to 2^30");
    });
    communicator.require_same(settings.piece_bytes, "Settings::piece_bytes");
    Index const usual_bytes = communicator.range_of(on_gpu ? 4 << 20 : most_bytes).begin;
    wiring.piece_bytes = settings.piece_bytes > 0 ? settings.piece_bytes : usual_bytes;
    has_gpu = usual_bytes < most_bytes;
    wiring.stages = settings.transport == mpi::Transport::automatic
                        ? on_gpu && !backend::mpi_takes_device_pointers()
                        : settings.transport == mpi::Transport::staged;
  }

  bool has_gpu = false;  ///< On any rank.
};

}  // namespace detail::cluster

namespace mpi {

/// An execution space instance on each rank of a communicator, which it duplicates. Making it is
/// collective. Its copies share one state, and the last must end before MPI_Finalize and
/// Kokkos::finalize.
template <detail::ExecutionSpace Space = Kokkos::DefaultExecutionSpace>
class Context {
 public:
  using execution_space = Space;
  using memory_space = typename Space::memory_space;

  Context(Space const& space, MPI_Comm communicator, Settings const& settings = {})
      : local_(space),
        state_(std::make_shared<detail::cluster::WorldState>(communicator, settings,
                                                             detail::backend::is_gpu<Space>)) {}

  /// It has the workspace and the local settings.
  emmer::Context<Space>& local() { return local_; }
  emmer::Context<Space> const& local() const { return local_; }

  Space const& space() const { return local_.space(); }
  int rank() const { return state_->communicator.rank(); }
  int size() const { return state_->communicator.size(); }

  /// `direct` or `staged`: what was chosen on this rank.
  Transport transport() const {
    return state_->wiring.stages ? Transport::staged : Transport::direct;
  }

  friend detail::cluster::WorldState& state_of(Context const& world) { return *world.state_; }

 private:
  emmer::Context<Space> local_;
  detail::HostShared<detail::cluster::WorldState> state_;
};

}  // namespace mpi

namespace detail::inline EMMER_ISA::distributed {

using namespace cluster;

/// What the work of one collective call has to hand.
template <class Space>
struct Collective {
  Context<Space>& local;
  WorldState& world;

  Communicator& ranks() const { return world.communicator; }
  Space const& space() const { return local.space(); }
  char const* function() const { return ranks().function(); }

  /// With no messages listed yet.
  Exchange<Space>& new_exchange() const {
    auto& exchange = resource<Exchange<Space>>(local);
    exchange.clear(world.wiring);
    return exchange;
  }
};

/// Runs work(Collective). What that throws outside Communicator::together ends the program.
template <class Space, class Work>
auto run_collective(char const* function, mpi::Context<Space> const& world, Work const& work) {
  Call<Space> call(function, world.local());
  WorldState& state = state_of(world);
  return state.communicator.run(function,
                                [&] { return work(Collective<Space>{call.context(), state}); });
}

}  // namespace detail::inline EMMER_ISA::distributed
}  // namespace emmer
