#pragma once

// An execution space that runs emmer's GPU kernels on the host, with a fiber for each thread.

#include <ucontext.h>

#include <Kokkos_Core.hpp>
#include <algorithm>
#include <cstdint>
#include <emmer/backend/portable/team.hpp>
#include <emmer/core/staged.hpp>
#include <emmer/primitives/launch.hpp>
#include <functional>
#include <memory>
#include <stdexcept>
#include <vector>

namespace test {

/// One team's threads. Each wave runs as far as it can before the next starts, so that a missing
/// barrier gives a wrong result.
class Fibers {
 public:
  Fibers(int threads, int wave_width)
      : wave_width_(wave_width),
        fibers_(threads),
        waves_((threads + wave_width - 1) / wave_width) {}

  void run(std::function<void()> const& body) {
    body_ = &body;
    running = this;
    for (Fiber& fiber : fibers_) {
      getcontext(&fiber.context);
      fiber.context.uc_stack = {.ss_sp = fiber.stack.get(), .ss_flags = 0, .ss_size = stack_bytes};
      fiber.context.uc_link = &scheduler_;
      fiber.done = false;
      makecontext(&fiber.context, enter, 0);
    }
    for (bool progress = true; progress;) {
      progress = false;
      for (int first = 0; first < team_size(); first += wave_width_) {
        while (resume_wave(first)) progress = true;
      }
    }
    running = nullptr;
    if (!std::ranges::all_of(fibers_, &Fiber::done))
      throw std::logic_error("threads wait at a barrier that others skipped");
  }

  int team_rank() const { return current_; }
  int team_size() const { return static_cast<int>(fibers_.size()); }
  void team_barrier() { wait(team_, team_size()); }
  void wave_barrier() {
    int const wave = current_ / wave_width_;
    wait(waves_[wave], std::min(wave_width_, team_size() - wave * wave_width_));
  }

 private:
  /// Under the address sanitizer, the FFT kernel's frame alone takes 105 KiB.
  static constexpr std::size_t stack_bytes = 262144;

  struct Barrier {
    int arrived = 0;
    int round = 0;
  };

  struct Fiber {
    ucontext_t context{};
    std::unique_ptr<char[]> stack{new char[stack_bytes]};
    Barrier const* barrier = nullptr;
    int round = 0;
    bool done = false;
  };

  static void enter() {
    (*running->body_)();
    running->fibers_[running->current_].done = true;
  }

  bool resume_wave(int first) {
    bool any = false;
    for (current_ = first; current_ < std::min(first + wave_width_, team_size()); ++current_) {
      Fiber& fiber = fibers_[current_];
      if (fiber.done || (fiber.barrier != nullptr && fiber.barrier->round == fiber.round)) continue;
      fiber.barrier = nullptr;
      swapcontext(&scheduler_, &fiber.context);
      any = true;
    }
    return any;
  }

  void wait(Barrier& barrier, int threads) {
    Fiber& fiber = fibers_[current_];
    fiber.barrier = &barrier;
    fiber.round = barrier.round;
    if (++barrier.arrived == threads) barrier = {0, barrier.round + 1};
    swapcontext(&fiber.context, &scheduler_);
  }

  static inline Fibers* running = nullptr;  // makecontext passes no pointers.

  int wave_width_;
  std::vector<Fiber> fibers_;
  std::vector<Barrier> waves_;
  Barrier team_;
  ucontext_t scheduler_{};
  std::function<void()> const* body_ = nullptr;
  int current_ = 0;
};

/// What PortableTeam needs of a Kokkos team member.
struct FiberMember {
  Fibers* fibers;
  int team_rank() const { return fibers->team_rank(); }
  int team_size() const { return fibers->team_size(); }
  void team_barrier() const { fibers->team_barrier(); }
};

/// The portable team, but with waves that wait only for their own lanes, as a real GPU's do.
template <int WaveWidth>
class WaveTeam : public emmer::detail::backend::PortableTeam<FiberMember> {
 public:
  static constexpr int wave_width = WaveWidth;
  static constexpr bool waves_run_alone = true;
  static constexpr bool can_match = WaveWidth == 32;

