#pragma once

#include "emmer/core/integer.hpp"
#include "emmer/primitives/launch.hpp"

namespace emmer::detail::inline EMMER_ISA::fourier::cpu {

/// The threads that work on something together: those of an execution space, or the calling one
/// alone. It hides their type, so that each algorithm is written and compiled once for both.
class HostExecutor {
 public:
  HostExecutor() = default;

  template <class Space>
  explicit HostExecutor(Space const* space) : space_(space), launch_(launch_on<Space>) {}

  /// Cuts [0, count) into an even share for each thread, and runs task(share, thread).
  template <class Task>
  void share(char const* label, Index count, Task const& task) const {
    Call const call = [](void const* erased, Range share, Index thread) {
      (*static_cast<Task const*>(erased))(share, thread);
    };
    launch_(space_, label, count, &task, call);
  }

 private:
  using Call = void (*)(void const* task, Range share, Index thread);
  using Launch = void (*)(void const* space, char const* label, Index count, void const* task,
                          Call call);

  template <class Space>
  static void launch_on(void const* space, char const* label, Index count, void const* task,
                        Call call) {
    launch_shares(*static_cast<Space const*>(space), label, count,
                  [=](Range share, Index thread) { call(task, share, thread); });
  }

  static void launch_here(void const* /*space*/, char const* /*label*/, Index count,
                          void const* task, Call call) {
    call(task, {0, count}, 0);
  }

  void const* space_ = nullptr;
  Launch launch_ = launch_here;
};

}  // namespace emmer::detail::inline EMMER_ISA::fourier::cpu