  WaveTeam(FiberMember const& member, std::int64_t index, void* scratch)
      : PortableTeam(member, index, scratch), fibers_(member.fibers) {}

  void wave_barrier() const { fibers_->wave_barrier(); }

  template <class T>
  T shuffle_xor(T const& value, int mask) const {
    static T const* offered[1024];
    offered[rank()] = &value;
    wave_barrier();
    T const taken = *offered[rank() ^ (mask % emmer::detail::backend::shuffle_width)];
    wave_barrier();
    return taken;
  }

  std::uint32_t ballot(bool flag) const { return lanes_with(1, flag ? 1 : 0); }
  std::uint32_t match(std::uint32_t word) const { return lanes_with(word, word); }

 private:
  std::uint32_t lanes_with(std::uint32_t wanted, std::uint32_t own) const {
    static std::uint32_t offered[1024];
    offered[rank()] = own;
    wave_barrier();
    std::uint32_t lanes = 0;
    for (int lane = 0; lane < 32; ++lane)
      lanes |= offered[rank() / 32 * 32 + lane] == wanted ? 1U << lane : 0;
    wave_barrier();
    return lanes;
  }

  Fibers* fibers_;
};

template <class Team>
struct EmulatedGpu : Kokkos::DefaultHostExecutionSpace {
  /// A small device, so that small problems reach the kernels' choices for large ones.
  static int concurrency() { return 4096; }
};

using Waves32 = EmulatedGpu<WaveTeam<32>>;
using Waves64 = EmulatedGpu<WaveTeam<64>>;
using PortableGpu = EmulatedGpu<emmer::detail::backend::PortableTeam<FiberMember>>;

}  // namespace test

template <class Team>
inline constexpr bool emmer::detail::backend::is_gpu<test::EmulatedGpu<Team>> = true;

template <class Team>
inline constexpr bool emmer::detail::stages_by_copy<test::EmulatedGpu<Team>> = true;

template <class Team>
struct emmer::detail::backend::TeamLauncher<test::EmulatedGpu<Team>> {
  /// As on AMD, or on CUDA before Kokkos 5.2.
  static int offered_scratch_bytes() {
    return Team::wave_width == 64 ? 55 * 1024 : max_scratch_bytes;
  }

  template <class Kernel>
  static void launch(test::EmulatedGpu<Team> const& /*space*/, char const* label, Index teams,
                     int scratch_bytes, Kernel const& kernel) {
    int const threads = team_size_of(kernel);
    int const offered = TakesOfferedScratch<Kernel> ? offered_scratch_bytes() : 0;
    if (scratch_bytes > greater(max_scratch_bytes_for(threads), offered))
      throw std::logic_error("more scratch than every GPU has");
    if (threads > Kernel::threads) throw std::logic_error("more threads than the launch bounds");
    // Kokkos adds 8 bytes a thread to a team's scratch.
    if (Kernel::resident_teams * (scratch_bytes + 8 * Kernel::threads + 32) > 228 * 1024)
      throw std::logic_error("the resident teams do not fit on a multiprocessor");
    std::uint64_t launch = 0;
    if (teams > 0) {
      Kokkos::Tools::beginParallelFor(
          label, Kokkos::Tools::Experimental::device_id(Kokkos::DefaultHostExecutionSpace{}),
          &launch);
      Kokkos::Tools::endParallelFor(launch);
    }
    test::Fibers fibers(threads, Team::wave_width);
    test::FiberMember const member{&fibers};
    for (Index team = 0; team < teams; ++team) {
      // Of the exact size, for the address sanitizer, and full of NaNs.
      std::vector<unsigned char> scratch(scratch_bytes + Team::extra_scratch_bytes(threads), 0xff);
      fibers.run([&] { kernel(Team(member, team, scratch.data())); });
    }
  }
};
